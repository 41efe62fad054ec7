# Needs only Python 3.15 or later. Everything else is installed into .venv, at the versions in constraints.txt.

PYTHON ?= python3
# Tests mostly wait for real servers, so more workers than cores pay off.
JOBS ?= 4

# Tests start hundreds of processes, and without bytecode each one would compile every module again.
unexport PYTHONDONTWRITEBYTECODE

BIN := .venv/bin
INSTALL := $(BIN)/uv pip install --python .venv --constraints constraints.txt --build-constraints constraints.txt
# A file's tests stay on one worker, so that they start the servers that they share only once.
# By default the files with the fewest tests would start last, and those are the longest.
PYTEST := $(BIN)/pytest --numprocesses $(JOBS) --dist loadfile --no-loadscope-reorder

.PHONY: help demo lint test test-all drill bench generate constraints

help:
	@echo "make demo         the stack, with a real Airflow whose DAGs misbehave"
	@echo "make test         lint, then all but the slow tests"
	@echo "make test-all     lint, then every test"
	@echo "make drill        break a real Airflow in each way, and record the pages"
	@echo "make bench        the bridge's speed and memory; with PEER=path, beside that statsd_exporter"
	@echo "make generate     write the rules, dashboards and reference again from their sources"
	@echo "make lint         ruff, mypy, and the rules of the layout"
	@echo "make constraints  pin what pyproject.toml newly asks for; with ARGS=--upgrade, move every pin"

demo: .venv/has-airvane
	@exec $(BIN)/airvane demo $(ARGS)

lint: .venv/has-dev-tools
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports --no-logo
	$(BIN)/python -m checks

test: lint
	$(PYTEST) -m "not slow" $(ARGS)

test-all: lint
	$(PYTEST) $(ARGS)

drill: .venv/has-dev-tools
	$(BIN)/python -m drill $(ARGS)

bench: .venv/has-dev-tools
	@# An installed package has its bytecode, and compiling would add to the time and the memory.
	@$(BIN)/python -c "import airvane.__main__, airvane.bridge.service"
	$(BIN)/python -m benchmarks.bridge $(if $(PEER),--peer $(PEER)) $(ARGS)

generate: .venv/has-dev-tools
	$(BIN)/python -m alert_rules.generate
	$(BIN)/python -m dashboards
	$(BIN)/python -m reference

constraints: .venv/has-uv
	printf 'hatchling\neditables\nuv\n' | $(BIN)/uv pip compile pyproject.toml - --all-extras --group dev --quiet \
	  --universal --python-version 3.15 --no-annotate --custom-compile-command "make constraints" \
	  --output-file constraints.txt $(ARGS)

.venv/has-uv:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 15))' 2>/dev/null || { \
	  echo "Airvane needs Python 3.15 or later, but $(PYTHON) is $$($(PYTHON) -V 2>/dev/null || echo 'missing or older')."; \
	  echo "Install a newer one and name it, for example: make $(MAKECMDGOALS) PYTHON=python3.15"; exit 1; } >&2
	@$(PYTHON) -c 'import ensurepip, venv' 2>/dev/null || { \
	  echo "$(PYTHON) cannot make a virtual environment. On Debian or Ubuntu: sudo apt install python3-venv"; exit 1; } >&2
	@echo "Creating .venv ..."
	@test -x $(BIN)/pip || $(PYTHON) -m venv .venv
	@$(BIN)/python -m pip install --quiet --disable-pip-version-check --constraint constraints.txt uv
	@touch $@

.venv/has-airvane: .venv/has-uv pyproject.toml constraints.txt
	@echo "Installing Airvane into .venv ..."
	@$(INSTALL) --editable .
	@touch $@

.venv/has-dev-tools: .venv/has-airvane
	@echo "Installing the development tools into .venv ..."
	@$(INSTALL) --requirements pyproject.toml --all-extras --group dev
	@touch $@
