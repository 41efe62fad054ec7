"""The promtool tests of one alert."""

import json
import re
from datetime import UTC, datetime
from typing import Any
from urllib.parse import quote, urlencode

import msgspec
from msgspec.structs import replace

from airvane.settings.thresholds import Thresholds
from airvane.stack.paging.rules import DEFAULT_LINKS
from alert_rules.generate.flapping import CLEARED
from alert_rules.generate.links import VARIABLES
from alert_rules.generate.records import STEP, record_of
from alert_rules.generate.rules import RELEARNING, cause_record, ending, shown_details
from alert_rules.generate.source import AlertSource, Case

Test = dict[str, Any]

# Longer than the five minutes for which Prometheus remembers a series by itself. One alert a file has it.
LONG_OUTAGE = 360
SHORT_OUTAGE = 15


def tests_of(alert: AlertSource, outage: int, *, waits: bool) -> list[Test]:
    if waits:
        alert = replace(alert, tests=[_a_step_later(case) for case in alert.tests])
    return [_test(alert, case) for case in cases_of(alert, outage)]


def _a_step_later(case: Case) -> Case:
    """For a rule that waits one evaluation: the scrape at which the case first fires comes twice."""
    if not case.firing_at:
        return case
    first = min(case.firing_at)

    def later(seconds: list[int]) -> list[int]:
        return [second + STEP * (second >= first) for second in seconds]

    series = {name: _with_one_twice(values, first // STEP) for name, values in case.series.items()}
    return replace(case, series=series, quiet_at=later(case.quiet_at), firing_at=later(case.firing_at))


def _with_one_twice(values: str, place: int) -> str:
    samples = []
    for part in values.split():
        start, _, step = part.partition("x")[0].partition("+")
        samples += [f"{float(start) + float(step) * n:g}" if step else start for n in range(_count(part))]
    return " ".join(samples[: place + 1] + samples[place:])


def cases_of(alert: AlertSource, outage: int = SHORT_OUTAGE) -> list[Case]:
    first = alert.tests[0]
    cases = [replace(case, labels=case.labels or first.labels) for case in alert.tests]
    if not alert.held:
        return cases
    samples = max(map(_count, first.series.values()))
    end = samples * STEP
    ended = replace(first, series={name: f"{values} stale" for name, values in first.series.items()}, says=None)
    outage_times = {"quiet_at": [], "firing_at": [end, end + outage]}
    return [
        *cases,
        replace(ended, name=f"resolves {alert.ends}", quiet_at=[end]),
        replace(ended, name="holds while the bridge is down", bridge=f"1x{samples - 1} stale", **outage_times),
        *(_after_a_loss(alert, ended, samples) if "deployment" in alert.each else []),
        *(_during(cause, first, samples) for cause in alert.caused_by),
        *([_after_a_restart(alert, first)] if alert.details else []),
        *([] if alert.lasting else [_flapping(ended, end)]),
    ]


def _flapping(ended: Case, end: int) -> Case:
    second_end, window = 2 * end + STEP, 2 * end
    return replace(
        ended,
        name="resolves at once, but stays open for `flapping_window` after it has come back",
        series={name: f"{values} {values}" for name, values in ended.series.items()},
        thresholds=ended.thresholds | {"flapping_window": window},
        firing_at=[end - STEP, second_end - STEP, second_end, second_end + window - STEP],
        quiet_at=[end, second_end + window],
        says=CLEARED.format(f"{datetime.fromtimestamp(second_end + window, UTC):%Y-%m-%d %H:%M} UTC"),
    )


def _after_a_loss(alert: AlertSource, ended: Case, samples: int) -> list[Case]:
    """The bridge comes back without the series that raised the alert."""
    end = samples * STEP

    def case(name: str, part: str, more: dict[str, str], quiet_at: list[int]) -> Case:
        lost = {f'airvane_state_lost_seconds{{part="{part}"}}': f"_x{samples} 1 {RELEARNING} {RELEARNING}"}
        firing_at = [second for second in (end, end + STEP) if second not in quiet_at]
        return replace(ended, name=name, series=ended.series | lost | more, firing_at=firing_at, quiet_at=quiet_at)

    cases = [case("holds for half an hour after a loss of values", "values", {}, [end + STEP])]
    if alert.ended_by:
        name, _, matchers = alert.ended_by.partition("{")
        same = {label: value for label, value in (ended.labels or {}).items() if label == "deployment"}
        news = {f"{name}{selector(same)[:-1]},{matchers}": f"_x{samples + 2} {end + 2 * STEP}"}
        cases.append(case("holds after a loss of records until good news comes", "records", news, [end + 2 * STEP]))
    return cases


def _after_a_restart(alert: AlertSource, fires: Case) -> Case:
    """Nothing marks what Prometheus recorded before its restart as stale."""
    same = {name: value for name, value in (fires.labels or {}).items() if name in alert.each}
    left_over = record_of(alert, "condition") + selector(same | {alert.details[0]: "before"})
    return replace(
        fires,
        name="fires when a restart of Prometheus leaves its record with other details",
        series=fires.series | {left_over: "1"},
        quiet_at=[],
        says=None,
    )


def _during(cause: str, fires: Case, samples: int) -> Case:
    same = {name: value for name, value in (fires.labels or {}).items() if name == "deployment"}
    firing = cause_record(cause) + selector({"alertname": cause} | same)
    return replace(
        fires,
        name=f"stays quiet during {cause}",
        series=fires.series | {firing: f"1x{samples}"},
        quiet_at=fires.firing_at,
        firing_at=[],
        says=None,
    )


def _count(values: str) -> int:
    """`1x3` is four samples, but `_x3` is three gaps."""
    parts = (value.partition("x") for value in values.split())
    return sum(int(times or 0) + (not times or first != "_") for first, _, times in parts)


def _test(alert: AlertSource, case: Case) -> Test:
    scrapes = case.bridge or f"1x{max(case.quiet_at + case.firing_at) // STEP}"
    thresholds = msgspec.structs.asdict(Thresholds()) | case.thresholds
    named = re.findall(r"\$(\w+)", alert.when)
    read = {"flapping_window", *case.thresholds, *thresholds.keys() & named}
    series = case.series | {
        f'airvane_threshold{{threshold="{name}"}}': re.sub(r"(?<!\S)1(?!\d)", f"{thresholds[name]:g}", scrapes)
        for name in sorted(read)
    }
    test: Test = {
        "name": f"{alert.alert} {case.name}",
        "interval": f"{STEP}s",
        "input_series": [{"series": name, "values": values} for name, values in series.items()],
        "promql_expr_test": [_check(alert, case, second) for second in sorted(case.quiet_at + case.firing_at)],
    }
    if case.says:
        expected = {"exp_labels": case.labels, "exp_annotations": _annotations(alert, case)}
        test["alert_rule_test"] = [
            {"eval_time": f"{case.firing_at[-1]}s", "alertname": alert.alert, "exp_alerts": [expected]}
        ]
    return test


def _check(alert: AlertSource, case: Case, second: int) -> Test:
    firing = f'ALERTS{{alertname="{alert.alert}", alertstate="firing"}}'
    check: Test = {"expr": firing, "eval_time": f"{second}s", "exp_samples": []}
    if second in case.firing_at:
        labels = selector({"alertname": alert.alert, "alertstate": "firing"} | (case.labels or {}))
        check["exp_samples"] = [{"labels": f"ALERTS{labels}", "value": 1}]
    elif all(second < fired for fired in case.firing_at):
        check["expr"] = f"count_over_time({firing}[1d])"
    return check


def _annotations(alert: AlertSource, case: Case) -> dict[str, str | None]:
    labels = case.labels or {}
    choices = {
        f"var-{VARIABLES[label]}": labels[label] for label in VARIABLES if label in alert.each and label in labels
    }
    incident = urlencode({"alertname": alert.alert} | {label: labels.get(label, "") for label in alert.each})
    dashboard = f"{DEFAULT_LINKS.dashboards}/d/airvane-{alert.dashboard}?{urlencode(choices, quote_via=quote)}"
    return {
        "summary": alert.summary,
        "description": case.says,
        **dict.fromkeys(shown_details(alert), ""),
        **ending(alert),
        **case.annotations,
        "dashboard_url": dashboard.removesuffix("?"),
        "runbook_url": f"{DEFAULT_LINKS.viewer}/runbooks/{alert.alert}",
        "silence_url": f"{DEFAULT_LINKS.viewer}/incidents/latest?{incident}",
    }


def selector(labels: dict[str, str]) -> str:
    return "{" + ",".join(f"{name}={json.dumps(value, ensure_ascii=False)}" for name, value in labels.items()) + "}"
