"""Prometheus's text format, in small pieces, so that a scrape never holds the event loop."""

import functools
import itertools
from collections.abc import Iterable, Iterator, Sequence

import msgspec
from prometheus_client.utils import floatToGoString

from airvane.base.families import Derived, Family, Kind, Tier
from airvane.storage.scans import shown_numbers
from airvane.storage.store import Store

CONTENT_TYPE = "text/plain; version=0.0.4; charset=utf-8"

_DERIVED_AT_ONCE = 128


def render(store: Store, derived: Iterable[Derived], tiers: Tier) -> Iterator[bytes]:
    yield from render_derived(each for each in derived if each.family.tier in tiers)
    for table in list(store.tables.values()):
        family = table.family
        if family and table.slots and family.exported and family.tier in tiers:
            blocks = shown_numbers(store, family)
            yield from _headed(family, (_text(family, labels, values) if labels else b"" for labels, values in blocks))


def render_derived(derived: Iterable[Derived]) -> Iterator[bytes]:
    for each in derived:
        yield from _headed(each.family, _derived_pieces(each))


def _headed(family: Family, pieces: Iterator[bytes]) -> Iterator[bytes]:
    for piece in pieces:
        if piece:
            yield f"# HELP {family.name} {family.help}\n# TYPE {family.name} {family.kind}\n".encode() + piece
            yield from pieces
        else:
            yield piece


def _derived_pieces(derived: Derived) -> Iterator[bytes]:
    samples = iter(derived.samples())
    while batch := list(itertools.islice(samples, _DERIVED_AT_ONCE)):
        yield _text(derived.family, [labels for labels, _ in batch], [float(value) for _, value in batch])


def _text(family: Family, labels: list[str], values: list[float]) -> bytes:
    """No loop here is over series: slices put the labels and the numbers in their places."""
    shape = _shape(family)
    parts = shape * len(labels)
    for place in range(1, len(shape), 4):
        parts[place :: len(shape)] = labels
    parts[3::4] = _numbers(values)
    parts[0] = parts[0].lstrip()
    parts.append("\n")
    return "".join(parts).encode()


def _numbers(values: Sequence[float]) -> list[str]:
    # JSON's encoder writes a float exactly, and five times as fast as `repr`. It has no way to write infinity.
    text = msgspec.json.encode(values).decode()[1:-1]
    return list(map(floatToGoString, values)) if "n" in text else text.split(",")


@functools.lru_cache(maxsize=1024)
def _shape(family: Family) -> list[str]:
    """Four parts for each line of one series. The second is the place for its labels, and the last for the number."""
    lines = [("", "")]
    if family.kind in {Kind.SUMMARY, Kind.HISTOGRAM}:
        bounds = [*(repr(float(bound)) for bound in family.buckets), "+Inf"] if family.buckets else []
        lines = [*(("_bucket", f',le="{bound}"') for bound in bounds), ("_sum", ""), ("_count", "")]
    return [part for ending, le in lines for part in (f"\n{family.name}{ending}{{", "", f"{le}}} ", "")]
