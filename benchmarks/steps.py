"""Runs `airvane` and notes in a file each long step of its event loop: python -m benchmarks.steps FILE COMMAND."""

import asyncio
import sys
import time
from pathlib import Path

from airvane.__main__ import main as airvane

_NOTED_FROM = 0.001


def main(notes: Path, arguments: list[str]) -> None:
    run = asyncio.Handle._run  # noqa: SLF001 - asyncio's own debug mode would double what a step costs

    def timed(handle: asyncio.Handle) -> None:
        started = time.perf_counter()
        run(handle)
        if (took := time.perf_counter() - started) > _NOTED_FROM:
            print(took, file=file, flush=True)

    with notes.open("a", encoding="ascii") as file:
        asyncio.Handle._run = timed  # type: ignore[assignment, method-assign]  # noqa: SLF001
        airvane(arguments)


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2:])
