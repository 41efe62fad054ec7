# Generated from alert_rules/source/queues.yml by `python -m alert_rules.generate`.
groups:
- name: airvane-queues
  interval: 5s
  rules:
  - record: airvane:airflow_tasks_stuck_queued:condition
    expr: |-
      topk by (deployment, queue) (1,
        max by (deployment, queue, waiting) (
          airflow_queue_unserved_seconds >= scalar(max(airvane_threshold{threshold="queued_for"}))
          or (airflow_queue_stalled_seconds >= scalar(max(airvane_threshold{threshold="queued_for"})) unless on (deployment) airflow_queue_unserved_seconds)
        )
        or (airvane:airflow_tasks_stuck_queued:condition unless on () airvane_threshold)
        or on (deployment, queue) (airvane:airflow_tasks_stuck_queued:condition and on () airvane_state_lost_seconds{part=~"values|records"} < 1800)
      )
  - record: airvane:airflow_tasks_stuck_queued:unexplained
    expr: |-
      (airvane:airflow_tasks_stuck_queued:condition unless on (deployment) max_over_time(ALERTS{alertname=~"AirflowDatabaseDown|AirflowSchedulerDown|AirflowApiDown", alertstate="firing", severity!="info"}[120s]))
      or (airvane:airflow_tasks_stuck_queued:condition and on (deployment, queue) ALERTS{alertname="AirflowTasksStuckQueued", alertstate="firing"})
  - alert: AirflowTasksStuckQueued
    expr: topk by (deployment, queue) (1, airvane:airflow_tasks_stuck_queued:unexplained)
    labels:
      severity: critical
      waiting: ''
    annotations:
      summary: Tasks stuck in the queue
      description: 'Tasks are queued{{ with $labels.queue }} on {{ . }}{{ end }}, and none has started for {{ $value | humanizeDuration | reReplaceAll "[.][0-9]+" "" }}. No worker is taking them.{{ with $labels.waiting }} Waiting: {{ . }}.{{ end }}'
      dashboard_url: http://localhost:9103/d/airvane-capacity?var-deployment={{ $labels.deployment | urlquery | reReplaceAll "[+]" "%20" }}
      runbook_url: http://localhost:9103/runbooks/AirflowTasksStuckQueued
      silence_url: http://localhost:9093/#/silences/new?filter=%7Balertname%3D%22AirflowTasksStuckQueued%22%2Cdeployment%3D{{ printf "%q" $labels.deployment | urlquery | reReplaceAll "[+]" "%20" }}%2Cqueue%3D{{ printf "%q" $labels.queue | urlquery | reReplaceAll "[+]" "%20" }}%7D
  - record: airvane:airflow_executor_failing:condition
    expr: |-
      topk by (deployment) (1,
        max by (deployment, cause) (
          airflow_launch_failures_recent >= scalar(max(airvane_threshold{threshold="launch_failures"}))
        )
        or (airvane:airflow_executor_failing:condition unless on () airvane_threshold)
        or on (deployment) (airvane:airflow_executor_failing:condition and on () airvane_state_lost_seconds{part=~"values|records"} < 1800)
      )
  - record: airvane:airflow_executor_failing:explained
    expr: |-
      max by (deployment) (airvane:airflow_executor_failing:condition unless (airvane:airflow_executor_failing:condition unless on (deployment) max_over_time(ALERTS{alertname=~"AirflowDatabaseDown|AirflowApiDown", alertstate="firing", severity!="info"}[120s]) unless on (deployment) max_over_time(airflow_component_unhealthy_seconds{component=~"api|metadatabase"}[120s])))
      or (airvane:airflow_executor_failing:explained == on (deployment) max by (deployment) (airvane:airflow_executor_failing:condition))
  - record: airvane:airflow_executor_failing:unexplained
    expr: |-
      (airvane:airflow_executor_failing:condition unless on (deployment) airvane:airflow_executor_failing:explained)
      or (airvane:airflow_executor_failing:condition and on (deployment) ALERTS{alertname="AirflowExecutorFailing", alertstate="firing"})
  - alert: AirflowExecutorFailing
    expr: topk by (deployment) (1, airvane:airflow_executor_failing:unexplained)
    labels:
      severity: warning
      cause: ''
    annotations:
      summary: Executor cannot launch tasks
      description: '{{ $value | printf "%.0f" }} launches have failed: {{ if eq $labels.cause "broker" }}Celery''s broker did not take them in time {{- else if eq $labels.cause "worker" }}their command failed on a Celery worker {{- else if eq $labels.cause "unstarted" }}the executor gave their tasks up before they began. Look at its broker and workers {{- else }}Kubernetes refused their pods{{ end }}.'
      dashboard_url: http://localhost:9103/d/airvane-capacity?var-deployment={{ $labels.deployment | urlquery | reReplaceAll "[+]" "%20" }}
      runbook_url: http://localhost:9103/runbooks/AirflowExecutorFailing
      silence_url: http://localhost:9093/#/silences/new?filter=%7Balertname%3D%22AirflowExecutorFailing%22%2Cdeployment%3D{{ printf "%q" $labels.deployment | urlquery | reReplaceAll "[+]" "%20" }}%7D
  - record: airvane:airflow_executor_full:condition
    expr: |-
      topk by (deployment) (1,
        max by (deployment) (
          airflow_executor_full_seconds >= scalar(max(airvane_threshold{threshold="executor_full_for"}))
        )
        or (airvane:airflow_executor_full:condition unless on () airvane_threshold)
        or on (deployment) (airvane:airflow_executor_full:condition and on () airvane_state_lost_seconds{part=~"values|records"} < 1800)
      )
  - record: airvane:airflow_executor_full:unexplained
    expr: |-
      (airvane:airflow_executor_full:condition unless on (deployment) max_over_time(ALERTS{alertname=~"AirflowDatabaseDown|AirflowSchedulerDown|AirflowTasksStuckQueued", alertstate="firing", severity!="info"}[120s]))
      or (airvane:airflow_executor_full:condition and on (deployment) ALERTS{alertname="AirflowExecutorFull", alertstate="firing"})
  - alert: AirflowExecutorFull
    expr: airvane:airflow_executor_full:unexplained
    labels:
      severity: warning
    annotations:
      summary: Executor full
      description: The executor has had no open slot for {{ $value | humanizeDuration | reReplaceAll "[.][0-9]+" "" }}, and tasks are waiting for one.
      dashboard_url: http://localhost:9103/d/airvane-capacity?var-deployment={{ $labels.deployment | urlquery | reReplaceAll "[+]" "%20" }}
      runbook_url: http://localhost:9103/runbooks/AirflowExecutorFull
      silence_url: http://localhost:9093/#/silences/new?filter=%7Balertname%3D%22AirflowExecutorFull%22%2Cdeployment%3D{{ printf "%q" $labels.deployment | urlquery | reReplaceAll "[+]" "%20" }}%7D
  - record: airvane:airflow_pool_exhausted:condition
    expr: |-
      topk by (deployment, pool) (1,
        max by (deployment, pool) (
          airflow_pool_exhausted_seconds >= scalar(max(airvane_threshold{threshold="pool_exhausted_for"}))
        )
        or (airvane:airflow_pool_exhausted:condition unless on () airvane_threshold)
        or on (deployment, pool) (airvane:airflow_pool_exhausted:condition and on () airvane_state_lost_seconds{part=~"values|records"} < 1800)
      )
  - record: airvane:airflow_pool_exhausted:unexplained
    expr: |-
      (airvane:airflow_pool_exhausted:condition unless on (deployment) max_over_time(ALERTS{alertname=~"AirflowDatabaseDown|AirflowSchedulerDown|AirflowTasksStuckQueued", alertstate="firing", severity!="info"}[120s]))
      or (airvane:airflow_pool_exhausted:condition and on (deployment, pool) ALERTS{alertname="AirflowPoolExhausted", alertstate="firing"})
  - alert: AirflowPoolExhausted
    expr: airvane:airflow_pool_exhausted:unexplained
    labels:
      severity: warning
    annotations:
      summary: Pool exhausted
      description: Pool {{ $labels.pool }} has had no room for {{ $value | humanizeDuration | reReplaceAll "[.][0-9]+" "" }}, and tasks are waiting for a slot.
      dashboard_url: http://localhost:9103/d/airvane-capacity?var-deployment={{ $labels.deployment | urlquery | reReplaceAll "[+]" "%20" }}&var-pool={{ $labels.pool | urlquery | reReplaceAll "[+]" "%20" }}
      runbook_url: http://localhost:9103/runbooks/AirflowPoolExhausted
      silence_url: http://localhost:9093/#/silences/new?filter=%7Balertname%3D%22AirflowPoolExhausted%22%2Cdeployment%3D{{ printf "%q" $labels.deployment | urlquery | reReplaceAll "[+]" "%20" }}%2Cpool%3D{{ printf "%q" $labels.pool | urlquery | reReplaceAll "[+]" "%20" }}%7D
  - record: airvane:airflow_tasks_not_queued:condition
    expr: |-
      topk by (deployment) (1,
        max by (deployment, pool) (
          airflow_tasks_not_queued_seconds >= scalar(max(airvane_threshold{threshold="scheduled_for"}))
          or (airflow_pool_not_queuing_seconds >= scalar(max(airvane_threshold{threshold="scheduled_for"})) unless on (deployment) airflow_tasks_not_queued_seconds)
        )
        or (airvane:airflow_tasks_not_queued:condition unless on () airvane_threshold)
        or on (deployment) (airvane:airflow_tasks_not_queued:condition and on () airvane_state_lost_seconds{part=~"values|records"} < 1800)
      )
  - record: airvane:airflow_tasks_not_queued:unexplained
    expr: |-
      (airvane:airflow_tasks_not_queued:condition unless on (deployment) max_over_time(ALERTS{alertname=~"AirflowDatabaseDown|AirflowSchedulerDown|AirflowTasksStuckQueued|AirflowExecutorFull", alertstate="firing", severity!="info"}[120s]))
      or (airvane:airflow_tasks_not_queued:condition and on (deployment) ALERTS{alertname="AirflowTasksNotQueued", alertstate="firing"})
  - alert: AirflowTasksNotQueued
    expr: topk by (deployment) (1, airvane:airflow_tasks_not_queued:unexplained)
    labels:
      severity: warning
      pool: ''
    annotations:
      summary: Tasks are not being queued
      description: Tasks{{ with $labels.pool }} of pool {{ . }}{{ end }} have stayed scheduled for {{ $value | humanizeDuration | reReplaceAll "[.][0-9]+" "" }}, though slots are free.
      dashboard_url: http://localhost:9103/d/airvane-capacity?var-deployment={{ $labels.deployment | urlquery | reReplaceAll "[+]" "%20" }}
      runbook_url: http://localhost:9103/runbooks/AirflowTasksNotQueued
      silence_url: http://localhost:9093/#/silences/new?filter=%7Balertname%3D%22AirflowTasksNotQueued%22%2Cdeployment%3D{{ printf "%q" $labels.deployment | urlquery | reReplaceAll "[+]" "%20" }}%7D
