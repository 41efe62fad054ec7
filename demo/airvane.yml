# The demo's settings. With no receiver, pages show in the terminal.
deployments:
  # The demo sets these variables, since its Airflow has a new address and password at each start.
  demo:
    url: ${DEMO_AIRFLOW_URL}
    public_url: ${DEMO_AIRFLOW_PUBLIC_URL}
    username: viewer  # read-only
    password: ${DEMO_AIRFLOW_PASSWORD}
# Far below the defaults, so that every kind of page comes within minutes.
thresholds:
  pool_exhausted_for: 1m
  blocked_for: 20s
  slow_run_margin: 20s
