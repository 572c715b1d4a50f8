#!/usr/bin/env bats
# Nodes of 4 cores, of which Slurm keeps one for the system.
load ../helpers

setup_file() {
    LAB_CONF='NodeName=n[1-2] Sockets=1 CoresPerSocket=4 RealMemory=1024 CoreSpecCount=1' lab_up 2
}

teardown_file() {
    lab down
}

@test "max leaves out specialised cores, outside an allocation and inside one" {
    suite "tests: {command: 'true', tasks: max}"
    run -0 lab run netsuite run suite.yaml
    contains "$output" "true/tasks=6"
    run -0 lab run salloc --nodes=2 --exclusive netsuite run suite.yaml
    contains "$output" "true/tasks=6"
}
