#include "runners/rdma/fault.h"

#include <stdarg.h>
#include <stdio.h>

int nsr_fault_set(NsrFault *fault, NsrCause cause, const char *format, ...)
{
    va_list arguments;

    fault->cause = cause;
    va_start(arguments, format);
    vsnprintf(fault->text, sizeof fault->text, format, arguments);
    va_end(arguments);
    return -1;
}

int nsr_fault_report(const NsrFault *fault)
{
    return nsr_fail(fault->cause, "%s", fault->text);
}
