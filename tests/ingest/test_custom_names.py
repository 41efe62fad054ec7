"""Names outside the catalog pass through, and can never clash with anything."""

import pytest

from tests.support.promtool import complaints


@pytest.mark.parametrize(
    ("line", "name", "labels", "value"),
    [
        ("rows.loaded:5|c", "airflow_custom_rows_loaded_total", {}, 5),
        ("rowsLoaded_total,table=a.b:5|c", "airflow_custom_rows_loaded_total", {"table": "a.b"}, 5),
        ("queue-depth:5|g|#Region:eu", "airflow_custom_queue_depth", {"region": "eu"}, 5),
        ("export.time:1500|ms", "airflow_custom_export_time_seconds_sum", {}, 1.5),
        ("batch.size:1500|h", "airflow_custom_batch_size_sum", {}, 1500),
        ("x,le=1,quantile=2:1000|ms", "airflow_custom_x_seconds_count", {"tag_le": "1", "tag_quantile": "2"}, 1),
        ("x,__a=1,9=2,deployment=3:1|g", "airflow_custom_x", {"a": "1", "tag_9": "2", "tag_deployment": "3"}, 1),
        ("dag_runs_total:1|c", "airflow_custom_dag_runs_total", {}, 1),
    ],
)
def test_a_name_passes_through_and_survives_a_restart(bridge, line, name, labels, value):
    bridge.send(line)
    bridge.restart()

    (sample,) = bridge.scrape().select(name)
    assert (sample.labels, sample.value) == ({"deployment": "default"} | labels, value)
    assert complaints(bridge.scrape().text) == ""


def test_names_that_would_clash_leave_the_scrape_whole(bridge):
    bridge.send("x:1|h", "x_count:1|h", "x_count:1|g", "x_sum:1|c", "x:1|g", "y,a.b=1,a_b=2:1|c", "x_seconds:1|g")
    bridge.send("x:1|ms", "airvane_lines_total:1|c", "process_cpu_seconds_total:1|c", "数据:1|c", "数値:1|c")

    samples = [(sample.name, *sorted(sample.labels.items())) for sample in bridge.scrape().samples]
    assert len(samples) == len(set(samples))
    assert "error" not in complaints(bridge.scrape().text)
    assert bridge.scrape().dropped() == {"wrong_type": 3}


def test_tags_in_any_order_are_one_series(bridge):
    bridge.send("x,a=1,b=2:1|c", "x,b=2,a=1:1|c", "x:1|c|#b:2,a:1")

    assert bridge.scrape().value("airflow_custom_x_total") == 3


def test_a_gauge_that_a_task_set_outlives_that_task_by_some_scrapes(bridge):
    bridge.send("rows:5|g")
    bridge.wait(120)
    assert bridge.scrape().value("airflow_custom_rows") == 5

    bridge.wait(300)
    assert bridge.scrape().value("airflow_custom_rows") is None


def test_a_forgotten_name_can_come_back_with_another_type(bridge):
    bridge.send("x:1|h")
    bridge.skip_days(36)
    bridge.send("x:5|g")
    bridge.restart()

    assert bridge.scrape().value("airflow_custom_x") == 5
