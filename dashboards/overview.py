"""The home dashboard: whether Airflow is all right now."""

from dashboards.kit import deliveries, facts, links, run_counts, shared, variables
from dashboards.kit.board import PanelRow, dashboard
from dashboards.kit.facts import up
from dashboards.kit.panels import Column, table, verdict
from dashboards.kit.queries import (
    CONFIGURED,
    EVER_POLLED,
    HAS_URL,
    NO_BRIDGE,
    POLLED,
    SENDS_METRICS,
    firing,
    lacking,
    once,
    past,
    series,
)
from dashboards.kit.style import BAD, BUSY, GOOD, PLAIN, SECONDS, UNKNOWN, WARNING, ValueText

TROUBLES = [
    firing(),
    f"{facts.IMPORT_ERRORS} > 0",
    series("dag_failing_since_timestamp_seconds"),
    series("dag_failed_earlier_timestamp_seconds"),
]
VERDICT = verdict(
    "Is Airflow all right?",
    "The worst that is true of the chosen deployments, whichever team is chosen.",
    {
        f'{NO_BRIDGE} and on () up{{job="airvane"}}': ValueText(
            "Unknown: Prometheus cannot reach Airvane's bridge", BAD
        ),
        NO_BRIDGE: ValueText("Unknown: Prometheus has not scraped Airvane's bridge at this time", UNKNOWN),
        **{query: ValueText(f"No: {outage}", BAD) for query, outage in facts.OUTAGES.items()},
        firing(name="AirflowTasksStuckQueued"): ValueText("No: no worker is taking queued tasks", BAD),
        firing(name="AirflowFailureSurge"): ValueText("No: many DAGs are failing at once", BAD),
        firing(name="AirflowDagFailed", severity="critical"): ValueText("No: a critical DAG has failed", BAD),
        firing(severity="critical"): ValueText("No: a critical alert is firing", BAD),
        f"absent({SENDS_METRICS} or {HAS_URL})": ValueText("Nothing received from Airflow yet", BUSY),
        facts.NOT_RESPONDING: ValueText("Perhaps not: a component has stopped responding", WARNING),
        " or ".join(TROUBLES): ValueText("Running, but something needs attention", WARNING),
        facts.PAGES_LOST: ValueText("Running, but no page can be sent: Alertmanager is not answering", WARNING),
        f"absent({up('scheduler')})": ValueText("Unknown: no scheduler seen yet", UNKNOWN),
        lacking(up("scheduler")): ValueText("Unknown: one of the deployments has not been seen", UNKNOWN),
        up("scheduler"): ValueText("Yes: all is well", GOOD),
    },
)
NO_LOGIN = f'airvane_api_polled{{{variables.IN_DEPLOYMENT}, login="false"}}'
SET_UP = verdict(
    "Set-up",
    "The next of three steps. The [metrics] preset gives the graphs and most alerts. The REST API adds "
    "errors, log links and late runs. The plugin adds events and checks on data. `airvane doctor` checks each.",
    {
        NO_BRIDGE: ValueText("Run airvane doctor", UNKNOWN),
        facts.API_ERROR: ValueText("Fix the API's address or login: airvane doctor", WARNING),
        lacking(SENDS_METRICS): ValueText("Next: airvane enable airflow.cfg", BUSY),
        lacking(facts.silence("scheduler")): ValueText("Next: restart the scheduler with the preset", BUSY),
        lacking(HAS_URL): ValueText("Next: add Airflow's URL to airvane.yml", BUSY),
        f"{NO_LOGIN} unless on (deployment) {EVER_POLLED}": ValueText("Next: add a login to airvane.yml", BUSY),
        'absent(max_over_time(airvane_events_total{source="plugin"}[1d]) > 0)': ValueText(
            "Optional: install the plugin", PLAIN
        ),
        SENDS_METRICS: ValueText("All three steps are done", PLAIN),
    },
    banner=False,
)
COMPONENTS = [
    *shared.with_heartbeats(links.TO_SCHEDULER),
    shared.health("API server", "api", "In Airflow 2, the webserver. In Airflow 3, no task runs without it."),
    shared.health("Database", "metadatabase", "As the health endpoint finds it."),
    shared.import_errors(links.TO_SCHEDULER),
]
HEADLINES = [
    shared.FAILING_DAGS,
    shared.LATE_DAGS,
    deliveries.counting(
        "Late deliveries",
        "Deadlines that are missed, blocked or at risk.",
        "missed",
        "blocked",
        "at risk",
        link=links.to_dashboard("deliveries", "Open Deliveries", "deployment", "team"),
    ),
    run_counts.FAILED_RUNS,
    run_counts.SUCCESS_RATE,
    run_counts.HOW_COUNTED,
    shared.slots(
        "Backlog",
        "Pool slots that scheduled and queued tasks are waiting to use. Most tasks take one slot.",
        "scheduled|queued",
        link=links.TO_CAPACITY,
    ),
    shared.longest_wait("Longest wait", "scheduled|queued"),
]
LATE = table(
    "DAGs that are late",
    "Each is past the threshold that alerts. The time is how far past what was due or usual, "
    "or for a DAG with no recent success, the time since the last.",
    [
        shared.DAG,
        Column("Why", label="why", width=145),
        shared.DEPLOYMENT,
        Column("By", query=facts.LATE, unit=SECONDS, width=100),
    ],
    sort_by="By",
    descending=True,
    empty="No late DAG is known",
    needs_url=True,
)
FAILING = table(
    "DAGs whose last run failed",
    "The newest failures first. The task, the error and the links need the REST API or the plugin.",
    [*shared.CAUSE, shared.failed_at("Failing since", facts.FAILING)],
    sort_by="Failing since",
    descending=True,
    empty="No failing DAG is known",
)
_QUIETEST = f"min by (deployment) ({SENDS_METRICS})"
DEPLOYMENTS = table(
    "Deployments",
    "What Airvane gets from each. A total leaves out a deployment that is silent, and says so.",
    [
        Column("Deployment", label="deployment"),
        Column(
            "Metrics",
            query=f"0 * ({past(_QUIETEST, 'scheduler_silent')}) or 0 * {_QUIETEST} + 2 or {once(CONFIGURED)}",
            words={
                "0": ValueText("silent", BAD),
                "1": ValueText("none yet", WARNING),
                "2": ValueText("arriving", GOOD),
            },
            width=95,
        ),
        Column(
            "API",
            query=f"0 * {once(POLLED)} + 2 or 0 * {once(HAS_URL)} or {once(CONFIGURED)}",
            words={"0": ValueText("not read", BAD), "1": ValueText("no URL", UNKNOWN), "2": ValueText("read", GOOD)},
            width=95,
        ),
    ],
    key="deployment",
    sort_by="Metrics",
    empty="No deployment is known",
)

DASHBOARD = dashboard(
    "overview",
    "Overview",
    "Is Airflow all right now?",
    variables=[variables.TEAM],
    since="1h",
    layout=[
        PanelRow([VERDICT, SET_UP], height=3, widths=[16, 8]),
        PanelRow(COMPONENTS, height=3),
        PanelRow(HEADLINES, height=3),
        PanelRow([shared.firing_alerts()], height=7),
        PanelRow([FAILING], height=6),
        PanelRow([LATE, DEPLOYMENTS], height=6, widths=[16, 8]),
        PanelRow([shared.silenced()], height=4),
        PanelRow([shared.FINISHED_RUNS, shared.task_slots()], height=7),
    ],
)
