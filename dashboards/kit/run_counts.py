"""Counts of runs in the time range: Airflow's own where the bridge has them, and else those of the metrics."""

from dashboards.kit import facts, links
from dashboards.kit.corrections import Json
from dashboards.kit.panels import stat, verdict
from dashboards.kit.queries import KNOWN_DAGS, POLLED, SENDS_METRICS, counted, once, or_zero, series
from dashboards.kit.style import BAD, GOOD, PLAIN, SHARE, UNKNOWN, ValueText, steps
from dashboards.kit.variables import IN_TEAM, THE_DAG

_THIS_RANGE = 'range_seconds="$__range_s"'
_IS_KNOWN = series("range_info", _THIS_RANGE)
_SEE = '"Runs counted" says whether that is as in Airflow.'


def _airflows_or_else(in_range: str, from_metrics: str) -> str:
    return f"({in_range} or {from_metrics} unless on (deployment) {_IS_KNOWN})"


def _runs(state: str = "") -> str:
    in_range = series("team_runs_in_range", _THIS_RANGE, *([f'state="{state}"'] if state else []), scope=IN_TEAM)
    return _airflows_or_else(once(in_range, "team, state"), facts.runs(state))


def _failed_runs(count: str, dags: str, link: Json | None = None) -> Json:
    return stat(
        "Failed runs",
        f"DAG runs that failed in the time range. {_SEE}",
        or_zero(f"sum({count})", f"{dags} and on (deployment) ({SENDS_METRICS} or {_IS_KNOWN})"),
        steps=steps(GOOD, (1, BAD)),
        link=link,
    )


FAILED_RUNS = _failed_runs(_runs("failed"), KNOWN_DAGS, links.TO_TRIAGE)
FAILED_RUNS_OF_THE_DAG = _failed_runs(
    _airflows_or_else(
        once(series("dag_failed_runs_in_range", _THIS_RANGE, scope=THE_DAG), "dag_id"),
        counted(series("dag_runs_total", 'state="failed"', scope=THE_DAG), "dag_id, state"),
    ),
    series("dag_info", scope=THE_DAG),
)
SUCCESS_RATE = stat(
    "Success rate",
    f"The share of the DAG runs that ended in the time range that succeeded, rounded down. {_SEE}",
    facts.success_rate(_runs(), _runs("failed")),
    unit=SHARE,
    decimals=1,
    link=links.TO_DAGS,
)
HOW_COUNTED = verdict(
    "Runs counted",
    "As in Airflow: each run once, in its present state, those from before Airvane too. That needs a login to the "
    "REST API, one of the picker's ranges up to 30 days, and the earlier runs to have been read. "
    "As they ended: only since Airvane began, a rerun counts again, and a mark changes nothing.",
    {
        f"({facts.WATCHED}) unless on (deployment) ({_IS_KNOWN} and on (deployment) ({POLLED}))": ValueText(
            "As they ended", UNKNOWN
        ),
        _IS_KNOWN: ValueText("As in Airflow", PLAIN),
    },
    banner=False,
)
