"""Senders that stall, against the real gRPC server."""

import asyncio
from contextlib import AsyncExitStack

import grpc
import pytest

from airvane.base import connections
from airvane.ingest.otlp import grpc_server as otlp_grpc
from tests.ingest.otlp.exports import counter, request
from tests.support.core import SimulatedBridge
from tests.support.ports import free_port

EXPORT = "/opentelemetry.proto.collector.metrics.v1.MetricsService/Export"


@pytest.fixture
async def stack():
    async with AsyncExitStack() as stack:
        yield stack


async def started(stack):
    port = free_port()
    bridge = SimulatedBridge(f"listen: {{otlp_grpc: {port}}}")
    await bridge.core.otlp.serve_grpc(stack)
    return bridge, port


async def test_requests_that_stall_are_ended_and_counted_and_leave_room(stack, monkeypatch):
    monkeypatch.setattr(otlp_grpc, "_READ_SECONDS", 2)
    bridge, port = await started(stack)
    channel = await stack.enter_async_context(grpc.aio.insecure_channel(f"127.0.0.1:{port}"))

    stalled = [channel.stream_unary(EXPORT)(timeout=60) for _ in range(10)]

    assert [await call.code() for call in stalled] == [grpc.StatusCode.UNAVAILABLE] * 10
    assert bridge.scrape().dropped() == {"busy": 10}
    body = request(counter("ti.start", 1, dag_id="etl", task_id="load")).SerializeToString()
    assert await channel.unary_unary(EXPORT)(body, timeout=60) == b""


async def test_only_so_many_bodies_are_held_at_once(stack):
    held, may_finish, port = asyncio.Queue(), asyncio.Event(), free_port()

    async def receive(_authorization, read):
        held.put_nowait(await read())
        await may_finish.wait()
        return b"done"

    await otlp_grpc.serve(otlp_grpc.Address("127.0.0.1", port), otlp_grpc.MOST_BODY_BYTES // 2, receive, stack)
    channel = await stack.enter_async_context(grpc.aio.insecure_channel(f"127.0.0.1:{port}"))
    calls = [channel.unary_unary(EXPORT)(bytes(2_000_000), timeout=60) for _ in range(6)]
    for _ in range(2):
        await held.get()
    await asyncio.sleep(0.3)

    assert held.empty()
    may_finish.set()
    assert [await call for call in calls] == [b"done"] * 6


async def test_connections_are_capped_and_silent_ones_are_closed(stack, monkeypatch):
    monkeypatch.setattr(connections, "MOST_CONNECTIONS", 2)
    monkeypatch.setattr(otlp_grpc, "_READ_SECONDS", 2)
    _, port = await started(stack)
    greetings, readers = [], []
    for _ in range(4):
        reader, writer = await asyncio.open_connection("127.0.0.1", port)
        stack.callback(writer.close)
        greetings.append(bool(await reader.read(1)))
        readers.append(reader)

    assert greetings == [True, True, False, False]
    await asyncio.wait_for(readers[0].read(), 30)
