"""`airvane demo`: the stack, and an Airflow whose DAGs misbehave."""

import os
import shutil
import socket
from pathlib import Path

import click

from airvane.base.errors import UserError
from airvane.base.locations import SHIPPED
from airvane.settings import Settings, load_settings
from airvane.settings.network import Listen, address_to_reach
from airvane.stack.demo_login import READER, demo_variables
from airvane.stack.local import run_stack
from airvane.stack.preflight import check_ports, sole_use_of
from airvane.stack.supervisor import Child
from airvane.tools.demo.home import LOOPBACK, AirflowHome, new_passwords
from airvane.tools.demo.installation import NEWEST, install_airflow

_FILES = SHIPPED / "demo"
# Editable, so that the cached environment follows an upgrade of Airvane.
_PLUGIN = f"-e {(SHIPPED / 'plugin').as_uri()}"

_WHAT_TO_EXPECT = """\
Airflow {version} is running at {url} (user admin, password {password}).

Open the dashboards, and watch this terminal for pages:

  healthy_orders     succeeds every 30 s           never pages
  failing_invoices   fails every minute            pages within a minute, and only once
  silent_payments    succeeds, but loads no rows   pages within a minute
  broken.py          cannot be imported            pages in about a minute
  starved_backfill   waits for a one-slot pool     pages in about a minute
  slow_report        turns slow on its 7th run     pages in about 2 minutes
  chain_ingest       fails on its 2nd run          pages in about 2 minutes, and says what it blocks
"""


def run_demo(config_path: Path, state_dir: Path) -> None:
    port, passwords = _free_port(), new_passwords()
    url = f"http://{LOOPBACK}:{port}"
    # In the environment, since the stack reads the file again.
    os.environ.update(demo_variables(url, url, passwords[READER]))
    settings = load_settings(config_path)
    demo_dir = state_dir.absolute() / "demo"
    with sole_use_of(demo_dir):
        _check_ports(settings.listen, config_path)
        installation = install_airflow(NEWEST, [_PLUGIN])
        # An earlier demo's alerts have been sent already, and would not page again.
        folder = demo_dir / "last-run"
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir(mode=0o700)
        home = AirflowHome(installation, folder / "airflow", port, passwords)
        _set_up(home, settings)
        run_stack(config_path, folder, [_child(home, name) for name in home.needed_components])


def _check_ports(listen: Listen, config_path: Path) -> None:
    """Before the installation, so that nobody waits for it in vain."""
    try:
        check_ports(listen, grafana=False)
    except UserError as error:
        raise UserError(f"{error.message}\nThe demo reads {config_path}; --config names another file.") from None


def _free_port() -> int:
    """Not 8080, where the user's own Airflow belongs."""
    with socket.create_server((LOOPBACK, 0)) as probe:
        return int(probe.getsockname()[1])


def _set_up(home: AirflowHome, settings: Settings) -> None:
    click.echo("Setting up Airflow ...", err=True)
    listen, token = settings.listen, settings.write_token
    bridge = address_to_reach(listen.host_of_bridge, listen.bridge)
    plugin = {"url": f"http://{bridge}", **({"token": token.reveal()} if token else {})}
    home.configure(bridge.rpartition(":")[0], listen.statsd[0], {"airvane": plugin})
    shutil.copytree(_FILES / "dags", home.dags_folder, dirs_exist_ok=True)
    home.create_sqlite_database()
    home.run("pools", "import", _FILES / "pools.json")


def _child(home: AirflowHome, name: str) -> Child:
    is_api = name == "api"
    message = _WHAT_TO_EXPECT.format(version=NEWEST, url=home.url, password=home.passwords["admin"])
    return Child(
        f"airflow-{name.replace('_', '-')}",
        home.components[name],
        env=home.environment,
        cwd=home.folder,
        ready_url=home.health_url if is_api else None,
        ready_message=message if is_api else None,
        # Its tasks are not worth waiting for.
        grace_seconds=1,
    )
