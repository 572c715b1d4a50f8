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

# fake_launcher ENDING: stands in for a launcher and a runner that find the pair n1,n2 healthy, and then do that.
fake_launcher() {
    mkdir -p bin
    cat >bin/aprun <<END
#!/bin/sh
printf '{"netsuite":1,"type":%s}\n' '"start","ranks":2,"hosts":["n1","n2"]' \\
    '"pair","id":0,"bandwidth":[100,100],"latency":2' '"progress","rounds":1' '"end"'
$1
END
    chmod +x bin/aprun
    PATH=$PWD/bin:$PATH
}

@test "a scan that crashes after its last pair is no pass" {
    fake_launcher 'exit 0'
    run -0 netsuite scan --launcher aprun --hosts n1,n2
    fake_launcher 'exit 139'
    run -3 --separate-stderr netsuite scan --launcher aprun --hosts n1,n2 --format json
    holds "$output" '.cases[0].cause == "crash" and .suspects == []'
    run -3 netsuite report
}

@test "a scan's repeat line runs the whole scan again, with its options" {
    fake_launcher 'exit 0'
    run -1 --separate-stderr netsuite scan --launcher aprun --hosts n1,n2 --min-bandwidth 1GB/s --exclude '' --format json
    run -1 sh -c "$(jq -r '.cases[0].repeat' <<<"$output")"
    contains "$output" "below the limit 1000 MB/s"

    run -1 netsuite run acceptance --launcher aprun --hosts n1,n2 --only scan --set min_bandwidth=2GB/s
    run -1 --separate-stderr netsuite report --format json
    run -1 sh -c "$(jq -r '.cases[0].repeat' <<<"$output")"
    contains "$output" "below the limit 2000 MB/s"
}
