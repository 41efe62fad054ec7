"""A real Airflow in an environment of its own, for `airvane demo` and the tests."""
