"""What a mapping file makes of lines."""

import math

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from airvane.ingest.mapping.rules import Rules
from airvane.settings import SettingsError
from tests.ingest.mapping.mapped import SAMPLE, MappedBridge, samples
from tests.support import replay
from tests.support.core import SimulatedBridge
from tests.support.promtool import complaints


@pytest.fixture
def mapped(tmp_path):
    bridges = []

    def start(text=None, settings=""):
        path = tmp_path / "mappings.yml"
        path.write_bytes(SAMPLE.read_bytes() if text is None else text.encode())
        bridges.append(MappedBridge(path, settings))
        return bridges[-1]

    yield start
    for bridge in bridges:
        bridge.close()


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("pool.open_slots.default_pool:3|g", {"old_pool_open_slots{pool=default_pool,shared=no}": 3}),
        ("pool.open_slots.a:3|c", {"airflow_pool_open_slots_a": 3}),
        ("pool.open_slots.a.b:3|g", {"airflow_pool_open_slots_a_b": 3}),
        ("operator_failures_Bash:1|c|@0.5", {"old_operator_failures{operator=Bash,outcome=failures}": 2}),
        ("triggerer_heartbeat:1|c|#a.b:c", {"old_heartbeats{a_b=c}": 1}),
        ("rows:1|c|#tag:a,#other:b", {"airflow_rows{other=b,tag=a}": 1}),
        ("rows:1|c|##tag:a|c:abc|T1656581400", {"airflow_rows{container_id=abc,tag=a}": 1}),
        ("rows:1|c|c:sha256:abc", {"airflow_rows{container_id=sha256:abc}": 1}),
        ("local_task_job.task_exit:1|c", {}),
        ("my--own.name,dag_id=donn%C3%A9es:1|c", {"airflow_my_own_name{dag_id=données}": 1}),
        (
            "dagrun.schedule_delay.etl:6000|ms",
            {
                "old_delay_minutes_bucket{dag_id=etl,le=0.01}": 0,
                "old_delay_minutes_bucket{dag_id=etl,le=0.5}": 1,
                "old_delay_minutes_bucket{dag_id=etl,le=+Inf}": 1,
                "old_delay_minutes_sum{dag_id=etl}": 0.099996,
                "old_delay_minutes_count{dag_id=etl}": 1,
            },
        ),
        (
            "task.duration,dag_id=etl:1500|ms",
            {
                "old_tagged_duration{dag_id=etl,quantile=0.5,version=007}": 1.5,
                "old_tagged_duration{dag_id=etl,quantile=0.95,version=007}": 1.5,
                "old_tagged_duration_sum{dag_id=etl,version=007}": 1.5,
                "old_tagged_duration_count{dag_id=etl,version=007}": 1,
            },
        ),
    ],
)
def test_a_line_gives_its_series(mapped, line, expected):
    bridge = mapped()
    bridge.send(line)
    assert bridge.mapped() == pytest.approx(expected)


@pytest.mark.parametrize(("defaults", "name"), [("{}", "wide"), ("{glob_disable_ordering: true}", "narrow")])
def test_globs_come_before_regexes_and_in_their_order(mapped, defaults, name):
    rules = (
        "[{match: a, match_type: regex, name: regex}, {match: airflow.*, name: wide}, {match: airflow.a, name: narrow}]"
    )
    bridge = mapped(f"{{defaults: {defaults}, mappings: {rules}}}")
    bridge.send("a:1|c")
    assert bridge.mapped() == {name: 1}


def test_each_of_a_timers_several_values_is_an_observation(mapped):
    bridge = mapped("")
    bridge.send(*["rows.load_time:120:340|ms|#table:a"] * 2)
    found = bridge.mapped()
    assert found["airflow_rows_load_time_count{table=a}"] == 4
    assert found["airflow_rows_load_time_sum{table=a}"] == pytest.approx(0.92)


def test_quantiles_are_of_the_last_ten_minutes(mapped):
    bridge = mapped("")
    bridge.send(*(f"t:{second}000|ms" for second in range(1, 101)))
    assert list(bridge.mapped().values()) == [50, 90, 99, 5050, 100]
    bridge.wait(601)
    assert list(bridge.mapped().values()) == pytest.approx([math.nan] * 3 + [5050, 100], nan_ok=True)


@pytest.mark.parametrize("scraped_between", [True, False])
def test_a_series_ends_at_its_ttl_and_starts_again_from_zero(mapped, scraped_between):
    bridge = mapped("defaults: {ttl: 1m}")
    bridge.send("brief:5|c", "kept:+1|g")
    bridge.wait(40)
    bridge.send("kept:+1|g")
    bridge.wait(40)
    if scraped_between:
        assert bridge.mapped() == {"airflow_kept": 2}
    bridge.send("brief:5|c")
    assert bridge.mapped() == {"airflow_kept": 2, "airflow_brief": 5}
    assert bridge.scrape().value("airvane_mapping_series") == 2


def test_a_new_file_keeps_counters_and_may_change_a_timers_type(mapped):
    bridge = mapped("")
    bridge.send("c:1|c", "t:500|ms")
    bridge.remap("defaults: {observer_type: histogram, buckets: [1]}")
    bridge.send("c:1|c", "t:500|ms")
    assert bridge.mapped() == {
        "airflow_c": 2,
        "airflow_t_bucket{le=1}": 1,
        "airflow_t_bucket{le=+Inf}": 1,
        "airflow_t_sum": 0.5,
        "airflow_t_count": 1,
    }


@pytest.mark.parametrize("name", ["2.11.2-plain", "3.4.1-datadog"])
def test_airvanes_own_series_are_untouched_even_by_a_drop(mapped, name):
    def own(bridge):
        replay.simulate(name, bridge)
        return [line for line in bridge.scrape().text.splitlines() if 'deployment="' in line]

    plain, bridge = SimulatedBridge(), mapped()
    assert own(bridge) == own(plain)
    plain.close()
    assert "pars" not in complaints(bridge.scrape().text)
    assert "old_" not in bridge.scrape(fast=True).text


@pytest.mark.parametrize(
    ("lines", "reason"),
    [
        (["airflow.schedulers:9|g"], "own_name"),
        (["airflow.task_duration_seconds_count:9|c"], "own_name"),
        (["airvane.lines_total:9|c"], "clash"),
        (["process_cpu_seconds_total:9|c"], "clash"),
        (["x:1|ms", "x_count:9|c"], "clash"),
        (["x_sum:1|g", "x:9|ms"], "clash"),
        (["x:1|g", "x:9|c"], "clash"),
        (["x,quantile=1:9|ms"], "clash"),
        (["x,__name__=y:9|c"], "clash"),
    ],
)
def test_what_would_break_a_scrape_is_left_out_and_counted(mapped, lines, reason):
    bridge = mapped("")
    bridge.send(*lines, prefix="")
    assert 9 not in bridge.mapped().values()
    assert bridge.skipped() == {reason: 1}


def test_endless_names_leave_room_for_the_others(mapped):
    bridge = mapped(settings="limits: {custom_series: 2}")
    bridge.remap("mappings: [{match: airflow.mine.*, name: mine, labels: {id: $1}}]")
    for number in range(5):
        bridge.send(f"local_task_job.task_exit.{number}.a.b.0:1|c", f"ti.start.a.t{number}:1|c", f"mine.{number}:1|c")
    bridge.send("own1:1|c", "own2:1|c", "own3:1|c")
    assert len(bridge.mapped()) == 2 + 5 + 5 + 2
    assert bridge.skipped() == {"limit": 4}


def test_no_line_breaks_the_scrape_or_poisons_a_total(mapped):
    bridge = mapped(
        'mappings: [{match: h.*, name: $1, observer_type: histogram, help: "a\\\\b\\nc"},'
        " {match: '^r(.*)', match_type: regex, name: $1, labels: {text: $1}}]"
    )
    words = st.sampled_from(
        ["x", "x_sum", "x_bucket", "9", "le", "quantile", "é", '"', "\\", "%0A", "", "airvane_series"]
    )
    names = st.tuples(st.sampled_from(["", "h.", "r"]), words).map("".join)
    tags = st.lists(st.tuples(words, words).map(lambda pair: ",{}={}".format(*pair)), max_size=2).map("".join)
    values = st.sampled_from(["1", "-1", "+2", "nan", "inf", "-inf", "1e308", "", "x"])
    endings = st.sampled_from(["c", "g", "ms", "h", "s", "ms|@0.000001", "c|@0", "c|#le:1"])

    @settings(max_examples=600)
    @given(names, tags, values, endings)
    def send(name, tags, value, ending):
        bridge.send(f"{name}{tags}:{value}|{ending}", prefix="")

    send()
    text = b"".join(bridge.core.scrape()).decode()
    assert "pars" not in complaints(text)
    assert not any(math.isnan(value) for value in samples(text).values())
    assert len(bridge.mapped()) > 20


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("mapings: []", "the key `mapings` is not supported"),
        ("mappings: [{match: a, name: a, lables: {}}]", "mappings[0]: the key `lables` is not supported"),
        (
            "defaults: {histogram_options: {native_histogram_bucket_factor: 1.1}}",
            "defaults.histogram_options: the key `native_histogram_bucket_factor` is not supported",
        ),
        ("mappings: [{name: a}]", "mappings[0]: the key `match` is missing"),
        ("mappings: [{match: a}]", "mappings[0]: name ''"),
        ("mappings: [{match: a, name: a.b}]", "mappings[0]: name 'a.b'"),
        ("mappings: [{match: a_*, name: a}]", "match_type: regex"),
        ("mappings: [{match: '(', match_type: regex, name: a}]", "match '(' is not a regular expression"),
        ("mappings: [{match: a, name: a, labels: {a-b: c}}]", "label 'a-b'"),
        ("mappings: [{match: a, name: a, action: keep}]", "mappings[0].action: unknown value 'keep'"),
        ("defaults: {observer_type: histogram, buckets: [2, 1]}", "defaults: buckets must be numbers in rising order"),
        ("defaults: {ttl: 60}", "defaults.ttl: '60' is not a duration"),
        ("mappings:\n  - match: *.a\n", "line 2"),
    ],
)
def test_a_fault_in_the_file_is_named(tmp_path, text, message):
    (tmp_path / "m.yml").write_text(text)
    with pytest.raises(SettingsError) as error:
        Rules(tmp_path / "m.yml")
    assert message in error.value.message


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_saved_on_windows_with_anchors_and_empty_keys_is_read(mapped, encoding):
    bridge = mapped("")
    text = "mappings:\n- &first\n  match: airflow.a\n  name: same\n  labels:\n- <<: *first\n  match: airflow.b\n"
    bridge.path.write_text(text, encoding=encoding, newline="\r\n")
    bridge.core.mapped.configure(Rules(bridge.path), bridge.settings)
    bridge.send("a:1|c", "b:1|c")
    assert bridge.mapped() == {"same": 2}
