# shellcheck shell=bash
# The common end of the aprun and PALS stand-ins: real ranks, started by Open MPI.

refuse() {
    echo "${0##*/}: $*" >&2
    exit 1
}

need_count() {
    [[ $2 =~ ^[1-9][0-9]*$ ]] || refuse "$1 needs a positive number, not '$2'"
}

# start_ranks TASKS PER_NODE HOSTS RANK_VARIABLES COMMAND...: fills the hosts in order, as both launchers do.
# The tasks inherit all of the environment. RANK_VARIABLES is shell code that sees $rank and $local_rank.
start_ranks() {
    local tasks=$1 per_node=$2 hosts=${3//,/ } variables=$4 slots='' exports=() host name
    shift 4
    for host in $hosts; do slots+=${slots:+,}$host:$per_node; done
    ((per_node * $(wc -w <<<"$hosts") >= tasks)) || refuse "claim exceeds reservation's node-count"
    for name in $(compgen -e); do [[ $name == OMPI_* ]] || exports+=(-x "$name"); done
    # shellcheck disable=SC2016 # Each rank's shell expands these.
    mpirun.openmpi --allow-run-as-root -n "$tasks" -H "$slots" --map-by slot --bind-to none "${exports[@]}" \
        sh -c 'rank=$OMPI_COMM_WORLD_RANK local_rank=$OMPI_COMM_WORLD_LOCAL_RANK; '"$variables"'; exec "$@"' sh "$@"
}
