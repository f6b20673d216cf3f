/* Tells a document's format from its first bytes. */
#ifndef DG_SNIFF_H
#define DG_SNIFF_H

#include "document/reader.h"

/* bytes may be in any encoding that extends ASCII. False if they look like no format. */
extern bool dg_sniff_format(DgSpan bytes, DgOrigin *format);

/* A format that partners send and that no reader takes, as in "Parquet". NULL for any other. */
extern const char *dg_foreign_format(DgSpan bytes);

#endif
