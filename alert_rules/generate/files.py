"""Each source file gives a rule file and a test file of the same name. All together give the tables in the docs."""

from pathlib import Path
from typing import Any

import msgspec

from airvane.base.yaml_text import dumped
from airvane.detectors.alerts import ALERTS
from airvane.stack.paging.coverage import COVERAGE_FILE
from alert_rules.generate import incidents
from alert_rules.generate.cases import LONG_OUTAGE, SHORT_OUTAGE, tests_of
from alert_rules.generate.manual import with_tables
from alert_rules.generate.records import STEP
from alert_rules.generate.rules import rules_of
from alert_rules.generate.source import AlertSource

FOLDER = Path(__file__).parents[1]
MANUAL = "../docs/alerts.md"


def subjects() -> dict[str, list[AlertSource]]:
    paths = sorted((FOLDER / "source").glob("*.yml"))
    return {path.stem: msgspec.yaml.decode(path.read_bytes(), type=list[AlertSource]) for path in paths}


def every_alert() -> dict[str, AlertSource]:
    alerts = [*map(incidents.source_of, ALERTS.values()), *(alert for some in subjects().values() for alert in some)]
    return {alert.alert: alert for alert in alerts}


def generated_files() -> dict[str, str]:
    """By their path from `FOLDER`."""
    by_name, groups = every_alert(), incidents.groups()
    files = _pair("dags", "exporter/airvane/detectors/alerts.py", groups, incidents.tests())
    sources = subjects()
    causes = {cause for alerts in sources.values() for alert in alerts for cause in alert.caused_by}
    for subject, alerts in sources.items():
        # Groups are evaluated in no fixed order, so a cause in another may be one evaluation behind.
        waiting = {alert.alert for alert in alerts if set(alert.caused_by) - {each.alert for each in alerts}}
        rules = [
            rule
            for alert in alerts
            for rule in rules_of(alert, is_a_cause=alert.alert in causes, waits=alert.alert in waiting)
        ]
        group = {"name": f"airvane-{subject}", "interval": f"{STEP}s", "rules": rules}
        outages = [LONG_OUTAGE, *[SHORT_OUTAGE] * (len(alerts) - 1)]
        tests = [
            test
            for alert, outage in zip(alerts, outages, strict=True)
            for test in tests_of(alert, outage, waits=alert.alert in waiting)
        ]
        files |= _pair(subject, f"alert_rules/source/{subject}.yml", [group], tests)
    coverage = [f'  "{name}": {msgspec.json.encode(alert.coverage).decode()}' for name, alert in by_name.items()]
    files[COVERAGE_FILE.name] = "{\n" + ",\n".join(coverage) + "\n}\n"
    files[MANUAL] = with_tables((FOLDER / MANUAL).read_text(encoding="utf-8"), list(by_name.values()))
    return files


def _pair(subject: str, source: str, groups: list[dict[str, Any]], tests: list[dict[str, Any]]) -> dict[str, str]:
    header = f"# Generated from {source} by `python -m alert_rules.generate`.\n"
    testing = {
        "rule_files": [f"../{subject}.yml"],
        "evaluation_interval": f"{STEP}s",
        "group_eval_order": [group["name"] for group in groups],
        "tests": tests,
    }
    return {f"{subject}.yml": header + dumped({"groups": groups}), f"tests/{subject}.yml": header + dumped(testing)}
