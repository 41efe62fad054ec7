"""PromQL that is easy to get wrong, written once.

A series may be stored twice, by two Prometheus replicas or from two bridges. So nothing is added up or counted before
`once` or `counted` has cut it down to its own labels.
"""

from airvane.settings.thresholds import Thresholds
from airvane.stack.paging.user_rules import USER_LABEL
from dashboards.kit.staleness import unchecked, written_lately
from dashboards.kit.variables import IN_DEPLOYMENT, IN_DEPLOYMENT_OR_NONE, IN_TEAM

# How far back to look for a counter's value when the bridge was away at the moment in question.
_OUTAGE = "1h"
# A bridge that is first scraped by this age was started with its Prometheus, and has no older totals.
_NEW_BRIDGE_SECONDS = 120
EACH_STEP = "$__interval"
"""The window that begins at each point of a graph. One that ended there would leave out the newest moments."""
STEP_AHEAD = f"offset -{EACH_STEP}"


def series(name: str, *matchers: str, scope: str = IN_DEPLOYMENT) -> str:
    """The selector of `airflow_<name>` in the chosen deployments."""
    return f"airflow_{name}{{{', '.join([scope, *matchers])}}}"


NO_BRIDGE = f"absent({written_lately('airvane_lines_total')})"
CONFIGURED = f"airvane_deployment_configured{{{IN_DEPLOYMENT}}}"
SENDS_METRICS = series("component_silence_seconds")
EVER_POLLED = series("tasks_not_queued_seconds")
# What the API last said stands still while it cannot be read.
POLLED = (
    f"""{EVER_POLLED} and on (deployment) {series("component_healthy", 'component="api"')} == 1"""
    " unless on (deployment) airvane_api_refused_seconds"
)
HAS_URL = series("deployment_info")
NEEDS_URL = "Needs Airflow's URL"
WHY_NOT_POLLED = {
    NEEDS_URL: f"absent({HAS_URL}) and on () airvane_lines_total",
    "API cannot be read": f"{HAS_URL} unless on () ({POLLED})",
}
KNOWN_DAGS = series("dag_info", scope=IN_TEAM)


def _with_deployment(labels: str) -> str:
    return f"deployment, {labels}" if labels else "deployment"


def once(query: str, labels: str = "") -> str:
    """One result for each deployment and value of `labels`."""
    return f"max by ({_with_deployment(labels)}) ({query})"


def total(query: str, labels: str = "", *, by: str = "") -> str:
    """The sum over the deployments and `labels`, which are all the labels that tell its series apart."""
    return f"sum by ({by}) ({once(query, labels)})" if by else f"sum({once(query, labels)})"


def dags_in(query: str) -> str:
    return f"count({once(query, 'dag_id')})"


def counted(counter: str, labels: str, window: str = "$__range") -> str:
    """How much each series of a durable counter grew in the window, exactly. `labels` are all of the counter's own.

    `increase()` extrapolates to fractions, and misses the event with which a series is born. This takes the
    first of three cases that fits:

    1. The series was there before the window: the difference. A slight fall is a crash that lost the last moments
       and counts nothing; a fall by more than half is a bridge that began again from zero.
    2. It has been in every scrape since Prometheus met a bridge that was not new, so it began as an older total: the
       growth since.
    3. It was born in the window: all of it.

    A window in which the bridge was never scraped has no result.
    """
    start, end = ("", f" {STEP_AHEAD}") if window == EACH_STEP else (f" offset {window}", "")
    within, before = f"[{window}]{end}", f"[{_OUTAGE}]{start}"
    its_target = f"ignoring ({_with_deployment(labels)})"
    last = f"last_over_time({counter}{within})"
    older = once(f"last_over_time({counter}{before})", labels)
    since_met = (
        f"{last} - min_over_time({counter}{within})"
        f" and count_over_time({counter}{within}) >= {its_target} group_left () sum_over_time(up{within})"
        f" unless {its_target} sum_over_time(up{before}) > 0"
        f" unless on (instance) {_was_new(within)}"
    )
    return f"({_growth(older, once(last, labels))} or {once(f'{since_met} or {last}', labels)})"


def counted_at_ends(counter: str, labels: str) -> str:
    """As `counted` over the time range, for a counter of every DAG. It reads only the ends, so no range costs more.

    The second case needs every sample, and has no result here.
    """
    before = f"[{_OUTAGE}] offset $__range"
    older = once(f"last_over_time({counter}{before})", labels)
    met_before = f"sum_over_time(up{before}) > 0"
    born = f"{counter} and on (job, instance) ({met_before} or up and on (instance) {_was_new('[$__range]')})"
    return f"({_growth(older, once(counter, labels))} or {once(born, labels)})"


def _growth(older: str, latest: str) -> str:
    return f"clamp_min({latest} - ({older} <= 2 * {latest}), 0)"


def _was_new(within: str) -> str:
    return f"min_over_time(airvane_listened_seconds_total{within}) < {_NEW_BRIDGE_SECONDS}"


def per_second(counter: str) -> str:
    return f"rate({counter}[$__rate_interval])"


def mean(timer: str, labels: str = "", *, by: str = "") -> str:
    """Of the samples of a frequent timer, over the last moments."""
    seconds, samples = (total(per_second(series(f"{timer}_{part}")), labels, by=by) for part in ("sum", "count"))
    return f"{seconds} / ({samples} > 0)"


def quantile(share: float, histogram: str, labels: str = "", *, window: str = "$__rate_interval") -> str:
    buckets = total(f"rate({series(f'{histogram}_bucket')}[{window}])", f"{labels}, le".lstrip(", "), by="le")
    return f"histogram_quantile({share}, {buckets}) >= 0"  # which leaves out the NaN of a time with no samples


def of_team(per_dag: str) -> str:
    """For a series that has no team label of its own."""
    return f"({per_dag}) and on (deployment, dag_id) {unchecked(KNOWN_DAGS)}"


def with_metrics(dags: str) -> str:
    """A witness for counts of runs. Only the metrics count them, so a DAG known from the API alone shows nothing."""
    return f"{dags} and on (deployment) {SENDS_METRICS}"


def lacking(per_deployment: str) -> str:
    """Has a result if any chosen deployment has none."""
    return f"absent({per_deployment}) or {CONFIGURED} unless on (deployment) ({per_deployment})"


def joined(query: str, name: str, *labels: str) -> str:
    """Adds the label `name`: those of `labels` that a series has, with spaces between."""
    sources = ", ".join(f'"{label}"' for label in labels)
    return f'label_replace(label_join({query}, "{name}", " ", {sources}), "{name}", "$1", "{name}", " *(.*?) *")'


def or_zero(count: str, witness: str = SENDS_METRICS) -> str:
    """Zero in place of no result, but only while `witness` shows that there would have been something to count."""
    return f"{count} or 0 * count({witness})"


def top_few(values: str, labels: str, ranking: str) -> str:
    """The five that are highest by `ranking`, which must use `@ end()`. A plain `topk` chooses anew at each step."""
    return f"{values} and on ({labels}) topk(5, max by ({labels}) ({ranking}))"


def threshold(name: str) -> str:
    """The setting that the alert rules read."""
    if name not in Thresholds.__struct_fields__:
        raise ValueError(f"there is no threshold named {name}")
    return f'max(airvane_threshold{{threshold="{name}"}})'


def past(query: str, name: str) -> str:
    return f"{query} >= scalar({threshold(name)})"


def alerts_at(name: str, witness: str = SENDS_METRICS) -> dict[str, str]:
    """A graph's dashed line. Alone, it would hide that there is no data."""
    return {"alert threshold": f"{threshold(name)} and on () {witness}"}


def first_that_holds(*conditions: str) -> str:
    """The position, from 0, of the first condition that has any result."""
    return " or ".join(f"0 * count({condition}) + {position}" for position, condition in enumerate(conditions))


def firing(*matchers: str, severity: str = "critical|warning", name: str = "", offset: str = "") -> str:
    """With no `name`, all of Airvane's alerts and those of the user's `rules`."""
    common = ", ".join([f'severity=~"{severity}"', IN_DEPLOYMENT_OR_NONE, *matchers])
    kinds = [f'alertname=~"{name}"'] if name else ['alertname=~"Air(flow|vane).+"', f'{USER_LABEL}="true"']
    after = f" offset {offset}" if offset else ""
    return "(" + " or ".join(f'ALERTS{{alertstate="firing", {kind}, {common}}}{after}' for kind in kinds) + ")"
