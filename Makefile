PYTHON ?= python3
BIN := .venv/bin
unexport PYTHONDONTWRITEBYTECODE  # The extras are large, so only what is imported gets compiled.
export PATH := $(PATH):$(CURDIR)/.venv/seaweedfs/bin

.PHONY: browser s3 readers install demo test test-vital test-all lint bench

install: .venv/installed

demo: .venv/installed
	@$(BIN)/salticid demo $(if $(URL),"$$URL")

test: .venv/installed-dev browser
	$(BIN)/pytest -n 2 --quick

test-vital: .venv/installed-dev browser
	$(BIN)/pytest -n 2 --vital

test-all: .venv/installed-dev browser s3 readers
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

# The real readers of a WACZ. They have pins and licences of their own, so they stay out of the project's environment.
# wabac.js is one bundled file. With no npm, the tests that need it are skipped.
readers: .venv/readers/installed

.venv/readers/installed: | $(BIN)/python
	$(PYTHON) -m venv $(@D)
	$(@D)/bin/pip install --quiet --no-compile 'pywb==2.10.*' 'wacz==0.6.*' 'setuptools<81'
	! command -v npm >/dev/null || { cd $(@D) && tar xzf "$$(npm pack --silent @webrecorder/wabac@2.27.3)" package/dist/sw.js; }
	@touch $@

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
