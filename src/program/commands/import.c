/* driftguard import: contracts from our own export and from other tools' files. */
#include <stdlib.h>
#include <string.h>

#include "program/commands/commands.h"
#include "program/support/database.h"
#include "program/support/file.h"
#include "program/support/json.h"
#include "program/support/terminal.h"

#define MODEL_SUFFIX ".sql"

#define IMPORT_SQL "SELECT @extschema@.drift_import($1::text, $2::text)"
#define IMPORT_MODEL_SQL "SELECT @extschema@.drift_import_model($3::text, $1::text, $2::text)"

/* Not by to_regclass(), which needs a right on the schema. */
#define CONTRACTS_SQL                                                                              \
	"SELECT name, version, mode, relation, relation IN ("                                          \
	"SELECT relnamespace::regnamespace || '.' || quote_ident(relname) FROM pg_class) AS is_built"  \
	" FROM driftguard.contracts"                                                                   \
	" WHERE name IN (SELECT json_array_elements_text($1::json)) ORDER BY name"

static const char *schema;

static const DgOption options[] = {
	{"schema", 'n', "NAME", "the schema of the contracts' relations (public)", .value = &schema},
	{0},
};

/* The model that a file defines, as dbt names it, or NULL if the file is no model. */
static char *
model_name(const char *path)
{
	const char *slash = strrchr(path, '/');
	const char *name = slash != NULL ? slash + 1 : path;
	const char *suffix = strrchr(name, '.');

	if (suffix == NULL || strcasecmp(suffix, MODEL_SUFFIX) != 0)
		return NULL;
	return dg_sprintf("%.*s", (int) (suffix - name), name);
}

static void
import_file(DgDatabase *database, const char *path, json_object *names)
{
	DgBytes text = dg_read_text_file(path);
	char *model = model_name(path);
	PGresult *result;

	dg_progress("Importing %s", path);
	database->notice_subject = path;
	if (model == NULL)
		result = dg_try_query(database, IMPORT_SQL,
							  DG_PARAMETERS(DG_AS_TEXT(text.data), DG_AS_TEXT(schema)));
	else
		result = dg_try_query(
			database, IMPORT_MODEL_SQL,
			DG_PARAMETERS(DG_AS_TEXT(text.data), DG_AS_TEXT(schema), DG_AS_TEXT(model)));
	if (result == NULL)
		dg_fatal("%s: %s", path, database->error);
	database->notice_subject = NULL;
	for (int i = 0; i < PQntuples(result); i++)
		json_object_array_add(names, json_object_new_string(PQgetvalue(result, i, 0)));
	PQclear(result);
	free(model);
	dg_bytes_free(&text);
}

static void
list_contracts(const PGresult *contracts)
{
	for (int i = 0; i < PQntuples(contracts); i++)
	{
		const char *relation = dg_field(contracts, i, "relation");

		dg_print(DG_BOLD, "%s", dg_field(contracts, i, "name"));
		dg_print(DG_PLAIN, ": version %s", dg_field(contracts, i, "version"));
		if (relation != NULL)
			dg_print(DG_PLAIN, ", on %s, mode %s", relation, dg_field(contracts, i, "mode"));

		/* A contract in the wrong schema guards nothing, and would look as if it did. */
		if (relation != NULL && strcmp(dg_field(contracts, i, "is_built"), "f") == 0)
			dg_print(DG_YELLOW, " (no such relation yet)");
		putchar('\n');
	}
}

static int
run_import(DgArguments paths)
{
	json_object *names;
	DgDatabase *database;
	PGresult *contracts;

	if (paths.count == 0)
		dg_fatal("import takes at least one file");

	database = dg_connect();
	names = dg_allocated(json_object_new_array());
	dg_use_own_search_path(database);
	dg_execute(database, "BEGIN", DG_NO_PARAMETERS);
	for (int i = 0; i < paths.count; i++)
		import_file(database, paths.items[i], names);
	if (json_object_array_length(names) == 0)
		dg_fatal("nothing to import");
	dg_pin_search_path(database);
	contracts = dg_run_query(database, CONTRACTS_SQL,
							 DG_PARAMETERS(DG_AS_TEXT(json_object_to_json_string(names))));
	dg_execute(database, "COMMIT", DG_NO_PARAMETERS);

	list_contracts(contracts);
	PQclear(contracts);
	json_object_put(names);
	dg_disconnect(database);
	return DG_EXIT_OK;
}

const DgCommand dg_import_command = {
	.name = "import",
	.summary = "read contracts from dbt, KelpMesh, ODCS or an export",
	.usage = "import FILE... [OPTION]...",
	.description =
		"A file whose name ends in .sql is a model, named after the file. Any other is\n"
		"known by its content. All the files are imported or none is, and a contract gets\n"
		"a new version only if it changed.",
	.options = options,
	.examples = "driftguard import -d warehouse --schema analytics models/schema.yml\n"
				"driftguard import -d warehouse models/orders.sql\n"
				"driftguard export -d staging | driftguard import -d production -",
	.run = run_import,
};
