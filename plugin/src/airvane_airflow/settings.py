"""What Airflow's configuration and Connections say. Airflow is imported late, since it imports us while it starts."""

import functools
import sys
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from airvane_airflow.destination import DEFAULT_PORT, BridgeEndpoint
from airvane_airflow.provider import DEFAULT_CONN_ID


@functools.cache
def is_airflow_2() -> bool:
    from airflow import __version__

    return bool(__version__.startswith("2."))


@functools.cache
def base_url() -> str:
    return _option("base_url", section="webserver" if is_airflow_2() else "api").rstrip("/")


def log_folder() -> Path:
    return Path(_option("base_log_folder", section="logging")).expanduser()


def log_filename_template() -> str:
    return _option("log_filename_template", section="logging")


def is_supervised() -> bool:
    """Whether this is a child of an Airflow 3 supervisor, through which it reads Connections."""
    return getattr(sys.modules.get("airflow.sdk.execution_time.task_runner"), "SUPERVISOR_COMMS", None) is not None


def look_up_destination() -> BridgeEndpoint:
    """May query Airflow's database, so never call it on the scheduler's own thread."""
    url, token, extra = _option("url"), _option("token"), {}
    if not url:
        connection = _connection(_option("conn_id") or DEFAULT_CONN_ID)
        url, extra = connection_url(connection), connection.extra_dejson
        token = (connection.password or "").strip() or token
    deployment = str(extra.get("deployment") or _option("deployment"))
    name = {"deployment": deployment} if deployment else {"statsd_prefix": _option("statsd_prefix", section="metrics")}
    ca_file = str(extra.get("ca_file") or _option("ca_file"))
    spool = log_folder() / ".airvane-unsent"
    return BridgeEndpoint(url, token, ca_file, {**name, "base_url": base_url()}, spool)


def connection_url(connection: Any) -> str:
    """The host is a name or a whole address. As for Airflow's HTTP hook, the schema may hold the scheme."""
    host, port = (connection.host or "").strip(), connection.port
    if not host:
        raise ValueError(f"the Connection {connection.conn_id} has no host")
    if "://" not in host:
        is_secure = "https" in {(connection.schema or "").strip().lower(), connection.conn_type}
        host = f"{'https' if is_secure else 'http'}://{host}"
        port = port or (None if is_secure else DEFAULT_PORT)
    parts = urlsplit(host)
    return parts._replace(netloc=f"{parts.netloc}:{port}").geturl() if port and not parts.port else host


def _option(name: str, section: str = "airvane") -> str:
    from airflow.configuration import conf

    # airflow.cfg keeps the quotes that people put round a value.
    return str(conf.get(section, name, fallback=None) or "").strip().strip("\"'")


def _connection(conn_id: str) -> Any:
    try:
        if is_supervised():
            from airflow.sdk import Connection

            return Connection.get(conn_id)
        from airflow.models.connection import Connection as StoredConnection

        return StoredConnection.get_connection_from_secrets(conn_id)
    except Exception as error:
        raise LookupError(f"set [airvane] url, or add the Connection {conn_id} ({error})") from error
