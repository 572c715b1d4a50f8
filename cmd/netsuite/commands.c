#include "command.h"

extern const NsCommand ns_command_run;
extern const NsCommand ns_command_plan;
extern const NsCommand ns_command_resume;
extern const NsCommand ns_command_scan;
extern const NsCommand ns_command_check;
extern const NsCommand ns_command_doctor;
extern const NsCommand ns_command_list;
extern const NsCommand ns_command_report;
extern const NsCommand ns_command_history;
extern const NsCommand ns_command_compare;
extern const NsCommand ns_command_baseline;
extern const NsCommand ns_command_fixture;

const NsCommand *const ns_commands[] = {
    &ns_command_run,
    &ns_command_plan,
    &ns_command_resume,
    &ns_command_report,
    &ns_command_scan,
    &ns_command_check,
    &ns_command_history,
    &ns_command_compare,
    &ns_command_baseline,
    &ns_command_doctor,
    &ns_command_fixture,
    &ns_command_list,
    NULL,
};
