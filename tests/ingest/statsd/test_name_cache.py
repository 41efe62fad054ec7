"""A line means the same whether it is new, a repeat, or of a name that was packed away."""

import random
from collections import Counter
from contextlib import closing

import pytest

from tests.support.core import SimulatedBridge

OUTCOMES = "airflow_task_outcomes_total"
TASKS = 6000  # More than stay unpacked.
BURSTS = [
    ("scheduler_heartbeat:1|c",),
    ("scheduler_heartbeat:0|c",),
    ("scheduler_heartbeat:1|c|@0.5",),
    ("scheduler_heartbeat:-1|c",),
    ("executor.open_slots:32|g",),
    ("executor.open_slots:+1|g",),
    ("pool.open_slots.etl:4|g", "pool.open_slots,pool_name=etl:4|g"),
    ("pool.open_slots.etl:5|g", "pool.open_slots:5|g"),
    ("ti.start.orders.load:1|c", "ti.start,dag_id=orders,task_id=load:1|c"),
    ("ti.start.orders.load:1|c", "ti.start:1|c"),
    ("ti.start.orders.load:1|c\nti.start:1|c",),
    ("dagrun.duration.failed.orders:1500|ms", "dagrun.duration.failed,dag_id=orders:1500|ms"),
    ("rows_loaded:7|c",),
    ("queue_depth:-2|g",),
]


def outcome(task):
    return f"ti.finish,dag_id=dag_{task % 50},task_id=task_{task},state=success:1|c"


def test_names_that_are_packed_away_keep_their_own_series(bridge):
    sent = random.Random(1).choices(range(TASKS), k=5 * TASKS)

    bridge.send(*map(outcome, sent))

    assert bridge.scrape().by(OUTCOMES, "task_id") == Counter(f"task_{task}" for task in sent)
    assert bridge.core.statsd.cached_names == len(set(sent))


def test_a_repeated_line_never_counts_for_the_series_that_took_its_room(bridge):
    bridge.send(*[outcome(1)] * 3)
    bridge.skip_days(800)

    bridge.send(outcome(2), outcome(1))

    assert bridge.scrape().by(OUTCOMES, "task_id") == {"task_1": 1, "task_2": 1}


@pytest.mark.parametrize("seed", range(10))
def test_a_bridge_that_forgets_each_name_at_once_shows_the_same(seed):
    chance = random.Random(seed)
    with closing(SimulatedBridge()) as keeping, closing(SimulatedBridge()) as forgetting:
        for _ in range(300):
            burst, sender, pause = chance.choice(BURSTS), chance.randrange(4), chance.choice([0, 0, 0, 0.4, 3])
            keeping.send(*burst, sender=sender)
            for line in burst:
                forgetting.core.statsd.configure(forgetting.settings)
                forgetting.send(line, sender=sender)
            for bridge in (keeping, forgetting):
                bridge.wait(pause)
        kept, forgotten = (
            [sample for sample in bridge.scrape().samples if sample.name.startswith("airflow_")]
            for bridge in (keeping, forgetting)
        )

    assert len(kept) > 10
    assert kept == forgotten
