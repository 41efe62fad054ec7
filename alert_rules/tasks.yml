# Generated from alert_rules/source/tasks.yml by `python -m alert_rules.generate`.
groups:
- name: airvane-tasks
  interval: 5s
  rules:
  - record: airvane:airflow_retry_storm:condition
    expr: |-
      topk by (deployment) (1,
        max by (deployment) (
          airflow_retry_storm_ratio
        )
        or (airvane:airflow_retry_storm:condition unless on () airvane_threshold)
        or on (deployment) (airvane:airflow_retry_storm:condition and on () airvane_state_lost_seconds{part=~"values|records"} < 1800)
      )
  - record: airvane:airflow_retry_storm:explained
    expr: |-
      max by (deployment) (airvane:airflow_retry_storm:condition unless (airvane:airflow_retry_storm:condition unless on (deployment) max_over_time(ALERTS{alertname=~"AirflowDatabaseDown|AirflowApiDown|AirflowFailureSurge", alertstate="firing", severity!="info"}[2m])))
      or (airvane:airflow_retry_storm:explained == on (deployment) max by (deployment) (airvane:airflow_retry_storm:condition))
  - record: airvane:airflow_retry_storm:unexplained
    expr: |-
      (airvane:airflow_retry_storm:condition unless on (deployment) airvane:airflow_retry_storm:explained)
      or (airvane:airflow_retry_storm:condition and on (deployment) ALERTS{alertname="AirflowRetryStorm", alertstate="firing"})
  - alert: AirflowRetryStorm
    expr: airvane:airflow_retry_storm:unexplained
    labels:
      severity: warning
    annotations:
      summary: Retry storm
      description: '{{ $value | humanizePercentage }} of the tries of the last ten minutes failed and will be retried.'
      dashboard_url: http://localhost:9103/d/airvane-triage?var-deployment={{ $labels.deployment | urlquery | reReplaceAll "[+]" "%20" }}
      runbook_url: http://localhost:9103/runbooks/AirflowRetryStorm
      silence_url: http://localhost:9093/#/silences/new?filter=%7Balertname%3D%22AirflowRetryStorm%22%2Cdeployment%3D{{ printf "%q" $labels.deployment | urlquery | reReplaceAll "[+]" "%20" }}%7D
  - record: airvane:airflow_task_failed:condition
    expr: |-
      topk by (deployment, dag_id, team, impact) (1,
        max by (deployment, dag_id, team, impact, run_id, task_id, try_number, error, data_interval, run_url, log_url, notice_severity, notice_summary) (
          airflow_task_failing_since_timestamp_seconds
        )
        or (airvane:airflow_task_failed:condition unless on () airvane_threshold)
        or on (deployment, dag_id, team, impact) (airvane:airflow_task_failed:condition and on () (airvane_state_lost_seconds{part=~"values|records"} < 1800 or airvane_state_lost_seconds{part="records"}) unless on (deployment, dag_id) time() - airflow_dag_last_run_timestamp_seconds{state="success"} < scalar(min(airvane_state_lost_seconds{part=~"values|records"})))
      )
  - record: airvane:airflow_task_failed:unexplained
    expr: |-
      (airvane:airflow_task_failed:condition unless on (deployment) max_over_time(ALERTS{alertname=~"AirflowDatabaseDown", alertstate="firing", severity!="info"}[2m]))
      or (airvane:airflow_task_failed:condition and on (deployment, dag_id, team, impact) ALERTS{alertname="AirflowTaskFailed", alertstate="firing"})
  - record: airvane:airflow_task_failed:surge_start
    expr: |-
      (airvane:airflow_task_failed:surge_start and on (deployment) (count by (deployment) (airvane:airflow_task_failed:unexplained unless on (deployment, dag_id, team, impact) airvane:airflow_task_failed:unexplained offset 2m) >= scalar(max(airvane_threshold{threshold="surge_dags"}))))
      or floor((count by (deployment) (airvane:airflow_task_failed:unexplained unless on (deployment, dag_id, team, impact) airvane:airflow_task_failed:unexplained offset 2m) >= scalar(max(airvane_threshold{threshold="surge_dags"}))) * 0 + time())
  - record: airvane:airflow_task_failed:surge_member
    expr: |-
      (airvane:airflow_task_failed:surge_member and on (deployment, dag_id, team, impact) airvane:airflow_task_failed:unexplained)
      or (max by (deployment, dag_id, team, impact) (airvane:airflow_task_failed:unexplained unless on (deployment, dag_id, team, impact) ALERTS{alertname="AirflowTaskFailed", alertstate="firing", surge=""}) * 0 + on (deployment) group_left () airvane:airflow_task_failed:surge_start)
  - record: airvane:airflow_task_failed:graded
    expr: |-
      airvane:airflow_task_failed:unexplained{notice_severity!="critical"} * on (deployment, dag_id, team, impact) group_left (severity) max by (deployment, dag_id, team, impact, severity) (ALERTS{alertname="AirflowTaskFailed", alertstate="firing", severity="critical"} or on (deployment, dag_id, team, impact) ALERTS{alertname="AirflowTaskFailed", alertstate="firing", severity="warning"})
      or on (deployment, dag_id, team, impact) airvane:airflow_task_failed:unexplained
  - alert: AirflowTaskFailed
    expr: |-
      topk by (deployment, dag_id, team, impact) (1, (airvane:airflow_task_failed:graded unless on (deployment, dag_id, team, impact) (airvane:airflow_task_failed:graded{impact!="critical", severity=~"|warning", notice_severity=~"|warning"} and on (deployment, dag_id, team, impact) airvane:airflow_task_failed:surge_member)) * on (deployment, dag_id, team, impact) group_left (surge) count_values by (deployment, dag_id, team, impact) ("surge", airvane:airflow_task_failed:surge_member)
      or on (deployment, dag_id, team, impact) (airvane:airflow_task_failed:graded unless on (deployment, dag_id, team, impact) (airvane:airflow_task_failed:graded{impact!="critical", severity=~"|warning", notice_severity=~"|warning"} and on (deployment, dag_id, team, impact) airvane:airflow_task_failed:surge_member)))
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
      summary: '{{ if $labels.surge }}Task failed{{ else }}{{ or $labels.notice_summary "Task failed" }}{{ end }}'
      description: Task {{ $labels.task_id }} of {{ $labels.dag_id }} failed for good at {{ $value | humanizeTimestamp | reReplaceAll ":[0-9.]+ [+]0000" "" }}, and its run went on without it.
      run_id: '{{ $labels.run_id }}'
      task_id: '{{ $labels.task_id }}'
      try_number: '{{ $labels.try_number }}'
      error: '{{ $labels.error }}'
      data_interval: '{{ $labels.data_interval }}'
      run_url: '{{ $labels.run_url }}'
      log_url: '{{ $labels.log_url }}'
      dashboard_url: http://localhost:9103/d/airvane-{{ if and $labels.dag_id (not $labels.surge) }}dag?var-deployment={{ $labels.deployment | urlquery | reReplaceAll "[+]" "%20" }}&var-dag={{ $labels.dag_id | urlquery | reReplaceAll "[+]" "%20" }}{{ else }}triage?var-deployment={{ $labels.deployment | urlquery | reReplaceAll "[+]" "%20" }}{{ end }}
      runbook_url: http://localhost:9103/runbooks/AirflowTaskFailed
      silence_url: http://localhost:9093/#/silences/new?filter=%7Balertname%3D%22AirflowTaskFailed%22%2Cdeployment%3D{{ printf "%q" $labels.deployment | urlquery | reReplaceAll "[+]" "%20" }}{{ if $labels.surge }}%2Csurge%3D%22{{ $labels.surge }}%22{{ else }}%2Cdag_id%3D{{ printf "%q" $labels.dag_id | urlquery | reReplaceAll "[+]" "%20" }}{{ end }}%7D
  - alert: AirflowTaskFailed
    expr: label_replace(count_values by (deployment, dag_id, team, impact) ("surge", airvane:airflow_task_failed:surge_member) and on (deployment, dag_id, team, impact) airvane:airflow_task_failed:graded{impact!="critical", severity=~"|warning", notice_severity=~"|warning"}, "severity", "warning", "", "")
    for: 5s
    annotations:
      summary: Task failed
      dashboard_url: http://localhost:9103/d/airvane-triage?var-deployment={{ $labels.deployment | urlquery | reReplaceAll "[+]" "%20" }}
      runbook_url: http://localhost:9103/runbooks/AirflowTaskFailed
      silence_url: http://localhost:9093/#/silences/new?filter=%7Balertname%3D%22AirflowTaskFailed%22%2Cdeployment%3D{{ printf "%q" $labels.deployment | urlquery | reReplaceAll "[+]" "%20" }}%2Csurge%3D%22{{ $labels.surge }}%22%7D
  - record: airvane:airflow_tasks_killed:condition
    expr: |-
      topk by (deployment, dag_id, team, impact) (1,
        max by (deployment, dag_id, team, impact, run_id, task_id, try_number, error, data_interval, run_url, log_url) (
          airflow_task_killed_timestamp_seconds{final=""}
        )
        or (airvane:airflow_tasks_killed:condition unless on () airvane_threshold)
        or on (deployment, dag_id, team, impact) (airvane:airflow_tasks_killed:condition and on () airvane_state_lost_seconds{part=~"values|records"} < 1800)
      )
  - record: airvane:airflow_tasks_killed:explained
    expr: |-
      max by (deployment, dag_id, team, impact) (airvane:airflow_tasks_killed:condition unless (airvane:airflow_tasks_killed:condition unless on (deployment) max_over_time(ALERTS{alertname=~"AirflowDatabaseDown|AirflowApiDown|AirflowExecutorFailing", alertstate="firing", severity!="info"}[2m]) unless on (deployment) max_over_time(airflow_component_unhealthy_seconds{component=~"api|metadatabase"}[2m])))
      or (airvane:airflow_tasks_killed:explained == on (deployment, dag_id, team, impact) max by (deployment, dag_id, team, impact) (airvane:airflow_tasks_killed:condition))
  - record: airvane:airflow_tasks_killed:unexplained
    expr: |-
      (airvane:airflow_tasks_killed:condition unless on (deployment, dag_id, team, impact) airvane:airflow_tasks_killed:explained)
      or (airvane:airflow_tasks_killed:condition and on (deployment, dag_id, team, impact) ALERTS{alertname="AirflowTasksKilled", alertstate="firing"})
  - record: airvane:airflow_tasks_killed:surge_start
    expr: |-
      (airvane:airflow_tasks_killed:surge_start and on (deployment) (count by (deployment) (airvane:airflow_tasks_killed:unexplained unless on (deployment, dag_id, team, impact) airvane:airflow_tasks_killed:unexplained offset 2m) >= scalar(max(airvane_threshold{threshold="surge_dags"}))))
      or floor((count by (deployment) (airvane:airflow_tasks_killed:unexplained unless on (deployment, dag_id, team, impact) airvane:airflow_tasks_killed:unexplained offset 2m) >= scalar(max(airvane_threshold{threshold="surge_dags"}))) * 0 + time())
  - record: airvane:airflow_tasks_killed:surge_member
    expr: |-
      (airvane:airflow_tasks_killed:surge_member and on (deployment, dag_id, team, impact) airvane:airflow_tasks_killed:unexplained)
      or (max by (deployment, dag_id, team, impact) (airvane:airflow_tasks_killed:unexplained unless on (deployment, dag_id, team, impact) ALERTS{alertname="AirflowTasksKilled", alertstate="firing", surge=""}) * 0 + on (deployment) group_left () airvane:airflow_tasks_killed:surge_start)
  - alert: AirflowTasksKilled
    expr: |-
      topk by (deployment, dag_id, team, impact) (1, (airvane:airflow_tasks_killed:unexplained unless on (deployment, dag_id, team, impact) (airvane:airflow_tasks_killed:unexplained{impact!="critical", severity=~"|warning", notice_severity=~"|warning"} and on (deployment, dag_id, team, impact) airvane:airflow_tasks_killed:surge_member)) * on (deployment, dag_id, team, impact) group_left (surge) count_values by (deployment, dag_id, team, impact) ("surge", airvane:airflow_tasks_killed:surge_member)
      or on (deployment, dag_id, team, impact) (airvane:airflow_tasks_killed:unexplained unless on (deployment, dag_id, team, impact) (airvane:airflow_tasks_killed:unexplained{impact!="critical", severity=~"|warning", notice_severity=~"|warning"} and on (deployment, dag_id, team, impact) airvane:airflow_tasks_killed:surge_member)))
    for: 5s
    labels:
      severity: warning
      run_id: ''
      task_id: ''
      try_number: ''
      error: ''
      data_interval: ''
      run_url: ''
      log_url: ''
    annotations:
      summary: Task killed
      description: A task{{ with $labels.dag_id }} of {{ . }}{{ end }} died without reporting at {{ $value | humanizeTimestamp | reReplaceAll ":[0-9.]+ [+]0000" "" }}. It may have run out of memory, or lost its worker.
      run_id: '{{ $labels.run_id }}'
      task_id: '{{ $labels.task_id }}'
      try_number: '{{ $labels.try_number }}'
      error: '{{ $labels.error }}'
      data_interval: '{{ $labels.data_interval }}'
      run_url: '{{ $labels.run_url }}'
      log_url: '{{ $labels.log_url }}'
      dashboard_url: http://localhost:9103/d/airvane-{{ if and $labels.dag_id (not $labels.surge) }}dag?var-deployment={{ $labels.deployment | urlquery | reReplaceAll "[+]" "%20" }}&var-dag={{ $labels.dag_id | urlquery | reReplaceAll "[+]" "%20" }}{{ else }}triage?var-deployment={{ $labels.deployment | urlquery | reReplaceAll "[+]" "%20" }}{{ end }}
      runbook_url: http://localhost:9103/runbooks/AirflowTasksKilled
      silence_url: http://localhost:9093/#/silences/new?filter=%7Balertname%3D%22AirflowTasksKilled%22%2Cdeployment%3D{{ printf "%q" $labels.deployment | urlquery | reReplaceAll "[+]" "%20" }}{{ if $labels.surge }}%2Csurge%3D%22{{ $labels.surge }}%22{{ else }}%2Cdag_id%3D{{ printf "%q" $labels.dag_id | urlquery | reReplaceAll "[+]" "%20" }}{{ end }}%7D
  - alert: AirflowTasksKilled
    expr: label_replace(count_values by (deployment, dag_id, team, impact) ("surge", airvane:airflow_tasks_killed:surge_member) and on (deployment, dag_id, team, impact) airvane:airflow_tasks_killed:unexplained{impact!="critical", severity=~"|warning", notice_severity=~"|warning"}, "severity", "warning", "", "")
    for: 5s
    annotations:
      summary: Task killed
      dashboard_url: http://localhost:9103/d/airvane-triage?var-deployment={{ $labels.deployment | urlquery | reReplaceAll "[+]" "%20" }}
      runbook_url: http://localhost:9103/runbooks/AirflowTasksKilled
      silence_url: http://localhost:9093/#/silences/new?filter=%7Balertname%3D%22AirflowTasksKilled%22%2Cdeployment%3D{{ printf "%q" $labels.deployment | urlquery | reReplaceAll "[+]" "%20" }}%2Csurge%3D%22{{ $labels.surge }}%22%7D
  - record: airvane:airflow_data_check_failed:condition
    expr: |-
      topk by (deployment, dag_id, team, impact, check) (1,
        max by (deployment, dag_id, team, impact, check, run_id, task_id, try_number, error, data_interval, run_url, log_url) (
          airflow_data_check_failing_since_timestamp_seconds
        )
        or (airvane:airflow_data_check_failed:condition unless on () airvane_threshold)
        or on (deployment, dag_id, team, impact, check) (airvane:airflow_data_check_failed:condition and on () (airvane_state_lost_seconds{part=~"values|records"} < 1800 or airvane_state_lost_seconds{part="records"}) unless on (deployment, dag_id) time() - airflow_dag_last_run_timestamp_seconds{state="success"} < scalar(min(airvane_state_lost_seconds{part=~"values|records"})))
      )
  - record: airvane:airflow_data_check_failed:surge_start
    expr: |-
      (airvane:airflow_data_check_failed:surge_start and on (deployment) (count by (deployment) (airvane:airflow_data_check_failed:condition unless on (deployment, dag_id, team, impact, check) airvane:airflow_data_check_failed:condition offset 2m) >= scalar(max(airvane_threshold{threshold="surge_dags"}))))
      or floor((count by (deployment) (airvane:airflow_data_check_failed:condition unless on (deployment, dag_id, team, impact, check) airvane:airflow_data_check_failed:condition offset 2m) >= scalar(max(airvane_threshold{threshold="surge_dags"}))) * 0 + time())
  - record: airvane:airflow_data_check_failed:surge_member
    expr: |-
      (airvane:airflow_data_check_failed:surge_member and on (deployment, dag_id, team, impact, check) airvane:airflow_data_check_failed:condition)
      or (max by (deployment, dag_id, team, impact, check) (airvane:airflow_data_check_failed:condition unless on (deployment, dag_id, team, impact, check) ALERTS{alertname="AirflowDataCheckFailed", alertstate="firing", surge=""}) * 0 + on (deployment) group_left () airvane:airflow_data_check_failed:surge_start)
  - alert: AirflowDataCheckFailed
    expr: |-
      topk by (deployment, dag_id, team, impact, check) (1, (airvane:airflow_data_check_failed:condition unless on (deployment, dag_id, team, impact, check) (airvane:airflow_data_check_failed:condition{impact!="critical", severity=~"|warning", notice_severity=~"|warning"} and on (deployment, dag_id, team, impact, check) airvane:airflow_data_check_failed:surge_member)) * on (deployment, dag_id, team, impact, check) group_left (surge) count_values by (deployment, dag_id, team, impact, check) ("surge", airvane:airflow_data_check_failed:surge_member)
      or on (deployment, dag_id, team, impact, check) (airvane:airflow_data_check_failed:condition unless on (deployment, dag_id, team, impact, check) (airvane:airflow_data_check_failed:condition{impact!="critical", severity=~"|warning", notice_severity=~"|warning"} and on (deployment, dag_id, team, impact, check) airvane:airflow_data_check_failed:surge_member)))
    for: 5s
    labels:
      severity: '{{ if eq $labels.impact "critical" }}critical{{ else }}warning{{ end }}'
      run_id: ''
      task_id: ''
      try_number: ''
      error: ''
      data_interval: ''
      run_url: ''
      log_url: ''
    annotations:
      summary: Data check failed
      description: The check "{{ $labels.check }}" of {{ $labels.dag_id }} has been failing since {{ $value | humanizeTimestamp | reReplaceAll ":[0-9.]+ [+]0000" "" }}. Its data may be wrong or old.
      run_id: '{{ $labels.run_id }}'
      task_id: '{{ $labels.task_id }}'
      try_number: '{{ $labels.try_number }}'
      error: '{{ $labels.error }}'
      data_interval: '{{ $labels.data_interval }}'
      run_url: '{{ $labels.run_url }}'
      log_url: '{{ $labels.log_url }}'
      dashboard_url: http://localhost:9103/d/airvane-{{ if and $labels.dag_id (not $labels.surge) }}dag?var-deployment={{ $labels.deployment | urlquery | reReplaceAll "[+]" "%20" }}&var-dag={{ $labels.dag_id | urlquery | reReplaceAll "[+]" "%20" }}{{ else }}triage?var-deployment={{ $labels.deployment | urlquery | reReplaceAll "[+]" "%20" }}{{ end }}
      runbook_url: http://localhost:9103/runbooks/AirflowDataCheckFailed
      silence_url: http://localhost:9093/#/silences/new?filter=%7Balertname%3D%22AirflowDataCheckFailed%22%2Cdeployment%3D{{ printf "%q" $labels.deployment | urlquery | reReplaceAll "[+]" "%20" }}{{ if $labels.surge }}%2Csurge%3D%22{{ $labels.surge }}%22{{ else }}%2Cdag_id%3D{{ printf "%q" $labels.dag_id | urlquery | reReplaceAll "[+]" "%20" }}%2Ccheck%3D{{ printf "%q" $labels.check | urlquery | reReplaceAll "[+]" "%20" }}{{ end }}%7D
  - alert: AirflowDataCheckFailed
    expr: label_replace(count_values by (deployment, dag_id, team, impact, check) ("surge", airvane:airflow_data_check_failed:surge_member) and on (deployment, dag_id, team, impact, check) airvane:airflow_data_check_failed:condition{impact!="critical", severity=~"|warning", notice_severity=~"|warning"}, "severity", "warning", "", "")
    for: 5s
    annotations:
      summary: Data check failed
      dashboard_url: http://localhost:9103/d/airvane-triage?var-deployment={{ $labels.deployment | urlquery | reReplaceAll "[+]" "%20" }}
      runbook_url: http://localhost:9103/runbooks/AirflowDataCheckFailed
      silence_url: http://localhost:9093/#/silences/new?filter=%7Balertname%3D%22AirflowDataCheckFailed%22%2Cdeployment%3D{{ printf "%q" $labels.deployment | urlquery | reReplaceAll "[+]" "%20" }}%2Csurge%3D%22{{ $labels.surge }}%22%7D
