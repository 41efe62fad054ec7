"""Whether Airflow's allow and block lists hold back something that the alerts need."""

import re
from collections.abc import Sequence

from airvane.stack.preset import preset_options
from airvane.tools.enable.options import Options

# As the lists see them, which is with their tags.
NEEDED_LINES = (
    "scheduler_heartbeat",
    "triggerer_heartbeat",
    "dag_processor_heartbeat",
    "scheduler.scheduler_loop_duration",
    "dagrun.duration.failed,dag_id=x",
    "dagrun.duration.success,dag_id=x",
    "dagrun.schedule_delay,dag_id=x",
    "ti.start,dag_id=x,task_id=x",
    "ti.finish,dag_id=x,task_id=x,state=failed",
    "executor.open_slots",
    *(f"pool.{state}_slots,pool_name=x" for state in ("open", "running", "queued", "scheduled")),
    "dag_processing.import_errors",
    "dag_processing.total_parse_time",
    "dagbag_size",
)
_NEEDED_TAGS = ("dag_id", "task_id", "state", "pool_name")
DISABLED_TAGS = "statsd_disabled_tags"
_LISTS = ("metrics_allow_list", "metrics_block_list", DISABLED_TAGS)
_NUMERIC_TAGS = ("job_id", "return_code")


def open_value(key: str) -> str:
    """For one of the lists, a value that holds back nothing that is needed."""
    return preset_options("", 0)[key] if key == DISABLED_TAGS else ""


def held_back(options: Options, *, is_airflow_2: bool) -> dict[str, list[str]]:
    """By option. A block list counts even behind an allow list, since it takes over once that is emptied."""
    by_prefix = is_airflow_2 and not options.is_on("metrics_use_pattern_match")
    allow, block, tags = map(options.get, _LISTS)
    allowed = _matching(allow, NEEDED_LINES, by_prefix=by_prefix) if allow else NEEDED_LINES
    refused = [line for line in NEEDED_LINES if line not in allowed]
    found = (
        refused,
        _matching(block, NEEDED_LINES, by_prefix=by_prefix) if refused or not allow else [],
        _matching(tags, _NEEDED_TAGS, by_prefix=is_airflow_2),
    )
    return {key: [line.partition(",")[0] for line in lines] for key, lines in zip(_LISTS, found, strict=True) if lines}


def safe_disabled_tags(options: Options) -> str:
    """The user's own list, with the tags whose values are numbers, on which Airflow 2.7 to 2.9.2 raises."""
    listed = options.get(DISABLED_TAGS).strip(", ") or open_value(DISABLED_TAGS)
    covered = _matching(listed, _NUMERIC_TAGS, by_prefix=True)
    return ",".join([listed, *(tag for tag in _NUMERIC_TAGS if tag not in covered)])


def is_of_airflow_2(options: Options) -> bool:
    """A guess, by options that only Airflow 2 writes into its file."""
    return bool(options.get("metrics_use_pattern_match") or options.get("task_runner", "core"))


def some(names: Sequence[str], most: int = 3) -> str:
    return ", ".join(names[:most]) + (" and more" if len(names) > most else "")


def _matching(listed: str, names: Sequence[str], *, by_prefix: bool) -> list[str]:
    entries = [entry.strip().lower() for entry in listed.split(",")] if listed else []
    if by_prefix:
        return [name for name in names if name.startswith(tuple(entries))]
    try:
        return [name for name in names if any(re.search(entry, name) for entry in entries)]
    except re.error:
        return []
