"""Signs of life from the scheduler, the triggerer and the DAG processor of each deployment."""

from collections.abc import Callable, Collection, Iterator

import msgspec

from airvane.base.components import SCHEDULER
from airvane.base.families import Derived, Family, Kind
from airvane.base.labels import label_text
from airvane.model.sender import SILENT_AFTER, Sender
from airvane.storage.database import Records
from airvane.storage.store import Store

HEARTBEAT = Family(
    "airflow_heartbeat_timestamp_seconds", Kind.GAUGE, "The component's last sign of life.", ("component",), fast=True
)
SILENCE = Family(
    "airflow_component_silence_seconds",
    Kind.GAUGE,
    "The bridge's uptime since the component's last sign of life, less any OTLP export interval.",
    ("component",),
    fast=True,
)
SCHEDULERS = Family(
    "airflow_schedulers", Kind.GAUGE, "Schedulers seen lately. Behind a relay, a lower bound.", fast=True
)


class _Life(msgspec.Struct):
    deployment: str
    component: str
    last_seen: float
    wall: float
    beats: bool = False
    """It sends heartbeats of its own, which Airflow 2's DAG processor does not."""


class Components:
    def __init__(self, store: Store) -> None:
        self._clock = store.clock
        self._lives = Records(store.database, "components", _Life)
        # Signs of life come many times a second, so they wait for the tick. A crash may lose a second of them.
        self._unsaved: set[str] = set()
        self._schedulers: dict[str, set[Sender]] = {}
        self.deployments: Collection[str] = ()
        """Those in the settings. One that was renamed or removed is silent, but not down."""
        self.derived = [
            Derived(HEARTBEAT, lambda: [(_labels(life), life.wall) for life in self._watched()]),
            Derived(SILENCE, lambda: [(_labels(life), self._silence(life)) for life in self._watched()]),
            Derived(SCHEDULERS, self._scheduler_counts),
        ]

    def on_sign_of_life(self, deployment: str, component: str, *, beat: bool) -> Callable[[Sender], None]:
        """What to call at each sign of life."""
        key, clock, lives = f"{component} {deployment}", self._clock, self._lives
        schedulers = self._schedulers.setdefault(deployment, set()) if component == SCHEDULER else None
        last_sender, last_time = None, 0.0

        def seen(sender: Sender) -> None:
            nonlocal last_sender, last_time
            if sender is last_sender and sender.last_seen == last_time:  # Most lines of a batch add nothing.
                return
            last_sender, last_time = sender, sender.last_seen
            life = lives.by_key.get(key)
            if life is None:
                life = _Life(deployment, component, 0.0, 0.0)
                lives.put(key, life)
            self._unsaved.add(key)
            life.wall = clock.wall
            life.beats |= beat
            if sender.last_seen > life.last_seen:  # noqa: PLR1730 - quicker than max
                life.last_seen = sender.last_seen
            if schedulers is not None:
                sender.scheduled = sender.last_seen
                schedulers.add(sender)

        return seen

    def silence(self, deployment: str, component: str) -> float | None:
        """None for a component that was never seen."""
        life = self._lives.by_key.get(f"{component} {deployment}")
        return None if life is None else self._silence(life)

    def beats(self, deployment: str, component: str) -> bool:
        life = self._lives.by_key.get(f"{component} {deployment}")
        return life is not None and life.beats

    def exports_at_intervals(self, deployment: str) -> bool:
        """As over OTLP, where a sender counts as seen until its next export."""
        life = self._lives.by_key.get(f"{SCHEDULER} {deployment}")
        return life is not None and life.last_seen > self._clock.uptime

    def schedulers(self, deployment: str) -> int:
        return len(self._schedulers.get(deployment, ()))

    def tick(self) -> None:
        while self._unsaved:
            key = self._unsaved.pop()
            self._lives.put(key, self._lives.by_key[key])
        for senders in self._schedulers.values():
            senders.difference_update([each for each in senders if self._clock.uptime - each.scheduled > SILENT_AFTER])

    def _silence(self, life: _Life) -> float:
        return max(0.0, self._clock.uptime - life.last_seen)

    def _watched(self) -> list[_Life]:
        return [life for life in self._lives.by_key.values() if life.deployment in self.deployments]

    def _scheduler_counts(self) -> Iterator[tuple[str, float]]:
        for life in self._watched():
            if life.component == SCHEDULER:
                count = self.schedulers(life.deployment)
                # Just after a start, a scheduler that was alive has not had its turn yet: unknown, not zero.
                if count or self._silence(life) > SILENT_AFTER:
                    yield label_text(deployment=life.deployment), count


def _labels(life: _Life) -> str:
    return label_text(deployment=life.deployment, component=life.component)
