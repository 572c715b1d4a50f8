#!/usr/bin/env bats
# shellcheck disable=SC2016 # Suites and zsh commands hold their own $.
load ../helpers

# `all` is built already, with flags that this make does not know.
project_make() {
    MAKEFLAGS='' make -s -C "$ROOT" -o all BUILD="$BUILD" "$@"
}

setup_file() {
    project_make install DESTDIR="$BATS_FILE_TMPDIR/stage" PREFIX='/opt/net suite'
    export PREFIX=$BATS_FILE_TMPDIR/moved
    mv "$BATS_FILE_TMPDIR/stage/opt/net suite" "$PREFIX"
}

commands() {
    netsuite --help | sed -n '/^Commands:/,/^$/s/^  \([a-z]*\) .*/\1/p'
}

one_line() {
    tr -d '`' | tr -s ' \n' ' '
}

# offers WORD...: what bash offers for the last word after `netsuite`.
offers() {
    COMP_WORDS=(netsuite "$@") COMP_CWORD=$#
    _netsuite
    echo " ${COMPREPLY[*]} "
}

@test "a moved installation works through its modulefile, and uninstall leaves no file" {
    mkdir -p modules/netsuite
    ln -s "$PREFIX"/share/modulefiles/netsuite/* modules/netsuite/
    eval "$(MODULEPATH=$PWD/modules modulecmd bash load netsuite)"
    [[ $(command -v netsuite) == "$PREFIX/bin/netsuite" && -x $PREFIX/bin/netsuite-runner ]]
    run -0 netsuite plan "$PREFIX/share/doc/netsuite/examples/own-fixture.yaml" --launcher srun --nodes 2

    cp -r "$PREFIX" copy
    project_make uninstall PREFIX="$PWD/copy"
    [[ -z $(find copy ! -type d) ]]
}

@test "each command's --help has an example, and agrees with its man page and both completions" {
    # shellcheck disable=SC1091
    source "$PREFIX/share/bash-completion/completions/netsuite"
    zsh -n "$PREFIX/share/zsh/site-functions/_netsuite"
    [[ $(commands | wc -l) -gt 5 ]]
    for command in $(commands); do
        help=$(netsuite "$command" --help)
        page=$(groff -man -Tutf8 -P-cbou -rLL=500n -ww "$PREFIX/share/man/man1/netsuite-$command.1" 2>warnings)
        [[ ! -s warnings ]]
        contains "$help" $'Example:\n  netsuite '
        contains "$(offers "$command")" " $command "
        grep -q "netsuite.-$command (1)" "$PREFIX/share/man/man1/netsuite.1"

        options=$(sed -n '/Options:$/,/^Example:/s/^  \(-., \)\?\(--[a-z-]*\).*/\2/p' <<<"$help" | sort)
        [[ $(offers "$command" - | grep -o '[^ ]\+' | sort) == "$options" ]]
        [[ $(zsh -fc '_arguments() { print -l -- "$@"; }; words=(netsuite $1 -) CURRENT=3; source $0' \
            "$PREFIX/share/zsh/site-functions/_netsuite" "$command" |
            grep -o '^\*\?--[a-z-]*' | tr -d '*' | sort) == "$options" ]]

        page=$(one_line <<<"$page")
        while read -r line; do
            contains "$page" "$line"
        done < <(sed -n '/Options:$/,${/^  /p}' <<<"$help" | tr -d '`' | tr -s ' ')
    done
}

@test "bash offers suites, actions, formats and folders" {
    # shellcheck disable=SC1091
    source "$PREFIX/share/bash-completion/completions/netsuite"
    touch small.yaml && mkdir store
    [[ $(offers run sm) == ' smoke small.yaml ' ]]
    [[ $(offers fixture pr) == ' prune ' ]]
    [[ $(offers report --format j) == ' json junit ' && $(offers report --format = h) == ' html ' ]]
    [[ $(offers report --results s) == ' store ' ]]
}

# agree SCHEMA COMMAND...: each line of stdin is a verdict and a file's text. The schema must give that verdict,
# and so must the command, which gets the file as its last word.
agree() {
    local schema=$PREFIX/share/netsuite/$1.schema.json count=100 verdict text status
    shift
    while read -r verdict text; do
        count=$((count + 1))
        echo "$text" >$count.yaml
        echo "$verdict $count.yaml" >>expected
        "$@" $count.yaml >/dev/null 2>>messages && status=0 || status=$?
        [[ $verdict/$status == good/0 || $verdict/$status == bad/2 ]] || {
            echo "status $status for: $text" && tail -n 3 messages && return 1
        }
    done
    "$ROOT/tests/data/schema-check" "$schema" [0-9]*.yaml | diff expected -
}

@test "the suite schema and the parser accept and refuse the same" {
    agree suite netsuite plan --launcher srun --nodes 4 <<'END'
good tests: {osu: osu_latency, sizes: [8, 4KiB, {from: 1, to: 1MiB}], variant: [cpu, cuda], validate: no}
good {vars: {n: 4}, tests: [{osu: collective, tasks: [{from: 2, to: $n}, {to: max, limit: 3}], sizes: all}]}
good tests: [{command: [a, 1], metrics: {x: '(\d)', y: {regex: (.), unit: us, pick: max}}, expect: {metric: y, max: 2 us}}]
good {fixtures: {osu: {version: 7.4, variants: {cuda: {prefix: /a}}}}, defaults: {timeout: 8m}, tests: [{osu: bw}]}
good tests: [{builtin: rdma-loopback, with: {memory: cuda}}]
good tests: [{osu: bw, expect: [{metric: bandwidth, baseline: history, severity: warn, where: {size: 4MiB}}]}]
bad {name: empty}
bad {tests: [{osu: bw}], test: 1}
bad tests: [{osu: bandwith}]
bad tests: [{osu: bw, builtin: latency}]
bad tests: [{osu: bw, task: 2}]
bad tests: [{osu: bw, tasks: {from: 2}}]
bad tests: [{osu: bw, sizes: big}]
bad tests: [{osu: bw, optional: maybe}]
bad tests: [{osu: bw, variant: gpu}]
bad tests: [{osu: bw, expect: [{max: 1}]}]
bad tests: [{osu: bw, expect: [{metric: bandwidth, baseline: past}]}]
bad tests: [{builtin: rdma-loopback, with: {memory: tape}}]
bad tests: [{builtin: latency, with: {speed: 1}}]
bad {fixtures: {osu: {versions: 7.4}}, tests: [{osu: bw}]}
bad {defaults: {name: a}, tests: [{osu: bw}]}
END
}

@test "the site schema and the parser accept and refuse the same" {
    agree site netsuite plan smoke --nodes 2 --site <<'END'
good {launcher: srun, launcher_args: --quiet, env: {A: 1}, vars: {a: [1]}, library_paths: [/a]}
bad {launcher: srun, partitions: a}
bad {launcher: srun, cc: [a, b]}
bad {launcher: srun, env: [a]}
bad {launcher: ssh}
END
}

@test "the shipped suites and the examples fit the schema" {
    mapfile -t suites < <(grep -rl '^tests:' --include='*.yaml' "$PREFIX/share/doc/netsuite")
    run -0 "$ROOT/tests/data/schema-check" "$PREFIX/share/netsuite/suite.schema.json" "${suites[@]}"
    contains "$output" smoke.yaml
    lacks $'\n'"$output" $'\nbad '
}

@test "the source archive holds every tracked file, under one folder" {
    git -C "$ROOT" ls-files >tracked || skip "this is no clone"
    project_make dist BUILD="$PWD"
    tar -tf netsuite-*.tar.gz | sed "s|^netsuite-$(<"$ROOT/VERSION")/||" >packed
    run -1 grep -vxFf packed tracked
}
