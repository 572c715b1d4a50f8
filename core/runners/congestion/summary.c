#include "runners/record.h"

#ifdef NSR_HAVE_MPI
#include "runners/congestion/spread.h"
#include "runners/congestion/summary.h"

#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#define MIB (1024.0 * 1024)
#define NO_WINDOW "this MPI cannot open a one-sided window"

static const char *const phase_names[NSR_PHASES] = {"isolated", "loaded"};

/* Up to every pattern's name, with commas between. */
typedef struct {
    char text[256];
} Names;

static void add_name(Names *names, const char *name)
{
    size_t used = strlen(names->text);

    snprintf(names->text + used, sizeof names->text - used, "%s%s", used ? ", " : "", name);
}

static NSR_PRINTF(2, 3) void metric(double value, const char *format, ...)
{
    char name[64];
    va_list arguments;

    va_start(arguments, format);
    vsnprintf(name, sizeof name, format, arguments);
    va_end(arguments);
    nsr_metric(name, NSR_NO_SIZE, NULL, value);
}

static void record_team(NsrRecord *record, const NsrSeating *seating, int role)
{
    nsr_record_array(record, "hosts");
    for (int node = 0; node < seating->nodes; node++)
        if (seating->seats[node].role == role)
            nsr_record_text(record, NULL, seating->hosts[node]);
    nsr_record_close(record);
}

static const char *root_of(const NsrSeating *seating, int role)
{
    for (int node = 0; node < seating->nodes; node++)
        if (seating->seats[node].role == role && seating->seats[node].order == 0)
            return seating->hosts[node];
    return NULL;
}

/* Returns why a congestor that was asked for does not run, or NULL. */
static const char *congestor_excuse(const NsrTrial *trial, int id)
{
    if (trial->settings.congestors[id])
        return NULL;
    return trial->lacks_one_sided && nsr_congestors[id].one_sided ? NO_WINDOW : "too few nodes";
}

static void note_omissions(const NsrTrial *trial)
{
    Names one_sided = {0}, crowded_out = {0}, running = {0};
    int idle = 0;

    for (int id = 0; id < NSR_CANARIES; id++)
        if (trial->asked.canaries[id] && !trial->settings.canaries[id])
            add_name(&one_sided, nsr_canary_names[id]);
    for (int id = 0; id < NSR_CONGESTORS; id++) {
        bool windowless = trial->lacks_one_sided && nsr_congestors[id].one_sided;

        if (trial->asked.congestors[id])
            add_name(trial->settings.congestors[id] ? &running
                     : windowless                   ? &one_sided
                                                    : &crowded_out,
                     nsr_congestor_names[id]);
    }
    if (*one_sided.text)
        nsr_note("not run, because " NO_WINDOW ": %s", one_sided.text);
    if (*crowded_out.text)
        nsr_note("each congestor needs %d nodes, so of those asked for only %s ran; not run: %s",
                 NSR_TEAM_NODES, running.text, crowded_out.text);
    for (int role = 0; role < NSR_CONGESTORS + (trial->settings.mode != NSR_MODE_LOAD); role++)
        idle += nsr_seating_count(&trial->seating, role).unpaired;
    if (idle > 0)
        nsr_note("%d of the %d tasks stood idle, having no peer with the same local rank", idle,
                 trial->job->group->size);
}

void nsr_summary_placement(const NsrTrial *trial)
{
    NsrRecord *record = nsr_record_begin("placement");

    nsr_record_text(record, "mode", nsr_job_text(trial->job, "mode"));
    nsr_record_integer(record, "seed", (long long)trial->settings.seed);
    nsr_record_object(record, "canaries");
    record_team(record, &trial->seating, NSR_ROLE_CANARY);
    nsr_record_close(record);
    nsr_record_object(record, "congestors");
    for (int id = 0; id < NSR_CONGESTORS; id++) {
        if (!trial->settings.congestors[id])
            continue;
        nsr_record_object(record, nsr_congestor_names[id]);
        record_team(record, &trial->seating, id);
        if (nsr_congestors[id].rooted)
            nsr_record_text(record, "root", root_of(&trial->seating, id));
        nsr_record_close(record);
    }
    nsr_record_emit(record);
    note_omissions(trial);
}

/* From seconds or bytes a second to the unit of the canary's metrics. */
static double in_unit(int id, double value)
{
    return nsr_canaries[id].rate ? value / MIB : value * 1e6;
}

static double iteration_bytes(const NsrTrial *trial, int id)
{
    return nsr_canary_bytes(trial->job, id, trial->seating.team_nodes[NSR_ROLE_CANARY]);
}

/* A rate's tail is the slow one: the rate of the iteration at this quantile of the times. */
static double tail(const NsrTrial *trial, int id, const NsrHistogram *samples, double fraction)
{
    double seconds = nsr_histogram_quantile(samples, fraction);

    return in_unit(id, nsr_canaries[id].rate ? iteration_bytes(trial, id) / seconds : seconds);
}

static void emit_histogram(const NsrTrial *trial, int id, NsrPhase phase, const NsrHistogram *samples)
{
    NsrRecord *record = nsr_record_begin("histogram");

    nsr_record_text(record, "canary", nsr_canary_names[id]);
    nsr_record_text(record, "phase", phase_names[phase]);
    if (nsr_canaries[id].rate)
        nsr_record_number(record, "bytes", iteration_bytes(trial, id));
    for (int column = 0; column < 2; column++) {
        nsr_record_array(record, column ? "counts" : "from_ns");
        for (size_t i = 0; i < NSR_HISTOGRAM_BUCKETS; i++)
            if (samples->counts[i] > 0)
                nsr_record_integer(record, NULL,
                                   (long long)(column ? samples->counts[i] : nsr_histogram_edge(i)));
        nsr_record_close(record);
    }
    nsr_record_emit(record);
}

static void emit_phase(const NsrTrial *trial, int id, NsrPhase phase, const NsrSpread *spread)
{
    const char *name = nsr_canary_names[id], *when = phase_names[phase];
    NsrBatch total;

    nsr_series_total(&trial->series[id], phase, &total);
    metric(in_unit(id, spread->min), "%s_%s_min", name, when);
    metric(in_unit(id, spread->max), "%s_%s_max", name, when);
    metric(in_unit(id, spread->worst), "%s_%s_worst", name, when);
    metric(tail(trial, id, &total.samples, 0.99), "%s_%s_p99", name, when);
    metric(tail(trial, id, &total.samples, 0.999), "%s_%s_p999", name, when);
    emit_histogram(trial, id, phase, &total.samples);
}

static void record_interval(NsrRecord *record, const char *key, NsrEstimate estimate, double scale)
{
    if (isnan(estimate.low))
        return;
    nsr_record_array(record, key);
    nsr_record_number(record, NULL, estimate.low * scale);
    nsr_record_number(record, NULL, estimate.high * scale);
    nsr_record_close(record);
}

static void record_worst_hosts(NsrRecord *record, int id, NsrPhase phase, const NsrSpread *spread)
{
    nsr_record_array(record, phase_names[phase]);
    for (int i = 0; i < spread->host_count; i++) {
        nsr_record_object(record, NULL);
        nsr_record_text(record, "host", spread->hosts[i].name);
        nsr_record_number(record, "mean", in_unit(id, spread->hosts[i].mean));
        nsr_record_close(record);
    }
    nsr_record_close(record);
}

static NsrRecord *begin_pattern(const char *type, const char *name, const char *title, size_t message,
                                const char *excuse)
{
    NsrRecord *record = nsr_record_begin(type);

    nsr_record_text(record, "name", name);
    nsr_record_text(record, "title", title);
    nsr_record_integer(record, "size", (long long)message);
    if (excuse)
        nsr_record_text(record, "not_run", excuse);
    return record;
}

static void record_measured(NsrRecord *record, const NsrTrial *trial, int id, const NsrSpread *spreads)
{
    const NsrSeries *series = &trial->series[id];

    nsr_record_integer(record, "cycles", series->cycles);
    nsr_record_flag(record, "converged", nsr_series_converged(series, trial->settings.precision));
    nsr_record_object(record, "intervals");
    record_interval(record, "isolated", nsr_series_estimate(series, NSR_ISOLATED_MEAN), in_unit(id, 1));
    if (series->paired) {
        record_interval(record, "impact", nsr_series_estimate(series, NSR_MEAN_IMPACT), 1);
        record_interval(record, "impact_p99", nsr_series_estimate(series, NSR_TAIL_IMPACT), 1);
    }
    nsr_record_close(record);
    nsr_record_object(record, "worst_hosts");
    for (int phase = 0; phase <= series->paired; phase++)
        record_worst_hosts(record, id, (NsrPhase)phase, &spreads[phase]);
    nsr_record_close(record);
    if (series->paired)
        nsr_record_number(record, "load", nsr_delivery_rate(&trial->during[id]) / MIB);
}

static void emit_canary(const NsrTrial *trial, int id, const NsrSpread *spreads)
{
    const NsrSeries *series = &trial->series[id];
    const char *name = nsr_canary_names[id];
    bool ran = trial->settings.canaries[id];
    NsrRecord *record = begin_pattern("canary", name, nsr_canaries[id].title,
                                      nsr_canary_message(trial->job, id), ran ? NULL : NO_WINDOW);

    if (ran)
        record_measured(record, trial, id, spreads);
    nsr_record_emit(record);
    for (int phase = 0; ran && phase <= series->paired; phase++)
        emit_phase(trial, id, (NsrPhase)phase, &spreads[phase]);
}

/* These come first, since a one-line summary shows a case's first metrics. */
static void emit_headlines(const NsrTrial *trial)
{
    const NsrSeries *series = trial->series;

    for (int id = 0; id < NSR_CANARIES; id++)
        if (series[id].paired)
            metric(nsr_series_estimate(&series[id], NSR_MEAN_IMPACT).value, "%s_impact",
                   nsr_canary_names[id]);
    for (int id = 0; id < NSR_CANARIES; id++)
        if (series[id].paired)
            metric(nsr_series_estimate(&series[id], NSR_TAIL_IMPACT).value, "%s_impact_p99",
                   nsr_canary_names[id]);
    for (int id = 0; id < NSR_CANARIES; id++)
        for (int phase = 0; trial->settings.canaries[id] && phase <= series[id].paired; phase++) {
            NsrBatch total;

            nsr_series_total(&series[id], (NsrPhase)phase, &total);
            metric(in_unit(id, total.sum / total.weight), "%s_%s", nsr_canary_names[id], phase_names[phase]);
        }
}

static void note_unconverged(const NsrTrial *trial)
{
    Names names = {0};

    for (int id = 0; id < NSR_CANARIES; id++)
        if (trial->settings.canaries[id] &&
            !nsr_series_converged(&trial->series[id], trial->settings.precision))
            add_name(&names, nsr_canary_names[id]);
    if (*names.text)
        nsr_note("not converged to %g%% within the budget of %g s: %s", 100 * trial->settings.precision,
                 trial->settings.budget, names.text);
}

/* Returns MiB/s for each rank that has a rate, as GPCNeT counts them. */
static double rate_per_rank(const NsrTrial *trial, int id, const NsrDelivery *delivery)
{
    NsrHeadcount count = nsr_seating_count(&trial->seating, id);
    int roots = nsr_congestors[id].rooted ? count.slices : 0;

    return delivery->bytes[id] / delivery->seconds / (count.paired - roots) / MIB;
}

static void emit_congestor(const NsrTrial *trial, int id, const NsrDelivery *total)
{
    const char *name = nsr_congestor_names[id];

    nsr_record_emit(begin_pattern("congestor", name, nsr_congestors[id].title,
                                  (size_t)nsr_job_integer(trial->job, "congestor_size"),
                                  congestor_excuse(trial, id)));
    if (!trial->settings.congestors[id])
        return;
    metric(rate_per_rank(trial, id, total), "congestor_%s", name);
    if (trial->settings.congestors_alone)
        metric(rate_per_rank(trial, id, &trial->alone[id]), "congestor_%s_alone", name);
}

static NsrEvidence weigh(const NsrTrial *trial, const NsrDelivery *total)
{
    const int *team_nodes = trial->seating.team_nodes;
    double ranks_per_node =
        (double)nsr_seating_count(&trial->seating, NSR_ROLE_CANARY).paired / team_nodes[NSR_ROLE_CANARY];
    NsrEvidence evidence = {
        .nodes = trial->seating.nodes,
        .smallest_team = trial->seating.nodes,
        .switches = (int)nsr_job_integer(trial->job, "switches"),
        .fabric_nodes = (int)nsr_job_integer(trial->job, "fabric_nodes"),
    };

    for (int id = 0; id < NSR_CONGESTORS; id++) {
        if (!trial->settings.congestors[id])
            continue;
        if (team_nodes[id] < evidence.smallest_team)
            evidence.smallest_team = team_nodes[id];
        evidence.busiest_node =
            fmax(evidence.busiest_node,
                 total->bytes[id] / total->seconds / (nsr_congestors[id].rooted ? 1 : team_nodes[id]));
    }
    for (int id = 0; id < NSR_CANARIES; id++) {
        const NsrSeries *series = &trial->series[id];

        if (!trial->settings.canaries[id])
            continue;
        evidence.worst_factor =
            fmax(evidence.worst_factor, nsr_series_estimate(series, NSR_MEAN_IMPACT).value);
        if (series->rate)
            evidence.node_rate = fmax(evidence.node_rate,
                                      nsr_series_estimate(series, NSR_ISOLATED_MEAN).value * ranks_per_node);
    }
    return evidence;
}

static void emit_load(const NsrTrial *trial)
{
    NsrDelivery total = nsr_proof_total(trial->proof);
    double held = nsr_proof_held(trial->proof, trial->settings.congestors);
    char doubt[256];

    metric(nsr_delivery_rate(&total) / MIB, "load_throughput");
    metric(100 * held, "load_held");
    for (int id = 0; id < NSR_CONGESTORS; id++)
        if (trial->asked.congestors[id])
            emit_congestor(trial, id, &total);
    if (nsr_doubt_held(held, doubt, sizeof doubt))
        nsr_note("%s", doubt);
    if (trial->settings.mode == NSR_MODE_IMPACT) {
        NsrEvidence evidence = weigh(trial, &total);

        if (nsr_doubt_light(&evidence, doubt, sizeof doubt))
            nsr_note("%s", doubt);
    }
}

void nsr_summary_results(const NsrTrial *trial)
{
    bool leads = trial->job->group->rank == 0;
    int phases = trial->settings.mode == NSR_MODE_IMPACT ? NSR_PHASES : 1;
    Names shortened = {0};

    if (leads)
        emit_headlines(trial);
    for (int id = 0; id < NSR_CANARIES; id++) {
        NsrSpread spreads[NSR_PHASES] = {0};

        for (int phase = 0; trial->settings.canaries[id] && phase < phases; phase++)
            spreads[phase] = nsr_spread_gather(trial, id, (NsrPhase)phase);
        if (leads && trial->asked.canaries[id])
            emit_canary(trial, id, spreads);
        if (trial->settings.canaries[id] && spreads[phases - 1].iterations < nsr_canaries[id].least)
            add_name(&shortened, nsr_canary_names[id]);
    }
    if (!leads)
        return;
    if (trial->settings.mode != NSR_MODE_ISOLATED)
        emit_load(trial);
    note_unconverged(trial);
    if (*shortened.text)
        nsr_note("the budget left blocks so short that these rates may read high (raise it): %s",
                 shortened.text);
}
#endif
