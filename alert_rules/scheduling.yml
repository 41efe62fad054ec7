# Generated from alert_rules/source/scheduling.yml by `python -m alert_rules.generate`.
groups:
- name: airvane-scheduling
  interval: 5s
  rules:
  - record: airvane:airflow_scheduler_lost:condition
    expr: |-
      topk by (deployment) (1,
        max by (deployment) (
          airflow_schedulers_expected and on (deployment) airflow_schedulers_missing_seconds >= scalar(max(airvane_threshold{threshold="scheduler_lost_for"}))
        )
        or (airvane:airflow_scheduler_lost:condition unless on () airvane_threshold)
        or on (deployment) (airvane:airflow_scheduler_lost:condition and on () airvane_state_lost_seconds{part=~"values|records"} < 1800)
      )
  - record: airvane:airflow_scheduler_lost:unexplained
    expr: |-
      (airvane:airflow_scheduler_lost:condition unless on (deployment) max_over_time(ALERTS{alertname=~"AirflowDatabaseDown|AirflowSchedulerDown", alertstate="firing", severity!="info"}[120s]))
      or (airvane:airflow_scheduler_lost:condition and on (deployment) ALERTS{alertname="AirflowSchedulerLost", alertstate="firing"})
  - alert: AirflowSchedulerLost
    expr: airvane:airflow_scheduler_lost:unexplained
    labels:
      severity: warning
    annotations:
      summary: A scheduler is missing
      description: Fewer than the expected {{ $value | printf "%.0f" }} schedulers are running. The rest carry on, with less in reserve.
      dashboard_url: http://localhost:9103/d/airvane-scheduler?var-deployment={{ $labels.deployment | urlquery | reReplaceAll "[+]" "%20" }}
      runbook_url: http://localhost:9103/runbooks/AirflowSchedulerLost
      silence_url: http://localhost:9093/#/silences/new?filter=%7Balertname%3D%22AirflowSchedulerLost%22%2Cdeployment%3D{{ printf "%q" $labels.deployment | urlquery | reReplaceAll "[+]" "%20" }}%7D
  - record: airvane:airflow_scheduler_restarting:condition
    expr: |-
      topk by (deployment) (1,
        max by (deployment) (
          airflow_scheduler_restarts_recent >= on (deployment) airflow_schedulers_expected * scalar(max(airvane_threshold{threshold="scheduler_restarts"}))
        )
        or (airvane:airflow_scheduler_restarting:condition unless on () airvane_threshold)
        or on (deployment) (airvane:airflow_scheduler_restarting:condition and on () airvane_state_lost_seconds{part=~"values|records"} < 1800)
      )
  - record: airvane:airflow_scheduler_restarting:explained
    expr: |-
      max by (deployment) (airvane:airflow_scheduler_restarting:condition unless (airvane:airflow_scheduler_restarting:condition unless on (deployment) max_over_time(ALERTS{alertname=~"AirflowDatabaseDown|AirflowSchedulerDown", alertstate="firing", severity!="info"}[120s])))
      or (airvane:airflow_scheduler_restarting:explained == on (deployment) max by (deployment) (airvane:airflow_scheduler_restarting:condition))
  - record: airvane:airflow_scheduler_restarting:unexplained
    expr: |-
      (airvane:airflow_scheduler_restarting:condition unless on (deployment) airvane:airflow_scheduler_restarting:explained)
      or (airvane:airflow_scheduler_restarting:condition and on (deployment) ALERTS{alertname="AirflowSchedulerRestarting", alertstate="firing"})
  - alert: AirflowSchedulerRestarting
    expr: airvane:airflow_scheduler_restarting:unexplained
    labels:
      severity: warning
    annotations:
      summary: Scheduler keeps restarting
      description: A scheduler has stopped and come back {{ $value | printf "%.0f" }} times lately. Tasks start late each time, and running ones may be lost.
      dashboard_url: http://localhost:9103/d/airvane-scheduler?var-deployment={{ $labels.deployment | urlquery | reReplaceAll "[+]" "%20" }}
      runbook_url: http://localhost:9103/runbooks/AirflowSchedulerRestarting
      silence_url: http://localhost:9093/#/silences/new?filter=%7Balertname%3D%22AirflowSchedulerRestarting%22%2Cdeployment%3D{{ printf "%q" $labels.deployment | urlquery | reReplaceAll "[+]" "%20" }}%7D
  - record: airvane:airflow_scheduler_slow:condition
    expr: |-
      topk by (deployment) (1,
        max by (deployment) (
          airflow_scheduler_slow_seconds >= scalar(max(airvane_threshold{threshold="scheduler_slow_for"}))
        )
        or (airvane:airflow_scheduler_slow:condition unless on () airvane_threshold)
        or on (deployment) (airvane:airflow_scheduler_slow:condition and on () airvane_state_lost_seconds{part=~"values|records"} < 1800)
      )
  - record: airvane:airflow_scheduler_slow:unexplained
    expr: |-
      (airvane:airflow_scheduler_slow:condition unless on (deployment) max_over_time(ALERTS{alertname=~"AirflowDatabaseDown|AirflowSchedulerDown", alertstate="firing", severity!="info"}[120s]))
      or (airvane:airflow_scheduler_slow:condition and on (deployment) ALERTS{alertname="AirflowSchedulerSlow", alertstate="firing"})
  - alert: AirflowSchedulerSlow
    expr: airvane:airflow_scheduler_slow:unexplained
    labels:
      severity: warning
    annotations:
      summary: Scheduler slow
      description: The scheduler's loop has been slow for {{ $value | humanizeDuration | reReplaceAll "[.][0-9]+" "" }}. Every task waits at least one loop before it starts.
      dashboard_url: http://localhost:9103/d/airvane-scheduler?var-deployment={{ $labels.deployment | urlquery | reReplaceAll "[+]" "%20" }}
      runbook_url: http://localhost:9103/runbooks/AirflowSchedulerSlow
      silence_url: http://localhost:9093/#/silences/new?filter=%7Balertname%3D%22AirflowSchedulerSlow%22%2Cdeployment%3D{{ printf "%q" $labels.deployment | urlquery | reReplaceAll "[+]" "%20" }}%7D
  - record: airvane:airflow_runs_start_late:condition
    expr: |-
      topk by (deployment) (1,
        max by (deployment) (
          airflow_runs_late_seconds >= scalar(max(airvane_threshold{threshold="runs_late_for"}))
        )
        or (airvane:airflow_runs_start_late:condition unless on () airvane_threshold)
        or on (deployment) (airvane:airflow_runs_start_late:condition and on () airvane_state_lost_seconds{part=~"values|records"} < 1800)
      )
  - record: airvane:airflow_runs_start_late:unexplained
    expr: |-
      (airvane:airflow_runs_start_late:condition unless on (deployment) max_over_time(ALERTS{alertname=~"AirflowDatabaseDown|AirflowSchedulerDown|AirflowSchedulerSlow|AirflowTasksStuckQueued", alertstate="firing", severity!="info"}[120s]))
      or (airvane:airflow_runs_start_late:condition and on (deployment) ALERTS{alertname="AirflowRunsStartLate", alertstate="firing"})
  - alert: AirflowRunsStartLate
    expr: airvane:airflow_runs_start_late:unexplained
    labels:
      severity: warning
    annotations:
      summary: Runs start late
      description: For {{ $value | humanizeDuration | reReplaceAll "[.][0-9]+" "" }}, half or more of the DAGs that started a run have started it late.
      dashboard_url: http://localhost:9103/d/airvane-scheduler?var-deployment={{ $labels.deployment | urlquery | reReplaceAll "[+]" "%20" }}
      runbook_url: http://localhost:9103/runbooks/AirflowRunsStartLate
      silence_url: http://localhost:9093/#/silences/new?filter=%7Balertname%3D%22AirflowRunsStartLate%22%2Cdeployment%3D{{ printf "%q" $labels.deployment | urlquery | reReplaceAll "[+]" "%20" }}%7D
  - record: airvane:airflow_triggerer_overloaded:condition
    expr: |-
      topk by (deployment) (1,
        max by (deployment, cause) (
          airflow_triggerer_overloaded_seconds >= scalar(max(airvane_threshold{threshold="triggerer_overloaded_for"}))
        )
        or (airvane:airflow_triggerer_overloaded:condition unless on () airvane_threshold)
        or on (deployment) (airvane:airflow_triggerer_overloaded:condition and on () airvane_state_lost_seconds{part=~"values|records"} < 1800)
      )
  - record: airvane:airflow_triggerer_overloaded:unexplained
    expr: |-
      (airvane:airflow_triggerer_overloaded:condition unless on (deployment) max_over_time(ALERTS{alertname=~"AirflowDatabaseDown|AirflowTriggererDown", alertstate="firing", severity!="info"}[120s]))
      or (airvane:airflow_triggerer_overloaded:condition and on (deployment) ALERTS{alertname="AirflowTriggererOverloaded", alertstate="firing"})
  - alert: AirflowTriggererOverloaded
    expr: topk by (deployment) (1, airvane:airflow_triggerer_overloaded:unexplained)
    labels:
      severity: warning
      cause: ''
    annotations:
      summary: Triggerer overloaded
      description: '{{ if eq $labels.cause "full" }}Every triggerer has been full{{ else }}A trigger has kept blocking the triggerer{{ end }} for {{ $value | humanizeDuration | reReplaceAll "[.][0-9]+" "" }}, so deferred tasks resume late.'
      dashboard_url: http://localhost:9103/d/airvane-scheduler?var-deployment={{ $labels.deployment | urlquery | reReplaceAll "[+]" "%20" }}
      runbook_url: http://localhost:9103/runbooks/AirflowTriggererOverloaded
      silence_url: http://localhost:9093/#/silences/new?filter=%7Balertname%3D%22AirflowTriggererOverloaded%22%2Cdeployment%3D{{ printf "%q" $labels.deployment | urlquery | reReplaceAll "[+]" "%20" }}%7D
