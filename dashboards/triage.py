"""The first minutes of an incident: how wide it is, what failed first, and what changed before."""

from airvane.model.triage import FAILS_TASKS
from dashboards.kit import facts, links, shared, variables
from dashboards.kit.board import PanelRow, dashboard
from dashboards.kit.corrections import Json
from dashboards.kit.panels import Column, bar_gauge, graph, table, verdict
from dashboards.kit.queries import NO_BRIDGE, counted, dags_in, firing, lacking, once, or_zero, series
from dashboards.kit.style import BAD, CLOCK, COUNT, GOOD, UNKNOWN, WARNING, ValueText, steps
from dashboards.kit.variables import IN_DEPLOYMENT, IN_TEAM

IN_RANGE = "> time() - $__range_s"
AUDIT = series("audit_event_timestamp_seconds")
HIDDEN = f"airvane_api_hidden_changes_info{{{IN_DEPLOYMENT}}}"
FAILED_TASKS = series("task_failing_since_timestamp_seconds", scope=IN_TEAM)
KILLED = series("task_killed_timestamp_seconds", scope=IN_TEAM)
BAD_DATA = series("data_check_failing_since_timestamp_seconds", scope=IN_TEAM)
# A DAG's row is that of its run if the run failed, and else that of the task that did.
FAILURES = " or on (deployment, dag_id) ".join(
    f"{failures} {IN_RANGE}" for failures in (facts.NEWLY_FAILING, FAILED_TASKS, BAD_DATA, KILLED)
)
TROUBLED = dags_in(f"{FAILURES} or {facts.LATE}")
NO_FAILURE = "No lasting failure seen to begin in this time range"
ON_THE_PLATFORM = ('dag_id=""', 'alertname!~"AirflowFailureSurge|AirflowDagImportErrors"')
WARNED = firing(*ON_THE_PLATFORM, name="Airflow.+")

VERDICT = verdict(
    "One DAG or the platform?",
    "The platform is blamed when a component is down, or a critical alert about Airflow itself is firing. "
    "A warning, such as a full pool, delays tasks and fails none. "
    "Otherwise this counts the DAGs that are late, or that began to fail in the time range.",
    {
        NO_BRIDGE: ValueText("Unknown: Prometheus is not reading Airvane's bridge", BAD),
        f"absent({facts.WATCHED})": ValueText("Unknown: Airvane receives nothing from Airflow", UNKNOWN),
        **{query: ValueText(f"The platform: {outage}", BAD) for query, outage in facts.OUTAGES.items()},
        firing(name="AirflowTasksStuckQueued"): ValueText("The platform: no worker is taking queued tasks", BAD),
        firing(*ON_THE_PLATFORM, name="Airflow.+", severity="critical"): ValueText("The platform: see the alerts", BAD),
        firing(name="AirflowFailureSurge"): ValueText("Many DAGs: look for one error or one change behind them", BAD),
        facts.NOT_RESPONDING: ValueText("Perhaps the platform: a component has stopped responding", WARNING),
        firing(name="|".join(FAILS_TASKS)): ValueText("Perhaps the platform: it is losing tasks", WARNING),
        f"{WARNED} and on () ({FAILURES})": ValueText("The DAGs: the platform's warning explains no failure", WARNING),
        WARNED: ValueText("No DAG has failed, but the platform has a warning", WARNING),
        f"{TROUBLED} > 1": ValueText("Several DAGs. The platform has no alert", WARNING),
        TROUBLED: ValueText("One DAG. The platform has no alert", WARNING),
        lacking(facts.WATCHED): ValueText("Unknown: one of the deployments has not been seen", UNKNOWN),
        facts.WATCHED: ValueText("Neither: no new failure, and no alert about the platform", GOOD),
    },
)


def in_state(state: str, description: str) -> Json:
    return shared.slots(state.title(), f"{description} Counted in pool slots.", state, link=links.TO_CAPACITY)


STATES = [
    in_state("scheduled", "Tasks that are ready, and wait for a pool slot, a limit of their DAG, or the scheduler."),
    shared.longest_wait("Scheduled for up to", "scheduled"),
    in_state("queued", "Tasks that the executor has, and no worker has started."),
    shared.longest_wait("Queued for up to", "queued"),
    in_state("running", "Tasks on workers."),
    in_state("deferred", "Tasks that wait in the triggerer."),
]
FIRST = table(
    "What failed first",
    "DAGs that began to fail in the time range and have not recovered, earliest first: a failed run, a failed or "
    "killed task, or a failed check on data. The error and the links need the REST API or the plugin.",
    [*shared.CAUSE, shared.failed_at("Since", FAILURES, CLOCK)],
    sort_by="Since",
    empty=NO_FAILURE,
)
EARLIER = table(
    "Failing since before",
    "DAGs whose last run failed, and that began to fail before the time range.",
    [*shared.CAUSE, shared.failed_at("Since", f"({facts.FAILING} unless {facts.NEWLY_FAILING} {IN_RANGE})", CLOCK)],
    sort_by="Since",
    descending=True,
    empty="No older failure is known",
)
CHANGES = table(
    "What changed",
    "Entries of Airflow's audit log in the time range, and changes of a DAG's file as of when each was first seen. "
    "They are the blue marks on the graphs.",
    [
        Column("Action", label="action", width=130),
        Column("Of", label="of"),
        Column("By", label="user", width=100),
        Column("", label="entry"),
        shared.DEPLOYMENT,
        shared.moment("When", facts.changes(f"last_over_time({AUDIT}[$__range]) {IN_RANGE}"), CLOCK),
    ],
    sort_by="When",
    descending=True,
    empty="No change seen",
    notes=f'label_join({HIDDEN}, "note", ": the login cannot see ", "deployment", "hidden")',
    needs_url=True,
)
ERRORS = table(
    "Shared errors",
    "How many of the DAGs that began to fail have each error. One error in many DAGs is one cause.",
    [
        shared.ERROR,
        Column(
            "DAGs",
            query=f"count by (error) ({once(facts.explained(FAILURES), 'dag_id, error')})",
            unit=COUNT,
            width=70,
        ),
    ],
    sort_by="DAGs",
    descending=True,
    empty=NO_FAILURE,
)
FAILED_TRIES = counted(series("operator_tries_total", 'state="failed"'), "operator, state")
BY_OPERATOR = bar_gauge(
    "Failed tries by operator",
    "Tries that failed in the time range, retried ones included, for every team. "
    "One operator far ahead points at the system that it talks to.",
    f"sum by (deployment, operator) ({FAILED_TRIES}) > 0",
    label="operator",
    unit=COUNT,
    steps=steps(BAD),
    few=5,
    empty="No failed try seen",
)
SPREAD = graph(
    "Failing DAGs over time",
    "A cliff is one cause, and its foot is the time to look at. A slow climb is many.",
    {"failed": or_zero(dags_in(facts.NEWLY_FAILING), facts.WATCHED)},
    unit=COUNT,
)

DASHBOARD = dashboard(
    "triage",
    "Triage",
    "Is it one DAG or the platform, what failed first, and what changed just before?",
    variables=[variables.TEAM],
    since="3h",
    layout=[
        PanelRow([VERDICT], height=3),
        PanelRow(STATES, height=3),
        PanelRow([FIRST], height=7),
        PanelRow([EARLIER], height=4),
        PanelRow([shared.firing_alerts()], height=7),
        PanelRow([CHANGES], height=6),
        PanelRow([shared.silenced()], height=4),
        PanelRow([SPREAD, shared.task_slots(), shared.STANDSTILL], height=7),
        PanelRow([ERRORS, BY_OPERATOR], height=6, widths=[16, 8]),
    ],
)
