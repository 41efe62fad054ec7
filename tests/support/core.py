"""The bridge's core in this process, on a clock that the test moves."""

from contextlib import ExitStack

from airvane.base.clock import Clock
from airvane.base.families import Tier
from airvane.bridge.core import Core
from airvane.settings import parse_settings
from airvane.storage.expiry import sweep
from airvane.storage.folder import opened_state
from airvane.storage.store import Store
from tests.support.scrapes import Scrape

START = 1_800_000_000.0


class SimulatedBridge:
    def __init__(self, settings="", folder=None, now=0.0):
        self.now = now
        self.clock_error = 0.0
        """How far its wall clock is ahead."""
        self.settings = parse_settings(settings)
        self._folder = folder
        self._exit = ExitStack()
        self._start()

    def _start(self):
        clock = Clock(wall=lambda: START + self.now + self.clock_error, monotonic=lambda: self.now)
        self._next_tick = self.now + 1
        if self._folder:
            self.core = self._exit.enter_context(
                opened_state(self._folder, clock, lambda store: Core(store, self.settings))
            )
        else:
            self.core = Core(Store(None, clock), self.settings)
            self._exit.callback(self.core.store.close)

    def send(self, *lines, sender=1, prefix="airflow."):
        """Each line is a datagram, and is given without its prefix."""
        self.send_raw(*((prefix + line).encode() for line in lines), sender=sender)

    def send_raw(self, *datagrams, sender=1):
        self.core.clock.read()
        self.core.statsd.feed([(datagram, ("127.0.0.1", sender)) for datagram in datagrams])

    def wait(self, seconds):
        self.wait_until(self.now + seconds)

    def wait_until(self, moment):
        while self._next_tick <= moment:
            self.now = self._next_tick
            self._next_tick += 1
            list(self.core.tick())
        self.now = max(self.now, moment)

    def keep_sending(self, *lines, seconds, sender=1):
        """The lines every 5 s, as Airflow sends heartbeats and pool slots."""
        for _ in range(seconds // 5):
            self.send(*lines, sender=sender)
            self.wait(5)

    def skip_days(self, days):
        """Passes a long quiet time at a stroke, and forgets what is idle."""
        self.now += days * 86400
        self._next_tick = self.now + 1
        self.core.clock.uptime += days * 86400
        self.wait(1)
        list(sweep(self.core.store, self.settings.limits))
        self.wait(1)

    def reload(self, settings):
        self.settings = parse_settings(settings)
        self.core.configure(self.settings)

    def restart(self, down_for=0):
        self.close()
        self.now += down_for
        self._start()

    def scrape(self, *, fast=False):
        return Scrape(b"".join(self.core.scrape(Tier.FAST if fast else Tier.ALL)).decode())

    def close(self):
        self._exit.close()
