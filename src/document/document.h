/* Reads a JSON, XML, X12, CSV or key-value document into a shape. */
#ifndef DG_DOCUMENT_H
#define DG_DOCUMENT_H

#include "core/shape/shape.h"

/*
 * The document's shape, whose origin tells the format that it was read as. With is_text, the bytes
 * are in the database's encoding already. format, source and encoding may be NULL.
 *
 * Fails with 22023 if the format or the encoding is unknown or the format cannot be told, with
 * 22P02 on a malformed document, and with 54000 past a limit.
 */
extern DgShape *dg_document_shape(const char *bytes, size_t length, bool is_text,
								  const char *format, const char *source, const char *encoding);

/* Fails past driftguard.max_document_size. For callers that know the size before the bytes. */
extern void dg_document_check_size(size_t length);

/* Defines the settings that limit documents. */
extern void dg_document_init(void);

#endif
