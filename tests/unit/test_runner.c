/* The runner's core, without MPI. Whatever prints records or exits runs in a child process. */
#include "runners/clock.h"
#include "runners/job.h"
#include "runners/pattern.h"
#include "runners/watchdog.h"
#include "util/json.h"

#include <dlfcn.h>
#include <glib.h>
#include <math.h>
#include <stdio.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

/* Returns the records that body printed, and requires its process to exit with that status. */
static json_t *records_of(void (*body)(const void *), const void *data, int expected_status)
{
    json_t *records = json_array();
    g_autofree char *line = NULL;
    size_t capacity = 0;
    int ends[2], status = 0;

    g_assert_cmpint(pipe(ends), ==, 0);
    const pid_t child = fork();
    if (child == 0) {
        dup2(ends[1], STDOUT_FILENO);
        body(data);
        _exit(0);
    }
    close(ends[1]);

    FILE *stream = fdopen(ends[0], "r");
    while (getline(&line, &capacity, stream) > 0) {
        g_assert_true(g_str_has_prefix(line, "{\"netsuite\":1,"));
        g_assert_cmpint(json_array_append_new(records, json_loads(line, 0, NULL)), ==, 0);
    }
    fclose(stream);
    waitpid(child, &status, 0);
    g_assert_cmpint(status, ==, W_EXITCODE(expected_status, 0));
    return records;
}

static const char *text_at(const json_t *records, size_t index, const char *key)
{
    return json_string_value(json_object_get(json_array_get(records, index), key));
}

static void assert_error(const json_t *records, size_t index, const char *cause, const char *pattern)
{
    g_assert_cmpuint(json_array_size(records), ==, index + 1);
    g_assert_cmpstr(text_at(records, index, "cause"), ==, cause);
    g_assert_cmpstr(text_at(records, index, "host"), ==, nsr_host());
    if (!g_pattern_match_simple(pattern, text_at(records, index, "text")))
        g_error("'%s' is not like '%s'", text_at(records, index, "text"), pattern);
}

static void test_pattern_finds_first_wrong_byte(void)
{
    unsigned char data[41];

    for (size_t size = 0; size < sizeof data; size++) {
        data[size] = 7;
        nsr_pattern_fill(data, size, size);
        g_assert_cmpint(data[size], ==, 7);
        g_assert_cmpuint(nsr_pattern_verify(data, size, size), ==, size);
        for (size_t at = size; at-- > 0;) {
            data[at] ^= 1;
            g_assert_cmpuint(nsr_pattern_verify(data, size, size), ==, at);
        }
    }
}

static void test_pattern_refuses_other_data(void)
{
    unsigned char data[256], spoilt[sizeof data];

    nsr_pattern_fill(data, sizeof data, 0);
    nsr_pattern_spoil(spoilt, sizeof spoilt, 0);
    for (size_t i = 0; i < sizeof data; i++)
        g_assert_cmpint(data[i], !=, spoilt[i]);
    for (uint64_t other = 1; other < 200; other++) {
        g_assert_cmpuint(nsr_pattern_verify(data, 8, other), <, 8);
        g_assert_cmpuint(nsr_pattern_verify(data + other, 8, 0), <, 8);
    }
}

static void emit_nested(const void *text)
{
    NsrRecord *record = nsr_record_begin("detail");

    nsr_record_text(record, "text", text);
    nsr_record_array(record, "none");
    nsr_record_close(record);
    nsr_record_array(record, "values");
    nsr_record_number(record, NULL, 0.25);
    nsr_record_number(record, NULL, NAN);
    nsr_record_number(record, NULL, -INFINITY);
    nsr_record_integer(record, NULL, 1LL << 40);
    nsr_record_object(record, NULL);
    nsr_record_flag(record, "up", true);
    nsr_record_emit(record);
}

static void test_record_is_json(void)
{
    g_autoptr(json_t) records = records_of(emit_nested, "\"a\\\n\t\xc2\xb5 \xff \xed\xa0\x80 \xe2\x82", 0);
    g_autoptr(json_t) expected = json_pack("{si ss ss s[] s[fnnI{sb}]}", "netsuite", 1, "type", "detail",
                                           "text", "\"a\\\n\t\u00b5 \ufffd \ufffd\ufffd\ufffd \ufffd\ufffd",
                                           "none", "values", 0.25, (json_int_t)1 << 40, "up", 1);

    g_assert_true(json_equal(json_array_get(records, 0), expected));
}

static void emit_random_notes(const void *unused)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    char text[9] = "";

    (void)unused;
    for (int i = 0; i < 5000; i++) {
        for (size_t at = 0; at + 1 < sizeof text; at++)
            text[at] = (char)g_rand_int_range(random, i % 2 ? 1 : 0x80, 0x100);
        nsr_note("%s", text);
    }
}

static void test_any_bytes_make_json(void)
{
    g_autoptr(json_t) records = records_of(emit_random_notes, NULL, 0);

    g_assert_cmpuint(json_array_size(records), ==, 5000);
}

static void emit_nan(const void *unused)
{
    (void)unused;
    g_assert_cmpint(nsr_metric("latency", 8, NULL, NAN), ==, -1);
}

static void test_nan_is_an_error(void)
{
    g_autoptr(json_t) records = records_of(emit_nan, NULL, 0);

    assert_error(records, 0, "crash", "*latency is not a finite number");
}

static const NsrOptionSpec options[] = {
    {.name = "depth", .type = NSR_OPTION_COUNT, .fallback = "4"},
    {.name = "depth_max", .type = NSR_OPTION_SIZE},
    {.name = "share", .type = NSR_OPTION_FRACTION, .fallback = "0.8"},
    {.name = "verb", .type = NSR_OPTION_WORD, .fallback = "write", .choices = "write|read"},
    {.name = "hosts", .type = NSR_OPTION_HOSTS},
    {.name = "others", .type = NSR_OPTION_HOSTS},
    {0},
};

static void test_job_getters(void)
{
    const NsrBuiltin builtin = {.name = "probe", .options = options, .takes_iterations = true};
    g_auto(GStrv) arguments =
        g_strsplit("depth_max=5000000000 verb=read hosts=n1,n10 warmup=1 warmup=0", " ", 0);
    const NsrJob job = {.builtin = &builtin, .arguments = arguments};
    size_t count = 0;
    g_autofree char **hosts = nsr_job_list(&job, "hosts", &count);
    g_autofree char **others = nsr_job_list(&job, "others", NULL);

    g_assert_cmpint(nsr_job_integer(&job, "depth"), ==, 4);
    g_assert_cmpint(nsr_job_integer(&job, "depth_max"), ==, 5000000000);
    g_assert_cmpfloat(nsr_job_number(&job, "share"), ==, 0.8);
    g_assert_cmpint(nsr_job_choice(&job, "verb"), ==, 1);
    g_assert_cmpint(nsr_job_iterations(&job, 9), ==, 9);
    g_assert_cmpint(nsr_job_warmup(&job, 9), ==, 0);
    g_assert_false(nsr_job_has(&job, "others"));
    g_assert_cmpuint(count, ==, 2);
    g_assert_cmpstr(hosts[1], ==, "n10");
    g_assert_null(hosts[2]);
    g_assert_null(others[0]);
}

static int meet(NsrJob *job)
{
    const NsrGroup *group = job->group;

    g_assert_cmpint(group->local_rank, ==, group->rank);
    g_assert_cmpstr(nsr_group_host(group, group->rank), ==, nsr_host());
    for (int root = 0; root < group->size; root++) {
        int all[5], word = group->rank;

        nsr_group_allgather(group, &(int){10 * root + group->rank}, sizeof(int), all);
        nsr_group_broadcast(group, &word, sizeof word, root);
        g_assert_cmpint(word, ==, root);
        for (int rank = 0; rank < group->size; rank++)
            g_assert_cmpint(all[rank], ==, 10 * root + rank);
        nsr_note("rank %d", group->rank);
    }
    return 0;
}

static int fail_alone(NsrJob *job)
{
    if (job->group->rank == 3)
        return nsr_fail(NSR_VALIDATION, "rank 3 gives up");
    nsr_group_barrier(job->group);
    return 0;
}

static int fail_and_carry_on(NsrJob *job)
{
    if (job->group->rank == 3)
        nsr_fail(NSR_VALIDATION, "rank 3 gives up");
    return 0;
}

static int hang(NsrJob *job)
{
    nsr_watch(1000, "a slow step");
    nsr_watch(job->group->rank == 2 ? 0.05 : 1000, "step %d", job->group->rank);
    return pause();
}

static void run_five(const void *builtin)
{
    NsrJob job = {.builtin = builtin};

    nsr_group_run_threads(5, nsr_job_run, &job);
}

static void test_threads_meet(void)
{
    g_autoptr(json_t) records = records_of(run_five, &(NsrBuiltin){.name = "meet", .run = meet}, 0);
    g_autoptr(json_t) start = json_pack("{si ss ss si s[s]}", "netsuite", 1, "type", "start", "builtin",
                                        "meet", "ranks", 5, "hosts", nsr_host());

    g_assert_cmpuint(json_array_size(records), ==, 27);
    g_assert_true(json_equal(json_array_get(records, 0), start));
    g_assert_cmpstr(text_at(records, 26, "type"), ==, "end");
}

static void test_one_failure_ends_all(void)
{
    g_autoptr(json_t) returned = records_of(run_five, &(NsrBuiltin){.name = "x", .run = fail_alone}, 1);
    g_autoptr(json_t) ignored = records_of(run_five, &(NsrBuiltin){.name = "x", .run = fail_and_carry_on}, 1);
    g_autoptr(json_t) few = records_of(run_five, &(NsrBuiltin){.name = "x", .min_tasks = 6, .run = meet}, 1);

    assert_error(returned, 1, "validation", "rank 3 gives up");
    assert_error(ignored, 1, "validation", "rank 3 gives up");
    assert_error(few, 1, "resources", "x needs at least 6 ranks but has 5");
}

static void outlive_deadline(const void *data)
{
    const double *seconds = data;

    nsr_watch(*seconds, "a quick step");
    nsr_watch_end();
    nsr_sleep(1.5 * *seconds);
    nsr_watch(0, "the last step");
    pause();
}

static void test_watchdog(void)
{
    g_autoptr(json_t) hung = records_of(run_five, &(NsrBuiltin){.name = "x", .run = hang}, 1);
    static const double limits[] = {0.05, 0.5, 5}; /* on a busy machine even the quick step may be late */
    bool dropped = false;

    assert_error(hung, 1, "timeout", "step 2 did not finish in 0.05 s");
    for (size_t i = 0; i < G_N_ELEMENTS(limits) && !dropped; i++) {
        g_autoptr(json_t) records = records_of(outlive_deadline, &limits[i], 1);

        dropped = g_str_has_prefix(text_at(records, 0, "text"), "the last step");
    }
    g_assert_true(dropped);
}

typedef struct {
    NsrMemory memory;
    const char *setting, *value; /* for the mock */
    int gpu;
    size_t size;
} Trial;

/* A library that is already loaded answers to its name. */
static void load_mock(const Trial *trial)
{
    const char *name = trial->memory == NSR_MEMORY_CUDA ? "libcuda.so.1" : "libamdhip64.so";

    g_assert_nonnull(dlopen(g_test_get_filename(G_TEST_BUILT, "..", "..", "mocks", name, NULL), RTLD_NOW));
    if (trial->setting)
        g_setenv(trial->setting, trial->value, TRUE);
}

static void use_buffer(const void *data)
{
    const Trial *trial = data;
    NsrBuffer buffer;
    unsigned char byte = 1;
    size_t good = 0;

    load_mock(trial);
    g_assert_cmpint(nsr_buffer_alloc(&buffer, trial->memory, 1, 70001), ==, 0);
    g_assert_cmpuint((uintptr_t)buffer.data % 4096, ==, 0);
    g_assert_cmpint(nsr_buffer_read(&buffer, 70000, &byte, 1), ==, 0);
    g_assert_cmpint(byte, ==, 0);

    g_assert_cmpint(nsr_buffer_fill(&buffer, 1, 70000, 9), ==, 0);
    g_assert_cmpint(nsr_buffer_verify(&buffer, 1, 70000, 9, &good), ==, 0);
    g_assert_cmpuint(good, ==, 70000);
    nsr_buffer_read(&buffer, 501, &byte, 1);
    nsr_buffer_write(&buffer, 501, &(unsigned char){byte ^ 4}, 1);
    nsr_buffer_verify(&buffer, 1, 70000, 9, &good);
    g_assert_cmpuint(good, ==, 500);
    nsr_buffer_free(&buffer);
}

static void test_buffers(void)
{
    for (NsrMemory memory = NSR_MEMORY_HOST; memory <= NSR_MEMORY_ROCM; memory++) {
        g_autoptr(json_t) records = records_of(use_buffer, &(Trial){.memory = memory}, 0);

        g_assert_cmpuint(json_array_size(records), ==, 0);
    }
}

static void describe_gpu(const void *data)
{
    const Trial *trial = data;
    char id[NSR_PCI_ID_MAX], reason[NSR_REASON_MAX];
    NsrBuffer buffer;
    uint64_t offset = 1;

    load_mock(trial);
    g_assert_cmpint(nsr_gpu_for_rank(trial->memory, 3), ==, 1);
    g_assert_cmpint(nsr_gpu_pci_id(trial->memory, 1, id), ==, 0);
    g_assert_cmpstr(id, ==, "0000:a1:00.0");
    g_assert_cmpint(nsr_buffer_alloc(&buffer, trial->memory, 1, 8), ==, 0);
    g_assert_cmpint(nsr_buffer_export(&buffer, &offset, reason), >=, 0);
    g_assert_cmpuint(offset, ==, 0);
    g_setenv("MOCK_GPU_NO_DMABUF", "1", TRUE);
    g_assert_cmpint(nsr_buffer_export(&buffer, &offset, reason), ==, -1);
    g_assert_nonnull(strstr(reason, "exports no dma-buf"));
}

static void fail_to_allocate(const void *data)
{
    const Trial *trial = data;
    NsrBuffer buffer;

    load_mock(trial);
    g_assert_cmpint(nsr_buffer_alloc(&buffer, trial->memory, trial->gpu, trial->size), ==, -1);
    g_assert_null(buffer.data);
    nsr_buffer_free(&buffer);
}

static void test_gpus(void)
{
    for (NsrMemory memory = NSR_MEMORY_CUDA; memory <= NSR_MEMORY_ROCM; memory++) {
        g_autoptr(json_t) fine = records_of(describe_gpu, &(Trial){.memory = memory}, 0);
        g_autoptr(json_t) none =
            records_of(fail_to_allocate, &(Trial){memory, "MOCK_GPU_COUNT", "0", 0, 8}, 0);
        g_autoptr(json_t) broken =
            records_of(fail_to_allocate, &(Trial){memory, "MOCK_GPU_BROKEN", "1", 0, 8}, 0);
        g_autoptr(json_t) beyond = records_of(fail_to_allocate, &(Trial){memory, NULL, NULL, 2, 8}, 0);
        g_autoptr(json_t) full = records_of(fail_to_allocate, &(Trial){memory, NULL, NULL, 0, 1U << 31}, 0);

        g_assert_cmpuint(json_array_size(fine), ==, 0);
        assert_error(none, 0, "absent", "no * GPU: no device is detected");
        assert_error(broken, 0, "resources", "the * driver does not work: mock failure");
        assert_error(beyond, 0, "absent", "no * GPU 2: 2 are visible");
        assert_error(full, 0, "resources", "cannot allocate 2147483648 bytes on * GPU 0: out of memory");
    }
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/runner/pattern/first-wrong-byte", test_pattern_finds_first_wrong_byte);
    g_test_add_func("/runner/pattern/other-data", test_pattern_refuses_other_data);
    g_test_add_func("/runner/record/json", test_record_is_json);
    g_test_add_func("/runner/record/any-bytes", test_any_bytes_make_json);
    g_test_add_func("/runner/record/nan", test_nan_is_an_error);
    g_test_add_func("/runner/job/getters", test_job_getters);
    g_test_add_func("/runner/group/meet", test_threads_meet);
    g_test_add_func("/runner/group/failure", test_one_failure_ends_all);
    g_test_add_func("/runner/watchdog", test_watchdog);
    g_test_add_func("/runner/buffers", test_buffers);
    g_test_add_func("/runner/gpus", test_gpus);
    return g_test_run();
}
