PYTHON ?= python3
UV := .tools/bin/uv
RUN := $(UV) run --locked
DEV := $(RUN) --all-extras

export ORT_DISABLE_TELEMETRY := 1
export UV_COMPILE_BYTECODE := 1
# The locked pysimdjson and h5py have no wheels for 3.14. If need be, uv downloads an older Python.
export UV_PYTHON ?= >=3.11,<3.14

.PHONY: serve install test test-system lint openapi models

serve: $(UV)  ## Serve the shipped models on 127.0.0.1:8000.
	$(RUN) --no-dev radiofix serve

install: $(UV)  ## Put every command, training and simulation included, in .venv/bin.
	$(UV) sync --locked --all-extras

test: $(UV)  ## A file's tests stay in one process, because they share trained bundles and servers.
	$(DEV) pytest --numprocesses logical --maxprocesses 4 --dist loadfile

test-system: $(UV)  ## The tests that need system programs; .ci/run lists them.
	$(DEV) pytest -m system

lint: $(UV)
	$(DEV) ruff check .
	$(DEV) ruff format --check .
	$(DEV) mypy
	$(DEV) lint-imports

openapi: $(UV)  ## Regenerate the committed specification.
	$(DEV) python -m radiofix.api.openapi > openapi/openapi.json.new || (rm openapi/openapi.json.new; false)
	mv openapi/openapi.json.new openapi/openapi.json

models: $(UV)  ## Rebuild the shipped bundles and their examples.
	$(DEV) python models/rebuild.py

$(UV):
	$(PYTHON) -m venv .tools
	.tools/bin/pip install --quiet uv==0.14.0
