PYTHON ?= python3
PORT ?= 8000
BIN := .venv/bin
LOWEST ?= .venv/lowest
PYTEST := pytest -n auto --maxprocesses 4 --dist loadfile --no-loadscope-reorder

# Tests start many processes, each of which would compile the whole project again.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: run test test-lowest lint format benchmark-tools

run: .venv/has-app
	@exec $(BIN)/labelwright serve --port $(PORT)

test: .venv/has-test
	$(BIN)/$(PYTEST) $(ARGS)

test-lowest: $(LOWEST)/has-test
	$(LOWEST)/bin/$(PYTEST) $(ARGS)

lint: .venv/has-test .venv/has-lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/python .ci/format.py --check
	$(BIN)/mypy
	$(BIN)/lint-imports

format: .venv/has-lint
	$(BIN)/ruff format .
	$(BIN)/python .ci/format.py

benchmark-tools: .venv/has-benchmarks

$(BIN)/pip:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Labelwright needs Python 3.11 or newer. Name one with: make run PYTHON=python3.12")'
	$(PYTHON) -m venv .venv

# The test tools have no floors, so they come second, and leave what is installed as it is.
$(LOWEST)/has-test: pyproject.toml
	$(PYTHON) -m venv --clear $(LOWEST)
	$(LOWEST)/bin/pip install --quiet --disable-pip-version-check uv
	$(LOWEST)/bin/uv pip install --quiet --python $(LOWEST) --resolution lowest-direct -e .
	$(LOWEST)/bin/uv pip install --quiet --python $(LOWEST) -e '.[test]'
	@touch $@

.venv/has-app: pyproject.toml constraints.txt | $(BIN)/pip
	@echo "Installing into .venv. This takes a minute or two, once."
	@$(BIN)/pip install --quiet --disable-pip-version-check -c constraints.txt -e .
	@touch $@

.venv/has-%: pyproject.toml constraints.txt | $(BIN)/pip
	$(BIN)/pip install --quiet --disable-pip-version-check -c constraints.txt -e '.[$*]'
	@touch $@ .venv/has-app
