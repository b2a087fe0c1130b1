# Installing and packaging.

PREFIX ?= /usr/local
BINDIR ?= $(PREFIX)/bin
LIBDIR ?= $(PREFIX)/lib
INCLUDEDIR ?= $(PREFIX)/include
DATADIR ?= $(PREFIX)/share

# The manual keeps the layout of the repository, so that its links and its examples work as they are.
MANUAL = README.md LICENSE detector/specdrift.h adapters/watch/loop.c \
	$(shell find docs specs adapters/deploy adapters/go/example -type f)

# Each is SOURCE:DESTINATION, so that install and uninstall cannot disagree. The quotes keep a
# PREFIX with a space in one piece.
INSTALLED_FILES = \
	'detector/specdrift.h:$(INCLUDEDIR)/specdrift.h' \
	'$(BUILD)/libspecdrift.a:$(LIBDIR)/libspecdrift.a' \
	'$(BUILD)/$(SONAME):$(LIBDIR)/$(SONAME)' \
	'$(BUILD)/specdrift.pc:$(LIBDIR)/pkgconfig/specdrift.pc' \
	'$(BUILD)/completion.man:$(DATADIR)/man/man1/specdrift.1' \
	'$(BUILD)/completion.bash:$(DATADIR)/bash-completion/completions/specdrift' \
	'$(BUILD)/completion.zsh:$(DATADIR)/zsh/$(ZSH_FUNCTIONS)/_specdrift' \
	'$(BUILD)/completion.fish:$(DATADIR)/fish/vendor_completions.d/specdrift.fish' \
	'specs/spec.schema.json:$(DATADIR)/specdrift/spec.schema.json' \
	'LICENSE:$(DATADIR)/doc/specdrift/copyright' \
	$(foreach file,$(MANUAL),'$(file):$(DATADIR)/doc/specdrift/$(file)')
PROGRAMS := specdrift specdrift-setup
ZSH_FUNCTIONS ?= site-functions
INSTALLED_LINKS = 'specdrift:$(BINDIR)/kubectl-specdrift' '$(SONAME):$(LIBDIR)/libspecdrift.so'
TARBALL := $(BUILD)/specdrift-$(VERSION).tar.gz

.PHONY: install uninstall dist deb $(BUILD)/specdrift.pc

$(BUILD)/completion.%: $(BUILD)/specdrift
	$< completion $* >$@

# Always made anew, since PREFIX may have changed.
$(BUILD)/specdrift.pc: adapters/packaging/specdrift.pc.in
	sed -e 's|@LIBDIR@|$(LIBDIR)|' -e 's|@INCLUDEDIR@|$(INCLUDEDIR)|' \
		-e 's|@VERSION@|$(VERSION)|' $< >$@

install: all $(BUILD)/specdrift.pc $(addprefix $(BUILD)/completion.,man bash zsh fish) ## Install under DESTDIR and PREFIX
	install -D -m 755 -t '$(DESTDIR)$(BINDIR)' $(PROGRAMS:%=$(BUILD)/%)
	@for file in $(INSTALLED_FILES); do \
		install -D -m 644 "$${file%%:*}" '$(DESTDIR)'"$${file#*:}" || exit; done
	@for link in $(INSTALLED_LINKS); do \
		ln -sf "$${link%%:*}" '$(DESTDIR)'"$${link#*:}" || exit; done

uninstall: ## Remove what install put there
	@for file in $(PROGRAMS:%=':$(BINDIR)/%') $(INSTALLED_FILES) $(INSTALLED_LINKS); do \
		rm -f '$(DESTDIR)'"$${file#*:}"; done
	@for folder in specdrift doc/specdrift; do \
		find '$(DESTDIR)$(DATADIR)'/$$folder -type d -empty -delete 2>/dev/null || true; done

dist: ## Make a source tarball of the last commit
	@mkdir -p $(BUILD)
	git archive --prefix=specdrift-$(VERSION)/ -o $(TARBALL) HEAD

deb: all ## Make a Debian package
	rm -rf $(BUILD)/package
	$(MAKE) install DESTDIR=$(abspath $(BUILD))/package/root PREFIX=/usr \
		LIBDIR=/usr/lib/$$(dpkg-architecture -q DEB_HOST_MULTIARCH) ZSH_FUNCTIONS=vendor-completions
	adapters/packaging/build-deb $(BUILD)/package $(VERSION) $(abspath $(BUILD))
