"""A stack with no Airflow. What one machine cannot cause is sent as Airflow's lines, each drill as a deployment."""

import contextlib
import signal
import socket
import threading
import time
from collections.abc import Collection, Iterator
from pathlib import Path

import psutil

from drill.script import Drill, InTurn, Together
from drill.trial import PATIENCE, Trial
from drill.watch import BRIDGE, PROMETHEUS, Watch, frozen, watching
from tests.support.waiting import until

_THRESHOLDS = dict.fromkeys(("scheduled_for", "runs_late_for"), "20s")
_HEALTHY = {
    "scheduler_heartbeat": "1|c",
    "executor.open_slots": "32|g",
    "pool.open_slots,pool_name=default_pool": "128|g",
    "pool.scheduled_slots,pool_name=default_pool": "0|g",
} | {f"dagrun.schedule_delay,dag_id=dag_{number}": "900|ms" for number in range(5)}
_BACKLOG = {"pool.scheduled_slots,pool_name=default_pool": "40|g"}
_SURGE = 500
_FLAPPING_WINDOW = 120
# Alertmanager calls the switch each minute.
_SWITCH_SILENT = 100
# Past the four minutes for which Alertmanager keeps an alert, and Prometheus's five for a series.
_OUTAGE = 330
# Long enough for a false resolution, and for the page that would follow it.
_AFTER_AN_OUTAGE = 120


class ReplayStage:
    def __init__(self, watch: Watch, senders: dict[str, socket.socket]) -> None:
        self.watch = watch
        self.faults: dict[str, dict[str, str]] = {}
        """By deployment: what it sends each second in place of the healthy lines."""
        self.silent: set[str] = set()
        self._senders = senders

    def send(self, deployment: str, lines: dict[str, str]) -> None:
        text = "\n".join(f"{deployment}.{name}:{value}" for name, value in lines.items())
        self._senders[deployment].sendto(text.encode(), ("127.0.0.1", self.watch.stack.statsd_port))

    @contextlib.contextmanager
    def sending(self) -> Iterator[None]:
        def send_each_second() -> None:
            while not over.wait(1):
                for deployment in _DEPLOYMENTS - self.silent:
                    self.send(deployment, _HEALTHY | self.faults.get(deployment, {}))

        over, thread = threading.Event(), threading.Thread(target=send_each_second)
        thread.start()
        try:
            yield
        finally:
            over.set()
            thread.join()


def _replay(name: str, what: str, alert: str, lines: dict[str, str]) -> Drill:
    def play(trial: Trial, stage: ReplayStage) -> None:
        stage.faults[name] = lines
        with trial.repairing(trial.expect(alert, deployment=name)):
            del stage.faults[name]

    return Drill(name, f"Replayed: {what}", play)


def surge(trial: Trial, stage: ReplayStage) -> None:
    """Replayed: 500 DAGs fail in a minute, 50 of them critical. Only the surge's own end is sent at once."""

    def end_all(state: str, seconds: float) -> None:
        for number in range(_SURGE):
            stage.send(trial.name, {f"dagrun.duration.{state},dag_id=dag_{number}": "1000|ms"})
            time.sleep(seconds / _SURGE)

    end_all("failed", 60)
    page = trial.expect("AirflowFailureSurge")
    alone = trial.expect_surge([f"dag_{number}" for number in range(_SURGE)], most=6, deployment=trial.name)
    with trial.repairing(page, *alone):
        end_all("success", 10)


def scheduler_restarts(trial: Trial, stage: ReplayStage) -> None:
    """Replayed: the scheduler is silent for 25 s, three times."""
    for _ in range(3):
        time.sleep(15)
        stage.silent.add(trial.name)
        time.sleep(25)
        stage.silent.remove(trial.name)
    trial.caused()
    trial.passes(trial.expect("AirflowSchedulerRestarting", says="3 times", deployment=trial.name))


def backlog_flaps(trial: Trial, stage: ReplayStage) -> None:
    """Replayed: a backlog comes and goes three times. The third time sends nothing."""
    stage.faults[trial.name] = _BACKLOG
    with trial.repairing(trial.expect("AirflowTasksNotQueued", deployment=trial.name)):
        del stage.faults[trial.name]
    trial.caused()
    stage.faults[trial.name] = _BACKLOG
    page = trial.expect("AirflowTasksNotQueued", says="It is flapping", deployment=trial.name)
    del stage.faults[trial.name]
    time.sleep(45)
    stage.faults[trial.name] = _BACKLOG
    time.sleep(45)
    with trial.repairing(page):
        del stage.faults[trial.name]
    trial.check(page and (page.resolved_after or 0) >= _FLAPPING_WINDOW, "it resolved before it had been quiet")


def settings_refused(trial: Trial, stage: ReplayStage) -> None:
    """airvane.yml gets a misspelt key, and the bridge is told to reload."""
    path, bridge = stage.watch.stack.state_dir.with_name("airvane.yml"), stage.watch.process(BRIDGE)
    text = path.read_text(encoding="utf-8")
    path.write_text(f"{text}threshold: {{}}\n", encoding="utf-8")
    bridge.send_signal(signal.SIGHUP)
    trial.patience += 300  # The alert leaves five minutes to mend a slip.
    with trial.repairing(trial.expect("AirvaneSettingsRefused", refused="settings")):
        path.write_text(text, encoding="utf-8")
        bridge.send_signal(signal.SIGHUP)


@contextlib.contextmanager
def _with_two_alerts_firing(trial: Trial, stage: ReplayStage) -> Iterator[None]:
    stage.faults[trial.name] = _BACKLOG
    stage.send(trial.name, {"dagrun.duration.failed,dag_id=orders": "1000|ms"})
    pages = [trial.expect(alert, deployment=trial.name) for alert in ("AirflowDagFailed", "AirflowTasksNotQueued")]
    time.sleep(15)
    yield
    time.sleep(_AFTER_AN_OUTAGE)
    with trial.repairing(*pages):
        del stage.faults[trial.name]
        stage.send(trial.name, {"dagrun.duration.success,dag_id=orders": "1000|ms"})


def machine_suspended(trial: Trial, stage: ReplayStage) -> None:
    """Replayed: with two alerts firing, SIGSTOP for the whole stack, for five and a half minutes."""
    stack = stage.watch.stack
    with _with_two_alerts_firing(trial, stage):
        stage.silent |= _DEPLOYMENTS  # A suspended machine receives nothing.
        with frozen(psutil.Process(stack.process.pid), *stack.descendants()):
            time.sleep(_OUTAGE)
        stage.silent.clear()


def unreadable_lines(trial: Trial, stage: ReplayStage) -> None:
    """Lines that are not StatsD reach its port."""
    stage.watch.stack.send(*["GET / HTTP/1.1"] * 25)
    trial.passes(trial.expect("AirvaneDroppingData"))


def receiver_down(trial: Trial, stage: ReplayStage) -> None:
    """A receiver answers 503."""
    switch = stage.watch.inboxes.switch
    calls, switch.status = len(switch.pages), 503
    until(lambda: len(switch.pages) > calls, "a call that fails", PATIENCE)
    trial.caused()
    with trial.repairing(trial.expect("AirvaneNotificationsFailing")):
        switch.status = 200


def prometheus_stopped(trial: Trial, stage: ReplayStage) -> None:
    """Replayed: with two alerts firing, Prometheus stops for five and a half minutes."""
    with _with_two_alerts_firing(trial, stage):
        _stop_prometheus(trial, stage)


def _stop_prometheus(trial: Trial, stage: ReplayStage) -> None:
    times = stage.watch.inboxes.switch.times
    until(lambda: times, "a call to the dead man's switch", PATIENCE)
    with stage.watch.stopped(PROMETHEUS):
        trial.caused()
        page = trial.expect("AirvanePrometheusFailing")
        until(lambda: time.time() - times[-1] > _SWITCH_SILENT, "the calls to stop", PATIENCE + _SWITCH_SILENT)
        time.sleep(max(0, trial.caused_at + _OUTAGE - time.time()))
    calls, last, repaired = len(times), max(0, times[-1] - trial.caused_at), time.time()
    with trial.repairing(page):
        until(lambda: len(times) > calls, "the calls to start again", PATIENCE)
    back = times[-1] - repaired
    trial.note = (
        f"The dead man's switch has its last call after {last:.0f} s, and the next {back:.0f} s after the repair"
    )


_REPLAYED = Together(
    _replay("not_queued", "tasks stay scheduled, with slots free", "AirflowTasksNotQueued", _BACKLOG),
    _replay(
        "late_runs",
        "runs start six minutes late",
        "AirflowRunsStartLate",
        {name: "360000|ms" for name in _HEALTHY if "schedule_delay" in name},
    ),
    surge,
    scheduler_restarts,
    backlog_flaps,
    _replay(
        "pods_refused",
        "Kubernetes refuses some pods, while other tasks start",
        "AirflowLaunchesFailing",
        {"kubernetes_executor.pod_creation_status,status=403": "1|c", "ti.start,dag_id=orders,task_id=load": "1|c"},
    ),
)
_OUTAGES = InTurn(prometheus_stopped, machine_suspended)
_DEPLOYMENTS = {drill.name for drill in (*_REPLAYED, *_OUTAGES)}
SCRIPT = InTurn(Together(_REPLAYED, unreadable_lines, receiver_down, settings_refused), _OUTAGES)


def perform(folder: Path, chosen: Collection[str]) -> list[Trial]:
    settings = {
        "deployments": {name: {"statsd_prefix": name} for name in _DEPLOYMENTS},
        "dags": [{"match": "dag_*0", "impact": "critical"}],
        "thresholds": _THRESHOLDS | {"quiet_period": "1m", "flapping_window": f"{_FLAPPING_WINDOW}s"},
    }
    with watching(folder, settings) as watch, contextlib.ExitStack() as sockets:
        # A scheduler is known by its socket.
        senders = {name: sockets.enter_context(socket.socket(type=socket.SOCK_DGRAM)) for name in _DEPLOYMENTS}
        stage = ReplayStage(watch, senders)
        with stage.sending():
            watch.perform(SCRIPT, chosen, stage)
            return watch.judge(after=60)
