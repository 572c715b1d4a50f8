/* with.h: a builtin's options. */
#pragma once
#include "runners/spec.h"
#include "suite/node.h"

/* Checks `with` (which may be NULL) against the builtin's table, and returns the runner's "key=value"
 * arguments in their plain forms. The caller frees them with g_strfreev(). */
char **ns_with_parse(const NsNode *node, const NsrBuiltin *builtin, GError **error);

/* Returns the plain value of an option among such arguments, or else its default, or NULL. */
const char *ns_with_get(const char *const *arguments, const NsrBuiltin *builtin, const char *name);
