/* shape.h: what two measurements of a case must have in common to be compared. */
#pragma once
#include "model/run.h"

typedef struct {
    guint tasks, nodes;
    guint switches;      /* 0 if unknown */
    const char *variant; /* interned; may be NULL */
    gboolean single_node;
} NsShape;

NsShape ns_shape_of(const NsRun *run, const NsResult *result);

/* "16 tasks on 4 nodes, 2 switches, cuda". Two shapes are the same if their texts are, which are interned. */
const char *ns_shape_text(const NsShape *shape);
const char *ns_shape_text_anywhere(const NsShape *shape); /* without the switches */
