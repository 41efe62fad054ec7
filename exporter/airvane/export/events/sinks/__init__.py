"""The destinations. Each one's client is imported only when it is configured."""

import base64
import re

from airvane.base.errors import UserError
from airvane.base.extras import is_installed
from airvane.export.events.sinks.sink import Sink
from airvane.settings.events import Destination, Events

_CLIENTS = {
    "opensearch": ("opensearchpy",),
    "elasticsearch": ("elasticsearch",),
    "kafka": ("confluent_kafka",),
    "otlp": ("opentelemetry.sdk.logs", "opentelemetry.exporter.otlp.proto.http", "requests"),
}
_SECRET_OPTION = re.compile(r"password|secret|passphrase|pem|config|key$")


def check_client(destination: Destination) -> None:
    kind = destination.kind
    if not all(map(is_installed, _CLIENTS.get(kind, ()))):
        raise UserError(f"the destination {destination.label} needs its client: pip install 'airvane[{kind}]'")


def takes_revisions(destination: Destination) -> bool:
    """An index replaces a document by its id. A log or a topic would show both."""
    return bool(destination.opensearch or destination.elasticsearch)


def open_sink(destination: Destination, settings: Events) -> Sink:
    check_client(destination)
    if destination.opensearch:
        from airvane.export.events.sinks.opensearch import OpenSearchSink

        return OpenSearchSink(destination.opensearch, settings)
    if destination.elasticsearch:
        from airvane.export.events.sinks.elasticsearch import ElasticsearchSink

        return ElasticsearchSink(destination.elasticsearch, settings)
    if destination.kafka:
        from airvane.export.events.sinks.kafka import KafkaSink

        return KafkaSink(destination.kafka)
    if destination.otlp:
        from airvane.export.events.sinks.otlp import OtlpSink

        return OtlpSink(destination.otlp)
    from airvane.export.events.sinks.json_lines import FileSink, StandardOutputSink

    path = destination.json_lines.path if destination.json_lines else None
    return FileSink(path) if path else StandardOutputSink()


def secrets_of(destination: Destination) -> list[str]:
    """Each form in which a server or a client might quote one back, longest first."""
    texts = []
    if search := destination.opensearch or destination.elasticsearch:
        texts += [secret.reveal() for secret in (search.password, search.api_key) if secret]
        if search.password:
            texts.append(base64.b64encode(f"{search.username}:{search.password.reveal()}".encode()).decode())
    if destination.kafka:
        texts += [value.reveal() for name, value in destination.kafka.options.items() if _SECRET_OPTION.search(name)]
    if destination.otlp:
        texts += [value.reveal().strip().rpartition(" ")[2] for value in destination.otlp.headers.values()]
    return sorted({form for text in texts if text for form in (text, repr(text)[1:-1])}, key=len, reverse=True)
