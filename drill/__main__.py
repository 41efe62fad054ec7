"""The command: `python -m drill`."""

import contextlib
import os
import signal
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import click
import psutil

from drill.results import record
from drill.scenes import broken, chains, healthy, replayed
from drill.trial import Trial

SCENES = {"broken": broken, "healthy": healthy, "replayed": replayed, "chains": chains}
# Minutes by which a scene starts late beside others. Two cores cannot carry all their busiest parts at once.
_LATER = {"healthy": 8, "chains": 26}
DRILLS = [drill for scene in SCENES.values() for drill in scene.SCRIPT]
PAGE = Path(__file__).parents[1] / "docs/drill.md"


@click.command()
@click.argument("names", nargs=-1)
def main(names: tuple[str, ...]) -> None:
    """Plays every drill, or the drills and scenes that are named, and writes their rows in docs/drill.md."""
    chosen = _chosen(names or tuple(SCENES))
    scenes = [name for name, scene in SCENES.items() if scene.SCRIPT.includes(chosen)]
    folder = Path(tempfile.mkdtemp(prefix="airvane-drill-"))
    click.echo(f"Logs and pages go to {folder}")
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, _abandon)

    def perform(name: str) -> list[Trial]:
        time.sleep(_LATER.get(name, 0) * 60 if len(scenes) == len(SCENES) else 0)
        trials: list[Trial] = SCENES[name].perform(folder / name, chosen)
        record(PAGE, DRILLS, trials)
        return trials

    # Each stack prints all its pages as it stops.
    with (folder / "pages.txt").open("w") as pages, contextlib.redirect_stdout(pages), ThreadPoolExecutor() as pool:
        trials = [trial for each in pool.map(perform, scenes) for trial in each]
    failed = [trial for trial in trials if trial.faults]
    for trial in failed:
        click.echo(f"FAILED {trial.name}: {'; '.join(trial.faults)}")
    click.echo(f"{len(trials) - len(failed)} of {len(trials)} drills passed. Logs and pages are in {folder}")
    raise SystemExit(bool(failed))


def _abandon(number: int, _frame: object) -> None:
    """The scenes' threads cannot be interrupted, and some of their programs may be frozen."""
    for process in psutil.Process().children(recursive=True):
        with contextlib.suppress(psutil.NoSuchProcess):
            process.kill()
    os._exit(128 + number)


def _chosen(names: tuple[str, ...]) -> set[str]:
    choices = {name: {drill.name for drill in scene.SCRIPT} for name, scene in SCENES.items()}
    choices |= {drill.name: {drill.name} for drill in DRILLS}
    if unknown := [name for name in names if name not in choices]:
        raise click.UsageError(f"There is no drill called {unknown[0]}. Choose from: {', '.join(choices)}.")
    return set().union(*(choices[name] for name in names))


if __name__ == "__main__":
    main()
