"""Stacks that keep the deployment name `default`, and write to one store."""

import re
import shutil
from pathlib import Path

import pytest
import yaml

from airvane.settings import parse_settings
from airvane.stack.folders import write_folders
from airvane.stack.render import ProgramAddresses, render
from tests.stack.test_shared_store import query
from tests.stack.victoria import running_victoria
from tests.support.receivers import webhook_receiver
from tests.support.stack import running_stack
from tests.support.waiting import until
from tests.viewer.serving import running_viewer

STORE = "remote_write: {url: 'https://example.com/push'}"


def labels_set(root, settings_yaml):
    settings = parse_settings(settings_yaml)
    write_folders(root, render(settings, root, ProgramAddresses.on_one_machine(settings.listen), grafana=False))
    stores = yaml.safe_load((root / "prometheus/prometheus.yml").read_text())["remote_write"]
    steps = [step for store in stores for step in store["write_relabel_configs"]]
    return {step["target_label"]: step["replacement"] for step in steps if "target_label" in step}


def test_each_stack_has_a_name_of_its_own_which_lasts(tmp_path):
    first = labels_set(tmp_path / "one", STORE)
    labels_set(tmp_path / "one", "")

    assert labels_set(tmp_path / "one", f"deployments: {{default: {{}}}}\n{STORE}") == first
    assert labels_set(tmp_path / "other", STORE).items().isdisjoint(first.items())
    assert first["deployment"] == first["instance"] == (tmp_path / "one/prometheus/name-in-stores").read_text().strip()


def test_the_name_is_in_the_documented_backup(tmp_path):
    manual = (Path(__file__).parents[2] / "docs/guide.md").read_text()
    folders = re.search(r"--create --file airvane.tar (.*)", manual)[1].split()
    first = labels_set(tmp_path / "state/config", STORE)

    for folder in (tmp_path / "state").iterdir():
        if folder.name in folders:
            shutil.copytree(folder, tmp_path / "restored" / folder.name)

    assert labels_set(tmp_path / "restored/config", STORE) == first


def test_names_that_the_user_chose_are_kept(tmp_path):
    assert labels_set(tmp_path, f"deployments: {{us: {{}}, eu: {{}}}}\n{STORE}") == {"instance": "eu,us"}
    assert labels_set(tmp_path, "remote_write: {url: 'https://example.com/push', default_name: default}") == {
        "instance": "default",
        "deployment": "default",
    }


@pytest.mark.slow
def test_each_has_its_own_numbers_in_the_store_and_still_pages_as_default(tmp_path):
    failed = "airflow.dagrun.duration.failed,dag_id=orders,run_type=manual:9000|ms"
    for name in ("one", "other"):
        (tmp_path / name).mkdir()
    with running_victoria(tmp_path / "victoria") as store, webhook_receiver() as hook:
        settings = f"remote_write: {{url: '{store}/api/v1/write'}}\nnotify: {{webhook: {{url: '{hook.url}'}}}}"
        with running_stack(tmp_path / "one", settings) as one, running_stack(tmp_path / "other", settings) as other:
            expected = {}
            for stack, count in ((one, 1), (other, 2)):
                name = (stack.state_dir / "config/prometheus/name-in-stores").read_text().strip()
                expected[frozenset({("deployment", name)})] = count
                stack.send("airflow.scheduler_heartbeat:1|c")
                for _ in range(count):
                    stack.send(failed)

            runs = "sum by (deployment) (airflow_dag_runs_total)"
            until(lambda: query(store, runs) == expected, "each stack's runs", timeout=150, interval=1)
            assert query(store, 'count(up{job="airvane"})') == {frozenset(): 2}
            with running_viewer(store, tmp_path) as viewer:
                assert len(viewer.get("airvane-overview/variables/deployment")) == 2
            hook.wait_for("AirflowDagFailed", deployment="default")

    assert "default-" not in str(hook.pages)
