import re

import pytest

from airvane.base.errors import UserError
from airvane.export.events.lookup import Lookup
from airvane.export.events.lookup_files import BadLookup, read_rows
from tests.export.events.samples import EventPipeline, run

CLEAN = 'dag_id,team,Cost Centre\nfinance_*,"Müller, Anna",0042\n*,no,\n'
YAML = 'finance_*: {team: "Müller, Anna", Cost Centre: 0042}\n"*":\n  team: no\n  cost_centre:\n'


def lookup(tmp_path, content, name="dags.csv", encoding=None):
    (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return Lookup(read_rows(tmp_path / name, encoding))


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("clean.csv", CLEAN),
        ("excel.csv", CLEAN.replace("\n", "\r\n").encode("utf-8-sig")),
        ("old-mac.csv", CLEAN.replace("\n", "\r")),
        ("german.csv", "sep=;\ndag_id;team;Cost Centre\nfinance_*;Müller, Anna;0042\n*;no;\n"),
        ("unicode.txt", "dag_id\tteam\tCost Centre\r\nfinance_*\tMüller, Anna\t0042\r\n*\tno\t\r\n".encode("utf-16")),
        ("titled.csv", f"Owners of DAGs,,\n,,\n{CLEAN},,\n\n"),
        ("padded.csv", ',Cost centre, DAG ID ,Team,\n,0042, finance_*\u00a0, "Müller, Anna",\n,,*,no\n'),
        ("joined.csv", CLEAN.replace("*,no", "# the rest\ndag_id,team,Cost Centre\n*,no")),
        ("mapping.yml", YAML),
        ("windows.YAML", YAML.replace("\n", "\r\n").encode("utf-16")),
        ("list.yml", '- {match: finance_*, team: "Müller, Anna", cost_centre: 0042}\n- {dag_id: "*", team: no}\n'),
        ("merged.yml", 'x: &a {team: a, cost_centre: 0042}\nfin*: {<<: *a, team: "Müller, Anna"}\n"*": {team: no}\n'),
    ],
)
def test_every_way_of_saving_gives_the_same_fields(tmp_path, name, content):
    table = lookup(tmp_path, content, name)
    assert table.fields("prod", "finance_daily") == {"team": "Müller, Anna", "cost_centre": "0042"}
    assert table.fields("prod", "other") == {"team": "no"}


def test_a_code_page_is_read_once_it_is_named(tmp_path):
    assert lookup(tmp_path, CLEAN.encode("cp1252"), encoding="cp1252").fields("", "finance_")["team"] == "Müller, Anna"


def test_a_column_with_a_built_in_name_stands_beside_that_field(tmp_path):
    assert lookup(tmp_path, "dag_id,Owner\netl,Anna\n").fields("", "etl") == {"lookup_owner": "Anna"}


def test_each_field_comes_from_the_first_row_that_gives_it(tmp_path):
    table = lookup(tmp_path, "dag,deployment,a,b,c\n*_eu,test,0,0,0\n*_eu,,1,,\nsales_eu,,2,2,\ns?les*,,3,3,3\n")
    assert table.fields("prod", "sales_eu") == {"a": "1", "b": "2", "c": "3"}
    assert table.fields("test", "sales_eu") == {"a": "0", "b": "0", "c": "0"}
    assert table.fields("prod", "Sales") == {}


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.csv", CLEAN.encode("cp1252"), "line 2 is not utf-8 text. Save it as CSV UTF-8"),
        ("a.csv", b"PK\x03\x04", "it is a workbook"),
        ("a.csv", "", "it is empty"),
        ("a.csv", "etl,finance\n", "no row names the columns"),
        ("a.csv", "dag_id,team\netl,Müller, Anna\n", "line 2: 'Anna' is in a column with no name"),
        ("a.csv", 'dag_id,team\netl,"finance\nsales,shop\n', "quote"),
        ("a.csv", "dag_id,team\n,finance\n", "line 2 has no DAG pattern"),
        ("a.csv", "dag_id,team,Team\netl,a,b\n", "line 2: 'Team' is given twice"),
        ("a.yml", "*: {team: a}\n", "Put a pattern that starts with `*` in quotes"),
        ("a.yml", "etl:\n  team:a\n", "line 2: expected `field: value` pairs"),
        ("a.yml", "etl: {team: [a, b]}\n", "line 1: expected one value"),
    ],
)
def test_what_cannot_be_read_is_named(tmp_path, name, content, message):
    with pytest.raises(BadLookup, match=re.escape(message)):
        lookup(tmp_path, content, name)


def test_an_edit_is_followed_and_a_bad_one_changes_nothing_even_over_a_restart(tmp_path, caplog):
    path = tmp_path / "dags.csv"
    path.write_text("dag_id,team\netl,one\n")
    pipeline = EventPipeline(tmp_path, lookup=str(path))
    pipeline.receive(run(run_id="1"))
    path.write_text("dag_id,team\netl,second\n")
    pipeline.receive(run(run_id="2"))
    path.write_text("dag_id,team\n,three\n")
    pipeline.receive(run(run_id="3"))
    assert "line 2 has no DAG pattern" in caplog.text
    path.unlink()
    pipeline.configure(lookup=str(path))
    pipeline.receive(run(run_id="4"))
    assert pipeline.lookup.problem
    path.write_text("dag_id,team\netl,five\n")
    pipeline.receive(run(run_id="5"))
    assert [each["team"] for each in pipeline.take()] == ["one", "second", "second", "second", "five"]
    assert pipeline.lookup.problem is None


def test_a_file_that_was_never_read_stops_the_start(tmp_path):
    with pytest.raises(UserError, match=r"cannot read the lookup file .*typo\.csv: No such file"):
        EventPipeline(tmp_path, lookup=str(tmp_path / "typo.csv"))
