"""What a task's `AirvaneNotifier` asks of its page. It comes as the task starts, since a killed task says nothing."""

import msgspec

from airvane.detectors.details import NOTICE, details_of
from airvane.model.event import Event
from airvane.storage.database import Records
from airvane.storage.store import Store

_KEPT_FOR = 7 * 86400.0
_SWEEP_EVERY = 3600.0
# A task that starts this long after its last notice no longer has a notifier.
_SENT_WITHIN = 60.0


class _Notice(msgspec.Struct, gc=False):
    at: float
    run_id: str | None
    details: dict[str, str]


class Notices:
    def __init__(self, store: Store) -> None:
        self._clock = store.clock
        self._records = Records(store.database, "task notices", _Notice)
        self._sweep_at = 0.0

    def said_of(self, task: str) -> dict[str, str]:
        notice = self._records.by_key.get(task)
        return notice.details if notice else {}

    def hear(self, task: str, event: Event) -> None:
        at, known = event.at.timestamp(), self._records.by_key.get(task)
        if event.kind == "notice":
            if known is None or at >= known.at:
                self._records.put(task, _Notice(at, event.run_id, details_of(event, *NOTICE)))
        elif known and (
            (event.state == "success" and event.run_id == known.run_id and event.map_index is None)
            or (event.state == "running" and event.run_id != known.run_id and at > known.at + _SENT_WITHIN)
        ):
            self._records.delete(task)

    def tick(self) -> None:
        if self._clock.uptime >= self._sweep_at:
            self._sweep_at, oldest = self._clock.uptime + _SWEEP_EVERY, self._clock.wall - _KEPT_FOR
            for task in [task for task, notice in self._records.by_key.items() if notice.at < oldest]:
                self._records.delete(task)
