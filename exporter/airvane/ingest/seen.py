"""Which reports a source has already given, so that each reaches the tracker once, across restarts too."""

import hashlib
import uuid
from collections.abc import Generator

import msgspec

from airvane.storage.database import Database, Records

# A batch is written whole each time that it grows.
_BATCH_MARKS, _BATCH_SECONDS = 500, 10.0
_MOST_MARKS = 200_000


class _Batch(msgspec.Struct):
    until: float
    marks: list[int]


class Seen:
    def __init__(self, database: Database, topic: str) -> None:
        self._batches = Records(database, f"seen {topic}", _Batch)
        self._marks = {mark for batch in self._batches.by_key.values() for mark in batch.marks}
        self._filling = ""

    def __contains__(self, identity: object) -> bool:
        return _mark(identity) in self._marks

    def add(self, identity: object, at: float) -> None:
        """`at` is on whichever clock `forget` is given."""
        mark, batch = _mark(identity), self._batches.by_key.get(self._filling)
        if batch is None or len(batch.marks) >= _BATCH_MARKS or not 0 <= batch.until - at <= _BATCH_SECONDS:
            self._filling, batch = uuid.uuid4().hex, _Batch(at + _BATCH_SECONDS, [])
        batch.marks.append(mark)
        self._marks.add(mark)
        self._batches.put(self._filling, batch)

    def forget(self, before: float, *, in_a_flood: bool = False) -> Generator[None]:
        """With `in_a_flood`, the oldest go sooner if there are very many. It yields between short steps."""
        for key, batch in sorted(self._batches.by_key.items(), key=lambda pair: pair[1].until):
            if batch.until >= before and not (in_a_flood and len(self._marks) > _MOST_MARKS):
                return
            self._marks.difference_update(batch.marks)
            self._batches.delete(key)
            yield


def _mark(identity: object) -> int:
    return int.from_bytes(hashlib.blake2b(msgspec.json.encode(identity), digest_size=7).digest())
