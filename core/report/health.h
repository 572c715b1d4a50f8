/* health.h: the verdict of a node check in the form that a drain reason can take. */
#pragma once
#include "model/run.h"

#include <stdio.h>

/* Writes one line for each fault, or one that starts with "pass" if there is none. */
void ns_health_write(FILE *out, const NsResult *result);

/* Writes the notes of the last attempt and of the run, a line each. */
void ns_health_write_notes(FILE *out, const NsRun *run, const NsResult *result);
