"""The failures and successes of one task, or of one check on data, and which of the failures still stand."""

import msgspec

# The metrics, the plugin and the database each time one failure a little differently.
_SOURCES_DIFFER_BY = 30.0
_MOST_KEPT = 100
_FEW_KEPT = 3
_LONGEST_ROW = 20


class Result(msgspec.Struct, array_like=True, omit_defaults=True, gc=False):
    at: float
    run_id: str | None = None
    """None from the metrics."""
    map_index: int | None = None
    try_number: int | None = None
    details: dict[str, str] = {}

    def is_same(self, other: Result) -> bool:
        """A run that is deleted and made again repeats its tries, so the time counts too."""
        same_try = (self.run_id, self.map_index, self.try_number) == (other.run_id, other.map_index, other.try_number)
        return same_try and abs(self.at - other.at) <= (_SOURCES_DIFFER_BY if self.try_number else 0)

    def mends(self, failure: Result) -> bool:
        """In one run, a mapped task's success mends only that index's failure."""
        in_its_run = failure.run_id in {None, self.run_id}
        return self.at > failure.at and (not in_its_run or self.map_index in {None, failure.map_index})


class TaskResults(msgspec.Struct, omit_defaults=True, gc=False):
    deployment: str
    dag_id: str
    task_id: str
    check: str = ""
    failures: list[Result] = []
    successes: list[Result] = []
    """Both oldest first. Reports come in any order, so some are kept that no longer matter."""
    mended_until: float = 0.0
    """The metrics showed a success after every failure up to then."""
    covered_until: float = 0.0
    """Failures up to then failed their run too, whose page tells of them."""

    # For reading the metrics, which name neither runs nor indexes. Times are in uptime.
    first_received: float = 0.0
    """Of the first failure that is not covered."""
    last_received: float = 0.0
    run_over: float | None = None
    mapped: bool = False

    def add(self, new: Result, *, failed: bool) -> None:
        results = self.failures if failed else self.successes
        for known in results:
            if known.is_same(new):
                known.at, known.details = min(known.at, new.at), _richer(known.details, new.details)
                break
        else:
            results.append(new)
        results.sort(key=lambda result: (result.at, result.run_id or "", result.map_index or 0))

    def open_failures(self) -> list[Result]:
        return [
            failure
            for failure in self.failures
            if not any(success.mends(failure) for success in reversed(self.successes)) and not self._is_named(failure)
        ]

    def trim(self, standing: list[Result]) -> None:
        """Of a long row of failures, the first and the latest are enough."""
        is_mapped = any(failure.map_index is not None for failure in standing)
        kept = _MOST_KEPT if is_mapped else _FEW_KEPT
        # A success that is reported late may fall within the row, which then began later.
        in_a_row = max(kept, min(sum(bool(failure.run_id) for failure in standing), _LONGEST_ROW))
        if len(self.failures) > in_a_row + 1:
            first = [each for each in self.failures[:-in_a_row] if each in standing[:1]]
            self.failures = first + self.failures[-in_a_row:]
        for failure in self.failures[:-kept]:
            failure.details = {}
        if len(self.successes) > kept:
            self.successes = [each for each in self.successes[:-kept] if self._is_needed(each)] + self.successes[-kept:]

    def _is_named(self, failure: Result) -> bool:
        """The metrics reported it, and so did a source that knows its run."""
        return failure.run_id is None and any(
            other.run_id
            and abs(other.at - failure.at) <= _SOURCES_DIFFER_BY
            and not any(other.at < success.at < failure.at and success.mends(other) for success in self.successes)
            for other in self.failures
        )

    def _is_needed(self, success: Result) -> bool:
        """It is the last success that mends some failure."""
        return any(
            next((each for each in reversed(self.successes) if each.mends(failure)), None) is success
            for failure in self.failures
            if success.mends(failure)
        )


def _richer(one: dict[str, str], other: dict[str, str]) -> dict[str, str]:
    """The same, whichever came first."""
    return {
        name: max(one.get(name, ""), other.get(name, ""), key=lambda text: (len(text), text))
        for name in sorted(one.keys() | other.keys())
    }
