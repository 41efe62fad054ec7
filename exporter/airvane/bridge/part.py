"""What the core and the service ask of each thing that the bridge runs beside the StatsD stream."""

from collections.abc import Sequence
from contextlib import AsyncExitStack

from aiohttp import web

from airvane.base.families import Derived, Family
from airvane.model.event import Event
from airvane.settings import Settings


class Part:
    stored: Sequence[Family] = ()
    derived: Sequence[Derived] = ()

    def configure(self, settings: Settings) -> None:
        """At the start, and at each reload."""

    def tick(self, seconds: float) -> None:
        """Each second, with the time listened since the last."""

    def hear(self, event: Event) -> None:
        """The same event may come again, from either source and in any order."""

    async def start(self, application: web.Application, stack: AsyncExitStack) -> None:
        """Adds its routes, and starts its background work, which ends when `stack` closes."""
