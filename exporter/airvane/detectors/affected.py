"""How a page about the platform names the DAGs that it affects."""

from collections.abc import Iterable, Sequence

from airvane.tracking.dags import Dags

_MOST_NAMED = 10


def dags_and_teams(dags: Dags, deployment: str, dag_ids: Iterable[str]) -> str:
    """Such as "orders, train (teams finance, ml)". Critical DAGs come first, so that they are always named."""
    profiles = {dag_id: dags.profile(deployment, dag_id) for dag_id in dag_ids}
    named = _listed(sorted(profiles, key=lambda dag_id: (not profiles[dag_id].critical, dag_id)))
    teams = sorted({profile.team for profile in profiles.values() if profile.team})
    return f"{named} ({'team' if len(teams) == 1 else 'teams'} {_listed(teams)})" if teams else named


def _listed(names: Sequence[str]) -> str:
    more = len(names) - _MOST_NAMED
    return ", ".join(names[:_MOST_NAMED]) + (f" and {more} more" if more > 0 else "")
