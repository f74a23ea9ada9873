PYTHON ?= python3
BIN := .venv/bin
UV := .venv/uv/bin/uv

.PHONY: setup demo lint test test-usb

setup: .venv/ready

# uv gets an environment of its own, so that a sync never replaces the running program.
.venv/ready: pyproject.toml uv.lock
	test -x $(BIN)/python || $(PYTHON) -m venv .venv
	test -x $(UV) || { $(PYTHON) -m venv .venv/uv && .venv/uv/bin/pip install --quiet --disable-pip-version-check uv; }
	$(UV) sync --quiet --frozen --all-extras --compile-bytecode
	$(BIN)/python -m compileall -q controller drivers config sim_hardware
	touch $@

demo: setup
	$(BIN)/upcard-sim demo $(ARGS)

lint: setup
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

test: setup
	.ci/system-packages
	$(BIN)/pytest -n 2 $(ARGS)

# The USB drivers through real libusb and Debian's kernel, under qemu.
test-usb: KERNEL ?= $(HOME)/.cache/upcard/kernel
test-usb: setup
	tests/usb_kernel/prepare "$(KERNEL)"
	UPCARD_TEST_KERNEL="$(KERNEL)" $(BIN)/pytest tests/usb_kernel/real_kernel.py $(ARGS)
