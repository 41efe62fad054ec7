# Generated from alert_rules/source/scheduling.yml by `python -m alert_rules.generate`.
rule_files:
- ../scheduling.yml
evaluation_interval: 5s
group_eval_order:
- airvane-scheduling
tests:
- name: AirflowSchedulerLost fires five minutes after one of two is lost
  interval: 5s
  input_series:
  - series: airflow_schedulers_expected{deployment="prod"}
    values: 2 2 2
  - series: airflow_schedulers_missing_seconds{deployment="prod"}
    values: 295 300 300
  - series: airvane_threshold{threshold="flapping_window"}
    values: 3600x2
  - series: airvane_threshold{threshold="scheduler_lost_for"}
    values: 300x2
  promql_expr_test:
  - expr: count_over_time(ALERTS{alertname="AirflowSchedulerLost", alertstate="firing"}[1d])
    eval_time: 0s
    exp_samples: []
  - expr: ALERTS{alertname="AirflowSchedulerLost", alertstate="firing"}
    eval_time: 10s
    exp_samples:
    - labels: ALERTS{alertname="AirflowSchedulerLost",alertstate="firing",deployment="prod",severity="warning"}
      value: 1
  alert_rule_test:
  - eval_time: 10s
    alertname: AirflowSchedulerLost
    exp_alerts:
    - exp_labels:
        deployment: prod
        severity: warning
      exp_annotations:
        summary: A scheduler is missing
        description: Fewer than the expected 2 schedulers are running. The rest carry on, with less in reserve.
        ended: As many schedulers run as are expected. Unless airvane.yml gives their number, an hour with fewer lowers it.
        dashboard_url: http://localhost:9103/d/airvane-scheduler?var-deployment=prod
        runbook_url: http://localhost:9103/runbooks/AirflowSchedulerLost
        silence_url: http://localhost:9103/incidents/latest?alertname=AirflowSchedulerLost&deployment=prod
- name: AirflowSchedulerLost stays quiet for a rolling restart
  interval: 5s
  input_series:
  - series: airflow_schedulers_expected{deployment="prod"}
    values: 2x5
  - series: airflow_schedulers_missing_seconds{deployment="prod"}
    values: 85 90 stale 85 90 stale
  - series: airvane_threshold{threshold="flapping_window"}
    values: 3600x5
  - series: airvane_threshold{threshold="scheduler_lost_for"}
    values: 300x5
  promql_expr_test:
  - expr: count_over_time(ALERTS{alertname="AirflowSchedulerLost", alertstate="firing"}[1d])
    eval_time: 25s
    exp_samples: []
- name: AirflowSchedulerLost resolves when it is back, or after an hour if airvane.yml gives no number
  interval: 5s
  input_series:
  - series: airflow_schedulers_expected{deployment="prod"}
    values: 2 2 2 stale
  - series: airflow_schedulers_missing_seconds{deployment="prod"}
    values: 295 300 300 stale
  - series: airvane_threshold{threshold="flapping_window"}
    values: 3600x3
  - series: airvane_threshold{threshold="scheduler_lost_for"}
    values: 300x3
  promql_expr_test:
  - expr: ALERTS{alertname="AirflowSchedulerLost", alertstate="firing"}
    eval_time: 10s
    exp_samples:
    - labels: ALERTS{alertname="AirflowSchedulerLost",alertstate="firing",deployment="prod",severity="warning"}
      value: 1
  - expr: ALERTS{alertname="AirflowSchedulerLost", alertstate="firing"}
    eval_time: 15s
    exp_samples: []
- name: AirflowSchedulerLost holds while the bridge is down
  interval: 5s
  input_series:
  - series: airflow_schedulers_expected{deployment="prod"}
    values: 2 2 2 stale
  - series: airflow_schedulers_missing_seconds{deployment="prod"}
    values: 295 300 300 stale
  - series: airvane_threshold{threshold="flapping_window"}
    values: 3600x2 stale
  - series: airvane_threshold{threshold="scheduler_lost_for"}
    values: 300x2 stale
  promql_expr_test:
  - expr: ALERTS{alertname="AirflowSchedulerLost", alertstate="firing"}
    eval_time: 15s
    exp_samples:
    - labels: ALERTS{alertname="AirflowSchedulerLost",alertstate="firing",deployment="prod",severity="warning"}
      value: 1
  - expr: ALERTS{alertname="AirflowSchedulerLost", alertstate="firing"}
    eval_time: 375s
    exp_samples:
    - labels: ALERTS{alertname="AirflowSchedulerLost",alertstate="firing",deployment="prod",severity="warning"}
      value: 1
- name: AirflowSchedulerLost holds for half an hour after a loss of values
  interval: 5s
  input_series:
  - series: airflow_schedulers_expected{deployment="prod"}
    values: 2 2 2 stale
  - series: airflow_schedulers_missing_seconds{deployment="prod"}
    values: 295 300 300 stale
  - series: airvane_state_lost_seconds{part="values"}
    values: _x3 1 1800 1800
  - series: airvane_threshold{threshold="flapping_window"}
    values: 3600x4
  - series: airvane_threshold{threshold="scheduler_lost_for"}
    values: 300x4
  promql_expr_test:
  - expr: ALERTS{alertname="AirflowSchedulerLost", alertstate="firing"}
    eval_time: 15s
    exp_samples:
    - labels: ALERTS{alertname="AirflowSchedulerLost",alertstate="firing",deployment="prod",severity="warning"}
      value: 1
  - expr: ALERTS{alertname="AirflowSchedulerLost", alertstate="firing"}
    eval_time: 20s
    exp_samples: []
- name: AirflowSchedulerLost stays quiet during AirflowDatabaseDown
  interval: 5s
  input_series:
  - series: airflow_schedulers_expected{deployment="prod"}
    values: 2 2 2
  - series: airflow_schedulers_missing_seconds{deployment="prod"}
    values: 295 300 300
  - series: airvane:cause{alertname="AirflowDatabaseDown",deployment="prod"}
    values: 1x3
  - series: airvane_threshold{threshold="flapping_window"}
    values: 3600x2
  - series: airvane_threshold{threshold="scheduler_lost_for"}
    values: 300x2
  promql_expr_test:
  - expr: count_over_time(ALERTS{alertname="AirflowSchedulerLost", alertstate="firing"}[1d])
    eval_time: 10s
    exp_samples: []
- name: AirflowSchedulerLost stays quiet during AirflowSchedulerDown
  interval: 5s
  input_series:
  - series: airflow_schedulers_expected{deployment="prod"}
    values: 2 2 2
  - series: airflow_schedulers_missing_seconds{deployment="prod"}
    values: 295 300 300
  - series: airvane:cause{alertname="AirflowSchedulerDown",deployment="prod"}
    values: 1x3
  - series: airvane_threshold{threshold="flapping_window"}
    values: 3600x2
  - series: airvane_threshold{threshold="scheduler_lost_for"}
    values: 300x2
  promql_expr_test:
  - expr: count_over_time(ALERTS{alertname="AirflowSchedulerLost", alertstate="firing"}[1d])
    eval_time: 10s
    exp_samples: []
- name: AirflowSchedulerLost resolves at once, but stays open for `flapping_window` after it has come back
  interval: 5s
  input_series:
  - series: airflow_schedulers_expected{deployment="prod"}
    values: 2 2 2 stale 2 2 2 stale
  - series: airflow_schedulers_missing_seconds{deployment="prod"}
    values: 295 300 300 stale 295 300 300 stale
  - series: airvane_threshold{threshold="flapping_window"}
    values: 30x13
  - series: airvane_threshold{threshold="scheduler_lost_for"}
    values: 300x13
  promql_expr_test:
  - expr: ALERTS{alertname="AirflowSchedulerLost", alertstate="firing"}
    eval_time: 10s
    exp_samples:
    - labels: ALERTS{alertname="AirflowSchedulerLost",alertstate="firing",deployment="prod",severity="warning"}
      value: 1
  - expr: ALERTS{alertname="AirflowSchedulerLost", alertstate="firing"}
    eval_time: 15s
    exp_samples: []
  - expr: ALERTS{alertname="AirflowSchedulerLost", alertstate="firing"}
    eval_time: 30s
    exp_samples:
    - labels: ALERTS{alertname="AirflowSchedulerLost",alertstate="firing",deployment="prod",severity="warning"}
      value: 1
  - expr: ALERTS{alertname="AirflowSchedulerLost", alertstate="firing"}
    eval_time: 35s
    exp_samples:
    - labels: ALERTS{alertname="AirflowSchedulerLost",alertstate="firing",deployment="prod",severity="warning"}
      value: 1
  - expr: ALERTS{alertname="AirflowSchedulerLost", alertstate="firing"}
    eval_time: 60s
    exp_samples:
    - labels: ALERTS{alertname="AirflowSchedulerLost",alertstate="firing",deployment="prod",severity="warning"}
      value: 1
  - expr: ALERTS{alertname="AirflowSchedulerLost", alertstate="firing"}
    eval_time: 65s
    exp_samples: []
  alert_rule_test:
  - eval_time: 60s
    alertname: AirflowSchedulerLost
    exp_alerts:
    - exp_labels:
        deployment: prod
        severity: warning
      exp_annotations:
        summary: A scheduler is missing
        description: It has cleared, but it is flapping. Unless it comes back, it stays open until 1970-01-01 00:01 UTC.
        ended: As many schedulers run as are expected. Unless airvane.yml gives their number, an hour with fewer lowers it.
        dashboard_url: http://localhost:9103/d/airvane-scheduler?var-deployment=prod
        runbook_url: http://localhost:9103/runbooks/AirflowSchedulerLost
        silence_url: http://localhost:9103/incidents/latest?alertname=AirflowSchedulerLost&deployment=prod
- name: AirflowSchedulerRestarting fires at the third restart
  interval: 5s
  input_series:
  - series: airflow_schedulers_expected{deployment="prod"}
    values: 1 1 1
  - series: airflow_scheduler_restarts_recent{deployment="prod"}
    values: 2 3 3
  - series: airvane_threshold{threshold="flapping_window"}
    values: 3600x2
  - series: airvane_threshold{threshold="scheduler_restarts"}
    values: 3x2
  promql_expr_test:
  - expr: count_over_time(ALERTS{alertname="AirflowSchedulerRestarting", alertstate="firing"}[1d])
    eval_time: 0s
    exp_samples: []
  - expr: ALERTS{alertname="AirflowSchedulerRestarting", alertstate="firing"}
    eval_time: 10s
    exp_samples:
    - labels: ALERTS{alertname="AirflowSchedulerRestarting",alertstate="firing",deployment="prod",severity="warning"}
      value: 1
  alert_rule_test:
  - eval_time: 10s
    alertname: AirflowSchedulerRestarting
    exp_alerts:
    - exp_labels:
        deployment: prod
        severity: warning
      exp_annotations:
        summary: Scheduler keeps restarting
        description: A scheduler has stopped and come back 3 times lately. Tasks start late each time, and running ones may be lost.
        ended: No scheduler has restarted for a while.
        dashboard_url: http://localhost:9103/d/airvane-scheduler?var-deployment=prod
        runbook_url: http://localhost:9103/runbooks/AirflowSchedulerRestarting
        silence_url: http://localhost:9103/incidents/latest?alertname=AirflowSchedulerRestarting&deployment=prod
- name: AirflowSchedulerRestarting stays quiet for a rolling restart of three schedulers
  interval: 5s
  input_series:
  - series: airflow_schedulers_expected{deployment="prod"}
    values: 3x3
  - series: airflow_scheduler_restarts_recent{deployment="prod"}
    values: 1 2 3 3
  - series: airvane_threshold{threshold="flapping_window"}
    values: 3600x3
  - series: airvane_threshold{threshold="scheduler_restarts"}
    values: 3x3
  promql_expr_test:
  - expr: count_over_time(ALERTS{alertname="AirflowSchedulerRestarting", alertstate="firing"}[1d])
    eval_time: 15s
    exp_samples: []
- name: AirflowSchedulerRestarting resolves after `quiet_period` with no restart
  interval: 5s
  input_series:
  - series: airflow_schedulers_expected{deployment="prod"}
    values: 1 1 1 stale
  - series: airflow_scheduler_restarts_recent{deployment="prod"}
    values: 2 3 3 stale
  - series: airvane_threshold{threshold="flapping_window"}
    values: 3600x3
  - series: airvane_threshold{threshold="scheduler_restarts"}
    values: 3x3
  promql_expr_test:
  - expr: ALERTS{alertname="AirflowSchedulerRestarting", alertstate="firing"}
    eval_time: 10s
    exp_samples:
    - labels: ALERTS{alertname="AirflowSchedulerRestarting",alertstate="firing",deployment="prod",severity="warning"}
      value: 1
  - expr: ALERTS{alertname="AirflowSchedulerRestarting", alertstate="firing"}
    eval_time: 15s
    exp_samples: []
- name: AirflowSchedulerRestarting holds while the bridge is down
  interval: 5s
  input_series:
  - series: airflow_schedulers_expected{deployment="prod"}
    values: 1 1 1 stale
  - series: airflow_scheduler_restarts_recent{deployment="prod"}
    values: 2 3 3 stale
  - series: airvane_threshold{threshold="flapping_window"}
    values: 3600x2 stale
  - series: airvane_threshold{threshold="scheduler_restarts"}
    values: 3x2 stale
  promql_expr_test:
  - expr: ALERTS{alertname="AirflowSchedulerRestarting", alertstate="firing"}
    eval_time: 15s
    exp_samples:
    - labels: ALERTS{alertname="AirflowSchedulerRestarting",alertstate="firing",deployment="prod",severity="warning"}
      value: 1
  - expr: ALERTS{alertname="AirflowSchedulerRestarting", alertstate="firing"}
    eval_time: 30s
    exp_samples:
    - labels: ALERTS{alertname="AirflowSchedulerRestarting",alertstate="firing",deployment="prod",severity="warning"}
      value: 1
- name: AirflowSchedulerRestarting holds for half an hour after a loss of values
  interval: 5s
  input_series:
  - series: airflow_schedulers_expected{deployment="prod"}
    values: 1 1 1 stale
  - series: airflow_scheduler_restarts_recent{deployment="prod"}
    values: 2 3 3 stale
  - series: airvane_state_lost_seconds{part="values"}
    values: _x3 1 1800 1800
  - series: airvane_threshold{threshold="flapping_window"}
    values: 3600x4
  - series: airvane_threshold{threshold="scheduler_restarts"}
    values: 3x4
  promql_expr_test:
  - expr: ALERTS{alertname="AirflowSchedulerRestarting", alertstate="firing"}
    eval_time: 15s
    exp_samples:
    - labels: ALERTS{alertname="AirflowSchedulerRestarting",alertstate="firing",deployment="prod",severity="warning"}
      value: 1
  - expr: ALERTS{alertname="AirflowSchedulerRestarting", alertstate="firing"}
    eval_time: 20s
    exp_samples: []
- name: AirflowSchedulerRestarting stays quiet during AirflowDatabaseDown
  interval: 5s
  input_series:
  - series: airflow_schedulers_expected{deployment="prod"}
    values: 1 1 1
  - series: airflow_scheduler_restarts_recent{deployment="prod"}
    values: 2 3 3
  - series: airvane:cause{alertname="AirflowDatabaseDown",deployment="prod"}
    values: 1x3
  - series: airvane_threshold{threshold="flapping_window"}
    values: 3600x2
  - series: airvane_threshold{threshold="scheduler_restarts"}
    values: 3x2
  promql_expr_test:
  - expr: count_over_time(ALERTS{alertname="AirflowSchedulerRestarting", alertstate="firing"}[1d])
    eval_time: 10s
    exp_samples: []
- name: AirflowSchedulerRestarting stays quiet during AirflowSchedulerDown
  interval: 5s
  input_series:
  - series: airflow_schedulers_expected{deployment="prod"}
    values: 1 1 1
  - series: airflow_scheduler_restarts_recent{deployment="prod"}
    values: 2 3 3
  - series: airvane:cause{alertname="AirflowSchedulerDown",deployment="prod"}
    values: 1x3
  - series: airvane_threshold{threshold="flapping_window"}
    values: 3600x2
  - series: airvane_threshold{threshold="scheduler_restarts"}
    values: 3x2
  promql_expr_test:
  - expr: count_over_time(ALERTS{alertname="AirflowSchedulerRestarting", alertstate="firing"}[1d])
    eval_time: 10s
    exp_samples: []
- name: AirflowSchedulerRestarting resolves at once, but stays open for `flapping_window` after it has come back
  interval: 5s
  input_series:
  - series: airflow_schedulers_expected{deployment="prod"}
    values: 1 1 1 stale 1 1 1 stale
  - series: airflow_scheduler_restarts_recent{deployment="prod"}
    values: 2 3 3 stale 2 3 3 stale
  - series: airvane_threshold{threshold="flapping_window"}
    values: 30x13
  - series: airvane_threshold{threshold="scheduler_restarts"}
    values: 3x13
  promql_expr_test:
  - expr: ALERTS{alertname="AirflowSchedulerRestarting", alertstate="firing"}
    eval_time: 10s
    exp_samples:
    - labels: ALERTS{alertname="AirflowSchedulerRestarting",alertstate="firing",deployment="prod",severity="warning"}
      value: 1
  - expr: ALERTS{alertname="AirflowSchedulerRestarting", alertstate="firing"}
    eval_time: 15s
    exp_samples: []
  - expr: ALERTS{alertname="AirflowSchedulerRestarting", alertstate="firing"}
    eval_time: 30s
    exp_samples:
    - labels: ALERTS{alertname="AirflowSchedulerRestarting",alertstate="firing",deployment="prod",severity="warning"}
      value: 1
  - expr: ALERTS{alertname="AirflowSchedulerRestarting", alertstate="firing"}
    eval_time: 35s
    exp_samples:
    - labels: ALERTS{alertname="AirflowSchedulerRestarting",alertstate="firing",deployment="prod",severity="warning"}
      value: 1
  - expr: ALERTS{alertname="AirflowSchedulerRestarting", alertstate="firing"}
    eval_time: 60s
    exp_samples:
    - labels: ALERTS{alertname="AirflowSchedulerRestarting",alertstate="firing",deployment="prod",severity="warning"}
      value: 1
  - expr: ALERTS{alertname="AirflowSchedulerRestarting", alertstate="firing"}
    eval_time: 65s
    exp_samples: []
  alert_rule_test:
  - eval_time: 60s
    alertname: AirflowSchedulerRestarting
    exp_alerts:
    - exp_labels:
        deployment: prod
        severity: warning
      exp_annotations:
        summary: Scheduler keeps restarting
        description: It has cleared, but it is flapping. Unless it comes back, it stays open until 1970-01-01 00:01 UTC.
        ended: No scheduler has restarted for a while.
        dashboard_url: http://localhost:9103/d/airvane-scheduler?var-deployment=prod
        runbook_url: http://localhost:9103/runbooks/AirflowSchedulerRestarting
        silence_url: http://localhost:9103/incidents/latest?alertname=AirflowSchedulerRestarting&deployment=prod
- name: AirflowSchedulerSlow fires after five minutes of slow loops
  interval: 5s
  input_series:
  - series: airflow_scheduler_slow_seconds{deployment="prod"}
    values: 295 300 300
  - series: airvane_threshold{threshold="flapping_window"}
    values: 3600x2
  - series: airvane_threshold{threshold="scheduler_slow_for"}
    values: 300x2
  promql_expr_test:
  - expr: count_over_time(ALERTS{alertname="AirflowSchedulerSlow", alertstate="firing"}[1d])
    eval_time: 0s
    exp_samples: []
  - expr: ALERTS{alertname="AirflowSchedulerSlow", alertstate="firing"}
    eval_time: 10s
    exp_samples:
    - labels: ALERTS{alertname="AirflowSchedulerSlow",alertstate="firing",deployment="prod",severity="warning"}
      value: 1
  alert_rule_test:
  - eval_time: 10s
    alertname: AirflowSchedulerSlow
    exp_alerts:
    - exp_labels:
        deployment: prod
        severity: warning
      exp_annotations:
        summary: Scheduler slow
        description: The scheduler's loop has been slow for 5m 0s. Every task waits at least one loop before it starts.
        ended: The scheduler's loops are quick again.
        dashboard_url: http://localhost:9103/d/airvane-scheduler?var-deployment=prod
        runbook_url: http://localhost:9103/runbooks/AirflowSchedulerSlow
        silence_url: http://localhost:9103/incidents/latest?alertname=AirflowSchedulerSlow&deployment=prod
- name: AirflowSchedulerSlow stays quiet for one slow loop
  interval: 5s
  input_series:
  - series: airflow_scheduler_slow_seconds{deployment="prod"}
    values: 55 60 stale
  - series: airvane_threshold{threshold="flapping_window"}
    values: 3600x2
  - series: airvane_threshold{threshold="scheduler_slow_for"}
    values: 300x2
  promql_expr_test:
  - expr: count_over_time(ALERTS{alertname="AirflowSchedulerSlow", alertstate="firing"}[1d])
    eval_time: 10s
    exp_samples: []
- name: AirflowSchedulerSlow resolves when its loops are quick again
  interval: 5s
  input_series:
  - series: airflow_scheduler_slow_seconds{deployment="prod"}
    values: 295 300 300 stale
  - series: airvane_threshold{threshold="flapping_window"}
    values: 3600x3
  - series: airvane_threshold{threshold="scheduler_slow_for"}
    values: 300x3
  promql_expr_test:
  - expr: ALERTS{alertname="AirflowSchedulerSlow", alertstate="firing"}
    eval_time: 10s
    exp_samples:
    - labels: ALERTS{alertname="AirflowSchedulerSlow",alertstate="firing",deployment="prod",severity="warning"}
      value: 1
  - expr: ALERTS{alertname="AirflowSchedulerSlow", alertstate="firing"}
    eval_time: 15s
    exp_samples: []
- name: AirflowSchedulerSlow holds while the bridge is down
  interval: 5s
  input_series:
  - series: airflow_scheduler_slow_seconds{deployment="prod"}
    values: 295 300 300 stale
  - series: airvane_threshold{threshold="flapping_window"}
    values: 3600x2 stale
  - series: airvane_threshold{threshold="scheduler_slow_for"}
    values: 300x2 stale
  promql_expr_test:
  - expr: ALERTS{alertname="AirflowSchedulerSlow", alertstate="firing"}
    eval_time: 15s
    exp_samples:
    - labels: ALERTS{alertname="AirflowSchedulerSlow",alertstate="firing",deployment="prod",severity="warning"}
      value: 1
  - expr: ALERTS{alertname="AirflowSchedulerSlow", alertstate="firing"}
    eval_time: 30s
    exp_samples:
    - labels: ALERTS{alertname="AirflowSchedulerSlow",alertstate="firing",deployment="prod",severity="warning"}
      value: 1
- name: AirflowSchedulerSlow holds for half an hour after a loss of values
  interval: 5s
  input_series:
  - series: airflow_scheduler_slow_seconds{deployment="prod"}
    values: 295 300 300 stale
  - series: airvane_state_lost_seconds{part="values"}
    values: _x3 1 1800 1800
  - series: airvane_threshold{threshold="flapping_window"}
    values: 3600x4
  - series: airvane_threshold{threshold="scheduler_slow_for"}
    values: 300x4
  promql_expr_test:
  - expr: ALERTS{alertname="AirflowSchedulerSlow", alertstate="firing"}
    eval_time: 15s
    exp_samples:
    - labels: ALERTS{alertname="AirflowSchedulerSlow",alertstate="firing",deployment="prod",severity="warning"}
      value: 1
  - expr: ALERTS{alertname="AirflowSchedulerSlow", alertstate="firing"}
    eval_time: 20s
    exp_samples: []
- name: AirflowSchedulerSlow stays quiet during AirflowDatabaseDown
  interval: 5s
  input_series:
  - series: airflow_scheduler_slow_seconds{deployment="prod"}
    values: 295 300 300
  - series: airvane:cause{alertname="AirflowDatabaseDown",deployment="prod"}
    values: 1x3
  - series: airvane_threshold{threshold="flapping_window"}
    values: 3600x2
  - series: airvane_threshold{threshold="scheduler_slow_for"}
    values: 300x2
  promql_expr_test:
  - expr: count_over_time(ALERTS{alertname="AirflowSchedulerSlow", alertstate="firing"}[1d])
    eval_time: 10s
    exp_samples: []
- name: AirflowSchedulerSlow stays quiet during AirflowSchedulerDown
  interval: 5s
  input_series:
  - series: airflow_scheduler_slow_seconds{deployment="prod"}
    values: 295 300 300
  - series: airvane:cause{alertname="AirflowSchedulerDown",deployment="prod"}
    values: 1x3
  - series: airvane_threshold{threshold="flapping_window"}
    values: 3600x2
  - series: airvane_threshold{threshold="scheduler_slow_for"}
    values: 300x2
  promql_expr_test:
  - expr: count_over_time(ALERTS{alertname="AirflowSchedulerSlow", alertstate="firing"}[1d])
    eval_time: 10s
    exp_samples: []
- name: AirflowSchedulerSlow stays quiet during AirflowExecutorFailing
  interval: 5s
  input_series:
  - series: airflow_scheduler_slow_seconds{deployment="prod"}
    values: 295 300 300
  - series: airvane:cause{alertname="AirflowExecutorFailing",deployment="prod"}
    values: 1x3
  - series: airvane_threshold{threshold="flapping_window"}
    values: 3600x2
  - series: airvane_threshold{threshold="scheduler_slow_for"}
    values: 300x2
  promql_expr_test:
  - expr: count_over_time(ALERTS{alertname="AirflowSchedulerSlow", alertstate="firing"}[1d])
    eval_time: 10s
    exp_samples: []
- name: AirflowSchedulerSlow resolves at once, but stays open for `flapping_window` after it has come back
  interval: 5s
  input_series:
  - series: airflow_scheduler_slow_seconds{deployment="prod"}
    values: 295 300 300 stale 295 300 300 stale
  - series: airvane_threshold{threshold="flapping_window"}
    values: 30x13
  - series: airvane_threshold{threshold="scheduler_slow_for"}
    values: 300x13
  promql_expr_test:
  - expr: ALERTS{alertname="AirflowSchedulerSlow", alertstate="firing"}
    eval_time: 10s
    exp_samples:
    - labels: ALERTS{alertname="AirflowSchedulerSlow",alertstate="firing",deployment="prod",severity="warning"}
      value: 1
  - expr: ALERTS{alertname="AirflowSchedulerSlow", alertstate="firing"}
    eval_time: 15s
    exp_samples: []
  - expr: ALERTS{alertname="AirflowSchedulerSlow", alertstate="firing"}
    eval_time: 30s
    exp_samples:
    - labels: ALERTS{alertname="AirflowSchedulerSlow",alertstate="firing",deployment="prod",severity="warning"}
      value: 1
  - expr: ALERTS{alertname="AirflowSchedulerSlow", alertstate="firing"}
    eval_time: 35s
    exp_samples:
    - labels: ALERTS{alertname="AirflowSchedulerSlow",alertstate="firing",deployment="prod",severity="warning"}
      value: 1
  - expr: ALERTS{alertname="AirflowSchedulerSlow", alertstate="firing"}
    eval_time: 60s
    exp_samples:
    - labels: ALERTS{alertname="AirflowSchedulerSlow",alertstate="firing",deployment="prod",severity="warning"}
      value: 1
  - expr: ALERTS{alertname="AirflowSchedulerSlow", alertstate="firing"}
    eval_time: 65s
    exp_samples: []
  alert_rule_test:
  - eval_time: 60s
    alertname: AirflowSchedulerSlow
    exp_alerts:
    - exp_labels:
        deployment: prod
        severity: warning
      exp_annotations:
        summary: Scheduler slow
        description: It has cleared, but it is flapping. Unless it comes back, it stays open until 1970-01-01 00:01 UTC.
        ended: The scheduler's loops are quick again.
        dashboard_url: http://localhost:9103/d/airvane-scheduler?var-deployment=prod
        runbook_url: http://localhost:9103/runbooks/AirflowSchedulerSlow
        silence_url: http://localhost:9103/incidents/latest?alertname=AirflowSchedulerSlow&deployment=prod
- name: AirflowRunsStartLate fires after five minutes of late starts
  interval: 5s
  input_series:
  - series: airflow_runs_late_seconds{deployment="prod"}
    values: 295 300 300
  - series: airvane_threshold{threshold="flapping_window"}
    values: 3600x2
  - series: airvane_threshold{threshold="runs_late_for"}
    values: 300x2
  promql_expr_test:
  - expr: count_over_time(ALERTS{alertname="AirflowRunsStartLate", alertstate="firing"}[1d])
    eval_time: 0s
    exp_samples: []
  - expr: ALERTS{alertname="AirflowRunsStartLate", alertstate="firing"}
    eval_time: 10s
    exp_samples:
    - labels: ALERTS{alertname="AirflowRunsStartLate",alertstate="firing",deployment="prod",severity="warning"}
      value: 1
  alert_rule_test:
  - eval_time: 10s
    alertname: AirflowRunsStartLate
    exp_alerts:
    - exp_labels:
        deployment: prod
        severity: warning
      exp_annotations:
        summary: Runs start late
        description: For 5m 0s, half or more of the DAGs that started a run have started it late.
        ended: Runs no longer start late.
        dashboard_url: http://localhost:9103/d/airvane-scheduler?var-deployment=prod
        runbook_url: http://localhost:9103/runbooks/AirflowRunsStartLate
        silence_url: http://localhost:9103/incidents/latest?alertname=AirflowRunsStartLate&deployment=prod
- name: AirflowRunsStartLate stays quiet for a few late starts that the next runs make good
  interval: 5s
  input_series:
  - series: airflow_runs_late_seconds{deployment="prod"}
    values: 115 120 stale
  - series: airvane_threshold{threshold="flapping_window"}
    values: 3600x2
  - series: airvane_threshold{threshold="runs_late_for"}
    values: 300x2
  promql_expr_test:
  - expr: count_over_time(ALERTS{alertname="AirflowRunsStartLate", alertstate="firing"}[1d])
    eval_time: 10s
    exp_samples: []
- name: AirflowRunsStartLate resolves when most runs start on time again
  interval: 5s
  input_series:
  - series: airflow_runs_late_seconds{deployment="prod"}
    values: 295 300 300 stale
  - series: airvane_threshold{threshold="flapping_window"}
    values: 3600x3
  - series: airvane_threshold{threshold="runs_late_for"}
    values: 300x3
  promql_expr_test:
  - expr: ALERTS{alertname="AirflowRunsStartLate", alertstate="firing"}
    eval_time: 10s
    exp_samples:
    - labels: ALERTS{alertname="AirflowRunsStartLate",alertstate="firing",deployment="prod",severity="warning"}
      value: 1
  - expr: ALERTS{alertname="AirflowRunsStartLate", alertstate="firing"}
    eval_time: 15s
    exp_samples: []
- name: AirflowRunsStartLate holds while the bridge is down
  interval: 5s
  input_series:
  - series: airflow_runs_late_seconds{deployment="prod"}
    values: 295 300 300 stale
  - series: airvane_threshold{threshold="flapping_window"}
    values: 3600x2 stale
  - series: airvane_threshold{threshold="runs_late_for"}
    values: 300x2 stale
  promql_expr_test:
  - expr: ALERTS{alertname="AirflowRunsStartLate", alertstate="firing"}
    eval_time: 15s
    exp_samples:
    - labels: ALERTS{alertname="AirflowRunsStartLate",alertstate="firing",deployment="prod",severity="warning"}
      value: 1
  - expr: ALERTS{alertname="AirflowRunsStartLate", alertstate="firing"}
    eval_time: 30s
    exp_samples:
    - labels: ALERTS{alertname="AirflowRunsStartLate",alertstate="firing",deployment="prod",severity="warning"}
      value: 1
- name: AirflowRunsStartLate holds for half an hour after a loss of values
  interval: 5s
  input_series:
  - series: airflow_runs_late_seconds{deployment="prod"}
    values: 295 300 300 stale
  - series: airvane_state_lost_seconds{part="values"}
    values: _x3 1 1800 1800
  - series: airvane_threshold{threshold="flapping_window"}
    values: 3600x4
  - series: airvane_threshold{threshold="runs_late_for"}
    values: 300x4
  promql_expr_test:
  - expr: ALERTS{alertname="AirflowRunsStartLate", alertstate="firing"}
    eval_time: 15s
    exp_samples:
    - labels: ALERTS{alertname="AirflowRunsStartLate",alertstate="firing",deployment="prod",severity="warning"}
      value: 1
  - expr: ALERTS{alertname="AirflowRunsStartLate", alertstate="firing"}
    eval_time: 20s
    exp_samples: []
- name: AirflowRunsStartLate stays quiet during AirflowDatabaseDown
  interval: 5s
  input_series:
  - series: airflow_runs_late_seconds{deployment="prod"}
    values: 295 300 300
  - series: airvane:cause{alertname="AirflowDatabaseDown",deployment="prod"}
    values: 1x3
  - series: airvane_threshold{threshold="flapping_window"}
    values: 3600x2
  - series: airvane_threshold{threshold="runs_late_for"}
    values: 300x2
  promql_expr_test:
  - expr: count_over_time(ALERTS{alertname="AirflowRunsStartLate", alertstate="firing"}[1d])
    eval_time: 10s
    exp_samples: []
- name: AirflowRunsStartLate stays quiet during AirflowSchedulerDown
  interval: 5s
  input_series:
  - series: airflow_runs_late_seconds{deployment="prod"}
    values: 295 300 300
  - series: airvane:cause{alertname="AirflowSchedulerDown",deployment="prod"}
    values: 1x3
  - series: airvane_threshold{threshold="flapping_window"}
    values: 3600x2
  - series: airvane_threshold{threshold="runs_late_for"}
    values: 300x2
  promql_expr_test:
  - expr: count_over_time(ALERTS{alertname="AirflowRunsStartLate", alertstate="firing"}[1d])
    eval_time: 10s
    exp_samples: []
- name: AirflowRunsStartLate stays quiet during AirflowSchedulerSlow
  interval: 5s
  input_series:
  - series: airflow_runs_late_seconds{deployment="prod"}
    values: 295 300 300
  - series: airvane:cause{alertname="AirflowSchedulerSlow",deployment="prod"}
    values: 1x3
  - series: airvane_threshold{threshold="flapping_window"}
    values: 3600x2
  - series: airvane_threshold{threshold="runs_late_for"}
    values: 300x2
  promql_expr_test:
  - expr: count_over_time(ALERTS{alertname="AirflowRunsStartLate", alertstate="firing"}[1d])
    eval_time: 10s
    exp_samples: []
- name: AirflowRunsStartLate stays quiet during AirflowTasksStuckQueued
  interval: 5s
  input_series:
  - series: airflow_runs_late_seconds{deployment="prod"}
    values: 295 300 300
  - series: airvane:cause{alertname="AirflowTasksStuckQueued",deployment="prod"}
    values: 1x3
  - series: airvane_threshold{threshold="flapping_window"}
    values: 3600x2
  - series: airvane_threshold{threshold="runs_late_for"}
    values: 300x2
  promql_expr_test:
  - expr: count_over_time(ALERTS{alertname="AirflowRunsStartLate", alertstate="firing"}[1d])
    eval_time: 10s
    exp_samples: []
- name: AirflowRunsStartLate resolves at once, but stays open for `flapping_window` after it has come back
  interval: 5s
  input_series:
  - series: airflow_runs_late_seconds{deployment="prod"}
    values: 295 300 300 stale 295 300 300 stale
  - series: airvane_threshold{threshold="flapping_window"}
    values: 30x13
  - series: airvane_threshold{threshold="runs_late_for"}
    values: 300x13
  promql_expr_test:
  - expr: ALERTS{alertname="AirflowRunsStartLate", alertstate="firing"}
    eval_time: 10s
    exp_samples:
    - labels: ALERTS{alertname="AirflowRunsStartLate",alertstate="firing",deployment="prod",severity="warning"}
      value: 1
  - expr: ALERTS{alertname="AirflowRunsStartLate", alertstate="firing"}
    eval_time: 15s
    exp_samples: []
  - expr: ALERTS{alertname="AirflowRunsStartLate", alertstate="firing"}
    eval_time: 30s
    exp_samples:
    - labels: ALERTS{alertname="AirflowRunsStartLate",alertstate="firing",deployment="prod",severity="warning"}
      value: 1
  - expr: ALERTS{alertname="AirflowRunsStartLate", alertstate="firing"}
    eval_time: 35s
    exp_samples:
    - labels: ALERTS{alertname="AirflowRunsStartLate",alertstate="firing",deployment="prod",severity="warning"}
      value: 1
  - expr: ALERTS{alertname="AirflowRunsStartLate", alertstate="firing"}
    eval_time: 60s
    exp_samples:
    - labels: ALERTS{alertname="AirflowRunsStartLate",alertstate="firing",deployment="prod",severity="warning"}
      value: 1
  - expr: ALERTS{alertname="AirflowRunsStartLate", alertstate="firing"}
    eval_time: 65s
    exp_samples: []
  alert_rule_test:
  - eval_time: 60s
    alertname: AirflowRunsStartLate
    exp_alerts:
    - exp_labels:
        deployment: prod
        severity: warning
      exp_annotations:
        summary: Runs start late
        description: It has cleared, but it is flapping. Unless it comes back, it stays open until 1970-01-01 00:01 UTC.
        ended: Runs no longer start late.
        dashboard_url: http://localhost:9103/d/airvane-scheduler?var-deployment=prod
        runbook_url: http://localhost:9103/runbooks/AirflowRunsStartLate
        silence_url: http://localhost:9103/incidents/latest?alertname=AirflowRunsStartLate&deployment=prod
- name: AirflowTriggererOverloaded fires after five minutes of blocking
  interval: 5s
  input_series:
  - series: airflow_triggerer_overloaded_seconds{deployment="prod", cause="blocked"}
    values: 295 300 300
  - series: airvane_threshold{threshold="flapping_window"}
    values: 3600x2
  - series: airvane_threshold{threshold="triggerer_overloaded_for"}
    values: 300x2
  promql_expr_test:
  - expr: count_over_time(ALERTS{alertname="AirflowTriggererOverloaded", alertstate="firing"}[1d])
    eval_time: 0s
    exp_samples: []
  - expr: ALERTS{alertname="AirflowTriggererOverloaded", alertstate="firing"}
    eval_time: 10s
    exp_samples:
    - labels: ALERTS{alertname="AirflowTriggererOverloaded",alertstate="firing",deployment="prod",severity="warning"}
      value: 1
  alert_rule_test:
  - eval_time: 10s
    alertname: AirflowTriggererOverloaded
    exp_alerts:
    - exp_labels:
        deployment: prod
        severity: warning
      exp_annotations:
        summary: Triggerer overloaded
        description: A trigger has kept blocking the triggerer for 5m 0s, so deferred tasks resume late.
        ended: The triggerer is keeping up again.
        dashboard_url: http://localhost:9103/d/airvane-scheduler?var-deployment=prod
        runbook_url: http://localhost:9103/runbooks/AirflowTriggererOverloaded
        silence_url: http://localhost:9103/incidents/latest?alertname=AirflowTriggererOverloaded&deployment=prod
- name: AirflowTriggererOverloaded fires once when it is both full and blocked
  interval: 5s
  input_series:
  - series: airflow_triggerer_overloaded_seconds{deployment="prod", cause="blocked"}
    values: 300 300 300
  - series: airflow_triggerer_overloaded_seconds{deployment="prod", cause="full"}
    values: 600 600 600
  - series: airvane_threshold{threshold="flapping_window"}
    values: 3600x1
  - series: airvane_threshold{threshold="triggerer_overloaded_for"}
    values: 300x1
  promql_expr_test:
  - expr: ALERTS{alertname="AirflowTriggererOverloaded", alertstate="firing"}
    eval_time: 5s
    exp_samples:
    - labels: ALERTS{alertname="AirflowTriggererOverloaded",alertstate="firing",deployment="prod",severity="warning"}
      value: 1
  alert_rule_test:
  - eval_time: 5s
    alertname: AirflowTriggererOverloaded
    exp_alerts:
    - exp_labels:
        deployment: prod
        severity: warning
      exp_annotations:
        summary: Triggerer overloaded
        description: Every triggerer has been full for 10m 0s, so deferred tasks resume late.
        ended: The triggerer is keeping up again.
        dashboard_url: http://localhost:9103/d/airvane-scheduler?var-deployment=prod
        runbook_url: http://localhost:9103/runbooks/AirflowTriggererOverloaded
        silence_url: http://localhost:9103/incidents/latest?alertname=AirflowTriggererOverloaded&deployment=prod
- name: AirflowTriggererOverloaded stays quiet for a short burst
  interval: 5s
  input_series:
  - series: airflow_triggerer_overloaded_seconds{deployment="prod", cause="full"}
    values: 115 120 stale
  - series: airvane_threshold{threshold="flapping_window"}
    values: 3600x2
  - series: airvane_threshold{threshold="triggerer_overloaded_for"}
    values: 300x2
  promql_expr_test:
  - expr: count_over_time(ALERTS{alertname="AirflowTriggererOverloaded", alertstate="firing"}[1d])
    eval_time: 10s
    exp_samples: []
- name: AirflowTriggererOverloaded resolves when there is room, and the blocking has stopped
  interval: 5s
  input_series:
  - series: airflow_triggerer_overloaded_seconds{deployment="prod", cause="blocked"}
    values: 295 300 300 stale
  - series: airvane_threshold{threshold="flapping_window"}
    values: 3600x3
  - series: airvane_threshold{threshold="triggerer_overloaded_for"}
    values: 300x3
  promql_expr_test:
  - expr: ALERTS{alertname="AirflowTriggererOverloaded", alertstate="firing"}
    eval_time: 10s
    exp_samples:
    - labels: ALERTS{alertname="AirflowTriggererOverloaded",alertstate="firing",deployment="prod",severity="warning"}
      value: 1
  - expr: ALERTS{alertname="AirflowTriggererOverloaded", alertstate="firing"}
    eval_time: 15s
    exp_samples: []
- name: AirflowTriggererOverloaded holds while the bridge is down
  interval: 5s
  input_series:
  - series: airflow_triggerer_overloaded_seconds{deployment="prod", cause="blocked"}
    values: 295 300 300 stale
  - series: airvane_threshold{threshold="flapping_window"}
    values: 3600x2 stale
  - series: airvane_threshold{threshold="triggerer_overloaded_for"}
    values: 300x2 stale
  promql_expr_test:
  - expr: ALERTS{alertname="AirflowTriggererOverloaded", alertstate="firing"}
    eval_time: 15s
    exp_samples:
    - labels: ALERTS{alertname="AirflowTriggererOverloaded",alertstate="firing",deployment="prod",severity="warning"}
      value: 1
  - expr: ALERTS{alertname="AirflowTriggererOverloaded", alertstate="firing"}
    eval_time: 30s
    exp_samples:
    - labels: ALERTS{alertname="AirflowTriggererOverloaded",alertstate="firing",deployment="prod",severity="warning"}
      value: 1
- name: AirflowTriggererOverloaded holds for half an hour after a loss of values
  interval: 5s
  input_series:
  - series: airflow_triggerer_overloaded_seconds{deployment="prod", cause="blocked"}
    values: 295 300 300 stale
  - series: airvane_state_lost_seconds{part="values"}
    values: _x3 1 1800 1800
  - series: airvane_threshold{threshold="flapping_window"}
    values: 3600x4
  - series: airvane_threshold{threshold="triggerer_overloaded_for"}
    values: 300x4
  promql_expr_test:
  - expr: ALERTS{alertname="AirflowTriggererOverloaded", alertstate="firing"}
    eval_time: 15s
    exp_samples:
    - labels: ALERTS{alertname="AirflowTriggererOverloaded",alertstate="firing",deployment="prod",severity="warning"}
      value: 1
  - expr: ALERTS{alertname="AirflowTriggererOverloaded", alertstate="firing"}
    eval_time: 20s
    exp_samples: []
- name: AirflowTriggererOverloaded stays quiet during AirflowDatabaseDown
  interval: 5s
  input_series:
  - series: airflow_triggerer_overloaded_seconds{deployment="prod", cause="blocked"}
    values: 295 300 300
  - series: airvane:cause{alertname="AirflowDatabaseDown",deployment="prod"}
    values: 1x3
  - series: airvane_threshold{threshold="flapping_window"}
    values: 3600x2
  - series: airvane_threshold{threshold="triggerer_overloaded_for"}
    values: 300x2
  promql_expr_test:
  - expr: count_over_time(ALERTS{alertname="AirflowTriggererOverloaded", alertstate="firing"}[1d])
    eval_time: 10s
    exp_samples: []
- name: AirflowTriggererOverloaded stays quiet during AirflowTriggererDown
  interval: 5s
  input_series:
  - series: airflow_triggerer_overloaded_seconds{deployment="prod", cause="blocked"}
    values: 295 300 300
  - series: airvane:cause{alertname="AirflowTriggererDown",deployment="prod"}
    values: 1x3
  - series: airvane_threshold{threshold="flapping_window"}
    values: 3600x2
  - series: airvane_threshold{threshold="triggerer_overloaded_for"}
    values: 300x2
  promql_expr_test:
  - expr: count_over_time(ALERTS{alertname="AirflowTriggererOverloaded", alertstate="firing"}[1d])
    eval_time: 10s
    exp_samples: []
- name: AirflowTriggererOverloaded fires when a restart of Prometheus leaves its record with other details
  interval: 5s
  input_series:
  - series: airflow_triggerer_overloaded_seconds{deployment="prod", cause="blocked"}
    values: 295 300 300
  - series: airvane:airflow_triggerer_overloaded:condition{deployment="prod",cause="before"}
    values: '1'
  - series: airvane_threshold{threshold="flapping_window"}
    values: 3600x2
  - series: airvane_threshold{threshold="triggerer_overloaded_for"}
    values: 300x2
  promql_expr_test:
  - expr: ALERTS{alertname="AirflowTriggererOverloaded", alertstate="firing"}
    eval_time: 10s
    exp_samples:
    - labels: ALERTS{alertname="AirflowTriggererOverloaded",alertstate="firing",deployment="prod",severity="warning"}
      value: 1
- name: AirflowTriggererOverloaded resolves at once, but stays open for `flapping_window` after it has come back
  interval: 5s
  input_series:
  - series: airflow_triggerer_overloaded_seconds{deployment="prod", cause="blocked"}
    values: 295 300 300 stale 295 300 300 stale
  - series: airvane_threshold{threshold="flapping_window"}
    values: 30x13
  - series: airvane_threshold{threshold="triggerer_overloaded_for"}
    values: 300x13
  promql_expr_test:
  - expr: ALERTS{alertname="AirflowTriggererOverloaded", alertstate="firing"}
    eval_time: 10s
    exp_samples:
    - labels: ALERTS{alertname="AirflowTriggererOverloaded",alertstate="firing",deployment="prod",severity="warning"}
      value: 1
  - expr: ALERTS{alertname="AirflowTriggererOverloaded", alertstate="firing"}
    eval_time: 15s
    exp_samples: []
  - expr: ALERTS{alertname="AirflowTriggererOverloaded", alertstate="firing"}
    eval_time: 30s
    exp_samples:
    - labels: ALERTS{alertname="AirflowTriggererOverloaded",alertstate="firing",deployment="prod",severity="warning"}
      value: 1
  - expr: ALERTS{alertname="AirflowTriggererOverloaded", alertstate="firing"}
    eval_time: 35s
    exp_samples:
    - labels: ALERTS{alertname="AirflowTriggererOverloaded",alertstate="firing",deployment="prod",severity="warning"}
      value: 1
  - expr: ALERTS{alertname="AirflowTriggererOverloaded", alertstate="firing"}
    eval_time: 60s
    exp_samples:
    - labels: ALERTS{alertname="AirflowTriggererOverloaded",alertstate="firing",deployment="prod",severity="warning"}
      value: 1
  - expr: ALERTS{alertname="AirflowTriggererOverloaded", alertstate="firing"}
    eval_time: 65s
    exp_samples: []
  alert_rule_test:
  - eval_time: 60s
    alertname: AirflowTriggererOverloaded
    exp_alerts:
    - exp_labels:
        deployment: prod
        severity: warning
      exp_annotations:
        summary: Triggerer overloaded
        description: It has cleared, but it is flapping. Unless it comes back, it stays open until 1970-01-01 00:01 UTC.
        ended: The triggerer is keeping up again.
        dashboard_url: http://localhost:9103/d/airvane-scheduler?var-deployment=prod
        runbook_url: http://localhost:9103/runbooks/AirflowTriggererOverloaded
        silence_url: http://localhost:9103/incidents/latest?alertname=AirflowTriggererOverloaded&deployment=prod
