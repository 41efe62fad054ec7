"""The logins of `remote_write`, as the real Prometheus sends them."""

import base64
import os
import ssl
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
import requests
import trustme

from airvane.settings import SettingsError, parse_settings
from tests.support.newer_programs import RELEASES, program
from tests.support.stack import running_stack
from tests.support.waiting import until

PASSWORD = "pa$$ \"word' é"


@pytest.mark.parametrize("release", RELEASES)
def test_each_store_gets_its_login_over_tls_and_nobody_else_can_read_it(tmp_path, release):
    tenant = "data" if release == "forky" else None
    env = os.environ | {"PATH": f"{program('prometheus', release).parent}{os.pathsep}{os.environ['PATH']}"}
    authority, context, received = trustme.CA(), ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER), {}
    authority.issue_cert("127.0.0.1").configure_cert(context)
    authority.cert_pem.write_to_path(tmp_path / "ca.pem")
    (tmp_path / "password").write_text(PASSWORD, encoding="utf-8")

    class Store(BaseHTTPRequestHandler):
        def do_POST(self):
            self.rfile.read(int(self.headers["Content-Length"]))
            received[self.path] = self.headers
            self.send_response(204)
            self.end_headers()

    with ThreadingHTTPServer(("127.0.0.1", 0), Store) as server:
        server.socket = context.wrap_socket(server.socket, server_side=True)
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        base = f"https://127.0.0.1:{server.server_port}"
        settings = f"""remote_write:
          - {{url: "{base}/basic", username: airvane, password: "${{file:password}}", ca_file: ca.pem}}
          - {{url: "{base}/bearer", token: the-token, tenant: {tenant or "null"}, ca_file: ca.pem}}
        """
        with running_stack(tmp_path, settings, env=env) as stack:
            until(lambda: len(received) == 2, "a write to each store", timeout=120)
            status_page = requests.get(f"{stack.url('prometheus')}/api/v1/status/config", timeout=30).text
        server.shutdown()

    assert received["/basic"]["Authorization"] == f"Basic {base64.b64encode(f'airvane:{PASSWORD}'.encode()).decode()}"
    assert (received["/bearer"]["Authorization"], received["/bearer"]["X-Scope-OrgID"]) == ("Bearer the-token", tenant)
    assert "/bearer" in status_page
    assert "the-token" not in status_page + stack.output()
    holders = [path for path in stack.state_dir.rglob("*") if path.is_file() and b"the-token" in path.read_bytes()]
    assert {path.name: path.stat().st_mode & 0o777 for path in holders} == {
        "prometheus.yml": 0o600,
        "airvane.yml": 0o600,
    }


@pytest.mark.parametrize(
    ("store", "problem"),
    [
        ("url: 'http://store:8428/'", "needs the path that takes writes"),
        ("url: 'http://me:pw@store/push'", "cannot hold a login"),
        ("url: 'http://store/push', username: me", "give both"),
        ("url: 'http://store/push', username: me, password: pw, token: t", "not both"),
    ],
)
def test_a_store_that_could_never_be_written_to_is_refused(store, problem):
    with pytest.raises(SettingsError, match=problem):
        parse_settings(f"remote_write: [{{{store}}}]")
