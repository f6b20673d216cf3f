/* driftguard status: whether the guard is on, and what else needs attention. */
#include "program/commands/status.h"

#include <string.h>

#include "program/commands/commands.h"
#include "program/commands/manage.h"
#include "program/support/message.h"

/* Has a row if the guard is off. It needs no level, and works before the extension is updated. */
#define GUARD_OFF_SQL                                                                              \
	"SELECT 'event triggers' AS subject, 'critical' AS status,"                                    \
	" 'the event trigger driftguard_guard does not fire' AS detail"                                \
	" WHERE current_setting('event_triggers', true) = 'off' OR NOT EXISTS ("                       \
	" SELECT FROM pg_event_trigger WHERE evtname = 'driftguard_guard'"                             \
	" AND evtenabled IN ('A', 'O'))"                                                               \
	" UNION ALL SELECT 'driftguard.guard',"                                                        \
	" CASE setting WHEN 'warn' THEN 'warning' ELSE 'critical' END,"                                \
	" 'driftguard.guard is ' || setting"                                                           \
	" FROM lower(current_setting('driftguard.guard', true)) setting"                               \
	" WHERE setting IN ('off', 'false', 'warn')"

#define NOT_UPDATED_SQL                                                                            \
	GUARD_OFF_SQL                                                                                  \
	" UNION ALL SELECT 'extension update', 'warning',"                                             \
	" 'run ALTER EXTENSION driftguard UPDATE, after which there is more to see here'"

#define UNDEFINED_FUNCTION "42883"

void
dg_warn_if_guard_is_off(DgDatabase *database)
{
	PGresult *result = dg_run_query(database, GUARD_OFF_SQL, DG_NO_PARAMETERS);

	if (PQntuples(result) > 0)
		dg_log("warning: the guard refuses nothing: %s", dg_field(result, 0, "detail"));
	PQclear(result);
}

static int
run_status(DgArguments arguments)
{
	int exit_code = DG_EXIT_OK;
	DgDatabase *database;
	PGresult *result;

	if (arguments.count > 0)
		dg_fatal("status takes no arguments");
	database = dg_connect();
	result = dg_try_query(database, "SELECT * FROM @extschema@.drift_status()", DG_NO_PARAMETERS);
	if (result == NULL && strcmp(database->sqlstate, UNDEFINED_FUNCTION) != 0)
		dg_fatal("%s", database->error);
	if (result == NULL)
		result = dg_run_query(database, NOT_UPDATED_SQL, DG_NO_PARAMETERS);

	dg_print_table(result);
	for (int row = 0; row < PQntuples(result); row++)
		if (strcmp(dg_field(result, row, "status"), "critical") == 0)
			exit_code = DG_EXIT_DRIFT;
	PQclear(result);
	dg_disconnect(database);
	return exit_code;
}

static const DgOption options[] = {{0}};

const DgCommand dg_status_command = {
	.name = "status",
	.summary = "say whether the guard is on, and what needs attention",
	.usage = "status [OPTION]...",
	.description = "Prints drift_status(). It takes a viewer or a member of pg_monitor.\n"
				   "\n"
				   "Exits with 1 if anything is critical, 2 on an error, and otherwise 0.",
	.options = options,
	.examples = "driftguard status -d shop",
	.run = run_status,
};
