"""Airflow's options as Airflow itself would read them, each with the place that it came from."""

import configparser
import os
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from airvane.base.components import BLOCKING_EXECUTORS
from airvane.base.errors import UserError
from airvane.stack.folders import read_as_it_is

BYTE_ORDER_MARK = "\ufeff"
OTHER_EXECUTOR = "In [core], set executor = LocalExecutor, which needs PostgreSQL or MySQL."

Sections = Mapping[str, Mapping[str, str]]

_DEFAULTS = {"statsd_host": "localhost", "statsd_port": "8125", "statsd_prefix": "airflow"}
# Airflow 2 still reads the names that these had before.
_EARLIER = {
    "metrics_allow_list": ("metrics", "statsd_allow_list"),
    "metrics_block_list": ("metrics", "statsd_block_list"),
    **{key: ("scheduler", key) for key in (*_DEFAULTS, "statsd_on", "stat_name_handler", "statsd_datadog_enabled")},
}
_TRUTHS = {"t": True, "true": True, "1": True, "f": False, "false": False, "0": False}
_LARGEST_FILE = 4 * 1024 * 1024


def variable(key: str, section: str = "metrics") -> str:
    return f"AIRFLOW__{section}__{key}".upper()


def truth(text: str) -> bool | None:
    """None for what Airflow refuses, such as `yes`."""
    return _TRUTHS.get(text.partition("#")[0].strip().lower())


@dataclass(frozen=True)
class Options:
    sections: Sections
    environ: Mapping[str, str] = field(default_factory=dict)

    def get(self, key: str, section: str = "metrics") -> str:
        if name := self.variable_of(key, section):
            return self.environ[name]
        return self.in_file(key, section)

    def is_on(self, key: str, section: str = "metrics") -> bool:
        return bool(truth(self.get(key, section)))

    def in_file(self, key: str, section: str = "metrics") -> str:
        """Or Airflow's default."""
        for place, name in _names(key, section):
            if name in self.sections.get(place, {}):
                return os.path.expandvars(self.sections[place][name])
        return _DEFAULTS.get(key, "")

    def variable_of(self, key: str, section: str = "metrics") -> str | None:
        """The variable that wins over the file, if one does."""
        names = (variable(name, place) for place, name in _names(key, section))
        return next((name for name in names if name in self.environ), None)


def blocking_executor(options: Options, *, is_airflow_2: bool) -> str | None:
    """A sentence on an executor that stops the scheduler's heartbeats. Airflow 3 has none."""
    executor = options.get("executor", "core").rpartition(".")[2].strip()
    if executor in BLOCKING_EXECUTORS or (is_airflow_2 and not executor):
        return (
            f"The executor is {executor or 'SequentialExecutor, by default'}. It stops the scheduler for as long as a "
            "task runs, so a long task raises AirflowSchedulerDown."
        )
    return None


def read_cfg(path: Path) -> str:
    if path.is_dir():
        raise UserError(f"{path} is a folder. Give the file, such as {path / 'airflow.cfg'}")
    if path.is_file() and path.stat().st_size > _LARGEST_FILE:
        raise UserError(f"{path} is over {_LARGEST_FILE // 2**20} MiB, so it is no airflow.cfg")
    return read_as_it_is(path)


def lines_of(text: str) -> list[str]:
    """With their ends. `str.splitlines` would also break at characters that end no line for Airflow."""
    return [line.decode(errors="surrogateescape") for line in text.encode(errors="surrogateescape").splitlines(True)]  # noqa: FBT003


def parse_cfg(text: str, path: Path) -> Sections:
    """No error quotes a line, which may hold a password."""
    if "\0" in text:
        raise UserError(f"{path} is not UTF-8 text, so Airflow cannot read it either. Save it as UTF-8.")
    parser = configparser.ConfigParser(interpolation=None)
    try:
        parser.read_file(lines_of(text.removeprefix(BYTE_ORDER_MARK)))
    except configparser.MissingSectionHeaderError as error:
        problem = f"line {error.lineno}: this comes before any [section]. Is it an airflow.cfg?"
    except configparser.ParsingError as error:
        problem = f"line {error.errors[0][0]}: this is neither `name = value`, a [section] nor a comment."
    except configparser.DuplicateSectionError as error:
        problem = f"line {error.lineno}: [{error.section}] stands twice, which Airflow refuses too. Join the two."
    except configparser.DuplicateOptionError as error:
        problem = f"line {error.lineno}: {error.option} stands twice, which Airflow refuses too. Keep one."
    else:
        return {name: dict(parser[name]) for name in parser.sections()}
    raise UserError(f"{path}, {problem}")


def _names(key: str, section: str) -> list[tuple[str, str]]:
    return [(section, key), *([_EARLIER[key]] if key in _EARLIER else [])]
