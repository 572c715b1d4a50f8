# Long checks, outside CI. `make fuzz` needs clang; `make soak` needs root.
FUZZ_SECONDS ?= 300
FUZZ_TARGETS ?= $(basename $(notdir $(wildcard tests/fuzz/*.c)))
SOAK_FAULTS ?= 200
SOAK_SEED ?= 1

.PHONY: fuzz soak

fuzz:
	@$(MAKE) --no-print-directory -j$(JOBS) BUILD=$(BUILD)/fuzz CC=clang CFLAGS='$(SANITIZE) -fsanitize=fuzzer-no-link' \
		$(addprefix $(BUILD)/fuzz/fuzzers/,$(FUZZ_TARGETS))
	@for target in $(FUZZ_TARGETS); do \
		echo "fuzzing $$target" && tests/fuzz/run $(BUILD)/fuzz/fuzzers $(FUZZ_SECONDS) $$target || exit; done

$(BUILD)/fuzzers/%: $(call objects,tests/fuzz/%.c tests/unit/planning.c) $(BUILD)/libnetsuite.a
	@mkdir -p $(@D)
	$(CC) $(CFLAGS) -fsanitize=fuzzer -o $@ $^ $(NS_LIBS)

soak: all
	NETSUITE_BUILD=$(abspath $(BUILD)) tests/soak/run $(SOAK_FAULTS) $(SOAK_SEED)
