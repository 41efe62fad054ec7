"""The report in words, the same in a terminal and in a browser."""

import math
from collections.abc import Callable, Iterator
from typing import NamedTuple

from airvane.base.words import counted, moment, span
from airvane.model.report import Figures, Reliability, ReportLine

_UNKNOWN = "-"


class ReportCell(NamedTuple):
    text: str
    before: str = ""


class ReportRow(NamedTuple):
    name: str
    values: list[ReportCell]
    selects: dict[str, str | None]
    """The filter that lists its runs."""


class ReportTable(NamedTuple):
    title: str
    headings: list[str]
    rows: list[ReportRow]
    note: str


def _share(rate: float | None) -> str:
    """Rounded down, so that 100% means all."""
    return _UNKNOWN if rate is None else f"{math.floor(rate * 1000 + 1e-9) / 10:g}%"


def _time(seconds: float | None) -> str:
    return _UNKNOWN if seconds is None else span(seconds)


_COLUMNS: dict[str, Callable[[Figures], str]] = {
    "Runs": lambda figures: f"{figures.succeeded + figures.failed:,}",
    "Failed": lambda figures: f"{figures.failed:,}",
    "Success": lambda figures: _share(figures.success_rate),
    "On time": lambda figures: _share(figures.on_time_rate),
    "To recover": lambda figures: _time(figures.median_recovery_seconds),
    "Pages": lambda figures: _UNKNOWN if figures.pages is None else f"{figures.pages:,}",
}


def period_of(report: Reliability) -> str:
    length = span((report.until - report.since).total_seconds())
    before = f"Figures in brackets are of the {length} before."
    if report.total.before is None:
        before = "There are no runs of the period before to compare it with, or `history` is too short."
    if report.incomplete:
        before += (
            " Counts may be too low, since Airvane has not read all the runs from before its installation "
            f"(deployment {', '.join(report.incomplete)}). That takes a login to Airflow's API, and some time."
        )
    return f"The {length} from {moment(report.since)} to {moment(report.until)}. {before}"


def tables_of(report: Reliability, most_dags: int | None) -> Iterator[ReportTable]:
    is_one_deployment = len({each.deployment for each in report.dags}) <= 1

    def named(deployment: str | None, dag_id: str | None) -> str:
        return f"{dag_id}" if is_one_deployment else f"{dag_id} ({deployment})"

    def row(name: str, line: ReportLine, columns: dict[str, Callable[[Figures], str]]) -> ReportRow:
        texts = [(show(line.figures), show(line.before) if line.before else _UNKNOWN) for show in columns.values()]
        cells = [ReportCell(now, "" if before == _UNKNOWN else before) for now, before in texts]
        selects = {"deployment": line.deployment, "dag_id": line.dag_id} if line.dag_id else {"team": line.team}
        return ReportRow(name, cells, selects)

    teams = [row(each.team or "No team", each, _COLUMNS) for each in report.teams if len(report.teams) > 1 or each.team]
    note = (
        "On time is the share of deadlines that were met. To recover is the median time from an alert about a DAG "
        "to its recovery. The total's pages include those about the platform."
    )
    if report.total.figures.pages is None:
        note += " Pages and recoveries are not known, since no viewer with an Alertmanager answered."
    yield ReportTable("Teams", ["Team", *_COLUMNS], [row("Total", report.total, _COLUMNS), *teams], note)

    dags = [row(named(each.deployment, each.dag_id), each, _COLUMNS) for each in report.dags[:most_dags]]
    rest = len(report.dags) - len(dags)
    note = f"{counted(rest, 'more DAG')} had no more failures than these." if rest else ""
    yield ReportTable("DAGs", ["DAG", *_COLUMNS], dags, note if dags else "No run ended in this period.")

    flaky = [
        ReportRow(
            f"{named(each.deployment, each.dag_id)}: {each.task_id}",
            [ReportCell(f"{each.after_a_retry:,}"), ReportCell(f"{each.successes:,}")],
            {"deployment": each.deployment, "dag_id": each.dag_id},
        )
        for each in report.flakiest
    ]
    note = "Tries are kept for each DAG's last 30 runs and its failed ones, so only those count."
    headings = ["Task", "After a retry", "Successes"]
    yield ReportTable(
        "Flakiest tasks", headings, flaky, note if flaky else f"No task needed a retry to succeed. {note}"
    )

    if report.total.before:
        duration = {"Mean duration": lambda figures: _time(figures.mean_duration_seconds)}
        slower = [row(named(each.deployment, each.dag_id), each, duration) for each in report.slower]
        note = "Their successful runs take at least a fifth longer." if slower else "No DAG is getting slower."
        yield ReportTable("DAGs that are getting slower", ["DAG", *duration], slower, note)
