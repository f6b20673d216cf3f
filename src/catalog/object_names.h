/* The names of schemas, collations, roles and the like, at a catalog's moment. */
#ifndef DG_CATALOG_OBJECT_NAMES_H
#define DG_CATALOG_OBJECT_NAMES_H

#include "catalog/snapshot.h"

/* NULL if there is no such schema. */
extern const char *dg_catalog_schema_name(DgCatalog *catalog, Oid schema);

/*
 * The name of a collation, function, operator or operator class as SQL spells it, or of a role or
 * access method unquoted. A default operator class has an empty name, and role 0 is "public".
 */
extern const char *dg_catalog_name_of(DgCatalog *catalog, Oid class_id, Oid object_id);

/* NULL for the database's default, and for none. */
extern const char *dg_catalog_collation(DgCatalog *catalog, Oid collation);

#endif
