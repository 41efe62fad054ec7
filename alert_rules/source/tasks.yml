- alert: AirflowRetryStorm
  severity: warning
  each: [deployment]
  when: airflow_retry_storm_ratio
  on_events: true
  caused_by: [AirflowDatabaseDown, AirflowApiDown, AirflowFailureSurge]
  summary: Retry storm
  description: "{{ $value | humanizePercentage }} of the tries of the last ten minutes failed and will be retried."
  dashboard: triage
  means: A large share of tries end in a retry
  ends: after `quiet_period` below that share
  needs: [preset, url]
  note: Airflow 2.11 sends nothing about tasks over OTLP
  tests:
    - name: fires when many tries are retried
      series:
        airflow_retry_storm_ratio{deployment="prod"}: _ 0.45
      quiet_at: [0]
      firing_at: [5]
      labels: {deployment: prod, severity: warning}
      says: 45% of the tries of the last ten minutes failed and will be retried.
    - name: stays quiet for single retries
      series:
        airflow_task_outcomes_total{deployment="prod", dag_id="orders", task_id="load", state="up_for_retry"}: 1+1x2
      quiet_at: [10]

- alert: AirflowTaskFailed
  severity: by impact
  each: &dag [deployment, dag_id, team, impact]
  details: [run_id, task_id, try_number, error, data_interval, run_url, log_url, notice_severity, notice_summary]
  when: airflow_task_failing_since_timestamp_seconds
  ended_by: airflow_dag_last_run_timestamp_seconds{state="success"}
  caused_by: [AirflowDatabaseDown]
  summary: Task failed
  description: >-
    Task {{ $labels.task_id }} of {{ $labels.dag_id }} failed for good at $moment, and its run went on without it.
  dashboard: dag
  means: A task failed for good, and its run goes on or ends green
  ends: at the next success of each such task
  needs: [preset, url, plugin]
  note: Airflow 2.11 sends nothing about tasks over OTLP
  tests:
    - name: fires for a task whose run goes on
      series:
        ? airflow_task_failing_since_timestamp_seconds{deployment="prod", dag_id="orders", impact="normal", task_id="load",
          error="KeyError", log_url="http://airflow/log"}
        : 1800000000x1
      firing_at: [5]
      labels: &orders {deployment: prod, dag_id: orders, impact: normal, severity: warning}
      says: Task load of orders failed for good at 2027-01-15 08:00 UTC, and its run went on without it.
      annotations: {task_id: load, error: KeyError, log_url: "http://airflow/log"}
    - name: fires once for a DAG, however many tasks
      series:
        airflow_task_failing_since_timestamp_seconds{deployment="prod", dag_id="orders", impact="normal", task_id="a"}: 1x1 stale
        airflow_task_failing_since_timestamp_seconds{deployment="prod", dag_id="orders", impact="normal", task_id="b"}: _x2 2x1
      firing_at: [5, 10, 15]
    - name: stays quiet for a retry
      series:
        airflow_task_outcomes_total{deployment="prod", dag_id="orders", task_id="load", state="up_for_retry"}: 1x2
      quiet_at: [10]

- alert: AirflowTasksKilled
  severity: warning
  each: *dag
  details: [run_id, task_id, try_number, error, data_interval, run_url, log_url]
  when: airflow_task_killed_timestamp_seconds{final=""}
  on_events: true
  # A task that cannot send its heartbeat, or be launched, is taken for dead.
  caused_by: [AirflowDatabaseDown, AirflowApiDown, AirflowExecutorFailing]
  excused_by: airflow_component_unhealthy_seconds{component=~"api|metadatabase"}
  summary: Task killed
  description: >-
    A task{{ with $labels.dag_id }} of {{ . }}{{ end }} died without reporting at $moment.
    It may have run out of memory, or lost its worker.
  dashboard: dag
  means: A task's process is killed, or its heartbeat is lost
  ends: after `quiet_period` with no kill
  needs: [preset, url, plugin]
  note: With the REST API, a kill with no retry left is the error in the page of the failure, and a task that a person cleared is no kill
  tests:
    - name: fires at the first kill
      series:
        airflow_task_killed_timestamp_seconds{deployment="prod", dag_id="orders", impact="normal", task_id="load"}: 1800000000x1
      firing_at: [5]
      labels: *orders
      says: A task of orders died without reporting at 2027-01-15 08:00 UTC. It may have run out of memory, or lost its worker.
      annotations: {task_id: load}
    - name: stays quiet for a kill that the page of the task's failure tells of
      series:
        airflow_task_killed_timestamp_seconds{deployment="prod", dag_id="orders", impact="normal", final="true"}: 1800000000x2
      quiet_at: [10]
    - name: stays quiet for a task that was lost in a restart of the API server, and is retried
      series:
        airflow_task_killed_timestamp_seconds{deployment="prod", dag_id="orders", impact="normal"}: _x6 1800000000x25
        airflow_component_unhealthy_seconds{deployment="prod", component="api"}: 0+5x3 stale
      quiet_at: [155]
    - name: fires for a new kill, and not for one that a dead API server has explained
      series:
        airflow_task_killed_timestamp_seconds{deployment="prod", dag_id="orders", impact="normal"}: 1800000000x31 1800000160x1
        ALERTS{alertname="AirflowApiDown", alertstate="firing", severity="critical", deployment="prod"}: 1 stale
      quiet_at: [155]
      firing_at: [165]
    - name: stays quiet for a counted kill that the bridge has put down to a person
      series:
        airflow_task_external_kills_total{deployment="prod", dag_id="orders", task_id="load"}: 0 1x1
      quiet_at: [10]

- alert: AirflowDataCheckFailed
  severity: by impact
  each: [deployment, dag_id, team, impact, check]
  details: [run_id, task_id, try_number, error, data_interval, run_url, log_url]
  when: airflow_data_check_failing_since_timestamp_seconds
  ended_by: airflow_dag_last_run_timestamp_seconds{state="success"}
  summary: Data check failed
  description: The check "{{ $labels.check }}" of {{ $labels.dag_id }} has been failing since $moment. Its data may be wrong or old.
  dashboard: dag
  means: A task's check on its data fails
  ends: when the check next passes
  needs: [plugin]
  tests:
    - name: fires with what the check found
      series:
        ? airflow_data_check_failing_since_timestamp_seconds{deployment="prod", dag_id="orders", impact="critical", check="rows",
          task_id="load", error="Loaded 0 of 1200 rows"}
        : 1800000000x1
      firing_at: [5]
      labels: {deployment: prod, dag_id: orders, impact: critical, check: rows, severity: critical}
      says: The check "rows" of orders has been failing since 2027-01-15 08:00 UTC. Its data may be wrong or old.
      annotations: {task_id: load, error: Loaded 0 of 1200 rows}
    - name: stays quiet for a day with no rows at either end
      series:
        airflow_data_check_passed{deployment="prod", dag_id="orders", task_id="load", check="rows"}: 1x2
        airflow_data_check_value{deployment="prod", dag_id="orders", task_id="load", check="rows", measure="loaded"}: 0+0x2
      quiet_at: [10]
