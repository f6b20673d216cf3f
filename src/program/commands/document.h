/* Documents on disk, which the database reads. */
#ifndef DG_PROGRAM_DOCUMENT_H
#define DG_PROGRAM_DOCUMENT_H

#include "program/support/database.h"
#include "program/support/unpack.h"

/* The values of --file-format, --encoding and --reading, each of which may be NULL. */
typedef struct DgDocumentOptions
{
	const char *format;
	const char *encoding;
	const char *reading;
} DgDocumentOptions;

/* clang-format off */
#define DG_DOCUMENT_OPTIONS(options) \
	{"file-format", 0, "FORMAT", "json, xml, x12, csv or kv, if the name does not tell", \
	 .value = &(options).format}, \
	{"encoding", 0, "NAME", "the files' encoding, if it is not UTF-8", \
	 .value = &(options).encoding}, \
	{"reading", 0, "JSON", "how to read the files, such as '{\"delimiter\": \";\"}'", \
	 .value = &(options).reading}
/* clang-format on */

/* A file as it is on disk, and the documents that it holds. */
typedef struct DgDocuments
{
	const char *path;
	DgBytes bytes;
	DgUnpacked unpacked;
} DgDocuments;

extern bool dg_has_document_options(DgDocumentOptions options);

/* A --reading that the database would not take is fatal. */
extern void dg_check_document_options(DgDatabase *database, DgDocumentOptions options);

/* A file that cannot be opened is fatal. One that cannot be unpacked has its failure set. */
extern DgDocuments dg_open_documents(const char *path);
extern void dg_close_documents(DgDocuments *documents);

/* Makes a failure to unpack fatal. */
extern void dg_require_unpacked(const DgDocuments *documents);

/* What messages call one of the documents. The caller frees it. */
extern char *dg_document_title(const DgDocuments *documents, int position);

/* Why a document cannot be read, in terms of our options. The caller frees it. */
extern char *dg_document_error(const DgDocuments *documents, int position, const char *error);

/* A document's shape as JSON text, which the caller frees. Failure is fatal. */
extern char *dg_infer_shape(DgDatabase *database, const DgDocuments *documents, int position,
							DgDocumentOptions options);

#endif
