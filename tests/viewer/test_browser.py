"""The viewer in a real Chromium, on a real Prometheus."""

import asyncio
import contextlib
import json
import re
import threading
import time
from urllib.parse import parse_qs, urlsplit

import pytest
from aiohttp import web
from playwright.sync_api import expect

from airvane.viewer.app import viewer_app
from tests.dashboards.shipped import DASHBOARDS
from tests.support.browser import running_browser
from tests.support.ports import free_port
from tests.support.prometheus import running_prometheus
from tests.viewer.made_up import AIRFLOW_URL, AWKWARD_IDS, MARKUP, bad_morning
from tests.viewer.sample import sample_dashboard
from tests.viewer.serving import OVERVIEW, running_viewer

END = int(time.time())
THAT_HOUR = f"from={(END - 3600) * 1000}&to={END * 1000}"
FAILING = "DAGs whose last run failed"
DAG_IDS = [*AWKWARD_IDS, *(f"etl_{number}" for number in range(112))]

expect.set_options(timeout=60_000)


@pytest.fixture(scope="module")
def prometheus(tmp_path_factory):
    history = bad_morning(END, DAG_IDS, failing=DAG_IDS, minutes=50, interval=30, tasks=2)
    for dag_id, url in {"safe": "https://airflow.example.com/log?a=b%20c", "unsafe": "javascript:alert(1)"}.items():
        history.add("tries", {"dag_id": dag_id, "log_url": url}, [(END, 1)])
    with running_prometheus(tmp_path_factory.mktemp("prometheus"), history=history) as prometheus:
        yield prometheus


@pytest.fixture(scope="module")
def viewer(prometheus, tmp_path_factory):
    with running_viewer(prometheus.url, tmp_path_factory.mktemp("viewer")) as viewer:
        yield viewer


@pytest.fixture(scope="module")
def browser():
    with running_browser() as browser:
        yield browser


@pytest.fixture
def page(browser):
    """Fails its test on an error in a script, on a breach of the content policy, and on a request to the outside."""
    faults = []
    with browser.new_context(viewport={"width": 1440, "height": 1400}, timezone_id="Asia/Tokyo") as context:
        page = context.new_page()
        page.set_default_timeout(60_000)
        page.on("pageerror", faults.append)
        page.on("console", lambda said: "Content Security Policy" in said.text and faults.append(said.text))
        page.on("request", lambda sent: urlsplit(sent.url).hostname == "127.0.0.1" or faults.append(sent.url))
        yield page
    assert faults == []


def show(page, viewer, query=THAT_HOUR, uid=OVERVIEW):
    page.goto(f"{viewer.url}/d/{uid}?{query}")
    expect(page.locator("#panels")).to_have_attribute("aria-busy", "false")


def panel(page, title):
    return page.get_by_role("region", name=title, exact=True).locator(".body")


def plot_box(page, title):
    """The mouse reaches only what is in the window."""
    plot = panel(page, title).locator(".nsewdrag")
    plot.scroll_into_view_if_needed()
    return plot.bounding_box()


def address(page):
    return parse_qs(urlsplit(page.url).query)


@pytest.mark.parametrize("name", DASHBOARDS)
def test_every_panel_is_drawn(page, viewer, name):
    show(page, viewer, f"{THAT_HOUR}&var-dag={DAG_IDS[0]}", f"airvane-{name}")

    drawn = {"stat": ".value", "table": "tbody tr", "timeseries": "svg .trace", "bargauge": ".track"}
    for each in DASHBOARDS[name]["panels"]:
        if each["type"] in drawn and each["title"] not in {"API errors", "Failing since before"}:
            assert panel(page, each["title"]).locator(drawn[each["type"]]).count(), each["title"]


def test_values_have_their_words_units_and_marks(page, viewer):
    show(page, viewer)

    expect(panel(page, "Is Airflow all right?")).to_have_text("No: no worker is taking queued tasks")
    expect(panel(page, "Failing DAGs")).to_have_text("120")
    expect(panel(page, "Success rate")).to_have_text(re.compile(r"^\d\d\.\d%$"))
    expect(panel(page, FAILING).get_by_role("link", name="Log").first).to_have_attribute(
        "href", re.compile(AIRFLOW_URL)
    )

    panel(page, "Backlog").get_by_role("link").click()

    expect(panel(page, "Pools").locator("tbody tr").first).to_contain_text("warehouseprod100%")
    assert urlsplit(page.url)[3:] == (THAT_HOUR, "")
    graph = panel(page, "Queue at a standstill")
    expect(graph.locator(".ytick")).to_contain_text(["0 s", "2 min", "4 min", "6 min"])
    expect(graph.locator(".shapelayer path")).to_have_count(6)


def test_ids_stay_text_and_their_links_select_them(page, viewer):
    show(page, viewer, f"{THAT_HOUR}&var-team=growth")
    panel(page, FAILING).get_by_role("link", name=MARKUP).click()

    expect(panel(page, "Whose it is").locator("td").first).to_have_text(MARKUP)
    expect(panel(page, "Why it is failing")).to_contain_text(MARKUP)
    graph = panel(page, "Task duration, longest five")
    expect(graph.locator(".legend")).to_contain_text(MARKUP)
    graph.locator(".plot").hover()
    expect(graph.locator(".tip")).to_contain_text(MARKUP)
    assert address(page) == {
        **parse_qs(THAT_HOUR),
        "var-team": ["growth"],
        "var-deployment": ["prod"],
        "var-dag": [MARKUP],
        "var-in": ["prod"],
    }
    assert page.locator("main img, .controls img").count() == 0


@pytest.mark.slow
def test_an_alert_opens_its_runbook(page, viewer):
    show(page, viewer)
    page.get_by_role("link", name="AirflowPoolExhausted").click()

    expect(page.get_by_role("heading", name="Diagnosis")).to_be_visible()
    assert page.url == f"{viewer.url}/runbooks/AirflowPoolExhausted"


@pytest.mark.slow
def test_a_severity_opens_its_incident_and_a_tap_shows_a_cell_whole(page, viewer):
    page.set_viewport_size({"width": 390, "height": 800})
    show(page, viewer)

    expect(panel(page, "Firing alerts").get_by_role("link", name="critical")).to_have_attribute(
        "href", f"{viewer.url}/incidents/latest?alertname=AirflowTasksStuckQueued&deployment=prod"
    )
    expect(page.get_by_role("link", name="Incidents")).to_be_in_viewport()
    error = panel(page, FAILING).locator("tbody td").nth(2)
    assert error.evaluate("cell => cell.scrollWidth > cell.clientWidth")
    error.click()
    assert error.evaluate("cell => cell.scrollWidth <= cell.clientWidth")


@pytest.mark.slow
def test_a_picker_says_when_nothing_matches_and_enter_takes_the_first_match(page, viewer):
    show(page, viewer)
    page.locator("summary", has_text="Team").click()
    search = page.get_by_label("Search: Team")

    search.fill("no such team")
    expect(page.get_by_text("Nothing matches")).to_be_visible()
    search.fill("grow")
    expect(page.get_by_role("checkbox", name="growth")).to_be_visible()
    search.press("Enter")

    expect(page).to_have_url(re.compile("var-team=growth"))


@pytest.mark.slow
def test_a_long_table_sorts_all_its_rows_and_keeps_the_order_through_a_refresh(page, viewer):
    show(page, viewer)
    table = panel(page, FAILING)
    expect(table.locator("tbody tr")).to_have_count(100)

    table.get_by_role("button", name="DAG").click()
    table.get_by_role("button", name="DAG").click()
    table.get_by_role("button", name="Showing 100 of 120").click()
    page.get_by_label("Refresh now").click()

    expect(page.locator("#panels")).to_have_attribute("aria-busy", "false")
    expect(table.locator("tbody tr")).to_have_count(120)
    expect(table.get_by_role("link").first).to_have_text("販売")


@pytest.mark.slow
def test_choosing_teams_filters_the_panels_and_back_undoes_it(page, viewer):
    show(page, viewer)
    page.locator("summary", has_text="Team").click()
    page.get_by_role("checkbox", name="growth").check()
    expect(panel(page, "Failing DAGs")).to_have_text("3")

    page.go_back()

    expect(panel(page, "Failing DAGs")).to_have_text("120")
    assert "var-team" not in address(page)


@pytest.mark.slow
def test_one_dag_starts_at_the_first_and_takes_one_choice(page, viewer):
    show(page, viewer, uid="airvane-dag")
    assert address(page)["var-dag"] == ["007"]

    page.locator("summary", has_text="DAG").click()
    page.get_by_label("Search: DAG").fill("SALES")
    page.get_by_role("radio", name="sales.eu", exact=True).click()

    expect(panel(page, "Whose it is").locator("td").first).to_have_text("sales.eu")
    assert address(page)["var-dag"] == ["sales.eu"]


@pytest.mark.slow
def test_the_table_of_every_dag_can_be_filtered_and_a_bar_opens_its_dag(page, viewer):
    show(page, viewer, uid="airvane-dags")
    page.get_by_label("Filter").fill("ÉTÉ")
    expect(panel(page, "Every DAG").locator("tbody tr td:first-child")).to_have_text(["données_été"])

    slowest = panel(page, "Slowest").get_by_role("link").first
    dag_id = slowest.text_content()
    slowest.click()

    expect(panel(page, "Whose it is").locator("td").first).to_have_text(dag_id)
    expect(panel(page, "DAG")).to_have_text(f"{dag_id} in prod")

    page.go_back()

    expect(page.get_by_label("Filter")).to_have_value("ÉTÉ")
    expect(panel(page, "Every DAG").locator("tbody tr")).to_have_count(1)


@pytest.mark.slow
def test_a_refresh_keeps_the_focus_and_an_opened_row(page, viewer):
    show(page, viewer)
    row = panel(page, FAILING).locator("tbody tr").nth(3)
    row.locator("td").nth(1).click()
    row.get_by_role("link", name="Log").focus()

    page.get_by_label("Refresh now").dispatch_event("click")

    expect(page.locator("#panels")).to_have_attribute("aria-busy", "false")
    expect(row.get_by_role("link", name="Log")).to_be_focused()
    expect(row).to_have_class("whole")
    expect(panel(page, "Longest wait")).to_have_text("15 min")


@pytest.mark.slow
def test_a_drag_to_the_right_edge_keeps_the_end_and_no_range_reaches_the_future(page, viewer):
    show(page, viewer, f"from={(END - 86400) * 1000}&to={END * 1000}")
    box = plot_box(page, "Finished runs")
    page.mouse.move(box["x"] + box["width"] / 2, box["y"] + 40)
    page.mouse.down()
    page.mouse.move(box["x"] + box["width"] + 5, box["y"] + 40, steps=4)
    page.mouse.up()

    expect(page).not_to_have_url(re.compile(f"from={(END - 86400) * 1000}"))
    assert address(page)["to"] == [str(END * 1000)]
    shown = viewer.get(f"{OVERVIEW}/range", start=END, end=END + 86400)
    assert shown["to"] == shown["now"]


@pytest.mark.slow
def test_a_start_and_an_end_can_be_typed_and_the_past_is_not_taken_for_the_present(page, viewer):
    show(page, viewer, f"{THAT_HOUR}&var-team=growth")
    page.get_by_text("Start and end").click()
    page.get_by_label("Start", exact=True).fill("2026-01-01T09:00")
    page.get_by_label("End", exact=True).fill("2026-01-01T10:00")
    page.get_by_label("End", exact=True).press("Enter")

    expect(page).to_have_url(re.compile("from=1767225600000&to=1767229200000"))
    expect(page.locator("#past")).to_contain_text("Jan 1, 2026")
    expect(page.get_by_role("link", name="Runs", exact=True)).to_have_attribute("href", "../runs?team=growth")


def test_durations_are_in_whole_units_and_a_long_id_keeps_its_end(page, viewer):
    show(page, viewer, uid="airvane-deliveries")
    durations, cut = page.evaluate("""async () => {
        const { display } = await import("../static/display.js");
        const { cutInTheMiddle } = await import("../static/dom.js");
        const cell = document.querySelector("tbody td");
        const endShown = (text) => {
            const id = cutInTheMiddle(text);
            cell.replaceChildren(id);
            // The end is drawn two lines above the foot of the text.
            return id.firstChild.offsetHeight > 1.5 * id.offsetHeight ? id.dataset.end : null;
        };
        return [
            [0, 0.25, 59.7, 69.6, 3600, 5430, 90000].map((each) => display({ unit: "s", mappings: [] }, each).text),
            ["export_".repeat(20) + "eu", "i".repeat(19)].map(endShown),
        ];
    }""")

    assert durations == ["0 s", "250 ms", "1 min", "1 min 10 s", "1 h", "1 h 30 min", "1 d 1 h"]
    assert cut == ["export_eu", None]


@pytest.mark.slow
def test_a_drag_across_a_graph_zooms_to_that_time_in_any_time_zone(page, viewer):
    show(page, viewer)
    box = plot_box(page, "Tasks by state")
    page.mouse.move(box["x"] + box["width"] / 4, box["y"] + 40)
    page.mouse.down()
    page.mouse.move(box["x"] + box["width"] / 2, box["y"] + 40, steps=4)
    page.mouse.up()

    expect(panel(page, "Import errors")).to_have_text("0")
    zoomed = [int(address(page)[edge][0]) / 1000 for edge in ("from", "to")]
    assert zoomed == pytest.approx([END - 2700, END - 1800], abs=60)

    page.get_by_label("Time range").select_option(label="Last 6 hours")
    expect(page).to_have_url(re.compile(r"from=now-6h&to=now$"))


def test_the_theme_follows_the_system_until_it_is_switched(page, viewer):
    page.emulate_media(color_scheme="dark")
    page.goto(f"{viewer.url}/runbooks/")
    expect(page.locator("html")).to_have_css("color-scheme", "dark")

    page.get_by_label("Switch between light and dark").click()
    page.goto(f"{viewer.url}/d/airvane-dags")

    expect(page.locator("html")).to_have_css("color-scheme", "light")


@pytest.mark.parametrize(
    "path",
    [f"d/{OVERVIEW}?{THAT_HOUR}", f"d/airvane-dags?{THAT_HOUR}", "runbooks/AirflowDagFailed"],
    ids=lambda path: path.partition("?")[0],
)
@pytest.mark.slow
def test_nothing_is_wider_than_a_phone(page, viewer, path):
    page.set_viewport_size({"width": 360, "height": 740})
    page.goto(f"{viewer.url}/{path}")

    expect(page.locator("[aria-busy=true]")).to_have_count(0)
    assert page.evaluate("document.documentElement.scrollWidth") == 360


def test_a_bad_address_is_explained_as_text(page, viewer):
    show(page, viewer, "from=<b>soon</b>")

    expect(page.get_by_role("alert")).to_contain_text("'<b>soon</b>' is not a time")


@pytest.mark.slow
def test_a_dead_prometheus_is_announced_leaves_no_old_value_and_is_found_again(page, tmp_path):
    port, history = free_port(), bad_morning(END, ["etl"], failing=[], minutes=20)
    with running_viewer(f"http://127.0.0.1:{port}", tmp_path) as viewer:
        with running_prometheus(tmp_path, history=history, port=port):
            show(page, viewer, f"{THAT_HOUR}&refresh=5s")
            expect(panel(page, "Scheduler")).to_have_text("Up")
        page.get_by_label("Refresh now").click()

        expect(page.get_by_role("alert")).to_contain_text("Prometheus is not answering")
        expect(page.locator(".value, tbody, .plot, .track")).to_have_count(0)

        with running_prometheus(tmp_path, port=port):
            expect(page.get_by_role("alert")).to_be_hidden()
            expect(panel(page, "Tasks by state").locator("svg .trace")).to_have_count(3)
    page.get_by_label("Refresh now").click()
    expect(page.get_by_role("alert")).to_contain_text("The viewer is not answering")


@contextlib.contextmanager
def served(app):
    """In a thread, since Playwright holds this one's event loop."""
    port, loop, runner = free_port(), asyncio.new_event_loop(), web.AppRunner(app)
    thread = threading.Thread(target=loop.run_forever)
    thread.start()
    try:
        asyncio.run_coroutine_threadsafe(runner.setup(), loop).result()
        asyncio.run_coroutine_threadsafe(web.TCPSite(runner, "127.0.0.1", port).start(), loop).result()
        yield f"http://127.0.0.1:{port}"
    finally:
        asyncio.run_coroutine_threadsafe(runner.cleanup(), loop).result()
        loop.call_soon_threadsafe(loop.stop)
        thread.join()
        loop.close()


def test_outside_links_and_a_failing_query_are_drawn_safely_under_a_prefix(page, prometheus, tmp_path):
    (tmp_path / "sample.json").write_text(json.dumps(sample_dashboard()), encoding="utf-8")
    proxy = web.Application()
    proxy.add_subapp("/airvane/", viewer_app(prometheus.url, tmp_path, tmp_path))
    with served(proxy) as url:
        page.goto(f"{url}/airvane/d/airvane-sample?{THAT_HOUR}")

        expect(panel(page, "Logs").get_by_role("link")).to_have_attribute(
            "href", "https://airflow.example.com/log?a=b%20c"
        )
        expect(panel(page, "Broken")).to_contain_text("Prometheus could not run the query")
        expect(page.get_by_role("alert")).to_be_hidden()
