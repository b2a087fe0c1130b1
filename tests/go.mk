# The Go binding, and the tests that are written in Go.

GO ?= go
GOFMT ?= gofmt
PYTHON ?= python3

GO_MODULES := adapters/go $(addprefix adapters/go/,controller fixtures example) tests/compat/go
GO_SYNC = adapters/go/sync.sh $(1) $(BUILD)/builtin_specs.c $(DETECTOR)
in_each_module = for module in $(1); do (cd $$module && $(2)) || exit; done

.PHONY: go-sync check-go-sync test-go test-cel lint-go

go-sync: $(DETECTOR) ## Copy detector/ and the specs into the Go binding
	@$(call GO_SYNC,adapters/go)

check-go-sync: $(DETECTOR) ## Fail if the Go binding's copy of detector/ and the specs is stale
	@$(call GO_SYNC,$(BUILD)/go-sync)
	@test "$$(cd adapters/go && cksum detector-*)" = "$$(cd $(BUILD)/go-sync && cksum detector-*)" || \
		{ echo 'The copy in adapters/go is stale: run make go-sync.' >&2; exit 1; }

# Everything is compiled first, so that the control plane does not idle beside the compiler.
test-go: ## Run the Go tests with the race detector, against a real kube-apiserver
	$(call in_each_module,$(GO_MODULES),$(GO) test -race -run '^$$' ./... >/dev/null)
	$(PYTHON) tests/cluster/control_plane.py -- sh -c \
		'export SPECDRIFT_TEST_KUBECONFIG="$$KUBECONFIG"; \
		$(call in_each_module,$(GO_MODULES),$(GO) test -race -count=1 ./...)'
	tests/compat/go/packaging.sh

test-cel: $(BUILD)/tests/expression_probe ## Hold the expression language against cel-go
	cd tests/cel && $(GO) test -count=1 -v . -probe $(abspath $<)

# With -race, vet shares its compiled dependencies with test-go, which saves minutes.
lint-go: ## Check the Go code with gofmt and go vet
	@untidy=$$($(GOFMT) -l adapters/go tests) && test -z "$$untidy" || \
		{ echo "Run gofmt on: $$untidy" >&2; exit 1; }
	$(call in_each_module,$(GO_MODULES) tests/bench/go,$(GO) vet -race ./...)
	cd tests/cel && $(GO) vet ./...
