- alert: AirflowDagsVanished
  severity: critical
  each: [deployment]
  when: airflow_dags_vanished and on (deployment) airflow_dags_vanished_seconds >= $vanished_for
  # When the metrics stop, the API's count takes its place, and a login may see fewer DAGs.
  caused_by: [AirflowDatabaseDown, AirvaneNoTelemetry]
  summary: DAGs have vanished
  description: $count DAGs that Airflow had are gone, and none of them is being scheduled.
  dashboard: scheduler
  means: Many DAGs are gone at once
  ends: when they are back, or after a day
  ended: The DAGs are back, or they have been gone for a day and are no longer expected.
  needs: [preset, url]
  tests:
    - name: fires two minutes after many have gone
      series:
        airflow_dags_vanished{deployment="prod"}: 120x1
        airflow_dags_vanished_seconds{deployment="prod"}: 115+5x1
      quiet_at: [0]
      firing_at: [5]
      labels: {deployment: prod, severity: critical}
      says: 120 DAGs that Airflow had are gone, and none of them is being scheduled.
    - name: stays quiet for a sync that empties the folder for a moment
      series:
        airflow_dags_vanished{deployment="prod"}: 120x1 stale
        airflow_dags_vanished_seconds{deployment="prod"}: 55 60 stale
      quiet_at: [10]

- alert: AirflowDagImportErrors
  severity: warning
  each: [deployment, beyond]
  details: [file, error]
  # Where no event has named a file of the first wave, any that the API lists will do.
  when: |
    ((
      airflow_dag_import_failing_seconds{beyond="", file=""}
        * on (deployment) group_left (file, error) topk by (deployment) (1, airflow_dag_import_error_info)
      or on (deployment, beyond) airflow_dag_import_failing_seconds
    ) >= $import_errors_for) * 0 + on (deployment) group_left () airflow_dag_files_broken
  # A parse that a freeze made time out counts as an error. On Airflow 2, the scheduler may be what parses.
  caused_by: [AirflowDatabaseDown, AirflowSchedulerDown, AirflowDagProcessorDown, AirflowDagsVanished]
  summary: DAG import errors
  description: >-
    {{ if eq $value 1.0 }}A DAG file fails to import, so its{{ else }}$count DAG files fail to import, so their{{ end }}
    DAGs are not being scheduled.{{ with $labels.beyond }} Until lately it was {{ . }}.{{ end }}
  dashboard: scheduler
  means: A DAG file fails to import, and again when more do
  ends: a minute after as many files import again
  ended: As many files import again.
  needs: [preset, url]
  note: The REST API or the plugin adds a file and its error
  tests:
    - name: fires after a minute
      series:
        airflow_dag_files_broken{deployment="prod"}: 2x1
        airflow_dag_import_failing_seconds{deployment="prod"}: 55+5x1
      quiet_at: [0]
      firing_at: [5]
      labels: &warning {deployment: prod, severity: warning}
      says: 2 DAG files fail to import, so their DAGs are not being scheduled.
    - name: fires with the file and its error from the API
      series:
        airflow_dag_files_broken{deployment="prod"}: 1x1
        airflow_dag_import_failing_seconds{deployment="prod"}: 60x1
        airflow_dag_import_error_info{deployment="prod", file="team/flow.py", error="SyntaxError"}: 1x1
      firing_at: [0]
      says: A DAG file fails to import, so its DAGs are not being scheduled.
      annotations: {file: team/flow.py, error: SyntaxError}
    - name: fires again for a file that breaks later
      series:
        airflow_dag_files_broken{deployment="prod"}: 3x1
        airflow_dag_import_failing_seconds{deployment="prod", beyond="2", file="new.py", error="KeyError"}: 60x1
        airflow_dag_import_error_info{deployment="prod", file="old.py", error="SyntaxError"}: 1x1
      firing_at: [0]
      labels: {deployment: prod, severity: warning, beyond: "2"}
      says: 3 DAG files fail to import, so their DAGs are not being scheduled. Until lately it was 2.
      annotations: {file: new.py, error: KeyError}
    - name: stays quiet for a file that was read while half written
      series:
        airflow_dag_files_broken{deployment="prod"}: 1x2 stale
        airflow_dag_import_failing_seconds{deployment="prod"}: 30x2 stale
      quiet_at: [15]

- alert: AirflowDagParsingSlow
  severity: warning
  each: [deployment]
  details: [cause]
  when: airflow_dag_parsing_slow_seconds
  caused_by: [AirflowDatabaseDown, AirflowDagProcessorDown]
  summary: DAG parsing slow
  description: >-
    {{ if eq $labels.cause "timeouts" }}The parsing of a DAG file timed out{{ else }}A pass over all DAG files takes too long{{ end }},
    so changes to DAGs are picked up late or not at all.
  dashboard: scheduler
  means: A file's parsing times out, or a pass over all files is slow
  ends: when passes are quick, with no time-out for `quiet_period`
  ended: DAG files are parsed in good time again.
  needs: [preset]
  tests:
    - name: fires at a time-out
      series:
        airflow_dag_parsing_slow_seconds{deployment="prod", cause="timeouts"}: _ 1
      quiet_at: [0]
      firing_at: [5]
      labels: *warning
      says: The parsing of a DAG file timed out, so changes to DAGs are picked up late or not at all.
    - name: stays quiet for a pass of a minute
      series:
        airflow_dag_parse_pass_seconds{deployment="prod"}: 60x1
      quiet_at: [5]
