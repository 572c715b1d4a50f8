/* vars.h: `$name` and `${name}`. Any other `$` is left alone. */
#pragma once
#include "suite/document.h"

/* Returns the text that a name stands for, or NULL to leave the reference as it is. */
typedef const char *(*NsVarFunc)(const char *name, void *data);

/* The caller frees the result. Expansion stops growing it soon after NS_MAX_EXPANDED bytes. */
#define NS_MAX_EXPANDED (1 << 20)
char *ns_vars_expand(const char *text, NsVarFunc lookup, void *data);

/* Returns the suite's tree with its vars expanded, and owned by the document. A value comes from `sets`
 * ("name=value"), the site's vars or the suite's, in that order, and may use the vars above it.
 * A value that is nothing but one reference may stand for a list or a map. keep_alive gets the
 * documents that hold the values of `sets`. */
const NsNode *ns_vars_apply(NsDocument *document, const NsNode *site_vars, const char *const *sets,
                            GPtrArray *keep_alive, GError **error);
