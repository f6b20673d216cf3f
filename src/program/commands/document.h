/* Documents on disk, which the database reads into shapes. */
#ifndef DG_PROGRAM_DOCUMENT_H
#define DG_PROGRAM_DOCUMENT_H

#include "program/support/database.h"

#define DG_FILE_FORMAT_HELP "json, xml, x12, csv or kv, if the name does not tell"
#define DG_ENCODING_HELP "the files' encoding, if it is not UTF-8"

/* The values of --file-format and --encoding; NULL leaves each to drift_infer(). */
typedef struct DgDocumentOptions
{
	const char *format;
	const char *encoding;
} DgDocumentOptions;

/* A file's shape as JSON text, which the caller frees. Failure is fatal, and names the file. */
extern char *dg_file_shape(DgDatabase *database, const char *path, DgDocumentOptions options);

#endif
