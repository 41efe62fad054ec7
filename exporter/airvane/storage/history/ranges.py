"""How many of each DAG's runs ended in the last hour, day, week and so on. Pass each function to `History.ask`.

To count a month anew takes seconds. So the counts are made once, in memory, and then only follow what changes: triggers
take each write, and `advance` takes out the runs that have left a range.
"""

import sqlite3
from collections import defaultdict
from collections.abc import Mapping

import msgspec

RANGES = (
    *(minutes * 60 for minutes in (5, 15, 30)),
    *(hours * 3600 for hours in (1, 3, 6, 12)),
    *(days * 86400 for days in (1, 2, 7, 30)),
)
"""Those that the time pickers of Grafana and of the viewer offer."""

_COUNTED_AT_ONCE = 100_000
_OR_ADD = "ON CONFLICT DO UPDATE SET succeeded = succeeded + excluded.succeeded, failed = failed + excluded.failed"
_ADD_NEW, _TAKE_OLD = (
    f"""
    INSERT INTO counts SELECT {row}.dag, seconds, {sign}({row}.state IS 'success'), {sign}({row}.state IS 'failed')
    FROM ranges WHERE {row}.at >= since AND {row}.state IN ('success', 'failed') {_OR_ADD};
    """  # noqa: S608 - our own text
    for row, sign in (("new", "+"), ("old", "-"))
)
# Without the pragma, REPLACE would not fire the trigger for the row that it deletes.
_SET_UP = f"""
PRAGMA recursive_triggers = ON;
BEGIN;
CREATE TABLE recent.ranges (seconds INTEGER PRIMARY KEY, since REAL);
CREATE TABLE recent.counts (dag, seconds, succeeded, failed, PRIMARY KEY (dag, seconds)) WITHOUT ROWID;
CREATE TABLE recent.uncounted (dag INTEGER PRIMARY KEY);
INSERT INTO uncounted SELECT dag FROM dags;
CREATE TEMP TRIGGER run_added AFTER INSERT ON main.runs BEGIN {_ADD_NEW} END;
CREATE TEMP TRIGGER run_deleted AFTER DELETE ON main.runs BEGIN {_TAKE_OLD} END;
CREATE TEMP TRIGGER run_moved AFTER UPDATE ON main.runs BEGIN {_TAKE_OLD} {_ADD_NEW} END;
"""  # noqa: S608 - our own text
_COUNT_ONE_DAG = """
INSERT INTO counts SELECT ?1, seconds, sum(state IS 'success'), sum(state IS 'failed')
FROM ranges CROSS JOIN runs INDEXED BY runs_by_dag ON dag = ?1 AND at >= since GROUP BY seconds
RETURNING succeeded + failed
"""
# A range's start moves back if the clock does.
_MOVE_STARTS = f"""
INSERT INTO counts SELECT dag, seconds, sum(sign * (state IS 'success')), sum(sign * (state IS 'failed')) FROM (
    SELECT seconds, min(since, :now - seconds) AS low, max(since, :now - seconds) AS high,
        iif(since < :now - seconds, -1, 1) AS sign FROM ranges
) CROSS JOIN runs INDEXED BY runs_by_time ON at >= low AND at < high WHERE true GROUP BY dag, seconds {_OR_ADD}
"""  # noqa: S608 - our own text


def advance(connection: sqlite3.Connection, now: float) -> bool:
    """Makes each range end at `now`. False until every DAG is counted, which takes many calls in a large file."""
    execute = connection.execute
    if not execute("SELECT 1 FROM pragma_database_list WHERE name = 'recent'").fetchone():
        execute("ATTACH ':memory:' AS recent")
    if not execute("SELECT 1 FROM recent.sqlite_schema").fetchone():
        connection.executescript(_SET_UP)
        connection.executemany("INSERT INTO ranges VALUES (?, ?)", [(seconds, now - seconds) for seconds in RANGES])
    execute(_MOVE_STARTS, {"now": now})
    execute("UPDATE ranges SET since = ? - seconds", (now,))
    counted = 0
    for (dag,) in execute("SELECT dag FROM uncounted").fetchall():
        if counted >= _COUNTED_AT_ONCE:
            return False
        execute("DELETE FROM counts WHERE dag = ?", (dag,))
        counted += sum(runs for (runs,) in execute(_COUNT_ONE_DAG, (dag,)))
        execute("DELETE FROM uncounted WHERE dag = ?", (dag,))
    execute("DELETE FROM counts WHERE succeeded = 0 AND failed = 0")
    return True


def of_groups[Group](connection: sqlite3.Connection, groups: Mapping[int, Group]) -> list[tuple[Group, int, int, int]]:
    """The successes and failures of each group and range. `groups` is by the keys of DAGs."""
    members = defaultdict[Group, list[int]](list)
    for dag, group in groups.items():
        members[group].append(dag)
    query = """
        SELECT seconds, sum(succeeded), sum(failed) FROM json_each(?) CROSS JOIN counts ON dag = value GROUP BY seconds
    """
    return [
        (group, seconds, succeeded, failed)
        for group, dags in members.items()
        for seconds, succeeded, failed in connection.execute(query, (msgspec.json.encode(dags).decode(),))
    ]


def failures(connection: sqlite3.Connection) -> list[tuple[int, int, int]]:
    """For each DAG's key and range that has any."""
    return connection.execute("SELECT dag, seconds, failed FROM counts WHERE failed > 0").fetchall()
