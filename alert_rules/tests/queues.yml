# Generated from alert_rules/source/queues.yml by `python -m alert_rules.generate`.
rule_files:
- ../queues.yml
evaluation_interval: 5s
group_eval_order:
- airvane-queues
tests:
- name: AirflowTasksStuckQueued fires when no task has started for five minutes
  interval: 5s
  input_series:
  - series: airflow_queue_stalled_seconds{deployment="prod"}
    values: 295+5x1
  - series: airvane_threshold{threshold="queued_for"}
    values: 300x1
  - series: airvane_threshold{threshold="surge_dags"}
    values: 10x1
  promql_expr_test:
  - expr: count_over_time(ALERTS{alertname="AirflowTasksStuckQueued", alertstate="firing"}[1d])
    eval_time: 0s
    exp_samples: []
  - expr: ALERTS{alertname="AirflowTasksStuckQueued", alertstate="firing"}
    eval_time: 5s
    exp_samples:
    - labels: ALERTS{alertname="AirflowTasksStuckQueued",alertstate="firing",deployment="prod",severity="critical"}
      value: 1
  alert_rule_test:
  - eval_time: 5s
    alertname: AirflowTasksStuckQueued
    exp_alerts:
    - exp_labels:
        deployment: prod
        severity: critical
      exp_annotations:
        summary: Tasks stuck in the queue
        description: Tasks are queued, and none has started for 5m 0s. No worker is taking them.
        dashboard_url: http://localhost:9103/d/airvane-capacity?var-deployment=prod
        runbook_url: http://localhost:9103/runbooks/AirflowTasksStuckQueued
        silence_url: http://localhost:9093/#/silences/new?filter=%7Balertname%3D%22AirflowTasksStuckQueued%22%2Cdeployment%3D%22prod%22%2Cqueue%3D%22%22%7D
- name: AirflowTasksStuckQueued fires once, by the queue's name, when the API shows it
  interval: 5s
  input_series:
  - series: airflow_queue_stalled_seconds{deployment="prod"}
    values: 300+5x1
  - series: airflow_queue_unserved_seconds{deployment="prod", queue="gpu", waiting="train (team ml)"}
    values: 295+5x1
  - series: airvane_threshold{threshold="queued_for"}
    values: 300x1
  - series: airvane_threshold{threshold="surge_dags"}
    values: 10x1
  promql_expr_test:
  - expr: count_over_time(ALERTS{alertname="AirflowTasksStuckQueued", alertstate="firing"}[1d])
    eval_time: 0s
    exp_samples: []
  - expr: ALERTS{alertname="AirflowTasksStuckQueued", alertstate="firing"}
    eval_time: 5s
    exp_samples:
    - labels: ALERTS{alertname="AirflowTasksStuckQueued",alertstate="firing",deployment="prod",queue="gpu",severity="critical"}
      value: 1
  alert_rule_test:
  - eval_time: 5s
    alertname: AirflowTasksStuckQueued
    exp_alerts:
    - exp_labels:
        deployment: prod
        queue: gpu
        severity: critical
      exp_annotations:
        summary: Tasks stuck in the queue
        description: 'Tasks are queued on gpu, and none has started for 5m 0s. No worker is taking them. Waiting: train (team ml).'
        dashboard_url: http://localhost:9103/d/airvane-capacity?var-deployment=prod
        runbook_url: http://localhost:9103/runbooks/AirflowTasksStuckQueued
        silence_url: http://localhost:9093/#/silences/new?filter=%7Balertname%3D%22AirflowTasksStuckQueued%22%2Cdeployment%3D%22prod%22%2Cqueue%3D%22gpu%22%7D
- name: AirflowTasksStuckQueued stays quiet for a long queue that is moving
  interval: 5s
  input_series:
  - series: airflow_queue_stalled_seconds{deployment="prod"}
    values: 200 205 0 200 205 0
  - series: airvane_threshold{threshold="queued_for"}
    values: 300x5
  - series: airvane_threshold{threshold="surge_dags"}
    values: 10x5
  promql_expr_test:
  - expr: count_over_time(ALERTS{alertname="AirflowTasksStuckQueued", alertstate="firing"}[1d])
    eval_time: 25s
    exp_samples: []
- name: AirflowTasksStuckQueued fires while another deployment's scheduler is down
  interval: 5s
  input_series:
  - series: ALERTS{alertname="AirflowSchedulerDown", alertstate="firing", deployment="test", severity="critical"}
    values: 1x1
  - series: airflow_queue_stalled_seconds{deployment="prod"}
    values: 300x1
  - series: airvane_threshold{threshold="queued_for"}
    values: 300x0
  - series: airvane_threshold{threshold="surge_dags"}
    values: 10x0
  promql_expr_test:
  - expr: ALERTS{alertname="AirflowTasksStuckQueued", alertstate="firing"}
    eval_time: 0s
    exp_samples:
    - labels: ALERTS{alertname="AirflowTasksStuckQueued",alertstate="firing",deployment="prod",severity="critical"}
      value: 1
- name: AirflowTasksStuckQueued fires two minutes after its cause has ended
  interval: 5s
  input_series:
  - series: ALERTS{alertname="AirflowSchedulerDown", alertstate="firing", deployment="prod", severity="critical"}
    values: 1 stale
  - series: airflow_queue_stalled_seconds{deployment="prod"}
    values: 300x25
  - series: airvane_threshold{threshold="queued_for"}
    values: 300x25
  - series: airvane_threshold{threshold="surge_dags"}
    values: 10x25
  promql_expr_test:
  - expr: count_over_time(ALERTS{alertname="AirflowTasksStuckQueued", alertstate="firing"}[1d])
    eval_time: 115s
    exp_samples: []
  - expr: ALERTS{alertname="AirflowTasksStuckQueued", alertstate="firing"}
    eval_time: 125s
    exp_samples:
    - labels: ALERTS{alertname="AirflowTasksStuckQueued",alertstate="firing",deployment="prod",severity="critical"}
      value: 1
- name: AirflowTasksStuckQueued resolves when a task starts, and not when the scheduler dies too
  interval: 5s
  input_series:
  - series: ALERTS{alertname="AirflowSchedulerDown", alertstate="firing", deployment="prod", severity="critical"}
    values: _ 1x4
  - series: airflow_queue_stalled_seconds{deployment="prod"}
    values: 300x3 stale
  - series: airvane_threshold{threshold="queued_for"}
    values: 300x4
  - series: airvane_threshold{threshold="surge_dags"}
    values: 10x4
  promql_expr_test:
  - expr: ALERTS{alertname="AirflowTasksStuckQueued", alertstate="firing"}
    eval_time: 0s
    exp_samples:
    - labels: ALERTS{alertname="AirflowTasksStuckQueued",alertstate="firing",deployment="prod",severity="critical"}
      value: 1
  - expr: ALERTS{alertname="AirflowTasksStuckQueued", alertstate="firing"}
    eval_time: 15s
    exp_samples:
    - labels: ALERTS{alertname="AirflowTasksStuckQueued",alertstate="firing",deployment="prod",severity="critical"}
      value: 1
  - expr: ALERTS{alertname="AirflowTasksStuckQueued", alertstate="firing"}
    eval_time: 20s
    exp_samples: []
- name: AirflowTasksStuckQueued resolves when a task starts, or none is queued
  interval: 5s
  input_series:
  - series: airflow_queue_stalled_seconds{deployment="prod"}
    values: 295+5x1 stale
  - series: airvane_threshold{threshold="queued_for"}
    values: 300x2
  - series: airvane_threshold{threshold="surge_dags"}
    values: 10x2
  promql_expr_test:
  - expr: ALERTS{alertname="AirflowTasksStuckQueued", alertstate="firing"}
    eval_time: 5s
    exp_samples:
    - labels: ALERTS{alertname="AirflowTasksStuckQueued",alertstate="firing",deployment="prod",severity="critical"}
      value: 1
  - expr: ALERTS{alertname="AirflowTasksStuckQueued", alertstate="firing"}
    eval_time: 10s
    exp_samples: []
- name: AirflowTasksStuckQueued holds while the bridge is down
  interval: 5s
  input_series:
  - series: airflow_queue_stalled_seconds{deployment="prod"}
    values: 295+5x1 stale
  - series: airvane_threshold{threshold="queued_for"}
    values: 300x1 stale
  - series: airvane_threshold{threshold="surge_dags"}
    values: 10x1 stale
  promql_expr_test:
  - expr: ALERTS{alertname="AirflowTasksStuckQueued", alertstate="firing"}
    eval_time: 10s
    exp_samples:
    - labels: ALERTS{alertname="AirflowTasksStuckQueued",alertstate="firing",deployment="prod",severity="critical"}
      value: 1
  - expr: ALERTS{alertname="AirflowTasksStuckQueued", alertstate="firing"}
    eval_time: 370s
    exp_samples:
    - labels: ALERTS{alertname="AirflowTasksStuckQueued",alertstate="firing",deployment="prod",severity="critical"}
      value: 1
- name: AirflowTasksStuckQueued holds for half an hour after a loss of values
  interval: 5s
  input_series:
  - series: airflow_queue_stalled_seconds{deployment="prod"}
    values: 295+5x1 stale
  - series: airvane_state_lost_seconds{part="values"}
    values: _x2 1 1800 1800
  - series: airvane_threshold{threshold="queued_for"}
    values: 300x3
  - series: airvane_threshold{threshold="surge_dags"}
    values: 10x3
  promql_expr_test:
  - expr: ALERTS{alertname="AirflowTasksStuckQueued", alertstate="firing"}
    eval_time: 10s
    exp_samples:
    - labels: ALERTS{alertname="AirflowTasksStuckQueued",alertstate="firing",deployment="prod",severity="critical"}
      value: 1
  - expr: ALERTS{alertname="AirflowTasksStuckQueued", alertstate="firing"}
    eval_time: 15s
    exp_samples: []
- name: AirflowTasksStuckQueued stays quiet during AirflowDatabaseDown
  interval: 5s
  input_series:
  - series: airflow_queue_stalled_seconds{deployment="prod"}
    values: 295+5x1
  - series: ALERTS{alertname="AirflowDatabaseDown",alertstate="firing",severity="critical",deployment="prod"}
    values: 1x2
  - series: airvane_threshold{threshold="queued_for"}
    values: 300x1
  - series: airvane_threshold{threshold="surge_dags"}
    values: 10x1
  promql_expr_test:
  - expr: count_over_time(ALERTS{alertname="AirflowTasksStuckQueued", alertstate="firing"}[1d])
    eval_time: 5s
    exp_samples: []
- name: AirflowTasksStuckQueued stays quiet during AirflowSchedulerDown
  interval: 5s
  input_series:
  - series: airflow_queue_stalled_seconds{deployment="prod"}
    values: 295+5x1
  - series: ALERTS{alertname="AirflowSchedulerDown",alertstate="firing",severity="critical",deployment="prod"}
    values: 1x2
  - series: airvane_threshold{threshold="queued_for"}
    values: 300x1
  - series: airvane_threshold{threshold="surge_dags"}
    values: 10x1
  promql_expr_test:
  - expr: count_over_time(ALERTS{alertname="AirflowTasksStuckQueued", alertstate="firing"}[1d])
    eval_time: 5s
    exp_samples: []
- name: AirflowTasksStuckQueued stays quiet during AirflowApiDown
  interval: 5s
  input_series:
  - series: airflow_queue_stalled_seconds{deployment="prod"}
    values: 295+5x1
  - series: ALERTS{alertname="AirflowApiDown",alertstate="firing",severity="critical",deployment="prod"}
    values: 1x2
  - series: airvane_threshold{threshold="queued_for"}
    values: 300x1
  - series: airvane_threshold{threshold="surge_dags"}
    values: 10x1
  promql_expr_test:
  - expr: count_over_time(ALERTS{alertname="AirflowTasksStuckQueued", alertstate="firing"}[1d])
    eval_time: 5s
    exp_samples: []
- name: AirflowTasksStuckQueued fires when a restart of Prometheus leaves its record with other details
  interval: 5s
  input_series:
  - series: airflow_queue_stalled_seconds{deployment="prod"}
    values: 295+5x1
  - series: airvane:airflow_tasks_stuck_queued:condition{deployment="prod",waiting="before"}
    values: '1'
  - series: airvane_threshold{threshold="queued_for"}
    values: 300x1
  - series: airvane_threshold{threshold="surge_dags"}
    values: 10x1
  promql_expr_test:
  - expr: ALERTS{alertname="AirflowTasksStuckQueued", alertstate="firing"}
    eval_time: 5s
    exp_samples:
    - labels: ALERTS{alertname="AirflowTasksStuckQueued",alertstate="firing",deployment="prod",severity="critical"}
      value: 1
- name: AirflowExecutorFailing fires at the third failed launch
  interval: 5s
  input_series:
  - series: airflow_launch_failures_recent{deployment="prod", cause="kubernetes"}
    values: 2 3
  - series: airvane_threshold{threshold="launch_failures"}
    values: 3x1
  - series: airvane_threshold{threshold="surge_dags"}
    values: 10x1
  promql_expr_test:
  - expr: count_over_time(ALERTS{alertname="AirflowExecutorFailing", alertstate="firing"}[1d])
    eval_time: 0s
    exp_samples: []
  - expr: ALERTS{alertname="AirflowExecutorFailing", alertstate="firing"}
    eval_time: 5s
    exp_samples:
    - labels: ALERTS{alertname="AirflowExecutorFailing",alertstate="firing",deployment="prod",severity="warning"}
      value: 1
  alert_rule_test:
  - eval_time: 5s
    alertname: AirflowExecutorFailing
    exp_alerts:
    - exp_labels:
        deployment: prod
        severity: warning
      exp_annotations:
        summary: Executor cannot launch tasks
        description: '3 launches have failed: Kubernetes refused their pods.'
        dashboard_url: http://localhost:9103/d/airvane-capacity?var-deployment=prod
        runbook_url: http://localhost:9103/runbooks/AirflowExecutorFailing
        silence_url: http://localhost:9093/#/silences/new?filter=%7Balertname%3D%22AirflowExecutorFailing%22%2Cdeployment%3D%22prod%22%7D
- name: AirflowExecutorFailing stays quiet for one failed launch
  interval: 5s
  input_series:
  - series: airflow_launch_failures_recent{deployment="prod", cause="broker"}
    values: 1x3
  - series: airvane_threshold{threshold="launch_failures"}
    values: 3x3
  - series: airvane_threshold{threshold="surge_dags"}
    values: 10x3
  promql_expr_test:
  - expr: count_over_time(ALERTS{alertname="AirflowExecutorFailing", alertstate="firing"}[1d])
    eval_time: 15s
    exp_samples: []
- name: AirflowExecutorFailing resolves after `quiet_period` with no failed launch
  interval: 5s
  input_series:
  - series: airflow_launch_failures_recent{deployment="prod", cause="kubernetes"}
    values: 2 3 stale
  - series: airvane_threshold{threshold="launch_failures"}
    values: 3x2
  - series: airvane_threshold{threshold="surge_dags"}
    values: 10x2
  promql_expr_test:
  - expr: ALERTS{alertname="AirflowExecutorFailing", alertstate="firing"}
    eval_time: 5s
    exp_samples:
    - labels: ALERTS{alertname="AirflowExecutorFailing",alertstate="firing",deployment="prod",severity="warning"}
      value: 1
  - expr: ALERTS{alertname="AirflowExecutorFailing", alertstate="firing"}
    eval_time: 10s
    exp_samples: []
- name: AirflowExecutorFailing holds while the bridge is down
  interval: 5s
  input_series:
  - series: airflow_launch_failures_recent{deployment="prod", cause="kubernetes"}
    values: 2 3 stale
  - series: airvane_threshold{threshold="launch_failures"}
    values: 3x1 stale
  - series: airvane_threshold{threshold="surge_dags"}
    values: 10x1 stale
  promql_expr_test:
  - expr: ALERTS{alertname="AirflowExecutorFailing", alertstate="firing"}
    eval_time: 10s
    exp_samples:
    - labels: ALERTS{alertname="AirflowExecutorFailing",alertstate="firing",deployment="prod",severity="warning"}
      value: 1
  - expr: ALERTS{alertname="AirflowExecutorFailing", alertstate="firing"}
    eval_time: 25s
    exp_samples:
    - labels: ALERTS{alertname="AirflowExecutorFailing",alertstate="firing",deployment="prod",severity="warning"}
      value: 1
- name: AirflowExecutorFailing holds for half an hour after a loss of values
  interval: 5s
  input_series:
  - series: airflow_launch_failures_recent{deployment="prod", cause="kubernetes"}
    values: 2 3 stale
  - series: airvane_state_lost_seconds{part="values"}
    values: _x2 1 1800 1800
  - series: airvane_threshold{threshold="launch_failures"}
    values: 3x3
  - series: airvane_threshold{threshold="surge_dags"}
    values: 10x3
  promql_expr_test:
  - expr: ALERTS{alertname="AirflowExecutorFailing", alertstate="firing"}
    eval_time: 10s
    exp_samples:
    - labels: ALERTS{alertname="AirflowExecutorFailing",alertstate="firing",deployment="prod",severity="warning"}
      value: 1
  - expr: ALERTS{alertname="AirflowExecutorFailing", alertstate="firing"}
    eval_time: 15s
    exp_samples: []
- name: AirflowExecutorFailing stays quiet during AirflowDatabaseDown
  interval: 5s
  input_series:
  - series: airflow_launch_failures_recent{deployment="prod", cause="kubernetes"}
    values: 2 3
  - series: ALERTS{alertname="AirflowDatabaseDown",alertstate="firing",severity="critical",deployment="prod"}
    values: 1x2
  - series: airvane_threshold{threshold="launch_failures"}
    values: 3x1
  - series: airvane_threshold{threshold="surge_dags"}
    values: 10x1
  promql_expr_test:
  - expr: count_over_time(ALERTS{alertname="AirflowExecutorFailing", alertstate="firing"}[1d])
    eval_time: 5s
    exp_samples: []
- name: AirflowExecutorFailing stays quiet during AirflowApiDown
  interval: 5s
  input_series:
  - series: airflow_launch_failures_recent{deployment="prod", cause="kubernetes"}
    values: 2 3
  - series: ALERTS{alertname="AirflowApiDown",alertstate="firing",severity="critical",deployment="prod"}
    values: 1x2
  - series: airvane_threshold{threshold="launch_failures"}
    values: 3x1
  - series: airvane_threshold{threshold="surge_dags"}
    values: 10x1
  promql_expr_test:
  - expr: count_over_time(ALERTS{alertname="AirflowExecutorFailing", alertstate="firing"}[1d])
    eval_time: 5s
    exp_samples: []
- name: AirflowExecutorFailing fires when a restart of Prometheus leaves its record with other details
  interval: 5s
  input_series:
  - series: airflow_launch_failures_recent{deployment="prod", cause="kubernetes"}
    values: 2 3
  - series: airvane:airflow_executor_failing:condition{deployment="prod",cause="before"}
    values: '1'
  - series: airvane_threshold{threshold="launch_failures"}
    values: 3x1
  - series: airvane_threshold{threshold="surge_dags"}
    values: 10x1
  promql_expr_test:
  - expr: ALERTS{alertname="AirflowExecutorFailing", alertstate="firing"}
    eval_time: 5s
    exp_samples:
    - labels: ALERTS{alertname="AirflowExecutorFailing",alertstate="firing",deployment="prod",severity="warning"}
      value: 1
- name: AirflowExecutorFull fires after twenty minutes with a backlog
  interval: 5s
  input_series:
  - series: airflow_executor_full_seconds{deployment="prod"}
    values: 1195+5x1
  - series: airvane_threshold{threshold="executor_full_for"}
    values: 1200x1
  - series: airvane_threshold{threshold="surge_dags"}
    values: 10x1
  promql_expr_test:
  - expr: count_over_time(ALERTS{alertname="AirflowExecutorFull", alertstate="firing"}[1d])
    eval_time: 0s
    exp_samples: []
  - expr: ALERTS{alertname="AirflowExecutorFull", alertstate="firing"}
    eval_time: 5s
    exp_samples:
    - labels: ALERTS{alertname="AirflowExecutorFull",alertstate="firing",deployment="prod",severity="warning"}
      value: 1
  alert_rule_test:
  - eval_time: 5s
    alertname: AirflowExecutorFull
    exp_alerts:
    - exp_labels:
        deployment: prod
        severity: warning
      exp_annotations:
        summary: Executor full
        description: The executor has had no open slot for 20m 0s, and tasks are waiting for one.
        dashboard_url: http://localhost:9103/d/airvane-capacity?var-deployment=prod
        runbook_url: http://localhost:9103/runbooks/AirflowExecutorFull
        silence_url: http://localhost:9093/#/silences/new?filter=%7Balertname%3D%22AirflowExecutorFull%22%2Cdeployment%3D%22prod%22%7D
- name: AirflowExecutorFull stays quiet for the top of the hour
  interval: 5s
  input_series:
  - series: airflow_executor_full_seconds{deployment="prod"}
    values: 895 900 stale
  - series: airvane_threshold{threshold="executor_full_for"}
    values: 1200x2
  - series: airvane_threshold{threshold="surge_dags"}
    values: 10x2
  promql_expr_test:
  - expr: count_over_time(ALERTS{alertname="AirflowExecutorFull", alertstate="firing"}[1d])
    eval_time: 10s
    exp_samples: []
- name: AirflowExecutorFull resolves when the backlog has cleared
  interval: 5s
  input_series:
  - series: airflow_executor_full_seconds{deployment="prod"}
    values: 1195+5x1 stale
  - series: airvane_threshold{threshold="executor_full_for"}
    values: 1200x2
  - series: airvane_threshold{threshold="surge_dags"}
    values: 10x2
  promql_expr_test:
  - expr: ALERTS{alertname="AirflowExecutorFull", alertstate="firing"}
    eval_time: 5s
    exp_samples:
    - labels: ALERTS{alertname="AirflowExecutorFull",alertstate="firing",deployment="prod",severity="warning"}
      value: 1
  - expr: ALERTS{alertname="AirflowExecutorFull", alertstate="firing"}
    eval_time: 10s
    exp_samples: []
- name: AirflowExecutorFull holds while the bridge is down
  interval: 5s
  input_series:
  - series: airflow_executor_full_seconds{deployment="prod"}
    values: 1195+5x1 stale
  - series: airvane_threshold{threshold="executor_full_for"}
    values: 1200x1 stale
  - series: airvane_threshold{threshold="surge_dags"}
    values: 10x1 stale
  promql_expr_test:
  - expr: ALERTS{alertname="AirflowExecutorFull", alertstate="firing"}
    eval_time: 10s
    exp_samples:
    - labels: ALERTS{alertname="AirflowExecutorFull",alertstate="firing",deployment="prod",severity="warning"}
      value: 1
  - expr: ALERTS{alertname="AirflowExecutorFull", alertstate="firing"}
    eval_time: 25s
    exp_samples:
    - labels: ALERTS{alertname="AirflowExecutorFull",alertstate="firing",deployment="prod",severity="warning"}
      value: 1
- name: AirflowExecutorFull holds for half an hour after a loss of values
  interval: 5s
  input_series:
  - series: airflow_executor_full_seconds{deployment="prod"}
    values: 1195+5x1 stale
  - series: airvane_state_lost_seconds{part="values"}
    values: _x2 1 1800 1800
  - series: airvane_threshold{threshold="executor_full_for"}
    values: 1200x3
  - series: airvane_threshold{threshold="surge_dags"}
    values: 10x3
  promql_expr_test:
  - expr: ALERTS{alertname="AirflowExecutorFull", alertstate="firing"}
    eval_time: 10s
    exp_samples:
    - labels: ALERTS{alertname="AirflowExecutorFull",alertstate="firing",deployment="prod",severity="warning"}
      value: 1
  - expr: ALERTS{alertname="AirflowExecutorFull", alertstate="firing"}
    eval_time: 15s
    exp_samples: []
- name: AirflowExecutorFull stays quiet during AirflowDatabaseDown
  interval: 5s
  input_series:
  - series: airflow_executor_full_seconds{deployment="prod"}
    values: 1195+5x1
  - series: ALERTS{alertname="AirflowDatabaseDown",alertstate="firing",severity="critical",deployment="prod"}
    values: 1x2
  - series: airvane_threshold{threshold="executor_full_for"}
    values: 1200x1
  - series: airvane_threshold{threshold="surge_dags"}
    values: 10x1
  promql_expr_test:
  - expr: count_over_time(ALERTS{alertname="AirflowExecutorFull", alertstate="firing"}[1d])
    eval_time: 5s
    exp_samples: []
- name: AirflowExecutorFull stays quiet during AirflowSchedulerDown
  interval: 5s
  input_series:
  - series: airflow_executor_full_seconds{deployment="prod"}
    values: 1195+5x1
  - series: ALERTS{alertname="AirflowSchedulerDown",alertstate="firing",severity="critical",deployment="prod"}
    values: 1x2
  - series: airvane_threshold{threshold="executor_full_for"}
    values: 1200x1
  - series: airvane_threshold{threshold="surge_dags"}
    values: 10x1
  promql_expr_test:
  - expr: count_over_time(ALERTS{alertname="AirflowExecutorFull", alertstate="firing"}[1d])
    eval_time: 5s
    exp_samples: []
- name: AirflowExecutorFull stays quiet during AirflowTasksStuckQueued
  interval: 5s
  input_series:
  - series: airflow_executor_full_seconds{deployment="prod"}
    values: 1195+5x1
  - series: ALERTS{alertname="AirflowTasksStuckQueued",alertstate="firing",severity="critical",deployment="prod"}
    values: 1x2
  - series: airvane_threshold{threshold="executor_full_for"}
    values: 1200x1
  - series: airvane_threshold{threshold="surge_dags"}
    values: 10x1
  promql_expr_test:
  - expr: count_over_time(ALERTS{alertname="AirflowExecutorFull", alertstate="firing"}[1d])
    eval_time: 5s
    exp_samples: []
- name: AirflowPoolExhausted fires when tasks have waited for fifteen minutes
  interval: 5s
  input_series:
  - series: airflow_pool_exhausted_seconds{deployment="prod", pool="a+b \"é\" & c"}
    values: 895+5x1
  - series: airvane_threshold{threshold="pool_exhausted_for"}
    values: 900x1
  - series: airvane_threshold{threshold="surge_dags"}
    values: 10x1
  promql_expr_test:
  - expr: count_over_time(ALERTS{alertname="AirflowPoolExhausted", alertstate="firing"}[1d])
    eval_time: 0s
    exp_samples: []
  - expr: ALERTS{alertname="AirflowPoolExhausted", alertstate="firing"}
    eval_time: 5s
    exp_samples:
    - labels: ALERTS{alertname="AirflowPoolExhausted",alertstate="firing",deployment="prod",pool="a+b \"é\" & c",severity="warning"}
      value: 1
  alert_rule_test:
  - eval_time: 5s
    alertname: AirflowPoolExhausted
    exp_alerts:
    - exp_labels:
        deployment: prod
        pool: a+b "é" & c
        severity: warning
      exp_annotations:
        summary: Pool exhausted
        description: Pool a+b "é" & c has had no room for 15m 0s, and tasks are waiting for a slot.
        dashboard_url: http://localhost:9103/d/airvane-capacity?var-deployment=prod&var-pool=a%2Bb%20%22%C3%A9%22%20%26%20c
        runbook_url: http://localhost:9103/runbooks/AirflowPoolExhausted
        silence_url: http://localhost:9093/#/silences/new?filter=%7Balertname%3D%22AirflowPoolExhausted%22%2Cdeployment%3D%22prod%22%2Cpool%3D%22a%2Bb%20%5C%22%C3%A9%5C%22%20%26%20c%22%7D
- name: AirflowPoolExhausted stays quiet for a full pool with nothing waiting
  interval: 5s
  input_series:
  - series: airflow_pool_slots{deployment="prod", pool="etl", state="open"}
    values: 0+0x3
  - series: airvane_threshold{threshold="pool_exhausted_for"}
    values: 900x3
  - series: airvane_threshold{threshold="surge_dags"}
    values: 10x3
  promql_expr_test:
  - expr: count_over_time(ALERTS{alertname="AirflowPoolExhausted", alertstate="firing"}[1d])
    eval_time: 15s
    exp_samples: []
- name: AirflowPoolExhausted resolves when it has room, or nothing waits
  interval: 5s
  input_series:
  - series: airflow_pool_exhausted_seconds{deployment="prod", pool="a+b \"é\" & c"}
    values: 895+5x1 stale
  - series: airvane_threshold{threshold="pool_exhausted_for"}
    values: 900x2
  - series: airvane_threshold{threshold="surge_dags"}
    values: 10x2
  promql_expr_test:
  - expr: ALERTS{alertname="AirflowPoolExhausted", alertstate="firing"}
    eval_time: 5s
    exp_samples:
    - labels: ALERTS{alertname="AirflowPoolExhausted",alertstate="firing",deployment="prod",pool="a+b \"é\" & c",severity="warning"}
      value: 1
  - expr: ALERTS{alertname="AirflowPoolExhausted", alertstate="firing"}
    eval_time: 10s
    exp_samples: []
- name: AirflowPoolExhausted holds while the bridge is down
  interval: 5s
  input_series:
  - series: airflow_pool_exhausted_seconds{deployment="prod", pool="a+b \"é\" & c"}
    values: 895+5x1 stale
  - series: airvane_threshold{threshold="pool_exhausted_for"}
    values: 900x1 stale
  - series: airvane_threshold{threshold="surge_dags"}
    values: 10x1 stale
  promql_expr_test:
  - expr: ALERTS{alertname="AirflowPoolExhausted", alertstate="firing"}
    eval_time: 10s
    exp_samples:
    - labels: ALERTS{alertname="AirflowPoolExhausted",alertstate="firing",deployment="prod",pool="a+b \"é\" & c",severity="warning"}
      value: 1
  - expr: ALERTS{alertname="AirflowPoolExhausted", alertstate="firing"}
    eval_time: 25s
    exp_samples:
    - labels: ALERTS{alertname="AirflowPoolExhausted",alertstate="firing",deployment="prod",pool="a+b \"é\" & c",severity="warning"}
      value: 1
- name: AirflowPoolExhausted holds for half an hour after a loss of values
  interval: 5s
  input_series:
  - series: airflow_pool_exhausted_seconds{deployment="prod", pool="a+b \"é\" & c"}
    values: 895+5x1 stale
  - series: airvane_state_lost_seconds{part="values"}
    values: _x2 1 1800 1800
  - series: airvane_threshold{threshold="pool_exhausted_for"}
    values: 900x3
  - series: airvane_threshold{threshold="surge_dags"}
    values: 10x3
  promql_expr_test:
  - expr: ALERTS{alertname="AirflowPoolExhausted", alertstate="firing"}
    eval_time: 10s
    exp_samples:
    - labels: ALERTS{alertname="AirflowPoolExhausted",alertstate="firing",deployment="prod",pool="a+b \"é\" & c",severity="warning"}
      value: 1
  - expr: ALERTS{alertname="AirflowPoolExhausted", alertstate="firing"}
    eval_time: 15s
    exp_samples: []
- name: AirflowPoolExhausted stays quiet during AirflowDatabaseDown
  interval: 5s
  input_series:
  - series: airflow_pool_exhausted_seconds{deployment="prod", pool="a+b \"é\" & c"}
    values: 895+5x1
  - series: ALERTS{alertname="AirflowDatabaseDown",alertstate="firing",severity="critical",deployment="prod"}
    values: 1x2
  - series: airvane_threshold{threshold="pool_exhausted_for"}
    values: 900x1
  - series: airvane_threshold{threshold="surge_dags"}
    values: 10x1
  promql_expr_test:
  - expr: count_over_time(ALERTS{alertname="AirflowPoolExhausted", alertstate="firing"}[1d])
    eval_time: 5s
    exp_samples: []
- name: AirflowPoolExhausted stays quiet during AirflowSchedulerDown
  interval: 5s
  input_series:
  - series: airflow_pool_exhausted_seconds{deployment="prod", pool="a+b \"é\" & c"}
    values: 895+5x1
  - series: ALERTS{alertname="AirflowSchedulerDown",alertstate="firing",severity="critical",deployment="prod"}
    values: 1x2
  - series: airvane_threshold{threshold="pool_exhausted_for"}
    values: 900x1
  - series: airvane_threshold{threshold="surge_dags"}
    values: 10x1
  promql_expr_test:
  - expr: count_over_time(ALERTS{alertname="AirflowPoolExhausted", alertstate="firing"}[1d])
    eval_time: 5s
    exp_samples: []
- name: AirflowPoolExhausted stays quiet during AirflowTasksStuckQueued
  interval: 5s
  input_series:
  - series: airflow_pool_exhausted_seconds{deployment="prod", pool="a+b \"é\" & c"}
    values: 895+5x1
  - series: ALERTS{alertname="AirflowTasksStuckQueued",alertstate="firing",severity="critical",deployment="prod"}
    values: 1x2
  - series: airvane_threshold{threshold="pool_exhausted_for"}
    values: 900x1
  - series: airvane_threshold{threshold="surge_dags"}
    values: 10x1
  promql_expr_test:
  - expr: count_over_time(ALERTS{alertname="AirflowPoolExhausted", alertstate="firing"}[1d])
    eval_time: 5s
    exp_samples: []
- name: AirflowTasksNotQueued fires after fifteen minutes
  interval: 5s
  input_series:
  - series: airflow_pool_not_queuing_seconds{deployment="prod", pool="etl"}
    values: 895+5x1
  - series: airvane_threshold{threshold="scheduled_for"}
    values: 900x1
  - series: airvane_threshold{threshold="surge_dags"}
    values: 10x1
  promql_expr_test:
  - expr: count_over_time(ALERTS{alertname="AirflowTasksNotQueued", alertstate="firing"}[1d])
    eval_time: 0s
    exp_samples: []
  - expr: ALERTS{alertname="AirflowTasksNotQueued", alertstate="firing"}
    eval_time: 5s
    exp_samples:
    - labels: ALERTS{alertname="AirflowTasksNotQueued",alertstate="firing",deployment="prod",severity="warning"}
      value: 1
  alert_rule_test:
  - eval_time: 5s
    alertname: AirflowTasksNotQueued
    exp_alerts:
    - exp_labels:
        deployment: prod
        severity: warning
      exp_annotations:
        summary: Tasks are not being queued
        description: Tasks of pool etl have stayed scheduled for 15m 0s, though slots are free.
        dashboard_url: http://localhost:9103/d/airvane-capacity?var-deployment=prod
        runbook_url: http://localhost:9103/runbooks/AirflowTasksNotQueued
        silence_url: http://localhost:9093/#/silences/new?filter=%7Balertname%3D%22AirflowTasksNotQueued%22%2Cdeployment%3D%22prod%22%7D
- name: AirflowTasksNotQueued fires from the API
  interval: 5s
  input_series:
  - series: airflow_tasks_not_queued_seconds{deployment="prod"}
    values: 900x1
  - series: airvane_threshold{threshold="scheduled_for"}
    values: 900x0
  - series: airvane_threshold{threshold="surge_dags"}
    values: 10x0
  promql_expr_test:
  - expr: ALERTS{alertname="AirflowTasksNotQueued", alertstate="firing"}
    eval_time: 0s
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
  - series: airvane_threshold{threshold="scheduled_for"}
    values: 900x1
  - series: airvane_threshold{threshold="surge_dags"}
    values: 10x1
  promql_expr_test:
  - expr: count_over_time(ALERTS{alertname="AirflowTasksNotQueued", alertstate="firing"}[1d])
    eval_time: 5s
    exp_samples: []
- name: AirflowTasksNotQueued resolves when they are queued
  interval: 5s
  input_series:
  - series: airflow_pool_not_queuing_seconds{deployment="prod", pool="etl"}
    values: 895+5x1 stale
  - series: airvane_threshold{threshold="scheduled_for"}
    values: 900x2
  - series: airvane_threshold{threshold="surge_dags"}
    values: 10x2
  promql_expr_test:
  - expr: ALERTS{alertname="AirflowTasksNotQueued", alertstate="firing"}
    eval_time: 5s
    exp_samples:
    - labels: ALERTS{alertname="AirflowTasksNotQueued",alertstate="firing",deployment="prod",severity="warning"}
      value: 1
  - expr: ALERTS{alertname="AirflowTasksNotQueued", alertstate="firing"}
    eval_time: 10s
    exp_samples: []
- name: AirflowTasksNotQueued holds while the bridge is down
  interval: 5s
  input_series:
  - series: airflow_pool_not_queuing_seconds{deployment="prod", pool="etl"}
    values: 895+5x1 stale
  - series: airvane_threshold{threshold="scheduled_for"}
    values: 900x1 stale
  - series: airvane_threshold{threshold="surge_dags"}
    values: 10x1 stale
  promql_expr_test:
  - expr: ALERTS{alertname="AirflowTasksNotQueued", alertstate="firing"}
    eval_time: 10s
    exp_samples:
    - labels: ALERTS{alertname="AirflowTasksNotQueued",alertstate="firing",deployment="prod",severity="warning"}
      value: 1
  - expr: ALERTS{alertname="AirflowTasksNotQueued", alertstate="firing"}
    eval_time: 25s
    exp_samples:
    - labels: ALERTS{alertname="AirflowTasksNotQueued",alertstate="firing",deployment="prod",severity="warning"}
      value: 1
- name: AirflowTasksNotQueued holds for half an hour after a loss of values
  interval: 5s
  input_series:
  - series: airflow_pool_not_queuing_seconds{deployment="prod", pool="etl"}
    values: 895+5x1 stale
  - series: airvane_state_lost_seconds{part="values"}
    values: _x2 1 1800 1800
  - series: airvane_threshold{threshold="scheduled_for"}
    values: 900x3
  - series: airvane_threshold{threshold="surge_dags"}
    values: 10x3
  promql_expr_test:
  - expr: ALERTS{alertname="AirflowTasksNotQueued", alertstate="firing"}
    eval_time: 10s
    exp_samples:
    - labels: ALERTS{alertname="AirflowTasksNotQueued",alertstate="firing",deployment="prod",severity="warning"}
      value: 1
  - expr: ALERTS{alertname="AirflowTasksNotQueued", alertstate="firing"}
    eval_time: 15s
    exp_samples: []
- name: AirflowTasksNotQueued stays quiet during AirflowDatabaseDown
  interval: 5s
  input_series:
  - series: airflow_pool_not_queuing_seconds{deployment="prod", pool="etl"}
    values: 895+5x1
  - series: ALERTS{alertname="AirflowDatabaseDown",alertstate="firing",severity="critical",deployment="prod"}
    values: 1x2
  - series: airvane_threshold{threshold="scheduled_for"}
    values: 900x1
  - series: airvane_threshold{threshold="surge_dags"}
    values: 10x1
  promql_expr_test:
  - expr: count_over_time(ALERTS{alertname="AirflowTasksNotQueued", alertstate="firing"}[1d])
    eval_time: 5s
    exp_samples: []
- name: AirflowTasksNotQueued stays quiet during AirflowSchedulerDown
  interval: 5s
  input_series:
  - series: airflow_pool_not_queuing_seconds{deployment="prod", pool="etl"}
    values: 895+5x1
  - series: ALERTS{alertname="AirflowSchedulerDown",alertstate="firing",severity="critical",deployment="prod"}
    values: 1x2
  - series: airvane_threshold{threshold="scheduled_for"}
    values: 900x1
  - series: airvane_threshold{threshold="surge_dags"}
    values: 10x1
  promql_expr_test:
  - expr: count_over_time(ALERTS{alertname="AirflowTasksNotQueued", alertstate="firing"}[1d])
    eval_time: 5s
    exp_samples: []
- name: AirflowTasksNotQueued stays quiet during AirflowTasksStuckQueued
  interval: 5s
  input_series:
  - series: airflow_pool_not_queuing_seconds{deployment="prod", pool="etl"}
    values: 895+5x1
  - series: ALERTS{alertname="AirflowTasksStuckQueued",alertstate="firing",severity="critical",deployment="prod"}
    values: 1x2
  - series: airvane_threshold{threshold="scheduled_for"}
    values: 900x1
  - series: airvane_threshold{threshold="surge_dags"}
    values: 10x1
  promql_expr_test:
  - expr: count_over_time(ALERTS{alertname="AirflowTasksNotQueued", alertstate="firing"}[1d])
    eval_time: 5s
    exp_samples: []
- name: AirflowTasksNotQueued stays quiet during AirflowExecutorFull
  interval: 5s
  input_series:
  - series: airflow_pool_not_queuing_seconds{deployment="prod", pool="etl"}
    values: 895+5x1
  - series: ALERTS{alertname="AirflowExecutorFull",alertstate="firing",severity="critical",deployment="prod"}
    values: 1x2
  - series: airvane_threshold{threshold="scheduled_for"}
    values: 900x1
  - series: airvane_threshold{threshold="surge_dags"}
    values: 10x1
  promql_expr_test:
  - expr: count_over_time(ALERTS{alertname="AirflowTasksNotQueued", alertstate="firing"}[1d])
    eval_time: 5s
    exp_samples: []
- name: AirflowTasksNotQueued fires when a restart of Prometheus leaves its record with other details
  interval: 5s
  input_series:
  - series: airflow_pool_not_queuing_seconds{deployment="prod", pool="etl"}
    values: 895+5x1
  - series: airvane:airflow_tasks_not_queued:condition{deployment="prod",pool="before"}
    values: '1'
  - series: airvane_threshold{threshold="scheduled_for"}
    values: 900x1
  - series: airvane_threshold{threshold="surge_dags"}
    values: 10x1
  promql_expr_test:
  - expr: ALERTS{alertname="AirflowTasksNotQueued", alertstate="firing"}
    eval_time: 5s
    exp_samples:
    - labels: ALERTS{alertname="AirflowTasksNotQueued",alertstate="firing",deployment="prod",severity="warning"}
      value: 1
