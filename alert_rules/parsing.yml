# Generated from alert_rules/source/parsing.yml by `python -m alert_rules.generate`.
groups:
- name: airvane-parsing
  interval: 5s
  rules:
  - record: airvane:airflow_dags_vanished:condition
    expr: |-
      topk by (deployment) (1,
        max by (deployment) (
          airflow_dags_vanished and on (deployment) airflow_dags_vanished_seconds >= scalar(max(airvane_threshold{threshold="vanished_for"}))
        )
        or (airvane:airflow_dags_vanished:condition unless on () airvane_threshold)
        or on (deployment) (airvane:airflow_dags_vanished:condition and on () airvane_state_lost_seconds{part=~"values|records"} < 1800)
      )
  - record: airvane:airflow_dags_vanished:unexplained
    expr: |-
      (airvane:airflow_dags_vanished:condition unless on (deployment) max_over_time(ALERTS{alertname=~"AirflowDatabaseDown|AirvaneNoTelemetry", alertstate="firing", severity!="info"}[120s]))
      or (airvane:airflow_dags_vanished:condition and on (deployment) ALERTS{alertname="AirflowDagsVanished", alertstate="firing"})
  - alert: AirflowDagsVanished
    expr: airvane:airflow_dags_vanished:unexplained
    labels:
      severity: critical
    annotations:
      summary: DAGs have vanished
      description: '{{ $value | printf "%.0f" }} DAGs that Airflow had are gone, and none of them is being scheduled.'
      dashboard_url: http://localhost:9103/d/airvane-scheduler?var-deployment={{ $labels.deployment | urlquery | reReplaceAll "[+]" "%20" }}
      runbook_url: http://localhost:9103/runbooks/AirflowDagsVanished
      silence_url: http://localhost:9093/#/silences/new?filter=%7Balertname%3D%22AirflowDagsVanished%22%2Cdeployment%3D{{ printf "%q" $labels.deployment | urlquery | reReplaceAll "[+]" "%20" }}%7D
  - record: airvane:airflow_dag_import_errors:condition
    expr: |-
      topk by (deployment, beyond) (1,
        max by (deployment, beyond, file, error) (
          ((
            airflow_dag_import_failing_seconds{beyond="", file=""}
              * on (deployment) group_left (file, error) topk by (deployment) (1, airflow_dag_import_error_info)
            or on (deployment, beyond) airflow_dag_import_failing_seconds
          ) >= scalar(max(airvane_threshold{threshold="import_errors_for"}))) * 0 + on (deployment) group_left () airflow_dag_files_broken
        )
        or (airvane:airflow_dag_import_errors:condition unless on () airvane_threshold)
        or on (deployment, beyond) (airvane:airflow_dag_import_errors:condition and on () airvane_state_lost_seconds{part=~"values|records"} < 1800)
      )
  - record: airvane:airflow_dag_import_errors:unexplained
    expr: |-
      (airvane:airflow_dag_import_errors:condition unless on (deployment) max_over_time(ALERTS{alertname=~"AirflowDatabaseDown|AirflowDagsVanished", alertstate="firing", severity!="info"}[120s]))
      or (airvane:airflow_dag_import_errors:condition and on (deployment, beyond) ALERTS{alertname="AirflowDagImportErrors", alertstate="firing"})
  - alert: AirflowDagImportErrors
    expr: topk by (deployment, beyond) (1, airvane:airflow_dag_import_errors:unexplained)
    labels:
      severity: warning
      file: ''
      error: ''
    annotations:
      summary: DAG import errors
      description: '{{ if eq $value 1.0 }}A DAG file fails to import, so its{{ else }}{{ $value | printf "%.0f" }} DAG files fail to import, so their{{ end }} DAGs are not being scheduled.{{ with $labels.beyond }} Until lately it was {{ . }}.{{ end }}'
      file: '{{ $labels.file }}'
      error: '{{ $labels.error }}'
      dashboard_url: http://localhost:9103/d/airvane-scheduler?var-deployment={{ $labels.deployment | urlquery | reReplaceAll "[+]" "%20" }}
      runbook_url: http://localhost:9103/runbooks/AirflowDagImportErrors
      silence_url: http://localhost:9093/#/silences/new?filter=%7Balertname%3D%22AirflowDagImportErrors%22%2Cdeployment%3D{{ printf "%q" $labels.deployment | urlquery | reReplaceAll "[+]" "%20" }}%2Cbeyond%3D{{ printf "%q" $labels.beyond | urlquery | reReplaceAll "[+]" "%20" }}%7D
  - record: airvane:airflow_dag_parsing_slow:condition
    expr: |-
      topk by (deployment) (1,
        max by (deployment, cause) (
          airflow_dag_parsing_slow_seconds
        )
        or (airvane:airflow_dag_parsing_slow:condition unless on () airvane_threshold)
        or on (deployment) (airvane:airflow_dag_parsing_slow:condition and on () airvane_state_lost_seconds{part=~"values|records"} < 1800)
      )
  - record: airvane:airflow_dag_parsing_slow:unexplained
    expr: |-
      (airvane:airflow_dag_parsing_slow:condition unless on (deployment) max_over_time(ALERTS{alertname=~"AirflowDatabaseDown", alertstate="firing", severity!="info"}[120s]))
      or (airvane:airflow_dag_parsing_slow:condition and on (deployment) ALERTS{alertname="AirflowDagParsingSlow", alertstate="firing"})
  - alert: AirflowDagParsingSlow
    expr: topk by (deployment) (1, airvane:airflow_dag_parsing_slow:unexplained)
    labels:
      severity: warning
      cause: ''
    annotations:
      summary: DAG parsing slow
      description: '{{ if eq $labels.cause "timeouts" }}The parsing of a DAG file timed out{{ else }}A pass over all DAG files takes too long{{ end }}, so changes to DAGs are picked up late or not at all.'
      dashboard_url: http://localhost:9103/d/airvane-scheduler?var-deployment={{ $labels.deployment | urlquery | reReplaceAll "[+]" "%20" }}
      runbook_url: http://localhost:9103/runbooks/AirflowDagParsingSlow
      silence_url: http://localhost:9093/#/silences/new?filter=%7Balertname%3D%22AirflowDagParsingSlow%22%2Cdeployment%3D{{ printf "%q" $labels.deployment | urlquery | reReplaceAll "[+]" "%20" }}%7D
