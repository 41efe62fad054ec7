"""Panels and columns that stand on several dashboards."""

from airvane.viewer.series import ABOUT, ALERT_START, IDENTITY, OTHERS, SILENCE_END
from dashboards.kit import facts, links
from dashboards.kit.corrections import Json
from dashboards.kit.panels import NO_DATA, Column, graph, polled_stat, stat, table
from dashboards.kit.queries import EACH_STEP, STEP_AHEAD, alerts_at, dags_in, firing, joined, or_zero, series, total
from dashboards.kit.style import AGO, BAD, CLOCK, COUNT, GOOD, SECONDS, WARNING, ValueText, state_words, steps
from dashboards.kit.variables import IN_DEPLOYMENT, IN_DEPLOYMENT_OR_NONE

DAG = Column("DAG", label="dag_id", link=links.TO_DAG)
DEPLOYMENT = Column("Deployment", label="deployment", width=100)
TEAM = Column("Team", label="team", width=100)
IMPACT = Column("Impact", label="impact", width=80)
TASK = Column("Task", label="task_id", width=170)
ERROR = Column("Error", label="error")
LOG = Column("Log", label="log_url", link=links.INTO_AIRFLOW, link_word="Log", width=60)
RUN = Column("Run", label="run_url", link=links.INTO_AIRFLOW, link_word="Run", width=60)
IN_AIRFLOW = Column("Airflow", label="url", link=links.DAG_IN_AIRFLOW, link_word="Open", width=80)
CAUSE = [Column("DAG", label="dag_id", link=links.TO_DAG, width=230), TASK, ERROR, LOG, RUN, TEAM, DEPLOYMENT]


def moment(title: str, timestamp: str, unit: str = AGO) -> Column:
    return Column(title, query=f"1000 * {timestamp}", unit=unit, width=135)


def failed_at(title: str, failures: str, unit: str = AGO) -> Column:
    """With the columns of `CAUSE`, it says why an error is missing."""
    # Without a mark of staleness, as after a restart of Prometheus, the series of the failure before lingers.
    failures = f"topk by (deployment, dag_id) (1, {failures})"
    return moment(title, links.kept_encoded(facts.explained(failures)), unit)


def firing_alerts(*matchers: str, title: str = "Firing alerts") -> Json:
    kind = "alertname, severity, deployment, silenced"
    same = f"on ({', '.join(IDENTITY)})"
    chosen = ", ".join([IN_DEPLOYMENT_OR_NONE, *matchers])
    # Prometheus's own start of an alert is lost at its restart, so it stands in only where the viewer's is missing.
    starts = f"{ALERT_START.name}{{{chosen}}} or {same} ALERTS_FOR_STATE{{{chosen}}}"
    about = joined(f"({starts}) and {same} {firing(*matchers)}", "about", *ABOUT, OTHERS)
    each = f"min by ({kind}, about) ({about})"
    crowded = f"count by ({kind}) ({each}) > 3"
    folded = f'count_values by ({kind}) ("about", {crowded}) * on ({kind}) group_left () min by ({kind}) ({each})'
    named = f'label_replace({folded}, "about", "$1 of them", "about", "(.+)")'
    return table(
        title,
        "Critical and warning alerts, silenced ones too. More than three of a kind share a row. "
        "Its name opens an alert's runbook, and its severity the incident.",
        [
            Column(
                "Severity", label="severity", words=state_words("critical", "warning"), link=links.TO_INCIDENT, width=90
            ),
            Column("Alert", label="alertname", link=links.TO_RUNBOOK, width=210),
            Column("About", label="about"),
            Column("Silenced", label="silenced", link=links.TO_SILENCES),
            DEPLOYMENT,
            moment("Since", f"({named} or on ({kind}) {each})"),
        ],
        sort_by="Severity",
        empty="No alert is firing",
    )


def health(title: str, component: str, description: str, link: Json | None = None) -> Json:
    has_heartbeat = component in {"scheduler", "dag_processor", "triggerer"}
    return stat(
        title,
        "The worst of the chosen deployments. It is not responding until its alert's threshold has passed, "
        f"and down from then on. {description}",
        f"min(({facts.not_responding(component)}) or 2 * {facts.up(component)})",
        words={"2": ValueText("Up", GOOD), "1": ValueText("Not responding", WARNING), "0": ValueText("Down", BAD)},
        link=link,
        empty="Not seen" if has_heartbeat else NO_DATA,
        needs_url=not has_heartbeat,
    )


def with_heartbeats(link: Json | None = None) -> list[Json]:
    return [
        health("Scheduler", "scheduler", "One live scheduler is enough.", link),
        health("DAG processor", "dag_processor", "While it is down, changes to DAG files are not picked up.", link),
        health("Triggerer", "triggerer", "Only deferred tasks need one.", link),
    ]


def slots(title: str, description: str, states: str, scope: str = IN_DEPLOYMENT, link: Json | None = None) -> Json:
    return stat(title, description, facts.slots(states, scope=scope), witness=facts.SENDS_SLOTS, link=link)


def silenced() -> Json:
    return table(
        "Silenced",
        "The alerts that these silences cover page nobody. An acknowledgement has no time, and ends with its alert.",
        [
            Column("Alerts", label="covers", link=links.TO_SILENCES),
            Column("By", label="who", width=130),
            Column("Reason", label="reason"),
            moment("Until", f"{SILENCE_END.name}{{{IN_DEPLOYMENT_OR_NONE}}}", CLOCK),
        ],
        sort_by="Until",
        empty="No silence is known",
    )


def import_errors(link: Json | None = None) -> Json:
    return stat(
        "Import errors",
        "DAG files that fail to import. Their DAGs do not run.",
        total(facts.IMPORT_ERRORS),
        witness=facts.IMPORT_ERRORS,
        steps=steps(GOOD, (1, WARNING)),
        link=link,
    )


def task_slots(scope: str = IN_DEPLOYMENT) -> Json:
    states = ("queued", "running", "scheduled")
    used = series("pool_slots", f'state=~"{"|".join(states)}"', scope=scope)
    return graph(
        "Tasks by state",
        "As each bar ended, in pool slots, of which most tasks take one. "
        "Scheduled tasks wait for a slot or for the scheduler; queued tasks wait for a worker.",
        {"{{state}}": total(f"last_over_time({used}[{EACH_STEP}] {STEP_AHEAD})", "pool, state", by="state")},
        states=states,
        unit=COUNT,
        draw="bars",
    )


def longest_wait(title: str, states: str, scope: str = IN_DEPLOYMENT) -> Json:
    waits = series("task_longest_wait_seconds", f'state=~"{states}"', scope=scope)
    return polled_stat(
        title,
        f"How long the oldest task that is {states.replace('|', ' or ')} now has waited.",
        f"max({waits})",
        unit=SECONDS,
    )


FAILING_DAGS = stat(
    "Failing DAGs",
    "DAGs whose last run failed, however long ago. A DAG leaves this count at its next success, or when it is paused.",
    or_zero(dags_in(facts.FAILING), facts.WATCHED),
    witness=facts.WATCHED,
    steps=steps(GOOD, (1, BAD)),
    link=links.TO_TRIAGE,
)
LATE_DAGS = polled_stat(
    "Late DAGs",
    "DAGs with a run that was not created, is past its deadline or is far too slow, or with no recent success.",
    dags_in(facts.LATE),
    steps=steps(GOOD, (1, WARNING)),
)
FINISHED_RUNS = graph(
    "Finished runs",
    "DAG runs as they ended during each bar, with the failed ones at its foot. "
    "A rerun counts again, and a mark changes nothing.",
    {"{{state}}": f"sum by (state) ({facts.runs(window=EACH_STEP)})"},
    states=("failed", "success"),
    unit=COUNT,
    draw="bars",
    empty="No finished run seen",
)
STANDSTILL = graph(
    "Queue at a standstill",
    "How long tasks have been queued with none starting. At the dashed line, AirflowTasksStuckQueued fires.",
    {
        "standstill": or_zero(
            f"max({series('queue_stalled_seconds')} or {series('queue_unserved_seconds')})", series("pool_slots")
        ),
        **alerts_at("queued_for", series("pool_slots")),
    },
    unit=SECONDS,
)
