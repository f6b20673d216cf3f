/* One run of rclone, and why it failed. */
#ifndef DG_PROGRAM_SERVICE_RCLONE_RUN_H
#define DG_PROGRAM_SERVICE_RCLONE_RUN_H

#include "program/service/kinds.h"
#include "program/support/command.h"

#define DG_RCLONE_LINE_BYTES 8192

/* No such port can exist, so a request that is sent to a proxy there goes nowhere. */
#define DG_NO_SUCH_PORT "99999"

typedef struct DgRclone
{
	/* Asked every second, if it is set. False ends the run. */
	bool (*goes_on)(void *argument);
	void *argument;

	DgRemote remote;
	char *downloads; /* the folder that files are fetched into */

	/* Private. */
	json_object *sealed;
	DgArguments environment;
	char *home;
} DgRclone;

/* Returns an error that holds no credential, or NULL. With -1 for output, that joins the log. */
extern char *dg_rclone_run(const DgRclone *rclone, const char **words, const char *input,
						   int output);

/* The same, and it keeps the first line of the output. */
extern char *dg_rclone_run_for_line(const DgRclone *rclone, const char **words, const char *input,
									char line[DG_RCLONE_LINE_BYTES]);

/* Does the error of a fetch, which may be NULL, say that the object is in cold storage? */
extern bool dg_rclone_says_archived(const char *error);

#endif
