/* Documents on disk, which the database reads into shapes. */
#include "program/commands/document.h"

#include <stdlib.h>
#include <string.h>

#include "program/support/file.h"
#include "program/support/terminal.h"

/* The server's advice is for those who call it from SQL, and our --format is another thing. */
static char *
in_terms_of_options(const char *error)
{
	return dg_replaced(dg_replaced(error, "argument \"format\"", "option --file-format"),
					   "argument \"encoding\"", "option --encoding");
}

char *
dg_file_shape(DgDatabase *database, const char *path, DgDocumentOptions options)
{
	/* A file's name need not be valid UTF-8, as the database's text must. */
	char *source = strcmp(path, "-") != 0 ? dg_escaped(path) : NULL;
	DgBytes bytes;
	PGresult *result;
	char *shape;

	dg_progress("Reading %s", path);
	bytes = dg_read_file(path);
	result = dg_try_query(
		database, "SELECT @extschema@.drift_infer($1, $2::text, $3::text, $4::text)",
		DG_PARAMETERS(DG_AS_BYTEA(bytes.data, bytes.length), DG_AS_TEXT(options.format),
					  DG_AS_TEXT(source), DG_AS_TEXT(options.encoding)));
	if (result == NULL)
		dg_fatal("%s: %s", path, in_terms_of_options(database->error));
	shape = dg_sprintf("%s", PQgetvalue(result, 0, 0));
	PQclear(result);
	dg_bytes_free(&bytes);
	free(source);
	return shape;
}
