#!/usr/bin/env bats
# The congestion builtin on ten nodes: n1 to n5 on one switch, n6 to n10 on the other.
load ../helpers

setup_file() {
    lab_up 10
    lab window 131072
}

teardown_file() {
    lab down
}

teardown() {
    lab heal
}

# measure STATUS HOSTS TEST_KEYS: leaves the text report in $output, and the case and its metrics as JSON.
measure() {
    echo "tests: [{name: c, builtin: congestion, $3}]" >suite.yaml
    run "-$1" --separate-stderr lab run netsuite run suite.yaml --hosts "$2" --output json=run.json
    result=$(jq '.cases[0]' run.json)
    metrics=$(jq '.metrics | from_entries' <<<"$result")
}

# detail TYPE: the stored records of that type.
detail() {
    jq --arg type "$1" '.attempts[-1].details | map(select(.type == $type))' <<<"$result"
}

# The nodes share processors, so these messages are large enough for the capped links to set every time.
SIZES='latency_size: 16KiB, bandwidth_size: 8KiB, allreduce_size: 16KiB'

@test "load on a capped uplink shows in the factors, and fails a limit" {
    lab degrade uplink 50mbit
    # With this seed the alltoall and the incast cross the uplink.
    measure 1 'n[1-10]' "with: {canary_hosts: 'n[4,7]', seed: 45, budget: 10, $SIZES},
        expect: [{metric: latency_impact, max: 1.5}, {metric: load_held, min: 50%}]"
    holds "$result" '.cause == "threshold" and (.checks | map(.ok)) == [false, true]'
    holds "$metrics" '[.latency_impact, .bandwidth_impact, .allreduce_impact] | all(. > 1.5)'
    holds "$metrics" '.congestor_incast > 1 and .congestor_incast < 50 / 8 * 1.1'
    holds "$(detail histogram)" 'length == 6'
    contains "$output" "Isolated Network Tests"
    contains "$output" "Network Tests running with Congestion Tests"
    contains "$output" "Congestion Impact Factor"
    lacks "$output" "too light to judge"
}

@test "load on another switch leaves the factors near 1" {
    lab degrade all 10mbit
    # The lab's usual bucket holds four whole messages, which would pass at no cost after each pause.
    for node in n1 n2; do
        lab on "$node" tc qdisc replace dev eth0 root tbf rate 10mbit burst 4kb latency 100ms
    done
    measure 0 'n[1-2,6-9]' "with: {canary_hosts: 'n[1-2]', congestors: [alltoall, put_incast], budget: 6, $SIZES}"
    holds "$metrics" '[.latency_impact, .bandwidth_impact, .allreduce_impact] | all(. > 0.7 and . < 1.4)'
    holds "$metrics" '.load_throughput > 0.5'
}

@test "on one switch, or a small part of the machine, the load is too light to judge" {
    local options="with: {canaries: latency, latency_size: 32KiB, budget: 2}"

    lab degrade all 10mbit
    measure 0 'n[1-5]' "$options"
    contains "$output" "the load was too light to judge: all 5 nodes are on one switch"
    measure 0 'n[4-7]' "$options"
    contains "$output" "the load was too light to judge: the job has only 4 of the fabric's 10 nodes"
    contains "$(netsuite report --format html)" "a factor near 1 proves little"
}

@test "a steady canary stops early, at the link's rate" {
    lab degrade all 40mbit
    measure 0 'n[5-8]' "with: {canaries: alltoall, alltoall_size: 32KiB, budget: 5m, precision: 25%}"
    holds "$(detail canary)" '.[0] | .converged and .cycles < 12'
    holds "$metrics" '.alltoall_isolated | . > 2 and . < 40e6 / 8 / 1048576 * 1.1'
}

@test "a slow host is among the worst" {
    lab degrade n3 20mbit rx
    measure 0 'n[1-10]' "with: {mode: isolated, canaries: ring_bandwidth, bandwidth_size: 16KiB, budget: 3, seed: 1}"
    lacks "$output" "may read high"
    holds "$(detail canary)" '.[0].worst_hosts.isolated | any(.host == "n3" and .mean < 20 / 8)'
}

@test "on a slow link, canaries without a barrier read the link's rate, or say that they may not" {
    local canaries="mode: isolated, canaries: [ring_bandwidth, put_bandwidth], bandwidth_size: 32KiB"

    lab degrade all 40mbit
    measure 0 'n[1-3]' "with: {$canaries, budget: 3}"
    holds "$metrics" '[.ring_bandwidth_isolated, .put_bandwidth_isolated] | all(. < 40e6 / 8 / 1048576 * 1.1)'
    lacks "$output" "may read high"
    measure 0 'n[1-3]' "with: {$canaries, budget: 0.5}"
    contains "$output" "these rates may read high (raise it): ring_bandwidth, put_bandwidth"
}

@test "load mode says when the load did not hold" {
    echo "tests: [{name: c, builtin: congestion, with: {mode: load, congestors: alltoall, duration: 4s},
        expect: {metric: load_held, min: 90%}}]" >suite.yaml
    lab run netsuite run suite.yaml --hosts 'n[5-6]' >report 2>progress &
    eventually grep -rqs '"placement"' netsuite-results
    sleep 1
    lab degrade uplink 500kbit
    wait $! || ended=$?
    [[ $ended == 1 ]]
    contains "$(<report)" "the load did not hold"
}
