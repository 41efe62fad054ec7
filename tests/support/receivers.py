"""Servers on loopback that take pages, and keep them for a test to read."""

import email
import email.policy
import json
import threading
import time
from contextlib import contextmanager
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from aiosmtpd.controller import Controller

from tests.support.ports import free_port
from tests.support.waiting import until


@dataclass
class Webhook:
    url: str
    status: int = 200
    # The body, the headers and the time of each request, in the order of arrival.
    pages: list = field(default_factory=list)
    headers: list = field(default_factory=list)
    times: list = field(default_factory=list)

    def alerts(self, alertname=None, status="firing", **labels):
        """Each time that Alertmanager sent such an alert."""
        wanted = labels | ({"alertname": alertname} if alertname else {})
        return [
            alert
            for page in list(self.pages)
            for alert in page["alerts"]
            if alert["status"] == status and wanted.items() <= alert["labels"].items()
        ]

    def wait_for(self, alertname, status="firing", timeout=90, **labels):
        return until(lambda: self.alerts(alertname, status, **labels), f"{alertname} {status} {labels}", timeout)[0]


@contextmanager
def webhook_receiver(status=200, *, decode=json.loads, answer=b"ok", delay=0):
    """Answers as Slack does, which suits a webhook, PagerDuty and Teams too."""
    arriving = threading.Lock()

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            body = decode(self.rfile.read(int(self.headers["Content-Length"])))
            with arriving:
                webhook.times.append(time.time())
                webhook.headers.append(dict(self.headers))
                webhook.pages.append(body)
            time.sleep(delay)
            self.send_response(webhook.status)
            self.send_header("Content-Length", str(len(answer)))
            self.end_headers()
            self.wfile.write(answer)

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        webhook = Webhook(f"http://127.0.0.1:{server.server_port}/", status)
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        try:
            yield webhook
        finally:
            server.shutdown()


@dataclass
class Mailbox:
    address: str
    messages: list = field(default_factory=list)
    recipients: list = field(default_factory=list)
    greetings: list = field(default_factory=list)

    async def handle_DATA(self, _server, session, envelope):  # noqa: N802 - aiosmtpd's name
        self.greetings.append(session.host_name)
        self.recipients.append(envelope.rcpt_tos)
        self.messages.append(email.message_from_bytes(envelope.content, policy=email.policy.default))
        return "250 OK"


@contextmanager
def smtp_receiver(**options):
    port = free_port()
    mailbox = Mailbox(f"127.0.0.1:{port}")
    server = Controller(mailbox, hostname="127.0.0.1", port=port, ready_timeout=60, **options)
    server.start()
    try:
        yield mailbox
    finally:
        server.stop()
