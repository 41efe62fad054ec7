# Generated from alert_rules/source/heartbeats.yml by `python -m alert_rules.generate`.
groups:
- name: airvane-heartbeats
  interval: 5s
  rules:
  - record: airvane:airflow_database_down:condition
    expr: |-
      topk by (deployment, bridge) (1,
        max by (deployment, bridge) (
          airflow_component_down_seconds{component="metadatabase"} >= on (bridge) group_left () max by (bridge) (airvane_threshold{threshold="database_down_for"})
          or airflow_component_down_seconds{component="metadatabase"} > 0
          and on (deployment) airflow_component_down_seconds{component="scheduler"} >= on (bridge) group_left () max by (bridge) (airvane_threshold{threshold="scheduler_silent"})
        )
        or (airvane:airflow_database_down:condition unless on () airvane_threshold
          or airvane:airflow_database_down:condition unless on (bridge) airvane_threshold and on (bridge) (up{job="airvane"} or last_over_time(up{job="airvane", bridge!=""}[65m])))
        or on (deployment, bridge) (airvane:airflow_database_down:condition and on (bridge) airvane_state_lost_seconds{part=~"values|records"} < 1800)
      )
  - record: airvane:cause
    expr: group by (deployment) (airvane:airflow_database_down:condition)
    labels:
      alertname: AirflowDatabaseDown
  - record: airvane:airflow_database_down:flapping
    expr: |-
      group by (deployment, bridge) (
        airvane:airflow_database_down:condition offset 1s and on (deployment, bridge) ALERTS{alertname="AirflowDatabaseDown", alertstate="firing"}
        and on (deployment, bridge) (airvane:airflow_database_down:ended or airvane:airflow_database_down:flapping)
      ) * (time() + scalar(max(last_over_time(airvane_threshold{threshold="flapping_window"}[65m]))))
      or on (deployment, bridge) last_over_time(airvane:airflow_database_down:flapping[65m]) > time()
    labels:
      flapping: 'true'
  - record: airvane:airflow_database_down:ended
    expr: |-
      group by (deployment, bridge) (
        airvane:airflow_database_down:condition offset 1s and on (deployment, bridge) ALERTS{alertname="AirflowDatabaseDown", alertstate="firing"}
        unless on (deployment, bridge) airvane:airflow_database_down:condition
      ) * (time() + scalar(max(last_over_time(airvane_threshold{threshold="flapping_window"}[65m]))))
      or on (deployment, bridge) last_over_time(airvane:airflow_database_down:ended[65m]) > time()
  - alert: AirflowDatabaseDown
    expr: airvane:airflow_database_down:condition or on (deployment, bridge) airvane:airflow_database_down:flapping
    labels:
      severity: critical
      flapping: ''
    annotations:
      summary: Metadata database down
      description: '{{ if $labels.flapping }}It has cleared, but it is flapping. Unless it comes back, it stays open until {{ $value | humanizeTimestamp | reReplaceAll ":[0-9.]+ [+]0000" "" }}.{{ else }}Airflow has not reached its database for {{ $value | humanizeDuration | reReplaceAll "[.][0-9]+" "" }}. Nothing is being scheduled, and running tasks may fail.{{ if printf "airvane:airflow_database_down:ended{deployment=%q, bridge=%q}" $labels.deployment $labels.bridge | query }} It is flapping, so it will stay open for a while after it clears.{{ end }}{{ end }}'
      ended: Airflow reaches its database again.
      dashboard_url: http://localhost:9103/d/airvane-scheduler?var-deployment={{ $labels.deployment | urlquery | reReplaceAll "[+]" "%20" }}
      runbook_url: http://localhost:9103/runbooks/AirflowDatabaseDown
      silence_url: http://localhost:9103/incidents/latest?alertname=AirflowDatabaseDown&deployment={{ urlquery $labels.deployment }}
  - record: airvane:airflow_scheduler_down:condition
    expr: |-
      topk by (deployment, bridge) (1,
        max by (deployment, bridge) (
          airflow_component_down_seconds{component="scheduler"} >= on (bridge) group_left () max by (bridge) (airvane_threshold{threshold="scheduler_silent"})
        )
        or (airvane:airflow_scheduler_down:condition unless on () airvane_threshold
          or airvane:airflow_scheduler_down:condition unless on (bridge) airvane_threshold and on (bridge) (up{job="airvane"} or last_over_time(up{job="airvane", bridge!=""}[65m])))
        or on (deployment, bridge) (airvane:airflow_scheduler_down:condition and on (bridge) (airvane_state_lost_seconds{part=~"values|records"} < 1800 or airvane_state_lost_seconds{part="records"}) unless on (deployment) time() - airflow_heartbeat_timestamp_seconds{component="scheduler"} < scalar(min(airvane_state_lost_seconds{part=~"values|records"})))
      )
  - record: airvane:airflow_scheduler_down:unexplained
    expr: |-
      airvane:airflow_scheduler_down:condition
      unless on (deployment) present_over_time(airvane:cause{alertname=~"AirflowDatabaseDown"}[120s])
      or airvane:airflow_scheduler_down:condition and on (deployment, bridge) (
        ALERTS{alertname="AirflowSchedulerDown", alertstate="firing"}
        or present_over_time(ALERTS{alertname="AirflowSchedulerDown", alertstate="firing"}[65m]) unless on (deployment, bridge) present_over_time(airvane:airflow_scheduler_down:ended[65m])
      )
  - record: airvane:cause
    expr: group by (deployment) (airvane:airflow_scheduler_down:unexplained)
    labels:
      alertname: AirflowSchedulerDown
  - record: airvane:airflow_scheduler_down:flapping
    expr: |-
      group by (deployment, bridge) (
        airvane:airflow_scheduler_down:unexplained offset 1s and on (deployment, bridge) ALERTS{alertname="AirflowSchedulerDown", alertstate="firing"}
        and on (deployment, bridge) (airvane:airflow_scheduler_down:ended or airvane:airflow_scheduler_down:flapping)
      ) * (time() + scalar(max(last_over_time(airvane_threshold{threshold="flapping_window"}[65m]))))
      or on (deployment, bridge) last_over_time(airvane:airflow_scheduler_down:flapping[65m]) > time()
    labels:
      flapping: 'true'
  - record: airvane:airflow_scheduler_down:ended
    expr: |-
      group by (deployment, bridge) (
        airvane:airflow_scheduler_down:unexplained offset 1s and on (deployment, bridge) ALERTS{alertname="AirflowSchedulerDown", alertstate="firing"}
        unless on (deployment, bridge) airvane:airflow_scheduler_down:unexplained
      ) * (time() + scalar(max(last_over_time(airvane_threshold{threshold="flapping_window"}[65m]))))
      or on (deployment, bridge) last_over_time(airvane:airflow_scheduler_down:ended[65m]) > time()
  - alert: AirflowSchedulerDown
    expr: airvane:airflow_scheduler_down:unexplained or on (deployment, bridge) airvane:airflow_scheduler_down:flapping
    labels:
      severity: critical
      flapping: ''
    annotations:
      summary: Scheduler down
      description: '{{ if $labels.flapping }}It has cleared, but it is flapping. Unless it comes back, it stays open until {{ $value | humanizeTimestamp | reReplaceAll ":[0-9.]+ [+]0000" "" }}.{{ else }}No scheduler has sent a heartbeat for {{ $value | humanizeDuration | reReplaceAll "[.][0-9]+" "" }}, so no task is being started. {{ if printf "airflow_executor_blocks_scheduler{deployment=%q}" $labels.deployment | query -}} Its executor is the likely cause: SequentialExecutor and DebugExecutor stop the scheduler for as long as a task runs. {{- else if printf "airflow_component_healthy{component=''scheduler'', deployment=%q} == 0" $labels.deployment | query -}} Airflow''s health endpoint confirms it.{{ else }}If the scheduler is running, its metrics are not reaching Airvane.{{ end }}{{ if printf "airvane:airflow_scheduler_down:ended{deployment=%q, bridge=%q}" $labels.deployment $labels.bridge | query }} It is flapping, so it will stay open for a while after it clears.{{ end }}{{ end }}'
      ended: A scheduler is sending heartbeats again.
      dashboard_url: http://localhost:9103/d/airvane-scheduler?var-deployment={{ $labels.deployment | urlquery | reReplaceAll "[+]" "%20" }}
      runbook_url: http://localhost:9103/runbooks/AirflowSchedulerDown
      silence_url: http://localhost:9103/incidents/latest?alertname=AirflowSchedulerDown&deployment={{ urlquery $labels.deployment }}
  - record: airvane:airvane_no_telemetry:condition
    expr: |-
      topk by (deployment, bridge) (1,
        max by (deployment, bridge) (
          airflow_component_silence_seconds{component="scheduler"} >= on (bridge) group_left () max by (bridge) (airvane_threshold{threshold="scheduler_silent"}) + 45
          unless on (deployment) airflow_component_down_seconds{component="scheduler"} >= on (bridge) group_left () max by (bridge) (airvane_threshold{threshold="scheduler_silent"})
        )
        or (airvane:airvane_no_telemetry:condition unless on () airvane_threshold
          or airvane:airvane_no_telemetry:condition unless on (bridge) airvane_threshold and on (bridge) (up{job="airvane"} or last_over_time(up{job="airvane", bridge!=""}[65m])))
        or on (deployment, bridge) (airvane:airvane_no_telemetry:condition and on (bridge) airvane_state_lost_seconds{part=~"values|records"} < 1800)
      )
  - record: airvane:airvane_no_telemetry:unexplained
    expr: |-
      airvane:airvane_no_telemetry:condition
      unless on (deployment) present_over_time(airvane:cause{alertname=~"AirflowDatabaseDown|AirflowSchedulerDown"}[120s])
      or airvane:airvane_no_telemetry:condition and on (deployment, bridge) (
        ALERTS{alertname="AirvaneNoTelemetry", alertstate="firing"}
        or present_over_time(ALERTS{alertname="AirvaneNoTelemetry", alertstate="firing"}[65m]) unless on (deployment, bridge) present_over_time(airvane:airvane_no_telemetry:ended[65m])
      )
  - record: airvane:cause
    expr: group by (deployment) (airvane:airvane_no_telemetry:unexplained)
    labels:
      alertname: AirvaneNoTelemetry
  - record: airvane:airvane_no_telemetry:flapping
    expr: |-
      group by (deployment, bridge) (
        airvane:airvane_no_telemetry:unexplained offset 1s and on (deployment, bridge) ALERTS{alertname="AirvaneNoTelemetry", alertstate="firing"}
        and on (deployment, bridge) (airvane:airvane_no_telemetry:ended or airvane:airvane_no_telemetry:flapping)
      ) * (time() + scalar(max(last_over_time(airvane_threshold{threshold="flapping_window"}[65m]))))
      or on (deployment, bridge) last_over_time(airvane:airvane_no_telemetry:flapping[65m]) > time()
    labels:
      flapping: 'true'
  - record: airvane:airvane_no_telemetry:ended
    expr: |-
      group by (deployment, bridge) (
        airvane:airvane_no_telemetry:unexplained offset 1s and on (deployment, bridge) ALERTS{alertname="AirvaneNoTelemetry", alertstate="firing"}
        unless on (deployment, bridge) airvane:airvane_no_telemetry:unexplained
      ) * (time() + scalar(max(last_over_time(airvane_threshold{threshold="flapping_window"}[65m]))))
      or on (deployment, bridge) last_over_time(airvane:airvane_no_telemetry:ended[65m]) > time()
  - alert: AirvaneNoTelemetry
    expr: airvane:airvane_no_telemetry:unexplained or on (deployment, bridge) airvane:airvane_no_telemetry:flapping
    labels:
      severity: critical
      flapping: ''
    annotations:
      summary: No metrics from Airflow
      description: '{{ if $labels.flapping }}It has cleared, but it is flapping. Unless it comes back, it stays open until {{ $value | humanizeTimestamp | reReplaceAll ":[0-9.]+ [+]0000" "" }}.{{ else }}Airflow''s scheduler is up, but none of its metrics has reached Airvane for {{ $value | humanizeDuration | reReplaceAll "[.][0-9]+" "" }}.{{ if printf "airvane:airvane_no_telemetry:ended{deployment=%q, bridge=%q}" $labels.deployment $labels.bridge | query }} It is flapping, so it will stay open for a while after it clears.{{ end }}{{ end }}'
      ended: Metrics are arriving again, unless another alert says that the scheduler is down.
      dashboard_url: http://localhost:9103/d/airvane-airvane?var-deployment={{ $labels.deployment | urlquery | reReplaceAll "[+]" "%20" }}
      runbook_url: http://localhost:9103/runbooks/AirvaneNoTelemetry
      silence_url: http://localhost:9103/incidents/latest?alertname=AirvaneNoTelemetry&deployment={{ urlquery $labels.deployment }}
  - record: airvane:airflow_api_down:condition
    expr: |-
      topk by (deployment, bridge) (1,
        max by (deployment, bridge) (
          airflow_component_down_seconds{component="api"} >= on (bridge) group_left () max by (bridge) (airvane_threshold{threshold="api_down_for"})
        )
        or (airvane:airflow_api_down:condition unless on () airvane_threshold
          or airvane:airflow_api_down:condition unless on (bridge) airvane_threshold and on (bridge) (up{job="airvane"} or last_over_time(up{job="airvane", bridge!=""}[65m])))
        or on (deployment, bridge) (airvane:airflow_api_down:condition and on (bridge) airvane_state_lost_seconds{part=~"values|records"} < 1800)
      )
  - record: airvane:airflow_api_down:unexplained
    expr: |-
      airvane:airflow_api_down:condition
      unless on (deployment) present_over_time(airvane:cause{alertname=~"AirflowDatabaseDown"}[120s])
      or airvane:airflow_api_down:condition and on (deployment, bridge) (
        ALERTS{alertname="AirflowApiDown", alertstate="firing"}
        or present_over_time(ALERTS{alertname="AirflowApiDown", alertstate="firing"}[65m]) unless on (deployment, bridge) present_over_time(airvane:airflow_api_down:ended[65m])
      )
  - record: airvane:cause
    expr: group by (deployment) (airvane:airflow_api_down:unexplained)
    labels:
      alertname: AirflowApiDown
  - record: airvane:airflow_api_down:flapping
    expr: |-
      group by (deployment, bridge) (
        airvane:airflow_api_down:unexplained offset 1s and on (deployment, bridge) ALERTS{alertname="AirflowApiDown", alertstate="firing"}
        and on (deployment, bridge) (airvane:airflow_api_down:ended or airvane:airflow_api_down:flapping)
      ) * (time() + scalar(max(last_over_time(airvane_threshold{threshold="flapping_window"}[65m]))))
      or on (deployment, bridge) last_over_time(airvane:airflow_api_down:flapping[65m]) > time()
    labels:
      flapping: 'true'
  - record: airvane:airflow_api_down:ended
    expr: |-
      group by (deployment, bridge) (
        airvane:airflow_api_down:unexplained offset 1s and on (deployment, bridge) ALERTS{alertname="AirflowApiDown", alertstate="firing"}
        unless on (deployment, bridge) airvane:airflow_api_down:unexplained
      ) * (time() + scalar(max(last_over_time(airvane_threshold{threshold="flapping_window"}[65m]))))
      or on (deployment, bridge) last_over_time(airvane:airflow_api_down:ended[65m]) > time()
  - alert: AirflowApiDown
    expr: airvane:airflow_api_down:unexplained or on (deployment, bridge) airvane:airflow_api_down:flapping
    labels:
      severity: critical
      flapping: ''
    annotations:
      summary: API server down
      description: '{{ if $labels.flapping }}It has cleared, but it is flapping. Unless it comes back, it stays open until {{ $value | humanizeTimestamp | reReplaceAll ":[0-9.]+ [+]0000" "" }}.{{ else }}Airflow''s API server or webserver has not answered for {{ $value | humanizeDuration | reReplaceAll "[.][0-9]+" "" }}. On Airflow 3, no task can start or finish without it.{{ if printf "airvane:airflow_api_down:ended{deployment=%q, bridge=%q}" $labels.deployment $labels.bridge | query }} It is flapping, so it will stay open for a while after it clears.{{ end }}{{ end }}'
      ended: The API server answers again.
      dashboard_url: http://localhost:9103/d/airvane-scheduler?var-deployment={{ $labels.deployment | urlquery | reReplaceAll "[+]" "%20" }}
      runbook_url: http://localhost:9103/runbooks/AirflowApiDown
      silence_url: http://localhost:9103/incidents/latest?alertname=AirflowApiDown&deployment={{ urlquery $labels.deployment }}
  - record: airvane:airflow_dag_processor_down:condition
    expr: |-
      topk by (deployment, bridge) (1,
        max by (deployment, bridge) (
          airflow_component_down_seconds{component="dag_processor"} >= on (bridge) group_left () max by (bridge) (airvane_threshold{threshold="processor_silent"})
        )
        or (airvane:airflow_dag_processor_down:condition unless on () airvane_threshold
          or airvane:airflow_dag_processor_down:condition unless on (bridge) airvane_threshold and on (bridge) (up{job="airvane"} or last_over_time(up{job="airvane", bridge!=""}[65m])))
        or on (deployment, bridge) (airvane:airflow_dag_processor_down:condition and on (bridge) (airvane_state_lost_seconds{part=~"values|records"} < 1800 or airvane_state_lost_seconds{part="records"}) unless on (deployment) time() - airflow_heartbeat_timestamp_seconds{component="dag_processor"} < scalar(min(airvane_state_lost_seconds{part=~"values|records"})))
      )
  - record: airvane:airflow_dag_processor_down:unexplained
    expr: |-
      airvane:airflow_dag_processor_down:condition
      unless on (deployment) present_over_time(airvane:cause{alertname=~"AirflowDatabaseDown|AirflowSchedulerDown|AirvaneNoTelemetry"}[120s])
      or airvane:airflow_dag_processor_down:condition and on (deployment, bridge) (
        ALERTS{alertname="AirflowDagProcessorDown", alertstate="firing"}
        or present_over_time(ALERTS{alertname="AirflowDagProcessorDown", alertstate="firing"}[65m]) unless on (deployment, bridge) present_over_time(airvane:airflow_dag_processor_down:ended[65m])
      )
  - record: airvane:cause
    expr: group by (deployment) (airvane:airflow_dag_processor_down:unexplained)
    labels:
      alertname: AirflowDagProcessorDown
  - record: airvane:airflow_dag_processor_down:flapping
    expr: |-
      group by (deployment, bridge) (
        airvane:airflow_dag_processor_down:unexplained offset 1s and on (deployment, bridge) ALERTS{alertname="AirflowDagProcessorDown", alertstate="firing"}
        and on (deployment, bridge) (airvane:airflow_dag_processor_down:ended or airvane:airflow_dag_processor_down:flapping)
      ) * (time() + scalar(max(last_over_time(airvane_threshold{threshold="flapping_window"}[65m]))))
      or on (deployment, bridge) last_over_time(airvane:airflow_dag_processor_down:flapping[65m]) > time()
    labels:
      flapping: 'true'
  - record: airvane:airflow_dag_processor_down:ended
    expr: |-
      group by (deployment, bridge) (
        airvane:airflow_dag_processor_down:unexplained offset 1s and on (deployment, bridge) ALERTS{alertname="AirflowDagProcessorDown", alertstate="firing"}
        unless on (deployment, bridge) airvane:airflow_dag_processor_down:unexplained
      ) * (time() + scalar(max(last_over_time(airvane_threshold{threshold="flapping_window"}[65m]))))
      or on (deployment, bridge) last_over_time(airvane:airflow_dag_processor_down:ended[65m]) > time()
  - alert: AirflowDagProcessorDown
    expr: airvane:airflow_dag_processor_down:unexplained or on (deployment, bridge) airvane:airflow_dag_processor_down:flapping
    labels:
      severity: critical
      flapping: ''
    annotations:
      summary: DAG files are not being parsed
      description: '{{ if $labels.flapping }}It has cleared, but it is flapping. Unless it comes back, it stays open until {{ $value | humanizeTimestamp | reReplaceAll ":[0-9.]+ [+]0000" "" }}.{{ else }}The DAG processor has shown no sign of life for {{ $value | humanizeDuration | reReplaceAll "[.][0-9]+" "" }}. Changes to DAGs are not picked up, and their callbacks do not run.{{ if printf "airvane:airflow_dag_processor_down:ended{deployment=%q, bridge=%q}" $labels.deployment $labels.bridge | query }} It is flapping, so it will stay open for a while after it clears.{{ end }}{{ end }}'
      ended: DAG files are being parsed again.
      dashboard_url: http://localhost:9103/d/airvane-scheduler?var-deployment={{ $labels.deployment | urlquery | reReplaceAll "[+]" "%20" }}
      runbook_url: http://localhost:9103/runbooks/AirflowDagProcessorDown
      silence_url: http://localhost:9103/incidents/latest?alertname=AirflowDagProcessorDown&deployment={{ urlquery $labels.deployment }}
  - record: airvane:airflow_triggerer_down:condition
    expr: |-
      topk by (deployment, bridge) (1,
        max by (deployment, bridge) (
          airflow_component_down_seconds{component="triggerer"} >= on (bridge) group_left () max by (bridge) (airvane_threshold{threshold="triggerer_silent"}) and on (deployment) airflow_tasks_deferred_seconds
        )
        or (airvane:airflow_triggerer_down:condition unless on () airvane_threshold
          or airvane:airflow_triggerer_down:condition unless on (bridge) airvane_threshold and on (bridge) (up{job="airvane"} or last_over_time(up{job="airvane", bridge!=""}[65m])))
        or on (deployment, bridge) (airvane:airflow_triggerer_down:condition and on (bridge) (airvane_state_lost_seconds{part=~"values|records"} < 1800 or airvane_state_lost_seconds{part="records"}) unless on (deployment) time() - airflow_heartbeat_timestamp_seconds{component="triggerer"} < scalar(min(airvane_state_lost_seconds{part=~"values|records"})))
      )
  - record: airvane:airflow_triggerer_down:unexplained
    expr: |-
      airvane:airflow_triggerer_down:condition
      unless on (deployment) present_over_time(airvane:cause{alertname=~"AirflowDatabaseDown|AirflowSchedulerDown|AirvaneNoTelemetry"}[120s])
      or airvane:airflow_triggerer_down:condition and on (deployment, bridge) (
        ALERTS{alertname="AirflowTriggererDown", alertstate="firing"}
        or present_over_time(ALERTS{alertname="AirflowTriggererDown", alertstate="firing"}[65m]) unless on (deployment, bridge) present_over_time(airvane:airflow_triggerer_down:ended[65m])
      )
  - record: airvane:cause
    expr: group by (deployment) (airvane:airflow_triggerer_down:unexplained)
    labels:
      alertname: AirflowTriggererDown
  - record: airvane:airflow_triggerer_down:flapping
    expr: |-
      group by (deployment, bridge) (
        airvane:airflow_triggerer_down:unexplained offset 1s and on (deployment, bridge) ALERTS{alertname="AirflowTriggererDown", alertstate="firing"}
        and on (deployment, bridge) (airvane:airflow_triggerer_down:ended or airvane:airflow_triggerer_down:flapping)
      ) * (time() + scalar(max(last_over_time(airvane_threshold{threshold="flapping_window"}[65m]))))
      or on (deployment, bridge) last_over_time(airvane:airflow_triggerer_down:flapping[65m]) > time()
    labels:
      flapping: 'true'
  - record: airvane:airflow_triggerer_down:ended
    expr: |-
      group by (deployment, bridge) (
        airvane:airflow_triggerer_down:unexplained offset 1s and on (deployment, bridge) ALERTS{alertname="AirflowTriggererDown", alertstate="firing"}
        unless on (deployment, bridge) airvane:airflow_triggerer_down:unexplained
      ) * (time() + scalar(max(last_over_time(airvane_threshold{threshold="flapping_window"}[65m]))))
      or on (deployment, bridge) last_over_time(airvane:airflow_triggerer_down:ended[65m]) > time()
  - alert: AirflowTriggererDown
    expr: airvane:airflow_triggerer_down:unexplained or on (deployment, bridge) airvane:airflow_triggerer_down:flapping
    labels:
      severity: critical
      flapping: ''
    annotations:
      summary: Triggerer down
      description: '{{ if $labels.flapping }}It has cleared, but it is flapping. Unless it comes back, it stays open until {{ $value | humanizeTimestamp | reReplaceAll ":[0-9.]+ [+]0000" "" }}.{{ else }}No triggerer has sent a heartbeat for {{ $value | humanizeDuration | reReplaceAll "[.][0-9]+" "" }}, and deferred tasks are waiting for one.{{ if printf "airvane:airflow_triggerer_down:ended{deployment=%q, bridge=%q}" $labels.deployment $labels.bridge | query }} It is flapping, so it will stay open for a while after it clears.{{ end }}{{ end }}'
      ended: A triggerer is sending heartbeats again, or no task waits for one.
      dashboard_url: http://localhost:9103/d/airvane-scheduler?var-deployment={{ $labels.deployment | urlquery | reReplaceAll "[+]" "%20" }}
      runbook_url: http://localhost:9103/runbooks/AirflowTriggererDown
      silence_url: http://localhost:9103/incidents/latest?alertname=AirflowTriggererDown&deployment={{ urlquery $labels.deployment }}
