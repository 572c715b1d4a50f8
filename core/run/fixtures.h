/* fixtures.h: the builds that a plan needs. */
#pragma once
#include "run/session.h"

/* Builds what the unfinished cases need and the cache lacks, and adds the builds to the run's facts.
 * A failure is kept for the cases that it concerns. Call it at most once, before the others. */
void ns_fixtures_build(NsSession *session);

/* Returns NULL for a case that needs none. */
const NsFixture *ns_fixtures_of(NsSession *session, const NsPlanned *planned);

/* Returns why the case's fixture could not be built, or NULL. */
const GError *ns_fixtures_failure(NsSession *session, const NsPlanned *planned);

/* Returns the absolute path of the case's program, or its bare name if PATH is to find it.
 * The caller frees it. */
char *ns_fixtures_program(NsSession *session, const NsPlanned *planned);
