#!/usr/bin/env bats
# shellcheck disable=SC2016,SC2154
# Verdicts, exit statuses and what is stored, with commands that are started directly.
load ../helpers

ns() {
    netsuite "$1" --launcher local "${@:2}"
}

RATE='metrics: {rate: {regex: "rate (.*)", unit: MB/s}}'

# A benchmark that prints its arguments as rates, the next one each time.
rates() {
    printf '%s\n' "$@" >rates
    printf '#!/bin/sh\necho "rate $(head -n 1 rates)"\nsed -i 1d rates\n' >bench
    chmod +x bench
}

@test "the exit status is 0 for a pass, 1 for a fail, 3 for an error or nothing run, 2 for a mistake" {
    suite "tests:" \
        "- {name: good, command: [echo, rate 1250], $RATE, expect: {metric: rate, min: 10 Gb/s}}" \
        "- {name: slow, command: [echo, rate 1249], $RATE, expect: {metric: rate, min: 10 Gb/s}}" \
        "- {name: broken, command: [sh, -c, 'echo rate 2000; kill -SEGV \$\$'], $RATE}" \
        "- {name: absent, command: no-such-program, optional: true}"
    run -0 ns run suite.yaml --only good --only absent
    run -1 ns run suite.yaml --only slow --only broken
    run -3 ns run suite.yaml --only absent
    run -2 ns run suite.yaml --only good --only nothing
    run -1 sh -c "netsuite run suite.yaml --launcher local --only slow >/dev/full"
    run -2 ns run suite.yaml --set nothing=1
    run -3 --separate-stderr ns run suite.yaml --only good --only broken --format json
    holds "$output" '.cases[1] | .status == "error" and .cause == "crash" and .checks == []'
    holds "$output" '.cases[1].attempts[0].metrics[0].value == 2000'
}

@test "a failure shows value, limit, hosts, log and a line that repeats it" {
    mkdir sub && rates 7 7 && mv bench rates sub/
    echo "tests: {command: ./bench, env: {A: 'b c'}, $RATE, expect: {metric: rate, max: 0}}" >sub/suite.yaml
    run -1 --separate-stderr ns run sub/suite.yaml
    contains "$output" "rate 7 MB/s is above the limit 0 MB/s"
    contains "$output" "$(hostname)"
    [[ $(<"$(awk '$1 == "log" { print $2 }' <<<"$output")") == "rate 7" ]]
    [[ $(sh -c "$(sed -n 's/^ *repeat *//p' <<<"$output")") == "rate 7" ]]
    lacks "$output$stderr" $'\e'
}

@test "the summary counts passes without a limit, and a warning does not fail" {
    suite "tests:" "- {name: a, command: 'true'}" \
        "- {name: b, command: [echo, rate 5], $RATE, expect: [{metric: rate, min: 1}, {metric: rate, min: 9, severity: warn}]}"
    run -0 ns run suite.yaml
    contains "$output" "1 pass had no limit to meet"
    contains "$output" "rate 5 MB/s is 44% below the limit 9 MB/s"
}

@test "repeat judges the median, and confirm measures again only after a miss" {
    suite "vars: {repeat: 1, confirm: 0}" \
        "tests: {command: ./bench, repeat: \$repeat, confirm: \$confirm, $RATE, expect: {metric: rate, min: 10}}"
    rates 50 1 2
    run -1 --separate-stderr ns run suite.yaml --set repeat=3 --format json
    holds "$output" '.cases[0] | .metrics[0].value == 2 and (.attempts | length) == 3'
    rates 50 1 2
    run -0 --separate-stderr ns run suite.yaml --set confirm=2 --format json
    holds "$output" '.cases[0].attempts | length == 1'
    rates 1 20 30
    run -0 --separate-stderr ns run suite.yaml --set confirm=2 --format json --output junit=out.xml
    holds "$output" '.cases[0] | .metrics[0].value == 20 and [.attempts[].metrics[0].value] == [1, 20, 30]'
    [[ $(xmllint --xpath 'count(//failure | //error)' out.xml) == 0 ]]
    rates 1 nan 30
    run -3 ns run suite.yaml --set confirm=2
}

@test "report gives the stored verdict, or another under other limits" {
    suite "vars: {floor: 1}" "tests: {command: [echo, rate 5], $RATE, expect: {metric: rate, min: \$floor}}"
    ns run suite.yaml --format json >run.json
    netsuite report --format json | cmp - run.json
    run -1 netsuite report "$(jq -r .run.id run.json)" --suite suite.yaml --set 'floor=48 Mb/s'
    contains "$output" "below the limit 6 MB/s"
    run -0 netsuite report netsuite-results/2*
    run -2 netsuite report nonesuch
}

@test "a case that ignores SIGTERM is killed, with its children, before the next starts" {
    suite "tests:" \
        "- {name: a, timeout: 300ms, command: [sh, -c, 'trap \"\" TERM; timeout 100 sleep 100 & echo \$! >pid; wait']}" \
        "- {name: b, command: [sh, -c, '! grep -qs \"^State:.[RS]\" /proc/\$(cat pid)/status']}"
    run -3 --separate-stderr ns run suite.yaml --format json
    holds "$output" '[.cases[] | .cause // .status] == ["timeout", "pass"]'
}

@test "endless output is stopped at the limit" {
    suite "tests: {command: 'yes'}"
    run -3 ns run suite.yaml --format csv
    contains "$output" "printing more than the limit of 16 MiB"
    [[ $(stat -c %s netsuite-results/*/logs/*.out) == 16777216 ]]
}

@test "a name chooses no path, and credentials and the caller's environment are not stored" {
    suite "vars: {url: x}" "# from https://me:secret1@host/" \
        "tests: {name: ../../../out, command: [sh, -c, 'echo hi; false', 'https://me:secret2@host/', \$url]}"
    echo "env: {PROXY: 'http://me:secret3@proxy'}" >site.yaml
    TOKEN=secret4 run -3 ns run suite.yaml --site site.yaml --set 'url=https://host/?key=secret5' --output html=r.html
    lacks "$output" secret
    run -1 grep -r secret netsuite-results r.html
    [[ $(find . -name '*.out') == ./netsuite-results/*/logs/_________out_tasks=1.1.out ]]
}

@test "a suite and a site as people save them give the same plan" {
    suite "tests:" "- osu: [latency, bw]" "  sizes: 4MiB" "  expect: {metric: latency, max: 2.5us}"
    echo "partition: p" >site.yaml
    netsuite plan suite.yaml --site site.yaml --launcher srun --nodes 2 >clean
    printf '\xef\xbb\xbfPartition: p\r\n' >site.yaml
    for limit in '2.5 µs' '2.5 usec' '2500 ns'; do
        printf '\xef\xbb\xbfTests:\r\n- OSU: [osu_latency, BW]\r\n  sizes: 4 MiB\r\n  expect: {metric: Latency, max: %s}\r\n' \
            "$limit" | sed 's/- OSU/- name: latency\r\n  OSU/' >suite.yaml
        netsuite plan suite.yaml --site site.yaml --launcher srun --nodes 2 | cmp - clean
    done
    contains "$(<clean)" "--partition=p"
}

@test "a terminal gets a live line with the time left, and no colour under NO_COLOR" {
    suite "tests: {command: [echo, \$size], sizes: [1, 2]}"
    TERM=xterm script -qec "netsuite run suite.yaml --launcher local" shown </dev/null >/dev/null
    contains "$(<shown)" "left"
    grep -q $'\e\\[[0-9;]*m' shown
    NO_COLOR=1 TERM=xterm script -qec "netsuite run suite.yaml --launcher local" shown </dev/null >/dev/null
    run -1 grep $'\e\\[[0-9;]*m' shown
}

@test "shared memory is no network, unless it is asked for" {
    suite "tests: {builtin: barrier, tasks: 2, iterations: 5, warmup: 1}"
    run -3 netsuite run suite.yaml --launcher mpirun
    contains "$output" "would share one host"
    run -0 netsuite run suite.yaml --launcher mpirun --single-node
    contains "$output" "the figures are for shared memory"
}

@test "a builtin's error shows what else it printed, and not its records" {
    mkdir empty
    printf '#!/bin/sh\necho from the launcher\nshift 4\nexec "$@"\n' >aprun && chmod +x aprun
    suite "tests: {builtin: node-check}"
    PATH=$PWD:$PATH NETSUITE_FSROOT=$PWD/empty run -3 netsuite run suite.yaml --launcher aprun --nodes 1
    contains "$output" "stdout      from the launcher"
    lacks "$output" '{"netsuite"'
}

@test "list shows the suites, the 33 benchmarks and the builtins" {
    run -0 netsuite list --format json
    holds "$output" '(.osu | length) == 33 and any(.suites[]; .name == "smoke") and all(.suites[]; .description != "")'
    run -0 netsuite list bandwidth
    contains "$output" window
}

@test "Open MPI's ranks yield where they outnumber the processors" {
    unset OMPI_MCA_mpi_yield_when_idle
    run -0 netsuite plan smoke --launcher mpirun --single-node --slots 1
    contains "$output" "-x OMPI_MCA_mpi_yield_when_idle=1"
    run -0 netsuite plan smoke --launcher mpirun --single-node --slots 2
    lacks "$output" yield
}

@test "a limit holds for every row that a regex finds, whatever the case's own size" {
    suite "tests: {command: [printf, '8 999\\n\$size 1\\n'], sizes: 1024," \
        "  metrics: {t: '^(?<size>.+) (.+)'}, expect: {metric: t, max: 5}}"
    run -1 ns run suite.yaml
    contains "$output" "t 999 at 8 B"
}

@test "a history that run found missing is missing under report --suite too" {
    suite "tests: {command: [echo, rate 5], $RATE, expect: {metric: rate, baseline: history}}"
    run -3 ns run suite.yaml
    run -3 netsuite report --suite suite.yaml
}

@test "a report to /dev/stdout is added to a log, and does not replace it" {
    suite "tests: {command: 'true'}"
    echo earlier >log
    ns run suite.yaml --output junit=/dev/stdout >>log
    [[ $(head -n 1 log) == earlier ]]
    contains "$(<log)" "</testsuites>"
    contains "$(<log)" "1 passed"
}

@test "two names for one machine are not two nodes" {
    # Whatever the hosts, this launcher starts both tasks here.
    mkdir bin
    printf '#!/bin/bash\nshift 6\n"$@" && "$@"\n' >bin/aprun && chmod +x bin/aprun
    suite "tests: {command: [touch, ran], nodes: 2}"
    PATH=$PWD/bin:$PATH run -3 netsuite run suite.yaml --launcher aprun --hosts n1,n1-ib
    contains "$output" "two of --hosts are one machine, $(uname -n)"
    [[ ! -e ran ]]
}

@test "a dead host does not hide two names for one machine" {
    mkdir bin
    cat >bin/aprun <<'END'
#!/bin/bash
[[ $1 == -n && $6 != *9* ]] || exit 1
for _ in $(seq "$2"); do "${@:7}"; done
END
    chmod +x bin/aprun
    suite "tests: {command: 'true', nodes: 2}"
    PATH=$PWD/bin:$PATH run -3 netsuite run suite.yaml --launcher aprun --hosts n1,n1-ib,n9
    contains "$output" "two of --hosts are one machine"
}

@test "a parent that ignores SIGCHLD does not hide a task's status" {
    suite "tests: {command: 'false', sizes: {from: 1, to: 1024}}"
    run -3 --separate-stderr timeout -s KILL 60 env --ignore-signal=CHLD netsuite run suite.yaml --launcher local --format json
    holds "$output" 'all(.cases[]; .message == "it exited with status 1")'
}
