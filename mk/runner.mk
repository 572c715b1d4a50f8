# netsuite-runner, built by the makefile that travels with its source. `all` builds it without MPI, for
# `netsuite check`; `make runner-mpi` builds $(BUILD)/runner-mpi/netsuite-runner, for trying it by hand.
MPICC ?= mpicc
RUNNER_MAKE = --no-print-directory -s -f core/runners/Makefile CFLAGS='$(WARNINGS) $(CFLAGS)'

.PHONY: runner-mpi
all: $(BUILD)/netsuite-runner

$(BUILD)/netsuite-runner: $(RUNNER_FILES)
	$(MAKE) $(RUNNER_MAKE) OUT=$(BUILD)/runner MPI= $(BUILD)/runner/netsuite-runner $(BUILD)/runner/librunner.a
	@cp -f $(BUILD)/runner/netsuite-runner $@

runner-mpi:
	$(MAKE) $(RUNNER_MAKE) OUT=$(BUILD)/runner-mpi MPI=1 CC='$(MPICC)'

# Every unit test may call the runner's MPI-free code.
RUNNER_TEST_LIBS = $(BUILD)/runner/librunner.a -pthread -libverbs -ldl
$(patsubst %.c,$(BUILD)/%,$(wildcard tests/unit/test_*.c)): $(BUILD)/netsuite-runner
$(BUILD)/tests/unit/test_%: NS_LIBS += $(RUNNER_TEST_LIBS) -lm

# Libraries that tests load into the runner. They take no CFLAGS, so that they work with or without sanitizers.
MOCKS := $(addprefix $(BUILD)/mocks/,libcuda.so.1 libamdhip64.so corrupt.so registration.so)
MOCK_FLAGS = $(BASE_FLAGS) $(WARNINGS) -shared -fPIC -Wl,-soname,$(@F),-Bsymbolic
check: runner-mpi $(MOCKS)
lab-test: runner-mpi $(MOCKS)

$(BUILD)/mocks/lib%: tests/mocks/gpu.c $(wildcard core/runners/gpu/*.h)
	@mkdir -p $(@D)
	$(CC) $(MOCK_FLAGS) -o $@ $<

$(BUILD)/mocks/corrupt.so: tests/mocks/corrupt.c
	@mkdir -p $(@D)
	$(MPICC) $(MOCK_FLAGS) -o $@ $<

$(BUILD)/mocks/registration.so: tests/mocks/registration.c
	@mkdir -p $(@D)
	$(CC) $(MOCK_FLAGS) -o $@ $< -ldl
