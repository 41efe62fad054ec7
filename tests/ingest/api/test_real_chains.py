"""Each kind of edge between DAGs, as a Viewer reads it from a real Airflow."""

import pytest

from airvane.model.dependencies import AssetCondition
from tests.ingest.api.real_chains import CHAINS
from tests.support.airflow import running_airflow
from tests.support.fake_api_bridge import PolledBridge
from tests.support.waiting import until

pytestmark = [pytest.mark.airflow, pytest.mark.slow, pytest.mark.timeout(900)]


@pytest.mark.parametrize("version", ["2.11.2", "3.4.1"])
async def test_a_viewer_reads_every_kind_of_edge(version, tmp_path):
    with running_airflow(tmp_path, version, dags={"chains.py": CHAINS}, also=["api"]) as airflow:
        for run_id in [airflow.trigger(dag_id) for dag_id in ("templated", "exporter", "parent", "waiter")]:
            airflow.wait_for_run(run_id)
        if not version.startswith("2"):
            # The API lists an asset that an alias made only once the scheduler has activated it.
            until(
                lambda: airflow.query("SELECT 1 FROM asset_active WHERE uri LIKE '%daily'"), "the alias's asset", 180, 2
            )
        login = f"url: '{airflow.url}', username: viewer, password: '{airflow.passwords['viewer']}'"
        bridge = PolledBridge(
            f"deployments: {{prod: {{{login}}}}}\ndags: [{{match: '*', impact: high}}]", tmp_path / "state"
        )
        try:
            await bridge.run_for(60)
            known = bridge.core.tracker.dependencies
        finally:
            await bridge.hang_up()
            bridge.close()

    graph = known.graph("prod")
    assert {edge[:4] for dag_id in graph.waiting() for edge in graph.upstream(dag_id)} == {
        ("asset", "ingest", "load", "transform"),
        *(("asset", dag_id, "load", "report") for dag_id in ("ingest", "rates", "spare")),
        ("asset", "exporter", "export", "importer"),
        ("trigger", "parent", "start", "child"),
        ("trigger", "templated", "start", "child"),
        ("sensor", "ingest", "load", "waiter"),
    }
    either = AssetCondition(needs_all=False, parts=("s3://lake/rates", "s3://lake/spare"))
    assert known.of("prod", "report").awaited == AssetCondition(needs_all=True, parts=("s3://lake/orders", either))
    assert known.tasks("prod", "ingest") == {"extract": (), "load": ("extract",)}
    assert known.of("prod", "ingest").tasks["load"].retry_delay == 300
