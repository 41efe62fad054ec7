"""What the history lists, whichever sources tell it and in whatever order."""

import random
from datetime import UTC, datetime

import msgspec
import pytest

from airvane.model.recent_runs import RunEnd
from airvane.storage.history.reading import next_with_tries
from tests.support.history import DAY, HOUR, NOW, OpenHistory, run, task_try


@pytest.fixture
def kept(tmp_path):
    opened = OpenHistory(tmp_path)
    yield opened
    opened.close()


def one_by_one(kept, *reports):
    for report in reports:
        kept.add(report)
        kept.history.flush()


def test_a_run_and_a_try_come_back_whole_but_for_their_addresses(kept):
    date = datetime(2027, 1, 2, 3, 4, 5, 678901, UTC)
    dates = {"logical_date": date, "data_interval_start": date, "data_interval_end": date}
    whole = run("a", NOW, "failed", run_type="manual", due=NOW - 70, queued=NOW - 65, error="Oops", url="u", **dates)
    times = {name: NOW - 9 + n for n, name in enumerate(["scheduled", "queued", "started", "deferred", "resumed"])}
    texts = {name: name for name in ("operator", "pool", "queue", "host", "error", "log_url")}
    tried = task_try("a", NOW, map_index=0, iteration=2, killed=True, error_from_plugin=True, **times, **texts)
    kept.add(whole, tried)
    kept.restart()

    assert kept.runs() == [msgspec.structs.replace(whole, url=None)]
    assert kept.tries("a") == [msgspec.structs.replace(tried, log_url=None)]


@pytest.mark.parametrize("run_id", ["scheduled__2027-01-02T03:00:00+00:00", "scheduled__2027-01-02T04:00:00+01:00"])
def test_an_id_that_is_made_from_the_logical_date_comes_back_as_it_was(kept, run_id):
    date = datetime.fromisoformat("2027-01-02T04:00:00+01:00")
    one_by_one(
        kept, run(run_id, None, "running", as_of=NOW - 60, run_type="scheduled", logical_date=date), run(run_id, NOW)
    )

    assert kept.listed() == [(run_id, "success")]
    assert kept.ask(next_with_tries, "prod", "etl", (0, NOW), None)[0] == run_id


def test_a_run_from_the_metrics_has_no_id_until_another_source_names_it(kept):
    kept.add(RunEnd(NOW + 1, True, 60.0))
    assert kept.listed() == [(None, "failed")]

    kept.add(run("a", NOW, "failed"))
    assert kept.listed() == [("a", "failed")]


def test_one_name_stands_for_one_of_two_runs_that_ended_together(kept):
    one_by_one(kept, RunEnd(NOW, False, 30.0), run("a", NOW), RunEnd(NOW + 0.5, False, 60.0))

    assert sorted((each.run_id or "", each.duration) for each in kept.runs()) == [("", 30.0), ("a", 60.0)]


def test_a_cleared_run_is_listed_once_though_the_metrics_told_of_both_its_ends(kept):
    one_by_one(kept, run("a", NOW - HOUR, "failed"), run("a", None, "running", as_of=NOW - 60))
    assert kept.listed() == [("a", "running")]

    one_by_one(kept, run("a", NOW), RunEnd(NOW - HOUR, True, 60.0), RunEnd(NOW, False, 60.0))
    assert kept.listed() == [("a", "success")]


def test_a_mark_updates_its_run(kept):
    one_by_one(kept, run("a", NOW - 60, "failed", error="Oops"), run("a", NOW - 60, as_of=NOW))
    kept.add(RunEnd(NOW - 60, True, 60.0))

    assert [(each.run_id, each.state, each.error) for each in kept.runs()] == [("a", "success", None)]


def test_a_run_that_the_api_does_not_have_goes_even_if_it_comes_later(kept):
    one_by_one(kept, RunEnd(NOW - 50, True), RunEnd(NOW - 200, False), (NOW - 100, NOW), RunEnd(NOW - 40, True))

    assert [each.ended for each in kept.runs()] == [NOW - 200]


def _story(chance):
    """Reports of runs that end close together, from three sources, and how many runs there were."""
    reports, ended, count = [], NOW - 10 * HOUR, chance.randint(5, 25)
    for number in range(count):
        run_id, has_id = f"run{number}", chance.random() < 0.7
        ended += chance.choice([0.3, 2, 7, 40, 900])
        end = ended
        for attempt in range(1, 2 + (has_id and chance.random() < 0.3)):
            state, duration = chance.choice(["success", "failed"]), chance.uniform(5, 50)
            reports.append(RunEnd(end + chance.uniform(0, 1), state == "failed", duration))
            if has_id:
                started = end - duration
                tried = {"try_number": attempt, "started": started}
                reports += [
                    run(run_id, None, "running", as_of=started, started=started),
                    run(run_id, end, state, duration=duration, error="Oops" if state == "failed" else None),
                    run(run_id, end, state, duration=duration, as_of=end + 5, queued=started - 1, run_type="manual"),
                    task_try(run_id, started, "running", queued=started - 2, **tried),
                    task_try(run_id, end, state, ended=end, host="worker", **tried),
                ]
            last = end, duration
            end += chance.choice([70, HOUR])
        if has_id and chance.random() < 0.2:
            other = "success" if state == "failed" else "failed"
            reports.append(run(run_id, last[0], other, duration=last[1], as_of=last[0] + 9))
    return reports, count


@pytest.mark.parametrize("seed", range(40))
def test_any_order_repetition_or_crash_gives_the_same_rows(tmp_path, seed):
    chance = random.Random(seed)
    reports, count = _story(chance)
    if seed % 2:
        reports.append((NOW - 9.9 * HOUR, NOW - 9.5 * HOUR))

    def rows(kept):
        runs = sorted(kept.runs(), key=lambda each: (each.ended, each.run_id or ""))
        found = runs, [kept.tries(each.run_id) for each in runs if each.run_id]
        kept.close()
        return found

    in_order = OpenHistory()
    in_order.add(*reports)
    shuffled = OpenHistory(tmp_path)
    repeated = reports + chance.choices(reports, k=len(reports) // 2)
    for report in chance.sample(repeated, len(repeated)):
        shuffled.add(report)
        shuffled.store.save()
        if chance.random() < 0.3:
            shuffled.history.flush()
        if chance.random() < 0.02:
            shuffled.crash()

    expected = rows(in_order)
    assert rows(shuffled) == expected
    assert len(expected[0]) <= count if seed % 2 else len(expected[0]) == count


def test_a_corrected_clock_moves_runs_back_once_and_later_reports_count(kept):
    ahead = NOW + 2 * HOUR
    kept.add(run("old", NOW - HOUR), run("a", ahead - 10), RunEnd(ahead - 10, False, 60.0), RunEnd(ahead - 300, True))
    kept.add(task_try("a", ahead - 10, queued=NOW - 90, ended=ahead - 10), (ahead - 20, ahead))
    kept.history.set_back(NOW, 2 * HOUR)
    kept.add(run("a", NOW + 5, "failed"), RunEnd(ahead - 5, True))
    kept.store.save()
    kept.history.flush()
    kept.crash()

    ends = [(each.run_id, each.ended) for each in kept.runs()]
    assert ends == [(None, ahead - 5), ("a", NOW + 5), (None, NOW - 300), ("old", NOW - HOUR)]
    assert [(each.queued, each.ended) for each in kept.tries("a")] == [(NOW - 90, NOW - 10)]


def test_tries_are_kept_for_the_last_30_runs_and_for_those_that_failed_or_are_open(kept):
    for number in range(40):
        ended = NOW - (40 - number) * HOUR
        kept.add(run(f"{number}", ended, "failed" if number == 3 else "success"), task_try(f"{number}", ended))
    kept.add(run("open", None, "running", as_of=NOW, started=NOW - 2 * DAY), task_try("open", NOW - 2 * DAY))
    kept.add(task_try("early", NOW), task_try("never named", NOW - 2 * DAY))
    kept.wait(60)

    assert [number for number in range(40) if kept.tries(f"{number}")] == [3, *range(10, 40)]
    assert kept.tries("open")
    assert kept.count("tries") == 33
    kept.add(run("early", NOW))
    assert kept.tries("early")


def test_nothing_is_left_of_a_dag_once_the_history_has_passed(tmp_path):
    kept = OpenHistory(tmp_path, "history: 3d")
    kept.add(*(run(f"{n}", NOW - n, "failed") for n in range(600)), task_try("0", NOW), task_try("never named", NOW))
    kept.add(RunEnd(NOW, True, 60.0))
    kept.wait(2.9 * DAY)
    assert (kept.count("runs"), kept.count("tries"), kept.count("ends")) == (600, 2, 0)

    kept.wait(0.2 * DAY)
    assert [kept.count(table) for table in ("runs", "tries", "dags")] == [0, 0, 0]
    kept.close()


def test_a_clock_that_is_a_year_ahead_for_a_while_deletes_nothing(kept):
    kept.add(run("a", NOW))
    kept.wait(2 * HOUR)
    kept.wall += 365 * DAY
    kept.wait(1)
    kept.wait(0.9 * HOUR)

    assert kept.listed() == [("a", "success")]
