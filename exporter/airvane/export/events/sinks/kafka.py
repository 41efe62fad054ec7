"""A message for each document, keyed by DAG so that a DAG's events stay in order."""

import functools
import logging
from collections.abc import Sequence

from confluent_kafka import KafkaError, KafkaException, Producer

from airvane.export.events.documents import Document
from airvane.export.events.sinks.sink import SendResult, Sink, SinkError
from airvane.settings.events import Kafka

_DOCUMENTS_FAULT = {KafkaError.MSG_SIZE_TOO_LARGE, KafkaError.INVALID_RECORD}

# The client logs each attempt to connect. Its last complaint goes into the reason for a failure instead.
_client_log = logging.getLogger("airvane.librdkafka")
_client_log.setLevel(logging.CRITICAL + 1)


class KafkaSink(Sink):
    def __init__(self, kafka: Kafka) -> None:
        self._kafka = kafka
        self._complaint = ""
        self._is_broken = False
        self._producer = self._connect()

    def send(self, documents: Sequence[Document]) -> SendResult:
        if self._is_broken:
            self._producer, self._is_broken = self._connect(), False
        outcome = SendResult()

        def answered(place: int, error: KafkaError | None, _message: object = None) -> None:
            if error is not None and error.code() in _DOCUMENTS_FAULT:
                outcome.rejected[place] = error.str()
            elif error is not None:
                outcome.postponed[place] = f"{error.str()}. {self._complaint}"

        for place, document in enumerate(documents):
            try:
                self._producer.produce(
                    self._kafka.topic,
                    document.body,
                    document.key,
                    headers={"id": document.id},
                    on_delivery=functools.partial(answered, place),
                )
            except KafkaException as error:
                answered(place, error.args[0])
        self._producer.flush()
        if not outcome.postponed:
            self._complaint = ""
        return outcome

    def _connect(self) -> Producer:
        try:
            return Producer(
                {
                    "bootstrap.servers": ",".join(self._kafka.brokers),
                    "client.id": "airvane",
                    "enable.idempotence": True,
                    # The Java client's choice of partition, so that this topic can be joined with others by key.
                    "partitioner": "murmur2_random",
                    "message.timeout.ms": int(self._kafka.timeout * 1000),
                    **{name: value.reveal() for name, value in self._kafka.options.items()},
                    "error_cb": self._on_error,
                    "logger": _client_log,
                }
            )
        except KafkaException as error:
            raise SinkError(error.args[0].str()) from None

    def _on_error(self, error: KafkaError) -> None:
        self._is_broken |= error.fatal()
        if error.code() != KafkaError._ALL_BROKERS_DOWN:  # noqa: SLF001 - the client's public name for it
            self._complaint = error.str()
