PYTHON ?= python3
BIN := .venv/bin
READY := .venv/ready

.PHONY: setup lab demo test lint site benchmark exercises lock

setup: $(READY)

$(READY): requirements.lock pyproject.toml
	@test -x $(BIN)/python || $(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11))' || \
		{ echo "This needs Python 3.11 or later, and $(PYTHON) is not that. Name one: make setup PYTHON=python3.12" >&2; exit 1; }
	test -x $(BIN)/pip || $(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --disable-pip-version-check --constraint requirements.lock uv
	$(BIN)/uv pip install --quiet --python $(BIN)/python --compile-bytecode --requirement requirements.lock
	$(BIN)/uv pip install --quiet --python $(BIN)/python --no-deps --no-build-isolation --editable .
	$(BIN)/python -m compileall -q autograder course_utils
	touch $@

lab: setup
	$(BIN)/course lab

demo: setup
	$(BIN)/course demo

lint: setup
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

test: lint
	$(BIN)/pytest --quiet --numprocesses auto --dist worksteal
	$(BIN)/course verify

site: setup
	$(BIN)/python -m docs._site.build

benchmark: setup
	$(BIN)/python -m benchmarks

exercises: setup
	$(BIN)/python -m autograder.release.exercises

lock: setup
	$(BIN)/uv pip compile --quiet --universal --python-version 3.11 --no-header --no-annotate \
		--group dev --group site --output-file requirements.lock pyproject.toml
