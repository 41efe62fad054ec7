"""An Airflow home: the preset, loopback only, fresh secrets, and nothing from the user's own Airflow."""

import base64
import configparser
import contextlib
import json
import os
import secrets
import shutil
import sqlite3
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from airvane.stack.demo_login import READER
from airvane.stack.preset import preset_options
from airvane.tools.demo.building import built_once, run_quietly
from airvane.tools.demo.installation import DemoAirflow

LOOPBACK = "127.0.0.1"

Options = Mapping[str, Mapping[str, object]]

_NOT_INHERITED = ("AIRFLOW", "_AIRFLOW", "OTEL_", "PYTHON", "GUNICORN_", "UVICORN_", "WEB_CONCURRENCY")


def new_passwords() -> dict[str, str]:
    return {role: secrets.token_hex(8) for role in ("admin", READER)}


@dataclass(frozen=True)
class AirflowHome:
    installation: DemoAirflow
    folder: Path
    port: int
    # By user name, which is also the user's role.
    passwords: dict[str, str] = field(default_factory=new_passwords, repr=False)

    @property
    def url(self) -> str:
        return f"http://{LOOPBACK}:{self.port}"

    @property
    def health_url(self) -> str:
        return self.url + ("/health" if self.installation.is_airflow_2 else "/api/v2/monitor/health")

    @property
    def dags_folder(self) -> Path:
        return self.folder / "dags"

    @property
    def sqlite_file(self) -> Path:
        return self.folder / "airflow.db"

    @property
    def components(self) -> dict[str, list[str]]:
        """The command of each component. Log servers can only bind every interface, so logs are read from disk."""
        airflow = str(self.installation.programs / "airflow")
        return {
            "api": [airflow, "webserver" if self.installation.is_airflow_2 else "api-server"],
            "scheduler": [airflow, "scheduler", "--skip-serve-logs"],
            "dag_processor": [airflow, "dag-processor"],
            "triggerer": [airflow, "triggerer", "--skip-serve-logs"],
        }

    @property
    def needed_components(self) -> tuple[str, ...]:
        """The fewest that can run a DAG. The API is first, since a task that starts before it answers fails."""
        return ("scheduler",) if self.installation.is_airflow_2 else ("api", "scheduler", "dag_processor")

    @property
    def environment(self) -> dict[str, str]:
        """The whole environment of an Airflow process, not additions to one."""
        return {
            **{name: value for name, value in os.environ.items() if not name.startswith(_NOT_INHERITED)},
            "AIRFLOW_HOME": str(self.folder),
            "PATH": os.pathsep.join([str(self.installation.programs), *os.get_exec_path()]),
            "PYTHONUTF8": "1",
            "PYTHONUNBUFFERED": "1",
            # Tasks call the API server, which a proxy could not reach.
            "no_proxy": "*",
            # Airflow 2 would otherwise run tasks on SQLite inside the scheduler, which then stops beating.
            "_AIRFLOW__SKIP_DATABASE_EXECUTOR_COMPATIBILITY_CHECK": "1",
        }

    def configure(self, statsd_host: str, statsd_port: int, *overrides: Options) -> None:
        """Writes airflow.cfg, which must exist before two components start, or each makes up its own keys."""
        self.folder.mkdir(parents=True, exist_ok=True)
        self.folder.chmod(0o700)
        self.dags_folder.mkdir(exist_ok=True)
        parser = configparser.ConfigParser(interpolation=None)
        of_version = self._airflow_2_options() if self.installation.is_airflow_2 else self._airflow_3_options()
        preset = {"metrics": preset_options(statsd_host, statsd_port)}
        for options in (self._common_options(), of_version, preset, *overrides):
            parser.read_dict(
                {
                    section: {name: str(value).replace("%", "%%") for name, value in values.items()}
                    for section, values in options.items()
                }
            )
        with (self.folder / "airflow.cfg").open("w", encoding="utf-8") as file:
            parser.write(file)
        (self.folder / "simple_auth_manager_passwords.json.generated").write_text(json.dumps(self.passwords))

    def run(self, *arguments: str | Path) -> str:
        """The output of `airflow ARGUMENTS`."""
        return run_quietly([self.installation.programs / "airflow", *arguments], self.folder, self.environment)

    def create_sqlite_database(self) -> None:
        """Copies an empty database, since migrating one is the slowest part of a start."""

        def build(folder: Path) -> None:
            self.run("db", "migrate")
            with contextlib.closing(sqlite3.connect(self.sqlite_file)) as database:
                # Lets components read while another writes. The mode is kept in the file.
                database.execute("PRAGMA journal_mode = WAL")
            shutil.move(self.sqlite_file, folder)

        cached = built_once(self.installation.folder / "sqlite", "creating Airflow's database", build)
        shutil.copyfile(cached / self.sqlite_file.name, self.sqlite_file)

    def _common_options(self) -> Options:
        return {
            "core": {
                "executor": "LocalExecutor",
                "parallelism": 4,
                "load_examples": False,
                "dags_are_paused_at_creation": False,
                "fernet_key": base64.urlsafe_b64encode(secrets.token_bytes(32)).decode(),
            },
            "database": {"sql_alchemy_conn": f"sqlite:///{self.sqlite_file}?timeout=60"},
        }

    def _airflow_2_options(self) -> Options:
        return {
            "webserver": {
                "web_server_host": LOOPBACK,
                "web_server_port": self.port,
                "base_url": self.url,
                "workers": 1,
                "worker_refresh_interval": 0,
                "secret_key": secrets.token_hex(32),
            },
            "api": {"auth_backends": "airflow.api.auth.backend.basic_auth,airflow.api.auth.backend.session"},
            "scheduler": {"parsing_processes": 1},
        }

    def _airflow_3_options(self) -> Options:
        return {
            "core": {"simple_auth_manager_users": ",".join(f"{role}:{role}" for role in self.passwords)},
            "api": {
                "host": LOOPBACK,
                "port": self.port,
                "base_url": self.url,
                "workers": 1,
                "secret_key": secrets.token_hex(32),
            },
            "api_auth": {"jwt_secret": secrets.token_hex(64)},
            "dag_processor": {"parsing_processes": 1},
            # On a busy machine the first answers take longer than the usual 5 s, and a healthy task would fail.
            "workers": {"execution_api_timeout": 30},
        }
