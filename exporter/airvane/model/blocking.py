"""The DAGs that cannot run, or cannot finish, until one DAG has delivered."""

from collections.abc import Callable, Iterator

from airvane.model.dag import Dag
from airvane.model.dependencies import DagGraph, Edge


def blocked_by(
    graph: DagGraph, root: str, is_stopped: Callable[[Edge], bool], dag_of: Callable[[str], Dag | None]
) -> Iterator[Dag]:
    """Nearest first. `is_stopped` is asked of the root's own edges, since some of its tasks may have delivered."""
    blocked, waiting = {root}, [root]

    def delivers(edge: Edge) -> bool:
        if edge.upstream == root:
            return not is_stopped(edge)
        return edge.upstream not in blocked and (dag := dag_of(edge.upstream)) is not None and dag.active

    def can_start(dag: Dag) -> bool:
        def is_updated(asset: str) -> bool:
            edges = list(graph.producers(asset, dag.dag_id))
            return not edges or any(map(delivers, edges))

        record = graph.dags.get(dag.dag_id)
        if record and record.awaited.parts and record.awaited.holds(is_updated):
            return True
        has_schedule = dag.listing is not None and dag.listing.driven_by == "time"
        return has_schedule or any(map(delivers, graph.triggers(dag.dag_id)))

    for upstream in waiting:
        for edge in graph.downstream(upstream):
            dag = None if edge.downstream in blocked or delivers(edge) else dag_of(edge.downstream)
            if dag and dag.active and (edge.kind == "sensor" or not can_start(dag)):
                blocked.add(dag.dag_id)
                waiting.append(dag.dag_id)
                yield dag
