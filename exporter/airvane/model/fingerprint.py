"""When two errors are the same one, though their ids, numbers and dates differ."""

import functools
import hashlib
import re
from collections import defaultdict
from collections.abc import Iterable

from airvane.base.redaction import shorten

_VARIES = re.compile(
    r"""
    \b(?:scheduled|manual|backfill|\w+_triggered)__\S+  # A run's id.
    | \b(?:Mon|Tue|Wed|Thu|Fri|Sat|Sun|Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)[a-z]{0,6}
      (?=,?\ +(?:\d|[A-Z][a-z]+\ +\d))
    | \b[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}\b
    | /tmp/\S+
    | (?<![^\W_])[^\W\d_]*+\d[^\W_]*+(?:[-:.,/+]\d[^\W_]*+)*+  # A word with a digit in it.
    """,
    re.VERBOSE,
)
# These numbers say which error it is.
_CODE = re.compile(r"\b(?:[45]\d\d(?= (?:Client|Server) Error)|(?:HTTP|[Ss]tatus|Errno|ORA)\D{1,7}\d{1,5}\b)")
_TYPE = re.compile(r"[\w.]+(?=: )")
_CANNOT_REACH = re.compile(r"connect|timed? ?out|unreachable|no route|resolve|translate host|not known", re.IGNORECASE)
_ADDRESSES = (
    re.compile(r"host='(?P<host>[\w.-]+)', port=(?P<port>\d+)"),
    re.compile(r'server at "(?P<host>[\w.-]+)"(?: \([^)]*\))?, port (?P<port>\d+)'),
    re.compile(r"""(?:host name|server on) ["'](?P<host>[\w.-]+)(?::(?P<port>\d+))?["']"""),
    re.compile(r"://(?:[^\s/@]*@)?(?P<host>[\w.-]+)(?::(?P<port>\d+))?"),
    re.compile(r"(?<![\w./:-])(?P<host>[A-Za-z][\w.-]*|\d+(?:\.\d+){3})(?<!\.py):(?P<port>\d{2,5})\b(?![:.]\d)"),
)
_LONGEST_SUMMARY = 120
_MOST_NAMED = 3


@functools.lru_cache(maxsize=1024)  # Each failing DAG asks every second.
def fingerprint(error: str) -> str:
    same = _unreachable(error) or repr((_CODE.findall(error), _VARIES.sub("0", error)))
    return hashlib.blake2b(same.encode(errors="replace"), digest_size=6).hexdigest()


def common_errors(errors: Iterable[str]) -> list[str]:
    """Given an error for each DAG: the commonest, such as `41 DAGs: ConnectionError to warehouse:5432`."""
    groups: defaultdict[str, list[str]] = defaultdict(list)
    for error in filter(None, errors):
        groups[fingerprint(error)].append(error)
    ranked = sorted((-len(group), min(group)) for group in groups.values() if len(group) > 1)
    return [
        f"{-count} DAGs: {_unreachable(error) or shorten(error, _LONGEST_SUMMARY)}"
        for count, error in ranked[:_MOST_NAMED]
    ]


def _unreachable(error: str) -> str | None:
    """Whatever each DAG wanted of a server that cannot be reached, the trouble is the same."""
    kind = _TYPE.match(error)
    address = next(filter(None, (pattern.search(error) for pattern in _ADDRESSES)), None)
    if not (kind and address and _CANNOT_REACH.search(error)) or re.search(
        r"authenticat|FATAL|[45]\d\d \w+ Error", error
    ):
        return None
    return f"{kind[0]} to {':'.join(filter(None, address.group('host', 'port')))}"
