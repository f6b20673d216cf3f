/* Documents on disk, which the database reads. */
#include "program/commands/document.h"

#include <stdlib.h>
#include <string.h>

#include "program/support/file.h"
#include "program/support/terminal.h"

/* Without a reading, the call also suits a database that has not been updated. */
#define INFER_SQL "SELECT @extschema@.drift_infer($1, $2::text, $3::text, $4::text)"
#define INFER_WITH_READING_SQL                                                                     \
	"SELECT @extschema@.drift_infer($1, $2::text, $3::text, $4::text, $5::jsonb)"
#define CHECK_READING_SQL                                                                          \
	"SELECT @extschema@.drift_compare(shape, shape)"                                               \
	" FROM jsonb_build_object('columns', '[]'::jsonb, 'reading', $1::jsonb) AS shape"

bool
dg_has_document_options(DgDocumentOptions options)
{
	return options.format != NULL || options.encoding != NULL || options.reading != NULL;
}

void
dg_check_document_options(DgDatabase *database, DgDocumentOptions options)
{
	if (options.reading == NULL)
		return;
	if (!database->is_updated)
		dg_fatal("--reading needs a newer extension; run \"ALTER EXTENSION driftguard UPDATE\"");
	if (!dg_try_execute(database, CHECK_READING_SQL, DG_PARAMETERS(DG_AS_TEXT(options.reading))))
		dg_fatal("--reading: %s", database->error);
}

DgDocuments
dg_open_documents(const char *path)
{
	/* A file's name need not be valid UTF-8, as the database's text must. */
	char *name = strcmp(path, "-") != 0 ? dg_escaped(path) : NULL;
	DgDocuments documents = {.path = path};

	dg_progress("Reading %s", path);
	documents.bytes = dg_read_file(path);
	documents.unpacked =
		dg_unpack((DgNamedFile){name, documents.bytes.data, documents.bytes.length},
				  (size_t) DG_LARGEST_FILE_MB << 20);
	free(name);
	if (documents.unpacked.failure == DG_NO_ROOM)
		dg_require_unpacked(&documents);
	return documents;
}

void
dg_close_documents(DgDocuments *documents)
{
	dg_unpacked_free(&documents->unpacked);
	dg_bytes_free(&documents->bytes);
}

void
dg_require_unpacked(const DgDocuments *documents)
{
	if (documents->unpacked.failure != DG_UNPACKED)
		dg_fatal("%s: %s", documents->path, documents->unpacked.error);
}

char *
dg_document_title(const DgDocuments *documents, int position)
{
	const DgUnpacked *unpacked = &documents->unpacked;

	return dg_escaped(unpacked->is_archive && unpacked->failure == DG_UNPACKED
						  ? unpacked->files[position].name
						  : documents->path);
}

/* Our --format is another thing than the setting of that name. */
char *
dg_document_error(const DgDocuments *documents, int position, const char *error)
{
	char *title = dg_document_title(documents, position);
	char *first = dg_replaced(error, "the setting \"format\"", "the option --file-format");
	char *second = dg_replaced(first, "the setting \"encoding\"", "the option --encoding");
	char *message = dg_sprintf("%s: %s", title, second);

	free(second);
	free(first);
	free(title);
	return message;
}

char *
dg_infer_shape(DgDatabase *database, const DgDocuments *documents, int position,
			   DgDocumentOptions options)
{
	DgNamedFile file = documents->unpacked.files[position];
	DgParameters parameters = DG_PARAMETERS(
		DG_AS_BYTEA(file.bytes, file.length), DG_AS_TEXT(options.format), DG_AS_TEXT(file.name),
		DG_AS_TEXT(options.encoding), DG_AS_TEXT(options.reading));
	PGresult *result;
	char *shape;

	parameters.count -= options.reading == NULL;
	result = dg_try_query(database, options.reading != NULL ? INFER_WITH_READING_SQL : INFER_SQL,
						  parameters);
	if (result == NULL)
		dg_fatal("%s", dg_document_error(documents, position, database->error));
	shape = dg_sprintf("%s", PQgetvalue(result, 0, 0));
	PQclear(result);
	return shape;
}
