PYTHON ?= python3
BIN := .venv/bin
PYTEST := $(BIN)/pytest -n 4 --dist loadgroup -rsfE
SOURCE := corpusmith project spiders middlewares pipelines extractors

.PHONY: demo serve test test-all lint

demo: .venv/installed-base  ## Crawl a small bundled forum and show the Swiss German that was kept.
	@$(BIN)/python examples/demo.py

serve: .venv/installed-parquet  ## Open the workbench, to go from a seed to a dataset in the browser.
	@$(BIN)/corpusmith serve

test: .venv/installed-test  ## Run the quick tests, which need no service.
	$(PYTEST) -m "not slow"

test-all: .venv/installed-dev  ## Also install MongoDB, Splash, Chromium and pywb, and run the slow tests.
	tests/install-services
	REQUIRE_SERVICES=1 $(MAKE) test
	REQUIRE_SERVICES=1 $(PYTEST) -m slow

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/lint-imports
	$(BIN)/mypy $(SOURCE)

$(BIN)/python:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Corpusmith needs Python 3.11 or newer. Try: make PYTHON=python3.11")'
	$(PYTHON) -m venv .venv

.venv/installed-base: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable .
	$(BIN)/python -m compileall -q $(SOURCE)
	@touch $@

.venv/installed-%: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --no-warn-conflicts --editable '.[$*]'
	$(if $(filter test dev,$*),$(BIN)/python -m pip install --quiet --no-deps cmoncrawl)
	$(BIN)/python -m compileall -q $(SOURCE)
	@touch $@
