/* details.h: a scan among the details of an attempt, so that a stored run can be judged again. */
#pragma once
#include "model/result.h"
#include "scan/scan.h"

/* Appends one "scan" record, and a "pair" record for each meeting. */
void ns_scan_to_details(const NsScan *scan, json_t *details);

/* Returns NULL if the attempt holds no scan. Records that make no sense are left out, which can clear no
 * part. The scan borrows the result's limits. */
NsScan *ns_scan_from_details(const NsResult *result, const NsAttempt *attempt);

/* Takes the figures, the fault and the devices from a "pair" record, stored or the runner's. Returns FALSE if
 * it has neither a fault nor positive figures. */
gboolean ns_meeting_read(NsMeeting *meeting, const json_t *record);
