"""Addresses in Airflow's own UI."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime
from urllib.parse import quote, urlencode


@dataclass(frozen=True)
class AirflowLinks:
    base: str
    is_airflow_2: bool

    def dag(self, dag_id: str) -> str:
        return f"{self.base}/dags/{quote(dag_id, '')}" + ("/grid" if self.is_airflow_2 else "")

    def run(self, dag_id: str, run_id: str, logical_date: datetime | None = None) -> str:
        if not self.is_airflow_2:
            return f"{self.dag(dag_id)}/runs/{quote(run_id, '')}"
        # The grid holds only the 25 runs up to its base date, and cuts that date to whole seconds.
        base_date = {"base_date": _next_second(logical_date)} if logical_date else {}
        return f"{self.dag(dag_id)}?{urlencode({'dag_run_id': run_id, **base_date})}"

    def log(  # noqa: PLR0913
        self,
        dag_id: str,
        run_id: str,
        task_id: str,
        map_index: int | None = None,
        try_number: int | None = None,
        *,
        logical_date: datetime | None = None,
        region: Mapping[str, str | int] | None = None,
    ) -> str:
        run, mapped = self.run(dag_id, run_id, logical_date), map_index is not None and map_index >= 0
        if self.is_airflow_2:
            return f"{run}&{urlencode({'task_id': task_id, 'tab': 'logs'})}" + f"&map_index={map_index}" * mapped
        task = f"{run}/tasks/{quote(task_id, '')}" + f"/mapped/{map_index}" * mapped
        query = urlencode({**(region or {}), **({"try_number": try_number} if try_number else {})})
        return f"{task}?{query}" if query else task


def _next_second(moment: datetime) -> str:
    return datetime.fromtimestamp(int(moment.timestamp()) + 1, moment.tzinfo).isoformat()
