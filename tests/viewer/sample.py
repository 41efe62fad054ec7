"""A dashboard of what the kit can make and no shipped dashboard holds."""

from dashboards.kit.board import PanelRow, dashboard
from dashboards.kit.links import INTO_AIRFLOW
from dashboards.kit.panels import Column, stat, table
from dashboards.kit.style import COUNT


def sample_dashboard():
    columns = [
        Column("DAG", label="dag_id"),
        Column("Log", label="log_url", link=INTO_AIRFLOW),
        Column("Tries", query="tries", unit=COUNT),
    ]
    panels = [
        table("Logs", "A link that is a label's value.", columns, sort_by="Tries", empty="None"),
        stat("Broken", "A query that Prometheus refuses.", "sum("),
    ]
    return dashboard("sample", "Sample", "", variables=[], layout=[PanelRow(panels, height=8)], since="1h")
