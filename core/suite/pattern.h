/* pattern.h: a test's `metrics` and `require`, compiled with PCRE2. */
#pragma once
#include "model/metric.h"
#include "suite/node.h"

#include <pcre2.h>

typedef enum { NS_PICK_ONLY, NS_PICK_FIRST, NS_PICK_LAST, NS_PICK_MIN, NS_PICK_MAX, NS_PICK_MEAN } NsPick;

typedef struct {
    const char *regex;
    pcre2_code *code; /* with a callout before each item, by which a match is held to its time limit */
    /* The rest is for a metric. */
    NsMetric metric;
    int value_group;
    int size_group; /* below 0 if there is none */
    NsPick pick;
} NsPattern;

extern const char *const ns_pattern_keys[];
extern const char *const ns_pick_names[];

/* Both return an array of NsPattern, which is empty if node is NULL. */
GArray *ns_metric_patterns_parse(const NsNode *node, GError **error);
GArray *ns_required_patterns_parse(const NsNode *node, GError **error);
