"""Where each delivery stands, and the pages for one that is blocked or will be late."""

from collections.abc import Iterable, Iterator
from typing import Literal, NamedTuple

import msgspec

from airvane.base.words import span
from airvane.detectors.alerts import ALERTS, DAG_BLOCKED, DAG_FAILED, DEADLINE_AT_RISK
from airvane.detectors.deadlines import Deadlines
from airvane.detectors.detector import Detector
from airvane.detectors.outlooks import WORTH_TELLING, Outlooks
from airvane.model.dag import Dag
from airvane.model.delivery import Delivery
from airvane.model.forecast import Forecast
from airvane.model.incident import Ending, FindIncident, Finding, Incident, moment_text
from airvane.model.outlook import Outlook, Root
from airvane.model.run_forecast import Steps
from airvane.settings.deadline import ByClock
from airvane.storage.database import Records
from airvane.storage.store import Store
from airvane.tracking.dependencies import matters
from airvane.tracking.tracker import Tracker

DeliveryState = Literal["missed", "blocked", "at risk", "no forecast", "on track", "done"]

_LOOK_EVERY = 30.0
# Airflow's lists are read at different moments, so for a while a run may be in none of them.
_HOLDS_FOR = 60.0
_LISTS_HOLD_FOR = 300.0
# A chain that is late every day has no delay to show. It is warned of this long before, and not a day ahead.
_LATE_AS_USUAL_WITHIN = 3600.0
_SAME_DUE_WITHIN = 30.0


class Standing(NamedTuple):
    dag: Dag
    task_id: str | None
    delivery: Delivery
    state: DeliveryState
    expected: float | None = None
    """The median."""
    at_worst: float | None = None
    """The 90th percentile."""
    reason: str = ""
    brief_reason: str = ""
    root: str | None = None


class _Trouble(msgspec.Struct, omit_defaults=True, gc=False):
    """It lasts until the DAG has delivered, however the forecast moves meanwhile."""

    alert: str
    deployment: str
    dag_id: str
    since: float
    description: str
    root: str = ""
    task_id: str | None = None
    due: float | None = None
    """Of its deadline, if that is what the page is about."""


class Deliveries(Detector):
    def __init__(
        self, store: Store, tracker: Tracker, deadlines: Deadlines, outlooks: Outlooks, sent_incident: FindIncident
    ) -> None:
        self.standings: list[Standing] = []
        """For each deadline: the last delivery, if there was one, and the next."""
        self._clock = store.clock
        self._tracker = tracker
        self._dags = tracker.dags
        self._deadlines = deadlines
        self._outlooks = outlooks
        self._sent_incident = sent_incident
        self._records = Records(store.database, "late deliveries", _Trouble)
        self._found_at: dict[str, float] = {}
        self._endings: dict[tuple[str, str], Ending] = {}
        self._look_at = 0.0

    def steps(self) -> Iterator[None]:
        if self._clock.uptime < self._look_at or self._tracker.timings.is_reading:
            return
        self._look_at = self._clock.uptime + _LOOK_EVERY
        dags = {dag.key: dag for dag in self._deadlines.awaited()}
        for deployment in list(self._tracker.apis):
            for dag_id in self._tracker.dependencies.followed(deployment):
                yield
                if (dag := self._dags.get(deployment, dag_id)) and matters(self._dags.profile(deployment, dag_id)):
                    dags[dag.key] = dag
        forecasts = {name: self._outlooks.forecast(name) for name in self._tracker.apis if self._is_current(name)}
        standings, found = list[Standing](), dict[str, _Trouble]()
        for key, dag in dags.items():
            yield
            if trouble := (yield from self._judge(dag, forecasts.get(dag.deployment), standings)):
                found[key] = trouble
        self.standings = standings
        for forecast in forecasts.values():
            yield from forecast.forget()
        self._found_at = {key: self._found_at.get(key, self._clock.uptime) for key in found}
        for key in found.keys() | self._records.by_key.keys():
            yield
            self._follow(key, found.get(key))

    def present(self) -> Iterable[Standing]:
        """For each deadline, one of the two: that which is in trouble, or else the nearer in time."""

        def order(each: Standing) -> tuple[bool, float]:
            is_open = each.state in {"missed", "blocked", "at risk"} and each.delivery.succeeded is None
            return is_open, -abs(each.delivery.due - self._clock.wall)

        return {(each.dag.key, each.task_id): each for each in sorted(self.standings, key=order)}.values()

    def findings(self) -> Iterator[Finding]:
        for each in list(self._records.by_key.values()):
            details = {"task_id": each.task_id or "", "root": each.root}
            yield Finding(ALERTS[each.alert], each.deployment, each.dag_id, each.description, details)

    def ending(self, incident: Incident) -> Ending | None:
        is_its_own = incident.alert in {DAG_BLOCKED.name, DEADLINE_AT_RISK.name}
        return self._endings.get((incident.deployment, incident.dag_id)) if is_its_own else None

    def _is_current(self, deployment: str) -> bool:
        """To a forecast from old lists, every task would seem to be taking too long."""
        api = self._tracker.api(deployment)
        if not (api and api.open_runs):
            return False
        return self._clock.wall - min(api.open_runs.read_at, api.runs_read_at, api.tries_read_at) < _LISTS_HOLD_FOR

    def _judge(self, dag: Dag, forecast: Forecast | None, standings: list[Standing]) -> Steps[_Trouble | None]:
        troubles, has_deadline = [], False
        for task_id in self._dags.profile(dag.deployment, dag.dag_id).deadlines:
            record, upcoming = self._deadlines.record(dag, task_id), self._deadlines.upcoming(dag, task_id)
            has_deadline = has_deadline or upcoming is not None
            for delivery in filter(None, (record.missed or record.last, upcoming)):
                outlook = None
                if forecast and self._is_next(dag, delivery) and delivery in (upcoming, record.missed):
                    outlook = yield from forecast.landing(dag.dag_id, task_id, delivery.runs_from)
                standing = self._standing(dag, task_id, delivery, outlook, is_judged=delivery is not upcoming)
                standings.append(self._with_note(standing))
                if outlook and delivery is upcoming:
                    troubles.append(self._before_deadline(standing, outlook))
        is_fresh_wanted = self._dags.profile(dag.deployment, dag.dag_id).fresh
        if forecast and (is_fresh_wanted or not has_deadline) and self._outlooks.has_upstream(dag):
            troubles.append(self._overdue(dag, (yield from self._outlooks.next_success(dag, forecast))))
        return next(filter(None, troubles), None) if dag.active else None

    def _with_note(self, standing: Standing) -> Standing:
        if not (note := self._deadlines.note_on(standing.dag, standing.task_id)):
            return standing
        reason, briefly = (f"{note} {text}".strip() for text in (standing.reason, standing.brief_reason))
        return standing._replace(reason=reason, brief_reason=briefly)

    def _is_next(self, dag: Dag, delivery: Delivery) -> bool:
        """Whether the DAG's next success would be that delivery."""
        has_schedule = dag.listing and dag.listing.driven_by == "time"
        return delivery.succeeded is None and bool(has_schedule or delivery.runs_from <= self._clock.wall)

    def _standing(
        self, dag: Dag, task_id: str | None, delivery: Delivery, outlook: Outlook | None, *, is_judged: bool
    ) -> Standing:
        known = Standing(dag, task_id, delivery, "missed" if is_judged or delivery.succeeded else "no forecast")
        if delivery.met:
            return known._replace(state="done")
        if outlook is None:
            why = "No run counts for it yet." if self._is_current(dag.deployment) else "A forecast needs Airflow's API."
            return known if known.state == "missed" else known._replace(reason=why, brief_reason=why)
        expected, root, state = outlook.quantile(0.5), outlook.root, known.state
        if root and not is_judged:
            state = "blocked"
        elif expected and not is_judged:
            state = "at risk" if expected > delivery.due else "on track"
        if root and root.trouble != "hangs":
            expected = None  # It depends on when someone acts.
        reason, briefly = (self._outlooks.reason(dag, outlook, brief=brief) for brief in (False, True))
        at_worst = expected and outlook.quantile(0.9)
        return Standing(
            dag, task_id, delivery, state, expected, at_worst, reason, briefly, root.dag_id if root else None
        )

    def _before_deadline(self, standing: Standing, outlook: Outlook) -> _Trouble | None:
        dag, due, now, root = standing.dag, standing.delivery.due, self._clock.wall, outlook.root
        subject = f"The task {standing.task_id} of {dag.dag_id}" if standing.task_id else dag.dag_id
        text = f"{subject} is due at {self._due_text(dag, standing.task_id, due)}"
        if root and root.dag_id != dag.dag_id:
            is_late = self._is_too_late(dag, outlook, due)
            return self._trouble(dag, outlook, f"{text}, and is blocked.", standing.task_id, due) if is_late else None
        has_delay = outlook.delay and outlook.delay.seconds >= WORTH_TELLING
        if standing.expected and outlook.will_miss(due, now) and (has_delay or due - now <= _LATE_AS_USUAL_WITHIN):
            reason = standing.reason if has_delay else f"{standing.reason} The usual times are too long for it."
            text += f", and is expected about {span(max(60, round((standing.expected - due) / 60) * 60))} late."
            text += f" {reason.strip()}"
            return _Trouble(DEADLINE_AT_RISK.name, dag.deployment, dag.dag_id, now, text, "", standing.task_id, due)
        return None

    def _overdue(self, dag: Dag, outlook: Outlook) -> _Trouble | None:
        profile, success = self._dags.profile(dag.deployment, dag.dag_id), dag.summary.newest_success
        if outlook.root is None or outlook.root.dag_id == dag.dag_id or not self._is_news(dag, outlook.root):
            return None
        if profile.fresh and success:
            text = f"{dag.dag_id} must succeed every {span(profile.fresh)}, and is blocked."
            return (
                self._trouble(dag, outlook, text)
                if self._is_too_late(dag, outlook, success.ended + profile.fresh)
                else None
            )
        if self._clock.wall < outlook.expected + profile.thresholds.blocked_for:
            return None
        return self._trouble(dag, outlook, f"{dag.dag_id} should have succeeded by now, and is blocked.")

    def _is_too_late(self, dag: Dag, outlook: Outlook, due: float) -> bool:
        """Even if its root were mended now."""
        now, expected = self._clock.wall, outlook.quantile(0.5)
        if expected and outlook.root and outlook.root.trouble == "hangs":
            return outlook.will_miss(due, now)
        # With no forecast, this page must still come before that of the miss, which would take its place.
        return (expected or now + (dag.summary.usual_duration or 0.0) + _HOLDS_FOR + _LOOK_EVERY) > due

    def _is_news(self, dag: Dag, root: Root) -> bool:
        """A chain that had stopped before Airvane first looked pages nobody."""
        stopped = self._dags.get(dag.deployment, root.dag_id)
        if stopped and root.trouble == "paused":
            return stopped.paused_at is not None
        return not (stopped and root.trouble == "failed" and stopped.summary.failure and not stopped.failure)

    def _trouble(
        self, dag: Dag, outlook: Outlook, text: str, task_id: str | None = None, due: float | None = None
    ) -> _Trouble:
        description, root = f"{text} {self._outlooks.reason(dag, outlook)}", outlook.root.dag_id if outlook.root else ""
        return _Trouble(DAG_BLOCKED.name, dag.deployment, dag.dag_id, self._clock.wall, description, root, task_id, due)

    def _follow(self, key: str, found: _Trouble | None) -> None:
        if (known := self._records.by_key.get(key)) is None:
            if found and self._clock.uptime - self._found_at[key] >= _HOLDS_FOR:
                self._records.put(key, found)
            return
        dag, ids = self._dags.with_key(key), (known.deployment, known.dag_id)
        was_sent = self._sent_incident(ALERTS[known.alert], *ids)
        if ending := self._end(dag, known) if dag else Ending("The DAG was forgotten.", recovered=False):
            self._endings[ids] = ending
            self._records.delete(key)
            self._found_at.pop(key, None)
        elif found and not was_sent:
            self._records.put(key, msgspec.structs.replace(found, since=known.since))
        elif found and found.due == known.due:
            self._records.put(key, msgspec.structs.replace(known, description=found.description, root=found.root))
        elif not was_sent and self._is_current(known.deployment):
            self._records.delete(key)  # Another page told of it, and now there is nothing to tell.

    def _end(self, dag: Dag, known: _Trouble) -> Ending | None:
        success = dag.summary.newest_success
        if not (dag.active and dag.listing and matters(self._dags.profile(dag.deployment, dag.dag_id))):
            return Ending("Airvane no longer awaits the DAG.", recovered=False, is_final=True)
        if (failure := self._sent_incident(DAG_FAILED, dag.deployment, dag.dag_id)) and not failure.dismissed:
            return Ending("Its run has failed.", recovered=False, is_final=True)
        record = self._deadlines.record(dag, known.task_id)
        if known.due and not 0 < record.since <= known.since:
            return Ending("Its deadline was changed or taken away.", recovered=False, is_final=True)
        deliveries = (
            *record.past,
            *(each.delivery for each in record.pending),
            self._deadlines.upcoming(dag, known.task_id),
        )
        delivery = next(
            (each for each in deliveries if each and abs(each.due - (known.due or 0)) < _SAME_DUE_WITHIN), None
        )
        if delivery is None:
            return Ending("A run has succeeded.", is_final=True) if success and success.ended > known.since else None
        if delivery.succeeded is None:
            return None
        margin = span(abs(delivery.due - delivery.succeeded))
        return Ending(f"It succeeded {margin} {'before' if delivery.met else 'after'} its deadline.", is_final=True)

    def _due_text(self, dag: Dag, task_id: str | None, due: float) -> str:
        deadline = self._dags.profile(dag.deployment, dag.dag_id).deadlines.get(task_id)
        return str(deadline) if isinstance(deadline, ByClock) else moment_text(due)
