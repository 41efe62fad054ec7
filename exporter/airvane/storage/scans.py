"""Passes over every series of a family, a block at a time, so that the caller can give way between blocks."""

import operator
from collections.abc import Iterator, Sequence
from itertools import accumulate, batched, chain, compress, count

from airvane.base.families import Family
from airvane.storage.store import BLOCK_CELLS, Block, Store


def shown_numbers(store: Store, family: Family) -> Iterator[tuple[list[str], list[float]]]:
    """The labels of what a scrape shows, and in one flat list the numbers of each: a histogram's are cumulative."""
    stride = family.stride
    for block in list(store.table(family).blocks.values()):
        cells: list[float] = store.cells.view[block.start : block.start + len(block.labels) * stride].tolist()  # type: ignore[assignment]
        are_shown: Sequence[object] = block.labels
        if family.shown_for is not None:
            are_fresh = map((store.clock.uptime - family.shown_for).__le__, cells[::stride])
            are_shown = list(map(operator.and_, map(bool, block.labels), are_fresh, strict=True))
        labels = list(filter(None, compress(block.labels, are_shown)))
        del cells[::stride]
        if family.buckets or len(labels) < len(block.labels):
            rows = compress(batched(cells, stride - 1, strict=True), are_shown)
            cells = list(chain.from_iterable(map(_cumulative, rows) if family.buckets else rows))
        yield labels, cells


def times_written(store: Store, family: Family) -> Iterator[list[tuple[str, float]]]:
    """The labels of each series, and when it was last written, in uptime."""
    for block in list(store.table(family).blocks.values()):
        written = store.cells.view[block.start :: family.stride][: len(block.labels)].tolist()
        yield [(text, at) for text, at in zip(block.labels, written, strict=True) if text]


class CounterGrowth:
    """Finds which counters of a large family have grown, at no cost to the lines that count them."""

    def __init__(self, store: Store, family: Family) -> None:
        self._store = store
        self._table = store.table(family)
        self._counted = {block.start: self._counts(block) for block in self._table.blocks.values()}
        self._lap: list[Block] = []

    @property
    def lap_is_over(self) -> bool:
        return not self._lap

    def look(self, most_blocks: int) -> Iterator[tuple[str, float]]:
        """Goes on with its lap. Gives the labels of each counter that has grown since the last, and by how much."""
        self._lap = self._lap or list(self._table.blocks.values())
        for _ in range(min(most_blocks, len(self._lap))):
            block = self._lap.pop()
            counts = self._counts(block)
            before = self._counted.get(block.start, bytes(len(counts)))
            if counts != before:
                self._counted[block.start] = counts
                old, new = memoryview(before).cast("d"), memoryview(counts).cast("d")
                for row in compress(count(), map(operator.gt, new, old, strict=True)):
                    if labels := block.labels[row]:
                        yield labels, new[row] - old[row]

    def _counts(self, block: Block) -> bytes:
        return self._store.cells.view[block.start + 1 : block.start + BLOCK_CELLS : self._table.stride].tobytes()


def _cumulative(row: Sequence[float]) -> Sequence[float]:
    counts = list(accumulate(row[1:]))
    return [*counts, row[0], counts[-1]]
