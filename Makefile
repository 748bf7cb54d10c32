PYTHON ?= python3
BIN := .venv/bin

.PHONY: browser install demo test lint bench

install: .venv/installed

demo: .venv/installed
	@$(BIN)/salticid demo $(if $(URL),"$$URL")

test: .venv/installed-dev browser
	$(BIN)/pytest -n 2

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: .venv/installed-bench browser
	$(BIN)/python -m benchmarks $(ONLY)

# Debian's Chromium where we may install it, and otherwise Playwright's, which needs no privileges.
browser: .venv/installed-dev
	@$(BIN)/python -c 'from salticid.browser import finding; finding.executable()' 2>/dev/null \
		|| { [ "$$(id -u)" = 0 ] && apt-get -qq update && apt-get -qq install chromium-headless-shell >/dev/null; } \
		|| $(BIN)/playwright install chromium-headless-shell

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/installed: pyproject.toml | $(BIN)/python
	$(BIN)/pip install --quiet --editable .
	@$(BIN)/python -m compileall -q src
	@touch $@

.venv/installed-%: pyproject.toml | $(BIN)/python
	$(BIN)/pip install --quiet --editable '.[$*]'
	@$(BIN)/python -m compileall -q src
	@touch $@ .venv/installed
