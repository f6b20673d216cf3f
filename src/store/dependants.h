/* The objects that depend on a relation or a column. sql/dependants.sql finds them. */
#ifndef DG_DEPENDANTS_H
#define DG_DEPENDANTS_H

#include "nodes/pg_list.h"
#include "utils/snapshot.h"

typedef struct DgDependant
{
	const char *kind;
	const char *name; /* can be NULL for one that has been dropped since the snapshot */
	const char *detail;
	bool needs_it; /* false for a part of the relation that would simply go along */
} DgDependant;

/* Of DgDependant. A NULL column stands for the whole relation. */
extern List *dg_dependants(Snapshot snapshot, Oid relation, const char *column);

#endif
