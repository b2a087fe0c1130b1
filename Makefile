# `make help` lists the targets.

VERSION := $(shell sed -n 's/^\#define SPECDRIFT_VERSION "\(.*\)"/\1/p' detector/specdrift.h)
SONAME := libspecdrift.so.1

BUILD ?= build
CFLAGS ?= -O2 -g
OBJCOPY ?= objcopy
PKG_CONFIG ?= pkg-config

WARNINGS := -Wall -Wextra -Wshadow -Wformat=2 -Wstrict-prototypes -Wmissing-prototypes -Wvla \
	-Wno-format-nonliteral -Wno-missing-field-initializers $(WERROR)
INCLUDES := -D_GNU_SOURCE -Idetector -Iadapters -Itests \
	$(shell $(PKG_CONFIG) --cflags jansson yaml-0.1 libcurl libmicrohttpd gnutls libseccomp 2>/dev/null)
COMPILE = $(CC) -std=c11 -fPIC -fvisibility=hidden -pthread -MMD -MP $(INCLUDES) $(WARNINGS) \
	$(CPPFLAGS) $(CFLAGS)
LINK = $(CC) -pthread $(CFLAGS) $(LDFLAGS)
LIBRARY_LIBS = $(shell $(PKG_CONFIG) --libs jansson)
MANIFEST_LIBS = $(shell $(PKG_CONFIG) --libs jansson yaml-0.1)
# An audit makes and drops thousands of small values for each resource, which mimalloc does faster
# than glibc. It takes the place of malloc() as a sanitizer does, so a build has only one of the two.
ALLOCATOR = $(if $(findstring -fsanitize,$(CFLAGS)),,-lmimalloc)
PROGRAM_LIBS = $(ALLOCATOR) \
	$(shell $(PKG_CONFIG) --libs jansson yaml-0.1 libcurl libmicrohttpd gnutls libseccomp) -lm

objects_in = $(patsubst %.c,$(BUILD)/%.o,$(wildcard $(addsuffix /*.c,$(1))))
SPECS := $(sort $(wildcard specs/*.yaml))
DETECTOR := $(call objects_in,detector/*) $(BUILD)/builtin_specs.o
MANIFEST := $(call objects_in,detector/base adapters/support adapters/manifest)
PROGRAM_FOLDERS := $(filter-out adapters/embed adapters/go adapters/wasm,$(wildcard adapters/*))
ADAPTERS := $(filter-out %/main.o,$(call objects_in,$(PROGRAM_FOLDERS))) $(BUILD)/spec_sources.o

.PHONY: all clean help demo demo-probe
.SECONDARY:
.DELETE_ON_ERROR:

all: $(BUILD)/specdrift $(BUILD)/specdrift-setup $(BUILD)/libspecdrift.a $(BUILD)/libspecdrift.so ## Build the program and the libraries

$(BUILD)/%.o: %.c
	@mkdir -p $(@D)
	$(COMPILE) -c -o $@ $<

# The library reads only JSON, so the specs are converted as it is built.
$(BUILD)/embed-specs: $(BUILD)/adapters/embed/embed_specs.o $(MANIFEST)
	$(LINK) -o $@ $^ $(MANIFEST_LIBS) -lm

$(BUILD)/builtin_specs.c: $(BUILD)/embed-specs $(SPECS) specs
	$< $(SPECS) >$@

$(BUILD)/spec_sources.c: $(BUILD)/embed-specs $(SPECS) specs
	$< --as-written $(SPECS) >$@

$(BUILD)/builtin_specs.o $(BUILD)/spec_sources.o: %.o: %.c
	$(COMPILE) -c -o $@ $<

# One object with its inner names made local, so that they cannot clash with an embedder's.
$(BUILD)/libspecdrift.a: $(DETECTOR)
	$(LD) -r -o $(BUILD)/libspecdrift.o $^
	$(OBJCOPY) --localize-hidden $(BUILD)/libspecdrift.o
	$(AR) rcs $@ $(BUILD)/libspecdrift.o

$(BUILD)/libspecdrift.so: $(DETECTOR)
	$(LINK) -shared -Wl,-soname,$(SONAME) -o $(BUILD)/$(SONAME) $^ $(LIBRARY_LIBS)
	ln -sf $(SONAME) $@

$(BUILD)/specdrift: $(BUILD)/adapters/cli/main.o $(ADAPTERS) $(DETECTOR)
	$(LINK) -o $@ $^ $(PROGRAM_LIBS)

$(BUILD)/specdrift-setup: adapters/packaging/specdrift-setup
	install -D $< $@

demo: $(BUILD)/specdrift $(BUILD)/specdrift-setup ## Show the headless drift and its patch on a bundled example
	@$< audit -f docs/examples/headless --exit-zero
	@echo
	@$< audit -f docs/examples/headless --exit-zero -o kubectl

SHELF := docs/examples/shelf

demo-probe: $(BUILD)/specdrift $(BUILD)/specdrift-setup ## Get what the sandbox needs, and find the fault of a small operator
	@$<-setup
	@$< probe -f $(SHELF)/sample.yaml --crd $(SHELF)/crd.yaml --exit-zero -- python3 $(SHELF)/manager.py

clean: ## Remove all that was built
	rm -rf $(BUILD)

help: ## List the targets
	@sed -n 's/^\([a-z-]*\):.* ## /\1|/p' $(filter-out %.d,$(MAKEFILE_LIST)) | \
		awk -F '|' '{ printf "%-16s %s\n", $$1, $$2 }'

include adapters/packaging/install.mk tests/tests.mk
-include $(shell find $(BUILD) -maxdepth 4 -name '*.d' -path '$(BUILD)/[adt]*' 2>/dev/null)
