"""`airvane report`: gathers the report, and writes it for a terminal."""

from collections.abc import Iterator
from datetime import datetime

import aiohttp
import click

from airvane.base.errors import UserError
from airvane.base.printable import printable
from airvane.clients.bridge import BridgeClient
from airvane.clients.server import NoAnswer, Server
from airvane.model.report import Paging, Reliability, reliability
from airvane.model.report_tables import ReportTable, period_of, tables_of

_DAGS_SHOWN = 20


class _Viewer(Server):
    name = "Airvane's viewer"

    async def paging(self, since: datetime, until: datetime, choice: dict[str, str]) -> Paging | None:
        edges = {"since": str(since.timestamp()), "until": str(until.timestamp())}
        try:
            return await self.get("/report/paging", Paging, **edges, **choice)  # type: ignore[arg-type]
        except NoAnswer:
            return None


async def gather_report(bridge_url: str, viewer_url: str, since: str | None, choice: dict[str, str]) -> Reliability:
    async with aiohttp.ClientSession(timeout=aiohttp.ClientTimeout(total=30)) as session:
        try:
            summary = await BridgeClient(session, bridge_url).summary(choice | ({"since": since} if since else {}))
        except NoAnswer as error:
            raise UserError(
                f"cannot use the bridge: {error} Start one with `airvane up`, or give --bridge.url."
            ) from None
        return reliability(summary, await _Viewer(session, viewer_url).paging(summary.since, summary.until, choice))


def text_of_report(report: Reliability, *, everything: bool) -> str:
    tables = tables_of(report, None if everything else _DAGS_SHOWN)
    return "\n".join([click.wrap_text(period_of(report), 110), *(line for table in tables for line in _lines(table))])


def _lines(table: ReportTable) -> Iterator[str]:
    rows = [
        [printable(row.name), *(f"{cell.text} ({cell.before})" if cell.before else cell.text for cell in row.values)]
        for row in table.rows
    ]
    yield from ("", click.style(table.title, bold=True))
    widths = [max(map(len, column)) for column in zip(table.headings, *rows, strict=True)]
    for row in [table.headings, *rows] if rows else ():
        yield f"  {'  '.join(map(str.ljust, row, widths, strict=True))}".rstrip()
    if table.note:
        yield click.wrap_text(table.note, 110, "  ", "  ")
