"""Three DAGs that assets link. The first fails twice in each ten runs, which blocks a report of another team."""

from datetime import timedelta

from airflow.sdk import DAG, Asset, get_current_context, task

ORDERS, FACTS = Asset("demo://orders"), Asset("demo://order_facts")
ROUND, FAILING = 10, (1, 2)
FINANCE = ["team: finance", "impact: critical", "deadline: 5m"]

with DAG("chain_ingest", schedule=timedelta(minutes=2), max_active_runs=1, tags=["team: data"], doc_md=__doc__):

    @task(outlets=[ORDERS])
    def fetch_orders() -> None:
        earlier_runs = get_current_context()["ti"].get_dr_count("chain_ingest", states=["success", "failed"])
        if earlier_runs % ROUND in FAILING:
            raise ConnectionError("the shop's database refuses connections")

    fetch_orders()

with DAG("chain_transform", schedule=[ORDERS], tags=["team: data"], doc_md=__doc__):

    @task(outlets=[FACTS])
    def build_facts() -> None:
        pass

    build_facts()

with DAG("chain_report", schedule=[FACTS], tags=FINANCE, doc_md=__doc__):

    @task
    def send_report() -> None:
        pass

    send_report()
