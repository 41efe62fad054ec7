"""The counts of runs by time range follow every change of the history."""

import random
from collections import Counter
from contextlib import closing

from airvane.model.recent_runs import RunEnd
from airvane.storage.history import ranges
from airvane.storage.history.rows import key
from tests.support.history import DAY, HOUR, OpenHistory, run

GROUPS = {key("prod", dag_id): dag_id for dag_id in ("etl", "other", "third")}


def test_they_equal_a_count_of_the_list_after_any_writes_waits_and_restarts(tmp_path, monkeypatch):
    monkeypatch.setattr(ranges, "_COUNTED_AT_ONCE", 1)
    chance, compared = random.Random(1), 0
    with closing(OpenHistory(tmp_path, "history: 3d")) as history:
        for step in range(40):
            for _ in range(4):
                ended, state = history.wall - DAY * chance.random() ** 4, chance.choice(["success", "failed"])
                ids = {"run_id": f"r{chance.randrange(12)}", "dag_id": chance.choice([*GROUPS.values()])}
                reports = [
                    run(ended=ended, state=state, as_of=history.wall, **ids),
                    run(state="running", as_of=history.wall, started=ended, **ids),
                    RunEnd(ended, state == "failed", 60.0, 5.0),
                    (ended, ended + 60),
                ]
                history.add(*chance.choices(reports, [5, 1, 2, 1]))
            history.wait(chance.choice([1, 200, HOUR, DAY / 2]))
            if step % 13 == 12:
                history.wall -= HOUR
                history.history.set_back(history.wall, HOUR)
            if step == 20:
                history.restart()
            if history.ask(ranges.advance, history.wall):
                compared += 1
                counts = Counter()
                for dag_id, seconds, succeeded, failed in history.ask(ranges.of_groups, GROUPS):
                    counts.update({(dag_id, seconds, "success"): succeeded, (dag_id, seconds, "failed"): failed})
                assert counts == Counter(
                    (each.dag_id, seconds, each.state)
                    for each in history.runs()
                    for seconds in ranges.RANGES
                    if each.ended and each.ended >= history.wall - seconds
                )
    assert compared > 30
