"""What Airflow loads. If this module fails, Airflow logs why and goes on without the listener."""

from airflow.plugins_manager import AirflowPlugin

from airvane_airflow.compatibility import fitting_listeners
from airvane_airflow.listener import HOOKS


class AirvanePlugin(AirflowPlugin):  # type: ignore[misc]
    name = "airvane"
    listeners = fitting_listeners(HOOKS)
