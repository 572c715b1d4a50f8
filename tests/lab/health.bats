#!/usr/bin/env bats
# netsuite check as Slurm's HealthCheckProgram, and beside a real job.
load ../helpers

setup_file() {
    cd "$BATS_FILE_TMPDIR" || return
    for node in n1 n2; do "$ROOT/tests/mocks/machine" server "$node"; done
    rmdir n1/proc && ln -s /proc n1/proc
    # The example, with each node's own machine. It has no verbs devices, so the check is passive.
    sed "s|^PATH=|export SLURM_CONF=$PWD/lab/slurm.conf NETSUITE_FSROOT=$PWD/\$SLURMD_NODENAME PATH=$BUILD:|; s|^options=(|&--passive --timeout 55 |" \
        "$ROOT/examples/slurm/health-check" >health-check
    chmod +x health-check
    LAB_CONF="HealthCheckProgram=$PWD/health-check"$'\n'HealthCheckInterval=2 lab_up 2
}

teardown_file() {
    lab down
}

n2_is_drained() {
    [[ $(lab run sinfo -h -n n2 -o %T) == drain* ]]
}

@test "the example drains the faulty node with the fault as its reason" {
    echo '1: DOWN' >"$BATS_FILE_TMPDIR/n2/sys/class/infiniband/mlx5_5/ports/1/state"
    # Slurm gives a check 60 s, and one may be under way.
    for _ in {1..4}; do ! eventually n2_is_drained || break; done
    [[ $(lab run sinfo -h -n n2 -o %E) == "netsuite: mlx5_5: the port is down"*NHC2004 ]]
    [[ $(lab run sinfo -h -n n1 -o %T) == idle ]]
}

@test "a running job makes the check passive" {
    run -0 lab run srun -N1 -w n1 sh -c \
        "env -u SLURM_JOB_ID NETSUITE_FSROOT=$BATS_FILE_TMPDIR/n1 netsuite check --timeout 10m"
    contains "$output" "is running here, so the check is passive"
}
