PYTHON ?= python3
BIN := .venv/bin
INSTALLED := .venv/.installed
PIP := $(BIN)/python -m pip
TORCH := $(shell grep '^torch==' constraints.txt)

.PHONY: demo test lint install pins

demo: install
	$(BIN)/fedqa run --set target=70

test: install
	$(BIN)/pytest

lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

install: $(INSTALLED)

# On Linux the usual torch brings gigabytes of CUDA. Without a GPU, take the CPU build: from a wheel
# that pip already finds on disk, or else from PyTorch's index.
$(INSTALLED): pyproject.toml constraints.txt
	@$(PYTHON) -c 'import sys; sys.version_info >= (3, 11) or sys.exit("FedQA needs Python 3.11 or later: make PYTHON=...")'
	test -x $(BIN)/pip || $(PYTHON) -m venv .venv
	@if [ "$$(uname)" = Linux ] && ! nvidia-smi -L >/dev/null 2>&1; then \
	  $(PIP) install --no-deps --no-index '$(TORCH)+cpu' 2>/dev/null || \
	  $(PIP) install --no-deps --retries 1 --timeout 20 --index-url https://download.pytorch.org/whl/cpu '$(TORCH)' || \
	  echo "PyTorch's CPU index is out of reach, so torch comes with CUDA."; \
	fi
	$(PIP) install --constraint constraints.txt --editable '.[dev]'
	@grep -q quiet.env $(BIN)/activate || echo '. "$$VIRTUAL_ENV/../experiments/engines/quiet.env"' >> $(BIN)/activate
	@touch $@

pins:
	{ head -n 1 constraints.txt; $(PIP) freeze --exclude-editable | sed 's/+cpu$$//'; } > constraints.new
	mv constraints.new constraints.txt
