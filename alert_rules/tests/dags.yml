# Generated from alert_rules/source/dags.yml by `python -m alert_rules.generate`.
rule_files:
- ../dags.yml
evaluation_interval: 5s
tests:
- name: AirflowDagFailed fires at the very first failure
  interval: 5s
  input_series:
  - series: airflow_dag_failing_since_timestamp_seconds{deployment="prod", dag_id="orders", impact="normal", task_id="load", error="KeyError", job="airvane", instance="bridge"}
    values: _ 1800000000.25x1
  - series: airvane_threshold{threshold="surge_dags"}
    values: 10x2
  promql_expr_test:
  - expr: count_over_time(ALERTS{alertname="AirflowDagFailed", alertstate="firing"}[1d])
    eval_time: 5s
    exp_samples: []
  - expr: ALERTS{alertname="AirflowDagFailed", alertstate="firing"}
    eval_time: 10s
    exp_samples:
    - labels: ALERTS{alertname="AirflowDagFailed",alertstate="firing",deployment="prod",dag_id="orders",impact="normal",severity="warning"}
      value: 1
  alert_rule_test:
  - eval_time: 10s
    alertname: AirflowDagFailed
    exp_alerts:
    - exp_labels:
        deployment: prod
        dag_id: orders
        impact: normal
        severity: warning
      exp_annotations:
        summary: DAG failed
        description: The last run of orders failed. It has been failing since 2027-01-15 08:00 UTC.
        run_id: ''
        task_id: load
        try_number: ''
        error: KeyError
        data_interval: ''
        run_url: ''
        log_url: ''
        dashboard_url: http://localhost:9103/d/airvane-dag?var-deployment=prod&var-dag=orders
        runbook_url: http://localhost:9103/runbooks/AirflowDagFailed
        silence_url: http://localhost:9093/#/silences/new?filter=%7Balertname%3D%22AirflowDagFailed%22%2Cdeployment%3D%22prod%22%2Cdag_id%3D%22orders%22%7D
- name: AirflowDagFailed fires as critical, with the team, for a DAG of critical impact
  interval: 5s
  input_series:
  - series: airflow_dag_failing_since_timestamp_seconds{deployment="prod", dag_id="pay", team="finance", impact="critical"}
    values: 1x1
  - series: airvane_threshold{threshold="surge_dags"}
    values: 10x1
  promql_expr_test:
  - expr: ALERTS{alertname="AirflowDagFailed", alertstate="firing"}
    eval_time: 5s
    exp_samples:
    - labels: ALERTS{alertname="AirflowDagFailed",alertstate="firing",deployment="prod",dag_id="pay",team="finance",impact="critical",severity="critical"}
      value: 1
- name: AirflowDagFailed fires as one alert while its details change
  interval: 5s
  input_series:
  - series: airflow_dag_failing_since_timestamp_seconds{deployment="prod", dag_id="orders", impact="normal"}
    values: 1800000000x3 stale
  - series: airflow_dag_failing_since_timestamp_seconds{deployment="prod", dag_id="orders", impact="normal", error="Boom"}
    values: _x4 1800000000x3
  - series: airvane_threshold{threshold="surge_dags"}
    values: 10x5
  promql_expr_test:
  - expr: ALERTS{alertname="AirflowDagFailed", alertstate="firing"}
    eval_time: 15s
    exp_samples:
    - labels: ALERTS{alertname="AirflowDagFailed",alertstate="firing",deployment="prod",dag_id="orders",impact="normal",severity="warning"}
      value: 1
  - expr: ALERTS{alertname="AirflowDagFailed", alertstate="firing"}
    eval_time: 20s
    exp_samples:
    - labels: ALERTS{alertname="AirflowDagFailed",alertstate="firing",deployment="prod",dag_id="orders",impact="normal",severity="warning"}
      value: 1
  - expr: ALERTS{alertname="AirflowDagFailed", alertstate="firing"}
    eval_time: 25s
    exp_samples:
    - labels: ALERTS{alertname="AirflowDagFailed",alertstate="firing",deployment="prod",dag_id="orders",impact="normal",severity="warning"}
      value: 1
  alert_rule_test:
  - eval_time: 25s
    alertname: AirflowDagFailed
    exp_alerts:
    - exp_labels:
        deployment: prod
        dag_id: orders
        impact: normal
        severity: warning
      exp_annotations:
        summary: DAG failed
        description: The last run of orders failed. It has been failing since 2027-01-15 08:00 UTC.
        run_id: ''
        task_id: ''
        try_number: ''
        error: Boom
        data_interval: ''
        run_url: ''
        log_url: ''
        dashboard_url: http://localhost:9103/d/airvane-dag?var-deployment=prod&var-dag=orders
        runbook_url: http://localhost:9103/runbooks/AirflowDagFailed
        silence_url: http://localhost:9093/#/silences/new?filter=%7Balertname%3D%22AirflowDagFailed%22%2Cdeployment%3D%22prod%22%2Cdag_id%3D%22orders%22%7D
- name: AirflowDagFailed fires as one alert when a restart of Prometheus leaves the old details beside the new
  interval: 5s
  input_series:
  - series: airflow_dag_failing_since_timestamp_seconds{deployment="prod", dag_id="orders", impact="normal", error="Old"}
    values: 1x3
  - series: airflow_dag_failing_since_timestamp_seconds{deployment="prod", dag_id="orders", impact="normal", error="New"}
    values: _x4 1x3
  - series: airvane_threshold{threshold="surge_dags"}
    values: 10x5
  promql_expr_test:
  - expr: ALERTS{alertname="AirflowDagFailed", alertstate="firing"}
    eval_time: 15s
    exp_samples:
    - labels: ALERTS{alertname="AirflowDagFailed",alertstate="firing",deployment="prod",dag_id="orders",impact="normal",severity="warning"}
      value: 1
  - expr: ALERTS{alertname="AirflowDagFailed", alertstate="firing"}
    eval_time: 20s
    exp_samples:
    - labels: ALERTS{alertname="AirflowDagFailed",alertstate="firing",deployment="prod",dag_id="orders",impact="normal",severity="warning"}
      value: 1
  - expr: ALERTS{alertname="AirflowDagFailed", alertstate="firing"}
    eval_time: 25s
    exp_samples:
    - labels: ALERTS{alertname="AirflowDagFailed",alertstate="firing",deployment="prod",dag_id="orders",impact="normal",severity="warning"}
      value: 1
- name: AirflowDagFailed fires with a notifier's severity and wording, and keeps that severity once it has gone out
  interval: 5s
  input_series:
  - series: airflow_dag_failing_since_timestamp_seconds{deployment="prod", dag_id="orders", impact="normal", notice_severity="critical", notice_summary="Orders are missing"}
    values: 1800000000x1 stale
  - series: airflow_dag_failing_since_timestamp_seconds{deployment="prod", dag_id="orders", impact="normal", notice_severity="warning", notice_summary="Orders are still missing"}
    values: _x2 1800000000x2
  - series: airvane_threshold{threshold="surge_dags"}
    values: 10x4
  promql_expr_test:
  - expr: ALERTS{alertname="AirflowDagFailed", alertstate="firing"}
    eval_time: 5s
    exp_samples:
    - labels: ALERTS{alertname="AirflowDagFailed",alertstate="firing",deployment="prod",dag_id="orders",impact="normal",severity="critical"}
      value: 1
  - expr: ALERTS{alertname="AirflowDagFailed", alertstate="firing"}
    eval_time: 10s
    exp_samples:
    - labels: ALERTS{alertname="AirflowDagFailed",alertstate="firing",deployment="prod",dag_id="orders",impact="normal",severity="critical"}
      value: 1
  - expr: ALERTS{alertname="AirflowDagFailed", alertstate="firing"}
    eval_time: 20s
    exp_samples:
    - labels: ALERTS{alertname="AirflowDagFailed",alertstate="firing",deployment="prod",dag_id="orders",impact="normal",severity="critical"}
      value: 1
  alert_rule_test:
  - eval_time: 20s
    alertname: AirflowDagFailed
    exp_alerts:
    - exp_labels:
        deployment: prod
        dag_id: orders
        impact: normal
        severity: critical
      exp_annotations:
        summary: Orders are still missing
        description: The last run of orders failed. It has been failing since 2027-01-15 08:00 UTC.
        run_id: ''
        task_id: ''
        try_number: ''
        error: ''
        data_interval: ''
        run_url: ''
        log_url: ''
        dashboard_url: http://localhost:9103/d/airvane-dag?var-deployment=prod&var-dag=orders
        runbook_url: http://localhost:9103/runbooks/AirflowDagFailed
        silence_url: http://localhost:9093/#/silences/new?filter=%7Balertname%3D%22AirflowDagFailed%22%2Cdeployment%3D%22prod%22%2Cdag_id%3D%22orders%22%7D
- name: AirflowDagFailed fires as critical when a late notifier override asks to wake someone
  interval: 5s
  input_series:
  - series: airflow_dag_failing_since_timestamp_seconds{deployment="prod", dag_id="orders", impact="normal"}
    values: 1x1 stale
  - series: airflow_dag_failing_since_timestamp_seconds{deployment="prod", dag_id="orders", impact="normal", notice_severity="critical"}
    values: _x2 1x2
  - series: airvane_threshold{threshold="surge_dags"}
    values: 10x3
  promql_expr_test:
  - expr: ALERTS{alertname="AirflowDagFailed", alertstate="firing"}
    eval_time: 15s
    exp_samples:
    - labels: ALERTS{alertname="AirflowDagFailed",alertstate="firing",deployment="prod",dag_id="orders",impact="normal",severity="critical"}
      value: 1
- name: AirflowDagFailed stays quiet for a retry that succeeds
  interval: 5s
  input_series:
  - series: airflow_task_outcomes_total{deployment="prod", dag_id="orders", task_id="load", state="up_for_retry"}
    values: 1x4
  - series: airflow_dag_runs_total{deployment="prod", dag_id="orders", state="success"}
    values: _x2 1x2
  - series: airvane_threshold{threshold="surge_dags"}
    values: 10x4
  promql_expr_test:
  - expr: count_over_time(ALERTS{alertname="AirflowDagFailed", alertstate="firing"}[1d])
    eval_time: 20s
    exp_samples: []
- name: AirflowDagFailed resolves, and does not come back when the bridge then stops
  interval: 5s
  input_series:
  - series: airflow_dag_failing_since_timestamp_seconds{deployment="prod", dag_id="orders", impact="normal"}
    values: 1x1 stale
  - series: airvane_threshold{threshold="surge_dags"}
    values: 10x3 stale
  promql_expr_test:
  - expr: ALERTS{alertname="AirflowDagFailed", alertstate="firing"}
    eval_time: 5s
    exp_samples:
    - labels: ALERTS{alertname="AirflowDagFailed",alertstate="firing",deployment="prod",dag_id="orders",impact="normal",severity="warning"}
      value: 1
  - expr: ALERTS{alertname="AirflowDagFailed", alertstate="firing"}
    eval_time: 10s
    exp_samples: []
  - expr: ALERTS{alertname="AirflowDagFailed", alertstate="firing"}
    eval_time: 20s
    exp_samples: []
  - expr: ALERTS{alertname="AirflowDagFailed", alertstate="firing"}
    eval_time: 30s
    exp_samples: []
- name: AirflowDagFailed resolves when the bridge returns with news of a success
  interval: 5s
  input_series:
  - series: airflow_dag_failing_since_timestamp_seconds{deployment="prod", dag_id="orders", impact="normal"}
    values: 1x1 stale
  - series: airvane_threshold{threshold="surge_dags"}
    values: 10x1 stale _x5 10x1
  promql_expr_test:
  - expr: ALERTS{alertname="AirflowDagFailed", alertstate="firing"}
    eval_time: 35s
    exp_samples:
    - labels: ALERTS{alertname="AirflowDagFailed",alertstate="firing",deployment="prod",dag_id="orders",impact="normal",severity="warning"}
      value: 1
  - expr: ALERTS{alertname="AirflowDagFailed", alertstate="firing"}
    eval_time: 40s
    exp_samples: []
- name: AirflowDagFailed resolves at its next success
  interval: 5s
  input_series:
  - series: airflow_dag_failing_since_timestamp_seconds{deployment="prod", dag_id="orders", impact="normal", task_id="load", error="KeyError", job="airvane", instance="bridge"}
    values: _ 1800000000.25x1 stale
  - series: airvane_threshold{threshold="surge_dags"}
    values: 10x3
  promql_expr_test:
  - expr: ALERTS{alertname="AirflowDagFailed", alertstate="firing"}
    eval_time: 10s
    exp_samples:
    - labels: ALERTS{alertname="AirflowDagFailed",alertstate="firing",deployment="prod",dag_id="orders",impact="normal",severity="warning"}
      value: 1
  - expr: ALERTS{alertname="AirflowDagFailed", alertstate="firing"}
    eval_time: 15s
    exp_samples: []
- name: AirflowDagFailed holds while the bridge is down
  interval: 5s
  input_series:
  - series: airflow_dag_failing_since_timestamp_seconds{deployment="prod", dag_id="orders", impact="normal", task_id="load", error="KeyError", job="airvane", instance="bridge"}
    values: _ 1800000000.25x1 stale
  - series: airvane_threshold{threshold="surge_dags"}
    values: 10x2 stale
  promql_expr_test:
  - expr: ALERTS{alertname="AirflowDagFailed", alertstate="firing"}
    eval_time: 15s
    exp_samples:
    - labels: ALERTS{alertname="AirflowDagFailed",alertstate="firing",deployment="prod",dag_id="orders",impact="normal",severity="warning"}
      value: 1
  - expr: ALERTS{alertname="AirflowDagFailed", alertstate="firing"}
    eval_time: 375s
    exp_samples:
    - labels: ALERTS{alertname="AirflowDagFailed",alertstate="firing",deployment="prod",dag_id="orders",impact="normal",severity="warning"}
      value: 1
- name: AirflowDagFailed holds for half an hour after a loss of values
  interval: 5s
  input_series:
  - series: airflow_dag_failing_since_timestamp_seconds{deployment="prod", dag_id="orders", impact="normal", task_id="load", error="KeyError", job="airvane", instance="bridge"}
    values: _ 1800000000.25x1 stale
  - series: airvane_state_lost_seconds{part="values"}
    values: _x3 1 1800 1800
  - series: airvane_threshold{threshold="surge_dags"}
    values: 10x4
  promql_expr_test:
  - expr: ALERTS{alertname="AirflowDagFailed", alertstate="firing"}
    eval_time: 15s
    exp_samples:
    - labels: ALERTS{alertname="AirflowDagFailed",alertstate="firing",deployment="prod",dag_id="orders",impact="normal",severity="warning"}
      value: 1
  - expr: ALERTS{alertname="AirflowDagFailed", alertstate="firing"}
    eval_time: 20s
    exp_samples: []
- name: AirflowDagFailed holds after a loss of records until good news comes
  interval: 5s
  input_series:
  - series: airflow_dag_failing_since_timestamp_seconds{deployment="prod", dag_id="orders", impact="normal", task_id="load", error="KeyError", job="airvane", instance="bridge"}
    values: _ 1800000000.25x1 stale
  - series: airvane_state_lost_seconds{part="records"}
    values: _x3 1 1800 1800
  - series: airflow_dag_last_run_timestamp_seconds{deployment="prod",dag_id="orders",state="success"}
    values: _x5 25
  - series: airvane_threshold{threshold="surge_dags"}
    values: 10x5
  promql_expr_test:
  - expr: ALERTS{alertname="AirflowDagFailed", alertstate="firing"}
    eval_time: 15s
    exp_samples:
    - labels: ALERTS{alertname="AirflowDagFailed",alertstate="firing",deployment="prod",dag_id="orders",impact="normal",severity="warning"}
      value: 1
  - expr: ALERTS{alertname="AirflowDagFailed", alertstate="firing"}
    eval_time: 20s
    exp_samples:
    - labels: ALERTS{alertname="AirflowDagFailed",alertstate="firing",deployment="prod",dag_id="orders",impact="normal",severity="warning"}
      value: 1
  - expr: ALERTS{alertname="AirflowDagFailed", alertstate="firing"}
    eval_time: 25s
    exp_samples: []
- name: AirflowDagFailed fires when a restart of Prometheus leaves its record with other details
  interval: 5s
  input_series:
  - series: airflow_dag_failing_since_timestamp_seconds{deployment="prod", dag_id="orders", impact="normal", task_id="load", error="KeyError", job="airvane", instance="bridge"}
    values: _ 1800000000.25x1
  - series: airvane:airflow_dag_failed:condition{deployment="prod",dag_id="orders",impact="normal",run_id="before"}
    values: '1'
  - series: airvane_threshold{threshold="surge_dags"}
    values: 10x2
  promql_expr_test:
  - expr: ALERTS{alertname="AirflowDagFailed", alertstate="firing"}
    eval_time: 10s
    exp_samples:
    - labels: ALERTS{alertname="AirflowDagFailed",alertstate="firing",deployment="prod",dag_id="orders",impact="normal",severity="warning"}
      value: 1
- name: AirflowFailureSurge fires when enough DAGs have begun to fail
  interval: 5s
  input_series:
  - series: airflow_dag_failing_since_timestamp_seconds{deployment="prod", dag_id="a"}
    values: 0+0x1
  - series: airflow_dag_failing_since_timestamp_seconds{deployment="prod", dag_id="b"}
    values: _ 5
  - series: airvane_threshold{threshold="surge_dags"}
    values: 2x1
  promql_expr_test:
  - expr: count_over_time(ALERTS{alertname="AirflowFailureSurge", alertstate="firing"}[1d])
    eval_time: 0s
    exp_samples: []
  - expr: ALERTS{alertname="AirflowFailureSurge", alertstate="firing"}
    eval_time: 5s
    exp_samples:
    - labels: ALERTS{alertname="AirflowFailureSurge",alertstate="firing",deployment="prod",severity="critical"}
      value: 1
  alert_rule_test:
  - eval_time: 5s
    alertname: AirflowFailureSurge
    exp_alerts:
    - exp_labels:
        deployment: prod
        severity: critical
      exp_annotations:
        summary: Many DAGs are failing
        description: 2 DAGs or more have begun to fail within minutes of each other. Look for something that they share.
        dashboard_url: http://localhost:9103/d/airvane-triage?var-deployment=prod
        runbook_url: http://localhost:9103/runbooks/AirflowFailureSurge
        silence_url: http://localhost:9093/#/silences/new?filter=%7Balertname%3D%22AirflowFailureSurge%22%2Cdeployment%3D%22prod%22%7D
- name: AirflowFailureSurge stays quiet for the few that always fail
  interval: 5s
  input_series:
  - series: airflow_dag_failing_since_timestamp_seconds{deployment="prod", dag_id="a"}
    values: -9000x2
  - series: airflow_dag_failing_since_timestamp_seconds{deployment="prod", dag_id="b"}
    values: -8990x2
  - series: airflow_dag_failing_since_timestamp_seconds{deployment="prod", dag_id="c"}
    values: _ 5x1
  - series: airvane_threshold{threshold="surge_dags"}
    values: 2x2
  promql_expr_test:
  - expr: count_over_time(ALERTS{alertname="AirflowFailureSurge", alertstate="firing"}[1d])
    eval_time: 10s
    exp_samples: []
- name: AirflowFailureSurge resolves when they recover, and not because two minutes have passed
  interval: 5s
  input_series:
  - series: airflow_dag_failing_since_timestamp_seconds{deployment="prod", dag_id="a"}
    values: -100x12
  - series: airflow_dag_failing_since_timestamp_seconds{deployment="prod", dag_id="b"}
    values: -100x10 stale
  - series: airflow_dag_failing_since_timestamp_seconds{deployment="prod", dag_id="old"}
    values: -9000x12
  - series: airvane_threshold{threshold="surge_dags"}
    values: 2x11
  promql_expr_test:
  - expr: ALERTS{alertname="AirflowFailureSurge", alertstate="firing"}
    eval_time: 0s
    exp_samples:
    - labels: ALERTS{alertname="AirflowFailureSurge",alertstate="firing",deployment="prod",severity="critical"}
      value: 1
  - expr: ALERTS{alertname="AirflowFailureSurge", alertstate="firing"}
    eval_time: 50s
    exp_samples:
    - labels: ALERTS{alertname="AirflowFailureSurge",alertstate="firing",deployment="prod",severity="critical"}
      value: 1
  - expr: ALERTS{alertname="AirflowFailureSurge", alertstate="firing"}
    eval_time: 55s
    exp_samples: []
- name: AirflowFailureSurge resolves when fewer than `surge_dags` of them are still failing
  interval: 5s
  input_series:
  - series: airflow_dag_failing_since_timestamp_seconds{deployment="prod", dag_id="a"}
    values: 0+0x1 stale
  - series: airflow_dag_failing_since_timestamp_seconds{deployment="prod", dag_id="b"}
    values: _ 5 stale
  - series: airvane_threshold{threshold="surge_dags"}
    values: 2x2
  promql_expr_test:
  - expr: ALERTS{alertname="AirflowFailureSurge", alertstate="firing"}
    eval_time: 5s
    exp_samples:
    - labels: ALERTS{alertname="AirflowFailureSurge",alertstate="firing",deployment="prod",severity="critical"}
      value: 1
  - expr: ALERTS{alertname="AirflowFailureSurge", alertstate="firing"}
    eval_time: 10s
    exp_samples: []
- name: AirflowFailureSurge holds while the bridge is down
  interval: 5s
  input_series:
  - series: airflow_dag_failing_since_timestamp_seconds{deployment="prod", dag_id="a"}
    values: 0+0x1 stale
  - series: airflow_dag_failing_since_timestamp_seconds{deployment="prod", dag_id="b"}
    values: _ 5 stale
  - series: airvane_threshold{threshold="surge_dags"}
    values: 2x1 stale
  promql_expr_test:
  - expr: ALERTS{alertname="AirflowFailureSurge", alertstate="firing"}
    eval_time: 10s
    exp_samples:
    - labels: ALERTS{alertname="AirflowFailureSurge",alertstate="firing",deployment="prod",severity="critical"}
      value: 1
  - expr: ALERTS{alertname="AirflowFailureSurge", alertstate="firing"}
    eval_time: 25s
    exp_samples:
    - labels: ALERTS{alertname="AirflowFailureSurge",alertstate="firing",deployment="prod",severity="critical"}
      value: 1
- name: AirflowFailureSurge holds for half an hour after a loss of values
  interval: 5s
  input_series:
  - series: airflow_dag_failing_since_timestamp_seconds{deployment="prod", dag_id="a"}
    values: 0+0x1 stale
  - series: airflow_dag_failing_since_timestamp_seconds{deployment="prod", dag_id="b"}
    values: _ 5 stale
  - series: airvane_state_lost_seconds{part="values"}
    values: _x2 1 1800 1800
  - series: airvane_threshold{threshold="surge_dags"}
    values: 2x3
  promql_expr_test:
  - expr: ALERTS{alertname="AirflowFailureSurge", alertstate="firing"}
    eval_time: 10s
    exp_samples:
    - labels: ALERTS{alertname="AirflowFailureSurge",alertstate="firing",deployment="prod",severity="critical"}
      value: 1
  - expr: ALERTS{alertname="AirflowFailureSurge", alertstate="firing"}
    eval_time: 15s
    exp_samples: []
- name: AirflowFailureSurge stays quiet during AirflowDatabaseDown
  interval: 5s
  input_series:
  - series: airflow_dag_failing_since_timestamp_seconds{deployment="prod", dag_id="a"}
    values: 0+0x1
  - series: airflow_dag_failing_since_timestamp_seconds{deployment="prod", dag_id="b"}
    values: _ 5
  - series: ALERTS{alertname="AirflowDatabaseDown",alertstate="firing",severity="critical",deployment="prod"}
    values: 1x2
  - series: airvane_threshold{threshold="surge_dags"}
    values: 2x1
  promql_expr_test:
  - expr: count_over_time(ALERTS{alertname="AirflowFailureSurge", alertstate="firing"}[1d])
    eval_time: 5s
    exp_samples: []
- name: AirflowDagPaused fires for a DAG that paused itself
  interval: 5s
  input_series:
  - series: airflow_dag_paused_timestamp_seconds{deployment="prod", dag_id="orders", impact="normal", reason="auto"}
    values: 1800000000x1
  - series: airvane_threshold{threshold="surge_dags"}
    values: 10x1
  promql_expr_test:
  - expr: ALERTS{alertname="AirflowDagPaused", alertstate="firing"}
    eval_time: 5s
    exp_samples:
    - labels: ALERTS{alertname="AirflowDagPaused",alertstate="firing",deployment="prod",dag_id="orders",impact="normal",severity="warning"}
      value: 1
  alert_rule_test:
  - eval_time: 5s
    alertname: AirflowDagPaused
    exp_alerts:
    - exp_labels:
        deployment: prod
        dag_id: orders
        impact: normal
        severity: warning
      exp_annotations:
        summary: DAG paused
        description: orders failed too many times in a row, and paused itself at 2027-01-15 08:00 UTC.
        dashboard_url: http://localhost:9103/d/airvane-dag?var-deployment=prod&var-dag=orders
        runbook_url: http://localhost:9103/runbooks/AirflowDagPaused
        silence_url: http://localhost:9093/#/silences/new?filter=%7Balertname%3D%22AirflowDagPaused%22%2Cdeployment%3D%22prod%22%2Cdag_id%3D%22orders%22%7D
- name: AirflowDagPaused fires for a critical DAG that a person paused
  interval: 5s
  input_series:
  - series: airflow_dag_paused_timestamp_seconds{deployment="prod", dag_id="pay", impact="critical", reason="critical", user="ops"}
    values: 1800000000x1
  - series: airvane_threshold{threshold="surge_dags"}
    values: 10x1
  promql_expr_test:
  - expr: ALERTS{alertname="AirflowDagPaused", alertstate="firing"}
    eval_time: 5s
    exp_samples:
    - labels: ALERTS{alertname="AirflowDagPaused",alertstate="firing",deployment="prod",dag_id="pay",impact="critical",severity="warning"}
      value: 1
  alert_rule_test:
  - eval_time: 5s
    alertname: AirflowDagPaused
    exp_alerts:
    - exp_labels:
        deployment: prod
        dag_id: pay
        impact: critical
        severity: warning
      exp_annotations:
        summary: DAG paused
        description: pay is of critical impact, and was paused by ops at 2027-01-15 08:00 UTC.
        dashboard_url: http://localhost:9103/d/airvane-dag?var-deployment=prod&var-dag=pay
        runbook_url: http://localhost:9103/runbooks/AirflowDagPaused
        silence_url: http://localhost:9093/#/silences/new?filter=%7Balertname%3D%22AirflowDagPaused%22%2Cdeployment%3D%22prod%22%2Cdag_id%3D%22pay%22%7D
- name: AirflowDagPaused stays quiet for an ordinary DAG that a person paused
  interval: 5s
  input_series:
  - series: airflow_dag_paused{deployment="prod", dag_id="orders"}
    values: 1x2
  - series: airvane_threshold{threshold="surge_dags"}
    values: 10x2
  promql_expr_test:
  - expr: count_over_time(ALERTS{alertname="AirflowDagPaused", alertstate="firing"}[1d])
    eval_time: 10s
    exp_samples: []
- name: AirflowDagPaused resolves when it is unpaused
  interval: 5s
  input_series:
  - series: airflow_dag_paused_timestamp_seconds{deployment="prod", dag_id="orders", impact="normal", reason="auto"}
    values: 1800000000x1 stale
  - series: airvane_threshold{threshold="surge_dags"}
    values: 10x2
  promql_expr_test:
  - expr: ALERTS{alertname="AirflowDagPaused", alertstate="firing"}
    eval_time: 5s
    exp_samples:
    - labels: ALERTS{alertname="AirflowDagPaused",alertstate="firing",deployment="prod",dag_id="orders",impact="normal",severity="warning"}
      value: 1
  - expr: ALERTS{alertname="AirflowDagPaused", alertstate="firing"}
    eval_time: 10s
    exp_samples: []
- name: AirflowDagPaused holds while the bridge is down
  interval: 5s
  input_series:
  - series: airflow_dag_paused_timestamp_seconds{deployment="prod", dag_id="orders", impact="normal", reason="auto"}
    values: 1800000000x1 stale
  - series: airvane_threshold{threshold="surge_dags"}
    values: 10x1 stale
  promql_expr_test:
  - expr: ALERTS{alertname="AirflowDagPaused", alertstate="firing"}
    eval_time: 10s
    exp_samples:
    - labels: ALERTS{alertname="AirflowDagPaused",alertstate="firing",deployment="prod",dag_id="orders",impact="normal",severity="warning"}
      value: 1
  - expr: ALERTS{alertname="AirflowDagPaused", alertstate="firing"}
    eval_time: 25s
    exp_samples:
    - labels: ALERTS{alertname="AirflowDagPaused",alertstate="firing",deployment="prod",dag_id="orders",impact="normal",severity="warning"}
      value: 1
- name: AirflowDagPaused holds for half an hour after a loss of values
  interval: 5s
  input_series:
  - series: airflow_dag_paused_timestamp_seconds{deployment="prod", dag_id="orders", impact="normal", reason="auto"}
    values: 1800000000x1 stale
  - series: airvane_state_lost_seconds{part="values"}
    values: _x2 1 1800 1800
  - series: airvane_threshold{threshold="surge_dags"}
    values: 10x3
  promql_expr_test:
  - expr: ALERTS{alertname="AirflowDagPaused", alertstate="firing"}
    eval_time: 10s
    exp_samples:
    - labels: ALERTS{alertname="AirflowDagPaused",alertstate="firing",deployment="prod",dag_id="orders",impact="normal",severity="warning"}
      value: 1
  - expr: ALERTS{alertname="AirflowDagPaused", alertstate="firing"}
    eval_time: 15s
    exp_samples: []
- name: AirflowDagPaused fires when a restart of Prometheus leaves its record with other details
  interval: 5s
  input_series:
  - series: airflow_dag_paused_timestamp_seconds{deployment="prod", dag_id="orders", impact="normal", reason="auto"}
    values: 1800000000x1
  - series: airvane:airflow_dag_paused:condition{deployment="prod",dag_id="orders",impact="normal",reason="before"}
    values: '1'
  - series: airvane_threshold{threshold="surge_dags"}
    values: 10x1
  promql_expr_test:
  - expr: ALERTS{alertname="AirflowDagPaused", alertstate="firing"}
    eval_time: 5s
    exp_samples:
    - labels: ALERTS{alertname="AirflowDagPaused",alertstate="firing",deployment="prod",dag_id="orders",impact="normal",severity="warning"}
      value: 1
- name: AirflowCallbacksFailing fires at the first error
  interval: 5s
  input_series:
  - series: airflow_callback_failed_timestamp_seconds{deployment="prod", dag_id="orders", impact="critical"}
    values: 1800000000x1
  - series: airvane_threshold{threshold="surge_dags"}
    values: 10x1
  promql_expr_test:
  - expr: ALERTS{alertname="AirflowCallbacksFailing", alertstate="firing"}
    eval_time: 5s
    exp_samples:
    - labels: ALERTS{alertname="AirflowCallbacksFailing",alertstate="firing",deployment="prod",dag_id="orders",impact="critical",severity="warning"}
      value: 1
  alert_rule_test:
  - eval_time: 5s
    alertname: AirflowCallbacksFailing
    exp_alerts:
    - exp_labels:
        deployment: prod
        dag_id: orders
        impact: critical
        severity: warning
      exp_annotations:
        summary: Callback failed
        description: A callback of orders raised an error at 2027-01-15 08:00 UTC, so what it should have sent may be lost.
        dashboard_url: http://localhost:9103/d/airvane-dag?var-deployment=prod&var-dag=orders
        runbook_url: http://localhost:9103/runbooks/AirflowCallbacksFailing
        silence_url: http://localhost:9093/#/silences/new?filter=%7Balertname%3D%22AirflowCallbacksFailing%22%2Cdeployment%3D%22prod%22%2Cdag_id%3D%22orders%22%7D
- name: AirflowCallbacksFailing fires when the metric names no DAG
  interval: 5s
  input_series:
  - series: airflow_callback_failed_timestamp_seconds{deployment="prod"}
    values: 1800000000x1
  - series: airvane_threshold{threshold="surge_dags"}
    values: 10x1
  promql_expr_test:
  - expr: ALERTS{alertname="AirflowCallbacksFailing", alertstate="firing"}
    eval_time: 5s
    exp_samples:
    - labels: ALERTS{alertname="AirflowCallbacksFailing",alertstate="firing",deployment="prod",severity="warning"}
      value: 1
  alert_rule_test:
  - eval_time: 5s
    alertname: AirflowCallbacksFailing
    exp_alerts:
    - exp_labels:
        deployment: prod
        severity: warning
      exp_annotations:
        summary: Callback failed
        description: A callback of some DAG raised an error at 2027-01-15 08:00 UTC, so what it should have sent may be lost.
        dashboard_url: http://localhost:9103/d/airvane-triage?var-deployment=prod
        runbook_url: http://localhost:9103/runbooks/AirflowCallbacksFailing
        silence_url: http://localhost:9093/#/silences/new?filter=%7Balertname%3D%22AirflowCallbacksFailing%22%2Cdeployment%3D%22prod%22%2Cdag_id%3D%22%22%7D
- name: AirflowCallbacksFailing stays quiet for errors of long ago
  interval: 5s
  input_series:
  - series: airflow_dag_callback_errors_total{deployment="prod", dag_id="orders"}
    values: 7x2
  - series: airvane_threshold{threshold="surge_dags"}
    values: 10x2
  promql_expr_test:
  - expr: count_over_time(ALERTS{alertname="AirflowCallbacksFailing", alertstate="firing"}[1d])
    eval_time: 10s
    exp_samples: []
- name: AirflowCallbacksFailing resolves after `quiet_period` with no such error
  interval: 5s
  input_series:
  - series: airflow_callback_failed_timestamp_seconds{deployment="prod", dag_id="orders", impact="critical"}
    values: 1800000000x1 stale
  - series: airvane_threshold{threshold="surge_dags"}
    values: 10x2
  promql_expr_test:
  - expr: ALERTS{alertname="AirflowCallbacksFailing", alertstate="firing"}
    eval_time: 5s
    exp_samples:
    - labels: ALERTS{alertname="AirflowCallbacksFailing",alertstate="firing",deployment="prod",dag_id="orders",impact="critical",severity="warning"}
      value: 1
  - expr: ALERTS{alertname="AirflowCallbacksFailing", alertstate="firing"}
    eval_time: 10s
    exp_samples: []
- name: AirflowCallbacksFailing holds while the bridge is down
  interval: 5s
  input_series:
  - series: airflow_callback_failed_timestamp_seconds{deployment="prod", dag_id="orders", impact="critical"}
    values: 1800000000x1 stale
  - series: airvane_threshold{threshold="surge_dags"}
    values: 10x1 stale
  promql_expr_test:
  - expr: ALERTS{alertname="AirflowCallbacksFailing", alertstate="firing"}
    eval_time: 10s
    exp_samples:
    - labels: ALERTS{alertname="AirflowCallbacksFailing",alertstate="firing",deployment="prod",dag_id="orders",impact="critical",severity="warning"}
      value: 1
  - expr: ALERTS{alertname="AirflowCallbacksFailing", alertstate="firing"}
    eval_time: 25s
    exp_samples:
    - labels: ALERTS{alertname="AirflowCallbacksFailing",alertstate="firing",deployment="prod",dag_id="orders",impact="critical",severity="warning"}
      value: 1
- name: AirflowCallbacksFailing holds for half an hour after a loss of values
  interval: 5s
  input_series:
  - series: airflow_callback_failed_timestamp_seconds{deployment="prod", dag_id="orders", impact="critical"}
    values: 1800000000x1 stale
  - series: airvane_state_lost_seconds{part="values"}
    values: _x2 1 1800 1800
  - series: airvane_threshold{threshold="surge_dags"}
    values: 10x3
  promql_expr_test:
  - expr: ALERTS{alertname="AirflowCallbacksFailing", alertstate="firing"}
    eval_time: 10s
    exp_samples:
    - labels: ALERTS{alertname="AirflowCallbacksFailing",alertstate="firing",deployment="prod",dag_id="orders",impact="critical",severity="warning"}
      value: 1
  - expr: ALERTS{alertname="AirflowCallbacksFailing", alertstate="firing"}
    eval_time: 15s
    exp_samples: []
- name: AirflowCallbacksFailing stays quiet during AirflowDatabaseDown
  interval: 5s
  input_series:
  - series: airflow_callback_failed_timestamp_seconds{deployment="prod", dag_id="orders", impact="critical"}
    values: 1800000000x1
  - series: ALERTS{alertname="AirflowDatabaseDown",alertstate="firing",severity="critical",deployment="prod",dag_id="orders"}
    values: 1x2
  - series: airvane_threshold{threshold="surge_dags"}
    values: 10x1
  promql_expr_test:
  - expr: count_over_time(ALERTS{alertname="AirflowCallbacksFailing", alertstate="firing"}[1d])
    eval_time: 5s
    exp_samples: []
