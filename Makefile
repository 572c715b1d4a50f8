# `make` builds build/netsuite and build/netsuite-runner. CONTRIBUTING.md lists the other targets.
BUILD ?= build
CFLAGS ?= -O2 -g
PKG_CONFIG ?= pkg-config
JOBS ?= $(shell nproc)
VERSION := $(shell cat VERSION)

PACKAGES := glib-2.0 yaml-0.1 libcurl libarchive libpcre2-8 jansson
WARNINGS := -Wall -Wextra -Wpedantic -Wshadow -Wstrict-prototypes -Wmissing-prototypes -Wwrite-strings \
	-Wcast-qual -Wformat=2 -Wundef -Wvla $(if $(WERROR),-Werror)
BASE_FLAGS := -std=c11 -D_GNU_SOURCE -Icore
system_headers = $(patsubst -I%,-isystem %,$(1))
NS_FLAGS := $(BASE_FLAGS) -DNS_VERSION='"$(VERSION)"' -DPCRE2_CODE_UNIT_WIDTH=8 \
	-DGLIB_VERSION_MIN_REQUIRED=GLIB_VERSION_2_56 -DGLIB_VERSION_MAX_ALLOWED=GLIB_VERSION_2_56 \
	$(call system_headers,$(shell $(PKG_CONFIG) --cflags $(PACKAGES) 2>/dev/null))
NS_LIBS := -Wl,--as-needed $(shell $(PKG_CONFIG) --libs $(PACKAGES) 2>/dev/null) -lm

find_files = $(sort $(shell find $(1) -type f $(2) 2>/dev/null))
RUNNER_FILES := core/runners/Makefile $(call find_files,cmd/netsuite-runner core/runners,-name '*.[ch]')
CORE_SOURCES := $(call find_files,core,-name '*.c' ! -path 'core/runners/*') \
	$(filter %/spec.c core/runners/sysfs/%.c,$(RUNNER_FILES))
COMMAND_SOURCES := $(wildcard cmd/netsuite/*.c)
RESOURCES := $(call find_files,suites fixtures core/report/html,! -name '*.[ch]') $(RUNNER_FILES)
objects = $(patsubst %.c,$(BUILD)/obj/%.o,$(1))

.PHONY: all clean demo deps FORCE
.SECONDARY:
.DELETE_ON_ERROR:
all: $(if $(COMMAND_SOURCES),$(BUILD)/netsuite) $(BUILD)/libnetsuite.a

$(BUILD)/obj/%.o: %.c
	@mkdir -p $(@D)
	$(CC) $(NS_FLAGS) $(WARNINGS) $(CPPFLAGS) $(CFLAGS) -MMD -MP -c -o $@ $<

# The lists are rewritten only when they differ, so that a removed file also causes a rebuild.
remember = @mkdir -p $(@D); echo '$(1)' | cmp -s - $@ || echo '$(1)' >$@
$(BUILD)/resources.list: FORCE
	$(call remember,$(RESOURCES))
$(BUILD)/sources.list: FORCE
	$(call remember,$(CORE_SOURCES))

$(BUILD)/resources.c: tools/embed $(RESOURCES) $(BUILD)/resources.list
	@tools/embed $(RESOURCES) >$@

$(BUILD)/libnetsuite.a: $(call objects,$(CORE_SOURCES) $(BUILD)/resources.c) $(BUILD)/sources.list
	@rm -f $@
	@$(AR) qcs $@ $(filter %.o,$^)

$(BUILD)/netsuite: $(call objects,$(COMMAND_SOURCES)) $(BUILD)/libnetsuite.a
	$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^ $(NS_LIBS)

deps:
	@tools/install-packages build test

demo:
	@tools/install-packages build
	@$(MAKE) --no-print-directory -j$(JOBS) all
	$(BUILD)/netsuite run smoke --results $(BUILD)/demo/results --cache $(BUILD)/demo/cache

clean:
	rm -rf $(BUILD)

include $(sort $(wildcard mk/*.mk))
-include $(call find_files,$(BUILD)/obj,-name '*.d')
