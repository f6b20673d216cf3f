/* The driftguard program's entry, and its table of commands. */
#include <errno.h>
#include <stdio.h>
#include <string.h>

#include "program/commands/commands.h"
#include "program/support/terminal.h"

/* In the order of the help. */
static const DgCommand *const commands[] = {
	&dg_check_command,	 &dg_compare_command,
	&dg_capture_command, &dg_define_command,
	&dg_import_command,	 &dg_export_command,
	&dg_report_command,	 &dg_status_command,
	&dg_serve_command,	 &dg_connection_command,
	&dg_channel_command, &dg_key_command,
	&dg_uses_command,	 NULL,
};

int
main(int argc, char **argv)
{
	const DgCommand *command;
	DgArguments arguments;
	int status;

	/* Whole lines, so that the messages of several processes do not mingle in one log. */
	setvbuf(stderr, NULL, _IOLBF, 0);

	command = dg_read_command_line(argc, argv, commands, &arguments);
	status = command != NULL ? command->run(arguments) : DG_EXIT_OK;
	dg_progress_end();
	if (fflush(stdout) != 0 || ferror(stdout))
		dg_fatal("cannot write the output: %s", strerror(errno));
	return status;
}
