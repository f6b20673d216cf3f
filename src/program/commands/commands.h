/* The program's commands. Each is defined in a file of its name, and listed in main.c. */
#ifndef DG_PROGRAM_COMMANDS_H
#define DG_PROGRAM_COMMANDS_H

#include "program/support/command.h"

extern const DgCommand dg_check_command;
extern const DgCommand dg_status_command;
extern const DgCommand dg_compare_command;
extern const DgCommand dg_capture_command;
extern const DgCommand dg_define_command;
extern const DgCommand dg_import_command;
extern const DgCommand dg_export_command;
extern const DgCommand dg_report_command;
extern const DgCommand dg_serve_command;
extern const DgCommand dg_connection_command;
extern const DgCommand dg_channel_command;
extern const DgCommand dg_key_command;
extern const DgCommand dg_uses_command;

#endif
