# Generated from alert_rules/source/monitoring.yml by `python -m alert_rules.generate`.
groups:
- name: airvane-monitoring
  interval: 5s
  rules:
  - alert: AirvaneBridgeDown
    expr: absent(time() - timestamp(airvane_threshold) < 30) unless on () (absent(time() - timestamp(up) < 30) and on () last_over_time(up{job=~".*airvane.*"}[1d]))
    for: 1m
    labels:
      severity: critical
    annotations:
      summary: Airvane's bridge is down
      description: Prometheus has not reached the bridge for a minute or more. Until it does, no new Airflow incident is noticed, and those that are firing stay as they are.
      dashboard_url: http://localhost:9103/d/airvane-airvane
      runbook_url: http://localhost:9103/runbooks/AirvaneBridgeDown
      silence_url: http://localhost:9093/#/silences/new?filter=%7Balertname%3D%22AirvaneBridgeDown%22%7D
  - alert: AirvanePrometheusFailing
    expr: (absent(time() - timestamp(up) < 30) and on () last_over_time(up{job=~".*airvane.*"}[1d]))
    for: 30s
    labels:
      severity: critical
    annotations:
      summary: Airvane cannot page
      description: Airvane's Prometheus is down or stores no samples, most often because its disk is full. No new Airflow incident is noticed until that is put right.
      dashboard_url: http://localhost:9103/d/airvane-airvane
      runbook_url: http://localhost:9103/runbooks/AirvanePrometheusFailing
      silence_url: http://localhost:9093/#/silences/new?filter=%7Balertname%3D%22AirvanePrometheusFailing%22%7D
  - record: airvane:airvane_disk_filling:condition
    expr: |-
      topk by () (1,
        max by () (
          airvane_disk_free_bytes < clamp_max(airvane_disk_size_bytes / 10, 20 * 2^30) * (1 + scalar(count(ALERTS{alertname="AirvaneDiskFilling", alertstate="firing"}) or vector(0)) / 2)
          or (
            airvane_disk_free_bytes < airvane_disk_size_bytes * 0.3 * (1 + scalar(count(ALERTS{alertname="AirvaneDiskFilling", alertstate="firing"}) or vector(0)) / 2)
            and predict_linear(airvane_disk_free_bytes[6h], 86400 * (1 + scalar(count(ALERTS{alertname="AirvaneDiskFilling", alertstate="firing"}) or vector(0)) / 2)) < 0
            and airvane_disk_free_bytes offset 3h
          )
        )
        or (airvane:airvane_disk_filling:condition unless on () airvane_threshold)
      )
  - alert: AirvaneDiskFilling
    expr: airvane:airvane_disk_filling:condition
    labels:
      severity: warning
    annotations:
      summary: Airvane's disk is filling up
      description: The disk that holds Airvane's state has {{ $value | humanize1024 }}B free. Once it is full, no incident is noticed.
      dashboard_url: http://localhost:9103/d/airvane-airvane
      runbook_url: http://localhost:9103/runbooks/AirvaneDiskFilling
      silence_url: http://localhost:9093/#/silences/new?filter=%7Balertname%3D%22AirvaneDiskFilling%22%7D
  - record: airvane:airvane_state_lost:condition
    expr: |-
      topk by () (1,
        max by () (
          airvane_state_lost_seconds < 3600
          or resets(airvane_listened_seconds_total[1h]) > 0
        )
        or (airvane:airvane_state_lost:condition unless on () airvane_threshold)
      )
  - alert: AirvaneStateLost
    expr: airvane:airvane_state_lost:condition
    labels:
      severity: warning
    annotations:
      summary: Airvane lost some of its state
      description: 'The bridge started without some of what it had stored. Counts may be too low, and a failure from before may be forgotten: check in Airflow what was failing.'
      dashboard_url: http://localhost:9103/d/airvane-airvane
      runbook_url: http://localhost:9103/runbooks/AirvaneStateLost
      silence_url: http://localhost:9093/#/silences/new?filter=%7Balertname%3D%22AirvaneStateLost%22%7D
  - record: airvane:airvane_api_refused:condition
    expr: |-
      topk by (deployment) (1,
        max by (deployment, reason, detail, resource) (
          airvane_api_refused_seconds{reason!="unreachable"} >= scalar(max(airvane_threshold{threshold="api_down_for"}))
          or (airvane_api_refused_seconds >= scalar(max(airvane_threshold{threshold="api_down_for"})) and on (deployment) airflow_component_silence_seconds)
          or airvane_api_failing_seconds{resource!="audit_log"} >= scalar(max(airvane_threshold{threshold="api_down_for"}))
        )
        or (airvane:airvane_api_refused:condition unless on () airvane_threshold)
        or on (deployment) (airvane:airvane_api_refused:condition and on () airvane_state_lost_seconds{part=~"values|records"} < 1800)
      )
  - record: airvane:airvane_api_refused:unexplained
    expr: |-
      (airvane:airvane_api_refused:condition unless on (deployment) max_over_time(ALERTS{alertname=~"AirflowDatabaseDown", alertstate="firing", severity!="info"}[120s]))
      or (airvane:airvane_api_refused:condition and on (deployment) ALERTS{alertname="AirvaneApiRefused", alertstate="firing"})
  - alert: AirvaneApiRefused
    expr: topk by (deployment) (1, airvane:airvane_api_refused:unexplained)
    labels:
      severity: warning
      reason: ''
      detail: ''
      resource: ''
    annotations:
      summary: Airvane cannot read Airflow's API
      description: Airvane has not been able to read {{ if $labels.resource }}part of {{ end }}the API for {{ $value | humanizeDuration | reReplaceAll "[.][0-9]+" "" }}. {{ or $labels.detail $labels.reason }}{{ if not $labels.resource }} Missing, stale and hung runs go unnoticed meanwhile.{{ end }}
      dashboard_url: http://localhost:9103/d/airvane-airvane?var-deployment={{ $labels.deployment | urlquery | reReplaceAll "[+]" "%20" }}
      runbook_url: http://localhost:9103/runbooks/AirvaneApiRefused
      silence_url: http://localhost:9093/#/silences/new?filter=%7Balertname%3D%22AirvaneApiRefused%22%2Cdeployment%3D{{ printf "%q" $labels.deployment | urlquery | reReplaceAll "[+]" "%20" }}%7D
  - record: airvane:airvane_dropping_data:condition
    expr: |-
      topk by (reason) (1,
        max by (reason) (
          airvane_dropped_recent{reason=~"kernel|series_limit|custom_series_limit|connection_limit|sender_overflow"}
          or airvane_dropped_recent >= scalar(max(airvane_threshold{threshold="dropped_inputs"}))
          or label_replace(airvane_state_durable == 0, "reason", "state_not_saved", "", "")
        )
        or (airvane:airvane_dropping_data:condition unless on () airvane_threshold)
      )
  - alert: AirvaneDroppingData
    expr: airvane:airvane_dropping_data:condition
    labels:
      severity: warning
    annotations:
      summary: Airvane is dropping data
      description: '{{ if eq $labels.reason "state_not_saved" }}The bridge cannot save its state, and a restart would lose what comes now. {{- else }}The bridge has dropped input ({{ $labels.reason }}, {{ $value | printf "%.0f" }} so far). Its log has an example.{{ end }}'
      dashboard_url: http://localhost:9103/d/airvane-airvane
      runbook_url: http://localhost:9103/runbooks/AirvaneDroppingData
      silence_url: http://localhost:9093/#/silences/new?filter=%7Balertname%3D%22AirvaneDroppingData%22%2Creason%3D{{ printf "%q" $labels.reason | urlquery | reReplaceAll "[+]" "%20" }}%7D
  - record: airvane:airvane_sink_failing:condition
    expr: |-
      topk by (sink) (1,
        max by (sink, problem) (
          airvane_sink_failing_seconds >= scalar(max(airvane_threshold{threshold="sink_failing_for"}))
          or on (sink) label_replace(increase(airvane_events_shed_total[15m]) > 0, "problem", "shed", "", "")
          or on (sink) label_replace(increase(airvane_events_rejected_total[15m]) > 0, "problem", "rejected", "", "")
        )
        or (airvane:airvane_sink_failing:condition unless on () airvane_threshold)
      )
  - alert: AirvaneSinkFailing
    expr: topk by (sink) (1, airvane:airvane_sink_failing:condition)
    labels:
      severity: warning
      problem: ''
    annotations:
      summary: Events are not being delivered
      description: '{{ if eq $labels.problem "shed" }}The queue for {{ $labels.sink }} was full, and events were lost {{- else if $labels.problem }}{{ $labels.sink }} has rejected some events {{- else }}{{ $labels.sink }} has taken no events for {{ $value | humanizeDuration | reReplaceAll "[.][0-9]+" "" }}. They wait on disk, until the queue is full{{ end }}.'
      dashboard_url: http://localhost:9103/d/airvane-airvane
      runbook_url: http://localhost:9103/runbooks/AirvaneSinkFailing
      silence_url: http://localhost:9093/#/silences/new?filter=%7Balertname%3D%22AirvaneSinkFailing%22%2Csink%3D{{ printf "%q" $labels.sink | urlquery | reReplaceAll "[+]" "%20" }}%7D
  - record: airvane:airvane_settings_refused:condition
    expr: |-
      topk by (refused) (1,
        max by (refused) (
          label_replace(airvane_settings_current == 0, "refused", "settings", "", "")
          or on (refused) label_replace(airvane_events_lookup_current == 0, "refused", "lookup", "", "")
        )
        or (airvane:airvane_settings_refused:condition unless on () airvane_threshold)
      )
  - alert: AirvaneSettingsRefused
    expr: airvane:airvane_settings_refused:condition
    for: 5m
    labels:
      severity: warning
    annotations:
      summary: An edit to Airvane's settings was refused
      description: The bridge could not use {{ if eq $labels.refused "lookup" }}the lookup file for events{{ else }}airvane.yml{{ end }} after it changed, and goes on with the older one. Its log says what is wrong.
      dashboard_url: http://localhost:9103/d/airvane-airvane
      runbook_url: http://localhost:9103/runbooks/AirvaneSettingsRefused
      silence_url: http://localhost:9093/#/silences/new?filter=%7Balertname%3D%22AirvaneSettingsRefused%22%2Crefused%3D{{ printf "%q" $labels.refused | urlquery | reReplaceAll "[+]" "%20" }}%7D
  - alert: AirvaneNotificationsFailing
    expr: sum by (integration) (increase(alertmanager_notification_requests_failed_total[2m])) > 0
    for: 3m
    labels:
      severity: warning
    annotations:
      summary: Pages are not being delivered
      description: Alertmanager's attempts to send through {{ $labels.integration }} keep failing. Somebody is not getting their pages.
      dashboard_url: http://localhost:9103/d/airvane-airvane
      runbook_url: http://localhost:9103/runbooks/AirvaneNotificationsFailing
      silence_url: http://localhost:9093/#/silences/new?filter=%7Balertname%3D%22AirvaneNotificationsFailing%22%2Cintegration%3D{{ printf "%q" $labels.integration | urlquery | reReplaceAll "[+]" "%20" }}%7D
  - alert: AirvaneWatchdog
    expr: vector(1) unless on () (absent(time() - timestamp(up) < 30) and on () last_over_time(up{job=~".*airvane.*"}[1d]))
    for: 10s
    labels:
      severity: none
    annotations:
      summary: Airvane is alive
      description: This always fires. If it stops arriving, Prometheus or Alertmanager is down, and nothing can page.
      dashboard_url: http://localhost:9103/d/airvane-airvane
      runbook_url: http://localhost:9103/runbooks/AirvaneWatchdog
      silence_url: http://localhost:9093/#/silences/new?filter=%7Balertname%3D%22AirvaneWatchdog%22%7D
