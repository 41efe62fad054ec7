import signal

import pytest
import requests

from tests.export.events.samples import at, run, send, settings_text, task, tasks, wait_until_drained
from tests.export.events.servers import Route, serving
from tests.support.bridge import running_bridge
from tests.support.opensearch import running_opensearch

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def server():
    with running_opensearch() as server:
        yield server


def destination(server, index):
    return {"opensearch": {"url": server.url, "index": index}}


def mapping(server, index):
    (only,) = server.call("GET", f"/{index}/_mapping").values()
    return only["mappings"]["properties"]


def test_each_event_is_indexed_once_through_a_kill_of_the_server_and_of_the_bridge(tmp_path, server):
    with running_bridge(tmp_path, settings_text({"opensearch": {"url": server.url}})) as bridge:
        send(bridge, tasks(1000, source="api", pool="gpu"))
        server.stop(signal.SIGKILL)
        send(bridge, tasks(1000, 500, error="ValueError: no rows"))
        bridge.scrape_when(lambda scrape: scrape.select("airvane_sink_failing_seconds"), "a failing sink")
        bridge.stop(signal.SIGKILL)
        bridge.start()
        send(bridge, tasks(1000, 1000))
        server.start()
        assert wait_until_drained(bridge, 200).value("airvane_events_delivered_total") == 2000
        assert "Traceback" not in bridge.log()
    documents = server.documents()
    assert sorted(each["task_id"] for each in documents) == sorted(f"t{number}" for number in range(2000))
    assert sum("pool" in each and "error" in each for each in documents) == 500
    assert server.call("GET", "/airvane-events-2027.03/_count?q=error:rows")["count"] == 1000


def test_tags_of_thousands_of_dags_keep_the_mapping_small_and_every_document_is_taken(tmp_path, server):
    clashing = ["since:2027-01-01", "since:never", "a:1", "a.b:2", "_id:x", "duration:long", "big:" + "x" * 40_000]
    events = [task(kind="data_check", check="rows", measured={"loaded": 0, "a.b": 1.5, "a": 2}, duration=1)]
    events += [run(dag_id=f"c{number}", tags=[tag]) for number, tag in enumerate(clashing)]
    events += [run(dag_id=f"d{number}", tags=[f"key{number}:v", f"team:t{number % 3}"]) for number in range(3000)]
    with Route(tmp_path, destination(server, "tags-%Y"), events, rename={"started_at": "startDate"}) as route:
        # Each new field is a change to the cluster's state, which is slow.
        assert route.drained(400).delivered == server.count("tags-*") == len(events)
    fields = mapping(server, "tags-*")
    assert len(fields) < 240
    kinds = {name: fields[name]["type"] for name in ("since", "dag_id", "startDate", "duration", "@timestamp")}
    assert list(kinds.values()) == ["keyword", "keyword", "date", "double", "date"]
    assert fields["measured"]["properties"]["loaded"] == {"type": "double"}
    teams = server.call("POST", "/tags-*/_search", {"size": 0, "aggs": {"teams": {"terms": {"field": "team"}}}})
    assert [bucket["doc_count"] for bucket in teams["aggregations"]["teams"]["buckets"]] == [1000] * 3
    assert server.call("POST", "/tags-*/_count", {"query": {"term": {"tags": "key2999:v"}}})["count"] == 1


def test_a_document_that_the_mapping_refuses_is_set_aside_and_a_blocked_index_is_waited_for(tmp_path, server):
    strict = {"mappings": {"properties": {"tier": {"type": "integer"}}}, "settings": {"index.blocks.write": True}}
    server.call("PUT", "/strict", strict)
    with Route(tmp_path, destination(server, "strict"), [task(tags=["tier:gold"]), *tasks(2)]) as route:
        assert route.failing().events == 3
        server.call("PUT", "/strict/_settings", {"index.blocks.write": False})
        assert route.drained().delivered == server.count("strict") == 2
        assert route.rejects()["load"].startswith("mapper_parsing_exception: failed to parse field [tier]")


def test_what_the_elasticsearch_client_sends_is_a_valid_template_and_bulk_write(tmp_path, server, caplog):
    def as_elasticsearch(request, body):
        headers = {"Content-Type": "application/x-ndjson" if "_bulk" in request.path else "application/json"}
        answer = requests.request(request.command, server.url + request.path, data=body, headers=headers, timeout=60)
        return (
            answer.status_code,
            {"Content-Type": "application/json", "X-Elastic-Product": "Elasticsearch"},
            answer.content,
        )

    events = [*tasks(3), task(error="naïve 🙂", queued_at=at(0.000123))]
    with Route(tmp_path, {"elasticsearch": {"url": server.url, "index": "elastic"}}, events) as route:
        assert route.failing().events == 4
    with (
        serving(as_elasticsearch) as url,
        Route(tmp_path, {"elasticsearch": {"url": url, "index": "elastic"}}, []) as route,
    ):
        assert route.drained().delivered == server.count("elastic") == 4
    assert mapping(server, "elastic")["dag_id"]["type"] == "keyword"
    assert "For OpenSearch, the destination is `opensearch`" in caplog.text
