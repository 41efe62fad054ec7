# Generated from alert_rules/source/disk.yml by `python -m alert_rules.generate`.
rule_files:
- ../disk.yml
evaluation_interval: 5s
group_eval_order:
- airvane-disk
tests:
- name: AirvaneDiskFilling fires with under a tenth free
  interval: 5s
  input_series:
  - series: airvane_disk_size_bytes
    values: 20000000000x1
  - series: airvane_disk_free_bytes
    values: 2100000000 1073741824
  - series: airvane_threshold{threshold="flapping_window"}
    values: 3600x1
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
        ended: The disk has room again.
        dashboard_url: http://localhost:9103/d/airvane-airvane
        runbook_url: http://localhost:9103/runbooks/AirvaneDiskFilling
        silence_url: http://localhost:9103/incidents/latest?alertname=AirvaneDiskFilling
- name: AirvaneDiskFilling fires earlier for a disk that will be full within a day
  interval: 5s
  input_series:
  - series: airvane_disk_size_bytes
    values: 20000000000x2170
  - series: airvane_disk_free_bytes
    values: 5900000000-500000x2170
  - series: airvane_threshold{threshold="flapping_window"}
    values: 3600x2160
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
  - series: airvane_threshold{threshold="flapping_window"}
    values: 3600x1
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
  - series: airvane_threshold{threshold="flapping_window"}
    values: 3600x2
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
  - series: airvane_threshold{threshold="flapping_window"}
    values: 3600x2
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
  - series: airvane_threshold{threshold="flapping_window"}
    values: 3600x1 stale
  promql_expr_test:
  - expr: ALERTS{alertname="AirvaneDiskFilling", alertstate="firing"}
    eval_time: 10s
    exp_samples:
    - labels: ALERTS{alertname="AirvaneDiskFilling",alertstate="firing",severity="warning"}
      value: 1
  - expr: ALERTS{alertname="AirvaneDiskFilling", alertstate="firing"}
    eval_time: 370s
    exp_samples:
    - labels: ALERTS{alertname="AirvaneDiskFilling",alertstate="firing",severity="warning"}
      value: 1
- name: AirvaneDiskFilling resolves at once, but stays open for `flapping_window` after it has come back
  interval: 5s
  input_series:
  - series: airvane_disk_size_bytes
    values: 20000000000x1 stale 20000000000x1 stale
  - series: airvane_disk_free_bytes
    values: 2100000000 1073741824 stale 2100000000 1073741824 stale
  - series: airvane_threshold{threshold="flapping_window"}
    values: 20x9
  promql_expr_test:
  - expr: ALERTS{alertname="AirvaneDiskFilling", alertstate="firing"}
    eval_time: 5s
    exp_samples:
    - labels: ALERTS{alertname="AirvaneDiskFilling",alertstate="firing",severity="warning"}
      value: 1
  - expr: ALERTS{alertname="AirvaneDiskFilling", alertstate="firing"}
    eval_time: 10s
    exp_samples: []
  - expr: ALERTS{alertname="AirvaneDiskFilling", alertstate="firing"}
    eval_time: 20s
    exp_samples:
    - labels: ALERTS{alertname="AirvaneDiskFilling",alertstate="firing",severity="warning"}
      value: 1
  - expr: ALERTS{alertname="AirvaneDiskFilling", alertstate="firing"}
    eval_time: 25s
    exp_samples:
    - labels: ALERTS{alertname="AirvaneDiskFilling",alertstate="firing",severity="warning"}
      value: 1
  - expr: ALERTS{alertname="AirvaneDiskFilling", alertstate="firing"}
    eval_time: 40s
    exp_samples:
    - labels: ALERTS{alertname="AirvaneDiskFilling",alertstate="firing",severity="warning"}
      value: 1
  - expr: ALERTS{alertname="AirvaneDiskFilling", alertstate="firing"}
    eval_time: 45s
    exp_samples: []
  alert_rule_test:
  - eval_time: 40s
    alertname: AirvaneDiskFilling
    exp_alerts:
    - exp_labels:
        severity: warning
      exp_annotations:
        summary: Airvane's disk is filling up
        description: It has cleared, but it is flapping. Unless it comes back, it stays open until 1970-01-01 00:00 UTC.
        ended: The disk has room again.
        dashboard_url: http://localhost:9103/d/airvane-airvane
        runbook_url: http://localhost:9103/runbooks/AirvaneDiskFilling
        silence_url: http://localhost:9103/incidents/latest?alertname=AirvaneDiskFilling
