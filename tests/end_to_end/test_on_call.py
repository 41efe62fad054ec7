"""A night on call from a phone: the real stack behind the manual's nginx recipe, in Chromium."""

import re
import subprocess
import time
from contextlib import contextmanager
from datetime import UTC, datetime
from pathlib import Path

import pytest
import requests
from playwright.sync_api import expect

from tests.support.browser import running_browser
from tests.support.conda_forge import from_conda_forge
from tests.support.ports import free_port
from tests.support.receivers import webhook_receiver
from tests.support.stack import running_stack
from tests.support.waiting import until

pytestmark = pytest.mark.slow

RECIPE = re.search(r"```nginx\n(.*?)```", (Path(__file__).parents[2] / "docs/security.md").read_text(), re.DOTALL)[1]
LONG_ID = "finance_regulatory_reporting_daily_consolidation_europe_v2"
ERROR = "ValueError: column <order_total> is missing from the table warehouse.staging.orders_by_region_and_day"
PATIENCE = 180


@contextmanager
def running_nginx(folder, port, viewer_port):
    (folder / "users").write_text("alice:{PLAIN}secret\n")
    location = RECIPE.replace("9103", str(viewer_port)).replace("/etc/nginx/airvane.htpasswd", str(folder / "users"))
    temporary = "".join(f"{kind}_temp_path {folder};" for kind in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi"))
    (folder / "nginx.conf").write_text(
        f"user root; daemon off; master_process off; pid {folder}/pid; events {{}} "
        f"http {{ access_log off; {temporary} server {{ listen 127.0.0.1:{port}; {location} }} }}"
    )
    program = from_conda_forge("nginx", "1.31.1") / "bin/nginx"
    with subprocess.Popen([program, "-e", "stderr", "-c", folder / "nginx.conf"]) as process:
        try:
            until(lambda: requests.get(f"http://127.0.0.1:{port}/airvane/", timeout=5).status_code == 401, "nginx")
            yield
        finally:
            process.terminate()


def report_run(stack, dag_id, run_id, state):
    now = time.time()

    def event(kind, state, start, end, **fields):
        times = {"queued_at": start - 8, "started_at": start, "ended_at": end, "at": end}
        dates = {name: datetime.fromtimestamp(now + offset, UTC).isoformat() for name, offset in times.items()}
        error = {"error": ERROR} if kind == "task" and state != "success" else {}
        return {"kind": kind, "state": state, "dag_id": dag_id, "run_id": run_id, **dates, **error, **fields}

    events = [
        event("task", "success", -290, -220, task_id="extract", try_number=1),
        *(
            event("task", "success", -210 + n, -170 + n, task_id="convert", map_index=n, try_number=1)
            for n in range(40)
        ),
        event("task", "retrying", -120, -90, task_id="load", try_number=1),
        event("task", state, -40, 0, task_id="load", try_number=2),
        event("run", state, -300, 0, duration=300),
    ]
    requests.post(f"{stack.url('bridge')}/v1/events", json=events, timeout=60).raise_for_status()


def check_screen(page, _name):
    page.wait_for_load_state()  # After a click, the page may not have its style yet.
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth && !!document.styleSheets.length")


def mistype_the_deployment(page):
    page.get_by_label("Deployment", exact=True).fill("prod")
    page.get_by_label("Reason").fill("Upgrading Airflow")
    page.keyboard.press("Enter")
    page.get_by_text("There is no deployment 'prod'. Valid here: default.").wait_for()


def link_of(alert):
    return alert["annotations"]["silence_url"]


def test_a_page_leads_to_its_incident_where_one_acknowledges_silences_and_closes(tmp_path):
    port = free_port()
    public = f"http://localhost:{port}/airvane"
    with webhook_receiver() as pager:
        settings = (
            f"links: {{viewer: '{public}'}}\nnotify: [{{webhook: {{url: '{pager.url}'}}}}]\n"
            "access: {proxy: {header: X-Forwarded-User, from: 127.0.0.1}, read: login}\n"
            "dags: [{match: 'finance_*', team: finance, impact: critical}, {match: orders, team: shop, deadline: 1h}]"
        )
        with (
            running_stack(tmp_path, settings) as stack,
            running_nginx(tmp_path, port, stack.ports["viewer"]),
            running_browser() as browser,
        ):
            elsewhere = {"headers": {"X-Forwarded-For": "192.0.2.9"}, "timeout": 60}
            assert requests.get(f"{stack.url('viewer')}/runs", **elsewhere).status_code == 403
            assert requests.post(f"{stack.url('alertmanager')}/api/v2/silences", **elsewhere).status_code == 403
            login = {"username": "alice", "password": "secret"}
            page = browser.new_page(http_credentials=login, viewport={"width": 390, "height": 844})
            page.set_default_timeout(PATIENCE * 1000)
            for dag_id in ("orders", LONG_ID):
                report_run(stack, dag_id, "first", "failed")

            page.goto(link_of(pager.wait_for("AirflowDagFailed", timeout=PATIENCE, dag_id="orders")))
            expect(page.get_by_role("article")).to_contain_text(ERROR)
            check_screen(page, "incident")
            page.get_by_label("Note").fill("Asking the vendor")
            page.keyboard.press("Enter")
            page.get_by_text("Acknowledged by alice, until it ends: Asking the vendor").first.wait_for()
            page.get_by_role("link", name="Timeline").click()
            page.get_by_text("40 instances").wait_for()
            check_screen(page, "run")

            page.goto(link_of(pager.wait_for("AirflowDagFailed", timeout=PATIENCE, dag_id=LONG_ID)))
            page.get_by_label("Every alert of the team finance").check()
            page.get_by_label("Reason").fill("Moving the warehouse")
            page.get_by_role("button", name="Silence", exact=True).click()
            page.get_by_text("Silenced by alice until").first.wait_for()
            until(lambda: len(stack.query("airvane_silence_end_timestamp_seconds")) == 2, "the series", PATIENCE)
            page.get_by_role("link", name="Silences").click()
            check_screen(page, "silences")
            mistype_the_deployment(page)
            page.goto(f"{public}/d/airvane-triage")
            page.get_by_text("Moving the warehouse").wait_for()
            check_screen(page, "triage")

            report_run(stack, "orders", "second", "success")
            resolved = pager.wait_for("AirflowDagFailed", "resolved", PATIENCE, dag_id="orders")
            assert resolved["annotations"]["recovered"] == "true"
            for name in ("runs", "report", "incidents"):
                page.goto(f"{public}/{name}")
                check_screen(page, name)
            expect(page.get_by_role("table")).to_contain_text(resolved["annotations"]["ended"])

            page.get_by_role("link", name="Acknowledge or silence").click()
            page.get_by_text("Close it, if").click()
            page.get_by_label("Why it will not end").fill("The DAG is retired")
            page.get_by_role("button", name="Close").click()
            closed = pager.wait_for("AirflowDagFailed", "resolved", PATIENCE, dag_id=LONG_ID)["annotations"]
            assert (closed["ended"], closed["recovered"]) == ("It was closed by alice: The DAG is retired.", "false")
            page.reload()
            check_screen(page, "closed")
            assert len(pager.alerts("AirflowDagFailed")) == 2
            assert "Traceback" not in stack.log("viewer")
