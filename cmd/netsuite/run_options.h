/* run_options.h: the options of the commands that plan or start a run, and the steps that they share. */
#pragma once
#include "run/run.h"

extern const GOptionEntry ns_vars_options[];      /* --set */
extern const GOptionEntry ns_limits_options[];    /* --limits */
extern const GOptionEntry ns_nodes_options[];     /* --launcher, --nodes, --hosts, --slots */
extern const GOptionEntry ns_coverage_options[];  /* --single-node, --allow-missing */
extern const GOptionEntry ns_scheduler_options[]; /* --partition and the like */

/* The tables of `run` and `plan`. */
extern const GOptionEntry *const ns_all_run_options[];

/* Returns what those options ask for, with --results and --cache. It lives until netsuite exits. */
NsRequest ns_option_request(const NsSiteFile *site);

NsSuiteOptions ns_option_suite(const NsSiteFile *site);

/* Runs the suite with progress on stderr, writes the reports and returns the exit status. */
int ns_run_and_report(const NsSuite *suite, const NsSiteFile *site, GError **error);

/* Writes the reports on a judged run and returns its exit status. */
int ns_conclude(NsRun *run, GError **error);
