"""Each way in which a server can fail to answer."""

import asyncio
import ssl

import aiohttp
import pytest
import trustme
from aiohttp import web
from aiohttp.test_utils import RawTestServer

from airvane.clients.prometheus import Prometheus
from airvane.clients.server import NoAnswer
from tests.tools.doctor.visits import nowhere


def answering(**response):
    async def answer(_request):
        return web.Response(**response)

    return answer


async def hang(_request):
    await asyncio.Event().wait()


async def hang_up(request):
    request.transport.close()
    return web.Response()


async def complaint(url, seconds=60):
    async with aiohttp.ClientSession(timeout=aiohttp.ClientTimeout(total=seconds)) as session:
        with pytest.raises(NoAnswer) as raised:
            await Prometheus(session, url).runtime()
    return str(raised.value).removeprefix(f"{url} ")


@pytest.mark.parametrize(
    ("handler", "said"),
    [
        (answering(status=401), "answers /api/v1/status/runtimeinfo with HTTP 401 Unauthorized."),
        (answering(status=302, headers={"Location": "/sign-in"}), "answers /api/v1/status/runtimeinfo with HTTP 302"),
        (answering(status=502), "does not answer."),
        (answering(text="<html>"), "answers, but not as Prometheus does"),
        (answering(text="{}"), "answers, but not as Prometheus does"),
        (hang_up, "answers, but not as Prometheus does"),
        (hang, "does not answer in time."),
    ],
)
async def test_a_wrong_answer_is_named(handler, said):
    async with RawTestServer(handler) as server:
        url = f"http://127.0.0.1:{server.port}"
        assert (await complaint(url, 0.1 if handler is hang else 60)).startswith(said)


@pytest.mark.parametrize("speaks_tls", [True, False])
async def test_https_that_fails_is_named(speaks_tls):
    tls = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    trustme.CA().issue_cert("127.0.0.1").configure_cert(tls)
    server = RawTestServer(answering())
    await server.start_server(ssl=tls if speaks_tls else None)
    try:
        said = await complaint(f"https://127.0.0.1:{server.port}")
    finally:
        await server.close()

    assert said == "has a certificate that is not trusted, or does not speak https."


async def test_the_first_address_that_answers_is_taken_or_else_the_last():
    async with RawTestServer(answering()) as server, aiohttp.ClientSession() as session:
        live, dead, other = f"http://127.0.0.1:{server.port}", nowhere(), nowhere()
        for urls, taken in (([live, dead], live), ([dead, live], live), ([dead, other], other)):
            assert (await Prometheus.first_answering(session, urls)).url == taken
