PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test lint chaos bench screenshot train lock

demo: .venv/.run
	@$(BIN)/teranga demo

# The tests start hundreds of processes, which PYTHONDONTWRITEBYTECODE would have compile anew.
test: lint
	$(BIN)/python -m compileall -q config graphs producers teranga worker
	$(BIN)/pytest -n 3 --dist worksteal

lint: .venv/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/deptry .

chaos: .venv/.dev
	$(BIN)/python -m tests.chaos $(ARGS)

bench: .venv/.dev
	$(BIN)/python -m tests.bench $(ARGS)

screenshot: .venv/.dev
	$(BIN)/python -m tests.console.screenshot $(ARGS)

train: .venv/.dev
	$(BIN)/python -W ignore -m training

lock: $(BIN)/uv
	$(BIN)/uv pip compile pyproject.toml --all-extras --universal --python-version 3.11 \
		--no-header --no-annotate --quiet -o requirements.lock

$(BIN)/uv:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Teranga needs Python 3.11 or later")'
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --disable-pip-version-check uv

.venv/.run: pyproject.toml requirements.lock | $(BIN)/uv
	$(BIN)/uv pip install --quiet --python .venv --compile-bytecode -c requirements.lock -e .
	@touch $@

.venv/.dev: pyproject.toml requirements.lock | $(BIN)/uv
	$(BIN)/uv pip install --quiet --python .venv --compile-bytecode -c requirements.lock -e '.[dev]'
	@touch $@ .venv/.run
