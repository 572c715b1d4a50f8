# shellcheck shell=bash
# Shared by the CLI and lab tests: `load ../helpers`. Each test starts in an empty folder of its own.
bats_require_minimum_version 1.5.0

ROOT=$(cd "$BATS_TEST_DIRNAME/../.." && pwd)
BUILD=${NETSUITE_BUILD:-$ROOT/build}
export ROOT BUILD PATH=$BUILD:$PATH
# One cache for all tests, so that the runner is built once. A test of the cache passes --cache.
export NETSUITE_CACHE=$BUILD/test-cache
export OMPI_MCA_mpi_yield_when_idle=1
unset NETSUITE_SITE NO_COLOR SLURM_JOB_ID PBS_JOBID LSB_JOBID

enter_scratch() {
    cd "$BATS_TEST_TMPDIR" || return
}

# A file with a setup of its own calls enter_scratch itself.
setup() {
    enter_scratch
}

# contains TEXT PART
contains() {
    [[ $1 == *"$2"* ]] || {
        printf 'expected to find: %s\nin: %s\n' "$2" "$1" >&2
        return 1
    }
}

# lacks TEXT PART
lacks() {
    [[ $1 != *"$2"* ]] || {
        printf 'did not expect: %s\nin: %s\n' "$2" "$1" >&2
        return 1
    }
}

# holds JSON FILTER: the jq filter is true of the JSON text.
holds() {
    [[ $(jq "$2" <<<"$1") == true ]] || {
        printf 'expected to hold: %s\nof: %s\n' "$2" "$1" >&2
        return 1
    }
}

# eventually COMMAND...: it succeeds within 30 s.
eventually() {
    local deadline=$((SECONDS + 30))
    until "$@"; do
        ((SECONDS < deadline)) || {
            echo "never succeeded: $*" >&2
            return 1
        }
        sleep 0.05
    done
}

lab() {
    "$ROOT/tests/lab/slurm-lab" "$@"
}

# lab_up NODES, in setup_file; `lab down` belongs in teardown_file.
lab_up() {
    export LAB=$BATS_FILE_TMPDIR/lab
    lab up "$1"
}

# suite LINE...: writes suite.yaml.
suite() {
    printf '%s\n' "$@" >suite.yaml
}

# gone PID
gone() {
    [[ ! -e /proc/$1 || $(cut -d' ' -f3 "/proc/$1/stat" 2>/dev/null) == Z ]]
}

# The lab has no job and no step.
lab_is_idle() {
    [[ -z $(lab run squeue --noheader) ]]
}
