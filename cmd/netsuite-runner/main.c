/* netsuite-runner: runs one builtin and prints its measurements. See docs/runner.md. */
#include "runners/job.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { EXIT_USAGE = 2 };

static void print_usage(FILE *stream)
{
    const NsrBuiltin *builtin = NULL;

    fputs("Usage: netsuite-runner BUILTIN [KEY=VALUE]...\n\n"
          "Measures the network and prints JSON lines. netsuite starts it, and judges what it prints.\n"
          "Keys: sizes=8,4096 iterations=N warmup=N validate=false memory=" NSR_MEMORY_CHOICES "\n"
          "      ranks=N (threads, in a build without MPI), and each builtin's own\n\n"
          "Builtins:\n",
          stream);
    for (size_t i = 0; (builtin = nsr_builtin_at(i)); i++) {
        if (builtin->hidden)
            continue;
        fprintf(stream, "  %-18s %s%s\n", builtin->name, builtin->summary,
                builtin->run ? "" : " (not in this build)");
        for (const NsrOptionSpec *option = builtin->options; option && option->name; option++)
            fprintf(stream, "      %-20s %s\n", option->name, option->help);
    }
}

static int run_ranks(NsrJob *job)
{
#ifdef NSR_HAVE_MPI
    if (job->thread_ranks)
        return nsr_fail(NSR_CRASH, "ranks=N is for a build without MPI; ask the launcher for the ranks");
    nsr_gpu_preselect(job->memory);
    if (job->builtin->meets_by_itself) {
        NsrRecord *hello = nsr_record_begin("hello");

        nsr_record_text(hello, "host", nsr_host());
        nsr_record_emit(hello);
    }
    nsr_group_run_mpi(nsr_job_run, job, !job->builtin->meets_by_itself);
#else
    const int least = job->builtin->min_tasks ? (int)job->builtin->min_tasks : 1;

    nsr_group_run_threads(job->thread_ranks ? job->thread_ranks : least, nsr_job_run, job);
#endif
    return 0;
}

int main(int argc, char **argv)
{
    NsrJob job;

    if (argc < 2) {
        print_usage(stderr);
        return EXIT_USAGE;
    }
    if (strcmp(argv[1], "--help") == 0 || strcmp(argv[1], "-h") == 0) {
        print_usage(stdout);
        return EXIT_SUCCESS;
    }

    const bool ran = nsr_job_parse(&job, argv[1], argv + 2) == 0 && run_ranks(&job) == 0;
    nsr_job_clear(&job);
    return ran ? EXIT_SUCCESS : EXIT_FAILURE;
}
