/* Indexes, the constraints that they enforce, and partition keys. */
#ifndef DG_CATALOG_INDEXES_H
#define DG_CATALOG_INDEXES_H

#include "catalog/reading.h"

/* Can this row of pg_index have a say in a shape? */
extern bool dg_index_matters(HeapTuple row);

/* A row of pg_index that is a constraint. A unique key on plain columns goes to constraints. */
extern void dg_read_index_constraint(DgReading *reading, const DgScan *scan, HeapTuple row,
									 DgConstraints *constraints);

/* Each adds to reading->objects. */
extern void dg_read_indexes(DgReading *reading);
extern void dg_read_partition_key(DgReading *reading);

#endif
