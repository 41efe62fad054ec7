# Generated from alert_rules/source/queues.yml by `python -m alert_rules.generate`.
groups:
- name: airvane-queues
  interval: 5s
  rules:
  - record: airvane:airflow_executor_failing:condition
    expr: |-
      topk by (deployment, bridge) (1,
        max by (deployment, bridge, cause) (
          airflow_launches_failing_seconds >= on (bridge) group_left () max by (bridge) (airvane_threshold{threshold="launches_failing_for"})
        )
        or (airvane:airflow_executor_failing:condition unless on () airvane_threshold
          or airvane:airflow_executor_failing:condition unless on (bridge) airvane_threshold and on (bridge) (up{job="airvane"} or last_over_time(up{job="airvane", bridge!=""}[65m])))
        or on (deployment, bridge) (airvane:airflow_executor_failing:condition and on (bridge) airvane_state_lost_seconds{part=~"values|records"} < 1800)
      )
  - record: airvane:airflow_executor_failing:unexplained
    expr: |-
      airvane:airflow_executor_failing:condition
      unless on (deployment) present_over_time(airvane:cause{alertname=~"AirflowDatabaseDown|AirflowApiDown"}[120s])
      or airvane:airflow_executor_failing:condition and on (deployment, bridge) (
        ALERTS{alertname="AirflowExecutorFailing", alertstate="firing"}
        or present_over_time(ALERTS{alertname="AirflowExecutorFailing", alertstate="firing"}[65m]) unless on (deployment, bridge) present_over_time(airvane:airflow_executor_failing:ended[65m])
      )
  - record: airvane:cause
    expr: group by (deployment) (airvane:airflow_executor_failing:unexplained)
    labels:
      alertname: AirflowExecutorFailing
  - record: airvane:airflow_executor_failing:flapping
    expr: |-
      group by (deployment, bridge) (
        airvane:airflow_executor_failing:unexplained offset 1s and on (deployment, bridge) ALERTS{alertname="AirflowExecutorFailing", alertstate="firing"}
        and on (deployment, bridge) (airvane:airflow_executor_failing:ended or airvane:airflow_executor_failing:flapping)
      ) * (time() + scalar(max(last_over_time(airvane_threshold{threshold="flapping_window"}[65m]))))
      or on (deployment, bridge) last_over_time(airvane:airflow_executor_failing:flapping[65m]) > time()
    labels:
      flapping: 'true'
  - record: airvane:airflow_executor_failing:ended
    expr: |-
      group by (deployment, bridge) (
        airvane:airflow_executor_failing:unexplained offset 1s and on (deployment, bridge) ALERTS{alertname="AirflowExecutorFailing", alertstate="firing"}
        unless on (deployment, bridge) airvane:airflow_executor_failing:unexplained
      ) * (time() + scalar(max(last_over_time(airvane_threshold{threshold="flapping_window"}[65m]))))
      or on (deployment, bridge) last_over_time(airvane:airflow_executor_failing:ended[65m]) > time()
  - alert: AirflowExecutorFailing
    expr: topk by (deployment, bridge) (1, airvane:airflow_executor_failing:unexplained) or on (deployment, bridge) airvane:airflow_executor_failing:flapping
    for: 5s
    labels:
      severity: critical
      cause: ''
      flapping: ''
    annotations:
      summary: Executor cannot launch tasks
      description: '{{ if $labels.flapping }}It has cleared, but it is flapping. Unless it comes back, it stays open until {{ $value | humanizeTimestamp | reReplaceAll ":[0-9.]+ [+]0000" "" }}.{{ else }}No task has started for {{ $value | humanizeDuration | reReplaceAll "[.][0-9]+" "" }} or more, and launches fail. {{ if eq $labels.cause "broker" }}Celery''s broker does not take them in time{{ else if eq $labels.cause "worker" }}Their command fails on a Celery worker{{ else if eq $labels.cause "kubernetes" }}Kubernetes refuses their pods{{ else }}The executor gives their tasks up before they begin: look at its broker and workers{{ end }}.{{ if printf "airvane:airflow_executor_failing:ended{deployment=%q, bridge=%q}" $labels.deployment $labels.bridge | query }} It is flapping, so it will stay open for a while after it clears.{{ end }}{{ end }}'
      ended: Tasks are starting again.
      dashboard_url: http://localhost:9103/d/airvane-capacity?var-deployment={{ $labels.deployment | urlquery | reReplaceAll "[+]" "%20" }}
      runbook_url: http://localhost:9103/runbooks/AirflowExecutorFailing
      silence_url: http://localhost:9103/incidents/latest?alertname=AirflowExecutorFailing&deployment={{ urlquery $labels.deployment }}
  - record: airvane:airflow_launches_failing:condition
    expr: |-
      topk by (deployment, bridge) (1,
        max by (deployment, bridge, cause) (
          airflow_launch_failures_among_starts >= on (bridge) group_left () max by (bridge) (airvane_threshold{threshold="launch_failures"})
        )
        or (airvane:airflow_launches_failing:condition unless on () airvane_threshold
          or airvane:airflow_launches_failing:condition unless on (bridge) airvane_threshold and on (bridge) (up{job="airvane"} or last_over_time(up{job="airvane", bridge!=""}[65m])))
        or on (deployment, bridge) (airvane:airflow_launches_failing:condition and on (bridge) airvane_state_lost_seconds{part=~"values|records"} < 1800)
      )
  - record: airvane:airflow_launches_failing:explained
    expr: |-
      max by (deployment, bridge) (airvane:airflow_launches_failing:condition unless (airvane:airflow_launches_failing:condition
      unless on (deployment) present_over_time(airvane:cause{alertname=~"AirflowDatabaseDown|AirflowApiDown|AirflowExecutorFailing"}[120s])
      unless on (deployment) present_over_time(airflow_component_unhealthy_seconds{component=~"api|metadatabase"}[120s])))
      or (airvane:airflow_launches_failing:explained == on (deployment, bridge) max by (deployment, bridge) (airvane:airflow_launches_failing:condition))
  - record: airvane:airflow_launches_failing:unexplained
    expr: |-
      airvane:airflow_launches_failing:condition unless on (deployment, bridge) airvane:airflow_launches_failing:explained
      or airvane:airflow_launches_failing:condition and on (deployment, bridge) (
        ALERTS{alertname="AirflowLaunchesFailing", alertstate="firing"}
        or present_over_time(ALERTS{alertname="AirflowLaunchesFailing", alertstate="firing"}[65m]) unless on (deployment, bridge) present_over_time(airvane:airflow_launches_failing:ended[65m])
      )
  - record: airvane:airflow_launches_failing:flapping
    expr: |-
      group by (deployment, bridge) (
        airvane:airflow_launches_failing:unexplained offset 1s and on (deployment, bridge) ALERTS{alertname="AirflowLaunchesFailing", alertstate="firing"}
        and on (deployment, bridge) (airvane:airflow_launches_failing:ended or airvane:airflow_launches_failing:flapping)
      ) * (time() + scalar(max(last_over_time(airvane_threshold{threshold="flapping_window"}[65m]))))
      or on (deployment, bridge) last_over_time(airvane:airflow_launches_failing:flapping[65m]) > time()
    labels:
      flapping: 'true'
  - record: airvane:airflow_launches_failing:ended
    expr: |-
      group by (deployment, bridge) (
        airvane:airflow_launches_failing:unexplained offset 1s and on (deployment, bridge) ALERTS{alertname="AirflowLaunchesFailing", alertstate="firing"}
        unless on (deployment, bridge) airvane:airflow_launches_failing:unexplained
      ) * (time() + scalar(max(last_over_time(airvane_threshold{threshold="flapping_window"}[65m]))))
      or on (deployment, bridge) last_over_time(airvane:airflow_launches_failing:ended[65m]) > time()
  - alert: AirflowLaunchesFailing
    expr: topk by (deployment, bridge) (1, airvane:airflow_launches_failing:unexplained) or on (deployment, bridge) airvane:airflow_launches_failing:flapping
    for: 5s
    labels:
      severity: warning
      cause: ''
      flapping: ''
    annotations:
      summary: Some tasks cannot be launched
      description: '{{ if $labels.flapping }}It has cleared, but it is flapping. Unless it comes back, it stays open until {{ $value | humanizeTimestamp | reReplaceAll ":[0-9.]+ [+]0000" "" }}.{{ else }}{{ $value | printf "%.0f" }} launches have failed, though other tasks start. {{ if eq $labels.cause "broker" }}Celery''s broker does not take them in time{{ else if eq $labels.cause "worker" }}Their command fails on a Celery worker{{ else if eq $labels.cause "kubernetes" }}Kubernetes refuses their pods{{ else }}The executor gives their tasks up before they begin: look at its broker and workers{{ end }}.{{ if printf "airvane:airflow_launches_failing:ended{deployment=%q, bridge=%q}" $labels.deployment $labels.bridge | query }} It is flapping, so it will stay open for a while after it clears.{{ end }}{{ end }}'
      ended: No launch has failed for a while.
      recovered: 'false'
      dashboard_url: http://localhost:9103/d/airvane-capacity?var-deployment={{ $labels.deployment | urlquery | reReplaceAll "[+]" "%20" }}
      runbook_url: http://localhost:9103/runbooks/AirflowLaunchesFailing
      silence_url: http://localhost:9103/incidents/latest?alertname=AirflowLaunchesFailing&deployment={{ urlquery $labels.deployment }}
  - record: airvane:airflow_worker_lost:condition
    expr: |-
      topk by (deployment, host, bridge) (1,
        max by (deployment, host, bridge, dags) (
          airflow_worker_lost_tasks
        )
        or (airvane:airflow_worker_lost:condition unless on () airvane_threshold
          or airvane:airflow_worker_lost:condition unless on (bridge) airvane_threshold and on (bridge) (up{job="airvane"} or last_over_time(up{job="airvane", bridge!=""}[65m])))
        or on (deployment, host, bridge) (airvane:airflow_worker_lost:condition and on (bridge) airvane_state_lost_seconds{part=~"values|records"} < 1800)
      )
  - record: airvane:airflow_worker_lost:explained
    expr: |-
      max by (deployment, host, bridge) (airvane:airflow_worker_lost:condition unless (airvane:airflow_worker_lost:condition
      unless on (deployment) present_over_time(airvane:cause{alertname=~"AirflowDatabaseDown|AirflowApiDown"}[120s])
      unless on (deployment) present_over_time(airflow_component_unhealthy_seconds{component=~"api|metadatabase"}[120s])))
      or (airvane:airflow_worker_lost:explained == on (deployment, host, bridge) max by (deployment, host, bridge) (airvane:airflow_worker_lost:condition))
  - record: airvane:airflow_worker_lost:unexplained
    expr: |-
      airvane:airflow_worker_lost:condition unless on (deployment, host, bridge) airvane:airflow_worker_lost:explained
      or airvane:airflow_worker_lost:condition and on (deployment, host, bridge) (
        ALERTS{alertname="AirflowWorkerLost", alertstate="firing"}
        or present_over_time(ALERTS{alertname="AirflowWorkerLost", alertstate="firing"}[65m]) unless on (deployment, host, bridge) present_over_time(airvane:airflow_worker_lost:ended[65m])
      )
  - record: airvane:airflow_worker_lost:flapping
    expr: |-
      group by (deployment, host, bridge) (
        airvane:airflow_worker_lost:unexplained offset 1s and on (deployment, host, bridge) ALERTS{alertname="AirflowWorkerLost", alertstate="firing"}
        and on (deployment, host, bridge) (airvane:airflow_worker_lost:ended or airvane:airflow_worker_lost:flapping)
      ) * (time() + scalar(max(last_over_time(airvane_threshold{threshold="flapping_window"}[65m]))))
      or on (deployment, host, bridge) last_over_time(airvane:airflow_worker_lost:flapping[65m]) > time()
    labels:
      flapping: 'true'
  - record: airvane:airflow_worker_lost:ended
    expr: |-
      group by (deployment, host, bridge) (
        airvane:airflow_worker_lost:unexplained offset 1s and on (deployment, host, bridge) ALERTS{alertname="AirflowWorkerLost", alertstate="firing"}
        unless on (deployment, host, bridge) airvane:airflow_worker_lost:unexplained
      ) * (time() + scalar(max(last_over_time(airvane_threshold{threshold="flapping_window"}[65m]))))
      or on (deployment, host, bridge) last_over_time(airvane:airflow_worker_lost:ended[65m]) > time()
  - alert: AirflowWorkerLost
    expr: topk by (deployment, host, bridge) (1, airvane:airflow_worker_lost:unexplained) or on (deployment, host, bridge) airvane:airflow_worker_lost:flapping
    for: 5s
    labels:
      severity: warning
      dags: ''
      flapping: ''
    annotations:
      summary: Worker lost
      description: '{{ if $labels.flapping }}It has cleared, but it is flapping. Unless it comes back, it stays open until {{ $value | humanizeTimestamp | reReplaceAll ":[0-9.]+ [+]0000" "" }}.{{ else }}{{ $value | printf "%.0f" }} tasks {{ with $labels.host }}on {{ . }} {{ end }}stopped sending heartbeats together, so their worker has died or is cut off. {{- with $labels.dags }} They belong to {{ . }}.{{ end }}{{ if printf "airvane:airflow_worker_lost:ended{deployment=%q, host=%q, bridge=%q}" $labels.deployment $labels.host $labels.bridge | query }} It is flapping, so it will stay open for a while after it clears.{{ end }}{{ end }}'
      ended: No more of its tasks have been lost for a while.
      recovered: 'false'
      dashboard_url: http://localhost:9103/d/airvane-triage?var-deployment={{ $labels.deployment | urlquery | reReplaceAll "[+]" "%20" }}
      runbook_url: http://localhost:9103/runbooks/AirflowWorkerLost
      silence_url: http://localhost:9103/incidents/latest?alertname=AirflowWorkerLost&deployment={{ urlquery $labels.deployment }}&host={{ urlquery $labels.host }}
  - record: airvane:airflow_tasks_stuck_queued:condition
    expr: |-
      topk by (deployment, queue, bridge) (1,
        max by (deployment, queue, bridge, waiting) (
          airflow_queue_unserved_seconds >= on (bridge) group_left () max by (bridge) (airvane_threshold{threshold="queued_for"})
          or (airflow_queue_stalled_seconds >= on (bridge) group_left () max by (bridge) (airvane_threshold{threshold="queued_for"}) unless on (deployment) airflow_queue_unserved_seconds)
        )
        or (airvane:airflow_tasks_stuck_queued:condition unless on () airvane_threshold
          or airvane:airflow_tasks_stuck_queued:condition unless on (bridge) airvane_threshold and on (bridge) (up{job="airvane"} or last_over_time(up{job="airvane", bridge!=""}[65m])))
        or on (deployment, queue, bridge) (airvane:airflow_tasks_stuck_queued:condition and on (bridge) airvane_state_lost_seconds{part=~"values|records"} < 1800)
      )
  - record: airvane:airflow_tasks_stuck_queued:unexplained
    expr: |-
      airvane:airflow_tasks_stuck_queued:condition
      unless on (deployment) present_over_time(airvane:cause{alertname=~"AirflowDatabaseDown|AirflowSchedulerDown|AirflowApiDown|AirflowExecutorFailing"}[120s])
      or airvane:airflow_tasks_stuck_queued:condition and on (deployment, queue, bridge) (
        ALERTS{alertname="AirflowTasksStuckQueued", alertstate="firing"}
        or present_over_time(ALERTS{alertname="AirflowTasksStuckQueued", alertstate="firing"}[65m]) unless on (deployment, queue, bridge) present_over_time(airvane:airflow_tasks_stuck_queued:ended[65m])
      )
  - record: airvane:cause
    expr: group by (deployment) (airvane:airflow_tasks_stuck_queued:unexplained)
    labels:
      alertname: AirflowTasksStuckQueued
  - record: airvane:airflow_tasks_stuck_queued:flapping
    expr: |-
      group by (deployment, queue, bridge) (
        airvane:airflow_tasks_stuck_queued:unexplained offset 1s and on (deployment, queue, bridge) ALERTS{alertname="AirflowTasksStuckQueued", alertstate="firing"}
        and on (deployment, queue, bridge) (airvane:airflow_tasks_stuck_queued:ended or airvane:airflow_tasks_stuck_queued:flapping)
      ) * (time() + scalar(max(last_over_time(airvane_threshold{threshold="flapping_window"}[65m]))))
      or on (deployment, queue, bridge) last_over_time(airvane:airflow_tasks_stuck_queued:flapping[65m]) > time()
    labels:
      flapping: 'true'
  - record: airvane:airflow_tasks_stuck_queued:ended
    expr: |-
      group by (deployment, queue, bridge) (
        airvane:airflow_tasks_stuck_queued:unexplained offset 1s and on (deployment, queue, bridge) ALERTS{alertname="AirflowTasksStuckQueued", alertstate="firing"}
        unless on (deployment, queue, bridge) airvane:airflow_tasks_stuck_queued:unexplained
      ) * (time() + scalar(max(last_over_time(airvane_threshold{threshold="flapping_window"}[65m]))))
      or on (deployment, queue, bridge) last_over_time(airvane:airflow_tasks_stuck_queued:ended[65m]) > time()
  - alert: AirflowTasksStuckQueued
    expr: topk by (deployment, queue, bridge) (1, airvane:airflow_tasks_stuck_queued:unexplained) or on (deployment, queue, bridge) airvane:airflow_tasks_stuck_queued:flapping
    for: 5s
    labels:
      severity: critical
      waiting: ''
      flapping: ''
    annotations:
      summary: Tasks stuck in the queue
      description: '{{ if $labels.flapping }}It has cleared, but it is flapping. Unless it comes back, it stays open until {{ $value | humanizeTimestamp | reReplaceAll ":[0-9.]+ [+]0000" "" }}.{{ else }}Tasks are queued{{ with $labels.queue }} on {{ . }}{{ end }}, and none has started for {{ $value | humanizeDuration | reReplaceAll "[.][0-9]+" "" }}. No worker is taking them.{{ with $labels.waiting }} Waiting: {{ . }}.{{ end }}{{ if printf "airvane:airflow_tasks_stuck_queued:ended{deployment=%q, queue=%q, bridge=%q}" $labels.deployment $labels.queue $labels.bridge | query }} It is flapping, so it will stay open for a while after it clears.{{ end }}{{ end }}'
      ended: A task has started, or none is queued any more.
      dashboard_url: http://localhost:9103/d/airvane-capacity?var-deployment={{ $labels.deployment | urlquery | reReplaceAll "[+]" "%20" }}
      runbook_url: http://localhost:9103/runbooks/AirflowTasksStuckQueued
      silence_url: http://localhost:9103/incidents/latest?alertname=AirflowTasksStuckQueued&deployment={{ urlquery $labels.deployment }}&queue={{ urlquery $labels.queue }}
  - record: airvane:airflow_executor_full:condition
    expr: |-
      topk by (deployment, bridge) (1,
        max by (deployment, bridge) (
          airflow_executor_full_seconds >= on (bridge) group_left () max by (bridge) (airvane_threshold{threshold="executor_full_for"})
        )
        or (airvane:airflow_executor_full:condition unless on () airvane_threshold
          or airvane:airflow_executor_full:condition unless on (bridge) airvane_threshold and on (bridge) (up{job="airvane"} or last_over_time(up{job="airvane", bridge!=""}[65m])))
        or on (deployment, bridge) (airvane:airflow_executor_full:condition and on (bridge) airvane_state_lost_seconds{part=~"values|records"} < 1800)
      )
  - record: airvane:airflow_executor_full:unexplained
    expr: |-
      airvane:airflow_executor_full:condition
      unless on (deployment) present_over_time(airvane:cause{alertname=~"AirflowDatabaseDown|AirflowSchedulerDown|AirflowTasksStuckQueued"}[120s])
      or airvane:airflow_executor_full:condition and on (deployment, bridge) (
        ALERTS{alertname="AirflowExecutorFull", alertstate="firing"}
        or present_over_time(ALERTS{alertname="AirflowExecutorFull", alertstate="firing"}[65m]) unless on (deployment, bridge) present_over_time(airvane:airflow_executor_full:ended[65m])
      )
  - record: airvane:cause
    expr: group by (deployment) (airvane:airflow_executor_full:unexplained)
    labels:
      alertname: AirflowExecutorFull
  - record: airvane:airflow_executor_full:flapping
    expr: |-
      group by (deployment, bridge) (
        airvane:airflow_executor_full:unexplained offset 1s and on (deployment, bridge) ALERTS{alertname="AirflowExecutorFull", alertstate="firing"}
        and on (deployment, bridge) (airvane:airflow_executor_full:ended or airvane:airflow_executor_full:flapping)
      ) * (time() + scalar(max(last_over_time(airvane_threshold{threshold="flapping_window"}[65m]))))
      or on (deployment, bridge) last_over_time(airvane:airflow_executor_full:flapping[65m]) > time()
    labels:
      flapping: 'true'
  - record: airvane:airflow_executor_full:ended
    expr: |-
      group by (deployment, bridge) (
        airvane:airflow_executor_full:unexplained offset 1s and on (deployment, bridge) ALERTS{alertname="AirflowExecutorFull", alertstate="firing"}
        unless on (deployment, bridge) airvane:airflow_executor_full:unexplained
      ) * (time() + scalar(max(last_over_time(airvane_threshold{threshold="flapping_window"}[65m]))))
      or on (deployment, bridge) last_over_time(airvane:airflow_executor_full:ended[65m]) > time()
  - alert: AirflowExecutorFull
    expr: airvane:airflow_executor_full:unexplained or on (deployment, bridge) airvane:airflow_executor_full:flapping
    for: 5s
    labels:
      severity: warning
      flapping: ''
    annotations:
      summary: Executor full
      description: '{{ if $labels.flapping }}It has cleared, but it is flapping. Unless it comes back, it stays open until {{ $value | humanizeTimestamp | reReplaceAll ":[0-9.]+ [+]0000" "" }}.{{ else }}The executor has had no open slot for {{ $value | humanizeDuration | reReplaceAll "[.][0-9]+" "" }}, and tasks are waiting for one.{{ if printf "airvane:airflow_executor_full:ended{deployment=%q, bridge=%q}" $labels.deployment $labels.bridge | query }} It is flapping, so it will stay open for a while after it clears.{{ end }}{{ end }}'
      ended: No task waits for the executor any more.
      dashboard_url: http://localhost:9103/d/airvane-capacity?var-deployment={{ $labels.deployment | urlquery | reReplaceAll "[+]" "%20" }}
      runbook_url: http://localhost:9103/runbooks/AirflowExecutorFull
      silence_url: http://localhost:9103/incidents/latest?alertname=AirflowExecutorFull&deployment={{ urlquery $labels.deployment }}
  - record: airvane:airflow_pool_exhausted:condition
    expr: |-
      topk by (deployment, pool, bridge) (1,
        max by (deployment, pool, bridge) (
          airflow_pool_exhausted_seconds >= on (bridge) group_left () max by (bridge) (airvane_threshold{threshold="pool_exhausted_for"})
        )
        or (airvane:airflow_pool_exhausted:condition unless on () airvane_threshold
          or airvane:airflow_pool_exhausted:condition unless on (bridge) airvane_threshold and on (bridge) (up{job="airvane"} or last_over_time(up{job="airvane", bridge!=""}[65m])))
        or on (deployment, pool, bridge) (airvane:airflow_pool_exhausted:condition and on (bridge) airvane_state_lost_seconds{part=~"values|records"} < 1800)
      )
  - record: airvane:airflow_pool_exhausted:unexplained
    expr: |-
      airvane:airflow_pool_exhausted:condition
      unless on (deployment) present_over_time(airvane:cause{alertname=~"AirflowDatabaseDown|AirflowSchedulerDown|AirflowTasksStuckQueued"}[120s])
      or airvane:airflow_pool_exhausted:condition and on (deployment, pool, bridge) (
        ALERTS{alertname="AirflowPoolExhausted", alertstate="firing"}
        or present_over_time(ALERTS{alertname="AirflowPoolExhausted", alertstate="firing"}[65m]) unless on (deployment, pool, bridge) present_over_time(airvane:airflow_pool_exhausted:ended[65m])
      )
  - record: airvane:airflow_pool_exhausted:flapping
    expr: |-
      group by (deployment, pool, bridge) (
        airvane:airflow_pool_exhausted:unexplained offset 1s and on (deployment, pool, bridge) ALERTS{alertname="AirflowPoolExhausted", alertstate="firing"}
        and on (deployment, pool, bridge) (airvane:airflow_pool_exhausted:ended or airvane:airflow_pool_exhausted:flapping)
      ) * (time() + scalar(max(last_over_time(airvane_threshold{threshold="flapping_window"}[65m]))))
      or on (deployment, pool, bridge) last_over_time(airvane:airflow_pool_exhausted:flapping[65m]) > time()
    labels:
      flapping: 'true'
  - record: airvane:airflow_pool_exhausted:ended
    expr: |-
      group by (deployment, pool, bridge) (
        airvane:airflow_pool_exhausted:unexplained offset 1s and on (deployment, pool, bridge) ALERTS{alertname="AirflowPoolExhausted", alertstate="firing"}
        unless on (deployment, pool, bridge) airvane:airflow_pool_exhausted:unexplained
      ) * (time() + scalar(max(last_over_time(airvane_threshold{threshold="flapping_window"}[65m]))))
      or on (deployment, pool, bridge) last_over_time(airvane:airflow_pool_exhausted:ended[65m]) > time()
  - alert: AirflowPoolExhausted
    expr: airvane:airflow_pool_exhausted:unexplained or on (deployment, pool, bridge) airvane:airflow_pool_exhausted:flapping
    for: 5s
    labels:
      severity: warning
      flapping: ''
    annotations:
      summary: Pool exhausted
      description: '{{ if $labels.flapping }}It has cleared, but it is flapping. Unless it comes back, it stays open until {{ $value | humanizeTimestamp | reReplaceAll ":[0-9.]+ [+]0000" "" }}.{{ else }}Pool {{ $labels.pool }} has had no room for {{ $value | humanizeDuration | reReplaceAll "[.][0-9]+" "" }}, and tasks are waiting for a slot.{{ if printf "airvane:airflow_pool_exhausted:ended{deployment=%q, pool=%q, bridge=%q}" $labels.deployment $labels.pool $labels.bridge | query }} It is flapping, so it will stay open for a while after it clears.{{ end }}{{ end }}'
      ended: The pool has room, or no task waits for it.
      dashboard_url: http://localhost:9103/d/airvane-capacity?var-deployment={{ $labels.deployment | urlquery | reReplaceAll "[+]" "%20" }}&var-pool={{ $labels.pool | urlquery | reReplaceAll "[+]" "%20" }}
      runbook_url: http://localhost:9103/runbooks/AirflowPoolExhausted
      silence_url: http://localhost:9103/incidents/latest?alertname=AirflowPoolExhausted&deployment={{ urlquery $labels.deployment }}&pool={{ urlquery $labels.pool }}
  - record: airvane:airflow_tasks_not_queued:condition
    expr: |-
      topk by (deployment, bridge) (1,
        max by (deployment, bridge, pool) (
          airflow_tasks_not_queued_seconds >= on (bridge) group_left () max by (bridge) (airvane_threshold{threshold="scheduled_for"})
          or (airflow_pool_not_queuing_seconds >= on (bridge) group_left () max by (bridge) (airvane_threshold{threshold="scheduled_for"}) unless on (deployment) airflow_tasks_not_queued_seconds)
        )
        or (airvane:airflow_tasks_not_queued:condition unless on () airvane_threshold
          or airvane:airflow_tasks_not_queued:condition unless on (bridge) airvane_threshold and on (bridge) (up{job="airvane"} or last_over_time(up{job="airvane", bridge!=""}[65m])))
        or on (deployment, bridge) (airvane:airflow_tasks_not_queued:condition and on (bridge) airvane_state_lost_seconds{part=~"values|records"} < 1800)
      )
  - record: airvane:airflow_tasks_not_queued:unexplained
    expr: |-
      airvane:airflow_tasks_not_queued:condition
      unless on (deployment) present_over_time(airvane:cause{alertname=~"AirflowDatabaseDown|AirflowSchedulerDown|AirflowTasksStuckQueued|AirflowExecutorFull"}[120s])
      or airvane:airflow_tasks_not_queued:condition and on (deployment, bridge) (
        ALERTS{alertname="AirflowTasksNotQueued", alertstate="firing"}
        or present_over_time(ALERTS{alertname="AirflowTasksNotQueued", alertstate="firing"}[65m]) unless on (deployment, bridge) present_over_time(airvane:airflow_tasks_not_queued:ended[65m])
      )
  - record: airvane:airflow_tasks_not_queued:flapping
    expr: |-
      group by (deployment, bridge) (
        airvane:airflow_tasks_not_queued:unexplained offset 1s and on (deployment, bridge) ALERTS{alertname="AirflowTasksNotQueued", alertstate="firing"}
        and on (deployment, bridge) (airvane:airflow_tasks_not_queued:ended or airvane:airflow_tasks_not_queued:flapping)
      ) * (time() + scalar(max(last_over_time(airvane_threshold{threshold="flapping_window"}[65m]))))
      or on (deployment, bridge) last_over_time(airvane:airflow_tasks_not_queued:flapping[65m]) > time()
    labels:
      flapping: 'true'
  - record: airvane:airflow_tasks_not_queued:ended
    expr: |-
      group by (deployment, bridge) (
        airvane:airflow_tasks_not_queued:unexplained offset 1s and on (deployment, bridge) ALERTS{alertname="AirflowTasksNotQueued", alertstate="firing"}
        unless on (deployment, bridge) airvane:airflow_tasks_not_queued:unexplained
      ) * (time() + scalar(max(last_over_time(airvane_threshold{threshold="flapping_window"}[65m]))))
      or on (deployment, bridge) last_over_time(airvane:airflow_tasks_not_queued:ended[65m]) > time()
  - alert: AirflowTasksNotQueued
    expr: topk by (deployment, bridge) (1, airvane:airflow_tasks_not_queued:unexplained) or on (deployment, bridge) airvane:airflow_tasks_not_queued:flapping
    for: 5s
    labels:
      severity: warning
      pool: ''
      flapping: ''
    annotations:
      summary: Tasks are not being queued
      description: '{{ if $labels.flapping }}It has cleared, but it is flapping. Unless it comes back, it stays open until {{ $value | humanizeTimestamp | reReplaceAll ":[0-9.]+ [+]0000" "" }}.{{ else }}Tasks{{ with $labels.pool }} of pool {{ . }}{{ end }} have stayed scheduled for {{ $value | humanizeDuration | reReplaceAll "[.][0-9]+" "" }}, though slots are free.{{ if printf "airvane:airflow_tasks_not_queued:ended{deployment=%q, bridge=%q}" $labels.deployment $labels.bridge | query }} It is flapping, so it will stay open for a while after it clears.{{ end }}{{ end }}'
      ended: The scheduled tasks no longer wait.
      dashboard_url: http://localhost:9103/d/airvane-capacity?var-deployment={{ $labels.deployment | urlquery | reReplaceAll "[+]" "%20" }}
      runbook_url: http://localhost:9103/runbooks/AirflowTasksNotQueued
      silence_url: http://localhost:9103/incidents/latest?alertname=AirflowTasksNotQueued&deployment={{ urlquery $labels.deployment }}
