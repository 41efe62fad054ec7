"""Both real clients, against a stand-in that gives the answers which a real cluster seldom does."""

import base64
import json
import re
import ssl

import pytest
import trustme

from tests.export.events.samples import task, tasks
from tests.export.events.servers import Route, serving

HEADERS = {"Content-Type": "application/json", "X-Elastic-Product": "Elasticsearch"}
pytestmark = pytest.mark.parametrize("kind", ["opensearch", "elasticsearch"])


class Cluster:
    def __init__(self):
        self.indexed, self.templates, self.logins = {}, {}, set()
        self.errors = {}
        self.status = self.template_status = 200

    def __call__(self, request, body):
        self.logins.add(request.headers["Authorization"])
        for header in ("Accept", "Content-Type"):
            # As an 8.x server does. A 9.x server takes 8 and 9.
            if re.search(r"compatible-with=[^78]", request.headers.get(header, "")):
                return 400, HEADERS, b'{"error": {"type": "media_type_header_exception"}}'
        is_template = request.path.startswith("/_index_template/")
        status = self.template_status if is_template else 413 if len(body) > 20_000 else self.status
        if status != 200:
            error = {"type": "security_exception", "reason": f"refused {request.headers['Authorization']}"}
            return status, HEADERS, json.dumps({"error": error}).encode()
        if is_template:
            self.templates[request.path] = json.loads(body)
            return 200, HEADERS, b"{}"
        lines = [json.loads(line) for line in body.splitlines()]
        items = [self._index(action["index"], source) for action, source in zip(lines[::2], lines[1::2], strict=True)]
        return 200, HEADERS, json.dumps({"items": [{"index": item} for item in items]}).encode()

    def _index(self, action, source):
        if source["task_id"] in self.errors:
            status, kind, reason = self.errors[source["task_id"]]
            return {"status": status, "error": {"type": kind, "reason": reason}}
        assert action["_id"] == source["id"]
        self.indexed[source["task_id"]] = action["_index"]
        return {"status": 201}


def test_the_template_comes_first_and_documents_go_to_their_months_index_over_tls(tmp_path, kind):
    cluster, authority, tls = Cluster(), trustme.CA(), ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    authority.issue_cert("127.0.0.1").configure_cert(tls)
    authority.cert_pem.write_to_path(tmp_path / "ca.pem")
    events = [task(), task(task_id="late", at="2027-03-01T00:30:00+01:00")]
    with serving(cluster, tls) as url:
        with Route(tmp_path, {kind: {"url": url}}, events) as route:
            assert route.failing().events == 2
        with Route(tmp_path, {kind: {"url": url, "api_key": "k3y", "ca_file": f"{tmp_path}/ca.pem"}}, []) as route:
            assert route.drained().delivered == 2
    assert cluster.indexed == {"load": "airvane-events-2027.03", "late": "airvane-events-2027.02"}
    assert cluster.templates["/_index_template/airvane-events"]["index_patterns"] == ["airvane-events-*"]
    assert cluster.logins == {"ApiKey k3y"}


def test_only_a_documents_own_fault_sets_it_aside(tmp_path, kind):
    cluster = Cluster()
    cluster.errors = {
        "t1": (400, "document_parsing_exception", "failed to parse field [team]"),
        "t2": (429, "es_rejected_execution_exception", "queue is full"),
        "t3": (400, "illegal_argument_exception", "pipeline with id [x] does not exist"),
        "t4": (403, "cluster_block_exception", "index read-only"),
    }
    events = [*tasks(100), task(task_id="huge", file="e" * 30_000)]
    with serving(cluster) as url, Route(tmp_path, {kind: {"url": url}}, events) as route:
        assert route.failing().rejected == 1
        cluster.errors = {}
        assert (route.drained().delivered, route.tally.rejected) == (99, 2)
        assert route.rejects()["t1"] == "document_parsing_exception: failed to parse field [team]"
        assert route.rejects()["huge"].startswith("HTTP 413")
    assert len(cluster.indexed) == 99


def test_a_refused_login_loses_nothing_and_is_not_in_the_log(tmp_path, kind, caplog):
    caplog.set_level("INFO")
    cluster = Cluster()
    cluster.status, cluster.template_status = 401, 403
    with (
        serving(cluster) as url,
        Route(tmp_path, {kind: {"url": url, "username": "me", "password": "hunter:2"}}, tasks(3)) as route,
    ):
        assert route.failing().events == 3
        cluster.status = 200
        assert route.drained().delivered == 3
    login = base64.b64encode(b"me:hunter:2").decode()
    assert cluster.logins == {f"Basic {login}"}
    assert "its events wait: HTTP 401: security_exception: refused Basic ***" in caplog.text
    assert "The index template was refused (HTTP 403)" in caplog.text
    assert login not in caplog.text


def test_a_200_from_something_else_is_no_delivery(tmp_path, kind):
    with serving(lambda *_: (200, HEADERS, b"{}")) as url, Route(tmp_path, {kind: {"url": url}}, tasks(3)) as route:
        assert route.failing().events == 3
