/* The rows that were read ahead. */
#ifndef DG_CATALOG_SWEPT_H
#define DG_CATALOG_SWEPT_H

#include "catalog/attribute.h"
#include "catalog/snapshot.h"
#include "core/support/map.h"
#include "server/scan.h"

/* The rows of a relation that was read ahead. */
typedef struct DgSwept
{
	DgRelation relation;
	DgAttribute *attributes; /* by number, with their defaults */
	int attribute_count;
	DgScan constraints;
	DgScan indexes;
} DgSwept;

typedef struct DgSweep
{
	DgMap schemas; /* name to a DgMap, of name to DgSwept */
	DgIdMap *by_oid;
} DgSweep;

/* NULL if the relation was not read ahead. */
extern const DgSwept *dg_swept_named(const DgCatalog *catalog, DgRelationName name);
extern const DgSwept *dg_swept(const DgCatalog *catalog, Oid relation);

#endif
