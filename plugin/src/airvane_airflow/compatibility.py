"""Fits the listener to the Airflow that is installed.

Airflow catches what a plugin raises as it is imported, but not what pluggy raises as it registers a listener. One
argument that a hook's spec lacks would stop the scheduler.
"""

import importlib
import inspect
import pkgutil
from collections.abc import Callable, Iterator, Mapping, Sequence
from types import ModuleType
from typing import Any

import pluggy

from airvane_airflow.safety import log

Hook = Callable[..., None]

# In 3.4 the core and the Task SDK each have their own specs and their own manager.
_PACKAGES = ("airflow.listeners", "airflow._shared.listeners", "airflow.sdk._shared.listeners")
# Not every supported version has it.
_OPTIONAL = {"on_task_instance_skipped"}
# Optional, since the Task SDK's manager has no specs for runs.
_hookimpl = pluggy.HookimplMarker("airflow")(optionalhook=True)


def fitting_listeners(hooks: Mapping[str, Sequence[Hook]]) -> list[ModuleType]:
    """A listener with the first form of each hook that Airflow can call, or none if no listener is safe."""
    listener = ModuleType("airvane_airflow.listener")
    try:
        specs = list(_specs())
        for name, forms in hooks.items():
            of_hook = [spec for spec in specs if spec.__name__ == name]
            if of_hook and (hook := next((form for form in forms if _fits(form, of_hook)), None)):
                setattr(listener, name, _hookimpl(hook))
        for manager in {module.ListenerManager for module in _modules("listener")}:
            _hide(listener, manager)
    except Exception as error:  # noqa: BLE001
        log.warning("Airvane's plugin is off, since it does not fit this version of Airflow: %r", error)
        return []
    if unfit := sorted(hooks.keys() - vars(listener).keys() - _OPTIONAL):
        log.warning("Airvane's plugin leaves out hooks that do not fit this version of Airflow: %s", ", ".join(unfit))
    return [listener]


def _modules(name: str) -> list[ModuleType]:
    found = []
    for package in _PACKAGES:
        try:
            found.append(importlib.import_module(f"{package}.{name}"))
        except ModuleNotFoundError as error:
            if not f"{package}.{name}.".startswith(f"{error.name}."):
                raise
    if not found:
        raise LookupError(f"there is no {_PACKAGES[0]}.{name}")
    return found


def _specs() -> Iterator[Hook]:
    for package in _modules("spec"):
        for each in pkgutil.iter_modules(package.__path__, f"{package.__name__}."):
            functions = inspect.getmembers(importlib.import_module(each.name), inspect.isfunction)
            yield from (function for _, function in functions if hasattr(function, "airflow_spec"))


def _fits(hook: Hook, specs: Sequence[Hook]) -> bool:
    return all(_arguments(hook) <= _arguments(spec) for spec in specs)


def _arguments(function: Hook) -> set[str]:
    """Those that every call gives. pluggy passes no others."""
    parameters = inspect.signature(function).parameters.values()
    return {each.name for each in parameters if each.default is each.empty and each.kind is each.POSITIONAL_OR_KEYWORD}


def _hide(listener: ModuleType, manager: Any) -> None:
    """Airflow refuses a DAG with `end_from_trigger=True` if it has any listener, since none would see that task end.

    That check is the only use of `has_listeners`, and the bridge learns of such a task from the REST API.
    """
    trial = manager()
    trial.add_listener(listener)
    original = inspect.getattr_static(manager, "has_listeners", None)
    if original is None:
        return

    def has_other_listeners(self: Any) -> bool:
        return bool(original.fget(self) and self.pm.get_plugins() - {listener})

    has_other_listeners(trial)  # If it cannot work, it raises here and not in the DAG processor.
    manager.has_listeners = property(has_other_listeners)
