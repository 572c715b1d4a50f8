#include "command.h"

extern const NsCommand ns_command_report;

const NsCommand *const ns_commands[] = {
    &ns_command_report,
    NULL,
};
