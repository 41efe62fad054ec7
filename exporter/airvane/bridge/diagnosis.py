"""Answers `airvane doctor`, from what the bridge keeps anyway. It does no work for a line of StatsD."""

import re
from collections import Counter
from collections.abc import Sequence

import msgspec
from aiohttp import web

from airvane.base.clock import NEVER
from airvane.base.components import DAG_PROCESSOR, SCHEDULER, TRIGGERER
from airvane.base.drops import Dropped, Drops, Reason
from airvane.base.labels import FirstLabels, has_label, label_text
from airvane.base.pacing import Pace
from airvane.base.sockets import Address
from airvane.catalog.names import Prefixes, Reading, read_name
from airvane.catalog.runs import RUN_DURATION
from airvane.catalog.tasks import OUTCOMES
from airvane.ingest.statsd.lines import Line, parse_line
from airvane.ingest.statsd.receiver import StatsdReceiver
from airvane.ingest.statsd.senders import MIXED, PLAIN, TAGGED
from airvane.ingest.statsd.values import TYPES
from airvane.model.diagnosis import PATH, DeploymentInput, Loss, Report, UnreadableTag
from airvane.model.observation import Observation
from airvane.model.run import ENDED_RUN
from airvane.model.sender import SILENT_AFTER
from airvane.settings import Settings
from airvane.settings.deadline import AfterDue, ByClock
from airvane.settings.deployments import deployment_names, statsd_prefixes
from airvane.storage.database import Records
from airvane.storage.scans import times_written
from airvane.storage.store import Store
from airvane.tracking.tracker import Tracker

_DAY = 86400.0
# A run ends within seconds of its last task. An OTLP export may bring either a minute late.
_RUN_FOLLOWS_TASK_WITHIN = 120.0
_EXAMPLES = 5
_PREFIX = re.compile(r"[\w./-]{0,100}", re.ASCII)
_MOST_PREFIX_PARTS = 8


class Diagnosis:
    def __init__(self, store: Store, statsd: StatsdReceiver, tracker: Tracker, drops: Drops) -> None:
        self.udp: Sequence[Address] = ()
        self.has_mapping = False
        self._store = store
        self._clock = store.clock
        self._statsd = statsd
        self._tracker = tracker
        self._drops = drops
        self._started = store.clock.uptime
        self._losses: dict[Reason, tuple[int, float]] = {}
        self._plugin_seen = Records(store.database, "plugin last seen", float)
        tracker.subscribers.append(self._receive)

    def configure(self, settings: Settings) -> None:
        self._settings = settings

    def tick(self) -> None:
        for reason, count in self._drops.counts.items():
            if count > self._losses.get(reason, (0, NEVER))[0]:
                self._losses[reason] = count, self._clock.uptime

    def _receive(self, observation: Observation) -> None:
        event, now = observation.event, self._clock.uptime
        if event.source == "plugin" and now - self._plugin_seen.by_key.get(event.deployment, NEVER) > _DAY:
            self._plugin_seen.put(event.deployment, now)

    def routes(self) -> list[web.RouteDef]:
        async def answer(request: web.Request) -> web.Response:
            report = await self.report(brief="brief" in request.query)
            # Hosts and names from the settings are subclasses of str.
            return web.Response(body=msgspec.json.encode(report, enc_hook=str), content_type="application/json")

        return [web.get(PATH, answer)]

    async def report(self, *, brief: bool = False) -> Report:
        """A brief one leaves out what takes a pass over every task's series."""
        settings, now = self._settings, self._clock.uptime
        self.tick()
        report = Report(
            running_for=now - self._started,
            udp=[(host, port) for host, port in self.udp],
            inputs={name: self._input(name) for name in deployment_names(settings.deployments)},
            refused_prefixes=[],
            probed_at=NEVER,
            losses=[
                Loss(reason.name.lower(), reason.value, count, now - at) for reason, (count, at) in self._losses.items()
            ],
            has_mapping=self.has_mapping,
            alerts_off=[name for name, override in settings.alerts.items() if override == "off"],
            thresholds={name: float(value) for name, value in msgspec.structs.asdict(settings.thresholds).items()},
        )
        await self._add_senders(report)
        if not brief:
            await self._add_silent_tasks(report.inputs)
            await self._add_unused_limits(report)
        return report

    async def _add_unused_limits(self, report: Report) -> None:
        dags = self._tracker.dags
        unmatched = [rule for rule in self._settings.dags if rule.deadline or rule.fresh or rule.max_duration]
        of_tasks, has_task = [rule for rule in unmatched if rule.task], dict[tuple[str, str], bool]()
        async for dag in Pace().each(list(filter(dags.is_shown, dags))):
            profile = dags.profile(dag.deployment, dag.dag_id)
            report.unreadable_tags += [
                UnreadableTag(dag.deployment, dag.dag_id, *each) for each in profile.unreadable_tags.items()
            ]
            unmatched = [rule for rule in unmatched if not rule.fits(dag.deployment, dag.dag_id)]
            if dag.listing is None and (profile.tasks or isinstance(profile.deadline, AfterDue)):
                report.limits_needing_api.append(dag.dag_id)
            if isinstance(profile.deadline, ByClock) and dag.deployment in report.inputs:
                report.inputs[dag.deployment].has_deadline_by_clock = True
            tasks = self._tracker.dependencies.of(dag.deployment, dag.dag_id).tasks
            for rule in of_tasks if tasks else ():
                if rule.task and rule.fits(dag.deployment, dag.dag_id):
                    key = rule.match, rule.task
                    has_task[key] = has_task.get(key, False) or rule.task in tasks
        report.unknown_tasks = [key for key, is_found in has_task.items() if not is_found]
        report.unmatched_rules = list(dict.fromkeys(rule.match for rule in unmatched))

    def _input(self, name: str) -> DeploymentInput:
        deployments = self._settings.deployments
        silences = {
            each: self._tracker.components.silence(name, each) for each in (SCHEDULER, DAG_PROCESSOR, TRIGGERER)
        }
        return DeploymentInput(
            prefix=next((prefix for prefix, owner in statsd_prefixes(deployments).items() if owner == name), None),
            has_url=name in deployments and deployments[name].is_polled,
            silences={component: seconds for component, seconds in silences.items() if seconds is not None},
            has_plugin=self._clock.uptime - self._plugin_seen.by_key.get(name, NEVER) < 30 * _DAY,
        )

    async def _add_senders(self, report: Report) -> None:
        """Each sender's last line says whose it is, whether or not it was taken."""
        prefixes, refused = Prefixes(self._settings), Counter[str]()
        async for sender in Pace().each(list(self._statsd.senders.values())):
            if self._clock.uptime - sender.last_seen > SILENT_AFTER:
                continue
            if not sender.previous:
                report.probed_at = max(report.probed_at, sender.last_seen)
            elif line := _parsed(sender.previous):
                owner = _owner(prefixes, line)
                if (prefix := _foreign_prefix(line, owner)) is not None:
                    refused[prefix] += 1
                elif owner and (sent := report.inputs.get(owner[0])):
                    sent.is_sending = True
                    sent.tagged_senders += sender.dialect in {TAGGED, MIXED}
                    sent.plain_senders += sender.dialect in {PLAIN, MIXED}
        report.refused_prefixes = [prefix for prefix, _ in refused.most_common(_EXAMPLES)]

    async def _add_silent_tasks(self, inputs: dict[str, DeploymentInput]) -> None:
        dags = {dag.key: dag for dag in self._tracker.dags}
        whose, deployments = FirstLabels(dags).of, FirstLabels(label_text(deployment=name) for name in inputs).of
        last_task: dict[str | None, float] = {}
        """By the labels of a DAG, and by those of a deployment."""
        async for block in Pace().each(times_written(self._store, OUTCOMES)):
            for labels, at in block:
                for key in (whose(labels), deployments(labels)) if has_label(labels, "task_id") else ():
                    last_task[key] = max(at, last_task.get(key, NEVER))
        async for key, dag in Pace().each(dags.items()):
            succeeded, failed = (self._store.written(RUN_DURATION, f'{key},state="{each}"') for each in ENDED_RUN)
            expected = max(succeeded, failed) - _RUN_FOLLOWS_TASK_WITHIN
            is_silent = max(succeeded, failed) >= self._clock.uptime - _DAY and last_task.get(key, NEVER) < expected
            if is_silent and (sent := inputs.get(dag.deployment)):
                for examples, fits in (
                    (
                        sent.dags_since_last_task,
                        last_task.get(label_text(deployment=dag.deployment), NEVER) < expected,
                    ),
                    (sent.failed_without_task, failed >= succeeded),
                ):
                    if fits and len(examples) < _EXAMPLES:
                        examples.append(dag.dag_id)


def _parsed(raw: bytes) -> Line | None:
    try:
        return parse_line(raw)
    except Dropped:
        return None


def _owner(prefixes: Prefixes, line: Line) -> tuple[str, str] | None:
    try:
        return prefixes.split(line.name)
    except Dropped:
        return None


def _foreign_prefix(line: Line, owner: tuple[str, str] | None) -> str | None:
    """What stands before one of Airflow's names, if no deployment has it. `airflow.eu` is not `airflow`."""
    if owner and _reading(owner[1], line):
        return None
    parts = line.name.split(".", _MOST_PREFIX_PARTS)
    for count in range(len(parts)):
        prefix = ".".join(parts[:count])
        reading = _reading(".".join(parts[count:]), line)
        # A user's own metric may well look like a legacy name.
        if reading and not (owner and reading.embedded) and _PREFIX.fullmatch(prefix):
            return prefix
    return None


def _reading(name: str, line: Line) -> Reading | None:
    try:
        return read_name("", name, TYPES[line.type], line.tags) if line.type in TYPES else None
    except Dropped:
        return None
