/* fault.h: why a call of the verbs layer failed. The layer prints nothing, so that one bad pair or device
 * need not end a job. The exception is a failure to allocate or copy a buffer, which buffer.h reports. */
#pragma once
#include "runners/record.h"

typedef struct {
    NsrCause cause;
    char text[512];
} NsrFault;

/* Both return -1. The second emits the fault as an error record. */
int nsr_fault_set(NsrFault *fault, NsrCause cause, const char *format, ...) NSR_PRINTF(3, 4);
int nsr_fault_report(const NsrFault *fault);
