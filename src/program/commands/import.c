/* driftguard import: contracts from our own export and from other tools' files. */
#include <stdlib.h>
#include <string.h>

#include "program/commands/commands.h"
#include "program/commands/import_plan.h"
#include "program/support/database.h"
#include "program/support/file.h"
#include "program/support/json.h"
#include "program/support/terminal.h"

#define MODEL_SUFFIX ".sql"

#define IMPORT_SQL(more) "SELECT @extschema@.drift_import($1::text, $2::text" more ")"
#define IMPORT_MODEL_SQL(more)                                                                     \
	"SELECT @extschema@.drift_import_model($3::text, $1::text, $2::text" more ")"

/* A contract that a file mentions and leaves as it is must not be pruned. */
#define LIST_KEPT ", list_kept => true"

#define PRUNE_SQL                                                                                  \
	"SELECT @extschema@.drift_drop(name) FROM (SELECT json_array_elements_text($1::json)"          \
	" EXCEPT SELECT json_object_keys($2::json) ORDER BY 1) AS lacking (name)"

static const char *schema;
static const char *tag;
static bool is_dry_run;
static bool prunes;

static const DgOption options[] = {
	{"schema", 'n', "NAME", "the schema of the contracts' relations (public)", .value = &schema},
	{"dry-run", 0, NULL, "print what would change, and change nothing", .flag = &is_dry_run},
	{"prune", 0, NULL, "drop the contracts of --schema or --tag that the files lack",
	 .flag = &prunes},
	{"tag", 0, "TAG", "prune only contracts that have this tag", .value = &tag},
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
add_name(json_object *names, const char *name, const char *path)
{
	const char *earlier = dg_json_text(names, name);

	if (earlier != NULL && strcmp(earlier, path) != 0)
		dg_log("%s: [%s] is in %s too, and the later file can replace what that one says", path,
			   name, earlier);
	json_object_object_add(names, name, json_object_new_string(path));
}

/* Maps the names of the file's contracts to it. False if it has neither a contract nor a watch. */
static bool
import_file(DgDatabase *database, const char *path, json_object *names)
{
	DgBytes text = dg_read_text_file(path);
	char *model = model_name(path);
	PGresult *result;
	bool has_content;

	dg_progress("Importing %s", path);
	database->notice_subject = path;
	if (model == NULL)
		result = dg_try_query(database, prunes ? IMPORT_SQL(LIST_KEPT) : IMPORT_SQL(""),
							  DG_PARAMETERS(DG_AS_TEXT(text.data), DG_AS_TEXT(schema)));
	else
		result = dg_try_query(
			database, prunes ? IMPORT_MODEL_SQL(LIST_KEPT) : IMPORT_MODEL_SQL(""),
			DG_PARAMETERS(DG_AS_TEXT(text.data), DG_AS_TEXT(schema), DG_AS_TEXT(model)));
	if (result == NULL)
		dg_fatal("%s: %s", path, database->error);
	database->notice_subject = NULL;
	for (int i = 0; i < PQntuples(result); i++)
		add_name(names, PQgetvalue(result, i, 0), path);
	has_content = PQntuples(result) > 0 || strstr(text.data, "\"watches\"") != NULL;
	PQclear(result);
	free(model);
	dg_bytes_free(&text);
	return has_content;
}

static void
import_files(DgDatabase *database, DgArguments paths, json_object *names)
{
	bool has_content = false;

	dg_use_own_search_path(database);
	for (int i = 0; i < paths.count; i++)
		has_content |= import_file(database, paths.items[i], names);
	if (!has_content)
		dg_fatal("nothing to import");
	dg_pin_search_path(database);
}

/* A dry run is the same import, rolled back. So its plan and its errors are the real ones. */
static int
run_import(DgArguments paths)
{
	json_object *names;
	DgDatabase *database;
	PGresult *before;
	PGresult *prunable = NULL;
	PGresult *plan;

	if (paths.count == 0)
		dg_fatal("import takes at least one file");
	if (prunes && schema == NULL && tag == NULL)
		dg_fatal("--prune needs --schema or --tag, to say which contracts it may drop");
	if (!prunes && tag != NULL)
		dg_fatal("--tag goes with --prune");

	database = dg_connect();
	names = dg_allocated(json_object_new_object());
	dg_execute(database, "BEGIN", DG_NO_PARAMETERS);

	/* The planner overrates the plan's query, and compiling it would take seconds. */
	dg_execute(database, "SET LOCAL jit = off", DG_NO_PARAMETERS);
	before = dg_run_query(database, "SELECT @extschema@.drift_export()", DG_NO_PARAMETERS);
	if (prunes)
		prunable = dg_run_query(database, dg_import_prune_sql,
								DG_PARAMETERS(DG_AS_TEXT(schema), DG_AS_TEXT(tag)));
	import_files(database, paths, names);
	if (prunes)
		dg_execute(database, PRUNE_SQL,
				   DG_PARAMETERS(DG_AS_TEXT(dg_field(prunable, 0, "names")),
								 DG_AS_TEXT(json_object_to_json_string(names))));
	plan = dg_run_query(database, dg_import_plan_sql,
						DG_PARAMETERS(DG_AS_TEXT(PQgetvalue(before, 0, 0)),
									  DG_AS_TEXT(json_object_to_json_string(names))));
	dg_execute(database, is_dry_run ? "ROLLBACK" : "COMMIT", DG_NO_PARAMETERS);

	dg_print_import_plan(plan);
	if (is_dry_run)
	{
		(void) fflush(stdout);
		dg_log("this was a dry run, and nothing was changed");
	}
	PQclear(plan);
	PQclear(prunable);
	PQclear(before);
	json_object_put(names);
	dg_disconnect(database);
	return DG_EXIT_OK;
}

const DgCommand dg_import_command = {
	.name = "import",
	.summary = "read contracts from dbt, JSON Schema, ODCS or an export",
	.usage = "import FILE... [OPTION]...",
	.description =
		"A file whose name ends in .sql is a model, named after the file. Any other is\n"
		"known by its content. All the files are imported or none is, and a contract gets\n"
		"a new version only if it changed. What changes is printed, contract by contract.",
	.options = options,
	.examples = "driftguard import -d warehouse target/manifest.json\n"
				"driftguard import -d shop contracts.json --prune --schema public --dry-run\n"
				"driftguard import -d warehouse models/orders.sql\n"
				"driftguard export -d staging | driftguard import -d production -",
	.run = run_import,
};
