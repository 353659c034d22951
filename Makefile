# Each target builds the environment it needs in .venv. PYTHON must be 3.11 or later.
PYTHON ?= python3
VENV ?= .venv
CORES ?= all
ARGS ?=

BIN := $(VENV)/bin
INSTALL := $(BIN)/python -m pip install --quiet --disable-pip-version-check -c constraints.txt

.PHONY: reproduce test lint figures benchmark reference

reproduce: $(VENV)/.runtime
	$(BIN)/snakemake --cores=$(CORES) $(ARGS)

test: $(VENV)/.dev
	$(BIN)/python -m pytest $(ARGS)

lint: $(VENV)/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/snakefmt --check Snakefile workflow

# Redraw every figure from the committed tables. Nothing is fetched or fitted.
figures: $(VENV)/.runtime
	$(BIN)/python -m bursty.report results/reference/tables results

benchmark: $(VENV)/.dev
	$(BIN)/python -m benchmarks $(ARGS)

# Replace the committed tables with those of the last run. No rule may write them: a clone
# with committed outputs would have nothing to do.
reference: results/provenance.json
	rm -rf results/reference/tables
	mkdir -p results/reference/tables
	cp results/tables/*.csv results/reference/tables
	cp results/provenance.json results/reference
	cp results/figures/accuracy.png docs/figures

$(BIN)/pip:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "bursty needs Python 3.11 or later; name one with PYTHON=")'
	$(PYTHON) -m venv $(VENV)

$(VENV)/.runtime: pyproject.toml constraints.txt | $(BIN)/pip
	$(INSTALL) -e .
	@touch $@

$(VENV)/.dev: pyproject.toml constraints.txt | $(BIN)/pip
	$(INSTALL) -e '.[dev]'
	@touch $(VENV)/.runtime $@
