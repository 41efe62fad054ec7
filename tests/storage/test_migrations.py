"""What is particular to one migration. test_stored_state.py has what holds for every format."""

import sqlite3
import tarfile
from contextlib import closing

import pytest

from tests.storage.stored_state import FOLDER, two_deployments

REOPENED_AT = 1000


@pytest.fixture
def folder(tmp_path):
    with tarfile.open(FOLDER / "format-1.tar.xz") as archive:
        archive.extractall(tmp_path / "state")
    return tmp_path / "state"


def replace_in_records(folder, old, new):
    with closing(sqlite3.connect(folder / "ledger.sqlite")) as database, database:
        database.execute("UPDATE records SET json = CAST(replace(json, ?, ?) AS BLOB)", (old, new))


async def test_a_secret_that_format_1_kept_in_an_error_goes(folder):
    replace_in_records(folder, "KeyError: 'sku'", "Error: mysqldump -pTr0ub4dor shop")

    async with two_deployments(folder, REOPENED_AT) as (_, bridge):
        (task_failure,) = bridge.series("airflow_task_failing_since_timestamp_seconds", dag_id="stock")

        assert task_failure["error"].startswith("Error: mysqldump")
        assert "Tr0ub4dor" not in bridge.scrape().text


async def test_a_record_that_cannot_be_read_is_a_loss_and_stops_no_other(folder):
    replace_in_records(folder, '"waves"', '"wives"')

    async with two_deployments(folder, REOPENED_AT) as (_, bridge):
        assert bridge.series("airvane_state_lost_seconds", part="records")
        assert bridge.failing().keys() >= {"ledger", "orders"}
