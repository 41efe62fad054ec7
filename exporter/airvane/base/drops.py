"""Every reason for which input is refused or lost. Each drop is counted, and some are logged."""

import enum
import logging

from airvane.base.clock import Clock
from airvane.base.throttle import LogThrottle

_log = logging.getLogger(__name__)
_EXAMPLE_LENGTH = 200


class Reason(enum.Enum):
    """The name, in lower case, is the `reason` label of `airvane_dropped_total`."""

    MALFORMED = "it could not be read"
    LINE_TOO_LONG = "it is longer than limits.line_bytes"
    ID_TOO_LONG = "an id or name is longer than limits.id_characters"
    BAD_VALUE = "its value is not a number, is out of range, or is a negative count"
    WRONG_TYPE = "its type is not supported, or the name is already known with another"
    UNKNOWN_DEPLOYMENT = "no deployment in airvane.yml has its statsd_prefix or otlp_service"
    SERIES_LIMIT = "it needs a new series, and limits.series is reached"
    CUSTOM_SERIES_LIMIT = "its name is outside the catalog, and limits.custom_series is reached"
    BODY_TOO_LARGE = "the request is larger than limits.body_bytes"
    BUSY = "the request stalled, or came with too many large ones; its sender may try again"
    SENDER_OVERFLOW = "Airflow's OpenTelemetry SDK left out the ids of these runs; use the StatsD preset"
    CONNECTION_LIMIT = "StatsD connections number 10,000, or half of the files that `ulimit -n` allows"
    UNAUTHORIZED = "the request lacks the write_token"
    KERNEL = "the socket's buffer was full; raise net.core.rmem_max"


class Dropped(Exception):
    def __init__(self, reason: Reason) -> None:
        self.reason = reason


class Drops:
    def __init__(self, clock: Clock) -> None:
        self.counts = dict.fromkeys(Reason, 0)
        self._throttle = LogThrottle(lambda: clock.uptime)

    def add(self, reason: Reason, example: bytes | str, count: int = 1) -> None:
        self.counts[reason] += count
        if self._throttle.allows(reason):
            _log.warning("Dropped %r: %s (%d so far).", example[:_EXAMPLE_LENGTH], reason.value, self.counts[reason])
