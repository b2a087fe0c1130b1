# The tests. They run on a second build, under ASan and UBSan.

SANITIZED := $(BUILD)/sanitized
SANITIZERS := -O1 -g -fno-omit-frame-pointer -fsanitize=address,undefined -fno-sanitize-recover=all
# The name must not begin like a folder of sources, or the plain build would read its .d files.
THREAD_SANITIZED := $(BUILD)/sanitized-threads
PYTEST ?= $(shell command -v pytest-3 || echo pytest)
# Before version 7, as on Ubuntu 22.04, pytest does not read this from tests/pytest.ini.
test: export PYTHONPATH := $(abspath tests/support):$(abspath tests/cluster)
SHARED ?= ../shared
FUZZ_SECONDS ?= 5
FEWEST_PATCHES := 900
# The tests of the sandbox mostly wait, so several files of them run at once.
SANDBOX_WORKERS ?= 3

# tests/api uses the public header alone; tests/unit may reach inside.
UNIT_TESTS := $(patsubst %.c,$(BUILD)/%,$(wildcard tests/unit/*.c tests/api/*.c))
SHARED_CHECKS := $(patsubst %.c,$(BUILD)/%,$(wildcard tests/shared/*.c))
FUZZERS := $(patsubst %.c,$(BUILD)/%,$(wildcard tests/fuzz/*.c))
PROBES := $(patsubst tests/support/%.c,$(BUILD)/tests/%,$(wildcard tests/support/*_probe.c))
TEST_HELPERS := $(BUILD)/tests/support/testing.o $(BUILD)/tests/support/allocations.o
TEST_LIBS = $(PROGRAM_LIBS) $(shell $(PKG_CONFIG) --libs cmocka)
RUN_PYTEST = SPECDRIFT_BUILD=$(abspath $(SANITIZED)) $(PYTEST) -q -p no:cacheprovider

.PHONY: test test-cluster test-install test-image test-threads test-shared fuzz sanitized test-programs unit-tests \
	run-fuzzers coverage test-sandbox thread-sanitized fuzz-programs fuzzers

$(BUILD)/everything.a: $(ADAPTERS) $(DETECTOR)
	rm -f $@
	$(AR) rcs $@ $^

$(UNIT_TESTS) $(SHARED_CHECKS): %: %.o $(TEST_HELPERS) $(BUILD)/everything.a
	$(LINK) -o $@ $^ $(TEST_LIBS)

$(PROBES): $(BUILD)/tests/%: $(BUILD)/tests/support/%.o $(BUILD)/everything.a
	$(LINK) -o $@ $^ $(PROGRAM_LIBS)

$(FUZZERS): %: %.o $(BUILD)/everything.a
	$(LINK) -fsanitize=fuzzer -o $@ $^ $(PROGRAM_LIBS)

test-programs: $(BUILD)/specdrift $(UNIT_TESTS) $(SHARED_CHECKS) $(PROBES)

unit-tests: $(UNIT_TESTS)
	@failed=0; for test in $^; do $$test || failed=1; done; exit $$failed

sanitized:
	@$(MAKE) --no-print-directory BUILD=$(SANITIZED) CFLAGS='$(SANITIZERS)' test-programs

test: sanitized ## Run the tests that need no cluster
	@$(MAKE) --no-print-directory BUILD=$(SANITIZED) CFLAGS='$(SANITIZERS)' unit-tests
	$(RUN_PYTEST) tests/cli

test-cluster: sanitized ## Run the tests against a real kube-apiserver and etcd on loopback
	$(RUN_PYTEST) -ra tests/cluster

test-sandbox: sanitized ## Run the tests that put an operator in the sandbox
	$(RUN_PYTEST) -ra --numprocesses $(SANDBOX_WORKERS) --dist loadfile tests/sandbox

test-install: all ## Install, package and build from a tarball and a clone, outside the checkout
	SPECDRIFT_BUILD=$(abspath $(BUILD)) $(PYTEST) -q -p no:cacheprovider tests/install

test-image: ## Build the container image, and run an audit in it. It needs root
	tests/install/container-image

thread-sanitized:
	@$(MAKE) --no-print-directory BUILD=$(THREAD_SANITIZED) CFLAGS='-O1 -g -fsanitize=thread' \
		$(THREAD_SANITIZED)/tests/api/test_threads $(THREAD_SANITIZED)/specdrift

# setarch -R turns off address randomization, which ThreadSanitizer cannot cope with on newer kernels.
RUN_THREADS_PYTEST = SPECDRIFT_BUILD=$(abspath $(THREAD_SANITIZED)) setarch -R $(PYTEST) -q \
	-p no:cacheprovider

test-threads: thread-sanitized ## Run the library, the program and the sandbox under ThreadSanitizer
	setarch -R $(THREAD_SANITIZED)/tests/api/test_threads
	$(RUN_THREADS_PYTEST) tests/cluster/test_threads.py
	$(RUN_THREADS_PYTEST) tests/sandbox/test_threads.py

SHARED_TESTS := test-shared-crossed test-shared-no-spec test-shared-recordings test-shared-cases \
	test-shared-edits test-shared-patches test-shared-plans
.PHONY: $(SHARED_TESTS)
run_shared = $(PYTHON) $(SHARED)/$(1) --program $(BUILD)/specdrift

test-shared: $(SHARED_TESTS) ## Check against the recordings of real operators in $(SHARED)

test-shared-recordings: sanitized
	for check in $(SHARED_CHECKS:$(BUILD)/%=$(SANITIZED)/%); do $$check $(SHARED) || exit; done
	SPECDRIFT_SHARED=$(abspath $(SHARED)) $(RUN_PYTEST) tests/shared

test-shared-cases: all
	$(call run_shared,try-cases) \
		$(foreach name,harm patches plans secrets specs verdicts,$(SHARED)/data/reported/$(name).jsonl)

test-shared-crossed: all
	$(call run_shared,cross-check) --pairs 2000 $(RECORDED)

test-shared-no-spec: all
	$(call run_shared,cross-check) --pairs 2000 --no-spec $(RECORDED)

test-shared-edits: all
	$(call run_shared,invariants) --only edits $(RECORDED)

# The patches are counted, since a program that withheld nearly all of them would break no rule.
test-shared-patches: all
	$(call run_shared,invariants) --only patches $(RECORDED) >$(BUILD)/patches.txt; \
		status=$$?; cat $(BUILD)/patches.txt; exit $$status
	@test "$$(sed -n 's/^patches: [0-9]* of \([0-9]*\) hold$$/\1/p' $(BUILD)/patches.txt)" \
		-ge $(FEWEST_PATCHES) || { echo 'There are fewer than $(FEWEST_PATCHES) patches.' >&2; exit 1; }

test-shared-plans: all
	$(call run_shared,invariants) --only plans $(RECORDED)

# Not every spec has recordings.
RECORDED = $(wildcard $(foreach folder,data data/more,$(SPECS:specs/%.yaml=$(SHARED)/$(folder)/%)))

FUZZ_SETTINGS = BUILD=$(BUILD)/fuzz CC=clang CFLAGS='$(SANITIZERS) -fsanitize=fuzzer-no-link'

fuzz-programs:
	@$(MAKE) --no-print-directory $(FUZZ_SETTINGS) fuzzers

fuzz: fuzz-programs ## Run each fuzz target for FUZZ_SECONDS, from a fixed seed
	@$(MAKE) --no-print-directory $(FUZZ_SETTINGS) run-fuzzers

fuzzers: $(FUZZERS)

run-fuzzers: $(FUZZERS:%=%.run)

$(FUZZERS:%=%.run): %.run: %
	@mkdir -p $*.corpus
	$< -seed=1 -max_total_time=$(FUZZ_SECONDS) -timeout=20 -artifact_prefix=$*. \
		$*.corpus tests/fuzz/corpus/$(*F) >$*.log 2>&1 || { tail -n 40 $*.log; exit 1; }
	@echo "$(*F): $$(tail -n 1 $*.log)"

coverage: ## Measure how much of detector/ the tests that need no cluster reach
	$(MAKE) SANITIZED=$(BUILD)/coverage SANITIZERS='-O0 -g --coverage' test
	gcovr --root . --filter detector/ --print-summary --gcov-ignore-parse-errors $(BUILD)/coverage

include tests/lint.mk tests/go.mk tests/bench/bench.mk
