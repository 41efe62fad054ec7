"""Every DAG, and the few that most need work."""

from dashboards.kit import facts, links, shared, variables
from dashboards.kit.board import PanelRow, dashboard
from dashboards.kit.corrections import Json
from dashboards.kit.panels import Column, bar_gauge, polled_stat, stat, table
from dashboards.kit.queries import KNOWN_DAGS, dags_in, of_team, once, series
from dashboards.kit.staleness import unchecked
from dashboards.kit.style import BUSY, LAST_STATES, SECONDS, SHARE, TIMES, WARNING, steps

LATEST = facts.last_run("success", what="duration")
RUNNING = series("dag_open_run_seconds", 'state="running"')
USUAL = series("dag_usual_duration_seconds")


def counting(title: str, description: str, per_dag: str) -> Json:
    return polled_stat(title, description, dags_in(of_team(per_dag)))


def ranking(title: str, description: str, per_dag: str, unit: str, color: str, empty: str) -> Json:  # noqa: PLR0913, PLR0917
    return bar_gauge(
        title,
        description,
        once(of_team(per_dag), "dag_id"),
        label="dag_id",
        unit=unit,
        maximum=1 if unit == SHARE else None,
        steps=steps(color),
        link=links.BAR_TO_DAG,
        few=5,
        empty=empty,
    )


HEADLINES = [
    stat(
        "DAGs",
        "DAGs that Airvane knows. With only the preset, those that its metrics have named.",
        dags_in(KNOWN_DAGS),
        witness=facts.WATCHED,
    ),
    shared.FAILING_DAGS,
    shared.LATE_DAGS,
    counting("Running", "DAGs that have a run under way.", RUNNING),
    counting("Paused", "DAGs that are paused. They raise no alert.", f"{series('dag_paused')} == 1"),
]
RANKINGS = [
    ranking(
        "Slowest",
        "How long the latest successful run took, or a run under way has taken if that is longer.",
        f"{LATEST} or {RUNNING}",
        SECONDS,
        BUSY,
        "No successful run seen",
    ),
    ranking(
        "Flakiest",
        "The share of a DAG's last 20 runs that failed. A DAG that always fails is broken, not flaky, and is left out.",
        f"{series('dag_recent_failure_ratio')} < 1",
        SHARE,
        WARNING,
        "No DAG is known to both fail and succeed",
    ),
    ranking(
        "Getting slower",
        "The median of a DAG's last five successful runs, over that of the ones before. It is known after ten.",
        series("dag_slowdown_ratio"),
        TIMES,
        WARNING,
        "No DAG is known to be getting slower",
    ),
]
EVERY_DAG = table(
    "Every DAG",
    "Latest is how long the latest successful run took. Usual is the median of recent ones, and is known after five. "
    "Next due, the paused state and the link into Airflow need the REST API.",
    [
        Column("DAG", label="dag_id", link=links.TO_DAG, width=230),
        # The first query makes the rows, so it must have a value for a DAG that has never run.
        Column(
            "State",
            query=f"({facts.with_airflow_url(once(KNOWN_DAGS, 'dag_id, team, impact'))})"
            " * on (deployment, dag_id) group_left ()"
            f" ({facts.last_state()} or 0 * {once(unchecked(KNOWN_DAGS), 'dag_id')})",
            words=LAST_STATES,
            width=85,
        ),
        shared.TEAM,
        shared.IMPACT,
        shared.DEPLOYMENT,
        shared.moment("Last success", facts.last_run("success")),
        Column("Latest", query=LATEST, unit=SECONDS, width=95),
        Column("Usual", query=USUAL, unit=SECONDS, width=95),
        Column(
            "Against usual",
            query=f"{once(unchecked(LATEST), 'dag_id')} / ({once(USUAL, 'dag_id')} > 0)",
            unit=TIMES,
            decimals=1,
            width=105,
        ),
        shared.moment("Next due", series("dag_next_run_timestamp_seconds")),
        shared.IN_AIRFLOW,
    ],
    sort_by="State",
    descending=True,
    large=True,
    empty="No DAG is known yet",
)

DASHBOARD = dashboard(
    "dags",
    "DAGs",
    "How is each DAG doing, and which are the slowest, the flakiest and getting slower?",
    variables=[variables.TEAM],
    since="1h",
    layout=[
        PanelRow(HEADLINES, height=3, widths=[5, 5, 5, 5, 4]),
        PanelRow(RANKINGS, height=6),
        PanelRow([EVERY_DAG], height=16),
    ],
)
