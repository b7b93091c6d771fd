# make exp3 [DATA=folder] [ARGS="--window 10s"]. Each file in experiments/ is a target.
PYTHON ?= python3
VENV := .venv
BIN := $(VENV)/bin
EXPERIMENTS := $(basename $(notdir $(wildcard experiments/*.toml)))
FAST := $(if $(filter --fast,$(ARGS)),$(VENV)/.fast)
CLUSTER := $(if $(filter --scheduler%,$(ARGS)),$(VENV)/.cluster)

# DATA reaches the shell as a variable, so that spaces and quotes in a path stay as they are.
override WEKAHAR_DATA := $(value DATA)
export WEKAHAR_DATA
unexport DATA

.PHONY: help install arff test lint bench $(EXPERIMENTS)

help:
	@echo 'make EXPERIMENT [DATA=folder] [ARGS="..."]: $(EXPERIMENTS)'
	@echo 'make arff DATA=folder, make install, make test [ALL=1], make lint, make bench'

install: $(VENV)/.base

$(EXPERIMENTS): $(VENV)/.base $(FAST) $(CLUSTER)
	@$(BIN)/wekahar run $@ $(if $(value DATA),--data "$$WEKAHAR_DATA") \
		$(if $(filter exp%,$@),--arff-to arff_out) $(ARGS)

uci-models: $(VENV)/.deep

arff: $(VENV)/.base
	@$(BIN)/wekahar arff "$${WEKAHAR_DATA:-demo}" $(ARGS)

# Each core runs tests, so the threads of BLAS and PyTorch would only wait for one another.
test: $(VENV)/.test $(VENV)/.fast $(if $(ALL),$(VENV)/.cluster $(VENV)/.deep)
	OMP_NUM_THREADS=1 $(BIN)/python -m pytest -n auto --dist loadfile $(if $(ALL),,-m 'not slow') $(ARGS)

lint: $(VENV)/.test $(VENV)/.fast $(VENV)/.cluster $(VENV)/.deep
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache

bench: $(VENV)/.bench $(VENV)/.fast
	$(BIN)/python -m benchmarks $(ARGS)

$(VENV)/.base: setup.cfg
	$(PYTHON) -m venv $(VENV)
	$(BIN)/python -m pip install --quiet --editable .
	@$(BIN)/python -m compileall -q wekahar
	@touch $@

$(addprefix $(VENV)/.,fast deep cluster test bench): $(VENV)/.%: $(VENV)/.base
	$(BIN)/python -m pip install --quiet --editable '.[$*]'
	@touch $@
