"""The process behind an export: who it is, when it last exported, and when it is next due."""

from dataclasses import dataclass

from airvane.base.clock import Clock
from airvane.base.components import SCHEDULER
from airvane.base.median import median
from airvane.catalog.metric import Effect
from airvane.ingest.otlp.names import NamedPoint
from airvane.ingest.otlp.points import Shape
from airvane.ingest.otlp.totals import PROCESSES, StreamTotals, key_of
from airvane.model.sender import Sender

NANOSECOND = 1e-9
# What a fork changes of a resource. Older SDKs send neither.
_OF_ONE_PROCESS = frozenset({"service.instance.id", "process.pid", "process.parent_pid"})

_USUAL_INTERVAL = 60.0
_LONGEST_INTERVAL = 300.0
_REPEATED_WITHIN = 0.25
_GAPS_KEPT = 3
_WRONG_CLOCK = 3600.0
_MOST_SENDERS = 50_000


class Origin:
    """What the points of one export show of its process."""

    def __init__(self, resource: dict[str, str], born: int) -> None:
        self.process = key_of(sorted(resource.items()))
        self.lineage = key_of(sorted(item for item in resource.items() if item[0] not in _OF_ONE_PROCESS))
        """The same for a process and its forks."""
        self.has_own_id = not _OF_ONE_PROCESS.isdisjoint(resource)
        self.time = 0
        self.born = born
        """The start of its oldest cumulative stream."""
        self.sends_deltas = False
        self.roles: set[str] = set()
        self.frozen = False
        """Its scheduler's heartbeat stands still: a fork or a hung loop is repeating old readings."""
        self.behind = False
        """The heartbeat is below one that came before, so it is a fork."""

    def note(self, named: NamedPoint) -> None:
        point = named.point
        self.time = max(self.time, point.time)
        if point.instrument.delta:
            self.sends_deltas = True
        elif point.start and point.instrument.shape is not Shape.GAUGE:
            self.born = min(self.born or point.start, point.start)
        if named.reading:
            metric = named.reading.metric
            if role := SCHEDULER if metric.effect is Effect.PER_SCHEDULER else metric.life_of:
                self.roles.add(role)


class OtlpSender(Sender):
    __slots__ = ("clock_error", "exported", "gaps")

    def __init__(self, clock_error: float) -> None:
        super().__init__()
        self.clock_error = clock_error
        self.exported = 0.0
        self.gaps: list[float] = []


@dataclass(slots=True)
class ExportTimes:
    sender: OtlpSender
    key: str
    time: float
    previous: float | None
    """When the process last exported, if the bridge knows it. Both are on the process's clock."""
    interval: float


class Senders:
    def __init__(self, totals: StreamTotals, clock: Clock) -> None:
        self._totals = totals
        self._clock = clock
        self._senders: dict[str, OtlpSender] = {}

    def begin_export(self, origin: Origin) -> ExportTimes:
        """A process with no id of its own is told from others on its host by its birth, and from forks by its work."""
        roles = sorted(origin.roles)
        key = key_of(origin.process, origin.born, roles)
        sender_key = key_of(origin.process if origin.has_own_id else key, roles, origin.frozen)
        time = origin.time * NANOSECOND or self._clock.wall
        previous, interval = self._totals.read(PROCESSES, key) or (None, 0.0)
        sender = self._senders.get(sender_key)
        if sender is None:
            error = self._clock.wall - time
            sender = OtlpSender(error if abs(error) > _WRONG_CLOCK else 0.0)
            if len(self._senders) < _MOST_SENDERS:
                self._senders[sender_key] = sender
        elif time - sender.exported > _REPEATED_WITHIN:
            sender.gaps = [*sender.gaps, min(time - sender.exported, _LONGEST_INTERVAL)][-_GAPS_KEPT:]
        if len(sender.gaps) == _GAPS_KEPT or (sender.gaps and not interval):
            interval = median(sender.gaps)  # A lost export or a flush is outvoted.
        elif sender.gaps:
            interval = median([*sender.gaps, interval])
        sender.exported = max(sender.exported, time)
        sender.last_seen = self._clock.uptime + (interval or _USUAL_INTERVAL)
        return ExportTimes(sender, key, time, previous, interval)

    def end_export(self, times: ExportTimes) -> None:
        """Only now is the process known: after a crash halfway, the rest of its history must not count as new."""
        self._totals.make(PROCESSES, times.key, vital=times.previous is not None)
        self._totals.write(PROCESSES, times.key, [max(times.time, times.previous or 0.0), times.interval])

    def forget_silent(self) -> None:
        oldest = self._clock.uptime - _LONGEST_INTERVAL
        self._senders = {key: sender for key, sender in self._senders.items() if sender.last_seen >= oldest}
