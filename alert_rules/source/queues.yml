- alert: AirflowTasksStuckQueued
  severity: critical
  each: [deployment, queue]
  details: [waiting]
  # Where the API names the queues, each is an alert of its own, so that one long dead hides no other.
  when: |
    airflow_queue_unserved_seconds >= $queued_for
    or (airflow_queue_stalled_seconds >= $queued_for unless on (deployment) airflow_queue_unserved_seconds)
  # On Airflow 3 a task starts by calling the API.
  caused_by: [AirflowDatabaseDown, AirflowSchedulerDown, AirflowApiDown]
  summary: Tasks stuck in the queue
  description: >-
    Tasks are queued{{ with $labels.queue }} on {{ . }}{{ end }}, and none has started for $age. No worker is taking them.{{ with $labels.waiting }}
    Waiting: {{ . }}.{{ end }}
  dashboard: capacity
  means: Tasks are queued, and none starts
  ends: when a task starts, or none is queued
  needs: [preset, url]
  note: One dead queue among live ones needs the REST API. Before 3.4, so do the names of the DAGs that wait
  tests:
    - name: fires when no task has started for five minutes
      series:
        airflow_queue_stalled_seconds{deployment="prod"}: 295+5x1
      quiet_at: [0]
      firing_at: [5]
      labels: {deployment: prod, severity: critical}
      says: Tasks are queued, and none has started for 5m 0s. No worker is taking them.
    - name: fires once, by the queue's name, when the API shows it
      series:
        airflow_queue_stalled_seconds{deployment="prod"}: 300+5x1
        airflow_queue_unserved_seconds{deployment="prod", queue="gpu", waiting="train (team ml)"}: 295+5x1
      quiet_at: [0]
      firing_at: [5]
      labels: {deployment: prod, queue: gpu, severity: critical}
      says: "Tasks are queued on gpu, and none has started for 5m 0s. No worker is taking them. Waiting: train (team ml)."
    - name: stays quiet for a long queue that is moving
      series:
        airflow_queue_stalled_seconds{deployment="prod"}: 200 205 0 200 205 0
      quiet_at: [25]
    - name: fires while another deployment's scheduler is down
      series:
        ALERTS{alertname="AirflowSchedulerDown", alertstate="firing", deployment="test", severity="critical"}: 1x1
        airflow_queue_stalled_seconds{deployment="prod"}: 300x1
      firing_at: [0]
    - name: fires two minutes after its cause has ended
      series:
        ALERTS{alertname="AirflowSchedulerDown", alertstate="firing", deployment="prod", severity="critical"}: 1 stale
        airflow_queue_stalled_seconds{deployment="prod"}: 300x25
      quiet_at: [115]
      firing_at: [125]
    - name: resolves when a task starts, and not when the scheduler dies too
      series:
        ALERTS{alertname="AirflowSchedulerDown", alertstate="firing", deployment="prod", severity="critical"}: _ 1x4
        airflow_queue_stalled_seconds{deployment="prod"}: 300x3 stale
      firing_at: [0, 15]
      quiet_at: [20]

- alert: AirflowExecutorFailing
  severity: warning
  each: [deployment]
  details: [cause]
  when: airflow_launch_failures_recent >= $launch_failures
  on_events: true
  # On Airflow 3 a task starts by calling the API.
  caused_by: [AirflowDatabaseDown, AirflowApiDown]
  excused_by: airflow_component_unhealthy_seconds{component=~"api|metadatabase"}
  summary: Executor cannot launch tasks
  description: >-
    $count launches have failed:
    {{ if eq $labels.cause "broker" }}Celery's broker did not take them in time
    {{- else if eq $labels.cause "worker" }}their command failed on a Celery worker
    {{- else if eq $labels.cause "unstarted" }}the executor gave their tasks up before they began. Look at its broker and workers
    {{- else }}Kubernetes refused their pods{{ end }}.
  dashboard: capacity
  means: Launches keep failing
  ends: after `quiet_period` with no failed launch
  needs: {"2.11": [preset, url, plugin], "3.1": [preset, url, plugin], "3.4": [url, plugin]}
  note: Celery on 3.4 does not always send its metric. The preset alone then raises `AirflowTasksKilled`
  tests:
    - name: fires at the third failed launch
      series:
        airflow_launch_failures_recent{deployment="prod", cause="kubernetes"}: 2 3
      quiet_at: [0]
      firing_at: [5]
      labels: &warning {deployment: prod, severity: warning}
      says: "3 launches have failed: Kubernetes refused their pods."
    - name: stays quiet for one failed launch
      series:
        airflow_launch_failures_recent{deployment="prod", cause="broker"}: 1x3
      quiet_at: [15]

- alert: AirflowExecutorFull
  severity: warning
  each: [deployment]
  when: airflow_executor_full_seconds >= $executor_full_for
  # A queued task holds its slots.
  caused_by: &stuck [AirflowDatabaseDown, AirflowSchedulerDown, AirflowTasksStuckQueued]
  summary: Executor full
  description: The executor has had no open slot for $age, and tasks are waiting for one.
  dashboard: capacity
  means: The executor has no open slot, and tasks wait
  ends: when the backlog has cleared
  needs: [preset]
  note: Airflow 3.1's LocalExecutor never says that it is full
  tests:
    - name: fires after twenty minutes with a backlog
      series:
        airflow_executor_full_seconds{deployment="prod"}: 1195+5x1
      quiet_at: [0]
      firing_at: [5]
      labels: *warning
      says: The executor has had no open slot for 20m 0s, and tasks are waiting for one.
    - name: stays quiet for the top of the hour
      series:
        airflow_executor_full_seconds{deployment="prod"}: 895 900 stale
      quiet_at: [10]

- alert: AirflowPoolExhausted
  severity: warning
  each: [deployment, pool]
  when: airflow_pool_exhausted_seconds >= $pool_exhausted_for
  caused_by: *stuck
  summary: Pool exhausted
  description: Pool {{ $labels.pool }} has had no room for $age, and tasks are waiting for a slot.
  dashboard: capacity
  means: A pool has no room, and tasks wait
  ends: when it has room, or nothing waits
  needs: [preset, url]
  tests:
    - name: fires when tasks have waited for fifteen minutes
      series:
        airflow_pool_exhausted_seconds{deployment="prod", pool="a+b \"é\" & c"}: 895+5x1
      quiet_at: [0]
      firing_at: [5]
      labels: {deployment: prod, pool: a+b "é" & c, severity: warning}
      says: Pool a+b "é" & c has had no room for 15m 0s, and tasks are waiting for a slot.
    - name: stays quiet for a full pool with nothing waiting
      series:
        airflow_pool_slots{deployment="prod", pool="etl", state="open"}: 0+0x3
      quiet_at: [15]

- alert: AirflowTasksNotQueued
  severity: warning
  each: [deployment]
  details: [pool]
  # The API knows each DAG's own limits, so its answer replaces that of the metrics.
  when: |
    airflow_tasks_not_queued_seconds >= $scheduled_for
    or (airflow_pool_not_queuing_seconds >= $scheduled_for unless on (deployment) airflow_tasks_not_queued_seconds)
  caused_by: [AirflowDatabaseDown, AirflowSchedulerDown, AirflowTasksStuckQueued, AirflowExecutorFull]
  summary: Tasks are not being queued
  description: >-
    Tasks{{ with $labels.pool }} of pool {{ . }}{{ end }} have stayed scheduled for $age, though slots are free.
  dashboard: capacity
  means: Tasks stay scheduled, though slots are free
  ends: when they are queued
  needs: [preset, url]
  note: Without the REST API, a DAG held still by its own concurrency limit looks the same
  tests:
    - name: fires after fifteen minutes
      series:
        airflow_pool_not_queuing_seconds{deployment="prod", pool="etl"}: 895+5x1
      quiet_at: [0]
      firing_at: [5]
      labels: *warning
      says: Tasks of pool etl have stayed scheduled for 15m 0s, though slots are free.
    - name: fires from the API
      series:
        airflow_tasks_not_queued_seconds{deployment="prod"}: 900x1
      firing_at: [0]
    - name: stays quiet for a DAG that the API shows held by its own limit
      series:
        airflow_pool_not_queuing_seconds{deployment="prod", pool="etl"}: 9000x1
        airflow_tasks_not_queued_seconds{deployment="prod"}: 0+0x1
      quiet_at: [5]
