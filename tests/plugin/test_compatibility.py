"""The plugin on the real pluggy, in made-up versions of Airflow whose listener API has changed."""

import importlib
import sys
from types import ModuleType, SimpleNamespace

import pytest

from airvane_airflow import listener, rows, settings

SPECS = {
    "on_starting": "component",
    "before_stopping": "component",
    "on_dag_run_running": "dag_run, msg",
    "on_dag_run_success": "dag_run, msg",
    "on_dag_run_failed": "dag_run, msg",
    "on_task_instance_running": "previous_state, task_instance",
    "on_task_instance_success": "previous_state, task_instance",
    "on_task_instance_failed": "previous_state, task_instance, error",
}
MANAGER = """
import pluggy
from .spec import hooks

class ListenerManager:
    def __init__(self):
        self.pm = pluggy.PluginManager("airflow")
        self.pm.add_hookspecs(hooks)

    def add_listener(self, listener):
        self.pm.register(listener)
        self.pm.check_pending()

    @property
    def has_listeners(self):
        return bool(self.pm.get_plugins())
"""


@pytest.fixture
def airflow(tmp_path, monkeypatch, reported):
    """Writes an Airflow, and gives its manager once it has taken the plugin's listeners as the real one does."""

    def write(path, text):
        (tmp_path / path).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / path).write_text(text)

    def start(specs=SPECS, manager=MANAGER, package="airflow/listeners"):
        functions = (f"@spec\ndef {name}({arguments}): ...\n" for name, arguments in specs.items())
        write(
            f"{package}/spec/hooks.py", "import pluggy\nspec = pluggy.HookspecMarker('airflow')\n" + "".join(functions)
        )
        write(f"{package}/listener.py", manager)
        write("airflow/plugins_manager.py", "class AirflowPlugin: ...")
        importlib.invalidate_caches()
        plugin = importlib.import_module("airvane_airflow.plugin").AirvanePlugin
        started = importlib.import_module(f"{package.replace('/', '.')}.listener").ListenerManager()
        for each in plugin.listeners:
            started.add_listener(each)
        return started

    monkeypatch.syspath_prepend(tmp_path)
    before = set(sys.modules)
    yield start
    for name in sys.modules.keys() - before:
        if name.startswith(("airflow", "airvane_airflow.plugin")):
            del sys.modules[name]


def in_use(manager):
    return {name for name, hook in vars(manager.pm.hook).items() if hook.get_hookimpls()}


@pytest.mark.parametrize("package", ["airflow/listeners", "airflow/sdk/_shared/listeners"])
def test_where_all_fits_every_hook_is_used_and_nothing_is_logged(airflow, reported, task_instance, caplog, package):
    manager = airflow(package=package)

    manager.pm.hook.on_task_instance_failed(previous_state=None, task_instance=task_instance, error="no")

    assert (in_use(manager), reported[0]["error"], caplog.text) == (set(SPECS), "no", "")


def test_other_listeners_count_and_the_plugin_does_not(airflow):
    manager = airflow()
    assert not manager.has_listeners

    manager.add_listener(ModuleType("another"))

    assert manager.has_listeners


@pytest.mark.parametrize("rest", ["", "exception", "error=None", "*, error"])
def test_a_failure_is_reported_without_an_error_that_the_spec_does_not_promise(airflow, reported, task_instance, rest):
    manager = airflow(SPECS | {"on_task_instance_failed": f"task_instance, {rest}"})

    manager.pm.hook.on_task_instance_failed(task_instance=task_instance, exception=None)

    assert [(event["state"], event.get("error")) for event in reported] == [("failed", None)]


def test_a_failed_run_is_reported_without_a_message(airflow, reported):
    manager = airflow(SPECS | {"on_dag_run_failed": "dag_run"})

    manager.pm.hook.on_dag_run_failed(dag_run=SimpleNamespace(dag_id="etl", run_id="r"))

    assert [(event["kind"], event["state"]) for event in reported] == [("run", "failed")]


@pytest.mark.parametrize("name", sorted(SPECS.keys() - {"before_stopping"}))
@pytest.mark.parametrize("is_removed", [False, True])
def test_a_hook_that_is_changed_or_removed_is_left_out_with_one_line(airflow, caplog, name, is_removed):
    others = {other: arguments for other, arguments in SPECS.items() if other != name}

    manager = airflow(others if is_removed else others | {name: "event"})

    assert in_use(manager) == set(others)
    assert caplog.messages == [f"Airvane's plugin leaves out hooks that do not fit this version of Airflow: {name}"]


@pytest.mark.parametrize(
    "changes",
    [
        {"package": "airflow/moved"},
        {"manager": MANAGER.replace("    @property\n", "")},
        {"manager": MANAGER.replace("self.pm", "self.plugins")},
        {"manager": MANAGER.replace("self.pm.check_pending()", "raise TypeError('listeners must be classes')")},
    ],
    ids=["moved", "has_listeners is a method", "pm is renamed", "another kind of listener"],
)
def test_where_no_listener_is_safe_airflow_is_left_as_it_was_with_one_line(airflow, caplog, changes):
    manager = airflow(**changes)

    answer = manager.has_listeners
    assert (answer() if callable(answer) else answer) is False
    assert sys.modules["airvane_airflow.plugin"].AirvanePlugin.listeners == []
    [record] = caplog.records
    assert record.message.startswith("Airvane's plugin is off")
    assert not record.exc_info


def test_an_airflow_that_no_longer_counts_its_listeners_keeps_every_hook(airflow, caplog):
    manager = airflow(manager=MANAGER.partition("    @property")[0])

    assert (in_use(manager), caplog.text) == (set(SPECS), "")


def test_a_table_that_has_moved_costs_one_line_and_the_others_are_still_watched(reported, monkeypatch, caplog):
    watched = []
    monkeypatch.setattr(settings, "is_airflow_2", lambda: True)
    monkeypatch.setattr(rows, "watch", rows.watch.__wrapped__)
    monkeypatch.setitem(
        sys.modules, "sqlalchemy.event", SimpleNamespace(listen=lambda table, *_: watched.append(table))
    )
    monkeypatch.setitem(sys.modules, "airflow.models.slamiss", SimpleNamespace(SlaMiss="sla_miss"))

    listener.on_starting(SimpleNamespace(job_type="SchedulerJob"))

    assert watched == ["sla_miss"]
    [message] = caplog.messages
    assert message.startswith("Airvane's plugin does not report import errors")
