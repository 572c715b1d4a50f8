/* subject.h: the part of a test that says what is measured: `osu`, `command` or `builtin`. For test.c. */
#pragma once
#include "suite/test.h"

/* Returns the key's value in the test, or else in the defaults, or NULL. */
const NsNode *ns_test_get(const NsTest *test, const char *key);

/* Sets kind, benchmarks, recipe, words and variants, and a name to fall back on. */
gboolean ns_test_read_subject(NsTest *test, NsRecipeFunc find_recipe, void *data, GError **error);
