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
