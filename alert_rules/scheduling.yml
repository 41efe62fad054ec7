# Generated from alert_rules/source/scheduling.yml by `python -m alert_rules.generate`.
groups:
- name: airvane-scheduling
  interval: 5s
  rules:
  - record: airvane:airflow_scheduler_lost:condition
    expr: |-
      topk by (deployment, bridge) (1,
        max by (deployment, bridge) (
          airflow_schedulers_expected and on (deployment) airflow_schedulers_missing_seconds >= on (bridge) group_left () max by (bridge) (airvane_threshold{threshold="scheduler_lost_for"})
        )
        or (airvane:airflow_scheduler_lost:condition unless on () airvane_threshold
          or airvane:airflow_scheduler_lost:condition unless on (bridge) airvane_threshold and on (bridge) (up{job="airvane"} or last_over_time(up{job="airvane", bridge!=""}[65m])))
        or on (deployment, bridge) (airvane:airflow_scheduler_lost:condition and on (bridge) airvane_state_lost_seconds{part=~"values|records"} < 1800)
      )
  - record: airvane:airflow_scheduler_lost:unexplained
    expr: |-
      airvane:airflow_scheduler_lost:condition
      unless on (deployment) present_over_time(airvane:cause{alertname=~"AirflowDatabaseDown|AirflowSchedulerDown"}[120s])
      or airvane:airflow_scheduler_lost:condition and on (deployment, bridge) (
        ALERTS{alertname="AirflowSchedulerLost", alertstate="firing"}
        or present_over_time(ALERTS{alertname="AirflowSchedulerLost", alertstate="firing"}[65m]) unless on (deployment, bridge) present_over_time(airvane:airflow_scheduler_lost:ended[65m])
      )
  - record: airvane:airflow_scheduler_lost:flapping
    expr: |-
      group by (deployment, bridge) (
        airvane:airflow_scheduler_lost:unexplained offset 1s and on (deployment, bridge) ALERTS{alertname="AirflowSchedulerLost", alertstate="firing"}
        and on (deployment, bridge) (airvane:airflow_scheduler_lost:ended or airvane:airflow_scheduler_lost:flapping)
      ) * (time() + scalar(max(last_over_time(airvane_threshold{threshold="flapping_window"}[65m]))))
      or on (deployment, bridge) last_over_time(airvane:airflow_scheduler_lost:flapping[65m]) > time()
    labels:
      flapping: 'true'
  - record: airvane:airflow_scheduler_lost:ended
    expr: |-
      group by (deployment, bridge) (
        airvane:airflow_scheduler_lost:unexplained offset 1s and on (deployment, bridge) ALERTS{alertname="AirflowSchedulerLost", alertstate="firing"}
        unless on (deployment, bridge) airvane:airflow_scheduler_lost:unexplained
      ) * (time() + scalar(max(last_over_time(airvane_threshold{threshold="flapping_window"}[65m]))))
      or on (deployment, bridge) last_over_time(airvane:airflow_scheduler_lost:ended[65m]) > time()
  - alert: AirflowSchedulerLost
    expr: airvane:airflow_scheduler_lost:unexplained or on (deployment, bridge) airvane:airflow_scheduler_lost:flapping
    for: 5s
    labels:
      severity: warning
      flapping: ''
    annotations:
      summary: A scheduler is missing
      description: '{{ if $labels.flapping }}It has cleared, but it is flapping. Unless it comes back, it stays open until {{ $value | humanizeTimestamp | reReplaceAll ":[0-9.]+ [+]0000" "" }}.{{ else }}Fewer than the expected {{ $value | printf "%.0f" }} schedulers are running. The rest carry on, with less in reserve.{{ if printf "airvane:airflow_scheduler_lost:ended{deployment=%q, bridge=%q}" $labels.deployment $labels.bridge | query }} It is flapping, so it will stay open for a while after it clears.{{ end }}{{ end }}'
      ended: As many schedulers run as are expected. Unless airvane.yml gives their number, an hour with fewer lowers it.
      dashboard_url: http://localhost:9103/d/airvane-scheduler?var-deployment={{ $labels.deployment | urlquery | reReplaceAll "[+]" "%20" }}
      runbook_url: http://localhost:9103/runbooks/AirflowSchedulerLost
      silence_url: http://localhost:9103/incidents/latest?alertname=AirflowSchedulerLost&deployment={{ urlquery $labels.deployment }}
  - record: airvane:airflow_scheduler_restarting:condition
    expr: |-
      topk by (deployment, bridge) (1,
        max by (deployment, bridge) (
          airflow_scheduler_restarts_recent >= on (deployment, bridge) airflow_schedulers_expected * on (bridge) group_left () max by (bridge) (airvane_threshold{threshold="scheduler_restarts"})
        )
        or (airvane:airflow_scheduler_restarting:condition unless on () airvane_threshold
          or airvane:airflow_scheduler_restarting:condition unless on (bridge) airvane_threshold and on (bridge) (up{job="airvane"} or last_over_time(up{job="airvane", bridge!=""}[65m])))
        or on (deployment, bridge) (airvane:airflow_scheduler_restarting:condition and on (bridge) airvane_state_lost_seconds{part=~"values|records"} < 1800)
      )
  - record: airvane:airflow_scheduler_restarting:explained
    expr: |-
      max by (deployment, bridge) (airvane:airflow_scheduler_restarting:condition unless (airvane:airflow_scheduler_restarting:condition
      unless on (deployment) present_over_time(airvane:cause{alertname=~"AirflowDatabaseDown|AirflowSchedulerDown"}[120s])))
      or (airvane:airflow_scheduler_restarting:explained == on (deployment, bridge) max by (deployment, bridge) (airvane:airflow_scheduler_restarting:condition))
  - record: airvane:airflow_scheduler_restarting:unexplained
    expr: |-
      airvane:airflow_scheduler_restarting:condition unless on (deployment, bridge) airvane:airflow_scheduler_restarting:explained
      or airvane:airflow_scheduler_restarting:condition and on (deployment, bridge) (
        ALERTS{alertname="AirflowSchedulerRestarting", alertstate="firing"}
        or present_over_time(ALERTS{alertname="AirflowSchedulerRestarting", alertstate="firing"}[65m]) unless on (deployment, bridge) present_over_time(airvane:airflow_scheduler_restarting:ended[65m])
      )
  - record: airvane:airflow_scheduler_restarting:flapping
    expr: |-
      group by (deployment, bridge) (
        airvane:airflow_scheduler_restarting:unexplained offset 1s and on (deployment, bridge) ALERTS{alertname="AirflowSchedulerRestarting", alertstate="firing"}
        and on (deployment, bridge) (airvane:airflow_scheduler_restarting:ended or airvane:airflow_scheduler_restarting:flapping)
      ) * (time() + scalar(max(last_over_time(airvane_threshold{threshold="flapping_window"}[65m]))))
      or on (deployment, bridge) last_over_time(airvane:airflow_scheduler_restarting:flapping[65m]) > time()
    labels:
      flapping: 'true'
  - record: airvane:airflow_scheduler_restarting:ended
    expr: |-
      group by (deployment, bridge) (
        airvane:airflow_scheduler_restarting:unexplained offset 1s and on (deployment, bridge) ALERTS{alertname="AirflowSchedulerRestarting", alertstate="firing"}
        unless on (deployment, bridge) airvane:airflow_scheduler_restarting:unexplained
      ) * (time() + scalar(max(last_over_time(airvane_threshold{threshold="flapping_window"}[65m]))))
      or on (deployment, bridge) last_over_time(airvane:airflow_scheduler_restarting:ended[65m]) > time()
  - alert: AirflowSchedulerRestarting
    expr: airvane:airflow_scheduler_restarting:unexplained or on (deployment, bridge) airvane:airflow_scheduler_restarting:flapping
    for: 5s
    labels:
      severity: warning
      flapping: ''
    annotations:
      summary: Scheduler keeps restarting
      description: '{{ if $labels.flapping }}It has cleared, but it is flapping. Unless it comes back, it stays open until {{ $value | humanizeTimestamp | reReplaceAll ":[0-9.]+ [+]0000" "" }}.{{ else }}A scheduler has stopped and come back {{ $value | printf "%.0f" }} times lately. Tasks start late each time, and running ones may be lost.{{ if printf "airvane:airflow_scheduler_restarting:ended{deployment=%q, bridge=%q}" $labels.deployment $labels.bridge | query }} It is flapping, so it will stay open for a while after it clears.{{ end }}{{ end }}'
      ended: No scheduler has restarted for a while.
      dashboard_url: http://localhost:9103/d/airvane-scheduler?var-deployment={{ $labels.deployment | urlquery | reReplaceAll "[+]" "%20" }}
      runbook_url: http://localhost:9103/runbooks/AirflowSchedulerRestarting
      silence_url: http://localhost:9103/incidents/latest?alertname=AirflowSchedulerRestarting&deployment={{ urlquery $labels.deployment }}
  - record: airvane:airflow_scheduler_slow:condition
    expr: |-
      topk by (deployment, bridge) (1,
        max by (deployment, bridge) (
          airflow_scheduler_slow_seconds >= on (bridge) group_left () max by (bridge) (airvane_threshold{threshold="scheduler_slow_for"})
        )
        or (airvane:airflow_scheduler_slow:condition unless on () airvane_threshold
          or airvane:airflow_scheduler_slow:condition unless on (bridge) airvane_threshold and on (bridge) (up{job="airvane"} or last_over_time(up{job="airvane", bridge!=""}[65m])))
        or on (deployment, bridge) (airvane:airflow_scheduler_slow:condition and on (bridge) airvane_state_lost_seconds{part=~"values|records"} < 1800)
      )
  - record: airvane:airflow_scheduler_slow:unexplained
    expr: |-
      airvane:airflow_scheduler_slow:condition
      unless on (deployment) present_over_time(airvane:cause{alertname=~"AirflowDatabaseDown|AirflowSchedulerDown|AirflowExecutorFailing"}[120s])
      or airvane:airflow_scheduler_slow:condition and on (deployment, bridge) (
        ALERTS{alertname="AirflowSchedulerSlow", alertstate="firing"}
        or present_over_time(ALERTS{alertname="AirflowSchedulerSlow", alertstate="firing"}[65m]) unless on (deployment, bridge) present_over_time(airvane:airflow_scheduler_slow:ended[65m])
      )
  - record: airvane:cause
    expr: group by (deployment) (airvane:airflow_scheduler_slow:unexplained)
    labels:
      alertname: AirflowSchedulerSlow
  - record: airvane:airflow_scheduler_slow:flapping
    expr: |-
      group by (deployment, bridge) (
        airvane:airflow_scheduler_slow:unexplained offset 1s and on (deployment, bridge) ALERTS{alertname="AirflowSchedulerSlow", alertstate="firing"}
        and on (deployment, bridge) (airvane:airflow_scheduler_slow:ended or airvane:airflow_scheduler_slow:flapping)
      ) * (time() + scalar(max(last_over_time(airvane_threshold{threshold="flapping_window"}[65m]))))
      or on (deployment, bridge) last_over_time(airvane:airflow_scheduler_slow:flapping[65m]) > time()
    labels:
      flapping: 'true'
  - record: airvane:airflow_scheduler_slow:ended
    expr: |-
      group by (deployment, bridge) (
        airvane:airflow_scheduler_slow:unexplained offset 1s and on (deployment, bridge) ALERTS{alertname="AirflowSchedulerSlow", alertstate="firing"}
        unless on (deployment, bridge) airvane:airflow_scheduler_slow:unexplained
      ) * (time() + scalar(max(last_over_time(airvane_threshold{threshold="flapping_window"}[65m]))))
      or on (deployment, bridge) last_over_time(airvane:airflow_scheduler_slow:ended[65m]) > time()
  - alert: AirflowSchedulerSlow
    expr: airvane:airflow_scheduler_slow:unexplained or on (deployment, bridge) airvane:airflow_scheduler_slow:flapping
    for: 5s
    labels:
      severity: warning
      flapping: ''
    annotations:
      summary: Scheduler slow
      description: '{{ if $labels.flapping }}It has cleared, but it is flapping. Unless it comes back, it stays open until {{ $value | humanizeTimestamp | reReplaceAll ":[0-9.]+ [+]0000" "" }}.{{ else }}The scheduler''s loop has been slow for {{ $value | humanizeDuration | reReplaceAll "[.][0-9]+" "" }}. Every task waits at least one loop before it starts.{{ if printf "airvane:airflow_scheduler_slow:ended{deployment=%q, bridge=%q}" $labels.deployment $labels.bridge | query }} It is flapping, so it will stay open for a while after it clears.{{ end }}{{ end }}'
      ended: The scheduler's loops are quick again.
      dashboard_url: http://localhost:9103/d/airvane-scheduler?var-deployment={{ $labels.deployment | urlquery | reReplaceAll "[+]" "%20" }}
      runbook_url: http://localhost:9103/runbooks/AirflowSchedulerSlow
      silence_url: http://localhost:9103/incidents/latest?alertname=AirflowSchedulerSlow&deployment={{ urlquery $labels.deployment }}
  - record: airvane:airflow_runs_start_late:condition
    expr: |-
      topk by (deployment, bridge) (1,
        max by (deployment, bridge) (
          airflow_runs_late_seconds >= on (bridge) group_left () max by (bridge) (airvane_threshold{threshold="runs_late_for"})
        )
        or (airvane:airflow_runs_start_late:condition unless on () airvane_threshold
          or airvane:airflow_runs_start_late:condition unless on (bridge) airvane_threshold and on (bridge) (up{job="airvane"} or last_over_time(up{job="airvane", bridge!=""}[65m])))
        or on (deployment, bridge) (airvane:airflow_runs_start_late:condition and on (bridge) airvane_state_lost_seconds{part=~"values|records"} < 1800)
      )
  - record: airvane:airflow_runs_start_late:unexplained
    expr: |-
      airvane:airflow_runs_start_late:condition
      unless on (deployment) present_over_time(airvane:cause{alertname=~"AirflowDatabaseDown|AirflowSchedulerDown|AirflowSchedulerSlow|AirflowTasksStuckQueued"}[120s])
      or airvane:airflow_runs_start_late:condition and on (deployment, bridge) (
        ALERTS{alertname="AirflowRunsStartLate", alertstate="firing"}
        or present_over_time(ALERTS{alertname="AirflowRunsStartLate", alertstate="firing"}[65m]) unless on (deployment, bridge) present_over_time(airvane:airflow_runs_start_late:ended[65m])
      )
  - record: airvane:airflow_runs_start_late:flapping
    expr: |-
      group by (deployment, bridge) (
        airvane:airflow_runs_start_late:unexplained offset 1s and on (deployment, bridge) ALERTS{alertname="AirflowRunsStartLate", alertstate="firing"}
        and on (deployment, bridge) (airvane:airflow_runs_start_late:ended or airvane:airflow_runs_start_late:flapping)
      ) * (time() + scalar(max(last_over_time(airvane_threshold{threshold="flapping_window"}[65m]))))
      or on (deployment, bridge) last_over_time(airvane:airflow_runs_start_late:flapping[65m]) > time()
    labels:
      flapping: 'true'
  - record: airvane:airflow_runs_start_late:ended
    expr: |-
      group by (deployment, bridge) (
        airvane:airflow_runs_start_late:unexplained offset 1s and on (deployment, bridge) ALERTS{alertname="AirflowRunsStartLate", alertstate="firing"}
        unless on (deployment, bridge) airvane:airflow_runs_start_late:unexplained
      ) * (time() + scalar(max(last_over_time(airvane_threshold{threshold="flapping_window"}[65m]))))
      or on (deployment, bridge) last_over_time(airvane:airflow_runs_start_late:ended[65m]) > time()
  - alert: AirflowRunsStartLate
    expr: airvane:airflow_runs_start_late:unexplained or on (deployment, bridge) airvane:airflow_runs_start_late:flapping
    for: 5s
    labels:
      severity: warning
      flapping: ''
    annotations:
      summary: Runs start late
      description: '{{ if $labels.flapping }}It has cleared, but it is flapping. Unless it comes back, it stays open until {{ $value | humanizeTimestamp | reReplaceAll ":[0-9.]+ [+]0000" "" }}.{{ else }}For {{ $value | humanizeDuration | reReplaceAll "[.][0-9]+" "" }}, half or more of the DAGs that started a run have started it late.{{ if printf "airvane:airflow_runs_start_late:ended{deployment=%q, bridge=%q}" $labels.deployment $labels.bridge | query }} It is flapping, so it will stay open for a while after it clears.{{ end }}{{ end }}'
      ended: Runs no longer start late.
      dashboard_url: http://localhost:9103/d/airvane-scheduler?var-deployment={{ $labels.deployment | urlquery | reReplaceAll "[+]" "%20" }}
      runbook_url: http://localhost:9103/runbooks/AirflowRunsStartLate
      silence_url: http://localhost:9103/incidents/latest?alertname=AirflowRunsStartLate&deployment={{ urlquery $labels.deployment }}
  - record: airvane:airflow_triggerer_overloaded:condition
    expr: |-
      topk by (deployment, bridge) (1,
        max by (deployment, bridge, cause) (
          airflow_triggerer_overloaded_seconds >= on (bridge) group_left () max by (bridge) (airvane_threshold{threshold="triggerer_overloaded_for"})
        )
        or (airvane:airflow_triggerer_overloaded:condition unless on () airvane_threshold
          or airvane:airflow_triggerer_overloaded:condition unless on (bridge) airvane_threshold and on (bridge) (up{job="airvane"} or last_over_time(up{job="airvane", bridge!=""}[65m])))
        or on (deployment, bridge) (airvane:airflow_triggerer_overloaded:condition and on (bridge) airvane_state_lost_seconds{part=~"values|records"} < 1800)
      )
  - record: airvane:airflow_triggerer_overloaded:unexplained
    expr: |-
      airvane:airflow_triggerer_overloaded:condition
      unless on (deployment) present_over_time(airvane:cause{alertname=~"AirflowDatabaseDown|AirflowTriggererDown"}[120s])
      or airvane:airflow_triggerer_overloaded:condition and on (deployment, bridge) (
        ALERTS{alertname="AirflowTriggererOverloaded", alertstate="firing"}
        or present_over_time(ALERTS{alertname="AirflowTriggererOverloaded", alertstate="firing"}[65m]) unless on (deployment, bridge) present_over_time(airvane:airflow_triggerer_overloaded:ended[65m])
      )
  - record: airvane:airflow_triggerer_overloaded:flapping
    expr: |-
      group by (deployment, bridge) (
        airvane:airflow_triggerer_overloaded:unexplained offset 1s and on (deployment, bridge) ALERTS{alertname="AirflowTriggererOverloaded", alertstate="firing"}
        and on (deployment, bridge) (airvane:airflow_triggerer_overloaded:ended or airvane:airflow_triggerer_overloaded:flapping)
      ) * (time() + scalar(max(last_over_time(airvane_threshold{threshold="flapping_window"}[65m]))))
      or on (deployment, bridge) last_over_time(airvane:airflow_triggerer_overloaded:flapping[65m]) > time()
    labels:
      flapping: 'true'
  - record: airvane:airflow_triggerer_overloaded:ended
    expr: |-
      group by (deployment, bridge) (
        airvane:airflow_triggerer_overloaded:unexplained offset 1s and on (deployment, bridge) ALERTS{alertname="AirflowTriggererOverloaded", alertstate="firing"}
        unless on (deployment, bridge) airvane:airflow_triggerer_overloaded:unexplained
      ) * (time() + scalar(max(last_over_time(airvane_threshold{threshold="flapping_window"}[65m]))))
      or on (deployment, bridge) last_over_time(airvane:airflow_triggerer_overloaded:ended[65m]) > time()
  - alert: AirflowTriggererOverloaded
    expr: topk by (deployment, bridge) (1, airvane:airflow_triggerer_overloaded:unexplained) or on (deployment, bridge) airvane:airflow_triggerer_overloaded:flapping
    for: 5s
    labels:
      severity: warning
      cause: ''
      flapping: ''
    annotations:
      summary: Triggerer overloaded
      description: '{{ if $labels.flapping }}It has cleared, but it is flapping. Unless it comes back, it stays open until {{ $value | humanizeTimestamp | reReplaceAll ":[0-9.]+ [+]0000" "" }}.{{ else }}{{ if eq $labels.cause "full" }}Every triggerer has been full{{ else }}A trigger has kept blocking the triggerer{{ end }} for {{ $value | humanizeDuration | reReplaceAll "[.][0-9]+" "" }}, so deferred tasks resume late.{{ if printf "airvane:airflow_triggerer_overloaded:ended{deployment=%q, bridge=%q}" $labels.deployment $labels.bridge | query }} It is flapping, so it will stay open for a while after it clears.{{ end }}{{ end }}'
      ended: The triggerer is keeping up again.
      dashboard_url: http://localhost:9103/d/airvane-scheduler?var-deployment={{ $labels.deployment | urlquery | reReplaceAll "[+]" "%20" }}
      runbook_url: http://localhost:9103/runbooks/AirflowTriggererOverloaded
      silence_url: http://localhost:9103/incidents/latest?alertname=AirflowTriggererOverloaded&deployment={{ urlquery $labels.deployment }}
