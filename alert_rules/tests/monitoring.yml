# Generated from alert_rules/source/monitoring.yml by `python -m alert_rules.generate`.
rule_files:
- ../monitoring.yml
evaluation_interval: 5s
group_eval_order:
- airvane-monitoring
tests:
- name: AirvaneBridgeDown fires after a minute of failed scrapes
  interval: 5s
  input_series:
  - series: airvane_threshold{threshold="surge_dags"}
    values: 10x3 stale
  promql_expr_test:
  - expr: count_over_time(ALERTS{alertname="AirvaneBridgeDown", alertstate="firing"}[1d])
    eval_time: 75s
    exp_samples: []
  - expr: ALERTS{alertname="AirvaneBridgeDown", alertstate="firing"}
    eval_time: 80s
    exp_samples:
    - labels: ALERTS{alertname="AirvaneBridgeDown",alertstate="firing",severity="critical"}
      value: 1
  alert_rule_test:
  - eval_time: 80s
    alertname: AirvaneBridgeDown
    exp_alerts:
    - exp_labels:
        severity: critical
      exp_annotations:
        summary: Airvane's bridge is down
        description: Prometheus has not reached the bridge for a minute or more. Until it does, no new Airflow incident is noticed, and those that are firing stay as they are.
        dashboard_url: http://localhost:9103/d/airvane-airvane
        runbook_url: http://localhost:9103/runbooks/AirvaneBridgeDown
        silence_url: http://localhost:9093/#/silences/new?filter=%7Balertname%3D%22AirvaneBridgeDown%22%7D
- name: AirvaneBridgeDown fires when the bridge died while Prometheus was restarting
  interval: 5s
  input_series:
  - series: airvane_threshold{threshold="surge_dags"}
    values: 10x3
  promql_expr_test:
  - expr: ALERTS{alertname="AirvaneBridgeDown", alertstate="firing"}
    eval_time: 105s
    exp_samples:
    - labels: ALERTS{alertname="AirvaneBridgeDown",alertstate="firing",severity="critical"}
      value: 1
- name: AirvaneBridgeDown stays quiet for a restart
  interval: 5s
  input_series:
  - series: airvane_threshold{threshold="surge_dags"}
    values: 10x3 stale _x10 10x20
  promql_expr_test:
  - expr: count_over_time(ALERTS{alertname="AirvaneBridgeDown", alertstate="firing"}[1d])
    eval_time: 170s
    exp_samples: []
- name: AirvaneBridgeDown stays quiet for a new stack with no Airflow
  interval: 5s
  input_series:
  - series: airvane_threshold{threshold="surge_dags"}
    values: _x3 10x20
  promql_expr_test:
  - expr: count_over_time(ALERTS{alertname="AirvaneBridgeDown", alertstate="firing"}[1d])
    eval_time: 100s
    exp_samples: []
- name: AirvaneBridgeDown fires while Prometheus stores the scrapes that fail
  interval: 5s
  input_series:
  - series: up{job="airvane"}
    values: 1x3 0+0x20
  - series: airvane_threshold{threshold="surge_dags"}
    values: 10x3 stale
  promql_expr_test:
  - expr: ALERTS{alertname="AirvaneBridgeDown", alertstate="firing"}
    eval_time: 80s
    exp_samples:
    - labels: ALERTS{alertname="AirvaneBridgeDown",alertstate="firing",severity="critical"}
      value: 1
- name: AirvaneBridgeDown stays quiet when it is Prometheus that stores nothing
  interval: 5s
  input_series:
  - series: up{job="airvane"}
    values: 1x3
  - series: airvane_threshold{threshold="surge_dags"}
    values: 10x3
  promql_expr_test:
  - expr: count_over_time(ALERTS{alertname="AirvaneBridgeDown", alertstate="firing"}[1d])
    eval_time: 600s
    exp_samples: []
- name: AirvaneBridgeDown resolves at the next scrape that works
  interval: 5s
  input_series:
  - series: airvane_threshold{threshold="surge_dags"}
    values: 10x3 stale _x20 10
  promql_expr_test:
  - expr: ALERTS{alertname="AirvaneBridgeDown", alertstate="firing"}
    eval_time: 120s
    exp_samples:
    - labels: ALERTS{alertname="AirvaneBridgeDown",alertstate="firing",severity="critical"}
      value: 1
  - expr: ALERTS{alertname="AirvaneBridgeDown", alertstate="firing"}
    eval_time: 125s
    exp_samples: []
- name: AirvanePrometheusFailing fires a minute after the last sample, and goes on after Prometheus has lost sight of that sample
  interval: 5s
  input_series:
  - series: up{job="airvane"}
    values: 1x3
  - series: airvane_threshold{threshold="surge_dags"}
    values: 10x180
  promql_expr_test:
  - expr: count_over_time(ALERTS{alertname="AirvanePrometheusFailing", alertstate="firing"}[1d])
    eval_time: 70s
    exp_samples: []
  - expr: ALERTS{alertname="AirvanePrometheusFailing", alertstate="firing"}
    eval_time: 75s
    exp_samples:
    - labels: ALERTS{alertname="AirvanePrometheusFailing",alertstate="firing",severity="critical"}
      value: 1
  - expr: ALERTS{alertname="AirvanePrometheusFailing", alertstate="firing"}
    eval_time: 900s
    exp_samples:
    - labels: ALERTS{alertname="AirvanePrometheusFailing",alertstate="firing",severity="critical"}
      value: 1
  alert_rule_test:
  - eval_time: 900s
    alertname: AirvanePrometheusFailing
    exp_alerts:
    - exp_labels:
        severity: critical
      exp_annotations:
        summary: Airvane cannot page
        description: Airvane's Prometheus is down or stores no samples, most often because its disk is full. No new Airflow incident is noticed until that is put right.
        dashboard_url: http://localhost:9103/d/airvane-airvane
        runbook_url: http://localhost:9103/runbooks/AirvanePrometheusFailing
        silence_url: http://localhost:9093/#/silences/new?filter=%7Balertname%3D%22AirvanePrometheusFailing%22%7D
- name: AirvanePrometheusFailing stays quiet when only the bridge is down
  interval: 5s
  input_series:
  - series: up{job="airvane"}
    values: 1 0+0x30
  - series: airvane_threshold{threshold="surge_dags"}
    values: 10x30
  promql_expr_test:
  - expr: count_over_time(ALERTS{alertname="AirvanePrometheusFailing", alertstate="firing"}[1d])
    eval_time: 150s
    exp_samples: []
- name: AirvanePrometheusFailing stays quiet when the bridge's job is removed
  interval: 5s
  input_series:
  - series: up{job="airvane"}
    values: 1 stale
  - series: up{job="prometheus"}
    values: 1x30
  - series: airvane_threshold{threshold="surge_dags"}
    values: 10x30
  promql_expr_test:
  - expr: count_over_time(ALERTS{alertname="AirvanePrometheusFailing", alertstate="firing"}[1d])
    eval_time: 150s
    exp_samples: []
- name: AirvanePrometheusFailing resolves at the next sample
  interval: 5s
  input_series:
  - series: up{job="airvane"}
    values: 1 _x19 1
  - series: airvane_threshold{threshold="surge_dags"}
    values: 10x20
  promql_expr_test:
  - expr: ALERTS{alertname="AirvanePrometheusFailing", alertstate="firing"}
    eval_time: 95s
    exp_samples:
    - labels: ALERTS{alertname="AirvanePrometheusFailing",alertstate="firing",severity="critical"}
      value: 1
  - expr: ALERTS{alertname="AirvanePrometheusFailing", alertstate="firing"}
    eval_time: 100s
    exp_samples: []
- name: AirvaneDiskFilling fires with under a tenth free
  interval: 5s
  input_series:
  - series: airvane_disk_size_bytes
    values: 20000000000x1
  - series: airvane_disk_free_bytes
    values: 2100000000 1073741824
  - series: airvane_threshold{threshold="surge_dags"}
    values: 10x1
  promql_expr_test:
  - expr: count_over_time(ALERTS{alertname="AirvaneDiskFilling", alertstate="firing"}[1d])
    eval_time: 0s
    exp_samples: []
  - expr: ALERTS{alertname="AirvaneDiskFilling", alertstate="firing"}
    eval_time: 5s
    exp_samples:
    - labels: ALERTS{alertname="AirvaneDiskFilling",alertstate="firing",severity="warning"}
      value: 1
  alert_rule_test:
  - eval_time: 5s
    alertname: AirvaneDiskFilling
    exp_alerts:
    - exp_labels:
        severity: warning
      exp_annotations:
        summary: Airvane's disk is filling up
        description: The disk that holds Airvane's state has 1GiB free. Once it is full, no incident is noticed.
        dashboard_url: http://localhost:9103/d/airvane-airvane
        runbook_url: http://localhost:9103/runbooks/AirvaneDiskFilling
        silence_url: http://localhost:9093/#/silences/new?filter=%7Balertname%3D%22AirvaneDiskFilling%22%7D
- name: AirvaneDiskFilling fires earlier for a disk that will be full within a day
  interval: 5s
  input_series:
  - series: airvane_disk_size_bytes
    values: 20000000000x2170
  - series: airvane_disk_free_bytes
    values: 5900000000-500000x2170
  - series: airvane_threshold{threshold="surge_dags"}
    values: 10x2160
  promql_expr_test:
  - expr: count_over_time(ALERTS{alertname="AirvaneDiskFilling", alertstate="firing"}[1d])
    eval_time: 10795s
    exp_samples: []
  - expr: ALERTS{alertname="AirvaneDiskFilling", alertstate="firing"}
    eval_time: 10800s
    exp_samples:
    - labels: ALERTS{alertname="AirvaneDiskFilling",alertstate="firing",severity="warning"}
      value: 1
- name: AirvaneDiskFilling stays quiet for a large disk with a twentieth free
  interval: 5s
  input_series:
  - series: airvane_disk_size_bytes
    values: 1000000000000x1
  - series: airvane_disk_free_bytes
    values: 50000000000x1
  - series: airvane_threshold{threshold="surge_dags"}
    values: 10x1
  promql_expr_test:
  - expr: count_over_time(ALERTS{alertname="AirvaneDiskFilling", alertstate="firing"}[1d])
    eval_time: 5s
    exp_samples: []
- name: AirvaneDiskFilling resolves only well above the threshold
  interval: 5s
  input_series:
  - series: airvane_disk_size_bytes
    values: 20000000000x2
  - series: airvane_disk_free_bytes
    values: 1900000000 2900000000 3100000000
  - series: airvane_threshold{threshold="surge_dags"}
    values: 10x2
  promql_expr_test:
  - expr: ALERTS{alertname="AirvaneDiskFilling", alertstate="firing"}
    eval_time: 0s
    exp_samples:
    - labels: ALERTS{alertname="AirvaneDiskFilling",alertstate="firing",severity="warning"}
      value: 1
  - expr: ALERTS{alertname="AirvaneDiskFilling", alertstate="firing"}
    eval_time: 5s
    exp_samples:
    - labels: ALERTS{alertname="AirvaneDiskFilling",alertstate="firing",severity="warning"}
      value: 1
  - expr: ALERTS{alertname="AirvaneDiskFilling", alertstate="firing"}
    eval_time: 10s
    exp_samples: []
- name: AirvaneDiskFilling resolves when the disk has room again
  interval: 5s
  input_series:
  - series: airvane_disk_size_bytes
    values: 20000000000x1 stale
  - series: airvane_disk_free_bytes
    values: 2100000000 1073741824 stale
  - series: airvane_threshold{threshold="surge_dags"}
    values: 10x2
  promql_expr_test:
  - expr: ALERTS{alertname="AirvaneDiskFilling", alertstate="firing"}
    eval_time: 5s
    exp_samples:
    - labels: ALERTS{alertname="AirvaneDiskFilling",alertstate="firing",severity="warning"}
      value: 1
  - expr: ALERTS{alertname="AirvaneDiskFilling", alertstate="firing"}
    eval_time: 10s
    exp_samples: []
- name: AirvaneDiskFilling holds while the bridge is down
  interval: 5s
  input_series:
  - series: airvane_disk_size_bytes
    values: 20000000000x1 stale
  - series: airvane_disk_free_bytes
    values: 2100000000 1073741824 stale
  - series: airvane_threshold{threshold="surge_dags"}
    values: 10x1 stale
  promql_expr_test:
  - expr: ALERTS{alertname="AirvaneDiskFilling", alertstate="firing"}
    eval_time: 10s
    exp_samples:
    - labels: ALERTS{alertname="AirvaneDiskFilling",alertstate="firing",severity="warning"}
      value: 1
  - expr: ALERTS{alertname="AirvaneDiskFilling", alertstate="firing"}
    eval_time: 25s
    exp_samples:
    - labels: ALERTS{alertname="AirvaneDiskFilling",alertstate="firing",severity="warning"}
      value: 1
- name: AirvaneStateLost fires when the bridge reports a loss
  interval: 5s
  input_series:
  - series: airvane_state_lost_seconds{part="values"}
    values: _ 5
  - series: airvane_threshold{threshold="surge_dags"}
    values: 10x1
  promql_expr_test:
  - expr: count_over_time(ALERTS{alertname="AirvaneStateLost", alertstate="firing"}[1d])
    eval_time: 0s
    exp_samples: []
  - expr: ALERTS{alertname="AirvaneStateLost", alertstate="firing"}
    eval_time: 5s
    exp_samples:
    - labels: ALERTS{alertname="AirvaneStateLost",alertstate="firing",severity="warning"}
      value: 1
  alert_rule_test:
  - eval_time: 5s
    alertname: AirvaneStateLost
    exp_alerts:
    - exp_labels:
        severity: warning
      exp_annotations:
        summary: Airvane lost some of its state
        description: 'The bridge started without some of what it had stored. Counts may be too low, and a failure from before may be forgotten: check in Airflow what was failing.'
        dashboard_url: http://localhost:9103/d/airvane-airvane
        runbook_url: http://localhost:9103/runbooks/AirvaneStateLost
        silence_url: http://localhost:9093/#/silences/new?filter=%7Balertname%3D%22AirvaneStateLost%22%7D
- name: AirvaneStateLost fires when the bridge comes back on an older state, or on none
  interval: 5s
  input_series:
  - series: airvane_listened_seconds_total
    values: 900 905 stale 2
  - series: airvane_threshold{threshold="surge_dags"}
    values: 10x3
  promql_expr_test:
  - expr: count_over_time(ALERTS{alertname="AirvaneStateLost", alertstate="firing"}[1d])
    eval_time: 10s
    exp_samples: []
  - expr: ALERTS{alertname="AirvaneStateLost", alertstate="firing"}
    eval_time: 15s
    exp_samples:
    - labels: ALERTS{alertname="AirvaneStateLost",alertstate="firing",severity="warning"}
      value: 1
- name: AirvaneStateLost stays quiet for a restart
  interval: 5s
  input_series:
  - series: airvane_listened_seconds_total
    values: 900 905 stale 906
  - series: airvane_threshold{threshold="surge_dags"}
    values: 10x3
  promql_expr_test:
  - expr: count_over_time(ALERTS{alertname="AirvaneStateLost", alertstate="firing"}[1d])
    eval_time: 15s
    exp_samples: []
- name: AirvaneStateLost resolves after an hour
  interval: 5s
  input_series:
  - series: airvane_state_lost_seconds{part="values"}
    values: _ 5 stale
  - series: airvane_threshold{threshold="surge_dags"}
    values: 10x2
  promql_expr_test:
  - expr: ALERTS{alertname="AirvaneStateLost", alertstate="firing"}
    eval_time: 5s
    exp_samples:
    - labels: ALERTS{alertname="AirvaneStateLost",alertstate="firing",severity="warning"}
      value: 1
  - expr: ALERTS{alertname="AirvaneStateLost", alertstate="firing"}
    eval_time: 10s
    exp_samples: []
- name: AirvaneStateLost holds while the bridge is down
  interval: 5s
  input_series:
  - series: airvane_state_lost_seconds{part="values"}
    values: _ 5 stale
  - series: airvane_threshold{threshold="surge_dags"}
    values: 10x1 stale
  promql_expr_test:
  - expr: ALERTS{alertname="AirvaneStateLost", alertstate="firing"}
    eval_time: 10s
    exp_samples:
    - labels: ALERTS{alertname="AirvaneStateLost",alertstate="firing",severity="warning"}
      value: 1
  - expr: ALERTS{alertname="AirvaneStateLost", alertstate="firing"}
    eval_time: 25s
    exp_samples:
    - labels: ALERTS{alertname="AirvaneStateLost",alertstate="firing",severity="warning"}
      value: 1
- name: AirvaneApiRefused fires for a wrong password
  interval: 5s
  input_series:
  - series: airvane_api_refused_seconds{deployment="prod", reason="login", detail="The login was refused."}
    values: 115+5x1
  - series: airvane_threshold{threshold="api_down_for"}
    values: 120x1
  - series: airvane_threshold{threshold="surge_dags"}
    values: 10x1
  promql_expr_test:
  - expr: count_over_time(ALERTS{alertname="AirvaneApiRefused", alertstate="firing"}[1d])
    eval_time: 0s
    exp_samples: []
  - expr: ALERTS{alertname="AirvaneApiRefused", alertstate="firing"}
    eval_time: 5s
    exp_samples:
    - labels: ALERTS{alertname="AirvaneApiRefused",alertstate="firing",deployment="prod",severity="warning"}
      value: 1
  alert_rule_test:
  - eval_time: 5s
    alertname: AirvaneApiRefused
    exp_alerts:
    - exp_labels:
        deployment: prod
        severity: warning
      exp_annotations:
        summary: Airvane cannot read Airflow's API
        description: Airvane has not been able to read the API for 2m 0s. The login was refused. Missing, stale and hung runs go unnoticed meanwhile.
        dashboard_url: http://localhost:9103/d/airvane-airvane?var-deployment=prod
        runbook_url: http://localhost:9103/runbooks/AirvaneApiRefused
        silence_url: http://localhost:9093/#/silences/new?filter=%7Balertname%3D%22AirvaneApiRefused%22%2Cdeployment%3D%22prod%22%7D
- name: AirvaneApiRefused fires for an address that has never answered, once metrics show that Airflow runs
  interval: 5s
  input_series:
  - series: airvane_api_refused_seconds{deployment="prod", reason="unreachable"}
    values: 900x1
  - series: airflow_component_silence_seconds{deployment="prod", component="scheduler"}
    values: _ 1
  - series: airvane_threshold{threshold="api_down_for"}
    values: 120x1
  - series: airvane_threshold{threshold="surge_dags"}
    values: 10x1
  promql_expr_test:
  - expr: count_over_time(ALERTS{alertname="AirvaneApiRefused", alertstate="firing"}[1d])
    eval_time: 0s
    exp_samples: []
  - expr: ALERTS{alertname="AirvaneApiRefused", alertstate="firing"}
    eval_time: 5s
    exp_samples:
    - labels: ALERTS{alertname="AirvaneApiRefused",alertstate="firing",deployment="prod",severity="warning"}
      value: 1
- name: AirvaneApiRefused fires for one list that keeps failing
  interval: 5s
  input_series:
  - series: airvane_api_failing_seconds{deployment="prod", resource="pools", reason="response", detail="No pools."}
    values: 115+5x1
  - series: airvane_threshold{threshold="api_down_for"}
    values: 120x1
  - series: airvane_threshold{threshold="surge_dags"}
    values: 10x1
  promql_expr_test:
  - expr: count_over_time(ALERTS{alertname="AirvaneApiRefused", alertstate="firing"}[1d])
    eval_time: 0s
    exp_samples: []
  - expr: ALERTS{alertname="AirvaneApiRefused", alertstate="firing"}
    eval_time: 5s
    exp_samples:
    - labels: ALERTS{alertname="AirvaneApiRefused",alertstate="firing",deployment="prod",severity="warning"}
      value: 1
  alert_rule_test:
  - eval_time: 5s
    alertname: AirvaneApiRefused
    exp_alerts:
    - exp_labels:
        deployment: prod
        severity: warning
      exp_annotations:
        summary: Airvane cannot read Airflow's API
        description: Airvane has not been able to read part of the API for 2m 0s. No pools.
        dashboard_url: http://localhost:9103/d/airvane-airvane?var-deployment=prod
        runbook_url: http://localhost:9103/runbooks/AirvaneApiRefused
        silence_url: http://localhost:9093/#/silences/new?filter=%7Balertname%3D%22AirvaneApiRefused%22%2Cdeployment%3D%22prod%22%7D
- name: AirvaneApiRefused stays quiet for the audit log, which no alert needs
  interval: 5s
  input_series:
  - series: airvane_api_failing_seconds{deployment="prod", resource="audit_log", reason="response"}
    values: 900x1
  - series: airvane_threshold{threshold="api_down_for"}
    values: 120x1
  - series: airvane_threshold{threshold="surge_dags"}
    values: 10x1
  promql_expr_test:
  - expr: count_over_time(ALERTS{alertname="AirvaneApiRefused", alertstate="firing"}[1d])
    eval_time: 5s
    exp_samples: []
- name: AirvaneApiRefused stays quiet for a new stack with no Airflow yet
  interval: 5s
  input_series:
  - series: airvane_api_refused_seconds{deployment="prod", reason="unreachable"}
    values: 900x1
  - series: airvane_threshold{threshold="api_down_for"}
    values: 120x1
  - series: airvane_threshold{threshold="surge_dags"}
    values: 10x1
  promql_expr_test:
  - expr: count_over_time(ALERTS{alertname="AirvaneApiRefused", alertstate="firing"}[1d])
    eval_time: 5s
    exp_samples: []
- name: AirvaneApiRefused resolves at the next request that works
  interval: 5s
  input_series:
  - series: airvane_api_refused_seconds{deployment="prod", reason="login", detail="The login was refused."}
    values: 115+5x1 stale
  - series: airvane_threshold{threshold="api_down_for"}
    values: 120x2
  - series: airvane_threshold{threshold="surge_dags"}
    values: 10x2
  promql_expr_test:
  - expr: ALERTS{alertname="AirvaneApiRefused", alertstate="firing"}
    eval_time: 5s
    exp_samples:
    - labels: ALERTS{alertname="AirvaneApiRefused",alertstate="firing",deployment="prod",severity="warning"}
      value: 1
  - expr: ALERTS{alertname="AirvaneApiRefused", alertstate="firing"}
    eval_time: 10s
    exp_samples: []
- name: AirvaneApiRefused holds while the bridge is down
  interval: 5s
  input_series:
  - series: airvane_api_refused_seconds{deployment="prod", reason="login", detail="The login was refused."}
    values: 115+5x1 stale
  - series: airvane_threshold{threshold="api_down_for"}
    values: 120x1 stale
  - series: airvane_threshold{threshold="surge_dags"}
    values: 10x1 stale
  promql_expr_test:
  - expr: ALERTS{alertname="AirvaneApiRefused", alertstate="firing"}
    eval_time: 10s
    exp_samples:
    - labels: ALERTS{alertname="AirvaneApiRefused",alertstate="firing",deployment="prod",severity="warning"}
      value: 1
  - expr: ALERTS{alertname="AirvaneApiRefused", alertstate="firing"}
    eval_time: 25s
    exp_samples:
    - labels: ALERTS{alertname="AirvaneApiRefused",alertstate="firing",deployment="prod",severity="warning"}
      value: 1
- name: AirvaneApiRefused holds for half an hour after a loss of values
  interval: 5s
  input_series:
  - series: airvane_api_refused_seconds{deployment="prod", reason="login", detail="The login was refused."}
    values: 115+5x1 stale
  - series: airvane_state_lost_seconds{part="values"}
    values: _x2 1 1800 1800
  - series: airvane_threshold{threshold="api_down_for"}
    values: 120x3
  - series: airvane_threshold{threshold="surge_dags"}
    values: 10x3
  promql_expr_test:
  - expr: ALERTS{alertname="AirvaneApiRefused", alertstate="firing"}
    eval_time: 10s
    exp_samples:
    - labels: ALERTS{alertname="AirvaneApiRefused",alertstate="firing",deployment="prod",severity="warning"}
      value: 1
  - expr: ALERTS{alertname="AirvaneApiRefused", alertstate="firing"}
    eval_time: 15s
    exp_samples: []
- name: AirvaneApiRefused stays quiet during AirflowDatabaseDown
  interval: 5s
  input_series:
  - series: airvane_api_refused_seconds{deployment="prod", reason="login", detail="The login was refused."}
    values: 115+5x1
  - series: ALERTS{alertname="AirflowDatabaseDown",alertstate="firing",severity="critical",deployment="prod"}
    values: 1x2
  - series: airvane_threshold{threshold="api_down_for"}
    values: 120x1
  - series: airvane_threshold{threshold="surge_dags"}
    values: 10x1
  promql_expr_test:
  - expr: count_over_time(ALERTS{alertname="AirvaneApiRefused", alertstate="firing"}[1d])
    eval_time: 5s
    exp_samples: []
- name: AirvaneApiRefused fires when a restart of Prometheus leaves its record with other details
  interval: 5s
  input_series:
  - series: airvane_api_refused_seconds{deployment="prod", reason="login", detail="The login was refused."}
    values: 115+5x1
  - series: airvane:airvane_api_refused:condition{deployment="prod",reason="before"}
    values: '1'
  - series: airvane_threshold{threshold="api_down_for"}
    values: 120x1
  - series: airvane_threshold{threshold="surge_dags"}
    values: 10x1
  promql_expr_test:
  - expr: ALERTS{alertname="AirvaneApiRefused", alertstate="firing"}
    eval_time: 5s
    exp_samples:
    - labels: ALERTS{alertname="AirvaneApiRefused",alertstate="firing",deployment="prod",severity="warning"}
      value: 1
- name: AirvaneDroppingData fires at the first loss to a limit
  interval: 5s
  input_series:
  - series: airvane_dropped_recent{reason="series_limit"}
    values: _ 1
  - series: airvane_threshold{threshold="dropped_inputs"}
    values: 20x1
  - series: airvane_threshold{threshold="surge_dags"}
    values: 10x1
  promql_expr_test:
  - expr: count_over_time(ALERTS{alertname="AirvaneDroppingData", alertstate="firing"}[1d])
    eval_time: 0s
    exp_samples: []
  - expr: ALERTS{alertname="AirvaneDroppingData", alertstate="firing"}
    eval_time: 5s
    exp_samples:
    - labels: ALERTS{alertname="AirvaneDroppingData",alertstate="firing",reason="series_limit",severity="warning"}
      value: 1
  alert_rule_test:
  - eval_time: 5s
    alertname: AirvaneDroppingData
    exp_alerts:
    - exp_labels:
        reason: series_limit
        severity: warning
      exp_annotations:
        summary: Airvane is dropping data
        description: The bridge has dropped input (series_limit, 1 so far). Its log has an example.
        dashboard_url: http://localhost:9103/d/airvane-airvane
        runbook_url: http://localhost:9103/runbooks/AirvaneDroppingData
        silence_url: http://localhost:9093/#/silences/new?filter=%7Balertname%3D%22AirvaneDroppingData%22%2Creason%3D%22series_limit%22%7D
- name: AirvaneDroppingData fires when unreadable lines keep coming
  interval: 5s
  input_series:
  - series: airvane_dropped_recent{reason="malformed"}
    values: 19 20
  - series: airvane_threshold{threshold="dropped_inputs"}
    values: 20x1
  - series: airvane_threshold{threshold="surge_dags"}
    values: 10x1
  promql_expr_test:
  - expr: count_over_time(ALERTS{alertname="AirvaneDroppingData", alertstate="firing"}[1d])
    eval_time: 0s
    exp_samples: []
  - expr: ALERTS{alertname="AirvaneDroppingData", alertstate="firing"}
    eval_time: 5s
    exp_samples:
    - labels: ALERTS{alertname="AirvaneDroppingData",alertstate="firing",reason="malformed",severity="warning"}
      value: 1
- name: AirvaneDroppingData fires for a full disk
  interval: 5s
  input_series:
  - series: airvane_state_durable
    values: 1 0
  - series: airvane_threshold{threshold="dropped_inputs"}
    values: 20x1
  - series: airvane_threshold{threshold="surge_dags"}
    values: 10x1
  promql_expr_test:
  - expr: count_over_time(ALERTS{alertname="AirvaneDroppingData", alertstate="firing"}[1d])
    eval_time: 0s
    exp_samples: []
  - expr: ALERTS{alertname="AirvaneDroppingData", alertstate="firing"}
    eval_time: 5s
    exp_samples:
    - labels: ALERTS{alertname="AirvaneDroppingData",alertstate="firing",reason="state_not_saved",severity="warning"}
      value: 1
  alert_rule_test:
  - eval_time: 5s
    alertname: AirvaneDroppingData
    exp_alerts:
    - exp_labels:
        reason: state_not_saved
        severity: warning
      exp_annotations:
        summary: Airvane is dropping data
        description: The bridge cannot save its state, and a restart would lose what comes now.
        dashboard_url: http://localhost:9103/d/airvane-airvane
        runbook_url: http://localhost:9103/runbooks/AirvaneDroppingData
        silence_url: http://localhost:9093/#/silences/new?filter=%7Balertname%3D%22AirvaneDroppingData%22%2Creason%3D%22state_not_saved%22%7D
- name: AirvaneDroppingData stays quiet for a stray packet
  interval: 5s
  input_series:
  - series: airvane_dropped_recent{reason="malformed"}
    values: 1x2
  - series: airvane_threshold{threshold="dropped_inputs"}
    values: 20x2
  - series: airvane_threshold{threshold="surge_dags"}
    values: 10x2
  promql_expr_test:
  - expr: count_over_time(ALERTS{alertname="AirvaneDroppingData", alertstate="firing"}[1d])
    eval_time: 10s
    exp_samples: []
- name: AirvaneDroppingData resolves after `quiet_period` with no loss
  interval: 5s
  input_series:
  - series: airvane_dropped_recent{reason="series_limit"}
    values: _ 1 stale
  - series: airvane_threshold{threshold="dropped_inputs"}
    values: 20x2
  - series: airvane_threshold{threshold="surge_dags"}
    values: 10x2
  promql_expr_test:
  - expr: ALERTS{alertname="AirvaneDroppingData", alertstate="firing"}
    eval_time: 5s
    exp_samples:
    - labels: ALERTS{alertname="AirvaneDroppingData",alertstate="firing",reason="series_limit",severity="warning"}
      value: 1
  - expr: ALERTS{alertname="AirvaneDroppingData", alertstate="firing"}
    eval_time: 10s
    exp_samples: []
- name: AirvaneDroppingData holds while the bridge is down
  interval: 5s
  input_series:
  - series: airvane_dropped_recent{reason="series_limit"}
    values: _ 1 stale
  - series: airvane_threshold{threshold="dropped_inputs"}
    values: 20x1 stale
  - series: airvane_threshold{threshold="surge_dags"}
    values: 10x1 stale
  promql_expr_test:
  - expr: ALERTS{alertname="AirvaneDroppingData", alertstate="firing"}
    eval_time: 10s
    exp_samples:
    - labels: ALERTS{alertname="AirvaneDroppingData",alertstate="firing",reason="series_limit",severity="warning"}
      value: 1
  - expr: ALERTS{alertname="AirvaneDroppingData", alertstate="firing"}
    eval_time: 25s
    exp_samples:
    - labels: ALERTS{alertname="AirvaneDroppingData",alertstate="firing",reason="series_limit",severity="warning"}
      value: 1
- name: AirvaneSinkFailing fires after five minutes of failures
  interval: 5s
  input_series:
  - series: airvane_sink_failing_seconds{sink="kafka"}
    values: 295+5x1
  - series: airvane_threshold{threshold="sink_failing_for"}
    values: 300x1
  - series: airvane_threshold{threshold="surge_dags"}
    values: 10x1
  promql_expr_test:
  - expr: count_over_time(ALERTS{alertname="AirvaneSinkFailing", alertstate="firing"}[1d])
    eval_time: 0s
    exp_samples: []
  - expr: ALERTS{alertname="AirvaneSinkFailing", alertstate="firing"}
    eval_time: 5s
    exp_samples:
    - labels: ALERTS{alertname="AirvaneSinkFailing",alertstate="firing",sink="kafka",severity="warning"}
      value: 1
  alert_rule_test:
  - eval_time: 5s
    alertname: AirvaneSinkFailing
    exp_alerts:
    - exp_labels:
        sink: kafka
        severity: warning
      exp_annotations:
        summary: Events are not being delivered
        description: kafka has taken no events for 5m 0s. They wait on disk, until the queue is full.
        dashboard_url: http://localhost:9103/d/airvane-airvane
        runbook_url: http://localhost:9103/runbooks/AirvaneSinkFailing
        silence_url: http://localhost:9093/#/silences/new?filter=%7Balertname%3D%22AirvaneSinkFailing%22%2Csink%3D%22kafka%22%7D
- name: AirvaneSinkFailing fires at the first event that is lost
  interval: 5s
  input_series:
  - series: airvane_events_shed_total{sink="kafka"}
    values: 0 0 1
  - series: airvane_threshold{threshold="sink_failing_for"}
    values: 300x2
  - series: airvane_threshold{threshold="surge_dags"}
    values: 10x2
  promql_expr_test:
  - expr: count_over_time(ALERTS{alertname="AirvaneSinkFailing", alertstate="firing"}[1d])
    eval_time: 5s
    exp_samples: []
  - expr: ALERTS{alertname="AirvaneSinkFailing", alertstate="firing"}
    eval_time: 10s
    exp_samples:
    - labels: ALERTS{alertname="AirvaneSinkFailing",alertstate="firing",sink="kafka",severity="warning"}
      value: 1
  alert_rule_test:
  - eval_time: 10s
    alertname: AirvaneSinkFailing
    exp_alerts:
    - exp_labels:
        sink: kafka
        severity: warning
      exp_annotations:
        summary: Events are not being delivered
        description: The queue for kafka was full, and events were lost.
        dashboard_url: http://localhost:9103/d/airvane-airvane
        runbook_url: http://localhost:9103/runbooks/AirvaneSinkFailing
        silence_url: http://localhost:9093/#/silences/new?filter=%7Balertname%3D%22AirvaneSinkFailing%22%2Csink%3D%22kafka%22%7D
- name: AirvaneSinkFailing stays quiet for a restart of the destination
  interval: 5s
  input_series:
  - series: airvane_sink_failing_seconds{sink="kafka"}
    values: 85 90 stale
  - series: airvane_events_rejected_total{sink="kafka"}
    values: 4x2
  - series: airvane_threshold{threshold="sink_failing_for"}
    values: 300x2
  - series: airvane_threshold{threshold="surge_dags"}
    values: 10x2
  promql_expr_test:
  - expr: count_over_time(ALERTS{alertname="AirvaneSinkFailing", alertstate="firing"}[1d])
    eval_time: 10s
    exp_samples: []
- name: AirvaneSinkFailing resolves when it takes events, and none was lost for 15 minutes
  interval: 5s
  input_series:
  - series: airvane_sink_failing_seconds{sink="kafka"}
    values: 295+5x1 stale
  - series: airvane_threshold{threshold="sink_failing_for"}
    values: 300x2
  - series: airvane_threshold{threshold="surge_dags"}
    values: 10x2
  promql_expr_test:
  - expr: ALERTS{alertname="AirvaneSinkFailing", alertstate="firing"}
    eval_time: 5s
    exp_samples:
    - labels: ALERTS{alertname="AirvaneSinkFailing",alertstate="firing",sink="kafka",severity="warning"}
      value: 1
  - expr: ALERTS{alertname="AirvaneSinkFailing", alertstate="firing"}
    eval_time: 10s
    exp_samples: []
- name: AirvaneSinkFailing holds while the bridge is down
  interval: 5s
  input_series:
  - series: airvane_sink_failing_seconds{sink="kafka"}
    values: 295+5x1 stale
  - series: airvane_threshold{threshold="sink_failing_for"}
    values: 300x1 stale
  - series: airvane_threshold{threshold="surge_dags"}
    values: 10x1 stale
  promql_expr_test:
  - expr: ALERTS{alertname="AirvaneSinkFailing", alertstate="firing"}
    eval_time: 10s
    exp_samples:
    - labels: ALERTS{alertname="AirvaneSinkFailing",alertstate="firing",sink="kafka",severity="warning"}
      value: 1
  - expr: ALERTS{alertname="AirvaneSinkFailing", alertstate="firing"}
    eval_time: 25s
    exp_samples:
    - labels: ALERTS{alertname="AirvaneSinkFailing",alertstate="firing",sink="kafka",severity="warning"}
      value: 1
- name: AirvaneSinkFailing fires when a restart of Prometheus leaves its record with other details
  interval: 5s
  input_series:
  - series: airvane_sink_failing_seconds{sink="kafka"}
    values: 295+5x1
  - series: airvane:airvane_sink_failing:condition{sink="kafka",problem="before"}
    values: '1'
  - series: airvane_threshold{threshold="sink_failing_for"}
    values: 300x1
  - series: airvane_threshold{threshold="surge_dags"}
    values: 10x1
  promql_expr_test:
  - expr: ALERTS{alertname="AirvaneSinkFailing", alertstate="firing"}
    eval_time: 5s
    exp_samples:
    - labels: ALERTS{alertname="AirvaneSinkFailing",alertstate="firing",sink="kafka",severity="warning"}
      value: 1
- name: AirvaneSettingsRefused fires five minutes after a refused reload
  interval: 5s
  input_series:
  - series: airvane_settings_current
    values: 0+0x60
  - series: airvane_threshold{threshold="surge_dags"}
    values: 10x60
  promql_expr_test:
  - expr: count_over_time(ALERTS{alertname="AirvaneSettingsRefused", alertstate="firing"}[1d])
    eval_time: 295s
    exp_samples: []
  - expr: ALERTS{alertname="AirvaneSettingsRefused", alertstate="firing"}
    eval_time: 300s
    exp_samples:
    - labels: ALERTS{alertname="AirvaneSettingsRefused",alertstate="firing",refused="settings",severity="warning"}
      value: 1
  alert_rule_test:
  - eval_time: 300s
    alertname: AirvaneSettingsRefused
    exp_alerts:
    - exp_labels:
        refused: settings
        severity: warning
      exp_annotations:
        summary: An edit to Airvane's settings was refused
        description: The bridge could not use airvane.yml after it changed, and goes on with the older one. Its log says what is wrong.
        dashboard_url: http://localhost:9103/d/airvane-airvane
        runbook_url: http://localhost:9103/runbooks/AirvaneSettingsRefused
        silence_url: http://localhost:9093/#/silences/new?filter=%7Balertname%3D%22AirvaneSettingsRefused%22%2Crefused%3D%22settings%22%7D
- name: AirvaneSettingsRefused fires for a lookup file that cannot be read
  interval: 5s
  input_series:
  - series: airvane_events_lookup_current
    values: 0+0x60
  - series: airvane_threshold{threshold="surge_dags"}
    values: 10x60
  promql_expr_test:
  - expr: ALERTS{alertname="AirvaneSettingsRefused", alertstate="firing"}
    eval_time: 300s
    exp_samples:
    - labels: ALERTS{alertname="AirvaneSettingsRefused",alertstate="firing",refused="lookup",severity="warning"}
      value: 1
- name: AirvaneSettingsRefused stays quiet for a slip that is put right at once
  interval: 5s
  input_series:
  - series: airvane_settings_current
    values: 0+0x11 1x1
  - series: airvane_threshold{threshold="surge_dags"}
    values: 10x13
  promql_expr_test:
  - expr: count_over_time(ALERTS{alertname="AirvaneSettingsRefused", alertstate="firing"}[1d])
    eval_time: 65s
    exp_samples: []
- name: AirvaneSettingsRefused resolves when the file is read again
  interval: 5s
  input_series:
  - series: airvane_settings_current
    values: 0+0x60 stale
  - series: airvane_threshold{threshold="surge_dags"}
    values: 10x61
  promql_expr_test:
  - expr: ALERTS{alertname="AirvaneSettingsRefused", alertstate="firing"}
    eval_time: 300s
    exp_samples:
    - labels: ALERTS{alertname="AirvaneSettingsRefused",alertstate="firing",refused="settings",severity="warning"}
      value: 1
  - expr: ALERTS{alertname="AirvaneSettingsRefused", alertstate="firing"}
    eval_time: 305s
    exp_samples: []
- name: AirvaneSettingsRefused holds while the bridge is down
  interval: 5s
  input_series:
  - series: airvane_settings_current
    values: 0+0x60 stale
  - series: airvane_threshold{threshold="surge_dags"}
    values: 10x60 stale
  promql_expr_test:
  - expr: ALERTS{alertname="AirvaneSettingsRefused", alertstate="firing"}
    eval_time: 305s
    exp_samples:
    - labels: ALERTS{alertname="AirvaneSettingsRefused",alertstate="firing",refused="settings",severity="warning"}
      value: 1
  - expr: ALERTS{alertname="AirvaneSettingsRefused", alertstate="firing"}
    eval_time: 320s
    exp_samples:
    - labels: ALERTS{alertname="AirvaneSettingsRefused",alertstate="firing",refused="settings",severity="warning"}
      value: 1
- name: AirvaneNotificationsFailing fires when attempts keep failing
  interval: 5s
  input_series:
  - series: alertmanager_notification_requests_failed_total{integration="slack"}
    values: 0+1x38
  - series: airvane_threshold{threshold="surge_dags"}
    values: 10x37
  promql_expr_test:
  - expr: count_over_time(ALERTS{alertname="AirvaneNotificationsFailing", alertstate="firing"}[1d])
    eval_time: 180s
    exp_samples: []
  - expr: ALERTS{alertname="AirvaneNotificationsFailing", alertstate="firing"}
    eval_time: 185s
    exp_samples:
    - labels: ALERTS{alertname="AirvaneNotificationsFailing",alertstate="firing",integration="slack",severity="warning"}
      value: 1
  alert_rule_test:
  - eval_time: 185s
    alertname: AirvaneNotificationsFailing
    exp_alerts:
    - exp_labels:
        integration: slack
        severity: warning
      exp_annotations:
        summary: Pages are not being delivered
        description: Alertmanager's attempts to send through slack keep failing. Somebody is not getting their pages.
        dashboard_url: http://localhost:9103/d/airvane-airvane
        runbook_url: http://localhost:9103/runbooks/AirvaneNotificationsFailing
        silence_url: http://localhost:9093/#/silences/new?filter=%7Balertname%3D%22AirvaneNotificationsFailing%22%2Cintegration%3D%22slack%22%7D
- name: AirvaneNotificationsFailing stays quiet for a failure that the next attempt makes good
  interval: 5s
  input_series:
  - series: alertmanager_notification_requests_failed_total{integration="slack"}
    values: 0 1x40
  - series: airvane_threshold{threshold="surge_dags"}
    values: 10x40
  promql_expr_test:
  - expr: count_over_time(ALERTS{alertname="AirvaneNotificationsFailing", alertstate="firing"}[1d])
    eval_time: 200s
    exp_samples: []
- name: AirvaneNotificationsFailing resolves when they stop failing
  interval: 5s
  input_series:
  - series: alertmanager_notification_requests_failed_total{integration="slack"}
    values: 0+1x20 20x30
  - series: airvane_threshold{threshold="surge_dags"}
    values: 10x46
  promql_expr_test:
  - expr: ALERTS{alertname="AirvaneNotificationsFailing", alertstate="firing"}
    eval_time: 200s
    exp_samples:
    - labels: ALERTS{alertname="AirvaneNotificationsFailing",alertstate="firing",integration="slack",severity="warning"}
      value: 1
  - expr: ALERTS{alertname="AirvaneNotificationsFailing", alertstate="firing"}
    eval_time: 230s
    exp_samples: []
- name: AirvaneWatchdog fires with or without the bridge
  interval: 5s
  input_series:
  - series: airvane_threshold{threshold="surge_dags"}
    values: 10 stale
  promql_expr_test:
  - expr: count_over_time(ALERTS{alertname="AirvaneWatchdog", alertstate="firing"}[1d])
    eval_time: 5s
    exp_samples: []
  - expr: ALERTS{alertname="AirvaneWatchdog", alertstate="firing"}
    eval_time: 10s
    exp_samples:
    - labels: ALERTS{alertname="AirvaneWatchdog",alertstate="firing",severity="none"}
      value: 1
  - expr: ALERTS{alertname="AirvaneWatchdog", alertstate="firing"}
    eval_time: 20s
    exp_samples:
    - labels: ALERTS{alertname="AirvaneWatchdog",alertstate="firing",severity="none"}
      value: 1
  alert_rule_test:
  - eval_time: 20s
    alertname: AirvaneWatchdog
    exp_alerts:
    - exp_labels:
        severity: none
      exp_annotations:
        summary: Airvane is alive
        description: This always fires. If it stops arriving, Prometheus or Alertmanager is down, and nothing can page.
        dashboard_url: http://localhost:9103/d/airvane-airvane
        runbook_url: http://localhost:9103/runbooks/AirvaneWatchdog
        silence_url: http://localhost:9093/#/silences/new?filter=%7Balertname%3D%22AirvaneWatchdog%22%7D
- name: AirvaneWatchdog stays quiet while nothing is scraped any more
  interval: 5s
  input_series:
  - series: up{job="airvane"}
    values: 1 stale
  - series: airvane_threshold{threshold="surge_dags"}
    values: 10x4
  promql_expr_test:
  - expr: count_over_time(ALERTS{alertname="AirvaneWatchdog", alertstate="firing"}[1d])
    eval_time: 20s
    exp_samples: []
- name: AirvaneWatchdog resolves while Prometheus stores nothing
  interval: 5s
  input_series:
  - series: up{job="airvane"}
    values: 1x3
  - series: airvane_threshold{threshold="surge_dags"}
    values: 10x180
  promql_expr_test:
  - expr: ALERTS{alertname="AirvaneWatchdog", alertstate="firing"}
    eval_time: 40s
    exp_samples:
    - labels: ALERTS{alertname="AirvaneWatchdog",alertstate="firing",severity="none"}
      value: 1
  - expr: ALERTS{alertname="AirvaneWatchdog", alertstate="firing"}
    eval_time: 45s
    exp_samples: []
  - expr: ALERTS{alertname="AirvaneWatchdog", alertstate="firing"}
    eval_time: 900s
    exp_samples: []
