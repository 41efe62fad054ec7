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
      max by (deployment) (airvane:airflow_retry_storm:condition unless (airvane:airflow_retry_storm:condition unless on (deployment) max_over_time(ALERTS{alertname=~"AirflowDatabaseDown|AirflowApiDown|AirflowFailureSurge", alertstate="firing", severity!="info"}[120s])))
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
