"""What a worker asks of a destination."""

import abc
from collections.abc import Sequence

import msgspec

from airvane.export.events.documents import Document


class SinkError(Exception):
    """The destination takes nothing now. Any other exception means the same."""


class Unacceptable(Exception):
    """The batch is refused for good, for its size or for a document that the destination does not name."""


class SendResult(msgspec.Struct):
    """The reasons, by place in the batch, for documents that were not taken."""

    rejected: dict[int, str] = {}
    postponed: dict[int, str] = {}


class Sink(abc.ABC):
    batch_size = 500

    @abc.abstractmethod
    def send(self, documents: Sequence[Document]) -> SendResult:
        """Returns once the destination has answered for each."""

    def close(self) -> None:  # noqa: B027 - most hold nothing open
        pass
