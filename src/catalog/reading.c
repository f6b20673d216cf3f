/* The catalog reader: what the parts of a shape share while they are read. */
#include "postgres.h"

#include "catalog/pg_class.h"

#include "catalog/lookup.h"
#include "catalog/reading.h"

Datum
dg_relation_column(const DgReading *reading, AttrNumber column)
{
	DgScan scan = dg_catalog_scan(reading->catalog, RelationRelationId, ClassOidIndexId,
								  Anum_pg_class_oid, reading->relation->oid);
	Datum value = 0;
	HeapTuple row;

	while ((row = dg_scan_next(&scan)) != NULL)
		if ((value = dg_scan_column(&scan, row, column)) != 0)
			value = PointerGetDatum(PG_DETOAST_DATUM_COPY(value));
	return value;
}
