/* suite.h: a checked suite. docs/suites.md describes the file. */
#pragma once
#include "suite/site_file.h"
#include "suite/test.h"

typedef struct {
    const char *name;
    const char *description; /* may be NULL */
    char *path;              /* absolute; NULL if it is no file */
    char *folder;            /* absolute: what its paths are relative to, and where its commands run */
    gboolean whole_set;      /* it judges a set of nodes, which the user must name */
    const NsNode *defaults;  /* may be NULL */
    GPtrArray *recipes;      /* NsRecipe: those that it declares, and the shipped ones that its tests use */
    GPtrArray *tests;        /* NsTest */

    NsDocument *document;
    NsDocument *limits;         /* a file of limits by case id; may be NULL */
    GPtrArray *other_documents; /* those that hold the values of --set */
} NsSuite;

extern const char *const ns_suite_keys[];

typedef struct {
    const NsSiteFile *site;  /* for its vars; may be NULL */
    const char *const *sets; /* "name=value"; may be NULL */
    const char *limits;      /* a limits file that takes the place of the suite's own; may be NULL */
    const char *folder;      /* in place of the file's own; may be NULL */
    const char *name;        /* for a suite that states none, in place of the file's; may be NULL */
} NsSuiteOptions;

/* source is a path, or a shipped suite's name. */
NsSuite *ns_suite_load(const char *source, const NsSuiteOptions *options, GError **error);

/* Takes over the document, even after an error. Without a folder in the options, it is the current one. */
NsSuite *ns_suite_parse(NsDocument *document, const NsSuiteOptions *options, GError **error);

void ns_suite_free(NsSuite *suite); /* accepts NULL */
G_DEFINE_AUTOPTR_CLEANUP_FUNC(NsSuite, ns_suite_free)

/* The caller frees the names with g_strfreev(). */
char **ns_shipped_suites(void);
