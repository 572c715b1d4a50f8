/* JSON, written case by case so that memory does not grow with the run. Each case is on a line of its own. */
#include "model/codec.h"
#include "report/overview.h"
#include "report/report.h"
#include "util/array.h"
#include "util/words.h"

#include <math.h>

enum { SCHEMA = 1 };

static void set_text(json_t *object, const char *key, const char *text)
{
    ns_json_set(object, key, ns_json_text(text));
}

static void take_text(json_t *object, const char *key, char *text)
{
    set_text(object, key, text);
    g_free(text);
}

static json_t *encode_check(const NsCheck *check)
{
    const NsMetric *metric = &check->metric;
    json_t *object = ns_limit_encode(&(NsLimit){metric->name, metric->size, metric->device, metric->unit,
                                                check->kind, check->min, check->max, NAN, check->warn});

    ns_json_set(object, "centre", ns_json_number(check->centre));
    ns_json_set(object, "value", ns_json_number(metric->value));
    ns_json_set(object, "learning", check->learning ? json_true() : NULL);
    ns_json_set(object, "ok", json_boolean(check->ok));
    return object;
}

static void set_logs(json_t *object, const NsRun *run, const NsAttempt *attempt)
{
    take_text(object, "stdout", ns_attempt_log(run, attempt, 0));
    take_text(object, "stderr", ns_attempt_log(run, attempt, 1));
}

static json_t *encode_attempt(const NsRun *run, const NsAttempt *attempt)
{
    json_t *object = ns_attempt_encode(attempt);

    /* An attempt meets no limit by itself, so "pass" would say too much. */
    set_text(object, "status", attempt->status == NS_PASS ? "measured" : NULL);
    ns_json_set(object, "hosts", ns_json_hosts(attempt->hosts));
    set_logs(object, run, attempt);
    return object;
}

/* What a case has both in a plan and in a run. */
static json_t *encode_launch(const NsResult *result)
{
    const NsAttempt *last = ns_result_last(result);
    NsCase spec = result->spec;

    spec.hosts = NULL;
    spec.limits = NULL;

    json_t *object = ns_case_encode(&spec);
    ns_json_set(object, "hosts", ns_json_hosts(ns_result_hosts(result)));
    ns_json_set(object, "argv", ns_json_words(last ? NS_WORDS(last->argv) : NULL));
    if (last && last->env && *last->env)
        ns_json_set(object, "env", ns_json_words(NS_WORDS(last->env)));
    set_text(object, "folder", last ? last->folder : NULL);
    return object;
}

static void set_outcome(json_t *object, NsStatus status, NsCause cause, const char *message)
{
    set_text(object, "status", ns_status_names[status]);
    set_text(object, "cause", cause == NS_CAUSE_NONE ? NULL : ns_cause_names[cause]);
    set_text(object, "message", message);
}

static json_t *encode_planned(const NsRun *plan G_GNUC_UNUSED, const NsResult *result)
{
    const NsAttempt *attempt = ns_result_last(result);
    json_t *object = encode_launch(result);

    if (attempt && attempt->status != NS_PASS)
        set_outcome(object, attempt->status, attempt->cause, attempt->message);
    ns_json_set(object, "checks", ns_limits_encode(result->spec.limits));
    return object;
}

static json_t *encode_judged(const NsRun *run, const NsResult *result)
{
    const NsAttempt *last = ns_result_last(result);
    json_t *object = encode_launch(result), *checks = json_array(), *attempts = json_array();

    NS_EACH_VALUE (const NsCheck, check, result->checks)
        json_array_append_new(checks, encode_check(check));
    NS_EACH (const NsAttempt, attempt, result->attempts)
        json_array_append_new(attempts, encode_attempt(run, attempt));
    set_outcome(object, result->status, result->cause, result->message);
    ns_json_set(object, "metrics", ns_metrics_encode(result->metrics));
    ns_json_set(object, "checks", checks);
    if (result->baselines && result->baselines->len)
        ns_json_set(object, "baselines", ns_baselines_encode(result->baselines));
    ns_json_set(object, "shared_memory", ns_case_shared_memory(result) ? json_true() : NULL);
    ns_json_set(object, "seconds", ns_json_number(ns_case_seconds(result)));
    set_logs(object, run, last);
    take_text(object, "repeat", ns_attempt_command(last));
    ns_json_set(object, "attempts", attempts);
    return object;
}

static json_t *encode_run(const NsRun *run)
{
    json_t *object = json_object();

    set_text(object, "id", run->id);
    set_text(object, "suite", run->suite);
    set_text(object, "launcher", run->launcher);
    set_text(object, "site", run->site);
    set_text(object, "version", run->version);
    set_text(object, "started", run->started ? ns_time_text(run->started).text : NULL);
    set_text(object, "ended", run->ended ? ns_time_text(run->ended).text : NULL);
    ns_json_set(object, "signal", run->signal ? json_integer(run->signal) : NULL);
    ns_json_set(object, "single_node", json_boolean(run->single_node));
    ns_json_set(object, "hosts", ns_json_hosts(run->hosts));
    set_text(object, "folder", run->folder);
    ns_json_set(object, "facts", json_incref(run->facts));
    return object;
}

static json_t *encode_summary(const NsRun *run)
{
    const NsTally tally = ns_run_tally(run);
    json_t *object =
        json_pack("{s:s, s:i, s:I}", "verdict", ns_status_names[ns_run_verdict(run)], "exit_status",
                  ns_run_exit_status(run), "cases", (json_int_t)run->results->len);

    for (NsStatus status = NS_PASS; status < NS_STATUSES; status++)
        ns_json_set(object, ns_status_names[status], json_integer(tally.statuses[status]));
    ns_json_set(object, "unlimited", json_integer(tally.unlimited));
    ns_json_set(object, "warned", json_integer(tally.warned));
    ns_json_set(object, "learning", json_integer(tally.learning));
    take_text(object, "exclude", ns_overview_exclude(run));
    return object;
}

static json_t *encode_suspects(const NsRun *run)
{
    json_t *array = json_array();

    NS_EACH (const NsSuspect, suspect, run->suspects)
        json_array_append_new(
            array,
            json_pack("{s:s, s:o, s:o*, s:o*, s:o*}", "kind", ns_suspect_kind_names[suspect->kind], "hosts",
                      ns_json_hosts(suspect->hosts), "name", ns_json_text(suspect->name), "direction",
                      ns_json_text(suspect->direction), "evidence", ns_json_text(suspect->evidence)));
    return array;
}

static json_t *encode_untested(const NsRun *run)
{
    json_t *array = json_array();

    NS_EACH_VALUE (const NsUntested, node, run->untested)
        json_array_append_new(array, json_pack("{s:o, s:o*}", "host", ns_json_text(node->host), "reason",
                                               ns_json_text(node->reason)));
    return array;
}

/* Takes over value. */
static void print_member(FILE *out, const char *key, json_t *value)
{
    fprintf(out, ",\n\"%s\":", key);
    ns_json_print(out, value);
    json_decref(value);
}

static void print_cases(FILE *out, const NsRun *run,
                        json_t *(*encode)(const NsRun *run, const NsResult *result))
{
    fputs(",\n\"cases\":[", out);
    NS_EACH (const NsResult, result, run->results) {
        g_autoptr(json_t) object = encode(run, result);

        fputs(result_index ? ",\n" : "\n", out);
        ns_json_print(out, object);
    }
    fputs("\n]", out);
}

static void write_run(FILE *out, const NsRun *run, const NsReportStyle *style G_GNUC_UNUSED)
{
    fprintf(out, "{\"schema\":%d", SCHEMA);
    print_member(out, "run", encode_run(run));
    print_member(out, "summary", encode_summary(run));
    print_cases(out, run, encode_judged);
    print_member(out, "suspects", encode_suspects(run));
    print_member(out, "untested", encode_untested(run));
    print_member(out, "notes", ns_json_texts(run->notes));
    fputs("}\n", out);
}

static void write_plan(FILE *out, const NsRun *plan, const NsReportStyle *style G_GNUC_UNUSED)
{
    json_t *head = encode_run(plan);

    json_object_del(head, "started"); /* so that two plans can be compared with diff */
    fprintf(out, "{\"schema\":%d", SCHEMA);
    print_member(out, "run", head);
    print_cases(out, plan, encode_planned);
    print_member(out, "notes", ns_json_texts(plan->notes));
    fputs("}\n", out);
}

const NsReportFormat ns_report_json = {.name = "json", .write_run = write_run, .write_plan = write_plan};
