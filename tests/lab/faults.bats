#!/usr/bin/env bats
# shellcheck disable=SC2016,SC2154
# Faults in mid-run under Slurm. Each case notes that it ran; case 2 hangs while `block` exists.
load ../helpers

setup_file() {
    lab_up 3
}

teardown_file() {
    lab down
}

setup() {
    enter_scratch
    cat >task <<'TASK'
#!/bin/sh
[ "$SLURM_PROCID" != 0 ] || echo "$1" >>ran
[ "$1" = 2 ] && [ -e block ] || exit 0
trap 'exit 0' TERM
touch "blocked.$SLURM_PROCID"
sleep 1000 &
wait
TASK
    chmod +x task
    suite "tests: {name: t, nodes: 2, sizes: [1, 2, 3], command: [./task, \$size]}"
}

teardown() {
    eventually lab_is_idle
}

# start_blocked [WRAPPER...]: sets $run, to wait for, and $netsuite.
start_blocked() {
    touch block
    "$ROOT/tests/lab/slurm-lab" run "$@" sh -c 'echo $$ >pid; exec netsuite run suite.yaml --nodes 3 --output json=out.json' \
        >log 2>&1 3>&- &
    run=$!
    eventually test -e blocked.0 -a -e blocked.1
    netsuite=$(<pid)
}

# ends_with STATUS CAUSES
ends_with() {
    local status=0
    wait "$run" || status=$?
    cat log
    ((status == $1))
    holds "$(<out.json)" "[.cases[] | .cause // .status] == $2"
}

no_task_is_left() {
    [[ -z $(lab on n1 pgrep -x task; lab on n2 pgrep -x task) ]]
}

resumes() {
    rm block
    run -0 lab run netsuite resume
    [[ $(xargs <ran) == "1 2 2 3" ]]
}

@test "a cancelled allocation interrupts the run, though the tasks end with status 0, and resume finishes it" {
    start_blocked
    lab run scancel --me
    ends_with 3 '["pass", "interrupted", "interrupted"]'
    resumes
}

@test "SIGTERM leaves no task, step or allocation, and a valid report" {
    start_blocked
    kill -TERM "$netsuite"
    ends_with 143 '["pass", "interrupted", "interrupted"]'
    eventually no_task_is_left
}

@test "SIGKILL leaves none either, and resume finishes the run" {
    start_blocked
    kill -KILL "$netsuite"
    eventually lab_is_idle
    no_task_is_left
    resumes
}

@test "a killed srun is a crash whose step is ended, in the user's own allocation too" {
    sed -i 's/^\[ "$1" = 2 \]/[ "$1" != 3 ] || exit "$(pgrep -c -f "^sleep 1000")"\n&/' task
    start_blocked salloc --nodes=3
    kill -KILL -- "-$(pgrep -P "$netsuite" -x srun)"
    ends_with 3 '["pass", "crash", "pass"]'
    lacks "$(<log)" --job-name
}

@test "a miss that waited to be measured alone is resumed on the same hosts" {
    suite "tests:" "  name: t" "  sizes: [1, 2]" "  metrics: {host: '^n(.)'}" "  expect: {metric: host, max: 1}" \
        "  command: [sh, -c, 'hostname; [ -e seen.\$size -a -e block ] || exec touch seen.\$size; touch blocked; sleep 100']"
    touch block
    "$ROOT/tests/lab/slurm-lab" run netsuite run suite.yaml --nodes 2 --jobs 2 3>&- &
    eventually test -e blocked
    kill -TERM $! && wait $! || rm block
    run -1 --separate-stderr lab run netsuite resume --format json
    holds "$output" '.cases[1] | .hosts == ["n2"] and .cause == "threshold"'
}

@test "a scheduler query that fails in mid-run does not end the run" {
    mkdir bin && printf '#!/bin/sh\necho "Socket timed out" >&2\nexit 1\n' >bin/squeue && chmod +x bin/squeue
    suite "tests: [{name: a, command: 'false'}, {name: b, command: 'true'}]"
    PATH=$PWD/bin:$PATH run -3 --separate-stderr lab run netsuite run suite.yaml --hosts n1 --format json
    holds "$output" '[.cases[] | .cause // .status] == ["crash", "pass"]'
}

@test "a shared library that is missing on the nodes is named" {
    echo 'void f(void) {}' | cc -x c -shared -o libgone.so -
    echo 'void f(void); int main(void) { f(); }' | cc -x c -o program - -L. -lgone
    suite "tests: {command: ./program}"
    run -3 lab run netsuite run suite.yaml
    contains "$output" "a shared library is missing on the nodes"
    contains "$output" libgone.so
}

@test "a node whose death ends the user's own job is named too" {
    start_blocked salloc --nodes=3
    lab crash n2
    wait "$run" || true
    holds "$(<out.json)" '.cases[1] | .cause == "crash" and (.message | contains("n2 went down"))'
    lab boot n2
}

@test "a node that dies is named, and the other cases use the nodes that remain" {
    start_blocked
    lab crash n2
    ends_with 3 '["pass", "crash", "pass", "resources"]'
    holds "$(<out.json)" '(.cases[1].message | contains("n2 went down")) and .cases[2].hosts == ["n1", "n3"]'
    lab boot n2
}
