/* What the commands connection, channel and key have in common. Every failure is fatal. */
#ifndef DG_PROGRAM_MANAGE_H
#define DG_PROGRAM_MANAGE_H

#include "program/support/command.h"
#include "program/support/database.h"
#include "program/support/json.h"

typedef struct DgAction
{
	const char *name;
	const char *operands; /* as the usage shows them */
	int fewest;
	int most;
	int (*run)(DgArguments operands);
} DgAction;

/* Runs the action that the first argument names. The list ends with {0}. */
extern int dg_run_action(const char *command, const DgAction *actions, DgArguments arguments);

/*
 * Credentials, from a file of name=value lines or a JSON object. With no file, they are read from
 * standard input, and at a terminal each of the names is asked for.
 */
extern json_object *dg_read_credentials(const char *path, const char *const *names);

extern void dg_print_table(const PGresult *table);

/* Prints a query on one of the views as a table. A role that may not read it gets an error. */
extern int dg_print_view(const char *sql);

/* Calls a function whose argument is a name, and says what was done. */
extern int dg_drop_named(const char *what, const char *sql, const char *name);

#endif
