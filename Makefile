PYTHON ?= python3
VENV ?= .venv
BIN = $(VENV)/bin
CORPORA ?= corpora/public
FUZZ_SECONDS ?= 120
COMPILED = $(shell find spamnb -name '*.pyx' -o -name '*.px[di]')

.PHONY: demo picture test lint corpora bench bench-accuracy bench-owners bench-imap bench-kinds bench-build faults fuzz clean

demo: $(VENV)/installed
	$(BIN)/spamnb train --model build/demo/model.json \
		--ham corpora/sample/ham.mbox --spam corpora/sample/spam.mbox
	$(BIN)/spamnb classify --model build/demo/model.json --explain corpora/sample/new

picture: $(VENV)/installed
	$(BIN)/python docs/picture.py docs/explain.svg

test: $(VENV)/installed-dev
	$(BIN)/pytest -q -n auto

lint: $(VENV)/installed-dev
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports

# From the publishers, or with FROM=folder from local archives.
corpora:
	$(PYTHON) corpora/fetch.py --into $(CORPORA) $(if $(FROM),--from "$(FROM)")

bench: bench-build
	build/bench/bin/python benchmarks/speed.py --corpora $(CORPORA)
	build/bench/bin/python benchmarks/mail_server.py --corpora $(CORPORA)

bench-owners: bench-build
	build/bench/bin/python benchmarks/owners.py --corpora $(CORPORA)

bench-imap: bench-build
	build/bench/bin/python benchmarks/imap.py --corpora $(CORPORA)

# A build installed as users install it: an editable one starts more slowly.
bench-build:
	$(PYTHON) -m venv build/bench
	build/bench/bin/pip install -q .

bench-accuracy: $(VENV)/installed
	$(BIN)/python benchmarks/accuracy.py --corpora $(CORPORA)

bench-kinds: $(VENV)/installed-dev
	$(BIN)/python benchmarks/kinds.py --corpora $(CORPORA)
	$(BIN)/python benchmarks/sorting.py --corpora $(CORPORA)

faults: $(VENV)/installed-dev
	FAULT_ROUNDS=200 $(BIN)/pytest -q tests/test_faults.py
	$(BIN)/python benchmarks/soak.py $(CORPORA)/spamassassin/index

fuzz: $(VENV)/installed
	$(BIN)/pip install -q atheris
	for target in fuzz/*.py; do \
		$(BIN)/python -P $$target -max_total_time=$(FUZZ_SECONDS) -artifact_prefix=build/ || exit; \
	done

clean:
	rm -rf $(VENV) build spamnb.egg-info spamnb/*/*.so spamnb/*/*/*.so

$(VENV)/installed $(VENV)/installed-dev: pyproject.toml setup.py $(COMPILED)
	test -x $(BIN)/pip || $(PYTHON) -m venv $(VENV)
	$(BIN)/pip install -q -e '.$(if $(findstring -dev,$@),[dev])'
	touch $(VENV)/installed $@
