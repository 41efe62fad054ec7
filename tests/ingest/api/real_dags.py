"""DAG files for a real Airflow of any version: more DAGs than fit a page, and one for each kind of trouble."""

from tests.support.airflow import dag_file

FILLERS = 110

_HEAD = """\
import datetime

try:
    from airflow.sdk import DAG, task
except ImportError:
    from airflow import DAG
    from airflow.decorators import task

START = datetime.datetime(2025, 1, 1)
"""

_SEVERAL = f"""{_HEAD}
for number in range({FILLERS}):
    with DAG(f"filler_{{number:03}}", schedule=None, start_date=START, default_args={{"owner": "ana"}}):
        task(task_id="work")(lambda: None)()

with DAG("ledger", schedule=None, start_date=START, tags=["Team : Finance", "IMPACT:Critical"]):

    @task
    def extract():
        raise ConnectionError("no route to postgres://etl:hunter2@warehouse/ledger")

    @task
    def load():
        pass

    @task(trigger_rule="all_done")
    def clean_up():
        raise RuntimeError("nothing to clean up")

    extract() >> load() >> clean_up()

with DAG("mapped", schedule=None, start_date=START):

    @task
    def divide(by):
        return 1 / by

    divide.expand(by=[1, 0])
"""

_LATE = f"""{_HEAD}
try:
    from airflow.sdk import Asset
except ImportError:
    from airflow import Dataset as Asset

with DAG("by_asset", schedule=[Asset("orders")], start_date=START):
    task(task_id="work")(lambda: None)()

with DAG("passed_over", schedule="@daily", start_date=START, catchup=False, is_paused_upon_creation=True):
    task(task_id="work")(lambda: None)()
"""

_FAILS_TWICE = """
import pathlib
tries = pathlib.Path(__file__).with_suffix(".tries")
with tries.open("a") as file:
    file.write("x")
if len(tries.read_text()) < 3:
    raise TimeoutError("not yet")
"""

DAGS = {
    "several.py": _SEVERAL,
    "late.py": _LATE,
    # Paused at first, since its run would start before the API server that its task needs.
    "fine.py": dag_file("fine", dag_arguments="schedule='0 3 * * *', is_paused_upon_creation=True"),
    "retried.py": dag_file(
        "retried", _FAILS_TWICE, task_arguments="retries=2, retry_delay=datetime.timedelta(seconds=0)"
    ),
    "patient.py": dag_file(
        "patient", _FAILS_TWICE, task_arguments="retries=2, retry_delay=datetime.timedelta(seconds=18)"
    ),
    "killed.py": dag_file("killed", "import os; os.kill(os.getpid(), 9)"),
    "hanging.py": dag_file(
        "hanging", "import time; time.sleep(600)", dag_arguments="schedule=None, tags=['deadline: 5s']"
    ),
    "starved.py": dag_file("starved", task_arguments="pool='tiny'"),
    "pauses_itself.py": dag_file(
        "pauses_itself", "raise ValueError", dag_arguments="schedule=None, max_consecutive_failed_dag_runs=1"
    ),
    "broken.py": "import airflow  # a DAG file\nimport no_such_module\n",
}


def make_late(airflow, *, is_airflow_2):
    """Gives by_asset hourly successes until six hours ago, and has the scheduler pass over passed_over.

    They go back eight days. With under a week, a silence on a weekend would be excused.
    """
    own, kind = (
        ("execution_date, external_trigger", "dataset") if is_airflow_2 else ("run_after, clear_number", "asset")
    )
    airflow.database.execute(f"""
        WITH RECURSIVE past(age) AS (SELECT 6 UNION ALL SELECT age + 1 FROM past WHERE age < 198)
        INSERT INTO dag_run (dag_id, run_id, run_type, state, {own}, start_date, end_date, updated_at)
        SELECT 'by_asset', 'past_' || age, '{kind}_triggered', 'success', at, 0, at, at, at
        FROM (SELECT age, datetime('now', -age || ' hours') || '.000000' AS at FROM past);
        UPDATE dag SET is_paused = 0, has_import_errors = 1 WHERE dag_id = 'passed_over';
    """)
