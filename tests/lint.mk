# The linters. The compiler is the type checker: build with WERROR=-Werror.

LINTED_C := $(shell find detector adapters tests docs -name '*.[ch]')
SCRIPTS = $(shell grep -rlE '^\#!/(bin/sh|usr/bin/env bash)' .ci adapters tests)
TIDY_RUNS := $(addprefix tidy/,$(filter %.c,$(LINTED_C)))

.PHONY: lint lint-format lint-tidy $(TIDY_RUNS)

lint: lint-format lint-go lint-tidy lint-workflows ## Run clang-format, clang-tidy, shellcheck, ruff, mypy, gofmt, go vet and actionlint

lint-format:
	@clang-format --dry-run --Werror $(LINTED_C)
	shellcheck $(SCRIPTS)
	ruff check tests .ci docs/examples
	ruff format --check tests .ci docs/examples
	mypy --strict --cache-dir $(BUILD)/mypy tests/operator .ci/runner.py docs/examples/shelf

ACTIONLINT = $(BUILD)/actionlint/bin/actionlint
.PHONY: lint-workflows

$(ACTIONLINT):
	micromamba create -qy -p $(abspath $(BUILD))/actionlint -c conda-forge actionlint >/dev/null

lint-workflows: $(ACTIONLINT)
	rm -f $(BUILD)/workflow-*.yaml
	awk '/^```/ { is_workflow = /yaml/; count += is_workflow; next } \
		is_workflow { print >("$(BUILD)/workflow-" count ".yaml") }' docs/ci.md
	$(ACTIONLINT) $(BUILD)/workflow-*.yaml

lint-tidy: $(TIDY_RUNS)

# The analyzer spends its time in large hash tables, and huge pages make it a tenth faster.
$(TIDY_RUNS): tidy/%:
	@GLIBC_TUNABLES=glibc.malloc.hugetlb=1 clang-tidy --quiet $* -- -std=c11 $(INCLUDES) 2>/dev/null
