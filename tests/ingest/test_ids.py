"""Ids come out spelt as Airflow has them."""

import pytest


def tasks(bridge):
    bridge.wait(2)
    return bridge.scrape().by("airflow_task_duration_seconds_sum", "dag_id", "task_id")


def plain(bridge, *names):
    for name in names:
        bridge.send(f"dag.{name}.duration:1500|ms", "task.duration:1500|ms")


def test_a_task_group_keeps_its_dots(bridge):
    bridge.send("dag.orders.load.eu.duration:1500|ms")

    assert tasks(bridge) == {("orders", "load.eu"): 1.5}


def test_a_dotted_dag_is_split_where_the_stream_has_shown(bridge):
    bridge.send("dagrun.dependency-check.sales.eu:1|ms", "dagrun.dependency-check:1|ms")
    plain(bridge, "sales.eu.load.all")

    assert tasks(bridge) == {("sales.eu", "load.all"): 1.5}


def test_a_dag_that_is_revealed_a_moment_later_still_decides(bridge):
    plain(bridge, "sales.eu.load")
    bridge.send("dagrun.dependency-check.sales.eu:1|ms", "dagrun.dependency-check:1|ms")

    assert tasks(bridge) == {("sales.eu", "load"): 1.5}


def test_a_guess_is_not_kept_once_the_dag_is_known(bridge):
    plain(bridge, "sales.eu.load")
    bridge.wait(5)
    plain(bridge, "sales.eu.load")
    bridge.wait(5)
    bridge.core.ids.reveal("default", {"dag_id": "sales.eu"})
    plain(bridge, "sales.eu.load")

    assert tasks(bridge)["sales.eu", "load"] == 1.5


def test_known_dags_still_split_names_after_a_restart(bridge):
    bridge.core.ids.reveal("default", {"dag_id": "sales.eu"})
    bridge.restart()
    plain(bridge, "sales.eu.load")

    assert tasks(bridge) == {("sales.eu", "load"): 1.5}


def test_a_true_ambiguity_is_counted_and_reported(bridge, caplog):
    for dag_id in ("sales.eu", "sales.eu.daily"):
        bridge.core.ids.reveal("default", {"dag_id": dag_id})
    plain(bridge, "sales.eu.daily.load", "sales.eu.daily.load")

    assert sum(tasks(bridge).values()) == 3
    assert bridge.scrape().value("airvane_ambiguous_lines_total") == 2
    assert caplog.text.count("fits several ids") == 1


def test_a_revealed_task_settles_which_of_two_dags_is_meant(bridge):
    bridge.core.ids.reveal("default", {"dag_id": "sales.eu", "task_id": "daily.load"})
    bridge.core.ids.reveal("default", {"dag_id": "sales.eu.daily"})
    plain(bridge, "sales.eu.daily.load")

    assert tasks(bridge) == {("sales.eu", "daily.load"): 1.5}
    assert bridge.scrape().value("airvane_ambiguous_lines_total") == 0


def test_a_double_underscore_is_never_rewritten_by_guesswork(bridge):
    plain(bridge, "stg__orders.dbt__run")

    assert tasks(bridge) == {("stg__orders", "dbt__run"): 1.5}


def test_a_double_underscore_is_a_dot_in_an_id_known_to_have_one(bridge):
    bridge.core.ids.reveal("default", {"dag_id": "sales.eu", "task_id": "group.load"})
    plain(bridge, "sales__eu.group__load")

    assert tasks(bridge) == {("sales.eu", "group.load"): 1.5}


def test_two_dags_that_differ_only_by_that_spelling_stay_apart_with_tags(bridge):
    bridge.send(*(f"task.duration,dag_id={dag_id},task_id=t:1500|ms" for dag_id in ("a.b", "a__b")))

    assert tasks(bridge) == {("a.b", "t"): 1.5, ("a__b", "t"): 1.5}


@pytest.mark.parametrize(
    ("sent", "meant"),
    [
        ("donn%C3%A9es", "données"),
        ("données", "données"),
        ("a:b", "a:b"),
        ("a%22b%5Cc%0Ad%7D", 'a"b\\c\nd}'),
        ("100%25", "100%"),
        ("%25s%25(x)d", "%s%(x)d"),
        ("x" * 250, "x" * 250),
    ],
)
def test_a_tag_is_decoded_and_stays_text(bridge, sent, meant):
    bridge.send(*[f"task.duration,dag_id={sent},task_id={sent}:750|ms"] * 2)

    assert tasks(bridge) == {(meant, meant): 1.5}


def test_a_parsed_file_has_one_name_on_every_version(bridge):
    bridge.send("dag_processing.last_duration.my.flow:1000|ms", "dag_processing.last_duration:1000|ms", sender=1)
    bridge.send("dag_processing.last_duration.dags-folder.my.flow:1000|ms", "dag_processing.last_duration:1|ms")
    bridge.send("dag_processing.last_duration,bundle_name=git,file_name=my.flow:1000|ms", sender=2)

    assert bridge.scrape().by("airflow_dag_file_parse_duration_seconds_count", "file") == {"my.flow": 3}


def test_a_guess_makes_no_dag_and_no_later_ambiguity(bridge):
    plain(bridge, "sales.eu.load")
    bridge.wait(5)
    bridge.send("dagrun.dependency-check.sales.eu:1|ms", "dagrun.dependency-check:1|ms")
    plain(bridge, "sales.eu.load")

    assert bridge.scrape().by("airflow_dag_info", "dag_id") == {"sales.eu": 1}
    assert bridge.scrape().value("airvane_ambiguous_lines_total") == 0
