"""Answers `airvane doctor`, from what the bridge keeps anyway. It does no work for a line of the stream."""

import re
from collections import Counter
from collections.abc import Sequence
from contextlib import AsyncExitStack
from typing import TYPE_CHECKING

import msgspec
from aiohttp import web

from airvane.base.drops import Dropped, Reason
from airvane.base.families import Family, labels_in
from airvane.base.pacing import Pace
from airvane.base.sockets import Address
from airvane.bridge.part import Part
from airvane.catalog.names import Prefixes, Reading, read_name
from airvane.catalog.runs import RUN_DURATION
from airvane.catalog.tasks import OUTCOMES
from airvane.ingest.statsd.lines import Line, parse_line
from airvane.ingest.statsd.senders import MIXED, PLAIN, TAGGED
from airvane.ingest.statsd.values import TYPES
from airvane.model.diagnosis import PATH, Loss, Report, Stream
from airvane.model.event import Event
from airvane.model.sender import SILENT_AFTER
from airvane.settings.deployments import statsd_prefixes
from airvane.storage.database import Records
from airvane.storage.store import NEVER
from airvane.tracking.components import DAG_PROCESSOR, SCHEDULER, TRIGGERER

if TYPE_CHECKING:
    from airvane.bridge.core import Core

_DAY = 86400.0
# A run ends within seconds of its last task. An OTLP export may bring either a minute late.
_RUN_FOLLOWS_TASK_WITHIN = 120.0
_EXAMPLES = 5
_PREFIX = re.compile(r"[\w./-]{0,100}", re.ASCII)
_MOST_PREFIX_PARTS = 8


class Diagnosis(Part):
    def __init__(self, core: Core) -> None:
        self.udp: Sequence[Address] = ()
        self._core = core
        self._started = core.clock.uptime
        self._losses: dict[Reason, tuple[int, float]] = {}
        self._plugin_heard = Records(core.store.database, "plugin heard", float)

    def tick(self, seconds: float) -> None:  # noqa: ARG002
        for reason, count in self._core.drops.counts.items():
            if count > self._losses.get(reason, (0, NEVER))[0]:
                self._losses[reason] = count, self._core.clock.uptime

    def hear(self, event: Event) -> None:
        now = self._core.clock.uptime
        if event.source == "plugin" and now - self._plugin_heard.by_key.get(event.deployment, NEVER) > _DAY:
            self._plugin_heard.put(event.deployment, now)

    async def start(self, application: web.Application, stack: AsyncExitStack) -> None:  # noqa: ARG002
        async def answer(request: web.Request) -> web.Response:
            report = await self.report(brief="brief" in request.query)
            # Hosts and names from the settings are subclasses of str.
            return web.Response(body=msgspec.json.encode(report, enc_hook=str), content_type="application/json")

        application.router.add_get(PATH, answer)

    async def report(self, *, brief: bool = False) -> Report:
        """A brief one leaves out what takes a pass over every task's series."""
        core, settings, now = self._core, self._core.settings, self._core.clock.uptime
        self.tick(0)
        report = Report(
            running_for=now - self._started,
            udp=[(host, port) for host, port in self.udp],
            streams={name: self._stream(name) for name in core.deployments},
            refused_prefixes=[],
            probed_at=NEVER,
            losses=[
                Loss(reason.name.lower(), reason.value, count, now - at) for reason, (count, at) in self._losses.items()
            ],
            has_mapping=core.mapped is not None,
            alerts_off=[name for name, override in settings.alerts.items() if override == "off"],
            thresholds={name: float(value) for name, value in msgspec.structs.asdict(settings.thresholds).items()},
        )
        await self._add_senders(report)
        if not brief:
            await self._add_silent_tasks(report.streams)
        return report

    def _stream(self, name: str) -> Stream:
        core, deployments = self._core, self._core.settings.deployments
        silences = {each: core.components.silence(name, each) for each in (SCHEDULER, DAG_PROCESSOR, TRIGGERER)}
        return Stream(
            prefix=next((prefix for prefix, owner in statsd_prefixes(deployments).items() if owner == name), None),
            has_url=name in deployments and deployments[name].url is not None,
            silences={component: seconds for component, seconds in silences.items() if seconds is not None},
            plugin_heard=core.clock.uptime - self._plugin_heard.by_key.get(name, NEVER) < 30 * _DAY,
        )

    async def _add_senders(self, report: Report) -> None:
        """Each sender's last line says whose it is, whether or not it was taken."""
        prefixes, refused = Prefixes(self._core.settings), Counter[str]()
        async for sender in Pace().each(list(self._core.statsd.senders.values())):
            if self._core.clock.uptime - sender.last_seen > SILENT_AFTER:
                continue
            if not sender.previous:
                report.probed_at = max(report.probed_at, sender.last_seen)
            elif line := _parsed(sender.previous):
                owner = _owner(prefixes, line)
                if (prefix := _foreign_prefix(line, owner)) is not None:
                    refused[prefix] += 1
                elif owner and (stream := report.streams.get(owner[0])):
                    stream.is_sending = True
                    stream.tagged_senders += sender.dialect in {TAGGED, MIXED}
                    stream.plain_senders += sender.dialect in {PLAIN, MIXED}
        report.refused_prefixes = [prefix for prefix, _ in refused.most_common(_EXAMPLES)]

    async def _add_silent_tasks(self, streams: dict[str, Stream]) -> None:
        tasks = await self._last_written(OUTCOMES, ',task_id="')
        runs = await self._last_written(RUN_DURATION, ',state="')
        failures = await self._last_written(RUN_DURATION, ',state="failed"')
        last_task: dict[str, float] = {}
        async for dag, at in Pace().each(tasks.items()):
            deployment = dag.partition(',dag_id="')[0]
            last_task[deployment] = max(at, last_task.get(deployment, NEVER))
        since = self._core.clock.uptime - _DAY
        async for dag, ended in Pace().each(runs.items()):
            expected = ended - _RUN_FOLLOWS_TASK_WITHIN
            if ended < since or tasks.get(dag, NEVER) >= expected:
                continue
            labels = labels_in(dag)
            if stream := streams.get(labels["deployment"]):
                for examples, fits in (
                    (stream.dags_since_last_task, last_task.get(dag.partition(',dag_id="')[0], NEVER) < expected),
                    (stream.failed_without_task, failures.get(dag) == ended),
                ):
                    if fits and len(examples) < _EXAMPLES:
                        examples.append(labels.get("dag_id", ""))

    async def _last_written(self, family: Family, label: str) -> dict[str, float]:
        """Of the series that have this label, by the labels before it."""
        store, latest = self._core.store, dict[str, float]()
        async for block in Pace().each(list(store.table(family).blocks.values())):
            for row, labels in enumerate(block.labels):
                key, found, _ = (labels or "").partition(label)
                if found and (at := store.cells.view[block.start + row * family.stride]) > latest.get(key, NEVER):
                    latest[key] = at
        return latest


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
