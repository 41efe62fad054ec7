"""Another site's page in a real Chromium, against the real bridge and viewer. Its made-up names lead to loopback."""

import json
import socket
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import urlsplit

import pytest
import requests
from aiohttp.test_utils import make_mocked_request
from google.protobuf import json_format
from playwright.sync_api import expect

from airvane.base.cross_site import why_refused
from tests.export.events.samples import tasks
from tests.ingest.otlp.exports import counter, request
from tests.support.bridge import running_bridge
from tests.support.browser import running_browser
from tests.support.ports import free_port
from tests.support.waiting import until
from tests.viewer.serving import OVERVIEW, running_viewer

OTHER, LINKED = "other.example", "airvane.example"
PAGE = json.dumps({"status": "firing", "alerts": [], "commonLabels": {"alertname": "NAME"}, "commonAnnotations": {}})
FETCH = """async ([url, options]) => {
    try {
        const answer = await fetch(url, {...options, signal: AbortSignal.timeout(10000)});
        return [answer.status, await answer.text()];
    } catch (error) {
        return [null, error.name];
    }
}"""


@pytest.fixture(scope="module")
def bridge(tmp_path_factory):
    with running_bridge(tmp_path_factory.mktemp("bridge"), f"links: {{bridge: 'http://{LINKED}'}}") as bridge:
        yield bridge


@pytest.fixture(scope="module")
def viewer(tmp_path_factory):
    folder, no_prometheus = tmp_path_factory.mktemp("viewer"), f"http://127.0.0.1:{free_port()}"
    with running_viewer(no_prometheus, folder, f"links: {{viewer: 'http://{LINKED}'}}") as viewer:
        yield viewer


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    empty = partial(SimpleHTTPRequestHandler, directory=tmp_path_factory.mktemp("site"))
    with ThreadingHTTPServer(("127.0.0.1", 0), empty) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield server.server_port
        server.shutdown()


@pytest.fixture(scope="module")
def browser():
    rules = "--host-resolver-rules=MAP *.example 127.0.0.1"
    # Newer versions ask before a page reaches loopback. Other browsers do not, and a person may say yes.
    with running_browser(rules, "--no-proxy-server", "--disable-features=LocalNetworkAccessChecks") as browser:
        yield browser


@pytest.fixture
def page(browser):
    with browser.new_context() as context:
        yield context.new_page()


def named(url, host):
    return url.replace("127.0.0.1", host)


def send(page, url, body):
    """As a page may, with no leave from the server. Returns the status that the page is not shown."""
    with page.expect_response(url) as answered:
        page.evaluate(FETCH, [url, {"method": "POST", "body": body, "mode": "no-cors"}])
    return answered.value.status


@pytest.mark.parametrize("home", [OTHER, "localhost", "127.0.0.1"])
@pytest.mark.parametrize("target", ["127.0.0.1", OTHER, LINKED])
def test_a_page_cannot_write(page, site, bridge, viewer, home, target):
    otlp = json_format.MessageToJson(request(counter("ti.start", 1, dag_id="forged", task_id="forged")))
    page.goto(f"http://{home}:{site}/")

    assert send(page, named(f"{bridge.url}/v1/metrics", target), otlp) == 403
    assert send(page, named(f"{bridge.url}/v1/events", target), json.dumps(tasks(1))) == 403
    assert send(page, named(f"{viewer.url}/pages", target), PAGE.replace("NAME", "Forged")) == 403

    assert "forged" not in requests.get(f"{bridge.url}/metrics", timeout=30).text
    assert requests.post(f"{viewer.url}/pages", PAGE.replace("NAME", "Real"), timeout=30).ok
    assert viewer.process.stdout.readline().endswith("Real\n")


def test_a_form_cannot_write(page, site, viewer):
    page.goto(f"http://{OTHER}:{site}/")
    page.set_content(f'<form method="post" enctype="text/plain" action="{viewer.url}/pages"><button>Go</button></form>')

    page.get_by_role("button").click()

    expect(page.locator("body")).to_contain_text("does not answer another site's page")


@pytest.mark.parametrize("path", ["", "x" * 100_000], ids=["short", "long"])
@pytest.mark.parametrize("scheme", ["http", "https"])
def test_a_page_cannot_send_statsd(page, site, bridge, scheme, path):
    line = "\nairflow.ti.start:1|c|#dag_id:{},task_id:load\n"
    real = f"real_{scheme}_{len(path)}"
    page.goto(f"http://{OTHER}:{site}/")

    options = {"method": "POST", "body": line.format("forged"), "mode": "no-cors"}
    assert page.evaluate(FETCH, [f"{scheme}://127.0.0.1:{bridge.statsd_port}/{path}", options]) == [None, "TypeError"]

    assert "it spoke HTTP" in bridge.log()
    with socket.create_connection(("127.0.0.1", bridge.statsd_port)) as sender:
        sender.sendall(line.format(real).encode())
    until(lambda: real in requests.get(f"{bridge.url}/metrics", timeout=30).text, "the real line to count")
    assert "forged" not in requests.get(f"{bridge.url}/metrics", timeout=30).text


def test_a_page_cannot_read_across_sites(page, site, bridge, viewer):
    page.goto(f"http://localhost:{site}/")

    for url in (f"{bridge.url}/metrics", f"{viewer.url}/api/{OVERVIEW}"):
        assert page.evaluate(FETCH, [url, {}]) == [None, "TypeError"]
        with page.expect_response(url) as framed:
            page.set_content(f'<iframe src="{url}"></iframe>')
        assert framed.value.status == 403


@pytest.mark.parametrize(
    "headers",
    [
        {},
        {"User-Agent": "Prometheus/3.5.0", "Accept-Language": ""},
        {"User-Agent": "node", "Accept-Language": "*", "Sec-Fetch-Mode": "cors"},
    ],
)
def test_a_site_whose_name_now_leads_to_loopback_can_neither_read_nor_write(page, bridge, viewer, headers):
    reads = {bridge.url: ["/metrics", "/-/triage", "/-/diagnosis"], viewer.url: [f"/api/{OVERVIEW}/panels/1"]}
    for (url, paths), write in zip(reads.items(), ["/v1/metrics", "/pages"], strict=True):
        # The site's own server gave this page, before its name was pointed here.
        page.route("**/home", lambda route: route.fulfill(content_type="text/html", body="<p>Home"), times=1)
        page.goto(named(f"{url}/home", OTHER))

        answers = [page.evaluate(FETCH, [path, {"headers": headers}]) for path in paths]
        answers.append(page.evaluate(FETCH, [write, {"headers": headers, "method": "POST", "body": PAGE}]))

        assert {status for status, _ in answers} == {403}
        assert all("give its URL under `links`" in text for _, text in answers)


@pytest.mark.parametrize("host", ["localhost", "127.0.0.1", LINKED])
def test_a_link_from_another_site_opens_the_viewer(page, site, viewer, host):
    refused = []
    page.on("response", lambda answer: answer.status == 403 and refused.append(answer.url))
    page.goto(f"http://{OTHER}:{site}/")
    page.set_content(f'<a href="{named(viewer.url, host)}/">Dashboard</a>')

    page.get_by_role("link").click()

    # Its scripts have run, and have reached the viewer's queries.
    expect(page.get_by_role("alert")).to_contain_text("Prometheus", timeout=60_000)
    assert (urlsplit(page.url).path, refused) == (f"/d/{OVERVIEW}", [])


def test_a_browser_opens_the_bridge_by_its_name_in_links(page, bridge):
    assert page.goto(named(f"{bridge.url}/-/triage", LINKED)).status == 200


def test_a_program_may_use_any_name(bridge):
    assert requests.get(f"{bridge.url}/metrics", headers={"Host": f"{OTHER}:9102"}, timeout=30).ok


def test_so_may_the_fetch_of_node():
    # As Node.js 26 sends them.
    headers = {"Accept": "*/*", "Accept-Language": "*", "Sec-Fetch-Mode": "cors", "User-Agent": "node"}
    assert why_refused(make_mocked_request("GET", "/metrics", {"Host": OTHER, **headers}), []) is None


def test_so_may_a_program_that_calls_itself_mozilla():
    headers = {"Host": OTHER, "User-Agent": "Mozilla/5.0 (Windows NT 10.0; en-US) PowerShell/7.5.0"}
    assert why_refused(make_mocked_request("GET", "/metrics", headers), []) is None
