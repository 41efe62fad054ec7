# The bridge. Build it from the repository's root: docker build -f exporter/Dockerfile .
FROM python:3.15.1-slim-trixie AS base

FROM base AS build
COPY . /source
RUN python -m venv /opt/airvane \
 && /opt/airvane/bin/pip install --no-cache-dir --constraint /source/constraints.txt \
    "/source[composer,elasticsearch,grpc,kafka,mwaa,opensearch,otlp]"

FROM base AS bridge
COPY --from=build /opt/airvane /opt/airvane
# Open to any user, since Airflow's chart picks its own. The bridge makes a private folder inside.
RUN install -d -m 1777 -o 10001 -g 10001 /var/lib/airvane
ENV PATH=/opt/airvane/bin:$PATH \
    PYTHONUNBUFFERED=1 \
    AIRVANE_STATE_DIR=/var/lib/airvane
# A number, so that Kubernetes can tell that it is not root.
USER 10001:10001
EXPOSE 8125/udp 8125 9125/udp 9125 9102
HEALTHCHECK --interval=10s --timeout=10s --start-period=2m \
  CMD ["python", "-m", "airvane.stack.probe", "9102", "/-/ready"]
# No CMD, which the arguments that Airflow's chart gives to statsd_exporter would replace.
ENTRYPOINT ["airvane", "bridge", "--all-interfaces"]

# For Compose's `settings`, which checks the user's rules as the stack's Prometheus will read them.
FROM bridge AS settings
COPY --from=prom/prometheus:v3.13.5 /bin/promtool /usr/local/bin/promtool

# The last stage is what a plain build gives.
FROM bridge
