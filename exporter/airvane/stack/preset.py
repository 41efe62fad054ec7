"""The options that turn Airflow's metrics on, as shipped in config/airflow.cfg."""

import configparser
from typing import Any

from airvane.base.locations import SHIPPED

PRESET_FILE = SHIPPED / "config" / "airflow.cfg"


def preset_options(host: str, port: int) -> dict[str, str]:
    """The `[metrics]` section, for a bridge at this address."""
    parser = configparser.ConfigParser(interpolation=None)
    parser.read_string(PRESET_FILE.read_text(encoding="utf-8"))
    return {**parser["metrics"], "statsd_host": host, "statsd_port": str(port)}


def helm_values(host: str, port: int, prefix: str) -> dict[str, Any]:
    """The same for Airflow's chart, whose own statsd_exporter is then of no use."""
    metrics = preset_options(host, port) | {"statsd_prefix": prefix}
    return {"statsd": {"enabled": False}, "config": {"metrics": metrics}}
