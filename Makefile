# The first of these that is within pyproject.toml's requires-python, or PYTHON if that is.
CANDIDATES := $(or $(PYTHON),python3 python3.14 python3.13 python3.12 python3.11)
SUPPORTED := import sys; sys.exit(not (3, 11) <= sys.version_info < (3, 15))
FOUND = $(shell for each in $(CANDIDATES); do $$each -c '$(SUPPORTED)' 2>/dev/null && echo $$each && break; done)
INTERPRETER = $(or $(FOUND),$(error Muniment needs Python 3.11 to 3.14. Tried: $(CANDIDATES). Install one, or set PYTHON))
BIN := .venv/bin
UV := $(BIN)/uv --quiet

.PHONY: install run test test-clients test-shared test-newest fuzz check bench plot generated lock

install: .venv/installed

$(BIN)/uv:
	$(INTERPRETER) -m venv .venv
	$(BIN)/pip install --quiet uv==0.14.0
	$(UV) pip uninstall --python $(BIN)/python setuptools # Python 3.11 brings it, and it slows the start of every hook

.venv/installed: pyproject.toml requirements.lock | $(BIN)/uv
	$(UV) pip install --python $(BIN)/python --compile-bytecode --requirement requirements.lock --editable .
	touch $@

run: install
	$(BIN)/muniment serve

test: install
	$(BIN)/pytest --numprocesses 2 --dist loadfile

# Against real programs: MCP Inspector, the conformance suite, the coding CLIs, MinIO and Chromium.
test-clients: install
	$(BIN)/pytest tests/clients

# Two appliances on one store: a WebSocket bridge to the embedded engine, or a server given as STORE=ws://HOST:PORT.
test-shared: install
	$(BIN)/pytest tests/functions --numprocesses 2 --dist loadfile --shared-store $(or $(STORE),bridge)

# On the newest Python that is supported: every type is resolved, the server runs, and a hook imports nothing heavy.
test-newest: build/newest/bin/python | $(BIN)/uv
	$(UV) pip install --python $< --requirement requirements.lock --editable .
	$< -m pytest --numprocesses 2 --dist loadfile tests/appliance/test_asgi.py tests/appliance/test_reference.py \
		tests/appliance/web tests/client/hooks/test_hooks.py tests/client/hooks/test_work.py tests/core/formats

build/newest/bin/python:
	micromamba create --quiet --yes --prefix '$(CURDIR)/build/newest' --override-channels --channel conda-forge python=3.14

fuzz: install
	$(BIN)/python -m tests.fuzz_api

bench: install
	$(if $(DATA),,$(error Give the folder that holds locomo10.json and beam/: make bench DATA=path))
	$(BIN)/python -m bench $(DATA) $(PARTS)

plot: install
	$(UV) run --no-project --with matplotlib python -P bench/plot.py

generated: install
	$(BIN)/python client/generate_sdk.py
	$(BIN)/python -m muniment.reference > docs/reference.md

check: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

lock: | $(BIN)/uv
	$(UV) pip compile pyproject.toml --all-extras --group dev --universal --python-version 3.11 --no-header --no-annotate \
		--output-file requirements.lock

-include packaging/packaging.mk
