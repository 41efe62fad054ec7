"""What the bridge does to its interpreter to stay small. It runs in a process of its own, since it lasts."""

import subprocess
import sys


def test_old_garbage_is_collected_only_once_there_is_much_of_it():
    code = """
import gc, weakref
from airvane.bridge.garbage import FullCollections

class Ring:
    def __init__(self, size):
        self.itself, self.load = self, [object() for _ in range(size)]

collections = FullCollections()
for size in (10, 100_000):
    ring = Ring(size)
    gc.collect(1)
    watched, ring = weakref.ref(ring), None
    collections.collect_if_grown()
    print(watched() is None)
"""

    assert subprocess.check_output([sys.executable, "-c", code], text=True).split() == ["False", "True"]
