/* driftguard define: a contract from sample files. */
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "program/commands/commands.h"
#include "program/commands/document.h"
#include "program/support/terminal.h"

#define CONTRACT_SQL                                                                               \
	"SELECT relation, version, shape - 'source' AS shape,"                                         \
	" jsonb_array_length(shape -> 'columns') AS columns"                                           \
	" FROM driftguard.contracts WHERE name = $1"
/* The contract's reading, with the keys of --reading over it. */
#define READING_SQL                                                                                \
	"SELECT nullif(jsonb_strip_nulls("                                                             \
	"coalesce((SELECT shape -> 'reading' FROM driftguard.contracts WHERE name = $1), '{}')"        \
	" || coalesce($2::jsonb, '{}')), '{}') AS reading"
#define SET_READING_SQL "SELECT @extschema@.drift_alter($1::text, reading => $2::jsonb)"
#define DEFINE_SQL "SELECT @extschema@.drift_define($1::text, $2::jsonb)"
#define LEARN_SQL "SELECT @extschema@.drift_learn($1::text, $2::jsonb)"

/* Does a sample's shape have the keys of a JSON Schema, or of another file that import reads? */
#define IS_SCHEMA_SQL                                                                                      \
	"SELECT keys @> '{$schema}' AND keys && '{properties,items,$ref,$defs,definitions,allOf,anyOf,oneOf}'" \
	" OR keys @> '{openapi,info}' OR keys @> '{apiVersion,kind,schema}'"                                   \
	" OR keys && '{driftguard_export,metadata.dbt_schema_version}' AS is_schema"                           \
	" FROM (SELECT array_agg(item ->> 'name') FROM jsonb_array_elements($1::jsonb -> 'columns') AS item) AS shape (keys)"

static bool only_learns;
static DgDocumentOptions document_options;

static const DgOption options[] = {
	{"learn", 0, NULL, "add the samples to the contract as it is", .flag = &only_learns},
	DG_DOCUMENT_OPTIONS(document_options),
	{0},
};

static _Noreturn void
point_to_import(const char *path)
{
	dg_fatal(
		"%s is a schema, not a sample: \"driftguard import\" reads it. To take it as a sample, give --file-format",
		path);
}

/* YAML is no format of samples, so it has no shape to look at. */
static void
refuse_yaml_schema(const char *path, DgNamedFile file)
{
	static const char *const marks[] = {"openapi:", "$schema:", "DataContract", "models:"};
	const char *suffix = file.name != NULL ? strrchr(file.name, '.') : NULL;

	if (suffix == NULL || (strcasecmp(suffix, ".yaml") != 0 && strcasecmp(suffix, ".yml") != 0))
		return;
	for (int i = 0; i < DG_LENGTH_OF(marks); i++)
		if (memmem(file.bytes, file.length, marks[i], strlen(marks[i])) != NULL)
			point_to_import(path);
}

static void
refuse_json_schema(DgDatabase *database, const char *path, const char *shape)
{
	PGresult *result = dg_run_query(database, IS_SCHEMA_SQL, DG_PARAMETERS(DG_AS_TEXT(shape)));

	if (strcmp(PQgetvalue(result, 0, 0), "t") == 0)
		point_to_import(path);
	PQclear(result);
}

static void
take_samples(DgDatabase *database, const char *name, const char *path, DgDocumentOptions how,
			 bool learns)
{
	DgDocuments documents = dg_open_documents(path);

	dg_require_unpacked(&documents);
	for (int i = 0; i < documents.unpacked.count; i++)
	{
		char *shape;

		if (how.format == NULL)
			refuse_yaml_schema(path, documents.unpacked.files[i]);
		shape = dg_infer_shape(database, &documents, i, how);
		if (how.format == NULL)
			refuse_json_schema(database, path, shape);
		if (!dg_try_execute(database, learns || i > 0 ? LEARN_SQL : DEFINE_SQL,
							DG_PARAMETERS(DG_AS_TEXT(name), DG_AS_TEXT(shape))))
			dg_fatal("%s: %s", dg_document_title(&documents, i), database->error);
		free(shape);
	}
	dg_close_documents(&documents);
}

/* A contract that is defined again keeps its reading, as its partner still writes the same way. */
static void
take_all_samples(DgDatabase *database, const char *name, DgArguments paths)
{
	DgParameters parameters = DG_PARAMETERS(DG_AS_TEXT(name), DG_AS_TEXT(document_options.reading));
	PGresult *merged = dg_run_query(database, READING_SQL, parameters);
	DgDocumentOptions with_reading = document_options;

	with_reading.reading = database->is_updated ? dg_field(merged, 0, "reading") : NULL;
	if (only_learns && document_options.reading != NULL)
		dg_execute(database, SET_READING_SQL, parameters);
	for (int i = 0; i < paths.count; i++)
		take_samples(database, name, paths.items[i], with_reading, only_learns || i > 0);
	PQclear(merged);
}

static int
run_define(DgArguments arguments)
{
	DgDatabase *database;
	const char *name;
	PGresult *before;
	PGresult *after;
	struct stat status;
	bool is_unchanged;

	if (arguments.count < 2)
		dg_fatal("define takes a contract's name and at least one sample file");
	name = arguments.items[0];

	/* What the shell makes of a pattern with no name before it. */
	if (strchr(name, '.') != NULL && stat(name, &status) == 0 && S_ISREG(status.st_mode))
		dg_fatal("%s is a file; give the contract's name first", name);

	database = dg_connect();
	dg_check_document_options(database, document_options);
	dg_execute(database, "BEGIN", DG_NO_PARAMETERS);
	before = dg_run_query(database, CONTRACT_SQL, DG_PARAMETERS(DG_AS_TEXT(name)));
	if (PQntuples(before) > 0 && dg_field(before, 0, "relation") != NULL)
		dg_fatal(
			"contract \"%s\" guards relation %s, so samples cannot define it; use another name",
			name, dg_field(before, 0, "relation"));
	if (PQntuples(before) == 0 && only_learns)
		dg_fatal("contract \"%s\" does not exist; leave out --learn to define it", name);

	take_all_samples(database, name, (DgArguments){arguments.items + 1, arguments.count - 1});

	/* Each sample may have made a version on the way to the very shape that the contract had. */
	after = dg_run_query(database, CONTRACT_SQL, DG_PARAMETERS(DG_AS_TEXT(name)));
	is_unchanged = PQntuples(before) > 0 &&
				   strcmp(dg_field(before, 0, "shape"), dg_field(after, 0, "shape")) == 0;
	dg_execute(database, is_unchanged ? "ROLLBACK" : "COMMIT", DG_NO_PARAMETERS);

	dg_print(DG_BOLD, "%s", name);
	dg_print(DG_PLAIN, ": %sversion %s, %s column%s\n", is_unchanged ? "unchanged, " : "",
			 dg_field(is_unchanged ? before : after, 0, "version"), dg_field(after, 0, "columns"),
			 strcmp(dg_field(after, 0, "columns"), "1") == 0 ? "" : "s");
	PQclear(before);
	PQclear(after);
	dg_disconnect(database);
	return DG_EXIT_OK;
}

const DgCommand dg_define_command = {
	.name = "define",
	.summary = "make a contract from sample files",
	.usage = "define NAME FILE... [OPTION]...",
	.description =
		"The first sample defines the contract, or replaces its shape, and the others are\n"
		"merged in: what only some of them have becomes optional. If one cannot be read,\n"
		"nothing is stored.",
	.options = options,
	.examples = "driftguard define -d shop invoices samples/*.xml\n"
				"driftguard define -d shop invoices --learn today.xml",
	.run = run_define,
};
