#include "history/index.h"

#include "history/cache.h"
#include "judge/judge.h"
#include "store/store.h"
#include "util/array.h"
#include "util/text.h"
#include "util/words.h"

#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define CATALOGUE "catalogue"
#define MAX_NAMED 10

/* A record of the catalogue. It has no padding, since its bytes are stored. */
typedef struct {
    guint64 stamp;  /* of the run's id and its files' sizes and times */
    guint64 series; /* of its suite and site */
    guint64 layout; /* of its digest; 0 until the run has been read, and the summary with it */
    NsRunSummary summary;
} Record;

struct NsIndexed {
    const char *id;
    Record record;
    char *damage;   /* what is wrong with it, or NULL */
    GArray *digest; /* NULL until it is read */
};

struct NsIndex {
    char *results;
    GPtrArray *ids;
    NsIndexed *runs; /* newest first */
    guint count;
    GPtrArray *all_series;
    GHashTable *series;  /* by Record.series */
    GHashTable *layouts; /* a digest by Record.layout: it tells which rows such runs lack */
    gboolean changed;
};

static guint64 series_of(const char *suite, const char *site)
{
    return ns_hash_printf("%s\n%s", suite ? suite : "", site ? site : "");
}

char *ns_index_folder(const NsIndex *index, const NsIndexed *run)
{
    return g_build_filename(index->results, run->id, NULL);
}

static guint64 stamp_of(int results, const char *id)
{
    const char *const names[] = {NS_JOURNAL_FILE, NS_PLAN_FILE};
    gint64 marks[G_N_ELEMENTS(names)][3];

    for (guint i = 0; i < G_N_ELEMENTS(names); i++) {
        g_autofree char *path = g_strconcat(id, "/", names[i], NULL);
        struct stat file = {0};

        fstatat(results, path, &file, 0);
        marks[i][0] = file.st_size;
        marks[i][1] = file.st_ctim.tv_sec;
        marks[i][2] = file.st_ctim.tv_nsec;
    }
    return ns_hash_bytes(marks, sizeof marks) ^ ns_hash_bytes(id, strlen(id));
}

static void classify(NsIndex *index, NsIndexed *run)
{
    g_autofree char *folder = ns_index_folder(index, run);
    g_autoptr(GError) error = NULL;
    g_autoptr(NsRun) header = ns_store_peek(folder, &error);

    if (!header) {
        run->damage = g_strdup(error->message);
        return;
    }
    run->record.series = series_of(header->suite, header->site);
    index->changed = TRUE;
}

static void join_series(NsIndex *index, NsIndexed *run)
{
    GPtrArray *series = g_hash_table_lookup(index->series, &run->record.series);

    if (!series) {
        series = g_ptr_array_new();
        g_ptr_array_add(index->all_series, series);
        g_hash_table_insert(index->series, &run->record.series, series);
    }
    g_ptr_array_add(series, run);
}

static void forget_removed_runs(const NsIndex *index)
{
    g_autofree char *folder = g_build_filename(index->results, NS_INDEX_FOLDER, NULL);
    g_autoptr(GDir) entries = g_dir_open(folder, 0, NULL);
    g_autoptr(GHashTable) ids = g_hash_table_new(g_str_hash, g_str_equal);

    NS_EACH (char, id, index->ids)
        g_hash_table_add(ids, id);
    for (const char *name = NULL; entries && (name = g_dir_read_name(entries));) {
        g_autofree char *path = g_build_filename(folder, name, NULL);

        if (strcmp(name, CATALOGUE) != 0 && !g_hash_table_contains(ids, name))
            unlink(path);
    }
}

static void read_catalogue(NsIndex *index)
{
    g_autoptr(GArray) records = ns_cache_read(index->results, CATALOGUE, 0, sizeof(Record));
    g_autoptr(GHashTable) known = g_hash_table_new(g_int64_hash, g_int64_equal);
    const int results = open(index->results, O_PATH | O_DIRECTORY | O_CLOEXEC);

    NS_EACH_VALUE (Record, record, records)
        g_hash_table_insert(known, &record->stamp, record);
    for (NsIndexed *run = index->runs; run < index->runs + index->count; run++) {
        run->record.stamp = stamp_of(results, run->id);

        const Record *record = g_hash_table_lookup(known, &run->record.stamp);
        g_hash_table_remove(known, &run->record.stamp);
        if (record)
            run->record = *record;
        else
            classify(index, run);
        if (!run->damage)
            join_series(index, run);
    }
    if (results >= 0)
        close(results);
    if (g_hash_table_size(known)) {
        forget_removed_runs(index);
        index->changed = TRUE;
    }
}

NsIndex *ns_index_open(const char *results, const char *live)
{
    NsIndex *index = g_new0(NsIndex, 1);

    index->results = g_strdup(results);
    index->ids = ns_store_list(results);
    index->runs = g_new0(NsIndexed, index->ids->len + 1);
    index->all_series = g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref);
    index->series = g_hash_table_new(g_int64_hash, g_int64_equal);
    index->layouts = g_hash_table_new_full(g_int64_hash, g_int64_equal, NULL, (GDestroyNotify)g_array_unref);
    for (guint i = index->ids->len; i-- > 0;)
        if (g_strcmp0(index->ids->pdata[i], live) != 0)
            index->runs[index->count++].id = index->ids->pdata[i];
    read_catalogue(index);
    return index;
}

void ns_index_close(NsIndex *index)
{
    if (!index)
        return;

    g_autoptr(GArray) records = g_array_sized_new(FALSE, FALSE, sizeof(Record), index->count);
    for (guint i = 0; i < index->count; i++) {
        /* Damage is looked for afresh each time: the run may only have been unreadable for a moment. */
        if (!index->runs[i].damage)
            g_array_append_val(records, index->runs[i].record);
        g_free(index->runs[i].damage);
        g_clear_pointer(&index->runs[i].digest, g_array_unref);
    }
    if (index->changed)
        ns_cache_write(index->results, CATALOGUE, 0, records);
    g_hash_table_unref(index->layouts);
    g_hash_table_unref(index->series);
    g_ptr_array_unref(index->all_series);
    g_free(index->runs);
    g_ptr_array_unref(index->ids);
    g_free(index->results);
    g_free(index);
}

const GPtrArray *ns_index_series(const NsIndex *index, const char *suite, const char *site)
{
    const guint64 series = series_of(suite, site);

    return g_hash_table_lookup(index->series, &series);
}

const GPtrArray *ns_index_all_series(const NsIndex *index)
{
    return index->all_series;
}

const char *ns_indexed_id(const NsIndexed *run)
{
    return run->id;
}

NsRun *ns_index_load(NsIndex *index, NsIndexed *run)
{
    if (run->damage)
        return NULL;

    g_autofree char *folder = ns_index_folder(index, run);
    g_autoptr(GError) error = NULL;
    NsRun *loaded = ns_store_load(folder, &error);
    if (!loaded) {
        run->damage = g_strdup(error->message);
        return NULL;
    }
    ns_judge_run(loaded);
    return loaded;
}

static NsRunSummary summarise(const NsRun *run, const GArray *digest)
{
    NsRunSummary summary = {
        .started = run->started, .verdict = ns_run_verdict(run), .founds_history = digest->len > 0};

    memcpy(summary.statuses, ns_run_tally(run).statuses, sizeof summary.statuses);
    NS_EACH_VALUE (const NsDigestRow, row, digest)
        summary.founds_history &= !(row->flags & NS_DIGEST_REFUSED);
    return summary;
}

static void make_digest(NsIndex *index, NsIndexed *run)
{
    g_autoptr(NsRun) loaded = ns_index_load(index, run);

    if (!loaded)
        return;
    run->digest = ns_digest_of(loaded);
    run->record.layout = ns_digest_layout(run->digest);
    run->record.summary = summarise(loaded, run->digest);
    ns_cache_write(index->results, run->id, run->record.stamp, run->digest);
    index->changed = TRUE;
}

const GArray *ns_index_digest(NsIndex *index, NsIndexed *run)
{
    if (run->digest || run->damage)
        return run->digest;
    if (run->record.layout)
        run->digest = ns_cache_read(index->results, run->id, run->record.stamp, sizeof(NsDigestRow));
    if (!run->digest)
        make_digest(index, run);
    if (run->digest && !g_hash_table_contains(index->layouts, &run->record.layout))
        g_hash_table_insert(index->layouts, &run->record.layout, g_array_ref(run->digest));
    return run->digest;
}

const NsDigestRow *ns_index_row(NsIndex *index, NsIndexed *run, guint64 key)
{
    if (run->digest)
        return ns_digest_find(run->digest, key);

    const GArray *alike = g_hash_table_lookup(index->layouts, &run->record.layout);
    if ((alike && !ns_digest_find(alike, key)) || !ns_index_digest(index, run))
        return NULL;

    const NsDigestRow *row = ns_digest_find(run->digest, key);
    /* The search for a new row passes every run, and must not keep them all. Rows that were returned before
     * come from the branch above. */
    if (!row)
        g_clear_pointer(&run->digest, g_array_unref);
    return row;
}

const NsRunSummary *ns_index_summary(NsIndex *index, NsIndexed *run)
{
    return run->record.layout || ns_index_digest(index, run) ? &run->record.summary : NULL;
}

void ns_index_name_damage(const NsIndex *index, GPtrArray *notes)
{
    guint damaged = 0;

    for (const NsIndexed *run = index->runs; run < index->runs + index->count; run++)
        if (run->damage && ++damaged <= MAX_NAMED)
            ns_words_addf(notes, "history passed over run %s: %s", run->id, run->damage);
    if (damaged > MAX_NAMED)
        ns_words_addf(notes, "history passed over %u more damaged run%s", damaged - MAX_NAMED,
                      ns_plural(damaged - MAX_NAMED));
}
