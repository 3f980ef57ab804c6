PYTHON ?= python3
BUILD := $(CURDIR)/.build
BIN := .venv/bin
WORKERS := --numprocesses=auto --maxprocesses=4 --dist=loadfile --no-loadscope-reorder
SUDO := $(if $(filter 0,$(shell id -u)),,sudo)

# Caches stay in the checkout.
export PIP_CACHE_DIR := $(BUILD)/pip
export EDGE_TRACKER_CACHE := $(BUILD)/cache

SYSTEM_PACKAGES := arduino-core-avr avr-libc ca-certificates chromium debian-archive-keyring gcc gcc-avr git \
	libc6-dev libelf-dev libsimavr-dev mmdebstrap mosquitto mosquitto-clients openssl qemu-user shellcheck systemd

.PHONY: demo test test-without-rigs lint test-tools system-packages peer-packages

demo: .venv/has-package
	$(BIN)/edge-tracker demo

# The scratch folder is not in the checkout, since the path of a socket must be short.
test: lint
	scratch=$$(mktemp -d) && trap 'rm -rf "$$scratch"' EXIT && TMPDIR=$$scratch $(BIN)/pytest $(WORKERS) $(PYTEST_ARGS)

test-without-rigs: export EDGE_TRACKER_ARM_RIG := none
test-without-rigs: export EDGE_TRACKER_CAMERA_RIG := none
test-without-rigs: test

lint: .venv/has-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

test-tools: system-packages .venv/has-dev
	$(BIN)/pip install --quiet --editable '.[train]'
	PATH="$(CURDIR)/$(BIN):$$PATH" tools/arm/build.sh
	$(if $(SUDO),sudo --preserve-env) env PATH="$(CURDIR)/$(BIN):$$PATH" tools/camera_rig/build.sh

system-packages:
	$(SUDO) apt-get update --quiet
	$(SUDO) env DEBIAN_FRONTEND=noninteractive apt-get install --quiet --yes --no-install-recommends $(SYSTEM_PACKAGES)

# These few have the same names on Ubuntu, where the rigs cannot be built.
peer-packages: SYSTEM_PACKAGES := mosquitto mosquitto-clients openssl shellcheck
peer-packages: system-packages

$(BIN)/pip:
	$(PYTHON) -m venv .venv

.venv/has-package: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --editable .
	touch $@

.venv/has-dev: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --editable '.[dev]'
	touch $@ .venv/has-package
