PYTHON ?= python3
UV := .tools/bin/uv
RUN := $(UV) run --locked
DEV := $(RUN) --all-extras

export ORT_DISABLE_TELEMETRY := 1
export UV_COMPILE_BYTECODE := 1

.PHONY: serve install test test-system lint

serve: $(UV)  ## Serve the shipped models on 127.0.0.1:8000.
	$(RUN) --no-dev radiofix serve

install: $(UV)  ## Put every command, training and simulation included, in .venv/bin.
	$(UV) sync --locked --all-extras

test: $(UV)
	$(DEV) pytest

test-system: $(UV)  ## The tests that need system programs; .ci/run lists them.
	$(DEV) pytest -m system

lint: $(UV)
	$(DEV) ruff check .
	$(DEV) ruff format --check .
	$(DEV) mypy
	$(DEV) lint-imports

$(UV):
	$(PYTHON) -m venv .tools
	.tools/bin/pip install --quiet uv==0.14.0
