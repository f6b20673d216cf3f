/* The rows of a catalog, whether it is this database's or a described one's. */
#ifndef DG_CATALOG_LOOKUP_H
#define DG_CATALOG_LOOKUP_H

#include "catalog/snapshot.h"
#include "server/scan.h"

/* As dg_scan_by_oid and dg_scan_object. */
extern DgScan dg_catalog_scan(const DgCatalog *catalog, Oid table, Oid index, AttrNumber column,
							  Oid value);
extern void *dg_catalog_object(const DgCatalog *catalog, Oid class_id, Oid object_id);
extern DgScan dg_catalog_scan_all(const DgCatalog *catalog, Oid table);

/* For an object that cannot be missing. */
extern void *dg_catalog_required_object(const DgCatalog *catalog, Oid class_id, Oid object_id);

#endif
