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
    values: 120x1
  - series: airflow_dags_vanished_seconds{deployment="prod"}
    values: 115+5x1
  - series: airvane_threshold{threshold="surge_dags"}
    values: 10x1
  - series: airvane_threshold{threshold="vanished_for"}
    values: 120x1
  promql_expr_test:
  - expr: count_over_time(ALERTS{alertname="AirflowDagsVanished", alertstate="firing"}[1d])
    eval_time: 0s
    exp_samples: []
  - expr: ALERTS{alertname="AirflowDagsVanished", alertstate="firing"}
    eval_time: 5s
    exp_samples:
    - labels: ALERTS{alertname="AirflowDagsVanished",alertstate="firing",deployment="prod",severity="critical"}
      value: 1
  alert_rule_test:
  - eval_time: 5s
    alertname: AirflowDagsVanished
    exp_alerts:
    - exp_labels:
        deployment: prod
        severity: critical
      exp_annotations:
        summary: DAGs have vanished
        description: 120 DAGs that Airflow had are gone, and none of them is being scheduled.
        dashboard_url: http://localhost:9103/d/airvane-scheduler?var-deployment=prod
        runbook_url: http://localhost:9103/runbooks/AirflowDagsVanished
        silence_url: http://localhost:9093/#/silences/new?filter=%7Balertname%3D%22AirflowDagsVanished%22%2Cdeployment%3D%22prod%22%7D
- name: AirflowDagsVanished stays quiet for a sync that empties the folder for a moment
  interval: 5s
  input_series:
  - series: airflow_dags_vanished{deployment="prod"}
    values: 120x1 stale
  - series: airflow_dags_vanished_seconds{deployment="prod"}
    values: 55 60 stale
  - series: airvane_threshold{threshold="surge_dags"}
    values: 10x2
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
    values: 120x1 stale
  - series: airflow_dags_vanished_seconds{deployment="prod"}
    values: 115+5x1 stale
  - series: airvane_threshold{threshold="surge_dags"}
    values: 10x2
  - series: airvane_threshold{threshold="vanished_for"}
    values: 120x2
  promql_expr_test:
  - expr: ALERTS{alertname="AirflowDagsVanished", alertstate="firing"}
    eval_time: 5s
    exp_samples:
    - labels: ALERTS{alertname="AirflowDagsVanished",alertstate="firing",deployment="prod",severity="critical"}
      value: 1
  - expr: ALERTS{alertname="AirflowDagsVanished", alertstate="firing"}
    eval_time: 10s
    exp_samples: []
- name: AirflowDagsVanished holds while the bridge is down
  interval: 5s
  input_series:
  - series: airflow_dags_vanished{deployment="prod"}
    values: 120x1 stale
  - series: airflow_dags_vanished_seconds{deployment="prod"}
    values: 115+5x1 stale
  - series: airvane_threshold{threshold="surge_dags"}
    values: 10x1 stale
  - series: airvane_threshold{threshold="vanished_for"}
    values: 120x1 stale
  promql_expr_test:
  - expr: ALERTS{alertname="AirflowDagsVanished", alertstate="firing"}
    eval_time: 10s
    exp_samples:
    - labels: ALERTS{alertname="AirflowDagsVanished",alertstate="firing",deployment="prod",severity="critical"}
      value: 1
  - expr: ALERTS{alertname="AirflowDagsVanished", alertstate="firing"}
    eval_time: 370s
    exp_samples:
    - labels: ALERTS{alertname="AirflowDagsVanished",alertstate="firing",deployment="prod",severity="critical"}
      value: 1
- name: AirflowDagsVanished holds for half an hour after a loss of values
  interval: 5s
  input_series:
  - series: airflow_dags_vanished{deployment="prod"}
    values: 120x1 stale
  - series: airflow_dags_vanished_seconds{deployment="prod"}
    values: 115+5x1 stale
  - series: airvane_state_lost_seconds{part="values"}
    values: _x2 1 1800 1800
  - series: airvane_threshold{threshold="surge_dags"}
    values: 10x3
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
- name: AirflowDagsVanished stays quiet during AirflowDatabaseDown
  interval: 5s
  input_series:
  - series: airflow_dags_vanished{deployment="prod"}
    values: 120x1
  - series: airflow_dags_vanished_seconds{deployment="prod"}
    values: 115+5x1
  - series: ALERTS{alertname="AirflowDatabaseDown",alertstate="firing",severity="critical",deployment="prod"}
    values: 1x2
  - series: airvane_threshold{threshold="surge_dags"}
    values: 10x1
  - series: airvane_threshold{threshold="vanished_for"}
    values: 120x1
  promql_expr_test:
  - expr: count_over_time(ALERTS{alertname="AirflowDagsVanished", alertstate="firing"}[1d])
    eval_time: 5s
    exp_samples: []
- name: AirflowDagsVanished stays quiet during AirvaneNoTelemetry
  interval: 5s
  input_series:
  - series: airflow_dags_vanished{deployment="prod"}
    values: 120x1
  - series: airflow_dags_vanished_seconds{deployment="prod"}
    values: 115+5x1
  - series: ALERTS{alertname="AirvaneNoTelemetry",alertstate="firing",severity="critical",deployment="prod"}
    values: 1x2
  - series: airvane_threshold{threshold="surge_dags"}
    values: 10x1
  - series: airvane_threshold{threshold="vanished_for"}
    values: 120x1
  promql_expr_test:
  - expr: count_over_time(ALERTS{alertname="AirflowDagsVanished", alertstate="firing"}[1d])
    eval_time: 5s
    exp_samples: []
- name: AirflowDagImportErrors fires after a minute
  interval: 5s
  input_series:
  - series: airflow_dag_files_broken{deployment="prod"}
    values: 2x1
  - series: airflow_dag_import_failing_seconds{deployment="prod"}
    values: 55+5x1
  - series: airvane_threshold{threshold="import_errors_for"}
    values: 60x1
  - series: airvane_threshold{threshold="surge_dags"}
    values: 10x1
  promql_expr_test:
  - expr: count_over_time(ALERTS{alertname="AirflowDagImportErrors", alertstate="firing"}[1d])
    eval_time: 0s
    exp_samples: []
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
        description: 2 DAG files fail to import, so their DAGs are not being scheduled.
        file: ''
        error: ''
        dashboard_url: http://localhost:9103/d/airvane-scheduler?var-deployment=prod
        runbook_url: http://localhost:9103/runbooks/AirflowDagImportErrors
        silence_url: http://localhost:9093/#/silences/new?filter=%7Balertname%3D%22AirflowDagImportErrors%22%2Cdeployment%3D%22prod%22%2Cbeyond%3D%22%22%7D
- name: AirflowDagImportErrors fires with the file and its error from the API
  interval: 5s
  input_series:
  - series: airflow_dag_files_broken{deployment="prod"}
    values: 1x1
  - series: airflow_dag_import_failing_seconds{deployment="prod"}
    values: 60x1
  - series: airflow_dag_import_error_info{deployment="prod", file="team/flow.py", error="SyntaxError"}
    values: 1x1
  - series: airvane_threshold{threshold="import_errors_for"}
    values: 60x0
  - series: airvane_threshold{threshold="surge_dags"}
    values: 10x0
  promql_expr_test:
  - expr: ALERTS{alertname="AirflowDagImportErrors", alertstate="firing"}
    eval_time: 0s
    exp_samples:
    - labels: ALERTS{alertname="AirflowDagImportErrors",alertstate="firing",deployment="prod",severity="warning"}
      value: 1
  alert_rule_test:
  - eval_time: 0s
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
        dashboard_url: http://localhost:9103/d/airvane-scheduler?var-deployment=prod
        runbook_url: http://localhost:9103/runbooks/AirflowDagImportErrors
        silence_url: http://localhost:9093/#/silences/new?filter=%7Balertname%3D%22AirflowDagImportErrors%22%2Cdeployment%3D%22prod%22%2Cbeyond%3D%22%22%7D
- name: AirflowDagImportErrors fires again for a file that breaks later
  interval: 5s
  input_series:
  - series: airflow_dag_files_broken{deployment="prod"}
    values: 3x1
  - series: airflow_dag_import_failing_seconds{deployment="prod", beyond="2", file="new.py", error="KeyError"}
    values: 60x1
  - series: airflow_dag_import_error_info{deployment="prod", file="old.py", error="SyntaxError"}
    values: 1x1
  - series: airvane_threshold{threshold="import_errors_for"}
    values: 60x0
  - series: airvane_threshold{threshold="surge_dags"}
    values: 10x0
  promql_expr_test:
  - expr: ALERTS{alertname="AirflowDagImportErrors", alertstate="firing"}
    eval_time: 0s
    exp_samples:
    - labels: ALERTS{alertname="AirflowDagImportErrors",alertstate="firing",deployment="prod",severity="warning",beyond="2"}
      value: 1
  alert_rule_test:
  - eval_time: 0s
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
        dashboard_url: http://localhost:9103/d/airvane-scheduler?var-deployment=prod
        runbook_url: http://localhost:9103/runbooks/AirflowDagImportErrors
        silence_url: http://localhost:9093/#/silences/new?filter=%7Balertname%3D%22AirflowDagImportErrors%22%2Cdeployment%3D%22prod%22%2Cbeyond%3D%222%22%7D
- name: AirflowDagImportErrors stays quiet for a file that was read while half written
  interval: 5s
  input_series:
  - series: airflow_dag_files_broken{deployment="prod"}
    values: 1x2 stale
  - series: airflow_dag_import_failing_seconds{deployment="prod"}
    values: 30x2 stale
  - series: airvane_threshold{threshold="import_errors_for"}
    values: 60x3
  - series: airvane_threshold{threshold="surge_dags"}
    values: 10x3
  promql_expr_test:
  - expr: count_over_time(ALERTS{alertname="AirflowDagImportErrors", alertstate="firing"}[1d])
    eval_time: 15s
    exp_samples: []
- name: AirflowDagImportErrors resolves a minute after as many files import again
  interval: 5s
  input_series:
  - series: airflow_dag_files_broken{deployment="prod"}
    values: 2x1 stale
  - series: airflow_dag_import_failing_seconds{deployment="prod"}
    values: 55+5x1 stale
  - series: airvane_threshold{threshold="import_errors_for"}
    values: 60x2
  - series: airvane_threshold{threshold="surge_dags"}
    values: 10x2
  promql_expr_test:
  - expr: ALERTS{alertname="AirflowDagImportErrors", alertstate="firing"}
    eval_time: 5s
    exp_samples:
    - labels: ALERTS{alertname="AirflowDagImportErrors",alertstate="firing",deployment="prod",severity="warning"}
      value: 1
  - expr: ALERTS{alertname="AirflowDagImportErrors", alertstate="firing"}
    eval_time: 10s
    exp_samples: []
- name: AirflowDagImportErrors holds while the bridge is down
  interval: 5s
  input_series:
  - series: airflow_dag_files_broken{deployment="prod"}
    values: 2x1 stale
  - series: airflow_dag_import_failing_seconds{deployment="prod"}
    values: 55+5x1 stale
  - series: airvane_threshold{threshold="import_errors_for"}
    values: 60x1 stale
  - series: airvane_threshold{threshold="surge_dags"}
    values: 10x1 stale
  promql_expr_test:
  - expr: ALERTS{alertname="AirflowDagImportErrors", alertstate="firing"}
    eval_time: 10s
    exp_samples:
    - labels: ALERTS{alertname="AirflowDagImportErrors",alertstate="firing",deployment="prod",severity="warning"}
      value: 1
  - expr: ALERTS{alertname="AirflowDagImportErrors", alertstate="firing"}
    eval_time: 25s
    exp_samples:
    - labels: ALERTS{alertname="AirflowDagImportErrors",alertstate="firing",deployment="prod",severity="warning"}
      value: 1
- name: AirflowDagImportErrors holds for half an hour after a loss of values
  interval: 5s
  input_series:
  - series: airflow_dag_files_broken{deployment="prod"}
    values: 2x1 stale
  - series: airflow_dag_import_failing_seconds{deployment="prod"}
    values: 55+5x1 stale
  - series: airvane_state_lost_seconds{part="values"}
    values: _x2 1 1800 1800
  - series: airvane_threshold{threshold="import_errors_for"}
    values: 60x3
  - series: airvane_threshold{threshold="surge_dags"}
    values: 10x3
  promql_expr_test:
  - expr: ALERTS{alertname="AirflowDagImportErrors", alertstate="firing"}
    eval_time: 10s
    exp_samples:
    - labels: ALERTS{alertname="AirflowDagImportErrors",alertstate="firing",deployment="prod",severity="warning"}
      value: 1
  - expr: ALERTS{alertname="AirflowDagImportErrors", alertstate="firing"}
    eval_time: 15s
    exp_samples: []
- name: AirflowDagImportErrors stays quiet during AirflowDatabaseDown
  interval: 5s
  input_series:
  - series: airflow_dag_files_broken{deployment="prod"}
    values: 2x1
  - series: airflow_dag_import_failing_seconds{deployment="prod"}
    values: 55+5x1
  - series: ALERTS{alertname="AirflowDatabaseDown",alertstate="firing",severity="critical",deployment="prod"}
    values: 1x2
  - series: airvane_threshold{threshold="import_errors_for"}
    values: 60x1
  - series: airvane_threshold{threshold="surge_dags"}
    values: 10x1
  promql_expr_test:
  - expr: count_over_time(ALERTS{alertname="AirflowDagImportErrors", alertstate="firing"}[1d])
    eval_time: 5s
    exp_samples: []
- name: AirflowDagImportErrors stays quiet during AirflowDagsVanished
  interval: 5s
  input_series:
  - series: airflow_dag_files_broken{deployment="prod"}
    values: 2x1
  - series: airflow_dag_import_failing_seconds{deployment="prod"}
    values: 55+5x1
  - series: ALERTS{alertname="AirflowDagsVanished",alertstate="firing",severity="critical",deployment="prod"}
    values: 1x2
  - series: airvane_threshold{threshold="import_errors_for"}
    values: 60x1
  - series: airvane_threshold{threshold="surge_dags"}
    values: 10x1
  promql_expr_test:
  - expr: count_over_time(ALERTS{alertname="AirflowDagImportErrors", alertstate="firing"}[1d])
    eval_time: 5s
    exp_samples: []
- name: AirflowDagImportErrors fires when a restart of Prometheus leaves its record with other details
  interval: 5s
  input_series:
  - series: airflow_dag_files_broken{deployment="prod"}
    values: 2x1
  - series: airflow_dag_import_failing_seconds{deployment="prod"}
    values: 55+5x1
  - series: airvane:airflow_dag_import_errors:condition{deployment="prod",file="before"}
    values: '1'
  - series: airvane_threshold{threshold="import_errors_for"}
    values: 60x1
  - series: airvane_threshold{threshold="surge_dags"}
    values: 10x1
  promql_expr_test:
  - expr: ALERTS{alertname="AirflowDagImportErrors", alertstate="firing"}
    eval_time: 5s
    exp_samples:
    - labels: ALERTS{alertname="AirflowDagImportErrors",alertstate="firing",deployment="prod",severity="warning"}
      value: 1
- name: AirflowDagParsingSlow fires at a time-out
  interval: 5s
  input_series:
  - series: airflow_dag_parsing_slow_seconds{deployment="prod", cause="timeouts"}
    values: _ 1
  - series: airvane_threshold{threshold="surge_dags"}
    values: 10x1
  promql_expr_test:
  - expr: count_over_time(ALERTS{alertname="AirflowDagParsingSlow", alertstate="firing"}[1d])
    eval_time: 0s
    exp_samples: []
  - expr: ALERTS{alertname="AirflowDagParsingSlow", alertstate="firing"}
    eval_time: 5s
    exp_samples:
    - labels: ALERTS{alertname="AirflowDagParsingSlow",alertstate="firing",deployment="prod",severity="warning"}
      value: 1
  alert_rule_test:
  - eval_time: 5s
    alertname: AirflowDagParsingSlow
    exp_alerts:
    - exp_labels:
        deployment: prod
        severity: warning
      exp_annotations:
        summary: DAG parsing slow
        description: The parsing of a DAG file timed out, so changes to DAGs are picked up late or not at all.
        dashboard_url: http://localhost:9103/d/airvane-scheduler?var-deployment=prod
        runbook_url: http://localhost:9103/runbooks/AirflowDagParsingSlow
        silence_url: http://localhost:9093/#/silences/new?filter=%7Balertname%3D%22AirflowDagParsingSlow%22%2Cdeployment%3D%22prod%22%7D
- name: AirflowDagParsingSlow stays quiet for a pass of a minute
  interval: 5s
  input_series:
  - series: airflow_dag_parse_pass_seconds{deployment="prod"}
    values: 60x1
  - series: airvane_threshold{threshold="surge_dags"}
    values: 10x1
  promql_expr_test:
  - expr: count_over_time(ALERTS{alertname="AirflowDagParsingSlow", alertstate="firing"}[1d])
    eval_time: 5s
    exp_samples: []
- name: AirflowDagParsingSlow resolves when passes are quick, with no time-out for `quiet_period`
  interval: 5s
  input_series:
  - series: airflow_dag_parsing_slow_seconds{deployment="prod", cause="timeouts"}
    values: _ 1 stale
  - series: airvane_threshold{threshold="surge_dags"}
    values: 10x2
  promql_expr_test:
  - expr: ALERTS{alertname="AirflowDagParsingSlow", alertstate="firing"}
    eval_time: 5s
    exp_samples:
    - labels: ALERTS{alertname="AirflowDagParsingSlow",alertstate="firing",deployment="prod",severity="warning"}
      value: 1
  - expr: ALERTS{alertname="AirflowDagParsingSlow", alertstate="firing"}
    eval_time: 10s
    exp_samples: []
- name: AirflowDagParsingSlow holds while the bridge is down
  interval: 5s
  input_series:
  - series: airflow_dag_parsing_slow_seconds{deployment="prod", cause="timeouts"}
    values: _ 1 stale
  - series: airvane_threshold{threshold="surge_dags"}
    values: 10x1 stale
  promql_expr_test:
  - expr: ALERTS{alertname="AirflowDagParsingSlow", alertstate="firing"}
    eval_time: 10s
    exp_samples:
    - labels: ALERTS{alertname="AirflowDagParsingSlow",alertstate="firing",deployment="prod",severity="warning"}
      value: 1
  - expr: ALERTS{alertname="AirflowDagParsingSlow", alertstate="firing"}
    eval_time: 25s
    exp_samples:
    - labels: ALERTS{alertname="AirflowDagParsingSlow",alertstate="firing",deployment="prod",severity="warning"}
      value: 1
- name: AirflowDagParsingSlow holds for half an hour after a loss of values
  interval: 5s
  input_series:
  - series: airflow_dag_parsing_slow_seconds{deployment="prod", cause="timeouts"}
    values: _ 1 stale
  - series: airvane_state_lost_seconds{part="values"}
    values: _x2 1 1800 1800
  - series: airvane_threshold{threshold="surge_dags"}
    values: 10x3
  promql_expr_test:
  - expr: ALERTS{alertname="AirflowDagParsingSlow", alertstate="firing"}
    eval_time: 10s
    exp_samples:
    - labels: ALERTS{alertname="AirflowDagParsingSlow",alertstate="firing",deployment="prod",severity="warning"}
      value: 1
  - expr: ALERTS{alertname="AirflowDagParsingSlow", alertstate="firing"}
    eval_time: 15s
    exp_samples: []
- name: AirflowDagParsingSlow stays quiet during AirflowDatabaseDown
  interval: 5s
  input_series:
  - series: airflow_dag_parsing_slow_seconds{deployment="prod", cause="timeouts"}
    values: _ 1
  - series: ALERTS{alertname="AirflowDatabaseDown",alertstate="firing",severity="critical",deployment="prod"}
    values: 1x2
  - series: airvane_threshold{threshold="surge_dags"}
    values: 10x1
  promql_expr_test:
  - expr: count_over_time(ALERTS{alertname="AirflowDagParsingSlow", alertstate="firing"}[1d])
    eval_time: 5s
    exp_samples: []
- name: AirflowDagParsingSlow fires when a restart of Prometheus leaves its record with other details
  interval: 5s
  input_series:
  - series: airflow_dag_parsing_slow_seconds{deployment="prod", cause="timeouts"}
    values: _ 1
  - series: airvane:airflow_dag_parsing_slow:condition{deployment="prod",cause="before"}
    values: '1'
  - series: airvane_threshold{threshold="surge_dags"}
    values: 10x1
  promql_expr_test:
  - expr: ALERTS{alertname="AirflowDagParsingSlow", alertstate="firing"}
    eval_time: 5s
    exp_samples:
    - labels: ALERTS{alertname="AirflowDagParsingSlow",alertstate="firing",deployment="prod",severity="warning"}
      value: 1
