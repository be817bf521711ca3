PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/python -m pip install --quiet --constraint constraints.txt
TORCH := $(shell grep '^torch==' constraints.txt)

.PHONY: demo test install

demo: install
	$(BIN)/spacy-absa analyze examples/reviews.csv -o demo/opinions.jsonl
	$(BIN)/spacy-absa report demo/opinions.jsonl -o demo/report.html --by product --date date

test: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/lint-imports
	$(BIN)/mypy
	OMP_NUM_THREADS=1 $(BIN)/python -m pytest --numprocesses 2 --dist loadfile

install: .venv/installed

# On Linux, pip's usual torch brings gigabytes of CUDA. Take a CPU build if pip knows of one;
# otherwise uv picks the build that suits the machine.
.venv/installed: pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(INSTALL) '$(TORCH)+cpu' 2>/dev/null || \
		{ $(INSTALL) uv && $(BIN)/uv pip install --python $(BIN)/python --torch-backend auto '$(TORCH)'; }
	$(INSTALL) --editable '.[dev]'
	touch $@

# The lower bounds in pyproject.toml, on the lowest Python that it allows. uv fetches that if it must.
# On Linux, UV_TORCH_BACKEND=cpu spares the download of CUDA.
LOWEST_PYTHON := $(shell sed -n 's/^requires-python = ">=\(.*\)"/\1/p' pyproject.toml)
UV ?= uv
.PHONY: test-lowest
test-lowest:
	$(UV) venv --clear --python $(LOWEST_PYTHON) .venv-lowest
	$(UV) pip install --python .venv-lowest --resolution lowest-direct --extra spark -r pyproject.toml
	$(UV) pip install --python .venv-lowest --editable . hypothesis pytest
	.venv-lowest/bin/python -m pytest tests/smoke.py tests/analysis/test_spark.py

# The round trip through a real Label Studio, whose dependencies are kept apart from ours.
.PHONY: test-label-studio
test-label-studio: install .venv-label-studio/installed
	$(BIN)/python -m pytest integration --label-studio=.venv-label-studio/bin/label-studio

.venv-label-studio/installed:
	$(PYTHON) -m venv .venv-label-studio
	.venv-label-studio/bin/python -m pip install --quiet label-studio==1.23.2
	touch $@
