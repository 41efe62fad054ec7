# Generated from alert_rules/source/tasks.yml by `python -m alert_rules.generate`.
rule_files:
- ../tasks.yml
evaluation_interval: 5s
group_eval_order:
- airvane-tasks
tests:
- name: AirflowRetryStorm fires when many tries are retried
  interval: 5s
  input_series:
  - series: airflow_retry_storm_ratio{deployment="prod"}
    values: _ 0.45 0.45
  - series: airvane_threshold{threshold="flapping_window"}
    values: 3600x2
  promql_expr_test:
  - expr: count_over_time(ALERTS{alertname="AirflowRetryStorm", alertstate="firing"}[1d])
    eval_time: 0s
    exp_samples: []
  - expr: ALERTS{alertname="AirflowRetryStorm", alertstate="firing"}
    eval_time: 10s
    exp_samples:
    - labels: ALERTS{alertname="AirflowRetryStorm",alertstate="firing",deployment="prod",severity="warning"}
      value: 1
  alert_rule_test:
  - eval_time: 10s
    alertname: AirflowRetryStorm
    exp_alerts:
    - exp_labels:
        deployment: prod
        severity: warning
      exp_annotations:
        summary: Retry storm
        description: 45% of the tries of the last ten minutes failed and will be retried.
        ended: Few tries have ended in a retry for a while.
        dashboard_url: http://localhost:9103/d/airvane-triage?var-deployment=prod
        runbook_url: http://localhost:9103/runbooks/AirflowRetryStorm
        silence_url: http://localhost:9103/incidents/latest?alertname=AirflowRetryStorm&deployment=prod
- name: AirflowRetryStorm stays quiet for single retries
  interval: 5s
  input_series:
  - series: airflow_task_outcomes_total{deployment="prod", dag_id="orders", task_id="load", state="up_for_retry"}
    values: 1+1x2
  - series: airvane_threshold{threshold="flapping_window"}
    values: 3600x2
  promql_expr_test:
  - expr: count_over_time(ALERTS{alertname="AirflowRetryStorm", alertstate="firing"}[1d])
    eval_time: 10s
    exp_samples: []
- name: AirflowRetryStorm resolves after `quiet_period` below that share
  interval: 5s
  input_series:
  - series: airflow_retry_storm_ratio{deployment="prod"}
    values: _ 0.45 0.45 stale
  - series: airvane_threshold{threshold="flapping_window"}
    values: 3600x3
  promql_expr_test:
  - expr: ALERTS{alertname="AirflowRetryStorm", alertstate="firing"}
    eval_time: 10s
    exp_samples:
    - labels: ALERTS{alertname="AirflowRetryStorm",alertstate="firing",deployment="prod",severity="warning"}
      value: 1
  - expr: ALERTS{alertname="AirflowRetryStorm", alertstate="firing"}
    eval_time: 15s
    exp_samples: []
- name: AirflowRetryStorm holds while the bridge is down
  interval: 5s
  input_series:
  - series: airflow_retry_storm_ratio{deployment="prod"}
    values: _ 0.45 0.45 stale
  - series: airvane_threshold{threshold="flapping_window"}
    values: 3600x2 stale
  promql_expr_test:
  - expr: ALERTS{alertname="AirflowRetryStorm", alertstate="firing"}
    eval_time: 15s
    exp_samples:
    - labels: ALERTS{alertname="AirflowRetryStorm",alertstate="firing",deployment="prod",severity="warning"}
      value: 1
  - expr: ALERTS{alertname="AirflowRetryStorm", alertstate="firing"}
    eval_time: 375s
    exp_samples:
    - labels: ALERTS{alertname="AirflowRetryStorm",alertstate="firing",deployment="prod",severity="warning"}
      value: 1
- name: AirflowRetryStorm holds for half an hour after a loss of values
  interval: 5s
  input_series:
  - series: airflow_retry_storm_ratio{deployment="prod"}
    values: _ 0.45 0.45 stale
  - series: airvane_state_lost_seconds{part="values"}
    values: _x3 1 1800 1800
  - series: airvane_threshold{threshold="flapping_window"}
    values: 3600x4
  promql_expr_test:
  - expr: ALERTS{alertname="AirflowRetryStorm", alertstate="firing"}
    eval_time: 15s
    exp_samples:
    - labels: ALERTS{alertname="AirflowRetryStorm",alertstate="firing",deployment="prod",severity="warning"}
      value: 1
  - expr: ALERTS{alertname="AirflowRetryStorm", alertstate="firing"}
    eval_time: 20s
    exp_samples: []
- name: AirflowRetryStorm stays quiet during AirflowDatabaseDown
  interval: 5s
  input_series:
  - series: airflow_retry_storm_ratio{deployment="prod"}
    values: _ 0.45 0.45
  - series: airvane:cause{alertname="AirflowDatabaseDown",deployment="prod"}
    values: 1x3
  - series: airvane_threshold{threshold="flapping_window"}
    values: 3600x2
  promql_expr_test:
  - expr: count_over_time(ALERTS{alertname="AirflowRetryStorm", alertstate="firing"}[1d])
    eval_time: 10s
    exp_samples: []
- name: AirflowRetryStorm stays quiet during AirflowApiDown
  interval: 5s
  input_series:
  - series: airflow_retry_storm_ratio{deployment="prod"}
    values: _ 0.45 0.45
  - series: airvane:cause{alertname="AirflowApiDown",deployment="prod"}
    values: 1x3
  - series: airvane_threshold{threshold="flapping_window"}
    values: 3600x2
  promql_expr_test:
  - expr: count_over_time(ALERTS{alertname="AirflowRetryStorm", alertstate="firing"}[1d])
    eval_time: 10s
    exp_samples: []
- name: AirflowRetryStorm stays quiet during AirflowFailureSurge
  interval: 5s
  input_series:
  - series: airflow_retry_storm_ratio{deployment="prod"}
    values: _ 0.45 0.45
  - series: airvane:incident{alertname="AirflowFailureSurge",deployment="prod"}
    values: 1x3
  - series: airvane_threshold{threshold="flapping_window"}
    values: 3600x2
  promql_expr_test:
  - expr: count_over_time(ALERTS{alertname="AirflowRetryStorm", alertstate="firing"}[1d])
    eval_time: 10s
    exp_samples: []
- name: AirflowRetryStorm resolves at once, but stays open for `flapping_window` after it has come back
  interval: 5s
  input_series:
  - series: airflow_retry_storm_ratio{deployment="prod"}
    values: _ 0.45 0.45 stale _ 0.45 0.45 stale
  - series: airvane_threshold{threshold="flapping_window"}
    values: 30x13
  promql_expr_test:
  - expr: ALERTS{alertname="AirflowRetryStorm", alertstate="firing"}
    eval_time: 10s
    exp_samples:
    - labels: ALERTS{alertname="AirflowRetryStorm",alertstate="firing",deployment="prod",severity="warning"}
      value: 1
  - expr: ALERTS{alertname="AirflowRetryStorm", alertstate="firing"}
    eval_time: 15s
    exp_samples: []
  - expr: ALERTS{alertname="AirflowRetryStorm", alertstate="firing"}
    eval_time: 30s
    exp_samples:
    - labels: ALERTS{alertname="AirflowRetryStorm",alertstate="firing",deployment="prod",severity="warning"}
      value: 1
  - expr: ALERTS{alertname="AirflowRetryStorm", alertstate="firing"}
    eval_time: 35s
    exp_samples:
    - labels: ALERTS{alertname="AirflowRetryStorm",alertstate="firing",deployment="prod",severity="warning"}
      value: 1
  - expr: ALERTS{alertname="AirflowRetryStorm", alertstate="firing"}
    eval_time: 60s
    exp_samples:
    - labels: ALERTS{alertname="AirflowRetryStorm",alertstate="firing",deployment="prod",severity="warning"}
      value: 1
  - expr: ALERTS{alertname="AirflowRetryStorm", alertstate="firing"}
    eval_time: 65s
    exp_samples: []
  alert_rule_test:
  - eval_time: 60s
    alertname: AirflowRetryStorm
    exp_alerts:
    - exp_labels:
        deployment: prod
        severity: warning
      exp_annotations:
        summary: Retry storm
        description: It has cleared, but it is flapping. Unless it comes back, it stays open until 1970-01-01 00:01 UTC.
        ended: Few tries have ended in a retry for a while.
        dashboard_url: http://localhost:9103/d/airvane-triage?var-deployment=prod
        runbook_url: http://localhost:9103/runbooks/AirflowRetryStorm
        silence_url: http://localhost:9103/incidents/latest?alertname=AirflowRetryStorm&deployment=prod
