/* driftguard export: contracts as a file for version control or for another tool. */
#include <string.h>

#include "program/commands/commands.h"
#include "program/support/database.h"
#include "program/support/file.h"
#include "program/support/json.h"

static const char *const formats[] = {"json", "dbt", "odcs", NULL};

static const char *format = "json";
static const char *output = "-";

static const DgOption options[] = {
	{"format", 0, "FORMAT", "json (the default), dbt or odcs", .value = &format},
	{"output", 'o', "FILE", "write there, not to standard output", .value = &output},
	{0},
};

static int
run_export(DgArguments arguments)
{
	DgDatabase *database;
	DgBytes text = {0};
	PGresult *result;

	if (arguments.count > 1)
		dg_fatal("export takes one contract, or none for all of them");
	(void) dg_option_choice("--format", format, formats);

	database = dg_connect();
	dg_use_own_search_path(database);
	result = dg_run_query(database, "SELECT @extschema@.drift_export($1::text, $2::text)",
						  DG_PARAMETERS(DG_AS_TEXT(arguments.count > 0 ? arguments.items[0] : NULL),
										DG_AS_TEXT(format)));
	if (strcmp(format, "json") == 0)
		dg_json_append(&text, PQgetvalue(result, 0, 0), "");
	else
		dg_bytes_puts(&text, PQgetvalue(result, 0, 0));
	if (text.length > 0 && text.data[text.length - 1] != '\n')
		dg_bytes_puts(&text, "\n");
	dg_write_file(output, text.data, text.length);

	dg_bytes_free(&text);
	PQclear(result);
	dg_disconnect(database);
	return DG_EXIT_OK;
}

const DgCommand dg_export_command = {
	.name = "export",
	.summary = "write contracts as JSON, for dbt or as ODCS",
	.usage = "export [CONTRACT] [OPTION]...",
	.description = "Writes one contract, or all of them. The JSON form loses nothing but history,\n"
				   "and \"driftguard import\" reads it back.",
	.options = options,
	.examples = "driftguard export -d shop -o contracts.json\n"
				"driftguard export -d shop orders --format odcs",
	.run = run_export,
};
