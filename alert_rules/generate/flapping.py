"""Keeps an alert about the platform open when it comes back soon after ending. The bridge does so for incidents."""

from alert_rules.generate.records import RECENTLY, Rule, firing, record_of
from alert_rules.generate.source import AlertSource
from alert_rules.generate.terms import PHRASES

CLEARED = "It has cleared, but it is flapping. Unless it comes back, it stays open until {}."
# Its last value, since the bridge may be down.
_WINDOW = f'scalar(max(last_over_time(airvane_threshold{{threshold="flapping_window"}}{RECENTLY})))'


def records(alert: AlertSource, holds: str) -> list[Rule]:
    """The value of each is the time until which it stands. `flapping` comes first, so a first end is not held."""
    each, flapping, ended = ", ".join(alert.identity), record_of(alert, "flapping"), record_of(alert, "ended")
    fired = f"{holds} offset 1s and on ({each}) {firing(alert)}"

    def for_a_window(record: str, more: str) -> Rule:
        expression = (
            f"group by ({each}) (\n  {fired}\n  {more}\n) * (time() + {_WINDOW})\n"
            f"or on ({each}) last_over_time({record}{RECENTLY}) > time()"
        )
        return {"record": record, "expr": expression}

    return [
        for_a_window(flapping, f"and on ({each}) ({ended} or {flapping})") | {"labels": {"flapping": "true"}},
        for_a_window(ended, f"unless on ({each}) {holds}"),
    ]


def expression(alert: AlertSource, holds: str) -> str:
    return f"{holds} or on ({', '.join(alert.identity)}) {record_of(alert, 'flapping')}"


def description(alert: AlertSource, own: str) -> str:
    same = ", ".join(f"{label}=%q" for label in alert.identity)
    ended = " ".join([f'"{record_of(alert, "ended")}{{{same}}}"', *(f"$labels.{label}" for label in alert.identity)])
    return (
        f"{{{{ if $labels.flapping }}}}{CLEARED.format(PHRASES['moment'])}{{{{ else }}}}{own}"
        f"{{{{ if printf {ended} | query }}}} It is flapping, so it will stay open for a while after it clears."
        "{{ end }}{{ end }}"
    )
