PYTHON ?= python3
VENV := .venv
BIN := $(VENV)/bin

.PHONY: demo test lint messages bench

demo: $(VENV)/test-installed
	DEMO_SITE="$(SITE)" DEMO_PORT="$(PORT)" $(BIN)/python manage.py demo

test: $(VENV)/test-installed
	$(BIN)/pytest $(ARGS)

lint: $(VENV)/ci-installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-logo
	$(BIN)/python -m django makemigrations --check --dry-run --settings tests.settings

bench: $(VENV)/bench-installed
	$(BIN)/python -m benchmarks $(if $(SITE),--site "$(SITE)") $(ARGS)

messages: $(VENV)/test-installed
	cd recommender_app && ../$(BIN)/django-admin makemessages -l nl --no-location --no-obsolete --no-wrap
	cd recommender_app && ../$(BIN)/django-admin compilemessages

$(BIN)/python:
	$(PYTHON) -m venv $(VENV)

$(VENV)/%-installed: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable ".[$*]"
	touch $@
