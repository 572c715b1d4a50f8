/* recipe.h: an entry of a suite's `fixtures`: where a benchmark's source is and how to build it. */
#pragma once
#include "suite/node.h"

typedef struct NsRecipe NsRecipe;

/* The names "osu" and "runner" start from the shipped recipes, and for those node may be NULL. Relative paths
 * are resolved against folder. The node's document must outlive the recipe. Touches neither disk nor network.
 */
NsRecipe *ns_recipe_parse(const char *name, const NsNode *node, const char *folder, GError **error);
void ns_recipe_free(NsRecipe *recipe); /* accepts NULL */
G_DEFINE_AUTOPTR_CLEANUP_FUNC(NsRecipe, ns_recipe_free)

const char *ns_recipe_name(const NsRecipe *recipe);

/* The variants that a test gets if it names none: the entry's `variant`, or "cpu". NULL-terminated. */
const char *const *ns_recipe_variants(const NsRecipe *recipe);

/* The binaries that a `command` may name. NULL-terminated; NULL if any name may be tried, as for OSU. */
const char *const *ns_recipe_binaries(const NsRecipe *recipe);
