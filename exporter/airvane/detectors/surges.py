"""Many DAGs that raise one alert at once share their messages, and many failures raise one alert more."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

import msgspec

from airvane.base.clock import Clock
from airvane.detectors.alerts import DAG_FAILED, FAILURE_SURGE
from airvane.detectors.detector import Detector
from airvane.model.fingerprint import common_errors
from airvane.model.incident import Ending, Finding, Incident
from airvane.storage.database import Database, Records

WINDOW = 120.0
CRITICAL_SHARE_FOR = 30.0
"""Critical DAGs share a message only with those of the same half minute, so that none waits for an update."""

# Later failures start a surge of their own, so that the first can end.
_LONGEST = 900.0
# While incidents keep coming, from the third on they wait to see whether they make a surge.
_MAY_BE_A_SURGE_FROM = 3
_KEEP_COMING_WITHIN = 1.5
_LONGEST_WAIT = 10.0


class _Surge(msgspec.Struct, gc=False):
    name: int
    critical_name: int
    """Both are when it began, which makes the `surge` label. The rest are in uptime."""
    began: float
    critical_began: float
    last_joined: float


class Surges:
    def __init__(self, database: Database, clock: Clock) -> None:
        self._clock = clock
        self._records = Records(database, "surges", _Surge)

    def admit(self, incidents: Sequence[Incident], surge_dags: int) -> Iterator[Incident]:
        """Of one alert's incidents in one deployment, the ready ones that may open now, each with its `surge`."""
        now, moments = self._clock.uptime, sorted(each.found_at for each in incidents)
        is_growing = len(moments) - bisect_left(moments, now - _LONGEST_WAIT) >= _MAY_BE_A_SURGE_FROM
        is_growing = is_growing and now - moments[-1] < _KEEP_COMING_WITHIN
        surge = None
        for incident in [each for each in incidents if each.state == "ready"]:
            near = bisect_right(moments, incident.found_at + WINDOW) - bisect_left(moments, incident.found_at - WINDOW)
            if near >= surge_dags:
                surge = surge or self._current(incidents)
                incident.in_surge = surge.name
                incident.surge = str(surge.critical_name if incident.severity == "critical" else surge.name)
                yield incident
            elif not is_growing or now - incident.found_at >= _LONGEST_WAIT:
                yield incident

    def _current(self, incidents: Sequence[Incident]) -> _Surge:
        now, name, key = self._clock.uptime, int(self._clock.wall), repr((incidents[0].alert, incidents[0].deployment))
        surge = self._records.by_key.get(key)
        if surge is None or now - surge.last_joined > WINDOW or now - surge.began > _LONGEST:
            surge = _Surge(name, name, now, now, now)
            for first in incidents:
                if first.in_surge is None and now - first.found_at <= WINDOW:
                    first.in_surge = name
        elif now - surge.critical_began >= CRITICAL_SHARE_FOR:
            surge.critical_name, surge.critical_began = name, now
        surge.last_joined = now
        self._records.put(key, surge)
        return surge


class FailureSurges(Detector):
    def __init__(self, incidents: Iterable[Incident]) -> None:
        self._incidents = incidents

    def findings(self) -> Iterator[Finding]:
        # The latest first, since its wording counts.
        for (deployment, began), members in sorted(self._surges().items(), key=lambda each: -each[0][1]):
            if len(failing := [each for each in members if each.is_found]) >= self.thresholds.surge_dags:
                description = (
                    f"{len(failing)} DAGs or more have begun to fail within minutes of each other. "
                    f"{_what_they_share(failing)}"
                )
                yield Finding(FAILURE_SURGE, deployment, "", description, at=began)

    def ending(self, incident: Incident) -> Ending | None:
        if incident.alert != FAILURE_SURGE.name:
            return None
        members = [each for key, some in self._surges().items() if key[0] == incident.deployment for each in some]
        failing = sum(each.is_found for each in members)
        closed = sum(bool(each.ending and not each.ending.recovered) for each in members)
        reason = f"Of those DAGs, {failing or 'none'} {'are' if failing > 1 else 'is'} still failing"
        if closed:
            return Ending(f"{reason}, but {closed} ended with no recovery, as by a pause.", recovered=False)
        return Ending(f"{reason}.")

    def _surges(self) -> dict[tuple[str, int], list[Incident]]:
        """Without the failures that were old when they were found, as at a first start."""
        surges: dict[tuple[str, int], list[Incident]] = defaultdict(list)
        for each in self._incidents:
            if each.alert == DAG_FAILED.name and each.in_surge and each.was_new:
                surges[each.deployment, each.in_surge].append(each)
        return surges


def _what_they_share(failing: Sequence[Incident]) -> str:
    errors = [each.details.get("error", "") for each in failing]
    if not (common := common_errors(errors)):
        return "Look for something that they share."
    unknown = [f"The error is not known for {errors.count('')} of them"] if "" in errors else []
    return " ".join(f"{each.removesuffix('.')}." for each in (*common, *unknown))
