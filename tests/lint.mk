# The linters. The compiler is the type checker: build with WERROR=-Werror.

LINTED_C := $(shell find detector adapters tests docs -name '*.[ch]')
SCRIPTS = $(shell grep -rlE '^\#!/(bin/sh|usr/bin/env bash)' .ci adapters tests)
TIDY_RUNS := $(addprefix tidy/,$(filter %.c,$(LINTED_C)))

.PHONY: lint lint-format $(TIDY_RUNS)

lint: lint-format lint-go $(TIDY_RUNS) ## Run clang-format, clang-tidy, shellcheck, ruff, mypy, gofmt and go vet

lint-format:
	@clang-format --dry-run --Werror $(LINTED_C)
	shellcheck $(SCRIPTS)
	ruff check tests
	ruff format --check tests
	mypy --strict --cache-dir $(BUILD)/mypy tests/operator

$(TIDY_RUNS): tidy/%:
	@clang-tidy --quiet $* -- -std=c11 $(INCLUDES) 2>/dev/null
