# Compiles detector/ and the specs to WebAssembly, and translates that into the Go binding.

# Another release of the compiler gives other code. go.mod in this folder pins the translator.
WASM_LLVM := 14.0.6
WASM_CC ?= clang-14
WASM_LD ?= wasm-ld-14

WASM := $(BUILD)/wasm
WASM_GO := adapters/go/internal/wasm/generated.go
WASM_INCLUDES := --target=wasm32 -ffreestanding -nostdlibinc -Iadapters/wasm/include \
	-Iadapters/wasm -Idetector
WASM_SOURCES := $(sort $(wildcard detector/*/*.c adapters/wasm/*.c adapters/wasm/*/*.c))
WASM_OBJECTS := $(WASM_SOURCES:%.c=$(WASM)/%.o) $(WASM)/builtin_specs.o
WASM_COMPILE = $(WASM_CC) -std=c11 $(WASM_INCLUDES) $(WARNINGS) -MMD -MP -Os -mbulk-memory \
	-msign-ext -mnontrapping-fptoint -Werror=implicit-function-declaration
WASM_HINT = { echo 'If a libc or jansson function is missing, add it to adapters/wasm.' >&2; exit 1; }

.PHONY: go-sync check-go-sync wasm-tools

wasm-tools:
	@for tool in $(WASM_CC) $(WASM_LD); do $$tool --version | grep -qF ' $(WASM_LLVM)' || \
		{ echo "$$tool must be of LLVM $(WASM_LLVM), as in Debian 12." >&2; exit 1; }; done

$(WASM)/%.o: %.c adapters/wasm/wasm.mk | wasm-tools
	@mkdir -p $(@D)
	@$(WASM_COMPILE) -c -o $@ $< || $(WASM_HINT)

$(WASM)/builtin_specs.o: $(BUILD)/builtin_specs.c adapters/wasm/wasm.mk | wasm-tools
	@mkdir -p $(@D)
	@$(WASM_COMPILE) -c -o $@ $<

# The stack comes first, so that an overflow leaves the memory and cannot overwrite any data.
$(WASM)/detector.wasm: $(WASM_OBJECTS)
	@$(WASM_LD) --no-entry --stack-first -z stack-size=1048576 --fatal-warnings -o $@ $^ || \
		$(WASM_HINT)

$(WASM)/generated.go: $(WASM)/detector.wasm $(addprefix adapters/wasm/,translate.sh go.mod) \
		adapters/go/internal/wasm/host.go
	GO=$(GO) GOFMT=$(GOFMT) adapters/wasm/translate.sh $< >$@

go-sync: $(WASM)/generated.go ## Regenerate the Go binding's detector from detector/ and the specs
	cp $< $(WASM_GO)
	cd adapters/go && $(GO) build ./...

check-go-sync: $(WASM)/generated.go ## Fail if the Go binding's generated detector is stale
	@cmp -s $< $(WASM_GO) || { echo '$(WASM_GO) is stale: run make go-sync.' >&2; exit 1; }

tidy/adapters/wasm/%: INCLUDES = $(WASM_INCLUDES)

-include $(WASM_OBJECTS:.o=.d)
