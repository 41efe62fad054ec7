"""Cache folders that are built once, by running programs."""

import fcntl
import shutil
import subprocess
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

import click

from airvane.base.errors import UserError

_LINES_SHOWN_ON_FAILURE = 20


def built_once(folder: Path, what: str, build: Callable[[Path], None], *, needs: str = ".") -> Path:
    """`folder`, as `build` left it. Of several processes one builds.

    It starts afresh after an interrupted build, or when the path `needs`, within the folder, leads nowhere.
    """
    # A mark, because a virtual environment cannot be built elsewhere and then renamed.
    finished = folder / ".finished"

    def is_whole() -> bool:
        return finished.exists() and (folder / needs).exists()

    if is_whole():
        return folder
    folder.parent.mkdir(parents=True, exist_ok=True)
    with folder.with_name(f"{folder.name}.lock").open("w") as lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            click.echo(f"Waiting for another process, which is {what} ...", err=True)
            fcntl.flock(lock, fcntl.LOCK_EX)
        if not is_whole():
            click.echo(f"{what[0].upper()}{what[1:]} (once) in {folder} ...", err=True)
            shutil.rmtree(folder, ignore_errors=True)
            folder.mkdir()
            build(folder)
            finished.touch()
    return folder


def run_showing_output(argv: Sequence[str | Path], cwd: Path) -> None:
    """Runs a program whose own output is the progress report."""
    if status := subprocess.run(argv, cwd=cwd, stdin=subprocess.DEVNULL, check=False).returncode:
        raise UserError(f"`{_short(argv)}` ended with status {status}, for the reason above. Run again to retry.")


def run_quietly(argv: Sequence[str | Path], cwd: Path, env: Mapping[str, str]) -> str:
    """A program's standard output."""
    done = subprocess.run(
        argv, cwd=cwd, env=env, stdin=subprocess.DEVNULL, capture_output=True, encoding="utf-8", check=False
    )
    if done.returncode:
        ending = "\n".join((done.stdout + done.stderr).splitlines()[-_LINES_SHOWN_ON_FAILURE:])
        raise UserError(f"`{_short(argv)}` ended with status {done.returncode}:\n{ending}")
    return done.stdout


def _short(argv: Sequence[str | Path]) -> str:
    return " ".join(Path(part).name for part in argv[:3])
