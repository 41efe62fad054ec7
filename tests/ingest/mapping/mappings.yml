# One of each thing that a mapping file can do.
defaults:
  ttl: 0s
  histogram_options:
    buckets: [0.1, 1, 10, 60]
mappings:
  - match: airflow.dag.*.*.duration
    name: old_task_duration
    help: How long tasks took.
    labels:
      dag_id: $1
      task_id: $2
  - match: airflow.dagrun.duration.*.*
    name: old_run_${1}_seconds
    observer_type: histogram
    labels:
      dag_id: "$2"
  - match: airflow.dagrun.schedule_delay.*
    name: old_delay_minutes
    timer_type: histogram
    buckets: [0.01, 0.5]
    scale: 0.016666
    labels: {dag_id: $1}
  - match: airflow.pool.*.*
    match_metric_type: gauge
    name: old_pool_$1
    labels:
      pool: $2
      shared: no
  - match: airflow.pool.open_slots.default_pool
    name: never_reached
  - match: airflow.task.duration
    name: old_tagged_duration
    honor_labels: true
    labels:
      dag_id: unknown
      version: 007
    summary_options:
      quantiles:
        - {quantile: 0.5, error: 0.01}
        - {quantile: 0.95, error: 0.01}
      max_age: 1h
  - match: 'airflow\.operator_(?P<outcome>successes|failures)_(.*)'
    match_type: regex
    name: old_operator_${1}
    labels:
      operator: $2
      outcome: $outcome
      unbraced: $2_suffix
  - match: _heartbeat$
    match_type: regex
    match_metric_type: counter
    name: old_heartbeats
    ttl: 10m
  - match: ^airflow\.local_task_job\.
    match_type: regex
    action: drop
    name: dropped
