import pytest
from opentelemetry.proto.collector.logs.v1.logs_service_pb2 import ExportLogsServiceRequest, ExportLogsServiceResponse

from tests.export.events.samples import NOON, task, tasks
from tests.export.events.servers import Route, serving


def fields(record):
    return {each.key: getattr(each.value, each.value.WhichOneof("value")) for each in record.attributes}


class Receiver:
    def __init__(self):
        self.records, self.requests = [], set()
        self.answer = None

    def __call__(self, request, body):
        self.requests.add((request.path, request.headers["Authorization"]))
        resources = ExportLogsServiceRequest.FromString(body).resource_logs
        records = [record for resource in resources for scope in resource.scope_logs for record in scope.log_records]
        if self.answer:
            return self.answer
        if any("poison" in fields(record) for record in records):
            return 400, {}, b"no poison"
        self.records += records
        return 200, {}, b""


@pytest.mark.parametrize("path", ["", "/v1/logs"])
def test_a_document_becomes_a_log_record(tmp_path, path):
    receiver = Receiver()
    events = [task(duration=1.5, tags=["team:finance"], measured={"rows": 3}), task("retrying", task_id="other")]
    with serving(receiver) as url:
        otlp = {"url": url + path, "headers": {"Authorization": "Bearer s3cret"}}
        with Route(tmp_path, {"otlp": otlp}, events) as route:
            assert route.drained().delivered == 2
    failed, retrying = receiver.records
    assert receiver.requests == {("/v1/logs", "Bearer s3cret")}
    assert (failed.severity_text, failed.severity_number, retrying.severity_number) == ("ERROR", 17, 13)
    assert failed.body.string_value == "DAG etl: task load failed in run r1"
    assert failed.time_unix_nano == (int(NOON.timestamp()) + 60) * 10**9
    expected = {"marker": "AIRFLOW_TASK_FAILED", "team": "finance", "duration": 1.5, "try_number": 1}
    assert expected.items() <= fields(failed).items()
    assert fields(failed)["measured"].values[0].value.double_value == 3


def test_one_bad_record_is_found_and_set_aside(tmp_path):
    receiver, events = Receiver(), [*tasks(70), task(tags=["poison:yes"]), *tasks(70, 70)]
    with serving(receiver) as url, Route(tmp_path, {"otlp": {"url": url}}, events) as route:
        assert route.drained().delivered == 140
        assert route.rejects() == {"load": "HTTP 400: no poison"}
    assert [fields(record)["task_id"] for record in receiver.records] == [f"t{number}" for number in range(140)]


@pytest.mark.parametrize(
    "answer",
    [
        (503, {}, b""),
        (401, {}, b"s3cret is wrong"),
        (400, {}, b"plain HTTP was sent to an HTTPS port"),
        (302, {"Location": "/login"}, b""),
        (200, {"Content-Type": "text/html"}, b"<h1>Log in</h1>"),
    ],
    ids=lambda answer: str(answer[0]),
)
def test_a_receiver_that_takes_nothing_loses_nothing(tmp_path, answer, caplog):
    receiver = Receiver()
    receiver.answer = answer
    with serving(receiver) as url:
        otlp = {"url": url, "headers": {"Authorization": "Bearer s3cret"}, "timeout": "500ms"}
        with Route(tmp_path, {"otlp": otlp}, tasks(3)) as route:
            assert route.failing().events == 3
            receiver.answer = None
            assert route.drained().delivered == 3
    assert "s3cret" not in caplog.text


def test_a_partial_success_is_not_passed_over(tmp_path):
    receiver = Receiver()
    partial = ExportLogsServiceResponse(partial_success={"rejected_log_records": 1, "error_message": "too old"})
    receiver.answer = 200, {}, partial.SerializeToString()
    with serving(receiver) as url, Route(tmp_path, {"otlp": {"url": url}}, tasks(2)) as route:
        route.drained()
        assert route.rejects() == dict.fromkeys(["t0", "t1"], "1 of its batch of 2 were refused: too old")
