/* The catalog reader: what stands around a relation's columns. Each adds to reading->objects. */
#ifndef DG_CATALOG_OBJECTS_H
#define DG_CATALOG_OBJECTS_H

#include "catalog/internal.h"

/* Reads the groups that are asked for, and sorts all of the reading's objects. */
extern DgObjects dg_catalog_objects(DgReading *reading, DgInclude include);

/* A row of pg_index that is a constraint. A unique key on plain columns goes to constraints. */
extern void dg_read_index_constraint(DgReading *reading, const DgScan *scan, HeapTuple row,
									 DgConstraints *constraints);

extern void dg_read_indexes(DgReading *reading);
extern void dg_read_partition_key(DgReading *reading);
extern void dg_read_triggers(DgReading *reading);
extern void dg_read_policies(DgReading *reading);
extern void dg_read_grants(DgReading *reading);
extern void dg_read_replication(DgReading *reading);
extern void dg_read_view(DgReading *reading);

/* A copy of a column of the relation's row in pg_class that may be null; 0 if it is. */
extern Datum dg_relation_column(const DgReading *reading, AttrNumber column);

#endif
