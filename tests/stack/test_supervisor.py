"""The supervisor in a process of its own, over children that are shell scripts."""

import contextlib
import os
import pty
import signal
import subprocess
import sys

import psutil
import pytest

from airvane.stack.supervisor import LOG_FILE_BYTES
from tests.support.ports import free_port
from tests.support.waiting import until

PROGRAM = """
from pathlib import Path
from airvane.base.errors import UserError
from airvane.stack.supervisor import Child, say, supervising
{before}
try:
    with supervising(Path("logs")) as supervisor:
        supervisor.start({children})
        say("started")
        supervisor.watch()
except UserError as error:
    raise SystemExit(error.message)
"""
# It leaves one process in its own group and one in a new session, and both ignore SIGTERM.
LITTER = f"""
(trap '' TERM; sleep 600) &
{sys.executable} -c 'import os, signal as s; os.setsid(); s.signal(15, s.SIG_IGN); open("escaped", "w"); s.pause()' &
"""
TIDY = "trap 'echo saving; touch saved; exit' TERM; touch running; while :; do sleep 0.1; done"
linux_only = pytest.mark.skipif(sys.platform != "linux", reason="only Linux lets a process adopt its descendants")


def child(script, **options):
    return f"Child('worker', ['sh', '-c', {script!r}], **{options!r})"


@pytest.fixture
def start(tmp_path):
    started = []

    def start(children, before="", **streams):
        with (tmp_path / "terminal").open("wb") as terminal:
            argv = [sys.executable, "-c", PROGRAM.format(children=children, before=before)]
            started.append(subprocess.Popen(argv, cwd=tmp_path, **{"stdout": terminal, "stderr": terminal} | streams))
        return started[-1]

    yield start
    for process in started:
        process.terminate()
        process.wait()


def shown(tmp_path):
    return (tmp_path / "terminal").read_text()


def descendants_once_littered(process, tmp_path):
    until(lambda: (tmp_path / "escaped").exists() and (tmp_path / "running").exists(), "the child and its litter")
    return psutil.Process(process.pid).children(recursive=True)


def alive(processes):
    found = []
    for process in processes:
        with contextlib.suppress(psutil.NoSuchProcess):
            if process.is_running() and process.status() != psutil.STATUS_ZOMBIE:
                found.append(process)
    return found


@linux_only
def test_a_log_that_cannot_be_written_brings_no_traceback(start, tmp_path):
    (tmp_path / "logs").mkdir()
    (tmp_path / "logs/worker.log").symlink_to("/dev/full")
    process = start(child("echo a page; sleep 600", shows_output=True))
    until(lambda: "a page" in shown(tmp_path), "the line")

    process.terminate()

    assert process.wait() == 0
    assert "Traceback" not in shown(tmp_path)


@linux_only
@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP, signal.SIGQUIT])
def test_a_stop_signal_lets_children_save_and_leaves_nothing_behind(start, tmp_path, number):
    process = start(child(LITTER + TIDY), before="import signal; signal.signal(signal.SIGHUP, signal.SIG_DFL)")
    descendants = descendants_once_littered(process, tmp_path)

    process.send_signal(number)

    assert process.wait() == 0
    assert not alive(descendants)
    assert "saving" in (tmp_path / "logs/worker.log").read_text()


@linux_only
def test_children_save_and_end_even_when_the_supervisor_is_killed_outright(start, tmp_path):
    process = start(child(LITTER + TIDY))
    descendants = descendants_once_littered(process, tmp_path)

    process.kill()

    until(lambda: not alive(descendants), "every descendant to end")
    assert (tmp_path / "saved").exists()


@linux_only
def test_closing_the_terminal_leaves_nothing_behind(start, tmp_path):
    window, terminal = pty.openpty()
    before = "import os, signal; os.login_tty(0); signal.signal(signal.SIGHUP, signal.SIG_DFL)"
    process = start(child(LITTER + TIDY, shows_output=True), before=before, stdin=terminal)
    os.close(terminal)
    descendants = descendants_once_littered(process, tmp_path)

    os.close(window)

    process.wait()
    assert not alive(descendants)
    assert (tmp_path / "saved").exists()


def test_under_nohup_a_hangup_stops_nothing(start, tmp_path):
    process = start(child("sleep 0.2"), before="import signal; signal.signal(signal.SIGHUP, signal.SIG_IGN)")
    until(lambda: "started" in shown(tmp_path), "the start")

    process.send_signal(signal.SIGHUP)

    until(lambda: "restarting it in 2 s" in shown(tmp_path), "the supervisor to carry on")


def test_a_child_that_ignores_sigterm_is_killed_after_its_grace(start, tmp_path):
    process = start(child("trap '' TERM; touch running; sleep 600", grace_seconds=0.2))
    until((tmp_path / "running").exists, "the child")
    descendants = psutil.Process(process.pid).children(recursive=True)

    process.terminate()

    assert process.wait() == 0
    until(lambda: not alive(descendants), "the child to end")


def test_a_child_that_keeps_dying_is_restarted_ever_more_slowly(start, tmp_path):
    start(child("echo run >>runs; kill -9 $$"))

    until(lambda: "in 4 s" in shown(tmp_path), "the third death")

    news = [line.split(" ", 1)[1] for line in shown(tmp_path).splitlines()[1:4]]
    assert news == [
        f"worker was ended by SIGKILL; restarting it in {delay} s. See logs/worker.log" for delay in (1, 2, 4)
    ]
    assert (tmp_path / "runs").read_text().count("run") >= 3


@pytest.mark.parametrize(
    ("argv", "cause"),
    [
        (["sh", "-c", "echo 'no such flag' >&2; exit 2"], "exited with status 2.\n  no such flag"),
        (["/no/such/program"], "cannot run /no/such/program: No such file or directory"),
    ],
)
def test_a_child_that_cannot_start_is_named_with_its_last_words(start, tmp_path, argv, cause):
    process = start(f"{child(TIDY)}, Child('broken', {argv!r}, ready_url='http://127.0.0.1:{free_port()}/')")

    assert process.wait() == 1
    assert shown(tmp_path).startswith("broken could not start")
    assert cause in shown(tmp_path)


def test_a_noisy_child_fills_neither_the_terminal_nor_the_disk(start, tmp_path):
    start(child(f"head -c {5 * LOG_FILE_BYTES} /dev/zero; printf '\\n100%% \\377 the end\\n'; sleep 600"))
    log = tmp_path / "logs/worker.log"

    until(lambda: "100% \ufffd the end" in log.read_text(), "the last line")

    assert sum(path.stat().st_size for path in log.parent.iterdir()) <= 3 * LOG_FILE_BYTES
    assert shown(tmp_path) == "started\n"
    assert log.parent.stat().st_mode & 0o077 == 0


def test_shown_output_reaches_the_terminal_and_the_log_but_errors_only_the_log(start, tmp_path):
    start(child("echo chatter >&2; echo a page; sleep 600", shows_output=True))
    log = tmp_path / "logs/worker.log"

    until(lambda: "a page" in shown(tmp_path) and "chatter" in log.read_text(), "both lines")

    assert "a page" in log.read_text()
    assert "chatter" not in shown(tmp_path)
