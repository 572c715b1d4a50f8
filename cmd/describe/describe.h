/* describe.h: the files that follow from netsuite's own tables, and so cannot disagree with the program. */
#pragma once
#include "../netsuite/command.h"

#include <stdio.h>

/* Returns the options (const GOptionEntry) that --help lists, --help itself last. */
GPtrArray *ns_command_options(const NsCommand *command);

/* Each suits ns_file_replace(). Only a man page takes data: its command, or NULL for the overview. */
void ns_write_man_page(FILE *out, const void *command);
void ns_write_bash_completion(FILE *out, const void *unused);
void ns_write_zsh_completion(FILE *out, const void *unused);
void ns_write_suite_schema(FILE *out, const void *unused);
void ns_write_site_schema(FILE *out, const void *unused);
