# ONNX Runtime has no build for Python 3.15 yet, and Raspberry Pi OS has 3.13.
PYTHON ?= $(if $(shell command -v python3.14),python3.14,python3.13)
# The public collections, for `bench`, `weights` and the accuracy tests: see docs/architecture.md.
DATA ?= ../shared/data
# Devices accept only upgrades that this key signed, so it lives outside the clone.
KEY ?= $(HOME)/.config/lesionary/signing-key.pem
BIN := .venv/bin
export OPENBLAS_NUM_THREADS := 1

.PHONY: demo test lint browser bench model weights deb appliance-test

demo: .venv/installed
	$(BIN)/lesionary demo

test: lint browser
	LESIONARY_IMAGES="$(DATA)" $(BIN)/pytest -q -n auto --maxprocesses 4 --dist worksteal

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

browser: .venv/installed-dev
	command -v chromium || command -v chromium-browser || $(BIN)/playwright install --with-deps chromium \
		|| (apt-get update && apt-get install -y chromium)

bench: .venv/installed-dev
	$(BIN)/python -m scripts.bench "$(DATA)" build/atlas $(BENCH)

model: .train/installed
	.train/bin/python -m scripts.train.shipped "$(DATA)" build/model $(MODEL)

weights: .venv/installed-dev
	$(BIN)/python -m scripts.weights "$(DATA)" build/atlas
	$(BIN)/python -m tests.pipeline.describe.test_signature_version

deb: .venv/installed-dev
	$(BIN)/python -m scripts.package --key "$(KEY)"

appliance-test: .venv/installed-dev
	$(BIN)/pytest -v -s tests/appliance --appliance
	$(MAKE) bench BENCH="--only soak"

.venv/installed: pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(BIN)/pip install -q -c constraints.txt -e .
	touch $@

.venv/installed-dev: .venv/installed
	$(BIN)/pip install -q -c constraints.txt -e ".[dev]"
	@# lgpio has no wheels for our Pythons. With PYPI=1, it builds in its own C library.
	command -v swig || (apt-get update && apt-get install -y swig)
	PYPI=1 $(BIN)/pip install -q -c constraints.txt lgpio
	touch $@

.train/installed: pyproject.toml constraints.txt
	$(PYTHON) -m venv .train
	.train/bin/pip install -q -c constraints.txt -e ".[train]"
	touch $@
