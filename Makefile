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

# Trains the three starters into build/starters. It needs LUSWEB_REAL_DATA, and docs/models.md has
# the steps that follow. Run it again to resume.
MADE := build/starters
OPEN_CLIPS = --from "$(LUSWEB_REAL_DATA)/pocus" --labels $(MADE)/open.csv
ON_TRUNK = --preset distil --trunk $(MADE)/starter-lung-map $(OPEN_CLIPS)
TRAIN = $(BIN)/lusweb train --out $(@D)

starters: $(MADE)/starter-view/card.json $(MADE)/starter-b-lines/card.json

$(MADE)/open.csv: | .venv/tests
	mkdir -p $(MADE)
	$(BIN)/python -m benchmarks.open_clips $@

$(MADE)/first-map/card.json: | .venv/tests
	$(TRAIN) lung-map --from simulator --set epochs=15

$(MADE)/starter-lung-map/card.json: $(MADE)/open.csv $(MADE)/first-map/card.json
	$(TRAIN) lung-map $(OPEN_CLIPS) --base $(MADE)/first-map --preset long --frames 32000 \
		--set learning_rate=0.002 --set frames_per_clip=24

$(MADE)/view-teacher/card.json: | .venv/tests
	$(TRAIN) view --from simulator

$(MADE)/b-line-teacher/card.json: | .venv/tests
	$(TRAIN) b-lines --from simulator --preset ensemble

$(MADE)/starter-view/card.json: $(MADE)/starter-lung-map/card.json $(MADE)/view-teacher/card.json
	$(TRAIN) view $(ON_TRUNK) --base $(MADE)/view-teacher --set gate_shift=1.3

$(MADE)/uncalibrated/card.json: $(MADE)/starter-lung-map/card.json $(MADE)/b-line-teacher/card.json
	$(TRAIN) b-lines $(ON_TRUNK) --base $(MADE)/b-line-teacher --name starter-b-lines

$(MADE)/starter-b-lines/card.json: $(MADE)/uncalibrated/card.json
	$(BIN)/lusweb tune $(<D) calibration --from "$(LUSWEB_REAL_DATA)/blues" --label-column b_lines \
		--out $(@D)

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
