/* What rename inference works on: the columns under one parent, on each side of a comparison. */
#ifndef DG_RENAME_SIBLINGS_H
#define DG_RENAME_SIBLINGS_H

#include "core/shape/shape.h"

/* A column of one side. Every sibling is listed, in order, since matched ones show position. */
typedef struct DgSibling
{
	const DgColumn *column;
	const char *name; /* its own name, without its parent's path */
	int match;		  /* its partner's index on the other side, or -1 if it has none yet */

	/* Set on the source's side, for an inferred partner. */
	double confidence;
	bool is_doubtful; /* a word of the name was replaced, and position does not back the pair */
} DgSibling;

typedef struct DgSiblings
{
	DgSibling *items;
	int count;
} DgSiblings;

typedef struct DgRenameEvidence
{
	/* Both sides are whole relations in catalog order, so position counts. */
	bool positional;

	/* Whether target's type meets source's. */
	bool (*types_match)(const DgColumn *source, const DgColumn *target, const void *context);
	const void *context;
} DgRenameEvidence;

#endif
