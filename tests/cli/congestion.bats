#!/usr/bin/env bats
# The congestion builtin: what a suite may ask of it, and its runner on one host whose ranks claim several.
load ../helpers

# suite TEST_KEYS
suite() {
    echo "tests: [{name: c, builtin: congestion, $1}]" >suite.yaml
}

# refused TEST_KEYS TEXT
refused() {
    suite "$1"
    run -2 netsuite plan suite.yaml --launcher srun --nodes 10
    contains "$output" "suite.yaml:1:"
    contains "$output" "$2"
}

# launch STATUS NODES OPTION...: NODES has a letter for each rank, which names its node.
launch() {
    # shellcheck disable=SC2016
    local place='export SLURMD_NODENAME=${0:OMPI_COMM_WORLD_RANK:1}.example; exec "$@"'

    export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 OMPI_MCA_pml=ob1 OMPI_MCA_btl=self,vader
    export OMPI_MCA_osc=${OSC:-pt2pt} OMPI_MCA_odls_base_sigkill_timeout=0
    export ASAN_OPTIONS=detect_leaks=0 HWLOC_COMPONENTS=-pci,-opencl,-gl
    run "-$1" --separate-stderr mpirun --oversubscribe --bind-to none -n "${#2}" bash -c "$place" "$2" \
        "$BUILD/runner-mpi/netsuite-runner" congestion "${@:3}"
    records=$(grep '^{"netsuite":1,' <<<"$output" | jq -s .)
    metrics=$(jq 'map(select(.type == "metric")) | from_entries' <<<"$records")
    placement=$(jq '.[] | select(.type == "placement")' <<<"$records")
    said=$(jq -r '.[].text // empty' <<<"$records")
}

@test "options that contradict each other are refused" {
    refused 'with: {duration: 1m}' "'duration' is for load mode"
    refused 'with: {mode: load, canaries: latency}' "'canaries' does not apply in load mode"
    refused 'with: {share: 50%, canary_hosts: "n[1-2]"}' "both divide the nodes"
    refused 'with: {canary_hosts: n1}' "must name at least 2 nodes"
    refused 'with: {allreduce_size: 12}' "multiple of 8"
    refused 'with: {budget: 10m}, timeout: 5m' "the timeout must be longer"
}

@test "a limit on what the options rule out is refused" {
    refused 'expect: {metric: get_latency_impact, max: 2}' "no metric 'get_latency_impact'"
    refused 'expect: {metric: congestor_incast_alone, min: 1}' "no metric 'congestor_incast_alone'"
    refused 'with: {mode: isolated}, expect: {metric: latency_impact, max: 2}' "no metric 'latency_impact'"
    refused 'with: {mode: isolated}, expect: {metric: load_held, min: 90%}' "no metric 'load_held'"
    refused 'with: {mode: load}, expect: {metric: latency_loaded, max: 2}' "no metric 'latency_loaded'"
}

@test "the plan knows how many nodes each mode needs" {
    suite 'with: {mode: impact}'
    run netsuite plan suite.yaml --launcher srun --nodes 3
    contains "$output" "it needs at least 4 nodes and has 3"
    suite 'with: {mode: isolated}'
    run -0 netsuite plan suite.yaml --launcher srun --nodes 2
    contains "$output" "congestion mode=isolated"
}

@test "the example and the acceptance suite run it only when allowed" {
    for source in "$ROOT/examples/congestion.yaml" acceptance; do
        run netsuite plan "$source" --launcher srun --hosts 'n[1-10]'
        contains "$output" "pass --disruptive"
        run -0 netsuite plan "$source" --launcher srun --hosts 'n[1-10]' --disruptive
        contains "$output" "netsuite-runner congestion"
    done
}

@test "every pattern gives every figure, with unequal ranks per node" {
    launch 0 aaabbcdefghijk canaries=all canary_hosts=a,b,c budget=0.3 ramp=0.02
    contains "$said" "1 of the 14 tasks stood idle"
    holds "$metrics" 'length == 8 * 14 + 4 + 2 and all(to_entries[]; .value > 0 or .key == "load_held")'
    # shellcheck disable=SC2016
    holds "$metrics" '. as $m | [keys[] | select(test("_(isolated|loaded)$"))] | length == 16 and all(
        (if test("latency|allreduce") then 1 else -1 end) as $worse |
        $m[. + "_min"] <= $m[.] and $m[.] <= $m[. + "_max"] and
        $worse * $m[. + "_worst"] >= $worse * $m[.] and $worse * $m[. + "_p999"] >= $worse * $m[. + "_p99"])'
    holds "$metrics" '[.latency_loaded / .latency_isolated / .latency_impact,
        .bandwidth_isolated / .bandwidth_loaded / .bandwidth_impact,
        .bandwidth_isolated_p99 / .bandwidth_loaded_p99 / .bandwidth_impact_p99] | all(. - 1 | fabs < 1e-6)'
    holds "$records" 'map(select(.type == "histogram" and (.counts | add) > 0)) | length == 16'
}

@test "a small job runs the congestors that fit, and its seed repeats the placement" {
    launch 0 abcdef canaries=latency budget=0.1 ramp=0.01
    contains "$said" "only alltoall, incast ran; not run: put_incast, get_broadcast"
    first=$placement
    launch 0 fbdcae canaries=latency budget=0.1 ramp=0.01 "seed=$(jq .seed <<<"$first")"
    [[ $placement == "$first" ]]
}

@test "without one-sided support the other patterns still run" {
    OSC=^sm,rdma,pt2pt,ucx launch 0 abcdef canaries=get_latency,latency congestors=incast,put_incast budget=0.1 ramp=0.01
    contains "$said" "cannot open a one-sided window: get_latency, put_incast"
    holds "$placement" '.congestors | keys == ["incast"] and (.incast.hosts | length) == 4'
    holds "$metrics" '.latency_impact > 0 and (keys | any(test("get_|put_")) | not)'
    OSC=^sm,rdma,pt2pt,ucx launch 1 ab mode=isolated canaries=put_bandwidth
    holds "$records" 'any(.cause == "absent") and all(.type != "end")'
}

@test "nodes that do not suit the options are an error" {
    launch 1 aabc
    contains "$said" "needs at least 4 nodes but has 3"
    launch 1 abcd canary_hosts=a,x
    contains "$said" "canary_hosts names x, which is not among this job's 4 nodes"
    launch 1 abcd canary_hosts=a,b,c
    contains "$said" "leaves the congestors fewer than 2"
}
