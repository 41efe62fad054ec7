"""Long work shares the event loop in short turns, so that StatsD lines, scrapes and health checks never wait long."""

import asyncio
import time
from collections.abc import AsyncIterator, Callable, Generator, Iterable, Iterator

_TURN_SECONDS = 0.002


class Pace:
    """Work that changes the state passes `save`, since the changes of many turns would make one long write."""

    def __init__(self, save: Callable[[], None] = lambda: None) -> None:
        self._save = save
        self._turn_ends = time.monotonic() + _TURN_SECONDS

    @property
    def is_over(self) -> bool:
        return time.monotonic() > self._turn_ends

    async def keep(self) -> None:
        """Gives way if its turn is over."""
        if self.is_over:
            await self.give_way()

    async def give_way(self) -> None:
        self._save()
        await asyncio.sleep(0)
        self._turn_ends = time.monotonic() + _TURN_SECONDS

    async def each[Item](self, items: Iterable[Item]) -> AsyncIterator[Item]:
        for item in items:
            if self.is_over:
                await self.give_way()
            yield item

    async def empty[Item](self, items: list[Item]) -> None:
        """Even to free thousands of rows at once takes milliseconds."""
        async for _ in self.each(range(len(items))):
            items.pop()

    async def finish[Result](self, steps: Generator[None, None, Result]) -> Result:
        try:
            while True:
                next(steps)
                if self.is_over:
                    await self.give_way()
        except StopIteration as done:
            result: Result = done.value
            return result


def one_turn[Item](items: Iterator[Item]) -> list[Item]:
    """As many as a turn has time for. Empty only if there are no more."""
    pace, taken = Pace(), []
    for item in items:
        taken.append(item)
        if pace.is_over:
            break
    return taken
