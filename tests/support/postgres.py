"""A real PostgreSQL on a free loopback port: Debian's, unpacked from apt if none is installed."""

import contextlib
import json
import os
import secrets
import shutil
import signal
import subprocess
import tempfile
from pathlib import Path

from airvane.base.locations import cache_dir
from airvane.tools.demo.building import built_once, run_showing_output
from tests.support.needs import cannot_run
from tests.support.ports import free_port
from tests.support.waiting import until

_IS_ROOT = os.geteuid() == 0
# The server refuses to run as root.
_SERVER_USER = {"user": "nobody", "group": "nogroup", "extra_groups": []} if _IS_ROOT else {}


def _newest_programs(root):
    servers = sorted(root.glob("usr/lib/postgresql/*/bin/initdb"), key=lambda path: float(path.parts[-3]))
    return servers[-1].parent if servers else None


def _installed_programs():
    on_path = shutil.which("initdb")
    return _newest_programs(Path("/")) or (on_path and Path(on_path).resolve().parent)


def _unpack(folder):
    """The packages that this machine lacks. Installing them would need root, and would start a server."""
    for part in ("lists/partial", "archives/partial"):
        (folder / part).mkdir(parents=True)
    apt = ["apt-get", "-qq", f"-oDir::State::Lists={folder}/lists", f"-oDir::Cache={folder}", "-oDebug::NoLocking=1"]
    # One broken source fails an update that still lists PostgreSQL.
    subprocess.run([*apt, "update"], check=False)
    run_showing_output([*apt, "install", "--download-only", "--no-install-recommends", "postgresql"], folder)
    for package in folder.glob("archives/*.deb"):
        run_showing_output(["dpkg-deb", "--extract", package, "root"], folder)


def _copy_of_unpacked(folder):
    """A copy, since the server's user may not be allowed into the cache."""
    if not shutil.which("apt-get"):
        cannot_run("PostgreSQL is not installed, and there is no apt to fetch it")
    unpacked = built_once(cache_dir() / "postgres", "fetching PostgreSQL", _unpack)
    return shutil.copytree(unpacked / "root", folder / "root", symlinks=True)


class Postgres:
    user = "airflow"
    database = "postgres"

    def __init__(self, folder):
        self.port = free_port()
        self.password = secrets.token_hex(8)
        self.address = f"{self.user}:{self.password}@127.0.0.1:{self.port}/{self.database}"
        self._folder = folder
        self._process = None
        self._programs = _installed_programs() or _newest_programs(_copy_of_unpacked(folder))
        self._environment = {
            "LD_LIBRARY_PATH": os.pathsep.join(str(path) for path in folder.glob("root/usr/lib/*-linux-*")),
            "PGHOST": "127.0.0.1",
            "PGPORT": str(self.port),
            "PGUSER": self.user,
            "PGPASSWORD": self.password,
            "PGDATABASE": self.database,
            "PGCLIENTENCODING": "UTF8",
        }
        (folder / "password").write_text(self.password)
        if _IS_ROOT:
            for path in (folder, folder / "password"):
                shutil.chown(path, _SERVER_USER["user"])
        options = ["--no-sync", "--encoding=UTF8", "--locale=C", "--auth=scram-sha-256", "--pwfile=password"]
        self._run("initdb", "data", f"--username={self.user}", *options, **_SERVER_USER)

    def start(self):
        settings = ["listen_addresses=127.0.0.1", f"port={self.port}", "unix_socket_directories=", "fsync=off"]
        with (self._folder / "log").open("a") as log:
            self._process = subprocess.Popen(
                [self._programs / "postgres", "-D", "data", *(f"--{setting}" for setting in settings)],
                cwd=self._folder,
                env=self._environment,
                stdout=log,
                stderr=log,
                **_SERVER_USER,
            )
        until(self._answers, "PostgreSQL to start")

    def stop(self):
        self._process.send_signal(signal.SIGINT)  # its fast shutdown, which does not wait for clients
        self._process.wait()

    def execute(self, sql):
        return self._run("psql", "-XAtq", "--set=ON_ERROR_STOP=1", input=sql)

    def query(self, sql):
        """Rows, as dictionaries."""
        return json.loads(self.execute(f"SELECT coalesce(json_agg(found), '[]') FROM ({sql}) AS found"))

    def dump(self):
        return self._run("pg_dump")

    def _answers(self):
        assert self._process.poll() is None, (self._folder / "log").read_text()
        with contextlib.suppress(AssertionError):
            return self.execute("SELECT 1")

    def _run(self, program, *arguments, **options):
        done = subprocess.run(
            [self._programs / program, *arguments],
            cwd=self._folder,
            env=self._environment,
            capture_output=True,
            encoding="utf-8",
            check=False,
            **options,
        )
        assert done.returncode == 0, done.stderr
        return done.stdout


@contextlib.contextmanager
def running_postgres():
    # Not under pytest's folder, which the server's user may not enter.
    with tempfile.TemporaryDirectory(prefix="airvane-postgres-") as folder:
        postgres = Postgres(Path(folder))
        postgres.start()
        try:
            yield postgres
        finally:
            postgres.stop()
