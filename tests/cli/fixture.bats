#!/usr/bin/env bats
# shellcheck disable=SC2016,SC2030,SC2031,SC2211 # Recipes hold shell text, and globs stand for cache keys.
load ../helpers

setup_file() {
    cd "$BATS_FILE_TMPDIR" || return
    cp -r "$ROOT/tests/data/fixture/bench-2.5-1" .
    for file in bench-2.5-1/{util,mpi/*}/*.in; do mv "$file" "${file%.in}.c"; done
    cp bench-2.5-1/mpi/pt2pt/osu_{latency,bibw}.c
    tar czf bench.tar.gz bench-2.5-1
    "$ROOT/tests/data/fixture/server" >requests 2>/dev/null 3>&- &
    export SERVER=$! ARCHIVE=$PWD/bench.tar.gz
    eventually test -s requests
    HOST=127.0.0.1:$(head -n 1 requests) SUM=$(sha256sum <bench.tar.gz | cut -c 1-64)
    export HOST SUM no_proxy=127.0.0.1
}

teardown_file() {
    kill "$SERVER"
}

setup() {
    enter_scratch
    export NETSUITE_CACHE="$PWD/the cache"
    mkdir src
    printf '#!/bin/sh\necho hello\n' >src/hello.sh
}

# osu_suite FIXTURE_KEYS [BENCHMARKS]
osu_suite() {
    echo "{fixtures: {osu: {$1}}, tests: [{name: t, osu: [${2:-latency}]}]}" >suite.yaml
}

# own_suite FIRST_STEP [KEYS]: the recipe then makes `hello`, and counts its builds in the file `builds`.
own_suite() {
    cat >suite.yaml <<END
fixtures:
  mine: {source: src, mpi: false, binaries: hello, ${2:-}
         build: ['echo >>"$PWD/builds"', '$1', install -m 755 hello.sh hello]}
tests: [{command: [hello], fixture: mine}]
END
}

builds() {
    wc -l <builds
}

entries() {
    netsuite fixture list --format json | jq .entries
}

@test "only the binaries needed are built, more are added to the same tree, and the version is found" {
    osu_suite "archive: $ARCHIVE"
    run -0 netsuite fixture build suite.yaml
    holds "$(entries)" '.[0] | .binaries == ["osu_latency"] and .version == "2.5-1" and (.mpi | length > 0)'
    run -0 "$NETSUITE_CACHE"/builds/*/bin/osu_latency
    [[ $output == '# OSU stand-in v2.5' ]]

    osu_suite "archive: $ARCHIVE" latency,bibw
    run -0 netsuite fixture build suite.yaml
    contains "$output" "building osu/cpu: osu_bibw"
    [[ $(grep -c -- '-o util/shared.o' "$NETSUITE_CACHE"/builds/*/build.log) == 1 ]]

    osu_suite "archive: $ARCHIVE" bw
    run -0 netsuite fixture build suite.yaml
    test -e "$NETSUITE_CACHE"/builds/*/ready/config.status

    osu_suite "archive: $ARCHIVE" allreduce
    run -3 netsuite fixture build suite.yaml
    contains "$output" "this release has no osu_allreduce"
    holds "$(entries)" '.[0].binaries == ["osu_bibw", "osu_bw", "osu_latency"]'
    run -0 "$NETSUITE_CACHE"/builds/*/bin/osu_latency
}

@test "the runner can be named in place of a suite" {
    run -0 netsuite fixture fetch runner
    [[ $output == "runner/cpu: nothing to fetch" ]]
}

@test "a wrong checksum shows both hashes, and nothing is unpacked or kept" {
    osu_suite "archive: 'http://$HOST/bench.tar.gz', sha256: '${SUM//?/0}'"
    run -3 netsuite fixture build suite.yaml
    contains "$output" "has sha256 $SUM, but ${SUM//?/0} is expected"
    [[ -z $(find "$NETSUITE_CACHE" -type f -size +0) ]]
}

@test "a download is retried, and once fetched needs no server; a damaged copy is fetched again" {
    osu_suite "archive: 'http://$HOST/flaky/bench.tar.gz', sha256: $SUM"
    run -0 netsuite fixture fetch suite.yaml
    run -0 netsuite fixture build suite.yaml
    [[ $(grep -c flaky "$BATS_FILE_TMPDIR/requests") == 3 ]]
    echo >>"$NETSUITE_CACHE/downloads/$SUM/archive"
    run -0 netsuite fixture fetch suite.yaml
    cmp "$ARCHIVE" "$NETSUITE_CACHE/downloads/$SUM/archive"
}

@test "a mirror, as a URL or a folder, and a proxy take the place of the address" {
    osu_suite "archive: 'http://$HOST/private/bench.tar.gz', sha256: $SUM"
    for mirror in "http://$HOST/mirror?key=1" "$BATS_FILE_TMPDIR"; do
        echo "mirror: $mirror" >site.yaml
        run -0 netsuite fixture fetch suite.yaml --site site.yaml --cache "cache${#mirror}"
    done
    grep -Fx '/mirror/bench.tar.gz?key=1' "$BATS_FILE_TMPDIR/requests"

    osu_suite "archive: 'http://$HOST/proxied/bench.tar.gz', sha256: $SUM"
    no_proxy='' NO_PROXY='' http_proxy=http://$HOST netsuite fixture fetch suite.yaml
    grep -Fx "http://$HOST/proxied/bench.tar.gz" "$BATS_FILE_TMPDIR/requests"
}

@test "credentials reach the server, and no message, log or cached file" {
    osu_suite "archive: 'http://ann:sesame@$HOST/private/bench.tar.gz?token=sesame', sha256: $SUM"
    run -0 netsuite fixture fetch suite.yaml
    lacks "$output" sesame
    osu_suite "archive: 'http://ann:sesame2@$HOST/private/bench.tar.gz', sha256: '${SUM//?/0}'"
    run -3 netsuite fixture fetch suite.yaml
    contains "$output" 401
    lacks "$output" sesame
    osu_suite "archive: 'http://127.0.0.1:open/sesame@$HOST/bench.tar.gz', sha256: '${SUM//?/0}'"
    run -3 netsuite fixture fetch suite.yaml
    lacks "$output" sesame
    own_suite "echo error: http://ann:sesame@$HOST/x; false"
    run -3 netsuite fixture build suite.yaml
    lacks "$output" sesame
    run -1 grep -r sesame "$NETSUITE_CACHE"
}

@test "a download above the limit, and a file that is no archive, are refused" {
    osu_suite "archive: 'http://$HOST/huge/bench.tar.gz', sha256: $SUM"
    run -3 netsuite fixture fetch suite.yaml
    contains "$output" "larger than the limit of 1 GiB"
    osu_suite "archive: suite.yaml"
    run -3 netsuite fixture build suite.yaml
    contains "$output" "cannot unpack suite.yaml"
}

@test "a failed build shows the compiler's or linker's line once, and leaves no binary" {
    echo 'int absent(void); int main(void) { return absent(); }' >src/a.c
    own_suite 'install -m 755 hello.sh hello; make a'
    run -3 netsuite fixture build suite.yaml
    [[ $(grep -c "undefined reference to .absent" <<<"$output") == 1 ]]
    echo 'int main(void) { return nope; }' >src/a.c
    run -3 netsuite fixture build suite.yaml
    [[ $(grep -c "a.c:1:25: error: .*nope.*(log: .*build.log)" <<<"$output") == 1 ]]
    [[ -z $(find "$NETSUITE_CACHE" -name 'hello*') ]]
    own_suite 'sleep 60' 'timeout: 50ms,'
    run -3 netsuite fixture build suite.yaml
    contains "$output" "more than the recipe's 'timeout'"
}

@test "the key follows the source, the flags and the compiler, and not the caller's variables" {
    own_suite 'echo "$CC $CFLAGS $MAKEFLAGS" >flags'
    CC=false CFLAGS=-bad MAKEFLAGS=-n netsuite fixture build suite.yaml
    [[ $(cat "$NETSUITE_CACHE"/builds/*/ready/flags) == "cc -O2 " ]]
    mkdir src/netsuite-results && touch src/hello.sh src/netsuite-results/run
    netsuite fixture build suite.yaml
    [[ $(builds) == 1 ]]
    echo >>src/hello.sh
    netsuite fixture build suite.yaml
    echo 'cflags: -O3' >site.yaml
    netsuite fixture build suite.yaml --site site.yaml
    [[ $(builds) == 3 ]]

    sed -i 's/mpi: false/mpi: true/' suite.yaml
    echo 'cc: ./mpicc' >site.yaml
    run -3 netsuite fixture build suite.yaml --site site.yaml
    contains "$output" "correct 'cc' in the site file"
    printf '#!/bin/sh\n[ "$1" = --version ] && echo "${GCC:?}" || echo "Open MPI $MPI"\n' >mpicc && chmod +x mpicc
    GCC='gcc 9.1' MPI=4.1 netsuite fixture build suite.yaml --site site.yaml
    GCC='gcc 9.2' MPI=4.1 netsuite fixture build suite.yaml --site site.yaml
    GCC='gcc 9.2' MPI=5.0 netsuite fixture build suite.yaml --site site.yaml
    GCC='' MPI=5.0 netsuite fixture build suite.yaml --site site.yaml # a node with no compiler
    [[ $(builds) == 6 ]]
}

@test "two runs at once build once, and a signal ends a wait" {
    mkfifo go
    own_suite "cat \"$PWD/go\""
    netsuite fixture build suite.yaml 3>&- &
    local first=$!
    eventually test -s builds
    netsuite fixture build suite.yaml 2>second 3>&- &
    local second=$!
    netsuite fixture build suite.yaml 2>third 3>&- &
    local third=$! status=0
    eventually grep -q "waiting for another netsuite" second
    eventually grep -q "waiting for another netsuite" third
    kill "$third"
    wait "$third" || status=$?
    [[ $status == 143 ]]
    run -0 netsuite fixture prune --all
    contains "$output" "which is in use"
    echo >go
    wait "$first"
    wait "$second"
    [[ $(builds) == 1 ]]
}

@test "a signal ends a stalled download" {
    osu_suite "archive: 'http://$HOST/stall/bench.tar.gz', sha256: $SUM"
    netsuite fixture fetch suite.yaml 3>&- &
    local pid=$! status=0
    eventually grep -q stall "$BATS_FILE_TMPDIR/requests"
    kill "$pid"
    eventually gone "$pid"
    wait "$pid" || status=$?
    [[ $status == 143 && -z $(find "$NETSUITE_CACHE" -name 'archive*') ]]
}

@test "a killed build leaves nothing that looks finished, and the next one starts afresh" {
    own_suite "test ! -e hello; install -m 755 /dev/null hello; test -e \"$PWD/killed\" || { echo >\"$PWD/half\"; sleep 60; }"
    netsuite fixture build suite.yaml 3>&- &
    local pid=$!
    eventually test -e half
    kill -KILL "$pid"
    wait "$pid" || touch killed
    holds "$(entries)" '.[0] | .complete == false and .binaries == []'
    run -0 netsuite fixture build suite.yaml
    [[ $("$NETSUITE_CACHE"/builds/*/bin/hello) == hello && $(find "$NETSUITE_CACHE" -name 'tree-*' | wc -l) == 1 ]]
}

@test "a complete cache works after it is moved and made read-only" {
    local as_user=()
    ((EUID != 0)) || as_user=(setpriv "--bounding-set=-dac_override,-fowner")
    own_suite true
    netsuite fixture build suite.yaml
    mv "$NETSUITE_CACHE" moved && chmod -R a-w moved
    run -0 "${as_user[@]}" netsuite fixture build suite.yaml --cache moved
    [[ $(moved/builds/*/bin/hello) == hello ]]
    own_suite :
    run -3 "${as_user[@]}" netsuite fixture build suite.yaml --cache moved
    chmod -R u+w moved
    contains "$output" "cannot write to the cache"
}

@test "a missing toolkit is one error, or a skip if the test is optional" {
    echo 'cuda_home: /no/cuda' >site.yaml
    osu_suite "archive: $ARCHIVE, variant: cuda" latency,bibw
    run -3 netsuite fixture build suite.yaml --site site.yaml
    [[ $output == *"there is no CUDA toolkit in /no/cuda"* && ${#lines[@]} == 1 ]]
    sed -i 's/name: t/&, optional: true/' suite.yaml
    run -0 netsuite fixture build suite.yaml --site site.yaml
    contains "$output" skipped
}

@test "a cpu build never serves as a device variant, from a recipe or a prefix" {
    mkdir -p cuda/include osu/libexec/x && touch cuda/include/cuda_runtime_api.h
    own_suite true 'variant: cuda,'
    CUDA_HOME=$PWD/cuda run -3 netsuite fixture build suite.yaml
    contains "$output" "hello is not a cuda build"

    install -m 755 src/hello.sh osu/libexec/x/osu_latency
    osu_suite "prefix: osu"
    run -0 netsuite fixture build suite.yaml
    contains "$output" "ready in $PWD/osu/libexec/x"
    osu_suite "prefix: osu" bw
    run -3 netsuite fixture build suite.yaml
    contains "$output" "no executable osu_bw"
    osu_suite "prefix: osu, variant: rocm"
    run -3 netsuite fixture build suite.yaml
    contains "$output" "is not a rocm build"
}

@test "the rocm variant builds against HIP" {
    [[ -e /usr/include/hip/hip_runtime_api.h || -e /opt/rocm ]] || skip "no HIP headers"
    osu_suite "archive: $ARCHIVE, variant: rocm"
    run -0 netsuite fixture build suite.yaml
    grep -q libamdhip64 "$NETSUITE_CACHE"/builds/osu-rocm-*/bin/osu_latency
}

@test "the cuda variant builds against the toolkit" {
    [[ -e /usr/local/cuda/include/cuda_runtime_api.h ]] || skip "no CUDA toolkit"
    osu_suite "archive: $ARCHIVE, variant: cuda"
    run -0 netsuite fixture build suite.yaml
    grep -q libcudart "$NETSUITE_CACHE"/builds/osu-cuda-*/bin/osu_latency
}

@test "the openacc variant refuses gcc, and gives nvc its flags" {
    osu_suite "archive: $ARCHIVE, variant: openacc"
    run -3 netsuite fixture build suite.yaml
    contains "$output" "needs NVIDIA's nvc"
    printf '#!/bin/bash\n[[ $1 == --version ]] && echo nvc 24.5 || gcc "${@/#-acc/-fopenacc}"\n' >nvc && chmod +x nvc
    echo 'cc: ./nvc' >site.yaml
    run -0 netsuite fixture build suite.yaml --site site.yaml
}

@test "prune removes what is unfinished or old, by name, and nothing that is not netsuite's" {
    own_suite false
    run -3 netsuite fixture build suite.yaml
    for step in true :; do
        own_suite $step
        run -0 netsuite fixture build suite.yaml
    done
    touch -d '31 days ago' "$NETSUITE_CACHE"/builds/*/used
    netsuite fixture build suite.yaml
    mkdir "$NETSUITE_CACHE/builds/thesis"
    run -0 netsuite fixture prune
    contains "$output" "removed 2 of 3"
    run -0 netsuite fixture prune osu --all
    run -0 netsuite fixture list
    contains "$output" hello
    run -0 netsuite fixture prune mine --all
    [[ $(ls "$NETSUITE_CACHE/builds") == thesis ]]
}

@test "in a run, a failed build makes its cases fixture errors and the others go on" {
    own_suite 'echo a.c:1: error: broken; false'
    sed -i 's/^tests: \[/&{name: two, command: [hello], fixture: mine}, {command: ["true"]}, /' suite.yaml
    run -3 netsuite run suite.yaml --launcher local --output json=run.json
    holds "$(<run.json)" '[.cases[] | .cause // .status] == ["fixture", "pass", "fixture"]'
    [[ $(grep -c 'error: broken' <<<"$output") == 1 && $(builds) == 1 ]]
}

@test "a source that holds the results, the cache and the log is built once" {
    cd src && own_suite true && sed -i "s|source: src|source: .|; s|$PWD/builds|$BATS_TEST_TMPDIR/builds|" suite.yaml
    netsuite run suite.yaml --launcher local --results out --cache cache >log 2>&1
    netsuite run suite.yaml --launcher local --results out --cache cache >>log 2>&1
    cd .. && [[ $(builds) == 1 ]]
}

@test "the example passes" {
    run -0 netsuite run "$ROOT/examples/own-fixture.yaml" --launcher mpirun --single-node --only tasks=2 --format json
    contains "$output" '"hop"'
}
