"""Every mapped family. It admits no name or label that would make a scrape invalid."""

import collections
import enum
from collections.abc import Iterable, Iterator

from airvane.base.families import Family, Kind
from airvane.base.labels import label_text
from airvane.catalog.metric import Type
from airvane.ingest.custom import PREFIX
from airvane.ingest.mapping.rules import Match
from airvane.ingest.mapping.series import MappedFamily, MappedSeries, new_series, sample_names

ENDED = -1.0
_OWN_BEGINNINGS = ("airvane_", "process_", PREFIX)
_OWN_LABEL = {Kind.HISTOGRAM: "le", Kind.SUMMARY: "quantile"}
_USUAL_HELP = "A StatsD metric, under the name that statsd_exporter gives it."
_SERIES_AT_ONCE = 16


class SkipReason(enum.Enum):
    """The name, in lower case, is a `reason` label."""

    OWN_NAME = "Airvane exports that name itself"
    CLASH = "its name is in use with another type, or it has a reserved name or label"
    LIMIT = "it needs a new series, and limits.series or limits.custom_series is reached"


class Skipped(Exception):
    def __init__(self, why: SkipReason) -> None:
        self.why = why


class Registry:
    def __init__(self, own: Iterable[Family]) -> None:
        self.sizes: collections.Counter[str] = collections.Counter()
        self._own = {name for family in own for name in sample_names(family.name, family.kind)}
        self._families: dict[str, MappedFamily] = {}
        self._by_sample_name: dict[str, MappedFamily] = {}

    def outdate(self) -> None:
        """A family may now be given another shape, once."""
        for family in self._families.values():
            family.is_current = False

    def series(self, match: Match, type_: Type, group: str, limit: int, now: float) -> MappedSeries:
        family = self._family(match, type_)
        if any(label.startswith("__") or label == _OWN_LABEL.get(family.kind) for label in match.labels):
            raise Skipped(SkipReason.CLASH)
        labels = label_text(**dict(sorted(match.labels.items())))
        if (known := family.series.get(labels)) and known.ends >= now:
            return known
        if known:
            self._end(family.series.pop(labels))
        if self.sizes[group] >= limit:
            raise Skipped(SkipReason.LIMIT)
        self.sizes[group] += 1
        self._families[family.name] = family
        self._by_sample_name |= dict.fromkeys(sample_names(family.name, family.kind), family)
        series = family.series[labels] = new_series(family, group)
        return series

    def render(self, now: float) -> Iterator[bytes]:
        """It also ends the series whose `ttl` has passed."""
        for family in list(self._families.values()):
            help_ = family.help.replace("\\", "\\\\").replace("\n", "\\n")
            heading = f"# HELP {family.name} {help_}\n# TYPE {family.name} {family.kind}\n"
            keys = list(family.series)
            for first in range(0, len(keys), _SERIES_AT_ONCE):
                text = "".join([self._text(family, labels, now) for labels in keys[first : first + _SERIES_AT_ONCE]])
                yield (text and heading + text).encode()
                heading = "" if text else heading
            if not family.series:
                self._remove(family)

    def _text(self, family: MappedFamily, labels: str, now: float) -> str:
        series = family.series.get(labels)
        if series and series.ends < now:
            self._end(family.series.pop(labels))
            return ""
        return series.text(family, labels, now) if series else ""

    def _family(self, match: Match, type_: Type) -> MappedFamily:
        observer = match.rule.observer if type_ is Type.TIMER else None
        kind = Kind(type_.value) if observer is None else Kind.SUMMARY if observer.buckets is None else Kind.HISTOGRAM
        names = sample_names(match.name, kind)
        if not self._own.isdisjoint(names):
            raise Skipped(SkipReason.OWN_NAME)
        if not match.name or any(name.startswith(_OWN_BEGINNINGS) for name in names):
            raise Skipped(SkipReason.CLASH)
        help_ = match.rule.written.help.strip() or _USUAL_HELP
        known = self._families.get(match.name)
        if known and known.kind is kind and (known.is_current or known.observer == observer):
            if not known.is_current:
                known.is_current, known.help = True, help_
            return known
        for other in {self._by_sample_name[name] for name in names if name in self._by_sample_name}:
            if other.is_current:
                raise Skipped(SkipReason.CLASH)
            self._remove(other)
        return MappedFamily(match.name, kind, help_, observer)

    def _remove(self, family: MappedFamily) -> None:
        if self._families.get(family.name) is family:
            del self._families[family.name]
            for name in sample_names(family.name, family.kind):
                del self._by_sample_name[name]
            while family.series:
                self._end(family.series.popitem()[1])

    def _end(self, series: MappedSeries) -> None:
        series.ends = ENDED
        self.sizes[series.group] -= 1
