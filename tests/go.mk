# The Go binding's tests, and the other tests that are written in Go.

GO ?= go
GOFMT ?= gofmt
# Debian's PyYAML belongs to Debian's Python, which need not be the first on the PATH.
PYTHON ?= $(firstword $(wildcard /usr/bin/python3) python3)

# The three released modules require the oldest versions that work, and the others the newest.
GO_RELEASED := adapters/go adapters/go/fixtures adapters/go/controller
GO_NEWEST := adapters/go/example tests/compat/go
GO_CONTROLLER := github.com/specdrift/specdrift/adapters/go/controller
OLDEST_GO = GOTOOLCHAIN=go1.22.12 $(GO)
NATIVE_ANSWERS := $(abspath $(BUILD))/native-answers.jsonl

in_each_module = for module in $(1); do (cd $$module && $(2)) || exit; done

# lint-go runs every check of vet. `go test` would run a few of them again, and for that it would
# analyse all the dependencies a second time.
GO_TEST := test -vet=off -count=1

# These take the Go command, the modules and the packages. Everything is compiled first, so that the
# control plane does not idle beside the compiler.
compile_tests = $(call in_each_module,$(2),$(1) list -test -export $(3) >/dev/null)
test_with_cluster = $(PYTHON) tests/cluster/control_plane.py -- sh -c \
	'export SPECDRIFT_TEST_KUBECONFIG="$$KUBECONFIG"; \
	$(call in_each_module,$(2),$(1) $(GO_TEST) $(3))'

GO_TESTS := test-go-base test-go-oldest test-go-newest test-go-architectures
GO_BUILDS := compile-go-oldest compile-go-newest
.PHONY: test-go $(GO_TESTS) $(GO_BUILDS) native-answers test-cel lint-go

# With the same setting everywhere, a package is compiled only once.
$(GO_TESTS) $(GO_BUILDS) test-cel lint-go: export CGO_ENABLED := 0

test-go: $(GO_TESTS) ## Test the Go binding, with the oldest and the newest Go and controller-runtime

native-answers: $(BUILD)/libspecdrift.so
	$(PYTHON) -B tests/go/native_answers.py $(abspath $<) >$(NATIVE_ANSWERS)

# The race detector needs cgo.
test-go-base: native-answers
	SPECDRIFT_NATIVE_ANSWERS=$(NATIVE_ANSWERS) $(GO) -C adapters/go $(GO_TEST) -v ./internal/engine
	CGO_ENABLED=1 $(GO) -C adapters/go $(GO_TEST) -race .
	$(GO) -C adapters/go/fixtures $(GO_TEST) ./...
	tests/compat/go/packaging.sh

compile-go-oldest:
	$(call compile_tests,$(OLDEST_GO),$(GO_RELEASED),./...)

test-go-oldest: compile-go-oldest
	$(call test_with_cluster,$(OLDEST_GO),$(GO_RELEASED),./...)

# Run from the example's module, the controller package's own tests get the newest versions.
compile-go-newest:
	$(call compile_tests,$(GO),adapters/go/example,./... $(GO_CONTROLLER))
	$(call compile_tests,$(GO),tests/compat/go,./...)

test-go-newest: compile-go-newest
	$(call test_with_cluster,$(GO),adapters/go/example,./... $(GO_CONTROLLER))
	$(GO) -C tests/compat/go $(GO_TEST) ./...

# s390x is the one that is big-endian, so it also answers the requests, under emulation.
test-go-architectures: native-answers
	for arch in arm64 ppc64le; do GOARCH=$$arch $(GO) -C adapters/go build ./... || exit; done
	GOARCH=s390x SPECDRIFT_NATIVE_ANSWERS=$(NATIVE_ANSWERS) \
		$(GO) -C adapters/go $(GO_TEST) -exec qemu-s390x -run Native ./...

test-cel: $(BUILD)/tests/expression_probe ## Hold the expression language against cel-go
	cd tests/cel && $(GO) $(GO_TEST) -v . -probe $(abspath $<)

# vet shares compiled dependencies with the tests, so it sees the controller package from the
# example's module too. The generated package has statements that cannot be reached.
lint-go: ## Check the Go code with gofmt and go vet
	@untidy=$$($(GOFMT) -l adapters/go tests) && test -z "$$untidy" || \
		{ echo "Run gofmt on: $$untidy" >&2; exit 1; }
	cd adapters/go && $(GO) vet $$($(GO) list ./... | grep -v /internal/wasm)
	cd adapters/go && $(GO) vet -unreachable=false ./internal/wasm
	cd adapters/go/example && $(GO) vet $(GO_CONTROLLER)
	$(call in_each_module,adapters/go/fixtures $(GO_NEWEST) tests/bench/go tests/cel,$(GO) vet ./...)

include adapters/wasm/wasm.mk
