"""`airvane silence`: what it does, and what it says."""

from collections.abc import AsyncIterator, Collection, Mapping, Sequence
from contextlib import asynccontextmanager

import aiohttp

from airvane.base.errors import UserError
from airvane.base.words import counted
from airvane.clients.alertmanager import Alertmanager, RoutedAlert, Silence
from airvane.clients.server import NoAnswer
from airvane.settings.suggestions import suggestion
from airvane.stack.paging.silences import LABELS, Silencer, short_id, subject, typed_labels, who_and_when, worth_listing

_USUAL_LABELS = ("alertname", "dag_id", "team", "deployment", "severity", "impact", "pool", "queue", "surge")


@asynccontextmanager
async def silencer_at(url: str) -> AsyncIterator[Silencer]:
    try:
        async with aiohttp.ClientSession(timeout=aiohttp.ClientTimeout(total=10)) as session:
            yield await Silencer.of(Alertmanager(session, url))
    except NoAnswer as error:
        raise UserError(f"cannot use Alertmanager: {error} Is the stack running on this machine?") from None


def labels_of(typed: Sequence[str], deployments: Collection[str]) -> dict[str, str]:
    pairs = [pair.partition("=")[::2] for pair in typed]
    for text, pair in zip(typed, pairs, strict=True):
        if not all(pair):
            raise UserError(f"{text!r} is not a label: give it as dag=orders.")
    return typed_labels(pairs, deployments)


async def make(url: str, labels: Mapping[str, str], **details: str) -> list[str]:
    async with silencer_at(url) as silencer:
        alerts = await silencer.alerts()
        known = {*_USUAL_LABELS, *(name for alert in alerts for name in alert.labels)}
        if unknown := next((name for name in labels if name not in known), None):
            raise UserError(f"no alert has the label {unknown!r}. {suggestion(unknown, [*LABELS, *sorted(known)])}")
        silence = await silencer.silence(labels, **details)
    return [*_lines(silence, alerts), f"To end it sooner: airvane silence --end {short_id(silence)}"]


async def listing(url: str) -> list[str]:
    async with silencer_at(url) as silencer:
        silences, alerts = worth_listing(await silencer.silences()), await silencer.alerts()
    return [line for silence in silences for line in _lines(silence, alerts)] or ["Nothing is silenced."]


async def end(url: str, typed_id: str) -> list[str]:
    async with silencer_at(url) as silencer:
        return [f"Ended the silence of {subject(await silencer.end(typed_id))}. What still fires pages again."]


def _lines(silence: Silence, alerts: Sequence[RoutedAlert]) -> list[str]:
    count = sum(silence.covers(alert.labels) for alert in alerts)
    covered = f"It fits {counted(count, 'alert')} now." if count else "No alert fits it now."
    return [
        f"{short_id(silence)}  {subject(silence)}: {who_and_when(silence)}",
        *(f"          {line}" for line in (silence.comment, covered)),
    ]
