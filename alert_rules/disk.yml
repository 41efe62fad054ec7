# Generated from alert_rules/source/disk.yml by `python -m alert_rules.generate`.
groups:
- name: airvane-disk
  interval: 5s
  rules:
  - record: airvane:airvane_disk_filling:condition
    expr: |-
      topk by (bridge) (1,
        max by (bridge) (
          airvane_disk_free_bytes < clamp_max(airvane_disk_size_bytes / 10, 20 * 2^30) * (1 + scalar(count(ALERTS{alertname="AirvaneDiskFilling", alertstate="firing"}) or vector(0)) / 2)
          or (
            airvane_disk_free_bytes < airvane_disk_size_bytes * 0.3 * (1 + scalar(count(ALERTS{alertname="AirvaneDiskFilling", alertstate="firing"}) or vector(0)) / 2)
            and predict_linear(airvane_disk_free_bytes[6h], 86400 * (1 + scalar(count(ALERTS{alertname="AirvaneDiskFilling", alertstate="firing"}) or vector(0)) / 2)) < 0
            and airvane_disk_free_bytes offset 3h
          )
        )
        or (airvane:airvane_disk_filling:condition unless on () airvane_threshold
          or airvane:airvane_disk_filling:condition unless on (bridge) airvane_threshold and on (bridge) (up{job="airvane"} or last_over_time(up{job="airvane", bridge!=""}[65m])))
      )
  - record: airvane:airvane_disk_filling:flapping
    expr: |-
      group by (bridge) (
        airvane:airvane_disk_filling:condition offset 1s and on (bridge) ALERTS{alertname="AirvaneDiskFilling", alertstate="firing"}
        and on (bridge) (airvane:airvane_disk_filling:ended or airvane:airvane_disk_filling:flapping)
      ) * (time() + scalar(max(last_over_time(airvane_threshold{threshold="flapping_window"}[65m]))))
      or on (bridge) last_over_time(airvane:airvane_disk_filling:flapping[65m]) > time()
    labels:
      flapping: 'true'
  - record: airvane:airvane_disk_filling:ended
    expr: |-
      group by (bridge) (
        airvane:airvane_disk_filling:condition offset 1s and on (bridge) ALERTS{alertname="AirvaneDiskFilling", alertstate="firing"}
        unless on (bridge) airvane:airvane_disk_filling:condition
      ) * (time() + scalar(max(last_over_time(airvane_threshold{threshold="flapping_window"}[65m]))))
      or on (bridge) last_over_time(airvane:airvane_disk_filling:ended[65m]) > time()
  - alert: AirvaneDiskFilling
    expr: airvane:airvane_disk_filling:condition or on (bridge) airvane:airvane_disk_filling:flapping
    labels:
      severity: warning
      flapping: ''
    annotations:
      summary: Airvane's disk is filling up
      description: '{{ if $labels.flapping }}It has cleared, but it is flapping. Unless it comes back, it stays open until {{ $value | humanizeTimestamp | reReplaceAll ":[0-9.]+ [+]0000" "" }}.{{ else }}The disk that holds Airvane''s state has {{ $value | humanize1024 }}B free. Once it is full, no incident is noticed.{{ if printf "airvane:airvane_disk_filling:ended{bridge=%q}" $labels.bridge | query }} It is flapping, so it will stay open for a while after it clears.{{ end }}{{ end }}'
      ended: The disk has room again.
      dashboard_url: http://localhost:9103/d/airvane-airvane
      runbook_url: http://localhost:9103/runbooks/AirvaneDiskFilling
      silence_url: http://localhost:9103/incidents/latest?alertname=AirvaneDiskFilling{{ with $labels.bridge }}&bridge={{ urlquery . }}{{ end }}
