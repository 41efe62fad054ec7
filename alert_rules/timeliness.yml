# Generated from alert_rules/source/timeliness.yml by `python -m alert_rules.generate`.
groups:
- name: airvane-timeliness
  interval: 5s
  rules:
  - record: airvane:airflow_dag_run_missing:condition
    expr: |-
      topk by (deployment, dag_id, team, impact) (1,
        max by (deployment, dag_id, team, impact) (
          airflow_dag_run_overdue_seconds >= scalar(max(airvane_threshold{threshold="run_overdue_for"}))
        )
        or (airvane:airflow_dag_run_missing:condition unless on () airvane_threshold)
        or on (deployment, dag_id, team, impact) (airvane:airflow_dag_run_missing:condition and on () airvane_state_lost_seconds{part=~"values|records"} < 1800)
      )
  - record: airvane:airflow_dag_run_missing:unexplained
    expr: |-
      (airvane:airflow_dag_run_missing:condition unless on (deployment) max_over_time(ALERTS{alertname=~"AirflowDatabaseDown|AirflowSchedulerDown", alertstate="firing", severity!="info"}[2m]))
      or (airvane:airflow_dag_run_missing:condition and on (deployment, dag_id, team, impact) ALERTS{alertname="AirflowDagRunMissing", alertstate="firing"})
  - record: airvane:airflow_dag_run_missing:surge_start
    expr: |-
      (airvane:airflow_dag_run_missing:surge_start and on (deployment) (count by (deployment) (airvane:airflow_dag_run_missing:unexplained unless on (deployment, dag_id, team, impact) airvane:airflow_dag_run_missing:unexplained offset 2m) >= scalar(max(airvane_threshold{threshold="surge_dags"}))))
      or floor((count by (deployment) (airvane:airflow_dag_run_missing:unexplained unless on (deployment, dag_id, team, impact) airvane:airflow_dag_run_missing:unexplained offset 2m) >= scalar(max(airvane_threshold{threshold="surge_dags"}))) * 0 + time())
  - record: airvane:airflow_dag_run_missing:surge_member
    expr: |-
      (airvane:airflow_dag_run_missing:surge_member and on (deployment, dag_id, team, impact) airvane:airflow_dag_run_missing:unexplained)
      or (max by (deployment, dag_id, team, impact) (airvane:airflow_dag_run_missing:unexplained unless on (deployment, dag_id, team, impact) ALERTS{alertname="AirflowDagRunMissing", alertstate="firing", surge=""}) * 0 + on (deployment) group_left () airvane:airflow_dag_run_missing:surge_start)
  - alert: AirflowDagRunMissing
    expr: |-
      (airvane:airflow_dag_run_missing:unexplained unless on (deployment, dag_id, team, impact) (airvane:airflow_dag_run_missing:unexplained{impact!="critical", severity=~"|warning", notice_severity=~"|warning"} and on (deployment, dag_id, team, impact) airvane:airflow_dag_run_missing:surge_member)) * on (deployment, dag_id, team, impact) group_left (surge) count_values by (deployment, dag_id, team, impact) ("surge", airvane:airflow_dag_run_missing:surge_member)
      or on (deployment, dag_id, team, impact) (airvane:airflow_dag_run_missing:unexplained unless on (deployment, dag_id, team, impact) (airvane:airflow_dag_run_missing:unexplained{impact!="critical", severity=~"|warning", notice_severity=~"|warning"} and on (deployment, dag_id, team, impact) airvane:airflow_dag_run_missing:surge_member))
    for: 5s
    labels:
      severity: '{{ if eq $labels.impact "critical" }}critical{{ else }}warning{{ end }}'
    annotations:
      summary: Run missing
      description: A scheduled run of {{ $labels.dag_id }} was due {{ $value | humanizeDuration | reReplaceAll "[.][0-9]+" "" }} ago, and has not been created.
      dashboard_url: http://localhost:9103/d/airvane-{{ if and $labels.dag_id (not $labels.surge) }}dag?var-deployment={{ $labels.deployment | urlquery | reReplaceAll "[+]" "%20" }}&var-dag={{ $labels.dag_id | urlquery | reReplaceAll "[+]" "%20" }}{{ else }}triage?var-deployment={{ $labels.deployment | urlquery | reReplaceAll "[+]" "%20" }}{{ end }}
      runbook_url: http://localhost:9103/runbooks/AirflowDagRunMissing
      silence_url: http://localhost:9093/#/silences/new?filter=%7Balertname%3D%22AirflowDagRunMissing%22%2Cdeployment%3D{{ printf "%q" $labels.deployment | urlquery | reReplaceAll "[+]" "%20" }}{{ if $labels.surge }}%2Csurge%3D%22{{ $labels.surge }}%22{{ else }}%2Cdag_id%3D{{ printf "%q" $labels.dag_id | urlquery | reReplaceAll "[+]" "%20" }}{{ end }}%7D
  - alert: AirflowDagRunMissing
    expr: label_replace(count_values by (deployment, dag_id, team, impact) ("surge", airvane:airflow_dag_run_missing:surge_member) and on (deployment, dag_id, team, impact) airvane:airflow_dag_run_missing:unexplained{impact!="critical", severity=~"|warning", notice_severity=~"|warning"}, "severity", "warning", "", "")
    for: 5s
    annotations:
      summary: Run missing
      dashboard_url: http://localhost:9103/d/airvane-triage?var-deployment={{ $labels.deployment | urlquery | reReplaceAll "[+]" "%20" }}
      runbook_url: http://localhost:9103/runbooks/AirflowDagRunMissing
      silence_url: http://localhost:9093/#/silences/new?filter=%7Balertname%3D%22AirflowDagRunMissing%22%2Cdeployment%3D{{ printf "%q" $labels.deployment | urlquery | reReplaceAll "[+]" "%20" }}%2Csurge%3D%22{{ $labels.surge }}%22%7D
  - record: airvane:airflow_dag_stale:condition
    expr: |-
      topk by (deployment, dag_id, team, impact) (1,
        max by (deployment, dag_id, team, impact) (
          airflow_dag_stale_seconds
        )
        or (airvane:airflow_dag_stale:condition unless on () airvane_threshold)
        or on (deployment, dag_id, team, impact) (airvane:airflow_dag_stale:condition and on () airvane_state_lost_seconds{part=~"values|records"} < 1800)
      )
  - record: airvane:airflow_dag_stale:unexplained
    expr: |-
      (airvane:airflow_dag_stale:condition unless on (deployment) max_over_time(ALERTS{alertname=~"AirflowDatabaseDown|AirflowSchedulerDown", alertstate="firing", severity!="info"}[2m]) unless on (deployment, dag_id) max_over_time(ALERTS{alertname=~"AirflowDagFailed|AirflowDagRunMissing", alertstate="firing", severity!="info"}[2m]))
      or (airvane:airflow_dag_stale:condition and on (deployment, dag_id, team, impact) ALERTS{alertname="AirflowDagStale", alertstate="firing"})
  - record: airvane:airflow_dag_stale:surge_start
    expr: |-
      (airvane:airflow_dag_stale:surge_start and on (deployment) (count by (deployment) (airvane:airflow_dag_stale:unexplained unless on (deployment, dag_id, team, impact) airvane:airflow_dag_stale:unexplained offset 2m) >= scalar(max(airvane_threshold{threshold="surge_dags"}))))
      or floor((count by (deployment) (airvane:airflow_dag_stale:unexplained unless on (deployment, dag_id, team, impact) airvane:airflow_dag_stale:unexplained offset 2m) >= scalar(max(airvane_threshold{threshold="surge_dags"}))) * 0 + time())
  - record: airvane:airflow_dag_stale:surge_member
    expr: |-
      (airvane:airflow_dag_stale:surge_member and on (deployment, dag_id, team, impact) airvane:airflow_dag_stale:unexplained)
      or (max by (deployment, dag_id, team, impact) (airvane:airflow_dag_stale:unexplained unless on (deployment, dag_id, team, impact) ALERTS{alertname="AirflowDagStale", alertstate="firing", surge=""}) * 0 + on (deployment) group_left () airvane:airflow_dag_stale:surge_start)
  - alert: AirflowDagStale
    expr: |-
      (airvane:airflow_dag_stale:unexplained unless on (deployment, dag_id, team, impact) (airvane:airflow_dag_stale:unexplained{impact!="critical", severity=~"|warning", notice_severity=~"|warning"} and on (deployment, dag_id, team, impact) airvane:airflow_dag_stale:surge_member)) * on (deployment, dag_id, team, impact) group_left (surge) count_values by (deployment, dag_id, team, impact) ("surge", airvane:airflow_dag_stale:surge_member)
      or on (deployment, dag_id, team, impact) (airvane:airflow_dag_stale:unexplained unless on (deployment, dag_id, team, impact) (airvane:airflow_dag_stale:unexplained{impact!="critical", severity=~"|warning", notice_severity=~"|warning"} and on (deployment, dag_id, team, impact) airvane:airflow_dag_stale:surge_member))
    for: 5s
    labels:
      severity: '{{ if eq $labels.impact "critical" }}critical{{ else }}warning{{ end }}'
    annotations:
      summary: DAG stale
      description: '{{ $labels.dag_id }} has not succeeded for {{ $value | humanizeDuration | reReplaceAll "[.][0-9]+" "" }}, which is far longer than is usual for it.'
      dashboard_url: http://localhost:9103/d/airvane-{{ if and $labels.dag_id (not $labels.surge) }}dag?var-deployment={{ $labels.deployment | urlquery | reReplaceAll "[+]" "%20" }}&var-dag={{ $labels.dag_id | urlquery | reReplaceAll "[+]" "%20" }}{{ else }}triage?var-deployment={{ $labels.deployment | urlquery | reReplaceAll "[+]" "%20" }}{{ end }}
      runbook_url: http://localhost:9103/runbooks/AirflowDagStale
      silence_url: http://localhost:9093/#/silences/new?filter=%7Balertname%3D%22AirflowDagStale%22%2Cdeployment%3D{{ printf "%q" $labels.deployment | urlquery | reReplaceAll "[+]" "%20" }}{{ if $labels.surge }}%2Csurge%3D%22{{ $labels.surge }}%22{{ else }}%2Cdag_id%3D{{ printf "%q" $labels.dag_id | urlquery | reReplaceAll "[+]" "%20" }}{{ end }}%7D
  - alert: AirflowDagStale
    expr: label_replace(count_values by (deployment, dag_id, team, impact) ("surge", airvane:airflow_dag_stale:surge_member) and on (deployment, dag_id, team, impact) airvane:airflow_dag_stale:unexplained{impact!="critical", severity=~"|warning", notice_severity=~"|warning"}, "severity", "warning", "", "")
    for: 5s
    annotations:
      summary: DAG stale
      dashboard_url: http://localhost:9103/d/airvane-triage?var-deployment={{ $labels.deployment | urlquery | reReplaceAll "[+]" "%20" }}
      runbook_url: http://localhost:9103/runbooks/AirflowDagStale
      silence_url: http://localhost:9093/#/silences/new?filter=%7Balertname%3D%22AirflowDagStale%22%2Cdeployment%3D{{ printf "%q" $labels.deployment | urlquery | reReplaceAll "[+]" "%20" }}%2Csurge%3D%22{{ $labels.surge }}%22%7D
  - record: airvane:airflow_deadline_missed:condition
    expr: |-
      topk by (deployment, dag_id, team, impact) (1,
        max by (deployment, dag_id, team, impact, kind, task_id, run_id, run_url, notice_severity, notice_summary) (
          airflow_deadline_missed_timestamp_seconds or on (deployment, dag_id) airflow_dag_deadline_missed_seconds
        )
        or (airvane:airflow_deadline_missed:condition unless on () airvane_threshold)
        or on (deployment, dag_id, team, impact) (airvane:airflow_deadline_missed:condition and on () airvane_state_lost_seconds{part=~"values|records"} < 1800)
      )
  - record: airvane:airflow_deadline_missed:explained
    expr: |-
      max by (deployment, dag_id, team, impact) (airvane:airflow_deadline_missed:condition unless (airvane:airflow_deadline_missed:condition unless on (deployment) max_over_time(ALERTS{alertname=~"AirflowDatabaseDown|AirflowSchedulerDown", alertstate="firing", severity!="info"}[2m])))
      or (airvane:airflow_deadline_missed:explained == on (deployment, dag_id, team, impact) max by (deployment, dag_id, team, impact) (airvane:airflow_deadline_missed:condition))
  - record: airvane:airflow_deadline_missed:unexplained
    expr: |-
      (airvane:airflow_deadline_missed:condition unless on (deployment, dag_id, team, impact) airvane:airflow_deadline_missed:explained)
      or (airvane:airflow_deadline_missed:condition and on (deployment, dag_id, team, impact) ALERTS{alertname="AirflowDeadlineMissed", alertstate="firing"})
  - record: airvane:airflow_deadline_missed:surge_start
    expr: |-
      (airvane:airflow_deadline_missed:surge_start and on (deployment) (count by (deployment) (airvane:airflow_deadline_missed:unexplained unless on (deployment, dag_id, team, impact) airvane:airflow_deadline_missed:unexplained offset 2m) >= scalar(max(airvane_threshold{threshold="surge_dags"}))))
      or floor((count by (deployment) (airvane:airflow_deadline_missed:unexplained unless on (deployment, dag_id, team, impact) airvane:airflow_deadline_missed:unexplained offset 2m) >= scalar(max(airvane_threshold{threshold="surge_dags"}))) * 0 + time())
  - record: airvane:airflow_deadline_missed:surge_member
    expr: |-
      (airvane:airflow_deadline_missed:surge_member and on (deployment, dag_id, team, impact) airvane:airflow_deadline_missed:unexplained)
      or (max by (deployment, dag_id, team, impact) (airvane:airflow_deadline_missed:unexplained unless on (deployment, dag_id, team, impact) ALERTS{alertname="AirflowDeadlineMissed", alertstate="firing", surge=""}) * 0 + on (deployment) group_left () airvane:airflow_deadline_missed:surge_start)
  - record: airvane:airflow_deadline_missed:graded
    expr: |-
      airvane:airflow_deadline_missed:unexplained{notice_severity!="critical"} * on (deployment, dag_id, team, impact) group_left (severity) max by (deployment, dag_id, team, impact, severity) (ALERTS{alertname="AirflowDeadlineMissed", alertstate="firing", severity="critical"} or on (deployment, dag_id, team, impact) ALERTS{alertname="AirflowDeadlineMissed", alertstate="firing", severity="warning"})
      or on (deployment, dag_id, team, impact) airvane:airflow_deadline_missed:unexplained
  - alert: AirflowDeadlineMissed
    expr: |-
      topk by (deployment, dag_id, team, impact) (1, (airvane:airflow_deadline_missed:graded unless on (deployment, dag_id, team, impact) (airvane:airflow_deadline_missed:graded{impact!="critical", severity=~"|warning", notice_severity=~"|warning"} and on (deployment, dag_id, team, impact) airvane:airflow_deadline_missed:surge_member)) * on (deployment, dag_id, team, impact) group_left (surge) count_values by (deployment, dag_id, team, impact) ("surge", airvane:airflow_deadline_missed:surge_member)
      or on (deployment, dag_id, team, impact) (airvane:airflow_deadline_missed:graded unless on (deployment, dag_id, team, impact) (airvane:airflow_deadline_missed:graded{impact!="critical", severity=~"|warning", notice_severity=~"|warning"} and on (deployment, dag_id, team, impact) airvane:airflow_deadline_missed:surge_member)))
    for: 5s
    labels:
      severity: '{{ with or $labels.severity $labels.notice_severity }}{{ . }}{{ else }}{{ if eq $labels.impact "critical" }}critical{{ else }}warning{{ end }}{{ end }}'
      kind: ''
      task_id: ''
      run_id: ''
      run_url: ''
      notice_severity: ''
      notice_summary: ''
    annotations:
      summary: '{{ if $labels.surge }}Deadline missed{{ else }}{{ or $labels.notice_summary "Deadline missed" }}{{ end }}'
      description: '{{ or $labels.dag_id "A DAG" }} {{ if eq $labels.kind "sla" }}missed an SLA at {{ $value | humanizeTimestamp | reReplaceAll ":[0-9.]+ [+]0000" "" }} {{- else if $labels.kind }}missed a deadline at {{ $value | humanizeTimestamp | reReplaceAll ":[0-9.]+ [+]0000" "" }} {{- else }}has a run that is {{ $value | humanizeDuration | reReplaceAll "[.][0-9]+" "" }} past its deadline{{ end }}.'
      task_id: '{{ $labels.task_id }}'
      run_id: '{{ $labels.run_id }}'
      run_url: '{{ $labels.run_url }}'
      dashboard_url: http://localhost:9103/d/airvane-{{ if and $labels.dag_id (not $labels.surge) }}dag?var-deployment={{ $labels.deployment | urlquery | reReplaceAll "[+]" "%20" }}&var-dag={{ $labels.dag_id | urlquery | reReplaceAll "[+]" "%20" }}{{ else }}triage?var-deployment={{ $labels.deployment | urlquery | reReplaceAll "[+]" "%20" }}{{ end }}
      runbook_url: http://localhost:9103/runbooks/AirflowDeadlineMissed
      silence_url: http://localhost:9093/#/silences/new?filter=%7Balertname%3D%22AirflowDeadlineMissed%22%2Cdeployment%3D{{ printf "%q" $labels.deployment | urlquery | reReplaceAll "[+]" "%20" }}{{ if $labels.surge }}%2Csurge%3D%22{{ $labels.surge }}%22{{ else }}%2Cdag_id%3D{{ printf "%q" $labels.dag_id | urlquery | reReplaceAll "[+]" "%20" }}{{ end }}%7D
  - alert: AirflowDeadlineMissed
    expr: label_replace(count_values by (deployment, dag_id, team, impact) ("surge", airvane:airflow_deadline_missed:surge_member) and on (deployment, dag_id, team, impact) airvane:airflow_deadline_missed:graded{impact!="critical", severity=~"|warning", notice_severity=~"|warning"}, "severity", "warning", "", "")
    for: 5s
    annotations:
      summary: Deadline missed
      dashboard_url: http://localhost:9103/d/airvane-triage?var-deployment={{ $labels.deployment | urlquery | reReplaceAll "[+]" "%20" }}
      runbook_url: http://localhost:9103/runbooks/AirflowDeadlineMissed
      silence_url: http://localhost:9093/#/silences/new?filter=%7Balertname%3D%22AirflowDeadlineMissed%22%2Cdeployment%3D{{ printf "%q" $labels.deployment | urlquery | reReplaceAll "[+]" "%20" }}%2Csurge%3D%22{{ $labels.surge }}%22%7D
  - record: airvane:airflow_dag_run_slow:condition
    expr: |-
      topk by (deployment, dag_id, team, impact) (1,
        max by (deployment, dag_id, team, impact, running, run_id, run_url) (
          airflow_dag_run_slow_seconds
        )
        or (airvane:airflow_dag_run_slow:condition unless on () airvane_threshold)
        or on (deployment, dag_id, team, impact) (airvane:airflow_dag_run_slow:condition and on () airvane_state_lost_seconds{part=~"values|records"} < 1800)
      )
  - record: airvane:airflow_dag_run_slow:explained
    expr: |-
      max by (deployment, dag_id, team, impact) (airvane:airflow_dag_run_slow:condition unless (airvane:airflow_dag_run_slow:condition unless on (deployment) max_over_time(ALERTS{alertname=~"AirflowDatabaseDown|AirflowSchedulerDown|AirflowApiDown|AirflowTriggererDown|AirflowTasksStuckQueued|AirflowExecutorFailing|AirflowExecutorFull|AirflowSchedulerSlow", alertstate="firing", severity!="info"}[2m])))
      or (airvane:airflow_dag_run_slow:explained == on (deployment, dag_id, team, impact) max by (deployment, dag_id, team, impact) (airvane:airflow_dag_run_slow:condition))
  - record: airvane:airflow_dag_run_slow:unexplained
    expr: |-
      (airvane:airflow_dag_run_slow:condition unless on (deployment, dag_id, team, impact) airvane:airflow_dag_run_slow:explained)
      or (airvane:airflow_dag_run_slow:condition and on (deployment, dag_id, team, impact) ALERTS{alertname="AirflowDagRunSlow", alertstate="firing"})
  - record: airvane:airflow_dag_run_slow:surge_start
    expr: |-
      (airvane:airflow_dag_run_slow:surge_start and on (deployment) (count by (deployment) (airvane:airflow_dag_run_slow:unexplained unless on (deployment, dag_id, team, impact) airvane:airflow_dag_run_slow:unexplained offset 2m) >= scalar(max(airvane_threshold{threshold="surge_dags"}))))
      or floor((count by (deployment) (airvane:airflow_dag_run_slow:unexplained unless on (deployment, dag_id, team, impact) airvane:airflow_dag_run_slow:unexplained offset 2m) >= scalar(max(airvane_threshold{threshold="surge_dags"}))) * 0 + time())
  - record: airvane:airflow_dag_run_slow:surge_member
    expr: |-
      (airvane:airflow_dag_run_slow:surge_member and on (deployment, dag_id, team, impact) airvane:airflow_dag_run_slow:unexplained)
      or (max by (deployment, dag_id, team, impact) (airvane:airflow_dag_run_slow:unexplained unless on (deployment, dag_id, team, impact) ALERTS{alertname="AirflowDagRunSlow", alertstate="firing", surge=""}) * 0 + on (deployment) group_left () airvane:airflow_dag_run_slow:surge_start)
  - alert: AirflowDagRunSlow
    expr: |-
      topk by (deployment, dag_id, team, impact) (1, (airvane:airflow_dag_run_slow:unexplained unless on (deployment, dag_id, team, impact) (airvane:airflow_dag_run_slow:unexplained{impact!="critical", severity=~"|warning", notice_severity=~"|warning"} and on (deployment, dag_id, team, impact) airvane:airflow_dag_run_slow:surge_member)) * on (deployment, dag_id, team, impact) group_left (surge) count_values by (deployment, dag_id, team, impact) ("surge", airvane:airflow_dag_run_slow:surge_member)
      or on (deployment, dag_id, team, impact) (airvane:airflow_dag_run_slow:unexplained unless on (deployment, dag_id, team, impact) (airvane:airflow_dag_run_slow:unexplained{impact!="critical", severity=~"|warning", notice_severity=~"|warning"} and on (deployment, dag_id, team, impact) airvane:airflow_dag_run_slow:surge_member)))
    for: 5s
    labels:
      severity: warning
      running: ''
      run_id: ''
      run_url: ''
    annotations:
      summary: DAG run slow
      description: '{{ if $labels.running }}A run of {{ $labels.dag_id }} is still going, and has taken {{- else }}The latest run of {{ $labels.dag_id }} took{{ end }} {{ $value | humanizeDuration | reReplaceAll "[.][0-9]+" "" }} longer than it usually does.'
      run_id: '{{ $labels.run_id }}'
      run_url: '{{ $labels.run_url }}'
      dashboard_url: http://localhost:9103/d/airvane-{{ if and $labels.dag_id (not $labels.surge) }}dag?var-deployment={{ $labels.deployment | urlquery | reReplaceAll "[+]" "%20" }}&var-dag={{ $labels.dag_id | urlquery | reReplaceAll "[+]" "%20" }}{{ else }}triage?var-deployment={{ $labels.deployment | urlquery | reReplaceAll "[+]" "%20" }}{{ end }}
      runbook_url: http://localhost:9103/runbooks/AirflowDagRunSlow
      silence_url: http://localhost:9093/#/silences/new?filter=%7Balertname%3D%22AirflowDagRunSlow%22%2Cdeployment%3D{{ printf "%q" $labels.deployment | urlquery | reReplaceAll "[+]" "%20" }}{{ if $labels.surge }}%2Csurge%3D%22{{ $labels.surge }}%22{{ else }}%2Cdag_id%3D{{ printf "%q" $labels.dag_id | urlquery | reReplaceAll "[+]" "%20" }}{{ end }}%7D
  - alert: AirflowDagRunSlow
    expr: label_replace(count_values by (deployment, dag_id, team, impact) ("surge", airvane:airflow_dag_run_slow:surge_member) and on (deployment, dag_id, team, impact) airvane:airflow_dag_run_slow:unexplained{impact!="critical", severity=~"|warning", notice_severity=~"|warning"}, "severity", "warning", "", "")
    for: 5s
    annotations:
      summary: DAG run slow
      dashboard_url: http://localhost:9103/d/airvane-triage?var-deployment={{ $labels.deployment | urlquery | reReplaceAll "[+]" "%20" }}
      runbook_url: http://localhost:9103/runbooks/AirflowDagRunSlow
      silence_url: http://localhost:9093/#/silences/new?filter=%7Balertname%3D%22AirflowDagRunSlow%22%2Cdeployment%3D{{ printf "%q" $labels.deployment | urlquery | reReplaceAll "[+]" "%20" }}%2Csurge%3D%22{{ $labels.surge }}%22%7D
