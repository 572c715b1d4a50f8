/* node_facts.h: the kernel, driver and firmware versions that the nodes have. */
#pragma once
#include "util/json.h"

/* A command that prints them for the node it runs on. It needs only a POSIX shell there, starts no other
 * program, and reads below $NETSUITE_FSROOT if that is set. */
extern const char *const ns_node_facts_argv[];

/* Sets "kernel", "gpu driver", "hca driver" and "hca firmware" in facts, as far as the output of that command
 * on any number of nodes has them. Where nodes or devices differ, a fact lists each version once, in order.
 */
void ns_node_facts_parse(const char *output, json_t *facts);
