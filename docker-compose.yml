# The whole stack: `docker compose up`. It needs Compose 2.24 or later, and no edit to this file.
# Settings go in airvane.yml; secrets, addresses and ports in .env. See docs/compose.md.
name: airvane

x-service: &service
  restart: unless-stopped
  init: true
  depends_on:
    settings: {condition: service_completed_successfully}
  networks: [stack]
  # For an Airflow, a receiver or a store on this machine.
  extra_hosts: ["host.docker.internal:host-gateway"]
  security_opt: ["no-new-privileges:true"]
  stop_grace_period: 30s
  logging:
    driver: json-file
    options: {max-size: 5m, max-file: "3"}

x-confined: &confined
  <<: *service
  read_only: true
  cap_drop: [ALL]

x-build: &build
  context: .
  dockerfile: exporter/Dockerfile

x-health: &health
  interval: 5s
  timeout: 10s
  start_period: 15m  # A service counts as up at its first answer. On a busy host, Airflow can take over five minutes.

services:
  # Checks airvane.yml, writes the other services' files, and exits. They follow their files when those change.
  settings:
    build: {<<: *build, target: settings}
    entrypoint: [airvane, render, --compose, /etc/airvane]
    working_dir: /project
    # Root, to read an airvane.yml that is its owner's alone, and to give each file to the user that needs it.
    user: "0:0"
    cap_drop: [ALL]
    cap_add: [CHOWN, DAC_OVERRIDE]
    # Under SELinux, the other way to read the clone is to relabel it.
    security_opt: ["no-new-privileges:true", "label=disable"]
    read_only: true
    network_mode: none
    restart: "no"
    healthcheck: {disable: true}
    depends_on:
      demo-settings: {condition: service_completed_successfully, required: false}
    env_file:
      - {path: .env, required: false}
    environment:
      - AIRVANE_CONFIG
      - AIRVANE_DEMO_CONFIG
      - AIRVANE_HOST
      - AIRVANE_BRIDGE_HOST
      - AIRVANE_STATSD_PORT
      - AIRVANE_SECOND_STATSD_PORT
      - AIRVANE_BRIDGE_PORT
      - AIRVANE_VIEWER_PORT
      - AIRVANE_PROMETHEUS_PORT
      - AIRVANE_ALERTMANAGER_PORT
      - AIRVANE_GRAFANA_PORT
      - AIRVANE_AIRFLOW_PORT
      - AIRVANE_SUBNET
    volumes:
      - .:/project:ro
      - config:/etc/airvane
      # To cap Prometheus by its own disk, and above what it has stored.
      - prometheus:/prometheus:ro

  bridge:
    <<: *confined
    build: *build
    entrypoint: [sh, /etc/airvane/compose/follow.sh, HUP, /etc/airvane/airvane, airvane, bridge]
    environment:
      AIRVANE_CONFIG: /etc/airvane/airvane/airvane.yml
      # For `docker compose exec bridge airvane doctor`, and `status`, `silence`, `report` and `test-page`.
      AIRVANE_BRIDGE_URL: http://127.0.0.1:9102
      AIRVANE_VIEWER_URL: http://viewer:9103
      AIRVANE_PROMETHEUS_URL: http://viewer:9090
      AIRVANE_ALERTMANAGER_URL: http://viewer:9093
    command:
      - --statsd.listen-udp=:8125
      - --statsd.listen-tcp=:8125
      - --statsd.listen-udp=:9125
      - --statsd.listen-tcp=:9125
      - --web.listen-address=:9102
    ports:
      - ${AIRVANE_BRIDGE_HOST:-${AIRVANE_HOST:-127.0.0.1}}:${AIRVANE_STATSD_PORT:-8125}:8125/udp
      - ${AIRVANE_BRIDGE_HOST:-${AIRVANE_HOST:-127.0.0.1}}:${AIRVANE_STATSD_PORT:-8125}:8125/tcp
      - ${AIRVANE_BRIDGE_HOST:-${AIRVANE_HOST:-127.0.0.1}}:${AIRVANE_SECOND_STATSD_PORT:-9125}:9125/udp
      - ${AIRVANE_BRIDGE_HOST:-${AIRVANE_HOST:-127.0.0.1}}:${AIRVANE_SECOND_STATSD_PORT:-9125}:9125/tcp
      - ${AIRVANE_BRIDGE_HOST:-${AIRVANE_HOST:-127.0.0.1}}:${AIRVANE_BRIDGE_PORT:-9102}:9102
    networks:
      stack:
      # Airflow resolves its StatsD host only once, so a recreated bridge must come back at the same address.
      # Published ports lead here too, because Docker takes the network whose name sorts first.
      ingest: {ipv4_address: "${AIRVANE_SUBNET:-10.213.125}.10"}
    volumes:
      - config:/etc/airvane:ro
      - bridge:/var/lib/airvane
    tmpfs: [/tmp]
    healthcheck:
      <<: *health
      test: [CMD, python, -m, airvane.stack.probe, "9102", /-/ready]

  # Serves the incidents and runbooks that pages link to, and prints every page: `docker compose logs viewer`.
  # It also serves the ports of Prometheus and Alertmanager, and keeps other sites' pages out of them.
  viewer:
    <<: *confined
    build: *build
    # Not the bridge's user, so that it can read no secret of airvane.yml.
    user: "10002:10002"
    working_dir: /
    entrypoint: [sh, /etc/airvane/compose/follow.sh, TERM, /etc/airvane/viewer, airvane, viewer]
    command:
      - --config=/etc/airvane/viewer/airvane.yml
      - --proxies=/etc/airvane/viewer/proxies.json
      - --web.listen-address=:9103
      - --prometheus.url=http://127.0.0.1:9090
      - --bridge.url=http://bridge:9102
    ports:
      - ${AIRVANE_HOST:-127.0.0.1}:${AIRVANE_VIEWER_PORT:-9103}:9103
      - ${AIRVANE_HOST:-127.0.0.1}:${AIRVANE_PROMETHEUS_PORT:-9090}:9090
      - ${AIRVANE_HOST:-127.0.0.1}:${AIRVANE_ALERTMANAGER_PORT:-9093}:9093
    volumes:
      - config:/etc/airvane:ro
      - viewer:/var/lib/airvane
    healthcheck:
      <<: *health
      test: [CMD, python, -m, airvane.stack.probe, "9103", /-/healthy]

  prometheus:
    <<: *confined
    image: prom/prometheus:v3.13.5
    entrypoint: [sh, /etc/airvane/compose/follow.sh, HUP, /etc/airvane/prometheus, /bin/prometheus]
    command:
      - "@/etc/airvane/prometheus/flags"
      - --config.file=/etc/airvane/prometheus/prometheus.yml
      - --storage.tsdb.path=/prometheus
      - --log.level=warn
    environment:
      GOGC: ${GOGC:-50}
    volumes:
      - config:/etc/airvane:ro
      - prometheus:/prometheus
    healthcheck:
      <<: *health
      test: >-
        wget -q -Y off -O /dev/null http://127.0.0.1:9090/-/ready
        --header "Authorization: $$(cat /etc/airvane/prometheus/authorization)"

  alertmanager:
    <<: *confined
    image: prom/alertmanager:v0.35.0
    entrypoint: [sh, /etc/airvane/compose/follow.sh, HUP, /etc/airvane/alertmanager, /bin/alertmanager]
    command:
      - "@/etc/airvane/alertmanager/flags"
      - --config.file=/etc/airvane/alertmanager/alertmanager.yml
      - --storage.path=/alertmanager
      - --log.level=warn
    volumes:
      - config:/etc/airvane:ro
      - alertmanager:/alertmanager
    healthcheck:
      <<: *health
      test: >-
        wget -q -Y off -O /dev/null http://127.0.0.1:9093/-/ready
        --header "Authorization: $$(cat /etc/airvane/alertmanager/authorization)"

  grafana:
    <<: *service
    image: grafana/grafana:12.4.15
    entrypoint: [sh, /etc/airvane/compose/follow.sh, TERM, /etc/airvane/grafana, /run.sh]
    environment:
      GF_PATHS_CONFIG: /etc/airvane/grafana/grafana.ini
      GF_PATHS_PROVISIONING: /etc/airvane/grafana/provisioning
    ports:
      - ${AIRVANE_HOST:-127.0.0.1}:${AIRVANE_GRAFANA_PORT:-3000}:3000
    volumes:
      - config:/etc/airvane:ro
      - grafana:/var/lib/grafana
    healthcheck:
      <<: *health
      test: [CMD, wget, -q, -Y, "off", -O, /dev/null, "http://127.0.0.1:3000/api/health"]

  # Asks `settings` for the demo's logins and settings, in place of airvane.yml.
  demo-settings:
    profiles: [demo]
    build: *build
    entrypoint: [touch, /etc/airvane/demo-is-wanted]
    user: "0:0"
    cap_drop: [ALL]
    read_only: true
    network_mode: none
    restart: "no"
    healthcheck: {disable: true}
    volumes:
      - config:/etc/airvane

  # An Airflow whose DAGs misbehave, with the plugin. It prints its admin's random password.
  airflow:
    <<: *service
    profiles: [demo]
    build: {context: ., dockerfile: demo/Dockerfile}
    command:
      - bash
      - -ec
      - |
        # Compose leaves it running after an `up` without the profile, when its DAGs would page real receivers.
        until [ -e /etc/airvane/demo/in-force ]; do sleep 1; done
        (while [ -e /etc/airvane/demo/in-force ]; do sleep 1; done; kill -s KILL $$$$) &
        # Its components must agree on these keys, and would each make up their own.
        export AIRFLOW__API_AUTH__JWT_SECRET=$$(head -c 64 /dev/urandom | base64 -w 0)
        export AIRFLOW__API__SECRET_KEY=$$(head -c 32 /dev/urandom | base64 -w 0)
        export AIRFLOW__API__BASE_URL=$$(cat /etc/airvane/demo/public-url)
        export AIRFLOW__AIRVANE__TOKEN=$$(cat /etc/airvane/demo/token)
        cp /etc/airvane/demo/passwords.json /opt/airflow/simple_auth_manager_passwords.json.generated
        airflow db migrate
        airflow pools import /demo/pools.json
        echo "Log in at $$AIRFLOW__API__BASE_URL as admin, with the password $$(cat /etc/airvane/demo/admin-password)"
        exec airflow standalone
    environment:
      AIRFLOW_CONFIG: /preset/airflow.cfg
      AIRFLOW__METRICS__STATSD_HOST: ${AIRVANE_SUBNET:-10.213.125}.10
      AIRFLOW__AIRVANE__URL: http://${AIRVANE_SUBNET:-10.213.125}.10:9102
      AIRFLOW__CORE__SIMPLE_AUTH_MANAGER_USERS: admin:admin,viewer:viewer
      AIRFLOW__CORE__EXECUTION_API_SERVER_URL: http://127.0.0.1:8080/execution/
      # The first tasks can start before the API answers, and would fail.
      AIRFLOW__WORKERS__EXECUTION_API_RETRIES: "12"
      AIRFLOW__CORE__DAGS_FOLDER: /demo/dags
      AIRFLOW__CORE__DAGS_ARE_PAUSED_AT_CREATION: "False"
      AIRFLOW__CORE__LOAD_EXAMPLES: "False"
      AIRFLOW__CORE__PARALLELISM: "4"
      AIRFLOW__DATABASE__SQL_ALCHEMY_CONN: sqlite:////opt/airflow/airflow.db?timeout=60
    depends_on:
      bridge: {condition: service_healthy}
    ports:
      - ${AIRVANE_HOST:-127.0.0.1}:${AIRVANE_AIRFLOW_PORT:-8080}:8080
    networks: [ingest]
    volumes:
      - ./config/airflow.cfg:/preset/airflow.cfg:ro,z
      - ./demo:/demo:ro,z
      - config:/etc/airvane:ro
      - airflow:/opt/airflow
    healthcheck:
      <<: *health
      test: [CMD, curl, --fail, --silent, --noproxy, "*", "http://127.0.0.1:8080/api/v2/monitor/health"]

networks:
  stack:
  # For Airflows, which find only the bridge here. The range is outside those that Docker hands out by itself.
  ingest:
    ipam:
      config:
        - subnet: ${AIRVANE_SUBNET:-10.213.125}.0/24
          gateway: ${AIRVANE_SUBNET:-10.213.125}.1
          # Others get their addresses from the upper half, so none can take the bridge's while it is away.
          ip_range: ${AIRVANE_SUBNET:-10.213.125}.128/25

volumes:
  config:
  bridge:
  viewer:
  prometheus:
  alertmanager:
  grafana:
  airflow:
