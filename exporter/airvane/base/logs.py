"""One format for the log of every Airvane process."""

import logging

from airvane.base.redaction import redact


class _Redacting(logging.Formatter):
    """A library's error may quote a URL, a header or a command."""

    def format(self, record: logging.LogRecord) -> str:
        return redact(super().format(record))


def start_logging() -> None:
    handler = logging.StreamHandler()
    handler.setFormatter(_Redacting("%(asctime)s %(levelname)s %(message)s", "%Y-%m-%d %H:%M:%S"))
    logging.basicConfig(level=logging.INFO, handlers=[handler])
