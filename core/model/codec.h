/* codec.h: the model's values as JSON, as the run folder keeps them.
 *
 * Stored runs must open in every later release: members may be added, but none renamed or given a new
 * meaning. Encoders return a new reference, and leave out what is unset. Decoders return FALSE or NULL for a
 * value that no encoder wrote.
 */
#pragma once
#include "model/result.h"

json_t *ns_metric_encode(const NsMetric *metric);
gboolean ns_metric_decode(const json_t *json, NsMetric *metric);

json_t *ns_limit_encode(const NsLimit *limit);

/* These take a GArray of NsMetric, NsLimit or NsBaseline, which may be NULL. */
json_t *ns_metrics_encode(const GArray *values);
json_t *ns_limits_encode(const GArray *values);
json_t *ns_baselines_encode(const GArray *values);
GArray *ns_baselines_decode(const json_t *json);

json_t *ns_case_encode(const NsCase *spec);
NsResult *ns_case_decode(const json_t *json); /* a result with no attempt yet */

json_t *ns_attempt_encode(const NsAttempt *attempt);
NsAttempt *ns_attempt_decode(const json_t *json);
