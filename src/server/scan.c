/* Scans of tables under a chosen snapshot. Each holds its locks only while it runs. */
#include "postgres.h"

#include "access/heapam.h"
#include "access/table.h"
#include "access/tableam.h"
#include "access/xact.h"
#include "catalog/catalog.h"
#include "catalog/objectaddress.h"
#include "catalog/pg_am.h"
#include "catalog/pg_attrdef.h"
#include "catalog/pg_depend.h"
#include "utils/fmgroids.h"
#include "utils/rel.h"
#include "utils/snapmgr.h"

#include "server/scan.h"

/* Every catalog of objects starts with its oid column. */
#define OID_COLUMN 1

#define CACHE_LINE_BYTES 64

DgScan
dg_scan(Snapshot snapshot, Oid table, Oid index, ScanKey keys, int key_count)
{
	DgScan scan = {.table = table_open(table, AccessShareLock)};

	scan.descriptor = RelationGetDescr(scan.table);

	/* An MVCC scan would take predicate locks, and cause serialization failures. */
	if (IsolationIsSerializable() && !IsCatalogRelationOid(table) && snapshot != NULL &&
		IsMVCCSnapshot(snapshot))
	{
		scan.filter = snapshot;
		snapshot = SnapshotAny;
	}
	scan.scan = systable_beginscan(scan.table, index, OidIsValid(index), snapshot, key_count, keys);
	return scan;
}

DgScan
dg_scan_again(TupleDesc descriptor, List *rows)
{
	return (DgScan){.descriptor = descriptor, .rows = rows};
}

DgScan
dg_scan_by_oid(Snapshot snapshot, Oid table, Oid index, AttrNumber column, Oid value)
{
	ScanKeyData key;

	ScanKeyInit(&key, column, BTEqualStrategyNumber, F_OIDEQ, ObjectIdGetDatum(value));
	return dg_scan(snapshot, table, index, &key, 1);
}

static DgScan
scan_depend(Snapshot snapshot, Oid index, AttrNumber class_column, Oid class_id, Oid object_id)
{
	ScanKeyData keys[2];

	ScanKeyInit(&keys[0], class_column, BTEqualStrategyNumber, F_OIDEQ, ObjectIdGetDatum(class_id));
	ScanKeyInit(&keys[1], class_column + 1, BTEqualStrategyNumber, F_OIDEQ,
				ObjectIdGetDatum(object_id));
	return dg_scan(snapshot, DependRelationId, index, keys, 2);
}

DgScan
dg_scan_dependants(Snapshot snapshot, Oid class_id, Oid object_id)
{
	return scan_depend(snapshot, DependReferenceIndexId, Anum_pg_depend_refclassid, class_id,
					   object_id);
}

DgScan
dg_scan_dependencies(Snapshot snapshot, Oid class_id, Oid object_id)
{
	return scan_depend(snapshot, DependDependerIndexId, Anum_pg_depend_classid, class_id,
					   object_id);
}

/*
 * For reading a whole catalog. Passing each row through a slot would be a third of the work, and
 * waiting for memory another third. The rows that come next in a page lie at lower addresses.
 */
static HeapTuple
next_in_heap(TableScanDesc scan)
{
	HeapTuple row = heap_getnext(scan, ForwardScanDirection);

	if (row != NULL && ItemPointerGetOffsetNumber(&row->t_self) == FirstOffsetNumber)
		for (int back = 0; back < BLCKSZ; back += CACHE_LINE_BYTES)
			__builtin_prefetch((char *) row->t_data + CACHE_LINE_BYTES - back);
	return row;
}

static HeapTuple
next_visible(const DgScan *scan)
{
	HeapTuple row;

	do
		row = systable_getnext(scan->scan);
	while (row != NULL && scan->filter != NULL &&
		   !table_tuple_satisfies_snapshot(scan->table, scan->scan->slot, scan->filter));
	return row;
}

HeapTuple
dg_scan_next(DgScan *scan)
{
	HeapTuple row;

	if (scan->scan == NULL)
		return scan->position < list_length(scan->rows) ? list_nth(scan->rows, scan->position++)
														: NULL;

	if (scan->scan->irel == NULL && scan->filter == NULL &&
		scan->table->rd_rel->relam == HEAP_TABLE_AM_OID)
		row = next_in_heap(scan->scan->scan);
	else
		row = next_visible(scan);
	if (row == NULL)
		dg_scan_end(scan);
	return row;
}

void
dg_scan_end(DgScan *scan)
{
	if (scan->scan == NULL)
		return;
	systable_endscan(scan->scan);
	table_close(scan->table, AccessShareLock);
}

void *
dg_scan_first(DgScan scan)
{
	HeapTuple row = dg_scan_next(&scan);

	if (row == NULL)
		return NULL;
	row = heap_copytuple(row);
	dg_scan_end(&scan);
	return GETSTRUCT(row);
}

void *
dg_scan_object(Snapshot snapshot, Oid class_id, Oid object_id)
{
	Oid index =
		class_id == AttrDefaultRelationId ? AttrDefaultOidIndexId : get_object_oid_index(class_id);

	return dg_scan_first(dg_scan_by_oid(snapshot, class_id, index, OID_COLUMN, object_id));
}

Datum
dg_scan_column(const DgScan *scan, HeapTuple row, AttrNumber column)
{
	bool is_null;
	Datum value = heap_getattr(row, column, scan->descriptor, &is_null);

	return is_null ? (Datum) 0 : value;
}
