"""Stands between the detectors and the incidents, and adds what only the other DAGs and pages can tell.

A page says what its DAG blocks, and what its sensor waited for. One delivery has one page, and so has one root for
each team.
"""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Protocol, get_args

from airvane.base.clock import Clock
from airvane.detectors import alerts
from airvane.detectors.detector import Detector
from airvane.detectors.outages import AFTERMATH
from airvane.detectors.outlooks import Outlooks
from airvane.detectors.slow_parts import SlowParts
from airvane.model.blocking import blocked_by
from airvane.model.dag import Dag
from airvane.model.dependencies import Edge
from airvane.model.incident import Alert, Ending, Finding, Incident, Severity
from airvane.model.outlook import Root
from airvane.model.run_forecast import Steps
from airvane.settings.deadline import ByClock
from airvane.settings.deployments import Impact
from airvane.tracking.tracker import Tracker


def _names(*some: Alert) -> frozenset[str]:
    return frozenset(each.name for each in some)


_FAILURES = _names(alerts.DAG_FAILED, alerts.TASK_FAILED)
_OF_A_ROOT = _FAILURES | _names(alerts.DAG_PAUSED, alerts.DAG_REMOVED, alerts.RUN_SLOW)
_BLOCKED = _names(alerts.DAG_BLOCKED)
_OF_A_DELIVERY = _BLOCKED | _names(
    alerts.DEADLINE_AT_RISK, alerts.DEADLINE_MISSED, alerts.DAG_STALE, alerts.RUN_MISSING
)
_SEVERITIES, _IMPACTS = get_args(Severity), get_args(Impact)
_LOOK_AGAIN_AFTER = 60.0
# Of one team's DAGs with one root, so many are looked at for a page that has told of it.
_MOST_ALIKE = 20


class _Incidents(Protocol):
    def __iter__(self) -> Iterator[Incident]: ...

    def severity_of(self, finding: Finding) -> Severity: ...


@dataclass(slots=True)
class _Said:
    at: float
    blocks: str
    cause: str
    root: str | None


class Chains(Detector):
    def __init__(  # noqa: PLR0913, PLR0917
        self,
        clock: Clock,
        tracker: Tracker,
        outlooks: Outlooks,
        slow_parts: SlowParts,
        detectors: Sequence[Detector],
        incidents: Callable[[], _Incidents],
    ) -> None:
        self._clock = clock
        self._tracker = tracker
        self._dags = tracker.dags
        self._outlooks = outlooks
        self._slow_parts = slow_parts
        self._detectors = detectors
        self._incidents = incidents
        self._findings: list[Finding] = []
        self._said: dict[object, _Said] = {}

    def findings(self) -> Iterator[Finding]:
        return iter(self._findings)

    def ending(self, incident: Incident) -> Ending | None:
        return next(filter(None, (detector.ending(incident) for detector in self._others())), None)

    def steps(self) -> Iterator[None]:
        findings, said = list[tuple[Finding, str | None]](), dict[object, _Said]()
        for finding in (each for detector in self._others() for each in detector.findings()):
            yield
            is_about_one = finding.alert.name in _OF_A_ROOT or finding.alert.name in _OF_A_DELIVERY
            if not (is_about_one and (dag := self._dags.get(finding.deployment, finding.dag_id))):
                findings.append((finding, None))
                continue
            key = finding.alert.name, dag.key, finding.details.get("run_id"), finding.details.get("task_id")
            words = said[key] = yield from self._look(dag, finding, self._said.get(key))
            told = self._slow_parts.added_to(dag, finding) if finding.alert.name == alerts.RUN_SLOW.name else finding
            description = " ".join(filter(None, (told.description.strip(), words.cause, words.blocks)))
            findings.append((told._replace(description=description), finding.details.get("root") or words.root))
        self._said = said
        self._findings = yield from self._with_cover(findings)

    def _others(self) -> Iterator[Detector]:
        return (each for each in self._detectors if each is not self)

    def _look(self, dag: Dag, finding: Finding, before: _Said | None) -> Steps[_Said]:
        if before and finding.ready and self._clock.uptime - before.at < _LOOK_AGAIN_AFTER:
            return before
        said = _Said(self._clock.uptime, (yield from self._blocks(dag, finding)), "", None)
        if finding.alert.name in _FAILURES:
            if before and before.root:  # The failure keeps its cause, even once that is mended.
                said.cause, said.root = before.cause, before.root
            elif root := (yield from self._cause(dag, finding)):
                text = self._outlooks.root_text(dag.deployment, root)
                said.cause, said.root = f"Its task {finding.details['task_id']} was waiting for {text}", root.dag_id
        elif finding.alert.name in {alerts.DEADLINE_MISSED.name, alerts.DAG_STALE.name, alerts.RUN_SLOW.name}:
            success = dag.summary.newest_success
            if finding.at is None and any(self._tracker.dependencies.graph(dag.deployment).upstream(dag.dag_id)):
                forecast = self._outlooks.forecast(dag.deployment)
                outlook = yield from forecast.landing(dag.dag_id, None, (success.due or 0.0) + 1 if success else 0.0)
                if outlook.root and outlook.root.dag_id != dag.dag_id:
                    said.cause = self._outlooks.reason(dag, outlook)
        return said

    def _cause(self, dag: Dag, finding: Finding) -> Steps[Root | None]:
        task_id, run_id = finding.details.get("task_id", ""), finding.details.get("run_id")
        reference = self._tracker.dependencies.of(dag.deployment, dag.dag_id).references.get(task_id)
        if reference is None:
            return None
        if reference.kind == "sensor":
            awaited = yield from self._outlooks.forecast(dag.deployment).awaited_in(dag.dag_id, task_id, run_id)
            return awaited.root if awaited and awaited.root and awaited.root.dag_id != dag.dag_id else None
        # A trigger that waits for its run fails with it.
        for target in reference.targets if reference.run_id == run_id else ():
            child = self._dags.get(dag.deployment, target.dag_id)
            if child and child.failure and child.failure.latest.ended >= reference.started:
                return Root(child.dag_id, "failed")
        return None

    def _blocks(self, dag: Dag, finding: Finding) -> Steps[str]:
        graph, name = self._tracker.dependencies.graph(dag.deployment), finding.alert.name
        is_over = finding.at is not None and name not in _FAILURES
        if is_over or not graph.feeds(dag.dag_id) or (name == alerts.DAG_FAILED.name and not dag.failure):
            return ""
        progress = self._tracker.timings.progress(dag).get(finding.details.get("run_id", ""), {})

        def is_stopped(edge: Edge) -> bool:
            own = progress.get(edge.upstream_task or "")
            if own and edge.kind == "trigger" and own.started and edge.upstream_task in finding.details.values():
                return own.state == "failed" and not self._has_run_since(dag.deployment, edge.downstream, own.started)
            if name == alerts.TASK_FAILED.name and not dag.failure:  # Its run may yet end green.
                return own is not None and own.state == "failed"
            return not (own and own.state in {"success", "skipped"})

        found: list[tuple[int, bool, int, Dag]] = []
        for each in blocked_by(graph, dag.dag_id, is_stopped, lambda dag_id: self._dags.get(dag.deployment, dag_id)):
            yield
            profile = self._dags.profile(each.deployment, each.dag_id)
            found.append((_IMPACTS.index(profile.impact), not profile.is_awaited, len(found), each))
        if not found:
            return ""
        more = f" and {len(found) - 1:,} more" if len(found) > 1 else ""
        return f"Blocks {self._introduced(min(found)[-1])}{more}."

    def _has_run_since(self, deployment: str, dag_id: str, moment: float) -> bool:
        dag = self._dags.get(deployment, dag_id)
        return dag is not None and dag.summary.last_ended >= moment

    def _introduced(self, dag: Dag) -> str:
        profile = self._dags.profile(dag.deployment, dag.dag_id)
        due = next((f"due {each}" for each in profile.deadlines.values() if isinstance(each, ByClock)), None)
        facts = ", ".join(filter(None, (None if profile.impact == "normal" else profile.impact, profile.team, due)))
        return f"{dag.dag_id} ({facts})" if facts else dag.dag_id

    def _with_cover(self, findings: list[tuple[Finding, str | None]]) -> Steps[list[Finding]]:
        """Each finding comes with the DAG at its root, if that is another."""
        if not any(root or each.alert.name in _OF_A_DELIVERY for each, root in findings):
            return [each for each, _ in findings]
        incidents, result = self._incidents(), []
        pages = _Pages(incidents, self._clock.uptime)
        blocked: defaultdict[object, list[str]] = defaultdict(list)
        for each, root in findings:
            if each.alert is alerts.DAG_BLOCKED:
                blocked[each.deployment, root, self._team(each.deployment, each.dag_id)].append(each.dag_id)
        for each, root in findings:
            yield
            if root or each.alert.name in _OF_A_DELIVERY:
                alike = blocked.get((each.deployment, root, self._team(each.deployment, each.dag_id)), [])
                result.append(self._covered(each, root, alike, pages, incidents.severity_of(each)))
            else:
                result.append(each)
        return result

    def _covered(
        self, finding: Finding, root: str | None, alike: list[str], pages: _Pages, severity: Severity
    ) -> Finding:
        """`alike` are the DAGs of its team that the same root blocks."""
        deployment, dag_id, name = finding.deployment, finding.dag_id, finding.alert.name
        others = [each for each in alike[:_MOST_ALIKE] if each != dag_id]
        if others and finding.alert is alerts.DAG_BLOCKED:
            more = f" and {count:,} more" if (count := len(alike) - 2) else ""
            finding = finding._replace(description=f"{finding.description} That also holds up {others[0]}{more}.")
        covering = [(dag_id, _BLOCKED if name in _FAILURES else _OF_A_DELIVERY - {name}, AFTERMATH)]
        covering += [(each, _BLOCKED, AFTERMATH) for each in others]
        if root and self._team(deployment, root) == self._team(deployment, dag_id):
            # Whoever has mended the root needs a while to clear what failed with it.
            covering.append((root, _OF_A_ROOT, max(AFTERMATH, self.thresholds.blocked_for)))
        if finding.covered or any(pages.tell(deployment, *each, severity) for each in covering):
            return finding._replace(covered=True)
        pages.expect(finding, severity)
        return finding

    def _team(self, deployment: str, dag_id: str) -> str | None:
        return self._dags.profile(deployment, dag_id).team


class _Pages:
    """Those that have been sent, and those that are about to be."""

    def __init__(self, incidents: _Incidents, now: float) -> None:
        self._now = now
        self._known = {(each.deployment, each.dag_id, each.alert): each for each in incidents}
        self._new: dict[tuple[str, str, str], Severity] = {}

    def expect(self, finding: Finding, severity: Severity) -> None:
        key = finding.deployment, finding.dag_id, finding.alert.name
        if key not in self._known or self._known[key].state == "ended":
            self._new[key] = severity

    def tell(self, deployment: str, dag_id: str, names: frozenset[str], lately: float, severity: Severity) -> bool:
        """Whether one of those alerts does, or did so lately, at that severity or a higher one."""
        for name in names:
            known, told = self._known.get((deployment, dag_id, name)), self._new.get((deployment, dag_id, name))
            if known and known.state != "held" and (known.state != "ended" or self._now - known.changed_at <= lately):
                told = known.severity
            if told and _SEVERITIES.index(told) >= _SEVERITIES.index(severity):
                return True
        return False
