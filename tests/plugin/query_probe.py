"""A file for Airflow's plugins folder. It notes each hook, each query during one, and those of the sending thread."""

import os
import pathlib
import threading

from airflow.listeners import hookimpl
from sqlalchemy import event
from sqlalchemy.engine import Engine

from airvane_airflow import plugin, settings
from airvane_airflow.listener import HOOKS

inside = threading.local()


def note(text):
    with (pathlib.Path(os.environ["AIRFLOW_HOME"]) / "queries.txt").open("a") as queries:
        print(text, file=queries)


@event.listens_for(Engine, "before_cursor_execute")
def on_query(*_):
    if hook := getattr(inside, "hook", None):
        note(f"query in {hook}")
    elif threading.current_thread().name == "airvane":
        note("query by airvane")


def enter(name):
    note(name)
    inside.hook = name


def leave(*_):
    inside.hook = None


def surround_row_listeners():
    from airflow.models.errors import ParseImportError

    if settings.is_airflow_2():
        from airflow.models.slamiss import SlaMiss

        miss = SlaMiss, "after_insert"
    else:
        from airflow.models.deadline import Deadline

        miss = Deadline.missed if hasattr(Deadline, "missed") else Deadline.callback_state, "set"
    targets = [(ParseImportError, "after_insert"), miss]
    # SQLAlchemy calls listeners in the order of their adding, and Airvane adds its own during the yield.
    for target, name in targets:
        event.listen(target, name, lambda *_, name=name: enter(name))
    yield
    for target, name in targets:
        event.listen(target, name, leave)


def surrounding(name):
    @hookimpl(hookwrapper=True, specname=name)
    def hook():
        enter(name)
        yield
        leave()

    return hook


@hookimpl(hookwrapper=True, specname="on_starting")
def on_starting(component):
    enter("on_starting")
    if hasattr(component, "job_type"):
        yield from surround_row_listeners()
    else:
        yield
    leave()


# As a listener of their own, they would make Airflow refuse the DAG that has `end_from_trigger`.
[listener] = plugin.AirvanePlugin.listeners
for name in HOOKS:
    setattr(listener, f"around_{name}", on_starting if name == "on_starting" else surrounding(name))
