"""Holds back what another page has told: a delivery has one page, and so has a root for each team."""

from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple, get_args

from airvane.base.clock import Clock
from airvane.detectors import alerts
from airvane.detectors.chains import FAILURES, OF_A_DELIVERY, OF_A_ROOT, Explained
from airvane.detectors.incidents import Incidents
from airvane.detectors.outages import AFTERMATH
from airvane.model.dag import Dag
from airvane.model.incident import Finding, Incident, Severity
from airvane.model.run_forecast import Steps
from airvane.tracking.dags import Dags

_SEVERITIES = get_args(Severity)

_Page = tuple[str, str, str]
"""Its deployment, DAG and alert."""


class _Audience(NamedTuple):
    deployment: str
    root: str
    team: str | None


class RepeatedPages:
    def __init__(self, clock: Clock, dags: Dags, incidents: Incidents) -> None:
        self._clock = clock
        self._dags = dags
        self._incidents = incidents
        self._known: dict[_Page, Incident] = {}
        self._coming: dict[_Page, Severity] = {}
        """The pages that are about to be sent."""
        self._telling: dict[_Audience, dict[_Page, float]] = {}
        """The pages that name each root, and until when in uptime each counts."""
        self._told_misses: set[tuple[str, str]] = set()

    def was_told_of_miss(self, dag: Dag) -> bool:
        """Whether its missed deadline is held back by a page that will end before the delivery does."""
        return (dag.deployment, dag.dag_id) in self._told_misses

    def hold_back(self, findings: Sequence[Explained]) -> Steps[list[Finding]]:
        may_repeat = any(each.root or each.finding.alert.name in OF_A_DELIVERY for each in findings)
        self._coming, now = {}, self._clock.uptime
        self._telling = {
            audience: kept
            for audience, pages in self._telling.items()
            if (kept := {page: until for page, until in pages.items() if until >= now})
        }
        if not may_repeat:
            self._told_misses = set()
            return [each.finding for each in findings]
        self._known = {(each.deployment, each.dag_id, each.alert): each for each in self._incidents}
        for each in findings:
            yield
            if (known := self._known.get(_page(each.finding))) and known.is_firing:
                self._note_root(each)
        result, told_misses = list[Finding](), set[tuple[str, str]]()
        for each in findings:
            yield
            finding = each.finding
            if each.root or finding.alert.name in OF_A_DELIVERY:
                finding = self._with_cover(each, told_misses)
            result.append(finding)
        self._told_misses = told_misses
        return result

    def _with_cover(self, each: Explained, told_misses: set[tuple[str, str]]) -> Finding:
        finding, severity = each.finding, self._incidents.severity_of(each.finding)
        known = self._known.get(_page(finding))
        if finding.covered or severity not in _SEVERITIES or (known and (known.is_firing or _is_closed(known))):
            return finding
        deployment, dag_id, name = _page(finding)
        own = {*finding.alert.caused_by, *(OF_A_DELIVERY - {name} if name in OF_A_DELIVERY else ())}
        pages = [(page, AFTERMATH) for page in _pages(deployment, dag_id, own)]
        of_the_root = list(self._pages_of_the_root(each))
        if not any(self._tells(page, severity, lately) for page, lately in (*pages, *of_the_root)):
            self._coming[deployment, dag_id, name] = severity
            self._note_root(each)
            return finding
        if finding.alert is alerts.DEADLINE_MISSED and finding.at is None:
            ending_sooner = [page for page, _ in of_the_root if page[1] != dag_id]
            ending_sooner.append((deployment, dag_id, alerts.RUN_MISSING.name))
            if any(page not in self._coming and self._tells(page, severity, None) for page in ending_sooner):
                told_misses.add((deployment, dag_id))
        return finding._replace(covered=True)

    def _pages_of_the_root(self, each: Explained) -> Iterator[tuple[_Page, float]]:
        """Those that its team gets, each with how long it counts after its end."""
        if (audience := self._audience(each)) is None:
            return
        deployment, dag_id, name = _page(each.finding)
        repair = self._repair_time(each.finding)
        if self._dags.profile(deployment, audience.root).team == audience.team:
            yield from ((page, repair) for page in _pages(deployment, audience.root, OF_A_ROOT))
        for page in self._telling.get(audience, ()):
            if page[1] != dag_id:
                yield page, repair
            # A run's failure ends each of its DAG's other pages, and must take their place.
            elif page[2] != name and (name not in FAILURES or page[2] == alerts.DAG_BLOCKED.name):
                yield page, AFTERMATH

    def _note_root(self, each: Explained) -> None:
        """A page that outlasts its root's trouble must not hide the next."""
        if not each.is_mended and (audience := self._audience(each)):
            until = self._clock.uptime + self._repair_time(each.finding)
            self._telling.setdefault(audience, {})[_page(each.finding)] = until

    def _repair_time(self, finding: Finding) -> float:
        """Whoever has mended the root needs a while to clear what failed with it."""
        return max(AFTERMATH, self._dags.profile(finding.deployment, finding.dag_id).thresholds.blocked_for)

    def _audience(self, each: Explained) -> _Audience | None:
        deployment, dag_id, _ = _page(each.finding)
        return _Audience(deployment, each.root, self._dags.profile(deployment, dag_id).team) if each.root else None

    def _tells(self, page: _Page, severity: Severity, lately: float | None) -> bool:
        """Whether it does, or did so lately, at that severity or a higher one."""
        known, told = self._known.get(page), self._coming.get(page)
        if known and known.state != "held" and not told:
            is_recent = lately is not None and self._clock.uptime - known.changed_at <= lately
            # To close a delivery's page must not bring on the next.
            stands = known.state != "ended" or (_is_closed(known) and known.alert in OF_A_DELIVERY)
            told = known.severity if stands or is_recent else None
        return told is not None and _SEVERITIES.index(told) >= _SEVERITIES.index(severity)


def _page(finding: Finding) -> _Page:
    return finding.deployment, finding.dag_id, finding.alert.name


def _pages(deployment: str, dag_id: str, names: Collection[str]) -> Iterator[_Page]:
    return ((deployment, dag_id, name) for name in names)


def _is_closed(incident: Incident) -> bool:
    """By a person, while its trouble lasts."""
    return incident.dismissed and incident.is_found
