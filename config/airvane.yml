# yaml-language-server: $schema=airvane.schema.json
#
# Airvane runs with no settings at all. Copy this file to airvane.yml, and take the `#` off what you need.
# "${NAME}" is an environment variable, and "${file:path}" is a file's text. docs/settings.md lists every key.

# Who is paged. With nobody here, pages show in the terminal and the log. Try them with `airvane test-page`.
#notify:
#  - slack: {webhook_url: "${SLACK_WEBHOOK_URL}"}
#  - pagerduty: {routing_key: "${PAGERDUTY_KEY}"}
#    only: {severity: critical}
#  - email: {to: finance-data@example.com, from: airvane@example.com, smtp: "mail.example.com:587"}
#    only: {team: finance}
#    working_hours: {time_zone: Europe/Berlin}
#  # A dead man's switch, which tells you when Airvane itself is gone.
#  - watchdog: {url: "${HEARTBEAT_URL}"}

# With Airflow's address and a read-only login, a page names the failed task and its error, and late runs are noticed.
# `default` is the name that an unnamed Airflow has had so far. Give each further one its own `statsd_prefix`.
#deployments:
#  default:
#    url: http://localhost:8080
#    username: airvane
#    password: "${AIRFLOW_PASSWORD}"

# Whose a DAG is, and how much it matters. A failure of critical impact wakes someone, and any other is a ticket.
# DAG tags such as `team: finance` set the same keys, and win over this file.
#dags:
#  - {match: "finance_*", team: finance, impact: critical, deadline: 2h}

#thresholds:
#  scheduler_silent: 1m
#  queued_for: 5m

#alerts:
#  AirflowDagRunSlow: off
#  AirflowPoolExhausted: critical

# Your own Prometheus rules. Their alerts are routed, worded and silenced like Airvane's.
#rules: [rules/*.yml]

# A document for each run and task.
#events:
#  destinations:
#    - opensearch: {url: "http://localhost:9200"}

# For an Airflow on another machine. Everything else stays on loopback.
#listen:
#  bridge_host: 0.0.0.0
#write_token: "${AIRVANE_TOKEN}"

# The addresses by which people reach the stack, for the links in pages.
#links:
#  viewer: https://airvane.example.com
#  alertmanager: https://alerts.example.com

# Who may silence a page from another machine.
#access:
#  proxy: {header: X-Forwarded-User, from: 127.0.0.1}
