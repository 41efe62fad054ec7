# Generated from alert_rules/source/tasks.yml by `python -m alert_rules.generate`.
rule_files:
- ../tasks.yml
evaluation_interval: 5s
tests:
- name: AirflowRetryStorm fires when many tries are retried
  interval: 5s
  input_series:
  - series: airflow_retry_storm_ratio{deployment="prod"}
    values: _ 0.45
  - series: airvane_threshold{threshold="surge_dags"}
    values: 10x1
  promql_expr_test:
  - expr: count_over_time(ALERTS{alertname="AirflowRetryStorm", alertstate="firing"}[1d])
    eval_time: 0s
    exp_samples: []
  - expr: ALERTS{alertname="AirflowRetryStorm", alertstate="firing"}
    eval_time: 5s
    exp_samples:
    - labels: ALERTS{alertname="AirflowRetryStorm",alertstate="firing",deployment="prod",severity="warning"}
      value: 1
  alert_rule_test:
  - eval_time: 5s
    alertname: AirflowRetryStorm
    exp_alerts:
    - exp_labels:
        deployment: prod
        severity: warning
      exp_annotations:
        summary: Retry storm
        description: 45% of the tries of the last ten minutes failed and will be retried.
        dashboard_url: http://localhost:9103/d/airvane-triage?var-deployment=prod
        runbook_url: http://localhost:9103/runbooks/AirflowRetryStorm
        silence_url: http://localhost:9093/#/silences/new?filter=%7Balertname%3D%22AirflowRetryStorm%22%2Cdeployment%3D%22prod%22%7D
- name: AirflowRetryStorm stays quiet for single retries
  interval: 5s
  input_series:
  - series: airflow_task_outcomes_total{deployment="prod", dag_id="orders", task_id="load", state="up_for_retry"}
    values: 1+1x2
  - series: airvane_threshold{threshold="surge_dags"}
    values: 10x2
  promql_expr_test:
  - expr: count_over_time(ALERTS{alertname="AirflowRetryStorm", alertstate="firing"}[1d])
    eval_time: 10s
    exp_samples: []
- name: AirflowRetryStorm resolves after `quiet_period` below that share
  interval: 5s
  input_series:
  - series: airflow_retry_storm_ratio{deployment="prod"}
    values: _ 0.45 stale
  - series: airvane_threshold{threshold="surge_dags"}
    values: 10x2
  promql_expr_test:
  - expr: ALERTS{alertname="AirflowRetryStorm", alertstate="firing"}
    eval_time: 5s
    exp_samples:
    - labels: ALERTS{alertname="AirflowRetryStorm",alertstate="firing",deployment="prod",severity="warning"}
      value: 1
  - expr: ALERTS{alertname="AirflowRetryStorm", alertstate="firing"}
    eval_time: 10s
    exp_samples: []
- name: AirflowRetryStorm holds while the bridge is down
  interval: 5s
  input_series:
  - series: airflow_retry_storm_ratio{deployment="prod"}
    values: _ 0.45 stale
  - series: airvane_threshold{threshold="surge_dags"}
    values: 10x1 stale
  promql_expr_test:
  - expr: ALERTS{alertname="AirflowRetryStorm", alertstate="firing"}
    eval_time: 10s
    exp_samples:
    - labels: ALERTS{alertname="AirflowRetryStorm",alertstate="firing",deployment="prod",severity="warning"}
      value: 1
  - expr: ALERTS{alertname="AirflowRetryStorm", alertstate="firing"}
    eval_time: 370s
    exp_samples:
    - labels: ALERTS{alertname="AirflowRetryStorm",alertstate="firing",deployment="prod",severity="warning"}
      value: 1
- name: AirflowRetryStorm holds for half an hour after a loss of values
  interval: 5s
  input_series:
  - series: airflow_retry_storm_ratio{deployment="prod"}
    values: _ 0.45 stale
  - series: airvane_state_lost_seconds{part="values"}
    values: _x2 1 1800 1800
  - series: airvane_threshold{threshold="surge_dags"}
    values: 10x3
  promql_expr_test:
  - expr: ALERTS{alertname="AirflowRetryStorm", alertstate="firing"}
    eval_time: 10s
    exp_samples:
    - labels: ALERTS{alertname="AirflowRetryStorm",alertstate="firing",deployment="prod",severity="warning"}
      value: 1
  - expr: ALERTS{alertname="AirflowRetryStorm", alertstate="firing"}
    eval_time: 15s
    exp_samples: []
- name: AirflowRetryStorm stays quiet during AirflowDatabaseDown
  interval: 5s
  input_series:
  - series: airflow_retry_storm_ratio{deployment="prod"}
    values: _ 0.45
  - series: ALERTS{alertname="AirflowDatabaseDown",alertstate="firing",severity="critical",deployment="prod"}
    values: 1x2
  - series: airvane_threshold{threshold="surge_dags"}
    values: 10x1
  promql_expr_test:
  - expr: count_over_time(ALERTS{alertname="AirflowRetryStorm", alertstate="firing"}[1d])
    eval_time: 5s
    exp_samples: []
- name: AirflowRetryStorm stays quiet during AirflowApiDown
  interval: 5s
  input_series:
  - series: airflow_retry_storm_ratio{deployment="prod"}
    values: _ 0.45
  - series: ALERTS{alertname="AirflowApiDown",alertstate="firing",severity="critical",deployment="prod"}
    values: 1x2
  - series: airvane_threshold{threshold="surge_dags"}
    values: 10x1
  promql_expr_test:
  - expr: count_over_time(ALERTS{alertname="AirflowRetryStorm", alertstate="firing"}[1d])
    eval_time: 5s
    exp_samples: []
- name: AirflowRetryStorm stays quiet during AirflowFailureSurge
  interval: 5s
  input_series:
  - series: airflow_retry_storm_ratio{deployment="prod"}
    values: _ 0.45
  - series: ALERTS{alertname="AirflowFailureSurge",alertstate="firing",severity="critical",deployment="prod"}
    values: 1x2
  - series: airvane_threshold{threshold="surge_dags"}
    values: 10x1
  promql_expr_test:
  - expr: count_over_time(ALERTS{alertname="AirflowRetryStorm", alertstate="firing"}[1d])
    eval_time: 5s
    exp_samples: []
- name: AirflowTaskFailed fires for a task whose run goes on
  interval: 5s
  input_series:
  - series: airflow_task_failing_since_timestamp_seconds{deployment="prod", dag_id="orders", impact="normal", task_id="load", error="KeyError", log_url="http://airflow/log"}
    values: 1800000000x1
  - series: airvane_threshold{threshold="surge_dags"}
    values: 10x1
  promql_expr_test:
  - expr: ALERTS{alertname="AirflowTaskFailed", alertstate="firing"}
    eval_time: 5s
    exp_samples:
    - labels: ALERTS{alertname="AirflowTaskFailed",alertstate="firing",deployment="prod",dag_id="orders",impact="normal",severity="warning"}
      value: 1
  alert_rule_test:
  - eval_time: 5s
    alertname: AirflowTaskFailed
    exp_alerts:
    - exp_labels:
        deployment: prod
        dag_id: orders
        impact: normal
        severity: warning
      exp_annotations:
        summary: Task failed
        description: Task load of orders failed for good at 2027-01-15 08:00 UTC, and its run went on without it.
        run_id: ''
        task_id: load
        try_number: ''
        error: KeyError
        data_interval: ''
        run_url: ''
        log_url: http://airflow/log
        dashboard_url: http://localhost:9103/d/airvane-dag?var-deployment=prod&var-dag=orders
        runbook_url: http://localhost:9103/runbooks/AirflowTaskFailed
        silence_url: http://localhost:9093/#/silences/new?filter=%7Balertname%3D%22AirflowTaskFailed%22%2Cdeployment%3D%22prod%22%2Cdag_id%3D%22orders%22%7D
- name: AirflowTaskFailed fires once for a DAG, however many tasks
  interval: 5s
  input_series:
  - series: airflow_task_failing_since_timestamp_seconds{deployment="prod", dag_id="orders", impact="normal", task_id="a"}
    values: 1x1 stale
  - series: airflow_task_failing_since_timestamp_seconds{deployment="prod", dag_id="orders", impact="normal", task_id="b"}
    values: _x2 2x1
  - series: airvane_threshold{threshold="surge_dags"}
    values: 10x3
  promql_expr_test:
  - expr: ALERTS{alertname="AirflowTaskFailed", alertstate="firing"}
    eval_time: 5s
    exp_samples:
    - labels: ALERTS{alertname="AirflowTaskFailed",alertstate="firing",deployment="prod",dag_id="orders",impact="normal",severity="warning"}
      value: 1
  - expr: ALERTS{alertname="AirflowTaskFailed", alertstate="firing"}
    eval_time: 10s
    exp_samples:
    - labels: ALERTS{alertname="AirflowTaskFailed",alertstate="firing",deployment="prod",dag_id="orders",impact="normal",severity="warning"}
      value: 1
  - expr: ALERTS{alertname="AirflowTaskFailed", alertstate="firing"}
    eval_time: 15s
    exp_samples:
    - labels: ALERTS{alertname="AirflowTaskFailed",alertstate="firing",deployment="prod",dag_id="orders",impact="normal",severity="warning"}
      value: 1
- name: AirflowTaskFailed stays quiet for a retry
  interval: 5s
  input_series:
  - series: airflow_task_outcomes_total{deployment="prod", dag_id="orders", task_id="load", state="up_for_retry"}
    values: 1x2
  - series: airvane_threshold{threshold="surge_dags"}
    values: 10x2
  promql_expr_test:
  - expr: count_over_time(ALERTS{alertname="AirflowTaskFailed", alertstate="firing"}[1d])
    eval_time: 10s
    exp_samples: []
- name: AirflowTaskFailed resolves at the next success of each such task
  interval: 5s
  input_series:
  - series: airflow_task_failing_since_timestamp_seconds{deployment="prod", dag_id="orders", impact="normal", task_id="load", error="KeyError", log_url="http://airflow/log"}
    values: 1800000000x1 stale
  - series: airvane_threshold{threshold="surge_dags"}
    values: 10x2
  promql_expr_test:
  - expr: ALERTS{alertname="AirflowTaskFailed", alertstate="firing"}
    eval_time: 5s
    exp_samples:
    - labels: ALERTS{alertname="AirflowTaskFailed",alertstate="firing",deployment="prod",dag_id="orders",impact="normal",severity="warning"}
      value: 1
  - expr: ALERTS{alertname="AirflowTaskFailed", alertstate="firing"}
    eval_time: 10s
    exp_samples: []
- name: AirflowTaskFailed holds while the bridge is down
  interval: 5s
  input_series:
  - series: airflow_task_failing_since_timestamp_seconds{deployment="prod", dag_id="orders", impact="normal", task_id="load", error="KeyError", log_url="http://airflow/log"}
    values: 1800000000x1 stale
  - series: airvane_threshold{threshold="surge_dags"}
    values: 10x1 stale
  promql_expr_test:
  - expr: ALERTS{alertname="AirflowTaskFailed", alertstate="firing"}
    eval_time: 10s
    exp_samples:
    - labels: ALERTS{alertname="AirflowTaskFailed",alertstate="firing",deployment="prod",dag_id="orders",impact="normal",severity="warning"}
      value: 1
  - expr: ALERTS{alertname="AirflowTaskFailed", alertstate="firing"}
    eval_time: 25s
    exp_samples:
    - labels: ALERTS{alertname="AirflowTaskFailed",alertstate="firing",deployment="prod",dag_id="orders",impact="normal",severity="warning"}
      value: 1
- name: AirflowTaskFailed holds for half an hour after a loss of values
  interval: 5s
  input_series:
  - series: airflow_task_failing_since_timestamp_seconds{deployment="prod", dag_id="orders", impact="normal", task_id="load", error="KeyError", log_url="http://airflow/log"}
    values: 1800000000x1 stale
  - series: airvane_state_lost_seconds{part="values"}
    values: _x2 1 1800 1800
  - series: airvane_threshold{threshold="surge_dags"}
    values: 10x3
  promql_expr_test:
  - expr: ALERTS{alertname="AirflowTaskFailed", alertstate="firing"}
    eval_time: 10s
    exp_samples:
    - labels: ALERTS{alertname="AirflowTaskFailed",alertstate="firing",deployment="prod",dag_id="orders",impact="normal",severity="warning"}
      value: 1
  - expr: ALERTS{alertname="AirflowTaskFailed", alertstate="firing"}
    eval_time: 15s
    exp_samples: []
- name: AirflowTaskFailed holds after a loss of records until good news comes
  interval: 5s
  input_series:
  - series: airflow_task_failing_since_timestamp_seconds{deployment="prod", dag_id="orders", impact="normal", task_id="load", error="KeyError", log_url="http://airflow/log"}
    values: 1800000000x1 stale
  - series: airvane_state_lost_seconds{part="records"}
    values: _x2 1 1800 1800
  - series: airflow_dag_last_run_timestamp_seconds{deployment="prod",dag_id="orders",state="success"}
    values: _x4 20
  - series: airvane_threshold{threshold="surge_dags"}
    values: 10x4
  promql_expr_test:
  - expr: ALERTS{alertname="AirflowTaskFailed", alertstate="firing"}
    eval_time: 10s
    exp_samples:
    - labels: ALERTS{alertname="AirflowTaskFailed",alertstate="firing",deployment="prod",dag_id="orders",impact="normal",severity="warning"}
      value: 1
  - expr: ALERTS{alertname="AirflowTaskFailed", alertstate="firing"}
    eval_time: 15s
    exp_samples:
    - labels: ALERTS{alertname="AirflowTaskFailed",alertstate="firing",deployment="prod",dag_id="orders",impact="normal",severity="warning"}
      value: 1
  - expr: ALERTS{alertname="AirflowTaskFailed", alertstate="firing"}
    eval_time: 20s
    exp_samples: []
- name: AirflowTaskFailed stays quiet during AirflowDatabaseDown
  interval: 5s
  input_series:
  - series: airflow_task_failing_since_timestamp_seconds{deployment="prod", dag_id="orders", impact="normal", task_id="load", error="KeyError", log_url="http://airflow/log"}
    values: 1800000000x1
  - series: ALERTS{alertname="AirflowDatabaseDown",alertstate="firing",severity="critical",deployment="prod",dag_id="orders"}
    values: 1x2
  - series: airvane_threshold{threshold="surge_dags"}
    values: 10x1
  promql_expr_test:
  - expr: count_over_time(ALERTS{alertname="AirflowTaskFailed", alertstate="firing"}[1d])
    eval_time: 5s
    exp_samples: []
- name: AirflowTaskFailed fires when a restart of Prometheus leaves its record with other details
  interval: 5s
  input_series:
  - series: airflow_task_failing_since_timestamp_seconds{deployment="prod", dag_id="orders", impact="normal", task_id="load", error="KeyError", log_url="http://airflow/log"}
    values: 1800000000x1
  - series: airvane:airflow_task_failed:condition{deployment="prod",dag_id="orders",impact="normal",run_id="before"}
    values: '1'
  - series: airvane_threshold{threshold="surge_dags"}
    values: 10x1
  promql_expr_test:
  - expr: ALERTS{alertname="AirflowTaskFailed", alertstate="firing"}
    eval_time: 5s
    exp_samples:
    - labels: ALERTS{alertname="AirflowTaskFailed",alertstate="firing",deployment="prod",dag_id="orders",impact="normal",severity="warning"}
      value: 1
- name: AirflowTasksKilled fires at the first kill
  interval: 5s
  input_series:
  - series: airflow_task_killed_timestamp_seconds{deployment="prod", dag_id="orders", impact="normal", task_id="load"}
    values: 1800000000x1
  - series: airvane_threshold{threshold="surge_dags"}
    values: 10x1
  promql_expr_test:
  - expr: ALERTS{alertname="AirflowTasksKilled", alertstate="firing"}
    eval_time: 5s
    exp_samples:
    - labels: ALERTS{alertname="AirflowTasksKilled",alertstate="firing",deployment="prod",dag_id="orders",impact="normal",severity="warning"}
      value: 1
  alert_rule_test:
  - eval_time: 5s
    alertname: AirflowTasksKilled
    exp_alerts:
    - exp_labels:
        deployment: prod
        dag_id: orders
        impact: normal
        severity: warning
      exp_annotations:
        summary: Task killed
        description: A task of orders died without reporting at 2027-01-15 08:00 UTC. It may have run out of memory, or lost its worker.
        run_id: ''
        task_id: load
        try_number: ''
        error: ''
        data_interval: ''
        run_url: ''
        log_url: ''
        dashboard_url: http://localhost:9103/d/airvane-dag?var-deployment=prod&var-dag=orders
        runbook_url: http://localhost:9103/runbooks/AirflowTasksKilled
        silence_url: http://localhost:9093/#/silences/new?filter=%7Balertname%3D%22AirflowTasksKilled%22%2Cdeployment%3D%22prod%22%2Cdag_id%3D%22orders%22%7D
- name: AirflowTasksKilled stays quiet for a kill that the page of the task's failure tells of
  interval: 5s
  input_series:
  - series: airflow_task_killed_timestamp_seconds{deployment="prod", dag_id="orders", impact="normal", final="true"}
    values: 1800000000x2
  - series: airvane_threshold{threshold="surge_dags"}
    values: 10x2
  promql_expr_test:
  - expr: count_over_time(ALERTS{alertname="AirflowTasksKilled", alertstate="firing"}[1d])
    eval_time: 10s
    exp_samples: []
- name: AirflowTasksKilled stays quiet for a task that was lost in a restart of the API server, and is retried
  interval: 5s
  input_series:
  - series: airflow_task_killed_timestamp_seconds{deployment="prod", dag_id="orders", impact="normal"}
    values: _x6 1800000000x25
  - series: airflow_component_unhealthy_seconds{deployment="prod", component="api"}
    values: 0+5x3 stale
  - series: airvane_threshold{threshold="surge_dags"}
    values: 10x31
  promql_expr_test:
  - expr: count_over_time(ALERTS{alertname="AirflowTasksKilled", alertstate="firing"}[1d])
    eval_time: 155s
    exp_samples: []
- name: AirflowTasksKilled fires for a new kill, and not for one that a dead API server has explained
  interval: 5s
  input_series:
  - series: airflow_task_killed_timestamp_seconds{deployment="prod", dag_id="orders", impact="normal"}
    values: 1800000000x31 1800000160x1
  - series: ALERTS{alertname="AirflowApiDown", alertstate="firing", severity="critical", deployment="prod"}
    values: 1 stale
  - series: airvane_threshold{threshold="surge_dags"}
    values: 10x33
  promql_expr_test:
  - expr: count_over_time(ALERTS{alertname="AirflowTasksKilled", alertstate="firing"}[1d])
    eval_time: 155s
    exp_samples: []
  - expr: ALERTS{alertname="AirflowTasksKilled", alertstate="firing"}
    eval_time: 165s
    exp_samples:
    - labels: ALERTS{alertname="AirflowTasksKilled",alertstate="firing",deployment="prod",dag_id="orders",impact="normal",severity="warning"}
      value: 1
- name: AirflowTasksKilled stays quiet for a counted kill that the bridge has put down to a person
  interval: 5s
  input_series:
  - series: airflow_task_external_kills_total{deployment="prod", dag_id="orders", task_id="load"}
    values: 0 1x1
  - series: airvane_threshold{threshold="surge_dags"}
    values: 10x2
  promql_expr_test:
  - expr: count_over_time(ALERTS{alertname="AirflowTasksKilled", alertstate="firing"}[1d])
    eval_time: 10s
    exp_samples: []
- name: AirflowTasksKilled resolves after `quiet_period` with no kill
  interval: 5s
  input_series:
  - series: airflow_task_killed_timestamp_seconds{deployment="prod", dag_id="orders", impact="normal", task_id="load"}
    values: 1800000000x1 stale
  - series: airvane_threshold{threshold="surge_dags"}
    values: 10x2
  promql_expr_test:
  - expr: ALERTS{alertname="AirflowTasksKilled", alertstate="firing"}
    eval_time: 5s
    exp_samples:
    - labels: ALERTS{alertname="AirflowTasksKilled",alertstate="firing",deployment="prod",dag_id="orders",impact="normal",severity="warning"}
      value: 1
  - expr: ALERTS{alertname="AirflowTasksKilled", alertstate="firing"}
    eval_time: 10s
    exp_samples: []
- name: AirflowTasksKilled holds while the bridge is down
  interval: 5s
  input_series:
  - series: airflow_task_killed_timestamp_seconds{deployment="prod", dag_id="orders", impact="normal", task_id="load"}
    values: 1800000000x1 stale
  - series: airvane_threshold{threshold="surge_dags"}
    values: 10x1 stale
  promql_expr_test:
  - expr: ALERTS{alertname="AirflowTasksKilled", alertstate="firing"}
    eval_time: 10s
    exp_samples:
    - labels: ALERTS{alertname="AirflowTasksKilled",alertstate="firing",deployment="prod",dag_id="orders",impact="normal",severity="warning"}
      value: 1
  - expr: ALERTS{alertname="AirflowTasksKilled", alertstate="firing"}
    eval_time: 25s
    exp_samples:
    - labels: ALERTS{alertname="AirflowTasksKilled",alertstate="firing",deployment="prod",dag_id="orders",impact="normal",severity="warning"}
      value: 1
- name: AirflowTasksKilled holds for half an hour after a loss of values
  interval: 5s
  input_series:
  - series: airflow_task_killed_timestamp_seconds{deployment="prod", dag_id="orders", impact="normal", task_id="load"}
    values: 1800000000x1 stale
  - series: airvane_state_lost_seconds{part="values"}
    values: _x2 1 1800 1800
  - series: airvane_threshold{threshold="surge_dags"}
    values: 10x3
  promql_expr_test:
  - expr: ALERTS{alertname="AirflowTasksKilled", alertstate="firing"}
    eval_time: 10s
    exp_samples:
    - labels: ALERTS{alertname="AirflowTasksKilled",alertstate="firing",deployment="prod",dag_id="orders",impact="normal",severity="warning"}
      value: 1
  - expr: ALERTS{alertname="AirflowTasksKilled", alertstate="firing"}
    eval_time: 15s
    exp_samples: []
- name: AirflowTasksKilled stays quiet during AirflowDatabaseDown
  interval: 5s
  input_series:
  - series: airflow_task_killed_timestamp_seconds{deployment="prod", dag_id="orders", impact="normal", task_id="load"}
    values: 1800000000x1
  - series: ALERTS{alertname="AirflowDatabaseDown",alertstate="firing",severity="critical",deployment="prod",dag_id="orders"}
    values: 1x2
  - series: airvane_threshold{threshold="surge_dags"}
    values: 10x1
  promql_expr_test:
  - expr: count_over_time(ALERTS{alertname="AirflowTasksKilled", alertstate="firing"}[1d])
    eval_time: 5s
    exp_samples: []
- name: AirflowTasksKilled stays quiet during AirflowApiDown
  interval: 5s
  input_series:
  - series: airflow_task_killed_timestamp_seconds{deployment="prod", dag_id="orders", impact="normal", task_id="load"}
    values: 1800000000x1
  - series: ALERTS{alertname="AirflowApiDown",alertstate="firing",severity="critical",deployment="prod",dag_id="orders"}
    values: 1x2
  - series: airvane_threshold{threshold="surge_dags"}
    values: 10x1
  promql_expr_test:
  - expr: count_over_time(ALERTS{alertname="AirflowTasksKilled", alertstate="firing"}[1d])
    eval_time: 5s
    exp_samples: []
- name: AirflowTasksKilled stays quiet during AirflowExecutorFailing
  interval: 5s
  input_series:
  - series: airflow_task_killed_timestamp_seconds{deployment="prod", dag_id="orders", impact="normal", task_id="load"}
    values: 1800000000x1
  - series: ALERTS{alertname="AirflowExecutorFailing",alertstate="firing",severity="critical",deployment="prod",dag_id="orders"}
    values: 1x2
  - series: airvane_threshold{threshold="surge_dags"}
    values: 10x1
  promql_expr_test:
  - expr: count_over_time(ALERTS{alertname="AirflowTasksKilled", alertstate="firing"}[1d])
    eval_time: 5s
    exp_samples: []
- name: AirflowTasksKilled fires when a restart of Prometheus leaves its record with other details
  interval: 5s
  input_series:
  - series: airflow_task_killed_timestamp_seconds{deployment="prod", dag_id="orders", impact="normal", task_id="load"}
    values: 1800000000x1
  - series: airvane:airflow_tasks_killed:condition{deployment="prod",dag_id="orders",impact="normal",run_id="before"}
    values: '1'
  - series: airvane_threshold{threshold="surge_dags"}
    values: 10x1
  promql_expr_test:
  - expr: ALERTS{alertname="AirflowTasksKilled", alertstate="firing"}
    eval_time: 5s
    exp_samples:
    - labels: ALERTS{alertname="AirflowTasksKilled",alertstate="firing",deployment="prod",dag_id="orders",impact="normal",severity="warning"}
      value: 1
- name: AirflowDataCheckFailed fires with what the check found
  interval: 5s
  input_series:
  - series: airflow_data_check_failing_since_timestamp_seconds{deployment="prod", dag_id="orders", impact="critical", check="rows", task_id="load", error="Loaded 0 of 1200 rows"}
    values: 1800000000x1
  - series: airvane_threshold{threshold="surge_dags"}
    values: 10x1
  promql_expr_test:
  - expr: ALERTS{alertname="AirflowDataCheckFailed", alertstate="firing"}
    eval_time: 5s
    exp_samples:
    - labels: ALERTS{alertname="AirflowDataCheckFailed",alertstate="firing",deployment="prod",dag_id="orders",impact="critical",check="rows",severity="critical"}
      value: 1
  alert_rule_test:
  - eval_time: 5s
    alertname: AirflowDataCheckFailed
    exp_alerts:
    - exp_labels:
        deployment: prod
        dag_id: orders
        impact: critical
        check: rows
        severity: critical
      exp_annotations:
        summary: Data check failed
        description: The check "rows" of orders has been failing since 2027-01-15 08:00 UTC. Its data may be wrong or old.
        run_id: ''
        task_id: load
        try_number: ''
        error: Loaded 0 of 1200 rows
        data_interval: ''
        run_url: ''
        log_url: ''
        dashboard_url: http://localhost:9103/d/airvane-dag?var-deployment=prod&var-dag=orders
        runbook_url: http://localhost:9103/runbooks/AirflowDataCheckFailed
        silence_url: http://localhost:9093/#/silences/new?filter=%7Balertname%3D%22AirflowDataCheckFailed%22%2Cdeployment%3D%22prod%22%2Cdag_id%3D%22orders%22%2Ccheck%3D%22rows%22%7D
- name: AirflowDataCheckFailed stays quiet for a day with no rows at either end
  interval: 5s
  input_series:
  - series: airflow_data_check_passed{deployment="prod", dag_id="orders", task_id="load", check="rows"}
    values: 1x2
  - series: airflow_data_check_value{deployment="prod", dag_id="orders", task_id="load", check="rows", measure="loaded"}
    values: 0+0x2
  - series: airvane_threshold{threshold="surge_dags"}
    values: 10x2
  promql_expr_test:
  - expr: count_over_time(ALERTS{alertname="AirflowDataCheckFailed", alertstate="firing"}[1d])
    eval_time: 10s
    exp_samples: []
- name: AirflowDataCheckFailed resolves when the check next passes
  interval: 5s
  input_series:
  - series: airflow_data_check_failing_since_timestamp_seconds{deployment="prod", dag_id="orders", impact="critical", check="rows", task_id="load", error="Loaded 0 of 1200 rows"}
    values: 1800000000x1 stale
  - series: airvane_threshold{threshold="surge_dags"}
    values: 10x2
  promql_expr_test:
  - expr: ALERTS{alertname="AirflowDataCheckFailed", alertstate="firing"}
    eval_time: 5s
    exp_samples:
    - labels: ALERTS{alertname="AirflowDataCheckFailed",alertstate="firing",deployment="prod",dag_id="orders",impact="critical",check="rows",severity="critical"}
      value: 1
  - expr: ALERTS{alertname="AirflowDataCheckFailed", alertstate="firing"}
    eval_time: 10s
    exp_samples: []
- name: AirflowDataCheckFailed holds while the bridge is down
  interval: 5s
  input_series:
  - series: airflow_data_check_failing_since_timestamp_seconds{deployment="prod", dag_id="orders", impact="critical", check="rows", task_id="load", error="Loaded 0 of 1200 rows"}
    values: 1800000000x1 stale
  - series: airvane_threshold{threshold="surge_dags"}
    values: 10x1 stale
  promql_expr_test:
  - expr: ALERTS{alertname="AirflowDataCheckFailed", alertstate="firing"}
    eval_time: 10s
    exp_samples:
    - labels: ALERTS{alertname="AirflowDataCheckFailed",alertstate="firing",deployment="prod",dag_id="orders",impact="critical",check="rows",severity="critical"}
      value: 1
  - expr: ALERTS{alertname="AirflowDataCheckFailed", alertstate="firing"}
    eval_time: 25s
    exp_samples:
    - labels: ALERTS{alertname="AirflowDataCheckFailed",alertstate="firing",deployment="prod",dag_id="orders",impact="critical",check="rows",severity="critical"}
      value: 1
- name: AirflowDataCheckFailed holds for half an hour after a loss of values
  interval: 5s
  input_series:
  - series: airflow_data_check_failing_since_timestamp_seconds{deployment="prod", dag_id="orders", impact="critical", check="rows", task_id="load", error="Loaded 0 of 1200 rows"}
    values: 1800000000x1 stale
  - series: airvane_state_lost_seconds{part="values"}
    values: _x2 1 1800 1800
  - series: airvane_threshold{threshold="surge_dags"}
    values: 10x3
  promql_expr_test:
  - expr: ALERTS{alertname="AirflowDataCheckFailed", alertstate="firing"}
    eval_time: 10s
    exp_samples:
    - labels: ALERTS{alertname="AirflowDataCheckFailed",alertstate="firing",deployment="prod",dag_id="orders",impact="critical",check="rows",severity="critical"}
      value: 1
  - expr: ALERTS{alertname="AirflowDataCheckFailed", alertstate="firing"}
    eval_time: 15s
    exp_samples: []
- name: AirflowDataCheckFailed holds after a loss of records until good news comes
  interval: 5s
  input_series:
  - series: airflow_data_check_failing_since_timestamp_seconds{deployment="prod", dag_id="orders", impact="critical", check="rows", task_id="load", error="Loaded 0 of 1200 rows"}
    values: 1800000000x1 stale
  - series: airvane_state_lost_seconds{part="records"}
    values: _x2 1 1800 1800
  - series: airflow_dag_last_run_timestamp_seconds{deployment="prod",dag_id="orders",state="success"}
    values: _x4 20
  - series: airvane_threshold{threshold="surge_dags"}
    values: 10x4
  promql_expr_test:
  - expr: ALERTS{alertname="AirflowDataCheckFailed", alertstate="firing"}
    eval_time: 10s
    exp_samples:
    - labels: ALERTS{alertname="AirflowDataCheckFailed",alertstate="firing",deployment="prod",dag_id="orders",impact="critical",check="rows",severity="critical"}
      value: 1
  - expr: ALERTS{alertname="AirflowDataCheckFailed", alertstate="firing"}
    eval_time: 15s
    exp_samples:
    - labels: ALERTS{alertname="AirflowDataCheckFailed",alertstate="firing",deployment="prod",dag_id="orders",impact="critical",check="rows",severity="critical"}
      value: 1
  - expr: ALERTS{alertname="AirflowDataCheckFailed", alertstate="firing"}
    eval_time: 20s
    exp_samples: []
- name: AirflowDataCheckFailed fires when a restart of Prometheus leaves its record with other details
  interval: 5s
  input_series:
  - series: airflow_data_check_failing_since_timestamp_seconds{deployment="prod", dag_id="orders", impact="critical", check="rows", task_id="load", error="Loaded 0 of 1200 rows"}
    values: 1800000000x1
  - series: airvane:airflow_data_check_failed:condition{deployment="prod",dag_id="orders",impact="critical",check="rows",run_id="before"}
    values: '1'
  - series: airvane_threshold{threshold="surge_dags"}
    values: 10x1
  promql_expr_test:
  - expr: ALERTS{alertname="AirflowDataCheckFailed", alertstate="firing"}
    eval_time: 5s
    exp_samples:
    - labels: ALERTS{alertname="AirflowDataCheckFailed",alertstate="firing",deployment="prod",dag_id="orders",impact="critical",check="rows",severity="critical"}
      value: 1
