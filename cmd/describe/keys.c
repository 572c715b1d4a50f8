#include "keys.h"

#include <string.h>

static const NsKeyHelp suite[] = {
    {"name", "text", "Names the suite in reports and history"},
    {"description", "text", "One line for `netsuite list`"},
    {"vars", "object", "Values for $name; --set and the site file override them"},
    {"fixtures", "fixtures", "Benchmarks to build, by name"},
    {"defaults", "defaults", "Keys for every test that does not state them"},
    {"anchors", "anything", "A place for YAML anchors"},
    {"whole_set", "flag", "The user must name the nodes to judge"},
    {"limits", "text", "A file of limits, as `netsuite baseline` writes it"},
    {"tests", "test+", "The tests, in the order in which they run"},
    {0},
};

static const NsKeyHelp test[] = {
    {"name", "text", "Starts the id of each of its cases"},
    {"osu", "osu+", "OSU benchmarks or groups"},
    {"command", "text+", "A program and its arguments; no shell reads them"},
    {"builtin", "builtin", "One of netsuite's own measurements"},
    {"args", "text+", "More words for OSU's command line"},
    {"with", "object", "The builtin's options"},
    {"fixture", "text", "The fixture whose binary the test runs"},
    {"variant", "variant+", "Where the buffers lie"},
    {"tasks", "sweep+", "Task counts: a number, max, or a doubling range"},
    {"nodes", "sweep+", "Node counts: a number, max, or a doubling range"},
    {"tasks_per_node", "sweep+", "Tasks on each node"},
    {"each", "each", "Run once on every node, or on disjoint pairs"},
    {"single_node", "flag", "It may use one host where there is only one"},
    {"cpus_per_task", "count", "Cores for each task"},
    {"bind", "bind", "How tasks are bound to cores"},
    {"gpus_per_node", "count", "GPUs on each node"},
    {"sizes", "sizes+", "Message sizes, a case each; a range or `all` is one case"},
    {"iterations", "count", "Timed iterations"},
    {"warmup", "count", "Untimed iterations before them"},
    {"validate", "flag", "Check the data that arrives"},
    {"env", "object", "Environment variables"},
    {"timeout", "quantity", "The wall-clock limit of each case, such as 8m"},
    {"tags", "text+", "Words for --only"},
    {"optional", "flag", "Skip it where it cannot run"},
    {"disruptive", "flag", "Skip it without --disruptive"},
    {"repeat", "count", "Measure this often and judge the median"},
    {"confirm", "count", "Measure this many more times after a miss"},
    {"require", "text+", "Regexes that the output must match"},
    {"metrics", "metrics", "Figures to read from the output, by name"},
    {"expect", "limit+", "Limits"},
    {0},
};

static const NsKeyHelp limit[] = {
    {"metric", "text", "The metric to judge"},
    {"min", "bound", "The least that passes, such as 10 Gb/s; or none"},
    {"max", "bound", "The most that passes, such as 2.5 us; or none"},
    {"reference", "quantity", "The expected value; needs a tolerance"},
    {"tolerance", "quantity", "How far it may lie on the bad side, such as 15%"},
    {"baseline", "baseline", "Judge against earlier runs, or against the other nodes"},
    {"where", "where", "The cases and rows that the limit is for"},
    {"severity", "severity", "warn reports a miss without failing"},
    {0},
};

static const NsKeyHelp where[] = {
    {"benchmark", "text+", "Only these benchmarks"},
    {"tasks", "count+", "Only these task counts"},
    {"nodes", "count+", "Only these node counts"},
    {"size", "quantity+", "Only these message sizes"},
    {"variant", "variant+", "Only these variants"},
    {"device", "text", "Only this device"},
    {0},
};

static const NsKeyHelp metric[] = {
    {"regex", "text", "Group 1 or (?<value>) is the number; (?<size>) makes a row per size"},
    {"unit", "text", "Such as us or MB/s"},
    {"better", "better", "Which way is good"},
    {"pick", "pick", "Which of several matches counts"},
    {0},
};

static const NsKeyHelp fixture[] = {
    {"extends", "shipped", "Start from a shipped recipe"},
    {"variant", "variant+", "The variants of a test that names none"},
    {"variants", "variants", "Other values for some keys, by variant"},
    {"one_build", "flag", "One build serves every variant"},
    {"releases", "object", "Checksums by version; the last is the default"},
    {"version", "text", "The release to use"},
    {"archive", "text", "A tar or zip file, as a path or URL"},
    {"sha256", "text", "The archive's checksum"},
    {"source", "text+", "A folder, or files and folders, to build from"},
    {"prefix", "text", "A folder in which it is already built"},
    {"configure", "text+", "Shell commands, run once in a fresh copy of the source"},
    {"build", "text+", "Shell commands that make the binaries"},
    {"env", "object", "More variables for the commands"},
    {"binaries", "text+", "The file names of its programs"},
    {"marker", "text+", "Text that a device variant's binaries must contain"},
    {"version_regex", "text", "Finds the version in a binary"},
    {"mpi", "flag", "false builds with plain cc"},
    {"timeout", "quantity", "The limit for each command"},
    {0},
};

static const NsKeyHelp site[] = {
    {"name", "text", "Names the cluster in reports and history"},
    {"launcher", "launcher", "What starts the tasks, in place of the one detected"},
    {"launcher_args", "text+", "More words for the launcher"},
    {"mpi_plugin", "text", "srun's --mpi"},
    {"partition", "text", "The scheduler's partition"},
    {"account", "text", "The account to charge"},
    {"qos", "text", "The quality of service"},
    {"reservation", "text", "The reservation to use"},
    {"exclude", "text", "Hosts to leave out"},
    {"time", "text", "The allocation's time limit"},
    {"scheduler_args", "text+", "More words for salloc"},
    {"modules", "text+", "Environment modules to load"},
    {"env", "object", "Environment variables"},
    {"library_paths", "text+", "Folders to put first in LD_LIBRARY_PATH"},
    {"cc", "text", "MPI's C compiler wrapper"},
    {"cxx", "text", "MPI's C++ compiler wrapper"},
    {"cflags", "text", "Compiler flags for fixtures"},
    {"ldflags", "text", "Linker flags for fixtures"},
    {"cuda_home", "text", "The CUDA toolkit's folder"},
    {"rocm_home", "text", "ROCm's folder"},
    {"mirror", "text", "A URL or folder that holds the fixtures' archives"},
    {"results", "text", "The folder of runs"},
    {"cache", "text", "The folder of fixtures"},
    {"topology", "text", "A file in the form of Slurm's topology.conf"},
    {"vars", "object", "Values for the suites' vars"},
    {0},
};

const NsKeyHelp *ns_key_help(const char *map, const char *key)
{
    static const struct {
        const char *name;
        const NsKeyHelp *rows;
    } maps[] = {{"suite", suite},   {"test", test},       {"limit", limit}, {"where", where},
                {"metric", metric}, {"fixture", fixture}, {"site", site}};

    for (size_t i = 0; i < sizeof maps / sizeof *maps; i++)
        for (const NsKeyHelp *row = maps[i].rows; strcmp(maps[i].name, map) == 0 && row->name; row++)
            if (strcmp(row->name, key) == 0)
                return row;
    return NULL;
}
