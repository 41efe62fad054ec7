- alert: AirflowDagRunMissing
  severity: by impact
  each: &dag [deployment, dag_id, team, impact]
  when: airflow_dag_run_overdue_seconds >= $run_overdue_for
  caused_by: &dead [AirflowDatabaseDown, AirflowSchedulerDown]
  summary: Run missing
  description: A scheduled run of {{ $labels.dag_id }} was due $age ago, and has not been created.
  dashboard: dag
  means: A scheduled run was not created
  ends: when the run is created
  needs: [url]
  tests:
    - name: fires five minutes after the run was due
      series:
        airflow_dag_run_overdue_seconds{deployment="prod", dag_id="pay", impact="critical"}: 295+5x2
      quiet_at: [5]
      firing_at: [10]
      labels: &pay {deployment: prod, dag_id: pay, impact: critical, severity: critical}
      says: A scheduled run of pay was due 5m 5s ago, and has not been created.
    - name: stays quiet for a run that is created two minutes late
      series:
        airflow_dag_run_overdue_seconds{deployment="prod", dag_id="pay", impact="critical"}: 110+5x2 stale
      quiet_at: [15]

- alert: AirflowDagStale
  severity: by impact
  each: *dag
  when: airflow_dag_stale_seconds
  caused_by: [AirflowDatabaseDown, AirflowSchedulerDown, AirflowDagFailed, AirflowDagRunMissing]
  summary: DAG stale
  description: "{{ $labels.dag_id }} has not succeeded for $age, which is far longer than is usual for it."
  dashboard: dag
  means: A DAG has gone far longer than usual with no success
  ends: at its next success
  needs: [url]
  tests:
    - name: fires for a DAG that has not succeeded for too long
      series:
        airflow_dag_stale_seconds{deployment="prod", dag_id="pay", impact="critical"}: 7200x1
      firing_at: [5]
      labels: *pay
      says: pay has not succeeded for 2h 0m 0s, which is far longer than is usual for it.
    - name: fires while another DAG is failing
      series:
        ALERTS{alertname="AirflowDagFailed", alertstate="firing", deployment="prod", dag_id="other", severity="warning"}: 1x1
        airflow_dag_stale_seconds{deployment="prod", dag_id="pay", impact="critical"}: 7200x1
      firing_at: [5]
    - name: stays quiet for a weekday DAG on a weekend
      series:
        airflow_dag_last_run_timestamp_seconds{deployment="prod", dag_id="pay", state="success"}: -200000x2
      quiet_at: [10]

- alert: AirflowDeadlineMissed
  severity: by impact
  each: *dag
  details: [kind, task_id, run_id, run_url, notice_severity, notice_summary]
  when: airflow_deadline_missed_timestamp_seconds or on (deployment, dag_id) airflow_dag_deadline_missed_seconds
  on_events: true
  caused_by: *dead
  summary: Deadline missed
  description: >-
    {{ or $labels.dag_id "A DAG" }}
    {{ if eq $labels.kind "sla" }}missed an SLA at $moment
    {{- else if $labels.kind }}missed a deadline at $moment
    {{- else }}has a run that is $age past its deadline{{ end }}.
  dashboard: dag
  means: An SLA, a deadline of Airflow's or a `deadline` in airvane.yml is missed
  ends: after `quiet_period` with no miss, or for Airvane's own when the run has succeeded
  needs: {"2.11": [preset, url, plugin], "3.1": [url, plugin], "3.4": [preset, url, plugin]}
  note: The REST API gives only Airvane's own `deadline`
  tests:
    - name: fires at the first missed SLA
      series:
        ? airflow_deadline_missed_timestamp_seconds{deployment="prod", dag_id="pay", impact="critical", kind="sla", task_id="load"}
        : 1800000000x1
      firing_at: [5]
      labels: *pay
      says: pay missed an SLA at 2027-01-15 08:00 UTC.
      annotations: {task_id: load}
    - name: fires for Airvane's own deadline
      series:
        airflow_dag_deadline_missed_seconds{deployment="prod", dag_id="pay", impact="critical", run_id="r1"}: 30x1
      firing_at: [5]
      says: pay has a run that is 30s past its deadline.
      annotations: {run_id: r1}
    - name: fires once, with the severity of a notifier override that comes a moment after the miss
      series:
        airflow_deadline_missed_timestamp_seconds{deployment="prod", dag_id="pay", impact="critical", kind="sla"}: 1 stale
        ? airflow_deadline_missed_timestamp_seconds{deployment="prod", dag_id="pay", impact="critical", kind="sla",
          notice_severity="warning"}
        : _ 1x1
      quiet_at: [5]
      firing_at: [10]
      labels: &ticket {deployment: prod, dag_id: pay, impact: critical, severity: warning}
    - name: stays quiet for a deadline that is met
      series:
        airflow_deadlines_total{deployment="prod", dag_id="pay", event="not_missed"}: 1+1x2
      quiet_at: [10]

- alert: AirflowDagRunSlow
  severity: warning
  each: *dag
  details: [running, run_id, run_url]
  when: airflow_dag_run_slow_seconds
  on_events: true
  caused_by:
    - AirflowDatabaseDown
    - AirflowSchedulerDown
    - AirflowApiDown
    - AirflowTriggererDown
    - AirflowTasksStuckQueued
    - AirflowExecutorFailing
    - AirflowExecutorFull
    - AirflowSchedulerSlow
  summary: DAG run slow
  description: >-
    {{ if $labels.running }}A run of {{ $labels.dag_id }} is still going, and has taken
    {{- else }}The latest run of {{ $labels.dag_id }} took{{ end }} $age longer than it usually does.
  dashboard: dag
  means: A run takes far longer than that DAG usually does
  ends: at the next run of usual length
  needs: [preset, url, plugin]
  note: Only the REST API shows it while the run is still going
  tests:
    - name: fires for 25 minutes against a usual 10
      series:
        airflow_dag_run_slow_seconds{deployment="prod", dag_id="pay", impact="critical"}: 900x1
      firing_at: [5]
      labels: *ticket
      says: The latest run of pay took 15m 0s longer than it usually does.
    - name: fires while the run is still going
      series:
        airflow_dag_run_slow_seconds{deployment="prod", dag_id="pay", impact="critical", running="true", run_id="r1"}: 900x1
      firing_at: [5]
      says: A run of pay is still going, and has taken 15m 0s longer than it usually does.
      annotations: {run_id: r1}
    - name: stays quiet for a run that is only longer than usual
      series:
        airflow_dag_overrun_ratio{deployment="prod", dag_id="long", impact="normal"}: 1.6x2
        airflow_dag_overrun_seconds{deployment="prod", dag_id="long", impact="normal"}: 2160x2
      quiet_at: [10]
    - name: stays quiet for a DAG with no history
      series:
        airflow_dag_last_run_duration_seconds{deployment="prod", dag_id="new", state="success"}: 9000x2
      quiet_at: [10]
