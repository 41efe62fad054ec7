"""A made-up Airflow that has a bad morning, for tests and benchmarks that need a past, a size or awkward ids.

Its StatsD traffic and its plugin's events go through the real bridge. What the poller, the sinks, the rules and
Alertmanager would add is written out here.
"""

import math
import random
from collections import defaultdict
from contextlib import closing
from datetime import UTC, datetime, timedelta
from unittest import mock
from urllib.parse import quote

from airvane.base.families import Tier
from airvane.base.labels import label_text
from airvane.model.event import Event
from tests.support import core as simulation
from tests.support.prometheus import History

MARKUP = '<img src=x onerror="document.title=1">&amp;'
AWKWARD_IDS = ["sales.eu", "salesXeu", "données_été", "販売", "007", 'a"b\\c', "a|b (c)+$__range&x=1#", MARKUP]
AIRFLOW_URL = "https://airflow.example.com"
TROUBLE = 900
"""For so many last seconds a pool is full, and the chosen DAGs fail. Later the queue stalls."""

_SETTINGS = """
deployments: {prod: {statsd_prefix: airflow}}
dags: [{match: "[oip]*", team: finance}, {match: "pay*", impact: critical}, {match: "[ca<]*", team: growth}]
"""
_OPERATORS = ["SQLExecuteQueryOperator", "S3KeySensor", "PythonOperator"]
_TASKS = "wait_for_source extract validate deduplicate enrich transform aggregate load publish notify".split()  # noqa: SIM905
_ERRORS = [
    'psycopg2.OperationalError: connection to server at "warehouse.internal", port 5432 failed: timeout expired',
    "KeyError: 'vat_rate'",
]
_POOLS = {"default_pool": 128, "warehouse": 8, "ml.gpu": 4}
_JOBS = {"airvane": Tier.FAST, "airvane-bulk": Tier.MEDIUM, "airvane-slow": Tier.SLOW}


def plausible_ids(count):
    subjects = "orders invoices customers payroll clicks inventory refunds churn ads shipping".split()  # noqa: SIM905
    kinds = ["hourly_load", "export", "to_warehouse", "report", "features"]
    return [
        f"{subjects[number % 10]}_{kinds[(number + number // 10) % 5]}{f'_{number // 50}' if number >= 50 else ''}"
        for number in range(count)
    ]


def bad_morning(end, dag_ids, *, failing, minutes=65, interval=30, tasks=3, periods=(180,), preset_only=False):
    """Among very many DAGs, the slow series are kept only for the first DAG, and for the last minute."""
    history, length, first = History(), minutes * 60, f'dag_id="{dag_ids[0]}"'.encode()
    with mock.patch.object(simulation, "START", end - length), closing(simulation.SimulatedBridge(_SETTINGS)) as bridge:
        bridge.core.store.durable = True
        morning = _Morning(bridge, end, length, dag_ids, set(failing), _TASKS[:tasks], periods, preset_only)
        for second in range(0, length + 1, 5):
            bridge.wait_until(second)
            morning.go_on(now := end - length + second)
            bridge.wait(morning.chance.uniform(0, 4))
            if (end - now) % interval:
                continue
            for job, tier in _JOBS.items():
                slow = tier is Tier.SLOW
                if slow and (end - now) % 60:
                    continue
                lines = b"".join(bridge.core.scrape(tier)).splitlines()
                if slow and len(dag_ids) > 200 and end - now > 60:
                    lines = [line for line in lines if first in line]
                lines += [b"up 1", b"scrape_duration_seconds 0.01"]
                history.add_scrape(now, {"job": job, "instance": "bridge"}, lines)
            added = [*morning.from_the_rules(now), *(() if preset_only else morning.from_the_api(now))]
            history.add_scrape(
                now, {}, [f"{name}{{{label_text(**labels)}}} {value}".encode() for name, value, labels in added]
            )
    return history


class _Morning:
    def __init__(self, bridge, end, length, dag_ids, failing, tasks, periods, preset_only):
        self.bridge, self.end, self.start, self.trouble = bridge, end, end - length, end - TROUBLE
        self.dag_ids, self.failing, self.tasks, self.preset_only = dag_ids, failing, tasks, preset_only
        self.chance = random.Random(1)
        self.ending, self.usual, self.period, self.failing_since = defaultdict(list), {}, {}, {}
        for place, dag_id in enumerate(dag_ids):
            period = self.period[dag_id] = periods[0] if place < 20 else self.chance.choice(periods)
            self.usual[dag_id] = 20 * 60 ** self.chance.random()
            bridge.send(*[f"dagrun.duration.success,dag_id={_sent(dag_id)}:{self.usual[dag_id] * 1000:.0f}|ms"] * 5)
            for now in range(self.start + self.chance.randrange(0, min(period, length), 5), end + 1, period):
                self.ending[now].append((place, dag_id))

    def slots(self, now):
        for pool, size in _POOLS.items():
            running, waiting = round(size * (0.35 + 0.15 * math.sin(now / 300 + size) + 0.05 * math.sin(now / 47))), 0
            if pool == "warehouse" and now >= self.trouble:
                running, waiting = size - 2, 2 + (now - self.trouble) // 30
            queued = min(waiting, 2)
            yield pool, {"running": running, "queued": queued, "scheduled": waiting, "open": size - running - queued}

    def go_on(self, now):
        pools, about = dict(self.slots(now)), lambda value: f"{value * self.chance.uniform(0.8, 1.2):.2f}"
        running, queued = (sum(slots[state] for slots in pools.values()) for state in ("running", "queued"))
        files = self.dag_ids[(now // 5) % 12 :: 12]
        self.bridge.send(
            *(f"{component}_heartbeat:1|c" for component in ("scheduler", "triggerer", "dag_processor")),
            *(
                f"pool.{state}_slots,pool_name={pool}:{count}|g"
                for pool in pools
                for state, count in pools[pool].items()
            ),
            "pool.deferred_slots,pool_name=default_pool:3|g",
            f"executor.running_tasks:{running}|g",
            f"executor.queued_tasks:{queued}|g",
            f"executor.open_slots:{128 - running - queued}|g",
            f"scheduler.scheduler_loop_duration:{about(1900 if now >= self.trouble else 600)}|ms",
            f"scheduler.critical_section_duration:{about(150)}|ms",
            f"dag_processing.import_errors:{int(now >= self.trouble)}|g",
            f"dag_processing.total_parse_time:{about(40)}|g",
            f"dagbag_size:{len(self.dag_ids)}|g",
            *(
                f"dag_processing.last_duration,file_name={_sent(name)}:{about(self.usual[name] * 3)}|ms"
                for name in files
            ),
            "triggers.running,hostname=triggerer-0:3|g",
            "triggerer.capacity_left,hostname=triggerer-0:47|g",
            *(["triggers.succeeded:1|c"] if self.chance.random() < 0.2 else []),
            *(
                ["triggers.failed:1|c", "dag_processing.processor_timeouts:1|c", "garbled"]
                if now == self.trouble
                else []
            ),
        )
        for place, dag_id in self.ending[now]:
            self.end_run(now, place, dag_id)

    def end_run(self, now, place, dag_id):
        broken = dag_id in self.failing and now >= self.trouble
        flaked = place % 7 == 5 and now < self.trouble - 900 and self.chance.random() < 0.3
        slowing = 1 + (now - self.start) / (self.end - self.start) * (place % 7 == 3)
        took = self.usual[dag_id] * slowing * self.chance.uniform(0.9, 1.1) * (0.3 if broken or flaked else 1)
        dag, lines = f"dag_id={_sent(dag_id)}", []
        for number, task in enumerate([MARKUP, self.tasks[-1]] if dag_id == MARKUP else self.tasks, start=1):
            states = ["up_for_retry"] * (self.chance.random() < 0.08) + ["success"]
            if (broken or flaked) and task == self.tasks[-1]:
                states = ["up_for_retry", "failed"]
            for state in states:
                ids, ended = f"{dag},task_id={_sent(task)}", "successes" if state == "success" else "failures"
                lines += [
                    f"ti.finish,{ids},state={state}:1|c",
                    f"task.duration,{ids}:{took * 2000 * number / len(self.tasks) / (len(self.tasks) + 1):.0f}|ms",
                    f"operator_{ended},operator={_OPERATORS[number % 3]}:1|c",
                ]
                if now < self.end - 420:
                    wait = self.chance.expovariate(1 / (20_000 if now >= self.trouble else 3000))
                    lines += [f"ti.start,{ids}:1|c", f"task.queued_duration,{ids},queue=default:{wait:.0f}|ms"]
        state = "failed" if broken or flaked else "success"
        lines += [
            f"dagrun.schedule_delay,{dag}:{self.chance.uniform(1, 60 if now >= self.trouble else 9) * 1000:.0f}|ms"
        ]
        self.bridge.send(*lines, f"dagrun.duration.{state},{dag}:{took * 1000:.0f}|ms", sender=2)
        if broken:
            self.failing_since.setdefault(dag_id, now)
        if not self.preset_only and (broken or place == 0):
            self.tell(now, place, dag_id, took, broken)

    def tell(self, now, place, dag_id, took, broken):
        """As the plugin would."""
        at, run_url = datetime.fromtimestamp(now, UTC), f"{AIRFLOW_URL}/dags/{quote(dag_id, safe='')}/runs/latest"
        run = {
            "at": at,
            "deployment": "prod",
            "dag_id": dag_id,
            "run_id": f"r{now}",
            "run_url": run_url,
            "ended_at": at,
        }
        task = {**run, "task_id": self.tasks[-1], "try_number": 2, "log_url": f"{run_url}/tasks/{self.tasks[-1]}"}
        publish = self.bridge.core.plugin.receive
        if broken:
            publish(
                Event(
                    kind="task", state="failed", error=MARKUP if dag_id == MARKUP else _ERRORS[place % 3 == 2], **task
                )
            )
            publish(Event(kind="run", state="failed", duration=took, started_at=at - timedelta(seconds=took), **run))
        if place == 0:
            for check, measured in {"rows": {"loaded": 1200, "expected": 1200}, "fresh": {"age_seconds": 540}}.items():
                publish(Event(kind="data_check", state="success", check=check, measured=measured, **task))

    def from_the_rules(self, now):
        alerts = [
            ("AirflowTasksStuckQueued", "critical", self.end - 120, {}),
            ("AirflowPoolExhausted", "warning", self.end - 60, {"pool": "warehouse"}),
            *(("AirflowDagFailed", "warning", since, {"dag_id": dag}) for dag, since in self.failing_since.items()),
            ("AirvaneSinkFailing", "warning", self.end - 120, {"deployment": "", "sink": "opensearch"}),
        ]
        for name, severity, since, about in alerts:
            if now >= since:
                labels = {"alertname": name, "severity": severity, "deployment": "prod", **about}
                yield "ALERTS", 1, {**labels, "alertstate": "firing"}
                yield "ALERTS_FOR_STATE", since, labels
        silence = {"deployment": "prod", "covers": "pool=warehouse", "who": "alice", "reason": "It is being enlarged"}
        yield "airvane_silence_end_timestamp_seconds", self.end + 3600, silence
        yield "alertmanager_notifications_total", 1 + max(0, now - self.trouble) // 300, {"integration": "slack"}
        yield "alertmanager_notifications_failed_total", 0, {"integration": "slack"}
        yield "prometheus_rule_group_last_duration_seconds", 0.03, {"rule_group": "dags.yml;airvane-dags"}

    def from_the_api(self, now):
        for name, value, labels in (*self.polled(now), *self.polled_troubles(now)):
            yield name, value, {"deployment": "prod", **labels}
        passed = now - self.start
        yield "airvane_events_total", passed * 2, {"kind": "task", "source": "plugin", "job": "made-up"}
        yield "airvane_sink_queue_events", max(0, now - self.end + 420), {"sink": "opensearch"}
        if now > self.end - 420:
            yield "airvane_sink_failing_seconds", now - self.end + 420, {"sink": "opensearch"}
        for outcome, count in {
            "delivered": 2 * min(passed, self.end - 420 - self.start),
            "shed": 0,
            "rejected": 0,
        }.items():
            yield f"airvane_events_{outcome}_total", count, {"sink": "opensearch"}

    def deliveries(self):
        first = self.dag_ids[0]
        yield "airflow_dag_upstream_info", 1, {"dag_id": first, "upstream": self.dag_ids[-1], "kind": "sensor"}
        states = {"blocked": f"It waits for {first}, which has failed.", "at risk": "It started late.", "done": ""}
        for place, (dag_id, state) in enumerate(zip(self.dag_ids[3:], states, strict=False)):
            dag, due = {"dag_id": dag_id}, self.end + 600 * (1 - place)
            yield "airflow_dag_upstream_info", 1, {**dag, "upstream": first, "kind": "asset"}
            yield "airflow_delivery_due_timestamp_seconds", due, {**dag, "state": state, "reason": states[state]}
            yield "airflow_delivery_on_time_ratio", 0.9 + place / 20, dag
            for estimate, late in {"at risk": {"p50": 300, "p90": 900}, "done": {"p50": -300}}.get(state, {}).items():
                yield "airflow_delivery_expected_timestamp_seconds", due + late, {**dag, "estimate": estimate}

    def polled(self, now):
        yield "airflow_deployment_info", 1, {"url": AIRFLOW_URL, "version": "3.4.1"}
        yield "airflow_tasks_not_queued_seconds", 0, {}
        for component in ("api", "metadatabase", "scheduler", "triggerer", "dag_processor"):
            yield "airflow_component_healthy", 1, {"component": component}
        for component in ("api", "metadatabase"):
            yield "airflow_component_up", 1, {"component": component}
        for resource in ("health", "dags", "runs"):
            yield "airvane_api_requests_total", (now - self.start) // 10, {"resource": resource, "outcome": "ok"}
            yield "airvane_api_last_success_timestamp_seconds", now - 4, {"resource": resource}
        for pool, slots in self.slots(now):
            place = {"pool": pool, "queue": "default" if pool == "default_pool" else pool}
            for state in ("scheduled", "queued", "running"):
                yield "airflow_tasks", slots[state], {**place, "state": state}
                if slots[state] and state != "running":
                    yield "airflow_task_longest_wait_seconds", now - self.trouble, {**place, "state": state}
        for place, dag_id in enumerate(self.dag_ids):
            dag, period = {"dag_id": dag_id}, self.period[dag_id]
            yield "airflow_dag_paused", int(place % 25 == 9), dag
            if place % 25 != 9:
                yield "airflow_dag_next_run_timestamp_seconds", now + period - (now + place * 35) % period, dag
            if place % 6 == 0:
                yield "airflow_dag_open_run_seconds", now % period, {**dag, "state": "running"}
        yield from self.deliveries()
        yield "airflow_dag_deadline_seconds", 600, {"dag_id": self.dag_ids[0]}

    def polled_troubles(self, now):
        if now >= self.trouble - 120:
            change = {"action": "edit_variable", "user": "admin", "target": "warehouse_host"}
            yield "airflow_audit_event_timestamp_seconds", self.trouble - 120, change
            change = {
                "action": "trigger",
                "user": "admin",
                "dag_id": self.dag_ids[0],
            }
            yield "airflow_audit_event_timestamp_seconds", self.start + 600, change
        if now >= self.trouble:
            error = "ModuleNotFoundError: No module named 'forecast'"
            yield "airflow_dag_import_error_info", 1, {"file": "dags/forecast.py", "error": error}
            profile = self.bridge.core.tracker.dags.profile("prod", dag_id := self.dag_ids[-2 % len(self.dag_ids)])
            late = {"dag_id": dag_id, "team": profile.team or "", "impact": profile.impact}
            yield "airflow_dag_deadline_missed_seconds", now - self.trouble, late
        if now >= self.end - 420:
            yield "airflow_queue_unserved_seconds", now - self.end + 420, {"queue": "warehouse"}


def _sent(dag_id):
    return quote(dag_id, safe="")
