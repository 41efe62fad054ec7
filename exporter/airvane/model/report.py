"""How reliable the DAGs were in a period, and in the one before it."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from datetime import datetime

import msgspec

from airvane.base.median import median

# A DAG is getting slower if it has this many successes in each period, and they take this much longer.
_LEAST_RUNS, _LEAST_FACTOR, _LEAST_SECONDS = 3, 1.2, 10.0
MOST_RANKED = 10


class RunCounts(msgspec.Struct, omit_defaults=True, gc=False):
    """Of one DAG's runs that ended in a period."""

    succeeded: int = 0
    failed: int = 0
    deadlines: int = 0
    deadlines_met: int = 0
    timed: int = 0
    """The successes whose duration is known."""
    seconds: float = 0.0


class CountedDag(msgspec.Struct, gc=False):
    deployment: str
    dag_id: str
    team: str | None
    counts: RunCounts
    before: RunCounts


class FlakyTask(msgspec.Struct):
    deployment: str
    dag_id: str
    task_id: str
    after_a_retry: int
    successes: int


class RunsSummary(msgspec.Struct):
    """What the bridge knows."""

    since: datetime
    until: datetime
    has_before: bool
    """False if the history has no run of the period before, or does not keep all of it."""
    dags: list[CountedDag]
    flakiest: list[FlakyTask]
    incomplete: list[str]
    """The deployments of which the history may lack runs that ended in either period."""


class PagingRow(msgspec.Struct, array_like=True):
    """What the viewer knows of the alerts with these labels."""

    deployment: str | None
    team: str | None
    dag_id: str | None
    pages: int = 0
    recovery_seconds: list[float] = []


class Figures(msgspec.Struct):
    succeeded: int
    failed: int
    success_rate: float | None
    deadlines: int
    on_time_rate: float | None
    mean_duration_seconds: float | None
    pages: int | None
    median_recovery_seconds: float | None


class ReportLine(msgspec.Struct, kw_only=True):
    deployment: str | None = None
    dag_id: str | None = None
    team: str | None = None
    figures: Figures
    before: Figures | None

    @property
    def slowdown(self) -> float | None:
        """None unless it is plain."""
        if not self.before or min(self.figures.succeeded, self.before.succeeded) < _LEAST_RUNS:
            return None
        now, before = self.figures.mean_duration_seconds, self.before.mean_duration_seconds
        return now / before if now and before and now >= max(before * _LEAST_FACTOR, before + _LEAST_SECONDS) else None


class Reliability(msgspec.Struct):
    since: datetime
    until: datetime
    total: ReportLine
    teams: list[ReportLine]
    dags: list[ReportLine]
    """The one with the most failed runs comes first."""
    flakiest: list[FlakyTask]
    slower: list[ReportLine]
    incomplete: list[str]


type Paging = tuple[list[PagingRow], list[PagingRow] | None]
"""Of the period, and of the one before if the viewer's record goes back so far."""


def reliability(summary: RunsSummary, paging: Paging | None) -> Reliability:
    def line(dags: list[CountedDag], now: list[PagingRow], before: list[PagingRow], **ids: str | None) -> ReportLine:
        figures = _figures([dag.counts for dag in dags], now if paging else None)
        earlier = (
            _figures([dag.before for dag in dags], before if knows_before else None) if summary.has_before else None
        )
        return ReportLine(**ids, figures=figures, before=earlier)

    now, knows_before = (paging[0], paging[1] is not None) if paging else ([], False)
    before = (paging and paging[1]) or []
    team_of = {(dag.deployment, dag.dag_id): dag.team for dag in summary.dags}

    def ids_of(row: PagingRow) -> tuple[str, str]:
        return row.deployment or "", row.dag_id or ""

    # A DAG's pages go with its runs, even if its team has changed. The platform's are in the total alone.
    by_dag = [_grouped(rows, ids_of) for rows in (now, before)]
    by_team = [
        _grouped((row for row in rows if row.dag_id or row.team), lambda row: team_of.get(ids_of(row), row.team))
        for rows in (now, before)
    ]
    teams = [
        line(dags, by_team[0][team], by_team[1][team], team=team)
        for team, dags in _grouped(summary.dags, lambda dag: dag.team).items()
    ]
    dags = [
        line([dag], by_dag[0][key], by_dag[1][key], deployment=dag.deployment, dag_id=dag.dag_id, team=dag.team)
        for dag in summary.dags
        if (key := (dag.deployment, dag.dag_id))
    ]
    slower = sorted((each for each in dags if each.slowdown), key=lambda each: -(each.slowdown or 0))[:MOST_RANKED]
    total = line(summary.dags, now, before)
    ranked = sorted(teams, key=_worst_first), sorted(dags, key=_worst_first)
    return Reliability(summary.since, summary.until, total, *ranked, summary.flakiest, slower, summary.incomplete)


def _figures(counts: list[RunCounts], paging: list[PagingRow] | None) -> Figures:
    total = RunCounts(*map(sum, zip(*map(msgspec.structs.astuple, counts), strict=True)))
    recoveries = [seconds for row in paging or () for seconds in row.recovery_seconds]
    return Figures(
        succeeded=total.succeeded,
        failed=total.failed,
        success_rate=_ratio(total.succeeded, total.succeeded + total.failed),
        deadlines=total.deadlines,
        on_time_rate=_ratio(total.deadlines_met, total.deadlines),
        mean_duration_seconds=_ratio(total.seconds, total.timed),
        pages=None if paging is None else sum(row.pages for row in paging),
        median_recovery_seconds=median(recoveries) if recoveries else None,
    )


def _ratio(part: float, whole: int) -> float | None:
    return part / whole if whole else None


def _grouped[Key, Item](items: Iterable[Item], key: Callable[[Item], Key]) -> defaultdict[Key, list[Item]]:
    groups = defaultdict[Key, list[Item]](list)
    for item in items:
        groups[key(item)].append(item)
    return groups


def _worst_first(line: ReportLine) -> tuple[object, ...]:
    on_time = line.figures.on_time_rate
    return (
        -line.figures.failed,
        1 if on_time is None else on_time,
        line.dag_id or line.team or "",
        line.deployment or "",
    )
