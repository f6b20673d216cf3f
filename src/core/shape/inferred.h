/* What is inferred from documents, and how two findings about one path merge. */
#ifndef DG_INFERRED_H
#define DG_INFERRED_H

#include "core/shape/shape.h"

typedef enum DgInferred
{
	DG_INFERRED_NULL,
	DG_INFERRED_STRING,
	DG_INFERRED_INTEGER,
	DG_INFERRED_NUMBER,
	DG_INFERRED_BOOLEAN,
	DG_INFERRED_DATE,
	DG_INFERRED_TIMESTAMP,
	DG_INFERRED_OBJECT,
	DG_INFERRED_ARRAY,
	DG_INFERRED_MIXED
} DgInferred;

extern const char *const dg_inferred_names[DG_INFERRED_MIXED + 1];

/* False if the type, which may be NULL, is not one of the names above. */
extern bool dg_inferred_from_name(const char *type, DgInferred *inferred);

/* The narrowest type that holds both, in a document of this format. */
extern DgInferred dg_inferred_merge(DgInferred a, DgInferred b, DgOrigin format);

/*
 * A format_version lists, separated by commas, every version that was seen. This gives known
 * itself if seen brings no other. Either may be NULL.
 */
extern const char *dg_format_versions_merge(const char *known, const char *seen);

#endif
