/* Reads from a database only what a file's contracts are about, and compares the two. */
#include "program/commands/check_against.h"

#include <stdlib.h>

#include "program/commands/comparer.h"
#include "program/commands/findings.h"
#include "program/commands/other_databases.h"
#include "program/support/assets.h"
#include "program/support/file.h"

#define LIST_SQL                                                                                   \
	"SELECT row_to_json(contract) FROM (SELECT name, alias, schema, relation, tags, include"       \
	" FROM driftguard.file_contracts($1) WHERE relation IS NOT NULL) AS contract"

static json_object *
contracts_in(DgDatabase *comparer, const char *path, const char *text)
{
	PGresult *result;

	comparer->notice_subject = path;
	if ((result = dg_try_query(comparer, LIST_SQL, DG_PARAMETERS(DG_AS_TEXT(text)))) == NULL)
		dg_fatal("%s: %s", path, comparer->error);
	comparer->notice_subject = NULL;
	if (PQntuples(result) == 0)
		dg_fatal("nothing to check: %s has no contract on a relation", path);
	return dg_json_rows(result);
}

static char *
describe_their_relations(DgDatabase *database, const json_object *contracts)
{
	json_object *kinds = dg_allocated(json_object_new_object());
	DgSelection selection = {.names = dg_members_named(contracts, "relation")};
	json_object_iter kind;
	char *description;

	for (size_t i = 0; i < json_object_array_length(contracts); i++)
	{
		json_object *own =
			json_object_object_get(json_object_array_get_idx(contracts, i), "include");

		for (size_t k = 0; k < json_object_array_length(own); k++)
			json_object_object_add(kinds, json_object_get_string(json_object_array_get_idx(own, k)),
								   NULL);
	}
	selection.include.items =
		dg_allocated(calloc(json_object_object_length(kinds) + 1, sizeof(char *)));
	json_object_object_foreachC(kinds, kind)
	{
		selection.include.items[selection.include.count++] = kind.key;
	}

	description = dg_description_of(database, selection);
	free(selection.include.items);
	free(selection.names.items);
	json_object_put(kinds);
	return description;
}

static json_object *
compare(DgDatabase *comparer, const char *text, const char *description,
		const json_object *contracts)
{
	json_object *names = dg_allocated(json_object_new_array());
	PGresult *result;

	for (size_t i = 0; i < json_object_array_length(contracts); i++)
		json_object_array_add(names, json_object_get(json_object_object_get(
										 json_object_array_get_idx(contracts, i), "name")));
	dg_progress("Checking contracts");
	dg_execute(comparer, "BEGIN READ ONLY", DG_NO_PARAMETERS);

	/* The file's notices were shown when it was listed. */
	dg_execute(comparer, "SET LOCAL client_min_messages = warning", DG_NO_PARAMETERS);
	result = dg_run_query(comparer, dg_check_against_sql,
						  DG_PARAMETERS(DG_AS_TEXT(text), DG_AS_TEXT(description),
										DG_AS_TEXT(json_object_to_json_string(names))));
	dg_execute(comparer, "COMMIT", DG_NO_PARAMETERS);
	if (PQntuples(result) == 0)
		dg_fatal("nothing to check: every one of those contracts is retired");
	json_object_put(names);
	return dg_findings_from_reports(result);
}

json_object *
dg_check_against(const char *path, const char *connection_string, DgContractFilter filter)
{
	DgBytes text = dg_read_text_file(path);
	DgDatabase *database = dg_connect_to(connection_string, false);
	DgDatabase *comparer =
		dg_connect_to_comparer((DgComparerNeeds){.compared = &database, .count = 1});
	json_object *contracts = dg_select_contracts(contracts_in(comparer, path, text.data), filter);
	char *description = describe_their_relations(database, contracts);
	json_object *findings = compare(comparer, text.data, description, contracts);

	free(description);
	json_object_put(contracts);
	dg_disconnect(comparer);
	dg_disconnect(database);
	dg_bytes_free(&text);
	return findings;
}
