"""Alertmanager sends again whatever is not answered within its route's `group_interval`."""

import time

import pytest
import yaml

from tests.stack.paging.servers import dag_failed, running_alertmanager, write_alertmanager_files
from tests.support.newer_programs import RELEASES
from tests.support.receivers import webhook_receiver
from tests.support.waiting import until


@pytest.mark.slow
@pytest.mark.parametrize("release", RELEASES)
def test_a_slow_receiver_gets_one_page_and_one_resolution_and_holds_up_nobody(tmp_path, release):
    with webhook_receiver(delay=25) as slower, webhook_receiver(delay=12) as slow, webhook_receiver() as quick:
        settings = f"""
        notify:
          - webhook: {{url: "{slower.url}"}}
          - slack: {{webhook_url: "{slow.url}"}}
          - webhook: {{url: "{quick.url}"}}
        """
        with running_alertmanager(tmp_path, settings, release) as alertmanager:
            failure = dag_failed()
            alertmanager.send(failure)
            # Past the second look at the group.
            time.sleep(35)
            alertmanager.send(failure, resolved=True)
            until(lambda: all(len(each.pages) > 1 for each in (slower, slow, quick)), "the resolutions")
            time.sleep(35)

    assert [page["status"] for page in slower.pages] == [page["status"] for page in quick.pages]
    assert [page["status"] for page in quick.pages] == ["firing", "resolved"]
    assert [page["attachments"][0]["title"].partition(":")[0] for page in slow.pages] == ["WARNING", "RESOLVED"]
    assert quick.times[0] < slow.times[0] + 12


def test_every_route_to_a_receiver_of_the_users_gives_it_half_a_minute(tmp_path):
    hook = '{url: "http://127.0.0.1:1/"}'
    config = write_alertmanager_files(tmp_path, f"notify: [{{webhook: {hook}}}, {{watchdog: {hook}}}]")

    def intervals(route, inherited):
        interval = route.get("group_interval", inherited)
        if not route["receiver"].startswith("airvane:"):
            yield interval
        for child in route.get("routes", ()):
            yield from intervals(child, interval)

    assert set(intervals(yaml.safe_load(config.read_text())["route"], None)) == {"30s", "30m", "1h"}
