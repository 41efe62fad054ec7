# Generated from alert_rules/source/heartbeats.yml by `python -m alert_rules.generate`.
rule_files:
- ../heartbeats.yml
evaluation_interval: 5s
group_eval_order:
- airvane-heartbeats
tests:
- name: AirflowDatabaseDown fires after a minute
  interval: 5s
  input_series:
  - series: airflow_component_down_seconds{deployment="prod", component="metadatabase"}
    values: 55+5x1
  - series: airvane_threshold{threshold="database_down_for"}
    values: 60x1
  - series: airvane_threshold{threshold="flapping_window"}
    values: 3600x1
  - series: airvane_threshold{threshold="scheduler_silent"}
    values: 60x1
  promql_expr_test:
  - expr: count_over_time(ALERTS{alertname="AirflowDatabaseDown", alertstate="firing"}[1d])
    eval_time: 0s
    exp_samples: []
  - expr: ALERTS{alertname="AirflowDatabaseDown", alertstate="firing"}
    eval_time: 5s
    exp_samples:
    - labels: ALERTS{alertname="AirflowDatabaseDown",alertstate="firing",deployment="prod",severity="critical"}
      value: 1
  alert_rule_test:
  - eval_time: 5s
    alertname: AirflowDatabaseDown
    exp_alerts:
    - exp_labels:
        deployment: prod
        severity: critical
      exp_annotations:
        summary: Metadata database down
        description: Airflow has not reached its database for 1m 0s. Nothing is being scheduled, and running tasks may fail.
        ended: Airflow reaches its database again.
        dashboard_url: http://localhost:9103/d/airvane-scheduler?var-deployment=prod
        runbook_url: http://localhost:9103/runbooks/AirflowDatabaseDown
        silence_url: http://localhost:9103/incidents/latest?alertname=AirflowDatabaseDown&deployment=prod
- name: AirflowDatabaseDown fires as soon as the scheduler has been silent for too long
  interval: 5s
  input_series:
  - series: airflow_component_down_seconds{deployment="prod", component="metadatabase"}
    values: 35+5x1
  - series: airflow_component_down_seconds{deployment="prod", component="scheduler"}
    values: 55+5x1
  - series: airvane_threshold{threshold="database_down_for"}
    values: 60x1
  - series: airvane_threshold{threshold="flapping_window"}
    values: 3600x1
  - series: airvane_threshold{threshold="scheduler_silent"}
    values: 60x1
  promql_expr_test:
  - expr: count_over_time(ALERTS{alertname="AirflowDatabaseDown", alertstate="firing"}[1d])
    eval_time: 0s
    exp_samples: []
  - expr: ALERTS{alertname="AirflowDatabaseDown", alertstate="firing"}
    eval_time: 5s
    exp_samples:
    - labels: ALERTS{alertname="AirflowDatabaseDown",alertstate="firing",deployment="prod",severity="critical"}
      value: 1
- name: AirflowDatabaseDown stays quiet for a dead scheduler whose database works
  interval: 5s
  input_series:
  - series: airflow_component_down_seconds{deployment="prod", component="metadatabase"}
    values: 0+0x1
  - series: airflow_component_down_seconds{deployment="prod", component="scheduler"}
    values: 900x1
  - series: airvane_threshold{threshold="database_down_for"}
    values: 60x1
  - series: airvane_threshold{threshold="flapping_window"}
    values: 3600x1
  - series: airvane_threshold{threshold="scheduler_silent"}
    values: 60x1
  promql_expr_test:
  - expr: count_over_time(ALERTS{alertname="AirflowDatabaseDown", alertstate="firing"}[1d])
    eval_time: 5s
    exp_samples: []
- name: AirflowDatabaseDown stays quiet for a short failover
  interval: 5s
  input_series:
  - series: airflow_component_down_seconds{deployment="prod", component="metadatabase"}
    values: 40+5x3 0
  - series: airvane_threshold{threshold="database_down_for"}
    values: 60x6
  - series: airvane_threshold{threshold="flapping_window"}
    values: 3600x6
  - series: airvane_threshold{threshold="scheduler_silent"}
    values: 60x6
  promql_expr_test:
  - expr: count_over_time(ALERTS{alertname="AirflowDatabaseDown", alertstate="firing"}[1d])
    eval_time: 30s
    exp_samples: []
- name: AirflowDatabaseDown resolves when health finds the database again
  interval: 5s
  input_series:
  - series: airflow_component_down_seconds{deployment="prod", component="metadatabase"}
    values: 55+5x1 stale
  - series: airvane_threshold{threshold="database_down_for"}
    values: 60x2
  - series: airvane_threshold{threshold="flapping_window"}
    values: 3600x2
  - series: airvane_threshold{threshold="scheduler_silent"}
    values: 60x2
  promql_expr_test:
  - expr: ALERTS{alertname="AirflowDatabaseDown", alertstate="firing"}
    eval_time: 5s
    exp_samples:
    - labels: ALERTS{alertname="AirflowDatabaseDown",alertstate="firing",deployment="prod",severity="critical"}
      value: 1
  - expr: ALERTS{alertname="AirflowDatabaseDown", alertstate="firing"}
    eval_time: 10s
    exp_samples: []
- name: AirflowDatabaseDown holds while the bridge is down
  interval: 5s
  input_series:
  - series: airflow_component_down_seconds{deployment="prod", component="metadatabase"}
    values: 55+5x1 stale
  - series: airvane_threshold{threshold="database_down_for"}
    values: 60x1 stale
  - series: airvane_threshold{threshold="flapping_window"}
    values: 3600x1 stale
  - series: airvane_threshold{threshold="scheduler_silent"}
    values: 60x1 stale
  promql_expr_test:
  - expr: ALERTS{alertname="AirflowDatabaseDown", alertstate="firing"}
    eval_time: 10s
    exp_samples:
    - labels: ALERTS{alertname="AirflowDatabaseDown",alertstate="firing",deployment="prod",severity="critical"}
      value: 1
  - expr: ALERTS{alertname="AirflowDatabaseDown", alertstate="firing"}
    eval_time: 370s
    exp_samples:
    - labels: ALERTS{alertname="AirflowDatabaseDown",alertstate="firing",deployment="prod",severity="critical"}
      value: 1
- name: AirflowDatabaseDown holds for half an hour after a loss of values
  interval: 5s
  input_series:
  - series: airflow_component_down_seconds{deployment="prod", component="metadatabase"}
    values: 55+5x1 stale
  - series: airvane_state_lost_seconds{part="values"}
    values: _x2 1 1800 1800
  - series: airvane_threshold{threshold="database_down_for"}
    values: 60x3
  - series: airvane_threshold{threshold="flapping_window"}
    values: 3600x3
  - series: airvane_threshold{threshold="scheduler_silent"}
    values: 60x3
  promql_expr_test:
  - expr: ALERTS{alertname="AirflowDatabaseDown", alertstate="firing"}
    eval_time: 10s
    exp_samples:
    - labels: ALERTS{alertname="AirflowDatabaseDown",alertstate="firing",deployment="prod",severity="critical"}
      value: 1
  - expr: ALERTS{alertname="AirflowDatabaseDown", alertstate="firing"}
    eval_time: 15s
    exp_samples: []
- name: AirflowDatabaseDown resolves at once, but stays open for `flapping_window` after it has come back
  interval: 5s
  input_series:
  - series: airflow_component_down_seconds{deployment="prod", component="metadatabase"}
    values: 55+5x1 stale 55+5x1 stale
  - series: airvane_threshold{threshold="database_down_for"}
    values: 60x9
  - series: airvane_threshold{threshold="flapping_window"}
    values: 20x9
  - series: airvane_threshold{threshold="scheduler_silent"}
    values: 60x9
  promql_expr_test:
  - expr: ALERTS{alertname="AirflowDatabaseDown", alertstate="firing"}
    eval_time: 5s
    exp_samples:
    - labels: ALERTS{alertname="AirflowDatabaseDown",alertstate="firing",deployment="prod",severity="critical"}
      value: 1
  - expr: ALERTS{alertname="AirflowDatabaseDown", alertstate="firing"}
    eval_time: 10s
    exp_samples: []
  - expr: ALERTS{alertname="AirflowDatabaseDown", alertstate="firing"}
    eval_time: 20s
    exp_samples:
    - labels: ALERTS{alertname="AirflowDatabaseDown",alertstate="firing",deployment="prod",severity="critical"}
      value: 1
  - expr: ALERTS{alertname="AirflowDatabaseDown", alertstate="firing"}
    eval_time: 25s
    exp_samples:
    - labels: ALERTS{alertname="AirflowDatabaseDown",alertstate="firing",deployment="prod",severity="critical"}
      value: 1
  - expr: ALERTS{alertname="AirflowDatabaseDown", alertstate="firing"}
    eval_time: 40s
    exp_samples:
    - labels: ALERTS{alertname="AirflowDatabaseDown",alertstate="firing",deployment="prod",severity="critical"}
      value: 1
  - expr: ALERTS{alertname="AirflowDatabaseDown", alertstate="firing"}
    eval_time: 45s
    exp_samples: []
  alert_rule_test:
  - eval_time: 40s
    alertname: AirflowDatabaseDown
    exp_alerts:
    - exp_labels:
        deployment: prod
        severity: critical
      exp_annotations:
        summary: Metadata database down
        description: It has cleared, but it is flapping. Unless it comes back, it stays open until 1970-01-01 00:00 UTC.
        ended: Airflow reaches its database again.
        dashboard_url: http://localhost:9103/d/airvane-scheduler?var-deployment=prod
        runbook_url: http://localhost:9103/runbooks/AirflowDatabaseDown
        silence_url: http://localhost:9103/incidents/latest?alertname=AirflowDatabaseDown&deployment=prod
- name: AirflowSchedulerDown fires after a minute of silence
  interval: 5s
  input_series:
  - series: airflow_component_down_seconds{deployment="prod", component="scheduler", job="airvane"}
    values: 55+5x1
  - series: airvane_threshold{threshold="flapping_window"}
    values: 3600x1
  - series: airvane_threshold{threshold="scheduler_silent"}
    values: 60x1
  promql_expr_test:
  - expr: count_over_time(ALERTS{alertname="AirflowSchedulerDown", alertstate="firing"}[1d])
    eval_time: 0s
    exp_samples: []
  - expr: ALERTS{alertname="AirflowSchedulerDown", alertstate="firing"}
    eval_time: 5s
    exp_samples:
    - labels: ALERTS{alertname="AirflowSchedulerDown",alertstate="firing",deployment="prod",severity="critical"}
      value: 1
  alert_rule_test:
  - eval_time: 5s
    alertname: AirflowSchedulerDown
    exp_alerts:
    - exp_labels:
        deployment: prod
        severity: critical
      exp_annotations:
        summary: Scheduler down
        description: No scheduler has sent a heartbeat for 1m 0s, so no task is being started. If the scheduler is running, its metrics are not reaching Airvane.
        ended: A scheduler is sending heartbeats again.
        dashboard_url: http://localhost:9103/d/airvane-scheduler?var-deployment=prod
        runbook_url: http://localhost:9103/runbooks/AirflowSchedulerDown
        silence_url: http://localhost:9103/incidents/latest?alertname=AirflowSchedulerDown&deployment=prod
- name: AirflowSchedulerDown fires, and says so when health agrees
  interval: 5s
  input_series:
  - series: airflow_component_down_seconds{deployment="prod", component="scheduler"}
    values: 55+5x1
  - series: airflow_component_healthy{deployment="prod", component="scheduler"}
    values: 0+0x1
  - series: airvane_threshold{threshold="flapping_window"}
    values: 3600x1
  - series: airvane_threshold{threshold="scheduler_silent"}
    values: 60x1
  promql_expr_test:
  - expr: count_over_time(ALERTS{alertname="AirflowSchedulerDown", alertstate="firing"}[1d])
    eval_time: 0s
    exp_samples: []
  - expr: ALERTS{alertname="AirflowSchedulerDown", alertstate="firing"}
    eval_time: 5s
    exp_samples:
    - labels: ALERTS{alertname="AirflowSchedulerDown",alertstate="firing",deployment="prod",severity="critical"}
      value: 1
  alert_rule_test:
  - eval_time: 5s
    alertname: AirflowSchedulerDown
    exp_alerts:
    - exp_labels:
        deployment: prod
        severity: critical
      exp_annotations:
        summary: Scheduler down
        description: No scheduler has sent a heartbeat for 1m 0s, so no task is being started. Airflow's health endpoint confirms it.
        ended: A scheduler is sending heartbeats again.
        dashboard_url: http://localhost:9103/d/airvane-scheduler?var-deployment=prod
        runbook_url: http://localhost:9103/runbooks/AirflowSchedulerDown
        silence_url: http://localhost:9103/incidents/latest?alertname=AirflowSchedulerDown&deployment=prod
- name: AirflowSchedulerDown fires, and names an executor that runs tasks in the scheduler
  interval: 5s
  input_series:
  - series: airflow_component_down_seconds{deployment="prod", component="scheduler"}
    values: 60x1
  - series: airflow_executor_blocks_scheduler{deployment="prod", executor="SequentialExecutor"}
    values: 1x1
  - series: airvane_threshold{threshold="flapping_window"}
    values: 3600x0
  - series: airvane_threshold{threshold="scheduler_silent"}
    values: 60x0
  promql_expr_test:
  - expr: ALERTS{alertname="AirflowSchedulerDown", alertstate="firing"}
    eval_time: 0s
    exp_samples:
    - labels: ALERTS{alertname="AirflowSchedulerDown",alertstate="firing",deployment="prod",severity="critical"}
      value: 1
  alert_rule_test:
  - eval_time: 0s
    alertname: AirflowSchedulerDown
    exp_alerts:
    - exp_labels:
        deployment: prod
        severity: critical
      exp_annotations:
        summary: Scheduler down
        description: 'No scheduler has sent a heartbeat for 1m 0s, so no task is being started. Its executor is the likely cause: SequentialExecutor and DebugExecutor stop the scheduler for as long as a task runs.'
        ended: A scheduler is sending heartbeats again.
        dashboard_url: http://localhost:9103/d/airvane-scheduler?var-deployment=prod
        runbook_url: http://localhost:9103/runbooks/AirflowSchedulerDown
        silence_url: http://localhost:9103/incidents/latest?alertname=AirflowSchedulerDown&deployment=prod
- name: AirflowSchedulerDown fires at the user's threshold
  interval: 5s
  input_series:
  - series: airflow_component_down_seconds{deployment="prod", component="scheduler"}
    values: 115+5x1
  - series: airvane_threshold{threshold="flapping_window"}
    values: 3600x1
  - series: airvane_threshold{threshold="scheduler_silent"}
    values: 120x1
  promql_expr_test:
  - expr: count_over_time(ALERTS{alertname="AirflowSchedulerDown", alertstate="firing"}[1d])
    eval_time: 0s
    exp_samples: []
  - expr: ALERTS{alertname="AirflowSchedulerDown", alertstate="firing"}
    eval_time: 5s
    exp_samples:
    - labels: ALERTS{alertname="AirflowSchedulerDown",alertstate="firing",deployment="prod",severity="critical"}
      value: 1
- name: AirflowSchedulerDown stays quiet for a restart of under a minute
  interval: 5s
  input_series:
  - series: airflow_component_down_seconds{deployment="prod", component="scheduler"}
    values: 45+5x2 0
  - series: airvane_threshold{threshold="flapping_window"}
    values: 3600x5
  - series: airvane_threshold{threshold="scheduler_silent"}
    values: 60x5
  promql_expr_test:
  - expr: count_over_time(ALERTS{alertname="AirflowSchedulerDown", alertstate="firing"}[1d])
    eval_time: 25s
    exp_samples: []
- name: AirflowSchedulerDown stays quiet for a restart of the bridge
  interval: 5s
  input_series:
  - series: airflow_component_down_seconds{deployment="prod", component="scheduler"}
    values: 30 stale _x14 30x1
  - series: airvane_threshold{threshold="flapping_window"}
    values: 3600 stale _x14 3600x1
  - series: airvane_threshold{threshold="scheduler_silent"}
    values: 60 stale _x14 60x1
  promql_expr_test:
  - expr: count_over_time(ALERTS{alertname="AirflowSchedulerDown", alertstate="firing"}[1d])
    eval_time: 85s
    exp_samples: []
- name: AirflowSchedulerDown stays quiet for another component, and for a scheduler that was never seen
  interval: 5s
  input_series:
  - series: airflow_component_down_seconds{deployment="prod", component="triggerer"}
    values: 900x1
  - series: airvane_threshold{threshold="flapping_window"}
    values: 3600x1
  - series: airvane_threshold{threshold="scheduler_silent"}
    values: 60x1
  promql_expr_test:
  - expr: count_over_time(ALERTS{alertname="AirflowSchedulerDown", alertstate="firing"}[1d])
    eval_time: 5s
    exp_samples: []
- name: AirflowSchedulerDown resolves when the silence is broken
  interval: 5s
  input_series:
  - series: airflow_component_down_seconds{deployment="prod", component="scheduler"}
    values: 60 0
  - series: airvane_threshold{threshold="flapping_window"}
    values: 3600x1
  - series: airvane_threshold{threshold="scheduler_silent"}
    values: 60x1
  promql_expr_test:
  - expr: ALERTS{alertname="AirflowSchedulerDown", alertstate="firing"}
    eval_time: 0s
    exp_samples:
    - labels: ALERTS{alertname="AirflowSchedulerDown",alertstate="firing",deployment="prod",severity="critical"}
      value: 1
  - expr: ALERTS{alertname="AirflowSchedulerDown", alertstate="firing"}
    eval_time: 5s
    exp_samples: []
- name: AirflowSchedulerDown resolves at the next heartbeat
  interval: 5s
  input_series:
  - series: airflow_component_down_seconds{deployment="prod", component="scheduler", job="airvane"}
    values: 55+5x1 stale
  - series: airvane_threshold{threshold="flapping_window"}
    values: 3600x2
  - series: airvane_threshold{threshold="scheduler_silent"}
    values: 60x2
  promql_expr_test:
  - expr: ALERTS{alertname="AirflowSchedulerDown", alertstate="firing"}
    eval_time: 5s
    exp_samples:
    - labels: ALERTS{alertname="AirflowSchedulerDown",alertstate="firing",deployment="prod",severity="critical"}
      value: 1
  - expr: ALERTS{alertname="AirflowSchedulerDown", alertstate="firing"}
    eval_time: 10s
    exp_samples: []
- name: AirflowSchedulerDown holds while the bridge is down
  interval: 5s
  input_series:
  - series: airflow_component_down_seconds{deployment="prod", component="scheduler", job="airvane"}
    values: 55+5x1 stale
  - series: airvane_threshold{threshold="flapping_window"}
    values: 3600x1 stale
  - series: airvane_threshold{threshold="scheduler_silent"}
    values: 60x1 stale
  promql_expr_test:
  - expr: ALERTS{alertname="AirflowSchedulerDown", alertstate="firing"}
    eval_time: 10s
    exp_samples:
    - labels: ALERTS{alertname="AirflowSchedulerDown",alertstate="firing",deployment="prod",severity="critical"}
      value: 1
  - expr: ALERTS{alertname="AirflowSchedulerDown", alertstate="firing"}
    eval_time: 25s
    exp_samples:
    - labels: ALERTS{alertname="AirflowSchedulerDown",alertstate="firing",deployment="prod",severity="critical"}
      value: 1
- name: AirflowSchedulerDown holds for half an hour after a loss of values
  interval: 5s
  input_series:
  - series: airflow_component_down_seconds{deployment="prod", component="scheduler", job="airvane"}
    values: 55+5x1 stale
  - series: airvane_state_lost_seconds{part="values"}
    values: _x2 1 1800 1800
  - series: airvane_threshold{threshold="flapping_window"}
    values: 3600x3
  - series: airvane_threshold{threshold="scheduler_silent"}
    values: 60x3
  promql_expr_test:
  - expr: ALERTS{alertname="AirflowSchedulerDown", alertstate="firing"}
    eval_time: 10s
    exp_samples:
    - labels: ALERTS{alertname="AirflowSchedulerDown",alertstate="firing",deployment="prod",severity="critical"}
      value: 1
  - expr: ALERTS{alertname="AirflowSchedulerDown", alertstate="firing"}
    eval_time: 15s
    exp_samples: []
- name: AirflowSchedulerDown holds after a loss of records until good news comes
  interval: 5s
  input_series:
  - series: airflow_component_down_seconds{deployment="prod", component="scheduler", job="airvane"}
    values: 55+5x1 stale
  - series: airvane_state_lost_seconds{part="records"}
    values: _x2 1 1800 1800
  - series: airflow_heartbeat_timestamp_seconds{deployment="prod",component="scheduler"}
    values: _x4 20
  - series: airvane_threshold{threshold="flapping_window"}
    values: 3600x4
  - series: airvane_threshold{threshold="scheduler_silent"}
    values: 60x4
  promql_expr_test:
  - expr: ALERTS{alertname="AirflowSchedulerDown", alertstate="firing"}
    eval_time: 10s
    exp_samples:
    - labels: ALERTS{alertname="AirflowSchedulerDown",alertstate="firing",deployment="prod",severity="critical"}
      value: 1
  - expr: ALERTS{alertname="AirflowSchedulerDown", alertstate="firing"}
    eval_time: 15s
    exp_samples:
    - labels: ALERTS{alertname="AirflowSchedulerDown",alertstate="firing",deployment="prod",severity="critical"}
      value: 1
  - expr: ALERTS{alertname="AirflowSchedulerDown", alertstate="firing"}
    eval_time: 20s
    exp_samples: []
- name: AirflowSchedulerDown stays quiet during AirflowDatabaseDown
  interval: 5s
  input_series:
  - series: airflow_component_down_seconds{deployment="prod", component="scheduler", job="airvane"}
    values: 55+5x1
  - series: airvane:cause{alertname="AirflowDatabaseDown",deployment="prod"}
    values: 1x2
  - series: airvane_threshold{threshold="flapping_window"}
    values: 3600x1
  - series: airvane_threshold{threshold="scheduler_silent"}
    values: 60x1
  promql_expr_test:
  - expr: count_over_time(ALERTS{alertname="AirflowSchedulerDown", alertstate="firing"}[1d])
    eval_time: 5s
    exp_samples: []
- name: AirflowSchedulerDown resolves at once, but stays open for `flapping_window` after it has come back
  interval: 5s
  input_series:
  - series: airflow_component_down_seconds{deployment="prod", component="scheduler", job="airvane"}
    values: 55+5x1 stale 55+5x1 stale
  - series: airvane_threshold{threshold="flapping_window"}
    values: 20x9
  - series: airvane_threshold{threshold="scheduler_silent"}
    values: 60x9
  promql_expr_test:
  - expr: ALERTS{alertname="AirflowSchedulerDown", alertstate="firing"}
    eval_time: 5s
    exp_samples:
    - labels: ALERTS{alertname="AirflowSchedulerDown",alertstate="firing",deployment="prod",severity="critical"}
      value: 1
  - expr: ALERTS{alertname="AirflowSchedulerDown", alertstate="firing"}
    eval_time: 10s
    exp_samples: []
  - expr: ALERTS{alertname="AirflowSchedulerDown", alertstate="firing"}
    eval_time: 20s
    exp_samples:
    - labels: ALERTS{alertname="AirflowSchedulerDown",alertstate="firing",deployment="prod",severity="critical"}
      value: 1
  - expr: ALERTS{alertname="AirflowSchedulerDown", alertstate="firing"}
    eval_time: 25s
    exp_samples:
    - labels: ALERTS{alertname="AirflowSchedulerDown",alertstate="firing",deployment="prod",severity="critical"}
      value: 1
  - expr: ALERTS{alertname="AirflowSchedulerDown", alertstate="firing"}
    eval_time: 40s
    exp_samples:
    - labels: ALERTS{alertname="AirflowSchedulerDown",alertstate="firing",deployment="prod",severity="critical"}
      value: 1
  - expr: ALERTS{alertname="AirflowSchedulerDown", alertstate="firing"}
    eval_time: 45s
    exp_samples: []
  alert_rule_test:
  - eval_time: 40s
    alertname: AirflowSchedulerDown
    exp_alerts:
    - exp_labels:
        deployment: prod
        severity: critical
      exp_annotations:
        summary: Scheduler down
        description: It has cleared, but it is flapping. Unless it comes back, it stays open until 1970-01-01 00:00 UTC.
        ended: A scheduler is sending heartbeats again.
        dashboard_url: http://localhost:9103/d/airvane-scheduler?var-deployment=prod
        runbook_url: http://localhost:9103/runbooks/AirflowSchedulerDown
        silence_url: http://localhost:9103/incidents/latest?alertname=AirflowSchedulerDown&deployment=prod
- name: AirvaneNoTelemetry fires for silence while health says that the scheduler is up
  interval: 5s
  input_series:
  - series: airflow_component_silence_seconds{deployment="prod", component="scheduler"}
    values: 100+5x1
  - series: airvane_threshold{threshold="flapping_window"}
    values: 3600x1
  - series: airvane_threshold{threshold="scheduler_silent"}
    values: 60x1
  promql_expr_test:
  - expr: count_over_time(ALERTS{alertname="AirvaneNoTelemetry", alertstate="firing"}[1d])
    eval_time: 0s
    exp_samples: []
  - expr: ALERTS{alertname="AirvaneNoTelemetry", alertstate="firing"}
    eval_time: 5s
    exp_samples:
    - labels: ALERTS{alertname="AirvaneNoTelemetry",alertstate="firing",deployment="prod",severity="critical"}
      value: 1
  alert_rule_test:
  - eval_time: 5s
    alertname: AirvaneNoTelemetry
    exp_alerts:
    - exp_labels:
        deployment: prod
        severity: critical
      exp_annotations:
        summary: No metrics from Airflow
        description: Airflow's scheduler is up, but none of its metrics has reached Airvane for 1m 45s.
        ended: Metrics are arriving again, unless another alert says that the scheduler is down.
        dashboard_url: http://localhost:9103/d/airvane-airvane?var-deployment=prod
        runbook_url: http://localhost:9103/runbooks/AirvaneNoTelemetry
        silence_url: http://localhost:9103/incidents/latest?alertname=AirvaneNoTelemetry&deployment=prod
- name: AirvaneNoTelemetry stays quiet for a scheduler that is down
  interval: 5s
  input_series:
  - series: airflow_component_down_seconds{deployment="prod", component="scheduler"}
    values: 900x1
  - series: airflow_component_silence_seconds{deployment="prod", component="scheduler"}
    values: 900x1
  - series: airvane_threshold{threshold="flapping_window"}
    values: 3600x1
  - series: airvane_threshold{threshold="scheduler_silent"}
    values: 60x1
  promql_expr_test:
  - expr: count_over_time(ALERTS{alertname="AirvaneNoTelemetry", alertstate="firing"}[1d])
    eval_time: 5s
    exp_samples: []
- name: AirvaneNoTelemetry stays quiet for a deployment that never sent metrics
  interval: 5s
  input_series:
  - series: airflow_component_up{deployment="prod", component="scheduler"}
    values: 1x1
  - series: airvane_threshold{threshold="flapping_window"}
    values: 3600x1
  - series: airvane_threshold{threshold="scheduler_silent"}
    values: 60x1
  promql_expr_test:
  - expr: count_over_time(ALERTS{alertname="AirvaneNoTelemetry", alertstate="firing"}[1d])
    eval_time: 5s
    exp_samples: []
- name: AirvaneNoTelemetry stays quiet while a scheduler that has come back waits for its first export
  interval: 5s
  input_series:
  - series: airflow_component_silence_seconds{deployment="prod", component="scheduler"}
    values: 200+5x12 0
  - series: airflow_component_down_seconds{deployment="prod", component="scheduler"}
    values: 200 0+0x12
  - series: airvane_threshold{threshold="flapping_window"}
    values: 3600x13
  - series: airvane_threshold{threshold="scheduler_silent"}
    values: 60x13
  promql_expr_test:
  - expr: count_over_time(ALERTS{alertname="AirvaneNoTelemetry", alertstate="firing"}[1d])
    eval_time: 65s
    exp_samples: []
- name: AirvaneNoTelemetry resolves when the scheduler's metrics arrive again
  interval: 5s
  input_series:
  - series: airflow_component_silence_seconds{deployment="prod", component="scheduler"}
    values: 100+5x1 stale
  - series: airvane_threshold{threshold="flapping_window"}
    values: 3600x2
  - series: airvane_threshold{threshold="scheduler_silent"}
    values: 60x2
  promql_expr_test:
  - expr: ALERTS{alertname="AirvaneNoTelemetry", alertstate="firing"}
    eval_time: 5s
    exp_samples:
    - labels: ALERTS{alertname="AirvaneNoTelemetry",alertstate="firing",deployment="prod",severity="critical"}
      value: 1
  - expr: ALERTS{alertname="AirvaneNoTelemetry", alertstate="firing"}
    eval_time: 10s
    exp_samples: []
- name: AirvaneNoTelemetry holds while the bridge is down
  interval: 5s
  input_series:
  - series: airflow_component_silence_seconds{deployment="prod", component="scheduler"}
    values: 100+5x1 stale
  - series: airvane_threshold{threshold="flapping_window"}
    values: 3600x1 stale
  - series: airvane_threshold{threshold="scheduler_silent"}
    values: 60x1 stale
  promql_expr_test:
  - expr: ALERTS{alertname="AirvaneNoTelemetry", alertstate="firing"}
    eval_time: 10s
    exp_samples:
    - labels: ALERTS{alertname="AirvaneNoTelemetry",alertstate="firing",deployment="prod",severity="critical"}
      value: 1
  - expr: ALERTS{alertname="AirvaneNoTelemetry", alertstate="firing"}
    eval_time: 25s
    exp_samples:
    - labels: ALERTS{alertname="AirvaneNoTelemetry",alertstate="firing",deployment="prod",severity="critical"}
      value: 1
- name: AirvaneNoTelemetry holds for half an hour after a loss of values
  interval: 5s
  input_series:
  - series: airflow_component_silence_seconds{deployment="prod", component="scheduler"}
    values: 100+5x1 stale
  - series: airvane_state_lost_seconds{part="values"}
    values: _x2 1 1800 1800
  - series: airvane_threshold{threshold="flapping_window"}
    values: 3600x3
  - series: airvane_threshold{threshold="scheduler_silent"}
    values: 60x3
  promql_expr_test:
  - expr: ALERTS{alertname="AirvaneNoTelemetry", alertstate="firing"}
    eval_time: 10s
    exp_samples:
    - labels: ALERTS{alertname="AirvaneNoTelemetry",alertstate="firing",deployment="prod",severity="critical"}
      value: 1
  - expr: ALERTS{alertname="AirvaneNoTelemetry", alertstate="firing"}
    eval_time: 15s
    exp_samples: []
- name: AirvaneNoTelemetry stays quiet during AirflowDatabaseDown
  interval: 5s
  input_series:
  - series: airflow_component_silence_seconds{deployment="prod", component="scheduler"}
    values: 100+5x1
  - series: airvane:cause{alertname="AirflowDatabaseDown",deployment="prod"}
    values: 1x2
  - series: airvane_threshold{threshold="flapping_window"}
    values: 3600x1
  - series: airvane_threshold{threshold="scheduler_silent"}
    values: 60x1
  promql_expr_test:
  - expr: count_over_time(ALERTS{alertname="AirvaneNoTelemetry", alertstate="firing"}[1d])
    eval_time: 5s
    exp_samples: []
- name: AirvaneNoTelemetry stays quiet during AirflowSchedulerDown
  interval: 5s
  input_series:
  - series: airflow_component_silence_seconds{deployment="prod", component="scheduler"}
    values: 100+5x1
  - series: airvane:cause{alertname="AirflowSchedulerDown",deployment="prod"}
    values: 1x2
  - series: airvane_threshold{threshold="flapping_window"}
    values: 3600x1
  - series: airvane_threshold{threshold="scheduler_silent"}
    values: 60x1
  promql_expr_test:
  - expr: count_over_time(ALERTS{alertname="AirvaneNoTelemetry", alertstate="firing"}[1d])
    eval_time: 5s
    exp_samples: []
- name: AirvaneNoTelemetry resolves at once, but stays open for `flapping_window` after it has come back
  interval: 5s
  input_series:
  - series: airflow_component_silence_seconds{deployment="prod", component="scheduler"}
    values: 100+5x1 stale 100+5x1 stale
  - series: airvane_threshold{threshold="flapping_window"}
    values: 20x9
  - series: airvane_threshold{threshold="scheduler_silent"}
    values: 60x9
  promql_expr_test:
  - expr: ALERTS{alertname="AirvaneNoTelemetry", alertstate="firing"}
    eval_time: 5s
    exp_samples:
    - labels: ALERTS{alertname="AirvaneNoTelemetry",alertstate="firing",deployment="prod",severity="critical"}
      value: 1
  - expr: ALERTS{alertname="AirvaneNoTelemetry", alertstate="firing"}
    eval_time: 10s
    exp_samples: []
  - expr: ALERTS{alertname="AirvaneNoTelemetry", alertstate="firing"}
    eval_time: 20s
    exp_samples:
    - labels: ALERTS{alertname="AirvaneNoTelemetry",alertstate="firing",deployment="prod",severity="critical"}
      value: 1
  - expr: ALERTS{alertname="AirvaneNoTelemetry", alertstate="firing"}
    eval_time: 25s
    exp_samples:
    - labels: ALERTS{alertname="AirvaneNoTelemetry",alertstate="firing",deployment="prod",severity="critical"}
      value: 1
  - expr: ALERTS{alertname="AirvaneNoTelemetry", alertstate="firing"}
    eval_time: 40s
    exp_samples:
    - labels: ALERTS{alertname="AirvaneNoTelemetry",alertstate="firing",deployment="prod",severity="critical"}
      value: 1
  - expr: ALERTS{alertname="AirvaneNoTelemetry", alertstate="firing"}
    eval_time: 45s
    exp_samples: []
  alert_rule_test:
  - eval_time: 40s
    alertname: AirvaneNoTelemetry
    exp_alerts:
    - exp_labels:
        deployment: prod
        severity: critical
      exp_annotations:
        summary: No metrics from Airflow
        description: It has cleared, but it is flapping. Unless it comes back, it stays open until 1970-01-01 00:00 UTC.
        ended: Metrics are arriving again, unless another alert says that the scheduler is down.
        dashboard_url: http://localhost:9103/d/airvane-airvane?var-deployment=prod
        runbook_url: http://localhost:9103/runbooks/AirvaneNoTelemetry
        silence_url: http://localhost:9103/incidents/latest?alertname=AirvaneNoTelemetry&deployment=prod
- name: AirflowApiDown fires after two minutes
  interval: 5s
  input_series:
  - series: airflow_component_down_seconds{deployment="prod", component="api"}
    values: 115+5x1
  - series: airvane_threshold{threshold="api_down_for"}
    values: 120x1
  - series: airvane_threshold{threshold="flapping_window"}
    values: 3600x1
  promql_expr_test:
  - expr: count_over_time(ALERTS{alertname="AirflowApiDown", alertstate="firing"}[1d])
    eval_time: 0s
    exp_samples: []
  - expr: ALERTS{alertname="AirflowApiDown", alertstate="firing"}
    eval_time: 5s
    exp_samples:
    - labels: ALERTS{alertname="AirflowApiDown",alertstate="firing",deployment="prod",severity="critical"}
      value: 1
  alert_rule_test:
  - eval_time: 5s
    alertname: AirflowApiDown
    exp_alerts:
    - exp_labels:
        deployment: prod
        severity: critical
      exp_annotations:
        summary: API server down
        description: Airflow's API server or webserver has not answered for 2m 0s. On Airflow 3, no task can start or finish without it.
        ended: The API server answers again.
        dashboard_url: http://localhost:9103/d/airvane-scheduler?var-deployment=prod
        runbook_url: http://localhost:9103/runbooks/AirflowApiDown
        silence_url: http://localhost:9103/incidents/latest?alertname=AirflowApiDown&deployment=prod
- name: AirflowApiDown stays quiet for a wrong password
  interval: 5s
  input_series:
  - series: airvane_api_refused_seconds{deployment="prod", reason="login"}
    values: 900x1
  - series: airflow_component_healthy{deployment="prod", component="api"}
    values: 1x1
  - series: airvane_threshold{threshold="api_down_for"}
    values: 120x1
  - series: airvane_threshold{threshold="flapping_window"}
    values: 3600x1
  promql_expr_test:
  - expr: count_over_time(ALERTS{alertname="AirflowApiDown", alertstate="firing"}[1d])
    eval_time: 5s
    exp_samples: []
- name: AirflowApiDown resolves at its next answer
  interval: 5s
  input_series:
  - series: airflow_component_down_seconds{deployment="prod", component="api"}
    values: 115+5x1 stale
  - series: airvane_threshold{threshold="api_down_for"}
    values: 120x2
  - series: airvane_threshold{threshold="flapping_window"}
    values: 3600x2
  promql_expr_test:
  - expr: ALERTS{alertname="AirflowApiDown", alertstate="firing"}
    eval_time: 5s
    exp_samples:
    - labels: ALERTS{alertname="AirflowApiDown",alertstate="firing",deployment="prod",severity="critical"}
      value: 1
  - expr: ALERTS{alertname="AirflowApiDown", alertstate="firing"}
    eval_time: 10s
    exp_samples: []
- name: AirflowApiDown holds while the bridge is down
  interval: 5s
  input_series:
  - series: airflow_component_down_seconds{deployment="prod", component="api"}
    values: 115+5x1 stale
  - series: airvane_threshold{threshold="api_down_for"}
    values: 120x1 stale
  - series: airvane_threshold{threshold="flapping_window"}
    values: 3600x1 stale
  promql_expr_test:
  - expr: ALERTS{alertname="AirflowApiDown", alertstate="firing"}
    eval_time: 10s
    exp_samples:
    - labels: ALERTS{alertname="AirflowApiDown",alertstate="firing",deployment="prod",severity="critical"}
      value: 1
  - expr: ALERTS{alertname="AirflowApiDown", alertstate="firing"}
    eval_time: 25s
    exp_samples:
    - labels: ALERTS{alertname="AirflowApiDown",alertstate="firing",deployment="prod",severity="critical"}
      value: 1
- name: AirflowApiDown holds for half an hour after a loss of values
  interval: 5s
  input_series:
  - series: airflow_component_down_seconds{deployment="prod", component="api"}
    values: 115+5x1 stale
  - series: airvane_state_lost_seconds{part="values"}
    values: _x2 1 1800 1800
  - series: airvane_threshold{threshold="api_down_for"}
    values: 120x3
  - series: airvane_threshold{threshold="flapping_window"}
    values: 3600x3
  promql_expr_test:
  - expr: ALERTS{alertname="AirflowApiDown", alertstate="firing"}
    eval_time: 10s
    exp_samples:
    - labels: ALERTS{alertname="AirflowApiDown",alertstate="firing",deployment="prod",severity="critical"}
      value: 1
  - expr: ALERTS{alertname="AirflowApiDown", alertstate="firing"}
    eval_time: 15s
    exp_samples: []
- name: AirflowApiDown stays quiet during AirflowDatabaseDown
  interval: 5s
  input_series:
  - series: airflow_component_down_seconds{deployment="prod", component="api"}
    values: 115+5x1
  - series: airvane:cause{alertname="AirflowDatabaseDown",deployment="prod"}
    values: 1x2
  - series: airvane_threshold{threshold="api_down_for"}
    values: 120x1
  - series: airvane_threshold{threshold="flapping_window"}
    values: 3600x1
  promql_expr_test:
  - expr: count_over_time(ALERTS{alertname="AirflowApiDown", alertstate="firing"}[1d])
    eval_time: 5s
    exp_samples: []
- name: AirflowApiDown resolves at once, but stays open for `flapping_window` after it has come back
  interval: 5s
  input_series:
  - series: airflow_component_down_seconds{deployment="prod", component="api"}
    values: 115+5x1 stale 115+5x1 stale
  - series: airvane_threshold{threshold="api_down_for"}
    values: 120x9
  - series: airvane_threshold{threshold="flapping_window"}
    values: 20x9
  promql_expr_test:
  - expr: ALERTS{alertname="AirflowApiDown", alertstate="firing"}
    eval_time: 5s
    exp_samples:
    - labels: ALERTS{alertname="AirflowApiDown",alertstate="firing",deployment="prod",severity="critical"}
      value: 1
  - expr: ALERTS{alertname="AirflowApiDown", alertstate="firing"}
    eval_time: 10s
    exp_samples: []
  - expr: ALERTS{alertname="AirflowApiDown", alertstate="firing"}
    eval_time: 20s
    exp_samples:
    - labels: ALERTS{alertname="AirflowApiDown",alertstate="firing",deployment="prod",severity="critical"}
      value: 1
  - expr: ALERTS{alertname="AirflowApiDown", alertstate="firing"}
    eval_time: 25s
    exp_samples:
    - labels: ALERTS{alertname="AirflowApiDown",alertstate="firing",deployment="prod",severity="critical"}
      value: 1
  - expr: ALERTS{alertname="AirflowApiDown", alertstate="firing"}
    eval_time: 40s
    exp_samples:
    - labels: ALERTS{alertname="AirflowApiDown",alertstate="firing",deployment="prod",severity="critical"}
      value: 1
  - expr: ALERTS{alertname="AirflowApiDown", alertstate="firing"}
    eval_time: 45s
    exp_samples: []
  alert_rule_test:
  - eval_time: 40s
    alertname: AirflowApiDown
    exp_alerts:
    - exp_labels:
        deployment: prod
        severity: critical
      exp_annotations:
        summary: API server down
        description: It has cleared, but it is flapping. Unless it comes back, it stays open until 1970-01-01 00:00 UTC.
        ended: The API server answers again.
        dashboard_url: http://localhost:9103/d/airvane-scheduler?var-deployment=prod
        runbook_url: http://localhost:9103/runbooks/AirflowApiDown
        silence_url: http://localhost:9103/incidents/latest?alertname=AirflowApiDown&deployment=prod
- name: AirflowDagProcessorDown fires after three minutes of silence
  interval: 5s
  input_series:
  - series: airflow_component_down_seconds{deployment="prod", component="dag_processor"}
    values: 175+5x1
  - series: airvane_threshold{threshold="flapping_window"}
    values: 3600x1
  - series: airvane_threshold{threshold="processor_silent"}
    values: 180x1
  promql_expr_test:
  - expr: count_over_time(ALERTS{alertname="AirflowDagProcessorDown", alertstate="firing"}[1d])
    eval_time: 0s
    exp_samples: []
  - expr: ALERTS{alertname="AirflowDagProcessorDown", alertstate="firing"}
    eval_time: 5s
    exp_samples:
    - labels: ALERTS{alertname="AirflowDagProcessorDown",alertstate="firing",deployment="prod",severity="critical"}
      value: 1
  alert_rule_test:
  - eval_time: 5s
    alertname: AirflowDagProcessorDown
    exp_alerts:
    - exp_labels:
        deployment: prod
        severity: critical
      exp_annotations:
        summary: DAG files are not being parsed
        description: The DAG processor has shown no sign of life for 3m 0s. Changes to DAGs are not picked up, and their callbacks do not run.
        ended: DAG files are being parsed again.
        dashboard_url: http://localhost:9103/d/airvane-scheduler?var-deployment=prod
        runbook_url: http://localhost:9103/runbooks/AirflowDagProcessorDown
        silence_url: http://localhost:9103/incidents/latest?alertname=AirflowDagProcessorDown&deployment=prod
- name: AirflowDagProcessorDown stays quiet while Airflow 2 spends two minutes on one file
  interval: 5s
  input_series:
  - series: airflow_component_down_seconds{deployment="prod", component="dag_processor"}
    values: 115 120 0
  - series: airvane_threshold{threshold="flapping_window"}
    values: 3600x2
  - series: airvane_threshold{threshold="processor_silent"}
    values: 180x2
  promql_expr_test:
  - expr: count_over_time(ALERTS{alertname="AirflowDagProcessorDown", alertstate="firing"}[1d])
    eval_time: 10s
    exp_samples: []
- name: AirflowDagProcessorDown resolves when it parses again
  interval: 5s
  input_series:
  - series: airflow_component_down_seconds{deployment="prod", component="dag_processor"}
    values: 175+5x1 stale
  - series: airvane_threshold{threshold="flapping_window"}
    values: 3600x2
  - series: airvane_threshold{threshold="processor_silent"}
    values: 180x2
  promql_expr_test:
  - expr: ALERTS{alertname="AirflowDagProcessorDown", alertstate="firing"}
    eval_time: 5s
    exp_samples:
    - labels: ALERTS{alertname="AirflowDagProcessorDown",alertstate="firing",deployment="prod",severity="critical"}
      value: 1
  - expr: ALERTS{alertname="AirflowDagProcessorDown", alertstate="firing"}
    eval_time: 10s
    exp_samples: []
- name: AirflowDagProcessorDown holds while the bridge is down
  interval: 5s
  input_series:
  - series: airflow_component_down_seconds{deployment="prod", component="dag_processor"}
    values: 175+5x1 stale
  - series: airvane_threshold{threshold="flapping_window"}
    values: 3600x1 stale
  - series: airvane_threshold{threshold="processor_silent"}
    values: 180x1 stale
  promql_expr_test:
  - expr: ALERTS{alertname="AirflowDagProcessorDown", alertstate="firing"}
    eval_time: 10s
    exp_samples:
    - labels: ALERTS{alertname="AirflowDagProcessorDown",alertstate="firing",deployment="prod",severity="critical"}
      value: 1
  - expr: ALERTS{alertname="AirflowDagProcessorDown", alertstate="firing"}
    eval_time: 25s
    exp_samples:
    - labels: ALERTS{alertname="AirflowDagProcessorDown",alertstate="firing",deployment="prod",severity="critical"}
      value: 1
- name: AirflowDagProcessorDown holds for half an hour after a loss of values
  interval: 5s
  input_series:
  - series: airflow_component_down_seconds{deployment="prod", component="dag_processor"}
    values: 175+5x1 stale
  - series: airvane_state_lost_seconds{part="values"}
    values: _x2 1 1800 1800
  - series: airvane_threshold{threshold="flapping_window"}
    values: 3600x3
  - series: airvane_threshold{threshold="processor_silent"}
    values: 180x3
  promql_expr_test:
  - expr: ALERTS{alertname="AirflowDagProcessorDown", alertstate="firing"}
    eval_time: 10s
    exp_samples:
    - labels: ALERTS{alertname="AirflowDagProcessorDown",alertstate="firing",deployment="prod",severity="critical"}
      value: 1
  - expr: ALERTS{alertname="AirflowDagProcessorDown", alertstate="firing"}
    eval_time: 15s
    exp_samples: []
- name: AirflowDagProcessorDown holds after a loss of records until good news comes
  interval: 5s
  input_series:
  - series: airflow_component_down_seconds{deployment="prod", component="dag_processor"}
    values: 175+5x1 stale
  - series: airvane_state_lost_seconds{part="records"}
    values: _x2 1 1800 1800
  - series: airflow_heartbeat_timestamp_seconds{deployment="prod",component="dag_processor"}
    values: _x4 20
  - series: airvane_threshold{threshold="flapping_window"}
    values: 3600x4
  - series: airvane_threshold{threshold="processor_silent"}
    values: 180x4
  promql_expr_test:
  - expr: ALERTS{alertname="AirflowDagProcessorDown", alertstate="firing"}
    eval_time: 10s
    exp_samples:
    - labels: ALERTS{alertname="AirflowDagProcessorDown",alertstate="firing",deployment="prod",severity="critical"}
      value: 1
  - expr: ALERTS{alertname="AirflowDagProcessorDown", alertstate="firing"}
    eval_time: 15s
    exp_samples:
    - labels: ALERTS{alertname="AirflowDagProcessorDown",alertstate="firing",deployment="prod",severity="critical"}
      value: 1
  - expr: ALERTS{alertname="AirflowDagProcessorDown", alertstate="firing"}
    eval_time: 20s
    exp_samples: []
- name: AirflowDagProcessorDown stays quiet during AirflowDatabaseDown
  interval: 5s
  input_series:
  - series: airflow_component_down_seconds{deployment="prod", component="dag_processor"}
    values: 175+5x1
  - series: airvane:cause{alertname="AirflowDatabaseDown",deployment="prod"}
    values: 1x2
  - series: airvane_threshold{threshold="flapping_window"}
    values: 3600x1
  - series: airvane_threshold{threshold="processor_silent"}
    values: 180x1
  promql_expr_test:
  - expr: count_over_time(ALERTS{alertname="AirflowDagProcessorDown", alertstate="firing"}[1d])
    eval_time: 5s
    exp_samples: []
- name: AirflowDagProcessorDown stays quiet during AirflowSchedulerDown
  interval: 5s
  input_series:
  - series: airflow_component_down_seconds{deployment="prod", component="dag_processor"}
    values: 175+5x1
  - series: airvane:cause{alertname="AirflowSchedulerDown",deployment="prod"}
    values: 1x2
  - series: airvane_threshold{threshold="flapping_window"}
    values: 3600x1
  - series: airvane_threshold{threshold="processor_silent"}
    values: 180x1
  promql_expr_test:
  - expr: count_over_time(ALERTS{alertname="AirflowDagProcessorDown", alertstate="firing"}[1d])
    eval_time: 5s
    exp_samples: []
- name: AirflowDagProcessorDown stays quiet during AirvaneNoTelemetry
  interval: 5s
  input_series:
  - series: airflow_component_down_seconds{deployment="prod", component="dag_processor"}
    values: 175+5x1
  - series: airvane:cause{alertname="AirvaneNoTelemetry",deployment="prod"}
    values: 1x2
  - series: airvane_threshold{threshold="flapping_window"}
    values: 3600x1
  - series: airvane_threshold{threshold="processor_silent"}
    values: 180x1
  promql_expr_test:
  - expr: count_over_time(ALERTS{alertname="AirflowDagProcessorDown", alertstate="firing"}[1d])
    eval_time: 5s
    exp_samples: []
- name: AirflowDagProcessorDown resolves at once, but stays open for `flapping_window` after it has come back
  interval: 5s
  input_series:
  - series: airflow_component_down_seconds{deployment="prod", component="dag_processor"}
    values: 175+5x1 stale 175+5x1 stale
  - series: airvane_threshold{threshold="flapping_window"}
    values: 20x9
  - series: airvane_threshold{threshold="processor_silent"}
    values: 180x9
  promql_expr_test:
  - expr: ALERTS{alertname="AirflowDagProcessorDown", alertstate="firing"}
    eval_time: 5s
    exp_samples:
    - labels: ALERTS{alertname="AirflowDagProcessorDown",alertstate="firing",deployment="prod",severity="critical"}
      value: 1
  - expr: ALERTS{alertname="AirflowDagProcessorDown", alertstate="firing"}
    eval_time: 10s
    exp_samples: []
  - expr: ALERTS{alertname="AirflowDagProcessorDown", alertstate="firing"}
    eval_time: 20s
    exp_samples:
    - labels: ALERTS{alertname="AirflowDagProcessorDown",alertstate="firing",deployment="prod",severity="critical"}
      value: 1
  - expr: ALERTS{alertname="AirflowDagProcessorDown", alertstate="firing"}
    eval_time: 25s
    exp_samples:
    - labels: ALERTS{alertname="AirflowDagProcessorDown",alertstate="firing",deployment="prod",severity="critical"}
      value: 1
  - expr: ALERTS{alertname="AirflowDagProcessorDown", alertstate="firing"}
    eval_time: 40s
    exp_samples:
    - labels: ALERTS{alertname="AirflowDagProcessorDown",alertstate="firing",deployment="prod",severity="critical"}
      value: 1
  - expr: ALERTS{alertname="AirflowDagProcessorDown", alertstate="firing"}
    eval_time: 45s
    exp_samples: []
  alert_rule_test:
  - eval_time: 40s
    alertname: AirflowDagProcessorDown
    exp_alerts:
    - exp_labels:
        deployment: prod
        severity: critical
      exp_annotations:
        summary: DAG files are not being parsed
        description: It has cleared, but it is flapping. Unless it comes back, it stays open until 1970-01-01 00:00 UTC.
        ended: DAG files are being parsed again.
        dashboard_url: http://localhost:9103/d/airvane-scheduler?var-deployment=prod
        runbook_url: http://localhost:9103/runbooks/AirflowDagProcessorDown
        silence_url: http://localhost:9103/incidents/latest?alertname=AirflowDagProcessorDown&deployment=prod
- name: AirflowTriggererDown fires after two minutes of silence with tasks deferred
  interval: 5s
  input_series:
  - series: airflow_component_down_seconds{deployment="prod", component="triggerer"}
    values: 115+5x1
  - series: airflow_tasks_deferred_seconds{deployment="prod"}
    values: 5+5x1
  - series: airvane_threshold{threshold="flapping_window"}
    values: 3600x1
  - series: airvane_threshold{threshold="triggerer_silent"}
    values: 120x1
  promql_expr_test:
  - expr: count_over_time(ALERTS{alertname="AirflowTriggererDown", alertstate="firing"}[1d])
    eval_time: 0s
    exp_samples: []
  - expr: ALERTS{alertname="AirflowTriggererDown", alertstate="firing"}
    eval_time: 5s
    exp_samples:
    - labels: ALERTS{alertname="AirflowTriggererDown",alertstate="firing",deployment="prod",severity="critical"}
      value: 1
  alert_rule_test:
  - eval_time: 5s
    alertname: AirflowTriggererDown
    exp_alerts:
    - exp_labels:
        deployment: prod
        severity: critical
      exp_annotations:
        summary: Triggerer down
        description: No triggerer has sent a heartbeat for 2m 0s, and deferred tasks are waiting for one.
        ended: A triggerer is sending heartbeats again, or no task waits for one.
        dashboard_url: http://localhost:9103/d/airvane-scheduler?var-deployment=prod
        runbook_url: http://localhost:9103/runbooks/AirflowTriggererDown
        silence_url: http://localhost:9103/incidents/latest?alertname=AirflowTriggererDown&deployment=prod
- name: AirflowTriggererDown stays quiet while nothing is deferred
  interval: 5s
  input_series:
  - series: airflow_component_down_seconds{deployment="prod", component="triggerer"}
    values: 900x1
  - series: airvane_threshold{threshold="flapping_window"}
    values: 3600x1
  - series: airvane_threshold{threshold="triggerer_silent"}
    values: 120x1
  promql_expr_test:
  - expr: count_over_time(ALERTS{alertname="AirflowTriggererDown", alertstate="firing"}[1d])
    eval_time: 5s
    exp_samples: []
- name: AirflowTriggererDown resolves at the next heartbeat, or once nothing is deferred
  interval: 5s
  input_series:
  - series: airflow_component_down_seconds{deployment="prod", component="triggerer"}
    values: 115+5x1 stale
  - series: airflow_tasks_deferred_seconds{deployment="prod"}
    values: 5+5x1 stale
  - series: airvane_threshold{threshold="flapping_window"}
    values: 3600x2
  - series: airvane_threshold{threshold="triggerer_silent"}
    values: 120x2
  promql_expr_test:
  - expr: ALERTS{alertname="AirflowTriggererDown", alertstate="firing"}
    eval_time: 5s
    exp_samples:
    - labels: ALERTS{alertname="AirflowTriggererDown",alertstate="firing",deployment="prod",severity="critical"}
      value: 1
  - expr: ALERTS{alertname="AirflowTriggererDown", alertstate="firing"}
    eval_time: 10s
    exp_samples: []
- name: AirflowTriggererDown holds while the bridge is down
  interval: 5s
  input_series:
  - series: airflow_component_down_seconds{deployment="prod", component="triggerer"}
    values: 115+5x1 stale
  - series: airflow_tasks_deferred_seconds{deployment="prod"}
    values: 5+5x1 stale
  - series: airvane_threshold{threshold="flapping_window"}
    values: 3600x1 stale
  - series: airvane_threshold{threshold="triggerer_silent"}
    values: 120x1 stale
  promql_expr_test:
  - expr: ALERTS{alertname="AirflowTriggererDown", alertstate="firing"}
    eval_time: 10s
    exp_samples:
    - labels: ALERTS{alertname="AirflowTriggererDown",alertstate="firing",deployment="prod",severity="critical"}
      value: 1
  - expr: ALERTS{alertname="AirflowTriggererDown", alertstate="firing"}
    eval_time: 25s
    exp_samples:
    - labels: ALERTS{alertname="AirflowTriggererDown",alertstate="firing",deployment="prod",severity="critical"}
      value: 1
- name: AirflowTriggererDown holds for half an hour after a loss of values
  interval: 5s
  input_series:
  - series: airflow_component_down_seconds{deployment="prod", component="triggerer"}
    values: 115+5x1 stale
  - series: airflow_tasks_deferred_seconds{deployment="prod"}
    values: 5+5x1 stale
  - series: airvane_state_lost_seconds{part="values"}
    values: _x2 1 1800 1800
  - series: airvane_threshold{threshold="flapping_window"}
    values: 3600x3
  - series: airvane_threshold{threshold="triggerer_silent"}
    values: 120x3
  promql_expr_test:
  - expr: ALERTS{alertname="AirflowTriggererDown", alertstate="firing"}
    eval_time: 10s
    exp_samples:
    - labels: ALERTS{alertname="AirflowTriggererDown",alertstate="firing",deployment="prod",severity="critical"}
      value: 1
  - expr: ALERTS{alertname="AirflowTriggererDown", alertstate="firing"}
    eval_time: 15s
    exp_samples: []
- name: AirflowTriggererDown holds after a loss of records until good news comes
  interval: 5s
  input_series:
  - series: airflow_component_down_seconds{deployment="prod", component="triggerer"}
    values: 115+5x1 stale
  - series: airflow_tasks_deferred_seconds{deployment="prod"}
    values: 5+5x1 stale
  - series: airvane_state_lost_seconds{part="records"}
    values: _x2 1 1800 1800
  - series: airflow_heartbeat_timestamp_seconds{deployment="prod",component="triggerer"}
    values: _x4 20
  - series: airvane_threshold{threshold="flapping_window"}
    values: 3600x4
  - series: airvane_threshold{threshold="triggerer_silent"}
    values: 120x4
  promql_expr_test:
  - expr: ALERTS{alertname="AirflowTriggererDown", alertstate="firing"}
    eval_time: 10s
    exp_samples:
    - labels: ALERTS{alertname="AirflowTriggererDown",alertstate="firing",deployment="prod",severity="critical"}
      value: 1
  - expr: ALERTS{alertname="AirflowTriggererDown", alertstate="firing"}
    eval_time: 15s
    exp_samples:
    - labels: ALERTS{alertname="AirflowTriggererDown",alertstate="firing",deployment="prod",severity="critical"}
      value: 1
  - expr: ALERTS{alertname="AirflowTriggererDown", alertstate="firing"}
    eval_time: 20s
    exp_samples: []
- name: AirflowTriggererDown stays quiet during AirflowDatabaseDown
  interval: 5s
  input_series:
  - series: airflow_component_down_seconds{deployment="prod", component="triggerer"}
    values: 115+5x1
  - series: airflow_tasks_deferred_seconds{deployment="prod"}
    values: 5+5x1
  - series: airvane:cause{alertname="AirflowDatabaseDown",deployment="prod"}
    values: 1x2
  - series: airvane_threshold{threshold="flapping_window"}
    values: 3600x1
  - series: airvane_threshold{threshold="triggerer_silent"}
    values: 120x1
  promql_expr_test:
  - expr: count_over_time(ALERTS{alertname="AirflowTriggererDown", alertstate="firing"}[1d])
    eval_time: 5s
    exp_samples: []
- name: AirflowTriggererDown stays quiet during AirflowSchedulerDown
  interval: 5s
  input_series:
  - series: airflow_component_down_seconds{deployment="prod", component="triggerer"}
    values: 115+5x1
  - series: airflow_tasks_deferred_seconds{deployment="prod"}
    values: 5+5x1
  - series: airvane:cause{alertname="AirflowSchedulerDown",deployment="prod"}
    values: 1x2
  - series: airvane_threshold{threshold="flapping_window"}
    values: 3600x1
  - series: airvane_threshold{threshold="triggerer_silent"}
    values: 120x1
  promql_expr_test:
  - expr: count_over_time(ALERTS{alertname="AirflowTriggererDown", alertstate="firing"}[1d])
    eval_time: 5s
    exp_samples: []
- name: AirflowTriggererDown stays quiet during AirvaneNoTelemetry
  interval: 5s
  input_series:
  - series: airflow_component_down_seconds{deployment="prod", component="triggerer"}
    values: 115+5x1
  - series: airflow_tasks_deferred_seconds{deployment="prod"}
    values: 5+5x1
  - series: airvane:cause{alertname="AirvaneNoTelemetry",deployment="prod"}
    values: 1x2
  - series: airvane_threshold{threshold="flapping_window"}
    values: 3600x1
  - series: airvane_threshold{threshold="triggerer_silent"}
    values: 120x1
  promql_expr_test:
  - expr: count_over_time(ALERTS{alertname="AirflowTriggererDown", alertstate="firing"}[1d])
    eval_time: 5s
    exp_samples: []
- name: AirflowTriggererDown resolves at once, but stays open for `flapping_window` after it has come back
  interval: 5s
  input_series:
  - series: airflow_component_down_seconds{deployment="prod", component="triggerer"}
    values: 115+5x1 stale 115+5x1 stale
  - series: airflow_tasks_deferred_seconds{deployment="prod"}
    values: 5+5x1 stale 5+5x1 stale
  - series: airvane_threshold{threshold="flapping_window"}
    values: 20x9
  - series: airvane_threshold{threshold="triggerer_silent"}
    values: 120x9
  promql_expr_test:
  - expr: ALERTS{alertname="AirflowTriggererDown", alertstate="firing"}
    eval_time: 5s
    exp_samples:
    - labels: ALERTS{alertname="AirflowTriggererDown",alertstate="firing",deployment="prod",severity="critical"}
      value: 1
  - expr: ALERTS{alertname="AirflowTriggererDown", alertstate="firing"}
    eval_time: 10s
    exp_samples: []
  - expr: ALERTS{alertname="AirflowTriggererDown", alertstate="firing"}
    eval_time: 20s
    exp_samples:
    - labels: ALERTS{alertname="AirflowTriggererDown",alertstate="firing",deployment="prod",severity="critical"}
      value: 1
  - expr: ALERTS{alertname="AirflowTriggererDown", alertstate="firing"}
    eval_time: 25s
    exp_samples:
    - labels: ALERTS{alertname="AirflowTriggererDown",alertstate="firing",deployment="prod",severity="critical"}
      value: 1
  - expr: ALERTS{alertname="AirflowTriggererDown", alertstate="firing"}
    eval_time: 40s
    exp_samples:
    - labels: ALERTS{alertname="AirflowTriggererDown",alertstate="firing",deployment="prod",severity="critical"}
      value: 1
  - expr: ALERTS{alertname="AirflowTriggererDown", alertstate="firing"}
    eval_time: 45s
    exp_samples: []
  alert_rule_test:
  - eval_time: 40s
    alertname: AirflowTriggererDown
    exp_alerts:
    - exp_labels:
        deployment: prod
        severity: critical
      exp_annotations:
        summary: Triggerer down
        description: It has cleared, but it is flapping. Unless it comes back, it stays open until 1970-01-01 00:00 UTC.
        ended: A triggerer is sending heartbeats again, or no task waits for one.
        dashboard_url: http://localhost:9103/d/airvane-scheduler?var-deployment=prod
        runbook_url: http://localhost:9103/runbooks/AirflowTriggererDown
        silence_url: http://localhost:9103/incidents/latest?alertname=AirflowTriggererDown&deployment=prod
