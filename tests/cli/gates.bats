#!/usr/bin/env bats
# shellcheck disable=SC2016
# Ways in which an earlier run, or an earlier build, must not excuse a bad figure.
load ../helpers

RATE='metrics: {rate: {regex: "rate (.*)", unit: MB/s}}'

# night RATE OPTION...
night() {
    netsuite run suite.yaml --launcher local --set "rate=$1" "${@:2}"
}

# gate LIMITS
gate() {
    suite "vars: {rate: 0}" "tests: {name: t, command: [echo, 'rate \$rate'], $RATE, expect: $1}"
}

run_ids() {
    mapfile -t ids < <(cd netsuite-results && printf '%s\n' 2*)
}

@test "of two baselines on one row, the stricter counts" {
    gate "[{metric: rate, baseline: history, tolerance: 5%}, {metric: rate, baseline: history, tolerance: 30%}]"
    for _ in 1 2 3 4 5 6; do night 100 --learn; done
    run -1 night 80
}

@test "a baseline that warns and one that fails each keep their tolerance" {
    gate "[{metric: rate, baseline: history, tolerance: 5%, severity: warn}, {metric: rate, baseline: history, tolerance: 30%}]"
    for _ in 1 2 3 4 5 6; do night 100 --learn; done
    run -1 night 60
    run -0 night 90
    run -0 --separate-stderr netsuite report --format json
    holds "$output" '[.cases[0].checks[] | [.min, .ok]] == [[95, false], [70, true]]'

    netsuite baseline accept last
    run -0 night 90
    run -0 --separate-stderr netsuite report --format json
    holds "$output" '.summary.warned == 0'
}

@test "an acceptance outlives its run, once a later run was judged by it" {
    gate "{metric: rate, baseline: history}"
    for _ in 1 2 3 4 5 6; do night 100 --learn; done
    run -1 night 60
    netsuite baseline accept last
    for _ in 1 2 3 4 5 6; do night 60; done
    run_ids
    netsuite baseline accept "${ids[0]}"
    run -1 night 60
    rm -r "netsuite-results/${ids[0]}"
    run -1 night 60
}

@test "compare does not call a case mended that now fails, or added that is an error" {
    gate "{metric: rate, min: 50}"
    run -3 night nan
    run -1 night 3
    suite "tests: [{name: other, command: 'false'}, {name: t, command: [echo, rate 3], $RATE}]"
    run -3 netsuite run suite.yaml --launcher local
    run_ids
    run -1 netsuite compare "${ids[0]}" "${ids[1]}"
    run -3 netsuite compare "${ids[1]}" "${ids[2]}"
}

@test "a binary that was left in a fixture's source folder is built again" {
    mkdir source
    echo 'int main(void) { return 1; }' >source/bench.c
    cp /bin/true source/bench
    suite "fixtures: {mine: {source: source, build: make bench, binaries: bench}}" "tests: {fixture: mine, command: bench}"
    run -3 netsuite run suite.yaml --launcher local --cache cache
    contains "$output" "it exited with status 1"
}
