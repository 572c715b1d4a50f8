# Benchmarks; docs/performance.md names the peers. BENCHES narrows a run: make bench BENCHES=tests/bench/plan
BENCHES ?= $(sort $(shell find tests/bench -maxdepth 1 -type f -perm -u+x))

.PHONY: bench
bench: all runner-mpi
	@NETSUITE_BUILD=$(abspath $(BUILD)) tools/bench $(BENCHES)
