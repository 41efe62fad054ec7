"""A loopback HTTP server whose answers a test chooses, and a sink worker to run against it."""

import json
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from airvane.export.events.rejects import Rejects
from airvane.export.events.sink_worker import SinkWorker
from tests.export.events.samples import EventPipeline
from tests.support.waiting import until


@contextmanager
def serving(answer, tls=None):
    """Yields its url. `answer(request, body)` gives a status, headers and a body."""

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            status, headers, body = answer(self, self.rfile.read(int(self.headers.get("Content-Length", 0))))
            self.send_response(status)
            for name, value in {**headers, "Content-Length": len(body)}.items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(body)

        do_PUT = do_GET = do_POST  # noqa: N815

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        if tls:
            server.socket = tls.wrap_socket(server.socket, server_side=True)
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        try:
            yield f"http{'s' if tls else ''}://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()


class Route:
    def __init__(self, folder, destination, events, **options):
        self._folder = folder
        self._pipeline = EventPipeline(folder, [destination], **options).receive(*events)
        settings = self._pipeline.settings
        self.worker = SinkWorker(settings.destinations[0], settings, self._pipeline.queue, Rejects(folder), None)

    def __enter__(self):
        self.worker.start()
        return self

    def __exit__(self, *_):
        self.worker.stop()
        self.worker.join()
        self._pipeline.queue.database.close()

    @property
    def tally(self):
        return self._pipeline.queue.tallies[self.worker.name]

    def drained(self, timeout=60):
        until(lambda: not self.tally.events, "the queue to empty", timeout, interval=0.02)
        return self.tally

    def failing(self):
        until(lambda: self.worker.is_failing, "the destination to fail", interval=0.02)
        return self.tally

    def rejects(self):
        records = map(json.loads, (self._folder / "rejected.jsonl").read_bytes().splitlines())
        return {record["document"]["task_id"]: record["reason"] for record in records}
