# Generated from alert_rules/source/heartbeats.yml by `python -m alert_rules.generate`.
groups:
- name: airvane-heartbeats
  interval: 5s
  rules:
  - record: airvane:airflow_database_down:condition
    expr: |-
      topk by (deployment) (1,
        max by (deployment) (
          airflow_component_down_seconds{component="metadatabase"} >= scalar(max(airvane_threshold{threshold="database_down_for"}))
          or airflow_component_down_seconds{component="metadatabase"} > 0
          and on (deployment) airflow_component_down_seconds{component="scheduler"} >= scalar(max(airvane_threshold{threshold="scheduler_silent"}))
        )
        or (airvane:airflow_database_down:condition unless on () airvane_threshold)
        or on (deployment) (airvane:airflow_database_down:condition and on () airvane_state_lost_seconds{part=~"values|records"} < 1800)
      )
  - alert: AirflowDatabaseDown
    expr: airvane:airflow_database_down:condition
    labels:
      severity: critical
    annotations:
      summary: Metadata database down
      description: Airflow has not reached its database for {{ $value | humanizeDuration | reReplaceAll "[.][0-9]+" "" }}. Nothing is being scheduled, and running tasks may fail.
      dashboard_url: http://localhost:9103/d/airvane-scheduler?var-deployment={{ $labels.deployment | urlquery | reReplaceAll "[+]" "%20" }}
      runbook_url: http://localhost:9103/runbooks/AirflowDatabaseDown
      silence_url: http://localhost:9093/#/silences/new?filter=%7Balertname%3D%22AirflowDatabaseDown%22%2Cdeployment%3D{{ printf "%q" $labels.deployment | urlquery | reReplaceAll "[+]" "%20" }}%7D
  - record: airvane:airflow_scheduler_down:condition
    expr: |-
      topk by (deployment) (1,
        max by (deployment) (
          airflow_component_down_seconds{component="scheduler"} >= scalar(max(airvane_threshold{threshold="scheduler_silent"}))
        )
        or (airvane:airflow_scheduler_down:condition unless on () airvane_threshold)
        or on (deployment) (airvane:airflow_scheduler_down:condition and on () (airvane_state_lost_seconds{part=~"values|records"} < 1800 or airvane_state_lost_seconds{part="records"}) unless on (deployment) time() - airflow_heartbeat_timestamp_seconds{component="scheduler"} < scalar(min(airvane_state_lost_seconds{part=~"values|records"})))
      )
  - record: airvane:airflow_scheduler_down:unexplained
    expr: |-
      (airvane:airflow_scheduler_down:condition unless on (deployment) max_over_time(ALERTS{alertname=~"AirflowDatabaseDown", alertstate="firing", severity!="info"}[120s]))
      or (airvane:airflow_scheduler_down:condition and on (deployment) ALERTS{alertname="AirflowSchedulerDown", alertstate="firing"})
  - alert: AirflowSchedulerDown
    expr: airvane:airflow_scheduler_down:unexplained
    labels:
      severity: critical
    annotations:
      summary: Scheduler down
      description: 'No scheduler has sent a heartbeat for {{ $value | humanizeDuration | reReplaceAll "[.][0-9]+" "" }}, so no task is being started. {{ if printf "airflow_executor_blocks_scheduler{deployment=%q}" $labels.deployment | query -}} Its executor is the likely cause: SequentialExecutor and DebugExecutor stop the scheduler for as long as a task runs. {{- else if printf "airflow_component_healthy{component=''scheduler'', deployment=%q} == 0" $labels.deployment | query -}} Airflow''s health endpoint confirms it.{{ else }}If the scheduler is running, its metrics are not reaching Airvane.{{ end }}'
      dashboard_url: http://localhost:9103/d/airvane-scheduler?var-deployment={{ $labels.deployment | urlquery | reReplaceAll "[+]" "%20" }}
      runbook_url: http://localhost:9103/runbooks/AirflowSchedulerDown
      silence_url: http://localhost:9093/#/silences/new?filter=%7Balertname%3D%22AirflowSchedulerDown%22%2Cdeployment%3D{{ printf "%q" $labels.deployment | urlquery | reReplaceAll "[+]" "%20" }}%7D
  - record: airvane:airvane_no_telemetry:condition
    expr: |-
      topk by (deployment) (1,
        max by (deployment) (
          airflow_component_silence_seconds{component="scheduler"} >= scalar(max(airvane_threshold{threshold="scheduler_silent"})) + 45
          unless on (deployment) airflow_component_down_seconds{component="scheduler"} >= scalar(max(airvane_threshold{threshold="scheduler_silent"}))
        )
        or (airvane:airvane_no_telemetry:condition unless on () airvane_threshold)
        or on (deployment) (airvane:airvane_no_telemetry:condition and on () airvane_state_lost_seconds{part=~"values|records"} < 1800)
      )
  - record: airvane:airvane_no_telemetry:unexplained
    expr: |-
      (airvane:airvane_no_telemetry:condition unless on (deployment) max_over_time(ALERTS{alertname=~"AirflowDatabaseDown|AirflowSchedulerDown", alertstate="firing", severity!="info"}[120s]))
      or (airvane:airvane_no_telemetry:condition and on (deployment) ALERTS{alertname="AirvaneNoTelemetry", alertstate="firing"})
  - alert: AirvaneNoTelemetry
    expr: airvane:airvane_no_telemetry:unexplained
    labels:
      severity: critical
    annotations:
      summary: No metrics from Airflow
      description: Airflow's scheduler is up, but none of its metrics has reached Airvane for {{ $value | humanizeDuration | reReplaceAll "[.][0-9]+" "" }}.
      dashboard_url: http://localhost:9103/d/airvane-airvane?var-deployment={{ $labels.deployment | urlquery | reReplaceAll "[+]" "%20" }}
      runbook_url: http://localhost:9103/runbooks/AirvaneNoTelemetry
      silence_url: http://localhost:9093/#/silences/new?filter=%7Balertname%3D%22AirvaneNoTelemetry%22%2Cdeployment%3D{{ printf "%q" $labels.deployment | urlquery | reReplaceAll "[+]" "%20" }}%7D
  - record: airvane:airflow_api_down:condition
    expr: |-
      topk by (deployment) (1,
        max by (deployment) (
          airflow_component_down_seconds{component="api"} >= scalar(max(airvane_threshold{threshold="api_down_for"}))
        )
        or (airvane:airflow_api_down:condition unless on () airvane_threshold)
        or on (deployment) (airvane:airflow_api_down:condition and on () airvane_state_lost_seconds{part=~"values|records"} < 1800)
      )
  - record: airvane:airflow_api_down:unexplained
    expr: |-
      (airvane:airflow_api_down:condition unless on (deployment) max_over_time(ALERTS{alertname=~"AirflowDatabaseDown", alertstate="firing", severity!="info"}[120s]))
      or (airvane:airflow_api_down:condition and on (deployment) ALERTS{alertname="AirflowApiDown", alertstate="firing"})
  - alert: AirflowApiDown
    expr: airvane:airflow_api_down:unexplained
    labels:
      severity: critical
    annotations:
      summary: API server down
      description: Airflow's API server or webserver has not answered for {{ $value | humanizeDuration | reReplaceAll "[.][0-9]+" "" }}. On Airflow 3, no task can start or finish without it.
      dashboard_url: http://localhost:9103/d/airvane-scheduler?var-deployment={{ $labels.deployment | urlquery | reReplaceAll "[+]" "%20" }}
      runbook_url: http://localhost:9103/runbooks/AirflowApiDown
      silence_url: http://localhost:9093/#/silences/new?filter=%7Balertname%3D%22AirflowApiDown%22%2Cdeployment%3D{{ printf "%q" $labels.deployment | urlquery | reReplaceAll "[+]" "%20" }}%7D
  - record: airvane:airflow_dag_processor_down:condition
    expr: |-
      topk by (deployment) (1,
        max by (deployment) (
          airflow_component_down_seconds{component="dag_processor"} >= scalar(max(airvane_threshold{threshold="processor_silent"}))
        )
        or (airvane:airflow_dag_processor_down:condition unless on () airvane_threshold)
        or on (deployment) (airvane:airflow_dag_processor_down:condition and on () (airvane_state_lost_seconds{part=~"values|records"} < 1800 or airvane_state_lost_seconds{part="records"}) unless on (deployment) time() - airflow_heartbeat_timestamp_seconds{component="dag_processor"} < scalar(min(airvane_state_lost_seconds{part=~"values|records"})))
      )
  - record: airvane:airflow_dag_processor_down:unexplained
    expr: |-
      (airvane:airflow_dag_processor_down:condition unless on (deployment) max_over_time(ALERTS{alertname=~"AirflowDatabaseDown|AirflowSchedulerDown|AirvaneNoTelemetry", alertstate="firing", severity!="info"}[120s]))
      or (airvane:airflow_dag_processor_down:condition and on (deployment) ALERTS{alertname="AirflowDagProcessorDown", alertstate="firing"})
  - alert: AirflowDagProcessorDown
    expr: airvane:airflow_dag_processor_down:unexplained
    labels:
      severity: critical
    annotations:
      summary: DAG files are not being parsed
      description: The DAG processor has shown no sign of life for {{ $value | humanizeDuration | reReplaceAll "[.][0-9]+" "" }}. Changes to DAGs are not picked up, and their callbacks do not run.
      dashboard_url: http://localhost:9103/d/airvane-scheduler?var-deployment={{ $labels.deployment | urlquery | reReplaceAll "[+]" "%20" }}
      runbook_url: http://localhost:9103/runbooks/AirflowDagProcessorDown
      silence_url: http://localhost:9093/#/silences/new?filter=%7Balertname%3D%22AirflowDagProcessorDown%22%2Cdeployment%3D{{ printf "%q" $labels.deployment | urlquery | reReplaceAll "[+]" "%20" }}%7D
  - record: airvane:airflow_triggerer_down:condition
    expr: |-
      topk by (deployment) (1,
        max by (deployment) (
          airflow_component_down_seconds{component="triggerer"} >= scalar(max(airvane_threshold{threshold="triggerer_silent"})) and on (deployment) airflow_tasks_deferred_seconds
        )
        or (airvane:airflow_triggerer_down:condition unless on () airvane_threshold)
        or on (deployment) (airvane:airflow_triggerer_down:condition and on () (airvane_state_lost_seconds{part=~"values|records"} < 1800 or airvane_state_lost_seconds{part="records"}) unless on (deployment) time() - airflow_heartbeat_timestamp_seconds{component="triggerer"} < scalar(min(airvane_state_lost_seconds{part=~"values|records"})))
      )
  - record: airvane:airflow_triggerer_down:unexplained
    expr: |-
      (airvane:airflow_triggerer_down:condition unless on (deployment) max_over_time(ALERTS{alertname=~"AirflowDatabaseDown|AirflowSchedulerDown|AirvaneNoTelemetry", alertstate="firing", severity!="info"}[120s]))
      or (airvane:airflow_triggerer_down:condition and on (deployment) ALERTS{alertname="AirflowTriggererDown", alertstate="firing"})
  - alert: AirflowTriggererDown
    expr: airvane:airflow_triggerer_down:unexplained
    labels:
      severity: critical
    annotations:
      summary: Triggerer down
      description: No triggerer has sent a heartbeat for {{ $value | humanizeDuration | reReplaceAll "[.][0-9]+" "" }}, and deferred tasks are waiting for one.
      dashboard_url: http://localhost:9103/d/airvane-scheduler?var-deployment={{ $labels.deployment | urlquery | reReplaceAll "[+]" "%20" }}
      runbook_url: http://localhost:9103/runbooks/AirflowTriggererDown
      silence_url: http://localhost:9093/#/silences/new?filter=%7Balertname%3D%22AirflowTriggererDown%22%2Cdeployment%3D{{ printf "%q" $labels.deployment | urlquery | reReplaceAll "[+]" "%20" }}%7D
