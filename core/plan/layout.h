/* layout.h: how many tasks on how many nodes each case of a test has. */
#pragma once
#include "plan/plan.h"

typedef struct {
    guint tasks, nodes;
    gboolean alone_by_choice; /* if it has one node, the suite or the user asked for that */
} NsLayout;

/* Returns the distinct NsLayout values; never none. */
GArray *ns_layouts_for(const NsTest *test, const NsBenchmark *benchmark, gboolean on_device,
                       const NsPlanOptions *options, GError **error);

/* Returns why the layout cannot run here, or NULL. The caller frees it. */
char *ns_layout_obstacle(const NsLayout *layout, const NsTest *test, gboolean on_device,
                         const NsPlanOptions *options);
