#include "store/store.h"

#include "model/codec.h"
#include "util/array.h"
#include "util/error.h"
#include "util/file.h"
#include "util/text.h"
#include "util/words.h"

#include <stdlib.h>
#include <string.h>

G_DEFINE_AUTOPTR_CLEANUP_FUNC(FILE, fclose)

static gboolean is_run_id(const char *name)
{
    static const char shape[] = "00000000-000000-";

    for (size_t i = 0; shape[i]; i++)
        if (shape[i] == '0' ? !g_ascii_isdigit(name[i]) : name[i] != shape[i])
            return FALSE;
    /* An archive or a report may lie beside the run that it is named after. */
    return strchr(name, '.') == NULL;
}

static int compare_ids(gconstpointer a, gconstpointer b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

GPtrArray *ns_store_list(const char *results)
{
    g_autoptr(GDir) folder = g_dir_open(results, 0, NULL);
    GPtrArray *ids = ns_words_new();

    for (const char *name = NULL; folder && (name = g_dir_read_name(folder));)
        if (is_run_id(name))
            ns_words_add(ids, name);
    g_ptr_array_sort(ids, compare_ids);
    return ids;
}

static gboolean holds_journal(const char *folder)
{
    g_autofree char *journal = g_build_filename(folder, NS_JOURNAL_FILE, NULL);

    return g_file_test(journal, G_FILE_TEST_EXISTS);
}

char *ns_store_find(const char *results, const char *run, GError **error)
{
    g_autofree char *root = ns_path_absolute(results, NULL);

    if (!run || strcmp(run, "last") == 0) {
        g_autoptr(GPtrArray) ids = ns_store_list(results);

        if (ids->len)
            return g_build_filename(root, ids->pdata[ids->len - 1], NULL);
        ns_fail(error, NS_ERROR_INPUT, "%s holds no run; name another results folder with --results",
                results);
        return NULL;
    }

    g_autofree char *by_id = g_build_filename(root, run, NULL);
    if (is_run_id(run) && !strchr(run, '/') && g_file_test(by_id, G_FILE_TEST_IS_DIR))
        return g_steal_pointer(&by_id);

    /* Callers take the folder above for the results folder, which "ID/", "." or a link would mislead. */
    char *real = holds_journal(run) ? realpath(run, NULL) : NULL;
    if (real)
        return real;
    ns_fail(error, NS_ERROR_INPUT,
            "'%s' is neither a run in %s nor a run's folder; `netsuite history` lists the runs", run,
            results);
    return NULL;
}

typedef struct {
    NsRun *run;
    json_t *state;
    GHashTable *cases; /* id -> NsResult */
    gboolean strays;   /* attempts for cases that the plan lacks, which only a new plan excuses */
} Reader;

/* Each of these returns FALSE for a record that netsuite cannot have written. */
typedef gboolean (*RecordFunc)(Reader *reader, json_t *record);

static gboolean read_case(Reader *reader, json_t *record)
{
    NsResult *result = ns_case_decode(record);

    if (!result)
        return FALSE;
    g_ptr_array_add(reader->run->results, result);
    return g_hash_table_insert(reader->cases, result->spec.id, result);
}

static void take_text(char **field, const json_t *record, const char *key)
{
    g_free(*field);
    *field = g_strdup(ns_json_get_text(record, key));
}

static void keep(const Reader *reader, const json_t *record, const char *key)
{
    ns_json_set(reader->state, key, json_incref(json_object_get(record, key)));
}

static gboolean read_start(Reader *reader, json_t *record)
{
    NsRun *run = reader->run;
    const gint64 allow_missing = ns_json_get_integer(record, "allow_missing", 0);

    take_text(&run->id, record, "id");
    take_text(&run->suite, record, "suite");
    take_text(&run->site, record, "site");
    take_text(&run->launcher, record, "launcher");
    take_text(&run->version, record, "version");
    run->started = ns_json_get_integer(record, "started", 0);
    run->single_node = ns_json_get_flag(record, "single_node");
    run->allow_missing = (guint)CLAMP(allow_missing, 0, NS_MAX_HOSTS);
    keep(reader, record, "request");
    keep(reader, record, "process");
    return run->id && run->suite && run->site && run->launcher && run->version;
}

static gboolean read_resume(Reader *reader, json_t *record)
{
    if (ns_json_get_flag(record, "afresh")) {
        reader->strays = FALSE;
        NS_EACH (NsResult, result, reader->run->results) {
            g_ptr_array_set_size(result->attempts, 0);
            result->finished = FALSE;
        }
    }
    reader->run->ended = 0;
    reader->run->signal = 0;
    reader->run->stop_cause = NS_CAUSE_NONE;
    g_clear_pointer(&reader->run->stop_message, g_free);
    keep(reader, record, "process");
    return TRUE;
}

static gboolean read_job(Reader *reader, json_t *record)
{
    keep(reader, record, "job");
    return TRUE;
}

static gboolean read_nodes(Reader *reader, json_t *record)
{
    NsRun *run = reader->run;
    const char *hosts = ns_json_get_text(record, "hosts");
    const char *host = NULL;
    json_t *reason = NULL;

    ns_hostlist_free(run->hosts);
    run->hosts = hosts ? ns_hostlist_parse(hosts, NULL) : NULL;
    g_array_set_size(run->untested, 0);
    json_object_foreach (json_object_get(record, "untested"), host, reason) {
        const NsUntested untested = {g_intern_string(host), g_intern_string(json_string_value(reason))};

        if (!untested.reason)
            return FALSE;
        g_array_append_val(run->untested, untested);
    }
    keep(reader, record, "slots");
    return !hosts || run->hosts;
}

static gboolean read_facts(Reader *reader, json_t *record)
{
    const char *name = NULL;
    json_t *value = NULL;

    json_object_foreach (json_object_get(record, "facts"), name, value)
        if (!json_is_string(value) || json_object_set(reader->run->facts, name, value) != 0)
            return FALSE;
    return TRUE;
}

static gboolean read_attempt(Reader *reader, json_t *record)
{
    const char *id = ns_json_get_text(record, "case");
    NsResult *result = id ? g_hash_table_lookup(reader->cases, id) : NULL;
    NsAttempt *attempt = result ? ns_attempt_decode(record) : NULL;
    const json_t *baselines = json_object_get(record, "baselines");

    reader->strays |= !result;
    if (!attempt)
        return id && !result;
    g_ptr_array_add(result->attempts, attempt);
    result->finished = ns_json_get_flag(record, "finished");
    if (baselines) {
        g_clear_pointer(&result->baselines, g_array_unref);
        result->baselines = ns_baselines_decode(baselines);
    }
    return !baselines || result->baselines;
}

static gboolean read_changes(Reader *reader, json_t *record)
{
    keep(reader, record, "changes");
    return TRUE;
}

static gboolean read_end(Reader *reader, json_t *record)
{
    NsRun *run = reader->run;
    const char *cause = ns_json_get_text(record, "cause");
    const int known = cause ? ns_keyword_index(cause, ns_cause_names) : NS_CAUSE_NONE;

    run->ended = ns_json_get_integer(record, "ended", 0);
    run->signal = (int)(ns_json_get_integer(record, "signal", 0) & 0x7f);
    run->stop_cause = MAX(known, 0);
    take_text(&run->stop_message, record, "message");
    return !cause || (known >= NS_CAUSE_LAUNCH && run->stop_message);
}

static gboolean read_journal_record(Reader *reader, json_t *record)
{
    static const struct {
        const char *type;
        RecordFunc read;
    } kinds[] = {
        {"attempt", read_attempt}, {"start", read_start}, {"resume", read_resume},   {"job", read_job},
        {"nodes", read_nodes},     {"facts", read_facts}, {"changes", read_changes}, {"end", read_end},
    };
    const char *type = ns_json_get_text(record, "type");

    for (size_t i = 0; type && i < G_N_ELEMENTS(kinds); i++)
        if (strcmp(type, kinds[i].type) == 0)
            return kinds[i].read(reader, record);
    /* A later release may add types without changing the format's number. */
    return type != NULL;
}

static gboolean read_records(Reader *reader, const char *name, RecordFunc read, gboolean appended,
                             GError **error)
{
    g_autofree char *path = g_build_filename(reader->run->folder, name, NULL);
    g_autoptr(FILE) file = fopen(path, "re");
    g_autofree char *line = NULL;
    size_t room = 0;
    ssize_t length = 0;

    if (!file)
        return ns_fail_errno(error, "the run is damaged: cannot read %s", path);
    for (guint number = 1; (length = getline(&line, &room, file)) > 0; number++) {
        if (appended && line[length - 1] != '\n') {
            ns_words_addf(reader->run->notes, "%s is cut off in line %u; what comes before is shown", path,
                          number);
            break;
        }

        g_autoptr(json_t) record = json_loadb(line, length, 0, NULL);
        if (ns_json_get_integer(record, "format", 0) > NS_STORE_FORMAT)
            return ns_fail(error, NS_ERROR_SYSTEM, "%s was written by a later netsuite; upgrade to read it",
                           path);
        if (!json_is_object(record) || !read(reader, record))
            return ns_fail(error, NS_ERROR_SYSTEM, "the run is damaged: %s:%u is not a valid record", path,
                           number);
    }
    return !ferror(file) || ns_fail_errno(error, "cannot read %s", path);
}

/* The plan's first line gives the number of cases, so that a file that lost its end cannot lose cases. */
static gboolean read_plan_record(Reader *reader, json_t *record)
{
    if (json_object_get(reader->state, "cases"))
        return read_case(reader, record);

    g_auto(GStrv) notes = ns_json_get_words(record, "notes");
    ns_words_extend(reader->run->notes, NS_WORDS(notes));
    keep(reader, record, "cases");
    return json_is_integer(json_object_get(record, "cases"));
}

NsRun *ns_store_load_state(const char *folder, json_t **state, GError **error)
{
    g_autoptr(NsRun) run = ns_run_new();
    g_autoptr(json_t) kept = json_object();
    g_autoptr(GHashTable) cases = g_hash_table_new(g_str_hash, g_str_equal);
    Reader reader = {run, kept, cases, FALSE};

    run->folder = ns_path_absolute(folder, NULL);
    if (!read_records(&reader, NS_PLAN_FILE, read_plan_record, FALSE, error) ||
        !read_records(&reader, NS_JOURNAL_FILE, read_journal_record, TRUE, error))
        return NULL;
    if (!run->id || reader.strays || ns_json_get_integer(kept, "cases", -1) != run->results->len) {
        ns_fail(error, NS_ERROR_SYSTEM, "the run is damaged: %s/%s is cut short", run->folder,
                run->id ? NS_PLAN_FILE : NS_JOURNAL_FILE);
        return NULL;
    }
    if (state)
        *state = g_steal_pointer(&kept);
    return g_steal_pointer(&run);
}

NsRun *ns_store_load(const char *folder, GError **error)
{
    return ns_store_load_state(folder, NULL, error);
}

NsRun *ns_store_peek(const char *folder, GError **error)
{
    g_autofree char *path = g_build_filename(folder, NS_JOURNAL_FILE, NULL);
    g_autoptr(FILE) file = fopen(path, "re");
    g_autofree char *line = NULL;
    size_t room = 0;

    if (!file) {
        ns_fail_errno(error, "the run is damaged: cannot read %s", path);
        return NULL;
    }

    const ssize_t length = getline(&line, &room, file);
    if (length <= 0 || fseek(file, -1, SEEK_END) != 0 || fgetc(file) != '\n') {
        ns_fail(error, NS_ERROR_SYSTEM, "the run is damaged: %s is cut off", path);
        return NULL;
    }

    g_autoptr(NsRun) run = ns_run_new();
    g_autoptr(json_t) record = json_loadb(line, length, 0, NULL);
    g_autoptr(json_t) state = json_object();
    if (read_start(&(Reader){.run = run, .state = state}, record))
        return g_steal_pointer(&run);
    ns_fail(error, NS_ERROR_SYSTEM, "the run is damaged: %s:1 is not a valid record", path);
    return NULL;
}
