/* --help, made from the table of commands. */
#pragma once

#include "cli/command.h"
#include "report/output.h"

void ks_help_overview(KsOutput *out);
void ks_help_command(KsOutput *out, const KsCommand *command);
