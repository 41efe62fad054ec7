# Generated from alert_rules/source/tasks.yml by `python -m alert_rules.generate`.
groups:
- name: airvane-tasks
  interval: 5s
  rules:
  - record: airvane:airflow_retry_storm:condition
    expr: |-
      topk by (deployment, bridge) (1,
        max by (deployment, bridge) (
          airflow_retry_storm_ratio
        )
        or (airvane:airflow_retry_storm:condition unless on () airvane_threshold
          or airvane:airflow_retry_storm:condition unless on (bridge) airvane_threshold and on (bridge) (up{job="airvane"} or last_over_time(up{job="airvane", bridge!=""}[65m])))
        or on (deployment, bridge) (airvane:airflow_retry_storm:condition and on (bridge) airvane_state_lost_seconds{part=~"values|records"} < 1800)
      )
  - record: airvane:airflow_retry_storm:explained
    expr: |-
      max by (deployment, bridge) (airvane:airflow_retry_storm:condition unless (airvane:airflow_retry_storm:condition
      unless on (deployment) present_over_time(airvane:cause{alertname=~"AirflowDatabaseDown|AirflowApiDown"}[120s])
      unless on (deployment) present_over_time(airvane:incident{alertname=~"AirflowFailureSurge", severity!="info"}[120s])))
      or (airvane:airflow_retry_storm:explained == on (deployment, bridge) max by (deployment, bridge) (airvane:airflow_retry_storm:condition))
  - record: airvane:airflow_retry_storm:unexplained
    expr: |-
      airvane:airflow_retry_storm:condition unless on (deployment, bridge) airvane:airflow_retry_storm:explained
      or airvane:airflow_retry_storm:condition and on (deployment, bridge) (
        ALERTS{alertname="AirflowRetryStorm", alertstate="firing"}
        or present_over_time(ALERTS{alertname="AirflowRetryStorm", alertstate="firing"}[65m]) unless on (deployment, bridge) present_over_time(airvane:airflow_retry_storm:ended[65m])
      )
  - record: airvane:airflow_retry_storm:flapping
    expr: |-
      group by (deployment, bridge) (
        airvane:airflow_retry_storm:unexplained offset 1s and on (deployment, bridge) ALERTS{alertname="AirflowRetryStorm", alertstate="firing"}
        and on (deployment, bridge) (airvane:airflow_retry_storm:ended or airvane:airflow_retry_storm:flapping)
      ) * (time() + scalar(max(last_over_time(airvane_threshold{threshold="flapping_window"}[65m]))))
      or on (deployment, bridge) last_over_time(airvane:airflow_retry_storm:flapping[65m]) > time()
    labels:
      flapping: 'true'
  - record: airvane:airflow_retry_storm:ended
    expr: |-
      group by (deployment, bridge) (
        airvane:airflow_retry_storm:unexplained offset 1s and on (deployment, bridge) ALERTS{alertname="AirflowRetryStorm", alertstate="firing"}
        unless on (deployment, bridge) airvane:airflow_retry_storm:unexplained
      ) * (time() + scalar(max(last_over_time(airvane_threshold{threshold="flapping_window"}[65m]))))
      or on (deployment, bridge) last_over_time(airvane:airflow_retry_storm:ended[65m]) > time()
  - alert: AirflowRetryStorm
    expr: airvane:airflow_retry_storm:unexplained or on (deployment, bridge) airvane:airflow_retry_storm:flapping
    for: 5s
    labels:
      severity: warning
      flapping: ''
    annotations:
      summary: Retry storm
      description: '{{ if $labels.flapping }}It has cleared, but it is flapping. Unless it comes back, it stays open until {{ $value | humanizeTimestamp | reReplaceAll ":[0-9.]+ [+]0000" "" }}.{{ else }}{{ $value | humanizePercentage }} of the tries of the last ten minutes failed and will be retried.{{ if printf "airvane:airflow_retry_storm:ended{deployment=%q, bridge=%q}" $labels.deployment $labels.bridge | query }} It is flapping, so it will stay open for a while after it clears.{{ end }}{{ end }}'
      ended: Few tries have ended in a retry for a while.
      dashboard_url: http://localhost:9103/d/airvane-triage?var-deployment={{ $labels.deployment | urlquery | reReplaceAll "[+]" "%20" }}
      runbook_url: http://localhost:9103/runbooks/AirflowRetryStorm
      silence_url: http://localhost:9103/incidents/latest?alertname=AirflowRetryStorm&deployment={{ urlquery $labels.deployment }}
