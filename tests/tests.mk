# The tests. They run on a second build, under ASan and UBSan.

SANITIZED := $(BUILD)/sanitized
SANITIZERS := -O1 -g -fno-omit-frame-pointer -fsanitize=address,undefined -fno-sanitize-recover=all
PYTEST ?= $(shell command -v pytest-3 || echo pytest)
SHARED ?= ../shared
FUZZ_SECONDS ?= 5

# tests/api uses the public header alone; tests/unit may reach inside.
UNIT_TESTS := $(patsubst %.c,$(BUILD)/%,$(wildcard tests/unit/*.c tests/api/*.c))
SHARED_CHECKS := $(patsubst %.c,$(BUILD)/%,$(wildcard tests/shared/*.c))
FUZZERS := $(patsubst %.c,$(BUILD)/%,$(wildcard tests/fuzz/*.c))
PROBES := $(patsubst tests/support/%.c,$(BUILD)/tests/%,$(wildcard tests/support/*_probe.c))
TEST_HELPERS := $(BUILD)/tests/support/testing.o $(BUILD)/tests/support/allocations.o
TEST_LIBS = $(PROGRAM_LIBS) $(shell $(PKG_CONFIG) --libs cmocka)
RUN_PYTEST = SPECDRIFT_BUILD=$(abspath $(SANITIZED)) $(PYTEST) -q -p no:cacheprovider

.PHONY: test test-cluster test-install test-threads test-shared fuzz sanitized test-programs unit-tests \
	run-fuzzers coverage test-sandbox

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
	$(RUN_PYTEST) -ra tests/sandbox

test-install: all ## Install, package and build from a tarball and a clone, outside the checkout
	SPECDRIFT_BUILD=$(abspath $(BUILD)) $(PYTEST) -q -p no:cacheprovider tests/install

# setarch -R turns off address randomization, which ThreadSanitizer cannot cope with on newer kernels.
test-threads: ## Run the library's and the program's threads under ThreadSanitizer
	@$(MAKE) --no-print-directory BUILD=$(BUILD)/threads CFLAGS='-O1 -g -fsanitize=thread' \
		$(BUILD)/threads/tests/api/test_threads $(BUILD)/threads/specdrift
	setarch -R $(BUILD)/threads/tests/api/test_threads
	SPECDRIFT_BUILD=$(abspath $(BUILD)/threads) setarch -R $(PYTEST) -q -p no:cacheprovider \
		tests/cluster/test_threads.py

test-shared: all sanitized ## Check against the recordings of real operators in $(SHARED)
	for check in $(SHARED_CHECKS:$(BUILD)/%=$(SANITIZED)/%); do $$check $(SHARED) || exit; done
	SPECDRIFT_SHARED=$(abspath $(SHARED)) $(RUN_PYTEST) tests/shared
	$(SHARED)/try-cases --program $(BUILD)/specdrift \
		$(foreach name,harm secrets specs,$(SHARED)/data/reported/$(name).jsonl)
	$(SHARED)/cross-check --program $(BUILD)/specdrift --pairs 2000 $(RECORDED)
	$(SHARED)/cross-check --program $(BUILD)/specdrift --pairs 2000 --no-spec $(RECORDED)

# Not every spec has recordings.
RECORDED = $(wildcard $(foreach folder,data data/more,$(SPECS:specs/%.yaml=$(SHARED)/$(folder)/%)))

fuzz: ## Run each fuzz target for FUZZ_SECONDS, from a fixed seed
	@$(MAKE) --no-print-directory BUILD=$(BUILD)/fuzz CC=clang \
		CFLAGS='$(SANITIZERS) -fsanitize=fuzzer-no-link' run-fuzzers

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
