import pytest
from click.testing import CliRunner

from airvane.__main__ import main
from tests.stack.paging.servers import running_alertmanager
from tests.support.newer_programs import RELEASES
from tests.support.ports import free_port
from tests.support.receivers import webhook_receiver
from tests.support.waiting import until


def run(tmp_path, settings, url, *labels):
    config = tmp_path / "airvane.yml"
    config.write_text(settings)
    return CliRunner().invoke(main, ["test-page", f"--config={config}", f"--alertmanager.url={url}", *labels])


@pytest.mark.parametrize("release", RELEASES)
def test_it_tells_receivers_of_one_kind_apart_and_resolves_its_page(tmp_path, release, monkeypatch):
    monkeypatch.setattr("airvane.stack.paging.routing._GROUP_INTERVAL", "5s")
    with webhook_receiver(status=404) as revoked, webhook_receiver() as finance, webhook_receiver() as sales:
        settings = f"""
        notify:
          - slack: {{webhook_url: "{revoked.url}"}}
          - {{name: finance, slack: {{webhook_url: "{finance.url}"}}, only: {{team: finance}}}}
          - {{name: sales, slack: {{webhook_url: "{sales.url}"}}, only: {{team: sales}}}}
        """
        with running_alertmanager(tmp_path, settings, release) as alertmanager:
            result = run(tmp_path, settings, alertmanager.url, "team=finance", "dag=orders")
            stale = run(tmp_path, "", alertmanager.url)
            until(lambda: len(finance.pages) > 1, "the resolution")

    assert result.stdout.splitlines() == [
        "Test page for severity=critical deployment=default team=finance dag_id=orders",
        "  slack     NOT delivered. Alertmanager's log has the reason",
        "  finance   delivered",
        "  sales     not routed here: its `only` does not fit",
        "  page log  delivered",
    ]
    assert result.exit_code == 1
    titles = [page["attachments"][0]["title"] for page in finance.pages]
    assert titles == ["CRITICAL: Test page: orders", "RESOLVED: Test page: orders"]
    assert not sales.pages
    assert "has other receivers than these settings" in stale.output


@pytest.mark.slow
@pytest.mark.parametrize("release", RELEASES)
def test_slow_receivers_get_the_test_page_once_and_a_failing_one_is_still_told_apart(tmp_path, release):
    with webhook_receiver(delay=12) as slow, webhook_receiver(503) as down, webhook_receiver(delay=25) as slower:
        settings = "notify:" + "".join(f'\n  - webhook: {{url: "{each.url}"}}' for each in (slow, down, slower))
        with running_alertmanager(tmp_path, settings, release) as alertmanager:
            result = run(tmp_path, settings, alertmanager.url)
            until(lambda: len(slow.pages) > 1 and len(slower.pages) > 1, "the resolutions")

    assert [line.endswith("  delivered") for line in result.stdout.splitlines()[1:]] == [True, False, True, True]
    for each in (slow, slower):
        assert [page["status"] for page in each.pages] == ["firing", "resolved"]


def test_it_succeeds_when_everyone_gets_the_page_and_fails_when_nobody_would(tmp_path):
    with webhook_receiver() as hook:
        settings = f'notify: {{webhook: {{url: "{hook.url}"}}, only: {{severity: critical}}}}'
        with running_alertmanager(tmp_path, settings) as alertmanager:
            page = run(tmp_path, settings, alertmanager.url)
            ticket = run(tmp_path, settings, alertmanager.url, "severity=warning")

    assert (page.exit_code, ticket.exit_code) == (0, 1)
    assert "No person would get this page" in ticket.output


@pytest.mark.parametrize(
    ("labels", "message"),
    [
        ([], "Is the stack running?"),
        (["finance"], "give it as team=finance"),
        (["tem=finance"], "Did you mean 'team'?"),
        (["severity=critcal"], "Did you mean 'critical'?"),
    ],
)
def test_a_mistake_is_named(tmp_path, labels, message):
    result = run(tmp_path, "", f"http://127.0.0.1:{free_port()}", *labels)

    assert result.exit_code == 1
    assert message in result.output
