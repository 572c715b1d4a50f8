#!/usr/bin/env bats
# netsuite-runner by itself, with real MPI on one host.
load ../helpers

setup() {
    enter_scratch
    export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1
    # Naming the transport saves probing for others, and an abort need not wait before it kills.
    export OMPI_MCA_pml=ob1 OMPI_MCA_btl=self,vader OMPI_MCA_odls_base_sigkill_timeout=0
    # MPI libraries keep memory at exit, and corrupt.so is loaded before the sanitizer.
    export ASAN_OPTIONS=detect_leaks=0:verify_asan_link_order=0
    # Under the sanitizer, reading the names of PCI devices takes each rank seconds.
    export HWLOC_COMPONENTS=-pci,-opencl,-gl
    RUNNER=$BUILD/runner-mpi/netsuite-runner
}

# launch STATUS RANKS [NAME=VALUE]... PROGRAM ARGUMENT...: leaves the records in $records, as an array.
launch() {
    run "-$1" --separate-stderr mpirun --oversubscribe --bind-to none -n "$2" env "${@:3}"
    records=$(grep '^{"netsuite":1,' <<<"$output" | jq -s .)
}

# measured NAME SIZES: a whole run, with one positive figure at each size.
measured() {
    holds "$records" ".[0].type == \"start\" and .[-1].type == \"end\" and
        ([.[] | select(.type == \"metric\" and .name == \"$1\" and .value > 0).size] == $2)"
}

# failed CAUSE TEXT: an error, and no figure or end.
failed() {
    holds "$records" "all(.type != \"metric\" and .type != \"end\") and any(.cause == \"$1\")"
    contains "$(jq -r '.[].text' <<<"$records")" "$2"
}

# corrupt MESSAGE STATUS BUILTIN ARGUMENT...
corrupt() {
    launch "$2" 2 "LD_PRELOAD=$BUILD/mocks/corrupt.so" "CORRUPT_MESSAGE=$1" "$RUNNER" "${@:3}" iterations=3 warmup=1
}

@test "each builtin gives a figure at each size" {
    launch 0 2 "$RUNNER" latency sizes=0,7,70001 iterations=3
    measured latency '[0, 7, 70001]'
    launch 0 2 "$RUNNER" bandwidth sizes=17000000,1 window=3 iterations=1 warmup=0
    measured bandwidth '[17000000, 1]'
    launch 0 3 "$RUNNER" allreduce sizes=4,10,65536 iterations=3 warmup=1
    measured latency '[4, 10, 65536]'
    launch 0 3 "$RUNNER" alltoall sizes=1,9001 iterations=3 warmup=1
    measured latency '[1, 9001]'
    launch 0 3 "$RUNNER" barrier iterations=3 warmup=1
    measured latency '[null]'
    holds "$records" '.[0] | .ranks == 3 and (.hosts | length) == 1'
}

@test "one flipped bit in the last timed iteration is caught" {
    corrupt 4 1 latency sizes=1001
    failed validation "byte 1000 of a 1001-byte message from rank 0 on"
    corrupt 4 1 allreduce
    failed validation "integer 1 of a 8-byte sum on rank 1"
}

@test "one flipped bit in a later round is caught, in the middle of a window too" {
    corrupt 300 1 bandwidth sizes=100
    failed validation "byte 99 of a 100-byte message from rank 0 on"
    corrupt 9 1 alltoall
    failed validation "byte 7 of a 8-byte message from rank 0 on"
    corrupt 4 0 alltoall validate=false
    measured latency '[8]'
}

@test "a wrong number of ranks is an error" {
    launch 1 3 "$RUNNER" latency
    failed resources "latency takes at most 2 ranks but has 3"
}

@test "each rank takes its own GPU, and sharing one is noted" {
    local mock=("LD_LIBRARY_PATH=$BUILD/mocks" MOCK_GPU_MAPPED=1 MOCK_GPU_TRACE=1)
    launch 0 2 "${mock[@]}" "$RUNNER" bandwidth memory=cuda ask_mpi=false sizes=4096 iterations=2
    measured bandwidth '[4096]'
    holds "$records" 'all(.type != "note")'
    # shellcheck disable=SC2154 # run sets stderr.
    [[ $(grep -c 'on GPU 0' <<<"$stderr") == 2 && $(grep -c 'on GPU 1' <<<"$stderr") == 2 ]]

    launch 0 3 "${mock[@]}" "$RUNNER" allreduce memory=rocm ask_mpi=false iterations=2 warmup=0
    measured latency '[8]'
    holds "$records" 'any(.text == "2 of 3 ranks share their GPU with another rank")'
}

@test "GPU memory is never replaced by host memory" {
    launch 1 2 "LD_LIBRARY_PATH=$BUILD/mocks" MOCK_GPU_COUNT=0 "$RUNNER" latency memory=cuda
    failed absent "no cuda GPU"
}

@test "an MPI library that takes no GPU memory is an error and not a crash" {
    ! ompi_info --parsable --all | grep -q mpi_built_with_cuda_support:value:true || skip "this MPI takes CUDA memory"
    launch 1 2 "LD_LIBRARY_PATH=$BUILD/mocks" "$RUNNER" latency memory=cuda
    failed absent "this MPI library takes no cuda memory"
}

@test "RDMA rails that would be paired crosswise are refused" {
    "$ROOT/tests/mocks/machine" roce n0
    cp -a n0 n1
    # shellcheck disable=SC2016 # Each rank's shell expands these.
    local rank=(sh -c 'host=n$OMPI_COMM_WORLD_RANK; SLURMD_NODENAME=$host NETSUITE_FSROOT=$host exec "$0" rdma-latency' "$RUNNER")

    echo '1: DOWN' >n1/sys/class/infiniband/mlx5_0/ports/1/state
    launch 1 2 "${rank[@]}"
    failed resources "mlx5_0 is missing or down: there are 1 active ports, and 2 on n0"
    echo '1: DOWN' >n0/sys/class/infiniband/mlx5_1/ports/1/state
    launch 1 2 "${rank[@]}"
    failed resources "mlx5_0 is down here but active on n0"
}

@test "bad arguments are named" {
    while IFS='|' read -r words text; do
        # shellcheck disable=SC2086 # The words are split on purpose.
        run -1 netsuite-runner $words
        holds "$output" '.type == "error"'
        contains "$output" "$text"
    done <<'END'
lateny|there is no builtin 'lateny'
latency 8|'8' is not KEY=VALUE
latency size=8|latency takes no 'size'
barrier sizes=8|barrier takes no 'sizes'
barrier memory=cuda|barrier takes no 'memory'
latency memory=gpu|memory=gpu is not among
latency memory=|memory= is not among
latency validate=yes|validate=yes is not among
latency iterations=0|iterations=0 is not from 1 to
latency iterations=1e3|not a plain whole number
latency warmup=-1|not a plain whole number
latency sizes=8,,16|the size '' is not
latency sizes=4KiB|the size '4KiB' is not
latency sizes=99999999999999999999|is not a number of bytes
allreduce sizes=2|from 4 to
rdma-loopback device=a only_devices=b|both choose HCAs
rdma-barrier algorithm=recursive-doubling radix=3|radix is 2 in recursive-doubling
END
}

@test "the build without MPI says what it lacks" {
    run -1 netsuite-runner latency
    holds "${lines[1]}" '.cause == "absent" and (.text | contains("built without MPI"))'
}

# agrees HEADER LIST...: the runner's prototypes and constants are those of the vendor's headers on stdin.
agrees() {
    local list
    {
        cat
        echo "#include \"runners/gpu/$1\""
        echo '#define SAME(required, result, name, ...) \
            _Static_assert(__builtin_types_compatible_p(__typeof__(name), result(__VA_ARGS__)), #name);'
        for list in "${@:2}"; do
            echo "$list(SAME)"
        done
        sed -nE 's/^ *NSR_(\w+) = .*/_Static_assert((int)NSR_\1 == (int)\1, "\1");/p' "$ROOT/core/runners/gpu/$1"
    } >check.c
    cc -std=c11 -fsyntax-only -I"$ROOT/core" -isystem "$toolkit/include" check.c
}

@test "the CUDA calls agree with the toolkit's header" {
    toolkit=${CUDA_HOME:-/usr/local/cuda}
    [[ -e $toolkit/include/cuda.h ]] || skip "no cuda.h in $toolkit; set CUDA_HOME"
    agrees cuda_api.h NSR_CUDA_API <<<'#include <cuda.h>'
}

@test "the HIP calls agree with ROCm's header" {
    toolkit=${ROCM_PATH:-/usr}
    [[ -e $toolkit/include/hip/hip_runtime_api.h ]] || skip "no HIP headers in $toolkit; set ROCM_PATH"
    local hsa=()
    ! grep -qs hsa_amd_portable_export_dmabuf "$toolkit/include/hsa/hsa_ext_amd.h" || hsa=(NSR_HSA_API)
    agrees rocm_api.h NSR_HIP_API "${hsa[@]}" <<'END'
#define __HIP_PLATFORM_AMD__
#include <hip/hip_runtime_api.h>
#include <hsa/hsa_ext_amd.h>
END
}
