"""The monitoring itself: whether it receives, keeps and delivers everything."""

from airvane.base.locations import SHIPPED
from dashboards.kit import facts, shared
from dashboards.kit.board import PanelRow, dashboard
from dashboards.kit.panels import NO_DATA, Column, graph, stat, table, verdict
from dashboards.kit.queries import NEEDS_URL, NO_BRIDGE, firing, per_second
from dashboards.kit.style import BAD, BYTES, COUNT, GOOD, PER_SECOND, PLAIN, SECONDS, SHARE, WARNING, ValueText, steps
from dashboards.kit.variables import IN_DEPLOYMENT

LINES = "airvane_lines_total"
OF_THE_BRIDGE = f"and on (job, instance) {LINES}"
POINTS = "airvane_otlp_points_total"
REQUESTS = f"airvane_api_requests_total{{{IN_DEPLOYMENT}}}"


def rates(counter: str, labels: str, by: str) -> str:
    return f"sum by ({by}) (max by ({labels}) ({per_second(counter)}))"


def ever(counter: str, by: str) -> str:
    """Rates by one label, for those of its values that have counted anything."""
    return f"max by ({by}) ({per_second(counter)} and {counter} > 0)"


def sink_count(title: str, name: str, color: str = PLAIN) -> Column:
    return Column(title, query=f"airvane_events_{name}_total", unit=COUNT, steps=steps(PLAIN, (1, color)), width=90)


_SAID_IN_WORDS = {"AirvaneNoTelemetry", "AirvaneNotificationsFailing", "AirvaneWatchdog"}
OTHER_ALERTS = sorted({path.stem for path in (SHIPPED / "alert_rules/runbooks").glob("Airvane*.md")} - _SAID_IN_WORDS)
VERDICT = verdict(
    "Can Airvane be trusted?",
    "The worst that is true of the bridge, of its reading of Airflow, and of the delivery of events and pages.",
    {
        NO_BRIDGE: ValueText("No: Prometheus is not reading the bridge", BAD),
        facts.PAGES_LOST: ValueText("No: Alertmanager is not answering, so no page is delivered", BAD),
        firing(name="AirvaneNoTelemetry"): ValueText("No: Airflow is up, but its metrics do not arrive", BAD),
        firing(name="AirvaneNotificationsFailing"): ValueText("No: pages are not being delivered", BAD),
        facts.API_ERROR: ValueText("Partly: Airflow's API cannot be read", WARNING),
        "airvane_state_durable == 0": ValueText("Partly: the bridge cannot save its state", WARNING),
        "airvane_settings_current == 0": ValueText("Partly: airvane.yml was refused, and older settings hold", WARNING),
        "airvane_sink_failing_seconds": ValueText("Partly: a destination is not taking events", WARNING),
        **{firing(name=alert): ValueText(f"Partly: {alert} is firing", WARNING) for alert in OTHER_ALERTS},
        LINES: ValueText("Yes: it has no fault of its own", GOOD),
    },
)
HEADLINES = [
    stat(
        "Input",
        "StatsD lines and OTLP points that the bridge reads.",
        f"max(rate({LINES}[1m])) + (max(rate({POINTS}[1m])) or vector(0))",
        unit=PER_SECOND,
    ),
    stat(
        "Dropped since start",
        "Input that was refused or lost since the bridge last started. The table below has the reasons.",
        "sum(max by (reason) (airvane_dropped_total))",
        steps=steps(GOOD, (1, WARNING)),
    ),
    stat("Series", "Series that the bridge stores.", "max(airvane_series)"),
    stat(
        "Series limit used",
        "At 100%, new series are refused and those already known keep working. The setting is `limits.series`.",
        "max(airvane_series / airvane_series_limit)",
        unit=SHARE,
        decimals=1,
        steps=steps(PLAIN, (1, BAD)),
    ),
    stat("Memory", "The bridge's resident memory.", f"max(process_resident_memory_bytes {OF_THE_BRIDGE})", unit=BYTES),
    stat(
        "CPU",
        "The share of one core that the bridge uses. It cannot use more than one.",
        f"max(rate(process_cpu_seconds_total[1m]) {OF_THE_BRIDGE})",
        unit=SHARE,
        decimals=1,
    ),
]
OWN_ALERTS = shared.firing_alerts('alertname=~"Airvane.+"', title="Its own alerts")
DROPS = table(
    "Dropped, by reason",
    "Input that was refused or lost since the bridge last started. The bridge's log has an example of each reason.",
    [Column("Reason", label="reason"), Column("Dropped", query="airvane_dropped_total > 0", unit=COUNT, width=100)],
    sort_by="Dropped",
    descending=True,
    empty="Nothing was dropped",
)
INPUT = [
    graph(
        "Input read",
        "A fall to zero is Airflow or the network gone quiet.",
        {"StatsD lines": f"max({per_second(LINES)})", "OTLP points": f"max({per_second(POINTS)})"},
        unit=PER_SECOND,
    ),
    graph(
        "Drops by reason",
        "Input refused or lost. The bridge's log has an example of each reason.",
        {
            "all": f"sum(max by (reason) ({per_second('airvane_dropped_total')}))",
            "{{reason}}": ever("airvane_dropped_total", "reason"),
        },
        unit=PER_SECOND,
    ),
    graph(
        "Series stored",
        "It should level off. A steady climb is ids that never repeat, such as tasks named for a date.",
        {"series": "max(airvane_series)"},
        unit=COUNT,
    ),
]
POLLS = [
    graph(
        "Requests to Airflow",
        "All the load that Airvane puts on Airflow's API, by how each request ended.",
        {"{{outcome}}": rates(REQUESTS, "deployment, resource, outcome", "outcome")},
        unit=PER_SECOND,
        empty=NEEDS_URL,
    ),
    table(
        "Last answer",
        "The time since each part of the API was last read. Some are read only when they are needed.",
        [
            Column("Resource", label="resource"),
            shared.DEPLOYMENT,
            Column(
                "Age",
                query=f"time() - airvane_api_last_success_timestamp_seconds{{{IN_DEPLOYMENT}}}",
                unit=SECONDS,
                decimals=0,
                width=90,
            ),
        ],
        sort_by="Resource",
        empty=NO_DATA,
        needs_url=True,
    ),
    table(
        "API errors",
        "Why Airflow's API, or one of its lists, cannot be read: a wrong login, a missing permission, a certificate.",
        [
            shared.DEPLOYMENT,
            Column("Why", label="detail"),
            Column(
                "For",
                query=f"{facts.API_ERROR} or airvane_api_failing_seconds{{{IN_DEPLOYMENT}}}",
                unit=SECONDS,
                width=90,
            ),
        ],
        sort_by="For",
        empty="No API error is known",
    ),
]
EVENTS = [
    graph(
        "Events received",
        "Events about runs, tasks and changes, by where they came from.",
        {"{{source}}": rates("airvane_events_total", "kind, source", "source")},
        unit=PER_SECOND,
        empty="Needs the REST API or the plugin",
    ),
    table(
        "Destinations",
        "Waiting events are kept on disk. Shed ones were given up when the queue was full, and rejected ones were "
        "refused by the destination.",
        [
            Column("Destination", label="sink"),
            Column("Waiting", query="airvane_sink_queue_events", unit=COUNT, width=90),
            sink_count("Delivered", "delivered"),
            sink_count("Shed", "shed", BAD),
            sink_count("Rejected", "rejected", BAD),
            Column("Failing for", query="airvane_sink_failing_seconds", unit=SECONDS, steps=steps(BAD), width=110),
        ],
        key="sink",
        sort_by="Waiting",
        descending=True,
        empty="No destination is known",
    ),
]
RULE_GROUPS = 'prometheus_rule_group_last_duration_seconds{rule_group=~".*;airvane-.*"}'


def notifications(name: str) -> str:
    return f"sum by (integration) (max by (instance, integration, reason) (alertmanager_{name}_total))"


PAGES = [
    graph(
        "Events waiting",
        "Events that each destination has not taken yet. It should return to zero.",
        {"{{sink}}": "max by (sink) (airvane_sink_queue_events)"},
        unit=COUNT,
        empty="No destination is known",
    ),
    table(
        "Notifications",
        "What Alertmanager has tried to send since it started, by kind of receiver. The terminal's log is a webhook.",
        [
            Column("Receiver", label="integration"),
            Column(
                "Tried",
                query=f"{notifications('notifications')} > 0",
                unit=COUNT,
                width=90,
            ),
            Column(
                "Failed",
                query=notifications("notifications_failed"),
                unit=COUNT,
                steps=steps(PLAIN, (1, BAD)),
                width=90,
            ),
        ],
        key="integration",
        sort_by="Receiver",
        empty="None is known to have been sent",
    ),
    graph(
        "Time to check",
        "How long Prometheus takes over its slowest scrape of the bridge, and over all of Airvane's rules. "
        "Both add to the time from a failure to its page.",
        {
            "scrape": "max(scrape_duration_seconds and on (instance) airvane_lines_total)",
            "rules": f"sum(max by (rule_group) ({RULE_GROUPS}))",
        },
        unit=SECONDS,
    ),
]

DASHBOARD = dashboard(
    "airvane",
    "Airvane itself",
    "Does Airvane receive, keep and deliver everything?",
    variables=[],
    since="3h",
    layout=[
        PanelRow([VERDICT], height=3),
        PanelRow(HEADLINES, height=3),
        PanelRow([OWN_ALERTS, DROPS], height=5, widths=[16, 8]),
        PanelRow(INPUT, height=7),
        "Airflow's API",
        PanelRow(POLLS, height=7),
        "Events and pages",
        PanelRow(EVENTS, height=6, widths=[8, 16]),
        PanelRow(PAGES, height=6),
    ],
)
