"""Lists the DAGs in the history, each with its present team."""

import asyncio
from itertools import batched
from typing import NamedTuple

from airvane.model.profile import Profile
from airvane.storage.history import History
from airvane.storage.history.totals import known_dags
from airvane.tracking.dags import Dags

_AT_ONCE = 100


class OwnedDag(NamedTuple):
    deployment: str
    dag_id: str
    profile: Profile


async def owned_dags(history: History, dags: Dags, deployment: str | None, team: str | None) -> dict[int, OwnedDag]:
    """By their keys in the history."""
    found = {}
    for batch in batched(await history.read(known_dags), _AT_ONCE, strict=False):
        for key, its_deployment, dag_id in batch:
            profile = dags.profile(its_deployment, dag_id)
            if deployment in {None, its_deployment} and (team is None or team.lower() == (profile.team or "").lower()):
                found[key] = OwnedDag(its_deployment, dag_id, profile)
        await asyncio.sleep(0)
    return found
