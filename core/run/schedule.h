/* schedule.h: the one loop that gives cases their hosts, launches them and waits for them. */
#pragma once
#include "run/session.h"

/* Works through the plan's unfinished cases, until the session is stopped. */
void ns_schedule_run(NsSession *session);
