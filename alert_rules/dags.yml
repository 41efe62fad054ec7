# Generated from exporter/airvane/detectors/alerts.py by `python -m alert_rules.generate`.
groups:
- name: airvane-dags
  interval: 2s
  rules:
  - record: airvane:incident
    expr: |-
      max by (bridge, deployment, alertname, dag_id, team, impact, check, severity, surge, summary, description, ended, recovered, runbook, task_id, run_id, try_number, error, excerpt, data_interval, run_url, log_url) (airflow_incident)
      or (airvane:incident unless on () airvane_threshold
          or airvane:incident unless on (bridge) airvane_threshold and on (bridge) (up{job="airvane"} or last_over_time(up{job="airvane", bridge!=""}[65m])))
      or (airvane:incident and on (bridge) (up{job="airvane-incidents"} == 0 and max_over_time(up{job="airvane-incidents"}[15s]) == 1))
      or (airvane:incident and on () (max(min_over_time(up{job="alertmanager"}[90s])) == 0 and max(max_over_time(up{job="alertmanager"}[1h] offset 90s)) == 1))
      or on (alertname, deployment, dag_id) (airvane:incident{alertname!~"AirflowDagFailed|AirflowBackfillFailed|AirflowTaskFailed|AirflowDataCheckFailed"} and on (bridge) airvane_state_lost_seconds{part=~"values|records"} < 1800)
      or on (alertname, deployment, dag_id) (
        airvane:incident{alertname=~"AirflowDagFailed|AirflowBackfillFailed|AirflowTaskFailed|AirflowDataCheckFailed"}
        and on (bridge) (airvane_state_lost_seconds{part=~"values|records"} < 1800 or airvane_state_lost_seconds{part="records"})
        unless on (deployment, dag_id) time() - airflow_dag_last_run_timestamp_seconds{state="success"} < scalar(min(airvane_state_lost_seconds{part=~"values|records"}))
      )
  - alert: AirflowDagFailed
    expr: topk by (deployment, dag_id, team, impact, check, severity, surge) (1, airvane:incident{alertname="AirflowDagFailed", surge=""})
    labels:
      summary: ''
      description: ''
      task_id: ''
      run_id: ''
      try_number: ''
      error: ''
      excerpt: ''
      data_interval: ''
      run_url: ''
      log_url: ''
      ended: ''
      recovered: ''
      runbook: ''
    annotations:
      summary: '{{ or $labels.summary "DAG failed" }}'
      description: '{{ $labels.description }}'
      task_id: '{{ $labels.task_id }}'
      run_id: '{{ $labels.run_id }}'
      try_number: '{{ $labels.try_number }}'
      error: '{{ $labels.error }}'
      excerpt: '{{ $labels.excerpt }}'
      data_interval: '{{ $labels.data_interval }}'
      run_url: '{{ $labels.run_url }}'
      log_url: '{{ $labels.log_url }}'
      ended: '{{ $labels.ended }}'
      recovered: '{{ or $labels.recovered "false" }}'
      dashboard_url: http://localhost:9103/d/airvane-{{ if $labels.dag_id }}dag?var-deployment={{ $labels.deployment | urlquery | reReplaceAll "[+]" "%20" }}&var-dag={{ $labels.dag_id | urlquery | reReplaceAll "[+]" "%20" }}{{ else }}triage?var-deployment={{ $labels.deployment | urlquery | reReplaceAll "[+]" "%20" }}{{ end }}
      runbook_url: '{{ with $labels.runbook }}{{ . }}{{ else }}http://localhost:9103/runbooks/AirflowDagFailed{{ end }}'
      silence_url: http://localhost:9103/incidents/latest?alertname=AirflowDagFailed&deployment={{ urlquery $labels.deployment }}&dag_id={{ urlquery $labels.dag_id }}
  - alert: AirflowFailureSurge
    expr: topk by (deployment, dag_id, team, impact, check, severity, surge) (1, airvane:incident{alertname="AirflowFailureSurge", surge=""})
    labels:
      summary: ''
      description: ''
      ended: ''
      recovered: ''
      runbook: ''
    annotations:
      summary: '{{ or $labels.summary "Many DAGs are failing" }}'
      description: '{{ $labels.description }}'
      ended: '{{ $labels.ended }}'
      recovered: '{{ or $labels.recovered "false" }}'
      dashboard_url: http://localhost:9103/d/airvane-triage?var-deployment={{ $labels.deployment | urlquery | reReplaceAll "[+]" "%20" }}
      runbook_url: '{{ with $labels.runbook }}{{ . }}{{ else }}http://localhost:9103/runbooks/AirflowFailureSurge{{ end }}'
      silence_url: http://localhost:9103/incidents/latest?alertname=AirflowFailureSurge&deployment={{ urlquery $labels.deployment }}
  - alert: AirflowBackfillFailed
    expr: topk by (deployment, dag_id, team, impact, check, severity, surge) (1, airvane:incident{alertname="AirflowBackfillFailed", surge=""})
    labels:
      summary: ''
      description: ''
      ended: ''
      recovered: ''
      runbook: ''
    annotations:
      summary: '{{ or $labels.summary "Backfill failed" }}'
      description: '{{ $labels.description }}'
      ended: '{{ $labels.ended }}'
      recovered: '{{ or $labels.recovered "false" }}'
      dashboard_url: http://localhost:9103/d/airvane-{{ if $labels.dag_id }}dag?var-deployment={{ $labels.deployment | urlquery | reReplaceAll "[+]" "%20" }}&var-dag={{ $labels.dag_id | urlquery | reReplaceAll "[+]" "%20" }}{{ else }}triage?var-deployment={{ $labels.deployment | urlquery | reReplaceAll "[+]" "%20" }}{{ end }}
      runbook_url: '{{ with $labels.runbook }}{{ . }}{{ else }}http://localhost:9103/runbooks/AirflowBackfillFailed{{ end }}'
      silence_url: http://localhost:9103/incidents/latest?alertname=AirflowBackfillFailed&deployment={{ urlquery $labels.deployment }}&dag_id={{ urlquery $labels.dag_id }}
  - alert: AirflowTaskFailed
    expr: topk by (deployment, dag_id, team, impact, check, severity, surge) (1, airvane:incident{alertname="AirflowTaskFailed", surge=""})
    labels:
      summary: ''
      description: ''
      task_id: ''
      run_id: ''
      try_number: ''
      error: ''
      excerpt: ''
      data_interval: ''
      run_url: ''
      log_url: ''
      ended: ''
      recovered: ''
      runbook: ''
    annotations:
      summary: '{{ or $labels.summary "Task failed" }}'
      description: '{{ $labels.description }}'
      task_id: '{{ $labels.task_id }}'
      run_id: '{{ $labels.run_id }}'
      try_number: '{{ $labels.try_number }}'
      error: '{{ $labels.error }}'
      excerpt: '{{ $labels.excerpt }}'
      data_interval: '{{ $labels.data_interval }}'
      run_url: '{{ $labels.run_url }}'
      log_url: '{{ $labels.log_url }}'
      ended: '{{ $labels.ended }}'
      recovered: '{{ or $labels.recovered "false" }}'
      dashboard_url: http://localhost:9103/d/airvane-{{ if $labels.dag_id }}dag?var-deployment={{ $labels.deployment | urlquery | reReplaceAll "[+]" "%20" }}&var-dag={{ $labels.dag_id | urlquery | reReplaceAll "[+]" "%20" }}{{ else }}triage?var-deployment={{ $labels.deployment | urlquery | reReplaceAll "[+]" "%20" }}{{ end }}
      runbook_url: '{{ with $labels.runbook }}{{ . }}{{ else }}http://localhost:9103/runbooks/AirflowTaskFailed{{ end }}'
      silence_url: http://localhost:9103/incidents/latest?alertname=AirflowTaskFailed&deployment={{ urlquery $labels.deployment }}&dag_id={{ urlquery $labels.dag_id }}
  - alert: AirflowTasksKilled
    expr: topk by (deployment, dag_id, team, impact, check, severity, surge) (1, airvane:incident{alertname="AirflowTasksKilled", surge=""})
    labels:
      summary: ''
      description: ''
      task_id: ''
      run_id: ''
      try_number: ''
      error: ''
      excerpt: ''
      data_interval: ''
      run_url: ''
      log_url: ''
      ended: ''
      recovered: ''
      runbook: ''
    annotations:
      summary: '{{ or $labels.summary "Task killed" }}'
      description: '{{ $labels.description }}'
      task_id: '{{ $labels.task_id }}'
      run_id: '{{ $labels.run_id }}'
      try_number: '{{ $labels.try_number }}'
      error: '{{ $labels.error }}'
      excerpt: '{{ $labels.excerpt }}'
      data_interval: '{{ $labels.data_interval }}'
      run_url: '{{ $labels.run_url }}'
      log_url: '{{ $labels.log_url }}'
      ended: '{{ $labels.ended }}'
      recovered: '{{ or $labels.recovered "false" }}'
      dashboard_url: http://localhost:9103/d/airvane-{{ if $labels.dag_id }}dag?var-deployment={{ $labels.deployment | urlquery | reReplaceAll "[+]" "%20" }}&var-dag={{ $labels.dag_id | urlquery | reReplaceAll "[+]" "%20" }}{{ else }}triage?var-deployment={{ $labels.deployment | urlquery | reReplaceAll "[+]" "%20" }}{{ end }}
      runbook_url: '{{ with $labels.runbook }}{{ . }}{{ else }}http://localhost:9103/runbooks/AirflowTasksKilled{{ end }}'
      silence_url: http://localhost:9103/incidents/latest?alertname=AirflowTasksKilled&deployment={{ urlquery $labels.deployment }}&dag_id={{ urlquery $labels.dag_id }}
  - alert: AirflowDataCheckFailed
    expr: topk by (deployment, dag_id, team, impact, check, severity, surge) (1, airvane:incident{alertname="AirflowDataCheckFailed", surge=""})
    labels:
      summary: ''
      description: ''
      task_id: ''
      run_id: ''
      try_number: ''
      error: ''
      excerpt: ''
      data_interval: ''
      run_url: ''
      log_url: ''
      ended: ''
      recovered: ''
      runbook: ''
    annotations:
      summary: '{{ or $labels.summary "Data check failed" }}'
      description: '{{ $labels.description }}'
      task_id: '{{ $labels.task_id }}'
      run_id: '{{ $labels.run_id }}'
      try_number: '{{ $labels.try_number }}'
      error: '{{ $labels.error }}'
      excerpt: '{{ $labels.excerpt }}'
      data_interval: '{{ $labels.data_interval }}'
      run_url: '{{ $labels.run_url }}'
      log_url: '{{ $labels.log_url }}'
      ended: '{{ $labels.ended }}'
      recovered: '{{ or $labels.recovered "false" }}'
      dashboard_url: http://localhost:9103/d/airvane-{{ if $labels.dag_id }}dag?var-deployment={{ $labels.deployment | urlquery | reReplaceAll "[+]" "%20" }}&var-dag={{ $labels.dag_id | urlquery | reReplaceAll "[+]" "%20" }}{{ else }}triage?var-deployment={{ $labels.deployment | urlquery | reReplaceAll "[+]" "%20" }}{{ end }}
      runbook_url: '{{ with $labels.runbook }}{{ . }}{{ else }}http://localhost:9103/runbooks/AirflowDataCheckFailed{{ end }}'
      silence_url: http://localhost:9103/incidents/latest?alertname=AirflowDataCheckFailed&deployment={{ urlquery $labels.deployment }}&dag_id={{ urlquery $labels.dag_id }}&check={{ urlquery $labels.check }}
  - alert: AirflowCallbacksFailing
    expr: topk by (deployment, dag_id, team, impact, check, severity, surge) (1, airvane:incident{alertname="AirflowCallbacksFailing", surge=""})
    labels:
      summary: ''
      description: ''
      ended: ''
      recovered: ''
      runbook: ''
    annotations:
      summary: '{{ or $labels.summary "Callback failed" }}'
      description: '{{ $labels.description }}'
      ended: '{{ $labels.ended }}'
      recovered: '{{ or $labels.recovered "false" }}'
      dashboard_url: http://localhost:9103/d/airvane-{{ if $labels.dag_id }}dag?var-deployment={{ $labels.deployment | urlquery | reReplaceAll "[+]" "%20" }}&var-dag={{ $labels.dag_id | urlquery | reReplaceAll "[+]" "%20" }}{{ else }}triage?var-deployment={{ $labels.deployment | urlquery | reReplaceAll "[+]" "%20" }}{{ end }}
      runbook_url: '{{ with $labels.runbook }}{{ . }}{{ else }}http://localhost:9103/runbooks/AirflowCallbacksFailing{{ end }}'
      silence_url: http://localhost:9103/incidents/latest?alertname=AirflowCallbacksFailing&deployment={{ urlquery $labels.deployment }}&dag_id={{ urlquery $labels.dag_id }}
  - alert: AirflowDagPaused
    expr: topk by (deployment, dag_id, team, impact, check, severity, surge) (1, airvane:incident{alertname="AirflowDagPaused", surge=""})
    labels:
      summary: ''
      description: ''
      ended: ''
      recovered: ''
      runbook: ''
    annotations:
      summary: '{{ or $labels.summary "DAG paused" }}'
      description: '{{ $labels.description }}'
      ended: '{{ $labels.ended }}'
      recovered: '{{ or $labels.recovered "false" }}'
      dashboard_url: http://localhost:9103/d/airvane-{{ if $labels.dag_id }}dag?var-deployment={{ $labels.deployment | urlquery | reReplaceAll "[+]" "%20" }}&var-dag={{ $labels.dag_id | urlquery | reReplaceAll "[+]" "%20" }}{{ else }}triage?var-deployment={{ $labels.deployment | urlquery | reReplaceAll "[+]" "%20" }}{{ end }}
      runbook_url: '{{ with $labels.runbook }}{{ . }}{{ else }}http://localhost:9103/runbooks/AirflowDagPaused{{ end }}'
      silence_url: http://localhost:9103/incidents/latest?alertname=AirflowDagPaused&deployment={{ urlquery $labels.deployment }}&dag_id={{ urlquery $labels.dag_id }}
  - alert: AirflowDagRemoved
    expr: topk by (deployment, dag_id, team, impact, check, severity, surge) (1, airvane:incident{alertname="AirflowDagRemoved", surge=""})
    labels:
      summary: ''
      description: ''
      ended: ''
      recovered: ''
      runbook: ''
    annotations:
      summary: '{{ or $labels.summary "DAG removed" }}'
      description: '{{ $labels.description }}'
      ended: '{{ $labels.ended }}'
      recovered: '{{ or $labels.recovered "false" }}'
      dashboard_url: http://localhost:9103/d/airvane-{{ if $labels.dag_id }}dag?var-deployment={{ $labels.deployment | urlquery | reReplaceAll "[+]" "%20" }}&var-dag={{ $labels.dag_id | urlquery | reReplaceAll "[+]" "%20" }}{{ else }}triage?var-deployment={{ $labels.deployment | urlquery | reReplaceAll "[+]" "%20" }}{{ end }}
      runbook_url: '{{ with $labels.runbook }}{{ . }}{{ else }}http://localhost:9103/runbooks/AirflowDagRemoved{{ end }}'
      silence_url: http://localhost:9103/incidents/latest?alertname=AirflowDagRemoved&deployment={{ urlquery $labels.deployment }}&dag_id={{ urlquery $labels.dag_id }}
  - alert: AirflowDagRunMissing
    expr: topk by (deployment, dag_id, team, impact, check, severity, surge) (1, airvane:incident{alertname="AirflowDagRunMissing", surge=""})
    labels:
      summary: ''
      description: ''
      ended: ''
      recovered: ''
      runbook: ''
    annotations:
      summary: '{{ or $labels.summary "Run missing" }}'
      description: '{{ $labels.description }}'
      ended: '{{ $labels.ended }}'
      recovered: '{{ or $labels.recovered "false" }}'
      dashboard_url: http://localhost:9103/d/airvane-{{ if $labels.dag_id }}dag?var-deployment={{ $labels.deployment | urlquery | reReplaceAll "[+]" "%20" }}&var-dag={{ $labels.dag_id | urlquery | reReplaceAll "[+]" "%20" }}{{ else }}triage?var-deployment={{ $labels.deployment | urlquery | reReplaceAll "[+]" "%20" }}{{ end }}
      runbook_url: '{{ with $labels.runbook }}{{ . }}{{ else }}http://localhost:9103/runbooks/AirflowDagRunMissing{{ end }}'
      silence_url: http://localhost:9103/incidents/latest?alertname=AirflowDagRunMissing&deployment={{ urlquery $labels.deployment }}&dag_id={{ urlquery $labels.dag_id }}
  - alert: AirflowDagStale
    expr: topk by (deployment, dag_id, team, impact, check, severity, surge) (1, airvane:incident{alertname="AirflowDagStale", surge=""})
    labels:
      summary: ''
      description: ''
      ended: ''
      recovered: ''
      runbook: ''
    annotations:
      summary: '{{ or $labels.summary "DAG stale" }}'
      description: '{{ $labels.description }}'
      ended: '{{ $labels.ended }}'
      recovered: '{{ or $labels.recovered "false" }}'
      dashboard_url: http://localhost:9103/d/airvane-{{ if $labels.dag_id }}dag?var-deployment={{ $labels.deployment | urlquery | reReplaceAll "[+]" "%20" }}&var-dag={{ $labels.dag_id | urlquery | reReplaceAll "[+]" "%20" }}{{ else }}triage?var-deployment={{ $labels.deployment | urlquery | reReplaceAll "[+]" "%20" }}{{ end }}
      runbook_url: '{{ with $labels.runbook }}{{ . }}{{ else }}http://localhost:9103/runbooks/AirflowDagStale{{ end }}'
      silence_url: http://localhost:9103/incidents/latest?alertname=AirflowDagStale&deployment={{ urlquery $labels.deployment }}&dag_id={{ urlquery $labels.dag_id }}
  - alert: AirflowDagBlocked
    expr: topk by (deployment, dag_id, team, impact, check, severity, surge) (1, airvane:incident{alertname="AirflowDagBlocked", surge=""})
    labels:
      summary: ''
      description: ''
      ended: ''
      recovered: ''
      runbook: ''
    annotations:
      summary: '{{ or $labels.summary "DAG blocked" }}'
      description: '{{ $labels.description }}'
      ended: '{{ $labels.ended }}'
      recovered: '{{ or $labels.recovered "false" }}'
      dashboard_url: http://localhost:9103/d/airvane-{{ if $labels.dag_id }}dag?var-deployment={{ $labels.deployment | urlquery | reReplaceAll "[+]" "%20" }}&var-dag={{ $labels.dag_id | urlquery | reReplaceAll "[+]" "%20" }}{{ else }}triage?var-deployment={{ $labels.deployment | urlquery | reReplaceAll "[+]" "%20" }}{{ end }}
      runbook_url: '{{ with $labels.runbook }}{{ . }}{{ else }}http://localhost:9103/runbooks/AirflowDagBlocked{{ end }}'
      silence_url: http://localhost:9103/incidents/latest?alertname=AirflowDagBlocked&deployment={{ urlquery $labels.deployment }}&dag_id={{ urlquery $labels.dag_id }}
  - alert: AirflowDeadlineAtRisk
    expr: topk by (deployment, dag_id, team, impact, check, severity, surge) (1, airvane:incident{alertname="AirflowDeadlineAtRisk", surge=""})
    labels:
      summary: ''
      description: ''
      ended: ''
      recovered: ''
      runbook: ''
    annotations:
      summary: '{{ or $labels.summary "Deadline at risk" }}'
      description: '{{ $labels.description }}'
      ended: '{{ $labels.ended }}'
      recovered: '{{ or $labels.recovered "false" }}'
      dashboard_url: http://localhost:9103/d/airvane-{{ if $labels.dag_id }}dag?var-deployment={{ $labels.deployment | urlquery | reReplaceAll "[+]" "%20" }}&var-dag={{ $labels.dag_id | urlquery | reReplaceAll "[+]" "%20" }}{{ else }}triage?var-deployment={{ $labels.deployment | urlquery | reReplaceAll "[+]" "%20" }}{{ end }}
      runbook_url: '{{ with $labels.runbook }}{{ . }}{{ else }}http://localhost:9103/runbooks/AirflowDeadlineAtRisk{{ end }}'
      silence_url: http://localhost:9103/incidents/latest?alertname=AirflowDeadlineAtRisk&deployment={{ urlquery $labels.deployment }}&dag_id={{ urlquery $labels.dag_id }}
  - alert: AirflowDeadlineMissed
    expr: topk by (deployment, dag_id, team, impact, check, severity, surge) (1, airvane:incident{alertname="AirflowDeadlineMissed", surge=""})
    labels:
      summary: ''
      description: ''
      task_id: ''
      run_id: ''
      run_url: ''
      ended: ''
      recovered: ''
      runbook: ''
    annotations:
      summary: '{{ or $labels.summary "Deadline missed" }}'
      description: '{{ $labels.description }}'
      task_id: '{{ $labels.task_id }}'
      run_id: '{{ $labels.run_id }}'
      run_url: '{{ $labels.run_url }}'
      ended: '{{ $labels.ended }}'
      recovered: '{{ or $labels.recovered "false" }}'
      dashboard_url: http://localhost:9103/d/airvane-{{ if $labels.dag_id }}dag?var-deployment={{ $labels.deployment | urlquery | reReplaceAll "[+]" "%20" }}&var-dag={{ $labels.dag_id | urlquery | reReplaceAll "[+]" "%20" }}{{ else }}triage?var-deployment={{ $labels.deployment | urlquery | reReplaceAll "[+]" "%20" }}{{ end }}
      runbook_url: '{{ with $labels.runbook }}{{ . }}{{ else }}http://localhost:9103/runbooks/AirflowDeadlineMissed{{ end }}'
      silence_url: http://localhost:9103/incidents/latest?alertname=AirflowDeadlineMissed&deployment={{ urlquery $labels.deployment }}&dag_id={{ urlquery $labels.dag_id }}
  - alert: AirflowDagRunSlow
    expr: topk by (deployment, dag_id, team, impact, check, severity, surge) (1, airvane:incident{alertname="AirflowDagRunSlow", surge=""})
    labels:
      summary: ''
      description: ''
      task_id: ''
      run_id: ''
      run_url: ''
      ended: ''
      recovered: ''
      runbook: ''
    annotations:
      summary: '{{ or $labels.summary "DAG run slow" }}'
      description: '{{ $labels.description }}'
      task_id: '{{ $labels.task_id }}'
      run_id: '{{ $labels.run_id }}'
      run_url: '{{ $labels.run_url }}'
      ended: '{{ $labels.ended }}'
      recovered: '{{ or $labels.recovered "false" }}'
      dashboard_url: http://localhost:9103/d/airvane-{{ if $labels.dag_id }}dag?var-deployment={{ $labels.deployment | urlquery | reReplaceAll "[+]" "%20" }}&var-dag={{ $labels.dag_id | urlquery | reReplaceAll "[+]" "%20" }}{{ else }}triage?var-deployment={{ $labels.deployment | urlquery | reReplaceAll "[+]" "%20" }}{{ end }}
      runbook_url: '{{ with $labels.runbook }}{{ . }}{{ else }}http://localhost:9103/runbooks/AirflowDagRunSlow{{ end }}'
      silence_url: http://localhost:9103/incidents/latest?alertname=AirflowDagRunSlow&deployment={{ urlquery $labels.deployment }}&dag_id={{ urlquery $labels.dag_id }}
- name: airvane-surges
  interval: 10s
  rules:
  - alert: AirflowDagFailed
    expr: topk by (deployment, dag_id, team, impact, check, severity, surge) (1, airvane:incident{alertname="AirflowDagFailed", surge!="", severity="critical"})
    labels:
      summary: ''
      description: ''
      task_id: ''
      run_id: ''
      try_number: ''
      error: ''
      excerpt: ''
      data_interval: ''
      run_url: ''
      log_url: ''
      ended: ''
      recovered: ''
      runbook: ''
      severity: critical
    annotations:
      summary: DAG failed
      description: '{{ $labels.description }}'
      task_id: '{{ $labels.task_id }}'
      run_id: '{{ $labels.run_id }}'
      try_number: '{{ $labels.try_number }}'
      error: '{{ $labels.error }}'
      excerpt: '{{ $labels.excerpt }}'
      data_interval: '{{ $labels.data_interval }}'
      run_url: '{{ $labels.run_url }}'
      log_url: '{{ $labels.log_url }}'
      ended: '{{ $labels.ended }}'
      recovered: '{{ or $labels.recovered "false" }}'
      dashboard_url: http://localhost:9103/d/airvane-triage?var-deployment={{ $labels.deployment | urlquery | reReplaceAll "[+]" "%20" }}
      runbook_url: '{{ with $labels.runbook }}{{ . }}{{ else }}http://localhost:9103/runbooks/AirflowDagFailed{{ end }}'
      silence_url: http://localhost:9103/incidents/latest?alertname=AirflowDagFailed&deployment={{ urlquery $labels.deployment }}&surge={{ urlquery $labels.surge }}
  - alert: AirflowDagFailed
    expr: max by (deployment, dag_id, team, impact, check, severity, surge, bridge, ended, recovered) (topk by (deployment, dag_id, team, impact, check, severity, surge) (1, airvane:incident{alertname="AirflowDagFailed", surge!="", severity!="critical"}))
    labels:
      ended: ''
      recovered: ''
    annotations:
      summary: DAG failed
      ended: '{{ $labels.ended }}'
      recovered: '{{ or $labels.recovered "false" }}'
      dashboard_url: http://localhost:9103/d/airvane-triage?var-deployment={{ $labels.deployment | urlquery | reReplaceAll "[+]" "%20" }}
      runbook_url: http://localhost:9103/runbooks/AirflowDagFailed
      silence_url: http://localhost:9103/incidents/latest?alertname=AirflowDagFailed&deployment={{ urlquery $labels.deployment }}&surge={{ urlquery $labels.surge }}
  - alert: AirflowBackfillFailed
    expr: topk by (deployment, dag_id, team, impact, check, severity, surge) (1, airvane:incident{alertname="AirflowBackfillFailed", surge!="", severity="critical"})
    labels:
      summary: ''
      description: ''
      ended: ''
      recovered: ''
      runbook: ''
      severity: critical
    annotations:
      summary: Backfill failed
      description: '{{ $labels.description }}'
      ended: '{{ $labels.ended }}'
      recovered: '{{ or $labels.recovered "false" }}'
      dashboard_url: http://localhost:9103/d/airvane-triage?var-deployment={{ $labels.deployment | urlquery | reReplaceAll "[+]" "%20" }}
      runbook_url: '{{ with $labels.runbook }}{{ . }}{{ else }}http://localhost:9103/runbooks/AirflowBackfillFailed{{ end }}'
      silence_url: http://localhost:9103/incidents/latest?alertname=AirflowBackfillFailed&deployment={{ urlquery $labels.deployment }}&surge={{ urlquery $labels.surge }}
  - alert: AirflowBackfillFailed
    expr: max by (deployment, dag_id, team, impact, check, severity, surge, bridge, ended, recovered) (topk by (deployment, dag_id, team, impact, check, severity, surge) (1, airvane:incident{alertname="AirflowBackfillFailed", surge!="", severity!="critical"}))
    labels:
      ended: ''
      recovered: ''
    annotations:
      summary: Backfill failed
      ended: '{{ $labels.ended }}'
      recovered: '{{ or $labels.recovered "false" }}'
      dashboard_url: http://localhost:9103/d/airvane-triage?var-deployment={{ $labels.deployment | urlquery | reReplaceAll "[+]" "%20" }}
      runbook_url: http://localhost:9103/runbooks/AirflowBackfillFailed
      silence_url: http://localhost:9103/incidents/latest?alertname=AirflowBackfillFailed&deployment={{ urlquery $labels.deployment }}&surge={{ urlquery $labels.surge }}
  - alert: AirflowTaskFailed
    expr: topk by (deployment, dag_id, team, impact, check, severity, surge) (1, airvane:incident{alertname="AirflowTaskFailed", surge!="", severity="critical"})
    labels:
      summary: ''
      description: ''
      task_id: ''
      run_id: ''
      try_number: ''
      error: ''
      excerpt: ''
      data_interval: ''
      run_url: ''
      log_url: ''
      ended: ''
      recovered: ''
      runbook: ''
      severity: critical
    annotations:
      summary: Task failed
      description: '{{ $labels.description }}'
      task_id: '{{ $labels.task_id }}'
      run_id: '{{ $labels.run_id }}'
      try_number: '{{ $labels.try_number }}'
      error: '{{ $labels.error }}'
      excerpt: '{{ $labels.excerpt }}'
      data_interval: '{{ $labels.data_interval }}'
      run_url: '{{ $labels.run_url }}'
      log_url: '{{ $labels.log_url }}'
      ended: '{{ $labels.ended }}'
      recovered: '{{ or $labels.recovered "false" }}'
      dashboard_url: http://localhost:9103/d/airvane-triage?var-deployment={{ $labels.deployment | urlquery | reReplaceAll "[+]" "%20" }}
      runbook_url: '{{ with $labels.runbook }}{{ . }}{{ else }}http://localhost:9103/runbooks/AirflowTaskFailed{{ end }}'
      silence_url: http://localhost:9103/incidents/latest?alertname=AirflowTaskFailed&deployment={{ urlquery $labels.deployment }}&surge={{ urlquery $labels.surge }}
  - alert: AirflowTaskFailed
    expr: max by (deployment, dag_id, team, impact, check, severity, surge, bridge, ended, recovered) (topk by (deployment, dag_id, team, impact, check, severity, surge) (1, airvane:incident{alertname="AirflowTaskFailed", surge!="", severity!="critical"}))
    labels:
      ended: ''
      recovered: ''
    annotations:
      summary: Task failed
      ended: '{{ $labels.ended }}'
      recovered: '{{ or $labels.recovered "false" }}'
      dashboard_url: http://localhost:9103/d/airvane-triage?var-deployment={{ $labels.deployment | urlquery | reReplaceAll "[+]" "%20" }}
      runbook_url: http://localhost:9103/runbooks/AirflowTaskFailed
      silence_url: http://localhost:9103/incidents/latest?alertname=AirflowTaskFailed&deployment={{ urlquery $labels.deployment }}&surge={{ urlquery $labels.surge }}
  - alert: AirflowTasksKilled
    expr: topk by (deployment, dag_id, team, impact, check, severity, surge) (1, airvane:incident{alertname="AirflowTasksKilled", surge!="", severity="critical"})
    labels:
      summary: ''
      description: ''
      task_id: ''
      run_id: ''
      try_number: ''
      error: ''
      excerpt: ''
      data_interval: ''
      run_url: ''
      log_url: ''
      ended: ''
      recovered: ''
      runbook: ''
      severity: critical
    annotations:
      summary: Task killed
      description: '{{ $labels.description }}'
      task_id: '{{ $labels.task_id }}'
      run_id: '{{ $labels.run_id }}'
      try_number: '{{ $labels.try_number }}'
      error: '{{ $labels.error }}'
      excerpt: '{{ $labels.excerpt }}'
      data_interval: '{{ $labels.data_interval }}'
      run_url: '{{ $labels.run_url }}'
      log_url: '{{ $labels.log_url }}'
      ended: '{{ $labels.ended }}'
      recovered: '{{ or $labels.recovered "false" }}'
      dashboard_url: http://localhost:9103/d/airvane-triage?var-deployment={{ $labels.deployment | urlquery | reReplaceAll "[+]" "%20" }}
      runbook_url: '{{ with $labels.runbook }}{{ . }}{{ else }}http://localhost:9103/runbooks/AirflowTasksKilled{{ end }}'
      silence_url: http://localhost:9103/incidents/latest?alertname=AirflowTasksKilled&deployment={{ urlquery $labels.deployment }}&surge={{ urlquery $labels.surge }}
  - alert: AirflowTasksKilled
    expr: max by (deployment, dag_id, team, impact, check, severity, surge, bridge, ended, recovered) (topk by (deployment, dag_id, team, impact, check, severity, surge) (1, airvane:incident{alertname="AirflowTasksKilled", surge!="", severity!="critical"}))
    labels:
      ended: ''
      recovered: ''
    annotations:
      summary: Task killed
      ended: '{{ $labels.ended }}'
      recovered: '{{ or $labels.recovered "false" }}'
      dashboard_url: http://localhost:9103/d/airvane-triage?var-deployment={{ $labels.deployment | urlquery | reReplaceAll "[+]" "%20" }}
      runbook_url: http://localhost:9103/runbooks/AirflowTasksKilled
      silence_url: http://localhost:9103/incidents/latest?alertname=AirflowTasksKilled&deployment={{ urlquery $labels.deployment }}&surge={{ urlquery $labels.surge }}
  - alert: AirflowDataCheckFailed
    expr: topk by (deployment, dag_id, team, impact, check, severity, surge) (1, airvane:incident{alertname="AirflowDataCheckFailed", surge!="", severity="critical"})
    labels:
      summary: ''
      description: ''
      task_id: ''
      run_id: ''
      try_number: ''
      error: ''
      excerpt: ''
      data_interval: ''
      run_url: ''
      log_url: ''
      ended: ''
      recovered: ''
      runbook: ''
      severity: critical
    annotations:
      summary: Data check failed
      description: '{{ $labels.description }}'
      task_id: '{{ $labels.task_id }}'
      run_id: '{{ $labels.run_id }}'
      try_number: '{{ $labels.try_number }}'
      error: '{{ $labels.error }}'
      excerpt: '{{ $labels.excerpt }}'
      data_interval: '{{ $labels.data_interval }}'
      run_url: '{{ $labels.run_url }}'
      log_url: '{{ $labels.log_url }}'
      ended: '{{ $labels.ended }}'
      recovered: '{{ or $labels.recovered "false" }}'
      dashboard_url: http://localhost:9103/d/airvane-triage?var-deployment={{ $labels.deployment | urlquery | reReplaceAll "[+]" "%20" }}
      runbook_url: '{{ with $labels.runbook }}{{ . }}{{ else }}http://localhost:9103/runbooks/AirflowDataCheckFailed{{ end }}'
      silence_url: http://localhost:9103/incidents/latest?alertname=AirflowDataCheckFailed&deployment={{ urlquery $labels.deployment }}&surge={{ urlquery $labels.surge }}
  - alert: AirflowDataCheckFailed
    expr: max by (deployment, dag_id, team, impact, check, severity, surge, bridge, ended, recovered) (topk by (deployment, dag_id, team, impact, check, severity, surge) (1, airvane:incident{alertname="AirflowDataCheckFailed", surge!="", severity!="critical"}))
    labels:
      ended: ''
      recovered: ''
    annotations:
      summary: Data check failed
      ended: '{{ $labels.ended }}'
      recovered: '{{ or $labels.recovered "false" }}'
      dashboard_url: http://localhost:9103/d/airvane-triage?var-deployment={{ $labels.deployment | urlquery | reReplaceAll "[+]" "%20" }}
      runbook_url: http://localhost:9103/runbooks/AirflowDataCheckFailed
      silence_url: http://localhost:9103/incidents/latest?alertname=AirflowDataCheckFailed&deployment={{ urlquery $labels.deployment }}&surge={{ urlquery $labels.surge }}
  - alert: AirflowCallbacksFailing
    expr: topk by (deployment, dag_id, team, impact, check, severity, surge) (1, airvane:incident{alertname="AirflowCallbacksFailing", surge!="", severity="critical"})
    labels:
      summary: ''
      description: ''
      ended: ''
      recovered: ''
      runbook: ''
      severity: critical
    annotations:
      summary: Callback failed
      description: '{{ $labels.description }}'
      ended: '{{ $labels.ended }}'
      recovered: '{{ or $labels.recovered "false" }}'
      dashboard_url: http://localhost:9103/d/airvane-triage?var-deployment={{ $labels.deployment | urlquery | reReplaceAll "[+]" "%20" }}
      runbook_url: '{{ with $labels.runbook }}{{ . }}{{ else }}http://localhost:9103/runbooks/AirflowCallbacksFailing{{ end }}'
      silence_url: http://localhost:9103/incidents/latest?alertname=AirflowCallbacksFailing&deployment={{ urlquery $labels.deployment }}&surge={{ urlquery $labels.surge }}
  - alert: AirflowCallbacksFailing
    expr: max by (deployment, dag_id, team, impact, check, severity, surge, bridge, ended, recovered) (topk by (deployment, dag_id, team, impact, check, severity, surge) (1, airvane:incident{alertname="AirflowCallbacksFailing", surge!="", severity!="critical"}))
    labels:
      ended: ''
      recovered: ''
    annotations:
      summary: Callback failed
      ended: '{{ $labels.ended }}'
      recovered: '{{ or $labels.recovered "false" }}'
      dashboard_url: http://localhost:9103/d/airvane-triage?var-deployment={{ $labels.deployment | urlquery | reReplaceAll "[+]" "%20" }}
      runbook_url: http://localhost:9103/runbooks/AirflowCallbacksFailing
      silence_url: http://localhost:9103/incidents/latest?alertname=AirflowCallbacksFailing&deployment={{ urlquery $labels.deployment }}&surge={{ urlquery $labels.surge }}
  - alert: AirflowDagPaused
    expr: topk by (deployment, dag_id, team, impact, check, severity, surge) (1, airvane:incident{alertname="AirflowDagPaused", surge!="", severity="critical"})
    labels:
      summary: ''
      description: ''
      ended: ''
      recovered: ''
      runbook: ''
      severity: critical
    annotations:
      summary: DAG paused
      description: '{{ $labels.description }}'
      ended: '{{ $labels.ended }}'
      recovered: '{{ or $labels.recovered "false" }}'
      dashboard_url: http://localhost:9103/d/airvane-triage?var-deployment={{ $labels.deployment | urlquery | reReplaceAll "[+]" "%20" }}
      runbook_url: '{{ with $labels.runbook }}{{ . }}{{ else }}http://localhost:9103/runbooks/AirflowDagPaused{{ end }}'
      silence_url: http://localhost:9103/incidents/latest?alertname=AirflowDagPaused&deployment={{ urlquery $labels.deployment }}&surge={{ urlquery $labels.surge }}
  - alert: AirflowDagPaused
    expr: max by (deployment, dag_id, team, impact, check, severity, surge, bridge, ended, recovered) (topk by (deployment, dag_id, team, impact, check, severity, surge) (1, airvane:incident{alertname="AirflowDagPaused", surge!="", severity!="critical"}))
    labels:
      ended: ''
      recovered: ''
    annotations:
      summary: DAG paused
      ended: '{{ $labels.ended }}'
      recovered: '{{ or $labels.recovered "false" }}'
      dashboard_url: http://localhost:9103/d/airvane-triage?var-deployment={{ $labels.deployment | urlquery | reReplaceAll "[+]" "%20" }}
      runbook_url: http://localhost:9103/runbooks/AirflowDagPaused
      silence_url: http://localhost:9103/incidents/latest?alertname=AirflowDagPaused&deployment={{ urlquery $labels.deployment }}&surge={{ urlquery $labels.surge }}
  - alert: AirflowDagRemoved
    expr: topk by (deployment, dag_id, team, impact, check, severity, surge) (1, airvane:incident{alertname="AirflowDagRemoved", surge!="", severity="critical"})
    labels:
      summary: ''
      description: ''
      ended: ''
      recovered: ''
      runbook: ''
      severity: critical
    annotations:
      summary: DAG removed
      description: '{{ $labels.description }}'
      ended: '{{ $labels.ended }}'
      recovered: '{{ or $labels.recovered "false" }}'
      dashboard_url: http://localhost:9103/d/airvane-triage?var-deployment={{ $labels.deployment | urlquery | reReplaceAll "[+]" "%20" }}
      runbook_url: '{{ with $labels.runbook }}{{ . }}{{ else }}http://localhost:9103/runbooks/AirflowDagRemoved{{ end }}'
      silence_url: http://localhost:9103/incidents/latest?alertname=AirflowDagRemoved&deployment={{ urlquery $labels.deployment }}&surge={{ urlquery $labels.surge }}
  - alert: AirflowDagRemoved
    expr: max by (deployment, dag_id, team, impact, check, severity, surge, bridge, ended, recovered) (topk by (deployment, dag_id, team, impact, check, severity, surge) (1, airvane:incident{alertname="AirflowDagRemoved", surge!="", severity!="critical"}))
    labels:
      ended: ''
      recovered: ''
    annotations:
      summary: DAG removed
      ended: '{{ $labels.ended }}'
      recovered: '{{ or $labels.recovered "false" }}'
      dashboard_url: http://localhost:9103/d/airvane-triage?var-deployment={{ $labels.deployment | urlquery | reReplaceAll "[+]" "%20" }}
      runbook_url: http://localhost:9103/runbooks/AirflowDagRemoved
      silence_url: http://localhost:9103/incidents/latest?alertname=AirflowDagRemoved&deployment={{ urlquery $labels.deployment }}&surge={{ urlquery $labels.surge }}
  - alert: AirflowDagRunMissing
    expr: topk by (deployment, dag_id, team, impact, check, severity, surge) (1, airvane:incident{alertname="AirflowDagRunMissing", surge!="", severity="critical"})
    labels:
      summary: ''
      description: ''
      ended: ''
      recovered: ''
      runbook: ''
      severity: critical
    annotations:
      summary: Run missing
      description: '{{ $labels.description }}'
      ended: '{{ $labels.ended }}'
      recovered: '{{ or $labels.recovered "false" }}'
      dashboard_url: http://localhost:9103/d/airvane-triage?var-deployment={{ $labels.deployment | urlquery | reReplaceAll "[+]" "%20" }}
      runbook_url: '{{ with $labels.runbook }}{{ . }}{{ else }}http://localhost:9103/runbooks/AirflowDagRunMissing{{ end }}'
      silence_url: http://localhost:9103/incidents/latest?alertname=AirflowDagRunMissing&deployment={{ urlquery $labels.deployment }}&surge={{ urlquery $labels.surge }}
  - alert: AirflowDagRunMissing
    expr: max by (deployment, dag_id, team, impact, check, severity, surge, bridge, ended, recovered) (topk by (deployment, dag_id, team, impact, check, severity, surge) (1, airvane:incident{alertname="AirflowDagRunMissing", surge!="", severity!="critical"}))
    labels:
      ended: ''
      recovered: ''
    annotations:
      summary: Run missing
      ended: '{{ $labels.ended }}'
      recovered: '{{ or $labels.recovered "false" }}'
      dashboard_url: http://localhost:9103/d/airvane-triage?var-deployment={{ $labels.deployment | urlquery | reReplaceAll "[+]" "%20" }}
      runbook_url: http://localhost:9103/runbooks/AirflowDagRunMissing
      silence_url: http://localhost:9103/incidents/latest?alertname=AirflowDagRunMissing&deployment={{ urlquery $labels.deployment }}&surge={{ urlquery $labels.surge }}
  - alert: AirflowDagStale
    expr: topk by (deployment, dag_id, team, impact, check, severity, surge) (1, airvane:incident{alertname="AirflowDagStale", surge!="", severity="critical"})
    labels:
      summary: ''
      description: ''
      ended: ''
      recovered: ''
      runbook: ''
      severity: critical
    annotations:
      summary: DAG stale
      description: '{{ $labels.description }}'
      ended: '{{ $labels.ended }}'
      recovered: '{{ or $labels.recovered "false" }}'
      dashboard_url: http://localhost:9103/d/airvane-triage?var-deployment={{ $labels.deployment | urlquery | reReplaceAll "[+]" "%20" }}
      runbook_url: '{{ with $labels.runbook }}{{ . }}{{ else }}http://localhost:9103/runbooks/AirflowDagStale{{ end }}'
      silence_url: http://localhost:9103/incidents/latest?alertname=AirflowDagStale&deployment={{ urlquery $labels.deployment }}&surge={{ urlquery $labels.surge }}
  - alert: AirflowDagStale
    expr: max by (deployment, dag_id, team, impact, check, severity, surge, bridge, ended, recovered) (topk by (deployment, dag_id, team, impact, check, severity, surge) (1, airvane:incident{alertname="AirflowDagStale", surge!="", severity!="critical"}))
    labels:
      ended: ''
      recovered: ''
    annotations:
      summary: DAG stale
      ended: '{{ $labels.ended }}'
      recovered: '{{ or $labels.recovered "false" }}'
      dashboard_url: http://localhost:9103/d/airvane-triage?var-deployment={{ $labels.deployment | urlquery | reReplaceAll "[+]" "%20" }}
      runbook_url: http://localhost:9103/runbooks/AirflowDagStale
      silence_url: http://localhost:9103/incidents/latest?alertname=AirflowDagStale&deployment={{ urlquery $labels.deployment }}&surge={{ urlquery $labels.surge }}
  - alert: AirflowDagBlocked
    expr: topk by (deployment, dag_id, team, impact, check, severity, surge) (1, airvane:incident{alertname="AirflowDagBlocked", surge!="", severity="critical"})
    labels:
      summary: ''
      description: ''
      ended: ''
      recovered: ''
      runbook: ''
      severity: critical
    annotations:
      summary: DAG blocked
      description: '{{ $labels.description }}'
      ended: '{{ $labels.ended }}'
      recovered: '{{ or $labels.recovered "false" }}'
      dashboard_url: http://localhost:9103/d/airvane-triage?var-deployment={{ $labels.deployment | urlquery | reReplaceAll "[+]" "%20" }}
      runbook_url: '{{ with $labels.runbook }}{{ . }}{{ else }}http://localhost:9103/runbooks/AirflowDagBlocked{{ end }}'
      silence_url: http://localhost:9103/incidents/latest?alertname=AirflowDagBlocked&deployment={{ urlquery $labels.deployment }}&surge={{ urlquery $labels.surge }}
  - alert: AirflowDagBlocked
    expr: max by (deployment, dag_id, team, impact, check, severity, surge, bridge, ended, recovered) (topk by (deployment, dag_id, team, impact, check, severity, surge) (1, airvane:incident{alertname="AirflowDagBlocked", surge!="", severity!="critical"}))
    labels:
      ended: ''
      recovered: ''
    annotations:
      summary: DAG blocked
      ended: '{{ $labels.ended }}'
      recovered: '{{ or $labels.recovered "false" }}'
      dashboard_url: http://localhost:9103/d/airvane-triage?var-deployment={{ $labels.deployment | urlquery | reReplaceAll "[+]" "%20" }}
      runbook_url: http://localhost:9103/runbooks/AirflowDagBlocked
      silence_url: http://localhost:9103/incidents/latest?alertname=AirflowDagBlocked&deployment={{ urlquery $labels.deployment }}&surge={{ urlquery $labels.surge }}
  - alert: AirflowDeadlineAtRisk
    expr: topk by (deployment, dag_id, team, impact, check, severity, surge) (1, airvane:incident{alertname="AirflowDeadlineAtRisk", surge!="", severity="critical"})
    labels:
      summary: ''
      description: ''
      ended: ''
      recovered: ''
      runbook: ''
      severity: critical
    annotations:
      summary: Deadline at risk
      description: '{{ $labels.description }}'
      ended: '{{ $labels.ended }}'
      recovered: '{{ or $labels.recovered "false" }}'
      dashboard_url: http://localhost:9103/d/airvane-triage?var-deployment={{ $labels.deployment | urlquery | reReplaceAll "[+]" "%20" }}
      runbook_url: '{{ with $labels.runbook }}{{ . }}{{ else }}http://localhost:9103/runbooks/AirflowDeadlineAtRisk{{ end }}'
      silence_url: http://localhost:9103/incidents/latest?alertname=AirflowDeadlineAtRisk&deployment={{ urlquery $labels.deployment }}&surge={{ urlquery $labels.surge }}
  - alert: AirflowDeadlineAtRisk
    expr: max by (deployment, dag_id, team, impact, check, severity, surge, bridge, ended, recovered) (topk by (deployment, dag_id, team, impact, check, severity, surge) (1, airvane:incident{alertname="AirflowDeadlineAtRisk", surge!="", severity!="critical"}))
    labels:
      ended: ''
      recovered: ''
    annotations:
      summary: Deadline at risk
      ended: '{{ $labels.ended }}'
      recovered: '{{ or $labels.recovered "false" }}'
      dashboard_url: http://localhost:9103/d/airvane-triage?var-deployment={{ $labels.deployment | urlquery | reReplaceAll "[+]" "%20" }}
      runbook_url: http://localhost:9103/runbooks/AirflowDeadlineAtRisk
      silence_url: http://localhost:9103/incidents/latest?alertname=AirflowDeadlineAtRisk&deployment={{ urlquery $labels.deployment }}&surge={{ urlquery $labels.surge }}
  - alert: AirflowDeadlineMissed
    expr: topk by (deployment, dag_id, team, impact, check, severity, surge) (1, airvane:incident{alertname="AirflowDeadlineMissed", surge!="", severity="critical"})
    labels:
      summary: ''
      description: ''
      task_id: ''
      run_id: ''
      run_url: ''
      ended: ''
      recovered: ''
      runbook: ''
      severity: critical
    annotations:
      summary: Deadline missed
      description: '{{ $labels.description }}'
      task_id: '{{ $labels.task_id }}'
      run_id: '{{ $labels.run_id }}'
      run_url: '{{ $labels.run_url }}'
      ended: '{{ $labels.ended }}'
      recovered: '{{ or $labels.recovered "false" }}'
      dashboard_url: http://localhost:9103/d/airvane-triage?var-deployment={{ $labels.deployment | urlquery | reReplaceAll "[+]" "%20" }}
      runbook_url: '{{ with $labels.runbook }}{{ . }}{{ else }}http://localhost:9103/runbooks/AirflowDeadlineMissed{{ end }}'
      silence_url: http://localhost:9103/incidents/latest?alertname=AirflowDeadlineMissed&deployment={{ urlquery $labels.deployment }}&surge={{ urlquery $labels.surge }}
  - alert: AirflowDeadlineMissed
    expr: max by (deployment, dag_id, team, impact, check, severity, surge, bridge, ended, recovered) (topk by (deployment, dag_id, team, impact, check, severity, surge) (1, airvane:incident{alertname="AirflowDeadlineMissed", surge!="", severity!="critical"}))
    labels:
      ended: ''
      recovered: ''
    annotations:
      summary: Deadline missed
      ended: '{{ $labels.ended }}'
      recovered: '{{ or $labels.recovered "false" }}'
      dashboard_url: http://localhost:9103/d/airvane-triage?var-deployment={{ $labels.deployment | urlquery | reReplaceAll "[+]" "%20" }}
      runbook_url: http://localhost:9103/runbooks/AirflowDeadlineMissed
      silence_url: http://localhost:9103/incidents/latest?alertname=AirflowDeadlineMissed&deployment={{ urlquery $labels.deployment }}&surge={{ urlquery $labels.surge }}
  - alert: AirflowDagRunSlow
    expr: topk by (deployment, dag_id, team, impact, check, severity, surge) (1, airvane:incident{alertname="AirflowDagRunSlow", surge!="", severity="critical"})
    labels:
      summary: ''
      description: ''
      task_id: ''
      run_id: ''
      run_url: ''
      ended: ''
      recovered: ''
      runbook: ''
      severity: critical
    annotations:
      summary: DAG run slow
      description: '{{ $labels.description }}'
      task_id: '{{ $labels.task_id }}'
      run_id: '{{ $labels.run_id }}'
      run_url: '{{ $labels.run_url }}'
      ended: '{{ $labels.ended }}'
      recovered: '{{ or $labels.recovered "false" }}'
      dashboard_url: http://localhost:9103/d/airvane-triage?var-deployment={{ $labels.deployment | urlquery | reReplaceAll "[+]" "%20" }}
      runbook_url: '{{ with $labels.runbook }}{{ . }}{{ else }}http://localhost:9103/runbooks/AirflowDagRunSlow{{ end }}'
      silence_url: http://localhost:9103/incidents/latest?alertname=AirflowDagRunSlow&deployment={{ urlquery $labels.deployment }}&surge={{ urlquery $labels.surge }}
  - alert: AirflowDagRunSlow
    expr: max by (deployment, dag_id, team, impact, check, severity, surge, bridge, ended, recovered) (topk by (deployment, dag_id, team, impact, check, severity, surge) (1, airvane:incident{alertname="AirflowDagRunSlow", surge!="", severity!="critical"}))
    labels:
      ended: ''
      recovered: ''
    annotations:
      summary: DAG run slow
      ended: '{{ $labels.ended }}'
      recovered: '{{ or $labels.recovered "false" }}'
      dashboard_url: http://localhost:9103/d/airvane-triage?var-deployment={{ $labels.deployment | urlquery | reReplaceAll "[+]" "%20" }}
      runbook_url: http://localhost:9103/runbooks/AirflowDagRunSlow
      silence_url: http://localhost:9103/incidents/latest?alertname=AirflowDagRunSlow&deployment={{ urlquery $labels.deployment }}&surge={{ urlquery $labels.surge }}
