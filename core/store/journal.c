#include "store/journal.h"

#include "fixture/tree.h"
#include "model/codec.h"
#include "store/store.h"
#include "util/array.h"
#include "util/error.h"
#include "util/file.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MAX_LOG_STEM = 120, SYNC_EVERY_US = G_USEC_PER_SEC };

struct NsJournal {
    char *folder;
    int fd;
    gint64 synced;
    GError *failure;
};

/* Takes over record. */
static void append(NsJournal *journal, const char *type, json_t *record)
{
    g_autoptr(json_t) members = record;

    if (!journal || journal->failure)
        return;

    g_autoptr(json_t) typed = json_pack("{ss}", "type", type);
    g_autoptr(GString) line = g_string_sized_new(512);
    json_object_update(typed, members);
    ns_json_append(line, typed);
    g_string_append_c(line, '\n');

    /* A write outlives a killed netsuite. Syncing is for a machine that dies, and loses at most a second. */
    const gint64 now = g_get_monotonic_time();
    const gboolean due = now - journal->synced >= SYNC_EVERY_US;
    if (!ns_write_all(journal->fd, line->str, line->len) || (due && fdatasync(journal->fd) != 0)) {
        ns_fail_errno(&journal->failure, "cannot write %s/%s", journal->folder, NS_JOURNAL_FILE);
        return;
    }
    if (due)
        journal->synced = now;
}

static void print_line(FILE *out, json_t *record)
{
    ns_json_print(out, record);
    fputc('\n', out);
    json_decref(record);
}

static void fill_plan(FILE *out, const void *data)
{
    const NsRun *run = data;

    print_line(out, json_pack("{sisiso}", "format", NS_STORE_FORMAT, "cases", run->results->len, "notes",
                              ns_json_texts(run->notes)));
    NS_EACH (const NsResult, result, run->results)
        print_line(out, ns_case_encode(&result->spec));
}

void ns_journal_plan(NsJournal *journal, const NsRun *run)
{
    if (!journal || journal->failure)
        return;

    g_autofree char *path = g_build_filename(journal->folder, NS_PLAN_FILE, NULL);
    ns_file_replace(path, fill_plan, run, &journal->failure);
}

static json_t *this_process(void)
{
    return json_pack("{sosi}", "host", ns_json_text(g_get_host_name()), "pid", getpid());
}

/* Where the file system has no locks, the journal's own record of its process has to do. */
static gboolean seems_live(const char *folder)
{
    g_autoptr(json_t) state = NULL;
    g_autoptr(NsRun) run = ns_store_load_state(folder, &state, NULL);
    const json_t *process = json_object_get(state, "process");

    if (!run || run->ended)
        return FALSE;
    return g_strcmp0(ns_json_get_text(process, "host"), g_get_host_name()) != 0 ||
           kill((pid_t)ns_json_get_integer(process, "pid", 0), 0) == 0 || errno == EPERM;
}

static NsJournal *open_journal(const char *folder, int flags, GError **error)
{
    g_autoptr(NsJournal) journal = g_new0(NsJournal, 1);
    g_autofree char *path = g_build_filename(folder, NS_JOURNAL_FILE, NULL);

    journal->folder = g_strdup(folder);
    journal->synced = g_get_monotonic_time();
    journal->fd = open(path, O_RDWR | O_APPEND | O_CLOEXEC | flags, 0666);
    if (journal->fd < 0) {
        ns_fail_errno(error, "cannot write %s", path);
        return NULL;
    }
    if (flock(journal->fd, LOCK_EX | LOCK_NB) != 0 && (errno == EWOULDBLOCK || seems_live(folder))) {
        ns_fail(error, NS_ERROR_INPUT,
                "the run in %s is still live; wait for it, or stop it, and resume on the host that ran it",
                folder);
        return NULL;
    }
    return g_steal_pointer(&journal);
}

/* The last four digits count fractions of the second, so that ids sort by time. */
static char *new_id(void)
{
    g_autoptr(GDateTime) now = g_date_time_new_now_utc();
    g_autofree char *second = g_date_time_format(now, "%Y%m%d-%H%M%S");

    return g_strdup_printf("%s-%04x", second,
                           (guint)(g_date_time_get_microsecond(now) * 65536.0 / G_USEC_PER_SEC));
}

/* Returns a new hidden folder, and sets the id and folder that the run will have. */
static char *claim_folder(const char *results, NsRun *run, GError **error)
{
    g_autofree char *root = ns_path_absolute(results, NULL);

    while (ns_folder_make(root, error)) {
        g_autofree char *id = new_id();
        g_autofree char *draft = g_strdup_printf("%s/.%s", root, id);
        g_autofree char *folder = g_build_filename(root, id, NULL);

        if (mkdir(draft, 0777) != 0) {
            if (errno == EEXIST)
                continue;
            ns_fail_errno(error, "cannot create a run in %s", root);
            break;
        }
        if (g_file_test(folder, G_FILE_TEST_EXISTS)) {
            rmdir(draft);
            continue;
        }
        run->id = g_steal_pointer(&id);
        run->folder = g_steal_pointer(&folder);
        return g_steal_pointer(&draft);
    }
    g_prefix_error(error, "name a writable folder with --results: ");
    return NULL;
}

/* Fills the draft, and makes it the run's folder. */
static NsJournal *publish(const char *draft, const NsRun *run, json_t *request, const NsKeptFile *files,
                          GError **error)
{
    g_autoptr(NsJournal) journal = open_journal(draft, O_CREAT | O_EXCL, error);

    if (!journal)
        return NULL;
    for (; files && files->name && !journal->failure; files++) {
        g_autofree char *path = g_build_filename(draft, files->name, NULL);

        if (files->text)
            ns_file_replace_text(path, files->text, &journal->failure);
    }
    ns_journal_plan(journal, run);
    append(journal, "start",
           json_pack("{si ss so so ss ss sI sb si so sO*}", "format", NS_STORE_FORMAT, "id", run->id, "suite",
                     ns_json_text(run->suite), "site", ns_json_text(run->site), "launcher", run->launcher,
                     "version", run->version, "started", (json_int_t)run->started, "single_node",
                     run->single_node, "allow_missing", run->allow_missing, "process", this_process(),
                     "request", request));
    if (!journal->failure && rename(draft, run->folder) != 0)
        ns_fail_errno(&journal->failure, "cannot create %s", run->folder);
    if (journal->failure) {
        g_propagate_error(error, g_steal_pointer(&journal->failure));
        return NULL;
    }
    g_free(journal->folder);
    journal->folder = g_strdup(run->folder);
    return g_steal_pointer(&journal);
}

NsJournal *ns_journal_create(const char *results, NsRun *run, json_t *request, const NsKeptFile *files,
                             GError **error)
{
    g_autofree char *draft = claim_folder(results, run, error);
    NsJournal *journal = draft ? publish(draft, run, request, files, error) : NULL;

    if (draft && !journal)
        ns_tree_remove(draft, NULL);
    return journal;
}

NsJournal *ns_journal_reopen(const char *folder, GError **error)
{
    g_autoptr(NsJournal) journal = open_journal(folder, 0, error);
    char last = 0;

    if (!journal)
        return NULL;
    /* Drop a record that was cut off. */
    off_t length = lseek(journal->fd, 0, SEEK_END);
    while (length > 0 && pread(journal->fd, &last, 1, length - 1) == 1 && last != '\n')
        length--;
    if (last == '\n' && ftruncate(journal->fd, length) != 0) {
        ns_fail_errno(error, "cannot mend the journal in %s", folder);
        return NULL;
    }
    return g_steal_pointer(&journal);
}

void ns_journal_resume(NsJournal *journal, gboolean afresh)
{
    append(journal, "resume", json_pack("{so sb}", "process", this_process(), "afresh", afresh));
}

void ns_journal_free(NsJournal *journal)
{
    if (!journal)
        return;
    if (journal->fd >= 0)
        close(journal->fd);
    g_clear_error(&journal->failure);
    g_free(journal->folder);
    g_free(journal);
}

const GError *ns_journal_failure(const NsJournal *journal)
{
    return journal ? journal->failure : NULL;
}

void ns_journal_job(NsJournal *journal, const char *job_name)
{
    append(journal, "job", json_pack("{ss}", "job", job_name));
}

void ns_journal_nodes(NsJournal *journal, const NsRun *run, guint slots)
{
    g_autofree char *hosts = run->hosts ? ns_hostlist_format(run->hosts) : NULL;
    json_t *untested = json_object();

    NS_EACH_VALUE (const NsUntested, node, run->untested)
        ns_json_set(untested, node->host, ns_json_text(node->reason));
    append(journal, "nodes", json_pack("{ss* si so}", "hosts", hosts, "slots", slots, "untested", untested));
}

void ns_journal_facts(NsJournal *journal, const NsRun *run)
{
    append(journal, "facts", json_pack("{sO}", "facts", run->facts));
}

void ns_journal_attempt(NsJournal *journal, const NsResult *result)
{
    json_t *record =
        json_pack("{so sb}", "case", ns_json_text(result->spec.id), "finished", result->finished);
    g_autoptr(json_t) attempt = ns_attempt_encode(ns_result_last(result));

    json_object_update(record, attempt);
    ns_json_set(record, "baselines", result->baselines ? ns_baselines_encode(result->baselines) : NULL);
    append(journal, "attempt", record);
}

void ns_journal_changes(NsJournal *journal, json_t *changes)
{
    if (journal)
        journal->synced = 0;
    append(journal, "changes", json_pack("{sO}", "changes", changes));
}

void ns_journal_end(NsJournal *journal, const NsRun *run)
{
    append(journal, "end",
           json_pack("{sI si ss* so*}", "ended", (json_int_t)run->ended, "signal", run->signal, "cause",
                     run->stop_cause ? ns_cause_names[run->stop_cause] : NULL, "message",
                     ns_json_text(run->stop_message)));
}

/* A test's name is the user's text, so only plain characters reach the path. An id's end tells it from the
 * next. */
static int create_log(const NsJournal *journal, const char *id, const char *suffix, char **log)
{
    g_autofree char *stem = g_strcanon(g_strdup(id + strlen(id) - MIN(strlen(id), MAX_LOG_STEM)),
                                       G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "-=", '_');
    g_autofree char *folder = g_build_filename(journal->folder, "logs", NULL);

    mkdir(folder, 0777);
    for (guint number = 1;; number++) {
        g_autofree char *name = g_strdup_printf("logs/%s.%u.%s", stem, number, suffix);
        g_autofree char *path = g_build_filename(journal->folder, name, NULL);
        const int fd = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);

        if (fd >= 0)
            *log = g_steal_pointer(&name);
        if (fd >= 0 || errno != EEXIST)
            return fd;
    }
}

void ns_journal_log(NsJournal *journal, const char *id, const char *suffix, char **log, const char *bytes,
                    gsize length)
{
    if (!journal || journal->failure)
        return;

    g_autofree char *path = *log ? g_build_filename(journal->folder, *log, NULL) : NULL;
    const int fd = path ? open(path, O_WRONLY | O_APPEND | O_CLOEXEC) : create_log(journal, id, suffix, log);
    const gboolean written = fd >= 0 && ns_write_all(fd, bytes, length);

    if ((fd >= 0 && close(fd) != 0) || !written)
        ns_fail_errno(&journal->failure, "cannot write a log in %s", journal->folder);
}
