/* driftguard compare: two files or two databases. It stores nothing unless a contract is linked. */
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "program/commands/check_files.h"
#include "program/commands/commands.h"
#include "program/commands/comparer.h"
#include "program/commands/document.h"
#include "program/commands/findings.h"
#include "program/commands/other_databases.h"
#include "program/support/assets.h"
#include "program/support/file.h"
#include "program/support/terminal.h"

#define CHECK_RULES_SQL                                                                            \
	"SELECT @extschema@.drift_compare('{\"columns\": []}', '{\"columns\": []}', $1::jsonb)"
#define IS_EXPORT_SQL                                                                              \
	"SELECT WHERE $1::jsonb @> '{\"origin\": \"json\", \"columns\": [{\"name\": \"driftguard_export\"}]}'"
#define COMPARE_DOCUMENTS_SQL                                                                      \
	"SELECT json_build_object('name', $4::text, 'file', $5::text,"                                 \
	" 'report', @extschema@.drift_compare($1::jsonb, $2::jsonb, $3::jsonb))"
#define COMPARE_EXPORTS_SQL                                                                        \
	"SELECT row_to_json(compared) FROM driftguard.compare_contract_files($1, $2, $3) AS compared"
#define READ_EXPORT_SQL "SELECT count(*) FROM driftguard.file_contracts($1)"

static DgSelection selection;
static const char *contract;
static const char *rules = "{}";
static DgDocumentOptions document_options;
static DgFindingOptions finding_options;

static const DgOption options[] = {
	{"contract", 0, "NAME", "also check the new file against it, and record an event",
	 .value = &contract},
	{"fail-on", 0, "WHEN", DG_FAIL_ON_HELP, .value = &finding_options.fail_on},
	{"format", 0, "FORMAT", DG_FORMAT_HELP, .value = &finding_options.format},
	{"rules", 0, "JSON", "rules, such as '{\"allow_widening\": true}'", .value = &rules},
	DG_SELECTION_OPTIONS(selection),
	DG_DOCUMENT_OPTIONS(document_options),
	{0},
};

/* By its start alone, so that a mistyped one is never repeated, password and all, as a file's. */
static bool
is_connection_string(const char *argument)
{
	char *first_setting = dg_sprintf("%.*s=", (int) strcspn(argument, "="), argument);
	PQconninfoOption *parsed = PQconninfoParse(first_setting, NULL);
	bool starts_with_setting = parsed != NULL && strchr(argument, '=') != NULL;

	PQconninfoFree(parsed);
	free(first_setting);
	return strstr(argument, "://") != NULL || (starts_with_setting && access(argument, F_OK) != 0);
}

/* Apart, so that the error names the option, and even if no two relations share a name. */
static void
check_rules(DgDatabase *database)
{
	if (!dg_try_execute(database, CHECK_RULES_SQL, DG_PARAMETERS(DG_AS_TEXT(rules))))
		dg_fatal("--rules: %s", database->error);
}

/* There is no contract here, so the message that speaks of one is replaced. */
static json_object *
without_a_contract(json_object *findings)
{
	for (size_t i = 0; i < json_object_array_length(findings); i++)
	{
		json_object *changes =
			json_object_object_get(json_object_array_get_idx(findings, i), "changes");

		for (size_t c = 0; c < json_object_array_length(changes); c++)
		{
			json_object *change = json_object_array_get_idx(changes, c);
			const char *code = dg_json_text(change, "code");
			bool is_column = strcmp(code, "column_added") == 0;
			char *message;

			if (!is_column && strcmp(code, "object_added") != 0)
				continue;
			message = dg_sprintf(is_column ? "column '%s' is new" : "%s is new",
								 dg_json_text(change, "path"));
			json_object_object_add(change, "message", json_object_new_string(message));
			free(message);
		}
	}
	return findings;
}

typedef struct File
{
	DgDocuments documents;
	char *shape;
	bool is_export;
} File;

static void
infer_shape(DgDatabase *database, File *file)
{
	PGresult *result;

	file->shape = dg_infer_shape(database, &file->documents, 0, document_options);
	result = dg_run_query(database, IS_EXPORT_SQL, DG_PARAMETERS(DG_AS_TEXT(file->shape)));
	file->is_export = PQntuples(result) > 0;
	PQclear(result);
}

static json_object *
compare_documents(DgDatabase *database, const File files[2])
{
	char *names[2] = {dg_escaped(files[0].documents.path), dg_escaped(files[1].documents.path)};
	PGresult *result =
		dg_run_query(database, COMPARE_DOCUMENTS_SQL,
					 DG_PARAMETERS(DG_AS_TEXT(files[0].shape), DG_AS_TEXT(files[1].shape),
								   DG_AS_TEXT(rules), DG_AS_TEXT(names[0]), DG_AS_TEXT(names[1])));

	free(names[0]);
	free(names[1]);
	return without_a_contract(dg_findings_from_reports(result));
}

static DgBytes
text_of(const File *file)
{
	DgNamedFile content = file->documents.unpacked.files[0];
	DgBytes bytes = {0};

	dg_bytes_append(&bytes, content.bytes, content.length);
	return dg_as_text(file->documents.path, bytes);
}

static json_object *
compare_exports(DgDatabase *database, const File files[2])
{
	DgBytes texts[2] = {text_of(&files[0]), text_of(&files[1])};
	DgDatabase *able =
		database->is_updated ? database : dg_connect_to_comparer((DgComparerNeeds){0});
	PGresult *result = dg_try_query(
		able, COMPARE_EXPORTS_SQL,
		DG_PARAMETERS(DG_AS_TEXT(texts[0].data), DG_AS_TEXT(texts[1].data), DG_AS_TEXT(rules)));

	/* Reading each by itself tells which of them is at fault. */
	for (int i = 0; result == NULL && i < 2; i++)
		if (!dg_try_execute(able, READ_EXPORT_SQL, DG_PARAMETERS(DG_AS_TEXT(texts[i].data))))
			dg_fatal("%s: %s", files[i].documents.path, able->error);
	if (result == NULL)
		dg_fatal("%s", able->error);
	if (able != database)
		dg_disconnect(able);
	dg_bytes_free(&texts[0]);
	dg_bytes_free(&texts[1]);
	return dg_findings_from_reports(result);
}

static void
open_file(const char *path, File *file)
{
	if (strcmp(path, "-") != 0 && access(path, F_OK) != 0)
		dg_fatal("there is no file %s; a database is written as dbname=NAME", path);
	file->documents = dg_open_documents(path);
	dg_require_unpacked(&file->documents);
	if (file->documents.unpacked.count > 1)
		dg_fatal("%s holds %d files, and compare takes one on each side", path,
				 file->documents.unpacked.count);
}

static json_object *
compare_files(char *const paths[2])
{
	File files[2];
	DgDatabase *database;
	json_object *findings;

	for (int i = 0; i < 2; i++)
		open_file(paths[i], &files[i]);
	database = contract != NULL
				   ? dg_connect()
				   : dg_connect_to_comparer((DgComparerNeeds){.takes_first_release = true});
	dg_check_document_options(database, document_options);
	check_rules(database);
	for (int i = 0; i < 2; i++)
		infer_shape(database, &files[i]);
	if (files[0].is_export != files[1].is_export)
		dg_fatal("%s is an export of contracts, and %s is not", paths[files[1].is_export],
				 paths[files[0].is_export]);

	dg_progress("Comparing");
	findings = (files[0].is_export ? compare_exports : compare_documents)(database, files);
	for (int i = 0; i < 2; i++)
	{
		dg_close_documents(&files[i].documents);
		free(files[i].shape);
	}
	dg_disconnect(database);
	return findings;
}

/* With two files, their own comparison comes first. */
static json_object *
compare_with_contract(DgArguments paths)
{
	const char *path = paths.items[paths.count - 1];
	json_object *findings;
	DgDatabase *database;
	DgDocuments documents;
	char *unreadable;

	if (paths.count == 2 && strcmp(path, "-") == 0)
		dg_fatal("with --contract the second file is read twice, so it cannot be standard input");
	findings =
		paths.count == 2 ? compare_files(paths.items) : dg_allocated(json_object_new_array());
	database = dg_connect();
	if (!database->is_updated)
		dg_fatal("--contract needs a newer extension; run \"ALTER EXTENSION driftguard UPDATE\"");
	dg_check_document_options(database, document_options);
	documents = dg_open_documents(path);
	dg_execute(database, "BEGIN", DG_NO_PARAMETERS);
	unreadable = dg_check_documents(database, (DgArguments){(char **) &contract, 1}, &documents,
									document_options, findings);
	dg_execute(database, "COMMIT", DG_NO_PARAMETERS);
	if (unreadable != NULL)
		dg_fatal("%s", unreadable);
	dg_close_documents(&documents);
	dg_disconnect(database);
	return findings;
}

static json_object *
compare_databases(DgArguments connection_strings)
{
	DgDescribed described = dg_describe_all(connection_strings, selection);
	json_object *findings;
	const char *missing;

	check_rules(described.comparer);
	dg_progress("Comparing");
	findings = dg_findings_from_reports(
		dg_run_query(described.comparer, dg_compare_sql,
					 DG_PARAMETERS(DG_AS_TEXT(described.descriptions[0]),
								   DG_AS_TEXT(described.descriptions[1]), DG_AS_TEXT(rules))));
	dg_release_described(&described);

	if ((missing = dg_missing_schema(findings, selection.schemas)) != NULL)
		dg_fatal("neither database has a relation in schema \"%s\"", missing);
	if (json_object_array_length(findings) == 0)
		dg_fatal("nothing to compare: neither database has a relation");
	for (size_t i = 0; i < json_object_array_length(findings); i++)
		json_object_object_del(json_object_array_get_idx(findings, i), "schema");
	return without_a_contract(findings);
}

static int
run_compare(DgArguments sides)
{
	bool are_databases = sides.count > 0 && is_connection_string(sides.items[0]);
	bool has_sides = sides.count == 2 || (sides.count == 1 && contract != NULL);
	json_object *findings;

	if (!has_sides || are_databases != is_connection_string(sides.items[sides.count - 1]))
		dg_fatal("compare takes two files, or two connection strings such as dbname=shop");
	if (are_databases && contract != NULL)
		dg_fatal("--contract is for files, not for databases");
	if (!are_databases && selection.schemas.count > 0)
		dg_fatal("--schema is for databases, not for files");
	if (!are_databases && selection.exclude.count + selection.include.count > 0)
		dg_fatal("--exclude and --include are for databases, not for files");
	if (are_databases && dg_has_document_options(document_options))
		dg_fatal("--file-format, --encoding and --reading are for files, not for databases");
	dg_check_finding_options(finding_options);
	if (contract != NULL)
		findings = compare_with_contract(sides);
	else
		findings = are_databases ? compare_databases(sides) : compare_files(sides.items);
	return dg_write_findings(findings, "compare", finding_options);
}

const DgCommand dg_compare_command = {
	.name = "compare",
	.summary = "compare two files, two exports or two databases",
	.usage = "compare EXPECTED_FILE ACTUAL_FILE [OPTION]...\n"
			 "compare [EXPECTED_FILE] ACTUAL_FILE --contract NAME [OPTION]...\n"
			 "compare EXPECTED_DATABASE ACTUAL_DATABASE [OPTION]...",
	.description =
		"Lists how the second differs from the first, as if the first were a contract.\n"
		"For two exports, that is what the second promises less. A database is a\n"
		"connection string or URI, and need not have the extension. Without --contract,\n"
		"nothing is stored, and a throw-away server is started if no database can compare.\n"
		"\n"
		"Exits with 0 if the comparison passes, 1 if it fails and 2 on an error.",
	.options = options,
	.examples = "driftguard compare march.json april.json\n"
				"driftguard compare old-contracts.json new-contracts.json\n"
				"driftguard compare service=production service=staging\n"
				"driftguard compare dbname=shop dbname=shop_test --schema sales --fail-on any",
	.run = run_compare,
};
