import pytest
from aiohttp import web
from aiohttp.test_utils import TestClient, TestServer

from airvane.export.incident_list import incident_list_routes
from tests.detectors.airflow import run_end
from tests.support.core import SimulatedBridge
from tests.support.pager import Pager


@pytest.fixture
async def client():
    pager = Pager(SimulatedBridge())
    for state, dags in (("failed", ["first"]), ("success", ["first"]), ("failed", "abcde")):
        pager.bridge.send(*(run_end(state, dag) for dag in dags))
        pager.wait(20)
    application = web.Application()
    application.add_routes(incident_list_routes(pager.bridge.core.detectors.incidents))
    async with TestClient(TestServer(application)) as client:
        yield client
    pager.bridge.close()


async def ask(client, **parameters):
    return await (await client.get("/api/v1/incidents", params=parameters)).json()


async def test_the_pages_give_each_incident_once_and_the_newest_first(client):
    pages = [await ask(client, limit=2)]
    while pages[-1]["next_cursor"]:
        pages.append(await ask(client, limit=2, cursor=pages[-1]["next_cursor"]))

    assert [[each["dag_id"] for each in page["incidents"]] for page in pages] == [
        ["e", "d"],
        ["c", "b"],
        ["a", "first"],
    ]


async def test_one_that_has_ended_says_why(client):
    (ended,) = (await ask(client, state="ended", alert="AirflowDagFailed"))["incidents"]

    assert ended.items() >= {"dag_id": "first", "recovered": True, "opened_at": "2027-01-15T08:00:01Z"}.items()
    assert ended["reason"].startswith("A run has succeeded.")


async def test_a_bad_parameter_is_named(client):
    assert await ask(client, cursor="x") == {"error": "cursor must be the next_cursor of an earlier page, and not 'x'."}
