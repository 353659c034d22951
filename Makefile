# Each target builds the environment it needs in .venv, with the first Python on the PATH for which
# every dependency has a wheel. PYTHON= names another; 3.14 needs a C compiler.
HAS_WHEELS := import sys; sys.exit(not (3, 11) <= sys.version_info[:2] <= (3, 13))
PYTHON ?= $(shell for name in python3 python3.13 python3.12 python3.11 python; do \
	$$name -c '$(HAS_WHEELS)' 2>/dev/null && echo $$name && break; done)
VENV ?= .venv
CORES ?= all
ARGS ?=

BIN := $(VENV)/bin
INSTALL := $(BIN)/python -m pip install --quiet --disable-pip-version-check -c constraints.txt

.PHONY: reproduce test lint figures benchmark reference

# ARGS are Snakemake's. With flags other than these, such as -n, it runs directly and prints all it
# has to say. It then uses only a profile that they name.
reproduce: $(VENV)/.runtime
ifeq ($(filter-out -d --config --configfile,$(filter -%,$(ARGS))),)
	$(BIN)/bursty reproduce $(patsubst -d,-o,$(ARGS)) $(if $(filter -d,$(ARGS)),,-o .) \
		$(addprefix --cores=,$(filter-out all,$(CORES)))
else
	env -u SNAKEMAKE_PROFILE $(BIN)/snakemake --cores=$(CORES) $(ARGS)
endif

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
	$(BIN)/bursty report results/reference -o reference-report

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
	@test -n "$(PYTHON)" || { echo "bursty needs Python 3.11, 3.12 or 3.13; install one, or name it with PYTHON=" >&2; exit 1; }
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "bursty needs Python 3.11 or later; name one with PYTHON=")'
	$(PYTHON) -m venv $(VENV)

$(VENV)/.runtime: pyproject.toml constraints.txt | $(BIN)/pip
	$(INSTALL) -e .
	@touch $@

$(VENV)/.dev: pyproject.toml constraints.txt | $(BIN)/pip
	$(INSTALL) -e '.[dev]'
	@touch $(VENV)/.runtime $@
