"""Each source file gives a rule file and a test file of the same name. All together give the tables in the docs."""

from pathlib import Path

import msgspec

from airvane.base.yaml_text import dumped
from airvane.stack.paging.coverage import COVERAGE_FILE
from alert_rules.generate.cases import LONG_OUTAGE, SHORT_OUTAGE, STEP, tests_of
from alert_rules.generate.manual import with_tables
from alert_rules.generate.rules import rules_of
from alert_rules.generate.source import AlertSource

FOLDER = Path(__file__).parents[1]
MANUAL = "../docs/alerts.md"


def subjects() -> dict[str, list[AlertSource]]:
    paths = sorted((FOLDER / "source").glob("*.yml"))
    return {path.stem: msgspec.yaml.decode(path.read_bytes(), type=list[AlertSource]) for path in paths}


def generated_files() -> dict[str, str]:
    """By their path from `FOLDER`."""
    files = {}
    sources = subjects()
    by_name = {alert.alert: alert for alerts in sources.values() for alert in alerts}
    for subject, alerts in sources.items():
        rules = [rule for alert in alerts for rule in rules_of(alert, by_name)]
        group = {"name": f"airvane-{subject}", "interval": f"{STEP}s", "rules": rules}
        files[f"{subject}.yml"] = _text(subject, {"groups": [group]})
        outages = [LONG_OUTAGE, *[SHORT_OUTAGE] * (len(alerts) - 1)]
        tests = [test for alert, outage in zip(alerts, outages, strict=True) for test in tests_of(alert, outage)]
        content = {"rule_files": [f"../{subject}.yml"], "evaluation_interval": f"{STEP}s", "tests": tests}
        files[f"tests/{subject}.yml"] = _text(subject, content)
    coverage = [f'  "{name}": {msgspec.json.encode(alert.coverage).decode()}' for name, alert in by_name.items()]
    files[COVERAGE_FILE.name] = "{\n" + ",\n".join(coverage) + "\n}\n"
    files[MANUAL] = with_tables((FOLDER / MANUAL).read_text(encoding="utf-8"), list(by_name.values()))
    return files


def _text(subject: str, content: object) -> str:
    header = f"# Generated from alert_rules/source/{subject}.yml by `python -m alert_rules.generate`.\n"
    return header + dumped(content)
