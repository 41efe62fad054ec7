"""The bridge itself: what it drops, loses, or cannot save or deliver."""

from collections.abc import Iterator

from airvane.base.words import counted, span
from airvane.model.diagnosis import Loss, Report
from airvane.tools.doctor.airflow import listening, prefix_fix
from airvane.tools.doctor.api import Series
from airvane.tools.doctor.dags import dag_findings
from airvane.tools.doctor.findings import DoctorFinding, broken, ok, warning

_STILL_HAPPENING = 60.0
_LIMITS = {"series_limit": "series", "custom_series_limit": "custom_series", "body_too_large": "body_bytes"}
_LOSES_REAL_DATA = ("kernel", "series_limit", "connection_limit", "sender_overflow", "unauthorized")
_FIXES = {
    "kernel": "On the bridge's machine, allow a larger buffer, and restart Airvane. If it goes on, the bridge needs "
    "more CPU:\nsudo sysctl -w net.core.rmem_max=8388608",
    "unauthorized": "Give the plugin ([airvane] token) or the OTLP exporter the write_token of airvane.yml. The plugin "
    "on another machine needs one to be set.",
    **{reason: f"Raise limits.{limit} in airvane.yml, and run `airvane reload`." for reason, limit in _LIMITS.items()},
}


def bridge_findings(report: Report, series: Series, *, explained_prefix: str | None) -> Iterator[DoctorFinding]:
    yield ok(f"It runs, and listens for StatsD on {listening(report)}.")
    for prefix in report.refused_prefixes:
        if prefix != explained_prefix:
            sent = f"the prefix {prefix!r}" if prefix else "no prefix"
            yield broken(
                f"An Airflow sends with {sent}, which no deployment has. Nothing of it counts.", prefix_fix(prefix)
            )
    for loss in report.losses:
        is_explained = loss.reason == "unknown_deployment" and report.refused_prefixes
        if loss.age <= report.thresholds["quiet_period"] and not is_explained:
            yield _lost(loss)
    yield from dag_findings(report)
    if _is_zero(series, "airvane_state_durable"):
        yield warning(
            "It cannot save its state, so a restart would forget which DAGs are failing.",
            "Free some disk, or give it a --state-dir that it may write to.",
        )
    if _is_zero(series, "airvane_settings_current"):
        yield broken("It refused the last change to its settings, and runs on the old ones.", "Its log names the line.")
    for sample in series.get("airvane_sink_failing_seconds", ()):
        yield broken(
            f"Events have not reached {sample.labels['sink']} for {span(sample.value)}. They wait in its queue.",
            "The bridge's log has the reason. Check `events.destinations` in airvane.yml.",
        )


def _lost(loss: Loss) -> DoctorFinding:
    when = f"the last {span(loss.age)} ago"
    if loss.reason == "kernel":
        text = f"The kernel dropped {counted(loss.count, 'datagram')} before the bridge could read them, {when}."
    else:
        text = f"It dropped {counted(loss.count, 'input')}, {when}, because {loss.because}."
    fix = _FIXES.get(loss.reason, "The bridge's log has an example, which shows who sends it.")
    return (broken if loss.reason in _LOSES_REAL_DATA and loss.age < _STILL_HAPPENING else warning)(text, fix)


def _is_zero(series: Series, name: str) -> bool:
    return any(sample.value == 0 for sample in series.get(name, ()))
