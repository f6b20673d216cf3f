/* Turns a document's bytes into the UTF-8 that the readers work in. */
#ifndef DG_ENCODING_H
#define DG_ENCODING_H

#include "document/reader.h"

/* Fails with 22023 unless the server or iconv knows the name. */
extern void dg_require_encoding(const char *name);

/* The encoding that a byte-order mark names, or NULL. The mark is taken off the bytes. */
extern const char *dg_take_byte_order_mark(DgSpan *bytes);

/* The encoding that an XML declaration names, or else UTF8. */
extern const char *dg_declared_encoding(DgSpan xml);

/* Fails with a line and an offset on bytes that do not convert. Valid UTF-8 is not copied. */
extern DgSpan dg_to_utf8(DgSpan bytes, const char *encoding);

#endif
