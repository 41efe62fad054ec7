"""What a browser must find in a real Grafana that has Airvane's files."""

from playwright.sync_api import expect

from tests.dashboards.shipped import DASHBOARDS


def assert_every_dashboard_opens(browser, url, failed_dag):
    # Tall, since Grafana loads only the panels in view.
    page = browser.new_page(viewport={"width": 1600, "height": 4000})
    for dashboard in DASHBOARDS.values():
        page.goto(f"{url}/d/{dashboard['uid']}", wait_until="networkidle")

        for panel in dashboard["panels"]:
            expect(page.get_by_text(panel["title"], exact=True).first).to_be_visible(timeout=60_000)
        expect(page.get_by_test_id("data-testid Panel status error")).to_have_count(0)
        expect(page.get_by_text("Panel plugin not found")).to_have_count(0)

    page.goto(f"{url}/d/airvane-overview")
    expect(page.get_by_text(failed_dag).first).to_be_visible(timeout=60_000)
