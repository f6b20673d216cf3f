/* Turns a document's bytes into the UTF-8 that the readers work in. */
#ifndef DG_ENCODING_H
#define DG_ENCODING_H

#include "document/reader.h"

typedef struct DgEncoded
{
	DgSpan bytes; /* with no byte-order mark, and in an encoding that extends ASCII */
	int encoding; /* the server's number for it, or -1 if nothing has said */
	bool is_valid;
} DgEncoded;

/* Text in the database's encoding. */
extern DgEncoded dg_encoded_text(DgSpan text);

/* A byte-order mark says more than the encoding's name, which may be NULL. */
extern DgEncoded dg_encoded_bytes(DgSpan bytes, const char *encoding);

/* Fails with a line and an offset on bytes that do not convert. Valid UTF-8 is not copied. */
extern DgSpan dg_to_utf8(DgEncoded encoded, DgOrigin format);

#endif
