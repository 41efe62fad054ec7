"""A test page: asks the running Alertmanager who would get it, then has it sent to each of them in turn.

Alertmanager counts notifications by their kind, not by receiver. Taking turns is what tells two Slack channels apart.
"""

import asyncio
import uuid
from collections import Counter

import aiohttp
import click

from airvane.base.errors import UserError
from airvane.clients.alertmanager import Alertmanager
from airvane.clients.server import NoAnswer
from airvane.settings import Settings
from airvane.settings.notify import Receiver, by_name
from airvane.stack.paging.links import public_links
from airvane.stack.paging.routing import NOBODY, PAGE_LOG, TEST_LABEL

# Alertmanager gives up after 30.
_PATIENCE_SECONDS = 40
_POLL_SECONDS = 0.1
_DELIVERED = "delivered"
_NAME = "AirvaneTestPage"


async def send_test_page(settings: Settings, url: str, labels: dict[str, str]) -> bool:
    """Prints a line for each receiver. True if somebody was to get the page, and all of them did."""
    receivers = by_name(settings.notify)
    click.echo(f"Test page for {' '.join(f'{name}={value}' for name, value in labels.items())}")
    try:
        async with aiohttp.ClientSession(timeout=aiohttp.ClientTimeout(total=10)) as session:
            page = _TestPage(Alertmanager(session, url), labels, public_links(settings, grafana=False).dashboards)
            await page.check_receivers(receivers)
            routed = await page.route()
            outcomes = []
            for name, receiver in {**receivers, PAGE_LOG: None}.items():
                said = "not routed here: its `only` does not fit"
                if receiver and receiver.watchdog:
                    said = "not routed here: it is a dead man's switch"
                elif name in routed:
                    said = await page.deliver(name, receiver.integrations if receiver else ["webhook"])
                    outcomes.append(said)
                    if receiver and receiver.working_hours and labels["severity"] == "warning":
                        said += " (a real ticket waits for its working hours)"
                click.echo(f"  {name if receiver else 'page log':<{max(map(len, [*receivers, 'page log']))}}  {said}")
            await page.end_delivered(in_seconds=0)
    except NoAnswer as error:
        raise UserError(f"cannot use the Alertmanager at {url}. Is the stack running? {error}") from None
    if routed.isdisjoint(receivers):
        click.echo("No person would get this page: add a receiver that takes it to `notify` in airvane.yml.")
        return False
    return set(outcomes) == {_DELIVERED}


class _TestPage:
    def __init__(self, alertmanager: Alertmanager, labels: dict[str, str], dashboards_url: str) -> None:
        self._alertmanager = alertmanager
        self._url = alertmanager.url
        self._delivered: list[dict[str, str]] = []
        self._labels = {"alertname": _NAME, **labels, "test": uuid.uuid4().hex[:8]}
        self._annotations = {
            "summary": "Test page",
            "description": "Somebody ran `airvane test-page`. Nothing is wrong, and this resolves by itself.",
            "dashboard_url": f"{dashboards_url}/",
        }

    async def check_receivers(self, receivers: dict[str, Receiver]) -> None:
        if await self._alertmanager.receivers() != {*receivers, PAGE_LOG, NOBODY}:
            raise UserError(
                f"the Alertmanager at {self._url} has other receivers than these settings. "
                "Run `airvane reload`, or give the --config that it was started with."
            )

    async def route(self) -> set[str]:
        """Under a silence, the alert is routed but not sent."""
        test = self._labels["test"]
        await self._alertmanager.silence(
            {"test": test, TEST_LABEL: ""}, seconds=60, by="airvane test-page", reason="Finds the route of a test page."
        )
        await self._alertmanager.fire(self._labels, self._annotations, seconds=10)
        found = await self._alertmanager.alerts("test", test)
        if not found:
            raise UserError(f"the Alertmanager at {self._url} dropped the page. Do its clock and this machine's agree?")
        return {receiver.name for receiver in found[0].receivers}

    async def deliver(self, name: str, integrations: list[str]) -> str:
        # Earlier pages go on firing, or their resolutions would be counted as this page.
        await self.end_delivered(in_seconds=2 * _PATIENCE_SECONDS)
        before = await self._counts(integrations)
        labels = self._labels | {"alertname": _NAME, TEST_LABEL: name}
        # It ends before Alertmanager's next try, whose failure would be counted as the next receiver's.
        await self._alertmanager.fire(labels, self._annotations, seconds=3)
        try:
            async with asyncio.timeout(_PATIENCE_SECONDS):
                verdict = await self._verdict(integrations, before)
        except TimeoutError:
            return f"NOT delivered in {_PATIENCE_SECONDS} s. Is there a silence that fits it?"
        if verdict == _DELIVERED:
            self._delivered.append(labels)
        return verdict

    async def end_delivered(self, *, in_seconds: float) -> None:
        for labels in self._delivered:
            await self._alertmanager.fire(labels, self._annotations, seconds=in_seconds)

    async def _verdict(self, integrations: list[str], before: Counter[str]) -> str:
        last: Counter[str] = Counter()
        while True:
            await asyncio.sleep(_POLL_SECONDS)
            new = await self._counts(integrations) - before
            sent = new["notification_requests_total"] - new["notification_requests_failed_total"]
            failed = new["notifications_failed_total"]
            # A request is counted a moment before its failure is, so two readings must agree.
            if new == last and sent + failed >= max(new["notifications_total"], len(integrations)):
                if not failed:
                    return _DELIVERED
                if sent:
                    return "UNCLEAR: some of this kind were sent and some failed. Alertmanager's log says which"
                return "NOT delivered. Alertmanager's log has the reason"
            last = new

    async def _counts(self, integrations: list[str]) -> Counter[str]:
        counts = await self._alertmanager.notification_counts()
        return sum((count for integration, count in counts.items() if integration in integrations), Counter())
