"""What the running bridge and Prometheus say."""

from dataclasses import dataclass

import aiohttp
from prometheus_client.samples import Sample

from airvane.base.errors import UserError
from airvane.clients.bridge import BridgeClient
from airvane.clients.prometheus import Prometheus, QueryFailed, RuleAlert
from airvane.clients.server import NoAnswer
from airvane.model.triage import Background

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


async def gather_facts(bridge_url: str, prometheus_url: str) -> Facts:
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
        try:
            return Facts(series, backgrounds, await Prometheus(session, prometheus_url).firing())
        except NoAnswer, QueryFailed:
            return Facts(series, backgrounds, None)
