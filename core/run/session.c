#include "run/session.h"

#include "launch/slurm.h"
#include "site/environment.h"
#include "util/error.h"
#include "util/file.h"
#include "util/process.h"
#include "util/text.h"
#include "util/words.h"

#include <string.h>
#include <unistd.h>

enum { MAX_TOPOLOGY = 64 << 20 };

static gboolean read_nodes(NsSession *session, GError **error)
{
    const NsRequest *request = &session->request;
    NsPoolRequest *wanted = &session->pool_request;
    guint64 nodes = 0;

    wanted->all = request->nodes && ns_keyword_equal(request->nodes, "all");
    if (request->nodes && !wanted->all &&
        !g_ascii_string_to_unsigned(request->nodes, 10, 1, NS_MAX_HOSTS, &nodes, NULL))
        return ns_fail(error, NS_ERROR_INPUT,
                       "--nodes %s: give a number from 1 to %d, or 'all'; names go in --hosts",
                       request->nodes, NS_MAX_HOSTS);
    if (request->single_node && (nodes > 1 || wanted->all))
        return ns_fail(error, NS_ERROR_INPUT, "--single-node and --nodes %s contradict each other",
                       request->nodes);
    wanted->nodes = request->single_node ? 1 : (guint)nodes;
    return TRUE;
}

/* Leaves *hosts as it is if text is NULL. */
static gboolean read_hosts(const char *option, const char *text, NsHostlist **hosts, GError **error)
{
    if (!text || (*hosts = ns_hostlist_parse(text, error)))
        return TRUE;
    g_prefix_error(error, "%s: ", option);
    return FALSE;
}

static gboolean read_request(NsSession *session, GError **error)
{
    const NsRequest *request = &session->request;
    NsPoolRequest *wanted = &session->pool_request;

    if (!read_nodes(session, error) || !read_hosts("--hosts", request->hosts, &session->asked, error) ||
        !read_hosts("--exclude", request->scheduler.exclude, &session->excluded, error))
        return FALSE;
    if (request->slots < 0 || request->jobs < 0 || request->allow_missing < 0)
        return ns_fail(error, NS_ERROR_INPUT, "--slots, --jobs and --allow-missing cannot be negative");
    if (request->hosts && ns_hostlist_count(session->asked) == 0)
        return ns_fail(error, NS_ERROR_INPUT, "--hosts is empty; give a list like n[1-4]");
    if (session->suite->whole_set && !request->hosts && !wanted->nodes && !wanted->all && !ns_pool_enclosed())
        return ns_fail(
            error, NS_ERROR_INPUT,
            "'%s' judges a whole set of nodes; name it with --nodes N, --nodes all or --hosts LIST",
            session->suite->name);
    wanted->hosts = session->asked;
    wanted->excluded = session->excluded;
    wanted->demand = ns_plan_demand(session->suite, request->only, request->disruptive);
    wanted->slots = (guint)request->slots;
    wanted->scheduler = request->scheduler;
    wanted->scheduler_args = NS_WORDS(session->site->scheduler_args);
    return TRUE;
}

static gboolean read_topology_file(NsSession *session, GError **error)
{
    g_autoptr(GString) text = ns_file_read(session->site->topology, MAX_TOPOLOGY, error);

    session->topology = text ? ns_topology_parse(session->site->topology, text->str, error) : NULL;
    if (!session->topology && error)
        (*error)->code = NS_ERROR_INPUT;
    return session->topology != NULL;
}

static gboolean choose_launcher(NsSession *session, GError **error)
{
    const char *named = session->request.launcher;

    if (ns_launcher_choose(named ? named : session->site->launcher, session->toolchain, &session->choice,
                           error))
        return TRUE;
    return !named && ns_node_blame(ns_node_get(ns_document_root(session->site->document), "launcher"), error);
}

NsSession *ns_session_new(const NsSuite *suite, const NsSiteFile *site, const NsRequest *request,
                          const NsObserver *observer, GError **error)
{
    g_autoptr(NsSession) session = g_new(NsSession, 1);

    *session = (NsSession){.suite = suite,
                           .site = site,
                           .request = *request,
                           .observer = observer ? *observer : (NsObserver){0},
                           .needs = ns_needs_new(),
                           .lost = ns_hostlist_new(),
                           .changes = json_object()};
    ns_scheduler_options_fill(&session->request.scheduler, &site->scheduler);
    if (!read_request(session, error) || (site->topology && !read_topology_file(session, error)) ||
        !ns_site_activate(site, &session->forwarded, error))
        return NULL;
    ns_slurm_clear_filters();
    session->toolchain = request->runner ? g_new0(NsToolchain, 1) : ns_toolchain_detect(site);
    session->workshop = (NsWorkshop){.cache = request->cache,
                                     .results = request->results,
                                     .site = site,
                                     .toolchain = session->toolchain,
                                     .progress = session->observer.say,
                                     .data = session->observer.data};
    return choose_launcher(session, error) ? g_steal_pointer(&session) : NULL;
}

void ns_session_free(NsSession *session)
{
    if (!session)
        return;
    ns_pool_free(session->pool);
    ns_history_free(session->history);
    ns_journal_free(session->journal);
    g_clear_pointer(&session->plan, g_array_unref);
    ns_run_free(session->run);
    g_ptr_array_unref(session->needs);
    ns_topology_free(session->topology);
    ns_hostlist_free(session->lost);
    ns_hostlist_free(session->asked);
    ns_hostlist_free(session->excluded);
    json_decref(session->changes);
    g_free(session->one_sided[0]);
    g_free(session->one_sided[1]);
    g_free(session->mpi_plugin);
    g_free(session->choice.program);
    ns_toolchain_free(session->toolchain);
    g_strfreev(session->forwarded);
    g_free(session);
}

void ns_session_survey(NsSession *session, const NsHostlist *hosts, guint nodes)
{
    const NsLauncher *launcher = session->choice.launcher;
    NsPoolRequest *wanted = &session->pool_request;

    if (hosts || nodes) {
        wanted->hosts = hosts;
        wanted->nodes = nodes;
        wanted->all = FALSE;
    }
    wanted->offline =
        session->dry && session->choice.named && (wanted->nodes || wanted->hosts) && !ns_pool_enclosed();
    session->pool = ns_pool_survey(launcher, wanted);
    if (launcher->uses_slurm)
        session->mpi_plugin = ns_slurm_mpi_plugin(session->site, session->toolchain,
                                                  !wanted->offline && !session->pool->problem);
}

static void say_line(const char *line, void *session)
{
    ns_session_say(session, "%s", line);
}

gboolean ns_session_acquire(NsSession *session, GError **error)
{
    NsPool *pool = session->pool;

    if (pool->problem) {
        g_propagate_error(error, g_error_copy(pool->problem));
        return FALSE;
    }
    if (pool->needs_allocation) {
        const guint count = ns_hostlist_count(pool->hosts);
        const NsRun *run = session->run;
        g_autofree char *name =
            g_strdup_printf("netsuite-%s-%d", run->id ? run->id : run->suite, (int)getpid());

        ns_session_say(session, "asking Slurm for %u node%s", count, ns_plural(count));
        ns_journal_job(session->journal, name);
        if (!ns_slurm_acquire(pool, &session->pool_request, name, ns_plan_longest(session->plan), say_line,
                              session, error))
            return FALSE;
    }
    if (session->choice.launcher->uses_slurm)
        ns_slurm_prepare_steps(pool, NS_WORDS(session->forwarded));
    if (pool->job_id && !session->topology && ns_hostlist_count(pool->hosts) > 1) {
        g_autofree char *text = ns_slurm_topology();

        session->topology = text ? ns_topology_parse("scontrol show topology", text, NULL) : NULL;
    }
    return TRUE;
}

gboolean ns_session_plan(NsSession *session, const NsHostlist *hosts, guint slots, NsRun *run, GError **error)
{
    const NsPlanOptions options = {.hosts = hosts,
                                   .slots = slots,
                                   .slots_binding = session->pool->slots_binding,
                                   .anonymous = session->pool->state == NS_HOSTS_ANONYMOUS,
                                   .provisional = session->pool->state == NS_HOSTS_PENDING &&
                                                  hosts == session->pool->hosts,
                                   .even_only = session->choice.launcher->even_only,
                                   .single_node = session->request.single_node,
                                   .disruptive = session->request.disruptive,
                                   .only = session->request.only};

    g_clear_pointer(&session->plan, g_array_unref);
    session->planned_slots = slots;
    session->plan = ns_plan_make(session->suite, &options, run, error);
    return session->plan != NULL;
}

void ns_session_stop(NsSession *session, NsCause cause, const char *format, ...)
{
    va_list args;

    if (session->run->stop_cause)
        return;
    va_start(args, format);
    g_autofree char *message = g_strdup_vprintf(format, args);
    va_end(args);

    const gboolean resumable = cause == NS_CAUSE_INTERRUPTED && session->run->folder;
    session->run->stop_cause = cause;
    session->run->stop_message =
        resumable ? g_strdup_printf("%s; `netsuite resume %s` finishes the run", message, session->run->id)
                  : g_steal_pointer(&message);
}

gboolean ns_session_stopped(NsSession *session)
{
    const GError *failure = ns_journal_failure(session->journal);

    if (ns_interrupted())
        ns_session_stop(session, NS_CAUSE_INTERRUPTED, "stopped by signal %d (%s)", ns_interrupted(),
                        strsignal(ns_interrupted()));
    if (failure)
        ns_session_stop(session, NS_CAUSE_INTERRUPTED, "%s", failure->message);
    return session->run->stop_cause != NS_CAUSE_NONE;
}

void ns_session_say(const NsSession *session, const char *format, ...)
{
    va_list args;

    va_start(args, format);
    g_autofree char *line = g_strdup_vprintf(format, args);
    va_end(args);
    if (session->observer.say)
        session->observer.say(line, FALSE, session->observer.data);
}

const char *ns_session_one_sided(NsSession *session, gboolean one_host)
{
    if (!session->one_sided_known[one_host])
        session->one_sided[one_host] = ns_one_sided_setting(session->toolchain, one_host);
    session->one_sided_known[one_host] = TRUE;
    return session->one_sided[one_host];
}

void ns_session_lose(NsSession *session, const NsHostlist *hosts, const char *reason)
{
    g_autoptr(NsHostlist) news = ns_hostlist_without(hosts, session->lost);

    ns_hostlist_add_all(session->lost, news);
    for (guint i = 0; i < ns_hostlist_count(news); i++) {
        const NsUntested node = {ns_hostlist_get(news, i), g_intern_string(reason)};

        ns_session_say(session, "going on without the node %s (%s)", node.host, reason);
        g_array_append_val(session->run->untested, node);
    }
    if (ns_hostlist_count(news))
        ns_journal_nodes(session->journal, session->run, session->planned_slots);
}
