#!/usr/bin/env bats
# shellcheck disable=SC2016,SC2154
# The site file, the launchers' detection, and doctor.
load ../helpers

launcher_of() {
    netsuite plan suite.yaml --format json "$@" | jq -r '[.run.launcher] + (.cases[0].hosts // []) | join(" ")'
}

@test "modules, variables, library paths and vars reach the tasks" {
    mkdir -p modules/fabric
    printf '#%%Module\nsetenv FROM_MODULE yes\nprepend-path LD_LIBRARY_PATH /from/module\n' >modules/fabric/1.0
    printf '%s\n' "name: mine" "launcher: local" "modules: fabric/1.0" "env: {FROM_SITE: 1}" "library_paths: lib" \
        "results: kept" "vars: {word: site}" >site.yaml
    suite "vars: {word: suite}" "tests: {command: [sh, -c, 'echo \$word \$FROM_MODULE \$FROM_SITE \$LD_LIBRARY_PATH']}"
    MODULEPATH=$PWD/modules LD_LIBRARY_PATH='' NETSUITE_SITE=site.yaml run -0 --separate-stderr netsuite run suite.yaml --format json
    holds "$output" '.run.site == "mine"'
    [[ $(cat kept/*/logs/*.out) == "site yes 1 $PWD/lib:/from/module" ]]
}

@test "a module that does not load is one error that quotes it" {
    printf 'launcher: local\nmodules: [nonesuch/9]\n' >site.yaml
    suite "tests: {command: 'true'}"
    run -2 netsuite run suite.yaml --site site.yaml
    contains "$output" "site.yaml:2:10: the module 'nonesuch/9' did not load: ERROR: Unable to locate a modulefile"
}

@test "a mistake in the site file names that file, line and column" {
    suite "tests: {command: 'true'}"
    printf 'name: a\nenv: {A: 1\n' >site.yaml
    run -2 netsuite plan suite.yaml --site site.yaml
    contains "$output" "site.yaml:3:1: not valid YAML"
    printf 'launcher: slurm-run\n' >site.yaml
    run -2 netsuite plan suite.yaml --site site.yaml
    contains "$output" "site.yaml:1:11: unknown launcher"
}

@test "the enclosing job gives the hosts, and decides before any launcher in PATH" {
    suite "tests: {osu: bcast}"
    printf 'nid00007\r\nnid00007\r\nnid00009\r\nnid00009\r\n' >nodefile
    [[ $(SLURM_JOB_ID=1 SLURM_JOB_NODELIST='a[1-2]' SLURM_MPI_TYPE=pmix PATH=$ROOT/tests/mocks/alps:$PATH launcher_of) == "srun a1 a2" ]]
    [[ $(LSB_JOBID=1 LSB_MCPU_HOSTS='x 4 y 4 ' launcher_of) == "mpirun x y" ]]
    [[ $(LSB_JOBID=1 LSB_HOSTS='x x y y z z' launcher_of --nodes 2 --exclude x) == "mpirun y z" ]]
    export PBS_JOBID=1 PBS_NODEFILE=$PWD/nodefile
    [[ $(PATH=$ROOT/tests/mocks/pals:$ROOT/tests/mocks/alps:$PATH launcher_of) == "aprun nid00007 nid00009" ]]
    [[ $(PATH=$ROOT/tests/mocks/pals:$PATH launcher_of) == "pals nid00007 nid00009" ]]
    run -3 netsuite plan suite.yaml --nodes 3
    contains "$output" "3 nodes were asked for, but this job has 2"
}

@test "the stand-ins refuse what their manuals refuse" {
    run -1 "$ROOT/tests/mocks/alps/aprun" -n 2 -L nid00001 true
    contains "$output" "numeric node ids"
    run -1 "$ROOT/tests/mocks/alps/aprun" -n 2 -N 4 true
    contains "$output" "-N cannot exceed -n"
    run -1 "$ROOT/tests/mocks/pals/mpiexec" -n 2 --hosts a:2 true
    contains "$output" "names with commas"
}

@test "a device variant asks OSU for device buffers on both sides" {
    suite "tests: {osu: [put_bw, allreduce], variant: [rocm, openacc], iterations: 1000, warmup: 0}"
    run -0 netsuite plan suite.yaml --launcher srun --nodes 2 --format json
    holds "$output" '[.cases[].argv | join(" ") | sub(".*/osu_"; "")] == [
        "put_bw -m 4194304:4194304 -i 1000 -x 0 -d rocm D D", "put_bw -m 4194304:4194304 -i 1000 -x 0 -d openacc D D",
        "allreduce -m 8:8 -i 1000 -x 0 -c -d rocm", "allreduce -m 8:8 -i 1000 -x 0 -c -d openacc"]'
}

@test "data is validated only where the release can do it soundly" {
    suite "vars: {v: 5.9}" "fixtures: {osu: {version: \$v}}" "tests: {osu: [latency, acc_latency, fop_latency, barrier]}"
    for expected in '5.9 [true,false,false,false]' '7.2 [true,true,false,false]'; do
        run -0 netsuite plan suite.yaml --launcher srun --nodes 2 --format json --set "v=${expected% *}"
        holds "$output" "[.cases[].argv | any(. == \"-c\")] == ${expected#* }"
    done
}

@test "validation sends fewer untimed windows of large messages" {
    suite "tests: {osu: bw, sizes: [8, 4MiB]}"
    run -0 netsuite plan suite.yaml --launcher srun --nodes 2 --format json
    holds "$output" '[.cases[].argv | join(" ") | sub(".* -c"; "")] == ["", " -u 1"]'
}

@test "doctor names what is missing, with the remedy" {
    run -0 netsuite doctor --launcher mpirun --format json
    holds "$output" 'any(.findings[]; .topic == "MPI" and .status == "ok")'
    mkdir empty
    run -3 env PATH="$PWD/empty" "$BUILD/netsuite" doctor --cache /dev/null/x
    contains "$output" "there is no mpicc; install MPI's development package"
    contains "$output" "cannot be written"
}

@test "doctor's job gets the site's modules and library paths as a run does" {
    mkdir -p bin modules/fabric
    printf '#%%Module\nsetenv FROM_MODULE yes\n' >modules/fabric/1.0
    printf '%s\n' "modules: fabric/1.0" "library_paths: /lib/fabric" >site.yaml
    printf '#!/bin/sh\necho "Open MPI $LD_LIBRARY_PATH $*" | tee %q/launched\n' "$PWD" >bin/mpirun
    chmod +x bin/mpirun
    PATH=$PWD/bin:$PATH MODULEPATH=$PWD/modules LD_LIBRARY_PATH='' \
        run -3 netsuite doctor --site site.yaml --launcher mpirun --hosts n1,n2
    contains "$(<launched)" "-x FROM_MODULE"
    contains "$(<launched)" "MPI /lib/fabric -"
}

@test "every shipped suite, example and suite in the docs can be planned" {
    cp -r "$ROOT/examples/." .
    awk '/^```yaml/ { text = ""; inside = 1; next }
         inside && /^```/ { inside = 0; if (text ~ /(^|\n)tests:/) printf "%s", text > ("doc-" ++count ".yaml") }
         inside { text = text $0 "\n" }' "$ROOT/README.md" "$ROOT"/docs/*.md
    [[ -e doc-1.yaml ]]
    for source in $(netsuite list --format json | jq -r '.suites[].name') $(grep -l '^tests:' ./*.yaml); do
        run -0 netsuite plan "$source" --launcher srun --nodes 16
    done
}
