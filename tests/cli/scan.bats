#!/usr/bin/env bats
load ../helpers

@test "scan and acceptance want their nodes named" {
    run -2 netsuite scan --launcher mpirun
    contains "$output" --nodes
    run -2 netsuite run acceptance --launcher mpirun
    contains "$output" --hosts
}

@test "a mistake in scan's options is refused before anything starts" {
    run -2 netsuite scan --nodes 2 --transport rmda
    contains "$output" "did you mean 'rdma'"
    run -2 netsuite scan --nodes 2 --min-bandwidth 2us
    contains "$output" 2us
    run -2 netsuite scan --nodes 2 --jobs 2
    run -2 netsuite scan --nodes 2 --with patience
    contains "$output" KEY=VALUE
    run -2 netsuite scan --nodes 2 --tolerance $'10%\n  optional: true'
    [[ ! -e netsuite-results ]]
}

@test "one node is no scan" {
    run -3 netsuite scan --launcher mpirun --nodes 1
    contains "$output" "needs two nodes"
}

@test "acceptance takes its limits from vars, and none is no limit" {
    run -0 netsuite plan acceptance --launcher srun --nodes 5 --format json
    holds "$output" '.cases[] | select(.test == "scan").checks | length == 0'
    run -0 netsuite plan acceptance --launcher srun --nodes 5 --format json --set min_bandwidth=80Gb/s
    holds "$output" '[.cases[] | select(.test == "scan" or .test == "osu-bandwidth").checks[].min | numbers]
        == [10000, 10000, 10000, 10000]'
}
