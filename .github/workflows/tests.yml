name: Tests

on:
  push:
  pull_request:
  schedule:
    - cron: "17 2 * * *"
  workflow_dispatch:

permissions:
  contents: read

concurrency:
  group: ${{ github.event_name }}-${{ github.ref }}
  cancel-in-progress: true

jobs:
  # `make test` on each push, and the slow suites too each night. CI is set, so a suite that cannot run fails.
  suite:
    runs-on: ubuntu-24.04
    timeout-minutes: 300
    # The tests unpack Debian's programs, and mount small disks.
    container:
      image: python:3.15-bookworm
      options: --init --privileged
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: actions/setup-node@v7
        with:
          node-version: 26
      - uses: mamba-org/setup-micromamba@v3
        with:
          init-shell: none
      - if: github.event_name == 'push' || github.event_name == 'pull_request'
        run: make test
      # The next job brings Compose up, and opens the dashboards in Grafana.
      - if: github.event_name == 'schedule' || github.event_name == 'workflow_dispatch'
        run: make test-all ARGS="--ignore tests/stack/compose --ignore tests/dashboards/test_in_grafana.py"

  compose:
    runs-on: ubuntu-24.04
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: actions/setup-python@v7
        with:
          python-version-file: .python-version
      - run: make .venv/has-dev-tools
      # Root, since the tests start a Docker engine of their own.
      - name: docker compose up, on the real images
        run: sudo env "PATH=$PATH" CI=true AIRVANE_TEST_IMAGES=real .venv/bin/pytest tests/stack/compose
