# Generated from alert_rules/source/monitoring.yml by `python -m alert_rules.generate`.
groups:
- name: airvane-monitoring
  interval: 5s
  rules:
  - record: airvane:airvane_bridge_down:condition
    expr: |-
      (
        group by (bridge) ((up{job="airvane"} or last_over_time(up{job="airvane", bridge!=""}[65m]))) unless on (bridge) time() - timestamp(airvane_threshold) < 30
        or absent(time() - timestamp(airvane_threshold) < 30) unless on () (up{job="airvane"} or last_over_time(up{job="airvane", bridge!=""}[65m]))
      ) unless on () (absent(time() - timestamp(up) < 30) and on () last_over_time(up{job=~".*airvane.*"}[1d]))
  - record: airvane:airvane_bridge_down:flapping
    expr: |-
      group by (bridge) (
        airvane:airvane_bridge_down:condition offset 1s and on (bridge) ALERTS{alertname="AirvaneBridgeDown", alertstate="firing"}
        and on (bridge) (airvane:airvane_bridge_down:ended or airvane:airvane_bridge_down:flapping)
      ) * (time() + scalar(max(last_over_time(airvane_threshold{threshold="flapping_window"}[65m]))))
      or on (bridge) last_over_time(airvane:airvane_bridge_down:flapping[65m]) > time()
    labels:
      flapping: 'true'
  - record: airvane:airvane_bridge_down:ended
    expr: |-
      group by (bridge) (
        airvane:airvane_bridge_down:condition offset 1s and on (bridge) ALERTS{alertname="AirvaneBridgeDown", alertstate="firing"}
        unless on (bridge) airvane:airvane_bridge_down:condition
      ) * (time() + scalar(max(last_over_time(airvane_threshold{threshold="flapping_window"}[65m]))))
      or on (bridge) last_over_time(airvane:airvane_bridge_down:ended[65m]) > time()
  - alert: AirvaneBridgeDown
    expr: airvane:airvane_bridge_down:condition or on (bridge) airvane:airvane_bridge_down:flapping
    for: 1m
    labels:
      severity: critical
      flapping: ''
    annotations:
      summary: Airvane's bridge is down
      description: '{{ if $labels.flapping }}It has cleared, but it is flapping. Unless it comes back, it stays open until {{ $value | humanizeTimestamp | reReplaceAll ":[0-9.]+ [+]0000" "" }}.{{ else }}Prometheus has not reached the bridge{{ with $labels.bridge }} {{ . }}{{ end }} for a minute or more. Until it does, no new Airflow incident is noticed{{ if $labels.bridge }} in its deployments{{ end }}, and those that are firing stay as they are.{{ if printf "airvane:airvane_bridge_down:ended{bridge=%q}" $labels.bridge | query }} It is flapping, so it will stay open for a while after it clears.{{ end }}{{ end }}'
      ended: Prometheus reaches the bridge again.
      dashboard_url: http://localhost:9103/d/airvane-airvane
      runbook_url: http://localhost:9103/runbooks/AirvaneBridgeDown
      silence_url: http://localhost:9103/incidents/latest?alertname=AirvaneBridgeDown{{ with $labels.bridge }}&bridge={{ urlquery . }}{{ end }}
  - alert: AirvanePrometheusFailing
    expr: (absent(time() - timestamp(up) < 30) and on () last_over_time(up{job=~".*airvane.*"}[1d]))
    for: 30s
    labels:
      severity: critical
    annotations:
      summary: Airvane cannot page
      description: Airvane's Prometheus is down or stores no samples, most often because its disk is full. No new Airflow incident is noticed until that is put right.
      ended: Prometheus stores samples again.
      dashboard_url: http://localhost:9103/d/airvane-airvane
      runbook_url: http://localhost:9103/runbooks/AirvanePrometheusFailing
      silence_url: http://localhost:9103/incidents/latest?alertname=AirvanePrometheusFailing{{ with $labels.bridge }}&bridge={{ urlquery . }}{{ end }}
  - record: airvane:airvane_state_lost:condition
    expr: |-
      topk by (bridge) (1,
        max by (bridge) (
          airvane_state_lost_seconds < 3600
          or resets(airvane_listened_seconds_total[1h]) > 0
        )
        or (airvane:airvane_state_lost:condition unless on () airvane_threshold
          or airvane:airvane_state_lost:condition unless on (bridge) airvane_threshold and on (bridge) (up{job="airvane"} or last_over_time(up{job="airvane", bridge!=""}[65m])))
      )
  - record: airvane:airvane_state_lost:flapping
    expr: |-
      group by (bridge) (
        airvane:airvane_state_lost:condition offset 1s and on (bridge) ALERTS{alertname="AirvaneStateLost", alertstate="firing"}
        and on (bridge) (airvane:airvane_state_lost:ended or airvane:airvane_state_lost:flapping)
      ) * (time() + scalar(max(last_over_time(airvane_threshold{threshold="flapping_window"}[65m]))))
      or on (bridge) last_over_time(airvane:airvane_state_lost:flapping[65m]) > time()
    labels:
      flapping: 'true'
  - record: airvane:airvane_state_lost:ended
    expr: |-
      group by (bridge) (
        airvane:airvane_state_lost:condition offset 1s and on (bridge) ALERTS{alertname="AirvaneStateLost", alertstate="firing"}
        unless on (bridge) airvane:airvane_state_lost:condition
      ) * (time() + scalar(max(last_over_time(airvane_threshold{threshold="flapping_window"}[65m]))))
      or on (bridge) last_over_time(airvane:airvane_state_lost:ended[65m]) > time()
  - alert: AirvaneStateLost
    expr: airvane:airvane_state_lost:condition or on (bridge) airvane:airvane_state_lost:flapping
    labels:
      severity: warning
      flapping: ''
    annotations:
      summary: Airvane lost some of its state
      description: '{{ if $labels.flapping }}It has cleared, but it is flapping. Unless it comes back, it stays open until {{ $value | humanizeTimestamp | reReplaceAll ":[0-9.]+ [+]0000" "" }}.{{ else }}The bridge started without some of what it had stored. Counts may be too low, and a failure from before may be forgotten: check in Airflow what was failing.{{ if printf "airvane:airvane_state_lost:ended{bridge=%q}" $labels.bridge | query }} It is flapping, so it will stay open for a while after it clears.{{ end }}{{ end }}'
      ended: An hour has passed. What was lost stays lost.
      recovered: 'false'
      dashboard_url: http://localhost:9103/d/airvane-airvane
      runbook_url: http://localhost:9103/runbooks/AirvaneStateLost
      silence_url: http://localhost:9103/incidents/latest?alertname=AirvaneStateLost{{ with $labels.bridge }}&bridge={{ urlquery . }}{{ end }}
  - record: airvane:airvane_api_refused:condition
    expr: |-
      topk by (deployment, bridge) (1,
        max by (deployment, bridge, reason, detail, resource) (
          airvane_api_refused_seconds{reason!="unreachable"} >= on (bridge) group_left () max by (bridge) (airvane_threshold{threshold="api_down_for"})
          or (airvane_api_refused_seconds >= on (bridge) group_left () max by (bridge) (airvane_threshold{threshold="api_down_for"}) and on (deployment) airflow_component_silence_seconds)
          or airvane_api_failing_seconds{resource!="audit_log"} >= on (bridge) group_left () max by (bridge) (airvane_threshold{threshold="api_down_for"})
        )
        or (airvane:airvane_api_refused:condition unless on () airvane_threshold
          or airvane:airvane_api_refused:condition unless on (bridge) airvane_threshold and on (bridge) (up{job="airvane"} or last_over_time(up{job="airvane", bridge!=""}[65m])))
        or on (deployment, bridge) (airvane:airvane_api_refused:condition and on (bridge) airvane_state_lost_seconds{part=~"values|records"} < 1800)
      )
  - record: airvane:airvane_api_refused:unexplained
    expr: |-
      airvane:airvane_api_refused:condition
      unless on (deployment) present_over_time(airvane:cause{alertname=~"AirflowDatabaseDown"}[120s])
      or airvane:airvane_api_refused:condition and on (deployment, bridge) (
        ALERTS{alertname="AirvaneApiRefused", alertstate="firing"}
        or present_over_time(ALERTS{alertname="AirvaneApiRefused", alertstate="firing"}[65m]) unless on (deployment, bridge) present_over_time(airvane:airvane_api_refused:ended[65m])
      )
  - record: airvane:airvane_api_refused:flapping
    expr: |-
      group by (deployment, bridge) (
        airvane:airvane_api_refused:unexplained offset 1s and on (deployment, bridge) ALERTS{alertname="AirvaneApiRefused", alertstate="firing"}
        and on (deployment, bridge) (airvane:airvane_api_refused:ended or airvane:airvane_api_refused:flapping)
      ) * (time() + scalar(max(last_over_time(airvane_threshold{threshold="flapping_window"}[65m]))))
      or on (deployment, bridge) last_over_time(airvane:airvane_api_refused:flapping[65m]) > time()
    labels:
      flapping: 'true'
  - record: airvane:airvane_api_refused:ended
    expr: |-
      group by (deployment, bridge) (
        airvane:airvane_api_refused:unexplained offset 1s and on (deployment, bridge) ALERTS{alertname="AirvaneApiRefused", alertstate="firing"}
        unless on (deployment, bridge) airvane:airvane_api_refused:unexplained
      ) * (time() + scalar(max(last_over_time(airvane_threshold{threshold="flapping_window"}[65m]))))
      or on (deployment, bridge) last_over_time(airvane:airvane_api_refused:ended[65m]) > time()
  - alert: AirvaneApiRefused
    expr: topk by (deployment, bridge) (1, airvane:airvane_api_refused:unexplained) or on (deployment, bridge) airvane:airvane_api_refused:flapping
    for: 5s
    labels:
      severity: warning
      reason: ''
      detail: ''
      resource: ''
      flapping: ''
    annotations:
      summary: Airvane cannot read Airflow's API
      description: '{{ if $labels.flapping }}It has cleared, but it is flapping. Unless it comes back, it stays open until {{ $value | humanizeTimestamp | reReplaceAll ":[0-9.]+ [+]0000" "" }}.{{ else }}Airvane has not been able to read {{ if $labels.resource }}part of {{ end }}the API for {{ $value | humanizeDuration | reReplaceAll "[.][0-9]+" "" }}. {{ or $labels.detail $labels.reason }}{{ if not $labels.resource }} Missing, stale and hung runs go unnoticed meanwhile.{{ end }}{{ if printf "airvane:airvane_api_refused:ended{deployment=%q, bridge=%q}" $labels.deployment $labels.bridge | query }} It is flapping, so it will stay open for a while after it clears.{{ end }}{{ end }}'
      ended: Airvane can read the API again, or no longer asks it.
      dashboard_url: http://localhost:9103/d/airvane-airvane?var-deployment={{ $labels.deployment | urlquery | reReplaceAll "[+]" "%20" }}
      runbook_url: http://localhost:9103/runbooks/AirvaneApiRefused
      silence_url: http://localhost:9103/incidents/latest?alertname=AirvaneApiRefused&deployment={{ urlquery $labels.deployment }}
  - record: airvane:airvane_dropping_data:condition
    expr: |-
      topk by (reason, bridge) (1,
        max by (reason, bridge) (
          airvane_dropped_recent{reason=~"kernel|series_limit|custom_series_limit|connection_limit|sender_overflow"}
          or airvane_dropped_recent >= on (bridge) group_left () max by (bridge) (airvane_threshold{threshold="dropped_inputs"})
          or label_replace(airvane_state_durable == 0, "reason", "state_not_saved", "", "")
        )
        or (airvane:airvane_dropping_data:condition unless on () airvane_threshold
          or airvane:airvane_dropping_data:condition unless on (bridge) airvane_threshold and on (bridge) (up{job="airvane"} or last_over_time(up{job="airvane", bridge!=""}[65m])))
      )
  - record: airvane:airvane_dropping_data:flapping
    expr: |-
      group by (reason, bridge) (
        airvane:airvane_dropping_data:condition offset 1s and on (reason, bridge) ALERTS{alertname="AirvaneDroppingData", alertstate="firing"}
        and on (reason, bridge) (airvane:airvane_dropping_data:ended or airvane:airvane_dropping_data:flapping)
      ) * (time() + scalar(max(last_over_time(airvane_threshold{threshold="flapping_window"}[65m]))))
      or on (reason, bridge) last_over_time(airvane:airvane_dropping_data:flapping[65m]) > time()
    labels:
      flapping: 'true'
  - record: airvane:airvane_dropping_data:ended
    expr: |-
      group by (reason, bridge) (
        airvane:airvane_dropping_data:condition offset 1s and on (reason, bridge) ALERTS{alertname="AirvaneDroppingData", alertstate="firing"}
        unless on (reason, bridge) airvane:airvane_dropping_data:condition
      ) * (time() + scalar(max(last_over_time(airvane_threshold{threshold="flapping_window"}[65m]))))
      or on (reason, bridge) last_over_time(airvane:airvane_dropping_data:ended[65m]) > time()
  - alert: AirvaneDroppingData
    expr: airvane:airvane_dropping_data:condition or on (reason, bridge) airvane:airvane_dropping_data:flapping
    labels:
      severity: warning
      flapping: ''
    annotations:
      summary: Airvane is dropping data
      description: '{{ if $labels.flapping }}It has cleared, but it is flapping. Unless it comes back, it stays open until {{ $value | humanizeTimestamp | reReplaceAll ":[0-9.]+ [+]0000" "" }}.{{ else }}{{ if eq $labels.reason "state_not_saved" }}The bridge cannot save its state, and a restart would lose what comes now. {{- else }}The bridge has dropped input ({{ $labels.reason }}, {{ $value | printf "%.0f" }} so far). Its log has an example.{{ end }}{{ if printf "airvane:airvane_dropping_data:ended{reason=%q, bridge=%q}" $labels.reason $labels.bridge | query }} It is flapping, so it will stay open for a while after it clears.{{ end }}{{ end }}'
      ended: Nothing more has been dropped for a while. What was dropped stays lost.
      dashboard_url: http://localhost:9103/d/airvane-airvane
      runbook_url: http://localhost:9103/runbooks/AirvaneDroppingData
      silence_url: http://localhost:9103/incidents/latest?alertname=AirvaneDroppingData&reason={{ urlquery $labels.reason }}{{ with $labels.bridge }}&bridge={{ urlquery . }}{{ end }}
  - record: airvane:airvane_sink_failing:condition
    expr: |-
      topk by (sink, bridge) (1,
        max by (sink, bridge, problem) (
          airvane_sink_failing_seconds >= on (bridge) group_left () max by (bridge) (airvane_threshold{threshold="sink_failing_for"})
          or on (sink, bridge) label_replace(increase(airvane_events_shed_total[15m]) > 0, "problem", "shed", "", "")
          or on (sink, bridge) label_replace(increase(airvane_events_rejected_total[15m]) > 0, "problem", "rejected", "", "")
        )
        or (airvane:airvane_sink_failing:condition unless on () airvane_threshold
          or airvane:airvane_sink_failing:condition unless on (bridge) airvane_threshold and on (bridge) (up{job="airvane"} or last_over_time(up{job="airvane", bridge!=""}[65m])))
      )
  - record: airvane:airvane_sink_failing:flapping
    expr: |-
      group by (sink, bridge) (
        airvane:airvane_sink_failing:condition offset 1s and on (sink, bridge) ALERTS{alertname="AirvaneSinkFailing", alertstate="firing"}
        and on (sink, bridge) (airvane:airvane_sink_failing:ended or airvane:airvane_sink_failing:flapping)
      ) * (time() + scalar(max(last_over_time(airvane_threshold{threshold="flapping_window"}[65m]))))
      or on (sink, bridge) last_over_time(airvane:airvane_sink_failing:flapping[65m]) > time()
    labels:
      flapping: 'true'
  - record: airvane:airvane_sink_failing:ended
    expr: |-
      group by (sink, bridge) (
        airvane:airvane_sink_failing:condition offset 1s and on (sink, bridge) ALERTS{alertname="AirvaneSinkFailing", alertstate="firing"}
        unless on (sink, bridge) airvane:airvane_sink_failing:condition
      ) * (time() + scalar(max(last_over_time(airvane_threshold{threshold="flapping_window"}[65m]))))
      or on (sink, bridge) last_over_time(airvane:airvane_sink_failing:ended[65m]) > time()
  - alert: AirvaneSinkFailing
    expr: topk by (sink, bridge) (1, airvane:airvane_sink_failing:condition) or on (sink, bridge) airvane:airvane_sink_failing:flapping
    labels:
      severity: warning
      problem: ''
      flapping: ''
    annotations:
      summary: Events are not being delivered
      description: '{{ if $labels.flapping }}It has cleared, but it is flapping. Unless it comes back, it stays open until {{ $value | humanizeTimestamp | reReplaceAll ":[0-9.]+ [+]0000" "" }}.{{ else }}{{ if eq $labels.problem "shed" }}The queue for {{ $labels.sink }} was full, and events were lost {{- else if $labels.problem }}{{ $labels.sink }} has rejected some events {{- else }}{{ $labels.sink }} has taken no events for {{ $value | humanizeDuration | reReplaceAll "[.][0-9]+" "" }}. They wait on disk, until the queue is full{{ end }}.{{ if printf "airvane:airvane_sink_failing:ended{sink=%q, bridge=%q}" $labels.sink $labels.bridge | query }} It is flapping, so it will stay open for a while after it clears.{{ end }}{{ end }}'
      ended: The destination takes events again.
      dashboard_url: http://localhost:9103/d/airvane-airvane
      runbook_url: http://localhost:9103/runbooks/AirvaneSinkFailing
      silence_url: http://localhost:9103/incidents/latest?alertname=AirvaneSinkFailing&sink={{ urlquery $labels.sink }}{{ with $labels.bridge }}&bridge={{ urlquery . }}{{ end }}
  - record: airvane:airvane_settings_refused:condition
    expr: |-
      topk by (refused, bridge) (1,
        max by (refused, bridge) (
          label_replace(airvane_settings_current == 0, "refused", "settings", "", "")
          or on (refused, bridge) label_replace(airvane_events_lookup_current == 0, "refused", "lookup", "", "")
        )
        or (airvane:airvane_settings_refused:condition unless on () airvane_threshold
          or airvane:airvane_settings_refused:condition unless on (bridge) airvane_threshold and on (bridge) (up{job="airvane"} or last_over_time(up{job="airvane", bridge!=""}[65m])))
      )
  - record: airvane:airvane_settings_refused:flapping
    expr: |-
      group by (refused, bridge) (
        airvane:airvane_settings_refused:condition offset 1s and on (refused, bridge) ALERTS{alertname="AirvaneSettingsRefused", alertstate="firing"}
        and on (refused, bridge) (airvane:airvane_settings_refused:ended or airvane:airvane_settings_refused:flapping)
      ) * (time() + scalar(max(last_over_time(airvane_threshold{threshold="flapping_window"}[65m]))))
      or on (refused, bridge) last_over_time(airvane:airvane_settings_refused:flapping[65m]) > time()
    labels:
      flapping: 'true'
  - record: airvane:airvane_settings_refused:ended
    expr: |-
      group by (refused, bridge) (
        airvane:airvane_settings_refused:condition offset 1s and on (refused, bridge) ALERTS{alertname="AirvaneSettingsRefused", alertstate="firing"}
        unless on (refused, bridge) airvane:airvane_settings_refused:condition
      ) * (time() + scalar(max(last_over_time(airvane_threshold{threshold="flapping_window"}[65m]))))
      or on (refused, bridge) last_over_time(airvane:airvane_settings_refused:ended[65m]) > time()
  - alert: AirvaneSettingsRefused
    expr: airvane:airvane_settings_refused:condition or on (refused, bridge) airvane:airvane_settings_refused:flapping
    for: 5m
    labels:
      severity: warning
      flapping: ''
    annotations:
      summary: An edit to Airvane's settings was refused
      description: '{{ if $labels.flapping }}It has cleared, but it is flapping. Unless it comes back, it stays open until {{ $value | humanizeTimestamp | reReplaceAll ":[0-9.]+ [+]0000" "" }}.{{ else }}The bridge could not use {{ if eq $labels.refused "lookup" }}the lookup file for events{{ else }}airvane.yml{{ end }} after it changed, and goes on with the older one. Its log says what is wrong.{{ if printf "airvane:airvane_settings_refused:ended{refused=%q, bridge=%q}" $labels.refused $labels.bridge | query }} It is flapping, so it will stay open for a while after it clears.{{ end }}{{ end }}'
      ended: The file has been read again.
      dashboard_url: http://localhost:9103/d/airvane-airvane
      runbook_url: http://localhost:9103/runbooks/AirvaneSettingsRefused
      silence_url: http://localhost:9103/incidents/latest?alertname=AirvaneSettingsRefused&refused={{ urlquery $labels.refused }}{{ with $labels.bridge }}&bridge={{ urlquery . }}{{ end }}
  - record: airvane:airvane_notifications_failing:condition
    expr: |-
      sum by (integration) (
        increase(alertmanager_notification_requests_failed_total{run_by="airvane"}[2m])
        or increase(alertmanager_notification_requests_failed_total{receiver_name=~"airvane:.+"}[2m])
      ) > 0
  - record: airvane:airvane_notifications_failing:flapping
    expr: |-
      group by (integration, bridge) (
        airvane:airvane_notifications_failing:condition offset 1s and on (integration, bridge) ALERTS{alertname="AirvaneNotificationsFailing", alertstate="firing"}
        and on (integration, bridge) (airvane:airvane_notifications_failing:ended or airvane:airvane_notifications_failing:flapping)
      ) * (time() + scalar(max(last_over_time(airvane_threshold{threshold="flapping_window"}[65m]))))
      or on (integration, bridge) last_over_time(airvane:airvane_notifications_failing:flapping[65m]) > time()
    labels:
      flapping: 'true'
  - record: airvane:airvane_notifications_failing:ended
    expr: |-
      group by (integration, bridge) (
        airvane:airvane_notifications_failing:condition offset 1s and on (integration, bridge) ALERTS{alertname="AirvaneNotificationsFailing", alertstate="firing"}
        unless on (integration, bridge) airvane:airvane_notifications_failing:condition
      ) * (time() + scalar(max(last_over_time(airvane_threshold{threshold="flapping_window"}[65m]))))
      or on (integration, bridge) last_over_time(airvane:airvane_notifications_failing:ended[65m]) > time()
  - alert: AirvaneNotificationsFailing
    expr: airvane:airvane_notifications_failing:condition or on (integration, bridge) airvane:airvane_notifications_failing:flapping
    for: 3m
    labels:
      severity: warning
      flapping: ''
    annotations:
      summary: Pages are not being delivered
      description: '{{ if $labels.flapping }}It has cleared, but it is flapping. Unless it comes back, it stays open until {{ $value | humanizeTimestamp | reReplaceAll ":[0-9.]+ [+]0000" "" }}.{{ else }}Alertmanager''s attempts to send through {{ $labels.integration }} keep failing. Somebody is not getting their pages.{{ if printf "airvane:airvane_notifications_failing:ended{integration=%q, bridge=%q}" $labels.integration $labels.bridge | query }} It is flapping, so it will stay open for a while after it clears.{{ end }}{{ end }}'
      ended: No attempt has failed for two minutes.
      dashboard_url: http://localhost:9103/d/airvane-airvane
      runbook_url: http://localhost:9103/runbooks/AirvaneNotificationsFailing
      silence_url: http://localhost:9103/incidents/latest?alertname=AirvaneNotificationsFailing&integration={{ urlquery $labels.integration }}{{ with $labels.bridge }}&bridge={{ urlquery . }}{{ end }}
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
      silence_url: http://localhost:9103/incidents/latest?alertname=AirvaneWatchdog{{ with $labels.bridge }}&bridge={{ urlquery . }}{{ end }}
