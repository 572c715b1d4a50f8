#!/usr/bin/env bats
# shellcheck disable=SC2016,SC2154
# Allocations, placement and the launchers, on four nodes.
load ../helpers

setup_file() {
    LAB_CONF='PartitionName=lab Nodes=ALL Default=YES MaxTime=20' lab_up 4
}

teardown_file() {
    lab down
}

teardown() {
    lab heal
    # So that one test's failure is not the next one's too.
    [[ -n ${BATS_TEST_COMPLETED:-} ]] || lab run scancel --partition lab
    eventually lab_is_idle
}

QUICK='iterations: 5, warmup: 1'

# Each task prints its host, its rank on the node and a variable, under a device variant.
PLACEMENT="{name: where, tasks: 4, nodes: 2, variant: cuda, gpus_per_node: \$gpus, env: {K: 'a,b c'},
    command: [sh, -c, 'echo \$(hostname):\$MV2_COMM_WORLD_LOCAL_RANK:\$K']}"

placed() {
    [[ $(grep -h '^n' netsuite-results/*/logs/where*.out | sort | xargs) == "$1:0:a,b c $1:1:a,b c $2:0:a,b c $2:1:a,b c" ]]
    rm -r netsuite-results
}

@test "outside an allocation, one exclusive job within the partition's limit serves every case" {
    suite "tests:" "- {builtin: allreduce, tasks: [2, 6], $QUICK}" \
        "- {name: job, sizes: [1, 2], command: [sh, -c, 'squeue -h -o \"%i %l %C\" # \$size']}" \
        "- {name: spread, tasks: 6, command: hostname}"
    run -0 --separate-stderr lab run netsuite run suite.yaml --nodes 4 --format json
    holds "$output" '.run.launcher == "srun" and .run.site == "lab" and [.cases[:2][].hosts] == [["n1", "n2"], ["n1", "n2", "n3", "n4"]]'
    [[ $(cat netsuite-results/*/logs/job*.out | uniq | cut -d' ' -f2-) == "20:00 16" ]]
    [[ $(sort netsuite-results/*/logs/spread*.out | xargs) == "n1 n1 n2 n2 n3 n4" ]]
}

@test "inside salloc, its nodes are used and its task counts do not shape the steps" {
    suite "vars: {gpus: 0}" "tests: [{builtin: latency, $QUICK}, $PLACEMENT]"
    run -0 lab run salloc --nodelist='n[2-4]' --ntasks-per-node=3 netsuite run suite.yaml
    placed n2 n3
}

@test "steps inside a job keep clear of the faults in Slurm's PMIx plugin" {
    suite "tests: {each: pair, command: [sh, -c, 'echo \$SLURM_PMIX_FENCE \$SLURM_JOB_NODELIST']}"
    run -0 lab run salloc --nodes=4 netsuite run suite.yaml
    [[ $(sort -u netsuite-results/*/logs/*.out | xargs) == "ring n[1-2] ring n[3-4]" ]]
}

@test "inside sbatch, a capped link fails a limit and names its hosts" {
    lab degrade n3 100mbit
    suite "tests: {builtin: bandwidth, each: pair, sizes: 64KiB, iterations: 2, warmup: 1, expect: {metric: bandwidth, min: 120 Mb/s}}"
    lab run sbatch --nodes=4 --export=NONE --output=log --wrap "env $(lab run env | grep ^OMPI_ | xargs) PATH=$PATH \
        netsuite run suite.yaml --cache $NETSUITE_CACHE --output json=out.json; echo \$? >status"
    eventually test -s status
    [[ $(<status) == 1 ]]
    holds "$(<out.json)" '.cases[1] | .cause == "threshold" and .hosts == ["n3", "n4"] and (.attempts | length) == 2'
}

@test "Open MPI's and Hydra's launchers, aprun and PALS place the ranks alike" {
    suite "vars: {gpus: 2}" "tests: [{builtin: barrier, tags: mpi, nodes: 2, $QUICK}, $PLACEMENT]"
    printf 'n2\nn4\n' >nodefile
    run -0 lab run netsuite run suite.yaml --launcher mpirun --hosts n2,n4
    placed n2 n4
    HYDRA_LAUNCHER=rsh HYDRA_LAUNCHER_EXEC=$LAB/rsh run -0 lab run netsuite run suite.yaml --launcher hydra --hosts n2,n4 --only where
    placed n2 n4
    for mock in alps pals; do
        PBS_JOBID=1 PBS_NODEFILE=$PWD/nodefile PATH=$ROOT/tests/mocks/$mock:$PATH run -0 lab run netsuite run suite.yaml
        placed n2 n4
    done
}

@test "a launcher that does not fit the MPI library is a launch error with the remedy" {
    suite "tests: {builtin: barrier, $QUICK}"
    echo "mpi_plugin: none" >site.yaml
    run -3 lab run netsuite run suite.yaml --site site.yaml
    contains "$output" "launch"
    contains "$output" "pmix for Open MPI"
    HYDRA_LAUNCHER=rsh HYDRA_LAUNCHER_EXEC=$LAB/rsh run -3 lab run netsuite run suite.yaml --launcher hydra --hosts n1,n2
    contains "$output" "not as one MPI job"
}

@test "Hydra's status 0 after SIGTERM is no pass" {
    suite "tests: {command: [sh, -c, 'touch started; sleep 100']}"
    lab run netsuite run suite.yaml --launcher hydra --output json=out.json 3>&- &
    eventually test -e started
    pkill -TERM -P "$(pgrep -P $! -x netsuite)" -x mpiexec.hydra
    wait $! || true
    holds "$(<out.json)" '.cases[0].cause == "crash"'
}

@test "one-sided operations work over TCP unaided, and the user's own setting wins" {
    suite "tests: {osu: put_latency}"
    run -0 lab run env -u OMPI_MCA_osc netsuite plan suite.yaml
    contains "$output" "OMPI_MCA_osc=^ucx"
    run -0 lab run env OMPI_MCA_osc=rdma netsuite plan suite.yaml
    lacks "$output" OMPI_MCA_osc
}

@test "what the scheduler cannot give is refused at once, in its own words, in every report" {
    suite "tests: {command: 'true'}"
    run -3 lab run netsuite run suite.yaml --nodes 5 --output junit=out.xml
    contains "$output" "5 nodes are needed and Slurm offers 4"
    [[ $(xmllint --xpath 'count(//error)' out.xml) == 1 ]]
    run -3 lab run netsuite run suite.yaml --partition nonesuch
    contains "$output" "invalid partition specified: nonesuch"
    run -0 lab run netsuite resume --partition lab --time 5m
}

@test "a Slurm that is down is an error, and no reason to use another launcher" {
    suite "tests: {command: 'true'}"
    sed 's/^SlurmctldHost=.*/&\nSlurmctldPort=1\nMessageTimeout=1/' "$LAB/slurm.conf" >down.conf
    run -3 lab run env SLURM_CONF="$PWD/down.conf" netsuite run suite.yaml
    contains "$output" "Slurm is not answering"
}

@test "--jobs packs cases on disjoint nodes, and measures a miss again alone" {
    suite "tests:" \
        "  name: t" "  nodes: 2" "  sizes: [1, 2]" \
        "  command: [sh, -c, 'touch at.\$size; until [ -e at.1 -a -e at.2 ]; do sleep 0.05; done; echo n \$size']" \
        "  timeout: 30s" "  metrics: {n: {regex: 'n (.)', pick: first}}" "  expect: {metric: n, max: 1}"
    run -1 --separate-stderr lab run netsuite run suite.yaml --nodes 4 --jobs 2 --format json
    holds "$output" '[.cases[].hosts] == [["n1", "n2"], ["n3", "n4"]] and [.cases[].attempts | length] == [1, 2]'
}

@test "limits and --only may name hosts that the allocation has yet to bring" {
    suite "tests: {name: t, each: node, command: [echo, '5'], metrics: {n: '(.)'}}"
    echo "limits: {case: t/tasks=1/host=n2, metric: n, max: 1}" >limits.yaml
    SQUEUE_PARTITION=other SCANCEL_PARTITION=other run -1 --separate-stderr \
        lab run netsuite run suite.yaml --nodes 4 --limits limits.yaml --only host=n2 --format json
    holds "$output" '[.cases[].hosts] == [["n2"]]'
}

@test "doctor proves with a two-node job that the launcher and MPI fit" {
    run -0 lab run salloc --nodes=2 netsuite doctor
    contains "$output" "the launcher and MPI fit"
}

@test "nodes that skip a test for one reason are reported once" {
    suite "tests: {builtin: node-check, each: node, optional: true}"
    NETSUITE_FSROOT=$PWD run -3 --separate-stderr lab run netsuite run suite.yaml --nodes 4
    [[ $(grep -c '^skip' <<<"$output") == 1 ]]
    contains "$output" "hosts       n[1-4]"
}
