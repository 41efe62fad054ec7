"""Where the API's and the plugin's events go: to the tracker, and on to the sinks."""

import logging
from collections.abc import Callable

from airvane.base.drops import Dropped, Drops
from airvane.model.account import Account
from airvane.model.event import Event
from airvane.model.observation import Observation

_log = logging.getLogger(__name__)


class Publisher:
    def __init__(self, account: Account, export: Callable[[Event], bool], drops: Drops) -> None:
        self.export = export
        """Says whether there was room. The sinks' queue takes each document once, however often it is given."""
        self.on_event: list[Callable[[Event], None]] = []
        self._account = account
        self._drops = drops

    def track(self, observation: Observation) -> None:
        """It never raises, so an event that the tracker cannot take is delivered all the same."""
        try:
            for tell in self.on_event:
                tell(observation.event)
            self._account.observe(observation)
        except Dropped as dropped:
            self._drops.add(dropped.reason, f"the series of an event of {observation.event.dag_id}")
        except Exception:  # noqa: BLE001 - see above
            _log.exception("An event of %r could not be tracked.", observation.event.dag_id)

    def publish(self, observation: Observation) -> None:
        self.track(observation)
        self.export(observation.event)
