"""The one outbox of a process."""

from airvane_airflow import settings
from airvane_airflow.destination import BridgeEndpoint, Event
from airvane_airflow.outbox import Outbox


class _Lookup:
    """The channel to a supervisor is not safe for threads or forks, so a child asks once, on Airflow's own thread."""

    def __init__(self) -> None:
        self._answer: BridgeEndpoint | Exception = LookupError("it has not been looked up")
        self._has_asked = False

    def prepare(self) -> None:
        if settings.is_supervised() and not self._has_asked:
            self.ask()

    def ask(self) -> None:
        try:
            self._answer = settings.look_up_destination()
        except Exception as error:  # noqa: BLE001
            self._answer = error
        self._has_asked = True

    def __call__(self) -> BridgeEndpoint:
        if not settings.is_supervised():
            return settings.look_up_destination()
        if isinstance(self._answer, Exception):
            raise self._answer.with_traceback(None)
        return self._answer


lookup = _Lookup()
outbox = Outbox(lookup)


def report(event: Event) -> None:
    # `airflow tasks test` makes such a run, and deletes it afterwards.
    if not str(event.get("run_id")).startswith("__airflow_temporary_run_"):
        lookup.prepare()
        outbox.put(event)
