"""One Airflow component with all its child processes, and the ways in which it can go wrong."""

import contextlib
import signal
import subprocess
import sys

import psutil

from airvane.stack import process_wrapper
from tests.support.waiting import until


class Component:
    def __init__(self, name, argv, home):
        self.name = name
        self.log_file = home.folder / f"{name}.out"
        self._argv = argv
        self._home = home
        self._wrapper = None

    @property
    def started(self):
        """Whether it should be alive: it was started, and has not been stopped or killed since."""
        return self._wrapper is not None

    def start(self):
        """Returns at once; `Airflow.start` also waits until it works."""
        assert not self.started, f"{self.name} is already running"
        with self.log_file.open("a") as log:
            # Under a process wrapper, nothing outlives even a test run that is killed.
            self._wrapper = subprocess.Popen(
                [sys.executable, "-I", "-S", process_wrapper.__file__, "1", *self._argv],
                cwd=self._home.folder,
                env=self._home.environment,
                stdin=subprocess.PIPE,
                stdout=log,
                stderr=log,
                start_new_session=True,
            )
        until(lambda: self.assert_alive() or self.processes(), f"{self.name} to be spawned")

    def stop(self):
        """SIGTERM to its main process, as in a planned restart."""
        _signal(self.processes()[:1], signal.SIGTERM)
        with contextlib.suppress(subprocess.TimeoutExpired):
            self._wrapper.wait(60)
        self.kill()

    def kill(self):
        """SIGKILL for it and its children (a scheduler's tasks too), as when its machine is lost."""
        _signal(self.processes(), signal.SIGKILL)
        self._wrapper.communicate()
        self._wrapper = None

    def freeze(self):
        _signal(self.processes(), signal.SIGSTOP)

    def thaw(self):
        _signal(self.processes(), signal.SIGCONT)

    def processes(self):
        """Its `psutil` processes, the main one first."""
        with contextlib.suppress(psutil.NoSuchProcess):
            if self._wrapper.poll() is None:
                return psutil.Process(self._wrapper.pid).children(recursive=True)
        return []

    def assert_alive(self):
        assert self._wrapper.poll() is None, f"{self.name} exited:\n{self.log()[-4000:]}"

    def log(self):
        return self.log_file.read_text(errors="replace")


def _signal(processes, number):
    for process in processes:
        with contextlib.suppress(psutil.NoSuchProcess):
            process.send_signal(number)
