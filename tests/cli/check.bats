#!/usr/bin/env bats
# netsuite check, on made-up machines. What needs a verbs device is in tests/lab/rdma.bats.
load ../helpers

setup() {
    enter_scratch
    export NETSUITE_FSROOT=$PWD/machine
    HCAS=$NETSUITE_FSROOT/sys/class/infiniband
    export MOCK_CLOCKS=$PWD/clocks PATH=$ROOT/tests/mocks/bin:$PATH
    unset CUDA_VISIBLE_DEVICES NVIDIA_VISIBLE_DEVICES
}

machine() {
    "$ROOT/tests/mocks/machine" "$1" "$NETSUITE_FSROOT"
}

# check STATUS ARGUMENT...
check() {
    run "-$1" --separate-stderr netsuite check "${@:2}"
}

# hangs_at STEP: node-check names that step. A slow machine needs a later deadline to get that far.
hangs_at() {
    local seconds
    for seconds in 0.3 3 30; do
        run -1 netsuite-runner node-check "deadline=$seconds" duration=0.001
        [[ $output != *"$1 did not finish"* ]] || break
    done
    contains "$output" "\"timeout\",\"text\":\"$1 did not finish in "
}

# process PID COMM CMDLINE CGROUP
process() {
    mkdir -p "$NETSUITE_FSROOT/proc/$1"
    echo "$2" >"$NETSUITE_FSROOT/proc/$1/comm"
    printf '%s\0' "$3" >"$NETSUITE_FSROOT/proc/$1/cmdline"
    echo "0::$4" >"$NETSUITE_FSROOT/proc/$1/cgroup"
}

@test "no HCA is never a pass, but lets an optional test be skipped" {
    check 3
    contains "$output" "no InfiniBand or RoCE device"
    [[ $output == *"FaultCode: NHC2002" && ${#lines[@]} == 1 ]]
    check 1 --devices 2
    [[ $output == "found 0 of 2 HCAs. FaultCode: NHC2002" ]]
    run -1 netsuite-runner rdma-bandwidth
    contains "$output" '"cause":"absent"'
}

@test "a node that the site excludes from runs can be checked" {
    machine server
    echo "exclude: $(uname -n)" >site.yaml
    check 0 --passive --site site.yaml
}

@test "a healthy node passes with its pkeys, needs no PATH and writes nothing" {
    machine server
    mkdir empty && cd empty
    run -0 env PATH=/nowhere HOME="$PWD" TMPDIR="$PWD" "$BUILD/netsuite" check --passive --devices 8 --gpus 8
    contains "$output" "pass: 8 HCAs; passive checks only; pkeys 0xffff, 0x8005"
    [[ -z $(ls -A) ]]
}

@test "each passive fault is one line with its device and code, in every format" {
    machine server
    echo '1: DOWN' >"$HCAS/mlx5_1/ports/1/state"
    echo '2: Polling' >"$HCAS/mlx5_1/ports/1/phys_state"
    echo '200 Gb/sec (2X NDR)' >"$HCAS/mlx5_2/ports/1/rate"
    echo 8 >"$HCAS/mlx5_3/device/current_link_width"
    rm "$HCAS/mlx5_7" "$NETSUITE_FSROOT/sys/bus/pci/devices/0000:a0:00.0"
    check 1 --passive --devices 8 --gpus 8 --output json=run.json
    diff - <(echo "$output") <<'EOF'
found 7 of 8 HCAs (mlx5_0, mlx5_1, mlx5_2, mlx5_3, mlx5_4, mlx5_5, mlx5_6). FaultCode: NHC2002
found 7 of 8 GPUs (counted on the PCI bus). FaultCode: NHC2009
mlx5_1: the port is down (DOWN, Polling): no link partner; check the cable and the switch port. FaultCode: NHC2004
mlx5_2: the link runs at 200 Gb/s in place of 400. FaultCode: NHC2003
mlx5_3: its PCIe link runs at 32 GT/s x8 in place of 32 GT/s x16. FaultCode: NHC2003
EOF
    holds "$(<run.json)" '(.cases[0] | .status == "fail" and (.attempts | length) == 3) and
        [.suspects[] | select(.kind == "device").name] == ["mlx5_1", "mlx5_2", "mlx5_3"]'

    check 0 --passive --only-devices mlx5_0,mlx5_2 --link-rate 200
}

# The counter is a pipe, which gives a higher number at each reading.
@test "a counter that keeps rising fails the node" {
    machine roce
    counter=$HCAS/mlx5_1/ports/1/counters/symbol_error
    rm "$counter" && mkfifo "$counter"
    for value in 10 15 20 25 30 35; do
        timeout 30 sh -c "exec >$counter && mkfifo $counter.next && mv $counter.next $counter && echo $value"
    done 3>&- &
    check 1 --passive
    [[ $output == "mlx5_1: error counters rose during the test: symbol_error +5 ("*"). FaultCode: NHC2005" ]]
}

@test "a step that hangs is named" {
    machine roce
    mkfifo "$HCAS/mlx5_1/ports/1/counters/port_rcv_constraint_errors"
    hangs_at "reading the error counters of mlx5_1"

    process 7 slurmstepd '' /
    rm "$NETSUITE_FSROOT/proc/7/cmdline" && mkfifo "$NETSUITE_FSROOT/proc/7/cmdline"
    check 3 --timeout 1
    [[ $output == "the check did not end in 1 s, while looking for running jobs in /proc. FaultCode: NHCNA" ]]
}

@test "a GPU that hangs is named, with its HCA" {
    machine server
    LD_LIBRARY_PATH=$BUILD/mocks MOCK_GPU_COUNT=8 MOCK_GPU_HUNG=3 hangs_at "starting GPU 3 (0000:a3:00.0) for mlx5_4"
}

@test "a node that runs jobs gets only the passive checks, and its clocks are left alone" {
    machine roce
    process 10 slurmstepd 'slurmstepd: infinity' /system.slice/slurmstepd.scope/system
    process 11 slurmstepd 'slurmstepd: [42.batch]' /
    check 0
    contains "$output" "passive checks only"
    # shellcheck disable=SC2154 # run sets it.
    contains "$stderr" "job 42 is running here"
    [[ ! -e clocks.log ]]

    # These devices exist only in sysfs, so an active check cannot measure them.
    SLURM_JOB_ID=42 check 3 --memory host
    contains "$output" "mlx5_0: no bandwidth was measured"
    check 3 --force --memory host
    process 12 a.out a.out /pbs_jobs.service/jobid/421.server
    SLURM_JOB_ID=42 check 0
    contains "$stderr" "job 421 is running here"
}

@test "GPUs that the driver lacks are missing, and host memory does not stand in" {
    machine flat
    LD_LIBRARY_PATH=$BUILD/mocks MOCK_GPU_BROKEN=1 check 1 --format json
    holds "$output" '.cases[0] | (.message | test("^found 0 of 4 GPUs .*NHC2009$")) and
        all(.metrics[]; .name != "bandwidth")'
    LD_LIBRARY_PATH=$BUILD/mocks MOCK_GPU_COUNT=3 check 1
    [[ ${lines[0]} == "found 3 of 4 GPUs (counted by the driver). FaultCode: NHC2009" ]]
    LD_LIBRARY_PATH=$BUILD/mocks MOCK_GPU_COUNT=0 SLURM_JOB_ID=1 check 3
    [[ $output == "this job sees none of the node's GPUs"*NHCNA ]]
}

@test "clocks that cannot be locked are an error" {
    machine roce
    MOCK_CLOCKS_DENIED=1 run -1 netsuite-runner rdma-loopback lock_clocks=true
    contains "$output" "nvidia-smi cannot lock the GPU clocks (status 4"
    contains "$output" "No permission"
    MOCK_CLOCKS_DENIED=1 run -0 netsuite-runner restore-clocks
}

@test "mistakes in the options are refused" {
    for options in '--devices 0' '--devices x' '--min 5us' '--min -1' '--link-rate fast' '--memory disk' \
        '--only-devices a,,b' '--gpu-map 0,1' '--timeout 0' '--passive --force'; do
        # shellcheck disable=SC2086 # The words are split on purpose.
        check 2 $options
        contains "$stderr" "${options%% *}"
    done
}

@test "the example drains through NHC" {
    [[ ${NHC:-} ]] || skip "set NHC to LBNL's nhc script, with its scripts folder beside it"
    machine roce
    mkdir scripts
    cp "${NHC%/*}/scripts/common.nhc" "$ROOT/examples/nhc/netsuite.nhc" scripts
    printf '%s\n' '#!/bin/sh' "echo \"\$2\" >$PWD/reason" >offline && chmod +x offline
    printf '* || export NETSUITE=%s\n* || check_netsuite --passive --devices 2\n' "$BUILD/netsuite" >nhc.conf
    nhc() {
        bash "$NHC" -c "$PWD/nhc.conf" -l "$PWD/log" "INCDIR=$PWD/scripts" NHC_RM=slurm "OFFLINE_NODE=$PWD/offline" \
            ONLINE_NODE=true "SYSCONFIGDIR=$PWD" NHC_SID=0 3>&-
    }
    run -0 nhc
    echo '2: INIT' >"$HCAS/mlx5_0/ports/1/state"
    run -1 nhc
    [[ $(<reason) == "check_netsuite: mlx5_0: the port is down (INIT, LinkUp): no subnet"*NHC2004 ]]
}

@test "a management NIC neither stands in for a missing HCA nor has to meet the HCAs' rate" {
    machine server
    echo Ethernet >"$HCAS/mlx5_7/ports/1/link_layer"
    echo '40 Gb/sec (4X QDR)' >"$HCAS/mlx5_7/ports/1/rate"
    check 0 --passive --devices 7 --link-rate 400
    check 1 --passive --devices 8
    contains "$output" "found 7 of 8 HCAs"
}

@test "a link that drops once fails the node, though the next measurements are clean" {
    machine server
    counter=$HCAS/mlx5_1/ports/1/counters/link_downed
    rm "$counter" && mkfifo "$counter"
    timeout 30 sh -c "exec >$counter && echo 1 >$counter.next && mv $counter.next $counter && echo 0" 3>&- &
    check 1 --passive
    [[ $output == "mlx5_1: error counters rose during the test: link_downed +1 ("*"). FaultCode: NHC2005" ]]
}
