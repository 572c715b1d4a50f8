#include "run/twins.h"

#include "run/command.h"
#include "run/fixtures.h"
#include "util/array.h"
#include "util/process.h"
#include "util/text.h"
#include "util/words.h"

#include <string.h>

#define MARK "netsuite-machine "

enum { TIMEOUT_SECONDS = 30 };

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

/* Returns the name of a machine that answered twice, or NULL. The caller frees it. */
static char *find_twin(const char *output)
{
    g_auto(GStrv) lines = g_strsplit_set(output, "\r\n", 0);
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);

    for (char **line = lines; *line; line++) {
        /* A launcher may put a rank's label in front. */
        char *answer = strstr(*line, MARK);

        if (answer && !g_hash_table_add(seen, answer)) {
            answer += strlen(MARK);
            return ns_text_printable(answer, (gssize)strcspn(answer, " "));
        }
    }
    return NULL;
}

void ns_twins_refuse(NsSession *session)
{
    if (!at_risk(session))
        return;

    g_auto(GStrv) argv =
        ns_command_on_hosts(session, session->pool->hosts, (const char *[]){"/bin/sh", "-c", script, NULL});
    g_autoptr(NsProcess) process =
        ns_process_run(&(NsProcessSpec){.argv = NS_WORDS(argv), .timeout = TIMEOUT_SECONDS}, NULL);
    /* A launch that fails is left to the cases, which say why. */
    g_autofree char *twin = process ? find_twin(ns_process_outcome(process)->output[NS_STDOUT]->str) : NULL;

    if (twin)
        ns_session_stop(
            session, NS_CAUSE_RESOURCES,
            "two of --hosts are one machine, %s, so no network lies between them; name each node once", twin);
}
