"""One DAG: its runs, its tasks and its checks on data."""

from dashboards.kit import facts, links, run_counts, shared, variables
from dashboards.kit.board import PanelRow, dashboard
from dashboards.kit.gaps import labelled
from dashboards.kit.panels import Column, graph, heading, stat, table
from dashboards.kit.queries import (
    EACH_STEP,
    STEP_AHEAD,
    counted,
    firing,
    once,
    series,
    threshold,
    top_few,
)
from dashboards.kit.style import (
    AGO,
    BAD,
    BUSY,
    COUNT,
    GOOD,
    LAST_STATES,
    PLAIN,
    SECONDS,
    WARNING,
    ValueText,
    state_words,
    steps,
)
from dashboards.kit.variables import THE_DAG


def own(name: str, *matchers: str) -> str:
    return series(name, *matchers, scope=THE_DAG)


def took(timer: str, labels: str, by: str, window: str) -> str:
    """The mean of what ended in the window."""
    seconds, samples = (
        f"sum by ({by}) ({counted(own(f'{timer}_seconds_{part}'), labels, window)})" for part in ("sum", "count")
    )
    return f"{seconds} / ({samples} > 0)"


def tries(title: str, state: str, color: str = PLAIN) -> Column:
    outcomes = counted(own("task_outcomes_total", f'state="{state}"'), "dag_id, task_id, state")
    known = f"max by (task_id) ({OUTCOMES})"
    return Column(
        title,
        query=f"sum by (task_id) ({outcomes}) or 0 * {known}",
        unit=COUNT,
        steps=steps(PLAIN, (1, color)),
        width=100,
    )


INFO = own("dag_info")
OUTCOMES = own("task_outcomes_total")
USUAL = f"max({own('dag_usual_duration_seconds')})"
DEFERRALS = (
    "Durations are from Airflow's metrics. Airflow 3's take in the time that a try was deferred. Airflow 2's count "
    "each stretch between deferrals as a try. A run's timeline has each part."
)
TROUBLE = " or on (deployment, dag_id) ".join(
    own(f"{name}_timestamp_seconds")
    for name in ("dag_failing_since", "task_failing_since", "data_check_failing_since", "dag_failed_earlier")
)

ITS_OWN = ('deployment="$in"', 'dag_id="$dag"')
_WORST = " or ".join(
    f"{rank} * {once(query, 'dag_id')}"
    for rank, query in ((2, firing(*ITS_OWN, severity="critical")), (1, firing(*ITS_OWN)), (0, INFO))
)
NAME = heading(
    "DAG",
    "Its id and its deployment. It is red while it has a critical alert, and orange while it has a warning.",
    f'label_join({_WORST}, "name", " in ", "dag_id", "deployment")',
    steps=steps(BUSY, (1, WARNING), (2, BAD)),
    empty="No such DAG is known",
)
OPEN_RUNS = table(
    "Open runs",
    "How long its oldest run has been running, and its oldest queued. A state lists those runs.",
    [
        Column("State", label="state", words=state_words("running", "queued"), link=links.TO_RUNS),
        Column("For", query=own("dag_open_run_seconds"), unit=SECONDS, width=110),
        Column(
            "Slow by",
            query=labelled(own("dag_run_slow_seconds", 'running="true"'), state="running"),
            unit=SECONDS,
            steps=steps(WARNING),
            width=120,
        ),
    ],
    key="state",
    sort_by="For",
    descending=True,
    empty="No open run is known",
    needs_url=True,
)
HEADLINES = [
    stat(
        "Last run",
        "Failed from a failed run until a success or a mark mends it, however long that takes.",
        f"max({facts.last_state(THE_DAG)} or 0 * {once(INFO, 'dag_id')})",
        words=LAST_STATES,
    ),
    stat(
        "Last success",
        "When a run last succeeded.",
        f"1000 * max({facts.last_run('success', THE_DAG)})",
        unit=AGO,
        empty="None seen",
    ),
    stat(
        "Next due",
        "When the next scheduled run is to be created.",
        f"1000 * min({own('dag_next_run_timestamp_seconds')})",
        unit=AGO,
        empty="None known",
        needs_url=True,
    ),
    stat(
        "Latest duration",
        "How long the latest successful run took.",
        f"max({facts.last_run('success', THE_DAG, what='duration')})",
        unit=SECONDS,
        empty="No success seen",
    ),
    stat("Usual duration", "The median of recent successful runs.", USUAL, unit=SECONDS, empty="Needs five successes"),
    run_counts.FAILED_RUNS_OF_THE_DAG,
    run_counts.HOW_COUNTED,
]
ABOUT = table(
    "Whose it is",
    "Team and impact come from the DAG's tags or from airvane.yml. The link into Airflow needs Airflow's URL.",
    [
        Column("DAG", label="dag_id"),
        shared.TEAM,
        shared.IMPACT,
        shared.IN_AIRFLOW,
        Column("", query=facts.with_airflow_url(once(INFO, "dag_id, team, impact"))),
    ],
    sort_by="DAG",
    empty="No such DAG is known",
)
WHY = table(
    "Why it is failing",
    "The first task that failed, until the DAG or the task next succeeds. "
    "The error and the links need the REST API or the plugin.",
    [shared.TASK, shared.ERROR, shared.LOG, shared.RUN, shared.DEPLOYMENT, shared.failed_at("Since", TROUBLE)],
    sort_by="Since",
    empty="No failure is known",
)
RUNS = graph(
    "Finished runs",
    "Runs as they ended during each bar: a rerun counts again, and a mark changes nothing.",
    {"{{state}}": f"sum by (state) ({counted(own('dag_runs_total'), 'dag_id, state', EACH_STEP)})"},
    states=("failed", "success"),
    unit=COUNT,
    draw="bars",
    empty="No finished run seen",
)
SLOW_FROM = (
    f"min({own('dag_slow_from_seconds')})"
    f" or {USUAL} * {threshold('slow_run_factor')} > {USUAL} + {threshold('slow_run_margin')}"
    f" or {USUAL} + {threshold('slow_run_margin')}"
)
DURATION = graph(
    "Run duration",
    "Each point is the mean of the runs that ended there. Past `slow from`, AirflowDagRunSlow fires. "
    "The deadline counts from when a run is due, so a late start leaves less.",
    {
        "{{state}}": took("dag_run_duration", "dag_id, state", "state", EACH_STEP),
        "usual": USUAL,
        "slow from": SLOW_FROM,
        "deadline": f"min({own('dag_deadline_seconds')})",
    },
    states=("failed", "success"),
    unit=SECONDS,
    draw="points",
    empty="No finished run seen",
)
TASKS = table(
    "Tasks",
    "Tries that ended in the time range, since Airvane began. A retry is a try that failed and ran again; "
    f"a failure is final. {DEFERRALS}",
    [
        Column("Task", label="task_id"),
        tries("Failures", "failed", BAD),
        tries("Retries", "up_for_retry", WARNING),
        tries("Successes", "success"),
        Column(
            "Mean duration",
            query=took("task_duration", "dag_id, task_id", "task_id", "$__range"),
            unit=SECONDS,
            width=130,
        ),
    ],
    key="task_id",
    sort_by="Failures",
    descending=True,
    empty="No task of this DAG seen",
)
TASK_TIME = graph(
    "Task duration, longest five",
    "Each point is the mean of the tries that ended there, for the five tasks that have taken longest on average. "
    f"{DEFERRALS}",
    {
        "{{task_id}}": top_few(
            took("task_duration", "dag_id, task_id", "task_id", EACH_STEP),
            "task_id",
            " / ".join(
                f"last_over_time({own(f'task_duration_seconds_{part}')}[$__range] @ end() {STEP_AHEAD})"
                for part in ("sum", "count")
            ),
        )
    },
    unit=SECONDS,
    draw="points",
    empty="No finished try seen",
)


def measure(title: str, name: str, unit: str) -> Column:
    return Column(title, query=own("data_check_value", f'measure="{name}"'), unit=unit, width=120)


CHECKS = table(
    "Checks on data",
    "The latest result of each `check_data` call in this DAG's tasks, with what it measured.",
    [
        Column("Check", label="check"),
        Column("Task", label="task_id"),
        shared.DEPLOYMENT,
        Column(
            "Result",
            query=own("data_check_passed"),
            words={"0": ValueText("failed", BAD), "1": ValueText("passed", GOOD)},
            width=100,
        ),
        measure("Loaded", "loaded", COUNT),
        measure("Expected", "expected", COUNT),
        measure("Age of data", "age_seconds", SECONDS),
    ],
    key="deployment, task_id, check",
    sort_by="Result",
    empty="No check seen (a task reports one with the plugin's check_data)",
)

UNREADABLE = once(own("dag_unreadable_tag_info"), "dag_id, tag, problem")
ALL_READABLE = f'label_replace({once(INFO, "dag_id")}, "tag", "None is known", "", "")'
TAGS = table(
    "Tags that cannot be read",
    "Tags such as `deadline: 07:00` that are meant to set something, and do not. Correct them in the DAG's file.",
    [
        Column("Tag", label="tag"),
        Column("Why", label="problem"),
        Column("", query=f"{UNREADABLE} or on (deployment, dag_id) {ALL_READABLE}"),
    ],
    sort_by="Tag",
    empty="No such DAG is known",
)

_AFTER = series("dag_upstream_info", scope=THE_DAG.replace("dag_id", "upstream"))
_NEIGHBOURS = {
    "upstream": f'label_replace({own("dag_upstream_info")}, "dag_id", "$1", "upstream", "(.+)")',
    "downstream": _AFTER,
}
CHAIN = table(
    "Upstream and downstream",
    "The DAGs that this one waits for, and those that wait for it. A sensor or a trigger is known once it has run.",
    [
        Column("Is", label="side", width=110),
        Column("DAG", label="dag_id", link=links.TO_ANY_TEAMS_DAG),
        Column("Through", label="kind", width=90),
        shared.DEPLOYMENT,
        Column(
            "",
            query=" or ".join(
                f'label_replace({query}, "side", "{side}", "", "")' for side, query in _NEIGHBOURS.items()
            ),
        ),
    ],
    sort_by="Is",
    descending=True,
    empty="No link to another DAG is known (that needs Airflow's URL)",
)

DASHBOARD = dashboard(
    "dag",
    "One DAG",
    "How have this DAG's runs, tasks and checks on data gone?",
    variables=[variables.TEAM, variables.DAG, variables.ITS_DEPLOYMENT],
    since="24h",
    layout=[
        PanelRow([NAME], height=3),
        PanelRow(HEADLINES, height=3, widths=[3, 4, 4, 3, 4, 3, 3]),
        PanelRow([shared.firing_alerts(*ITS_OWN), OPEN_RUNS], height=4, widths=[17, 7]),
        PanelRow([ABOUT, WHY], height=4, widths=[8, 16]),
        PanelRow([RUNS, DURATION], height=7),
        PanelRow([TASKS, TASK_TIME], height=8),
        PanelRow([CHECKS, TAGS], height=5, widths=[17, 7]),
        PanelRow([CHAIN], height=6),
    ],
)
