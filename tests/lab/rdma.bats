#!/usr/bin/env bats
# The RDMA builtins and netsuite check on Soft-RoCE. rdma-guest plays every scene in one boot, and the tests read
# what it left.
load ../helpers

setup_file() {
    cd "$BATS_FILE_TMPDIR" || return
    "$ROOT/tests/mocks/machine" server server rxe
    "$ROOT/tests/mocks/machine" server uneven rxe
    echo '0.000001 Gb/sec' >uneven/sys/class/infiniband/rxe0/ports/1/rate
    echo other >uneven/sys/class/infiniband/rxe2/board_id

    # The guest can write only here, and would take minutes to compile.
    netsuite fixture build smoke >&2
    cp -a "$NETSUITE_CACHE" cache
    NETSUITE_CACHE=$PWD/cache RDMA_VM_DEVICES=8 RDMA_VM_TIMEOUT=900 "$ROOT/tests/lab/rdma-vm" \
        "$ROOT/tests/lab/rdma-guest" builtins scan barriers operations errors gpus clocks health
}

setup() {
    cd "$BATS_FILE_TMPDIR" || return
}

# ended SCENE STATUS: leaves its stdout in $out.
ended() {
    out=$(<"$1.out")
    [[ $(<"$1.status") == "$2" ]] || {
        tail -n 40 "$1".{status,out,err}
        return 1
    }
}

# refused SCENE CAUSE TEXT: the runner gave that error, and no figure.
refused() {
    ended "$1" 1
    holds "$(jq -s . <<<"$out")" "any(.cause == \"$2\") and all(.type != \"metric\")"
    contains "$out" "$3"
}

@test "every builtin runs through netsuite run, and each figure names its device" {
    ended suite 0
    holds "$out" '[.cases[] | select(.status == "pass") | [.test, .tasks,
        [.metrics[] | select(.value > 0 and (.name == "bandwidth" or .name == "latency")).device]]] == [
        ["bandwidth", 2, [range(8) | "rxe\(.)"]], ["latency", 2, ["rxe0"]], ["loopback", 1, ["rxe2", "rxe3"]],
        ["pingpong", 5, ["rxe0"]], ["doubling", 3, ["rxe0"]], ["k-nomial", 9, ["rxe0"]], ["health", 1, ["rxe4"]]]'
    holds "$out" '.cases[1].metrics | .[1].name == "latency_p99" and .[1].value >= .[0].value'
    holds "$out" '.cases[2].metrics[0].size == 8388608'
    holds "$out" '[.cases[0].attempts[0].details[] | select(.type == "rail") | [.gid_index, .mtu]] | unique == [[1, 4096]]'
}

@test "the scan measures a rail between two hosts" {
    ended scan 0
    holds "$out" '.cases[0] | .hosts == ["n1", "n2"] and
        any(.metrics[]; .name == "bandwidth" and .device == "rxe1" and .value > 0)'
}

@test "barriers hold for 2 to 9 ranks and radix 2 to 4" {
    holds "$(jq -s . barriers.out)" '[.[] | select(.type == "end" or .name == "latency" or
        (.text // "" | startswith("proved")))] | length == 3 * 24'
}

@test "each operation works, with several queue pairs and both ways" {
    holds "$(jq -s . operations.out)" '[.[] | select(.value > 0 and .name != "latency_p99").size] ==
        [range(3) | 1, 70001, 100, 1, 5000]'
}

@test "a capped link reads no more than its cap" {
    ended capped 0
    holds "$(jq -s . <<<"$out")" '.[] | select(.type == "metric").value | . > 0 and . < 0.0083'
}

@test "wrong data is caught" {
    for scene in write read send latency; do
        refused "corrupt-$scene" validation "from byte 5 of"
    done
}

@test "errors say what is wrong" {
    refused unknown resources "no HCA rxe9"
    refused gid resources "has no GID at index 9"
    refused pkey resources "no member of the partition 0x0005"
    refused memlock resources "limited to 1024 KiB; set \`ulimit -l unlimited\`"
    refused down resources "the port of rxe1 is down"
    refused vanished crash "rxe0 lost its connection to rxe1"
}

@test "GPU memory goes by the path that works, from the nearest GPU unless mapped" {
    ended peer-memory 0
    holds "$(jq -s . <<<"$out")" '[.[] | select(.type == "rail") | [.device, .gpu, .registration, .placement]] | sort == [
        ["rxe0", 7, "peer-memory", null],
        ["rxe1", 0, "peer-memory", "GPU 0 is on another NUMA node, and GPU 6 is nearer"]]'
    ended dma-buf 0
    contains "$out" '"memory":"rocm","registration":"dma-buf"'
    refused unregistered resources "nvidia_peermem is not loaded) and no dma-buf (the kernel or the HCA's driver"
}

@test "locked clocks are restored on every way out" {
    ended terminated 143
    ended killed 137
    [[ $(cat terminated.locked killed.locked) == $'1980\n1980' && -e terminated.restored && -e killed.restored ]]
    ended resumed 0
    [[ $(head -n 1 resumed.clocks) == -rgc && $(tail -n 1 resumed.clocks) == -rgc ]]
}

@test "a healthy node passes, from GPU memory and with locked clocks where it has GPUs" {
    ended healthy 0
    holds "$out" '[.cases[0].checks[] | select(.metric == "bandwidth" and .ok)] | length == 8'
    ended check-gpu 0
    contains "$out" "from cuda memory"
    contains "$(<check-gpu.clocks)" $'-lgc 1980\n-rgc'
}

@test "a port that is down, a missing HCA, a slow one and a hang each give their code and device" {
    ended check-down 1
    [[ $out == "rxe1: the port is down ("*"FaultCode: NHC2004" && $out != *$'\n'* ]]
    ended missing 1
    [[ $out == "found 7 of 8 HCAs (rxe0, "*"rxe6). FaultCode: NHC2002" ]]
    ended missing-named 1
    [[ $out == "rxe7: the HCA is missing. FaultCode: NHC2002" ]]
    ended slow 1
    [[ $out == "rxe2: loopback bandwidth "*" floor of 390 Gb/s. FaultCode: NHC2003" ]]
    ended check-hang 3
    [[ $out == *"registering memory and connecting on rxe3 did not finish"*"FaultCode: NHCNA" ]]
}
