# netsuite-runner, built by the makefile that travels with its source. `all` builds it without MPI, for
# `netsuite check`; `make runner-mpi` builds $(BUILD)/runner-mpi/netsuite-runner, for trying it by hand.
MPICC ?= mpicc
RUNNER_MAKE = --no-print-directory -s -f core/runners/Makefile CFLAGS='$(WARNINGS) $(CFLAGS)'

.PHONY: runner-mpi
all: $(BUILD)/netsuite-runner

$(BUILD)/netsuite-runner: $(RUNNER_FILES)
	$(MAKE) $(RUNNER_MAKE) OUT=$(BUILD)/runner $(BUILD)/runner/netsuite-runner $(BUILD)/runner/librunner.a
	@cp -f $(BUILD)/runner/netsuite-runner $@

runner-mpi:
	$(MAKE) $(RUNNER_MAKE) OUT=$(BUILD)/runner-mpi MPI=1 CC='$(MPICC)'

# Every unit test may call the runner's MPI-free code.
RUNNER_TEST_LIBS = $(BUILD)/runner/librunner.a -pthread -libverbs -ldl
$(patsubst %.c,$(BUILD)/%,$(wildcard tests/unit/test_*.c)): $(BUILD)/netsuite-runner
$(BUILD)/tests/unit/test_%: NS_LIBS += $(RUNNER_TEST_LIBS) -lm
