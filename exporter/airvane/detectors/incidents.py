"""The life of each incident about a DAG: when it opens, how severe it is, whether it flaps, and why it ends.

The detectors say each second what they find. Prometheus gets the result as one series, and keeps no state about it.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import cast, get_args

import msgspec

from airvane.base.families import Derived
from airvane.base.labels import label_text
from airvane.base.words import span
from airvane.detectors.alerts import ALERTS
from airvane.detectors.conditions import gauge
from airvane.detectors.detector import Detector
from airvane.detectors.endings import Endings
from airvane.detectors.outages import AFTERMATH, Outages
from airvane.detectors.surges import WINDOW, Surges
from airvane.model.incident import Alert, Ending, Finding, Incident, Severity
from airvane.model.profile import PROFILE
from airvane.model.recent_runs import METRICS_MARGIN
from airvane.settings import Settings
from airvane.settings.alerts import AlertName
from airvane.storage.database import Records
from airvane.storage.store import Store
from airvane.tracking.dags import Dags

IDENTITY = ("alertname", "deployment", *PROFILE, "check", "severity", "surge")
WORDING = ("summary", "description", "ended", "recovered", "runbook")
INCIDENT = gauge(
    "airflow_incident",
    "For each open incident about a DAG: when its labels last changed. The alert of that name fires while it exists.",
    *(label for label in IDENTITY if label != "deployment"),
    *WORDING,
    *dict.fromkeys(detail for alert in ALERTS.values() for detail in alert.details),
)

_SEVERITIES = get_args(Severity)
# Scrapes must show an ending for this long, since Alertmanager's last message says what the rule last said.
_ENDING_SHOWN_FOR = 4.0
_ENDING_SHOWN_IN_A_SURGE_FOR = 12.0
_ENDING_AWAITS_USER_FOR = 30.0
# Alertmanager sends nothing for an alert that ends while its surge's first message waits.
_OPEN_IN_A_SURGE_FOR = 90.0
# Each new wording is a new series, so one that holds a growing age is soon renewed only now and then.
_REWORDED_AT_ONCE_FOR = 60.0
_REWORDED_EVERY = 300.0
# An open incident whose finding stays the same is still looked at this often, since time alone can reword it.
_LOOK_AGAIN_EVERY = 10.0
_KEPT_FOR = 86400.0


class Incidents(Detector):
    def __init__(self, store: Store, dags: Dags, outages: Outages, endings: Endings) -> None:
        self._clock = store.clock
        self._dags = dags
        self._outages = outages
        self._endings = endings
        self._surges = Surges(store.database, store.clock)
        self._records = Records(store.database, "incidents", Incident)
        self._live = {key: each for key, each in self._records.by_key.items() if _is_live(each)}
        self._earlier: dict[str, Incident] = {}
        """The ended ones whose place another has taken that may never open."""
        self._texts: dict[str, str] = {}
        self._scraped: dict[str, list[float]] = {}
        """For each that fires: the first and the latest scrape that showed it as it is now."""
        self._followed: dict[str, Finding] = {}
        """For each that is open: the finding that it is up to date with."""
        self._has_prometheus = False
        self._is_first_look = True
        self._look_again_at = self._sweep_at = 0.0
        self.derived = [Derived(INCIDENT, self._samples)]

    def configure(self, settings: Settings) -> None:
        super().configure(settings)
        self._off = {name for name, severity in settings.alerts.items() if severity == "off"}
        self._followed = {}

    def __iter__(self) -> Iterator[Incident]:
        """Those that have ended too, for a day or until they come back."""
        return iter(list(self._records.by_key.values()))

    def open_incident(self, alert: Alert, deployment: str, dag_id: str) -> Incident | None:
        """Unless it pages nobody."""
        incident = self._live.get(_key(alert.name, deployment, dag_id))
        return incident if incident and incident.state == "open" and incident.severity != "info" else None

    def sent_incident(self, alert: Alert, deployment: str, dag_id: str) -> Incident | None:
        """One that is open, or that a person has closed while its trouble lasts."""
        incident = self._live.get(_key(alert.name, deployment, dag_id))
        return incident if incident and incident.dismissed else self.open_incident(alert, deployment, dag_id)

    def note_scrape(self, *, by_prometheus: bool) -> None:
        """What `airvane status` or a person reads pages nobody. It counts only where no scraper says what it is."""
        self._has_prometheus |= by_prometheus
        if by_prometheus or not self._has_prometheus:
            for key, incident in self._live.items():
                if incident.is_firing:
                    self._scraped.setdefault(key, [self._clock.uptime] * 2)[1] = self._clock.uptime

    def close(self, alert: str, deployment: str, dag_id: str, check: str = "", *, reason: str) -> bool:
        """For one that can never end by itself. It opens again when it next happens. False if it is not open."""
        key = _key(alert, deployment, dag_id, check)
        if (incident := self._live.get(key)) is None or incident.state != "open":
            return False
        self._dismiss(key, incident, reason)
        return True

    def update(self, findings: Iterable[Finding]) -> Iterator[None]:
        """Each second, with all that is wrong now. Of two findings of one incident, the earlier words it."""
        if self._clock.uptime >= self._look_again_at:
            self._followed, self._look_again_at = {}, self._clock.uptime + _LOOK_AGAIN_EVERY
        found = set()
        for finding in findings:
            key = _key(finding.alert.name, finding.deployment, finding.dag_id, finding.check)
            if key not in found and self._counts(finding):
                found.add(key)
                if finding != self._followed.get(key):
                    self._follow(key, finding)
                    if self._live[key].state == "open":
                        self._followed[key] = finding
            yield
        self._is_first_look = False
        for key, incident in list(self._live.items()):
            if key not in found or incident.dismissed:
                self._wind_down(key, incident, is_found=key in found)
                yield
        yield from self._open_the_ready()
        self._forget_the_old()

    def _counts(self, finding: Finding) -> bool:
        alert, dag = finding.alert, self._dags.get(finding.deployment, finding.dag_id)
        if finding.deployment not in self.deployments or alert.name in self._off:
            return False
        if dag is None or dag.active or alert.while_inactive:
            return True
        # No person has decided anything about a DAG that paused itself.
        return alert.awaits_success and dag.paused_itself and not dag.removed

    def _follow(self, key: str, finding: Finding) -> None:
        incident, now = self._records.by_key.get(key), self._clock.uptime
        happened_again = incident is not None and _happened_again(incident, finding, self._clock.wall)
        if incident and incident.dismissed and _is_live(incident) and not (happened_again and not incident.is_firing):
            return
        if incident and incident.is_firing and (change := self._change_of_labels(incident, finding)):
            self._replace(key, incident, change)
            incident = self._new(finding, flapping=incident.flapping)
        elif incident is None or incident.state == "ended":
            recovered_at = incident.recovered_at if incident else None
            is_back = recovered_at is not None and now - recovered_at <= self._flapping_window(finding)
            if incident and not incident.dismissed:
                self._earlier[key] = incident
            incident = self._new(finding, flapping=is_back)
        before = msgspec.structs.replace(incident) if self._live.get(key) is incident else None
        if incident.state == "ending":
            # Without a new event, it was only out of sight for a moment.
            incident.state, incident.ending, incident.flapping = "open", None, incident.flapping or happened_again
        if not incident.is_firing:
            self._prepare(incident, finding, happened_again=happened_again)
        if happened_again:
            incident.at, incident.last_seen = finding.at, now
        elif finding.at is None:
            incident.at = None
        incident.is_found, incident.since = True, min(incident.since, finding.since or incident.since)
        self._word(incident, finding)
        if incident != before:
            self._save(key, incident)

    def _new(self, finding: Finding, *, flapping: bool) -> Incident:
        wall, now = self._clock.wall, self._clock.uptime
        since = finding.since or wall
        return Incident(
            alert=finding.alert.name,
            deployment=finding.deployment,
            dag_id=finding.dag_id,
            check=finding.check,
            state="waiting",
            severity="info",
            since=since,
            at=finding.at,
            flapping=flapping,
            # What the stored state already held, as after an upgrade, did not all begin just now.
            found_at=now - (wall - since) * self._is_first_look,
            was_new=self._is_first_look or wall - since <= WINDOW,
            last_seen=now,
        )

    def _prepare(self, incident: Incident, finding: Finding, *, happened_again: bool) -> None:
        """For one that has not opened."""
        incident.team, incident.impact = self._owner(finding)
        incident.severity = self.severity_of(finding)
        if finding.covered or self._has_a_cause(finding, incident.severity):
            incident.state = "held"
        elif incident.state == "held" and (happened_again or not (finding.alert.on_events and finding.at)):
            incident.state, incident.found_at = "waiting", self._clock.uptime
        if incident.state == "waiting" and finding.ready:
            incident.state = "ready"

    def _has_a_cause(self, finding: Finding, severity: Severity) -> bool:
        """A cause holds back only what is no more severe than itself."""

        def severity_of(alert: str) -> Severity:
            cause = self._records.by_key.get(_key(alert, finding.deployment, finding.dag_id))
            if cause is None or cause.state == "held":
                return self._outages.severity_lately(finding.deployment, alert)
            return (
                cause.severity
                if cause.state != "ended" or self._clock.uptime - cause.changed_at <= AFTERMATH
                else "info"
            )

        return any(severity_of(alert) in {"critical", severity} - {"info"} for alert in finding.alert.caused_by)

    def _flapping_window(self, of: Finding | Incident) -> float:
        return self._dags.profile(of.deployment, of.dag_id).thresholds.flapping_window

    def _owner(self, finding: Finding) -> tuple[str | None, str | None]:
        if not finding.dag_id:
            return None, None
        profile = self._dags.pinned_profile(finding.deployment, finding.dag_id)
        return profile.team, profile.impact

    def severity_of(self, finding: Finding) -> Severity:
        chosen = self.settings.alerts.get(AlertName(finding.alert.name)) or finding.details.get("notice_severity")
        by_impact = "critical" if self._owner(finding)[1] == "critical" else "warning"
        return cast("Severity", chosen or finding.alert.severity.replace("by impact", by_impact))

    def _change_of_labels(self, incident: Incident, finding: Finding) -> str | None:
        """To Alertmanager, other labels are another alert. So a severity falls only when the settings say so."""
        if self._owner(finding) != (incident.team, incident.impact):
            return "The DAG's team or impact has changed, so a new alert takes its place."
        severity = self.severity_of(finding)
        rise = _SEVERITIES.index(severity) - _SEVERITIES.index(incident.severity)
        if rise > 0 or (rise and incident.alert in self.settings.alerts):
            return f"It is now of severity {severity}, so a new alert takes its place."
        return None

    def _replace(self, key: str, incident: Incident, reason: str) -> None:
        self._dismiss(f"{key} {incident.opened}", incident, reason)

    def _dismiss(self, key: str, incident: Incident, reason: str) -> None:
        incident.state, incident.dismissed = "ending", True
        incident.ending = Ending(reason, recovered=False, is_final=True)
        self._save(key, incident)

    def _word(self, incident: Incident, finding: Finding) -> None:
        details = {name: text for name in finding.alert.details if (text := finding.details.get(name))}
        if summary := finding.details.get("notice_summary"):
            details["summary"] = summary
        now = self._clock.uptime
        is_young = not incident.is_firing or now - incident.opened_at < _REWORDED_AT_ONCE_FOR
        if is_young or details != incident.details or now - incident.changed_at >= _REWORDED_EVERY:
            incident.description, incident.details = finding.description, details

    def _wind_down(self, key: str, incident: Incident, *, is_found: bool) -> None:
        if incident.state in {"held", "waiting"}:
            del self._live[key]
            self._records.delete(key)
            if earlier := self._earlier.pop(key, None):
                self._save(key, earlier)
            return
        now, before = self._clock.uptime, msgspec.structs.replace(incident)
        if incident.is_found and not is_found:
            incident.is_found, incident.recovered_at = False, None if incident.dismissed else now
            incident.last_seen = now if incident.at is None else incident.last_seen
        is_settled = incident.ending and incident.ending.is_final and not incident.ending.awaits_user
        if incident.is_firing and not is_settled:
            ending = self._endings.of(incident, self.settings)
            if ending.is_final:
                incident.recovered_at = None
            if ending.is_final or not incident.flapping or now - incident.last_seen >= self._flapping_window(incident):
                incident.state, incident.ending = "ending", ending
        if incident == before and incident.is_firing and self._was_delivered(key, incident):
            incident.state, incident.ended = "ended", self._clock.wall
        if incident != before:
            self._save(key, incident)

    def _was_delivered(self, key: str, incident: Incident) -> bool:
        """However soon it ended, it stays until Prometheus has seen it, or has been away for a day."""
        if incident.ending is None or key not in self._scraped:
            return incident.ending is not None and self._clock.uptime - incident.changed_at > _KEPT_FOR
        first, latest = self._scraped[key]
        least = _ENDING_SHOWN_IN_A_SURGE_FOR if incident.surge else _ENDING_SHOWN_FOR
        if incident.surge and incident.opened_at > first - _OPEN_IN_A_SURGE_FOR:
            least = _OPEN_IN_A_SURGE_FOR
        return latest - first >= max(least, _ENDING_AWAITS_USER_FOR * incident.ending.awaits_user)

    def _open_the_ready(self) -> Iterator[None]:
        alike: dict[tuple[str, str], list[Incident]] = defaultdict(list)
        ready = {(each.alert, each.deployment) for each in self._live.values() if each.state == "ready"}
        for each in self._records.by_key.values() if ready else ():
            if (each.alert, each.deployment) in ready and each.state != "held":
                alike[each.alert, each.deployment].append(each)
        for incidents in alike.values():
            for incident in self._surges.admit(incidents, self.thresholds.surge_dags):
                incident.state, incident.opened, incident.opened_at = "open", self._clock.wall, self._clock.uptime
                self._save(_key(incident.alert, incident.deployment, incident.dag_id, incident.check), incident)
                yield

    def _forget_the_old(self) -> None:
        if (now := self._clock.uptime) >= self._sweep_at:
            self._sweep_at, oldest = now + 3600, now - max(_KEPT_FOR, self.thresholds.flapping_window)
            for key, each in list(self._records.by_key.items()):
                if each.state == "ended" and each.changed_at < oldest and key not in self._live:
                    self._records.delete(key)

    def _save(self, key: str, incident: Incident) -> None:
        self._followed.pop(key, None)
        text = self._text(incident) if incident.is_firing else None
        if text != self._texts.get(key):
            # It grows even if the clock is set back, since the rules take the greatest for the latest wording.
            incident.changed, incident.changed_at = max(self._clock.wall, incident.changed + 1), self._clock.uptime
            self._texts.pop(key, None)
            self._scraped.pop(key, None)
        if text:
            self._texts[key] = text
            self._earlier.pop(key, None)
        self._records.put(key, incident)
        if _is_live(incident):
            self._live[key] = incident
        else:
            self._live.pop(key, None)

    def _text(self, incident: Incident) -> str:
        description, ending = incident.description, incident.ending
        if incident.flapping:
            window = span(self._flapping_window(incident))
            description += f" It is flapping, so it stays open until it has not happened for {window}."
        return label_text(
            alertname=incident.alert,
            **{name: getattr(incident, name) for name in IDENTITY[1:]},
            description=description,
            ended=ending and ending.reason,
            recovered="true" if ending and ending.recovered else None,
            runbook=self._dags.profile(incident.deployment, incident.dag_id).runbook if incident.dag_id else None,
            **incident.details,
        )

    def _samples(self) -> Iterator[tuple[str, float]]:
        for key, incident in list(self._live.items()):
            if incident.is_firing:
                yield self._texts.get(key) or self._texts.setdefault(key, self._text(incident)), incident.changed


def _key(alert: str, deployment: str, dag_id: str, check: str = "") -> str:
    return repr((alert, deployment, dag_id, check))


def _is_live(incident: Incident) -> bool:
    """One that a person closed is followed until its trouble goes, so that it does not open again at once."""
    return incident.state != "ended" or incident.is_found


def _happened_again(incident: Incident, finding: Finding, now: float) -> bool:
    """Two sources time one event a little differently. One in the future is from before the clock was set back."""
    before = incident.at or 0.0
    return finding.at is not None and (finding.at > before + METRICS_MARGIN or before > now + METRICS_MARGIN)
