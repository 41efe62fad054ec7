"""The last that each poll found. It outlasts a restart and a failed poll, since blindness is not recovery."""

import functools
import zlib
from collections.abc import Collection, Iterable, Iterator

import msgspec

from airvane.base.families import Derived, Family, label_text
from airvane.base.pacing import Pace
from airvane.ingest.api import families
from airvane.storage.database import Records
from airvane.storage.store import Store
from airvane.tracking.dags import Dags

# Ages change at every poll, and a crash may set them back by this much.
_SAVE_AGES_AFTER = 10.0
# A family of many series is stored in parts. A series keeps to one, so no scrape between two writes has it twice.
_PARTS = 64
_SAMPLES_A_SAVE = 500


class Sample(msgspec.Struct, array_like=True, gc=False):
    labels: dict[str, str]
    value: float


class _Reading(msgspec.Struct):
    deployment: str
    family: str
    samples: list[Sample]


class Readings:
    def __init__(self, store: Store, dags: Dags) -> None:
        self.pace = Pace(store.save)
        self._clock = store.clock
        self._dags = dags
        self._records = Records(store.database, "readings", _Reading)
        self._saved_at: dict[str, float] = {}
        self.derived = [
            Derived(family, functools.partial(self._series, family))
            for family in (*families.OF_HEALTH, *families.WITH_LOGIN)
        ]

    def get(self, deployment: str, family: Family) -> list[Sample]:
        samples: list[Sample] = []
        for part in range(_PARTS if family in families.OF_MANY else 1):
            samples += self._samples(_key(deployment, family, part))
        return samples

    async def set_many(self, deployment: str, family: Family, samples: Iterable[Sample]) -> None:
        parts: list[list[Sample]] = [[] for _ in range(_PARTS)]
        async for sample in self.pace.each(samples):
            parts[zlib.crc32(next(iter(sample.labels.values())).encode()) % _PARTS].append(sample)
        unsaved = 0
        async for number, part in self.pace.each(enumerate(parts)):
            self.set(deployment, family, part, part=number)
            if (unsaved := unsaved + len(part)) >= _SAMPLES_A_SAVE:
                unsaved = 0
                await self.pace.give_way()

    def set(self, deployment: str, family: Family, samples: Iterable[Sample], *, part: int = 0) -> None:
        key, now = _key(deployment, family, part), self._clock.uptime
        before, reading = self._samples(key), _Reading(deployment, family.name, list(samples))
        same_series = [each.labels for each in before] == [each.labels for each in reading.samples]
        if same_series and before == reading.samples:
            return
        if not reading.samples:
            self._records.delete(key)
        elif same_series and family is not families.HEALTHY and now - self._saved_at.get(key, 0) < _SAVE_AGES_AFTER:
            self._records.by_key[key] = reading
        else:
            self._records.put(key, reading)
            self._saved_at[key] = now

    def keep_only(self, with_url: Collection[str], with_login: Collection[str]) -> None:
        of_health = {family.name for family in families.OF_HEALTH}
        for key, reading in list(self._records.by_key.items()):
            if reading.deployment not in (with_url if reading.family in of_health else with_login):
                self._records.delete(key)

    def _samples(self, key: str) -> list[Sample]:
        reading = self._records.by_key.get(key)
        return reading.samples if reading else []

    def _series(self, family: Family) -> Iterator[tuple[str, float]]:
        for reading in [each for each in self._records.by_key.values() if each.family == family.name]:
            for sample in reading.samples:
                if family not in families.OF_DAGS:
                    yield label_text(deployment=reading.deployment, **sample.labels), sample.value
                    continue
                labels = dict(sample.labels)
                dag_id = labels.pop("dag_id")
                if self._dags.is_active(reading.deployment, dag_id):
                    texts = self._dags.alert_profile(reading.deployment, dag_id), label_text(**labels)
                    yield ",".join(filter(None, texts)), sample.value


def _key(deployment: str, family: Family, part: int) -> str:
    return f"{family.name} {deployment} {part}" if part else f"{family.name} {deployment}"
