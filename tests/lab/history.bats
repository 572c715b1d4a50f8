#!/usr/bin/env bats
# The regression gate on real MPI traffic. Every link is capped and the margins are wide, so that the machine's
# load cannot decide. tests/bench/regression has a drop of 15% under the default tolerance.
load ../helpers

setup_file() {
    lab_up 4
    lab degrade all 40mbit
}

teardown_file() {
    lab down
}

night() {
    lab run netsuite run suite.yaml --nodes 4 --format json "$@"
}

@test "a slower link fails until it is healed or accepted" {
    cat >suite.yaml <<'YAML'
name: links
tests:
  - name: link
    builtin: bandwidth
    each: pair
    sizes: 256KiB
    with: {window: 4}
    iterations: 2
    warmup: 1
    confirm: 1
    expect: [{metric: bandwidth, baseline: history, tolerance: 40%}]
YAML
    run -0 --separate-stderr night --learn
    for _ in {2..6}; do run -0 --separate-stderr night; done
    holds "$output" '[.cases[].checks[] | .ok and .min > 0] == [true, true]'
    holds "$output" ".run.facts | .kernel == \"$(uname -r)\" and has(\"mpi\") and has(\"compiler\")"

    # No noise in the history excuses the loss of more than half.
    lab degrade n3 15mbit
    run -1 --separate-stderr night
    holds "$output" '[.cases[] | select(.status != "pass") | [.cause, (.hosts | any(. == "n3"))]] == [["regression", true]]'
    began=$(jq -r .run.id <<<"$output")
    run -1 --separate-stderr night
    contains "$output" "it began with run $began"

    lab degrade n3 40mbit
    run -0 night

    lab degrade n3 15mbit
    run -0 netsuite baseline accept "$began"
    contains "$output" n3
    run -0 --separate-stderr night
    holds "$output" '[.cases[].checks[] | .ok and .min > 0] == [true, true]'
}
