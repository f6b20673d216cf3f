/* Parents and children, by inheritance or partitioning. */
#include "postgres.h"

#include "catalog/pg_inherits.h"

#include "catalog/inheritance.h"
#include "server/scan.h"

static List *
follow_inheritance(Snapshot snapshot, Oid relation, Oid index, AttrNumber from, AttrNumber to)
{
	List *found = list_make1_oid(relation);

	for (int i = 0; i < list_length(found); i++)
	{
		DgScan scan =
			dg_scan_by_oid(snapshot, InheritsRelationId, index, from, list_nth_oid(found, i));
		HeapTuple row;

		while ((row = dg_scan_next(&scan)) != NULL)
			found = list_append_unique_oid(found, DatumGetObjectId(dg_scan_column(&scan, row, to)));
	}
	return found;
}

List *
dg_with_ancestors(Snapshot snapshot, Oid relation)
{
	return follow_inheritance(snapshot, relation, InheritsRelidSeqnoIndexId,
							  Anum_pg_inherits_inhrelid, Anum_pg_inherits_inhparent);
}

List *
dg_with_descendants(Snapshot snapshot, Oid relation)
{
	return follow_inheritance(snapshot, relation, InheritsParentIndexId, Anum_pg_inherits_inhparent,
							  Anum_pg_inherits_inhrelid);
}
