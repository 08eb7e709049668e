PYTHON ?= python3
BIN := .venv/bin
INSTALLED := .venv/installed

.PHONY: run test lint wheel-check study clean

run: $(INSTALLED)
	$(BIN)/python -m experiments.run $(ARGS)

# The kernels are compiled first, once, so that the test processes do not each compile them.
test: $(INSTALLED)
	$(BIN)/python -m experiments.precompile
	$(BIN)/python -m pytest -n 2 --dist worksteal $(ARGS)

lint: $(INSTALLED)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

wheel-check: $(INSTALLED)
	bash .ci/check-wheel $(BIN)/python

study: $(INSTALLED)
	$(BIN)/python -m experiments.study $(ARGS)

clean:
	rm -rf .venv build dist *.egg-info
	find . -name __pycache__ -prune -exec rm -rf {} +

$(INSTALLED): pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --disable-pip-version-check -c constraints.txt -e '.[dev]'
	touch $@
