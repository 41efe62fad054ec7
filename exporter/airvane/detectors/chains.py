"""Adds to each finding what only the other DAGs can tell: what its DAG blocks, and what it waits for."""

from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple, get_args

from airvane.base.clock import Clock
from airvane.detectors import alerts
from airvane.detectors.outlooks import Outlooks
from airvane.detectors.slow_parts import SlowParts
from airvane.model.blocking import blocked_by
from airvane.model.dag import Dag
from airvane.model.dependencies import Edge, Reference
from airvane.model.incident import Alert, Finding
from airvane.model.outlook import Root
from airvane.model.run_forecast import Steps
from airvane.settings.deadline import ByClock
from airvane.settings.deployments import Impact
from airvane.tracking.tracker import Tracker


def _names(*some: Alert) -> frozenset[str]:
    return frozenset(each.name for each in some)


FAILURES = _names(alerts.DAG_FAILED, alerts.TASK_FAILED)
OF_A_ROOT = FAILURES | _names(alerts.DAG_PAUSED, alerts.DAG_REMOVED, alerts.RUN_SLOW)
OF_A_DELIVERY = _names(
    alerts.DAG_BLOCKED, alerts.DEADLINE_AT_RISK, alerts.DEADLINE_MISSED, alerts.DAG_STALE, alerts.RUN_MISSING
)

_OF_A_WAIT = _names(alerts.DEADLINE_MISSED, alerts.DAG_STALE, alerts.RUN_SLOW)
_IMPACTS = get_args(Impact)
_LOOK_AGAIN_AFTER = 60.0


class Explained(NamedTuple):
    finding: Finding
    root: str | None = None
    """The upstream DAG whose trouble caused it."""
    is_mended: bool = False
    """That trouble is over."""


class _Said(NamedTuple):
    at: float
    blocks: str
    cause: str = ""
    root: str | None = None
    is_mended: bool = False


class Chains:
    def __init__(self, clock: Clock, tracker: Tracker, outlooks: Outlooks, slow_parts: SlowParts) -> None:
        self._clock = clock
        self._tracker = tracker
        self._dags = tracker.dags
        self._outlooks = outlooks
        self._slow_parts = slow_parts
        self._said: dict[object, _Said] = {}

    def explain(self, findings: Iterable[Finding]) -> Steps[list[Explained]]:
        result, said = list[Explained](), dict[object, _Said]()
        blocked: defaultdict[object, list[int]] = defaultdict(list)
        for finding in findings:
            yield
            name = finding.alert.name
            is_about_one = name in OF_A_ROOT or name in OF_A_DELIVERY
            if not (is_about_one and (dag := self._dags.get(finding.deployment, finding.dag_id))):
                result.append(Explained(finding))
                continue
            key = name, dag.key, finding.details.get("run_id"), finding.details.get("task_id")
            words = self._said.get(key)
            if not (words and finding.ready and self._clock.uptime - words.at < _LOOK_AGAIN_AFTER):
                words = yield from self._look(dag, finding, words)
            said[key] = words
            root = finding.details.get("root") or words.root
            if finding.alert is alerts.DAG_BLOCKED:
                blocked[dag.deployment, root, self._dags.profile(dag.deployment, dag.dag_id).team].append(len(result))
            told = self._slow_parts.added_to(dag, finding) if name == alerts.RUN_SLOW.name else finding
            result.append(Explained(_extended(told, words.cause, words.blocks), root, words.is_mended))
        self._said = said
        # A team gets one page for them all, so each names the others.
        for places in (each for each in blocked.values() if len(each) > 1):
            more = f" and {count:,} more" if (count := len(places) - 2) else ""
            for place in places:
                yield
                each, other = result[place], result[places[place == places[0]]].finding.dag_id
                result[place] = each._replace(finding=_extended(each.finding, f"That also holds up {other}{more}."))
        return result

    def _look(self, dag: Dag, finding: Finding, before: _Said | None) -> Steps[_Said]:
        said = _Said(self._clock.uptime, (yield from self._blocks(dag, finding)))
        if finding.alert.name in FAILURES:
            found = yield from self._cause(dag, finding)
            if before and before.root:  # The failure keeps its cause, even once that is mended.
                return said._replace(cause=before.cause, root=before.root, is_mended=before.is_mended or not found)
            if found:
                task_id, root = found
                cause = f"Its task {task_id} was waiting for {self._outlooks.root_text(dag.deployment, root)}"
                return said._replace(cause=cause, root=root.dag_id)
        elif finding.alert.name in _OF_A_WAIT and finding.at is None and self._outlooks.has_upstream(dag):
            outlook = yield from self._outlooks.next_success(dag, self._outlooks.forecast(dag.deployment))
            if outlook.root and outlook.root.dag_id != dag.dag_id:
                return said._replace(cause=self._outlooks.reason(dag, outlook), root=outlook.root.dag_id)
        return said

    def _cause(self, dag: Dag, finding: Finding) -> Steps[tuple[str, Root] | None]:
        """The task that waited, and for what. A slow API may not name the failed task until the page has gone."""
        failed = finding.details.get("task_id")
        for task_id, reference in self._tracker.dependencies.of(dag.deployment, dag.dag_id).references.items():
            if failed in {task_id, None} and (root := (yield from self._root(dag, finding, task_id, reference))):
                return task_id, root
        return None

    def _root(self, dag: Dag, finding: Finding, task_id: str, reference: Reference) -> Steps[Root | None]:
        run_id = finding.details.get("run_id")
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
        is_over = finding.at is not None and name not in FAILURES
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


def _extended(finding: Finding, *sentences: str) -> Finding:
    description = " ".join(filter(None, (finding.description.strip(), *sentences)))
    return finding if description == finding.description else finding._replace(description=description)
