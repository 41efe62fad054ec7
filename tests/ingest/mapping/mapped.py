"""A simulated bridge with a mapping file."""

import re
from pathlib import Path

from airvane.ingest.mapping.exporter import MappedExporter
from airvane.ingest.mapping.rules import Rules
from tests.support.core import SimulatedBridge

SAMPLE = Path(__file__).with_name("mappings.yml")
_LABEL = re.compile(r'(\w+)="((?:[^"\\]|\\.)*)"')


class MappedBridge(SimulatedBridge):
    def __init__(self, path, settings=""):
        super().__init__(settings)
        self.path = path
        core = self.core
        own = [*core.stored, *(each.family for each in core.derived)]
        core.mapped = MappedExporter(core.clock, own, Rules(path), self.settings)
        core.derived += core.mapped.derived

    def send_raw(self, *datagrams, sender=1):
        super().send_raw(*datagrams, sender=sender)
        self.core.mapped.feed([(datagram, sender) for datagram in datagrams])

    def remap(self, text):
        self.path.write_text(text, encoding="utf-8")
        self.core.mapped.configure(Rules(self.path), self.settings)

    def mapped_text(self):
        return b"".join(self.core.mapped.render()).decode()

    def mapped(self):
        return samples(self.mapped_text())

    def skipped(self):
        return self.scrape().by("airvane_mapping_skipped_total", "reason")


def samples(text):
    """By name and labels, as Prometheus stores them. The Python client's parser would add `_total` to counters."""
    found = {}
    for line in text.splitlines():
        if not line.startswith("#"):
            series, _, value = line.rpartition(" ")
            name, _, labels = series.partition("{")
            shown = ",".join(f"{label}={text}" for label, text in sorted(_LABEL.findall(labels)) if text)
            key = f"{name}{{{shown}}}" if shown else name
            assert key not in found, key
            found[key] = float(value)
    return found
