# Generated from exporter/airvane/detectors/alerts.py by `python -m alert_rules.generate`.
rule_files:
- ../dags.yml
evaluation_interval: 5s
group_eval_order:
- airvane-dags
- airvane-surges
tests:
- name: AirflowDagFailed fires and ends
  interval: 5s
  input_series:
  - series: airflow_incident{alertname="AirflowDagFailed",deployment="prod",dag_id="orders",severity="critical",summary="any",ended="any",recovered="any",runbook="any",job="any",task_id="any",run_id="any",try_number="any",error="any",excerpt="any",data_interval="any",run_url="any",log_url="any",description="any"}
    values: _ 1x1 stale
  - series: airvane_threshold{threshold="surge_dags"}
    values: 1x3
  promql_expr_test:
  - expr: ALERTS
    eval_time: 0s
    exp_samples: []
  - expr: ALERTS
    eval_time: 5s
    exp_samples:
    - labels: ALERTS{alertname="AirflowDagFailed",deployment="prod",dag_id="orders",severity="critical",alertstate="firing"}
      value: 1
  - expr: ALERTS
    eval_time: 10s
    exp_samples:
    - labels: ALERTS{alertname="AirflowDagFailed",deployment="prod",dag_id="orders",severity="critical",alertstate="firing"}
      value: 1
  - expr: ALERTS
    eval_time: 15s
    exp_samples: []
- name: AirflowDagFailed fires and ends in a surge
  interval: 5s
  input_series:
  - series: airflow_incident{alertname="AirflowDagFailed",deployment="prod",dag_id="orders",severity="critical",surge="7",summary="any",ended="any",recovered="any",runbook="any",job="any",task_id="any",run_id="any",try_number="any",error="any",excerpt="any",data_interval="any",run_url="any",log_url="any",description="any"}
    values: _ 1x1 stale
  - series: airvane_threshold{threshold="surge_dags"}
    values: 1x3
  promql_expr_test:
  - expr: ALERTS
    eval_time: 0s
    exp_samples: []
  - expr: ALERTS
    eval_time: 5s
    exp_samples:
    - labels: ALERTS{alertname="AirflowDagFailed",deployment="prod",dag_id="orders",severity="critical",surge="7",alertstate="firing"}
      value: 1
  - expr: ALERTS
    eval_time: 10s
    exp_samples:
    - labels: ALERTS{alertname="AirflowDagFailed",deployment="prod",dag_id="orders",severity="critical",surge="7",alertstate="firing"}
      value: 1
  - expr: ALERTS
    eval_time: 15s
    exp_samples: []
- name: AirflowDagFailed fires and ends as a ticket in a surge
  interval: 5s
  input_series:
  - series: airflow_incident{alertname="AirflowDagFailed",deployment="prod",dag_id="orders",severity="warning",surge="7",summary="any",ended="any",recovered="any",runbook="any",job="any",task_id="any",run_id="any",try_number="any",error="any",excerpt="any",data_interval="any",run_url="any",log_url="any",description="any"}
    values: _ 1x1 stale
  - series: airvane_threshold{threshold="surge_dags"}
    values: 1x3
  promql_expr_test:
  - expr: ALERTS
    eval_time: 0s
    exp_samples: []
  - expr: ALERTS
    eval_time: 5s
    exp_samples:
    - labels: ALERTS{alertname="AirflowDagFailed",deployment="prod",dag_id="orders",severity="warning",surge="7",alertstate="firing"}
      value: 1
  - expr: ALERTS
    eval_time: 10s
    exp_samples:
    - labels: ALERTS{alertname="AirflowDagFailed",deployment="prod",dag_id="orders",severity="warning",surge="7",alertstate="firing"}
      value: 1
  - expr: ALERTS
    eval_time: 15s
    exp_samples: []
- name: AirflowFailureSurge fires and ends
  interval: 5s
  input_series:
  - series: airflow_incident{alertname="AirflowFailureSurge",deployment="prod",dag_id="orders",severity="critical",summary="any",ended="any",recovered="any",runbook="any",job="any",description="any"}
    values: _ 1x1 stale
  - series: airvane_threshold{threshold="surge_dags"}
    values: 1x3
  promql_expr_test:
  - expr: ALERTS
    eval_time: 0s
    exp_samples: []
  - expr: ALERTS
    eval_time: 5s
    exp_samples:
    - labels: ALERTS{alertname="AirflowFailureSurge",deployment="prod",dag_id="orders",severity="critical",alertstate="firing"}
      value: 1
  - expr: ALERTS
    eval_time: 10s
    exp_samples:
    - labels: ALERTS{alertname="AirflowFailureSurge",deployment="prod",dag_id="orders",severity="critical",alertstate="firing"}
      value: 1
  - expr: ALERTS
    eval_time: 15s
    exp_samples: []
- name: AirflowBackfillFailed fires and ends
  interval: 5s
  input_series:
  - series: airflow_incident{alertname="AirflowBackfillFailed",deployment="prod",dag_id="orders",severity="critical",summary="any",ended="any",recovered="any",runbook="any",job="any",description="any"}
    values: _ 1x1 stale
  - series: airvane_threshold{threshold="surge_dags"}
    values: 1x3
  promql_expr_test:
  - expr: ALERTS
    eval_time: 0s
    exp_samples: []
  - expr: ALERTS
    eval_time: 5s
    exp_samples:
    - labels: ALERTS{alertname="AirflowBackfillFailed",deployment="prod",dag_id="orders",severity="critical",alertstate="firing"}
      value: 1
  - expr: ALERTS
    eval_time: 10s
    exp_samples:
    - labels: ALERTS{alertname="AirflowBackfillFailed",deployment="prod",dag_id="orders",severity="critical",alertstate="firing"}
      value: 1
  - expr: ALERTS
    eval_time: 15s
    exp_samples: []
- name: AirflowBackfillFailed fires and ends in a surge
  interval: 5s
  input_series:
  - series: airflow_incident{alertname="AirflowBackfillFailed",deployment="prod",dag_id="orders",severity="critical",surge="7",summary="any",ended="any",recovered="any",runbook="any",job="any",description="any"}
    values: _ 1x1 stale
  - series: airvane_threshold{threshold="surge_dags"}
    values: 1x3
  promql_expr_test:
  - expr: ALERTS
    eval_time: 0s
    exp_samples: []
  - expr: ALERTS
    eval_time: 5s
    exp_samples:
    - labels: ALERTS{alertname="AirflowBackfillFailed",deployment="prod",dag_id="orders",severity="critical",surge="7",alertstate="firing"}
      value: 1
  - expr: ALERTS
    eval_time: 10s
    exp_samples:
    - labels: ALERTS{alertname="AirflowBackfillFailed",deployment="prod",dag_id="orders",severity="critical",surge="7",alertstate="firing"}
      value: 1
  - expr: ALERTS
    eval_time: 15s
    exp_samples: []
- name: AirflowBackfillFailed fires and ends as a ticket in a surge
  interval: 5s
  input_series:
  - series: airflow_incident{alertname="AirflowBackfillFailed",deployment="prod",dag_id="orders",severity="warning",surge="7",summary="any",ended="any",recovered="any",runbook="any",job="any",description="any"}
    values: _ 1x1 stale
  - series: airvane_threshold{threshold="surge_dags"}
    values: 1x3
  promql_expr_test:
  - expr: ALERTS
    eval_time: 0s
    exp_samples: []
  - expr: ALERTS
    eval_time: 5s
    exp_samples:
    - labels: ALERTS{alertname="AirflowBackfillFailed",deployment="prod",dag_id="orders",severity="warning",surge="7",alertstate="firing"}
      value: 1
  - expr: ALERTS
    eval_time: 10s
    exp_samples:
    - labels: ALERTS{alertname="AirflowBackfillFailed",deployment="prod",dag_id="orders",severity="warning",surge="7",alertstate="firing"}
      value: 1
  - expr: ALERTS
    eval_time: 15s
    exp_samples: []
- name: AirflowTaskFailed fires and ends
  interval: 5s
  input_series:
  - series: airflow_incident{alertname="AirflowTaskFailed",deployment="prod",dag_id="orders",severity="critical",summary="any",ended="any",recovered="any",runbook="any",job="any",task_id="any",run_id="any",try_number="any",error="any",excerpt="any",data_interval="any",run_url="any",log_url="any",description="any"}
    values: _ 1x1 stale
  - series: airvane_threshold{threshold="surge_dags"}
    values: 1x3
  promql_expr_test:
  - expr: ALERTS
    eval_time: 0s
    exp_samples: []
  - expr: ALERTS
    eval_time: 5s
    exp_samples:
    - labels: ALERTS{alertname="AirflowTaskFailed",deployment="prod",dag_id="orders",severity="critical",alertstate="firing"}
      value: 1
  - expr: ALERTS
    eval_time: 10s
    exp_samples:
    - labels: ALERTS{alertname="AirflowTaskFailed",deployment="prod",dag_id="orders",severity="critical",alertstate="firing"}
      value: 1
  - expr: ALERTS
    eval_time: 15s
    exp_samples: []
- name: AirflowTaskFailed fires and ends in a surge
  interval: 5s
  input_series:
  - series: airflow_incident{alertname="AirflowTaskFailed",deployment="prod",dag_id="orders",severity="critical",surge="7",summary="any",ended="any",recovered="any",runbook="any",job="any",task_id="any",run_id="any",try_number="any",error="any",excerpt="any",data_interval="any",run_url="any",log_url="any",description="any"}
    values: _ 1x1 stale
  - series: airvane_threshold{threshold="surge_dags"}
    values: 1x3
  promql_expr_test:
  - expr: ALERTS
    eval_time: 0s
    exp_samples: []
  - expr: ALERTS
    eval_time: 5s
    exp_samples:
    - labels: ALERTS{alertname="AirflowTaskFailed",deployment="prod",dag_id="orders",severity="critical",surge="7",alertstate="firing"}
      value: 1
  - expr: ALERTS
    eval_time: 10s
    exp_samples:
    - labels: ALERTS{alertname="AirflowTaskFailed",deployment="prod",dag_id="orders",severity="critical",surge="7",alertstate="firing"}
      value: 1
  - expr: ALERTS
    eval_time: 15s
    exp_samples: []
- name: AirflowTaskFailed fires and ends as a ticket in a surge
  interval: 5s
  input_series:
  - series: airflow_incident{alertname="AirflowTaskFailed",deployment="prod",dag_id="orders",severity="warning",surge="7",summary="any",ended="any",recovered="any",runbook="any",job="any",task_id="any",run_id="any",try_number="any",error="any",excerpt="any",data_interval="any",run_url="any",log_url="any",description="any"}
    values: _ 1x1 stale
  - series: airvane_threshold{threshold="surge_dags"}
    values: 1x3
  promql_expr_test:
  - expr: ALERTS
    eval_time: 0s
    exp_samples: []
  - expr: ALERTS
    eval_time: 5s
    exp_samples:
    - labels: ALERTS{alertname="AirflowTaskFailed",deployment="prod",dag_id="orders",severity="warning",surge="7",alertstate="firing"}
      value: 1
  - expr: ALERTS
    eval_time: 10s
    exp_samples:
    - labels: ALERTS{alertname="AirflowTaskFailed",deployment="prod",dag_id="orders",severity="warning",surge="7",alertstate="firing"}
      value: 1
  - expr: ALERTS
    eval_time: 15s
    exp_samples: []
- name: AirflowTasksKilled fires and ends
  interval: 5s
  input_series:
  - series: airflow_incident{alertname="AirflowTasksKilled",deployment="prod",dag_id="orders",severity="critical",summary="any",ended="any",recovered="any",runbook="any",job="any",task_id="any",run_id="any",try_number="any",error="any",excerpt="any",data_interval="any",run_url="any",log_url="any",description="any"}
    values: _ 1x1 stale
  - series: airvane_threshold{threshold="surge_dags"}
    values: 1x3
  promql_expr_test:
  - expr: ALERTS
    eval_time: 0s
    exp_samples: []
  - expr: ALERTS
    eval_time: 5s
    exp_samples:
    - labels: ALERTS{alertname="AirflowTasksKilled",deployment="prod",dag_id="orders",severity="critical",alertstate="firing"}
      value: 1
  - expr: ALERTS
    eval_time: 10s
    exp_samples:
    - labels: ALERTS{alertname="AirflowTasksKilled",deployment="prod",dag_id="orders",severity="critical",alertstate="firing"}
      value: 1
  - expr: ALERTS
    eval_time: 15s
    exp_samples: []
- name: AirflowTasksKilled fires and ends in a surge
  interval: 5s
  input_series:
  - series: airflow_incident{alertname="AirflowTasksKilled",deployment="prod",dag_id="orders",severity="critical",surge="7",summary="any",ended="any",recovered="any",runbook="any",job="any",task_id="any",run_id="any",try_number="any",error="any",excerpt="any",data_interval="any",run_url="any",log_url="any",description="any"}
    values: _ 1x1 stale
  - series: airvane_threshold{threshold="surge_dags"}
    values: 1x3
  promql_expr_test:
  - expr: ALERTS
    eval_time: 0s
    exp_samples: []
  - expr: ALERTS
    eval_time: 5s
    exp_samples:
    - labels: ALERTS{alertname="AirflowTasksKilled",deployment="prod",dag_id="orders",severity="critical",surge="7",alertstate="firing"}
      value: 1
  - expr: ALERTS
    eval_time: 10s
    exp_samples:
    - labels: ALERTS{alertname="AirflowTasksKilled",deployment="prod",dag_id="orders",severity="critical",surge="7",alertstate="firing"}
      value: 1
  - expr: ALERTS
    eval_time: 15s
    exp_samples: []
- name: AirflowTasksKilled fires and ends as a ticket in a surge
  interval: 5s
  input_series:
  - series: airflow_incident{alertname="AirflowTasksKilled",deployment="prod",dag_id="orders",severity="warning",surge="7",summary="any",ended="any",recovered="any",runbook="any",job="any",task_id="any",run_id="any",try_number="any",error="any",excerpt="any",data_interval="any",run_url="any",log_url="any",description="any"}
    values: _ 1x1 stale
  - series: airvane_threshold{threshold="surge_dags"}
    values: 1x3
  promql_expr_test:
  - expr: ALERTS
    eval_time: 0s
    exp_samples: []
  - expr: ALERTS
    eval_time: 5s
    exp_samples:
    - labels: ALERTS{alertname="AirflowTasksKilled",deployment="prod",dag_id="orders",severity="warning",surge="7",alertstate="firing"}
      value: 1
  - expr: ALERTS
    eval_time: 10s
    exp_samples:
    - labels: ALERTS{alertname="AirflowTasksKilled",deployment="prod",dag_id="orders",severity="warning",surge="7",alertstate="firing"}
      value: 1
  - expr: ALERTS
    eval_time: 15s
    exp_samples: []
- name: AirflowDataCheckFailed fires and ends
  interval: 5s
  input_series:
  - series: airflow_incident{alertname="AirflowDataCheckFailed",deployment="prod",dag_id="orders",severity="critical",summary="any",ended="any",recovered="any",runbook="any",job="any",task_id="any",run_id="any",try_number="any",error="any",excerpt="any",data_interval="any",run_url="any",log_url="any",description="any"}
    values: _ 1x1 stale
  - series: airvane_threshold{threshold="surge_dags"}
    values: 1x3
  promql_expr_test:
  - expr: ALERTS
    eval_time: 0s
    exp_samples: []
  - expr: ALERTS
    eval_time: 5s
    exp_samples:
    - labels: ALERTS{alertname="AirflowDataCheckFailed",deployment="prod",dag_id="orders",severity="critical",alertstate="firing"}
      value: 1
  - expr: ALERTS
    eval_time: 10s
    exp_samples:
    - labels: ALERTS{alertname="AirflowDataCheckFailed",deployment="prod",dag_id="orders",severity="critical",alertstate="firing"}
      value: 1
  - expr: ALERTS
    eval_time: 15s
    exp_samples: []
- name: AirflowDataCheckFailed fires and ends in a surge
  interval: 5s
  input_series:
  - series: airflow_incident{alertname="AirflowDataCheckFailed",deployment="prod",dag_id="orders",severity="critical",surge="7",summary="any",ended="any",recovered="any",runbook="any",job="any",task_id="any",run_id="any",try_number="any",error="any",excerpt="any",data_interval="any",run_url="any",log_url="any",description="any"}
    values: _ 1x1 stale
  - series: airvane_threshold{threshold="surge_dags"}
    values: 1x3
  promql_expr_test:
  - expr: ALERTS
    eval_time: 0s
    exp_samples: []
  - expr: ALERTS
    eval_time: 5s
    exp_samples:
    - labels: ALERTS{alertname="AirflowDataCheckFailed",deployment="prod",dag_id="orders",severity="critical",surge="7",alertstate="firing"}
      value: 1
  - expr: ALERTS
    eval_time: 10s
    exp_samples:
    - labels: ALERTS{alertname="AirflowDataCheckFailed",deployment="prod",dag_id="orders",severity="critical",surge="7",alertstate="firing"}
      value: 1
  - expr: ALERTS
    eval_time: 15s
    exp_samples: []
- name: AirflowDataCheckFailed fires and ends as a ticket in a surge
  interval: 5s
  input_series:
  - series: airflow_incident{alertname="AirflowDataCheckFailed",deployment="prod",dag_id="orders",severity="warning",surge="7",summary="any",ended="any",recovered="any",runbook="any",job="any",task_id="any",run_id="any",try_number="any",error="any",excerpt="any",data_interval="any",run_url="any",log_url="any",description="any"}
    values: _ 1x1 stale
  - series: airvane_threshold{threshold="surge_dags"}
    values: 1x3
  promql_expr_test:
  - expr: ALERTS
    eval_time: 0s
    exp_samples: []
  - expr: ALERTS
    eval_time: 5s
    exp_samples:
    - labels: ALERTS{alertname="AirflowDataCheckFailed",deployment="prod",dag_id="orders",severity="warning",surge="7",alertstate="firing"}
      value: 1
  - expr: ALERTS
    eval_time: 10s
    exp_samples:
    - labels: ALERTS{alertname="AirflowDataCheckFailed",deployment="prod",dag_id="orders",severity="warning",surge="7",alertstate="firing"}
      value: 1
  - expr: ALERTS
    eval_time: 15s
    exp_samples: []
- name: AirflowCallbacksFailing fires and ends
  interval: 5s
  input_series:
  - series: airflow_incident{alertname="AirflowCallbacksFailing",deployment="prod",dag_id="orders",severity="critical",summary="any",ended="any",recovered="any",runbook="any",job="any",description="any"}
    values: _ 1x1 stale
  - series: airvane_threshold{threshold="surge_dags"}
    values: 1x3
  promql_expr_test:
  - expr: ALERTS
    eval_time: 0s
    exp_samples: []
  - expr: ALERTS
    eval_time: 5s
    exp_samples:
    - labels: ALERTS{alertname="AirflowCallbacksFailing",deployment="prod",dag_id="orders",severity="critical",alertstate="firing"}
      value: 1
  - expr: ALERTS
    eval_time: 10s
    exp_samples:
    - labels: ALERTS{alertname="AirflowCallbacksFailing",deployment="prod",dag_id="orders",severity="critical",alertstate="firing"}
      value: 1
  - expr: ALERTS
    eval_time: 15s
    exp_samples: []
- name: AirflowCallbacksFailing fires and ends in a surge
  interval: 5s
  input_series:
  - series: airflow_incident{alertname="AirflowCallbacksFailing",deployment="prod",dag_id="orders",severity="critical",surge="7",summary="any",ended="any",recovered="any",runbook="any",job="any",description="any"}
    values: _ 1x1 stale
  - series: airvane_threshold{threshold="surge_dags"}
    values: 1x3
  promql_expr_test:
  - expr: ALERTS
    eval_time: 0s
    exp_samples: []
  - expr: ALERTS
    eval_time: 5s
    exp_samples:
    - labels: ALERTS{alertname="AirflowCallbacksFailing",deployment="prod",dag_id="orders",severity="critical",surge="7",alertstate="firing"}
      value: 1
  - expr: ALERTS
    eval_time: 10s
    exp_samples:
    - labels: ALERTS{alertname="AirflowCallbacksFailing",deployment="prod",dag_id="orders",severity="critical",surge="7",alertstate="firing"}
      value: 1
  - expr: ALERTS
    eval_time: 15s
    exp_samples: []
- name: AirflowCallbacksFailing fires and ends as a ticket in a surge
  interval: 5s
  input_series:
  - series: airflow_incident{alertname="AirflowCallbacksFailing",deployment="prod",dag_id="orders",severity="warning",surge="7",summary="any",ended="any",recovered="any",runbook="any",job="any",description="any"}
    values: _ 1x1 stale
  - series: airvane_threshold{threshold="surge_dags"}
    values: 1x3
  promql_expr_test:
  - expr: ALERTS
    eval_time: 0s
    exp_samples: []
  - expr: ALERTS
    eval_time: 5s
    exp_samples:
    - labels: ALERTS{alertname="AirflowCallbacksFailing",deployment="prod",dag_id="orders",severity="warning",surge="7",alertstate="firing"}
      value: 1
  - expr: ALERTS
    eval_time: 10s
    exp_samples:
    - labels: ALERTS{alertname="AirflowCallbacksFailing",deployment="prod",dag_id="orders",severity="warning",surge="7",alertstate="firing"}
      value: 1
  - expr: ALERTS
    eval_time: 15s
    exp_samples: []
- name: AirflowDagPaused fires and ends
  interval: 5s
  input_series:
  - series: airflow_incident{alertname="AirflowDagPaused",deployment="prod",dag_id="orders",severity="critical",summary="any",ended="any",recovered="any",runbook="any",job="any",description="any"}
    values: _ 1x1 stale
  - series: airvane_threshold{threshold="surge_dags"}
    values: 1x3
  promql_expr_test:
  - expr: ALERTS
    eval_time: 0s
    exp_samples: []
  - expr: ALERTS
    eval_time: 5s
    exp_samples:
    - labels: ALERTS{alertname="AirflowDagPaused",deployment="prod",dag_id="orders",severity="critical",alertstate="firing"}
      value: 1
  - expr: ALERTS
    eval_time: 10s
    exp_samples:
    - labels: ALERTS{alertname="AirflowDagPaused",deployment="prod",dag_id="orders",severity="critical",alertstate="firing"}
      value: 1
  - expr: ALERTS
    eval_time: 15s
    exp_samples: []
- name: AirflowDagPaused fires and ends in a surge
  interval: 5s
  input_series:
  - series: airflow_incident{alertname="AirflowDagPaused",deployment="prod",dag_id="orders",severity="critical",surge="7",summary="any",ended="any",recovered="any",runbook="any",job="any",description="any"}
    values: _ 1x1 stale
  - series: airvane_threshold{threshold="surge_dags"}
    values: 1x3
  promql_expr_test:
  - expr: ALERTS
    eval_time: 0s
    exp_samples: []
  - expr: ALERTS
    eval_time: 5s
    exp_samples:
    - labels: ALERTS{alertname="AirflowDagPaused",deployment="prod",dag_id="orders",severity="critical",surge="7",alertstate="firing"}
      value: 1
  - expr: ALERTS
    eval_time: 10s
    exp_samples:
    - labels: ALERTS{alertname="AirflowDagPaused",deployment="prod",dag_id="orders",severity="critical",surge="7",alertstate="firing"}
      value: 1
  - expr: ALERTS
    eval_time: 15s
    exp_samples: []
- name: AirflowDagPaused fires and ends as a ticket in a surge
  interval: 5s
  input_series:
  - series: airflow_incident{alertname="AirflowDagPaused",deployment="prod",dag_id="orders",severity="warning",surge="7",summary="any",ended="any",recovered="any",runbook="any",job="any",description="any"}
    values: _ 1x1 stale
  - series: airvane_threshold{threshold="surge_dags"}
    values: 1x3
  promql_expr_test:
  - expr: ALERTS
    eval_time: 0s
    exp_samples: []
  - expr: ALERTS
    eval_time: 5s
    exp_samples:
    - labels: ALERTS{alertname="AirflowDagPaused",deployment="prod",dag_id="orders",severity="warning",surge="7",alertstate="firing"}
      value: 1
  - expr: ALERTS
    eval_time: 10s
    exp_samples:
    - labels: ALERTS{alertname="AirflowDagPaused",deployment="prod",dag_id="orders",severity="warning",surge="7",alertstate="firing"}
      value: 1
  - expr: ALERTS
    eval_time: 15s
    exp_samples: []
- name: AirflowDagRemoved fires and ends
  interval: 5s
  input_series:
  - series: airflow_incident{alertname="AirflowDagRemoved",deployment="prod",dag_id="orders",severity="critical",summary="any",ended="any",recovered="any",runbook="any",job="any",description="any"}
    values: _ 1x1 stale
  - series: airvane_threshold{threshold="surge_dags"}
    values: 1x3
  promql_expr_test:
  - expr: ALERTS
    eval_time: 0s
    exp_samples: []
  - expr: ALERTS
    eval_time: 5s
    exp_samples:
    - labels: ALERTS{alertname="AirflowDagRemoved",deployment="prod",dag_id="orders",severity="critical",alertstate="firing"}
      value: 1
  - expr: ALERTS
    eval_time: 10s
    exp_samples:
    - labels: ALERTS{alertname="AirflowDagRemoved",deployment="prod",dag_id="orders",severity="critical",alertstate="firing"}
      value: 1
  - expr: ALERTS
    eval_time: 15s
    exp_samples: []
- name: AirflowDagRemoved fires and ends in a surge
  interval: 5s
  input_series:
  - series: airflow_incident{alertname="AirflowDagRemoved",deployment="prod",dag_id="orders",severity="critical",surge="7",summary="any",ended="any",recovered="any",runbook="any",job="any",description="any"}
    values: _ 1x1 stale
  - series: airvane_threshold{threshold="surge_dags"}
    values: 1x3
  promql_expr_test:
  - expr: ALERTS
    eval_time: 0s
    exp_samples: []
  - expr: ALERTS
    eval_time: 5s
    exp_samples:
    - labels: ALERTS{alertname="AirflowDagRemoved",deployment="prod",dag_id="orders",severity="critical",surge="7",alertstate="firing"}
      value: 1
  - expr: ALERTS
    eval_time: 10s
    exp_samples:
    - labels: ALERTS{alertname="AirflowDagRemoved",deployment="prod",dag_id="orders",severity="critical",surge="7",alertstate="firing"}
      value: 1
  - expr: ALERTS
    eval_time: 15s
    exp_samples: []
- name: AirflowDagRemoved fires and ends as a ticket in a surge
  interval: 5s
  input_series:
  - series: airflow_incident{alertname="AirflowDagRemoved",deployment="prod",dag_id="orders",severity="warning",surge="7",summary="any",ended="any",recovered="any",runbook="any",job="any",description="any"}
    values: _ 1x1 stale
  - series: airvane_threshold{threshold="surge_dags"}
    values: 1x3
  promql_expr_test:
  - expr: ALERTS
    eval_time: 0s
    exp_samples: []
  - expr: ALERTS
    eval_time: 5s
    exp_samples:
    - labels: ALERTS{alertname="AirflowDagRemoved",deployment="prod",dag_id="orders",severity="warning",surge="7",alertstate="firing"}
      value: 1
  - expr: ALERTS
    eval_time: 10s
    exp_samples:
    - labels: ALERTS{alertname="AirflowDagRemoved",deployment="prod",dag_id="orders",severity="warning",surge="7",alertstate="firing"}
      value: 1
  - expr: ALERTS
    eval_time: 15s
    exp_samples: []
- name: AirflowDagRunMissing fires and ends
  interval: 5s
  input_series:
  - series: airflow_incident{alertname="AirflowDagRunMissing",deployment="prod",dag_id="orders",severity="critical",summary="any",ended="any",recovered="any",runbook="any",job="any",description="any"}
    values: _ 1x1 stale
  - series: airvane_threshold{threshold="surge_dags"}
    values: 1x3
  promql_expr_test:
  - expr: ALERTS
    eval_time: 0s
    exp_samples: []
  - expr: ALERTS
    eval_time: 5s
    exp_samples:
    - labels: ALERTS{alertname="AirflowDagRunMissing",deployment="prod",dag_id="orders",severity="critical",alertstate="firing"}
      value: 1
  - expr: ALERTS
    eval_time: 10s
    exp_samples:
    - labels: ALERTS{alertname="AirflowDagRunMissing",deployment="prod",dag_id="orders",severity="critical",alertstate="firing"}
      value: 1
  - expr: ALERTS
    eval_time: 15s
    exp_samples: []
- name: AirflowDagRunMissing fires and ends in a surge
  interval: 5s
  input_series:
  - series: airflow_incident{alertname="AirflowDagRunMissing",deployment="prod",dag_id="orders",severity="critical",surge="7",summary="any",ended="any",recovered="any",runbook="any",job="any",description="any"}
    values: _ 1x1 stale
  - series: airvane_threshold{threshold="surge_dags"}
    values: 1x3
  promql_expr_test:
  - expr: ALERTS
    eval_time: 0s
    exp_samples: []
  - expr: ALERTS
    eval_time: 5s
    exp_samples:
    - labels: ALERTS{alertname="AirflowDagRunMissing",deployment="prod",dag_id="orders",severity="critical",surge="7",alertstate="firing"}
      value: 1
  - expr: ALERTS
    eval_time: 10s
    exp_samples:
    - labels: ALERTS{alertname="AirflowDagRunMissing",deployment="prod",dag_id="orders",severity="critical",surge="7",alertstate="firing"}
      value: 1
  - expr: ALERTS
    eval_time: 15s
    exp_samples: []
- name: AirflowDagRunMissing fires and ends as a ticket in a surge
  interval: 5s
  input_series:
  - series: airflow_incident{alertname="AirflowDagRunMissing",deployment="prod",dag_id="orders",severity="warning",surge="7",summary="any",ended="any",recovered="any",runbook="any",job="any",description="any"}
    values: _ 1x1 stale
  - series: airvane_threshold{threshold="surge_dags"}
    values: 1x3
  promql_expr_test:
  - expr: ALERTS
    eval_time: 0s
    exp_samples: []
  - expr: ALERTS
    eval_time: 5s
    exp_samples:
    - labels: ALERTS{alertname="AirflowDagRunMissing",deployment="prod",dag_id="orders",severity="warning",surge="7",alertstate="firing"}
      value: 1
  - expr: ALERTS
    eval_time: 10s
    exp_samples:
    - labels: ALERTS{alertname="AirflowDagRunMissing",deployment="prod",dag_id="orders",severity="warning",surge="7",alertstate="firing"}
      value: 1
  - expr: ALERTS
    eval_time: 15s
    exp_samples: []
- name: AirflowDagStale fires and ends
  interval: 5s
  input_series:
  - series: airflow_incident{alertname="AirflowDagStale",deployment="prod",dag_id="orders",severity="critical",summary="any",ended="any",recovered="any",runbook="any",job="any",description="any"}
    values: _ 1x1 stale
  - series: airvane_threshold{threshold="surge_dags"}
    values: 1x3
  promql_expr_test:
  - expr: ALERTS
    eval_time: 0s
    exp_samples: []
  - expr: ALERTS
    eval_time: 5s
    exp_samples:
    - labels: ALERTS{alertname="AirflowDagStale",deployment="prod",dag_id="orders",severity="critical",alertstate="firing"}
      value: 1
  - expr: ALERTS
    eval_time: 10s
    exp_samples:
    - labels: ALERTS{alertname="AirflowDagStale",deployment="prod",dag_id="orders",severity="critical",alertstate="firing"}
      value: 1
  - expr: ALERTS
    eval_time: 15s
    exp_samples: []
- name: AirflowDagStale fires and ends in a surge
  interval: 5s
  input_series:
  - series: airflow_incident{alertname="AirflowDagStale",deployment="prod",dag_id="orders",severity="critical",surge="7",summary="any",ended="any",recovered="any",runbook="any",job="any",description="any"}
    values: _ 1x1 stale
  - series: airvane_threshold{threshold="surge_dags"}
    values: 1x3
  promql_expr_test:
  - expr: ALERTS
    eval_time: 0s
    exp_samples: []
  - expr: ALERTS
    eval_time: 5s
    exp_samples:
    - labels: ALERTS{alertname="AirflowDagStale",deployment="prod",dag_id="orders",severity="critical",surge="7",alertstate="firing"}
      value: 1
  - expr: ALERTS
    eval_time: 10s
    exp_samples:
    - labels: ALERTS{alertname="AirflowDagStale",deployment="prod",dag_id="orders",severity="critical",surge="7",alertstate="firing"}
      value: 1
  - expr: ALERTS
    eval_time: 15s
    exp_samples: []
- name: AirflowDagStale fires and ends as a ticket in a surge
  interval: 5s
  input_series:
  - series: airflow_incident{alertname="AirflowDagStale",deployment="prod",dag_id="orders",severity="warning",surge="7",summary="any",ended="any",recovered="any",runbook="any",job="any",description="any"}
    values: _ 1x1 stale
  - series: airvane_threshold{threshold="surge_dags"}
    values: 1x3
  promql_expr_test:
  - expr: ALERTS
    eval_time: 0s
    exp_samples: []
  - expr: ALERTS
    eval_time: 5s
    exp_samples:
    - labels: ALERTS{alertname="AirflowDagStale",deployment="prod",dag_id="orders",severity="warning",surge="7",alertstate="firing"}
      value: 1
  - expr: ALERTS
    eval_time: 10s
    exp_samples:
    - labels: ALERTS{alertname="AirflowDagStale",deployment="prod",dag_id="orders",severity="warning",surge="7",alertstate="firing"}
      value: 1
  - expr: ALERTS
    eval_time: 15s
    exp_samples: []
- name: AirflowDagBlocked fires and ends
  interval: 5s
  input_series:
  - series: airflow_incident{alertname="AirflowDagBlocked",deployment="prod",dag_id="orders",severity="critical",summary="any",ended="any",recovered="any",runbook="any",job="any",description="any"}
    values: _ 1x1 stale
  - series: airvane_threshold{threshold="surge_dags"}
    values: 1x3
  promql_expr_test:
  - expr: ALERTS
    eval_time: 0s
    exp_samples: []
  - expr: ALERTS
    eval_time: 5s
    exp_samples:
    - labels: ALERTS{alertname="AirflowDagBlocked",deployment="prod",dag_id="orders",severity="critical",alertstate="firing"}
      value: 1
  - expr: ALERTS
    eval_time: 10s
    exp_samples:
    - labels: ALERTS{alertname="AirflowDagBlocked",deployment="prod",dag_id="orders",severity="critical",alertstate="firing"}
      value: 1
  - expr: ALERTS
    eval_time: 15s
    exp_samples: []
- name: AirflowDagBlocked fires and ends in a surge
  interval: 5s
  input_series:
  - series: airflow_incident{alertname="AirflowDagBlocked",deployment="prod",dag_id="orders",severity="critical",surge="7",summary="any",ended="any",recovered="any",runbook="any",job="any",description="any"}
    values: _ 1x1 stale
  - series: airvane_threshold{threshold="surge_dags"}
    values: 1x3
  promql_expr_test:
  - expr: ALERTS
    eval_time: 0s
    exp_samples: []
  - expr: ALERTS
    eval_time: 5s
    exp_samples:
    - labels: ALERTS{alertname="AirflowDagBlocked",deployment="prod",dag_id="orders",severity="critical",surge="7",alertstate="firing"}
      value: 1
  - expr: ALERTS
    eval_time: 10s
    exp_samples:
    - labels: ALERTS{alertname="AirflowDagBlocked",deployment="prod",dag_id="orders",severity="critical",surge="7",alertstate="firing"}
      value: 1
  - expr: ALERTS
    eval_time: 15s
    exp_samples: []
- name: AirflowDagBlocked fires and ends as a ticket in a surge
  interval: 5s
  input_series:
  - series: airflow_incident{alertname="AirflowDagBlocked",deployment="prod",dag_id="orders",severity="warning",surge="7",summary="any",ended="any",recovered="any",runbook="any",job="any",description="any"}
    values: _ 1x1 stale
  - series: airvane_threshold{threshold="surge_dags"}
    values: 1x3
  promql_expr_test:
  - expr: ALERTS
    eval_time: 0s
    exp_samples: []
  - expr: ALERTS
    eval_time: 5s
    exp_samples:
    - labels: ALERTS{alertname="AirflowDagBlocked",deployment="prod",dag_id="orders",severity="warning",surge="7",alertstate="firing"}
      value: 1
  - expr: ALERTS
    eval_time: 10s
    exp_samples:
    - labels: ALERTS{alertname="AirflowDagBlocked",deployment="prod",dag_id="orders",severity="warning",surge="7",alertstate="firing"}
      value: 1
  - expr: ALERTS
    eval_time: 15s
    exp_samples: []
- name: AirflowDeadlineAtRisk fires and ends
  interval: 5s
  input_series:
  - series: airflow_incident{alertname="AirflowDeadlineAtRisk",deployment="prod",dag_id="orders",severity="critical",summary="any",ended="any",recovered="any",runbook="any",job="any",description="any"}
    values: _ 1x1 stale
  - series: airvane_threshold{threshold="surge_dags"}
    values: 1x3
  promql_expr_test:
  - expr: ALERTS
    eval_time: 0s
    exp_samples: []
  - expr: ALERTS
    eval_time: 5s
    exp_samples:
    - labels: ALERTS{alertname="AirflowDeadlineAtRisk",deployment="prod",dag_id="orders",severity="critical",alertstate="firing"}
      value: 1
  - expr: ALERTS
    eval_time: 10s
    exp_samples:
    - labels: ALERTS{alertname="AirflowDeadlineAtRisk",deployment="prod",dag_id="orders",severity="critical",alertstate="firing"}
      value: 1
  - expr: ALERTS
    eval_time: 15s
    exp_samples: []
- name: AirflowDeadlineAtRisk fires and ends in a surge
  interval: 5s
  input_series:
  - series: airflow_incident{alertname="AirflowDeadlineAtRisk",deployment="prod",dag_id="orders",severity="critical",surge="7",summary="any",ended="any",recovered="any",runbook="any",job="any",description="any"}
    values: _ 1x1 stale
  - series: airvane_threshold{threshold="surge_dags"}
    values: 1x3
  promql_expr_test:
  - expr: ALERTS
    eval_time: 0s
    exp_samples: []
  - expr: ALERTS
    eval_time: 5s
    exp_samples:
    - labels: ALERTS{alertname="AirflowDeadlineAtRisk",deployment="prod",dag_id="orders",severity="critical",surge="7",alertstate="firing"}
      value: 1
  - expr: ALERTS
    eval_time: 10s
    exp_samples:
    - labels: ALERTS{alertname="AirflowDeadlineAtRisk",deployment="prod",dag_id="orders",severity="critical",surge="7",alertstate="firing"}
      value: 1
  - expr: ALERTS
    eval_time: 15s
    exp_samples: []
- name: AirflowDeadlineAtRisk fires and ends as a ticket in a surge
  interval: 5s
  input_series:
  - series: airflow_incident{alertname="AirflowDeadlineAtRisk",deployment="prod",dag_id="orders",severity="warning",surge="7",summary="any",ended="any",recovered="any",runbook="any",job="any",description="any"}
    values: _ 1x1 stale
  - series: airvane_threshold{threshold="surge_dags"}
    values: 1x3
  promql_expr_test:
  - expr: ALERTS
    eval_time: 0s
    exp_samples: []
  - expr: ALERTS
    eval_time: 5s
    exp_samples:
    - labels: ALERTS{alertname="AirflowDeadlineAtRisk",deployment="prod",dag_id="orders",severity="warning",surge="7",alertstate="firing"}
      value: 1
  - expr: ALERTS
    eval_time: 10s
    exp_samples:
    - labels: ALERTS{alertname="AirflowDeadlineAtRisk",deployment="prod",dag_id="orders",severity="warning",surge="7",alertstate="firing"}
      value: 1
  - expr: ALERTS
    eval_time: 15s
    exp_samples: []
- name: AirflowDeadlineMissed fires and ends
  interval: 5s
  input_series:
  - series: airflow_incident{alertname="AirflowDeadlineMissed",deployment="prod",dag_id="orders",severity="critical",summary="any",ended="any",recovered="any",runbook="any",job="any",task_id="any",run_id="any",run_url="any",description="any"}
    values: _ 1x1 stale
  - series: airvane_threshold{threshold="surge_dags"}
    values: 1x3
  promql_expr_test:
  - expr: ALERTS
    eval_time: 0s
    exp_samples: []
  - expr: ALERTS
    eval_time: 5s
    exp_samples:
    - labels: ALERTS{alertname="AirflowDeadlineMissed",deployment="prod",dag_id="orders",severity="critical",alertstate="firing"}
      value: 1
  - expr: ALERTS
    eval_time: 10s
    exp_samples:
    - labels: ALERTS{alertname="AirflowDeadlineMissed",deployment="prod",dag_id="orders",severity="critical",alertstate="firing"}
      value: 1
  - expr: ALERTS
    eval_time: 15s
    exp_samples: []
- name: AirflowDeadlineMissed fires and ends in a surge
  interval: 5s
  input_series:
  - series: airflow_incident{alertname="AirflowDeadlineMissed",deployment="prod",dag_id="orders",severity="critical",surge="7",summary="any",ended="any",recovered="any",runbook="any",job="any",task_id="any",run_id="any",run_url="any",description="any"}
    values: _ 1x1 stale
  - series: airvane_threshold{threshold="surge_dags"}
    values: 1x3
  promql_expr_test:
  - expr: ALERTS
    eval_time: 0s
    exp_samples: []
  - expr: ALERTS
    eval_time: 5s
    exp_samples:
    - labels: ALERTS{alertname="AirflowDeadlineMissed",deployment="prod",dag_id="orders",severity="critical",surge="7",alertstate="firing"}
      value: 1
  - expr: ALERTS
    eval_time: 10s
    exp_samples:
    - labels: ALERTS{alertname="AirflowDeadlineMissed",deployment="prod",dag_id="orders",severity="critical",surge="7",alertstate="firing"}
      value: 1
  - expr: ALERTS
    eval_time: 15s
    exp_samples: []
- name: AirflowDeadlineMissed fires and ends as a ticket in a surge
  interval: 5s
  input_series:
  - series: airflow_incident{alertname="AirflowDeadlineMissed",deployment="prod",dag_id="orders",severity="warning",surge="7",summary="any",ended="any",recovered="any",runbook="any",job="any",task_id="any",run_id="any",run_url="any",description="any"}
    values: _ 1x1 stale
  - series: airvane_threshold{threshold="surge_dags"}
    values: 1x3
  promql_expr_test:
  - expr: ALERTS
    eval_time: 0s
    exp_samples: []
  - expr: ALERTS
    eval_time: 5s
    exp_samples:
    - labels: ALERTS{alertname="AirflowDeadlineMissed",deployment="prod",dag_id="orders",severity="warning",surge="7",alertstate="firing"}
      value: 1
  - expr: ALERTS
    eval_time: 10s
    exp_samples:
    - labels: ALERTS{alertname="AirflowDeadlineMissed",deployment="prod",dag_id="orders",severity="warning",surge="7",alertstate="firing"}
      value: 1
  - expr: ALERTS
    eval_time: 15s
    exp_samples: []
- name: AirflowDagRunSlow fires and ends
  interval: 5s
  input_series:
  - series: airflow_incident{alertname="AirflowDagRunSlow",deployment="prod",dag_id="orders",severity="critical",summary="any",ended="any",recovered="any",runbook="any",job="any",task_id="any",run_id="any",run_url="any",description="any"}
    values: _ 1x1 stale
  - series: airvane_threshold{threshold="surge_dags"}
    values: 1x3
  promql_expr_test:
  - expr: ALERTS
    eval_time: 0s
    exp_samples: []
  - expr: ALERTS
    eval_time: 5s
    exp_samples:
    - labels: ALERTS{alertname="AirflowDagRunSlow",deployment="prod",dag_id="orders",severity="critical",alertstate="firing"}
      value: 1
  - expr: ALERTS
    eval_time: 10s
    exp_samples:
    - labels: ALERTS{alertname="AirflowDagRunSlow",deployment="prod",dag_id="orders",severity="critical",alertstate="firing"}
      value: 1
  - expr: ALERTS
    eval_time: 15s
    exp_samples: []
- name: AirflowDagRunSlow fires and ends in a surge
  interval: 5s
  input_series:
  - series: airflow_incident{alertname="AirflowDagRunSlow",deployment="prod",dag_id="orders",severity="critical",surge="7",summary="any",ended="any",recovered="any",runbook="any",job="any",task_id="any",run_id="any",run_url="any",description="any"}
    values: _ 1x1 stale
  - series: airvane_threshold{threshold="surge_dags"}
    values: 1x3
  promql_expr_test:
  - expr: ALERTS
    eval_time: 0s
    exp_samples: []
  - expr: ALERTS
    eval_time: 5s
    exp_samples:
    - labels: ALERTS{alertname="AirflowDagRunSlow",deployment="prod",dag_id="orders",severity="critical",surge="7",alertstate="firing"}
      value: 1
  - expr: ALERTS
    eval_time: 10s
    exp_samples:
    - labels: ALERTS{alertname="AirflowDagRunSlow",deployment="prod",dag_id="orders",severity="critical",surge="7",alertstate="firing"}
      value: 1
  - expr: ALERTS
    eval_time: 15s
    exp_samples: []
- name: AirflowDagRunSlow fires and ends as a ticket in a surge
  interval: 5s
  input_series:
  - series: airflow_incident{alertname="AirflowDagRunSlow",deployment="prod",dag_id="orders",severity="warning",surge="7",summary="any",ended="any",recovered="any",runbook="any",job="any",task_id="any",run_id="any",run_url="any",description="any"}
    values: _ 1x1 stale
  - series: airvane_threshold{threshold="surge_dags"}
    values: 1x3
  promql_expr_test:
  - expr: ALERTS
    eval_time: 0s
    exp_samples: []
  - expr: ALERTS
    eval_time: 5s
    exp_samples:
    - labels: ALERTS{alertname="AirflowDagRunSlow",deployment="prod",dag_id="orders",severity="warning",surge="7",alertstate="firing"}
      value: 1
  - expr: ALERTS
    eval_time: 10s
    exp_samples:
    - labels: ALERTS{alertname="AirflowDagRunSlow",deployment="prod",dag_id="orders",severity="warning",surge="7",alertstate="firing"}
      value: 1
  - expr: ALERTS
    eval_time: 15s
    exp_samples: []
- name: AirflowDagFailed is one alert while two wordings show
  interval: 5s
  input_series:
  - series: airflow_incident{alertname="AirflowDagFailed",deployment="prod",dag_id="orders",severity="critical",summary="any",ended="any",recovered="any",runbook="any",job="any",task_id="any",run_id="any",try_number="any",error="any",excerpt="any",data_interval="any",run_url="any",log_url="any",description="old"}
    values: 1x3
  - series: airflow_incident{alertname="AirflowDagFailed",deployment="prod",dag_id="orders",severity="critical",summary="any",ended="any",recovered="any",runbook="any",job="any",task_id="any",run_id="any",try_number="any",error="any",excerpt="any",data_interval="any",run_url="any",log_url="any",description="new"}
    values: _ 2x2
  - series: airvane_threshold{threshold="surge_dags"}
    values: 1x3
  promql_expr_test:
  - expr: ALERTS
    eval_time: 0s
    exp_samples:
    - labels: ALERTS{alertname="AirflowDagFailed",deployment="prod",dag_id="orders",severity="critical",alertstate="firing"}
      value: 1
  - expr: ALERTS
    eval_time: 5s
    exp_samples:
    - labels: ALERTS{alertname="AirflowDagFailed",deployment="prod",dag_id="orders",severity="critical",alertstate="firing"}
      value: 1
  - expr: ALERTS
    eval_time: 15s
    exp_samples:
    - labels: ALERTS{alertname="AirflowDagFailed",deployment="prod",dag_id="orders",severity="critical",alertstate="firing"}
      value: 1
- name: AirflowDagFailed fires in each deployment
  interval: 5s
  input_series:
  - series: airflow_incident{alertname="AirflowDagFailed",deployment="a",dag_id="orders",severity="critical",summary="any",ended="any",recovered="any",runbook="any",job="any",task_id="any",run_id="any",try_number="any",error="any",excerpt="any",data_interval="any",run_url="any",log_url="any",description="any"}
    values: '1'
  - series: airvane_threshold{threshold="surge_dags"}
    values: 1x3
  - series: airflow_incident{alertname="AirflowDagFailed",deployment="b",dag_id="orders",severity="critical",summary="any",ended="any",recovered="any",runbook="any",job="any",task_id="any",run_id="any",try_number="any",error="any",excerpt="any",data_interval="any",run_url="any",log_url="any",description="any"}
    values: '1'
  promql_expr_test:
  - expr: ALERTS
    eval_time: 0s
    exp_samples:
    - labels: ALERTS{alertname="AirflowDagFailed",deployment="a",dag_id="orders",severity="critical",alertstate="firing"}
      value: 1
    - labels: ALERTS{alertname="AirflowDagFailed",deployment="b",dag_id="orders",severity="critical",alertstate="firing"}
      value: 1
- name: AirflowDagFailed outlasts an outage of Alertmanager
  interval: 5s
  input_series:
  - series: airflow_incident{alertname="AirflowDagFailed",deployment="prod",dag_id="orders",severity="critical",summary="any",ended="any",recovered="any",runbook="any",job="any",task_id="any",run_id="any",try_number="any",error="any",excerpt="any",data_interval="any",run_url="any",log_url="any",description="any"}
    values: _x25 1 stale
  - series: airvane_threshold{threshold="surge_dags"}
    values: 1x48
  - series: up{job="alertmanager"}
    values: 1x24 0x3 1x20
  promql_expr_test:
  - expr: ALERTS
    eval_time: 130s
    exp_samples:
    - labels: ALERTS{alertname="AirflowDagFailed",deployment="prod",dag_id="orders",severity="critical",alertstate="firing"}
      value: 1
  - expr: ALERTS
    eval_time: 200s
    exp_samples:
    - labels: ALERTS{alertname="AirflowDagFailed",deployment="prod",dag_id="orders",severity="critical",alertstate="firing"}
      value: 1
  - expr: ALERTS
    eval_time: 240s
    exp_samples: []
- name: AirflowDagFailed holds while the bridge is down
  interval: 5s
  input_series:
  - series: airflow_incident{alertname="AirflowDagFailed",deployment="prod",dag_id="orders",severity="critical",summary="any",ended="any",recovered="any",runbook="any",job="any",task_id="any",run_id="any",try_number="any",error="any",excerpt="any",data_interval="any",run_url="any",log_url="any",description="any"}
    values: 1 stale
  - series: airvane_threshold{threshold="surge_dags"}
    values: 1 stale
  promql_expr_test:
  - expr: ALERTS
    eval_time: 5s
    exp_samples:
    - labels: ALERTS{alertname="AirflowDagFailed",deployment="prod",dag_id="orders",severity="critical",alertstate="firing"}
      value: 1
  - expr: ALERTS
    eval_time: 360s
    exp_samples:
    - labels: ALERTS{alertname="AirflowDagFailed",deployment="prod",dag_id="orders",severity="critical",alertstate="firing"}
      value: 1
- name: AirflowDagFailed holds for a moment when only the quick scrape fails
  interval: 5s
  input_series:
  - series: airflow_incident{alertname="AirflowDagFailed",deployment="prod",dag_id="orders",severity="critical",summary="any",ended="any",recovered="any",runbook="any",job="any",task_id="any",run_id="any",try_number="any",error="any",excerpt="any",data_interval="any",run_url="any",log_url="any",description="any"}
    values: 1 stale
  - series: airvane_threshold{threshold="surge_dags"}
    values: 1x4
  - series: up{job="airvane-incidents"}
    values: 1 0x3
  promql_expr_test:
  - expr: ALERTS
    eval_time: 5s
    exp_samples:
    - labels: ALERTS{alertname="AirflowDagFailed",deployment="prod",dag_id="orders",severity="critical",alertstate="firing"}
      value: 1
  - expr: ALERTS
    eval_time: 10s
    exp_samples:
    - labels: ALERTS{alertname="AirflowDagFailed",deployment="prod",dag_id="orders",severity="critical",alertstate="firing"}
      value: 1
  - expr: ALERTS
    eval_time: 20s
    exp_samples: []
- name: AirflowDagFailed ends if it is over when the bridge is back
  interval: 5s
  input_series:
  - series: airflow_incident{alertname="AirflowDagFailed",deployment="prod",dag_id="orders",severity="critical",summary="any",ended="any",recovered="any",runbook="any",job="any",task_id="any",run_id="any",try_number="any",error="any",excerpt="any",data_interval="any",run_url="any",log_url="any",description="any"}
    values: 1 stale
  - series: airvane_threshold{threshold="surge_dags"}
    values: 1 stale _ 1
  promql_expr_test:
  - expr: ALERTS
    eval_time: 10s
    exp_samples:
    - labels: ALERTS{alertname="AirflowDagFailed",deployment="prod",dag_id="orders",severity="critical",alertstate="firing"}
      value: 1
  - expr: ALERTS
    eval_time: 15s
    exp_samples: []
- name: AirflowDagFailed holds for half an hour after a loss
  interval: 5s
  input_series:
  - series: airflow_incident{alertname="AirflowDagFailed",deployment="prod",dag_id="orders",severity="critical",summary="any",ended="any",recovered="any",runbook="any",job="any",task_id="any",run_id="any",try_number="any",error="any",excerpt="any",data_interval="any",run_url="any",log_url="any",description="any"}
    values: 1 stale
  - series: airvane_threshold{threshold="surge_dags"}
    values: 1x3
  - series: airvane_state_lost_seconds{part="values"}
    values: _ 1 1800
  promql_expr_test:
  - expr: ALERTS
    eval_time: 5s
    exp_samples:
    - labels: ALERTS{alertname="AirflowDagFailed",deployment="prod",dag_id="orders",severity="critical",alertstate="firing"}
      value: 1
  - expr: ALERTS
    eval_time: 10s
    exp_samples: []
- name: AirflowFailureSurge holds for half an hour after a loss
  interval: 5s
  input_series:
  - series: airflow_incident{alertname="AirflowFailureSurge",deployment="prod",dag_id="orders",severity="critical",summary="any",ended="any",recovered="any",runbook="any",job="any",description="any"}
    values: 1 stale
  - series: airvane_threshold{threshold="surge_dags"}
    values: 1x3
  - series: airvane_state_lost_seconds{part="values"}
    values: _ 1 1800
  promql_expr_test:
  - expr: ALERTS
    eval_time: 5s
    exp_samples:
    - labels: ALERTS{alertname="AirflowFailureSurge",deployment="prod",dag_id="orders",severity="critical",alertstate="firing"}
      value: 1
  - expr: ALERTS
    eval_time: 10s
    exp_samples: []
- name: AirflowBackfillFailed holds for half an hour after a loss
  interval: 5s
  input_series:
  - series: airflow_incident{alertname="AirflowBackfillFailed",deployment="prod",dag_id="orders",severity="critical",summary="any",ended="any",recovered="any",runbook="any",job="any",description="any"}
    values: 1 stale
  - series: airvane_threshold{threshold="surge_dags"}
    values: 1x3
  - series: airvane_state_lost_seconds{part="values"}
    values: _ 1 1800
  promql_expr_test:
  - expr: ALERTS
    eval_time: 5s
    exp_samples:
    - labels: ALERTS{alertname="AirflowBackfillFailed",deployment="prod",dag_id="orders",severity="critical",alertstate="firing"}
      value: 1
  - expr: ALERTS
    eval_time: 10s
    exp_samples: []
- name: AirflowTaskFailed holds for half an hour after a loss
  interval: 5s
  input_series:
  - series: airflow_incident{alertname="AirflowTaskFailed",deployment="prod",dag_id="orders",severity="critical",summary="any",ended="any",recovered="any",runbook="any",job="any",task_id="any",run_id="any",try_number="any",error="any",excerpt="any",data_interval="any",run_url="any",log_url="any",description="any"}
    values: 1 stale
  - series: airvane_threshold{threshold="surge_dags"}
    values: 1x3
  - series: airvane_state_lost_seconds{part="values"}
    values: _ 1 1800
  promql_expr_test:
  - expr: ALERTS
    eval_time: 5s
    exp_samples:
    - labels: ALERTS{alertname="AirflowTaskFailed",deployment="prod",dag_id="orders",severity="critical",alertstate="firing"}
      value: 1
  - expr: ALERTS
    eval_time: 10s
    exp_samples: []
- name: AirflowTasksKilled holds for half an hour after a loss
  interval: 5s
  input_series:
  - series: airflow_incident{alertname="AirflowTasksKilled",deployment="prod",dag_id="orders",severity="critical",summary="any",ended="any",recovered="any",runbook="any",job="any",task_id="any",run_id="any",try_number="any",error="any",excerpt="any",data_interval="any",run_url="any",log_url="any",description="any"}
    values: 1 stale
  - series: airvane_threshold{threshold="surge_dags"}
    values: 1x3
  - series: airvane_state_lost_seconds{part="values"}
    values: _ 1 1800
  promql_expr_test:
  - expr: ALERTS
    eval_time: 5s
    exp_samples:
    - labels: ALERTS{alertname="AirflowTasksKilled",deployment="prod",dag_id="orders",severity="critical",alertstate="firing"}
      value: 1
  - expr: ALERTS
    eval_time: 10s
    exp_samples: []
- name: AirflowDataCheckFailed holds for half an hour after a loss
  interval: 5s
  input_series:
  - series: airflow_incident{alertname="AirflowDataCheckFailed",deployment="prod",dag_id="orders",severity="critical",summary="any",ended="any",recovered="any",runbook="any",job="any",task_id="any",run_id="any",try_number="any",error="any",excerpt="any",data_interval="any",run_url="any",log_url="any",description="any"}
    values: 1 stale
  - series: airvane_threshold{threshold="surge_dags"}
    values: 1x3
  - series: airvane_state_lost_seconds{part="values"}
    values: _ 1 1800
  promql_expr_test:
  - expr: ALERTS
    eval_time: 5s
    exp_samples:
    - labels: ALERTS{alertname="AirflowDataCheckFailed",deployment="prod",dag_id="orders",severity="critical",alertstate="firing"}
      value: 1
  - expr: ALERTS
    eval_time: 10s
    exp_samples: []
- name: AirflowCallbacksFailing holds for half an hour after a loss
  interval: 5s
  input_series:
  - series: airflow_incident{alertname="AirflowCallbacksFailing",deployment="prod",dag_id="orders",severity="critical",summary="any",ended="any",recovered="any",runbook="any",job="any",description="any"}
    values: 1 stale
  - series: airvane_threshold{threshold="surge_dags"}
    values: 1x3
  - series: airvane_state_lost_seconds{part="values"}
    values: _ 1 1800
  promql_expr_test:
  - expr: ALERTS
    eval_time: 5s
    exp_samples:
    - labels: ALERTS{alertname="AirflowCallbacksFailing",deployment="prod",dag_id="orders",severity="critical",alertstate="firing"}
      value: 1
  - expr: ALERTS
    eval_time: 10s
    exp_samples: []
- name: AirflowDagPaused holds for half an hour after a loss
  interval: 5s
  input_series:
  - series: airflow_incident{alertname="AirflowDagPaused",deployment="prod",dag_id="orders",severity="critical",summary="any",ended="any",recovered="any",runbook="any",job="any",description="any"}
    values: 1 stale
  - series: airvane_threshold{threshold="surge_dags"}
    values: 1x3
  - series: airvane_state_lost_seconds{part="values"}
    values: _ 1 1800
  promql_expr_test:
  - expr: ALERTS
    eval_time: 5s
    exp_samples:
    - labels: ALERTS{alertname="AirflowDagPaused",deployment="prod",dag_id="orders",severity="critical",alertstate="firing"}
      value: 1
  - expr: ALERTS
    eval_time: 10s
    exp_samples: []
- name: AirflowDagRemoved holds for half an hour after a loss
  interval: 5s
  input_series:
  - series: airflow_incident{alertname="AirflowDagRemoved",deployment="prod",dag_id="orders",severity="critical",summary="any",ended="any",recovered="any",runbook="any",job="any",description="any"}
    values: 1 stale
  - series: airvane_threshold{threshold="surge_dags"}
    values: 1x3
  - series: airvane_state_lost_seconds{part="values"}
    values: _ 1 1800
  promql_expr_test:
  - expr: ALERTS
    eval_time: 5s
    exp_samples:
    - labels: ALERTS{alertname="AirflowDagRemoved",deployment="prod",dag_id="orders",severity="critical",alertstate="firing"}
      value: 1
  - expr: ALERTS
    eval_time: 10s
    exp_samples: []
- name: AirflowDagRunMissing holds for half an hour after a loss
  interval: 5s
  input_series:
  - series: airflow_incident{alertname="AirflowDagRunMissing",deployment="prod",dag_id="orders",severity="critical",summary="any",ended="any",recovered="any",runbook="any",job="any",description="any"}
    values: 1 stale
  - series: airvane_threshold{threshold="surge_dags"}
    values: 1x3
  - series: airvane_state_lost_seconds{part="values"}
    values: _ 1 1800
  promql_expr_test:
  - expr: ALERTS
    eval_time: 5s
    exp_samples:
    - labels: ALERTS{alertname="AirflowDagRunMissing",deployment="prod",dag_id="orders",severity="critical",alertstate="firing"}
      value: 1
  - expr: ALERTS
    eval_time: 10s
    exp_samples: []
- name: AirflowDagStale holds for half an hour after a loss
  interval: 5s
  input_series:
  - series: airflow_incident{alertname="AirflowDagStale",deployment="prod",dag_id="orders",severity="critical",summary="any",ended="any",recovered="any",runbook="any",job="any",description="any"}
    values: 1 stale
  - series: airvane_threshold{threshold="surge_dags"}
    values: 1x3
  - series: airvane_state_lost_seconds{part="values"}
    values: _ 1 1800
  promql_expr_test:
  - expr: ALERTS
    eval_time: 5s
    exp_samples:
    - labels: ALERTS{alertname="AirflowDagStale",deployment="prod",dag_id="orders",severity="critical",alertstate="firing"}
      value: 1
  - expr: ALERTS
    eval_time: 10s
    exp_samples: []
- name: AirflowDagBlocked holds for half an hour after a loss
  interval: 5s
  input_series:
  - series: airflow_incident{alertname="AirflowDagBlocked",deployment="prod",dag_id="orders",severity="critical",summary="any",ended="any",recovered="any",runbook="any",job="any",description="any"}
    values: 1 stale
  - series: airvane_threshold{threshold="surge_dags"}
    values: 1x3
  - series: airvane_state_lost_seconds{part="values"}
    values: _ 1 1800
  promql_expr_test:
  - expr: ALERTS
    eval_time: 5s
    exp_samples:
    - labels: ALERTS{alertname="AirflowDagBlocked",deployment="prod",dag_id="orders",severity="critical",alertstate="firing"}
      value: 1
  - expr: ALERTS
    eval_time: 10s
    exp_samples: []
- name: AirflowDeadlineAtRisk holds for half an hour after a loss
  interval: 5s
  input_series:
  - series: airflow_incident{alertname="AirflowDeadlineAtRisk",deployment="prod",dag_id="orders",severity="critical",summary="any",ended="any",recovered="any",runbook="any",job="any",description="any"}
    values: 1 stale
  - series: airvane_threshold{threshold="surge_dags"}
    values: 1x3
  - series: airvane_state_lost_seconds{part="values"}
    values: _ 1 1800
  promql_expr_test:
  - expr: ALERTS
    eval_time: 5s
    exp_samples:
    - labels: ALERTS{alertname="AirflowDeadlineAtRisk",deployment="prod",dag_id="orders",severity="critical",alertstate="firing"}
      value: 1
  - expr: ALERTS
    eval_time: 10s
    exp_samples: []
- name: AirflowDeadlineMissed holds for half an hour after a loss
  interval: 5s
  input_series:
  - series: airflow_incident{alertname="AirflowDeadlineMissed",deployment="prod",dag_id="orders",severity="critical",summary="any",ended="any",recovered="any",runbook="any",job="any",task_id="any",run_id="any",run_url="any",description="any"}
    values: 1 stale
  - series: airvane_threshold{threshold="surge_dags"}
    values: 1x3
  - series: airvane_state_lost_seconds{part="values"}
    values: _ 1 1800
  promql_expr_test:
  - expr: ALERTS
    eval_time: 5s
    exp_samples:
    - labels: ALERTS{alertname="AirflowDeadlineMissed",deployment="prod",dag_id="orders",severity="critical",alertstate="firing"}
      value: 1
  - expr: ALERTS
    eval_time: 10s
    exp_samples: []
- name: AirflowDagRunSlow holds for half an hour after a loss
  interval: 5s
  input_series:
  - series: airflow_incident{alertname="AirflowDagRunSlow",deployment="prod",dag_id="orders",severity="critical",summary="any",ended="any",recovered="any",runbook="any",job="any",task_id="any",run_id="any",run_url="any",description="any"}
    values: 1 stale
  - series: airvane_threshold{threshold="surge_dags"}
    values: 1x3
  - series: airvane_state_lost_seconds{part="values"}
    values: _ 1 1800
  promql_expr_test:
  - expr: ALERTS
    eval_time: 5s
    exp_samples:
    - labels: ALERTS{alertname="AirflowDagRunSlow",deployment="prod",dag_id="orders",severity="critical",alertstate="firing"}
      value: 1
  - expr: ALERTS
    eval_time: 10s
    exp_samples: []
- name: AirflowDagFailed holds after a loss of records until a run succeeds
  interval: 5s
  input_series:
  - series: airflow_incident{alertname="AirflowDagFailed",deployment="prod",dag_id="orders",severity="critical",summary="any",ended="any",recovered="any",runbook="any",job="any",task_id="any",run_id="any",try_number="any",error="any",excerpt="any",data_interval="any",run_url="any",log_url="any",description="any"}
    values: 1 stale
  - series: airvane_threshold{threshold="surge_dags"}
    values: 1x3
  - series: airvane_state_lost_seconds{part="records"}
    values: _ 1 1800x1
  - series: airflow_dag_last_run_timestamp_seconds{deployment="prod",dag_id="orders",state="success"}
    values: _x3 15
  promql_expr_test:
  - expr: ALERTS
    eval_time: 5s
    exp_samples:
    - labels: ALERTS{alertname="AirflowDagFailed",deployment="prod",dag_id="orders",severity="critical",alertstate="firing"}
      value: 1
  - expr: ALERTS
    eval_time: 10s
    exp_samples:
    - labels: ALERTS{alertname="AirflowDagFailed",deployment="prod",dag_id="orders",severity="critical",alertstate="firing"}
      value: 1
  - expr: ALERTS
    eval_time: 15s
    exp_samples: []
