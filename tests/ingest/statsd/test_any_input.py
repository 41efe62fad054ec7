"""No input stops the bridge, poisons a value or breaks a scrape."""

import math
from collections import Counter
from contextlib import closing
from urllib.parse import quote

from hypothesis import example, given, settings
from hypothesis import strategies as st

from airvane.catalog import METRICS
from tests.support.core import SimulatedBridge

ids = st.text(
    st.characters(codec="utf-8", exclude_categories=["Cc"]) | st.sampled_from('\n"\\%.'), min_size=1, max_size=8
)
words = st.sampled_from(
    ["a", "a.b", "a__b", "", ".", "%", "%00", "%0A", "é", '"', "\\", "le", "x_count", "failed", "1"]
)
keys = st.sampled_from(["dag_id", "task_id", "state", "pool_name", "queue", "le", "__a", "", "deployment", "name"])
numbers = st.sampled_from(["1", "0", "-1", "+2", "1.500000", "nan", "inf", "-inf", "1e12", "1e100", "1e-320", "", "x"])


@st.composite
def near_airflow(draw):
    metric = draw(st.sampled_from(METRICS))
    name = draw(st.sampled_from([metric.name, metric.legacy or metric.name, draw(words)]))
    while "{" in name:
        name = name[: name.index("{")] + draw(words) + name[name.index("}") + 1 :]
    tags = draw(st.dictionaries(keys, words, max_size=4))
    kind = {"counter": "c", "gauge": "g", "timer": "ms"}[metric.type.value]
    tail = draw(st.sampled_from([kind, kind, kind, f"{kind}|@0.1", f"{kind}|@1e-9", f"{kind}\n", "h", "g", "s"]))
    if draw(st.booleans()):
        name += "".join(f",{key}={text}" for key, text in tags.items())
    elif tags:
        tail += "|#" + ",".join(f"{key}:{text}" for key, text in tags.items())
    return f"airflow.{name}:{draw(numbers)}|{tail}".encode()


def assert_sound(scrape):
    series = [(sample.name, *sorted(sample.labels.items())) for sample in scrape.samples]
    assert len(series) == len(set(series))
    for family in scrape.families:
        for sample in family.samples:
            assert sample.name == "airflow_pool_slots" or math.isfinite(sample.value), sample
            assert not math.isnan(sample.value), sample
            assert family.type == "gauge" or sample.value >= 0, sample
            assert "deployment" in sample.labels or not sample.name.startswith("airflow_"), sample


@settings(max_examples=200)
@given(st.lists(st.tuples(near_airflow() | st.binary(max_size=40), st.integers(1, 2)), max_size=12))
@example([(b"airflow.pool.open_slots,pool_name=a:inf|g", 1), (b"airflow.pool.open_slots,pool_name=a:-1|g", 1)])
def test_any_lines_leave_a_sound_scrape(datagrams):
    with closing(SimulatedBridge()) as bridge:
        for datagram, sender in datagrams * 2:
            bridge.send_raw(datagram, sender=sender)
        bridge.wait(3)

        assert_sound(bridge.scrape())


@settings(max_examples=100)
@given(st.lists(st.tuples(ids, ids), max_size=6))
def test_any_ids_come_out_as_they_went_in(tasks):
    with closing(SimulatedBridge()) as bridge:
        for dag_id, task_id in tasks:
            bridge.send(f"ti.start,dag_id={quote(dag_id, safe='')},task_id={quote(task_id, safe='')}:1|c")

        assert bridge.scrape().by("airflow_task_starts_total", "dag_id", "task_id") == Counter(tasks)
