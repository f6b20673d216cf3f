/* Files against contracts, each of which says how they are to be read. */
#include "program/commands/check_files.h"

#include <stdlib.h>
#include <string.h>

#include "program/commands/findings.h"
#include "program/support/terminal.h"

/* It runs on the user's search_path, where a contract may be named by its relation. */
#define CHECK_FILE_SQL                                                                             \
	"SELECT pg_catalog.row_to_json(verdict)"                                                       \
	" FROM (SELECT contract AS name, version, result, score, severity, violated, event_id, report" \
	" FROM @extschema@.drift_check_file_report($1::text, $2, $3::text, $4::jsonb, $5::text))"      \
	" AS verdict"

/* All three options as one reading, or NULL if there is none. */
static json_object *
reading_of(DgDocumentOptions options)
{
	json_object *reading;

	if (!dg_has_document_options(options))
		return NULL;
	reading = options.reading != NULL ? json_tokener_parse(options.reading) : NULL;
	if (reading == NULL)
		reading = dg_allocated(json_object_new_object());
	if (options.format != NULL)
		json_object_object_add(reading, "format", json_object_new_string(options.format));
	if (options.encoding != NULL)
		json_object_object_add(reading, "encoding", json_object_new_string(options.encoding));
	return reading;
}

/* Why the finding's file could not be read, or NULL. */
static const char *
unreadable_reason(const json_object *finding)
{
	const json_object *first =
		json_object_array_get_idx(json_object_object_get(finding, "changes"), 0);
	const char *code = dg_json_text(first, "code");

	return code != NULL && strcmp(code, "unreadable") == 0 ? dg_json_text(first, "actual") : NULL;
}

/* The findings by their contracts' names, so that one that is named twice is listed once. */
static json_object *
check_document(DgDatabase *database, DgArguments contracts, DgNamedFile file, json_object *reading,
			   const char *error)
{
	json_object *by_name = dg_allocated(json_object_new_object());

	for (int c = 0; c < contracts.count; c++)
	{
		json_object *rows = dg_json_rows(dg_run_query(
			database, CHECK_FILE_SQL,
			DG_PARAMETERS(DG_AS_TEXT(contracts.items[c]), DG_AS_BYTEA(file.bytes, file.length),
						  DG_AS_TEXT(file.name), DG_AS_TEXT(json_object_get_string(reading)),
						  DG_AS_TEXT(error))));

		for (size_t i = 0; i < json_object_array_length(rows); i++)
		{
			json_object *finding = json_object_get(json_object_array_get_idx(rows, i));

			dg_list_changes(finding);
			json_object_object_add(by_name, dg_json_text(finding, "name"), finding);
		}
		json_object_put(rows);
	}
	return by_name;
}

char *
dg_check_documents(DgDatabase *database, DgArguments contracts, const DgDocuments *documents,
				   DgDocumentOptions options, json_object *findings)
{
	const DgUnpacked *unpacked = &documents->unpacked;
	bool is_unpacked = unpacked->failure == DG_UNPACKED;
	json_object *reading = reading_of(options);
	char *error = NULL;

	for (int i = 0; i < (is_unpacked ? unpacked->count : 1); i++)
	{
		char *title = dg_document_title(documents, i);
		json_object *by_name;
		json_object_iter entry;

		dg_progress("Checking %s", title);
		by_name = check_document(database, contracts,
								 is_unpacked ? unpacked->files[i] : (DgNamedFile){.name = title},
								 reading, unpacked->error);
		json_object_object_foreachC(by_name, entry)
		{
			if (error == NULL && unreadable_reason(entry.val) != NULL)
				error = dg_document_error(documents, i, unreadable_reason(entry.val));
			json_object_object_add(entry.val, "file", json_object_new_string(title));
			json_object_array_add(findings, json_object_get(entry.val));
		}
		json_object_put(by_name);
		free(title);
	}
	json_object_put(reading);
	return error;
}
