"""The rules of Grafana's dashboard linter, and Airvane's own.

Two of the linter's are changed. `deployment` stands in for `job` and `instance`, which name the bridge and not
Airflow. A counter may also be read by `counted`, since `increase` gives neither whole numbers nor first events.
"""

import itertools
import json
import re
from contextlib import closing

from airvane import catalog
from airvane.base.families import Tier
from airvane.base.locations import SHIPPED
from airvane.viewer.model import load_dashboards
from airvane.viewer.series import FAMILIES
from dashboards import JSON_FOLDER, generated
from dashboards.kit.staleness import LONGEST_QUERY
from dashboards.kit.style import STATE_COLORS
from tests.dashboards.shipped import DASHBOARDS, each_dashboard, each_panel, within
from tests.support.core import SimulatedBridge


def queries(part):
    return "\n".join(within(part, "expr"))


def addresses(part):
    return [
        link["url"]
        for links in (*within(part, "links"), *within(part, "value"))
        if isinstance(links, list)
        for link in links
        if "url" in link
    ]


def test_the_committed_json_is_up_to_date():
    committed = {path.name: path.read_text(encoding="utf-8") for path in JSON_FOLDER.glob("*.json")}

    assert committed == generated(), "run `python -m dashboards`"


def test_each_dashboard_fits_the_annotation_in_which_kubectl_apply_keeps_a_config_map():
    assert max(len(json.dumps(json.dumps(text))) for text in generated().values()) < 256 * 1024


@each_panel
def test_a_query_is_short_enough_for_victoria_metrics(panel):
    assert max(len(target["expr"]) for target in panel["targets"]) <= LONGEST_QUERY


def test_the_viewer_can_draw_every_dashboard_and_each_is_named_for_its_file():
    assert list(load_dashboards(JSON_FOLDER)) == [f"airvane-{name}" for name in DASHBOARDS]


@each_dashboard
def test_a_dashboard_is_read_only_and_needs_no_migration(dashboard):
    assert (dashboard["editable"], dashboard["schemaVersion"]) == (False, 41)


@each_dashboard
def test_everything_reads_the_chosen_data_source(dashboard):
    assert dashboard["templating"]["list"][0]["type"] == "datasource"
    assert {source["uid"] for source in within(dashboard, "datasource")} == {"${datasource}"}


@each_dashboard
def test_variables_allow_several_values_and_follow_the_time_range(dashboard):
    choices = {each["name"]: each for each in dashboard["templating"]["list"] if each["type"] == "query"}

    assert "deployment" in choices
    for name, choice in choices.items():
        assert choice["refresh"] == 2
        if name not in {"dag", "in"}:
            assert (choice["multi"], choice["includeAll"]) == (True, True)
            assert choice["allValue"] == (".*" if name == "team" else ".+")


@each_dashboard
def test_each_variable_is_used_and_only_where_its_escaping_makes_it_text(dashboard):
    choices = [each for each in dashboard["templating"]["list"] if each["type"] == "query"]
    text = "\n".join([queries(dashboard), *(choice["query"] for choice in choices)])

    for choice in choices:
        matcher = r'=~"(\${0}|\(\${0}\)\?)"' if choice.get("multi") else r'="\${0}"'
        text, uses = re.subn(matcher.format(choice["name"]), "", text)
        assert uses, choice["name"]
    assert set(re.findall(r"\$\{?\w+", text)) <= {"$__range", "$__range_s", "$__interval", "$__rate_interval", "$1"}


@each_dashboard
def test_panels_fill_the_grid_without_overlap(dashboard):
    cells = [
        cell
        for place in within(dashboard, "gridPos")
        for cell in itertools.product(
            range(place["x"], place["x"] + place["w"]), range(place["y"], place["y"] + place["h"])
        )
    ]

    assert sorted(cells) == list(itertools.product(range(24), range(max(y for _, y in cells) + 1)))


@each_dashboard
def test_links_lead_to_dashboards_and_variables_that_exist(dashboard):
    for url in addresses(dashboard):
        if name := re.match(r"/d/airvane-([\w-]+)\?", url):
            variables = {each["name"] for each in DASHBOARDS[name[1]]["templating"]["list"]}
            assert set(re.findall(r"var-(\w+)=", url)) <= variables
            kept = set(re.findall(r"(\w+):queryparam", url))
            assert kept <= {each["name"] for each in dashboard["templating"]["list"]}
            # The neighbours of a DAG may be another team's.
            assert "team" in kept or dashboard["uid"] == "airvane-dag"
            assert "${__url_time_range}" in url


def test_the_links_in_pages_lead_to_dashboards_and_variables_that_exist():
    rules = "".join(path.read_text(encoding="utf-8") for path in (SHIPPED / "alert_rules").glob("*.yml"))
    links = re.findall(r"/d/airvane-([\w-]+)(.*)", rules)

    assert links
    for name, query in links:
        variables = {each["name"] for each in DASHBOARDS[name]["templating"]["list"]}
        assert set(re.findall(r"var-(\w+)=", query)) <= variables


@each_panel
def test_a_panel_says_what_it_shows_and_what_it_means_to_be_empty(panel):
    defaults = panel["fieldConfig"]["defaults"]

    assert all([panel["title"], panel["description"].endswith("."), panel["targets"], defaults["unit"]])
    assert re.search("[a-z]", defaults["noValue"]), "missing data must not look like a number"


@each_panel
def test_queries_obey_the_deployment_and_read_counters_rightly(panel):
    text = queries(panel)

    for name, matchers in re.findall(r"\b(airflow_\w+|ALERTS\w*)(\{[^}]*\})?", text):
        assert re.search(r'deployment=~"\(?\$deployment', matchers), name
    assert set(re.findall(r"rate\([^\[]+\[([^\]]+)\]", text)) <= {"$__rate_interval", "1m", "5m", "15m"}
    readers = set(re.findall(r"(\w*)\(*\bairflow_\w+_(?:total|sum|count|bucket)\{[^}]*\}\[", text))
    assert readers <= {"rate", "last_over_time", "min_over_time", "count_over_time"}
    assert "increase(" not in text


@each_panel
def test_no_query_reads_every_dag_over_the_whole_range(panel):
    for name, matchers in re.findall(
        r"\b(airflow_(?:dag|task)_\w+)(\{[^}]*\})\[\$__(?:range|interval)", queries(panel)
    ):
        assert 'dag_id="$dag"' in matchers or name == "airflow_dag_file_parse_timeouts_total", name


@each_panel
def test_a_panel_refers_only_to_its_own_columns_and_lines(panel):
    renamed = next(within(panel, "renameByName"), {})
    names = {*renamed.values(), *within(panel, "legendFormat")}
    names |= STATE_COLORS.keys() if "{{state}}" in names else set()

    assert {matcher["options"] for matcher in within(panel, "matcher") if matcher["id"] == "byName"} <= names
    assert set(within(panel["options"], "displayName")) <= names
    assert set(re.findall(r"__data\.fields\.(\w+)", " ".join(addresses(panel)))) <= set(renamed)


@each_panel
def test_a_graph_by_dag_or_task_shows_only_the_top_few(panel):
    for target in panel["targets"]:
        if re.search(r"\{\{(dag_id|task_id|pool)", target.get("legendFormat", "")):
            assert re.search(r"topk\(\d, .*@ end\(\)", target["expr"])


@each_dashboard
def test_a_state_has_one_colour(dashboard):
    for panel in dashboard["panels"]:
        lines = {
            override["matcher"]["options"]: next(within(override, "fixedColor"), None)
            for override in next(within(panel, "overrides"), [])
        }
        for state in STATE_COLORS.keys() & {*lines, *within(panel, "legendFormat")}:
            assert lines[state] == STATE_COLORS[state]
        for state, color in STATE_COLORS.items():
            assert set(within(list(within(panel, state)), "color")) <= {color}


def test_every_series_in_a_query_is_one_that_the_bridge_exports_with_those_labels():
    with closing(SimulatedBridge()) as bridge:
        families = [*bridge.core.stored, *(each.family for each in bridge.core.derived), *FAMILIES]
        known = {family.name: {"deployment", *family.labels} for family in families}
        known |= {name: set() for name in re.findall(r"(?m)^airvane_\w+", bridge.core.own.render().decode())}

    for name, matchers in set(re.findall(r"\b(air(?:flow|vane)_\w++)(?!=)(\{[^}]*\})?", queries(DASHBOARDS))):
        labels = known[name if name in known else re.sub("_(sum|count|bucket)$", "", name)]
        assert set(re.findall(r'(\w+)[=!]~?"', matchers)) <= labels, name


def test_every_alert_that_a_dashboard_names_exists():
    rules = "".join(path.read_text(encoding="utf-8") for path in (SHIPPED / "alert_rules").glob("*.yml"))
    named = set(re.findall(r"\bAir(?:flow|vane)[A-Z]\w+", json.dumps(DASHBOARDS)))

    assert named
    assert named <= set(re.findall(r"alert: (\w+)", rules))


@each_panel
def test_a_threshold_that_is_drawn_is_that_of_the_alert_that_the_panel_names(panel):
    for target in panel["targets"]:
        if target.get("legendFormat") in {"alert threshold", "slow from"}:
            (alert,) = re.findall(r"Airflow[A-Z]\w+", panel["description"])
            drawn = set(re.findall(r'threshold="(\w+)"', target["expr"]))
            runbook = (SHIPPED / f"alert_rules/runbooks/{alert}.md").read_text(encoding="utf-8")
            assert drawn
            assert all(name in runbook for name in drawn), (alert, drawn)


@each_panel
def test_a_series_that_is_scraped_each_minute_is_in_no_headline_and_no_rate(panel):
    slow = "|".join(family.name for family in catalog.FAMILIES if family.tier is Tier.SLOW)
    windows = re.findall(rf"(?:{slow})(?:_sum|_count)?{{[^}}]*}}(?:\[(.*?)\])?", queries(panel))

    assert not (windows and panel["type"] == "stat")
    # `counted` puts a change in the step that has its scrape, however short the steps are.
    assert set(windows) <= {"", "1h", "$__range", "$__interval"}
