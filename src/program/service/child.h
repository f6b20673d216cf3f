/* Another process that talks to a member's server, in an environment of our making. */
#ifndef DG_PROGRAM_SERVICE_CHILD_H
#define DG_PROGRAM_SERVICE_CHILD_H

#include "program/support/json.h"

#define DG_EXIT_NOT_RUN 127

typedef struct DgChild
{
	const char **words; /* these two end with NULL */
	char **environment;
	const char *input;
	int output; /* with -1, that joins the log */
	double seconds;

	/* Asked every second, if it is set. False ends the run. */
	bool (*goes_on)(void *argument);
	void *argument;

	/* What came of it. Free the log even after an error. */
	int status; /* as waitpid() gives it */
	DgBytes log;
} DgChild;

/* Runs it with no shell. Returns an error only if it could not start or had to be ended. */
extern char *dg_run_child(DgChild *child, const char *name);

/* A server's words as one short, printable line without the credentials, which it may echo. */
extern char *dg_redact(const json_object *credentials, const char *text);

#endif
