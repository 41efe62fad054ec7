"""Each dashboard in a real Grafana, as `airvane up` provisions it."""

import pytest

from airvane.stack.grafana import find_grafana
from tests.support.browser import running_browser
from tests.support.grafana import assert_every_dashboard_opens
from tests.support.needs import cannot_run
from tests.support.recordings import records
from tests.support.stack import running_stack
from tests.support.waiting import until

pytestmark = pytest.mark.slow


def test_grafana_opens_every_dashboard_with_no_error(tmp_path):
    if not find_grafana():
        cannot_run("Grafana is not on PATH, so no dashboard was opened in it")
    with running_stack(tmp_path, flags=()) as stack, running_browser() as browser:
        stack.send(*{line for record in records("3.4.1-preset") if "dagrun.duration" in (line := record["data"])})
        until(lambda: stack.query("airflow_dag_runs_total"), "the runs to be scraped")

        assert_every_dashboard_opens(browser, stack.url("grafana"), "final_failure")
