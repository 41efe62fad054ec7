groups:
  - name: reliability
    rules:
      - alert: DagOftenFails
        # The join gives each alert its DAG's team, by which `only: {team: ...}` routes it.
        expr: |
          (airflow_dag_recent_failure_ratio >= 0.25)
          * on (deployment, dag_id) group_left (team) topk by (deployment, dag_id) (1, airflow_dag_info)
        annotations:
          summary: DAG often fails
          description: "{{ $value | humanizePercentage }} of its recent runs failed."
