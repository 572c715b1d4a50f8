#!/usr/bin/env bats
# The formats on real runs. tests/lab/formats.bats has the consumers that need larger packages.
load ../helpers

DATA=$ROOT/tests/data/report

# run_suite STATUS SUITE [OPTION...]: leaves the text in $output, and out.FORMAT for the other formats.
run_suite() {
    run "-$1" --separate-stderr netsuite run "$DATA/$2.yaml" --launcher local "${@:3}" \
        --output json=out.json --output junit=out.junit --output csv=out.csv \
        --output prometheus=out.prometheus --output html=out.html
    xmllint --noout --schema "$DATA/junit.xsd" out.junit
}

junit() {
    xmllint --xpath "string($1)" out.junit
}

# Prints the CSV's records as JSON, through a strict reader.
records() {
    python3 -c 'import csv, json
head, *rows = csv.reader(open("out.csv", newline="", encoding="utf-8"), strict=True)
assert all(len(row) == len(head) for row in rows)
print(json.dumps([dict(zip(head, row)) for row in rows]))'
}

@test "every format names the one metric of several that missed" {
    local miss='rate 50 MB/s is 50% below the limit 100 MB/s'
    run_suite 1 mixed --set "mark=$PWD/mark"
    contains "$output" "threshold   $miss"
    contains "${lines[-1]}" 'FAIL   2 passed, 1 failed, 1 error, 1 skipped'
    holds "$(<out.json)" '[.cases[].checks[] | select(.ok | not).metric] == ["rate"] and .summary.exit_status == 1'
    [[ $(junit '//failure/@message') == "$miss" ]]
    [[ $(junit 'concat(//testsuite/@tests, //testsuite/@failures, //testsuite/@errors, //testsuite/@skipped)') == 5111 ]]
    holds "$(records)" 'map(select(.check == "miss") | [.test, .metric, .value, .min]) == [["two-metrics", "rate", "50", "100"]]'
    contains "$(grep '^netsuite_check_success.* 0$' out.prometheus)" 'metric="rate"'
    contains "$(<out.html)" "$miss"
}

@test "a case that passes when confirmed is a pass everywhere, and shows its attempts" {
    local attempts='rate: 20 MB/s (miss), 200 MB/s'
    run_suite 0 mixed --set "mark=$PWD/mark" --only confirmed
    contains "$output" "$attempts"
    [[ ${lines[-1]} == 'PASS   1 passed' ]]
    holds "$(<out.json)" '.summary.verdict == "pass" and [.cases[0].attempts[:2][].metrics[0].value] == [20, 200]'
    [[ $(junit 'count(//failure | //error)') == 0 ]]
    contains "$(junit '//testcase/system-out')" "$attempts"
    grep -q '^netsuite_run_success.* 1$' out.prometheus
}

@test "a crash shows its log, its unjudged figure and a command that repeats it" {
    run_suite 3 mixed --only crash
    contains "$output" 'stderr      last words'
    contains "$output" 'rate  7 MB/s  not judged'
    [[ $(<"$(jq -r '.cases[0].stderr' out.json)") == 'last words' ]]
    run -137 sh -c "$(jq -r '.cases[0].repeat' out.json)"
    contains "$output" 'last words'
}

@test "no format is green when all was skipped" {
    run_suite 3 mixed --only disruptive
    contains "${lines[-1]}" 'ERROR  nothing ran'
    holds "$(<out.json)" '.summary.verdict == "error"'
    [[ $(junit 'count(//error)') == 1 ]]
    holds "$(records)" 'map(.verdict) == ["error"]'
    grep -q '^netsuite_run_success.* 0$' out.prometheus
    contains "$(<out.html)" '<title>ERROR'
}

@test "a stored run gives the same reports as the live one" {
    run_suite 1 mixed --set "mark=$PWD/mark"
    for format in json junit csv prometheus html; do
        diff "out.$format" <(netsuite report --format "$format")
    done
}

@test "hostile names and logs stay text" {
    run_suite 1 hostile
    lacks "$output" $'\e'
    # shellcheck disable=SC2154 # bats sets it.
    lacks "$stderr" $'\e'
    [[ $(junit '//testcase[1]/@name') == "$(jq -r '.cases[0].id' out.json)" ]]
    [[ $(junit 'count(//img | //script | //svg)') == 0 ]]
    holds "$(records)" 'length == 3 and all(.[] | del(.value)[]; test("\\A\\s*[-=+@]") | not)'
    holds "$(records)" ".[0] | .metric == \"'@<b>\\\"m\" and .value == \"-1\""
    lacks "$(<out.html)" '<img'
}

@test "a plan is text or JSON, with each command and its limits" {
    run -0 netsuite plan "$DATA/mixed.yaml" --launcher local
    contains "$output" 'rate: min 100 MB/s'
    contains "$output" "printf 'rate 50\\ndelay 2\\n'"
    run -0 --separate-stderr netsuite plan "$DATA/mixed.yaml" --launcher local --format json
    holds "$output" '.cases[1] | .argv[0] == "printf" and .checks[1].min == 100 and .status == null'
    run -2 netsuite plan "$DATA/mixed.yaml" --launcher local --format junit
}

@test "a scan's map and the congestion tables reach text, JUnit and HTML" {
    # Eight lab nodes, of which n3 had half the bandwidth.
    run -1 netsuite report "$DATA/lab-run" --output junit=out.junit --output html=out.html
    contains "$output" '--exclude=n3'
    contains "$output" 'size  tasks=2  tasks=4  tasks=8'
    for text in "$output" "$(junit /)" "$(<out.html)"; do
        contains "$text" 'Bandwidth from row to column'
        contains "$text" 'Congestion Impact Factor'
        contains "$text" 'the load was light'
    done
    [[ $(grep -o '<td class="slow"[^>]*>' out.html | grep -c n3) == 14 ]]
    [[ $(grep -o '<td class="fast"' out.html | wc -l) == 42 ]]
}
