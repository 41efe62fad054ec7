"""The real `airvane up` with every kind of receiver, and the drills that it has watched."""

import contextlib
import os
import time
import traceback
from collections.abc import Collection, Iterator
from pathlib import Path
from typing import Any

import psutil
import yaml

from drill.inboxes import Inboxes
from drill.script import Drill, Script
from drill.trial import PATIENCE, Pager, Trial, blame
from tests.support.newer_programs import program
from tests.support.stack import running_stack
from tests.support.waiting import until

# Followers are held back for two minutes after their cause, so a false page may come that late.
AFTERMATH = 140
BRIDGE, PROMETHEUS = "airvane bridge", "--storage.tsdb.path"


class Watch:
    def __init__(self, stack: Any, inboxes: Inboxes) -> None:  # noqa: ANN401
        self.stack = stack
        self.inboxes = inboxes
        self.trials: list[Trial] = []
        self._pager = Pager(inboxes.webhook)

    def wait_until_all_is_seen(self) -> None:
        """What was never seen alerts nobody."""
        facts = (
            "count(airflow_heartbeat_timestamp_seconds) == 3",
            "count(airflow_component_healthy == 1) == 5",
            "airflow_dag_paused",
        )
        until(lambda: all(map(self.stack.query, facts)), "Airvane to see all of Airflow", PATIENCE, 1)

    def perform(self, script: Script, chosen: Collection[str], stage: object) -> None:
        def play(drill: Drill) -> None:
            if drill.name not in chosen:
                return
            trial = Trial(drill.name, self._pager)
            self.trials.append(trial)
            trial.say(drill.what)
            try:
                drill.play(trial, stage)
            except Exception as error:  # noqa: BLE001 - the other drills go on
                traceback.print_exc()
                trial.check(holds=False, fault=f"the drill broke off: {error!r:.120}")
            trial.ended = time.time()

        script.perform(play)

    def judge(self, after: float) -> list[Trial]:
        """Waits for late pages, then lays what nobody expected at some drill's door."""
        time.sleep(after)
        for notification in self._pager.left_over():
            blame(notification, self.trials)
        for fault in self.inboxes.faults():
            self.trials[-1].check(holds=False, fault=fault)
        return self.trials

    def process(self, word: str) -> psutil.Process:
        """The stack's program that has this word in its command, and not the process wrapper above it."""
        programs: list[psutil.Process] = [each for each in self.stack.descendants() if not each.children()]
        return next(each for each in programs if word in " ".join(each.cmdline()))

    @contextlib.contextmanager
    def stopped(self, word: str) -> Iterator[None]:
        """`airvane up` would restart it at once, so it is held still meanwhile."""
        supervisor, process = psutil.Process(self.stack.process.pid), self.process(word)
        with frozen(supervisor):
            process.terminate()
            yield


@contextlib.contextmanager
def frozen(*processes: psutil.Process) -> Iterator[None]:
    for process in processes:
        process.suspend()
    try:
        yield
    finally:
        for process in processes:
            with contextlib.suppress(psutil.NoSuchProcess):
                process.resume()


@contextlib.contextmanager
def watching(folder: Path, settings: dict[str, Any], ports: dict[str, int] | None = None) -> Iterator[Watch]:
    (folder / "bin").mkdir(parents=True)
    # Teams needs a newer one than Debian 12 has.
    (folder / "bin/alertmanager").symlink_to(program("alertmanager", "forky"))
    environment = os.environ | {"PATH": os.pathsep.join([str(folder / "bin"), *os.get_exec_path()])}
    with contextlib.ExitStack() as cleanup:
        inboxes = Inboxes(folder, cleanup)
        text = yaml.safe_dump(settings | {"notify": inboxes.notify})
        yield Watch(cleanup.enter_context(running_stack(folder, text, ports=ports, env=environment)), inboxes)
