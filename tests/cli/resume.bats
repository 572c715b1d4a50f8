#!/usr/bin/env bats
# shellcheck disable=SC2016,SC2154
# Runs that are stopped, and their resumption. Each case notes that it ran; case 2 hangs while `block` exists.
load ../helpers

setup() {
    enter_scratch
    suite "tests:" \
        "  name: t" \
        "  sizes: [1, 2, 3]" \
        "  command: [sh, -c, 'echo \$size >>ran; if [ \$size = 2 -a -e block ]; then echo \$\$ >pid; exec sleep 100; fi']"
}

start_blocked() {
    touch block
    netsuite run suite.yaml --launcher local --output json=out.json "$@" >/dev/null 2>&1 3>&- &
    netsuite=$!
    eventually test -s pid
}

@test "SIGHUP and SIGTERM together leave no task and a valid report" {
    start_blocked
    for signal in STOP HUP TERM CONT; do kill "-$signal" "$netsuite"; done
    wait "$netsuite" || status=$?
    ((status == 129 || status == 143))
    gone "$(<pid)"
    holds "$(<out.json)" '[.cases[] | .cause // .status] == ["pass", "interrupted", "interrupted"]'
    run -3 netsuite report
}

@test "resume refuses a live run, and after SIGKILL finishes it with the suite as it was" {
    start_blocked
    run -2 netsuite resume
    contains "$output" "still live"
    kill -KILL "$netsuite"
    eventually gone "$(<pid)"
    run -3 netsuite report
    contains "$output" "netsuite resume"
    rm block suite.yaml
    run -0 netsuite resume
    [[ $(xargs <ran) == "1 2 2 3" ]]
    run -0 netsuite resume
    [[ $(xargs <ran) == "1 2 2 3" ]]
}

@test "a run that is resumed on another node names both" {
    mkdir bin
    printf '#!/bin/bash\nshift 6\nexec "$@"\n' >bin/aprun && chmod +x bin/aprun
    export PATH=$PWD/bin:$PATH PBS_JOBID=1 PBS_NODEFILE=$PWD/nodes
    echo n1 >nodes
    start_blocked --launcher aprun
    kill -TERM "$netsuite" && wait "$netsuite" || rm block
    echo n2 >nodes
    run -0 netsuite resume
    contains "$output" "2 nodes (n[1-2])"
    contains "$output" "resumed on other nodes than it began with: n2"
}

@test "a run that cannot be stored leaves no folder" {
    sed -i "s/\[1, 2, 3\]/[$(seq -s, 50)]/" suite.yaml
    run -3 bash -c 'ulimit -f 1 && exec netsuite run suite.yaml --launcher local'
    contains "$output" "File too large"
    rmdir netsuite-results
}

@test "a disk that fills ends the run, and resume repeats no stored case" {
    sed -i "s/\[1, 2, 3\]/[$(seq -s, 12)]/" suite.yaml
    run -3 bash -c 'ulimit -f 3 && exec netsuite run suite.yaml --launcher local'
    contains "$output" "journal.jsonl: File too large"
    run -3 --separate-stderr netsuite report --format json
    stored=$(jq '[.cases[] | select(.status == "pass")] | length' <<<"$output")
    ((stored > 0))
    rm ran
    run -0 netsuite resume
    [[ $(xargs <ran) == "$(seq -s' ' $((stored + 1)) 12)" ]]
    run -0 netsuite report
}

@test "a damaged run is named, and is never a pass" {
    run -0 netsuite run suite.yaml --launcher local
    cp -r netsuite-results/2* whole
    sed -i '$d' netsuite-results/2*/plan.jsonl
    run -3 netsuite report
    contains "$output" "the run is damaged"
    sed -i '4s/{/[/' whole/journal.jsonl
    run -3 netsuite report whole
    contains "$output" "journal.jsonl:4"
}

@test "resume does not run a command whose URL lost its credentials" {
    sed -i "1i vars: {url: x}" suite.yaml
    echo '  env: {URL: $url}' >>suite.yaml
    start_blocked --set 'url=file:///x?bytes=4096'
    kill -TERM "$netsuite" && wait "$netsuite" || rm block
    run -2 netsuite resume
    contains "$output" "give its --set again"
    run -0 netsuite resume --set 'url=file:///x?bytes=4096'
}
