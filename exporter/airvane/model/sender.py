"""The identity of a sender: a socket's address and port, or one process's OTLP resource."""

from airvane.base.clock import NEVER

SILENT_AFTER = 15.0
"""A scheduler that is silent for this long no longer counts. It sends every second, and a heartbeat every five."""


class Sender:
    __slots__ = ("last_seen", "scheduled")

    def __init__(self) -> None:
        self.last_seen = NEVER
        """When it last sent anything, in uptime. One that exports at intervals counts as seen until its next."""
        self.scheduled = NEVER
        """The same, for lines that only a scheduler sends: on 2.11, its orphaned tasks go on using its socket."""
