/* driftguard capture: a file of contracts from a database that need not have the extension. */
#include "program/commands/commands.h"
#include "program/commands/other_databases.h"
#include "program/support/assets.h"
#include "program/support/file.h"

static const char *source;
static const char *output = "-";
static DgSelection selection;

static const DgOption options[] = {
	{"from", 0, "DATABASE", "the database to read: a name, connection string or URI",
	 .value = &source},
	DG_SELECTION_OPTIONS(selection),
	{"output", 'o', "FILE", "write there, not to standard output", .value = &output},
	{0},
};

static void
write_export(const json_object *rows)
{
	DgBytes text = {0};

	dg_bytes_puts(&text, "{\"driftguard_export\": 1, \"contracts\": [");
	for (size_t i = 0; i < json_object_array_length(rows); i++)
	{
		dg_bytes_puts(&text, i == 0 ? "\n" : ",\n");
		dg_json_append(&text, dg_json_text(json_object_array_get_idx(rows, i), "contract"), "");
	}
	dg_bytes_puts(&text, "\n]}\n");
	dg_write_file(output, text.data, text.length);
	dg_bytes_free(&text);
}

static int
run_capture(DgArguments arguments)
{
	DgDescribed described;
	json_object *rows;
	const char *missing;

	if (source == NULL || arguments.count > 0)
		dg_fatal("capture takes --from DATABASE, and no other argument");
	described = dg_describe_all((DgArguments){(char **) &source, 1}, selection);
	dg_progress("Capturing");
	rows = dg_json_rows(dg_run_query(described.comparer, dg_capture_sql,
									 DG_PARAMETERS(DG_AS_TEXT(described.descriptions[0]))));
	dg_release_described(&described);

	if ((missing = dg_missing_schema(rows, selection.schemas)) != NULL)
		dg_fatal("the database has no relation to capture in schema \"%s\"", missing);
	if (json_object_array_length(rows) == 0)
		dg_fatal("the database has no relation to capture");
	write_export(rows);
	json_object_put(rows);
	return DG_EXIT_OK;
}

const DgCommand dg_capture_command = {
	.name = "capture",
	.summary = "write a database's relations as a file of contracts",
	.usage = "capture --from DATABASE [OPTION]...",
	.description = "The database is only read, and needs neither the extension nor a privilege.\n"
				   "The file is an export, for \"driftguard check --contracts\" and for import.",
	.options = options,
	.examples = "driftguard capture --from service=rds -o contracts.json\n"
				"driftguard capture --from service=rds -n sales --include indexes,grants",
	.run = run_capture,
};
