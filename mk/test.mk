# Tests and linters. TESTS narrows a run: make check TESTS='build/tests/unit/test_units tests/cli/plan.bats'
UNIT_SOURCES := $(wildcard tests/unit/test_*.c)
UNIT_HELPERS := $(filter-out $(UNIT_SOURCES),$(wildcard tests/unit/*.c))
UNIT_TESTS := $(patsubst %.c,$(BUILD)/%,$(UNIT_SOURCES))
TESTS ?= $(UNIT_TESTS) $(wildcard tests/cli/*.bats)
LAB_TESTS ?= $(wildcard tests/lab/*.bats)
SANITIZE := -O1 -g -fsanitize=address,undefined -fno-sanitize-recover=all
PROVE := NETSUITE_BUILD=$(abspath $(BUILD)) prove --exec '' --failures --comments --timer

.PHONY: test check sanitize lab-test format lint tidy

$(BUILD)/tests/unit/test_%: $(call objects,tests/unit/test_%.c $(UNIT_HELPERS)) $(BUILD)/libnetsuite.a
	@mkdir -p $(@D)
	$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $(filter %.o,$^) $(filter %.a,$^) $(NS_LIBS)

test: deps
	@$(MAKE) --no-print-directory -j$(JOBS) check
	@$(MAKE) --no-print-directory -j$(JOBS) sanitize

check: all $(filter $(BUILD)/%,$(TESTS))
	$(PROVE) -j$(JOBS) $(TESTS)

sanitize:
	@G_SLICE=always-malloc $(MAKE) --no-print-directory BUILD=$(BUILD)/sanitize CFLAGS='$(SANITIZE)' check

lab-test: all
	$(PROVE) $(LAB_TESTS)

C_FILES = $(call find_files,cmd core tests,-name '*.[ch]')
SHELL_FILES = $(shell grep -rlE '^\#! ?(/usr/bin/env |/bin/)(ba)?(sh|ts)$$|^\# shellcheck shell=' \
	.ci tools tests examples packaging 2>/dev/null)
# The analyzer's default of 225,000 nodes a function would take most of CI's time.
TIDY_FLAGS = -Xclang -analyzer-config -Xclang max-nodes=8000 $(NS_FLAGS) -DNSR_RUNNER -DNSR_HAVE_MPI -DNSR_HAVE_VERBS \
	$(call system_headers,$(shell mpicc --showme:compile))

format:
	clang-format -i $(C_FILES)

lint: tidy
	clang-format --dry-run --Werror $(C_FILES)
	shellcheck -x $(SHELL_FILES)

tidy: $(patsubst %,$(BUILD)/tidy/%.ok,$(filter %.c,$(C_FILES)))
$(BUILD)/tidy/%.ok: % .clang-tidy
	@mkdir -p $(@D)
	@clang-tidy --quiet $< -- $(TIDY_FLAGS) >$@.log 2>&1 || { cat $@.log; exit 1; }
	@mv $@.log $@
