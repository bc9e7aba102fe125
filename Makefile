PYTHON ?= python3
VENV ?= .venv
BIN = $(VENV)/bin
CORPORA ?= corpora/public
FUZZ_SECONDS ?= 600
FUZZERS = $(patsubst fuzz/%.py,fuzz-%,$(wildcard fuzz/*.py))
COMPILED = $(shell find spamnb -name '*.pyx' -o -name '*.px[di]')

.PHONY: demo picture test lint dist corpora bench bench-accuracy bench-owners bench-imap bench-kinds bench-build faults fuzz clean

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

# The source archive and, built from it, a wheel for this Python on most Linux systems.
dist:
	$(PYTHON) -m venv --clear build/dist
	build/dist/bin/pip install -q auditwheel build patchelf
	build/dist/bin/python -m build --outdir build/dist/out
	PATH="$(abspath build/dist/bin):$$PATH" auditwheel repair --wheel-dir dist build/dist/out/*.whl
	cp build/dist/out/*.tar.gz dist

# From the publishers, or with FROM=folder from local archives.
corpora:
	$(PYTHON) corpora/fetch.py --into $(CORPORA) $(if $(FROM),--from "$(FROM)")

bench: bench-build
	build/bench/bin/python benchmarks/speed.py --corpora $(CORPORA)
	build/bench/bin/python benchmarks/mail_server.py --corpora $(CORPORA)
	build/bench/bin/python benchmarks/hosts.py --corpora $(CORPORA)

bench-owners: bench-build
	build/bench/bin/python benchmarks/owners.py --corpora $(CORPORA)
	build/bench/bin/python benchmarks/at_a_provider.py --corpora $(CORPORA)
	build/bench/bin/python benchmarks/strangers.py --corpora $(CORPORA)

bench-imap: bench-build
	build/bench/bin/python benchmarks/imap.py --corpora $(CORPORA)

# A build installed as users install it: an editable one starts more slowly.
bench-build:
	$(PYTHON) -m venv build/bench
	build/bench/bin/pip install -q ".[postgres]"

bench-accuracy: $(VENV)/installed
	$(BIN)/python benchmarks/accuracy.py --corpora $(CORPORA)

bench-kinds: $(VENV)/installed-dev
	$(BIN)/python benchmarks/kinds.py --corpora $(CORPORA)
	$(BIN)/python benchmarks/sorting.py --corpora $(CORPORA)

faults: $(VENV)/installed-dev
	FAULT_ROUNDS=200 $(BIN)/pytest -q tests/test_faults.py
	$(BIN)/python benchmarks/soak.py $(CORPORA)/spamassassin/index

.PHONY: fuzz-build $(FUZZERS)
fuzz: $(FUZZERS)

# An input that fails, or passes the limit on time or memory, is saved in build/fuzz/.
# What a run has learned stays in build/fuzz/corpus/ for the next.
$(FUZZERS): fuzz-%: fuzz-build
	mkdir -p build/fuzz/corpus/$*
	LD_PRELOAD=$$($(BIN)/python -c 'import atheris; print(atheris.path())')/ubsan_with_fuzzer.so \
	PYTHONPATH=build/fuzz $(BIN)/python -P fuzz/$*.py -max_total_time=$(FUZZ_SECONDS) \
		-timeout=10 -rss_limit_mb=1024 -max_len=16384 -len_control=0 \
		-artifact_prefix=build/fuzz/$*- $(addprefix -dict=,$(wildcard fuzz/$*.dict)) \
		build/fuzz/corpus/$* $(wildcard fuzz/seeds/$*)

# A copy of the package whose compiled modules report their coverage.
fuzz-build: $(VENV)/installed
	$(BIN)/pip install -q atheris cython 'setuptools>=77'
	mkdir -p build/fuzz
	tar c --exclude='*.so' spamnb setup.py pyproject.toml README.md | tar x -C build/fuzz
	$(CC) -O2 -fPIC -c fuzz/coverage.c -o build/fuzz/coverage.o
	cd build/fuzz && CFLAGS='-O1 -fsanitize-coverage=trace-pc' LDFLAGS=coverage.o \
		$(abspath $(BIN))/python setup.py -q build_ext --inplace

clean:
	rm -rf $(VENV) build dist spamnb.egg-info spamnb/*/*.so spamnb/*/*/*.so

$(VENV)/installed $(VENV)/installed-dev: pyproject.toml setup.py $(COMPILED)
	test -x $(BIN)/pip || $(PYTHON) -m venv $(VENV)
	$(BIN)/pip install -q -e '.$(if $(findstring -dev,$@),[dev])'
	touch $(VENV)/installed $@
