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
    values: 2x1
  - series: airflow_schedulers_missing_seconds{deployment="prod"}
    values: 295+5x1
  - series: airvane_threshold{threshold="scheduler_lost_for"}
    values: 300x1
  - series: airvane_threshold{threshold="surge_dags"}
    values: 10x1
  promql_expr_test:
  - expr: count_over_time(ALERTS{alertname="AirflowSchedulerLost", alertstate="firing"}[1d])
    eval_time: 0s
    exp_samples: []
  - expr: ALERTS{alertname="AirflowSchedulerLost", alertstate="firing"}
    eval_time: 5s
    exp_samples:
    - labels: ALERTS{alertname="AirflowSchedulerLost",alertstate="firing",deployment="prod",severity="warning"}
      value: 1
  alert_rule_test:
  - eval_time: 5s
    alertname: AirflowSchedulerLost
    exp_alerts:
    - exp_labels:
        deployment: prod
        severity: warning
      exp_annotations:
        summary: A scheduler is missing
        description: Fewer than the expected 2 schedulers are running. The rest carry on, with less in reserve.
        dashboard_url: http://localhost:9103/d/airvane-scheduler?var-deployment=prod
        runbook_url: http://localhost:9103/runbooks/AirflowSchedulerLost
        silence_url: http://localhost:9093/#/silences/new?filter=%7Balertname%3D%22AirflowSchedulerLost%22%2Cdeployment%3D%22prod%22%7D
- name: AirflowSchedulerLost stays quiet for a rolling restart
  interval: 5s
  input_series:
  - series: airflow_schedulers_expected{deployment="prod"}
    values: 2x5
  - series: airflow_schedulers_missing_seconds{deployment="prod"}
    values: 85 90 stale 85 90 stale
  - series: airvane_threshold{threshold="scheduler_lost_for"}
    values: 300x5
  - series: airvane_threshold{threshold="surge_dags"}
    values: 10x5
  promql_expr_test:
  - expr: count_over_time(ALERTS{alertname="AirflowSchedulerLost", alertstate="firing"}[1d])
    eval_time: 25s
    exp_samples: []
- name: AirflowSchedulerLost resolves when it is back, or after an hour if airvane.yml gives no number
  interval: 5s
  input_series:
  - series: airflow_schedulers_expected{deployment="prod"}
    values: 2x1 stale
  - series: airflow_schedulers_missing_seconds{deployment="prod"}
    values: 295+5x1 stale
  - series: airvane_threshold{threshold="scheduler_lost_for"}
    values: 300x2
  - series: airvane_threshold{threshold="surge_dags"}
    values: 10x2
  promql_expr_test:
  - expr: ALERTS{alertname="AirflowSchedulerLost", alertstate="firing"}
    eval_time: 5s
    exp_samples:
    - labels: ALERTS{alertname="AirflowSchedulerLost",alertstate="firing",deployment="prod",severity="warning"}
      value: 1
  - expr: ALERTS{alertname="AirflowSchedulerLost", alertstate="firing"}
    eval_time: 10s
    exp_samples: []
- name: AirflowSchedulerLost holds while the bridge is down
  interval: 5s
  input_series:
  - series: airflow_schedulers_expected{deployment="prod"}
    values: 2x1 stale
  - series: airflow_schedulers_missing_seconds{deployment="prod"}
    values: 295+5x1 stale
  - series: airvane_threshold{threshold="scheduler_lost_for"}
    values: 300x1 stale
  - series: airvane_threshold{threshold="surge_dags"}
    values: 10x1 stale
  promql_expr_test:
  - expr: ALERTS{alertname="AirflowSchedulerLost", alertstate="firing"}
    eval_time: 10s
    exp_samples:
    - labels: ALERTS{alertname="AirflowSchedulerLost",alertstate="firing",deployment="prod",severity="warning"}
      value: 1
  - expr: ALERTS{alertname="AirflowSchedulerLost", alertstate="firing"}
    eval_time: 370s
    exp_samples:
    - labels: ALERTS{alertname="AirflowSchedulerLost",alertstate="firing",deployment="prod",severity="warning"}
      value: 1
- name: AirflowSchedulerLost holds for half an hour after a loss of values
  interval: 5s
  input_series:
  - series: airflow_schedulers_expected{deployment="prod"}
    values: 2x1 stale
  - series: airflow_schedulers_missing_seconds{deployment="prod"}
    values: 295+5x1 stale
  - series: airvane_state_lost_seconds{part="values"}
    values: _x2 1 1800 1800
  - series: airvane_threshold{threshold="scheduler_lost_for"}
    values: 300x3
  - series: airvane_threshold{threshold="surge_dags"}
    values: 10x3
  promql_expr_test:
  - expr: ALERTS{alertname="AirflowSchedulerLost", alertstate="firing"}
    eval_time: 10s
    exp_samples:
    - labels: ALERTS{alertname="AirflowSchedulerLost",alertstate="firing",deployment="prod",severity="warning"}
      value: 1
  - expr: ALERTS{alertname="AirflowSchedulerLost", alertstate="firing"}
    eval_time: 15s
    exp_samples: []
- name: AirflowSchedulerLost stays quiet during AirflowDatabaseDown
  interval: 5s
  input_series:
  - series: airflow_schedulers_expected{deployment="prod"}
    values: 2x1
  - series: airflow_schedulers_missing_seconds{deployment="prod"}
    values: 295+5x1
  - series: ALERTS{alertname="AirflowDatabaseDown",alertstate="firing",severity="critical",deployment="prod"}
    values: 1x2
  - series: airvane_threshold{threshold="scheduler_lost_for"}
    values: 300x1
  - series: airvane_threshold{threshold="surge_dags"}
    values: 10x1
  promql_expr_test:
  - expr: count_over_time(ALERTS{alertname="AirflowSchedulerLost", alertstate="firing"}[1d])
    eval_time: 5s
    exp_samples: []
- name: AirflowSchedulerLost stays quiet during AirflowSchedulerDown
  interval: 5s
  input_series:
  - series: airflow_schedulers_expected{deployment="prod"}
    values: 2x1
  - series: airflow_schedulers_missing_seconds{deployment="prod"}
    values: 295+5x1
  - series: ALERTS{alertname="AirflowSchedulerDown",alertstate="firing",severity="critical",deployment="prod"}
    values: 1x2
  - series: airvane_threshold{threshold="scheduler_lost_for"}
    values: 300x1
  - series: airvane_threshold{threshold="surge_dags"}
    values: 10x1
  promql_expr_test:
  - expr: count_over_time(ALERTS{alertname="AirflowSchedulerLost", alertstate="firing"}[1d])
    eval_time: 5s
    exp_samples: []
- name: AirflowSchedulerRestarting fires at the third restart
  interval: 5s
  input_series:
  - series: airflow_schedulers_expected{deployment="prod"}
    values: 1x1
  - series: airflow_scheduler_restarts_recent{deployment="prod"}
    values: 2 3
  - series: airvane_threshold{threshold="scheduler_restarts"}
    values: 3x1
  - series: airvane_threshold{threshold="surge_dags"}
    values: 10x1
  promql_expr_test:
  - expr: count_over_time(ALERTS{alertname="AirflowSchedulerRestarting", alertstate="firing"}[1d])
    eval_time: 0s
    exp_samples: []
  - expr: ALERTS{alertname="AirflowSchedulerRestarting", alertstate="firing"}
    eval_time: 5s
    exp_samples:
    - labels: ALERTS{alertname="AirflowSchedulerRestarting",alertstate="firing",deployment="prod",severity="warning"}
      value: 1
  alert_rule_test:
  - eval_time: 5s
    alertname: AirflowSchedulerRestarting
    exp_alerts:
    - exp_labels:
        deployment: prod
        severity: warning
      exp_annotations:
        summary: Scheduler keeps restarting
        description: A scheduler has stopped and come back 3 times lately. Tasks start late each time, and running ones may be lost.
        dashboard_url: http://localhost:9103/d/airvane-scheduler?var-deployment=prod
        runbook_url: http://localhost:9103/runbooks/AirflowSchedulerRestarting
        silence_url: http://localhost:9093/#/silences/new?filter=%7Balertname%3D%22AirflowSchedulerRestarting%22%2Cdeployment%3D%22prod%22%7D
- name: AirflowSchedulerRestarting stays quiet for a rolling restart of three schedulers
  interval: 5s
  input_series:
  - series: airflow_schedulers_expected{deployment="prod"}
    values: 3x3
  - series: airflow_scheduler_restarts_recent{deployment="prod"}
    values: 1 2 3 3
  - series: airvane_threshold{threshold="scheduler_restarts"}
    values: 3x3
  - series: airvane_threshold{threshold="surge_dags"}
    values: 10x3
  promql_expr_test:
  - expr: count_over_time(ALERTS{alertname="AirflowSchedulerRestarting", alertstate="firing"}[1d])
    eval_time: 15s
    exp_samples: []
- name: AirflowSchedulerRestarting resolves after `quiet_period` with no restart
  interval: 5s
  input_series:
  - series: airflow_schedulers_expected{deployment="prod"}
    values: 1x1 stale
  - series: airflow_scheduler_restarts_recent{deployment="prod"}
    values: 2 3 stale
  - series: airvane_threshold{threshold="scheduler_restarts"}
    values: 3x2
  - series: airvane_threshold{threshold="surge_dags"}
    values: 10x2
  promql_expr_test:
  - expr: ALERTS{alertname="AirflowSchedulerRestarting", alertstate="firing"}
    eval_time: 5s
    exp_samples:
    - labels: ALERTS{alertname="AirflowSchedulerRestarting",alertstate="firing",deployment="prod",severity="warning"}
      value: 1
  - expr: ALERTS{alertname="AirflowSchedulerRestarting", alertstate="firing"}
    eval_time: 10s
    exp_samples: []
- name: AirflowSchedulerRestarting holds while the bridge is down
  interval: 5s
  input_series:
  - series: airflow_schedulers_expected{deployment="prod"}
    values: 1x1 stale
  - series: airflow_scheduler_restarts_recent{deployment="prod"}
    values: 2 3 stale
  - series: airvane_threshold{threshold="scheduler_restarts"}
    values: 3x1 stale
  - series: airvane_threshold{threshold="surge_dags"}
    values: 10x1 stale
  promql_expr_test:
  - expr: ALERTS{alertname="AirflowSchedulerRestarting", alertstate="firing"}
    eval_time: 10s
    exp_samples:
    - labels: ALERTS{alertname="AirflowSchedulerRestarting",alertstate="firing",deployment="prod",severity="warning"}
      value: 1
  - expr: ALERTS{alertname="AirflowSchedulerRestarting", alertstate="firing"}
    eval_time: 25s
    exp_samples:
    - labels: ALERTS{alertname="AirflowSchedulerRestarting",alertstate="firing",deployment="prod",severity="warning"}
      value: 1
- name: AirflowSchedulerRestarting holds for half an hour after a loss of values
  interval: 5s
  input_series:
  - series: airflow_schedulers_expected{deployment="prod"}
    values: 1x1 stale
  - series: airflow_scheduler_restarts_recent{deployment="prod"}
    values: 2 3 stale
  - series: airvane_state_lost_seconds{part="values"}
    values: _x2 1 1800 1800
  - series: airvane_threshold{threshold="scheduler_restarts"}
    values: 3x3
  - series: airvane_threshold{threshold="surge_dags"}
    values: 10x3
  promql_expr_test:
  - expr: ALERTS{alertname="AirflowSchedulerRestarting", alertstate="firing"}
    eval_time: 10s
    exp_samples:
    - labels: ALERTS{alertname="AirflowSchedulerRestarting",alertstate="firing",deployment="prod",severity="warning"}
      value: 1
  - expr: ALERTS{alertname="AirflowSchedulerRestarting", alertstate="firing"}
    eval_time: 15s
    exp_samples: []
- name: AirflowSchedulerRestarting stays quiet during AirflowDatabaseDown
  interval: 5s
  input_series:
  - series: airflow_schedulers_expected{deployment="prod"}
    values: 1x1
  - series: airflow_scheduler_restarts_recent{deployment="prod"}
    values: 2 3
  - series: ALERTS{alertname="AirflowDatabaseDown",alertstate="firing",severity="critical",deployment="prod"}
    values: 1x2
  - series: airvane_threshold{threshold="scheduler_restarts"}
    values: 3x1
  - series: airvane_threshold{threshold="surge_dags"}
    values: 10x1
  promql_expr_test:
  - expr: count_over_time(ALERTS{alertname="AirflowSchedulerRestarting", alertstate="firing"}[1d])
    eval_time: 5s
    exp_samples: []
- name: AirflowSchedulerRestarting stays quiet during AirflowSchedulerDown
  interval: 5s
  input_series:
  - series: airflow_schedulers_expected{deployment="prod"}
    values: 1x1
  - series: airflow_scheduler_restarts_recent{deployment="prod"}
    values: 2 3
  - series: ALERTS{alertname="AirflowSchedulerDown",alertstate="firing",severity="critical",deployment="prod"}
    values: 1x2
  - series: airvane_threshold{threshold="scheduler_restarts"}
    values: 3x1
  - series: airvane_threshold{threshold="surge_dags"}
    values: 10x1
  promql_expr_test:
  - expr: count_over_time(ALERTS{alertname="AirflowSchedulerRestarting", alertstate="firing"}[1d])
    eval_time: 5s
    exp_samples: []
- name: AirflowSchedulerSlow fires after five minutes of slow loops
  interval: 5s
  input_series:
  - series: airflow_scheduler_slow_seconds{deployment="prod"}
    values: 295+5x1
  - series: airvane_threshold{threshold="scheduler_slow_for"}
    values: 300x1
  - series: airvane_threshold{threshold="surge_dags"}
    values: 10x1
  promql_expr_test:
  - expr: count_over_time(ALERTS{alertname="AirflowSchedulerSlow", alertstate="firing"}[1d])
    eval_time: 0s
    exp_samples: []
  - expr: ALERTS{alertname="AirflowSchedulerSlow", alertstate="firing"}
    eval_time: 5s
    exp_samples:
    - labels: ALERTS{alertname="AirflowSchedulerSlow",alertstate="firing",deployment="prod",severity="warning"}
      value: 1
  alert_rule_test:
  - eval_time: 5s
    alertname: AirflowSchedulerSlow
    exp_alerts:
    - exp_labels:
        deployment: prod
        severity: warning
      exp_annotations:
        summary: Scheduler slow
        description: The scheduler's loop has been slow for 5m 0s. Every task waits at least one loop before it starts.
        dashboard_url: http://localhost:9103/d/airvane-scheduler?var-deployment=prod
        runbook_url: http://localhost:9103/runbooks/AirflowSchedulerSlow
        silence_url: http://localhost:9093/#/silences/new?filter=%7Balertname%3D%22AirflowSchedulerSlow%22%2Cdeployment%3D%22prod%22%7D
- name: AirflowSchedulerSlow stays quiet for one slow loop
  interval: 5s
  input_series:
  - series: airflow_scheduler_slow_seconds{deployment="prod"}
    values: 55 60 stale
  - series: airvane_threshold{threshold="scheduler_slow_for"}
    values: 300x2
  - series: airvane_threshold{threshold="surge_dags"}
    values: 10x2
  promql_expr_test:
  - expr: count_over_time(ALERTS{alertname="AirflowSchedulerSlow", alertstate="firing"}[1d])
    eval_time: 10s
    exp_samples: []
- name: AirflowSchedulerSlow resolves when its loops are quick again
  interval: 5s
  input_series:
  - series: airflow_scheduler_slow_seconds{deployment="prod"}
    values: 295+5x1 stale
  - series: airvane_threshold{threshold="scheduler_slow_for"}
    values: 300x2
  - series: airvane_threshold{threshold="surge_dags"}
    values: 10x2
  promql_expr_test:
  - expr: ALERTS{alertname="AirflowSchedulerSlow", alertstate="firing"}
    eval_time: 5s
    exp_samples:
    - labels: ALERTS{alertname="AirflowSchedulerSlow",alertstate="firing",deployment="prod",severity="warning"}
      value: 1
  - expr: ALERTS{alertname="AirflowSchedulerSlow", alertstate="firing"}
    eval_time: 10s
    exp_samples: []
- name: AirflowSchedulerSlow holds while the bridge is down
  interval: 5s
  input_series:
  - series: airflow_scheduler_slow_seconds{deployment="prod"}
    values: 295+5x1 stale
  - series: airvane_threshold{threshold="scheduler_slow_for"}
    values: 300x1 stale
  - series: airvane_threshold{threshold="surge_dags"}
    values: 10x1 stale
  promql_expr_test:
  - expr: ALERTS{alertname="AirflowSchedulerSlow", alertstate="firing"}
    eval_time: 10s
    exp_samples:
    - labels: ALERTS{alertname="AirflowSchedulerSlow",alertstate="firing",deployment="prod",severity="warning"}
      value: 1
  - expr: ALERTS{alertname="AirflowSchedulerSlow", alertstate="firing"}
    eval_time: 25s
    exp_samples:
    - labels: ALERTS{alertname="AirflowSchedulerSlow",alertstate="firing",deployment="prod",severity="warning"}
      value: 1
- name: AirflowSchedulerSlow holds for half an hour after a loss of values
  interval: 5s
  input_series:
  - series: airflow_scheduler_slow_seconds{deployment="prod"}
    values: 295+5x1 stale
  - series: airvane_state_lost_seconds{part="values"}
    values: _x2 1 1800 1800
  - series: airvane_threshold{threshold="scheduler_slow_for"}
    values: 300x3
  - series: airvane_threshold{threshold="surge_dags"}
    values: 10x3
  promql_expr_test:
  - expr: ALERTS{alertname="AirflowSchedulerSlow", alertstate="firing"}
    eval_time: 10s
    exp_samples:
    - labels: ALERTS{alertname="AirflowSchedulerSlow",alertstate="firing",deployment="prod",severity="warning"}
      value: 1
  - expr: ALERTS{alertname="AirflowSchedulerSlow", alertstate="firing"}
    eval_time: 15s
    exp_samples: []
- name: AirflowSchedulerSlow stays quiet during AirflowDatabaseDown
  interval: 5s
  input_series:
  - series: airflow_scheduler_slow_seconds{deployment="prod"}
    values: 295+5x1
  - series: ALERTS{alertname="AirflowDatabaseDown",alertstate="firing",severity="critical",deployment="prod"}
    values: 1x2
  - series: airvane_threshold{threshold="scheduler_slow_for"}
    values: 300x1
  - series: airvane_threshold{threshold="surge_dags"}
    values: 10x1
  promql_expr_test:
  - expr: count_over_time(ALERTS{alertname="AirflowSchedulerSlow", alertstate="firing"}[1d])
    eval_time: 5s
    exp_samples: []
- name: AirflowSchedulerSlow stays quiet during AirflowSchedulerDown
  interval: 5s
  input_series:
  - series: airflow_scheduler_slow_seconds{deployment="prod"}
    values: 295+5x1
  - series: ALERTS{alertname="AirflowSchedulerDown",alertstate="firing",severity="critical",deployment="prod"}
    values: 1x2
  - series: airvane_threshold{threshold="scheduler_slow_for"}
    values: 300x1
  - series: airvane_threshold{threshold="surge_dags"}
    values: 10x1
  promql_expr_test:
  - expr: count_over_time(ALERTS{alertname="AirflowSchedulerSlow", alertstate="firing"}[1d])
    eval_time: 5s
    exp_samples: []
- name: AirflowRunsStartLate fires after five minutes of late starts
  interval: 5s
  input_series:
  - series: airflow_runs_late_seconds{deployment="prod"}
    values: 295+5x1
  - series: airvane_threshold{threshold="runs_late_for"}
    values: 300x1
  - series: airvane_threshold{threshold="surge_dags"}
    values: 10x1
  promql_expr_test:
  - expr: count_over_time(ALERTS{alertname="AirflowRunsStartLate", alertstate="firing"}[1d])
    eval_time: 0s
    exp_samples: []
  - expr: ALERTS{alertname="AirflowRunsStartLate", alertstate="firing"}
    eval_time: 5s
    exp_samples:
    - labels: ALERTS{alertname="AirflowRunsStartLate",alertstate="firing",deployment="prod",severity="warning"}
      value: 1
  alert_rule_test:
  - eval_time: 5s
    alertname: AirflowRunsStartLate
    exp_alerts:
    - exp_labels:
        deployment: prod
        severity: warning
      exp_annotations:
        summary: Runs start late
        description: For 5m 0s, half or more of the DAGs that started a run have started it late.
        dashboard_url: http://localhost:9103/d/airvane-scheduler?var-deployment=prod
        runbook_url: http://localhost:9103/runbooks/AirflowRunsStartLate
        silence_url: http://localhost:9093/#/silences/new?filter=%7Balertname%3D%22AirflowRunsStartLate%22%2Cdeployment%3D%22prod%22%7D
- name: AirflowRunsStartLate stays quiet for a few late starts that the next runs make good
  interval: 5s
  input_series:
  - series: airflow_runs_late_seconds{deployment="prod"}
    values: 115 120 stale
  - series: airvane_threshold{threshold="runs_late_for"}
    values: 300x2
  - series: airvane_threshold{threshold="surge_dags"}
    values: 10x2
  promql_expr_test:
  - expr: count_over_time(ALERTS{alertname="AirflowRunsStartLate", alertstate="firing"}[1d])
    eval_time: 10s
    exp_samples: []
- name: AirflowRunsStartLate resolves when most runs start on time again
  interval: 5s
  input_series:
  - series: airflow_runs_late_seconds{deployment="prod"}
    values: 295+5x1 stale
  - series: airvane_threshold{threshold="runs_late_for"}
    values: 300x2
  - series: airvane_threshold{threshold="surge_dags"}
    values: 10x2
  promql_expr_test:
  - expr: ALERTS{alertname="AirflowRunsStartLate", alertstate="firing"}
    eval_time: 5s
    exp_samples:
    - labels: ALERTS{alertname="AirflowRunsStartLate",alertstate="firing",deployment="prod",severity="warning"}
      value: 1
  - expr: ALERTS{alertname="AirflowRunsStartLate", alertstate="firing"}
    eval_time: 10s
    exp_samples: []
- name: AirflowRunsStartLate holds while the bridge is down
  interval: 5s
  input_series:
  - series: airflow_runs_late_seconds{deployment="prod"}
    values: 295+5x1 stale
  - series: airvane_threshold{threshold="runs_late_for"}
    values: 300x1 stale
  - series: airvane_threshold{threshold="surge_dags"}
    values: 10x1 stale
  promql_expr_test:
  - expr: ALERTS{alertname="AirflowRunsStartLate", alertstate="firing"}
    eval_time: 10s
    exp_samples:
    - labels: ALERTS{alertname="AirflowRunsStartLate",alertstate="firing",deployment="prod",severity="warning"}
      value: 1
  - expr: ALERTS{alertname="AirflowRunsStartLate", alertstate="firing"}
    eval_time: 25s
    exp_samples:
    - labels: ALERTS{alertname="AirflowRunsStartLate",alertstate="firing",deployment="prod",severity="warning"}
      value: 1
- name: AirflowRunsStartLate holds for half an hour after a loss of values
  interval: 5s
  input_series:
  - series: airflow_runs_late_seconds{deployment="prod"}
    values: 295+5x1 stale
  - series: airvane_state_lost_seconds{part="values"}
    values: _x2 1 1800 1800
  - series: airvane_threshold{threshold="runs_late_for"}
    values: 300x3
  - series: airvane_threshold{threshold="surge_dags"}
    values: 10x3
  promql_expr_test:
  - expr: ALERTS{alertname="AirflowRunsStartLate", alertstate="firing"}
    eval_time: 10s
    exp_samples:
    - labels: ALERTS{alertname="AirflowRunsStartLate",alertstate="firing",deployment="prod",severity="warning"}
      value: 1
  - expr: ALERTS{alertname="AirflowRunsStartLate", alertstate="firing"}
    eval_time: 15s
    exp_samples: []
- name: AirflowRunsStartLate stays quiet during AirflowDatabaseDown
  interval: 5s
  input_series:
  - series: airflow_runs_late_seconds{deployment="prod"}
    values: 295+5x1
  - series: ALERTS{alertname="AirflowDatabaseDown",alertstate="firing",severity="critical",deployment="prod"}
    values: 1x2
  - series: airvane_threshold{threshold="runs_late_for"}
    values: 300x1
  - series: airvane_threshold{threshold="surge_dags"}
    values: 10x1
  promql_expr_test:
  - expr: count_over_time(ALERTS{alertname="AirflowRunsStartLate", alertstate="firing"}[1d])
    eval_time: 5s
    exp_samples: []
- name: AirflowRunsStartLate stays quiet during AirflowSchedulerDown
  interval: 5s
  input_series:
  - series: airflow_runs_late_seconds{deployment="prod"}
    values: 295+5x1
  - series: ALERTS{alertname="AirflowSchedulerDown",alertstate="firing",severity="critical",deployment="prod"}
    values: 1x2
  - series: airvane_threshold{threshold="runs_late_for"}
    values: 300x1
  - series: airvane_threshold{threshold="surge_dags"}
    values: 10x1
  promql_expr_test:
  - expr: count_over_time(ALERTS{alertname="AirflowRunsStartLate", alertstate="firing"}[1d])
    eval_time: 5s
    exp_samples: []
- name: AirflowRunsStartLate stays quiet during AirflowSchedulerSlow
  interval: 5s
  input_series:
  - series: airflow_runs_late_seconds{deployment="prod"}
    values: 295+5x1
  - series: ALERTS{alertname="AirflowSchedulerSlow",alertstate="firing",severity="critical",deployment="prod"}
    values: 1x2
  - series: airvane_threshold{threshold="runs_late_for"}
    values: 300x1
  - series: airvane_threshold{threshold="surge_dags"}
    values: 10x1
  promql_expr_test:
  - expr: count_over_time(ALERTS{alertname="AirflowRunsStartLate", alertstate="firing"}[1d])
    eval_time: 5s
    exp_samples: []
- name: AirflowRunsStartLate stays quiet during AirflowTasksStuckQueued
  interval: 5s
  input_series:
  - series: airflow_runs_late_seconds{deployment="prod"}
    values: 295+5x1
  - series: ALERTS{alertname="AirflowTasksStuckQueued",alertstate="firing",severity="critical",deployment="prod"}
    values: 1x2
  - series: airvane_threshold{threshold="runs_late_for"}
    values: 300x1
  - series: airvane_threshold{threshold="surge_dags"}
    values: 10x1
  promql_expr_test:
  - expr: count_over_time(ALERTS{alertname="AirflowRunsStartLate", alertstate="firing"}[1d])
    eval_time: 5s
    exp_samples: []
- name: AirflowTriggererOverloaded fires after five minutes of blocking
  interval: 5s
  input_series:
  - series: airflow_triggerer_overloaded_seconds{deployment="prod", cause="blocked"}
    values: 295+5x1
  - series: airvane_threshold{threshold="surge_dags"}
    values: 10x1
  - series: airvane_threshold{threshold="triggerer_overloaded_for"}
    values: 300x1
  promql_expr_test:
  - expr: count_over_time(ALERTS{alertname="AirflowTriggererOverloaded", alertstate="firing"}[1d])
    eval_time: 0s
    exp_samples: []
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
        description: A trigger has kept blocking the triggerer for 5m 0s, so deferred tasks resume late.
        dashboard_url: http://localhost:9103/d/airvane-scheduler?var-deployment=prod
        runbook_url: http://localhost:9103/runbooks/AirflowTriggererOverloaded
        silence_url: http://localhost:9093/#/silences/new?filter=%7Balertname%3D%22AirflowTriggererOverloaded%22%2Cdeployment%3D%22prod%22%7D
- name: AirflowTriggererOverloaded fires once when it is both full and blocked
  interval: 5s
  input_series:
  - series: airflow_triggerer_overloaded_seconds{deployment="prod", cause="blocked"}
    values: 300x1
  - series: airflow_triggerer_overloaded_seconds{deployment="prod", cause="full"}
    values: 600x1
  - series: airvane_threshold{threshold="surge_dags"}
    values: 10x0
  - series: airvane_threshold{threshold="triggerer_overloaded_for"}
    values: 300x0
  promql_expr_test:
  - expr: ALERTS{alertname="AirflowTriggererOverloaded", alertstate="firing"}
    eval_time: 0s
    exp_samples:
    - labels: ALERTS{alertname="AirflowTriggererOverloaded",alertstate="firing",deployment="prod",severity="warning"}
      value: 1
  alert_rule_test:
  - eval_time: 0s
    alertname: AirflowTriggererOverloaded
    exp_alerts:
    - exp_labels:
        deployment: prod
        severity: warning
      exp_annotations:
        summary: Triggerer overloaded
        description: Every triggerer has been full for 10m 0s, so deferred tasks resume late.
        dashboard_url: http://localhost:9103/d/airvane-scheduler?var-deployment=prod
        runbook_url: http://localhost:9103/runbooks/AirflowTriggererOverloaded
        silence_url: http://localhost:9093/#/silences/new?filter=%7Balertname%3D%22AirflowTriggererOverloaded%22%2Cdeployment%3D%22prod%22%7D
- name: AirflowTriggererOverloaded stays quiet for a short burst
  interval: 5s
  input_series:
  - series: airflow_triggerer_overloaded_seconds{deployment="prod", cause="full"}
    values: 115 120 stale
  - series: airvane_threshold{threshold="surge_dags"}
    values: 10x2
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
    values: 295+5x1 stale
  - series: airvane_threshold{threshold="surge_dags"}
    values: 10x2
  - series: airvane_threshold{threshold="triggerer_overloaded_for"}
    values: 300x2
  promql_expr_test:
  - expr: ALERTS{alertname="AirflowTriggererOverloaded", alertstate="firing"}
    eval_time: 5s
    exp_samples:
    - labels: ALERTS{alertname="AirflowTriggererOverloaded",alertstate="firing",deployment="prod",severity="warning"}
      value: 1
  - expr: ALERTS{alertname="AirflowTriggererOverloaded", alertstate="firing"}
    eval_time: 10s
    exp_samples: []
- name: AirflowTriggererOverloaded holds while the bridge is down
  interval: 5s
  input_series:
  - series: airflow_triggerer_overloaded_seconds{deployment="prod", cause="blocked"}
    values: 295+5x1 stale
  - series: airvane_threshold{threshold="surge_dags"}
    values: 10x1 stale
  - series: airvane_threshold{threshold="triggerer_overloaded_for"}
    values: 300x1 stale
  promql_expr_test:
  - expr: ALERTS{alertname="AirflowTriggererOverloaded", alertstate="firing"}
    eval_time: 10s
    exp_samples:
    - labels: ALERTS{alertname="AirflowTriggererOverloaded",alertstate="firing",deployment="prod",severity="warning"}
      value: 1
  - expr: ALERTS{alertname="AirflowTriggererOverloaded", alertstate="firing"}
    eval_time: 25s
    exp_samples:
    - labels: ALERTS{alertname="AirflowTriggererOverloaded",alertstate="firing",deployment="prod",severity="warning"}
      value: 1
- name: AirflowTriggererOverloaded holds for half an hour after a loss of values
  interval: 5s
  input_series:
  - series: airflow_triggerer_overloaded_seconds{deployment="prod", cause="blocked"}
    values: 295+5x1 stale
  - series: airvane_state_lost_seconds{part="values"}
    values: _x2 1 1800 1800
  - series: airvane_threshold{threshold="surge_dags"}
    values: 10x3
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
- name: AirflowTriggererOverloaded stays quiet during AirflowDatabaseDown
  interval: 5s
  input_series:
  - series: airflow_triggerer_overloaded_seconds{deployment="prod", cause="blocked"}
    values: 295+5x1
  - series: ALERTS{alertname="AirflowDatabaseDown",alertstate="firing",severity="critical",deployment="prod"}
    values: 1x2
  - series: airvane_threshold{threshold="surge_dags"}
    values: 10x1
  - series: airvane_threshold{threshold="triggerer_overloaded_for"}
    values: 300x1
  promql_expr_test:
  - expr: count_over_time(ALERTS{alertname="AirflowTriggererOverloaded", alertstate="firing"}[1d])
    eval_time: 5s
    exp_samples: []
- name: AirflowTriggererOverloaded stays quiet during AirflowTriggererDown
  interval: 5s
  input_series:
  - series: airflow_triggerer_overloaded_seconds{deployment="prod", cause="blocked"}
    values: 295+5x1
  - series: ALERTS{alertname="AirflowTriggererDown",alertstate="firing",severity="critical",deployment="prod"}
    values: 1x2
  - series: airvane_threshold{threshold="surge_dags"}
    values: 10x1
  - series: airvane_threshold{threshold="triggerer_overloaded_for"}
    values: 300x1
  promql_expr_test:
  - expr: count_over_time(ALERTS{alertname="AirflowTriggererOverloaded", alertstate="firing"}[1d])
    eval_time: 5s
    exp_samples: []
- name: AirflowTriggererOverloaded fires when a restart of Prometheus leaves its record with other details
  interval: 5s
  input_series:
  - series: airflow_triggerer_overloaded_seconds{deployment="prod", cause="blocked"}
    values: 295+5x1
  - series: airvane:airflow_triggerer_overloaded:condition{deployment="prod",cause="before"}
    values: '1'
  - series: airvane_threshold{threshold="surge_dags"}
    values: 10x1
  - series: airvane_threshold{threshold="triggerer_overloaded_for"}
    values: 300x1
  promql_expr_test:
  - expr: ALERTS{alertname="AirflowTriggererOverloaded", alertstate="firing"}
    eval_time: 5s
    exp_samples:
    - labels: ALERTS{alertname="AirflowTriggererOverloaded",alertstate="firing",deployment="prod",severity="warning"}
      value: 1
