"""The names of a document's fields."""

import re
import unicodedata

TIMESTAMP = "@timestamp"
FIXED = frozenset({"id", "severity", "marker", "message"})
BUILT_IN = frozenset(
    {TIMESTAMP, *FIXED, "missing_fields", "kind", "source", "deployment", "state", "error", "killed", "summary"}
    | {"dag_id", "owner", "tags", "file", "schedule", "email", "base_url", "run_url", "log_url"}
    | {"run_id", "run_type", "logical_date", "data_interval_start", "data_interval_end"}
    | {"task_id", "map_index", "iteration", "try_number", "operator", "pool", "queue"}
    | {"queued_at", "started_at", "ended_at", "duration", "check", "measured", "audit_id", "action", "user", "target"}
)

_LONGEST_NAME = 64
_SEPARATORS = re.compile(r"[\s_\x00-/:-@\[-`{-\x7f]+")


def field_name(text: str) -> str:
    """Has no dot, which an index reads as nesting, and no `_` first, which it keeps for itself. Empty if unusable."""
    name = _SEPARATORS.sub("_", unicodedata.normalize("NFKC", text).lower()).strip("_")
    return name if len(name) <= _LONGEST_NAME else ""
