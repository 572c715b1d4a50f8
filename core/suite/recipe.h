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

/* NULL-terminated. */
extern const char *const ns_variant_names[]; /* "cpu" comes first */
extern const char *const ns_shipped_recipes[];

/* What a recipe says for one variant. Exactly one of prefix, archive and sources is set. */
typedef struct {
    const char *name, *variant;
    char *prefix;         /* absolute: already built */
    char *archive;        /* a URL, which may hold credentials, or an absolute path */
    char *sha256;         /* in lower case; only a path may go without */
    char **sources;       /* files and folders, as written */
    char *source_base;    /* what sources are relative to; NULL if they are resources (util/resource.h) */
    const char *version;  /* as stated, or NULL */
    GRegex *version_text; /* finds the version in a binary, as group 1; or NULL */
    char **configure;     /* shell commands for a new tree; may be NULL */
    char **build;         /* shell commands that make $BINARIES; may be NULL */
    char **env;           /* "NAME=value" */
    char **binaries;      /* file names, which may hold wildcards */
    char **markers;       /* a binary of this variant contains one of them; NULL for the toolkit's own */
    gboolean mpi;         /* it is built with MPI's compiler wrappers */
    double timeout;       /* seconds for each command */
} NsMethod;

/* variant is one of ns_variant_names. A recipe with `one_build` gives its cpu method for all. */
const NsMethod *ns_recipe_method(const NsRecipe *recipe, const char *variant);

/* The keys of a recipe; those from NS_RECIPE_ONLY_KEYS on may also stand under `variants`. */
extern const char *const ns_recipe_keys[];
enum { NS_RECIPE_ONLY_KEYS = 5 };
