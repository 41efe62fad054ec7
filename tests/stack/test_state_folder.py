"""The real stack on a disk that fills, on a damaged state, and from a backup that was made while it ran."""

import os
import re
import subprocess
import threading
import time
from contextlib import contextmanager

import pytest
import requests

from tests.support.disks import small_disk
from tests.support.newer_programs import RELEASES, program
from tests.support.receivers import webhook_receiver
from tests.support.stack import free_ports, running_stack
from tests.support.waiting import until

pytestmark = pytest.mark.slow

# Prometheus's five minutes of looking back, after which its rules see nothing, and a margin.
FORGOTTEN_AFTER = 345
FOLDERS = ("bridge", "viewer", "alertmanager", "config", "prometheus")


def run_ends(stack, dag_id, state):
    stack.send(f"airflow.dagrun.duration.{state},dag_id={dag_id}:9000|ms")


def sent(pager, status):
    return sorted(
        (alert["labels"]["alertname"], alert["labels"].get("dag_id", "")) for alert in pager.alerts(status=status)
    )


def fill(disk, leaving=0):
    def take_the_room():
        room = os.statvfs(disk)
        if (size := room.f_bavail * room.f_frsize - leaving) > 0:
            os.posix_fallocate(filler.fileno(), filler.tell(), size)
        return True

    with (disk / "filler").open("ab") as filler:
        # The stack may write between the two calls, and then the room is too small.
        until(take_the_room, "the disk to fill")


@pytest.mark.timeout(1200)
@pytest.mark.parametrize("release", RELEASES)
def test_a_full_disk_is_warned_of_then_pages_and_stops_the_switch_and_resolves_nothing(tmp_path, release):
    programs = program("prometheus", release).parent
    env = os.environ | {"PATH": f"{programs}{os.pathsep}{os.environ['PATH']}"}
    disk = tmp_path / "state"
    with small_disk(disk, "256m"), webhook_receiver() as pager, webhook_receiver() as switch:
        settings = f"notify: [{{webhook: {{url: '{pager.url}'}}}}, {{watchdog: {{url: '{switch.url}'}}}}]"
        with running_stack(tmp_path, settings, env=env) as stack:
            flags = requests.get(f"{stack.url('prometheus')}/api/v1/status/flags", timeout=30).json()["data"]
            assert flags["storage.tsdb.retention.size"] == "64MiB"
            for dag_id in ("still_failing", "recovers"):
                run_ends(stack, dag_id, "failed")
            fill(disk, leaving=20_000_000)
            pager.wait_for("AirvaneDiskFilling")
            until(lambda: len(pager.alerts("AirflowDagFailed")) == 2 and switch.pages, "the pages and the switch")

            fill(disk)
            full_at = time.time()
            assert pager.wait_for("AirvanePrometheusFailing", timeout=150)["labels"]["severity"] == "critical"
            run_ends(stack, "fails_meanwhile", "failed")
            run_ends(stack, "recovers", "success")
            time.sleep(full_at + FORGOTTEN_AFTER - time.time())
            assert sent(pager, "resolved") == []
            assert switch.times[-1] < full_at + 60

            (disk / "filler").unlink()
            freed_at = time.time()
            pager.wait_for("AirflowDagFailed", dag_id="fails_meanwhile", timeout=120)
            pager.wait_for("AirflowDagFailed", "resolved", dag_id="recovers", timeout=240)
            pager.wait_for("AirvaneDiskFilling", "resolved")
            until(lambda: switch.times[-1] > freed_at, "the switch to be called again")
            time.sleep(20)

    # The terminal gets each change sooner than a receiver does, so it shows a brief one too.
    assert stack.output().count("CRITICAL AirvanePrometheusFailing") == 1
    # Prometheus could not store why it ended, and only a known recovery is titled RESOLVED.
    assert re.findall(r"(?:RESOLVED|CLOSED) AirflowDagFailed dag_id=(\w+)", stack.output()) == ["recovers"]
    # The bridge may get its word in before Prometheus's last sample.
    about_airvane = [("AirvaneDiskFilling", ""), ("AirvanePrometheusFailing", "")]
    firing, resolved = (
        [each for each in sent(pager, status) if each[0] != "AirvaneDroppingData"] for status in ("firing", "resolved")
    )
    failed = [("AirflowDagFailed", dag_id) for dag_id in ("fails_meanwhile", "recovers", "still_failing")]
    assert firing == failed + about_airvane
    assert resolved == [("AirflowDagFailed", "recovers"), *about_airvane]


@contextmanager
def new_tasks_all_the_time(stack):
    stop = threading.Event()

    def keep_sending():
        number = 0
        while not stop.wait(0.005):
            number += 1
            stack.send(f"airflow.ti.start,dag_id=busy,task_id=t{number}:{number}|c")

    sender = threading.Thread(target=keep_sending)
    sender.start()
    try:
        yield
    finally:
        stop.set()
        sender.join()


def test_a_backup_of_a_running_stack_restores_with_no_page_repeated_or_resolved(tmp_path):
    state, archive, ports = tmp_path / "state", tmp_path / "airvane.tar", free_ports()
    with webhook_receiver() as pager:
        settings = f"notify: [{{webhook: {{url: '{pager.url}'}}}}]\nthresholds: {{scheduler_silent: 10s}}"
        with running_stack(tmp_path, settings, ports=ports) as stack, new_tasks_all_the_time(stack):
            stack.send("airflow.scheduler_heartbeat:1|c")
            run_ends(stack, "orders", "failed")
            pager.wait_for("AirflowDagFailed")
            pager.wait_for("AirflowSchedulerDown")
            time.sleep(7)  # Alertmanager saves what it has sent every 5 s.
            backup = ["tar", "--directory", state, "--create", "--file", archive, *FOLDERS]
            backed_up_at = time.time()
            assert subprocess.run(backup, check=False).returncode in {0, 1}
        state.rename(tmp_path / "before")
        state.mkdir()
        subprocess.run(["tar", "--directory", state, "--extract", "--file", archive], check=True)

        with running_stack(tmp_path, settings, ports=ports) as stack:
            fresh = f"airflow_task_starts_total and timestamp(airflow_task_starts_total) > {time.time()}"
            counts = until(lambda: stack.query(fresh), "a scrape of the restored bridge", timeout=180)
            assert len(counts) > 500
            assert all(labels["task_id"] == f"t{count:.0f}" for labels, count in counts)
            assert stack.query(f"airflow_dag_runs_total @ {backed_up_at}")
            firing = 'time() - timestamp(ALERTS{alertstate="firing", deployment="default"}) < 6'
            until(lambda: len(stack.query(firing)) == 2, "both alerts to fire again")
            time.sleep(20)

    about_airflow = [each for each in sent(pager, "firing") if each[0] != "AirvaneStateLost"]
    assert about_airflow == [("AirflowDagFailed", "orders"), ("AirflowSchedulerDown", "")]
    assert not re.search("RESOLVED|CLOSED", stack.output())


def test_with_its_database_destroyed_the_bridge_resolves_an_alert_only_at_good_news(tmp_path):
    with webhook_receiver() as pager:
        settings = f"notify: [{{webhook: {{url: '{pager.url}'}}}}]\nthresholds: {{scheduler_silent: 10s}}"
        with running_stack(tmp_path, settings) as stack:
            stack.send("airflow.scheduler_heartbeat:1|c")
            run_ends(stack, "orders", "failed")
            pager.wait_for("AirflowDagFailed")
            pager.wait_for("AirflowSchedulerDown")
            (bridge,) = [each for each in stack.descendants() if "bridge" in each.cmdline() and not each.children()]
            bridge.suspend()
            for path in stack.state_dir.glob("bridge/ledger.sqlite*"):
                path.write_bytes(b"nonsense" * 1000)
            bridge.kill()

            pager.wait_for("AirvaneStateLost")
            time.sleep(25)
            assert stack.query("airflow_component_silence_seconds") == []
            assert not re.search("RESOLVED|CLOSED", stack.output())

            run_ends(stack, "orders", "success")
            pager.wait_for("AirflowDagFailed", "resolved")
            assert sent(pager, "resolved") == [("AirflowDagFailed", "orders")]
            until(
                lambda: (
                    stack.send("airflow.scheduler_heartbeat:1|c") or pager.alerts("AirflowSchedulerDown", "resolved")
                ),
                "heartbeats to end the alert",
                interval=1,
            )
