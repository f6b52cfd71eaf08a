PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/pip install --quiet --no-compile --constraint constraints.txt --editable
# Debian's names for what the tests need beside Python: three browsers, Node.js, a PDF reader, fonts,
# a PACS and DICOM tools.
SYSTEM := chromium nodejs npm poppler-utils procps fonts-noto-core fonts-noto-cjk \
	firefox-esr webkit2gtk-driver xvfb orthanc dcmtk dicom3tools iproute2 \
	gstreamer1.0-libav gstreamer1.0-plugins-good gstreamer1.0-plugins-bad gstreamer1.0-gl
SUDO := $(shell [ "$$(id -u)" = 0 ] || echo sudo)

# Python then compiles each module once, and only those that are used.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: run test test-services benchmark lint format starters

run: .venv/product
	$(BIN)/lusweb demo $(ARGS)

test: .venv/tests lint
	$(BIN)/pytest --numprocesses=2 --dist=loadfile --no-loadscope-reorder $(ARGS)

# The web tests again, but for two long ones that train, on PostgreSQL, Redis and S3.
test-services: .venv/tests
	$(BIN)/python -m tests.installs.stack $(BIN)/pytest --numprocesses=2 --dist=loadfile tests/app tests/contracts/test_routes.py \
		-k "not whole_loop and not trains_a_model"

benchmark: .venv/tests
	$(BIN)/python -m benchmarks $(ARGS)

# The pages are checked against types made from the API's schema. Their generator needs
# TypeScript 5, so package.json runs it through npx, apart from the compiler that checks.
lint: .venv/tests
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache
	mkdir -p build
	$(BIN)/python manage.py spectacular --settings=tests.settings --file=build/schema.yaml
	npm run --silent api-types
	npx tsc --checkJs
	npx prettier --log-level warn --check frontend

format: .venv/tests
	$(BIN)/ruff format .
	npx prettier --log-level warn --write frontend

# Trains the two starter classifiers into build/starters. docs/models.md has the steps that follow.
starters: .venv/tests
	$(BIN)/lusweb train view --from simulator --seed 0 --out build/starters/starter-view
	$(BIN)/lusweb train b-lines --from simulator --preset ensemble --seed 0 --out build/starters/starter-b-lines

$(BIN)/pip:
	$(PYTHON) -m venv .venv

.venv/product: pyproject.toml constraints.txt | $(BIN)/pip
	$(INSTALL) .
	touch $@

.venv/tests: .venv/test-packages .venv/test-programs
	touch $@

.venv/test-packages: pyproject.toml constraints.txt | $(BIN)/pip
	$(INSTALL) ".[test]"
	touch $@

.venv/test-programs: package.json | $(BIN)/pip
	@if ! command -v apt-get > /dev/null; then \
		echo "Install these with your own package manager, if you lack them: $(SYSTEM)"; \
	else \
		missing=$$(for name in $(SYSTEM); do \
			command -v $${name%js} > /dev/null || dpkg -s $$name > /dev/null 2>&1 || echo $$name; done); \
		[ -z "$$missing" ] || { $(SUDO) apt-get update -q && $(SUDO) apt-get install -qy $$missing; }; \
	fi
	npm install --silent --no-package-lock
	touch $@
