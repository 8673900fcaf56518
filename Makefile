PYTHON ?= python3
BIN := .venv/bin
LOWEST := build/lowest
PYTEST_FLAGS ?= --numprocesses auto --dist loadfile

.PHONY: demo test quick test-lowest lint docs reference pictures benchmarks freeze

demo: .venv/.has-package
	$(BIN)/featurefront fit examples/admissions.csv --target transferred --out runs/demo --overwrite

test: .venv/.has-dev
	$(BIN)/pytest $(PYTEST_FLAGS)

quick: .venv/.has-dev
	$(BIN)/pytest $(PYTEST_FLAGS) -m 'not slow'

# Old libraries call what the current versions of their own dependencies deprecate.
# Two versions of Numba would keep replacing each other's cache beside the source.
test-lowest: $(LOWEST)/.has-test
	NUMBA_CACHE_DIR=$(abspath $(LOWEST))/numba $(LOWEST)/bin/pytest $(PYTEST_FLAGS) -W ignore::DeprecationWarning

lint: .venv/.has-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache

docs: .venv/.has-dev
	$(BIN)/sphinx-build --quiet --fail-on-warning --fresh-env --doctree-dir build/doctrees docs build/site

reference: .venv/.has-package
	$(BIN)/python tools/reference.py

# Each tutorial writes its pictures in the folder where its test runs it.
pictures: .venv/.has-dev
	mkdir -p build
	$(BIN)/pytest tests/test_docs.py -k 'examples and tutorials' --basetemp build/pictures
	cp build/pictures/*[0-9]/*.png docs/images/
	$(BIN)/python tools/picture.py

# These peers ask for an old pandas, and work with today's.
benchmarks: .venv/.has-benchmarks
	$(BIN)/pip install --quiet --no-deps autograd-gamma fasterrisk==0.1.10 hazardous lifelines
	$(BIN)/python benchmarks/update_docs.py $(ONLY)

freeze: .venv/.has-dev
	cd tests && $(abspath $(BIN))/python -m released.freeze

$(BIN)/pip:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Python 3.11 or later is needed: make PYTHON=...")'
	$(PYTHON) -m venv .venv

.venv/.has-package: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --editable .
	touch $@

.venv/.has-%: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --editable '.[$*]'
	touch $@

# The lowest versions are pinned first, so that the test tools come at current ones and cannot raise them.
$(LOWEST)/.has-test: pyproject.toml
	$(PYTHON) -m venv --clear $(LOWEST)
	$(LOWEST)/bin/pip install --quiet uv
	$(LOWEST)/bin/uv pip compile --quiet --python $(LOWEST) --resolution lowest-direct pyproject.toml \
		--extra cluster --extra parquet --extra stats --output-file $(LOWEST)/pins.txt
	$(LOWEST)/bin/uv pip install --quiet --python $(LOWEST) --constraints $(LOWEST)/pins.txt --editable '.[test]'
	touch $@
