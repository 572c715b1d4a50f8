#!/usr/bin/env bats
# The run folders of earlier releases, in tests/data/runs, must stay readable.
load ../helpers

setup() {
    enter_scratch
    cp -r "$ROOT/tests/data/runs" netsuite-results
    mapfile -t RUNS < <(find netsuite-results -mindepth 1 -maxdepth 1 -type d -printf '%f\n')
    ((${#RUNS[@]}))
}

@test "each opens whole, with the verdicts and figures that it had" {
    for id in "${RUNS[@]}"; do
        run -1 --separate-stderr netsuite report "$id" --format json
        jq -r '.cases[] | [.id, .status, .cause // "-", (.hosts | join(",")), (.attempts | length),
                           ([.metrics[]?.value] | join(",")), ([.checks[]? | .min // .max] | join(","))] | join(" ")' \
            <<<"$output" | sed 's/ *$//' | diff "netsuite-results/$id.verdicts" -
        holds "$output" '.run.facts | has("mpi") and has("kernel")'
    done
}

@test "each can be shown in every format, with its logs" {
    for id in "${RUNS[@]}"; do
        for format in text junit html csv prometheus; do
            run -1 --separate-stderr netsuite report "$id" --format "$format"
            contains "$output" "size=262144"
            [[ $format == @(csv|prometheus) ]] || contains "$output" "Exited with exit code 7"
        done
    done
}

@test "each serves as history, with its acceptance" {
    run -0 --separate-stderr netsuite history --format json
    holds "$output" ".notes == [] and ([.suites[].runs[] | select(.accepted_by)] | length) == ${#RUNS[@]}"
    for id in "${RUNS[@]}"; do
        run -0 netsuite compare "$id" "$id"
        run -0 netsuite baseline "$id"
        contains "$output" 'hosts=n3,n4", metric: bandwidth'
    done
}
