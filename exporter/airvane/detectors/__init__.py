"""Each verdict about Airflow is reached once, here, and is exported as series for rules, dashboards and `status`."""
