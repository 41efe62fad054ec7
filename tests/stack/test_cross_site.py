"""What another site's page can do to Prometheus and Alertmanager: in a real Chromium, against a real `airvane up`."""

import gzip
import subprocess

import psutil
import pytest
import requests

from airvane.stack.programs import locate
from tests.support.other_site import FOREIGN_NAME, assert_closed, other_site
from tests.support.prometheus import running_prometheus
from tests.support.receivers import webhook_receiver
from tests.support.stack import running_stack
from tests.support.waiting import until

LINKS = "links: {alertmanager: 'http://alerts.example.test'}"


@pytest.fixture(scope="module")
def webhook():
    with webhook_receiver() as webhook:
        yield webhook


@pytest.fixture(scope="module")
def stack(tmp_path_factory, webhook):
    settings = f"notify: [{{webhook: {{url: '{webhook.url}'}}}}]\n{LINKS}"
    with running_stack(tmp_path_factory.mktemp("stack"), settings) as stack:
        yield stack


@pytest.fixture(scope="module")
def site():
    with other_site() as site:
        yield site


def process_of(stack, word):
    (process,) = (each for each in stack.descendants() if not each.children() and word in " ".join(each.cmdline()))
    return process


def ports_of(stack, name):
    """The public port, and every one on which the program itself listens."""
    connections = process_of(stack, f"{name}.yml").net_connections()
    return {stack.ports[name], *(each.laddr.port for each in connections if each.status == psutil.CONN_LISTEN)}


@pytest.mark.parametrize("name", ["prometheus", "alertmanager"])
def test_another_sites_page_can_neither_read_nor_write_any_port(stack, site, name):
    for port in ports_of(stack, name):
        assert_closed(site, name, port)

    assert "other site" not in requests.get(f"{stack.url('alertmanager')}/api/v2/silences", timeout=30).text


def test_the_same_page_reads_a_prometheus_that_runs_by_itself_in_both_ways(site, tmp_path):
    with running_prometheus(tmp_path) as prometheus:
        site.open()
        assert site.fetch(f"{prometheus.url}/api/v1/query?query=up") == 200

        site.open_as(prometheus.url.replace("127.0.0.1", FOREIGN_NAME))
        assert site.fetch("/metrics") == 200


@pytest.mark.parametrize(
    ("host", "is_local"), [("localhost", True), ("127.0.0.1", True), ("alerts.example.test", False)]
)
def test_a_link_from_another_site_opens_alertmanager_whose_own_page_may_then_silence(stack, site, host, is_local):
    """A name with a domain may be a proxy's, so it needs a login."""
    site.follow_link(f"http://{host}:{stack.ports['alertmanager']}/-/ready#/silences/new")

    assert site.page.inner_text("body") == "OK"
    assert site.silence("", by=f"a person at {host}") == (200 if is_local else 403)
    silences = requests.get(f"{stack.url('alertmanager')}/api/v2/silences", timeout=30).text
    assert (f"a person at {host}" in silences) == is_local


def test_programs_need_no_login_by_any_name(stack):
    amtool = [locate("amtool"), f"--alertmanager.url={stack.url('alertmanager')}", "silence"]
    subprocess.check_call([*amtool, "add", "dag_id=known", "-a", "amtool", "-c", "Known"])
    query = {"query": f'label_replace(vector(1), "long", "{"x" * 300_000}", "", "")'}
    url = f"{stack.url('prometheus')}/api/v1/query"

    assert "Known" in subprocess.check_output([*amtool, "query"], text=True)
    with requests.post(url, data=query, headers={"Host": FOREIGN_NAME}, stream=True, timeout=30) as answer:
        assert b"x" * 300_000 in gzip.decompress(answer.raw.read())
    assert "parse error" in requests.get(url, params={"query": "a+&b"}, timeout=30).json()["error"]


def test_an_answer_lets_no_other_origin_read_or_frame_it(stack):
    """Grafana hands these headers on to the browser. Alertmanager 0.25 allows every origin on this path."""
    headers = requests.get(f"{stack.url('alertmanager')}/api/v1/status", timeout=30).headers

    assert not [name for name in headers if name.lower().startswith("access-control")]
    assert headers["X-Frame-Options"] == "SAMEORIGIN"


def test_a_page_reaches_its_receiver_while_the_proxy_hangs(stack, webhook):
    viewer = process_of(stack, "--proxies")
    viewer.suspend()
    try:
        stack.send("airflow.dagrun.duration.failed,dag_id=orders,run_type=scheduled:9000|ms")
        until(lambda: webhook.alerts(dag_id="orders"), "the page", timeout=120)
    finally:
        viewer.resume()
