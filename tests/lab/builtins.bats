#!/usr/bin/env bats
# The MPI builtins through netsuite, between two nodes.
load ../helpers

setup_file() {
    lab_up 2
}

teardown_file() {
    lab down
}

teardown() {
    lab heal
}

# run_test STATUS KEYS: runs a suite of that one test.
run_test() {
    echo "tests: [{name: t, iterations: 3, warmup: 1, $2}]" >suite.yaml
    run "-$1" --separate-stderr lab run netsuite run suite.yaml --format json
}

@test "smoke passes across two nodes" {
    run -0 --separate-stderr lab run netsuite run smoke --format json
    holds "$output" '(.cases | length) == 5 and all(.cases[]; .status == "pass" and .hosts == ["n1", "n2"])'
}

@test "smoke passes on a machine by itself, and says so" {
    run -0 --separate-stderr netsuite run smoke --launcher mpirun
    contains "$output" "5 passed"
    contains "$output" "shared memory"
}

@test "bandwidth never exceeds a link's cap" {
    lab degrade n2 200mbit
    run_test 1 'builtin: bandwidth, sizes: 64KiB, expect: [{metric: bandwidth, min: 210 Mb/s}]'
    holds "$output" '.cases[0] | .cause == "threshold" and .metrics[0].value > 2'
}

@test "a flipped bit fails the case and names both hosts" {
    run_test 1 "builtin: latency, env: {LD_PRELOAD: $BUILD/mocks/corrupt.so, CORRUPT_MESSAGE: 4}"
    holds "$output" '.cases[0] | .cause == "validation" and (.message | contains("rank 0 on n1 to rank 1 on n2"))'
}

@test "without a GPU a device case is an error, or a skip if optional" {
    local keys="builtin: latency, variant: cuda, env: {LD_LIBRARY_PATH: $BUILD/mocks, MOCK_GPU_COUNT: 0}"
    run_test 3 "$keys"
    holds "$output" '.cases[0] | .status == "error" and (.message | contains("no cuda GPU"))'
    run_test 3 "$keys, optional: true"
    holds "$output" '.cases[0].status == "skip"'
}
