#include "run/twins.h"

#include "run/command.h"
#include "run/fixtures.h"
#include "util/array.h"
#include "util/process.h"
#include "util/text.h"
#include "util/words.h"

#include <string.h>

#define MARK "netsuite-machine "

enum { TIMEOUT_SECONDS = 30, MAX_AT_ONCE = 64 };

/* Machines in different domains may share a host name, and containers share a boot id. */
static const char script[] =
    "cd /proc/sys/kernel && read -r name <hostname && read -r boot <random/boot_id && "
    "echo \"" MARK "$name $boot\"";

static gboolean at_risk(NsSession *session)
{
    if (!session->asked || session->choice.launcher->uses_slurm)
        return FALSE;
    NS_EACH_VALUE (const NsPlanned, planned, session->plan)
        if (planned->test->kind != NS_KIND_BUILTIN && planned->result->spec.nodes > 1 && !planned->obstacle &&
            !planned->result->finished && !ns_fixtures_failure(session, planned))
            return TRUE;
    return FALSE;
}

typedef struct {
    GHashTable *machines; /* the answers, each once */
    char *twin;           /* the name of a machine that answered twice, or NULL */
} Roll;

/* Returns NULL if the launcher cannot be started. */
static NsProcess *ask(const NsSession *session, const NsHostlist *hosts)
{
    g_auto(GStrv) argv = ns_command_on_hosts(session, hosts, (const char *[]){"/bin/sh", "-c", script, NULL});

    return ns_process_start(&(NsProcessSpec){.argv = NS_WORDS(argv), .timeout = TIMEOUT_SECONDS}, NULL);
}

/* Waits for the process, which may be NULL, and frees it. */
static void take_answers(Roll *roll, NsProcess *process)
{
    if (!process)
        return;
    ns_process_wait(process);

    g_auto(GStrv) lines = g_strsplit_set(ns_process_outcome(process)->output[NS_STDOUT]->str, "\r\n", 0);
    for (char **line = lines; *line && !roll->twin; line++) {
        /* A launcher may put a rank's label in front. */
        const char *answer = strstr(*line, MARK);

        if (answer && !g_hash_table_add(roll->machines, g_strdup(answer))) {
            answer += strlen(MARK);
            roll->twin = ns_text_printable(answer, (gssize)strcspn(answer, " "));
        }
    }
    ns_process_free(process);
}

static void ask_one_by_one(const NsSession *session, Roll *roll)
{
    const NsHostlist *hosts = session->pool->hosts;
    GQueue running = G_QUEUE_INIT;

    g_hash_table_remove_all(roll->machines);
    for (guint i = 0; i < ns_hostlist_count(hosts); i++) {
        g_autoptr(NsHostlist) one = ns_hostlist_new();

        ns_hostlist_add(one, ns_hostlist_get(hosts, i));
        if (running.length == MAX_AT_ONCE)
            take_answers(roll, g_queue_pop_head(&running));
        g_queue_push_tail(&running, ask(session, one));
    }
    while (running.length)
        take_answers(roll, g_queue_pop_head(&running));
}

void ns_twins_refuse(NsSession *session)
{
    if (!at_risk(session))
        return;

    g_autoptr(GHashTable) machines = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    Roll roll = {machines, NULL};

    take_answers(&roll, ask(session, session->pool->hosts));
    /* One dead host fails the launch on all. A host that is silent by itself is left to its cases, which say
     * why. */
    if (!roll.twin && g_hash_table_size(machines) < ns_hostlist_count(session->pool->hosts))
        ask_one_by_one(session, &roll);
    if (roll.twin)
        ns_session_stop(
            session, NS_CAUSE_RESOURCES,
            "two of --hosts are one machine, %s, so no network lies between them; name each node once",
            roll.twin);
    g_free(roll.twin);
}
