import pytest

from airvane.detectors.components import ComponentSigns, judge
from airvane.settings.thresholds import Thresholds
from tests.detectors.airflow import BEAT, fact
from tests.storage.stored_state import two_deployments
from tests.storage.test_stored_state import REOPENED_AT, unpack

S, T, P, API, DB = "scheduler", "triggerer", "dag_processor", "api", "metadatabase"
DOWN, UP = "airflow_component_down_seconds", "airflow_component_up"
WORKS, UNKNOWN = (True, 0), (None, None)


def signs(silence=None, healthy=(), unhealthy=None, error=None):
    said = dict.fromkeys(healthy, 1) | dict.fromkeys(unhealthy or (), 0)
    return ComponentSigns(silence or {}, said, unhealthy or {}, error)


CASES = {
    "never seen": (signs({T: 900}), S, UNKNOWN),
    "between two heartbeats": (signs({S: 3}), S, WORKS),
    "a restart of under a minute": (signs({S: 55}), S, (True, 55)),
    "a minute of silence": (signs({S: 60}), S, (False, 60)),
    "no later when health agrees": (signs({S: 60}, unhealthy={S: 20}), S, (False, 60)),
    "health alone, just now": (signs(unhealthy={S: 0}), S, (True, 1)),
    "health alone, too soon": (signs(unhealthy={S: 55}), S, (True, 55)),
    "health alone": (signs(unhealthy={S: 60}), S, (False, 60)),
    "healthy, and it never sent metrics": (signs(healthy=[S]), S, WORKS),
    "only its metrics are lost": (signs({S: 900}, [S]), S, WORKS),
    "a short restart while metrics are lost": (signs({S: 915}, unhealthy={S: 55}), S, (True, 55)),
    "a long one": (signs({S: 920}, unhealthy={S: 60}), S, (False, 60)),
    "heartbeats, whatever health says": (signs({S: 2}, unhealthy={S: 900}), S, WORKS),
    "the API died with it": (signs({S: 60}, [S], {API: 45}), S, (False, 60)),
    "the API restarts while metrics are lost": (signs({S: 900}, [S], {API: 25}), S, WORKS),
    "a certificate hides health": (signs({S: 60}, [S], error=("tls", 30)), S, (False, 60)),
    "a wrong password does not": (signs({S: 900}, [S], error=("login", 900)), S, WORKS),
    "outdated health proves nothing": (signs(healthy=[S], unhealthy={API: 30}), S, UNKNOWN),
    "but it resolves nothing either": (signs(unhealthy={S: 70, API: 900}), S, (False, 70)),
    "a failover": (signs(unhealthy={DB: 55}), DB, (True, 55)),
    "a minute with no database": (signs(unhealthy={DB: 60}), DB, (False, 60)),
    "the database, as soon as the scheduler": (signs({S: 60}, unhealthy={DB: 40}), DB, (False, 40)),
    "the database behind a dead API": (signs(healthy=[DB], unhealthy={API: 30}), DB, UNKNOWN),
    "the API in front of a dead database": (signs(healthy=[API], unhealthy={DB: 900}), API, WORKS),
    "the API, too soon": (signs(unhealthy={API: 115}), API, (True, 115)),
    "two minutes with no API": (signs(unhealthy={API: 120}), API, (False, 120)),
    "the API with a wrong password": (signs(healthy=[API], error=("login", 900)), API, WORKS),
    "the API with a bad certificate": (signs(healthy=[API], error=("tls", 900)), API, UNKNOWN),
    "Airflow 2 spends a minute on one file": (signs({S: 2, P: 60}), P, WORKS),
    "three minutes with no parsing": (signs({S: 2, P: 180}), P, (False, 180)),
    "the DAG processor by health alone": (signs(unhealthy={P: 180}), P, (False, 180)),
    "two minutes with no triggerer": (signs({S: 2, T: 120}), T, (False, 120)),
    "silent along with all metrics": (signs({S: 900, P: 905}, [S]), P, (None, 905)),
    "down before the metrics stopped": (signs({S: 100, P: 905}, [S]), P, (False, 905)),
}


@pytest.mark.parametrize(("given", "component", "verdict"), CASES.values(), ids=list(CASES))
def test_whether_a_component_is_up_and_how_long_it_has_been_down(given, component, verdict):
    assert judge(given, Thresholds())[component] == verdict


def test_the_verdict_follows_the_users_threshold_and_no_age_grows_while_the_bridge_is_down(bridge):
    def verdict():
        return fact(bridge, UP, component=S), fact(bridge, DOWN, component=S)

    assert verdict() == (None, None)
    bridge.send(BEAT)
    bridge.wait(3)
    bridge.restart(down_for=600)
    assert verdict() == (1, 0)
    bridge.wait(97)
    assert verdict() == (0, 100)
    bridge.reload("thresholds: {scheduler_silent: 110s}")
    assert verdict() == (1, 100)
    bridge.send(BEAT)
    assert verdict() == (1, 0)


async def test_the_first_scrape_after_an_upgrade_has_every_verdict(tmp_path):
    async with two_deployments(unpack(1, tmp_path), REOPENED_AT) as (_, bridge):
        scrape = bridge.scrape()

    def by_component(name, deployment):
        return {sample.labels["component"]: sample.value for sample in scrape.select(name, deployment=deployment)}

    assert by_component(DOWN, "prod") == {DB: 0, API: 0, S: 90}
    assert by_component(UP, "prod") == {DB: 1, API: 1, S: 0}
    assert by_component(UP, "default") == {S: 1, P: 1, T: 0}
    assert scrape.by("airflow_dag_last_run_failed", "dag_id").keys() == {"orders", "x", "ledger"}
