# Generated from alert_rules/source/parsing.yml by `python -m alert_rules.generate`.
rule_files:
- ../parsing.yml
evaluation_interval: 5s
group_eval_order:
- airvane-parsing
tests:
- name: AirflowDagsVanished fires two minutes after many have gone
  interval: 5s
  input_series:
  - series: airflow_dags_vanished{deployment="prod"}
    values: 120 120 120
  - series: airflow_dags_vanished_seconds{deployment="prod"}
    values: 115 120 120
  - series: airvane_threshold{threshold="flapping_window"}
    values: 3600x2
  - series: airvane_threshold{threshold="vanished_for"}
    values: 120x2
  promql_expr_test:
  - expr: count_over_time(ALERTS{alertname="AirflowDagsVanished", alertstate="firing"}[1d])
    eval_time: 0s
    exp_samples: []
  - expr: ALERTS{alertname="AirflowDagsVanished", alertstate="firing"}
    eval_time: 10s
    exp_samples:
    - labels: ALERTS{alertname="AirflowDagsVanished",alertstate="firing",deployment="prod",severity="critical"}
      value: 1
  alert_rule_test:
  - eval_time: 10s
    alertname: AirflowDagsVanished
    exp_alerts:
    - exp_labels:
        deployment: prod
        severity: critical
      exp_annotations:
        summary: DAGs have vanished
        description: 120 DAGs that Airflow had are gone, and none of them is being scheduled.
        ended: The DAGs are back, or they have been gone for a day and are no longer expected.
        dashboard_url: http://localhost:9103/d/airvane-scheduler?var-deployment=prod
        runbook_url: http://localhost:9103/runbooks/AirflowDagsVanished
        silence_url: http://localhost:9103/incidents/latest?alertname=AirflowDagsVanished&deployment=prod
- name: AirflowDagsVanished stays quiet for a sync that empties the folder for a moment
  interval: 5s
  input_series:
  - series: airflow_dags_vanished{deployment="prod"}
    values: 120x1 stale
  - series: airflow_dags_vanished_seconds{deployment="prod"}
    values: 55 60 stale
  - series: airvane_threshold{threshold="flapping_window"}
    values: 3600x2
  - series: airvane_threshold{threshold="vanished_for"}
    values: 120x2
  promql_expr_test:
  - expr: count_over_time(ALERTS{alertname="AirflowDagsVanished", alertstate="firing"}[1d])
    eval_time: 10s
    exp_samples: []
- name: AirflowDagsVanished resolves when they are back, or after a day
  interval: 5s
  input_series:
  - series: airflow_dags_vanished{deployment="prod"}
    values: 120 120 120 stale
  - series: airflow_dags_vanished_seconds{deployment="prod"}
    values: 115 120 120 stale
  - series: airvane_threshold{threshold="flapping_window"}
    values: 3600x3
  - series: airvane_threshold{threshold="vanished_for"}
    values: 120x3
  promql_expr_test:
  - expr: ALERTS{alertname="AirflowDagsVanished", alertstate="firing"}
    eval_time: 10s
    exp_samples:
    - labels: ALERTS{alertname="AirflowDagsVanished",alertstate="firing",deployment="prod",severity="critical"}
      value: 1
  - expr: ALERTS{alertname="AirflowDagsVanished", alertstate="firing"}
    eval_time: 15s
    exp_samples: []
- name: AirflowDagsVanished holds while the bridge is down
  interval: 5s
  input_series:
  - series: airflow_dags_vanished{deployment="prod"}
    values: 120 120 120 stale
  - series: airflow_dags_vanished_seconds{deployment="prod"}
    values: 115 120 120 stale
  - series: airvane_threshold{threshold="flapping_window"}
    values: 3600x2 stale
  - series: airvane_threshold{threshold="vanished_for"}
    values: 120x2 stale
  promql_expr_test:
  - expr: ALERTS{alertname="AirflowDagsVanished", alertstate="firing"}
    eval_time: 15s
    exp_samples:
    - labels: ALERTS{alertname="AirflowDagsVanished",alertstate="firing",deployment="prod",severity="critical"}
      value: 1
  - expr: ALERTS{alertname="AirflowDagsVanished", alertstate="firing"}
    eval_time: 375s
    exp_samples:
    - labels: ALERTS{alertname="AirflowDagsVanished",alertstate="firing",deployment="prod",severity="critical"}
      value: 1
- name: AirflowDagsVanished holds for half an hour after a loss of values
  interval: 5s
  input_series:
  - series: airflow_dags_vanished{deployment="prod"}
    values: 120 120 120 stale
  - series: airflow_dags_vanished_seconds{deployment="prod"}
    values: 115 120 120 stale
  - series: airvane_state_lost_seconds{part="values"}
    values: _x3 1 1800 1800
  - series: airvane_threshold{threshold="flapping_window"}
    values: 3600x4
  - series: airvane_threshold{threshold="vanished_for"}
    values: 120x4
  promql_expr_test:
  - expr: ALERTS{alertname="AirflowDagsVanished", alertstate="firing"}
    eval_time: 15s
    exp_samples:
    - labels: ALERTS{alertname="AirflowDagsVanished",alertstate="firing",deployment="prod",severity="critical"}
      value: 1
  - expr: ALERTS{alertname="AirflowDagsVanished", alertstate="firing"}
    eval_time: 20s
    exp_samples: []
- name: AirflowDagsVanished stays quiet during AirflowDatabaseDown
  interval: 5s
  input_series:
  - series: airflow_dags_vanished{deployment="prod"}
    values: 120 120 120
  - series: airflow_dags_vanished_seconds{deployment="prod"}
    values: 115 120 120
  - series: airvane:cause{alertname="AirflowDatabaseDown",deployment="prod"}
    values: 1x3
  - series: airvane_threshold{threshold="flapping_window"}
    values: 3600x2
  - series: airvane_threshold{threshold="vanished_for"}
    values: 120x2
  promql_expr_test:
  - expr: count_over_time(ALERTS{alertname="AirflowDagsVanished", alertstate="firing"}[1d])
    eval_time: 10s
    exp_samples: []
- name: AirflowDagsVanished stays quiet during AirvaneNoTelemetry
  interval: 5s
  input_series:
  - series: airflow_dags_vanished{deployment="prod"}
    values: 120 120 120
  - series: airflow_dags_vanished_seconds{deployment="prod"}
    values: 115 120 120
  - series: airvane:cause{alertname="AirvaneNoTelemetry",deployment="prod"}
    values: 1x3
  - series: airvane_threshold{threshold="flapping_window"}
    values: 3600x2
  - series: airvane_threshold{threshold="vanished_for"}
    values: 120x2
  promql_expr_test:
  - expr: count_over_time(ALERTS{alertname="AirflowDagsVanished", alertstate="firing"}[1d])
    eval_time: 10s
    exp_samples: []
- name: AirflowDagsVanished resolves at once, but stays open for `flapping_window` after it has come back
  interval: 5s
  input_series:
  - series: airflow_dags_vanished{deployment="prod"}
    values: 120 120 120 stale 120 120 120 stale
  - series: airflow_dags_vanished_seconds{deployment="prod"}
    values: 115 120 120 stale 115 120 120 stale
  - series: airvane_threshold{threshold="flapping_window"}
    values: 30x13
  - series: airvane_threshold{threshold="vanished_for"}
    values: 120x13
  promql_expr_test:
  - expr: ALERTS{alertname="AirflowDagsVanished", alertstate="firing"}
    eval_time: 10s
    exp_samples:
    - labels: ALERTS{alertname="AirflowDagsVanished",alertstate="firing",deployment="prod",severity="critical"}
      value: 1
  - expr: ALERTS{alertname="AirflowDagsVanished", alertstate="firing"}
    eval_time: 15s
    exp_samples: []
  - expr: ALERTS{alertname="AirflowDagsVanished", alertstate="firing"}
    eval_time: 30s
    exp_samples:
    - labels: ALERTS{alertname="AirflowDagsVanished",alertstate="firing",deployment="prod",severity="critical"}
      value: 1
  - expr: ALERTS{alertname="AirflowDagsVanished", alertstate="firing"}
    eval_time: 35s
    exp_samples:
    - labels: ALERTS{alertname="AirflowDagsVanished",alertstate="firing",deployment="prod",severity="critical"}
      value: 1
  - expr: ALERTS{alertname="AirflowDagsVanished", alertstate="firing"}
    eval_time: 60s
    exp_samples:
    - labels: ALERTS{alertname="AirflowDagsVanished",alertstate="firing",deployment="prod",severity="critical"}
      value: 1
  - expr: ALERTS{alertname="AirflowDagsVanished", alertstate="firing"}
    eval_time: 65s
    exp_samples: []
  alert_rule_test:
  - eval_time: 60s
    alertname: AirflowDagsVanished
    exp_alerts:
    - exp_labels:
        deployment: prod
        severity: critical
      exp_annotations:
        summary: DAGs have vanished
        description: It has cleared, but it is flapping. Unless it comes back, it stays open until 1970-01-01 00:01 UTC.
        ended: The DAGs are back, or they have been gone for a day and are no longer expected.
        dashboard_url: http://localhost:9103/d/airvane-scheduler?var-deployment=prod
        runbook_url: http://localhost:9103/runbooks/AirflowDagsVanished
        silence_url: http://localhost:9103/incidents/latest?alertname=AirflowDagsVanished&deployment=prod
- name: AirflowDagImportErrors fires after a minute
  interval: 5s
  input_series:
  - series: airflow_dag_files_broken{deployment="prod"}
    values: 2 2 2
  - series: airflow_dag_import_failing_seconds{deployment="prod"}
    values: 55 60 60
  - series: airvane_threshold{threshold="flapping_window"}
    values: 3600x2
  - series: airvane_threshold{threshold="import_errors_for"}
    values: 60x2
  promql_expr_test:
  - expr: count_over_time(ALERTS{alertname="AirflowDagImportErrors", alertstate="firing"}[1d])
    eval_time: 0s
    exp_samples: []
  - expr: ALERTS{alertname="AirflowDagImportErrors", alertstate="firing"}
    eval_time: 10s
    exp_samples:
    - labels: ALERTS{alertname="AirflowDagImportErrors",alertstate="firing",deployment="prod",severity="warning"}
      value: 1
  alert_rule_test:
  - eval_time: 10s
    alertname: AirflowDagImportErrors
    exp_alerts:
    - exp_labels:
        deployment: prod
        severity: warning
      exp_annotations:
        summary: DAG import errors
        description: 2 DAG files fail to import, so their DAGs are not being scheduled.
        file: ''
        error: ''
        ended: As many files import again.
        dashboard_url: http://localhost:9103/d/airvane-scheduler?var-deployment=prod
        runbook_url: http://localhost:9103/runbooks/AirflowDagImportErrors
        silence_url: http://localhost:9103/incidents/latest?alertname=AirflowDagImportErrors&deployment=prod&beyond=
- name: AirflowDagImportErrors fires with the file and its error from the API
  interval: 5s
  input_series:
  - series: airflow_dag_files_broken{deployment="prod"}
    values: 1 1 1
  - series: airflow_dag_import_failing_seconds{deployment="prod"}
    values: 60 60 60
  - series: airflow_dag_import_error_info{deployment="prod", file="team/flow.py", error="SyntaxError"}
    values: 1 1 1
  - series: airvane_threshold{threshold="flapping_window"}
    values: 3600x1
  - series: airvane_threshold{threshold="import_errors_for"}
    values: 60x1
  promql_expr_test:
  - expr: ALERTS{alertname="AirflowDagImportErrors", alertstate="firing"}
    eval_time: 5s
    exp_samples:
    - labels: ALERTS{alertname="AirflowDagImportErrors",alertstate="firing",deployment="prod",severity="warning"}
      value: 1
  alert_rule_test:
  - eval_time: 5s
    alertname: AirflowDagImportErrors
    exp_alerts:
    - exp_labels:
        deployment: prod
        severity: warning
      exp_annotations:
        summary: DAG import errors
        description: A DAG file fails to import, so its DAGs are not being scheduled.
        file: team/flow.py
        error: SyntaxError
        ended: As many files import again.
        dashboard_url: http://localhost:9103/d/airvane-scheduler?var-deployment=prod
        runbook_url: http://localhost:9103/runbooks/AirflowDagImportErrors
        silence_url: http://localhost:9103/incidents/latest?alertname=AirflowDagImportErrors&deployment=prod&beyond=
- name: AirflowDagImportErrors fires again for a file that breaks later
  interval: 5s
  input_series:
  - series: airflow_dag_files_broken{deployment="prod"}
    values: 3 3 3
  - series: airflow_dag_import_failing_seconds{deployment="prod", beyond="2", file="new.py", error="KeyError"}
    values: 60 60 60
  - series: airflow_dag_import_error_info{deployment="prod", file="old.py", error="SyntaxError"}
    values: 1 1 1
  - series: airvane_threshold{threshold="flapping_window"}
    values: 3600x1
  - series: airvane_threshold{threshold="import_errors_for"}
    values: 60x1
  promql_expr_test:
  - expr: ALERTS{alertname="AirflowDagImportErrors", alertstate="firing"}
    eval_time: 5s
    exp_samples:
    - labels: ALERTS{alertname="AirflowDagImportErrors",alertstate="firing",deployment="prod",severity="warning",beyond="2"}
      value: 1
  alert_rule_test:
  - eval_time: 5s
    alertname: AirflowDagImportErrors
    exp_alerts:
    - exp_labels:
        deployment: prod
        severity: warning
        beyond: '2'
      exp_annotations:
        summary: DAG import errors
        description: 3 DAG files fail to import, so their DAGs are not being scheduled. Until lately it was 2.
        file: new.py
        error: KeyError
        ended: As many files import again.
        dashboard_url: http://localhost:9103/d/airvane-scheduler?var-deployment=prod
        runbook_url: http://localhost:9103/runbooks/AirflowDagImportErrors
        silence_url: http://localhost:9103/incidents/latest?alertname=AirflowDagImportErrors&deployment=prod&beyond=2
- name: AirflowDagImportErrors stays quiet for a file that was read while half written
  interval: 5s
  input_series:
  - series: airflow_dag_files_broken{deployment="prod"}
    values: 1x2 stale
  - series: airflow_dag_import_failing_seconds{deployment="prod"}
    values: 30x2 stale
  - series: airvane_threshold{threshold="flapping_window"}
    values: 3600x3
  - series: airvane_threshold{threshold="import_errors_for"}
    values: 60x3
  promql_expr_test:
  - expr: count_over_time(ALERTS{alertname="AirflowDagImportErrors", alertstate="firing"}[1d])
    eval_time: 15s
    exp_samples: []
- name: AirflowDagImportErrors resolves a minute after as many files import again
  interval: 5s
  input_series:
  - series: airflow_dag_files_broken{deployment="prod"}
    values: 2 2 2 stale
  - series: airflow_dag_import_failing_seconds{deployment="prod"}
    values: 55 60 60 stale
  - series: airvane_threshold{threshold="flapping_window"}
    values: 3600x3
  - series: airvane_threshold{threshold="import_errors_for"}
    values: 60x3
  promql_expr_test:
  - expr: ALERTS{alertname="AirflowDagImportErrors", alertstate="firing"}
    eval_time: 10s
    exp_samples:
    - labels: ALERTS{alertname="AirflowDagImportErrors",alertstate="firing",deployment="prod",severity="warning"}
      value: 1
  - expr: ALERTS{alertname="AirflowDagImportErrors", alertstate="firing"}
    eval_time: 15s
    exp_samples: []
- name: AirflowDagImportErrors holds while the bridge is down
  interval: 5s
  input_series:
  - series: airflow_dag_files_broken{deployment="prod"}
    values: 2 2 2 stale
  - series: airflow_dag_import_failing_seconds{deployment="prod"}
    values: 55 60 60 stale
  - series: airvane_threshold{threshold="flapping_window"}
    values: 3600x2 stale
  - series: airvane_threshold{threshold="import_errors_for"}
    values: 60x2 stale
  promql_expr_test:
  - expr: ALERTS{alertname="AirflowDagImportErrors", alertstate="firing"}
    eval_time: 15s
    exp_samples:
    - labels: ALERTS{alertname="AirflowDagImportErrors",alertstate="firing",deployment="prod",severity="warning"}
      value: 1
  - expr: ALERTS{alertname="AirflowDagImportErrors", alertstate="firing"}
    eval_time: 30s
    exp_samples:
    - labels: ALERTS{alertname="AirflowDagImportErrors",alertstate="firing",deployment="prod",severity="warning"}
      value: 1
- name: AirflowDagImportErrors holds for half an hour after a loss of values
  interval: 5s
  input_series:
  - series: airflow_dag_files_broken{deployment="prod"}
    values: 2 2 2 stale
  - series: airflow_dag_import_failing_seconds{deployment="prod"}
    values: 55 60 60 stale
  - series: airvane_state_lost_seconds{part="values"}
    values: _x3 1 1800 1800
  - series: airvane_threshold{threshold="flapping_window"}
    values: 3600x4
  - series: airvane_threshold{threshold="import_errors_for"}
    values: 60x4
  promql_expr_test:
  - expr: ALERTS{alertname="AirflowDagImportErrors", alertstate="firing"}
    eval_time: 15s
    exp_samples:
    - labels: ALERTS{alertname="AirflowDagImportErrors",alertstate="firing",deployment="prod",severity="warning"}
      value: 1
  - expr: ALERTS{alertname="AirflowDagImportErrors", alertstate="firing"}
    eval_time: 20s
    exp_samples: []
- name: AirflowDagImportErrors stays quiet during AirflowDatabaseDown
  interval: 5s
  input_series:
  - series: airflow_dag_files_broken{deployment="prod"}
    values: 2 2 2
  - series: airflow_dag_import_failing_seconds{deployment="prod"}
    values: 55 60 60
  - series: airvane:cause{alertname="AirflowDatabaseDown",deployment="prod"}
    values: 1x3
  - series: airvane_threshold{threshold="flapping_window"}
    values: 3600x2
  - series: airvane_threshold{threshold="import_errors_for"}
    values: 60x2
  promql_expr_test:
  - expr: count_over_time(ALERTS{alertname="AirflowDagImportErrors", alertstate="firing"}[1d])
    eval_time: 10s
    exp_samples: []
- name: AirflowDagImportErrors stays quiet during AirflowSchedulerDown
  interval: 5s
  input_series:
  - series: airflow_dag_files_broken{deployment="prod"}
    values: 2 2 2
  - series: airflow_dag_import_failing_seconds{deployment="prod"}
    values: 55 60 60
  - series: airvane:cause{alertname="AirflowSchedulerDown",deployment="prod"}
    values: 1x3
  - series: airvane_threshold{threshold="flapping_window"}
    values: 3600x2
  - series: airvane_threshold{threshold="import_errors_for"}
    values: 60x2
  promql_expr_test:
  - expr: count_over_time(ALERTS{alertname="AirflowDagImportErrors", alertstate="firing"}[1d])
    eval_time: 10s
    exp_samples: []
- name: AirflowDagImportErrors stays quiet during AirflowDagProcessorDown
  interval: 5s
  input_series:
  - series: airflow_dag_files_broken{deployment="prod"}
    values: 2 2 2
  - series: airflow_dag_import_failing_seconds{deployment="prod"}
    values: 55 60 60
  - series: airvane:cause{alertname="AirflowDagProcessorDown",deployment="prod"}
    values: 1x3
  - series: airvane_threshold{threshold="flapping_window"}
    values: 3600x2
  - series: airvane_threshold{threshold="import_errors_for"}
    values: 60x2
  promql_expr_test:
  - expr: count_over_time(ALERTS{alertname="AirflowDagImportErrors", alertstate="firing"}[1d])
    eval_time: 10s
    exp_samples: []
- name: AirflowDagImportErrors stays quiet during AirflowDagsVanished
  interval: 5s
  input_series:
  - series: airflow_dag_files_broken{deployment="prod"}
    values: 2 2 2
  - series: airflow_dag_import_failing_seconds{deployment="prod"}
    values: 55 60 60
  - series: airvane:cause{alertname="AirflowDagsVanished",deployment="prod"}
    values: 1x3
  - series: airvane_threshold{threshold="flapping_window"}
    values: 3600x2
  - series: airvane_threshold{threshold="import_errors_for"}
    values: 60x2
  promql_expr_test:
  - expr: count_over_time(ALERTS{alertname="AirflowDagImportErrors", alertstate="firing"}[1d])
    eval_time: 10s
    exp_samples: []
- name: AirflowDagImportErrors fires when a restart of Prometheus leaves its record with other details
  interval: 5s
  input_series:
  - series: airflow_dag_files_broken{deployment="prod"}
    values: 2 2 2
  - series: airflow_dag_import_failing_seconds{deployment="prod"}
    values: 55 60 60
  - series: airvane:airflow_dag_import_errors:condition{deployment="prod",file="before"}
    values: '1'
  - series: airvane_threshold{threshold="flapping_window"}
    values: 3600x2
  - series: airvane_threshold{threshold="import_errors_for"}
    values: 60x2
  promql_expr_test:
  - expr: ALERTS{alertname="AirflowDagImportErrors", alertstate="firing"}
    eval_time: 10s
    exp_samples:
    - labels: ALERTS{alertname="AirflowDagImportErrors",alertstate="firing",deployment="prod",severity="warning"}
      value: 1
- name: AirflowDagImportErrors resolves at once, but stays open for `flapping_window` after it has come back
  interval: 5s
  input_series:
  - series: airflow_dag_files_broken{deployment="prod"}
    values: 2 2 2 stale 2 2 2 stale
  - series: airflow_dag_import_failing_seconds{deployment="prod"}
    values: 55 60 60 stale 55 60 60 stale
  - series: airvane_threshold{threshold="flapping_window"}
    values: 30x13
  - series: airvane_threshold{threshold="import_errors_for"}
    values: 60x13
  promql_expr_test:
  - expr: ALERTS{alertname="AirflowDagImportErrors", alertstate="firing"}
    eval_time: 10s
    exp_samples:
    - labels: ALERTS{alertname="AirflowDagImportErrors",alertstate="firing",deployment="prod",severity="warning"}
      value: 1
  - expr: ALERTS{alertname="AirflowDagImportErrors", alertstate="firing"}
    eval_time: 15s
    exp_samples: []
  - expr: ALERTS{alertname="AirflowDagImportErrors", alertstate="firing"}
    eval_time: 30s
    exp_samples:
    - labels: ALERTS{alertname="AirflowDagImportErrors",alertstate="firing",deployment="prod",severity="warning"}
      value: 1
  - expr: ALERTS{alertname="AirflowDagImportErrors", alertstate="firing"}
    eval_time: 35s
    exp_samples:
    - labels: ALERTS{alertname="AirflowDagImportErrors",alertstate="firing",deployment="prod",severity="warning"}
      value: 1
  - expr: ALERTS{alertname="AirflowDagImportErrors", alertstate="firing"}
    eval_time: 60s
    exp_samples:
    - labels: ALERTS{alertname="AirflowDagImportErrors",alertstate="firing",deployment="prod",severity="warning"}
      value: 1
  - expr: ALERTS{alertname="AirflowDagImportErrors", alertstate="firing"}
    eval_time: 65s
    exp_samples: []
  alert_rule_test:
  - eval_time: 60s
    alertname: AirflowDagImportErrors
    exp_alerts:
    - exp_labels:
        deployment: prod
        severity: warning
      exp_annotations:
        summary: DAG import errors
        description: It has cleared, but it is flapping. Unless it comes back, it stays open until 1970-01-01 00:01 UTC.
        file: ''
        error: ''
        ended: As many files import again.
        dashboard_url: http://localhost:9103/d/airvane-scheduler?var-deployment=prod
        runbook_url: http://localhost:9103/runbooks/AirflowDagImportErrors
        silence_url: http://localhost:9103/incidents/latest?alertname=AirflowDagImportErrors&deployment=prod&beyond=
- name: AirflowDagParsingSlow fires at a time-out
  interval: 5s
  input_series:
  - series: airflow_dag_parsing_slow_seconds{deployment="prod", cause="timeouts"}
    values: _ 1 1
  - series: airvane_threshold{threshold="flapping_window"}
    values: 3600x2
  promql_expr_test:
  - expr: count_over_time(ALERTS{alertname="AirflowDagParsingSlow", alertstate="firing"}[1d])
    eval_time: 0s
    exp_samples: []
  - expr: ALERTS{alertname="AirflowDagParsingSlow", alertstate="firing"}
    eval_time: 10s
    exp_samples:
    - labels: ALERTS{alertname="AirflowDagParsingSlow",alertstate="firing",deployment="prod",severity="warning"}
      value: 1
  alert_rule_test:
  - eval_time: 10s
    alertname: AirflowDagParsingSlow
    exp_alerts:
    - exp_labels:
        deployment: prod
        severity: warning
      exp_annotations:
        summary: DAG parsing slow
        description: The parsing of a DAG file timed out, so changes to DAGs are picked up late or not at all.
        ended: DAG files are parsed in good time again.
        dashboard_url: http://localhost:9103/d/airvane-scheduler?var-deployment=prod
        runbook_url: http://localhost:9103/runbooks/AirflowDagParsingSlow
        silence_url: http://localhost:9103/incidents/latest?alertname=AirflowDagParsingSlow&deployment=prod
- name: AirflowDagParsingSlow stays quiet for a pass of a minute
  interval: 5s
  input_series:
  - series: airflow_dag_parse_pass_seconds{deployment="prod"}
    values: 60x1
  - series: airvane_threshold{threshold="flapping_window"}
    values: 3600x1
  promql_expr_test:
  - expr: count_over_time(ALERTS{alertname="AirflowDagParsingSlow", alertstate="firing"}[1d])
    eval_time: 5s
    exp_samples: []
- name: AirflowDagParsingSlow resolves when passes are quick, with no time-out for `quiet_period`
  interval: 5s
  input_series:
  - series: airflow_dag_parsing_slow_seconds{deployment="prod", cause="timeouts"}
    values: _ 1 1 stale
  - series: airvane_threshold{threshold="flapping_window"}
    values: 3600x3
  promql_expr_test:
  - expr: ALERTS{alertname="AirflowDagParsingSlow", alertstate="firing"}
    eval_time: 10s
    exp_samples:
    - labels: ALERTS{alertname="AirflowDagParsingSlow",alertstate="firing",deployment="prod",severity="warning"}
      value: 1
  - expr: ALERTS{alertname="AirflowDagParsingSlow", alertstate="firing"}
    eval_time: 15s
    exp_samples: []
- name: AirflowDagParsingSlow holds while the bridge is down
  interval: 5s
  input_series:
  - series: airflow_dag_parsing_slow_seconds{deployment="prod", cause="timeouts"}
    values: _ 1 1 stale
  - series: airvane_threshold{threshold="flapping_window"}
    values: 3600x2 stale
  promql_expr_test:
  - expr: ALERTS{alertname="AirflowDagParsingSlow", alertstate="firing"}
    eval_time: 15s
    exp_samples:
    - labels: ALERTS{alertname="AirflowDagParsingSlow",alertstate="firing",deployment="prod",severity="warning"}
      value: 1
  - expr: ALERTS{alertname="AirflowDagParsingSlow", alertstate="firing"}
    eval_time: 30s
    exp_samples:
    - labels: ALERTS{alertname="AirflowDagParsingSlow",alertstate="firing",deployment="prod",severity="warning"}
      value: 1
- name: AirflowDagParsingSlow holds for half an hour after a loss of values
  interval: 5s
  input_series:
  - series: airflow_dag_parsing_slow_seconds{deployment="prod", cause="timeouts"}
    values: _ 1 1 stale
  - series: airvane_state_lost_seconds{part="values"}
    values: _x3 1 1800 1800
  - series: airvane_threshold{threshold="flapping_window"}
    values: 3600x4
  promql_expr_test:
  - expr: ALERTS{alertname="AirflowDagParsingSlow", alertstate="firing"}
    eval_time: 15s
    exp_samples:
    - labels: ALERTS{alertname="AirflowDagParsingSlow",alertstate="firing",deployment="prod",severity="warning"}
      value: 1
  - expr: ALERTS{alertname="AirflowDagParsingSlow", alertstate="firing"}
    eval_time: 20s
    exp_samples: []
- name: AirflowDagParsingSlow stays quiet during AirflowDatabaseDown
  interval: 5s
  input_series:
  - series: airflow_dag_parsing_slow_seconds{deployment="prod", cause="timeouts"}
    values: _ 1 1
  - series: airvane:cause{alertname="AirflowDatabaseDown",deployment="prod"}
    values: 1x3
  - series: airvane_threshold{threshold="flapping_window"}
    values: 3600x2
  promql_expr_test:
  - expr: count_over_time(ALERTS{alertname="AirflowDagParsingSlow", alertstate="firing"}[1d])
    eval_time: 10s
    exp_samples: []
- name: AirflowDagParsingSlow stays quiet during AirflowDagProcessorDown
  interval: 5s
  input_series:
  - series: airflow_dag_parsing_slow_seconds{deployment="prod", cause="timeouts"}
    values: _ 1 1
  - series: airvane:cause{alertname="AirflowDagProcessorDown",deployment="prod"}
    values: 1x3
  - series: airvane_threshold{threshold="flapping_window"}
    values: 3600x2
  promql_expr_test:
  - expr: count_over_time(ALERTS{alertname="AirflowDagParsingSlow", alertstate="firing"}[1d])
    eval_time: 10s
    exp_samples: []
- name: AirflowDagParsingSlow fires when a restart of Prometheus leaves its record with other details
  interval: 5s
  input_series:
  - series: airflow_dag_parsing_slow_seconds{deployment="prod", cause="timeouts"}
    values: _ 1 1
  - series: airvane:airflow_dag_parsing_slow:condition{deployment="prod",cause="before"}
    values: '1'
  - series: airvane_threshold{threshold="flapping_window"}
    values: 3600x2
  promql_expr_test:
  - expr: ALERTS{alertname="AirflowDagParsingSlow", alertstate="firing"}
    eval_time: 10s
    exp_samples:
    - labels: ALERTS{alertname="AirflowDagParsingSlow",alertstate="firing",deployment="prod",severity="warning"}
      value: 1
- name: AirflowDagParsingSlow resolves at once, but stays open for `flapping_window` after it has come back
  interval: 5s
  input_series:
  - series: airflow_dag_parsing_slow_seconds{deployment="prod", cause="timeouts"}
    values: _ 1 1 stale _ 1 1 stale
  - series: airvane_threshold{threshold="flapping_window"}
    values: 30x13
  promql_expr_test:
  - expr: ALERTS{alertname="AirflowDagParsingSlow", alertstate="firing"}
    eval_time: 10s
    exp_samples:
    - labels: ALERTS{alertname="AirflowDagParsingSlow",alertstate="firing",deployment="prod",severity="warning"}
      value: 1
  - expr: ALERTS{alertname="AirflowDagParsingSlow", alertstate="firing"}
    eval_time: 15s
    exp_samples: []
  - expr: ALERTS{alertname="AirflowDagParsingSlow", alertstate="firing"}
    eval_time: 30s
    exp_samples:
    - labels: ALERTS{alertname="AirflowDagParsingSlow",alertstate="firing",deployment="prod",severity="warning"}
      value: 1
  - expr: ALERTS{alertname="AirflowDagParsingSlow", alertstate="firing"}
    eval_time: 35s
    exp_samples:
    - labels: ALERTS{alertname="AirflowDagParsingSlow",alertstate="firing",deployment="prod",severity="warning"}
      value: 1
  - expr: ALERTS{alertname="AirflowDagParsingSlow", alertstate="firing"}
    eval_time: 60s
    exp_samples:
    - labels: ALERTS{alertname="AirflowDagParsingSlow",alertstate="firing",deployment="prod",severity="warning"}
      value: 1
  - expr: ALERTS{alertname="AirflowDagParsingSlow", alertstate="firing"}
    eval_time: 65s
    exp_samples: []
  alert_rule_test:
  - eval_time: 60s
    alertname: AirflowDagParsingSlow
    exp_alerts:
    - exp_labels:
        deployment: prod
        severity: warning
      exp_annotations:
        summary: DAG parsing slow
        description: It has cleared, but it is flapping. Unless it comes back, it stays open until 1970-01-01 00:01 UTC.
        ended: DAG files are parsed in good time again.
        dashboard_url: http://localhost:9103/d/airvane-scheduler?var-deployment=prod
        runbook_url: http://localhost:9103/runbooks/AirflowDagParsingSlow
        silence_url: http://localhost:9103/incidents/latest?alertname=AirflowDagParsingSlow&deployment=prod
