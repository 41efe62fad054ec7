"""The forecast as a function, on graphs and histories that are made up here."""

import pytest

from airvane.model.blocking import blocked_by
from airvane.model.dag import Dag, Listing
from airvane.model.dependencies import AssetCondition, DagDependencies, DagGraph, NamedDag, Reference, Task
from airvane.model.forecast import DagState, Forecast
from airvane.model.outlook import Root, Unknown
from airvane.model.recent_runs import RunEnd
from airvane.model.run import Run
from airvane.model.timings import PastRun, TaskProgress, usual_of

HOUR, DAY = 3600, 86400
TODAY = 20_000 * DAY


class Site:
    def __init__(self):
        self.graph, self.states = DagGraph(), {}

    def add(self, dag_id, *assets, at=None, needs_all=True, sensor=None, triggers=None, minutes=lambda _days_ago: 10):
        """Its task `work` has run on each of 28 days, and updates an asset of the DAG's name."""
        tasks, references = {"work": Task(("wait",) if sensor else (), 300)}, {}
        if sensor:
            tasks["wait"], references["wait"] = Task(), Reference("sensor", (NamedDag(sensor),), "", 0)
        if triggers:
            references["work"] = Reference("trigger", (NamedDag(triggers),), "", 0)
        condition = AssetCondition(needs_all, assets) if assets else None
        record = DagDependencies("prod", dag_id, {dag_id: ("work",)}, (), condition, 0, references, tasks)
        self.graph.put(dag_id, record)
        past = []
        for days_ago in range(1, 29):
            start, took = TODAY - days_ago * DAY + (at or 3 * HOUR), minutes(days_ago) * 60
            run = self.run(dag_id, "success", start, ended=start + took)
            progress = {
                "work": TaskProgress("success", start, start + took),
                "wait": TaskProgress("success", start, start),
            }
            past.append(PastRun(run, progress))
        ends = [RunEnd(each.run.ended, False, 600, run_id=each.run.run_id, due=each.run.due) for each in past[1::-1]]
        listing = Listing("time", next_due=TODAY + at) if at else Listing("assets" if assets else "people")
        self.states[dag_id] = DagState(
            Dag("prod", dag_id, listing=listing), ends, [], {}, usual_of(dag_id, past, tasks)
        )

    def run(self, dag_id, state, start, **more):
        ids = {"deployment": "prod", "dag_id": dag_id, "run_id": f"asset_triggered__{start}"}
        return Run(**ids, state=state, as_of=start, due=start, started=start, **more)

    def start(self, dag_id, at, work):
        run = self.run(dag_id, "running", TODAY + at)
        self.states[dag_id] = self.states[dag_id]._replace(open_runs=[run], progress={run.run_id: {"work": work}})

    def outlook(self, dag_id, at=0):
        steps = Forecast(self.graph, self.states.get, TODAY + at).landing(dag_id, None, TODAY)
        while True:
            try:
                next(steps)
            except StopIteration as done:
                return done.value

    def minute(self, dag_id, at=0):
        return (self.outlook(dag_id, at).quantile(0.5) - TODAY) / 60

    def blocked(self, root):
        dags = {dag_id: state.dag for dag_id, state in self.states.items()}
        return [dag.dag_id for dag in blocked_by(self.graph, root, lambda _edge: True, dags.get)]


@pytest.fixture
def site():
    return Site()


@pytest.mark.parametrize(("needs_all", "minute", "blocked"), [(True, 140, ["report"]), (False, 80, [])])
def test_a_run_that_does_not_exist_follows_the_last_of_its_assets_or_the_first(site, needs_all, minute, blocked):
    site.add("early", at=HOUR)
    site.add("late", at=2 * HOUR)
    site.add("report", "early", "late", needs_all=needs_all)

    assert site.minute("report") == pytest.approx(minute)
    assert site.blocked("early") == blocked


def test_a_triggered_run_starts_with_the_task_that_triggers_it(site):
    site.add("parent", at=HOUR, triggers="child")
    site.add("child")

    assert site.minute("child") == pytest.approx(70)
    assert site.blocked("parent") == ["child"]


def test_a_sensor_waits_for_the_run_that_it_waited_for_on_other_days(site):
    site.add("ingest", at=HOUR)
    site.add("report", at=2 * HOUR, sensor="ingest")
    assert site.minute("report") == pytest.approx(130)

    site.start("ingest", HOUR, TaskProgress("retrying", TODAY + HOUR, TODAY + 2 * HOUR, is_retry=True))
    outlook = site.outlook("report", 2 * HOUR)
    assert site.minute("report", 2 * HOUR) == pytest.approx(120 + 5 + 10 + 10)
    assert (outlook.waits_for, outlook.delay.kind) == ("ingest", "retry")

    site.states["ingest"].dag.paused = True
    assert site.outlook("report", 2 * HOUR).root == Root("ingest", "paused")


def test_a_task_that_has_outlasted_its_quick_runs_is_compared_with_its_long_ones(site):
    site.add("ingest", at=HOUR, minutes=lambda days_ago: 60 if days_ago % 4 == 0 else 10)
    site.start("ingest", HOUR, TaskProgress("running", TODAY + HOUR, TODAY + HOUR))

    assert [site.minute("ingest", HOUR + minutes * 60) for minutes in (5, 15)] == pytest.approx([70, 120])
    assert site.minute("ingest", 3 * HOUR) > 180


def test_a_day_of_the_week_that_is_always_slow_is_expected_to_be(site):
    site.add("ingest", at=HOUR, minutes=lambda days_ago: 30 if days_ago % 7 == 0 else 10)

    assert site.minute("ingest") == pytest.approx(90)


def test_a_change_of_the_clocks_does_not_make_a_scheduled_run_late(site):
    site.add("ingest", at=HOUR)
    usual, later = site.states["ingest"].usual, TODAY + 2 * HOUR

    assert [usual.lateness(later, later, by_schedule=each) for each in (True, False)] == [0, HOUR]


def test_a_cycle_a_missing_dag_and_a_very_long_chain_have_no_forecast_and_do_no_harm(site):
    site.add("hen", "egg")
    site.add("egg", "hen")
    site.add("orphan", "nothing")
    for number in range(60):
        site.add(f"d{number}", f"d{number - 1}")

    assert site.outlook("hen").times == Unknown("hen", "cycle")
    assert site.outlook("orphan").times == Unknown("nothing", "no producer")
    assert site.outlook("d59").times.why == "cycle"
    assert site.blocked("hen") == ["egg"]
    assert len(site.blocked("d0")) == 59
