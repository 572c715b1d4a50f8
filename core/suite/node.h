/* node.h: a YAML file as a tree in which every value knows its place, and typed readers for its values. */
#pragma once
#include "util/error.h"

typedef struct NsDocument NsDocument;

typedef enum { NS_NODE_SCALAR, NS_NODE_LIST, NS_NODE_MAP } NsNodeKind;

/* Aliases and merge keys are already resolved. The document owns its nodes and their text. */
typedef struct NsNode {
    NsNodeKind kind;
    const NsDocument *document;
    guint line, column;           /* from 1 */
    const char *text;             /* a scalar's; "" where the value was left out */
    guint count;                  /* of a list's items or a map's pairs */
    const struct NsNode **keys;   /* a map's; each is a scalar */
    const struct NsNode **values; /* a map's values or a list's items */
} NsNode;

/* Sets an NS_ERROR_INPUT error: "file:line:column: message", then the line and a caret. Returns FALSE. */
gboolean ns_node_fail(const NsNode *node, GError **error, const char *format, ...) G_GNUC_PRINTF(3, 4);

#ifdef __clang_analyzer__
#define ns_node_fail(...) ns_false((ns_node_fail)(__VA_ARGS__))
#endif

/* Puts the node's place into an error that is already set. Returns FALSE. */
gboolean ns_node_blame(const NsNode *node, GError **error);

/* Fails unless node is a map whose keys are all among known (NULL-terminated) and distinct as keywords.
 * A NULL known allows any key. `what` names the map in the message: "a test". */
gboolean ns_node_check_map(const NsNode *node, const char *what, const char *const *known, GError **error);

/* Returns the value of a key, compared as a keyword (util/text.h); NULL if it is absent or map is NULL. */
const NsNode *ns_node_get(const NsNode *map, const char *key);

/* Tells whether node is that of `key:` with nothing after it, which also stands for an empty list or map. */
gboolean ns_node_is_blank(const NsNode *node);

/* Where a list is expected, one value will do: any other node is its own only item. NULL has none. */
guint ns_node_items(const NsNode *node);
const NsNode *ns_node_item(const NsNode *node, guint index);

/* Each reader succeeds and leaves *value alone if node is NULL, so a default can be set beforehand. */
gboolean ns_node_text(const NsNode *node, const char **value, GError **error); /* not empty */
gboolean ns_node_flag(const NsNode *node, gboolean *value, GError **error);
gboolean ns_node_count(const NsNode *node, guint min, guint max, guint *value, GError **error);
gboolean ns_node_size(const NsNode *node, gint64 *value, GError **error);
gboolean ns_node_duration(const NsNode *node, double *value, GError **error); /* above 0 */
gboolean ns_node_quantity(const NsNode *node, const char *unit, double *value, GError **error);
gboolean ns_node_fraction(const NsNode *node, double *value, GError **error); /* 15% or 0.15 */
gboolean ns_node_choice(const NsNode *node, const char *what, const char *const *choices, int *value,
                        GError **error);

/* The caller frees these with g_strfreev(). The second reads a map of variables as "NAME=value". */
gboolean ns_node_words(const NsNode *node, char ***value, GError **error);
gboolean ns_node_environment(const NsNode *node, char ***value, GError **error);
