/* health.h: the faults of a node, from what the builtin node-check measured. Each has Azure's code for it. */
#pragma once
#include "judge/assess.h"

#define NS_NHC_HCA_MISSING "NHC2002"
#define NS_NHC_SLOW "NHC2003"
#define NS_NHC_PORT_DOWN "NHC2004"
#define NS_NHC_LINK_ERRORS "NHC2005"
#define NS_NHC_GPU_MISSING "NHC2009"
#define NS_NHC_WRONG_DATA "NHC2010"
#define NS_NHC_CANNOT_RUN "NHCNA"

typedef struct {
    const char *code;
    NsCause cause;
    const char *device; /* interned; NULL if it concerns the whole node */
    char *line;         /* "mlx5_3: the port is down (...). FaultCode: NHC2004" */
} NsHealthFault;

/* Returns the NsHealthFault values of a judged result, those that were measured first. One that has not
 * passed has at least one. */
GArray *ns_health_faults(const NsResult *result);

/* Returns text as one line that ends with the code. The caller frees it. */
char *ns_health_line(const char *code, const char *text);

extern const NsAssessor ns_node_check_assessor;
