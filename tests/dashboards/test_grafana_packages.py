"""The dashboards against the code that Grafana publishes: its types, and its transformations."""

import copy
import json
import re
import shutil
import subprocess
import time
from pathlib import Path
from urllib.parse import parse_qs, urlsplit

import msgspec
import pytest

from airvane.clients.prometheus import Series, number
from airvane.model.links import AirflowLinks
from airvane.viewer.contents import table_contents
from airvane.viewer.model import Dashboard, TablePanel
from airvane.viewer.selection import select
from tests.dashboards.shipped import DASHBOARDS, PANELS
from tests.support.needs import cannot_run
from tests.support.prometheus import running_prometheus
from tests.viewer.made_up import AIRFLOW_URL, AWKWARD_IDS, bad_morning, plausible_ids

pytestmark = pytest.mark.slow

AIRFLOW_2, RUN, POOL = (
    AirflowLinks(AIRFLOW_URL, is_airflow_2=True),
    ("etl", "scheduled__2030-01-31T08:00:00+00:00"),
    "R&D+ 5%",
)
WHOLE = ["with everything", "with only the preset"]
PLUGINS = {"stat": "Stat", "timeseries": "TimeSeries", "table": "Table", "bargauge": "BarGauge"}
CUSTOM = {"timeseries": "schema.GraphFieldConfig", "table": "schema.TableFieldOptions"}
# Grafana fills in what is left out, and JSON spells an enum as its value.
AS_JSON = """
type AsJson<T> = unknown extends T ? unknown
  : T extends string ? `${T}`
  : T extends (infer Item)[] ? AsJson<Item>[]
  : T extends object ? { [Key in keyof T]?: AsJson<T[Key]> }
  : T;
"""


@pytest.fixture(scope="module")
def packages(tmp_path_factory):
    if not shutil.which("npm"):
        cannot_run("npm is not on PATH, so the dashboards were not checked against Grafana's packages")
    folder = shutil.copytree(Path(__file__).with_name("grafana"), tmp_path_factory.mktemp("npm"), dirs_exist_ok=True)
    subprocess.run(["npm", "install", "--no-package-lock", "--ignore-scripts", "--no-audit"], cwd=folder, check=True)
    return folder


def typed_parts(dashboard):
    # These keys belong to the Prometheus data source, which publishes no type for them.
    marks = [
        {key: value for key, value in mark.items() if key not in {"expr", "step", "titleFormat", "useValueForTime"}}
        for mark in dashboard["annotations"]["list"]
    ]
    yield "schema.Dashboard", {**dashboard, "panels": [], "annotations": {"list": marks}}
    for panel in dashboard["panels"]:
        yield "schema.RowPanel" if panel["type"] == "row" else "schema.Panel", panel
        if panel["type"] != "row":
            yield f"{panel['type']}.Options", panel["options"]
        if custom := CUSTOM.get(panel["type"]):
            yield custom, panel["fieldConfig"]["defaults"]["custom"]
        for override in panel.get("fieldConfig", {}).get("overrides", []):
            for change in override["properties"]:
                group, _, key = change["id"].rpartition(".")
                yield custom if group else "schema.FieldConfig", {key: change["value"]}


def type_errors(packages, schema, dashboards):
    source = [f'import type * as schema from "{schema}";', AS_JSON]
    source += [
        f'import type * as {kind} from "{schema}/dist/esm/raw/composable/{kind}/panelcfg/x/{name}PanelCfg_types.gen";'
        for kind, name in PLUGINS.items()
    ]
    source += [
        f"({json.dumps(part)}) satisfies AsJson<{kind}>;" for board in dashboards for kind, part in typed_parts(board)
    ]
    (packages / "check.ts").write_text("\n".join(source), encoding="utf-8")
    options = {
        "strict": True,
        "noEmit": True,
        "skipLibCheck": True,
        "types": [],
        "target": "es2022",
        "moduleResolution": "bundler",
        # The oldest exports its panels' types under no name that an import can use.
        "resolvePackageJsonExports": schema != "oldest-schema",
    }
    (packages / "tsconfig.json").write_text(json.dumps({"compilerOptions": options, "files": ["check.ts"]}))
    compiler = subprocess.run(["node_modules/.bin/tsc"], cwd=packages, capture_output=True, text=True, check=False)
    return compiler.stdout + compiler.stderr


@pytest.mark.parametrize("schema", ["oldest-schema", "newest-schema"])
def test_the_json_fits_grafanas_types(packages, schema):
    assert type_errors(packages, schema, DASHBOARDS.values()) == ""


@pytest.mark.parametrize("schema", ["oldest-schema", "newest-schema"])
def test_the_type_check_catches_a_misspelt_value_and_a_misspelt_key(packages, schema):
    faulty = copy.deepcopy(DASHBOARDS["overview"])
    by_type = {panel["type"]: panel for panel in faulty["panels"]}
    by_type["stat"]["options"]["colorMode"] = "backgrund"
    by_type["timeseries"]["fieldConfig"]["defaults"]["custom"]["fillOpacty"] = 1

    errors = type_errors(packages, schema, [faulty])

    assert "backgrund" in errors
    assert "fillOpacty" in errors


def frame(answer, value_name):
    """As Grafana's Prometheus data source makes one for a query in table format, even one with no result."""
    labels = sorted({label for series in answer for label in series.metric})
    return {
        "refId": value_name,
        "fields": [
            {"name": "Time", "type": "time", "values": [1000] * len(answer)},
            *(
                {"name": name, "type": "string", "values": [each.metric.get(name, "") for each in answer]}
                for name in labels
            ),
            {"name": value_name, "type": "number", "values": [number(series.value[1]) for series in answer]},
        ],
    }


@pytest.fixture(scope="module")
def tables(request, packages, tmp_path_factory):
    """For each table, the viewer's rows and Grafana's, of the same answers."""
    end, dag_ids = int(time.time()), [*plausible_ids(8), *AWKWARD_IDS[:5]]
    history = bad_morning(end, dag_ids, failing=dag_ids[::2], preset_only="preset" in request.param)
    links = {"run_url": AIRFLOW_2.run(*RUN), "log_url": AIRFLOW_2.log(*RUN, "load")}
    history.add(
        "airflow_dag_failing_since_timestamp_seconds", {"deployment": "old", "dag_id": RUN[0], **links}, [(end, end)]
    )
    history.add("airflow_pool_slots", {"deployment": "old", "pool": POOL, "state": "open"}, [(end, 0)])
    ours, given, chosen = (
        {},
        {},
        {"var-dag": dag_ids[:1], "var-in": ["prod"]} | ({"var-team": ["growth"]} if "team" in request.param else {}),
    )
    with running_prometheus(tmp_path_factory.mktemp("tables"), history=history) as prometheus:
        for name, raw in PANELS.items():
            if raw["type"] == "table":
                panel, dashboard = msgspec.convert(raw, TablePanel), DASHBOARDS[name.partition(":")[0]]
                selection = select(msgspec.convert(dashboard, Dashboard), chosen, end)
                found = (prometheus.query(selection.fill(each.expr), at=end) for each in panel.targets)
                answers = [[Series(labels, (end, str(value))) for labels, value in each] for each in found]
                names = [f"Value #{each.ref_id}" for each in panel.targets] if len(answers) > 1 else ["Value"]
                ours[name] = table_contents(panel, answers)
                given[name] = {"panel": raw, "frames": list(map(frame, answers, names, strict=False))}
    drawn = subprocess.check_output(["node", "draw_tables.cjs"], input=json.dumps(given), cwd=packages, text=True)
    return ours, json.loads(drawn)


@pytest.mark.parametrize("tables", [*WHOLE, "for one team"], indirect=True)
@pytest.mark.parametrize("name", [name for name, panel in PANELS.items() if panel["type"] == "table"])
def test_grafana_and_the_viewer_make_the_same_table(tables, name):
    ours, grafanas = (each[name] for each in tables)

    assert [
        [(title, cell["value"]) for title, cell in row.items() if cell["value"] not in {None, ""}] for row in grafanas
    ] == [
        [(each["title"], value) for each in ours["columns"] if (value := row.get(each["name"])) is not None]
        for row in ours["rows"]
    ]


def parameters(cell):
    return parse_qs(urlsplit(cell["link"]).query)


@pytest.mark.parametrize("tables", WHOLE, indirect=True)
def test_grafanas_links_keep_what_was_percent_encoded(tables):
    (run,) = [row for row in tables[1]["overview: DAGs whose last run failed"] if row["DAG"]["text"] == RUN[0]]
    (pool,) = [row["Pool"] for row in tables[1]["capacity: Pools"] if row["Pool"]["text"] == POOL]

    assert parameters(run["Run"])["dag_run_id"] == parameters(run["Log"])["dag_run_id"] == [RUN[1]]
    assert parameters(pool)["var-pool"] == [POOL]


@pytest.mark.parametrize("tables", WHOLE, indirect=True)
def test_grafana_shows_the_words_units_and_links_that_were_meant(tables):
    rows = {row["DAG"]["text"]: row for row in tables[1]["dags: Every DAG"]}
    failed, awkward = rows["orders_hourly_load"], rows["販売"]

    assert "007" in rows
    assert (failed["State"]["text"], awkward["Team"]["text"]) == ("failed", "-")
    assert re.fullmatch(r"\d+ minutes ago", failed["Last success"]["text"])
    assert re.fullmatch(r"\d\.\d x", failed["Against usual"]["text"])
    assert re.fullmatch(r"\w{3} \d+, [\d:]{8}", tables[1]["triage: What failed first"][0]["Since"]["text"])
    assert not [cell for row in rows.values() for cell in row.values() if re.search("NaN|Invalid", cell["text"])]
    assert parameters(awkward["DAG"])["var-dag"] == ["販売"]
    if "Airflow" in failed:
        assert (failed["Airflow"]["text"], failed["Airflow"]["link"]) == (
            "Open",
            f"{AIRFLOW_URL}/dags/orders_hourly_load",
        )
        log = tables[1]["dag: Why it is failing"][0]["Log"]
        assert (log["text"], log["link"]) == ("Log", log["value"])
        assert "#" not in log["link"]
    else:
        (late,) = tables[1]["overview: DAGs that are late"]
        assert [cell["text"] for cell in late.values()] == ["Needs Airflow's URL", "-"]
