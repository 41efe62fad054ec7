"""Makes full garbage collections rare, since each stops even the socket's thread, for 0.2 s at 30,000 DAGs."""

import gc
import sys

_NEVER = 2**31 - 1
_GROWTH = 1.1


class FullCollections:
    def __init__(self) -> None:
        gc.freeze()  # The code and the restored state need no looking at.
        gc.set_threshold(*gc.get_threshold()[:2], _NEVER)
        self._blocks = sys.getallocatedblocks()

    def collect_if_grown(self) -> None:
        blocks = sys.getallocatedblocks()
        if blocks > self._blocks * _GROWTH:
            gc.collect()
            self._blocks = sys.getallocatedblocks()
        else:
            self._blocks = min(blocks, self._blocks)
