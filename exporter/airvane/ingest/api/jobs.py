"""Schedules the polls. One that is slow or failing runs less often."""

import logging
import math
from collections.abc import Awaitable, Callable
from dataclasses import dataclass

from airvane.base.clock import Clock
from airvane.ingest.api.client import Busy, Client, Denied, Forbidden, PollError
from airvane.ingest.api.requests import Shifted

_PROMPT_GAP = 0.7
_LONGEST_BACK_OFF = 120.0
_OPTIONAL_AGAIN_AFTER = 600.0
# A poll that is slow to answer rests for some times as long, up to some times its interval.
_REST_FACTOR, _LONGEST_STRETCH = 5, 4

_log = logging.getLogger(__name__)


@dataclass
class Job:
    resource: str
    poll: Callable[[], Awaitable[None]]
    every: float
    rate: float = 1.0
    """The most requests a second that it averages."""
    counts_as: Callable[[int], int] = int
    """The requests that a turn is paced by, given those that it made."""
    at_least_every: float = math.inf
    when_quiet: float = 0.0
    """Its interval while another source would tell of any news."""
    backs_off: bool = True
    optional: bool = False
    """A login may well be without the permission."""
    is_regular: bool = True
    """The others ask only when there is something to ask about, so the age of their last read means nothing."""
    due: float = 0.0
    began_at: float = -math.inf
    ran_at: float = -math.inf
    is_quiet: bool = False
    succeeded_at: float | None = None
    """On the wall clock."""
    error: PollError | None = None
    failing_since: float = 0.0
    failures: int = 0
    wanted_at: float = math.inf
    """Sooner than it is due."""
    works: bool = False
    """It has run since the start, and its last turn went well."""

    @property
    def has_run(self) -> bool:
        return self.ran_at >= 0

    def want_now(self, gap: float = _PROMPT_GAP) -> None:
        """`gap` is the least time since its last turn."""
        self.wanted_at = min(self.wanted_at, self.ran_at + gap)

    def is_due(self, now: float) -> bool:
        due = max(self.due, self.ran_at + self.when_quiet) if self.is_quiet and not self.error else self.due
        return now >= due or (now >= self.wanted_at and not self.failures)

    async def run(self, client: Client, clock: Clock, deployment: str) -> None:
        clock.read()
        began, requests, self.wanted_at = clock.uptime, self._requests(client), math.inf
        self.began_at = began
        try:
            await self.poll()
        except Shifted:
            pass
        except PollError as error:
            self._failed(error, began)
        except Exception as error:  # noqa: BLE001 - a surprise in one answer must not end the bridge.
            if not self.failures:
                _log.exception("Polling the %s of %s failed.", self.resource, deployment)
            self._failed(PollError(type(error).__name__), began)
        else:
            self.error, self.failures, self.works = None, 0, True
            if self.is_regular and self._requests(client) > requests:
                self.succeeded_at = clock.wall
        clock.read()
        self.ran_at = clock.uptime
        wait = self.every
        if self.backs_off:
            rest = min((self.ran_at - began) * _REST_FACTOR, self.every * _LONGEST_STRETCH)
            paced = self.counts_as(self._requests(client) - requests) / self.rate
            wait = min(max(wait, rest, paced), self.at_least_every)
            wait = (
                max(wait, min(self.every * 2 ** min(self.failures, 10), _LONGEST_BACK_OFF)) if self.failures else wait
            )
        if isinstance(self.error, Denied) and not isinstance(self.error, Forbidden):
            wait = min(wait, max(self.every, 15))  # The client itself spaces out attempts at a login.
        self.due = self.ran_at + (
            _OPTIONAL_AGAIN_AFTER if self.optional and isinstance(self.error, Forbidden) else wait
        )

    def _failed(self, error: PollError, now: float) -> None:
        self.failing_since = self.failing_since if self.error else now
        self.error, self.works = error, False
        self.failures += not isinstance(error, Busy)  # The server has said how long to wait.

    def _requests(self, client: Client) -> int:
        return sum(count for (resource, _), count in client.requests.items() if resource == self.resource)
