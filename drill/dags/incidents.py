"""The DAGs of the drills about an incident's life. Each is named after its drill."""
# mypy: ignore-errors

from datetime import UTC, datetime

from airflow.sdk import DAG, get_current_context, task
from drill_parts import is_faulty, is_released

BAD_DAYS = (2, 4)
BAD_PARTS = (1, 3, 4)


@task
def load():
    if is_faulty():
        raise ConnectionError("no route to warehouse:5432")


@task
def load_day():
    day = get_current_context()["dag_run"].logical_date
    if is_faulty() or (
        day and day.day in BAD_DAYS and day.year < datetime.now(UTC).year and not is_released("backfill")
    ):
        raise FileNotFoundError("the day's export is gone")


@task
def load_part(part):
    if is_faulty() and part in BAD_PARTS:
        raise ValueError(f"part {part} is corrupt")


for name in ("brief_failure", "flapping", "paused_while_failing", "marked"):
    with DAG(name):
        load()

with DAG("backfill", schedule="@daily", start_date=datetime(2025, 1, 1, tzinfo=UTC), tags=["impact: critical"]):
    load_day()

with DAG("mapped"):
    load_part.expand(part=list(range(6)))

for number in range(13):
    with DAG(f"surge_{number}"):
        load()

with DAG("surge_payroll", tags=["impact: critical"]):
    load()
