"""The home dashboard: whether Airflow is all right now."""

from dashboards.kit import deliveries, facts, links, shared, variables
from dashboards.kit.board import PanelRow, dashboard
from dashboards.kit.corrections import Json
from dashboards.kit.facts import NO_BRIDGE, up
from dashboards.kit.panels import NO_DATA, Column, stat, table, verdict
from dashboards.kit.queries import (
    EVER_POLLED,
    HAS_URL,
    KNOWN_DAGS,
    SENDS_METRICS,
    firing,
    or_zero,
    series,
    with_metrics,
)
from dashboards.kit.style import BAD, BUSY, GOOD, PLAIN, SECONDS, SHARE, UNKNOWN, WARNING, ValueText, steps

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
        NO_BRIDGE: ValueText("Unknown: Prometheus has not scraped Airvane's bridge yet", UNKNOWN),
        **{query: ValueText(f"No: {outage}", BAD) for query, outage in facts.OUTAGES.items()},
        firing(name="AirflowTasksStuckQueued"): ValueText("No: no worker is taking queued tasks", BAD),
        firing(name="AirflowFailureSurge"): ValueText("No: many DAGs are failing at once", BAD),
        firing(name="AirflowDagFailed", severity="critical"): ValueText("No: a critical DAG has failed", BAD),
        firing(severity="critical"): ValueText("No: a critical alert is firing", BAD),
        f"absent({SENDS_METRICS} or {HAS_URL})": ValueText("Nothing received from Airflow yet", BUSY),
        facts.NOT_RESPONDING: ValueText("Perhaps not: a component has stopped responding", WARNING),
        " or ".join(TROUBLES): ValueText("Running, but something needs attention", WARNING),
        f"absent({up('scheduler')})": ValueText("Unknown: no scheduler seen yet", UNKNOWN),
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
        f"absent({SENDS_METRICS})": ValueText("Next: airvane enable airflow.cfg", BUSY),
        f"absent({facts.silence('scheduler')})": ValueText("Next: restart the scheduler with the preset", BUSY),
        f"absent({HAS_URL})": ValueText("Next: add Airflow's URL to airvane.yml", BUSY),
        f"{NO_LOGIN} unless on (deployment) {EVER_POLLED}": ValueText("Next: add a login to airvane.yml", BUSY),
        'absent(max_over_time(airvane_events_total{source="plugin"}[1d]) > 0)': ValueText(
            "Optional: install the plugin", PLAIN
        ),
        SENDS_METRICS: ValueText("All three steps are done", PLAIN),
    },
    banner=False,
)


def health(title: str, component: str, description: str) -> Json:
    has_heartbeat = component in {"scheduler", "dag_processor", "triggerer"}
    return stat(
        title,
        "The worst of the chosen deployments. It is not responding until its alert's threshold has passed, "
        f"and down from then on. {description}",
        f"min(({facts.not_responding(component)}) or 2 * {up(component)})",
        words={"2": ValueText("Up", GOOD), "1": ValueText("Not responding", WARNING), "0": ValueText("Down", BAD)},
        link=links.TO_SCHEDULER if has_heartbeat else None,
        empty="Not seen" if has_heartbeat else NO_DATA,
        needs_url=not has_heartbeat,
    )


COMPONENTS = [
    health("Scheduler", "scheduler", "One live scheduler is enough."),
    health("DAG processor", "dag_processor", "While it is down, changes to DAG files are not picked up."),
    health("Triggerer", "triggerer", "Only deferred tasks need one."),
    health("API server", "api", "In Airflow 2, the webserver. In Airflow 3, no task runs without it."),
    health("Database", "metadatabase", "As the health endpoint finds it."),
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
    stat(
        "Failed runs",
        "DAG runs that failed in the time range.",
        or_zero(f"sum({facts.runs('failed')})", with_metrics(KNOWN_DAGS)),
        steps=steps(GOOD, (1, BAD)),
        link=links.TO_TRIAGE,
    ),
    stat(
        "Success rate",
        "The share of the DAG runs that ended in the time range that succeeded. It is rounded down, and needs a run.",
        facts.success_rate(facts.runs(), facts.runs("failed")),
        unit=SHARE,
        decimals=1,
        link=links.TO_DAGS,
    ),
    stat(
        "Backlog",
        "Pool slots that scheduled and queued tasks are waiting to use. Most tasks take one slot.",
        facts.slots("scheduled|queued"),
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

DASHBOARD = dashboard(
    "overview",
    "Overview",
    "Is Airflow all right now?",
    variables=[variables.TEAM],
    since="1h",
    layout=[
        PanelRow([VERDICT, SET_UP], height=3, widths=[16, 8]),
        PanelRow(COMPONENTS, height=3),
        PanelRow(HEADLINES, height=3, widths=[3, 3, 4, 3, 4, 3, 4]),
        PanelRow([shared.firing_alerts(), LATE], height=7, widths=[13, 11]),
        PanelRow([FAILING], height=6),
        PanelRow([shared.silenced()], height=4),
        PanelRow([shared.FINISHED_RUNS, shared.task_slots()], height=7),
    ],
)
