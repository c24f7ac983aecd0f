PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test test-slow check wheel-check image-check bench pin

demo: .venv/base
	$(BIN)/siteproof demo

test: .venv/dev
	$(BIN)/pytest -n 2 -m "not slow"

test-slow: .venv/dev
	$(BIN)/pytest -m slow

check: .venv/dev
	$(BIN)/ruff check . .ci/check-image
	$(BIN)/ruff format --check . .ci/check-image
	mkdir -p .venv/import-root && ln -sfn $(CURDIR) .venv/import-root/siteproof # a clone may have any name
	cd .venv/import-root && ../bin/mypy --config-file $(CURDIR)/pyproject.toml
	cd .venv/import-root && ../bin/lint-imports --no-logo $(CURDIR)/pyproject.toml

wheel-check: .venv/dev
	UV=$(CURDIR)/$(BIN)/uv .ci/check-wheel

image-check: .venv/dev
	$(BIN)/python .ci/check-image

bench: .venv/bench
	$(BIN)/python -m tests.benchmarks.pipeline $(ARGS)

pin: $(BIN)/uv
	$(BIN)/uv pip compile --quiet --universal --python-version 3.11 --all-extras --no-header --no-annotate \
		pyproject.toml -o constraints.txt

$(BIN)/uv:
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --disable-pip-version-check uv

EXTRAS_dev := [dev,dask]
EXTRAS_bench := [bench,dask]

.venv/base .venv/dev .venv/bench: pyproject.toml constraints.txt | $(BIN)/uv
	$(BIN)/uv pip install --quiet --compile-bytecode --python $(BIN)/python --constraint constraints.txt \
		--editable ".$(EXTRAS_$(@F))"
	$(BIN)/python -m compileall -q -x '/\.|tests' . # an editable install leaves this to each process that starts
	touch $@
