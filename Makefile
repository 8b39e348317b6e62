PYTHON ?= python3
BIN := .venv/bin

.PHONY: run install dev test lint

run: install
	$(BIN)/jotnow serve $(ARGS)

install: .venv/installed
	@test -n "$$DATABASE_URL" || scripts/install-postgres

dev: .venv/installed-dev
	@scripts/install-postgres

test: dev
	$(BIN)/pytest $(ARGS)

lint: dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

.venv/installed: requirements.txt pyproject.toml
	test -x $(BIN)/pip || $(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --editable .
	@touch $@

.venv/installed-dev: .venv/installed requirements-dev.txt
	$(BIN)/python -m pip install --quiet --requirement requirements-dev.txt
	@touch $@
