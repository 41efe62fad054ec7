# Generated from alert_rules/source/queues.yml by `python -m alert_rules.generate`.
rule_files:
- ../queues.yml
evaluation_interval: 5s
group_eval_order:
- airvane-queues
tests:
- name: AirflowExecutorFailing fires when no task has started for half a minute since launches began to fail
  interval: 5s
  input_series:
  - series: airflow_launches_failing_seconds{deployment="prod", cause="broker"}
    values: 25 30 30
  - series: airvane_threshold{threshold="flapping_window"}
    values: 3600x2
  - series: airvane_threshold{threshold="launches_failing_for"}
    values: 30x2
  promql_expr_test:
  - expr: count_over_time(ALERTS{alertname="AirflowExecutorFailing", alertstate="firing"}[1d])
    eval_time: 0s
    exp_samples: []
  - expr: ALERTS{alertname="AirflowExecutorFailing", alertstate="firing"}
    eval_time: 10s
    exp_samples:
    - labels: ALERTS{alertname="AirflowExecutorFailing",alertstate="firing",deployment="prod",severity="critical"}
      value: 1
  alert_rule_test:
  - eval_time: 10s
    alertname: AirflowExecutorFailing
    exp_alerts:
    - exp_labels:
        deployment: prod
        severity: critical
      exp_annotations:
        summary: Executor cannot launch tasks
        description: No task has started for 30s or more, and launches fail. Celery's broker does not take them in time.
        ended: Tasks are starting again.
        dashboard_url: http://localhost:9103/d/airvane-capacity?var-deployment=prod
        runbook_url: http://localhost:9103/runbooks/AirflowExecutorFailing
        silence_url: http://localhost:9103/incidents/latest?alertname=AirflowExecutorFailing&deployment=prod
- name: AirflowExecutorFailing stays quiet for failed launches that a start soon follows
  interval: 5s
  input_series:
  - series: airflow_launch_failures_recent{deployment="prod", cause="kubernetes"}
    values: 10x3
  - series: airflow_launches_failing_seconds{deployment="prod", cause="kubernetes"}
    values: 15 20 stale
  - series: airvane_threshold{threshold="flapping_window"}
    values: 3600x3
  - series: airvane_threshold{threshold="launches_failing_for"}
    values: 30x3
  promql_expr_test:
  - expr: count_over_time(ALERTS{alertname="AirflowExecutorFailing", alertstate="firing"}[1d])
    eval_time: 15s
    exp_samples: []
- name: AirflowExecutorFailing resolves when a task starts
  interval: 5s
  input_series:
  - series: airflow_launches_failing_seconds{deployment="prod", cause="broker"}
    values: 25 30 30 stale
  - series: airvane_threshold{threshold="flapping_window"}
    values: 3600x3
  - series: airvane_threshold{threshold="launches_failing_for"}
    values: 30x3
  promql_expr_test:
  - expr: ALERTS{alertname="AirflowExecutorFailing", alertstate="firing"}
    eval_time: 10s
    exp_samples:
    - labels: ALERTS{alertname="AirflowExecutorFailing",alertstate="firing",deployment="prod",severity="critical"}
      value: 1
  - expr: ALERTS{alertname="AirflowExecutorFailing", alertstate="firing"}
    eval_time: 15s
    exp_samples: []
- name: AirflowExecutorFailing holds while the bridge is down
  interval: 5s
  input_series:
  - series: airflow_launches_failing_seconds{deployment="prod", cause="broker"}
    values: 25 30 30 stale
  - series: airvane_threshold{threshold="flapping_window"}
    values: 3600x2 stale
  - series: airvane_threshold{threshold="launches_failing_for"}
    values: 30x2 stale
  promql_expr_test:
  - expr: ALERTS{alertname="AirflowExecutorFailing", alertstate="firing"}
    eval_time: 15s
    exp_samples:
    - labels: ALERTS{alertname="AirflowExecutorFailing",alertstate="firing",deployment="prod",severity="critical"}
      value: 1
  - expr: ALERTS{alertname="AirflowExecutorFailing", alertstate="firing"}
    eval_time: 375s
    exp_samples:
    - labels: ALERTS{alertname="AirflowExecutorFailing",alertstate="firing",deployment="prod",severity="critical"}
      value: 1
- name: AirflowExecutorFailing holds for half an hour after a loss of values
  interval: 5s
  input_series:
  - series: airflow_launches_failing_seconds{deployment="prod", cause="broker"}
    values: 25 30 30 stale
  - series: airvane_state_lost_seconds{part="values"}
    values: _x3 1 1800 1800
  - series: airvane_threshold{threshold="flapping_window"}
    values: 3600x4
  - series: airvane_threshold{threshold="launches_failing_for"}
    values: 30x4
  promql_expr_test:
  - expr: ALERTS{alertname="AirflowExecutorFailing", alertstate="firing"}
    eval_time: 15s
    exp_samples:
    - labels: ALERTS{alertname="AirflowExecutorFailing",alertstate="firing",deployment="prod",severity="critical"}
      value: 1
  - expr: ALERTS{alertname="AirflowExecutorFailing", alertstate="firing"}
    eval_time: 20s
    exp_samples: []
- name: AirflowExecutorFailing stays quiet during AirflowDatabaseDown
  interval: 5s
  input_series:
  - series: airflow_launches_failing_seconds{deployment="prod", cause="broker"}
    values: 25 30 30
  - series: airvane:cause{alertname="AirflowDatabaseDown",deployment="prod"}
    values: 1x3
  - series: airvane_threshold{threshold="flapping_window"}
    values: 3600x2
  - series: airvane_threshold{threshold="launches_failing_for"}
    values: 30x2
  promql_expr_test:
  - expr: count_over_time(ALERTS{alertname="AirflowExecutorFailing", alertstate="firing"}[1d])
    eval_time: 10s
    exp_samples: []
- name: AirflowExecutorFailing stays quiet during AirflowApiDown
  interval: 5s
  input_series:
  - series: airflow_launches_failing_seconds{deployment="prod", cause="broker"}
    values: 25 30 30
  - series: airvane:cause{alertname="AirflowApiDown",deployment="prod"}
    values: 1x3
  - series: airvane_threshold{threshold="flapping_window"}
    values: 3600x2
  - series: airvane_threshold{threshold="launches_failing_for"}
    values: 30x2
  promql_expr_test:
  - expr: count_over_time(ALERTS{alertname="AirflowExecutorFailing", alertstate="firing"}[1d])
    eval_time: 10s
    exp_samples: []
- name: AirflowExecutorFailing fires when a restart of Prometheus leaves its record with other details
  interval: 5s
  input_series:
  - series: airflow_launches_failing_seconds{deployment="prod", cause="broker"}
    values: 25 30 30
  - series: airvane:airflow_executor_failing:condition{deployment="prod",cause="before"}
    values: '1'
  - series: airvane_threshold{threshold="flapping_window"}
    values: 3600x2
  - series: airvane_threshold{threshold="launches_failing_for"}
    values: 30x2
  promql_expr_test:
  - expr: ALERTS{alertname="AirflowExecutorFailing", alertstate="firing"}
    eval_time: 10s
    exp_samples:
    - labels: ALERTS{alertname="AirflowExecutorFailing",alertstate="firing",deployment="prod",severity="critical"}
      value: 1
- name: AirflowExecutorFailing resolves at once, but stays open for `flapping_window` after it has come back
  interval: 5s
  input_series:
  - series: airflow_launches_failing_seconds{deployment="prod", cause="broker"}
    values: 25 30 30 stale 25 30 30 stale
  - series: airvane_threshold{threshold="flapping_window"}
    values: 30x13
  - series: airvane_threshold{threshold="launches_failing_for"}
    values: 30x13
  promql_expr_test:
  - expr: ALERTS{alertname="AirflowExecutorFailing", alertstate="firing"}
    eval_time: 10s
    exp_samples:
    - labels: ALERTS{alertname="AirflowExecutorFailing",alertstate="firing",deployment="prod",severity="critical"}
      value: 1
  - expr: ALERTS{alertname="AirflowExecutorFailing", alertstate="firing"}
    eval_time: 15s
    exp_samples: []
  - expr: ALERTS{alertname="AirflowExecutorFailing", alertstate="firing"}
    eval_time: 30s
    exp_samples:
    - labels: ALERTS{alertname="AirflowExecutorFailing",alertstate="firing",deployment="prod",severity="critical"}
      value: 1
  - expr: ALERTS{alertname="AirflowExecutorFailing", alertstate="firing"}
    eval_time: 35s
    exp_samples:
    - labels: ALERTS{alertname="AirflowExecutorFailing",alertstate="firing",deployment="prod",severity="critical"}
      value: 1
  - expr: ALERTS{alertname="AirflowExecutorFailing", alertstate="firing"}
    eval_time: 60s
    exp_samples:
    - labels: ALERTS{alertname="AirflowExecutorFailing",alertstate="firing",deployment="prod",severity="critical"}
      value: 1
  - expr: ALERTS{alertname="AirflowExecutorFailing", alertstate="firing"}
    eval_time: 65s
    exp_samples: []
  alert_rule_test:
  - eval_time: 60s
    alertname: AirflowExecutorFailing
    exp_alerts:
    - exp_labels:
        deployment: prod
        severity: critical
      exp_annotations:
        summary: Executor cannot launch tasks
        description: It has cleared, but it is flapping. Unless it comes back, it stays open until 1970-01-01 00:01 UTC.
        ended: Tasks are starting again.
        dashboard_url: http://localhost:9103/d/airvane-capacity?var-deployment=prod
        runbook_url: http://localhost:9103/runbooks/AirflowExecutorFailing
        silence_url: http://localhost:9103/incidents/latest?alertname=AirflowExecutorFailing&deployment=prod
- name: AirflowLaunchesFailing fires at the third failed launch
  interval: 5s
  input_series:
  - series: airflow_launch_failures_among_starts{deployment="prod", cause="kubernetes"}
    values: 2 3 3
  - series: airvane_threshold{threshold="flapping_window"}
    values: 3600x2
  - series: airvane_threshold{threshold="launch_failures"}
    values: 3x2
  promql_expr_test:
  - expr: count_over_time(ALERTS{alertname="AirflowLaunchesFailing", alertstate="firing"}[1d])
    eval_time: 0s
    exp_samples: []
  - expr: ALERTS{alertname="AirflowLaunchesFailing", alertstate="firing"}
    eval_time: 10s
    exp_samples:
    - labels: ALERTS{alertname="AirflowLaunchesFailing",alertstate="firing",deployment="prod",severity="warning"}
      value: 1
  alert_rule_test:
  - eval_time: 10s
    alertname: AirflowLaunchesFailing
    exp_alerts:
    - exp_labels:
        deployment: prod
        severity: warning
      exp_annotations:
        summary: Some tasks cannot be launched
        description: 3 launches have failed, though other tasks start. Kubernetes refuses their pods.
        ended: No launch has failed for a while.
        recovered: 'false'
        dashboard_url: http://localhost:9103/d/airvane-capacity?var-deployment=prod
        runbook_url: http://localhost:9103/runbooks/AirflowLaunchesFailing
        silence_url: http://localhost:9103/incidents/latest?alertname=AirflowLaunchesFailing&deployment=prod
- name: AirflowLaunchesFailing stays quiet for one failed launch
  interval: 5s
  input_series:
  - series: airflow_launch_failures_among_starts{deployment="prod", cause="broker"}
    values: 1x3
  - series: airvane_threshold{threshold="flapping_window"}
    values: 3600x3
  - series: airvane_threshold{threshold="launch_failures"}
    values: 3x3
  promql_expr_test:
  - expr: count_over_time(ALERTS{alertname="AirflowLaunchesFailing", alertstate="firing"}[1d])
    eval_time: 15s
    exp_samples: []
- name: AirflowLaunchesFailing resolves after `quiet_period` with no failed launch
  interval: 5s
  input_series:
  - series: airflow_launch_failures_among_starts{deployment="prod", cause="kubernetes"}
    values: 2 3 3 stale
  - series: airvane_threshold{threshold="flapping_window"}
    values: 3600x3
  - series: airvane_threshold{threshold="launch_failures"}
    values: 3x3
  promql_expr_test:
  - expr: ALERTS{alertname="AirflowLaunchesFailing", alertstate="firing"}
    eval_time: 10s
    exp_samples:
    - labels: ALERTS{alertname="AirflowLaunchesFailing",alertstate="firing",deployment="prod",severity="warning"}
      value: 1
  - expr: ALERTS{alertname="AirflowLaunchesFailing", alertstate="firing"}
    eval_time: 15s
    exp_samples: []
- name: AirflowLaunchesFailing holds while the bridge is down
  interval: 5s
  input_series:
  - series: airflow_launch_failures_among_starts{deployment="prod", cause="kubernetes"}
    values: 2 3 3 stale
  - series: airvane_threshold{threshold="flapping_window"}
    values: 3600x2 stale
  - series: airvane_threshold{threshold="launch_failures"}
    values: 3x2 stale
  promql_expr_test:
  - expr: ALERTS{alertname="AirflowLaunchesFailing", alertstate="firing"}
    eval_time: 15s
    exp_samples:
    - labels: ALERTS{alertname="AirflowLaunchesFailing",alertstate="firing",deployment="prod",severity="warning"}
      value: 1
  - expr: ALERTS{alertname="AirflowLaunchesFailing", alertstate="firing"}
    eval_time: 30s
    exp_samples:
    - labels: ALERTS{alertname="AirflowLaunchesFailing",alertstate="firing",deployment="prod",severity="warning"}
      value: 1
- name: AirflowLaunchesFailing holds for half an hour after a loss of values
  interval: 5s
  input_series:
  - series: airflow_launch_failures_among_starts{deployment="prod", cause="kubernetes"}
    values: 2 3 3 stale
  - series: airvane_state_lost_seconds{part="values"}
    values: _x3 1 1800 1800
  - series: airvane_threshold{threshold="flapping_window"}
    values: 3600x4
  - series: airvane_threshold{threshold="launch_failures"}
    values: 3x4
  promql_expr_test:
  - expr: ALERTS{alertname="AirflowLaunchesFailing", alertstate="firing"}
    eval_time: 15s
    exp_samples:
    - labels: ALERTS{alertname="AirflowLaunchesFailing",alertstate="firing",deployment="prod",severity="warning"}
      value: 1
  - expr: ALERTS{alertname="AirflowLaunchesFailing", alertstate="firing"}
    eval_time: 20s
    exp_samples: []
- name: AirflowLaunchesFailing stays quiet during AirflowDatabaseDown
  interval: 5s
  input_series:
  - series: airflow_launch_failures_among_starts{deployment="prod", cause="kubernetes"}
    values: 2 3 3
  - series: airvane:cause{alertname="AirflowDatabaseDown",deployment="prod"}
    values: 1x3
  - series: airvane_threshold{threshold="flapping_window"}
    values: 3600x2
  - series: airvane_threshold{threshold="launch_failures"}
    values: 3x2
  promql_expr_test:
  - expr: count_over_time(ALERTS{alertname="AirflowLaunchesFailing", alertstate="firing"}[1d])
    eval_time: 10s
    exp_samples: []
- name: AirflowLaunchesFailing stays quiet during AirflowApiDown
  interval: 5s
  input_series:
  - series: airflow_launch_failures_among_starts{deployment="prod", cause="kubernetes"}
    values: 2 3 3
  - series: airvane:cause{alertname="AirflowApiDown",deployment="prod"}
    values: 1x3
  - series: airvane_threshold{threshold="flapping_window"}
    values: 3600x2
  - series: airvane_threshold{threshold="launch_failures"}
    values: 3x2
  promql_expr_test:
  - expr: count_over_time(ALERTS{alertname="AirflowLaunchesFailing", alertstate="firing"}[1d])
    eval_time: 10s
    exp_samples: []
- name: AirflowLaunchesFailing stays quiet during AirflowExecutorFailing
  interval: 5s
  input_series:
  - series: airflow_launch_failures_among_starts{deployment="prod", cause="kubernetes"}
    values: 2 3 3
  - series: airvane:cause{alertname="AirflowExecutorFailing",deployment="prod"}
    values: 1x3
  - series: airvane_threshold{threshold="flapping_window"}
    values: 3600x2
  - series: airvane_threshold{threshold="launch_failures"}
    values: 3x2
  promql_expr_test:
  - expr: count_over_time(ALERTS{alertname="AirflowLaunchesFailing", alertstate="firing"}[1d])
    eval_time: 10s
    exp_samples: []
- name: AirflowLaunchesFailing fires when a restart of Prometheus leaves its record with other details
  interval: 5s
  input_series:
  - series: airflow_launch_failures_among_starts{deployment="prod", cause="kubernetes"}
    values: 2 3 3
  - series: airvane:airflow_launches_failing:condition{deployment="prod",cause="before"}
    values: '1'
  - series: airvane_threshold{threshold="flapping_window"}
    values: 3600x2
  - series: airvane_threshold{threshold="launch_failures"}
    values: 3x2
  promql_expr_test:
  - expr: ALERTS{alertname="AirflowLaunchesFailing", alertstate="firing"}
    eval_time: 10s
    exp_samples:
    - labels: ALERTS{alertname="AirflowLaunchesFailing",alertstate="firing",deployment="prod",severity="warning"}
      value: 1
- name: AirflowLaunchesFailing resolves at once, but stays open for `flapping_window` after it has come back
  interval: 5s
  input_series:
  - series: airflow_launch_failures_among_starts{deployment="prod", cause="kubernetes"}
    values: 2 3 3 stale 2 3 3 stale
  - series: airvane_threshold{threshold="flapping_window"}
    values: 30x13
  - series: airvane_threshold{threshold="launch_failures"}
    values: 3x13
  promql_expr_test:
  - expr: ALERTS{alertname="AirflowLaunchesFailing", alertstate="firing"}
    eval_time: 10s
    exp_samples:
    - labels: ALERTS{alertname="AirflowLaunchesFailing",alertstate="firing",deployment="prod",severity="warning"}
      value: 1
  - expr: ALERTS{alertname="AirflowLaunchesFailing", alertstate="firing"}
    eval_time: 15s
    exp_samples: []
  - expr: ALERTS{alertname="AirflowLaunchesFailing", alertstate="firing"}
    eval_time: 30s
    exp_samples:
    - labels: ALERTS{alertname="AirflowLaunchesFailing",alertstate="firing",deployment="prod",severity="warning"}
      value: 1
  - expr: ALERTS{alertname="AirflowLaunchesFailing", alertstate="firing"}
    eval_time: 35s
    exp_samples:
    - labels: ALERTS{alertname="AirflowLaunchesFailing",alertstate="firing",deployment="prod",severity="warning"}
      value: 1
  - expr: ALERTS{alertname="AirflowLaunchesFailing", alertstate="firing"}
    eval_time: 60s
    exp_samples:
    - labels: ALERTS{alertname="AirflowLaunchesFailing",alertstate="firing",deployment="prod",severity="warning"}
      value: 1
  - expr: ALERTS{alertname="AirflowLaunchesFailing", alertstate="firing"}
    eval_time: 65s
    exp_samples: []
  alert_rule_test:
  - eval_time: 60s
    alertname: AirflowLaunchesFailing
    exp_alerts:
    - exp_labels:
        deployment: prod
        severity: warning
      exp_annotations:
        summary: Some tasks cannot be launched
        description: It has cleared, but it is flapping. Unless it comes back, it stays open until 1970-01-01 00:01 UTC.
        ended: No launch has failed for a while.
        recovered: 'false'
        dashboard_url: http://localhost:9103/d/airvane-capacity?var-deployment=prod
        runbook_url: http://localhost:9103/runbooks/AirflowLaunchesFailing
        silence_url: http://localhost:9103/incidents/latest?alertname=AirflowLaunchesFailing&deployment=prod
- name: AirflowWorkerLost fires with the host
  interval: 5s
  input_series:
  - series: airflow_worker_lost_tasks{deployment="prod", host="worker-2", dags="orders, train (team ml)"}
    values: _ 3 3
  - series: airvane_threshold{threshold="flapping_window"}
    values: 3600x2
  promql_expr_test:
  - expr: count_over_time(ALERTS{alertname="AirflowWorkerLost", alertstate="firing"}[1d])
    eval_time: 0s
    exp_samples: []
  - expr: ALERTS{alertname="AirflowWorkerLost", alertstate="firing"}
    eval_time: 10s
    exp_samples:
    - labels: ALERTS{alertname="AirflowWorkerLost",alertstate="firing",deployment="prod",host="worker-2",severity="warning"}
      value: 1
  alert_rule_test:
  - eval_time: 10s
    alertname: AirflowWorkerLost
    exp_alerts:
    - exp_labels:
        deployment: prod
        host: worker-2
        severity: warning
      exp_annotations:
        summary: Worker lost
        description: 3 tasks on worker-2 stopped sending heartbeats together, so their worker has died or is cut off. They belong to orders, train (team ml).
        ended: No more of its tasks have been lost for a while.
        recovered: 'false'
        dashboard_url: http://localhost:9103/d/airvane-triage?var-deployment=prod
        runbook_url: http://localhost:9103/runbooks/AirflowWorkerLost
        silence_url: http://localhost:9103/incidents/latest?alertname=AirflowWorkerLost&deployment=prod&host=worker-2
- name: AirflowWorkerLost stays quiet for tasks that were lost in a restart of the API server
  interval: 5s
  input_series:
  - series: airflow_component_unhealthy_seconds{deployment="prod", component="api"}
    values: 0+5x3 stale
  - series: airflow_worker_lost_tasks{deployment="prod", host="worker-2"}
    values: _x6 2x25
  - series: airvane_threshold{threshold="flapping_window"}
    values: 3600x31
  promql_expr_test:
  - expr: count_over_time(ALERTS{alertname="AirflowWorkerLost", alertstate="firing"}[1d])
    eval_time: 155s
    exp_samples: []
- name: AirflowWorkerLost resolves after `quiet_period` with no such task
  interval: 5s
  input_series:
  - series: airflow_worker_lost_tasks{deployment="prod", host="worker-2", dags="orders, train (team ml)"}
    values: _ 3 3 stale
  - series: airvane_threshold{threshold="flapping_window"}
    values: 3600x3
  promql_expr_test:
  - expr: ALERTS{alertname="AirflowWorkerLost", alertstate="firing"}
    eval_time: 10s
    exp_samples:
    - labels: ALERTS{alertname="AirflowWorkerLost",alertstate="firing",deployment="prod",host="worker-2",severity="warning"}
      value: 1
  - expr: ALERTS{alertname="AirflowWorkerLost", alertstate="firing"}
    eval_time: 15s
    exp_samples: []
- name: AirflowWorkerLost holds while the bridge is down
  interval: 5s
  input_series:
  - series: airflow_worker_lost_tasks{deployment="prod", host="worker-2", dags="orders, train (team ml)"}
    values: _ 3 3 stale
  - series: airvane_threshold{threshold="flapping_window"}
    values: 3600x2 stale
  promql_expr_test:
  - expr: ALERTS{alertname="AirflowWorkerLost", alertstate="firing"}
    eval_time: 15s
    exp_samples:
    - labels: ALERTS{alertname="AirflowWorkerLost",alertstate="firing",deployment="prod",host="worker-2",severity="warning"}
      value: 1
  - expr: ALERTS{alertname="AirflowWorkerLost", alertstate="firing"}
    eval_time: 30s
    exp_samples:
    - labels: ALERTS{alertname="AirflowWorkerLost",alertstate="firing",deployment="prod",host="worker-2",severity="warning"}
      value: 1
- name: AirflowWorkerLost holds for half an hour after a loss of values
  interval: 5s
  input_series:
  - series: airflow_worker_lost_tasks{deployment="prod", host="worker-2", dags="orders, train (team ml)"}
    values: _ 3 3 stale
  - series: airvane_state_lost_seconds{part="values"}
    values: _x3 1 1800 1800
  - series: airvane_threshold{threshold="flapping_window"}
    values: 3600x4
  promql_expr_test:
  - expr: ALERTS{alertname="AirflowWorkerLost", alertstate="firing"}
    eval_time: 15s
    exp_samples:
    - labels: ALERTS{alertname="AirflowWorkerLost",alertstate="firing",deployment="prod",host="worker-2",severity="warning"}
      value: 1
  - expr: ALERTS{alertname="AirflowWorkerLost", alertstate="firing"}
    eval_time: 20s
    exp_samples: []
- name: AirflowWorkerLost stays quiet during AirflowDatabaseDown
  interval: 5s
  input_series:
  - series: airflow_worker_lost_tasks{deployment="prod", host="worker-2", dags="orders, train (team ml)"}
    values: _ 3 3
  - series: airvane:cause{alertname="AirflowDatabaseDown",deployment="prod"}
    values: 1x3
  - series: airvane_threshold{threshold="flapping_window"}
    values: 3600x2
  promql_expr_test:
  - expr: count_over_time(ALERTS{alertname="AirflowWorkerLost", alertstate="firing"}[1d])
    eval_time: 10s
    exp_samples: []
- name: AirflowWorkerLost stays quiet during AirflowApiDown
  interval: 5s
  input_series:
  - series: airflow_worker_lost_tasks{deployment="prod", host="worker-2", dags="orders, train (team ml)"}
    values: _ 3 3
  - series: airvane:cause{alertname="AirflowApiDown",deployment="prod"}
    values: 1x3
  - series: airvane_threshold{threshold="flapping_window"}
    values: 3600x2
  promql_expr_test:
  - expr: count_over_time(ALERTS{alertname="AirflowWorkerLost", alertstate="firing"}[1d])
    eval_time: 10s
    exp_samples: []
- name: AirflowWorkerLost fires when a restart of Prometheus leaves its record with other details
  interval: 5s
  input_series:
  - series: airflow_worker_lost_tasks{deployment="prod", host="worker-2", dags="orders, train (team ml)"}
    values: _ 3 3
  - series: airvane:airflow_worker_lost:condition{deployment="prod",host="worker-2",dags="before"}
    values: '1'
  - series: airvane_threshold{threshold="flapping_window"}
    values: 3600x2
  promql_expr_test:
  - expr: ALERTS{alertname="AirflowWorkerLost", alertstate="firing"}
    eval_time: 10s
    exp_samples:
    - labels: ALERTS{alertname="AirflowWorkerLost",alertstate="firing",deployment="prod",host="worker-2",severity="warning"}
      value: 1
- name: AirflowWorkerLost resolves at once, but stays open for `flapping_window` after it has come back
  interval: 5s
  input_series:
  - series: airflow_worker_lost_tasks{deployment="prod", host="worker-2", dags="orders, train (team ml)"}
    values: _ 3 3 stale _ 3 3 stale
  - series: airvane_threshold{threshold="flapping_window"}
    values: 30x13
  promql_expr_test:
  - expr: ALERTS{alertname="AirflowWorkerLost", alertstate="firing"}
    eval_time: 10s
    exp_samples:
    - labels: ALERTS{alertname="AirflowWorkerLost",alertstate="firing",deployment="prod",host="worker-2",severity="warning"}
      value: 1
  - expr: ALERTS{alertname="AirflowWorkerLost", alertstate="firing"}
    eval_time: 15s
    exp_samples: []
  - expr: ALERTS{alertname="AirflowWorkerLost", alertstate="firing"}
    eval_time: 30s
    exp_samples:
    - labels: ALERTS{alertname="AirflowWorkerLost",alertstate="firing",deployment="prod",host="worker-2",severity="warning"}
      value: 1
  - expr: ALERTS{alertname="AirflowWorkerLost", alertstate="firing"}
    eval_time: 35s
    exp_samples:
    - labels: ALERTS{alertname="AirflowWorkerLost",alertstate="firing",deployment="prod",host="worker-2",severity="warning"}
      value: 1
  - expr: ALERTS{alertname="AirflowWorkerLost", alertstate="firing"}
    eval_time: 60s
    exp_samples:
    - labels: ALERTS{alertname="AirflowWorkerLost",alertstate="firing",deployment="prod",host="worker-2",severity="warning"}
      value: 1
  - expr: ALERTS{alertname="AirflowWorkerLost", alertstate="firing"}
    eval_time: 65s
    exp_samples: []
  alert_rule_test:
  - eval_time: 60s
    alertname: AirflowWorkerLost
    exp_alerts:
    - exp_labels:
        deployment: prod
        host: worker-2
        severity: warning
      exp_annotations:
        summary: Worker lost
        description: It has cleared, but it is flapping. Unless it comes back, it stays open until 1970-01-01 00:01 UTC.
        ended: No more of its tasks have been lost for a while.
        recovered: 'false'
        dashboard_url: http://localhost:9103/d/airvane-triage?var-deployment=prod
        runbook_url: http://localhost:9103/runbooks/AirflowWorkerLost
        silence_url: http://localhost:9103/incidents/latest?alertname=AirflowWorkerLost&deployment=prod&host=worker-2
- name: AirflowTasksStuckQueued fires when no task has started for five minutes
  interval: 5s
  input_series:
  - series: airflow_queue_stalled_seconds{deployment="prod"}
    values: 295 300 300
  - series: airvane_threshold{threshold="flapping_window"}
    values: 3600x2
  - series: airvane_threshold{threshold="queued_for"}
    values: 300x2
  promql_expr_test:
  - expr: count_over_time(ALERTS{alertname="AirflowTasksStuckQueued", alertstate="firing"}[1d])
    eval_time: 0s
    exp_samples: []
  - expr: ALERTS{alertname="AirflowTasksStuckQueued", alertstate="firing"}
    eval_time: 10s
    exp_samples:
    - labels: ALERTS{alertname="AirflowTasksStuckQueued",alertstate="firing",deployment="prod",severity="critical"}
      value: 1
  alert_rule_test:
  - eval_time: 10s
    alertname: AirflowTasksStuckQueued
    exp_alerts:
    - exp_labels:
        deployment: prod
        severity: critical
      exp_annotations:
        summary: Tasks stuck in the queue
        description: Tasks are queued, and none has started for 5m 0s. No worker is taking them.
        ended: A task has started, or none is queued any more.
        dashboard_url: http://localhost:9103/d/airvane-capacity?var-deployment=prod
        runbook_url: http://localhost:9103/runbooks/AirflowTasksStuckQueued
        silence_url: http://localhost:9103/incidents/latest?alertname=AirflowTasksStuckQueued&deployment=prod&queue=
- name: AirflowTasksStuckQueued fires once, by the queue's name, when the API shows it
  interval: 5s
  input_series:
  - series: airflow_queue_stalled_seconds{deployment="prod"}
    values: 300 305 305
  - series: airflow_queue_unserved_seconds{deployment="prod", queue="gpu", waiting="train (team ml)"}
    values: 295 300 300
  - series: airvane_threshold{threshold="flapping_window"}
    values: 3600x2
  - series: airvane_threshold{threshold="queued_for"}
    values: 300x2
  promql_expr_test:
  - expr: count_over_time(ALERTS{alertname="AirflowTasksStuckQueued", alertstate="firing"}[1d])
    eval_time: 0s
    exp_samples: []
  - expr: ALERTS{alertname="AirflowTasksStuckQueued", alertstate="firing"}
    eval_time: 10s
    exp_samples:
    - labels: ALERTS{alertname="AirflowTasksStuckQueued",alertstate="firing",deployment="prod",queue="gpu",severity="critical"}
      value: 1
  alert_rule_test:
  - eval_time: 10s
    alertname: AirflowTasksStuckQueued
    exp_alerts:
    - exp_labels:
        deployment: prod
        queue: gpu
        severity: critical
      exp_annotations:
        summary: Tasks stuck in the queue
        description: 'Tasks are queued on gpu, and none has started for 5m 0s. No worker is taking them. Waiting: train (team ml).'
        ended: A task has started, or none is queued any more.
        dashboard_url: http://localhost:9103/d/airvane-capacity?var-deployment=prod
        runbook_url: http://localhost:9103/runbooks/AirflowTasksStuckQueued
        silence_url: http://localhost:9103/incidents/latest?alertname=AirflowTasksStuckQueued&deployment=prod&queue=gpu
- name: AirflowTasksStuckQueued stays quiet for a long queue that is moving
  interval: 5s
  input_series:
  - series: airflow_queue_stalled_seconds{deployment="prod"}
    values: 200 205 0 200 205 0
  - series: airvane_threshold{threshold="flapping_window"}
    values: 3600x5
  - series: airvane_threshold{threshold="queued_for"}
    values: 300x5
  promql_expr_test:
  - expr: count_over_time(ALERTS{alertname="AirflowTasksStuckQueued", alertstate="firing"}[1d])
    eval_time: 25s
    exp_samples: []
- name: AirflowTasksStuckQueued fires while another deployment's scheduler is down
  interval: 5s
  input_series:
  - series: airvane:cause{alertname="AirflowSchedulerDown", deployment="test"}
    values: 1 1 1
  - series: airflow_queue_stalled_seconds{deployment="prod"}
    values: 300 300 300
  - series: airvane_threshold{threshold="flapping_window"}
    values: 3600x1
  - series: airvane_threshold{threshold="queued_for"}
    values: 300x1
  promql_expr_test:
  - expr: ALERTS{alertname="AirflowTasksStuckQueued", alertstate="firing"}
    eval_time: 5s
    exp_samples:
    - labels: ALERTS{alertname="AirflowTasksStuckQueued",alertstate="firing",deployment="prod",severity="critical"}
      value: 1
- name: AirflowTasksStuckQueued fires two minutes after its cause has ended
  interval: 5s
  input_series:
  - series: airvane:cause{alertname="AirflowSchedulerDown", deployment="prod"}
    values: 1 stale
  - series: airflow_queue_stalled_seconds{deployment="prod"}
    values: 300 300 300 300 300 300 300 300 300 300 300 300 300 300 300 300 300 300 300 300 300 300 300 300 300 300 300
  - series: airvane_threshold{threshold="flapping_window"}
    values: 3600x26
  - series: airvane_threshold{threshold="queued_for"}
    values: 300x26
  promql_expr_test:
  - expr: count_over_time(ALERTS{alertname="AirflowTasksStuckQueued", alertstate="firing"}[1d])
    eval_time: 115s
    exp_samples: []
  - expr: ALERTS{alertname="AirflowTasksStuckQueued", alertstate="firing"}
    eval_time: 130s
    exp_samples:
    - labels: ALERTS{alertname="AirflowTasksStuckQueued",alertstate="firing",deployment="prod",severity="critical"}
      value: 1
- name: AirflowTasksStuckQueued resolves when a task starts, and not when the scheduler dies too
  interval: 5s
  input_series:
  - series: airvane:cause{alertname="AirflowSchedulerDown", deployment="prod"}
    values: _ _ 1 1 1 1 1
  - series: airflow_queue_stalled_seconds{deployment="prod"}
    values: 300 300 300 300 300 stale
  - series: airvane_threshold{threshold="flapping_window"}
    values: 3600x5
  - series: airvane_threshold{threshold="queued_for"}
    values: 300x5
  promql_expr_test:
  - expr: ALERTS{alertname="AirflowTasksStuckQueued", alertstate="firing"}
    eval_time: 5s
    exp_samples:
    - labels: ALERTS{alertname="AirflowTasksStuckQueued",alertstate="firing",deployment="prod",severity="critical"}
      value: 1
  - expr: ALERTS{alertname="AirflowTasksStuckQueued", alertstate="firing"}
    eval_time: 20s
    exp_samples:
    - labels: ALERTS{alertname="AirflowTasksStuckQueued",alertstate="firing",deployment="prod",severity="critical"}
      value: 1
  - expr: ALERTS{alertname="AirflowTasksStuckQueued", alertstate="firing"}
    eval_time: 25s
    exp_samples: []
- name: AirflowTasksStuckQueued fires on after an outage of Prometheus, though the scheduler has died since it was sent
  interval: 5s
  input_series:
  - series: ALERTS{alertname="AirflowTasksStuckQueued", alertstate="firing", deployment="prod", severity="critical"}
    values: '1'
  - series: airvane:cause{alertname="AirflowSchedulerDown", deployment="prod"}
    values: _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ 1 1 1
  - series: airflow_queue_stalled_seconds{deployment="prod"}
    values: _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ 300 300 300
  - series: airvane_threshold{threshold="flapping_window"}
    values: 3600x71
  - series: airvane_threshold{threshold="queued_for"}
    values: 300x71
  promql_expr_test:
  - expr: ALERTS{alertname="AirflowTasksStuckQueued", alertstate="firing"}
    eval_time: 355s
    exp_samples:
    - labels: ALERTS{alertname="AirflowTasksStuckQueued",alertstate="firing",deployment="prod",severity="critical"}
      value: 1
- name: AirflowTasksStuckQueued resolves when a task starts, or none is queued
  interval: 5s
  input_series:
  - series: airflow_queue_stalled_seconds{deployment="prod"}
    values: 295 300 300 stale
  - series: airvane_threshold{threshold="flapping_window"}
    values: 3600x3
  - series: airvane_threshold{threshold="queued_for"}
    values: 300x3
  promql_expr_test:
  - expr: ALERTS{alertname="AirflowTasksStuckQueued", alertstate="firing"}
    eval_time: 10s
    exp_samples:
    - labels: ALERTS{alertname="AirflowTasksStuckQueued",alertstate="firing",deployment="prod",severity="critical"}
      value: 1
  - expr: ALERTS{alertname="AirflowTasksStuckQueued", alertstate="firing"}
    eval_time: 15s
    exp_samples: []
- name: AirflowTasksStuckQueued holds while the bridge is down
  interval: 5s
  input_series:
  - series: airflow_queue_stalled_seconds{deployment="prod"}
    values: 295 300 300 stale
  - series: airvane_threshold{threshold="flapping_window"}
    values: 3600x2 stale
  - series: airvane_threshold{threshold="queued_for"}
    values: 300x2 stale
  promql_expr_test:
  - expr: ALERTS{alertname="AirflowTasksStuckQueued", alertstate="firing"}
    eval_time: 15s
    exp_samples:
    - labels: ALERTS{alertname="AirflowTasksStuckQueued",alertstate="firing",deployment="prod",severity="critical"}
      value: 1
  - expr: ALERTS{alertname="AirflowTasksStuckQueued", alertstate="firing"}
    eval_time: 30s
    exp_samples:
    - labels: ALERTS{alertname="AirflowTasksStuckQueued",alertstate="firing",deployment="prod",severity="critical"}
      value: 1
- name: AirflowTasksStuckQueued holds for half an hour after a loss of values
  interval: 5s
  input_series:
  - series: airflow_queue_stalled_seconds{deployment="prod"}
    values: 295 300 300 stale
  - series: airvane_state_lost_seconds{part="values"}
    values: _x3 1 1800 1800
  - series: airvane_threshold{threshold="flapping_window"}
    values: 3600x4
  - series: airvane_threshold{threshold="queued_for"}
    values: 300x4
  promql_expr_test:
  - expr: ALERTS{alertname="AirflowTasksStuckQueued", alertstate="firing"}
    eval_time: 15s
    exp_samples:
    - labels: ALERTS{alertname="AirflowTasksStuckQueued",alertstate="firing",deployment="prod",severity="critical"}
      value: 1
  - expr: ALERTS{alertname="AirflowTasksStuckQueued", alertstate="firing"}
    eval_time: 20s
    exp_samples: []
- name: AirflowTasksStuckQueued stays quiet during AirflowDatabaseDown
  interval: 5s
  input_series:
  - series: airflow_queue_stalled_seconds{deployment="prod"}
    values: 295 300 300
  - series: airvane:cause{alertname="AirflowDatabaseDown",deployment="prod"}
    values: 1x3
  - series: airvane_threshold{threshold="flapping_window"}
    values: 3600x2
  - series: airvane_threshold{threshold="queued_for"}
    values: 300x2
  promql_expr_test:
  - expr: count_over_time(ALERTS{alertname="AirflowTasksStuckQueued", alertstate="firing"}[1d])
    eval_time: 10s
    exp_samples: []
- name: AirflowTasksStuckQueued stays quiet during AirflowSchedulerDown
  interval: 5s
  input_series:
  - series: airflow_queue_stalled_seconds{deployment="prod"}
    values: 295 300 300
  - series: airvane:cause{alertname="AirflowSchedulerDown",deployment="prod"}
    values: 1x3
  - series: airvane_threshold{threshold="flapping_window"}
    values: 3600x2
  - series: airvane_threshold{threshold="queued_for"}
    values: 300x2
  promql_expr_test:
  - expr: count_over_time(ALERTS{alertname="AirflowTasksStuckQueued", alertstate="firing"}[1d])
    eval_time: 10s
    exp_samples: []
- name: AirflowTasksStuckQueued stays quiet during AirflowApiDown
  interval: 5s
  input_series:
  - series: airflow_queue_stalled_seconds{deployment="prod"}
    values: 295 300 300
  - series: airvane:cause{alertname="AirflowApiDown",deployment="prod"}
    values: 1x3
  - series: airvane_threshold{threshold="flapping_window"}
    values: 3600x2
  - series: airvane_threshold{threshold="queued_for"}
    values: 300x2
  promql_expr_test:
  - expr: count_over_time(ALERTS{alertname="AirflowTasksStuckQueued", alertstate="firing"}[1d])
    eval_time: 10s
    exp_samples: []
- name: AirflowTasksStuckQueued stays quiet during AirflowExecutorFailing
  interval: 5s
  input_series:
  - series: airflow_queue_stalled_seconds{deployment="prod"}
    values: 295 300 300
  - series: airvane:cause{alertname="AirflowExecutorFailing",deployment="prod"}
    values: 1x3
  - series: airvane_threshold{threshold="flapping_window"}
    values: 3600x2
  - series: airvane_threshold{threshold="queued_for"}
    values: 300x2
  promql_expr_test:
  - expr: count_over_time(ALERTS{alertname="AirflowTasksStuckQueued", alertstate="firing"}[1d])
    eval_time: 10s
    exp_samples: []
- name: AirflowTasksStuckQueued fires when a restart of Prometheus leaves its record with other details
  interval: 5s
  input_series:
  - series: airflow_queue_stalled_seconds{deployment="prod"}
    values: 295 300 300
  - series: airvane:airflow_tasks_stuck_queued:condition{deployment="prod",waiting="before"}
    values: '1'
  - series: airvane_threshold{threshold="flapping_window"}
    values: 3600x2
  - series: airvane_threshold{threshold="queued_for"}
    values: 300x2
  promql_expr_test:
  - expr: ALERTS{alertname="AirflowTasksStuckQueued", alertstate="firing"}
    eval_time: 10s
    exp_samples:
    - labels: ALERTS{alertname="AirflowTasksStuckQueued",alertstate="firing",deployment="prod",severity="critical"}
      value: 1
- name: AirflowTasksStuckQueued resolves at once, but stays open for `flapping_window` after it has come back
  interval: 5s
  input_series:
  - series: airflow_queue_stalled_seconds{deployment="prod"}
    values: 295 300 300 stale 295 300 300 stale
  - series: airvane_threshold{threshold="flapping_window"}
    values: 30x13
  - series: airvane_threshold{threshold="queued_for"}
    values: 300x13
  promql_expr_test:
  - expr: ALERTS{alertname="AirflowTasksStuckQueued", alertstate="firing"}
    eval_time: 10s
    exp_samples:
    - labels: ALERTS{alertname="AirflowTasksStuckQueued",alertstate="firing",deployment="prod",severity="critical"}
      value: 1
  - expr: ALERTS{alertname="AirflowTasksStuckQueued", alertstate="firing"}
    eval_time: 15s
    exp_samples: []
  - expr: ALERTS{alertname="AirflowTasksStuckQueued", alertstate="firing"}
    eval_time: 30s
    exp_samples:
    - labels: ALERTS{alertname="AirflowTasksStuckQueued",alertstate="firing",deployment="prod",severity="critical"}
      value: 1
  - expr: ALERTS{alertname="AirflowTasksStuckQueued", alertstate="firing"}
    eval_time: 35s
    exp_samples:
    - labels: ALERTS{alertname="AirflowTasksStuckQueued",alertstate="firing",deployment="prod",severity="critical"}
      value: 1
  - expr: ALERTS{alertname="AirflowTasksStuckQueued", alertstate="firing"}
    eval_time: 60s
    exp_samples:
    - labels: ALERTS{alertname="AirflowTasksStuckQueued",alertstate="firing",deployment="prod",severity="critical"}
      value: 1
  - expr: ALERTS{alertname="AirflowTasksStuckQueued", alertstate="firing"}
    eval_time: 65s
    exp_samples: []
  alert_rule_test:
  - eval_time: 60s
    alertname: AirflowTasksStuckQueued
    exp_alerts:
    - exp_labels:
        deployment: prod
        severity: critical
      exp_annotations:
        summary: Tasks stuck in the queue
        description: It has cleared, but it is flapping. Unless it comes back, it stays open until 1970-01-01 00:01 UTC.
        ended: A task has started, or none is queued any more.
        dashboard_url: http://localhost:9103/d/airvane-capacity?var-deployment=prod
        runbook_url: http://localhost:9103/runbooks/AirflowTasksStuckQueued
        silence_url: http://localhost:9103/incidents/latest?alertname=AirflowTasksStuckQueued&deployment=prod&queue=
- name: AirflowExecutorFull fires after twenty minutes with a backlog
  interval: 5s
  input_series:
  - series: airflow_executor_full_seconds{deployment="prod"}
    values: 1195 1200 1200
  - series: airvane_threshold{threshold="executor_full_for"}
    values: 1200x2
  - series: airvane_threshold{threshold="flapping_window"}
    values: 3600x2
  promql_expr_test:
  - expr: count_over_time(ALERTS{alertname="AirflowExecutorFull", alertstate="firing"}[1d])
    eval_time: 0s
    exp_samples: []
  - expr: ALERTS{alertname="AirflowExecutorFull", alertstate="firing"}
    eval_time: 10s
    exp_samples:
    - labels: ALERTS{alertname="AirflowExecutorFull",alertstate="firing",deployment="prod",severity="warning"}
      value: 1
  alert_rule_test:
  - eval_time: 10s
    alertname: AirflowExecutorFull
    exp_alerts:
    - exp_labels:
        deployment: prod
        severity: warning
      exp_annotations:
        summary: Executor full
        description: The executor has had no open slot for 20m 0s, and tasks are waiting for one.
        ended: No task waits for the executor any more.
        dashboard_url: http://localhost:9103/d/airvane-capacity?var-deployment=prod
        runbook_url: http://localhost:9103/runbooks/AirflowExecutorFull
        silence_url: http://localhost:9103/incidents/latest?alertname=AirflowExecutorFull&deployment=prod
- name: AirflowExecutorFull stays quiet for the top of the hour
  interval: 5s
  input_series:
  - series: airflow_executor_full_seconds{deployment="prod"}
    values: 895 900 stale
  - series: airvane_threshold{threshold="executor_full_for"}
    values: 1200x2
  - series: airvane_threshold{threshold="flapping_window"}
    values: 3600x2
  promql_expr_test:
  - expr: count_over_time(ALERTS{alertname="AirflowExecutorFull", alertstate="firing"}[1d])
    eval_time: 10s
    exp_samples: []
- name: AirflowExecutorFull resolves when the backlog has cleared
  interval: 5s
  input_series:
  - series: airflow_executor_full_seconds{deployment="prod"}
    values: 1195 1200 1200 stale
  - series: airvane_threshold{threshold="executor_full_for"}
    values: 1200x3
  - series: airvane_threshold{threshold="flapping_window"}
    values: 3600x3
  promql_expr_test:
  - expr: ALERTS{alertname="AirflowExecutorFull", alertstate="firing"}
    eval_time: 10s
    exp_samples:
    - labels: ALERTS{alertname="AirflowExecutorFull",alertstate="firing",deployment="prod",severity="warning"}
      value: 1
  - expr: ALERTS{alertname="AirflowExecutorFull", alertstate="firing"}
    eval_time: 15s
    exp_samples: []
- name: AirflowExecutorFull holds while the bridge is down
  interval: 5s
  input_series:
  - series: airflow_executor_full_seconds{deployment="prod"}
    values: 1195 1200 1200 stale
  - series: airvane_threshold{threshold="executor_full_for"}
    values: 1200x2 stale
  - series: airvane_threshold{threshold="flapping_window"}
    values: 3600x2 stale
  promql_expr_test:
  - expr: ALERTS{alertname="AirflowExecutorFull", alertstate="firing"}
    eval_time: 15s
    exp_samples:
    - labels: ALERTS{alertname="AirflowExecutorFull",alertstate="firing",deployment="prod",severity="warning"}
      value: 1
  - expr: ALERTS{alertname="AirflowExecutorFull", alertstate="firing"}
    eval_time: 30s
    exp_samples:
    - labels: ALERTS{alertname="AirflowExecutorFull",alertstate="firing",deployment="prod",severity="warning"}
      value: 1
- name: AirflowExecutorFull holds for half an hour after a loss of values
  interval: 5s
  input_series:
  - series: airflow_executor_full_seconds{deployment="prod"}
    values: 1195 1200 1200 stale
  - series: airvane_state_lost_seconds{part="values"}
    values: _x3 1 1800 1800
  - series: airvane_threshold{threshold="executor_full_for"}
    values: 1200x4
  - series: airvane_threshold{threshold="flapping_window"}
    values: 3600x4
  promql_expr_test:
  - expr: ALERTS{alertname="AirflowExecutorFull", alertstate="firing"}
    eval_time: 15s
    exp_samples:
    - labels: ALERTS{alertname="AirflowExecutorFull",alertstate="firing",deployment="prod",severity="warning"}
      value: 1
  - expr: ALERTS{alertname="AirflowExecutorFull", alertstate="firing"}
    eval_time: 20s
    exp_samples: []
- name: AirflowExecutorFull stays quiet during AirflowDatabaseDown
  interval: 5s
  input_series:
  - series: airflow_executor_full_seconds{deployment="prod"}
    values: 1195 1200 1200
  - series: airvane:cause{alertname="AirflowDatabaseDown",deployment="prod"}
    values: 1x3
  - series: airvane_threshold{threshold="executor_full_for"}
    values: 1200x2
  - series: airvane_threshold{threshold="flapping_window"}
    values: 3600x2
  promql_expr_test:
  - expr: count_over_time(ALERTS{alertname="AirflowExecutorFull", alertstate="firing"}[1d])
    eval_time: 10s
    exp_samples: []
- name: AirflowExecutorFull stays quiet during AirflowSchedulerDown
  interval: 5s
  input_series:
  - series: airflow_executor_full_seconds{deployment="prod"}
    values: 1195 1200 1200
  - series: airvane:cause{alertname="AirflowSchedulerDown",deployment="prod"}
    values: 1x3
  - series: airvane_threshold{threshold="executor_full_for"}
    values: 1200x2
  - series: airvane_threshold{threshold="flapping_window"}
    values: 3600x2
  promql_expr_test:
  - expr: count_over_time(ALERTS{alertname="AirflowExecutorFull", alertstate="firing"}[1d])
    eval_time: 10s
    exp_samples: []
- name: AirflowExecutorFull stays quiet during AirflowTasksStuckQueued
  interval: 5s
  input_series:
  - series: airflow_executor_full_seconds{deployment="prod"}
    values: 1195 1200 1200
  - series: airvane:cause{alertname="AirflowTasksStuckQueued",deployment="prod"}
    values: 1x3
  - series: airvane_threshold{threshold="executor_full_for"}
    values: 1200x2
  - series: airvane_threshold{threshold="flapping_window"}
    values: 3600x2
  promql_expr_test:
  - expr: count_over_time(ALERTS{alertname="AirflowExecutorFull", alertstate="firing"}[1d])
    eval_time: 10s
    exp_samples: []
- name: AirflowExecutorFull resolves at once, but stays open for `flapping_window` after it has come back
  interval: 5s
  input_series:
  - series: airflow_executor_full_seconds{deployment="prod"}
    values: 1195 1200 1200 stale 1195 1200 1200 stale
  - series: airvane_threshold{threshold="executor_full_for"}
    values: 1200x13
  - series: airvane_threshold{threshold="flapping_window"}
    values: 30x13
  promql_expr_test:
  - expr: ALERTS{alertname="AirflowExecutorFull", alertstate="firing"}
    eval_time: 10s
    exp_samples:
    - labels: ALERTS{alertname="AirflowExecutorFull",alertstate="firing",deployment="prod",severity="warning"}
      value: 1
  - expr: ALERTS{alertname="AirflowExecutorFull", alertstate="firing"}
    eval_time: 15s
    exp_samples: []
  - expr: ALERTS{alertname="AirflowExecutorFull", alertstate="firing"}
    eval_time: 30s
    exp_samples:
    - labels: ALERTS{alertname="AirflowExecutorFull",alertstate="firing",deployment="prod",severity="warning"}
      value: 1
  - expr: ALERTS{alertname="AirflowExecutorFull", alertstate="firing"}
    eval_time: 35s
    exp_samples:
    - labels: ALERTS{alertname="AirflowExecutorFull",alertstate="firing",deployment="prod",severity="warning"}
      value: 1
  - expr: ALERTS{alertname="AirflowExecutorFull", alertstate="firing"}
    eval_time: 60s
    exp_samples:
    - labels: ALERTS{alertname="AirflowExecutorFull",alertstate="firing",deployment="prod",severity="warning"}
      value: 1
  - expr: ALERTS{alertname="AirflowExecutorFull", alertstate="firing"}
    eval_time: 65s
    exp_samples: []
  alert_rule_test:
  - eval_time: 60s
    alertname: AirflowExecutorFull
    exp_alerts:
    - exp_labels:
        deployment: prod
        severity: warning
      exp_annotations:
        summary: Executor full
        description: It has cleared, but it is flapping. Unless it comes back, it stays open until 1970-01-01 00:01 UTC.
        ended: No task waits for the executor any more.
        dashboard_url: http://localhost:9103/d/airvane-capacity?var-deployment=prod
        runbook_url: http://localhost:9103/runbooks/AirflowExecutorFull
        silence_url: http://localhost:9103/incidents/latest?alertname=AirflowExecutorFull&deployment=prod
- name: AirflowPoolExhausted fires when tasks have waited for fifteen minutes
  interval: 5s
  input_series:
  - series: airflow_pool_exhausted_seconds{deployment="prod", pool="a+b \"é\" & c"}
    values: 895 900 900
  - series: airvane_threshold{threshold="flapping_window"}
    values: 3600x2
  - series: airvane_threshold{threshold="pool_exhausted_for"}
    values: 900x2
  promql_expr_test:
  - expr: count_over_time(ALERTS{alertname="AirflowPoolExhausted", alertstate="firing"}[1d])
    eval_time: 0s
    exp_samples: []
  - expr: ALERTS{alertname="AirflowPoolExhausted", alertstate="firing"}
    eval_time: 10s
    exp_samples:
    - labels: ALERTS{alertname="AirflowPoolExhausted",alertstate="firing",deployment="prod",pool="a+b \"é\" & c",severity="warning"}
      value: 1
  alert_rule_test:
  - eval_time: 10s
    alertname: AirflowPoolExhausted
    exp_alerts:
    - exp_labels:
        deployment: prod
        pool: a+b "é" & c
        severity: warning
      exp_annotations:
        summary: Pool exhausted
        description: Pool a+b "é" & c has had no room for 15m 0s, and tasks are waiting for a slot.
        ended: The pool has room, or no task waits for it.
        dashboard_url: http://localhost:9103/d/airvane-capacity?var-deployment=prod&var-pool=a%2Bb%20%22%C3%A9%22%20%26%20c
        runbook_url: http://localhost:9103/runbooks/AirflowPoolExhausted
        silence_url: http://localhost:9103/incidents/latest?alertname=AirflowPoolExhausted&deployment=prod&pool=a%2Bb+%22%C3%A9%22+%26+c
- name: AirflowPoolExhausted stays quiet for a full pool with nothing waiting
  interval: 5s
  input_series:
  - series: airflow_pool_slots{deployment="prod", pool="etl", state="open"}
    values: 0+0x3
  - series: airvane_threshold{threshold="flapping_window"}
    values: 3600x3
  - series: airvane_threshold{threshold="pool_exhausted_for"}
    values: 900x3
  promql_expr_test:
  - expr: count_over_time(ALERTS{alertname="AirflowPoolExhausted", alertstate="firing"}[1d])
    eval_time: 15s
    exp_samples: []
- name: AirflowPoolExhausted resolves when it has room, or nothing waits
  interval: 5s
  input_series:
  - series: airflow_pool_exhausted_seconds{deployment="prod", pool="a+b \"é\" & c"}
    values: 895 900 900 stale
  - series: airvane_threshold{threshold="flapping_window"}
    values: 3600x3
  - series: airvane_threshold{threshold="pool_exhausted_for"}
    values: 900x3
  promql_expr_test:
  - expr: ALERTS{alertname="AirflowPoolExhausted", alertstate="firing"}
    eval_time: 10s
    exp_samples:
    - labels: ALERTS{alertname="AirflowPoolExhausted",alertstate="firing",deployment="prod",pool="a+b \"é\" & c",severity="warning"}
      value: 1
  - expr: ALERTS{alertname="AirflowPoolExhausted", alertstate="firing"}
    eval_time: 15s
    exp_samples: []
- name: AirflowPoolExhausted holds while the bridge is down
  interval: 5s
  input_series:
  - series: airflow_pool_exhausted_seconds{deployment="prod", pool="a+b \"é\" & c"}
    values: 895 900 900 stale
  - series: airvane_threshold{threshold="flapping_window"}
    values: 3600x2 stale
  - series: airvane_threshold{threshold="pool_exhausted_for"}
    values: 900x2 stale
  promql_expr_test:
  - expr: ALERTS{alertname="AirflowPoolExhausted", alertstate="firing"}
    eval_time: 15s
    exp_samples:
    - labels: ALERTS{alertname="AirflowPoolExhausted",alertstate="firing",deployment="prod",pool="a+b \"é\" & c",severity="warning"}
      value: 1
  - expr: ALERTS{alertname="AirflowPoolExhausted", alertstate="firing"}
    eval_time: 30s
    exp_samples:
    - labels: ALERTS{alertname="AirflowPoolExhausted",alertstate="firing",deployment="prod",pool="a+b \"é\" & c",severity="warning"}
      value: 1
- name: AirflowPoolExhausted holds for half an hour after a loss of values
  interval: 5s
  input_series:
  - series: airflow_pool_exhausted_seconds{deployment="prod", pool="a+b \"é\" & c"}
    values: 895 900 900 stale
  - series: airvane_state_lost_seconds{part="values"}
    values: _x3 1 1800 1800
  - series: airvane_threshold{threshold="flapping_window"}
    values: 3600x4
  - series: airvane_threshold{threshold="pool_exhausted_for"}
    values: 900x4
  promql_expr_test:
  - expr: ALERTS{alertname="AirflowPoolExhausted", alertstate="firing"}
    eval_time: 15s
    exp_samples:
    - labels: ALERTS{alertname="AirflowPoolExhausted",alertstate="firing",deployment="prod",pool="a+b \"é\" & c",severity="warning"}
      value: 1
  - expr: ALERTS{alertname="AirflowPoolExhausted", alertstate="firing"}
    eval_time: 20s
    exp_samples: []
- name: AirflowPoolExhausted stays quiet during AirflowDatabaseDown
  interval: 5s
  input_series:
  - series: airflow_pool_exhausted_seconds{deployment="prod", pool="a+b \"é\" & c"}
    values: 895 900 900
  - series: airvane:cause{alertname="AirflowDatabaseDown",deployment="prod"}
    values: 1x3
  - series: airvane_threshold{threshold="flapping_window"}
    values: 3600x2
  - series: airvane_threshold{threshold="pool_exhausted_for"}
    values: 900x2
  promql_expr_test:
  - expr: count_over_time(ALERTS{alertname="AirflowPoolExhausted", alertstate="firing"}[1d])
    eval_time: 10s
    exp_samples: []
- name: AirflowPoolExhausted stays quiet during AirflowSchedulerDown
  interval: 5s
  input_series:
  - series: airflow_pool_exhausted_seconds{deployment="prod", pool="a+b \"é\" & c"}
    values: 895 900 900
  - series: airvane:cause{alertname="AirflowSchedulerDown",deployment="prod"}
    values: 1x3
  - series: airvane_threshold{threshold="flapping_window"}
    values: 3600x2
  - series: airvane_threshold{threshold="pool_exhausted_for"}
    values: 900x2
  promql_expr_test:
  - expr: count_over_time(ALERTS{alertname="AirflowPoolExhausted", alertstate="firing"}[1d])
    eval_time: 10s
    exp_samples: []
- name: AirflowPoolExhausted stays quiet during AirflowTasksStuckQueued
  interval: 5s
  input_series:
  - series: airflow_pool_exhausted_seconds{deployment="prod", pool="a+b \"é\" & c"}
    values: 895 900 900
  - series: airvane:cause{alertname="AirflowTasksStuckQueued",deployment="prod"}
    values: 1x3
  - series: airvane_threshold{threshold="flapping_window"}
    values: 3600x2
  - series: airvane_threshold{threshold="pool_exhausted_for"}
    values: 900x2
  promql_expr_test:
  - expr: count_over_time(ALERTS{alertname="AirflowPoolExhausted", alertstate="firing"}[1d])
    eval_time: 10s
    exp_samples: []
- name: AirflowPoolExhausted resolves at once, but stays open for `flapping_window` after it has come back
  interval: 5s
  input_series:
  - series: airflow_pool_exhausted_seconds{deployment="prod", pool="a+b \"é\" & c"}
    values: 895 900 900 stale 895 900 900 stale
  - series: airvane_threshold{threshold="flapping_window"}
    values: 30x13
  - series: airvane_threshold{threshold="pool_exhausted_for"}
    values: 900x13
  promql_expr_test:
  - expr: ALERTS{alertname="AirflowPoolExhausted", alertstate="firing"}
    eval_time: 10s
    exp_samples:
    - labels: ALERTS{alertname="AirflowPoolExhausted",alertstate="firing",deployment="prod",pool="a+b \"é\" & c",severity="warning"}
      value: 1
  - expr: ALERTS{alertname="AirflowPoolExhausted", alertstate="firing"}
    eval_time: 15s
    exp_samples: []
  - expr: ALERTS{alertname="AirflowPoolExhausted", alertstate="firing"}
    eval_time: 30s
    exp_samples:
    - labels: ALERTS{alertname="AirflowPoolExhausted",alertstate="firing",deployment="prod",pool="a+b \"é\" & c",severity="warning"}
      value: 1
  - expr: ALERTS{alertname="AirflowPoolExhausted", alertstate="firing"}
    eval_time: 35s
    exp_samples:
    - labels: ALERTS{alertname="AirflowPoolExhausted",alertstate="firing",deployment="prod",pool="a+b \"é\" & c",severity="warning"}
      value: 1
  - expr: ALERTS{alertname="AirflowPoolExhausted", alertstate="firing"}
    eval_time: 60s
    exp_samples:
    - labels: ALERTS{alertname="AirflowPoolExhausted",alertstate="firing",deployment="prod",pool="a+b \"é\" & c",severity="warning"}
      value: 1
  - expr: ALERTS{alertname="AirflowPoolExhausted", alertstate="firing"}
    eval_time: 65s
    exp_samples: []
  alert_rule_test:
  - eval_time: 60s
    alertname: AirflowPoolExhausted
    exp_alerts:
    - exp_labels:
        deployment: prod
        pool: a+b "é" & c
        severity: warning
      exp_annotations:
        summary: Pool exhausted
        description: It has cleared, but it is flapping. Unless it comes back, it stays open until 1970-01-01 00:01 UTC.
        ended: The pool has room, or no task waits for it.
        dashboard_url: http://localhost:9103/d/airvane-capacity?var-deployment=prod&var-pool=a%2Bb%20%22%C3%A9%22%20%26%20c
        runbook_url: http://localhost:9103/runbooks/AirflowPoolExhausted
        silence_url: http://localhost:9103/incidents/latest?alertname=AirflowPoolExhausted&deployment=prod&pool=a%2Bb+%22%C3%A9%22+%26+c
- name: AirflowTasksNotQueued fires after fifteen minutes
  interval: 5s
  input_series:
  - series: airflow_pool_not_queuing_seconds{deployment="prod", pool="etl"}
    values: 895 900 900
  - series: airvane_threshold{threshold="flapping_window"}
    values: 3600x2
  - series: airvane_threshold{threshold="scheduled_for"}
    values: 900x2
  promql_expr_test:
  - expr: count_over_time(ALERTS{alertname="AirflowTasksNotQueued", alertstate="firing"}[1d])
    eval_time: 0s
    exp_samples: []
  - expr: ALERTS{alertname="AirflowTasksNotQueued", alertstate="firing"}
    eval_time: 10s
    exp_samples:
    - labels: ALERTS{alertname="AirflowTasksNotQueued",alertstate="firing",deployment="prod",severity="warning"}
      value: 1
  alert_rule_test:
  - eval_time: 10s
    alertname: AirflowTasksNotQueued
    exp_alerts:
    - exp_labels:
        deployment: prod
        severity: warning
      exp_annotations:
        summary: Tasks are not being queued
        description: Tasks of pool etl have stayed scheduled for 15m 0s, though slots are free.
        ended: The scheduled tasks no longer wait.
        dashboard_url: http://localhost:9103/d/airvane-capacity?var-deployment=prod
        runbook_url: http://localhost:9103/runbooks/AirflowTasksNotQueued
        silence_url: http://localhost:9103/incidents/latest?alertname=AirflowTasksNotQueued&deployment=prod
- name: AirflowTasksNotQueued fires from the API
  interval: 5s
  input_series:
  - series: airflow_tasks_not_queued_seconds{deployment="prod"}
    values: 900 900 900
  - series: airvane_threshold{threshold="flapping_window"}
    values: 3600x1
  - series: airvane_threshold{threshold="scheduled_for"}
    values: 900x1
  promql_expr_test:
  - expr: ALERTS{alertname="AirflowTasksNotQueued", alertstate="firing"}
    eval_time: 5s
    exp_samples:
    - labels: ALERTS{alertname="AirflowTasksNotQueued",alertstate="firing",deployment="prod",severity="warning"}
      value: 1
- name: AirflowTasksNotQueued stays quiet for a DAG that the API shows held by its own limit
  interval: 5s
  input_series:
  - series: airflow_pool_not_queuing_seconds{deployment="prod", pool="etl"}
    values: 9000x1
  - series: airflow_tasks_not_queued_seconds{deployment="prod"}
    values: 0+0x1
  - series: airvane_threshold{threshold="flapping_window"}
    values: 3600x1
  - series: airvane_threshold{threshold="scheduled_for"}
    values: 900x1
  promql_expr_test:
  - expr: count_over_time(ALERTS{alertname="AirflowTasksNotQueued", alertstate="firing"}[1d])
    eval_time: 5s
    exp_samples: []
- name: AirflowTasksNotQueued resolves when they are queued
  interval: 5s
  input_series:
  - series: airflow_pool_not_queuing_seconds{deployment="prod", pool="etl"}
    values: 895 900 900 stale
  - series: airvane_threshold{threshold="flapping_window"}
    values: 3600x3
  - series: airvane_threshold{threshold="scheduled_for"}
    values: 900x3
  promql_expr_test:
  - expr: ALERTS{alertname="AirflowTasksNotQueued", alertstate="firing"}
    eval_time: 10s
    exp_samples:
    - labels: ALERTS{alertname="AirflowTasksNotQueued",alertstate="firing",deployment="prod",severity="warning"}
      value: 1
  - expr: ALERTS{alertname="AirflowTasksNotQueued", alertstate="firing"}
    eval_time: 15s
    exp_samples: []
- name: AirflowTasksNotQueued holds while the bridge is down
  interval: 5s
  input_series:
  - series: airflow_pool_not_queuing_seconds{deployment="prod", pool="etl"}
    values: 895 900 900 stale
  - series: airvane_threshold{threshold="flapping_window"}
    values: 3600x2 stale
  - series: airvane_threshold{threshold="scheduled_for"}
    values: 900x2 stale
  promql_expr_test:
  - expr: ALERTS{alertname="AirflowTasksNotQueued", alertstate="firing"}
    eval_time: 15s
    exp_samples:
    - labels: ALERTS{alertname="AirflowTasksNotQueued",alertstate="firing",deployment="prod",severity="warning"}
      value: 1
  - expr: ALERTS{alertname="AirflowTasksNotQueued", alertstate="firing"}
    eval_time: 30s
    exp_samples:
    - labels: ALERTS{alertname="AirflowTasksNotQueued",alertstate="firing",deployment="prod",severity="warning"}
      value: 1
- name: AirflowTasksNotQueued holds for half an hour after a loss of values
  interval: 5s
  input_series:
  - series: airflow_pool_not_queuing_seconds{deployment="prod", pool="etl"}
    values: 895 900 900 stale
  - series: airvane_state_lost_seconds{part="values"}
    values: _x3 1 1800 1800
  - series: airvane_threshold{threshold="flapping_window"}
    values: 3600x4
  - series: airvane_threshold{threshold="scheduled_for"}
    values: 900x4
  promql_expr_test:
  - expr: ALERTS{alertname="AirflowTasksNotQueued", alertstate="firing"}
    eval_time: 15s
    exp_samples:
    - labels: ALERTS{alertname="AirflowTasksNotQueued",alertstate="firing",deployment="prod",severity="warning"}
      value: 1
  - expr: ALERTS{alertname="AirflowTasksNotQueued", alertstate="firing"}
    eval_time: 20s
    exp_samples: []
- name: AirflowTasksNotQueued stays quiet during AirflowDatabaseDown
  interval: 5s
  input_series:
  - series: airflow_pool_not_queuing_seconds{deployment="prod", pool="etl"}
    values: 895 900 900
  - series: airvane:cause{alertname="AirflowDatabaseDown",deployment="prod"}
    values: 1x3
  - series: airvane_threshold{threshold="flapping_window"}
    values: 3600x2
  - series: airvane_threshold{threshold="scheduled_for"}
    values: 900x2
  promql_expr_test:
  - expr: count_over_time(ALERTS{alertname="AirflowTasksNotQueued", alertstate="firing"}[1d])
    eval_time: 10s
    exp_samples: []
- name: AirflowTasksNotQueued stays quiet during AirflowSchedulerDown
  interval: 5s
  input_series:
  - series: airflow_pool_not_queuing_seconds{deployment="prod", pool="etl"}
    values: 895 900 900
  - series: airvane:cause{alertname="AirflowSchedulerDown",deployment="prod"}
    values: 1x3
  - series: airvane_threshold{threshold="flapping_window"}
    values: 3600x2
  - series: airvane_threshold{threshold="scheduled_for"}
    values: 900x2
  promql_expr_test:
  - expr: count_over_time(ALERTS{alertname="AirflowTasksNotQueued", alertstate="firing"}[1d])
    eval_time: 10s
    exp_samples: []
- name: AirflowTasksNotQueued stays quiet during AirflowTasksStuckQueued
  interval: 5s
  input_series:
  - series: airflow_pool_not_queuing_seconds{deployment="prod", pool="etl"}
    values: 895 900 900
  - series: airvane:cause{alertname="AirflowTasksStuckQueued",deployment="prod"}
    values: 1x3
  - series: airvane_threshold{threshold="flapping_window"}
    values: 3600x2
  - series: airvane_threshold{threshold="scheduled_for"}
    values: 900x2
  promql_expr_test:
  - expr: count_over_time(ALERTS{alertname="AirflowTasksNotQueued", alertstate="firing"}[1d])
    eval_time: 10s
    exp_samples: []
- name: AirflowTasksNotQueued stays quiet during AirflowExecutorFull
  interval: 5s
  input_series:
  - series: airflow_pool_not_queuing_seconds{deployment="prod", pool="etl"}
    values: 895 900 900
  - series: airvane:cause{alertname="AirflowExecutorFull",deployment="prod"}
    values: 1x3
  - series: airvane_threshold{threshold="flapping_window"}
    values: 3600x2
  - series: airvane_threshold{threshold="scheduled_for"}
    values: 900x2
  promql_expr_test:
  - expr: count_over_time(ALERTS{alertname="AirflowTasksNotQueued", alertstate="firing"}[1d])
    eval_time: 10s
    exp_samples: []
- name: AirflowTasksNotQueued fires when a restart of Prometheus leaves its record with other details
  interval: 5s
  input_series:
  - series: airflow_pool_not_queuing_seconds{deployment="prod", pool="etl"}
    values: 895 900 900
  - series: airvane:airflow_tasks_not_queued:condition{deployment="prod",pool="before"}
    values: '1'
  - series: airvane_threshold{threshold="flapping_window"}
    values: 3600x2
  - series: airvane_threshold{threshold="scheduled_for"}
    values: 900x2
  promql_expr_test:
  - expr: ALERTS{alertname="AirflowTasksNotQueued", alertstate="firing"}
    eval_time: 10s
    exp_samples:
    - labels: ALERTS{alertname="AirflowTasksNotQueued",alertstate="firing",deployment="prod",severity="warning"}
      value: 1
- name: AirflowTasksNotQueued resolves at once, but stays open for `flapping_window` after it has come back
  interval: 5s
  input_series:
  - series: airflow_pool_not_queuing_seconds{deployment="prod", pool="etl"}
    values: 895 900 900 stale 895 900 900 stale
  - series: airvane_threshold{threshold="flapping_window"}
    values: 30x13
  - series: airvane_threshold{threshold="scheduled_for"}
    values: 900x13
  promql_expr_test:
  - expr: ALERTS{alertname="AirflowTasksNotQueued", alertstate="firing"}
    eval_time: 10s
    exp_samples:
    - labels: ALERTS{alertname="AirflowTasksNotQueued",alertstate="firing",deployment="prod",severity="warning"}
      value: 1
  - expr: ALERTS{alertname="AirflowTasksNotQueued", alertstate="firing"}
    eval_time: 15s
    exp_samples: []
  - expr: ALERTS{alertname="AirflowTasksNotQueued", alertstate="firing"}
    eval_time: 30s
    exp_samples:
    - labels: ALERTS{alertname="AirflowTasksNotQueued",alertstate="firing",deployment="prod",severity="warning"}
      value: 1
  - expr: ALERTS{alertname="AirflowTasksNotQueued", alertstate="firing"}
    eval_time: 35s
    exp_samples:
    - labels: ALERTS{alertname="AirflowTasksNotQueued",alertstate="firing",deployment="prod",severity="warning"}
      value: 1
  - expr: ALERTS{alertname="AirflowTasksNotQueued", alertstate="firing"}
    eval_time: 60s
    exp_samples:
    - labels: ALERTS{alertname="AirflowTasksNotQueued",alertstate="firing",deployment="prod",severity="warning"}
      value: 1
  - expr: ALERTS{alertname="AirflowTasksNotQueued", alertstate="firing"}
    eval_time: 65s
    exp_samples: []
  alert_rule_test:
  - eval_time: 60s
    alertname: AirflowTasksNotQueued
    exp_alerts:
    - exp_labels:
        deployment: prod
        severity: warning
      exp_annotations:
        summary: Tasks are not being queued
        description: It has cleared, but it is flapping. Unless it comes back, it stays open until 1970-01-01 00:01 UTC.
        ended: The scheduled tasks no longer wait.
        dashboard_url: http://localhost:9103/d/airvane-capacity?var-deployment=prod
        runbook_url: http://localhost:9103/runbooks/AirflowTasksNotQueued
        silence_url: http://localhost:9103/incidents/latest?alertname=AirflowTasksNotQueued&deployment=prod
