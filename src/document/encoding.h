/* Turns a document's bytes into the UTF-8 that the readers work in. */
#ifndef DG_ENCODING_H
#define DG_ENCODING_H

#include "document/reader.h"

/* Does the server or iconv know the name? The second fails with 22023 if not. */
extern bool dg_is_encoding(const char *name);
extern void dg_require_encoding(const char *name);

/* Is every byte below 128 sure to be the ASCII character, and never part of another? */
extern bool dg_encoding_extends_ascii(const char *name);

/* The encoding that a byte-order mark names, or NULL. The mark is taken off the bytes. */
extern const char *dg_take_byte_order_mark(DgSpan *bytes);

/* The encoding that an XML declaration names, or else UTF8. */
extern const char *dg_declared_encoding(DgSpan xml);

/*
 * Fails on bytes that do not convert, with their line and offset counted from file_start. Valid
 * UTF-8 is not copied.
 */
extern DgSpan dg_to_utf8(DgSpan bytes, const char *encoding, const char *file_start);

#endif
