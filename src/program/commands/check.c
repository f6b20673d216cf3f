/* driftguard check: live relations, documents or a migration against their contracts. */
#include <stdlib.h>
#include <string.h>

#include "program/commands/check_against.h"
#include "program/commands/check_files.h"
#include "program/commands/commands.h"
#include "program/commands/concurrently.h"
#include "program/commands/document.h"
#include "program/commands/findings.h"
#include "program/commands/migration.h"
#include "program/commands/selection.h"
#include "program/commands/status.h"
#include "program/support/assets.h"
#include "program/support/terminal.h"

#define UNDEFINED_TABLE "42P01"
#define UNDEFINED_COLUMN "42703"

/* These run on the user's search_path. The first %s is nothing or EACH_NAME, the second arguments.
 */
#define VERDICTS_SQL                                                                               \
	"SELECT pg_catalog.row_to_json(verdict)"                                                       \
	" FROM (SELECT contract AS name, version, result, score, severity, violated, event_id"         \
	" FROM %s @extschema@.drift_check(%s)) AS verdict"
#define CHANGES_SQL                                                                                \
	"SELECT pg_catalog.row_to_json(change) FROM %s @extschema@.drift_diff(%s) AS change"
#define EACH_NAME "pg_catalog.json_array_elements_text($1::pg_catalog.json) AS given,"
#define TESTS_SQL "SELECT pg_catalog.row_to_json(run) FROM @extschema@.drift_test($1::text) AS run"
#define TRY_SQL                                                                                    \
	"SELECT pg_catalog.json_agg(tried)"                                                            \
	" FROM @extschema@.drift_try_report($1::text, $2::boolean, $3::text) AS tried"

static DgContractFilter filter;
static const char *contracts_file;
static const char *other_database;
static DgArguments files;
static DgArguments migrations;
static DgDocumentOptions document_options;
static DgFindingOptions finding_options;
static bool allows_rewrite;
static bool records_nothing;
static bool runs_tests;
static const char *lock_timeout;

static const DgOption options[] = {
	{"file", 'f', "FILE", "check a document; may be repeated", .values = &files},
	{"migration", 'm', "FILE", "try a migration and roll it back; may be repeated",
	 .values = &migrations},
	{"contracts", 0, "FILE", "take the contracts from a file, such as an export",
	 .value = &contracts_file},
	{"against", 0, "DATABASE", "the database to check that file's contracts against",
	 .value = &other_database},
	{"schema", 'n', "NAME", "only contracts in this schema; may be repeated",
	 .values = &filter.schemas},
	{"tag", 0, "TAG", "only contracts with this tag; may be repeated", .values = &filter.tags},
	{"tests", 0, NULL, "also run the contracts' tests on the rows", .flag = &runs_tests},
	{"fail-on", 0, "WHEN", DG_FAIL_ON_HELP, .value = &finding_options.fail_on},
	{"format", 0, "FORMAT", DG_FORMAT_HELP, .value = &finding_options.format},
	{"no-record", 0, NULL, "put no event in the inbox", .flag = &records_nothing},
	DG_DOCUMENT_OPTIONS(document_options),
	{"allow-rewrite", 0, NULL, "let the migration rewrite or index a large table",
	 .flag = &allows_rewrite},
	{"lock-timeout", 0, "TIME", "how long the migration waits for a lock (2s)",
	 .value = &lock_timeout},
	{0},
};

/* Calls the form of drift_check() or drift_diff() that takes what is not NULL, for each name. */
static json_object *
query_rows(DgDatabase *database, bool wants_changes, json_object *names, const char *shape)
{
	static const char *const argument_lists[] = {"", "given", "given, $2::jsonb"};
	DgParameters parameters =
		DG_PARAMETERS(DG_AS_TEXT(json_object_to_json_string(names)), DG_AS_TEXT(shape));
	json_object *rows;
	char *sql;

	parameters.count = (names != NULL) + (shape != NULL);
	sql = dg_sprintf(wants_changes ? CHANGES_SQL : VERDICTS_SQL, names != NULL ? EACH_NAME : "",
					 argument_lists[parameters.count]);
	rows = dg_json_rows(dg_run_query(database, sql, parameters));
	free(sql);
	return rows;
}

/* Gives each finding in by_name the changes that name it. */
static void
hand_out_changes(json_object *changes, json_object *by_name)
{
	for (size_t i = 0; i < json_object_array_length(changes); i++)
	{
		json_object *change = json_object_array_get_idx(changes, i);
		json_object *finding = json_object_object_get(by_name, dg_json_text(change, "contract"));

		json_object_object_del(change, "contract");
		if (finding != NULL)
			json_object_array_add(json_object_object_get(finding, "changes"),
								  json_object_get(change));
	}
	json_object_put(changes);
}

static void
add_finding(json_object *by_name, json_object *verdict)
{
	json_object_object_add(verdict, "changes", dg_allocated(json_object_new_array()));
	json_object_object_add(by_name, dg_json_text(verdict, "name"), json_object_get(verdict));
}

/*
 * Puts findings in by_name, for an array of names or for NULL all contracts. No two of the names
 * may stand for the same contract.
 */
static void
check_named(DgDatabase *database, json_object *names, const char *shape, json_object *by_name)
{
	json_object *verdicts = query_rows(database, false, names, shape);
	bool has_drift = false;

	for (size_t i = 0; i < json_object_array_length(verdicts); i++)
	{
		json_object *verdict = json_object_array_get_idx(verdicts, i);

		has_drift |= strcmp(dg_json_text(verdict, "severity"), "none") != 0;
		add_finding(by_name, verdict);
	}
	if (has_drift)
		hand_out_changes(query_rows(database, true, names, shape), by_name);
	json_object_put(verdicts);
}

/* Releases by_name. */
static void
append_findings(json_object *by_name, const char *file, json_object *findings)
{
	json_object_iter entry;

	json_object_object_foreachC(by_name, entry)
	{
		if (file != NULL)
			json_object_object_add(entry.val, "file", json_object_new_string(file));
		json_object_array_add(findings, json_object_get(entry.val));
	}
	json_object_put(by_name);
}

/* Appends a finding for each contract that is meant, once. With no shape, relations are checked. */
static void
check_contracts(DgDatabase *database, DgArguments contracts, const char *file, const char *shape,
				json_object *findings)
{
	json_object *by_name = dg_allocated(json_object_new_object());

	dg_progress("Checking %s", file != NULL ? file : "contracts");
	if (contracts.count == 0)
		check_named(database, NULL, NULL, by_name);
	for (int i = 0; i < contracts.count; i++)
	{
		json_object *name = dg_allocated(json_object_new_array());

		json_object_array_add(name, json_object_new_string(contracts.items[i]));
		check_named(database, name, shape, by_name);
		json_object_put(name);
	}
	if (json_object_object_length(by_name) == 0)
		dg_fatal("nothing to check: database \"%s\" has no contract on a relation%s%s",
				 PQdb(database->connection), dg_login.org != NULL ? " in organisation " : "",
				 dg_login.org != NULL ? dg_login.org : "");
	append_findings(by_name, file, findings);
}

static bool
is_filtered(void)
{
	return filter.schemas.count + filter.tags.count > 0;
}

/*
 * A check of everything is much the quickest, but must not record the other contracts' drift. So
 * it is read only, and the chosen contracts that have something to list or record are checked
 * again.
 */
static json_object *
check_filtered(DgDatabase *database, bool records)
{
	json_object *findings = dg_allocated(json_object_new_array());
	json_object *by_name = dg_allocated(json_object_new_object());
	json_object *unsettled = dg_allocated(json_object_new_array());
	json_object *contracts;

	dg_progress("Checking contracts");
	dg_pin_search_path(database);
	dg_execute(database, "BEGIN READ ONLY", DG_NO_PARAMETERS);
	contracts = dg_json_rows(dg_run_query(database, dg_check_filtered_sql, DG_NO_PARAMETERS));
	dg_execute(database, "COMMIT", DG_NO_PARAMETERS);
	dg_use_own_search_path(database);

	contracts = dg_select_contracts(contracts, filter);
	for (size_t i = 0; i < json_object_array_length(contracts); i++)
	{
		json_object *contract = json_object_array_get_idx(contracts, i);

		add_finding(by_name, json_object_object_get(contract, "verdict"));
		if (dg_json_number(contract, "is_unsettled"))
			json_object_array_add(unsettled,
								  json_object_get(json_object_object_get(contract, "name")));
	}
	dg_execute(database, records ? "BEGIN" : "BEGIN READ ONLY", DG_NO_PARAMETERS);
	check_named(database, unsettled, NULL, by_name);
	dg_execute(database, "COMMIT", DG_NO_PARAMETERS);
	append_findings(by_name, NULL, findings);
	json_object_put(unsettled);
	json_object_put(contracts);
	return findings;
}

/* For a database that has not been updated, where an unreadable file is an error and no event. */
static void
check_inferred_shapes(DgDatabase *database, DgArguments contracts, const DgDocuments *documents,
					  json_object *findings)
{
	dg_require_unpacked(documents);
	for (int i = 0; i < documents->unpacked.count; i++)
	{
		char *title = dg_document_title(documents, i);
		char *shape = dg_infer_shape(database, documents, i, document_options);

		check_contracts(database, contracts, title, shape, findings);
		free(shape);
		free(title);
	}
}

/*
 * One transaction, so that a command that ends in an error records nothing. An unreadable file is
 * the exception: it is an event, and then an error.
 */
static json_object *
check_relations_or_files(DgDatabase *database, DgArguments contracts, bool records)
{
	json_object *findings;
	char *unreadable = NULL;

	if (is_filtered())
		return check_filtered(database, records);
	findings = dg_allocated(json_object_new_array());
	dg_execute(database, records ? "BEGIN" : "BEGIN READ ONLY", DG_NO_PARAMETERS);
	if (files.count == 0)
		check_contracts(database, contracts, NULL, NULL, findings);
	for (int i = 0; i < files.count; i++)
	{
		DgDocuments documents = dg_open_documents(files.items[i]);
		char *error = NULL;

		if (database->is_updated)
			error = dg_check_documents(database, contracts, &documents, document_options, findings);
		else
			check_inferred_shapes(database, contracts, &documents, findings);
		if (unreadable == NULL)
			unreadable = error;
		else
			free(error);
		dg_close_documents(&documents);
	}
	dg_execute(database, "COMMIT", DG_NO_PARAMETERS);
	if (unreadable != NULL)
		dg_fatal("%s", unreadable);
	return findings;
}

/* Each contract's tests get a transaction of their own, so that no table stays locked meanwhile. */
static void
run_tests(DgDatabase *database, json_object *finding)
{
	const char *name = dg_json_text(finding, "name");
	PGresult *tests;

	dg_progress("Testing the rows of %s", name);
	if ((tests = dg_try_query(database, TESTS_SQL, DG_PARAMETERS(DG_AS_TEXT(name)))) != NULL)
		json_object_object_add(finding, "tests", dg_json_rows(tests));
	else if (strcmp(database->sqlstate, UNDEFINED_TABLE) == 0 ||
			 strcmp(database->sqlstate, UNDEFINED_COLUMN) == 0)
		json_object_object_add(finding, "tests_error", json_object_new_string(database->error));
	else
		dg_fatal("the tests of %s: %s", name, database->error);
}

static json_object *
check_migration(DgDatabase *database, DgArguments contracts)
{
	DgMigration migration = dg_migration_read(migrations);
	json_object *before = check_relations_or_files(database, contracts, false);
	bool wants_all = contracts.count == 0 && !is_filtered();
	json_object *findings;
	PGresult *changes;

	dg_fit_into_transaction(&migration, database, allows_rewrite);

	/*
	 * This transaction is never ended. A rollback keeps a migration's advisory locks and prepared
	 * statements, and a pooler closes a session that its client leaves in a transaction.
	 */
	dg_execute(database, "BEGIN", DG_NO_PARAMETERS);

	/* Lets the server release its locks soon if we are killed. */
	dg_execute(database, "SET LOCAL client_connection_check_interval = '1s'", DG_NO_PARAMETERS);

	dg_progress("Trying the migration");
	changes = dg_try_query(database, TRY_SQL,
						   DG_PARAMETERS(DG_AS_TEXT(migration.sql),
										 DG_AS_TEXT(allows_rewrite ? "t" : "f"),
										 DG_AS_TEXT(lock_timeout != NULL ? lock_timeout : "2s")));
	if (changes == NULL)
		dg_fatal("%s: %s", dg_migration_place(&migration, database->error_position),
				 dg_replaced(database->error, "allow_rewrite => true", "--allow-rewrite"));

	dg_pin_search_path(database);
	findings =
		dg_json_rows(dg_run_query(database, dg_migration_sql,
								  DG_PARAMETERS(DG_AS_TEXT(dg_field(changes, 0, "json_agg")),
												DG_AS_TEXT(json_object_to_json_string(before)),
												DG_AS_TEXT(wants_all ? "t" : "f"))));
	PQclear(changes);
	json_object_put(before);
	dg_migration_free(&migration);
	return findings;
}

static void
check_options(DgArguments contracts)
{
	dg_check_finding_options(finding_options);
	if ((contracts_file == NULL) != (other_database == NULL))
		dg_fatal("--contracts and --against go together");
	if (contracts_file != NULL && (files.count + migrations.count > 0 || runs_tests))
		dg_fatal(
			"--against reads only catalogs, so it does not go with --file, --migration or --tests");
	if (files.count > 0 && migrations.count > 0)
		dg_fatal("--file and --migration cannot be used together");
	if (is_filtered() && contracts.count + files.count > 0)
		dg_fatal(
			"--schema and --tag pick contracts on relations, so they go with neither a contract's name nor --file");
	if (files.count > 0 && contracts.count == 0)
		dg_fatal("--file needs a contract to check against: driftguard check CONTRACT --file FILE");
	if (files.count == 0 && dg_has_document_options(document_options))
		dg_fatal("--file-format, --encoding and --reading go with --file");
	if (runs_tests && files.count + migrations.count > 0)
		dg_fatal("--tests reads tables as they are, so it does not go with --file or --migration");
	if (migrations.count == 0 && (allows_rewrite || lock_timeout != NULL))
		dg_fatal("--allow-rewrite and --lock-timeout go with --migration");
}

static json_object *
check_stored_contracts(DgArguments contracts)
{
	DgDatabase *database = dg_connect();
	json_object *findings;

	if (files.count == 0)
		dg_warn_if_guard_is_off(database);
	dg_check_document_options(database, document_options);
	dg_use_own_search_path(database);
	findings = migrations.count > 0
				   ? check_migration(database, contracts)
				   : check_relations_or_files(database, contracts, !records_nothing);
	for (size_t i = 0; runs_tests && i < json_object_array_length(findings); i++)
		run_tests(database, json_object_array_get_idx(findings, i));
	dg_disconnect(database);
	return findings;
}

static int
run_check(DgArguments contracts)
{
	json_object *findings;

	check_options(contracts);
	filter.names = contracts;
	findings = contracts_file != NULL ? dg_check_against(contracts_file, other_database, filter)
									  : check_stored_contracts(contracts);
	return dg_write_findings(findings, "check", finding_options);
}

const DgCommand dg_check_command = {
	.name = "check",
	.summary = "check relations, files or a migration against contracts",
	.usage = "check [CONTRACT]... [OPTION]...\n"
			 "check CONTRACT... --file FILE [OPTION]...\n"
			 "check [CONTRACT]... --migration FILE [OPTION]...\n"
			 "check [CONTRACT]... --contracts FILE --against DATABASE [OPTION]...",
	.description =
		"A CONTRACT is a contract's name or a relation's. With none, every contract on a\n"
		"relation is checked. The FILE \"-\" is standard input. A migration really runs,\n"
		"and takes its locks, before it is rolled back. The database of --against is only\n"
		"read, and need not have the extension.\n"
		"\n"
		"Exits with 0 if the check passes, 1 if it fails and 2 on an error.",
	.options = options,
	.examples = "driftguard check -d shop\n"
				"driftguard check -d shop orders --file orders.csv\n"
				"driftguard check -d shop --migration 0042_drop_notes.sql\n"
				"driftguard check --contracts contracts.json --against service=rds\n"
				"driftguard check -d shop --fail-on any --format junit >drift.xml",
	.run = run_check,
};
