#!/usr/bin/env bats
# `baseline: history`, `history`, `compare` and `baseline`, on a command that prints what a file holds.
load ../helpers

# The first five runs are the same for most tests.
setup_file() {
    cd "$BATS_FILE_TMPDIR" || return
    cat >suite.yaml <<'YAML'
name: gate
defaults:
  metrics:
    rate: {regex: '^rate (\S+)', unit: MB/s, better: higher}
  expect: [{metric: rate, baseline: history}]
tests:
  - {name: link, command: [./bench, link]}
  - {name: other, command: [./bench, other]}
YAML
    # Prints the first line of its file, and moves on to the next if there is one.
    cat >bench <<'SH'
#!/bin/sh
file=$(dirname "$0")/$1.values
{ read -r value; read -r next; } <"$file"
[ -z "$next" ] || sed -i 1d "$file"
[ "$value" != crash ] || { echo 'rate 1'; exit 1; }
echo "rate $value"
SH
    chmod +x bench
    echo 50 >other.values
    night 100 --learn >/dev/null 2>&1
    for value in 101 99 100 100; do night "$value" >/dev/null 2>&1; done
}

setup() {
    enter_scratch
    cp -r "$BATS_FILE_TMPDIR"/{suite.yaml,bench,other.values,netsuite-results} .
}

# night 'VALUE...' [OPTION...]: a run in which the link's attempts measure these values.
night() {
    tr ' ' '\n' <<<"$1" >link.values
    netsuite run suite.yaml --launcher local --format json "${@:2}"
}

# run_id N: the Nth run, or counted from the end if negative.
run_id() {
    local runs=(netsuite-results/*)
    basename "${runs[$1 < 0 ? $1 : $1 - 1]}"
}

@test "without a history it is an error until --learn starts one" {
    rm -r netsuite-results
    for _ in 1 2; do
        run -3 --separate-stderr night 100
        holds "$output" '.cases[0] | .cause == "baseline" and (.message | contains("--learn"))'
    done
    run -0 --separate-stderr night 100 --learn
    holds "$output" '.cases[0].checks[0].learning'
    run -0 night 100 --format text
    contains "$output" "still being learnt"
}

@test "a case without a history limit does not hide a wiped folder" {
    rm -r netsuite-results
    echo '  - {name: plain, command: [./bench, other], expect: [{metric: rate, min: 1}]}' >>suite.yaml
    run -3 night 100
    run -3 night 100
}

@test "a regression is confirmed, dated, and fails until it is healed" {
    good=$(run_id -1)
    run -1 --separate-stderr night 85
    holds "$output" '.cases[0] | .cause == "regression" and (.attempts | length) == 3'
    holds "$output" '.cases[1].status == "pass"'
    contains "$output" "15% below the baseline 100 MB/s"
    contains "$output" "it began with this run"
    first=$(run_id -1)
    for _ in 1 2 3 4 5 6; do run -1 --separate-stderr night 85; done
    contains "$output" "it began with run $first, 6 runs ago"
    contains "$output" "the last good run $good"
    run -0 night 100
}

@test "one bad sample passes on confirmation" {
    run -0 --separate-stderr night '80 100 99'
    holds "$output" '.cases[0] | (.attempts | length) == 3 and .metrics[0].value == 99'
}

@test "a regression names the versions that changed, which keep the history" {
    mkdir -p root/proc/sys/kernel root/sys/class/infiniband/mlx5_0
    export NETSUITE_FSROOT=$PWD/root
    echo 5.14.0 >root/proc/sys/kernel/osrelease
    echo 28.39.1002 >root/sys/class/infiniband/mlx5_0/fw_ver
    run -0 night 100
    echo 28.41.1000 >root/sys/class/infiniband/mlx5_0/fw_ver
    run -1 --separate-stderr night 85
    holds "$output" '.cases[0].message | endswith(": hca firmware 28.39.1002 -> 28.41.1000")'
    run -1 netsuite compare "$(run_id -2)"
    contains "$output" "hca firmware 28.39.1002 -> 28.41.1000"
}

@test "errors and misses that only warn teach nothing" {
    sed -i 's/baseline: history/&, severity: warn/' suite.yaml
    run -3 night crash
    for _ in 1 2 3 4 5 6; do run -0 --separate-stderr night 85; done
    holds "$output" '.cases[0].checks[0] | .ok == false and .centre == 100'
}

@test "a regression outlives the removal of every good run" {
    run -1 night 85
    for _ in 1 2 3 4 5; do rm -r "netsuite-results/$(run_id 1)"; done
    run -1 night 85
    [[ $(find netsuite-results/.index -type f | wc -l) == 2 ]]
}

@test "an accepted change is the new normal, with or without the index" {
    run -1 night 85
    run -0 netsuite baseline accept "netsuite-results/$(run_id -1)/" --reason 'new cable'
    contains "$output" "Accepted 1 figure"
    rm -r netsuite-results/.index
    run -0 night 85
    run -1 --separate-stderr night 75
    contains "$output" "below the baseline 85 MB/s"
    run -0 netsuite history
    contains "$output" ": new cable"
    run -0 netsuite baseline
    contains "$output" "median 85 MB/s of 2"
    # The stored verdict stays.
    run -1 netsuite report "$(run_id -3)"
}

@test "accept takes only the chosen cases, and nothing from an error" {
    echo 40 >other.values
    run -1 night 85
    run -0 --separate-stderr netsuite baseline accept --only other --format json
    holds "$output" '.accepted == [{case: "other/tasks=1", metric: "rate", unit: "MB/s", before: 50, after: 40}]'
    run -1 --separate-stderr night 85
    holds "$output" '[.cases[].status] == ["fail", "pass"]'
    run -3 night crash
    run -2 netsuite baseline accept --only link
    contains "$output" "nothing to accept"
}

@test "a damaged run is named and passed over" {
    run -0 night 100
    run -0 night 100
    run -0 netsuite history
    cut=$(run_id 2) garbled=$(run_id 3)
    truncate -s -20 "netsuite-results/$cut/journal.jsonl"
    sed -i '2i {"type": "attem' "netsuite-results/$garbled/journal.jsonl"
    run -1 --separate-stderr night 85
    contains "$output" "passed over run $cut"
    contains "$output" "passed over run $garbled"
    run -0 --separate-stderr netsuite history --format json
    holds "$output" '(.suites[0].runs | length) == 6 and (.notes | length) == 2'
    # shellcheck disable=SC2154 # run sets it.
    contains "$stderr" "$cut/journal.jsonl is cut off"
}

@test "a damaged index changes no answer" {
    before=$(netsuite history --format json)
    printf 'wrong' | dd of="netsuite-results/.index/$(run_id 1)" bs=1 seek=11 conv=notrunc status=none
    : >"netsuite-results/.index/$(run_id 2)"
    [[ $(netsuite history --format json) == "$before" ]]
    truncate -s 100 netsuite-results/.index/catalogue
    [[ $(netsuite history --format json) == "$before" ]]
    rm -r netsuite-results/.index
    : >netsuite-results/.index
    [[ $(netsuite history --format json) == "$before" ]]
}

@test "runs share a results folder at once" {
    echo 100 >link.values
    pids=()
    for i in 1 2 3 4; do
        netsuite run suite.yaml --launcher local --format json >"$i.json" 2>/dev/null &
        pids+=($!)
    done
    for pid in "${pids[@]}"; do wait "$pid"; done
    holds "$(jq -s . ./*.json)" '[.[].cases[0].checks[0].centre] == [100, 100, 100, 100]'
    run -0 --separate-stderr netsuite history --format json
    holds "$output" '.notes == [] and (.suites[0].trends[0].points | length) == 9'
}

@test "history draws trends, with a gap for an error" {
    run -3 night crash
    run -1 night 80
    run -0 netsuite history --runs 4
    contains "$output" "the last 4 of 7 runs"
    contains "$output" "▇▇·▁"
    [[ $output =~ 80\ MB/s\ +100\ MB/s\ +-20.0%\ +missed ]]
    run -0 --separate-stderr netsuite history --only link --format json
    holds "$output" '.suites[0] | [.trends[].points[].value] == [100, 101, 99, 100, 100, 80]'
    holds "$output" '[.suites[0].runs[-3:][].verdict] == ["pass", "error", "fail"]'
    run -1 --separate-stderr netsuite report --format html
    contains "$output" "$(run_id 1)"
}

@test "compare lists the worst first, with added and missing cases" {
    echo '  - {name: old, command: [./bench, other]}' >>suite.yaml
    run -0 night 100
    sed -i 's/name: old/name: new/' suite.yaml
    echo 1.5 >other.values
    run -1 night 90
    run -1 --separate-stderr netsuite compare "$(run_id -2)" last --format json
    holds "$output" '[.changes[] | "\(.kind) \(.case | rtrimstr("/tasks=1"))"] ==
        ["worse other", "worse link", "missing old", "added new"]'
    holds "$output" '.regressions == 2 and .changes[0].change == -0.97'
    run -0 netsuite compare last "netsuite-results/$(run_id -2)"
    contains "$output" "no regression, 1 missing, 1 added, 2 better"
}

@test "compare has a tolerance, and does not pass what was not measured" {
    run -0 netsuite compare "$(run_id 2)" "$(run_id 3)"
    run -1 netsuite compare "$(run_id 2)" "$(run_id 3)" --tolerance 1%
    run -3 night crash
    run -3 netsuite compare "$(run_id 1)"
    contains "$output" "1 unmeasured"
    run -0 night 100 --only link
    run -0 night 100 --only other
    run -3 netsuite compare "$(run_id -2)"
    contains "$output" "no figure in common"
}

@test "compare reports a new fail after a run that only lacked a history" {
    rm -r netsuite-results
    run -3 night 100
    sed -i 's/baseline: history/min: 200/' suite.yaml
    run -1 night 100
    run -1 netsuite compare "$(run_id 1)"
    contains "$output" "2 regressions"
}

@test "baseline writes limits from good runs that run accepts" {
    run -1 night 10
    netsuite baseline >limits.yaml
    contains "$(<limits.yaml)" "{case: link/tasks=1, metric: rate, min: 94 MB/s}  # median 100 MB/s of 5"
    sed -i /expect/d suite.yaml
    run -0 night 95 --limits limits.yaml
    run -1 --separate-stderr night 93 --limits limits.yaml
    holds "$output" '.cases[0].cause == "threshold"'
    run -0 --separate-stderr netsuite baseline "$(run_id 2)" "$(run_id 6)" --tolerance 10% --format json
    holds "$output" '[.limits[] | [.min, .samples]] == [[90.9, 1], [45, 2]]'
    run -0 --separate-stderr netsuite baseline "$(run_id 6)"
    contains "$output" "passed in none of them: link"
}

@test "baseline keeps odd names text" {
    sed -i "/expect/d; s/name: link/name: \"a: {b}, #'é\\\\\"\"/" suite.yaml
    run -0 night 100
    netsuite baseline last >limits.yaml
    run -1 night 90 --limits limits.yaml
}

@test "mistakes get a remedy" {
    run -2 netsuite history --results nowhere
    contains "$output" "--results"
    run -2 netsuite history --suite gat
    contains "$output" "no run of a suite named 'gat'"
    run -2 netsuite history --only lnk
    run -2 netsuite history --runs 0
    run -2 netsuite compare last nothing
    run -2 netsuite compare last --tolerance 0.1
    contains "$output" "such as 10%"
    run -2 netsuite baseline accept last last
    sed -i 's/name: gate/name: second/' suite.yaml
    run -0 night 100 --learn
    run -2 netsuite baseline last "$(run_id 1)"
    contains "$output" "choose runs of one"
}
