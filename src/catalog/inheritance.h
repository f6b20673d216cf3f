/* Parents and children, by inheritance or partitioning. No lock is taken on any of them. */
#ifndef DG_INHERITANCE_H
#define DG_INHERITANCE_H

#include "nodes/pg_list.h"
#include "utils/snapshot.h"

/* Lists of OIDs that start with the relation. A NULL snapshot stands for the present. */
extern List *dg_with_ancestors(Snapshot snapshot, Oid relation);
extern List *dg_with_descendants(Snapshot snapshot, Oid relation);

#endif
