# Generated from alert_rules/source/timeliness.yml by `python -m alert_rules.generate`.
rule_files:
- ../timeliness.yml
evaluation_interval: 5s
tests:
- name: AirflowDagRunMissing fires five minutes after the run was due
  interval: 5s
  input_series:
  - series: airflow_dag_run_overdue_seconds{deployment="prod", dag_id="pay", impact="critical"}
    values: 295+5x2
  - series: airvane_threshold{threshold="run_overdue_for"}
    values: 300x2
  - series: airvane_threshold{threshold="surge_dags"}
    values: 10x2
  promql_expr_test:
  - expr: count_over_time(ALERTS{alertname="AirflowDagRunMissing", alertstate="firing"}[1d])
    eval_time: 5s
    exp_samples: []
  - expr: ALERTS{alertname="AirflowDagRunMissing", alertstate="firing"}
    eval_time: 10s
    exp_samples:
    - labels: ALERTS{alertname="AirflowDagRunMissing",alertstate="firing",deployment="prod",dag_id="pay",impact="critical",severity="critical"}
      value: 1
  alert_rule_test:
  - eval_time: 10s
    alertname: AirflowDagRunMissing
    exp_alerts:
    - exp_labels:
        deployment: prod
        dag_id: pay
        impact: critical
        severity: critical
      exp_annotations:
        summary: Run missing
        description: A scheduled run of pay was due 5m 5s ago, and has not been created.
        dashboard_url: http://localhost:9103/d/airvane-dag?var-deployment=prod&var-dag=pay
        runbook_url: http://localhost:9103/runbooks/AirflowDagRunMissing
        silence_url: http://localhost:9093/#/silences/new?filter=%7Balertname%3D%22AirflowDagRunMissing%22%2Cdeployment%3D%22prod%22%2Cdag_id%3D%22pay%22%7D
- name: AirflowDagRunMissing stays quiet for a run that is created two minutes late
  interval: 5s
  input_series:
  - series: airflow_dag_run_overdue_seconds{deployment="prod", dag_id="pay", impact="critical"}
    values: 110+5x2 stale
  - series: airvane_threshold{threshold="run_overdue_for"}
    values: 300x3
  - series: airvane_threshold{threshold="surge_dags"}
    values: 10x3
  promql_expr_test:
  - expr: count_over_time(ALERTS{alertname="AirflowDagRunMissing", alertstate="firing"}[1d])
    eval_time: 15s
    exp_samples: []
- name: AirflowDagRunMissing resolves when the run is created
  interval: 5s
  input_series:
  - series: airflow_dag_run_overdue_seconds{deployment="prod", dag_id="pay", impact="critical"}
    values: 295+5x2 stale
  - series: airvane_threshold{threshold="run_overdue_for"}
    values: 300x3
  - series: airvane_threshold{threshold="surge_dags"}
    values: 10x3
  promql_expr_test:
  - expr: ALERTS{alertname="AirflowDagRunMissing", alertstate="firing"}
    eval_time: 10s
    exp_samples:
    - labels: ALERTS{alertname="AirflowDagRunMissing",alertstate="firing",deployment="prod",dag_id="pay",impact="critical",severity="critical"}
      value: 1
  - expr: ALERTS{alertname="AirflowDagRunMissing", alertstate="firing"}
    eval_time: 15s
    exp_samples: []
- name: AirflowDagRunMissing holds while the bridge is down
  interval: 5s
  input_series:
  - series: airflow_dag_run_overdue_seconds{deployment="prod", dag_id="pay", impact="critical"}
    values: 295+5x2 stale
  - series: airvane_threshold{threshold="run_overdue_for"}
    values: 300x2 stale
  - series: airvane_threshold{threshold="surge_dags"}
    values: 10x2 stale
  promql_expr_test:
  - expr: ALERTS{alertname="AirflowDagRunMissing", alertstate="firing"}
    eval_time: 15s
    exp_samples:
    - labels: ALERTS{alertname="AirflowDagRunMissing",alertstate="firing",deployment="prod",dag_id="pay",impact="critical",severity="critical"}
      value: 1
  - expr: ALERTS{alertname="AirflowDagRunMissing", alertstate="firing"}
    eval_time: 375s
    exp_samples:
    - labels: ALERTS{alertname="AirflowDagRunMissing",alertstate="firing",deployment="prod",dag_id="pay",impact="critical",severity="critical"}
      value: 1
- name: AirflowDagRunMissing holds for half an hour after a loss of values
  interval: 5s
  input_series:
  - series: airflow_dag_run_overdue_seconds{deployment="prod", dag_id="pay", impact="critical"}
    values: 295+5x2 stale
  - series: airvane_state_lost_seconds{part="values"}
    values: _x3 1 1800 1800
  - series: airvane_threshold{threshold="run_overdue_for"}
    values: 300x4
  - series: airvane_threshold{threshold="surge_dags"}
    values: 10x4
  promql_expr_test:
  - expr: ALERTS{alertname="AirflowDagRunMissing", alertstate="firing"}
    eval_time: 15s
    exp_samples:
    - labels: ALERTS{alertname="AirflowDagRunMissing",alertstate="firing",deployment="prod",dag_id="pay",impact="critical",severity="critical"}
      value: 1
  - expr: ALERTS{alertname="AirflowDagRunMissing", alertstate="firing"}
    eval_time: 20s
    exp_samples: []
- name: AirflowDagRunMissing stays quiet during AirflowDatabaseDown
  interval: 5s
  input_series:
  - series: airflow_dag_run_overdue_seconds{deployment="prod", dag_id="pay", impact="critical"}
    values: 295+5x2
  - series: ALERTS{alertname="AirflowDatabaseDown",alertstate="firing",severity="critical",deployment="prod",dag_id="pay"}
    values: 1x3
  - series: airvane_threshold{threshold="run_overdue_for"}
    values: 300x2
  - series: airvane_threshold{threshold="surge_dags"}
    values: 10x2
  promql_expr_test:
  - expr: count_over_time(ALERTS{alertname="AirflowDagRunMissing", alertstate="firing"}[1d])
    eval_time: 10s
    exp_samples: []
- name: AirflowDagRunMissing stays quiet during AirflowSchedulerDown
  interval: 5s
  input_series:
  - series: airflow_dag_run_overdue_seconds{deployment="prod", dag_id="pay", impact="critical"}
    values: 295+5x2
  - series: ALERTS{alertname="AirflowSchedulerDown",alertstate="firing",severity="critical",deployment="prod",dag_id="pay"}
    values: 1x3
  - series: airvane_threshold{threshold="run_overdue_for"}
    values: 300x2
  - series: airvane_threshold{threshold="surge_dags"}
    values: 10x2
  promql_expr_test:
  - expr: count_over_time(ALERTS{alertname="AirflowDagRunMissing", alertstate="firing"}[1d])
    eval_time: 10s
    exp_samples: []
- name: AirflowDagStale fires for a DAG that has not succeeded for too long
  interval: 5s
  input_series:
  - series: airflow_dag_stale_seconds{deployment="prod", dag_id="pay", impact="critical"}
    values: 7200x1
  - series: airvane_threshold{threshold="surge_dags"}
    values: 10x1
  promql_expr_test:
  - expr: ALERTS{alertname="AirflowDagStale", alertstate="firing"}
    eval_time: 5s
    exp_samples:
    - labels: ALERTS{alertname="AirflowDagStale",alertstate="firing",deployment="prod",dag_id="pay",impact="critical",severity="critical"}
      value: 1
  alert_rule_test:
  - eval_time: 5s
    alertname: AirflowDagStale
    exp_alerts:
    - exp_labels:
        deployment: prod
        dag_id: pay
        impact: critical
        severity: critical
      exp_annotations:
        summary: DAG stale
        description: pay has not succeeded for 2h 0m 0s, which is far longer than is usual for it.
        dashboard_url: http://localhost:9103/d/airvane-dag?var-deployment=prod&var-dag=pay
        runbook_url: http://localhost:9103/runbooks/AirflowDagStale
        silence_url: http://localhost:9093/#/silences/new?filter=%7Balertname%3D%22AirflowDagStale%22%2Cdeployment%3D%22prod%22%2Cdag_id%3D%22pay%22%7D
- name: AirflowDagStale fires while another DAG is failing
  interval: 5s
  input_series:
  - series: ALERTS{alertname="AirflowDagFailed", alertstate="firing", deployment="prod", dag_id="other", severity="warning"}
    values: 1x1
  - series: airflow_dag_stale_seconds{deployment="prod", dag_id="pay", impact="critical"}
    values: 7200x1
  - series: airvane_threshold{threshold="surge_dags"}
    values: 10x1
  promql_expr_test:
  - expr: ALERTS{alertname="AirflowDagStale", alertstate="firing"}
    eval_time: 5s
    exp_samples:
    - labels: ALERTS{alertname="AirflowDagStale",alertstate="firing",deployment="prod",dag_id="pay",impact="critical",severity="critical"}
      value: 1
- name: AirflowDagStale stays quiet for a weekday DAG on a weekend
  interval: 5s
  input_series:
  - series: airflow_dag_last_run_timestamp_seconds{deployment="prod", dag_id="pay", state="success"}
    values: -200000x2
  - series: airvane_threshold{threshold="surge_dags"}
    values: 10x2
  promql_expr_test:
  - expr: count_over_time(ALERTS{alertname="AirflowDagStale", alertstate="firing"}[1d])
    eval_time: 10s
    exp_samples: []
- name: AirflowDagStale resolves at its next success
  interval: 5s
  input_series:
  - series: airflow_dag_stale_seconds{deployment="prod", dag_id="pay", impact="critical"}
    values: 7200x1 stale
  - series: airvane_threshold{threshold="surge_dags"}
    values: 10x2
  promql_expr_test:
  - expr: ALERTS{alertname="AirflowDagStale", alertstate="firing"}
    eval_time: 5s
    exp_samples:
    - labels: ALERTS{alertname="AirflowDagStale",alertstate="firing",deployment="prod",dag_id="pay",impact="critical",severity="critical"}
      value: 1
  - expr: ALERTS{alertname="AirflowDagStale", alertstate="firing"}
    eval_time: 10s
    exp_samples: []
- name: AirflowDagStale holds while the bridge is down
  interval: 5s
  input_series:
  - series: airflow_dag_stale_seconds{deployment="prod", dag_id="pay", impact="critical"}
    values: 7200x1 stale
  - series: airvane_threshold{threshold="surge_dags"}
    values: 10x1 stale
  promql_expr_test:
  - expr: ALERTS{alertname="AirflowDagStale", alertstate="firing"}
    eval_time: 10s
    exp_samples:
    - labels: ALERTS{alertname="AirflowDagStale",alertstate="firing",deployment="prod",dag_id="pay",impact="critical",severity="critical"}
      value: 1
  - expr: ALERTS{alertname="AirflowDagStale", alertstate="firing"}
    eval_time: 25s
    exp_samples:
    - labels: ALERTS{alertname="AirflowDagStale",alertstate="firing",deployment="prod",dag_id="pay",impact="critical",severity="critical"}
      value: 1
- name: AirflowDagStale holds for half an hour after a loss of values
  interval: 5s
  input_series:
  - series: airflow_dag_stale_seconds{deployment="prod", dag_id="pay", impact="critical"}
    values: 7200x1 stale
  - series: airvane_state_lost_seconds{part="values"}
    values: _x2 1 1800 1800
  - series: airvane_threshold{threshold="surge_dags"}
    values: 10x3
  promql_expr_test:
  - expr: ALERTS{alertname="AirflowDagStale", alertstate="firing"}
    eval_time: 10s
    exp_samples:
    - labels: ALERTS{alertname="AirflowDagStale",alertstate="firing",deployment="prod",dag_id="pay",impact="critical",severity="critical"}
      value: 1
  - expr: ALERTS{alertname="AirflowDagStale", alertstate="firing"}
    eval_time: 15s
    exp_samples: []
- name: AirflowDagStale stays quiet during AirflowDatabaseDown
  interval: 5s
  input_series:
  - series: airflow_dag_stale_seconds{deployment="prod", dag_id="pay", impact="critical"}
    values: 7200x1
  - series: ALERTS{alertname="AirflowDatabaseDown",alertstate="firing",severity="critical",deployment="prod",dag_id="pay"}
    values: 1x2
  - series: airvane_threshold{threshold="surge_dags"}
    values: 10x1
  promql_expr_test:
  - expr: count_over_time(ALERTS{alertname="AirflowDagStale", alertstate="firing"}[1d])
    eval_time: 5s
    exp_samples: []
- name: AirflowDagStale stays quiet during AirflowSchedulerDown
  interval: 5s
  input_series:
  - series: airflow_dag_stale_seconds{deployment="prod", dag_id="pay", impact="critical"}
    values: 7200x1
  - series: ALERTS{alertname="AirflowSchedulerDown",alertstate="firing",severity="critical",deployment="prod",dag_id="pay"}
    values: 1x2
  - series: airvane_threshold{threshold="surge_dags"}
    values: 10x1
  promql_expr_test:
  - expr: count_over_time(ALERTS{alertname="AirflowDagStale", alertstate="firing"}[1d])
    eval_time: 5s
    exp_samples: []
- name: AirflowDagStale stays quiet during AirflowDagFailed
  interval: 5s
  input_series:
  - series: airflow_dag_stale_seconds{deployment="prod", dag_id="pay", impact="critical"}
    values: 7200x1
  - series: ALERTS{alertname="AirflowDagFailed",alertstate="firing",severity="critical",deployment="prod",dag_id="pay"}
    values: 1x2
  - series: airvane_threshold{threshold="surge_dags"}
    values: 10x1
  promql_expr_test:
  - expr: count_over_time(ALERTS{alertname="AirflowDagStale", alertstate="firing"}[1d])
    eval_time: 5s
    exp_samples: []
- name: AirflowDagStale stays quiet during AirflowDagRunMissing
  interval: 5s
  input_series:
  - series: airflow_dag_stale_seconds{deployment="prod", dag_id="pay", impact="critical"}
    values: 7200x1
  - series: ALERTS{alertname="AirflowDagRunMissing",alertstate="firing",severity="critical",deployment="prod",dag_id="pay"}
    values: 1x2
  - series: airvane_threshold{threshold="surge_dags"}
    values: 10x1
  promql_expr_test:
  - expr: count_over_time(ALERTS{alertname="AirflowDagStale", alertstate="firing"}[1d])
    eval_time: 5s
    exp_samples: []
- name: AirflowDeadlineMissed fires at the first missed SLA
  interval: 5s
  input_series:
  - series: airflow_deadline_missed_timestamp_seconds{deployment="prod", dag_id="pay", impact="critical", kind="sla", task_id="load"}
    values: 1800000000x1
  - series: airvane_threshold{threshold="surge_dags"}
    values: 10x1
  promql_expr_test:
  - expr: ALERTS{alertname="AirflowDeadlineMissed", alertstate="firing"}
    eval_time: 5s
    exp_samples:
    - labels: ALERTS{alertname="AirflowDeadlineMissed",alertstate="firing",deployment="prod",dag_id="pay",impact="critical",severity="critical"}
      value: 1
  alert_rule_test:
  - eval_time: 5s
    alertname: AirflowDeadlineMissed
    exp_alerts:
    - exp_labels:
        deployment: prod
        dag_id: pay
        impact: critical
        severity: critical
      exp_annotations:
        summary: Deadline missed
        description: pay missed an SLA at 2027-01-15 08:00 UTC.
        task_id: load
        run_id: ''
        run_url: ''
        dashboard_url: http://localhost:9103/d/airvane-dag?var-deployment=prod&var-dag=pay
        runbook_url: http://localhost:9103/runbooks/AirflowDeadlineMissed
        silence_url: http://localhost:9093/#/silences/new?filter=%7Balertname%3D%22AirflowDeadlineMissed%22%2Cdeployment%3D%22prod%22%2Cdag_id%3D%22pay%22%7D
- name: AirflowDeadlineMissed fires for Airvane's own deadline
  interval: 5s
  input_series:
  - series: airflow_dag_deadline_missed_seconds{deployment="prod", dag_id="pay", impact="critical", run_id="r1"}
    values: 30x1
  - series: airvane_threshold{threshold="surge_dags"}
    values: 10x1
  promql_expr_test:
  - expr: ALERTS{alertname="AirflowDeadlineMissed", alertstate="firing"}
    eval_time: 5s
    exp_samples:
    - labels: ALERTS{alertname="AirflowDeadlineMissed",alertstate="firing",deployment="prod",dag_id="pay",impact="critical",severity="critical"}
      value: 1
  alert_rule_test:
  - eval_time: 5s
    alertname: AirflowDeadlineMissed
    exp_alerts:
    - exp_labels:
        deployment: prod
        dag_id: pay
        impact: critical
        severity: critical
      exp_annotations:
        summary: Deadline missed
        description: pay has a run that is 30s past its deadline.
        task_id: ''
        run_id: r1
        run_url: ''
        dashboard_url: http://localhost:9103/d/airvane-dag?var-deployment=prod&var-dag=pay
        runbook_url: http://localhost:9103/runbooks/AirflowDeadlineMissed
        silence_url: http://localhost:9093/#/silences/new?filter=%7Balertname%3D%22AirflowDeadlineMissed%22%2Cdeployment%3D%22prod%22%2Cdag_id%3D%22pay%22%7D
- name: AirflowDeadlineMissed fires once, with the severity of a notifier override that comes a moment after the miss
  interval: 5s
  input_series:
  - series: airflow_deadline_missed_timestamp_seconds{deployment="prod", dag_id="pay", impact="critical", kind="sla"}
    values: 1 stale
  - series: airflow_deadline_missed_timestamp_seconds{deployment="prod", dag_id="pay", impact="critical", kind="sla", notice_severity="warning"}
    values: _ 1x1
  - series: airvane_threshold{threshold="surge_dags"}
    values: 10x2
  promql_expr_test:
  - expr: count_over_time(ALERTS{alertname="AirflowDeadlineMissed", alertstate="firing"}[1d])
    eval_time: 5s
    exp_samples: []
  - expr: ALERTS{alertname="AirflowDeadlineMissed", alertstate="firing"}
    eval_time: 10s
    exp_samples:
    - labels: ALERTS{alertname="AirflowDeadlineMissed",alertstate="firing",deployment="prod",dag_id="pay",impact="critical",severity="warning"}
      value: 1
- name: AirflowDeadlineMissed stays quiet for a deadline that is met
  interval: 5s
  input_series:
  - series: airflow_deadlines_total{deployment="prod", dag_id="pay", event="not_missed"}
    values: 1+1x2
  - series: airvane_threshold{threshold="surge_dags"}
    values: 10x2
  promql_expr_test:
  - expr: count_over_time(ALERTS{alertname="AirflowDeadlineMissed", alertstate="firing"}[1d])
    eval_time: 10s
    exp_samples: []
- name: AirflowDeadlineMissed resolves after `quiet_period` with no miss, or for Airvane's own when the run has succeeded
  interval: 5s
  input_series:
  - series: airflow_deadline_missed_timestamp_seconds{deployment="prod", dag_id="pay", impact="critical", kind="sla", task_id="load"}
    values: 1800000000x1 stale
  - series: airvane_threshold{threshold="surge_dags"}
    values: 10x2
  promql_expr_test:
  - expr: ALERTS{alertname="AirflowDeadlineMissed", alertstate="firing"}
    eval_time: 5s
    exp_samples:
    - labels: ALERTS{alertname="AirflowDeadlineMissed",alertstate="firing",deployment="prod",dag_id="pay",impact="critical",severity="critical"}
      value: 1
  - expr: ALERTS{alertname="AirflowDeadlineMissed", alertstate="firing"}
    eval_time: 10s
    exp_samples: []
- name: AirflowDeadlineMissed holds while the bridge is down
  interval: 5s
  input_series:
  - series: airflow_deadline_missed_timestamp_seconds{deployment="prod", dag_id="pay", impact="critical", kind="sla", task_id="load"}
    values: 1800000000x1 stale
  - series: airvane_threshold{threshold="surge_dags"}
    values: 10x1 stale
  promql_expr_test:
  - expr: ALERTS{alertname="AirflowDeadlineMissed", alertstate="firing"}
    eval_time: 10s
    exp_samples:
    - labels: ALERTS{alertname="AirflowDeadlineMissed",alertstate="firing",deployment="prod",dag_id="pay",impact="critical",severity="critical"}
      value: 1
  - expr: ALERTS{alertname="AirflowDeadlineMissed", alertstate="firing"}
    eval_time: 25s
    exp_samples:
    - labels: ALERTS{alertname="AirflowDeadlineMissed",alertstate="firing",deployment="prod",dag_id="pay",impact="critical",severity="critical"}
      value: 1
- name: AirflowDeadlineMissed holds for half an hour after a loss of values
  interval: 5s
  input_series:
  - series: airflow_deadline_missed_timestamp_seconds{deployment="prod", dag_id="pay", impact="critical", kind="sla", task_id="load"}
    values: 1800000000x1 stale
  - series: airvane_state_lost_seconds{part="values"}
    values: _x2 1 1800 1800
  - series: airvane_threshold{threshold="surge_dags"}
    values: 10x3
  promql_expr_test:
  - expr: ALERTS{alertname="AirflowDeadlineMissed", alertstate="firing"}
    eval_time: 10s
    exp_samples:
    - labels: ALERTS{alertname="AirflowDeadlineMissed",alertstate="firing",deployment="prod",dag_id="pay",impact="critical",severity="critical"}
      value: 1
  - expr: ALERTS{alertname="AirflowDeadlineMissed", alertstate="firing"}
    eval_time: 15s
    exp_samples: []
- name: AirflowDeadlineMissed stays quiet during AirflowDatabaseDown
  interval: 5s
  input_series:
  - series: airflow_deadline_missed_timestamp_seconds{deployment="prod", dag_id="pay", impact="critical", kind="sla", task_id="load"}
    values: 1800000000x1
  - series: ALERTS{alertname="AirflowDatabaseDown",alertstate="firing",severity="critical",deployment="prod",dag_id="pay"}
    values: 1x2
  - series: airvane_threshold{threshold="surge_dags"}
    values: 10x1
  promql_expr_test:
  - expr: count_over_time(ALERTS{alertname="AirflowDeadlineMissed", alertstate="firing"}[1d])
    eval_time: 5s
    exp_samples: []
- name: AirflowDeadlineMissed stays quiet during AirflowSchedulerDown
  interval: 5s
  input_series:
  - series: airflow_deadline_missed_timestamp_seconds{deployment="prod", dag_id="pay", impact="critical", kind="sla", task_id="load"}
    values: 1800000000x1
  - series: ALERTS{alertname="AirflowSchedulerDown",alertstate="firing",severity="critical",deployment="prod",dag_id="pay"}
    values: 1x2
  - series: airvane_threshold{threshold="surge_dags"}
    values: 10x1
  promql_expr_test:
  - expr: count_over_time(ALERTS{alertname="AirflowDeadlineMissed", alertstate="firing"}[1d])
    eval_time: 5s
    exp_samples: []
- name: AirflowDeadlineMissed fires when a restart of Prometheus leaves its record with other details
  interval: 5s
  input_series:
  - series: airflow_deadline_missed_timestamp_seconds{deployment="prod", dag_id="pay", impact="critical", kind="sla", task_id="load"}
    values: 1800000000x1
  - series: airvane:airflow_deadline_missed:condition{deployment="prod",dag_id="pay",impact="critical",kind="before"}
    values: '1'
  - series: airvane_threshold{threshold="surge_dags"}
    values: 10x1
  promql_expr_test:
  - expr: ALERTS{alertname="AirflowDeadlineMissed", alertstate="firing"}
    eval_time: 5s
    exp_samples:
    - labels: ALERTS{alertname="AirflowDeadlineMissed",alertstate="firing",deployment="prod",dag_id="pay",impact="critical",severity="critical"}
      value: 1
- name: AirflowDagRunSlow fires for 25 minutes against a usual 10
  interval: 5s
  input_series:
  - series: airflow_dag_run_slow_seconds{deployment="prod", dag_id="pay", impact="critical"}
    values: 900x1
  - series: airvane_threshold{threshold="surge_dags"}
    values: 10x1
  promql_expr_test:
  - expr: ALERTS{alertname="AirflowDagRunSlow", alertstate="firing"}
    eval_time: 5s
    exp_samples:
    - labels: ALERTS{alertname="AirflowDagRunSlow",alertstate="firing",deployment="prod",dag_id="pay",impact="critical",severity="warning"}
      value: 1
  alert_rule_test:
  - eval_time: 5s
    alertname: AirflowDagRunSlow
    exp_alerts:
    - exp_labels:
        deployment: prod
        dag_id: pay
        impact: critical
        severity: warning
      exp_annotations:
        summary: DAG run slow
        description: The latest run of pay took 15m 0s longer than it usually does.
        run_id: ''
        run_url: ''
        dashboard_url: http://localhost:9103/d/airvane-dag?var-deployment=prod&var-dag=pay
        runbook_url: http://localhost:9103/runbooks/AirflowDagRunSlow
        silence_url: http://localhost:9093/#/silences/new?filter=%7Balertname%3D%22AirflowDagRunSlow%22%2Cdeployment%3D%22prod%22%2Cdag_id%3D%22pay%22%7D
- name: AirflowDagRunSlow fires while the run is still going
  interval: 5s
  input_series:
  - series: airflow_dag_run_slow_seconds{deployment="prod", dag_id="pay", impact="critical", running="true", run_id="r1"}
    values: 900x1
  - series: airvane_threshold{threshold="surge_dags"}
    values: 10x1
  promql_expr_test:
  - expr: ALERTS{alertname="AirflowDagRunSlow", alertstate="firing"}
    eval_time: 5s
    exp_samples:
    - labels: ALERTS{alertname="AirflowDagRunSlow",alertstate="firing",deployment="prod",dag_id="pay",impact="critical",severity="warning"}
      value: 1
  alert_rule_test:
  - eval_time: 5s
    alertname: AirflowDagRunSlow
    exp_alerts:
    - exp_labels:
        deployment: prod
        dag_id: pay
        impact: critical
        severity: warning
      exp_annotations:
        summary: DAG run slow
        description: A run of pay is still going, and has taken 15m 0s longer than it usually does.
        run_id: r1
        run_url: ''
        dashboard_url: http://localhost:9103/d/airvane-dag?var-deployment=prod&var-dag=pay
        runbook_url: http://localhost:9103/runbooks/AirflowDagRunSlow
        silence_url: http://localhost:9093/#/silences/new?filter=%7Balertname%3D%22AirflowDagRunSlow%22%2Cdeployment%3D%22prod%22%2Cdag_id%3D%22pay%22%7D
- name: AirflowDagRunSlow stays quiet for a run that is only longer than usual
  interval: 5s
  input_series:
  - series: airflow_dag_overrun_ratio{deployment="prod", dag_id="long", impact="normal"}
    values: 1.6x2
  - series: airflow_dag_overrun_seconds{deployment="prod", dag_id="long", impact="normal"}
    values: 2160x2
  - series: airvane_threshold{threshold="surge_dags"}
    values: 10x2
  promql_expr_test:
  - expr: count_over_time(ALERTS{alertname="AirflowDagRunSlow", alertstate="firing"}[1d])
    eval_time: 10s
    exp_samples: []
- name: AirflowDagRunSlow stays quiet for a DAG with no history
  interval: 5s
  input_series:
  - series: airflow_dag_last_run_duration_seconds{deployment="prod", dag_id="new", state="success"}
    values: 9000x2
  - series: airvane_threshold{threshold="surge_dags"}
    values: 10x2
  promql_expr_test:
  - expr: count_over_time(ALERTS{alertname="AirflowDagRunSlow", alertstate="firing"}[1d])
    eval_time: 10s
    exp_samples: []
- name: AirflowDagRunSlow resolves at the next run of usual length
  interval: 5s
  input_series:
  - series: airflow_dag_run_slow_seconds{deployment="prod", dag_id="pay", impact="critical"}
    values: 900x1 stale
  - series: airvane_threshold{threshold="surge_dags"}
    values: 10x2
  promql_expr_test:
  - expr: ALERTS{alertname="AirflowDagRunSlow", alertstate="firing"}
    eval_time: 5s
    exp_samples:
    - labels: ALERTS{alertname="AirflowDagRunSlow",alertstate="firing",deployment="prod",dag_id="pay",impact="critical",severity="warning"}
      value: 1
  - expr: ALERTS{alertname="AirflowDagRunSlow", alertstate="firing"}
    eval_time: 10s
    exp_samples: []
- name: AirflowDagRunSlow holds while the bridge is down
  interval: 5s
  input_series:
  - series: airflow_dag_run_slow_seconds{deployment="prod", dag_id="pay", impact="critical"}
    values: 900x1 stale
  - series: airvane_threshold{threshold="surge_dags"}
    values: 10x1 stale
  promql_expr_test:
  - expr: ALERTS{alertname="AirflowDagRunSlow", alertstate="firing"}
    eval_time: 10s
    exp_samples:
    - labels: ALERTS{alertname="AirflowDagRunSlow",alertstate="firing",deployment="prod",dag_id="pay",impact="critical",severity="warning"}
      value: 1
  - expr: ALERTS{alertname="AirflowDagRunSlow", alertstate="firing"}
    eval_time: 25s
    exp_samples:
    - labels: ALERTS{alertname="AirflowDagRunSlow",alertstate="firing",deployment="prod",dag_id="pay",impact="critical",severity="warning"}
      value: 1
- name: AirflowDagRunSlow holds for half an hour after a loss of values
  interval: 5s
  input_series:
  - series: airflow_dag_run_slow_seconds{deployment="prod", dag_id="pay", impact="critical"}
    values: 900x1 stale
  - series: airvane_state_lost_seconds{part="values"}
    values: _x2 1 1800 1800
  - series: airvane_threshold{threshold="surge_dags"}
    values: 10x3
  promql_expr_test:
  - expr: ALERTS{alertname="AirflowDagRunSlow", alertstate="firing"}
    eval_time: 10s
    exp_samples:
    - labels: ALERTS{alertname="AirflowDagRunSlow",alertstate="firing",deployment="prod",dag_id="pay",impact="critical",severity="warning"}
      value: 1
  - expr: ALERTS{alertname="AirflowDagRunSlow", alertstate="firing"}
    eval_time: 15s
    exp_samples: []
- name: AirflowDagRunSlow stays quiet during AirflowDatabaseDown
  interval: 5s
  input_series:
  - series: airflow_dag_run_slow_seconds{deployment="prod", dag_id="pay", impact="critical"}
    values: 900x1
  - series: ALERTS{alertname="AirflowDatabaseDown",alertstate="firing",severity="critical",deployment="prod",dag_id="pay"}
    values: 1x2
  - series: airvane_threshold{threshold="surge_dags"}
    values: 10x1
  promql_expr_test:
  - expr: count_over_time(ALERTS{alertname="AirflowDagRunSlow", alertstate="firing"}[1d])
    eval_time: 5s
    exp_samples: []
- name: AirflowDagRunSlow stays quiet during AirflowSchedulerDown
  interval: 5s
  input_series:
  - series: airflow_dag_run_slow_seconds{deployment="prod", dag_id="pay", impact="critical"}
    values: 900x1
  - series: ALERTS{alertname="AirflowSchedulerDown",alertstate="firing",severity="critical",deployment="prod",dag_id="pay"}
    values: 1x2
  - series: airvane_threshold{threshold="surge_dags"}
    values: 10x1
  promql_expr_test:
  - expr: count_over_time(ALERTS{alertname="AirflowDagRunSlow", alertstate="firing"}[1d])
    eval_time: 5s
    exp_samples: []
- name: AirflowDagRunSlow stays quiet during AirflowApiDown
  interval: 5s
  input_series:
  - series: airflow_dag_run_slow_seconds{deployment="prod", dag_id="pay", impact="critical"}
    values: 900x1
  - series: ALERTS{alertname="AirflowApiDown",alertstate="firing",severity="critical",deployment="prod",dag_id="pay"}
    values: 1x2
  - series: airvane_threshold{threshold="surge_dags"}
    values: 10x1
  promql_expr_test:
  - expr: count_over_time(ALERTS{alertname="AirflowDagRunSlow", alertstate="firing"}[1d])
    eval_time: 5s
    exp_samples: []
- name: AirflowDagRunSlow stays quiet during AirflowTriggererDown
  interval: 5s
  input_series:
  - series: airflow_dag_run_slow_seconds{deployment="prod", dag_id="pay", impact="critical"}
    values: 900x1
  - series: ALERTS{alertname="AirflowTriggererDown",alertstate="firing",severity="critical",deployment="prod",dag_id="pay"}
    values: 1x2
  - series: airvane_threshold{threshold="surge_dags"}
    values: 10x1
  promql_expr_test:
  - expr: count_over_time(ALERTS{alertname="AirflowDagRunSlow", alertstate="firing"}[1d])
    eval_time: 5s
    exp_samples: []
- name: AirflowDagRunSlow stays quiet during AirflowTasksStuckQueued
  interval: 5s
  input_series:
  - series: airflow_dag_run_slow_seconds{deployment="prod", dag_id="pay", impact="critical"}
    values: 900x1
  - series: ALERTS{alertname="AirflowTasksStuckQueued",alertstate="firing",severity="critical",deployment="prod",dag_id="pay"}
    values: 1x2
  - series: airvane_threshold{threshold="surge_dags"}
    values: 10x1
  promql_expr_test:
  - expr: count_over_time(ALERTS{alertname="AirflowDagRunSlow", alertstate="firing"}[1d])
    eval_time: 5s
    exp_samples: []
- name: AirflowDagRunSlow stays quiet during AirflowExecutorFailing
  interval: 5s
  input_series:
  - series: airflow_dag_run_slow_seconds{deployment="prod", dag_id="pay", impact="critical"}
    values: 900x1
  - series: ALERTS{alertname="AirflowExecutorFailing",alertstate="firing",severity="critical",deployment="prod",dag_id="pay"}
    values: 1x2
  - series: airvane_threshold{threshold="surge_dags"}
    values: 10x1
  promql_expr_test:
  - expr: count_over_time(ALERTS{alertname="AirflowDagRunSlow", alertstate="firing"}[1d])
    eval_time: 5s
    exp_samples: []
- name: AirflowDagRunSlow stays quiet during AirflowExecutorFull
  interval: 5s
  input_series:
  - series: airflow_dag_run_slow_seconds{deployment="prod", dag_id="pay", impact="critical"}
    values: 900x1
  - series: ALERTS{alertname="AirflowExecutorFull",alertstate="firing",severity="critical",deployment="prod",dag_id="pay"}
    values: 1x2
  - series: airvane_threshold{threshold="surge_dags"}
    values: 10x1
  promql_expr_test:
  - expr: count_over_time(ALERTS{alertname="AirflowDagRunSlow", alertstate="firing"}[1d])
    eval_time: 5s
    exp_samples: []
- name: AirflowDagRunSlow stays quiet during AirflowSchedulerSlow
  interval: 5s
  input_series:
  - series: airflow_dag_run_slow_seconds{deployment="prod", dag_id="pay", impact="critical"}
    values: 900x1
  - series: ALERTS{alertname="AirflowSchedulerSlow",alertstate="firing",severity="critical",deployment="prod",dag_id="pay"}
    values: 1x2
  - series: airvane_threshold{threshold="surge_dags"}
    values: 10x1
  promql_expr_test:
  - expr: count_over_time(ALERTS{alertname="AirflowDagRunSlow", alertstate="firing"}[1d])
    eval_time: 5s
    exp_samples: []
- name: AirflowDagRunSlow fires when a restart of Prometheus leaves its record with other details
  interval: 5s
  input_series:
  - series: airflow_dag_run_slow_seconds{deployment="prod", dag_id="pay", impact="critical"}
    values: 900x1
  - series: airvane:airflow_dag_run_slow:condition{deployment="prod",dag_id="pay",impact="critical",running="before"}
    values: '1'
  - series: airvane_threshold{threshold="surge_dags"}
    values: 10x1
  promql_expr_test:
  - expr: ALERTS{alertname="AirflowDagRunSlow", alertstate="firing"}
    eval_time: 5s
    exp_samples:
    - labels: ALERTS{alertname="AirflowDagRunSlow",alertstate="firing",deployment="prod",dag_id="pay",impact="critical",severity="warning"}
      value: 1
