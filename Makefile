# The system's own comes first if it will do: the manual installs that one, and it is built for speed.
PYTHON ?= $(shell /usr/bin/python3 -c 'import ensurepip, tomllib' 2>/dev/null && echo /usr/bin/)python3
BIN := .venv/bin
UV := .venv/uv/bin/uv
JS := .ci/javascript
DENO := DENO_NO_UPDATE_CHECK=1 .venv/deno/bin/deno

.PHONY: setup demo manual lint lint-js test test-usb test-deploy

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

# Writes the tables of docs/settings.md again, from the settings' models.
manual: setup
	$(BIN)/python -m tests.manual.settings_page

# Only `make lint` needs these, so `make setup` leaves them out.
.venv/deno/ready: $(JS)/requirements.txt $(JS)/deno.json $(JS)/deno.lock | .venv/ready
	$(UV) pip install --quiet --require-hashes --target .venv/deno -r $(JS)/requirements.txt
	$(DENO) install --quiet --config $(JS)/deno.json
	touch $@

lint: setup lint-js
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

lint-js: .venv/deno/ready
	$(DENO) run --allow-all --config $(JS)/deno.json eslint \
		--config $(JS)/eslint.config.js --max-warnings 0 controller sim_hardware

# Twice as many workers as cores, because many tests wait on real time. Their files go in memory
# where it has room, and their child processes start from bytecode and with no idle threads.
test: WORKERS ?= 4
test: TMPDIR ?= $(shell findmnt -bnro avail,options /dev/shm | awk '$$1 > 2^32 && !/noexec/ {print "/dev/shm"; exit}')
test: setup
	.ci/system-packages
	TMPDIR="$(or $(TMPDIR),/tmp)" PYTHONDONTWRITEBYTECODE= OPENBLAS_NUM_THREADS=1 \
		$(BIN)/pytest -n $(WORKERS) --dist loadfile --no-loadscope-reorder $(ARGS)

# The USB drivers through real libusb and Debian's kernel, under qemu.
test-usb: KERNEL ?= $(HOME)/.cache/upcard/kernel
test-usb: setup
	tests/usb_kernel/prepare "$(KERNEL)"
	UPCARD_TEST_KERNEL="$(KERNEL)" $(BIN)/pytest tests/usb_kernel/real_kernel.py $(ARGS)

# The manual's installation on a bare Debian, in containers under systemd. It needs root.
test-deploy: DEBIAN ?= $(HOME)/.cache/upcard/deploy
test-deploy: setup
	tests/deploy/live/prepare "$(DEBIAN)"
	UPCARD_TEST_DEBIAN="$(DEBIAN)" $(BIN)/pytest tests/deploy/live/real_systemd.py $(ARGS)
