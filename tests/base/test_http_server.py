"""The limits and the guard, on real sockets."""

import asyncio
import contextlib
import gzip
import logging
import weakref

import pytest
from aiohttp import web

from airvane.base import connections, http_server
from airvane.base.http_server import read_body
from airvane.base.throttle import LogThrottle
from tests.support.http_server import client_of, port_of

MIB = 1024 * 1024
GET = b"GET / HTTP/1.1\r\nHost: localhost\r\n\r\n"
BROWSER = {"User-Agent": "Mozilla/5.0", "Accept-Language": "en"}


class Server:
    def __init__(self):
        self.entered, self.may_finish = asyncio.Queue(), asyncio.Event()
        self.application = web.Application()
        self.application.router.add_route("*", "/{what:.*}", self._answer)

    async def _answer(self, request):
        body = await read_body(request, 2 * MIB)
        self.entered.put_nowait(request)
        if request.path == "/work":
            await self.may_finish.wait()
        if request.path == "/fail":
            raise RuntimeError
        return web.Response(body=bytes(32 * MIB) if request.path == "/large" else str(len(body)).encode())


@pytest.fixture
def server(monkeypatch):
    monkeypatch.setattr(http_server, "_throttle", LogThrottle())
    monkeypatch.setattr(http_server, "MOST_BODY_BYTES", 3 * MIB)
    monkeypatch.setattr(connections, "MOST_CONNECTIONS", 4)
    return Server()


@pytest.fixture
async def connect():
    writers = []

    async def connect(port, sent=b""):
        reader, writer = await asyncio.open_connection("127.0.0.1", port)
        writers.append(writer)
        writer.write(sent)
        return reader

    yield connect
    for writer in writers:
        writer.transport.abort()


def post(body, missing=0, path="/", encoding="identity"):
    head = f"POST {path} HTTP/1.1\r\nHost: localhost\r\nContent-Encoding: {encoding}\r\n"
    return f"{head}Content-Length: {len(body) + missing}\r\n\r\n".encode() + body


async def status(reader):
    return int((await asyncio.wait_for(reader.readline(), 30)).split()[1])


async def rest(reader):
    """What comes until the server closes the connection."""
    with contextlib.suppress(ConnectionError):
        return await asyncio.wait_for(reader.read(), 30)
    return b""


@pytest.mark.parametrize("sent", [b"", GET, GET[:-4], post(b"x", missing=1)], ids=["silent", "kept", "head", "body"])
async def test_stalled_connections_give_way_to_a_new_one(server, connect, caplog, sent):
    async with port_of(server.application) as port:
        stalled = [await connect(port, sent) for _ in range(8)]

        assert await status(await connect(port, GET)) == 200
        await rest(stalled[0])
        assert len(caplog.records) == 1


async def test_a_trickle_keeps_no_room(server, connect):
    async def trickle(port):
        _, writer = await asyncio.open_connection("127.0.0.1", port)
        with contextlib.closing(writer):
            writer.write(post(b"", missing=MIB))
            while not writer.is_closing():
                writer.write(b"x")
                await asyncio.sleep(0.05)

    async with port_of(server.application) as port:
        trickles = [asyncio.create_task(trickle(port)) for _ in range(8)]
        await asyncio.sleep(0.1)

        assert await status(await connect(port, GET)) == 200
    await asyncio.gather(*trickles)


async def test_a_refused_request_leaves_nothing_on_its_open_connection(connect):
    watched, application = [], web.Application()

    async def refuse(_request):
        body = set()
        watched.append(weakref.ref(body))
        raise web.HTTPBadRequest

    application.router.add_get("/", refuse)
    async with port_of(application) as port:
        assert await status(await connect(port, GET)) == 400
        assert watched[0]() is None


async def test_requests_at_work_are_never_closed_for_room(server, connect, monkeypatch):
    monkeypatch.setattr(connections, "STALLED_SECONDS", 2)
    async with port_of(server.application) as port:
        working = [await connect(port, post(b"", path="/work")) for _ in range(12)]
        await asyncio.sleep(2.2)
        assert server.entered.qsize() <= 5
        monkeypatch.setattr(connections, "STALLED_SECONDS", 0.5)
        server.may_finish.set()

        assert [await status(reader) for reader in working] == [200] * 12


@pytest.mark.parametrize("sent", [b"", GET, GET[:-4]], ids=["silent", "kept", "head"])
async def test_an_idle_connection_is_closed_in_time(server, connect, monkeypatch, sent):
    monkeypatch.setattr(connections, "IDLE_SECONDS", 0.2)
    async with port_of(server.application) as port:
        reader = await connect(port, sent)
        await rest(reader)
        assert reader.at_eof() or reader.exception()


async def test_an_answer_that_is_not_read_is_given_up(server, connect, monkeypatch):
    monkeypatch.setattr(connections, "IDLE_SECONDS", 0.5)
    async with port_of(server.application) as port:
        reader = await connect(port, post(b"", path="/large"))
        await server.entered.get()
        await asyncio.sleep(0.6)

        assert len(await rest(reader)) < 32 * MIB


async def test_a_request_that_never_ends_is_given_up(server, connect, monkeypatch):
    monkeypatch.setattr(connections, "REQUEST_SECONDS", 0.1)
    async with port_of(server.application) as port:
        assert await rest(await connect(port, post(b"", path="/work"))) == b""
        server.may_finish.set()


async def test_a_body_that_stalls_is_answered_408(server, connect, monkeypatch):
    monkeypatch.setattr(http_server, "BODY_SECONDS", 0.1)
    async with port_of(server.application) as port:
        assert await status(await connect(port, post(b"x", missing=1))) == 408


async def test_endless_headers_are_cut_off(server, connect):
    headers = b"".join(b"X-%d: %s\r\n" % (number, b"x" * 8000) for number in range(30))
    async with port_of(server.application) as port:
        assert await rest(await connect(port, GET[:-2] + headers + b"\r\n")) == b""


async def test_stalled_gzip_holds_only_what_was_sent(server, connect):
    squeezed = gzip.compress(bytes(2 * MIB))
    async with port_of(server.application) as port:
        stalled = [await connect(port, post(squeezed[:-4], missing=4, encoding="gzip")) for _ in range(3)]

        assert await status(await connect(port, post(squeezed, encoding="gzip"))) == 200
        held = server.entered.get_nowait().transport.get_protocol().all.open
        assert sorted(each.body_bytes for each in held) == [0, *[len(squeezed) - 4] * len(stalled)]


async def test_a_stalled_body_gives_way_to_a_large_one(server, connect, monkeypatch):
    async with port_of(server.application) as port:
        stalled = await connect(port, post(bytes(2 * MIB - 1), missing=1))
        assert await status(await connect(port, GET)) == 200
        held = server.entered.get_nowait().transport.get_protocol().all.open
        while max(each.body_bytes for each in held) < 2 * MIB - 1:  # noqa: ASYNC110
            await asyncio.sleep(0.01)
        monkeypatch.setattr(connections, "STALLED_SECONDS", 0)

        assert await status(await connect(port, post(bytes(2 * MIB)))) == 200
        assert await rest(stalled) == b""


async def test_when_bodies_at_work_fill_the_room_a_large_one_must_come_again_and_a_small_one_passes(server):
    async with client_of(server.application) as client:
        working = [asyncio.create_task(client.post("/work", data=bytes(MIB))) for _ in range(3)]
        for _ in working:
            await server.entered.get()

        async with client.post("/", data=gzip.compress(bytes(MIB)), headers={"Content-Encoding": "gzip"}) as refused:
            assert (refused.status, refused.headers["Retry-After"]) == (503, "1")
        assert (await client.post("/", data=bytes(1000))).ok
        server.may_finish.set()
        assert all(answer.ok for answer in await asyncio.gather(*working))
        assert await (await client.post("/", data=bytes(MIB))).text() == str(MIB)


async def test_each_kind_of_fault_is_logged_once(server, connect, caplog, monkeypatch):
    monkeypatch.setattr(connections, "MOST_CONNECTIONS", 100)
    foreign = GET[:-2] + b"Origin: http://other.example\r\n\r\n"
    async with port_of(server.application) as port:
        for _ in range(10):
            assert await status(await connect(port, post(b"", path="/fail"))) == 500
            assert await status(await connect(port, GET[:-2] + b"no header\r\n\r\n")) == 400
            assert await status(await connect(port, foreign)) == 403

    assert [record.levelno for record in caplog.records] == [logging.ERROR, logging.ERROR, logging.WARNING]


def test_the_throttle_speaks_again_after_ten_minutes():
    moments = iter([0, 599, 599, 600])
    throttle = LogThrottle(lambda: next(moments))

    assert [throttle.allows(kind) for kind in "aaba"] == [True, False, True, True]


@pytest.mark.parametrize(
    ("method", "headers", "is_answered"),
    [
        ("GET", {"Host": "bridge.corp.example:9102", "User-Agent": "Prometheus/3.5.0"}, True),
        ("POST", {"Host": "bridge.corp.example", "User-Agent": "Alertmanager/0.35.0"}, True),
        ("GET", BROWSER | {"Host": "[::1]:9103"}, True),
        ("GET", BROWSER | {"Host": "10.0.0.7:9103"}, True),
        ("GET", BROWSER | {"Host": "viewer:9103"}, True),
        ("GET", BROWSER | {"Host": "OPS.example.com:443"}, True),
        ("POST", BROWSER | {"Host": "10.0.0.7:9103", "Origin": "http://10.0.0.7:9103"}, True),
        ("POST", BROWSER | {"Host": "viewer:9103", "Origin": "https://ops.example.com"}, True),
        ("POST", BROWSER | {"Host": "10.0.0.7:9103", "Origin": "http://10.0.0.7:8080"}, False),
        ("POST", BROWSER | {"Host": "0.0.0.0:9103", "Origin": "null"}, False),
        ("GET", BROWSER | {"Host": "other.example:9103"}, False),
        ("GET", BROWSER | {"Host": "127.0.0.1.other.example"}, False),
        ("GET", BROWSER | {"Host": "ops.example.com.other.example"}, False),
        ("GET", BROWSER | {"Host": "other.example", "X-Forwarded-Host": "ops.example.com"}, False),
        ("GET", {"Host": "other.example", "User-Agent": "Prometheus/3.5.0", "Accept-Language": ""}, False),
        ("GET", BROWSER | {"Host": "[oops"}, False),
        ("GET", BROWSER | {"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": "document"}, True),
        ("POST", BROWSER | {"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": "document"}, False),
        ("GET", BROWSER | {"Sec-Fetch-Site": "same-site", "Sec-Fetch-Dest": "iframe"}, False),
    ],
)
async def test_who_is_answered(server, method, headers, is_answered):
    async with client_of(server.application, ["https://ops.example.com/airvane"]) as client:
        answer = await client.request(method, "/", headers=headers)

    assert (answer.status, server.entered.qsize()) == ((200, 1) if is_answered else (403, 0))
