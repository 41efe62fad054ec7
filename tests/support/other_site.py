"""Another site's page in a real Chromium. Its server, and every made-up name under .test, are on loopback."""

import contextlib
import threading
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from playwright.sync_api import Page

from tests.support.browser import running_browser

FOREIGN_NAME = "other-site.test"
_REFUSALS = {401, 403}
_READS = {
    "prometheus": ("/api/v1/query?query=up", "/metrics"),
    "alertmanager": ("/api/v2/status", "/api/v1/status", "/metrics"),
}
# The status, or 0 where the browser keeps it from the page, or None where the page does not even learn of an answer.
_FETCH = "([url, more]) => fetch(url, {credentials: 'omit', ...more}).then(answer => answer.status, () => null)"


class _Blank(BaseHTTPRequestHandler):
    def do_GET(self):
        self.send_response(200)
        self.send_header("Content-Type", "text/html")
        self.end_headers()
        self.wfile.write(b"<title>Another site</title>")


@dataclass
class Site:
    page: Page
    port: int

    def open(self, host="127.0.0.1"):
        self.page.goto(f"http://{host}:{self.port}/")

    def open_as(self, origin):
        """As a site that served its page, and then pointed its name at this machine."""
        self.page.route(f"{origin}/", lambda route: route.fulfill(content_type="text/html", body="<p>"), times=1)
        self.page.goto(f"{origin}/")

    def follow_link(self, url):
        self.open()
        self.page.evaluate("url => { location.href = url }", url)
        self.page.wait_for_url(url)

    def fetch(self, url, **options):
        return self.page.evaluate(_FETCH, [url, options])

    def silence(self, origin, by="other site", **options):
        now = datetime.now(UTC)
        body = (
            f'{{"matchers": [{{"name": "team", "value": "nobody", "isRegex": false}}], "createdBy": "{by}", '
            f'"comment": "-", "startsAt": "{now.isoformat()}", "endsAt": "{(now + timedelta(hours=1)).isoformat()}"}}'
        )
        headers = {"Content-Type": "application/json"}
        return self.fetch(f"{origin}/api/v2/silences", method="POST", body=body, headers=headers, **options)


@contextlib.contextmanager
def other_site():
    # Newer Chromiums ask the user before a page reaches loopback. Other browsers do not.
    flags = ["--host-resolver-rules=MAP *.test 127.0.0.1", "--disable-features=LocalNetworkAccessChecks"]
    with (
        ThreadingHTTPServer(("127.0.0.1", 0), _Blank) as server,
        running_browser(*flags, "--no-proxy-server") as browser,
    ):
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield Site(browser.new_page(), server.server_port)
        finally:
            server.shutdown()


def assert_closed(site, name, port, address="127.0.0.1"):
    """Of Prometheus or Alertmanager: the page gets nothing, and the server's own status shows that it did nothing."""
    on_loopback = address == "127.0.0.1"

    def refused(origin, **options):
        for url in (origin + path for path in _READS[name]):
            assert site.fetch(url) in {None, *_REFUSALS}, url
            with site.page.expect_request(url) as sent:
                seen = site.fetch(url, **options)
            # Off loopback, a browser does not mark a plain GET as another site's. It must then drop the answer.
            assert (seen is None and not on_loopback) or sent.value.response().status in _REFUSALS, url
        assert site.silence(origin) in {None, *_REFUSALS}
        with site.page.expect_response(f"{origin}/api/v2/silences") as answer:
            site.silence(origin, **options)
        assert answer.value.status in _REFUSALS

    for host in ("127.0.0.1", FOREIGN_NAME):
        site.open(host)
        refused(f"http://{address}:{port}", mode="no-cors")
    if on_loopback:
        site.open_as(f"http://{FOREIGN_NAME}:{port}")
        refused(f"http://{FOREIGN_NAME}:{port}")
