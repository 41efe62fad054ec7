"""Format 1 kept only a summary of each DAG's runs. This makes a list of runs that gives the same summary."""

from collections.abc import Iterator
from datetime import UTC, datetime
from typing import Any

import msgspec

from airvane.model.recent_runs import METRICS_MARGIN, RECENT_RUNS, RunEnd, summarise

Record = tuple[str, str, Any]
"""A topic, a key, and what is stored as JSON."""
LastRun = tuple[float, float] | None
"""When it ended, and how long it took."""

_KEPT = (
    "deployment",
    "dag_id",
    "spelt_exactly",
    "listing",
    "removed",
    "paused",
    "paused_at",
    "paused_by",
    "resumed_at",
)
_A_MOMENT = 0.001


def dag_records(key: str, old: dict[str, Any], last_success: LastRun, last_failure: LastRun) -> Iterator[Record]:
    failure, (successes, hours) = old.get("failure"), old.get("rhythm") or ([], 0)
    ends = _mended_runs(old, successes, last_success, last_failure)
    watched_from = None
    if failure:
        due = failure["run"].get("due")
        for end in ends:  # A success that came after the failure was an older run's.
            end.due = (due or 1.0) - 1 if end.ended >= failure["since"] and not end.failed else end.due
        ends = sorted([*ends, *_open_failures(old, failure, last_failure)], key=lambda end: end.ended)
        watched_from = None if failure.get("earlier") else failure["since"] - METRICS_MARGIN
    elif "overrun" in old and ends:
        watched_from = ends[-1].ended - METRICS_MARGIN
    summary = summarise(ends, float("inf") if watched_from is None else watched_from)
    overrun = (old["overrun"]["took"], old["overrun"]["usual"]) if "overrun" in old else None
    last_ended = max(summary.last_ended, old.get("last_ended", 0.0))
    new = {name: old[name] for name in _KEPT if name in old} | {
        "ownership": old.get("claims", {}),
        "next_ownership": old.get("next_claims"),
        "packed_runs": msgspec.msgpack.encode(ends),
        "summary": msgspec.structs.replace(summary, overrun=overrun, last_ended=last_ended),
        "success_hours": [successes[-1] // 3600, hours] if successes else [0, 0],
        "watched_from": watched_from,
    }
    yield "dags", key, new
    if failure and (run_id := failure["run"].get("run_id")):
        ids = {"deployment": old["deployment"], "dag_id": old["dag_id"], "run_id": run_id}
        yield "failed runs", repr(tuple(ids.values())), ids | _cause(ids, failure)


def _mended_runs(
    old: dict[str, Any], successes: list[int], last_success: LastRun, last_failure: LastRun
) -> list[RunEnd]:
    """The successes, and the failures between them. A run whose time is not known ends just before the next."""
    durations, times = list(old.get("recent_durations", ())), [moment + 0.5 for moment in successes]
    outcomes = old.get("recent_outcomes", "").rstrip("f")
    outcomes = "s" * (len(durations) - outcomes.count("s")) + outcomes
    if last_success and times and int(last_success[0]) == int(times[-1]):
        times[-1] = last_success[0]
    ends: list[RunEnd] = []
    for outcome in reversed(outcomes) if times else ():
        just_before = ends[-1].ended - _A_MOMENT if ends else times[-1]
        if outcome == "s":
            ends.append(RunEnd(times.pop() if times else just_before, False, durations.pop() if durations else None))  # noqa: FBT003
        elif last_failure and (times[-1] if times else 0.0) < last_failure[0] < just_before:
            ends.append(RunEnd(last_failure[0], True, last_failure[1]))  # noqa: FBT003
        else:
            ends.append(RunEnd(just_before, failed=True))
    ends.reverse()
    if ends and (newest := old.get("newest_success")) and int(newest["ended"]) == int(ends[-1].ended):
        ends[-1].run_id, ends[-1].ended_in_airflow = newest.get("run_id"), newest["ended"]
        ends[-1].due = newest.get("due")
    return ends


def _open_failures(old: dict[str, Any], failure: dict[str, Any], last_failure: LastRun) -> list[RunEnd]:
    run, since, outcomes = failure["run"], failure["since"], old.get("recent_outcomes", "")
    latest = RunEnd(run["ended"], True, last_failure[1] if last_failure else None, due=run.get("due"))  # noqa: FBT003
    if "run_id" in run:
        latest.run_id, latest.ended_in_airflow, latest.margin = run["run_id"], run["ended"], 0.0
    count = min(max(failure.get("count", 1), len(outcomes) - len(outcomes.rstrip("f"))), RECENT_RUNS)
    if count == 1 and latest.ended - since <= METRICS_MARGIN:  # The metrics told of that very run first.
        latest.ended = since
        return [latest]
    due = run["due"] - _A_MOMENT if "due" in run else None
    return [*(RunEnd(since + number * _A_MOMENT, failed=True, due=due) for number in range(max(count - 1, 1))), latest]


def _cause(ids: dict[str, str], failure: dict[str, Any]) -> dict[str, Any]:
    said, ended = failure.get("detail", {}), failure["run"]["ended"]
    interval = [
        datetime.fromisoformat(text).replace(tzinfo=UTC)
        for text in said.get("data_interval", "").removesuffix(" UTC").split(" to ")
        if text
    ]
    failed = ids | {"state": "failed", "as_of": ended, "ended": ended, "error": said.get("error")}
    run = failed | {"logical_date": failure.get("logical_date"), "url": said.get("run_url"), "ended_in_airflow": ended}
    if interval:
        run |= {"data_interval_start": interval[0], "data_interval_end": interval[-1]}
    first = None
    if "task_id" in said:
        first = failed | {"task_id": said["task_id"], "try_number": int(said.get("try_number", 0))}
        first["log_url"] = said.get("log_url")
    explanation = {"ended_in_airflow": ended, "first": first, "was_read": first is not None}
    return {
        "run": run,
        "tries": [first] if first else [],
        "explanation": explanation if failure.get("explained") else None,
    }
