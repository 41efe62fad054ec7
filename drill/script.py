"""Which drills are played at the same time, and which in turn."""

import inspect
from collections.abc import Callable, Collection, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import Any

from drill.trial import Trial

Play = Callable[[Trial, Any], None]


@dataclass(frozen=True)
class Drill:
    name: str
    what: str
    play: Play

    @classmethod
    def of(cls, play: Play) -> Drill:
        return cls(play.__name__, (inspect.getdoc(play) or "").removesuffix("."), play)


class Script:
    def __init__(self, *parts: Script | Drill | Play) -> None:
        self._parts = [part if isinstance(part, Script | Drill) else Drill.of(part) for part in parts]

    def __iter__(self) -> Iterator[Drill]:
        for part in self._parts:
            yield from part if isinstance(part, Script) else [part]

    def includes(self, chosen: Collection[str]) -> bool:
        return any(drill.name in chosen for drill in self)

    def perform(self, play: Callable[[Drill], None]) -> None:
        with ThreadPoolExecutor(self._at_once()) as pool:
            list(pool.map(lambda part: part.perform(play) if isinstance(part, Script) else play(part), self._parts))

    def _at_once(self) -> int:
        raise NotImplementedError


class InTurn(Script):
    def _at_once(self) -> int:
        return 1


class Together(Script):
    def _at_once(self) -> int:
        return len(self._parts)
