# shellcheck shell=bash
# Shared by the benchmarks. Each is an executable script in this folder that starts with
#     # shellcheck source=tests/bench/lib.bash
#     source "$(dirname "$0")/lib.bash"
# and then finds itself in an empty folder, $SCRATCH, with netsuite on its PATH.
set -Eeuo pipefail
shopt -s inherit_errexit

ROOT=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
BUILD=${NETSUITE_BUILD:-$ROOT/build}
SCRATCH=$(mktemp -d)
export ROOT BUILD SCRATCH PATH=$BUILD:$PATH LC_ALL=C.UTF-8
export NETSUITE_CACHE=$BUILD/test-cache
export OMPI_MCA_mpi_yield_when_idle=1 OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1
# netsuite sets this itself (docs/sites.md says why), and the peers need it as much.
export SLURM_PMIX_FENCE=ring
unset NETSUITE_SITE SLURM_JOB_ID PBS_JOBID LSB_JOBID
# How often each figure is taken. The median counts.
ROUNDS=${BENCH_ROUNDS:-3}

leave_scratch() {
    [[ ! -d $SCRATCH/lab ]] || lab down >/dev/null
    rm -rf "$SCRATCH"
}
trap leave_scratch EXIT
trap 'echo "${BASH_SOURCE[0]##*/}:$LINENO: status $? from: $BASH_COMMAND" >&2' ERR
cd "$SCRATCH"

lab() {
    LAB=$SCRATCH/lab "$ROOT/tests/lab/slurm-lab" "$@"
}

# lab_up NODES: starts a lab that ends with the script. Fails, with a row that says why, unless root.
lab_up() {
    ((EUID == 0)) || {
        left_out "${0##*/}" "the lab needs root"
        return 1
    }
    lab up "$1" >/dev/null || exit
}

# have_peer VARIABLE WHAT: the variable names a path that exists. Fails, with a row that says so, if unset.
have_peer() {
    [[ -n ${!1:-} ]] || {
        left_out "${0##*/}" "set $1 to $2"
        return 1
    }
    [[ -e ${!1} ]] || {
        echo "$1=${!1} does not exist" >&2
        exit 1
    }
}

# calc EXPRESSION
calc() {
    awk "BEGIN { printf \"%.6g\\n\", ($1) }"
}

# median NUMBER...
median() {
    printf '%s\n' "$@" | sort -g | awk '{ v[NR] = $1 } END { print (v[int((NR + 1) / 2)] + v[int(NR / 2) + 1]) / 2 }'
}

# quietly COMMAND...: shows the end of the output only if the status is not $EXPECT (default 0).
quietly() {
    local status=0
    "$@" >"$SCRATCH/stdout" 2>"$SCRATCH/stderr" || status=$?
    ((status == ${EXPECT:-0})) || {
        echo "status $status from: $*"
        tail -n 20 "$SCRATCH/stdout" "$SCRATCH/stderr"
        return 1
    } >&2
}

# elapsed COMMAND...: prints the seconds that a command or function took, run quietly.
elapsed() {
    local start=$EPOCHREALTIME
    quietly "$@"
    calc "$EPOCHREALTIME - $start"
}

# peak_mb COMMAND...: prints the most memory that any one of a program's processes held, in MB.
peak_mb() {
    quietly /usr/bin/time -q -f %M -o "$SCRATCH/peak" "$@"
    calc "$(<"$SCRATCH/peak") * 1024 / 1e6"
}

# number_from COMMAND...: passes on what the command prints, which must be one number.
number_from() {
    local text
    text=$("$@")
    [[ $text =~ ^\ *[0-9.]+([eE][-+]?[0-9]+)?$ ]] || {
        echo "'$text' from $* is not a number" >&2
        return 1
    }
    echo "$text"
}

# typical COMMAND...: prints the median of what the command prints, as in `typical elapsed netsuite list`.
typical() {
    local taken=() round
    for ((round = 0; round < ROUNDS; round++)); do
        taken+=("$(number_from "$@")")
    done
    median "${taken[@]}"
}

# interleave FUNCTION...: calls each in turn, round after round, so that all see the same load. Each prints a
# number, and ${MEDIAN[FUNCTION]} gets the median.
declare -gA MEDIAN
interleave() {
    local -A values=()
    local round side
    for ((round = 0; round < ROUNDS; round++)); do
        for side; do
            values[$side]+=" $(number_from "$side")"
        done
    done
    for side; do
        # shellcheck disable=SC2034,SC2086 # The caller reads it; the values are split on purpose.
        MEDIAN[$side]=$(median ${values[$side]})
    done
}

# row WORK FIGURES TARGET VERDICT: one line of the table that `make bench` prints.
row() {
    printf '%-58s %-50s %-16s %s\n' "$@" | sed 's/ *$//' | tee -a "${BENCH_TABLE:-/dev/null}"
}

# left_out WORK REASON
left_out() {
    row "$1" "$2" "" "LEFT OUT"
}

# judged_row WORK FIGURES VALUE UNIT [max|min|within LIMIT]. `within` is a percentage around 1.
judged_row() {
    local target='' met
    case ${5:-} in
    '') met=1 ;;
    max) target="at most $6$4" met="$3 <= $6" ;;
    min) target="at least $6$4" met="$3 >= $6" ;;
    within) target="within $6%" met="$3 >= 1 - $6 / 100 && $3 <= 1 + $6 / 100" ;;
    *) return 1 ;;
    esac
    if [[ $(calc "$met") == 1 ]]; then
        row "$1" "$2" "$target" "${target:+met}"
    else
        row "$1" "$2" "$target" MISSED
    fi
}

# rounded NUMBER: three digits, or the whole part.
rounded() {
    awk -v v="$1" 'BEGIN { printf((v >= 100 ? "%.0f" : "%.3g"), v) }'
}

# figure WORK VALUE UNIT [max|min LIMIT]
figure() {
    judged_row "$1" "$(rounded "$2") $3" "$2" " $3" "${@:4}"
}

# versus WORK FIRST SECOND UNIT [max|min|within LIMIT]: two figures, and a target for FIRST / SECOND.
versus() {
    local ratio
    ratio=$(calc "$2 / $3")
    judged_row "$1" "$(rounded "$2") $4 / $(rounded "$3") $4 = $(rounded "$ratio")x" "$ratio" x "${@:5}"
}
