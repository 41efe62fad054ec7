"""A second stack on the healthy Airflow, which is itself what breaks."""

import time
from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from drill.cluster import Cluster
from drill.script import InTurn, Together
from drill.tee import Tee
from drill.trial import Trial
from drill.watch import BRIDGE, Watch, frozen, watching
from tests.support.receivers import webhook_receiver

_OUTAGE = 600
_STRICTER = {
    "dags": [{"match": "archive", "impact": "critical"}, {"match": "approval", "deadline": "10s"}],
    "thresholds": {"pool_exhausted_for": "15s", "sink_failing_for": "30s", "flapping_window": "1s"},
}


@dataclass
class MonitoringStage:
    cluster: Cluster
    watch: Watch
    tee: Tee
    token_file: Path
    sink: Any


def bridge_stopped(trial: Trial, stage: MonitoringStage) -> None:
    """With three alerts firing, the bridge is stopped for ten minutes."""
    cluster = stage.cluster
    cluster.trigger("approval")
    cluster.pause("archive")
    cluster.size_pool("warehouse", 0)
    cluster.trigger("export")
    three = [trial.expect(alert) for alert in ("AirflowDagPaused", "AirflowDeadlineMissed", "AirflowPoolExhausted")]
    with stage.watch.stopped(BRIDGE):
        # The frozen supervisor still holds the socket, whose buffer would overflow.
        stage.tee.targets.remove(stage.watch.stack.statsd_port)
        trial.caused()
        page = trial.expect("AirvaneBridgeDown")
        time.sleep(max(0, trial.caused_at + _OUTAGE - time.time()))
        stage.tee.targets.add(stage.watch.stack.statsd_port)
    trial.passes(page)
    time.sleep(60)
    with cluster.restarting, trial.repairing(*three):
        cluster.size_pool("warehouse", 1)
        cluster.pause("archive", paused=False)
        cluster.release("approval")


def bridge_frozen(trial: Trial, stage: MonitoringStage) -> None:
    """SIGSTOP for the bridge."""
    with frozen(stage.watch.process(BRIDGE)):
        page = trial.expect("AirvaneBridgeDown")
    trial.passes(page)


def metrics_lost(trial: Trial, stage: MonitoringStage) -> None:
    """StatsD no longer reaches the bridge."""
    stage.tee.targets.remove(stage.watch.stack.statsd_port)
    with trial.repairing(trial.expect("AirvaneNoTelemetry")):
        stage.tee.targets.add(stage.watch.stack.statsd_port)


def login_refused(trial: Trial, stage: MonitoringStage) -> None:
    """The API's token is replaced by a wrong one."""
    token = stage.token_file.read_text()
    stage.token_file.write_text("wrong")
    with trial.repairing(trial.expect("AirvaneApiRefused")):
        stage.token_file.write_text(token)


def sink_down(trial: Trial, stage: MonitoringStage) -> None:
    """The destination for events answers 503."""
    stage.sink.status = 503
    with trial.repairing(trial.expect("AirvaneSinkFailing")):
        stage.sink.status = 200


SCRIPT = InTurn(bridge_stopped, Together(metrics_lost, InTurn(sink_down, login_refused)), bridge_frozen)


def perform(folder: Path, chosen: Collection[str], cluster: Cluster, tee: Tee) -> list[Trial]:
    folder.mkdir()
    token_file = folder / "token"
    token_file.write_text(cluster.airflow.token("viewer"))
    with webhook_receiver(decode=len, answer=b"") as sink:
        settings = _STRICTER | {
            "deployments": {"prod": {"url": cluster.airflow.url, "token_file": str(token_file)}},
            "events": {"destinations": [{"otlp": {"url": sink.url}}]},
        }
        with watching(folder, settings) as watch:
            tee.targets.add(watch.stack.statsd_port)
            watch.wait_until_all_is_seen()
            watch.perform(SCRIPT, chosen, MonitoringStage(cluster, watch, tee, token_file, sink))
            return watch.judge(after=45)
