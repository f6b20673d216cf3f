/* The catalog reader: where its rows come from. */
#include "postgres.h"

#include "catalog/described/rows.h"
#include "catalog/lookup.h"

/* Every catalog of objects starts with its oid column. */
#define OID_COLUMN 1

DgScan
dg_catalog_scan(const DgCatalog *catalog, Oid table, Oid index, AttrNumber column, Oid value)
{
	if (catalog->described != NULL)
		return dg_described_scan(catalog->described, table, column, value);
	return dg_scan_by_oid(catalog->snapshot, table, index, column, value);
}

DgScan
dg_catalog_scan_all(const DgCatalog *catalog, Oid table)
{
	if (catalog->described != NULL)
		return dg_described_scan(catalog->described, table, 0, InvalidOid);
	return dg_scan(catalog->snapshot, table, InvalidOid, NULL, 0);
}

void *
dg_catalog_object(const DgCatalog *catalog, Oid class_id, Oid object_id)
{
	if (catalog->described != NULL)
		return dg_scan_first(
			dg_described_scan(catalog->described, class_id, OID_COLUMN, object_id));
	return dg_scan_object(catalog->snapshot, class_id, object_id);
}

void *
dg_catalog_required_object(const DgCatalog *catalog, Oid class_id, Oid object_id)
{
	void *row = dg_catalog_object(catalog, class_id, object_id);

	if (row == NULL)
		ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
				errmsg("catalog %u has no row for object %u", class_id, object_id));
	return row;
}
