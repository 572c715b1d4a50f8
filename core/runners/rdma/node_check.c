/* node-check: gathers the facts that core/judge/health.c turns into faults. */
#include "runners/rdma/builtins.h"

#ifdef NSR_HAVE_VERBS
#include "runners/clock.h"
#include "runners/rdma/clocks.h"
#include "runners/rdma/loopback.h"
#include "runners/rdma/survey.h"
#include "runners/watchdog.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

enum { MESSAGE_SIZE = 8 << 20 };

typedef struct {
    const NsrJob *job;
    double deadline; /* by nsr_now() */
    NsrRails all, active;
} Check;

#define WATCH(check, ...) nsr_watch((check)->deadline - nsr_now(), __VA_ARGS__)

/* What was asked for goes into the output, so that a stored run can be judged from that alone. */
static void report_node(const Check *check, char *const *names)
{
    const NsrJob *job = check->job;
    NsrRecord *record = nsr_record_begin("node");
    const char *counted = "";
    bool infiniband = false;
    size_t devices = 0;

    /* On an InfiniBand node, a management NIC must not stand in for a missing HCA. */
    for (size_t i = 0; i < check->all.count; i++)
        infiniband |= !names[0] && !check->all.at[i].port.ethernet;
    for (const NsrRail *rail = check->all.at; rail < check->all.at + check->all.count; rail++) {
        if (infiniband && rail->port.ethernet)
            continue;
        devices += strcmp(rail->port.device, counted) != 0;
        counted = rail->port.device;
    }
    nsr_record_flag(record, "infiniband", infiniband);
    nsr_record_flag(record, "passive", nsr_job_flag(job, "passive"));
    nsr_record_integer(record, "found", (long long)devices);
    nsr_record_integer(record, "devices", nsr_job_integer(job, "devices"));
    nsr_record_number(record, "link_rate", nsr_job_number(job, "link_rate") * 8 / 1e9);
    nsr_record_number(record, "min", nsr_job_number(job, "min") * 8 / 1e9);
    nsr_record_array(record, "missing");
    for (char *const *name = names; *name; name++)
        if (!nsr_rails_find(&check->all, *name))
            nsr_record_text(record, NULL, *name);
    nsr_record_emit(record);
    nsr_metric("devices", NSR_NO_SIZE, NULL, (double)devices);
}

/* withheld: the node may well have them, but they were not given to this job. */
static void report_gpus(long long expected, int found, const char *reason, bool withheld)
{
    NsrRecord *record = nsr_record_begin("gpus");

    nsr_record_integer(record, "expected", expected);
    nsr_record_text(record, "text", reason);
    nsr_record_flag(record, "withheld", withheld);
    nsr_record_emit(record);
    nsr_metric("gpus", NSR_NO_SIZE, NULL, found);
}

/* A job or a container may have been given only some of the GPUs on the bus. */
static bool sees_only_some_gpus(void)
{
    return getenv("CUDA_VISIBLE_DEVICES") || getenv("ROCR_VISIBLE_DEVICES") ||
           getenv("HIP_VISIBLE_DEVICES") || getenv("NVIDIA_VISIBLE_DEVICES") || getenv("SLURM_JOB_ID");
}

/* Returns false if the loopback must use GPU memory and there is none. */
static bool choose_memory(const NsrJob *job, NsrMemory *memory)
{
    const bool automatic = strcmp(nsr_job_text(job, "memory"), "auto") == 0;
    const NsrPciGpus bus = nsr_pci_count_gpus();
    long long expected = nsr_job_integer(job, "gpus");
    char reason[NSR_REASON_MAX] = "";

    *memory = automatic ? NSR_MEMORY_CUDA : job->memory;
    if (*memory == NSR_MEMORY_HOST && expected == 0)
        return true;
    if (*memory == NSR_MEMORY_HOST || nsr_job_flag(job, "passive")) {
        if (expected > 0)
            report_gpus(expected, (int)(bus.nvidia + bus.amd), "counted on the PCI bus", false);
        return true;
    }
    if (automatic && bus.nvidia == 0 && nsr_gpu_probe(NSR_MEMORY_CUDA, reason) <= 0 &&
        (bus.amd > 0 || nsr_gpu_probe(NSR_MEMORY_ROCM, reason) > 0))
        *memory = NSR_MEMORY_ROCM;

    const int visible = nsr_gpu_probe(*memory, reason);
    const unsigned on_bus = *memory == NSR_MEMORY_CUDA ? bus.nvidia : bus.amd;
    if (expected == 0)
        expected = MAX(sees_only_some_gpus() ? on_bus > 0 : on_bus, !automatic);
    if (expected == 0 && visible <= 0) {
        *memory = NSR_MEMORY_HOST;
        return true;
    }
    report_gpus(expected, MAX(visible, 0), visible > 0 ? "counted by the driver" : reason,
                visible == 0 && on_bus >= expected && sees_only_some_gpus());
    return visible > 0;
}

static bool compete(const NsrRail *a, const NsrRail *b)
{
    return nsr_pci_same_card(&a->place, &b->place) || strcmp(a->port.device, b->port.device) == 0 ||
           (a->memory != NSR_MEMORY_HOST && a->gpu == b->gpu);
}

/* Ports that share a card or a GPU would halve each other's figures, so they take turns. Gives each rail the
 * first turn that is free, and returns how many turns there are. */
static size_t assign_turns(const NsrRails *rails, size_t *turn_of)
{
    size_t turns = 0;

    for (size_t i = 0; i < rails->count; i++) {
        bool taken[NSR_MAX_PORTS] = {false};

        for (size_t earlier = 0; earlier < i; earlier++)
            taken[turn_of[earlier]] |= compete(&rails->at[i], &rails->at[earlier]);
        for (turn_of[i] = 0; taken[turn_of[i]];)
            turn_of[i]++;
        turns = MAX(turns, turn_of[i] + 1);
    }
    return turns;
}

/* A loopback that connected and then stalled or broke has delivered nothing, which is a figure. */
static void report_loop(const NsrLoop *loop)
{
    const char *device = loop->rail->port.name;
    const bool corrupt = loop->outcome == NSR_LOOP_BROKE && loop->fault.cause == NSR_VALIDATION;

    if (loop->outcome != NSR_LOOP_NOT_CONNECTED)
        nsr_metric("bandwidth", MESSAGE_SIZE, device,
                   loop->outcome == NSR_LOOP_MEASURED ? loop->gigabits : 0);
    if (loop->outcome == NSR_LOOP_MEASURED)
        return;

    NsrRecord *record = nsr_record_begin(corrupt ? "corruption" : "trouble");
    nsr_record_text(record, "device", device);
    nsr_record_text(record, "text", loop->fault.text);
    nsr_record_emit(record);
}

static void measure_in_turns(const Check *check)
{
    const NsrJob *job = check->job;
    size_t turn_of[NSR_MAX_PORTS] = {0};
    const size_t turns = assign_turns(&check->active, turn_of);
    const NsrLoopback loopback = {
        .job = job,
        .endpoint = {.queue_pairs = 1, .patience = nsr_job_number(job, "deadline") / 3},
        .traffic = {.op = NSR_OP_WRITE,
                    .size = MESSAGE_SIZE,
                    .seconds = nsr_job_number(job, "duration") / (double)turns,
                    .warmup = NSR_AUTOMATIC,
                    .validate = job->validate},
        .setup_deadline = check->deadline,
        .deadline = check->deadline,
        .describes = true,
    };
    NsrLoop *loops = nsr_alloc(check->active.count, sizeof *loops);

    for (size_t turn = 0; turn < turns; turn++) {
        size_t count = 0;

        for (size_t i = 0; i < check->active.count; i++)
            if (turn_of[i] == turn)
                loops[count++] = (NsrLoop){.rail = &check->active.at[i]};
        nsr_loopback_measure(&loopback, loops, count);
        for (size_t i = 0; i < count; i++)
            report_loop(&loops[i]);
    }
    free(loops);
}

static int run_loopback(const Check *check, NsrMemory memory)
{
    const bool locks = memory != NSR_MEMORY_HOST && nsr_job_flag(check->job, "lock_clocks");

    if (nsr_rails_place(check->job, &check->active, memory) != 0)
        return -1;
    if (memory != NSR_MEMORY_HOST && !locks)
        nsr_note("the GPU clocks of %s were not locked, as the floors assume", nsr_host());
    WATCH(check, "locking the GPU clocks");
    const int status = locks ? nsr_clocks_lock() : 0;
    if (status == 0)
        measure_in_turns(check);
    WATCH(check, "restoring the GPU clocks");
    return locks && nsr_clocks_restore() != 0 ? -1 : status;
}

static int exercise(const Check *check)
{
    NsrMemory memory = NSR_MEMORY_HOST;

    WATCH(check, "starting the GPU driver");
    if (!choose_memory(check->job, &memory) || check->active.count == 0)
        return 0;
    if (!nsr_job_flag(check->job, "passive"))
        return run_loopback(check, memory);
    nsr_note("only the passive checks were made on %s: no bandwidth was measured", nsr_host());
    nsr_watch_end();
    nsr_sleep(nsr_job_number(check->job, "duration")); /* for the counters to rise */
    return 0;
}

static int examine(Check *check)
{
    NsrCounters *before = nsr_alloc(check->all.count, sizeof *before);

    for (const NsrRail *rail = check->all.at; rail < check->all.at + check->all.count; rail++) {
        WATCH(check, "reading the pkeys and the PCIe link of %s", rail->port.name);
        nsr_survey_port(rail);
        if (!rail->port.active)
            continue;
        WATCH(check, "reading the error counters of %s", rail->port.name);
        before[check->active.count] = nsr_counters_read(&rail->port);
        check->active.at[check->active.count++] = *rail;
    }

    const int status = exercise(check);
    for (size_t i = 0; i < check->active.count && status == 0; i++) {
        WATCH(check, "reading the error counters of %s", check->active.at[i].port.name);
        nsr_survey_counters(&check->active.at[i].port, &before[i]);
    }
    free(before);
    return status;
}

int nsr_node_check(NsrJob *job)
{
    Check check = {.job = job,
                   .deadline = nsr_now() + nsr_job_number(job, "duration") + nsr_job_number(job, "deadline")};
    char **names = nsr_job_list(job, "only_devices", NULL);

    WATCH(&check, "reading the ports in /sys/class/infiniband");
    check.all = nsr_rails_list(job, names);
    check.active.at = nsr_alloc(check.all.count, sizeof *check.active.at);
    report_node(&check, names);

    const bool none_expected = !names[0] && nsr_job_integer(job, "devices") == 0;
    const int status =
        check.all.count == 0 && none_expected ? nsr_fail_for_missing_hca(NULL) : examine(&check);
    free(check.active.at);
    free(check.all.at);
    free(names);
    return status;
}
#endif
