# Installing and packaging; docs/install.md describes the targets. Nothing installed knows its own prefix.
PREFIX ?= /usr/local
ZSH_COMPLETIONS ?= share/zsh/site-functions
DESCRIBED := $(BUILD)/share/suite.schema.json
RELEASE := netsuite-$(VERSION)
DIST_FILES := $(wildcard .ci .clang-format .clang-tidy .gitignore *.md) LICENSE Makefile VERSION \
	cmd core docs examples fixtures mk packaging suites tests tools
NOT_SHIPPED := --exclude=netsuite-results --exclude=__pycache__

.PHONY: install uninstall dist deb
all: $(DESCRIBED)

$(BUILD)/describe: $(call objects,$(wildcard cmd/describe/*.c) $(filter-out %/main.c,$(COMMAND_SOURCES))) \
		$(BUILD)/libnetsuite.a
	$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^ $(NS_LIBS)

# This file is written last, and stands for the others.
$(DESCRIBED): $(BUILD)/describe
	@rm -rf $(@D)
	@$< $(@D)

# The shell leaves the ~ of PREFIX=~/x alone, unless it is bash.
TO = $(DESTDIR)$(if $(filter ~%,$(firstword $(PREFIX))),$(HOME)$(patsubst ~%,%,$(PREFIX)),$(PREFIX))
# $(call put,FILES,FOLDER) keeps the files' relative paths.
put = find $(1) -name netsuite-results -prune -o -type f -print | while read -r file; do \
	install -D -m "$$(test -x "$$file" && echo 755 || echo 644)" "$$file" "$(TO)/$(2)/$$file" || exit; done

install: all
	install -D -t "$(TO)/bin" $(BUILD)/netsuite $(BUILD)/netsuite-runner
	install -D -m 644 -t "$(TO)/share/man/man1" $(BUILD)/share/man/*.1
	install -D -m 644 $(BUILD)/share/netsuite.bash "$(TO)/share/bash-completion/completions/netsuite"
	install -D -m 644 -t "$(TO)/$(ZSH_COMPLETIONS)" $(BUILD)/share/_netsuite
	install -D -m 644 -t "$(TO)/share/netsuite" $(BUILD)/share/*.schema.json
	install -D -m 644 packaging/modulefile "$(TO)/share/modulefiles/netsuite/$(VERSION)"
	@$(call put,$(wildcard *.md) LICENSE docs examples suites fixtures,share/doc/netsuite)

uninstall:
	cd "$(TO)" && rm -rf bin/netsuite bin/netsuite-runner share/man/man1/netsuite.1 share/man/man1/netsuite-*.1 \
		share/bash-completion/completions/netsuite $(ZSH_COMPLETIONS)/_netsuite share/netsuite \
		share/modulefiles/netsuite/$(VERSION) share/doc/netsuite

dist:
	@mkdir -p $(BUILD)
	tar -czf $(BUILD)/$(RELEASE).tar.gz --transform 's,^,$(RELEASE)/,S' --sort=name --owner=0 --group=0 \
		--numeric-owner --mode=go-w,a+rX $(NOT_SHIPPED) $(DIST_FILES)

deb:
	@tools/install-packages build deb
	@rm -rf $(BUILD)/deb
	@$(MAKE) --no-print-directory -j$(JOBS) install DESTDIR=$(BUILD)/deb/debian/netsuite PREFIX=/usr \
		ZSH_COMPLETIONS=share/zsh/vendor-completions
	packaging/deb/build $(BUILD) $(VERSION)
