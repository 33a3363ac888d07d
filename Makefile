PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo lab test lint benchmarks

demo: .venv/has-instructor
	$(BIN)/pcalab demo

lab: .venv/has-learner
	$(BIN)/pcalab start

# Three at a time keep two cores busy, since many tests wait for a browser or a kernel.
test: .venv/has-test
	$(BIN)/pytest -n 3 --dist worksteal $(OPTIONS)

lint: .venv/has-lint
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache --no-logo

benchmarks: .venv/has-test
	$(BIN)/python -m benchmarks $(OPTIONS)

# Each command installs only its own group from pyproject.toml, at the versions in requirements.txt.
.venv/has-%: .venv/ready
	$(BIN)/python -m pip install --quiet --only-binary :all: --no-compile --constraint requirements.txt --group $*
	@# pip would compile on one core, and the packages' own tests too.
	-@$(BIN)/python -W ignore -m compileall -qq -j 0 -x '/tests?/' .venv/lib
	touch $@

.venv/ready: requirements.txt pyproject.toml
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 14) and "pcalab needs Python 3.14 or newer. Try: make PYTHON=python3.14")'
	$(PYTHON) -m venv --clear .venv
	$(BIN)/python -m pip install --quiet --no-deps -e .
	touch $@
