/*
 * Scans of the catalogs, and of our own tables, under a chosen snapshot.
 *
 * The syscaches know only the present, and would keep every column of every checked table.
 */
#ifndef DG_SCAN_H
#define DG_SCAN_H

#include "access/genam.h"
#include "access/htup_details.h"

typedef struct DgScan
{
	TupleDesc descriptor;
	Relation table;
	SysScanDesc scan; /* NULL when the rows come from a list */
	Snapshot filter;  /* set when the scan shows every version of the rows */
	List *rows;
	int position;
} DgScan;

extern DgScan dg_scan(Snapshot snapshot, Oid table, Oid index, ScanKey keys, int key_count);

/* Goes through a list of HeapTuple that an earlier scan copied. */
extern DgScan dg_scan_again(TupleDesc descriptor, List *rows);

/* The rows whose column, the first of the index, holds this OID. */
extern DgScan dg_scan_by_oid(Snapshot snapshot, Oid table, Oid index, AttrNumber column, Oid value);

/* The pg_depend rows that say what depends on an object, and what it depends on. */
extern DgScan dg_scan_dependants(Snapshot snapshot, Oid class_id, Oid object_id);
extern DgScan dg_scan_dependencies(Snapshot snapshot, Oid class_id, Oid object_id);

/* The next row. Returning NULL ends the scan; one that is left earlier needs dg_scan_end. */
extern HeapTuple dg_scan_next(DgScan *scan);
extern void dg_scan_end(DgScan *scan);

/* The fixed part of a copy of the first row, or NULL. Ends the scan. */
extern void *dg_scan_first(DgScan scan);

/* The same for the row with this OID in a catalog of objects. */
extern void *dg_scan_object(Snapshot snapshot, Oid class_id, Oid object_id);

/* A column of the scan's current row that may be null or of variable length; 0 if it is null. */
extern Datum dg_scan_column(const DgScan *scan, HeapTuple row, AttrNumber column);

#endif
