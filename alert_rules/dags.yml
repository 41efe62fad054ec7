# Generated from alert_rules/source/dags.yml by `python -m alert_rules.generate`.
groups:
- name: airvane-dags
  interval: 5s
  rules:
  - record: airvane:airflow_dag_failed:condition
    expr: |-
      topk by (deployment, dag_id, team, impact) (1,
        max by (deployment, dag_id, team, impact, run_id, task_id, try_number, error, data_interval, run_url, log_url, notice_severity, notice_summary) (
          airflow_dag_failing_since_timestamp_seconds
        )
        or (airvane:airflow_dag_failed:condition unless on () airvane_threshold)
        or on (deployment, dag_id, team, impact) (airvane:airflow_dag_failed:condition and on () (airvane_state_lost_seconds{part=~"values|records"} < 1800 or airvane_state_lost_seconds{part="records"}) unless on (deployment, dag_id) time() - airflow_dag_last_run_timestamp_seconds{state="success"} < scalar(min(airvane_state_lost_seconds{part=~"values|records"})))
      )
  - record: airvane:airflow_dag_failed:surge_start
    expr: |-
      (airvane:airflow_dag_failed:surge_start and on (deployment) (count by (deployment) (airvane:airflow_dag_failed:condition unless on (deployment, dag_id, team, impact) airvane:airflow_dag_failed:condition offset 2m) >= scalar(max(airvane_threshold{threshold="surge_dags"}))))
      or floor((count by (deployment) (airvane:airflow_dag_failed:condition unless on (deployment, dag_id, team, impact) airvane:airflow_dag_failed:condition offset 2m) >= scalar(max(airvane_threshold{threshold="surge_dags"}))) * 0 + time())
  - record: airvane:airflow_dag_failed:surge_member
    expr: |-
      (airvane:airflow_dag_failed:surge_member and on (deployment, dag_id, team, impact) airvane:airflow_dag_failed:condition)
      or (max by (deployment, dag_id, team, impact) (airvane:airflow_dag_failed:condition unless on (deployment, dag_id, team, impact) ALERTS{alertname="AirflowDagFailed", alertstate="firing", surge=""}) * 0 + on (deployment) group_left () airvane:airflow_dag_failed:surge_start)
  - record: airvane:airflow_dag_failed:graded
    expr: |-
      airvane:airflow_dag_failed:condition{notice_severity!="critical"} * on (deployment, dag_id, team, impact) group_left (severity) max by (deployment, dag_id, team, impact, severity) (ALERTS{alertname="AirflowDagFailed", alertstate="firing", severity="critical"} or on (deployment, dag_id, team, impact) ALERTS{alertname="AirflowDagFailed", alertstate="firing", severity="warning"})
      or on (deployment, dag_id, team, impact) airvane:airflow_dag_failed:condition
  - alert: AirflowDagFailed
    expr: |-
      topk by (deployment, dag_id, team, impact) (1, (airvane:airflow_dag_failed:graded unless on (deployment, dag_id, team, impact) (airvane:airflow_dag_failed:graded{impact!="critical", severity=~"|warning", notice_severity=~"|warning"} and on (deployment, dag_id, team, impact) airvane:airflow_dag_failed:surge_member)) * on (deployment, dag_id, team, impact) group_left (surge) count_values by (deployment, dag_id, team, impact) ("surge", airvane:airflow_dag_failed:surge_member)
      or on (deployment, dag_id, team, impact) (airvane:airflow_dag_failed:graded unless on (deployment, dag_id, team, impact) (airvane:airflow_dag_failed:graded{impact!="critical", severity=~"|warning", notice_severity=~"|warning"} and on (deployment, dag_id, team, impact) airvane:airflow_dag_failed:surge_member)))
    for: 5s
    labels:
      severity: '{{ with or $labels.severity $labels.notice_severity }}{{ . }}{{ else }}{{ if eq $labels.impact "critical" }}critical{{ else }}warning{{ end }}{{ end }}'
      run_id: ''
      task_id: ''
      try_number: ''
      error: ''
      data_interval: ''
      run_url: ''
      log_url: ''
      notice_severity: ''
      notice_summary: ''
    annotations:
      summary: '{{ if $labels.surge }}DAG failed{{ else }}{{ or $labels.notice_summary "DAG failed" }}{{ end }}'
      description: The last run of {{ $labels.dag_id }} failed. It has been failing since {{ $value | humanizeTimestamp | reReplaceAll ":[0-9.]+ [+]0000" "" }}.
      run_id: '{{ $labels.run_id }}'
      task_id: '{{ $labels.task_id }}'
      try_number: '{{ $labels.try_number }}'
      error: '{{ $labels.error }}'
      data_interval: '{{ $labels.data_interval }}'
      run_url: '{{ $labels.run_url }}'
      log_url: '{{ $labels.log_url }}'
      dashboard_url: http://localhost:9103/d/airvane-{{ if and $labels.dag_id (not $labels.surge) }}dag?var-deployment={{ $labels.deployment | urlquery | reReplaceAll "[+]" "%20" }}&var-dag={{ $labels.dag_id | urlquery | reReplaceAll "[+]" "%20" }}{{ else }}triage?var-deployment={{ $labels.deployment | urlquery | reReplaceAll "[+]" "%20" }}{{ end }}
      runbook_url: http://localhost:9103/runbooks/AirflowDagFailed
      silence_url: http://localhost:9093/#/silences/new?filter=%7Balertname%3D%22AirflowDagFailed%22%2Cdeployment%3D{{ printf "%q" $labels.deployment | urlquery | reReplaceAll "[+]" "%20" }}{{ if $labels.surge }}%2Csurge%3D%22{{ $labels.surge }}%22{{ else }}%2Cdag_id%3D{{ printf "%q" $labels.dag_id | urlquery | reReplaceAll "[+]" "%20" }}{{ end }}%7D
  - alert: AirflowDagFailed
    expr: label_replace(count_values by (deployment, dag_id, team, impact) ("surge", airvane:airflow_dag_failed:surge_member) and on (deployment, dag_id, team, impact) airvane:airflow_dag_failed:graded{impact!="critical", severity=~"|warning", notice_severity=~"|warning"}, "severity", "warning", "", "")
    for: 5s
    annotations:
      summary: DAG failed
      dashboard_url: http://localhost:9103/d/airvane-triage?var-deployment={{ $labels.deployment | urlquery | reReplaceAll "[+]" "%20" }}
      runbook_url: http://localhost:9103/runbooks/AirflowDagFailed
      silence_url: http://localhost:9093/#/silences/new?filter=%7Balertname%3D%22AirflowDagFailed%22%2Cdeployment%3D{{ printf "%q" $labels.deployment | urlquery | reReplaceAll "[+]" "%20" }}%2Csurge%3D%22{{ $labels.surge }}%22%7D
  - record: airvane:airflow_failure_surge:began
    expr: |-
      (airvane:airflow_failure_surge:began and on (deployment) airvane:airflow_failure_surge:condition)
      or (count by (deployment) (airvane:airflow_dag_failed:condition > time() - 120) >= scalar(max(airvane_threshold{threshold="surge_dags"}))) * 0 + time() - 120
  - record: airvane:airflow_failure_surge:condition
    expr: |-
      topk by (deployment) (1,
        max by (deployment) (
          count by (deployment) (
            airvane:airflow_dag_failed:condition
              > on (deployment) group_left () airvane:airflow_failure_surge:began
              < on (deployment) group_left () (airvane:airflow_failure_surge:began + 900)
          ) >= scalar(max(airvane_threshold{threshold="surge_dags"}))
        )
        or (airvane:airflow_failure_surge:condition unless on () airvane_threshold)
        or on (deployment) (airvane:airflow_failure_surge:condition and on () airvane_state_lost_seconds{part=~"values|records"} < 1800)
      )
  - record: airvane:airflow_failure_surge:unexplained
    expr: |-
      (airvane:airflow_failure_surge:condition unless on (deployment) max_over_time(ALERTS{alertname=~"AirflowDatabaseDown", alertstate="firing", severity!="info"}[2m]))
      or (airvane:airflow_failure_surge:condition and on (deployment) ALERTS{alertname="AirflowFailureSurge", alertstate="firing"})
  - alert: AirflowFailureSurge
    expr: airvane:airflow_failure_surge:unexplained
    labels:
      severity: critical
    annotations:
      summary: Many DAGs are failing
      description: '{{ $value | printf "%.0f" }} DAGs or more have begun to fail within minutes of each other. Look for something that they share.'
      dashboard_url: http://localhost:9103/d/airvane-triage?var-deployment={{ $labels.deployment | urlquery | reReplaceAll "[+]" "%20" }}
      runbook_url: http://localhost:9103/runbooks/AirflowFailureSurge
      silence_url: http://localhost:9093/#/silences/new?filter=%7Balertname%3D%22AirflowFailureSurge%22%2Cdeployment%3D{{ printf "%q" $labels.deployment | urlquery | reReplaceAll "[+]" "%20" }}%7D
  - record: airvane:airflow_dag_paused:condition
    expr: |-
      topk by (deployment, dag_id, team, impact) (1,
        max by (deployment, dag_id, team, impact, reason, user) (
          airflow_dag_paused_timestamp_seconds
        )
        or (airvane:airflow_dag_paused:condition unless on () airvane_threshold)
        or on (deployment, dag_id, team, impact) (airvane:airflow_dag_paused:condition and on () airvane_state_lost_seconds{part=~"values|records"} < 1800)
      )
  - record: airvane:airflow_dag_paused:surge_start
    expr: |-
      (airvane:airflow_dag_paused:surge_start and on (deployment) (count by (deployment) (airvane:airflow_dag_paused:condition unless on (deployment, dag_id, team, impact) airvane:airflow_dag_paused:condition offset 2m) >= scalar(max(airvane_threshold{threshold="surge_dags"}))))
      or floor((count by (deployment) (airvane:airflow_dag_paused:condition unless on (deployment, dag_id, team, impact) airvane:airflow_dag_paused:condition offset 2m) >= scalar(max(airvane_threshold{threshold="surge_dags"}))) * 0 + time())
  - record: airvane:airflow_dag_paused:surge_member
    expr: |-
      (airvane:airflow_dag_paused:surge_member and on (deployment, dag_id, team, impact) airvane:airflow_dag_paused:condition)
      or (max by (deployment, dag_id, team, impact) (airvane:airflow_dag_paused:condition unless on (deployment, dag_id, team, impact) ALERTS{alertname="AirflowDagPaused", alertstate="firing", surge=""}) * 0 + on (deployment) group_left () airvane:airflow_dag_paused:surge_start)
  - alert: AirflowDagPaused
    expr: |-
      topk by (deployment, dag_id, team, impact) (1, (airvane:airflow_dag_paused:condition unless on (deployment, dag_id, team, impact) (airvane:airflow_dag_paused:condition{impact!="critical", severity=~"|warning", notice_severity=~"|warning"} and on (deployment, dag_id, team, impact) airvane:airflow_dag_paused:surge_member)) * on (deployment, dag_id, team, impact) group_left (surge) count_values by (deployment, dag_id, team, impact) ("surge", airvane:airflow_dag_paused:surge_member)
      or on (deployment, dag_id, team, impact) (airvane:airflow_dag_paused:condition unless on (deployment, dag_id, team, impact) (airvane:airflow_dag_paused:condition{impact!="critical", severity=~"|warning", notice_severity=~"|warning"} and on (deployment, dag_id, team, impact) airvane:airflow_dag_paused:surge_member)))
    for: 5s
    labels:
      severity: warning
      reason: ''
      user: ''
    annotations:
      summary: DAG paused
      description: '{{ $labels.dag_id }} {{ if eq $labels.reason "auto" }}failed too many times in a row, and paused itself {{- else }}is of critical impact, and was paused{{ with $labels.user }} by {{ . }}{{ end }}{{ end }} at {{ $value | humanizeTimestamp | reReplaceAll ":[0-9.]+ [+]0000" "" }}.'
      dashboard_url: http://localhost:9103/d/airvane-{{ if and $labels.dag_id (not $labels.surge) }}dag?var-deployment={{ $labels.deployment | urlquery | reReplaceAll "[+]" "%20" }}&var-dag={{ $labels.dag_id | urlquery | reReplaceAll "[+]" "%20" }}{{ else }}triage?var-deployment={{ $labels.deployment | urlquery | reReplaceAll "[+]" "%20" }}{{ end }}
      runbook_url: http://localhost:9103/runbooks/AirflowDagPaused
      silence_url: http://localhost:9093/#/silences/new?filter=%7Balertname%3D%22AirflowDagPaused%22%2Cdeployment%3D{{ printf "%q" $labels.deployment | urlquery | reReplaceAll "[+]" "%20" }}{{ if $labels.surge }}%2Csurge%3D%22{{ $labels.surge }}%22{{ else }}%2Cdag_id%3D{{ printf "%q" $labels.dag_id | urlquery | reReplaceAll "[+]" "%20" }}{{ end }}%7D
  - alert: AirflowDagPaused
    expr: label_replace(count_values by (deployment, dag_id, team, impact) ("surge", airvane:airflow_dag_paused:surge_member) and on (deployment, dag_id, team, impact) airvane:airflow_dag_paused:condition{impact!="critical", severity=~"|warning", notice_severity=~"|warning"}, "severity", "warning", "", "")
    for: 5s
    annotations:
      summary: DAG paused
      dashboard_url: http://localhost:9103/d/airvane-triage?var-deployment={{ $labels.deployment | urlquery | reReplaceAll "[+]" "%20" }}
      runbook_url: http://localhost:9103/runbooks/AirflowDagPaused
      silence_url: http://localhost:9093/#/silences/new?filter=%7Balertname%3D%22AirflowDagPaused%22%2Cdeployment%3D{{ printf "%q" $labels.deployment | urlquery | reReplaceAll "[+]" "%20" }}%2Csurge%3D%22{{ $labels.surge }}%22%7D
  - record: airvane:airflow_callbacks_failing:condition
    expr: |-
      topk by (deployment, dag_id, team, impact) (1,
        max by (deployment, dag_id, team, impact) (
          airflow_callback_failed_timestamp_seconds
        )
        or (airvane:airflow_callbacks_failing:condition unless on () airvane_threshold)
        or on (deployment, dag_id, team, impact) (airvane:airflow_callbacks_failing:condition and on () airvane_state_lost_seconds{part=~"values|records"} < 1800)
      )
  - record: airvane:airflow_callbacks_failing:explained
    expr: |-
      max by (deployment, dag_id, team, impact) (airvane:airflow_callbacks_failing:condition unless (airvane:airflow_callbacks_failing:condition unless on (deployment) max_over_time(ALERTS{alertname=~"AirflowDatabaseDown", alertstate="firing", severity!="info"}[2m])))
      or (airvane:airflow_callbacks_failing:explained == on (deployment, dag_id, team, impact) max by (deployment, dag_id, team, impact) (airvane:airflow_callbacks_failing:condition))
  - record: airvane:airflow_callbacks_failing:unexplained
    expr: |-
      (airvane:airflow_callbacks_failing:condition unless on (deployment, dag_id, team, impact) airvane:airflow_callbacks_failing:explained)
      or (airvane:airflow_callbacks_failing:condition and on (deployment, dag_id, team, impact) ALERTS{alertname="AirflowCallbacksFailing", alertstate="firing"})
  - record: airvane:airflow_callbacks_failing:surge_start
    expr: |-
      (airvane:airflow_callbacks_failing:surge_start and on (deployment) (count by (deployment) (airvane:airflow_callbacks_failing:unexplained unless on (deployment, dag_id, team, impact) airvane:airflow_callbacks_failing:unexplained offset 2m) >= scalar(max(airvane_threshold{threshold="surge_dags"}))))
      or floor((count by (deployment) (airvane:airflow_callbacks_failing:unexplained unless on (deployment, dag_id, team, impact) airvane:airflow_callbacks_failing:unexplained offset 2m) >= scalar(max(airvane_threshold{threshold="surge_dags"}))) * 0 + time())
  - record: airvane:airflow_callbacks_failing:surge_member
    expr: |-
      (airvane:airflow_callbacks_failing:surge_member and on (deployment, dag_id, team, impact) airvane:airflow_callbacks_failing:unexplained)
      or (max by (deployment, dag_id, team, impact) (airvane:airflow_callbacks_failing:unexplained unless on (deployment, dag_id, team, impact) ALERTS{alertname="AirflowCallbacksFailing", alertstate="firing", surge=""}) * 0 + on (deployment) group_left () airvane:airflow_callbacks_failing:surge_start)
  - alert: AirflowCallbacksFailing
    expr: |-
      (airvane:airflow_callbacks_failing:unexplained unless on (deployment, dag_id, team, impact) (airvane:airflow_callbacks_failing:unexplained{impact!="critical", severity=~"|warning", notice_severity=~"|warning"} and on (deployment, dag_id, team, impact) airvane:airflow_callbacks_failing:surge_member)) * on (deployment, dag_id, team, impact) group_left (surge) count_values by (deployment, dag_id, team, impact) ("surge", airvane:airflow_callbacks_failing:surge_member)
      or on (deployment, dag_id, team, impact) (airvane:airflow_callbacks_failing:unexplained unless on (deployment, dag_id, team, impact) (airvane:airflow_callbacks_failing:unexplained{impact!="critical", severity=~"|warning", notice_severity=~"|warning"} and on (deployment, dag_id, team, impact) airvane:airflow_callbacks_failing:surge_member))
    for: 5s
    labels:
      severity: warning
    annotations:
      summary: Callback failed
      description: A callback of {{ or $labels.dag_id "some DAG" }} raised an error at {{ $value | humanizeTimestamp | reReplaceAll ":[0-9.]+ [+]0000" "" }}, so what it should have sent may be lost.
      dashboard_url: http://localhost:9103/d/airvane-{{ if and $labels.dag_id (not $labels.surge) }}dag?var-deployment={{ $labels.deployment | urlquery | reReplaceAll "[+]" "%20" }}&var-dag={{ $labels.dag_id | urlquery | reReplaceAll "[+]" "%20" }}{{ else }}triage?var-deployment={{ $labels.deployment | urlquery | reReplaceAll "[+]" "%20" }}{{ end }}
      runbook_url: http://localhost:9103/runbooks/AirflowCallbacksFailing
      silence_url: http://localhost:9093/#/silences/new?filter=%7Balertname%3D%22AirflowCallbacksFailing%22%2Cdeployment%3D{{ printf "%q" $labels.deployment | urlquery | reReplaceAll "[+]" "%20" }}{{ if $labels.surge }}%2Csurge%3D%22{{ $labels.surge }}%22{{ else }}%2Cdag_id%3D{{ printf "%q" $labels.dag_id | urlquery | reReplaceAll "[+]" "%20" }}{{ end }}%7D
  - alert: AirflowCallbacksFailing
    expr: label_replace(count_values by (deployment, dag_id, team, impact) ("surge", airvane:airflow_callbacks_failing:surge_member) and on (deployment, dag_id, team, impact) airvane:airflow_callbacks_failing:unexplained{impact!="critical", severity=~"|warning", notice_severity=~"|warning"}, "severity", "warning", "", "")
    for: 5s
    annotations:
      summary: Callback failed
      dashboard_url: http://localhost:9103/d/airvane-triage?var-deployment={{ $labels.deployment | urlquery | reReplaceAll "[+]" "%20" }}
      runbook_url: http://localhost:9103/runbooks/AirflowCallbacksFailing
      silence_url: http://localhost:9093/#/silences/new?filter=%7Balertname%3D%22AirflowCallbacksFailing%22%2Cdeployment%3D{{ printf "%q" $labels.deployment | urlquery | reReplaceAll "[+]" "%20" }}%2Csurge%3D%22{{ $labels.surge }}%22%7D
