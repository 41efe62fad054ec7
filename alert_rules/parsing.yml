# Generated from alert_rules/source/parsing.yml by `python -m alert_rules.generate`.
groups:
- name: airvane-parsing
  interval: 5s
  rules:
  - record: airvane:airflow_dags_vanished:condition
    expr: |-
      topk by (deployment, bridge) (1,
        max by (deployment, bridge) (
          airflow_dags_vanished and on (deployment) airflow_dags_vanished_seconds >= on (bridge) group_left () max by (bridge) (airvane_threshold{threshold="vanished_for"})
        )
        or (airvane:airflow_dags_vanished:condition unless on () airvane_threshold
          or airvane:airflow_dags_vanished:condition unless on (bridge) airvane_threshold and on (bridge) (up{job="airvane"} or last_over_time(up{job="airvane", bridge!=""}[65m])))
        or on (deployment, bridge) (airvane:airflow_dags_vanished:condition and on (bridge) airvane_state_lost_seconds{part=~"values|records"} < 1800)
      )
  - record: airvane:airflow_dags_vanished:unexplained
    expr: |-
      airvane:airflow_dags_vanished:condition
      unless on (deployment) present_over_time(airvane:cause{alertname=~"AirflowDatabaseDown|AirvaneNoTelemetry"}[120s])
      or airvane:airflow_dags_vanished:condition and on (deployment, bridge) (
        ALERTS{alertname="AirflowDagsVanished", alertstate="firing"}
        or present_over_time(ALERTS{alertname="AirflowDagsVanished", alertstate="firing"}[65m]) unless on (deployment, bridge) present_over_time(airvane:airflow_dags_vanished:ended[65m])
      )
  - record: airvane:cause
    expr: group by (deployment) (airvane:airflow_dags_vanished:unexplained)
    labels:
      alertname: AirflowDagsVanished
  - record: airvane:airflow_dags_vanished:flapping
    expr: |-
      group by (deployment, bridge) (
        airvane:airflow_dags_vanished:unexplained offset 1s and on (deployment, bridge) ALERTS{alertname="AirflowDagsVanished", alertstate="firing"}
        and on (deployment, bridge) (airvane:airflow_dags_vanished:ended or airvane:airflow_dags_vanished:flapping)
      ) * (time() + scalar(max(last_over_time(airvane_threshold{threshold="flapping_window"}[65m]))))
      or on (deployment, bridge) last_over_time(airvane:airflow_dags_vanished:flapping[65m]) > time()
    labels:
      flapping: 'true'
  - record: airvane:airflow_dags_vanished:ended
    expr: |-
      group by (deployment, bridge) (
        airvane:airflow_dags_vanished:unexplained offset 1s and on (deployment, bridge) ALERTS{alertname="AirflowDagsVanished", alertstate="firing"}
        unless on (deployment, bridge) airvane:airflow_dags_vanished:unexplained
      ) * (time() + scalar(max(last_over_time(airvane_threshold{threshold="flapping_window"}[65m]))))
      or on (deployment, bridge) last_over_time(airvane:airflow_dags_vanished:ended[65m]) > time()
  - alert: AirflowDagsVanished
    expr: airvane:airflow_dags_vanished:unexplained or on (deployment, bridge) airvane:airflow_dags_vanished:flapping
    for: 5s
    labels:
      severity: critical
      flapping: ''
    annotations:
      summary: DAGs have vanished
      description: '{{ if $labels.flapping }}It has cleared, but it is flapping. Unless it comes back, it stays open until {{ $value | humanizeTimestamp | reReplaceAll ":[0-9.]+ [+]0000" "" }}.{{ else }}{{ $value | printf "%.0f" }} DAGs that Airflow had are gone, and none of them is being scheduled.{{ if printf "airvane:airflow_dags_vanished:ended{deployment=%q, bridge=%q}" $labels.deployment $labels.bridge | query }} It is flapping, so it will stay open for a while after it clears.{{ end }}{{ end }}'
      ended: The DAGs are back, or they have been gone for a day and are no longer expected.
      dashboard_url: http://localhost:9103/d/airvane-scheduler?var-deployment={{ $labels.deployment | urlquery | reReplaceAll "[+]" "%20" }}
      runbook_url: http://localhost:9103/runbooks/AirflowDagsVanished
      silence_url: http://localhost:9103/incidents/latest?alertname=AirflowDagsVanished&deployment={{ urlquery $labels.deployment }}
  - record: airvane:airflow_dag_import_errors:condition
    expr: |-
      topk by (deployment, beyond, bridge) (1,
        max by (deployment, beyond, bridge, file, error) (
          ((
            airflow_dag_import_failing_seconds{beyond="", file=""}
              * on (deployment) group_left (file, error) topk by (deployment) (1, airflow_dag_import_error_info)
            or on (deployment, beyond) airflow_dag_import_failing_seconds
          ) >= on (bridge) group_left () max by (bridge) (airvane_threshold{threshold="import_errors_for"})) * 0 + on (deployment) group_left () airflow_dag_files_broken
        )
        or (airvane:airflow_dag_import_errors:condition unless on () airvane_threshold
          or airvane:airflow_dag_import_errors:condition unless on (bridge) airvane_threshold and on (bridge) (up{job="airvane"} or last_over_time(up{job="airvane", bridge!=""}[65m])))
        or on (deployment, beyond, bridge) (airvane:airflow_dag_import_errors:condition and on (bridge) airvane_state_lost_seconds{part=~"values|records"} < 1800)
      )
  - record: airvane:airflow_dag_import_errors:unexplained
    expr: |-
      airvane:airflow_dag_import_errors:condition
      unless on (deployment) present_over_time(airvane:cause{alertname=~"AirflowDatabaseDown|AirflowSchedulerDown|AirflowDagProcessorDown|AirflowDagsVanished"}[120s])
      or airvane:airflow_dag_import_errors:condition and on (deployment, beyond, bridge) (
        ALERTS{alertname="AirflowDagImportErrors", alertstate="firing"}
        or present_over_time(ALERTS{alertname="AirflowDagImportErrors", alertstate="firing"}[65m]) unless on (deployment, beyond, bridge) present_over_time(airvane:airflow_dag_import_errors:ended[65m])
      )
  - record: airvane:airflow_dag_import_errors:flapping
    expr: |-
      group by (deployment, beyond, bridge) (
        airvane:airflow_dag_import_errors:unexplained offset 1s and on (deployment, beyond, bridge) ALERTS{alertname="AirflowDagImportErrors", alertstate="firing"}
        and on (deployment, beyond, bridge) (airvane:airflow_dag_import_errors:ended or airvane:airflow_dag_import_errors:flapping)
      ) * (time() + scalar(max(last_over_time(airvane_threshold{threshold="flapping_window"}[65m]))))
      or on (deployment, beyond, bridge) last_over_time(airvane:airflow_dag_import_errors:flapping[65m]) > time()
    labels:
      flapping: 'true'
  - record: airvane:airflow_dag_import_errors:ended
    expr: |-
      group by (deployment, beyond, bridge) (
        airvane:airflow_dag_import_errors:unexplained offset 1s and on (deployment, beyond, bridge) ALERTS{alertname="AirflowDagImportErrors", alertstate="firing"}
        unless on (deployment, beyond, bridge) airvane:airflow_dag_import_errors:unexplained
      ) * (time() + scalar(max(last_over_time(airvane_threshold{threshold="flapping_window"}[65m]))))
      or on (deployment, beyond, bridge) last_over_time(airvane:airflow_dag_import_errors:ended[65m]) > time()
  - alert: AirflowDagImportErrors
    expr: topk by (deployment, beyond, bridge) (1, airvane:airflow_dag_import_errors:unexplained) or on (deployment, beyond, bridge) airvane:airflow_dag_import_errors:flapping
    for: 5s
    labels:
      severity: warning
      file: ''
      error: ''
      flapping: ''
    annotations:
      summary: DAG import errors
      description: '{{ if $labels.flapping }}It has cleared, but it is flapping. Unless it comes back, it stays open until {{ $value | humanizeTimestamp | reReplaceAll ":[0-9.]+ [+]0000" "" }}.{{ else }}{{ if eq $value 1.0 }}A DAG file fails to import, so its{{ else }}{{ $value | printf "%.0f" }} DAG files fail to import, so their{{ end }} DAGs are not being scheduled.{{ with $labels.beyond }} Until lately it was {{ . }}.{{ end }}{{ if printf "airvane:airflow_dag_import_errors:ended{deployment=%q, beyond=%q, bridge=%q}" $labels.deployment $labels.beyond $labels.bridge | query }} It is flapping, so it will stay open for a while after it clears.{{ end }}{{ end }}'
      file: '{{ $labels.file }}'
      error: '{{ $labels.error }}'
      ended: As many files import again.
      dashboard_url: http://localhost:9103/d/airvane-scheduler?var-deployment={{ $labels.deployment | urlquery | reReplaceAll "[+]" "%20" }}
      runbook_url: http://localhost:9103/runbooks/AirflowDagImportErrors
      silence_url: http://localhost:9103/incidents/latest?alertname=AirflowDagImportErrors&deployment={{ urlquery $labels.deployment }}&beyond={{ urlquery $labels.beyond }}
  - record: airvane:airflow_dag_parsing_slow:condition
    expr: |-
      topk by (deployment, bridge) (1,
        max by (deployment, bridge, cause) (
          airflow_dag_parsing_slow_seconds
        )
        or (airvane:airflow_dag_parsing_slow:condition unless on () airvane_threshold
          or airvane:airflow_dag_parsing_slow:condition unless on (bridge) airvane_threshold and on (bridge) (up{job="airvane"} or last_over_time(up{job="airvane", bridge!=""}[65m])))
        or on (deployment, bridge) (airvane:airflow_dag_parsing_slow:condition and on (bridge) airvane_state_lost_seconds{part=~"values|records"} < 1800)
      )
  - record: airvane:airflow_dag_parsing_slow:unexplained
    expr: |-
      airvane:airflow_dag_parsing_slow:condition
      unless on (deployment) present_over_time(airvane:cause{alertname=~"AirflowDatabaseDown|AirflowDagProcessorDown"}[120s])
      or airvane:airflow_dag_parsing_slow:condition and on (deployment, bridge) (
        ALERTS{alertname="AirflowDagParsingSlow", alertstate="firing"}
        or present_over_time(ALERTS{alertname="AirflowDagParsingSlow", alertstate="firing"}[65m]) unless on (deployment, bridge) present_over_time(airvane:airflow_dag_parsing_slow:ended[65m])
      )
  - record: airvane:airflow_dag_parsing_slow:flapping
    expr: |-
      group by (deployment, bridge) (
        airvane:airflow_dag_parsing_slow:unexplained offset 1s and on (deployment, bridge) ALERTS{alertname="AirflowDagParsingSlow", alertstate="firing"}
        and on (deployment, bridge) (airvane:airflow_dag_parsing_slow:ended or airvane:airflow_dag_parsing_slow:flapping)
      ) * (time() + scalar(max(last_over_time(airvane_threshold{threshold="flapping_window"}[65m]))))
      or on (deployment, bridge) last_over_time(airvane:airflow_dag_parsing_slow:flapping[65m]) > time()
    labels:
      flapping: 'true'
  - record: airvane:airflow_dag_parsing_slow:ended
    expr: |-
      group by (deployment, bridge) (
        airvane:airflow_dag_parsing_slow:unexplained offset 1s and on (deployment, bridge) ALERTS{alertname="AirflowDagParsingSlow", alertstate="firing"}
        unless on (deployment, bridge) airvane:airflow_dag_parsing_slow:unexplained
      ) * (time() + scalar(max(last_over_time(airvane_threshold{threshold="flapping_window"}[65m]))))
      or on (deployment, bridge) last_over_time(airvane:airflow_dag_parsing_slow:ended[65m]) > time()
  - alert: AirflowDagParsingSlow
    expr: topk by (deployment, bridge) (1, airvane:airflow_dag_parsing_slow:unexplained) or on (deployment, bridge) airvane:airflow_dag_parsing_slow:flapping
    for: 5s
    labels:
      severity: warning
      cause: ''
      flapping: ''
    annotations:
      summary: DAG parsing slow
      description: '{{ if $labels.flapping }}It has cleared, but it is flapping. Unless it comes back, it stays open until {{ $value | humanizeTimestamp | reReplaceAll ":[0-9.]+ [+]0000" "" }}.{{ else }}{{ if eq $labels.cause "timeouts" }}The parsing of a DAG file timed out{{ else }}A pass over all DAG files takes too long{{ end }}, so changes to DAGs are picked up late or not at all.{{ if printf "airvane:airflow_dag_parsing_slow:ended{deployment=%q, bridge=%q}" $labels.deployment $labels.bridge | query }} It is flapping, so it will stay open for a while after it clears.{{ end }}{{ end }}'
      ended: DAG files are parsed in good time again.
      dashboard_url: http://localhost:9103/d/airvane-scheduler?var-deployment={{ $labels.deployment | urlquery | reReplaceAll "[+]" "%20" }}
      runbook_url: http://localhost:9103/runbooks/AirflowDagParsingSlow
      silence_url: http://localhost:9103/incidents/latest?alertname=AirflowDagParsingSlow&deployment={{ urlquery $labels.deployment }}
