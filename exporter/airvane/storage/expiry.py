"""Forgets series that nothing has written for a long time."""

from collections.abc import Generator, Iterator

from airvane.base.families import Family
from airvane.settings.model import Limits
from airvane.storage.store import Store, Table

# An ended gauge keeps its slot for a while, since most come back.
_GAUGE_IDLE = 6 * 3600.0
_FORGET_AT_ONCE = 2000


def sweep(store: Store, limits: Limits) -> Generator[None]:
    """Yields between blocks, so that the caller can give way."""
    for table in list(store.tables.values()):
        if table.family:
            yield from forget_idle(store, table, _lifetime(table.family, limits))


def forget_idle(store: Store, table: Table, lifetime: float) -> Iterator[None]:
    oldest = store.clock.uptime - lifetime
    idle: list[str] = []
    for block in list(table.blocks.values()):
        written = store.cells.view[block.start :: table.stride][: len(block.labels)].tolist()
        idle += [text for text, at in zip(block.labels, written, strict=True) if at < oldest and text]
        yield
    for start in range(0, len(idle), _FORGET_AT_ONCE):
        cells, slots = store.cells.view, table.slots
        some = idle[start : start + _FORGET_AT_ONCE]
        # A line may have come for one of them meanwhile.
        store.forget([(table, text) for text in some if text in slots and cells[slots[text]] < oldest])
        store.save()
        yield


def _lifetime(family: Family, limits: Limits) -> float:
    if family.shown_for is not None:
        return _GAUGE_IDLE
    return limits.dag_idle if "dag_id" in family.labels and "task_id" not in family.labels else limits.task_idle
