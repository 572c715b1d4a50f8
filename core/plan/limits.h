/* limits.h: which of a suite's limits apply to which case. */
#pragma once
#include "plan/plan.h"

typedef struct NsLimitBook NsLimitBook;

/* Fails if the suite's limits file is malformed. */
NsLimitBook *ns_limit_book_new(const NsSuite *suite, GError **error);
void ns_limit_book_free(NsLimitBook *book); /* accepts NULL */
G_DEFINE_AUTOPTR_CLEANUP_FUNC(NsLimitBook, ns_limit_book_free)

/* Replaces the case's limits, and notes which entries were used. */
gboolean ns_limit_book_apply(NsLimitBook *book, const NsPlanned *planned, GError **error);

/* After the last case: refuses an entry that can match no case, and adds a note for one that only these nodes
 * leave without a case. A provisional plan cannot tell about the limits file. */
gboolean ns_limit_book_check(const NsLimitBook *book, gboolean provisional, GPtrArray *notes, GError **error);

/* Gives a stored run's cases the limits of another suite, matching tests by name. */
gboolean ns_limits_replace(NsRun *run, const NsSuite *suite, GError **error);
