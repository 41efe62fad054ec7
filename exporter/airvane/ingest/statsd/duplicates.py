"""Counts once an event that Airflow sends twice: with its ids in the name (legacy), and under a modern name.

A client with tags puts the ids on the modern line, so that one counts. A plain client leaves it bare, so the legacy
line counts. Once a sender has shown which it is, that alone decides. Until then, and behind a relay that carries
both, a legacy line waits a moment, and counts only if no tagged line of the same event came near it.
"""

from collections import deque
from collections.abc import Callable, Hashable

from airvane.base.clock import Clock
from airvane.catalog.metric import Duplicated, Metric
from airvane.catalog.names import Form, Reading
from airvane.ingest.statsd.senders import MIXED, PLAIN, TAGGED, UNKNOWN, Pending, StatsdSender

_WAIT = 0.9  # The next tick comes within a second more.
_DUPLICATES_WITHIN = 2.0
_MOST_HELD = 100_000
_MIXED_FOR = 300.0


def counts_by_dialect(form: Form, metric: Metric, dialect: int) -> bool | None:
    """Whether such a line counts, or None where it takes `LegacyDuplicates.counts` to say."""
    if form is Form.WHOLE:
        return True
    if dialect == PLAIN and form in {Form.LEGACY, Form.BARE}:
        return form is Form.LEGACY
    if dialect == TAGGED and form in {Form.LEGACY, Form.TAGGED} and metric.duplicated is Duplicated.ALWAYS:
        return form is Form.TAGGED
    return None


class LegacyDuplicates:
    def __init__(
        self,
        clock: Clock,
        read: Callable[[bytes], Reading | None],
        count: Callable[[Pending, bool], bool],
        count_again: Callable[[bytes, StatsdSender], None],
    ) -> None:
        """`count(pending, may_wait)` counts a line, or says False if it would rather wait for its DAG's id."""
        self._clock = clock
        self._read = read
        self._count = count
        self._count_again = count_again
        self._held: deque[Pending] = deque()
        # Tagged lines are read only if a legacy line may duplicate one, which with 3.4's preset none does.
        self._unread: deque[tuple[float, bytes]] = deque(maxlen=_MOST_HELD)
        self._tagged: dict[Hashable, deque[float]] = {}

    def counts(self, form: Form, metric: Metric, pending: Pending) -> bool:
        """Whether the line counts now. A legacy one that does not may still count later."""
        if form is Form.TAGGED:
            return self._tagged_counts(metric, pending)
        if form is Form.PARTIAL and not self._legacy_before(metric, pending.sender):
            return True
        if form is not Form.LEGACY:
            self._note_bare(metric, pending.sender)
            return False
        pending.trusts_dialect = metric.duplicated is Duplicated.ALWAYS
        self._hold(pending)
        return False

    def wait_for_ids(self, pending: Pending) -> None:
        """The line counts, but the next second may reveal where its DAG's id ends."""
        pending.may_have_duplicate = False
        self._hold(pending)

    def tick(self, *, closing: bool = False) -> None:
        now = self._clock.uptime
        while self._held and (closing or now - self._held[0].since >= _WAIT):
            self._settle(self._held.popleft())
        oldest = now - 2 * _DUPLICATES_WITHIN
        while self._unread and self._unread[0][0] < oldest:
            self._unread.popleft()
        self._tagged = {key: times for key, times in self._tagged.items() if times and times[-1] >= oldest}

    def _tagged_counts(self, metric: Metric, pending: Pending) -> bool:
        sender, was = pending.sender, pending.sender.dialect
        sender.tagged_at = pending.since
        self._note(sender, TAGGED, other_at=sender.bare_at)
        if was == UNKNOWN and sender.held:
            for held in sender.held:
                held.settled = held.settled or held.trusts_dialect
            if metric.duplicated is Duplicated.ALWAYS:
                return True
        if was == PLAIN and (legacy := self._legacy_before(metric, sender)):
            tagged = self._read(pending.line)
            if tagged and tagged.duplicate_key() == legacy.duplicate_key():
                return False  # Its legacy duplicate was counted, under the old dialect.
        self._unread.append((pending.since, pending.line))
        return True

    def _note_bare(self, metric: Metric, sender: StatsdSender) -> None:
        was = sender.dialect
        sender.bare_at = self._clock.uptime
        self._note(sender, PLAIN, other_at=sender.tagged_at)
        if was == UNKNOWN:
            self._confirm_all(sender)
        elif was != PLAIN and self._legacy_before(metric, sender):
            if was == TAGGED and metric.duplicated is Duplicated.ALWAYS:  # It was dropped under the old dialect.
                self._count_again(sender.previous, sender)
            elif sender.held and sender.held[-1].line is sender.previous:
                self._confirm(sender.held[-1])

    def _note(self, sender: StatsdSender, shown: int, other_at: float) -> None:
        if sender.dialect not in {UNKNOWN, MIXED, shown}:
            sender.dialect = MIXED
            sender.tagged_at = sender.bare_at = self._clock.uptime
        elif self._clock.uptime - other_at > _MIXED_FOR:
            sender.dialect = shown

    def _legacy_before(self, metric: Metric, sender: StatsdSender) -> Reading | None:
        before = self._read(sender.previous)
        return before if before and before.form is Form.LEGACY and before.metric is metric else None

    def _hold(self, pending: Pending) -> None:
        if len(self._held) >= _MOST_HELD:
            self._settle(self._held.popleft())
        self._held.append(pending)
        pending.held_at = pending.held_at or self._clock.stamp()
        sender = pending.sender
        if sender.dialect == UNKNOWN and sender.held:
            sender.held.append(pending)
        else:
            sender.held = [pending]

    def _confirm_all(self, sender: StatsdSender) -> None:
        held, sender.held = sender.held, None
        for pending in held or ():
            self._confirm(pending)

    def _confirm(self, pending: Pending) -> None:
        pending.may_have_duplicate = False
        pending.settled = pending.settled or self._count(pending, True)  # noqa: FBT003

    def _settle(self, pending: Pending) -> None:
        sender = pending.sender
        if sender.held and sender.held[0] is pending:
            del sender.held[0]
        if pending.settled or (pending.may_have_duplicate and self._take_duplicate(pending)):
            return
        pending.settled = self._count(pending, False)  # noqa: FBT003
        if sender.dialect == UNKNOWN and pending.trusts_dialect:
            sender.dialect = PLAIN
            self._confirm_all(sender)

    def _take_duplicate(self, pending: Pending) -> bool:
        while self._unread:
            at, line = self._unread.popleft()
            if tagged := self._read(line):
                self._tagged.setdefault(tagged.duplicate_key(), deque(maxlen=_MOST_HELD)).append(at)
        legacy = self._read(pending.line)
        times = self._tagged.get(legacy.duplicate_key()) if legacy else None
        while times:
            if times.popleft() >= pending.since - _DUPLICATES_WITHIN:
                return True
        return False
