"""How the demo's settings learn of an Airflow whose address and password are new at each start."""

from airvane.base.locations import SHIPPED

DEMO_SETTINGS = SHIPPED / "demo" / "airvane.yml"
# A user, and its read-only role.
READER = "viewer"


def demo_variables(url: str, public_url: str, password: str) -> dict[str, str]:
    """The environment variables that demo/airvane.yml refers to."""
    return {"DEMO_AIRFLOW_URL": url, "DEMO_AIRFLOW_PUBLIC_URL": public_url, "DEMO_AIRFLOW_PASSWORD": password}
