#!/usr/bin/env bats
# Faults planted in eight nodes whose links are capped alike. The margins are wide, so that the machine's load
# cannot decide. tests/bench/scan-faults has the longer list, under the default tolerances.
load ../helpers

setup_file() {
    lab_up 8
    lab degrade all 200mbit
}

teardown_file() {
    lab down
}

# judged STATUS ARGUMENTS...: leaves the JSON report in $output.
judged() {
    run "-$1" --separate-stderr lab run netsuite "${@:2}" --format json
}

# scan_fails OPTION...
scan_fails() {
    judged 1 scan --tolerance 45% --with latency_tolerance=100000% "$@"
}

all_idle() {
    [[ $(lab run sinfo --noheader --format '%t %D') == 'idle 8' ]]
}

# names JSON: the suspects of $output, as [kind, hosts, direction].
names() {
    holds "$output" "[.suspects[] | [.kind, (.hosts | join(\",\")), .direction]] == $1"
}

@test "slow nodes are named with their direction, also from the stored run" {
    lab degrade n3 70mbit
    lab degrade n6 70mbit tx
    scan_fails --nodes 8
    lab degrade n3 200mbit
    lab degrade n6 200mbit
    names '[["node", "n3", "both"], ["node", "n6", "send"]]'
    holds "$output" '.cases[0] | .cause == "outlier" and (.metrics[] | select(.name == "launches").value) == 3'

    run -1 netsuite report
    contains "$output" "--exclude='n[3,6]'"
    contains "$output" "from row to column"
    contains "$output" "--full tests them all"
}

@test "a slow uplink is a switch" {
    lab degrade uplink 70mbit
    scan_fails --nodes 8
    lab heal uplink
    names '[["switch", "n5,n6,n7,n8", "both"]]'
}

@test "a full scan finds one slow pair, and no fault in sharing an uplink" {
    lab degrade uplink 200mbit
    lab degrade-pair n3 n6 70mbit
    scan_fails --hosts 'n[2-7]' --full
    lab heal uplink
    lab heal n3
    lab degrade n3 200mbit
    names '[["pair", "n3,n6", "both"]]'
}

@test "a pair that hangs is named, and the scan finishes" {
    lab degrade-pair n3 n4 64kbit
    scan_fails --hosts 'n[1-4]' --with patience=3s
    lab heal n3
    lab degrade n3 200mbit
    names '[["pair", "n3,n4", "both"]]'
    holds "$output" '.suspects[0].evidence | startswith("hung")'
}

@test "each node and each pair are held to their peers, with an odd count" {
    cat >suite.yaml <<'END'
tests:
  - name: nodes
    command: [sh, -c, 'if [ "$(hostname)" = n2 ]; then echo rate 70; else echo rate 100; fi']
    each: node
    metrics: {rate: {regex: '^rate (\S+)', better: higher}}
    expect: [{metric: rate, baseline: peers}]
  - name: pairs
    builtin: bandwidth
    each: pair
    sizes: 64KiB
    iterations: 1
    warmup: 0
    confirm: 1
    expect: [{metric: bandwidth, baseline: peers, tolerance: 45%}]
END
    lab degrade n5 40mbit
    judged 1 run suite.yaml --hosts 'n[1-5]'
    lab degrade n5 200mbit
    holds "$output" '[.cases[] | select(.test == "pairs").hosts[]] | unique | length == 5'
    holds "$output" '[.cases[] | select(.status != "pass").cause] == ["outlier", "outlier"]'
    names '[["node", "n2", null], ["node", "n5", null]]'
}

@test "acceptance skips what needs an HCA, and does not pass over a drained node" {
    lab run scontrol update NodeName=n4 State=DRAIN Reason="bad cable"
    judged 3 run acceptance --hosts 'n[1-4]' --only node-health --only scan --only rdma \
        --set min_bandwidth=50Mb/s --set tolerance=45% --set latency_tolerance=100000%
    lab run scontrol update NodeName=n4 State=RESUME
    eventually all_idle
    names '[]'
    holds "$output" '[.cases[] | [.test, .status]] | unique == [["coverage", "error"], ["node-health", "skip"],
        ["rdma-bandwidth", "skip"], ["rdma-scan", "skip"], ["scan", "pass"]]'
    holds "$output" '.cases[-1] | .hosts == ["n4"] and (.message | contains("drained: bad cable"))'
}

@test "a node that crashes in mid-scan is named, and the others are still judged" {
    lab degrade n2 70mbit
    (eventually grep -rqs '"rounds":1' netsuite-results && lab crash n6) 3>&- &
    scan_fails --nodes 8 --with patience=3s
    wait $!
    names '[["node", "n6", "both"], ["node", "n2", "both"]]'
}
