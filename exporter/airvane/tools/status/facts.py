"""What the running bridge and Prometheus say."""

from contextlib import suppress
from dataclasses import dataclass, field

import aiohttp
from prometheus_client.samples import Sample

from airvane.base.errors import UserError
from airvane.clients.alertmanager import Alertmanager, RoutedAlert, Silence
from airvane.clients.bridge import BridgeClient
from airvane.clients.prometheus import Prometheus, QueryFailed, RuleAlert
from airvane.clients.server import NoAnswer
from airvane.model.triage import Background
from airvane.stack.paging.silences import Silencer, worth_listing

CANNOT_TELL = 3
_TIMEOUT = aiohttp.ClientTimeout(total=10)


class CannotTell(UserError):
    exit_code = CANNOT_TELL


@dataclass
class Facts:
    series: dict[str, list[Sample]]
    backgrounds: dict[str, Background]
    alerts: list[RuleAlert] | None
    """None if Prometheus did not answer."""
    silences: list[Silence] = field(default_factory=list)
    silenced: list[RoutedAlert] = field(default_factory=list)


async def gather_facts(bridge_url: str, prometheus_url: str, alertmanager_url: str) -> Facts:
    async with aiohttp.ClientSession(timeout=_TIMEOUT) as session:
        bridge = BridgeClient(session, bridge_url)
        try:
            backgrounds = await bridge.get("/-/triage", dict[str, Background])
            series = await bridge.fast_series()
        except NoAnswer, ValueError:
            raise CannotTell(
                f"no bridge answers at {bridge_url}, so nothing is known of Airflow. "
                "Start one with `airvane up`, or name it with --bridge.url."
            ) from None
        facts = Facts(series, backgrounds, None)
        with suppress(NoAnswer, QueryFailed):
            facts.alerts = await Prometheus(session, prometheus_url).firing()
        with suppress(NoAnswer):
            silencer = await Silencer.of(Alertmanager(session, alertmanager_url))
            facts.silences = worth_listing(await silencer.silences())
            facts.silenced = [alert for alert in await silencer.alerts() if alert.status.silenced_by]
        return facts
