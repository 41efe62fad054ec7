"""Alertmanager's routing tree: who gets which alert, in which notification, and when."""

import json
import re
from collections.abc import Collection
from typing import Any

from airvane.settings.deployments import DEMO_DEPLOYMENT
from airvane.settings.notify import Only, Receiver, Severity
from airvane.settings.working_hours import WorkingHours

Route = dict[str, Any]

# No name in airvane.yml can hold a colon.
PAGE_LOG = "airvane:log"
NOBODY = "airvane:nobody"
WATCHDOG = "AirvaneWatchdog"
# An alert with this label is a test, and goes to the receiver that it names.
TEST_LABEL = "test_receiver"

_SEVERITIES: dict[Severity, str] = {"critical": 'severity="critical"', "warning": 'severity!~"critical|info|none"'}
# Alertmanager looks at a group this often, and also gives up on a request after this long and sends it again. So it is
# both the time that a receiver has to answer and the longest that a resolution waits. No setting parts the two.
_GROUP_INTERVAL = "30s"
# The page log answers at once.
_PAGE_LOG_INTERVAL = "10s"
# A surge's first notification waits for the DAGs that share it: the tickets of a minute, or the critical ones of half a
# minute, and then for their rule's next evaluation. Updates are rare, however the DAGs recover.
_SURGE_WAITS = {"critical": "45s", "warning": "75s"}
_SURGE_INTERVALS = {"critical": "30m", "warning": "1h"}
# It is sent at the first look after each repeat interval, which makes once a minute.
_TO_A_SWITCH: Route = {"matchers": [f'alertname="{WATCHDOG}"'], "group_interval": "30s", "repeat_interval": "45s"}


def routing_tree(receivers: dict[str, Receiver], deployments: Collection[str]) -> Route:
    switches = [name for name, receiver in receivers.items() if receiver.watchdog]
    receivers = {name: receiver for name, receiver in receivers.items() if name not in switches}
    routes: list[Route] = [
        {"matchers": [f"{TEST_LABEL}={_quoted(name)}"], "receiver": name, "group_wait": "0s"}
        for name in (PAGE_LOG, *receivers)
    ]
    routes += [_TO_A_SWITCH | {"receiver": name, "continue": True} for name in switches]
    to_people: list[Route] = []
    for severity, matcher in _SEVERITIES.items():
        surge = {
            "matchers": [matcher, 'surge!=""'],
            # The viewer adds the last to what is still broken when a silence ends, which needs a message of its own.
            "group_by": ["alertname", "deployment", "severity", "surge", "after_silence"],
            "group_wait": _SURGE_WAITS[severity],
            "group_interval": _SURGE_INTERVALS[severity],
        }
        for pace in (surge, {"matchers": [matcher, 'surge=""']}):
            routes.append({"group_interval": _PAGE_LOG_INTERVAL} | pace | {"receiver": PAGE_LOG, "continue": True})
            to_people.append(pace | _people(receivers, severity))
    if DEMO_DEPLOYMENT not in deployments:
        # Under Compose, real settings can follow the demo's while its alerts still fire.
        routes.append({"matchers": [f"deployment={_quoted(DEMO_DEPLOYMENT)}"], "receiver": NOBODY})
    return {
        "receiver": NOBODY,
        # Each alert is a group of its own, so none waits for another's interval or repeats it.
        "group_by": ["..."],
        "group_wait": "0s",
        "group_interval": _GROUP_INTERVAL,
        "repeat_interval": "24h",
        "routes": [*routes, *to_people],
    }


def time_intervals(receivers: dict[str, Receiver]) -> list[dict[str, Any]]:
    return [
        {"name": name, "time_intervals": [_interval(receiver.working_hours)]}
        for name, receiver in receivers.items()
        if receiver.working_hours
    ]


def _interval(working: WorkingHours) -> dict[str, Any]:
    return {
        "location": working.time_zone,
        "weekdays": [day for days in working.days for day in days.split(",")],
        "times": [dict(zip(("start_time", "end_time"), hours.split("-"), strict=True)) for hours in working.hours],
    }


def _people(receivers: dict[str, Receiver], severity: Severity) -> Route:
    """Alertmanager gives an alert that fits no child to the parent: here, the first who takes its severity."""
    takers = {
        name: {"receiver": name}
        | ({"active_time_intervals": [name]} if receiver.working_hours and severity == "warning" else {})
        for name, receiver in receivers.items()
        if severity in receiver.only.severity or not receiver.only.severity
    }
    children = [
        route | {"matchers": _matchers(receivers[name].only), "continue": True} for name, route in takers.items()
    ]
    return next(iter(takers.values()), {"receiver": NOBODY}) | {"routes": children}


def _matchers(only: Only) -> list[str]:
    patterns = {
        "team": [literal(team) for team in only.team],
        "alertname": [literal(alert) for alert in only.alert],
        "queue": [literal(queue) for queue in only.queue],
        "pool": [literal(pool) for pool in only.pool],
        "dag_id": [_glob(dag) for dag in only.dag],
        # An alert with no deployment, such as a dead bridge, concerns them all.
        "deployment": [*map(literal, only.deployment), ""] if only.deployment else [],
    }
    matchers = [f"{label}=~{_quoted('|'.join(choices))}" for label, choices in patterns.items() if choices]
    return [*matchers, 'dag_id!=""'] if only.dag else matchers


def literal(text: str) -> str:
    return re.sub(r"[\\.+*?()|\[\]{}^$]", r"\\\g<0>", text)


def _glob(pattern: str) -> str:
    """As `fnmatch` reads it, but in the syntax of Go's regular expressions."""

    def translate(part: re.Match[str]) -> str:
        if part["set"]:
            return f"[{'^' if part['negated'] else ''}{literal(part['set'])}]"
        return {"*": ".*", "?": "."}.get(part[0]) or literal(part[0])

    return re.sub(r"\[(?P<negated>!)?(?P<set>[^\]]+)\]|.", translate, pattern)


def _quoted(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)
