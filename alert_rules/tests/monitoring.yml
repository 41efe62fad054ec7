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
  - series: airvane_threshold{threshold="flapping_window"}
    values: 3600x3 stale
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
        ended: Prometheus reaches the bridge again.
        dashboard_url: http://localhost:9103/d/airvane-airvane
        runbook_url: http://localhost:9103/runbooks/AirvaneBridgeDown
        silence_url: http://localhost:9103/incidents/latest?alertname=AirvaneBridgeDown
- name: AirvaneBridgeDown fires when the bridge died while Prometheus was restarting
  interval: 5s
  input_series:
  - series: airvane_threshold{threshold="flapping_window"}
    values: 3600x3
  promql_expr_test:
  - expr: ALERTS{alertname="AirvaneBridgeDown", alertstate="firing"}
    eval_time: 105s
    exp_samples:
    - labels: ALERTS{alertname="AirvaneBridgeDown",alertstate="firing",severity="critical"}
      value: 1
- name: AirvaneBridgeDown stays quiet for a restart
  interval: 5s
  input_series:
  - series: airvane_threshold{threshold="flapping_window"}
    values: 3600x3 stale _x10 3600x20
  promql_expr_test:
  - expr: count_over_time(ALERTS{alertname="AirvaneBridgeDown", alertstate="firing"}[1d])
    eval_time: 170s
    exp_samples: []
- name: AirvaneBridgeDown stays quiet for a new stack with no Airflow
  interval: 5s
  input_series:
  - series: airvane_threshold{threshold="flapping_window"}
    values: _x3 3600x20
  promql_expr_test:
  - expr: count_over_time(ALERTS{alertname="AirvaneBridgeDown", alertstate="firing"}[1d])
    eval_time: 100s
    exp_samples: []
- name: AirvaneBridgeDown fires while Prometheus stores the scrapes that fail
  interval: 5s
  input_series:
  - series: up{job="airvane"}
    values: 1x3 0+0x20
  - series: airvane_threshold{threshold="flapping_window"}
    values: 3600x3 stale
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
  - series: airvane_threshold{threshold="flapping_window"}
    values: 3600x3
  promql_expr_test:
  - expr: count_over_time(ALERTS{alertname="AirvaneBridgeDown", alertstate="firing"}[1d])
    eval_time: 600s
    exp_samples: []
- name: AirvaneBridgeDown resolves at the next scrape that works
  interval: 5s
  input_series:
  - series: airvane_threshold{threshold="flapping_window"}
    values: 3600x3 stale _x20 3600
  promql_expr_test:
  - expr: ALERTS{alertname="AirvaneBridgeDown", alertstate="firing"}
    eval_time: 120s
    exp_samples:
    - labels: ALERTS{alertname="AirvaneBridgeDown",alertstate="firing",severity="critical"}
      value: 1
  - expr: ALERTS{alertname="AirvaneBridgeDown", alertstate="firing"}
    eval_time: 125s
    exp_samples: []
- name: AirvaneBridgeDown resolves only after `flapping_window` if the bridge goes down again
  interval: 5s
  input_series:
  - series: airvane_threshold{threshold="flapping_window"}
    values: 120 stale _x14 120 stale _x14 120x30
  promql_expr_test:
  - expr: ALERTS{alertname="AirvaneBridgeDown", alertstate="firing"}
    eval_time: 75s
    exp_samples:
    - labels: ALERTS{alertname="AirvaneBridgeDown",alertstate="firing",severity="critical"}
      value: 1
  - expr: ALERTS{alertname="AirvaneBridgeDown", alertstate="firing"}
    eval_time: 80s
    exp_samples: []
  - expr: ALERTS{alertname="AirvaneBridgeDown", alertstate="firing"}
    eval_time: 140s
    exp_samples: []
  - expr: ALERTS{alertname="AirvaneBridgeDown", alertstate="firing"}
    eval_time: 145s
    exp_samples:
    - labels: ALERTS{alertname="AirvaneBridgeDown",alertstate="firing",severity="critical"}
      value: 1
  - expr: ALERTS{alertname="AirvaneBridgeDown", alertstate="firing"}
    eval_time: 160s
    exp_samples:
    - labels: ALERTS{alertname="AirvaneBridgeDown",alertstate="firing",severity="critical"}
      value: 1
  - expr: ALERTS{alertname="AirvaneBridgeDown", alertstate="firing"}
    eval_time: 275s
    exp_samples:
    - labels: ALERTS{alertname="AirvaneBridgeDown",alertstate="firing",severity="critical"}
      value: 1
  - expr: ALERTS{alertname="AirvaneBridgeDown", alertstate="firing"}
    eval_time: 280s
    exp_samples: []
- name: AirvanePrometheusFailing fires a minute after the last sample, and goes on after Prometheus has lost sight of that sample
  interval: 5s
  input_series:
  - series: up{job="airvane"}
    values: 1x3
  - series: airvane_threshold{threshold="flapping_window"}
    values: 3600x180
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
        ended: Prometheus stores samples again.
        dashboard_url: http://localhost:9103/d/airvane-airvane
        runbook_url: http://localhost:9103/runbooks/AirvanePrometheusFailing
        silence_url: http://localhost:9103/incidents/latest?alertname=AirvanePrometheusFailing
- name: AirvanePrometheusFailing stays quiet when only the bridge is down
  interval: 5s
  input_series:
  - series: up{job="airvane"}
    values: 1 0+0x30
  - series: airvane_threshold{threshold="flapping_window"}
    values: 3600x30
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
  - series: airvane_threshold{threshold="flapping_window"}
    values: 3600x30
  promql_expr_test:
  - expr: count_over_time(ALERTS{alertname="AirvanePrometheusFailing", alertstate="firing"}[1d])
    eval_time: 150s
    exp_samples: []
- name: AirvanePrometheusFailing resolves at the next sample
  interval: 5s
  input_series:
  - series: up{job="airvane"}
    values: 1 _x19 1
  - series: airvane_threshold{threshold="flapping_window"}
    values: 3600x20
  promql_expr_test:
  - expr: ALERTS{alertname="AirvanePrometheusFailing", alertstate="firing"}
    eval_time: 95s
    exp_samples:
    - labels: ALERTS{alertname="AirvanePrometheusFailing",alertstate="firing",severity="critical"}
      value: 1
  - expr: ALERTS{alertname="AirvanePrometheusFailing", alertstate="firing"}
    eval_time: 100s
    exp_samples: []
- name: AirvaneStateLost fires when the bridge reports a loss
  interval: 5s
  input_series:
  - series: airvane_state_lost_seconds{part="values"}
    values: _ 5
  - series: airvane_threshold{threshold="flapping_window"}
    values: 3600x1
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
        ended: An hour has passed. What was lost stays lost.
        recovered: 'false'
        dashboard_url: http://localhost:9103/d/airvane-airvane
        runbook_url: http://localhost:9103/runbooks/AirvaneStateLost
        silence_url: http://localhost:9103/incidents/latest?alertname=AirvaneStateLost
- name: AirvaneStateLost fires when the bridge comes back on an older state, or on none
  interval: 5s
  input_series:
  - series: airvane_listened_seconds_total
    values: 900 905 stale 2
  - series: airvane_threshold{threshold="flapping_window"}
    values: 3600x3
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
  - series: airvane_threshold{threshold="flapping_window"}
    values: 3600x3
  promql_expr_test:
  - expr: count_over_time(ALERTS{alertname="AirvaneStateLost", alertstate="firing"}[1d])
    eval_time: 15s
    exp_samples: []
- name: AirvaneStateLost resolves after an hour
  interval: 5s
  input_series:
  - series: airvane_state_lost_seconds{part="values"}
    values: _ 5 stale
  - series: airvane_threshold{threshold="flapping_window"}
    values: 3600x2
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
  - series: airvane_threshold{threshold="flapping_window"}
    values: 3600x1 stale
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
- name: AirvaneStateLost resolves at once, but stays open for `flapping_window` after it has come back
  interval: 5s
  input_series:
  - series: airvane_state_lost_seconds{part="values"}
    values: _ 5 stale _ 5 stale
  - series: airvane_threshold{threshold="flapping_window"}
    values: 20x9
  promql_expr_test:
  - expr: ALERTS{alertname="AirvaneStateLost", alertstate="firing"}
    eval_time: 5s
    exp_samples:
    - labels: ALERTS{alertname="AirvaneStateLost",alertstate="firing",severity="warning"}
      value: 1
  - expr: ALERTS{alertname="AirvaneStateLost", alertstate="firing"}
    eval_time: 10s
    exp_samples: []
  - expr: ALERTS{alertname="AirvaneStateLost", alertstate="firing"}
    eval_time: 20s
    exp_samples:
    - labels: ALERTS{alertname="AirvaneStateLost",alertstate="firing",severity="warning"}
      value: 1
  - expr: ALERTS{alertname="AirvaneStateLost", alertstate="firing"}
    eval_time: 25s
    exp_samples:
    - labels: ALERTS{alertname="AirvaneStateLost",alertstate="firing",severity="warning"}
      value: 1
  - expr: ALERTS{alertname="AirvaneStateLost", alertstate="firing"}
    eval_time: 40s
    exp_samples:
    - labels: ALERTS{alertname="AirvaneStateLost",alertstate="firing",severity="warning"}
      value: 1
  - expr: ALERTS{alertname="AirvaneStateLost", alertstate="firing"}
    eval_time: 45s
    exp_samples: []
  alert_rule_test:
  - eval_time: 40s
    alertname: AirvaneStateLost
    exp_alerts:
    - exp_labels:
        severity: warning
      exp_annotations:
        summary: Airvane lost some of its state
        description: It has cleared, but it is flapping. Unless it comes back, it stays open until 1970-01-01 00:00 UTC.
        ended: An hour has passed. What was lost stays lost.
        recovered: 'false'
        dashboard_url: http://localhost:9103/d/airvane-airvane
        runbook_url: http://localhost:9103/runbooks/AirvaneStateLost
        silence_url: http://localhost:9103/incidents/latest?alertname=AirvaneStateLost
- name: AirvaneApiRefused fires for a wrong password
  interval: 5s
  input_series:
  - series: airvane_api_refused_seconds{deployment="prod", reason="login", detail="The login was refused."}
    values: 115 120 120
  - series: airvane_threshold{threshold="api_down_for"}
    values: 120x2
  - series: airvane_threshold{threshold="flapping_window"}
    values: 3600x2
  promql_expr_test:
  - expr: count_over_time(ALERTS{alertname="AirvaneApiRefused", alertstate="firing"}[1d])
    eval_time: 0s
    exp_samples: []
  - expr: ALERTS{alertname="AirvaneApiRefused", alertstate="firing"}
    eval_time: 10s
    exp_samples:
    - labels: ALERTS{alertname="AirvaneApiRefused",alertstate="firing",deployment="prod",severity="warning"}
      value: 1
  alert_rule_test:
  - eval_time: 10s
    alertname: AirvaneApiRefused
    exp_alerts:
    - exp_labels:
        deployment: prod
        severity: warning
      exp_annotations:
        summary: Airvane cannot read Airflow's API
        description: Airvane has not been able to read the API for 2m 0s. The login was refused. Missing, stale and hung runs go unnoticed meanwhile.
        ended: Airvane can read the API again, or no longer asks it.
        dashboard_url: http://localhost:9103/d/airvane-airvane?var-deployment=prod
        runbook_url: http://localhost:9103/runbooks/AirvaneApiRefused
        silence_url: http://localhost:9103/incidents/latest?alertname=AirvaneApiRefused&deployment=prod
- name: AirvaneApiRefused fires for an address that has never answered, once metrics show that Airflow runs
  interval: 5s
  input_series:
  - series: airvane_api_refused_seconds{deployment="prod", reason="unreachable"}
    values: 900 900 900
  - series: airflow_component_silence_seconds{deployment="prod", component="scheduler"}
    values: _ 1 1
  - series: airvane_threshold{threshold="api_down_for"}
    values: 120x2
  - series: airvane_threshold{threshold="flapping_window"}
    values: 3600x2
  promql_expr_test:
  - expr: count_over_time(ALERTS{alertname="AirvaneApiRefused", alertstate="firing"}[1d])
    eval_time: 0s
    exp_samples: []
  - expr: ALERTS{alertname="AirvaneApiRefused", alertstate="firing"}
    eval_time: 10s
    exp_samples:
    - labels: ALERTS{alertname="AirvaneApiRefused",alertstate="firing",deployment="prod",severity="warning"}
      value: 1
- name: AirvaneApiRefused fires for one list that keeps failing
  interval: 5s
  input_series:
  - series: airvane_api_failing_seconds{deployment="prod", resource="pools", reason="response", detail="No pools."}
    values: 115 120 120
  - series: airvane_threshold{threshold="api_down_for"}
    values: 120x2
  - series: airvane_threshold{threshold="flapping_window"}
    values: 3600x2
  promql_expr_test:
  - expr: count_over_time(ALERTS{alertname="AirvaneApiRefused", alertstate="firing"}[1d])
    eval_time: 0s
    exp_samples: []
  - expr: ALERTS{alertname="AirvaneApiRefused", alertstate="firing"}
    eval_time: 10s
    exp_samples:
    - labels: ALERTS{alertname="AirvaneApiRefused",alertstate="firing",deployment="prod",severity="warning"}
      value: 1
  alert_rule_test:
  - eval_time: 10s
    alertname: AirvaneApiRefused
    exp_alerts:
    - exp_labels:
        deployment: prod
        severity: warning
      exp_annotations:
        summary: Airvane cannot read Airflow's API
        description: Airvane has not been able to read part of the API for 2m 0s. No pools.
        ended: Airvane can read the API again, or no longer asks it.
        dashboard_url: http://localhost:9103/d/airvane-airvane?var-deployment=prod
        runbook_url: http://localhost:9103/runbooks/AirvaneApiRefused
        silence_url: http://localhost:9103/incidents/latest?alertname=AirvaneApiRefused&deployment=prod
- name: AirvaneApiRefused stays quiet for the audit log, which no alert needs
  interval: 5s
  input_series:
  - series: airvane_api_failing_seconds{deployment="prod", resource="audit_log", reason="response"}
    values: 900x1
  - series: airvane_threshold{threshold="api_down_for"}
    values: 120x1
  - series: airvane_threshold{threshold="flapping_window"}
    values: 3600x1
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
  - series: airvane_threshold{threshold="flapping_window"}
    values: 3600x1
  promql_expr_test:
  - expr: count_over_time(ALERTS{alertname="AirvaneApiRefused", alertstate="firing"}[1d])
    eval_time: 5s
    exp_samples: []
- name: AirvaneApiRefused resolves at the next request that works
  interval: 5s
  input_series:
  - series: airvane_api_refused_seconds{deployment="prod", reason="login", detail="The login was refused."}
    values: 115 120 120 stale
  - series: airvane_threshold{threshold="api_down_for"}
    values: 120x3
  - series: airvane_threshold{threshold="flapping_window"}
    values: 3600x3
  promql_expr_test:
  - expr: ALERTS{alertname="AirvaneApiRefused", alertstate="firing"}
    eval_time: 10s
    exp_samples:
    - labels: ALERTS{alertname="AirvaneApiRefused",alertstate="firing",deployment="prod",severity="warning"}
      value: 1
  - expr: ALERTS{alertname="AirvaneApiRefused", alertstate="firing"}
    eval_time: 15s
    exp_samples: []
- name: AirvaneApiRefused holds while the bridge is down
  interval: 5s
  input_series:
  - series: airvane_api_refused_seconds{deployment="prod", reason="login", detail="The login was refused."}
    values: 115 120 120 stale
  - series: airvane_threshold{threshold="api_down_for"}
    values: 120x2 stale
  - series: airvane_threshold{threshold="flapping_window"}
    values: 3600x2 stale
  promql_expr_test:
  - expr: ALERTS{alertname="AirvaneApiRefused", alertstate="firing"}
    eval_time: 15s
    exp_samples:
    - labels: ALERTS{alertname="AirvaneApiRefused",alertstate="firing",deployment="prod",severity="warning"}
      value: 1
  - expr: ALERTS{alertname="AirvaneApiRefused", alertstate="firing"}
    eval_time: 30s
    exp_samples:
    - labels: ALERTS{alertname="AirvaneApiRefused",alertstate="firing",deployment="prod",severity="warning"}
      value: 1
- name: AirvaneApiRefused holds for half an hour after a loss of values
  interval: 5s
  input_series:
  - series: airvane_api_refused_seconds{deployment="prod", reason="login", detail="The login was refused."}
    values: 115 120 120 stale
  - series: airvane_state_lost_seconds{part="values"}
    values: _x3 1 1800 1800
  - series: airvane_threshold{threshold="api_down_for"}
    values: 120x4
  - series: airvane_threshold{threshold="flapping_window"}
    values: 3600x4
  promql_expr_test:
  - expr: ALERTS{alertname="AirvaneApiRefused", alertstate="firing"}
    eval_time: 15s
    exp_samples:
    - labels: ALERTS{alertname="AirvaneApiRefused",alertstate="firing",deployment="prod",severity="warning"}
      value: 1
  - expr: ALERTS{alertname="AirvaneApiRefused", alertstate="firing"}
    eval_time: 20s
    exp_samples: []
- name: AirvaneApiRefused stays quiet during AirflowDatabaseDown
  interval: 5s
  input_series:
  - series: airvane_api_refused_seconds{deployment="prod", reason="login", detail="The login was refused."}
    values: 115 120 120
  - series: airvane:cause{alertname="AirflowDatabaseDown",deployment="prod"}
    values: 1x3
  - series: airvane_threshold{threshold="api_down_for"}
    values: 120x2
  - series: airvane_threshold{threshold="flapping_window"}
    values: 3600x2
  promql_expr_test:
  - expr: count_over_time(ALERTS{alertname="AirvaneApiRefused", alertstate="firing"}[1d])
    eval_time: 10s
    exp_samples: []
- name: AirvaneApiRefused fires when a restart of Prometheus leaves its record with other details
  interval: 5s
  input_series:
  - series: airvane_api_refused_seconds{deployment="prod", reason="login", detail="The login was refused."}
    values: 115 120 120
  - series: airvane:airvane_api_refused:condition{deployment="prod",reason="before"}
    values: '1'
  - series: airvane_threshold{threshold="api_down_for"}
    values: 120x2
  - series: airvane_threshold{threshold="flapping_window"}
    values: 3600x2
  promql_expr_test:
  - expr: ALERTS{alertname="AirvaneApiRefused", alertstate="firing"}
    eval_time: 10s
    exp_samples:
    - labels: ALERTS{alertname="AirvaneApiRefused",alertstate="firing",deployment="prod",severity="warning"}
      value: 1
- name: AirvaneApiRefused resolves at once, but stays open for `flapping_window` after it has come back
  interval: 5s
  input_series:
  - series: airvane_api_refused_seconds{deployment="prod", reason="login", detail="The login was refused."}
    values: 115 120 120 stale 115 120 120 stale
  - series: airvane_threshold{threshold="api_down_for"}
    values: 120x13
  - series: airvane_threshold{threshold="flapping_window"}
    values: 30x13
  promql_expr_test:
  - expr: ALERTS{alertname="AirvaneApiRefused", alertstate="firing"}
    eval_time: 10s
    exp_samples:
    - labels: ALERTS{alertname="AirvaneApiRefused",alertstate="firing",deployment="prod",severity="warning"}
      value: 1
  - expr: ALERTS{alertname="AirvaneApiRefused", alertstate="firing"}
    eval_time: 15s
    exp_samples: []
  - expr: ALERTS{alertname="AirvaneApiRefused", alertstate="firing"}
    eval_time: 30s
    exp_samples:
    - labels: ALERTS{alertname="AirvaneApiRefused",alertstate="firing",deployment="prod",severity="warning"}
      value: 1
  - expr: ALERTS{alertname="AirvaneApiRefused", alertstate="firing"}
    eval_time: 35s
    exp_samples:
    - labels: ALERTS{alertname="AirvaneApiRefused",alertstate="firing",deployment="prod",severity="warning"}
      value: 1
  - expr: ALERTS{alertname="AirvaneApiRefused", alertstate="firing"}
    eval_time: 60s
    exp_samples:
    - labels: ALERTS{alertname="AirvaneApiRefused",alertstate="firing",deployment="prod",severity="warning"}
      value: 1
  - expr: ALERTS{alertname="AirvaneApiRefused", alertstate="firing"}
    eval_time: 65s
    exp_samples: []
  alert_rule_test:
  - eval_time: 60s
    alertname: AirvaneApiRefused
    exp_alerts:
    - exp_labels:
        deployment: prod
        severity: warning
      exp_annotations:
        summary: Airvane cannot read Airflow's API
        description: It has cleared, but it is flapping. Unless it comes back, it stays open until 1970-01-01 00:01 UTC.
        ended: Airvane can read the API again, or no longer asks it.
        dashboard_url: http://localhost:9103/d/airvane-airvane?var-deployment=prod
        runbook_url: http://localhost:9103/runbooks/AirvaneApiRefused
        silence_url: http://localhost:9103/incidents/latest?alertname=AirvaneApiRefused&deployment=prod
- name: AirvaneDroppingData fires at the first loss to a limit
  interval: 5s
  input_series:
  - series: airvane_dropped_recent{reason="series_limit"}
    values: _ 1
  - series: airvane_threshold{threshold="dropped_inputs"}
    values: 20x1
  - series: airvane_threshold{threshold="flapping_window"}
    values: 3600x1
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
        ended: Nothing more has been dropped for a while. What was dropped stays lost.
        dashboard_url: http://localhost:9103/d/airvane-airvane
        runbook_url: http://localhost:9103/runbooks/AirvaneDroppingData
        silence_url: http://localhost:9103/incidents/latest?alertname=AirvaneDroppingData&reason=series_limit
- name: AirvaneDroppingData fires when unreadable lines keep coming
  interval: 5s
  input_series:
  - series: airvane_dropped_recent{reason="malformed"}
    values: 19 20
  - series: airvane_threshold{threshold="dropped_inputs"}
    values: 20x1
  - series: airvane_threshold{threshold="flapping_window"}
    values: 3600x1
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
  - series: airvane_threshold{threshold="flapping_window"}
    values: 3600x1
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
        ended: Nothing more has been dropped for a while. What was dropped stays lost.
        dashboard_url: http://localhost:9103/d/airvane-airvane
        runbook_url: http://localhost:9103/runbooks/AirvaneDroppingData
        silence_url: http://localhost:9103/incidents/latest?alertname=AirvaneDroppingData&reason=state_not_saved
- name: AirvaneDroppingData stays quiet for a stray packet
  interval: 5s
  input_series:
  - series: airvane_dropped_recent{reason="malformed"}
    values: 1x2
  - series: airvane_threshold{threshold="dropped_inputs"}
    values: 20x2
  - series: airvane_threshold{threshold="flapping_window"}
    values: 3600x2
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
  - series: airvane_threshold{threshold="flapping_window"}
    values: 3600x2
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
  - series: airvane_threshold{threshold="flapping_window"}
    values: 3600x1 stale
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
- name: AirvaneDroppingData resolves at once, but stays open for `flapping_window` after it has come back
  interval: 5s
  input_series:
  - series: airvane_dropped_recent{reason="series_limit"}
    values: _ 1 stale _ 1 stale
  - series: airvane_threshold{threshold="dropped_inputs"}
    values: 20x9
  - series: airvane_threshold{threshold="flapping_window"}
    values: 20x9
  promql_expr_test:
  - expr: ALERTS{alertname="AirvaneDroppingData", alertstate="firing"}
    eval_time: 5s
    exp_samples:
    - labels: ALERTS{alertname="AirvaneDroppingData",alertstate="firing",reason="series_limit",severity="warning"}
      value: 1
  - expr: ALERTS{alertname="AirvaneDroppingData", alertstate="firing"}
    eval_time: 10s
    exp_samples: []
  - expr: ALERTS{alertname="AirvaneDroppingData", alertstate="firing"}
    eval_time: 20s
    exp_samples:
    - labels: ALERTS{alertname="AirvaneDroppingData",alertstate="firing",reason="series_limit",severity="warning"}
      value: 1
  - expr: ALERTS{alertname="AirvaneDroppingData", alertstate="firing"}
    eval_time: 25s
    exp_samples:
    - labels: ALERTS{alertname="AirvaneDroppingData",alertstate="firing",reason="series_limit",severity="warning"}
      value: 1
  - expr: ALERTS{alertname="AirvaneDroppingData", alertstate="firing"}
    eval_time: 40s
    exp_samples:
    - labels: ALERTS{alertname="AirvaneDroppingData",alertstate="firing",reason="series_limit",severity="warning"}
      value: 1
  - expr: ALERTS{alertname="AirvaneDroppingData", alertstate="firing"}
    eval_time: 45s
    exp_samples: []
  alert_rule_test:
  - eval_time: 40s
    alertname: AirvaneDroppingData
    exp_alerts:
    - exp_labels:
        reason: series_limit
        severity: warning
      exp_annotations:
        summary: Airvane is dropping data
        description: It has cleared, but it is flapping. Unless it comes back, it stays open until 1970-01-01 00:00 UTC.
        ended: Nothing more has been dropped for a while. What was dropped stays lost.
        dashboard_url: http://localhost:9103/d/airvane-airvane
        runbook_url: http://localhost:9103/runbooks/AirvaneDroppingData
        silence_url: http://localhost:9103/incidents/latest?alertname=AirvaneDroppingData&reason=series_limit
- name: AirvaneSinkFailing fires after five minutes of failures
  interval: 5s
  input_series:
  - series: airvane_sink_failing_seconds{sink="kafka"}
    values: 295+5x1
  - series: airvane_threshold{threshold="flapping_window"}
    values: 3600x1
  - series: airvane_threshold{threshold="sink_failing_for"}
    values: 300x1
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
        ended: The destination takes events again.
        dashboard_url: http://localhost:9103/d/airvane-airvane
        runbook_url: http://localhost:9103/runbooks/AirvaneSinkFailing
        silence_url: http://localhost:9103/incidents/latest?alertname=AirvaneSinkFailing&sink=kafka
- name: AirvaneSinkFailing fires at the first event that is lost
  interval: 5s
  input_series:
  - series: airvane_events_shed_total{sink="kafka"}
    values: 0 0 1
  - series: airvane_threshold{threshold="flapping_window"}
    values: 3600x2
  - series: airvane_threshold{threshold="sink_failing_for"}
    values: 300x2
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
        ended: The destination takes events again.
        dashboard_url: http://localhost:9103/d/airvane-airvane
        runbook_url: http://localhost:9103/runbooks/AirvaneSinkFailing
        silence_url: http://localhost:9103/incidents/latest?alertname=AirvaneSinkFailing&sink=kafka
- name: AirvaneSinkFailing stays quiet for a restart of the destination
  interval: 5s
  input_series:
  - series: airvane_sink_failing_seconds{sink="kafka"}
    values: 85 90 stale
  - series: airvane_events_rejected_total{sink="kafka"}
    values: 4x2
  - series: airvane_threshold{threshold="flapping_window"}
    values: 3600x2
  - series: airvane_threshold{threshold="sink_failing_for"}
    values: 300x2
  promql_expr_test:
  - expr: count_over_time(ALERTS{alertname="AirvaneSinkFailing", alertstate="firing"}[1d])
    eval_time: 10s
    exp_samples: []
- name: AirvaneSinkFailing resolves when it takes events, and none was lost for 15 minutes
  interval: 5s
  input_series:
  - series: airvane_sink_failing_seconds{sink="kafka"}
    values: 295+5x1 stale
  - series: airvane_threshold{threshold="flapping_window"}
    values: 3600x2
  - series: airvane_threshold{threshold="sink_failing_for"}
    values: 300x2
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
  - series: airvane_threshold{threshold="flapping_window"}
    values: 3600x1 stale
  - series: airvane_threshold{threshold="sink_failing_for"}
    values: 300x1 stale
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
  - series: airvane_threshold{threshold="flapping_window"}
    values: 3600x1
  - series: airvane_threshold{threshold="sink_failing_for"}
    values: 300x1
  promql_expr_test:
  - expr: ALERTS{alertname="AirvaneSinkFailing", alertstate="firing"}
    eval_time: 5s
    exp_samples:
    - labels: ALERTS{alertname="AirvaneSinkFailing",alertstate="firing",sink="kafka",severity="warning"}
      value: 1
- name: AirvaneSinkFailing resolves at once, but stays open for `flapping_window` after it has come back
  interval: 5s
  input_series:
  - series: airvane_sink_failing_seconds{sink="kafka"}
    values: 295+5x1 stale 295+5x1 stale
  - series: airvane_threshold{threshold="flapping_window"}
    values: 20x9
  - series: airvane_threshold{threshold="sink_failing_for"}
    values: 300x9
  promql_expr_test:
  - expr: ALERTS{alertname="AirvaneSinkFailing", alertstate="firing"}
    eval_time: 5s
    exp_samples:
    - labels: ALERTS{alertname="AirvaneSinkFailing",alertstate="firing",sink="kafka",severity="warning"}
      value: 1
  - expr: ALERTS{alertname="AirvaneSinkFailing", alertstate="firing"}
    eval_time: 10s
    exp_samples: []
  - expr: ALERTS{alertname="AirvaneSinkFailing", alertstate="firing"}
    eval_time: 20s
    exp_samples:
    - labels: ALERTS{alertname="AirvaneSinkFailing",alertstate="firing",sink="kafka",severity="warning"}
      value: 1
  - expr: ALERTS{alertname="AirvaneSinkFailing", alertstate="firing"}
    eval_time: 25s
    exp_samples:
    - labels: ALERTS{alertname="AirvaneSinkFailing",alertstate="firing",sink="kafka",severity="warning"}
      value: 1
  - expr: ALERTS{alertname="AirvaneSinkFailing", alertstate="firing"}
    eval_time: 40s
    exp_samples:
    - labels: ALERTS{alertname="AirvaneSinkFailing",alertstate="firing",sink="kafka",severity="warning"}
      value: 1
  - expr: ALERTS{alertname="AirvaneSinkFailing", alertstate="firing"}
    eval_time: 45s
    exp_samples: []
  alert_rule_test:
  - eval_time: 40s
    alertname: AirvaneSinkFailing
    exp_alerts:
    - exp_labels:
        sink: kafka
        severity: warning
      exp_annotations:
        summary: Events are not being delivered
        description: It has cleared, but it is flapping. Unless it comes back, it stays open until 1970-01-01 00:00 UTC.
        ended: The destination takes events again.
        dashboard_url: http://localhost:9103/d/airvane-airvane
        runbook_url: http://localhost:9103/runbooks/AirvaneSinkFailing
        silence_url: http://localhost:9103/incidents/latest?alertname=AirvaneSinkFailing&sink=kafka
- name: AirvaneSettingsRefused fires five minutes after a refused reload
  interval: 5s
  input_series:
  - series: airvane_settings_current
    values: 0+0x60
  - series: airvane_threshold{threshold="flapping_window"}
    values: 3600x60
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
        ended: The file has been read again.
        dashboard_url: http://localhost:9103/d/airvane-airvane
        runbook_url: http://localhost:9103/runbooks/AirvaneSettingsRefused
        silence_url: http://localhost:9103/incidents/latest?alertname=AirvaneSettingsRefused&refused=settings
- name: AirvaneSettingsRefused fires for a lookup file that cannot be read
  interval: 5s
  input_series:
  - series: airvane_events_lookup_current
    values: 0+0x60
  - series: airvane_threshold{threshold="flapping_window"}
    values: 3600x60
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
  - series: airvane_threshold{threshold="flapping_window"}
    values: 3600x13
  promql_expr_test:
  - expr: count_over_time(ALERTS{alertname="AirvaneSettingsRefused", alertstate="firing"}[1d])
    eval_time: 65s
    exp_samples: []
- name: AirvaneSettingsRefused resolves when the file is read again
  interval: 5s
  input_series:
  - series: airvane_settings_current
    values: 0+0x60 stale
  - series: airvane_threshold{threshold="flapping_window"}
    values: 3600x61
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
  - series: airvane_threshold{threshold="flapping_window"}
    values: 3600x60 stale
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
  - series: alertmanager_notification_requests_failed_total{integration="slack", run_by="airvane"}
    values: 0+1x38
  - series: airvane_threshold{threshold="flapping_window"}
    values: 3600x37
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
        ended: No attempt has failed for two minutes.
        dashboard_url: http://localhost:9103/d/airvane-airvane
        runbook_url: http://localhost:9103/runbooks/AirvaneNotificationsFailing
        silence_url: http://localhost:9103/incidents/latest?alertname=AirvaneNotificationsFailing&integration=slack
- name: AirvaneNotificationsFailing stays quiet for a failure that the next attempt makes good
  interval: 5s
  input_series:
  - series: alertmanager_notification_requests_failed_total{integration="slack", run_by="airvane"}
    values: 0 1x40
  - series: airvane_threshold{threshold="flapping_window"}
    values: 3600x40
  promql_expr_test:
  - expr: count_over_time(ALERTS{alertname="AirvaneNotificationsFailing", alertstate="firing"}[1d])
    eval_time: 200s
    exp_samples: []
- name: AirvaneNotificationsFailing fires for one of Airvane's receivers in a shared Alertmanager
  interval: 5s
  input_series:
  - series: alertmanager_notification_requests_failed_total{integration="slack", receiver_name="airvane:slack"}
    values: 0+1x38
  - series: airvane_threshold{threshold="flapping_window"}
    values: 3600x37
  promql_expr_test:
  - expr: ALERTS{alertname="AirvaneNotificationsFailing", alertstate="firing"}
    eval_time: 185s
    exp_samples:
    - labels: ALERTS{alertname="AirvaneNotificationsFailing",alertstate="firing",integration="slack",severity="warning"}
      value: 1
- name: AirvaneNotificationsFailing stays quiet for the receivers of other teams, and for those that may be theirs
  interval: 5s
  input_series:
  - series: alertmanager_notification_requests_failed_total{integration="slack", receiver_name="payments"}
    values: 0+1x40
  - series: alertmanager_notification_requests_failed_total{integration="slack"}
    values: 0+1x40
  - series: airvane_threshold{threshold="flapping_window"}
    values: 3600x40
  promql_expr_test:
  - expr: count_over_time(ALERTS{alertname="AirvaneNotificationsFailing", alertstate="firing"}[1d])
    eval_time: 200s
    exp_samples: []
- name: AirvaneNotificationsFailing resolves when they stop failing
  interval: 5s
  input_series:
  - series: alertmanager_notification_requests_failed_total{integration="slack", run_by="airvane"}
    values: 0+1x20 20x30
  - series: airvane_threshold{threshold="flapping_window"}
    values: 3600x46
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
  - series: airvane_threshold{threshold="flapping_window"}
    values: 3600 stale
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
        silence_url: http://localhost:9103/incidents/latest?alertname=AirvaneWatchdog
- name: AirvaneWatchdog stays quiet while nothing is scraped any more
  interval: 5s
  input_series:
  - series: up{job="airvane"}
    values: 1 stale
  - series: airvane_threshold{threshold="flapping_window"}
    values: 3600x4
  promql_expr_test:
  - expr: count_over_time(ALERTS{alertname="AirvaneWatchdog", alertstate="firing"}[1d])
    eval_time: 20s
    exp_samples: []
- name: AirvaneWatchdog resolves while Prometheus stores nothing
  interval: 5s
  input_series:
  - series: up{job="airvane"}
    values: 1x3
  - series: airvane_threshold{threshold="flapping_window"}
    values: 3600x180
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
