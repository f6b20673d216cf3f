/* Reads a JSON, XML, X12, CSV or key-value document into a shape. */
#ifndef DG_DOCUMENT_H
#define DG_DOCUMENT_H

#include "document/outline.h"

/* Any of the strings may be NULL. */
typedef struct DgFile
{
	const char *bytes;
	size_t length;
	bool is_text;		  /* the bytes are in the database's encoding */
	const char *source;	  /* its name */
	const char *format;	  /* counts before the reading's */
	const char *encoding; /* likewise */
	const char *charset;  /* from its sender: counts after the reading's, if it is a known name */
} DgFile;

/*
 * The file's shape, whose origin tells the format that it was read as. reading may be NULL. So may
 * contract, which otherwise supplies the types for check_values, and names for a missing header.
 *
 * Fails with 22023 if the format or the encoding is unknown or the format cannot be told, with
 * 22P02 on a malformed document, and with 54000 past a limit.
 */
extern DgShape *dg_document_shape(DgFile file, const DgFileReading *reading,
								  const DgShape *contract);

/* Fails with 22023 if the reading, which may be NULL, names an unknown format or encoding. */
extern void dg_check_reading(const DgFileReading *reading);

/* Fails past driftguard.max_document_size. For callers that know the size before the bytes. */
extern void dg_document_check_size(size_t length);

/* One shape for many JSON documents, such as a column's. The text is in the database's encoding. */
extern DgOutline *dg_json_outline(const DgFileReading *reading);
extern void dg_json_outline_add(DgOutline *outline, const char *json);
extern DgShape *dg_json_outline_shape(const DgOutline *outline);

/* Defines the settings that limit documents. */
extern void dg_document_init(void);

#endif
