"""Changes to the history. Each waits in the main database until it has been written."""

import msgspec

from airvane.model.recent_runs import RunEnd
from airvane.model.run import Run, TaskTry


class _Change(msgspec.Struct, array_like=True, tag=True, gc=False):
    pass


class _OfDag(_Change):
    deployment: str
    dag_id: str


class Named(_OfDag):
    run: Run


class Unnamed(_OfDag):
    end: RunEnd


class Tried(_OfDag):
    task_try: TaskTry


class Confirmed(_OfDag):
    since: float
    until: float


class SetBack(_Change):
    now: float
    seconds: float


class Gap(_Change):
    """Some changes found no room."""


DagChange = Named | Unnamed | Tried | Confirmed
Change = DagChange | SetBack | Gap
