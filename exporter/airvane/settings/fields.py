"""The names of a document's fields."""

import re
import unicodedata

from airvane.model.event import Event

TIMESTAMP = "@timestamp"
FIXED = frozenset({"id", "severity", "marker", "message"})
BUILT_IN = frozenset({*Event.__struct_fields__, *FIXED, TIMESTAMP, "missing_fields"} - {"at", "about", "statsd_prefix"})

_LONGEST_NAME = 64
_SEPARATORS = re.compile(r"[\s_\x00-/:-@\[-`{-\x7f]+")


def field_name(text: str) -> str:
    """Has no dot, which an index reads as nesting, and no `_` first, which it keeps for itself. Empty if unusable."""
    name = _SEPARATORS.sub("_", unicodedata.normalize("NFKC", text).lower()).strip("_")
    return name if len(name) <= _LONGEST_NAME else ""
