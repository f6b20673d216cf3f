/* driftguard uses: brings what standbys have observed to the primary. */
#include <limits.h>

#include "program/commands/commands.h"
#include "program/commands/manage.h"
#include "program/support/terminal.h"

static void
merge(DgDatabase *primary, const char *address)
{
	DgDatabase *standby = dg_connect_to(address, true);
	PGresult *uses =
		dg_run_query(standby, "SELECT driftguard.service_standby_uses()", DG_NO_PARAMETERS);
	PGresult *merged = dg_run_query(primary, "SELECT * FROM driftguard.service_merge_uses($1)",
									DG_PARAMETERS(DG_AS_TEXT(PQgetvalue(uses, 0, 0))));

	dg_print(DG_PLAIN, "Merged %s uses of standby \"%s\"\n", dg_field(merged, 0, "uses"),
			 dg_field(merged, 0, "name"));
	PQclear(uses);
	PQclear(merged);
	dg_disconnect(standby);
}

static int
run_merge(DgArguments standbys)
{
	DgDatabase *primary = dg_connect();

	for (int i = 0; i < standbys.count; i++)
		merge(primary, standbys.items[i]);
	dg_disconnect(primary);
	return DG_EXIT_OK;
}

static const DgAction actions[] = {
	{"merge", "STANDBY...", 1, INT_MAX, run_merge},
	{0},
};

static int
run_uses(DgArguments arguments)
{
	return dg_run_action("uses", actions, arguments);
}

const DgCommand dg_uses_command = {
	.name = "uses",
	.summary = "merge the uses that standbys observed into the primary",
	.usage = "uses merge STANDBY... [OPTION]...",
	.description =
		"Reads which columns were used on each standby, and adds that to what the primary knows.\n"
		"The options name the primary, and each STANDBY is a connection string for the same\n"
		"database. It needs the service role on both, and is safe to repeat.",
	.examples = "driftguard uses merge -d shop 'host=replica1 dbname=shop'",
	.run = run_uses,
};
