PYTHON ?= python3
BIN := .venv/bin
unexport PYTHONDONTWRITEBYTECODE  # The extras are large, so only what is imported gets compiled.
export PATH := $(PATH):$(CURDIR)/.venv/seaweedfs/bin

.PHONY: browser s3 install demo test test-vital test-all lint bench

install: .venv/installed

demo: .venv/installed
	@$(BIN)/salticid demo $(if $(URL),"$$URL")

test: .venv/installed-dev browser
	$(BIN)/pytest -n 2 --quick

test-vital: .venv/installed-dev browser
	$(BIN)/pytest -n 2 --vital

test-all: .venv/installed-dev browser s3
	$(BIN)/pytest -n 2

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# The comparison with other crawlers needs neither a browser nor S3.
bench: .venv/installed-bench $(if $(filter-out peers,$(or $(ONLY),all)),browser s3)
	$(BIN)/python -m benchmarks $(ONLY)

# Debian's Chromium where we may install it, and otherwise Playwright's, which needs no privileges.
browser: .venv/installed-dev
	@$(BIN)/python -c 'from salticid.browser import discovery; discovery.executable()' 2>/dev/null \
		|| { [ "$$(id -u)" = 0 ] && apt-get -qq update && apt-get -qq install chromium-headless-shell >/dev/null; } \
		|| $(BIN)/playwright install chromium-headless-shell

# An S3 server, from conda-forge. With no micromamba, the test that needs it is skipped.
s3: | $(BIN)/python
	@command -v weed >/dev/null || ! command -v micromamba >/dev/null \
		|| micromamba create --quiet --yes --prefix $(CURDIR)/.venv/seaweedfs --channel conda-forge seaweedfs

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/installed: pyproject.toml | $(BIN)/python
	$(BIN)/pip install --quiet --editable .
	@$(BIN)/python -m compileall -q src
	@touch $@

.venv/installed-%: pyproject.toml | $(BIN)/python
	$(BIN)/pip install --quiet --no-compile --editable '.[$*]'
	@$(BIN)/python -m compileall -q src
	@touch $@ .venv/installed
