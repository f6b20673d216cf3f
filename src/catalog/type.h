/* Types as shapes describe them. */
#ifndef DG_CATALOG_TYPE_H
#define DG_CATALOG_TYPE_H

#include "catalog/snapshot.h"

/* A column with no name, holding all that follows from its type, except fields. */
extern const DgColumn *dg_catalog_typed_column(DgCatalog *catalog, Oid type, int32 modifier);

/* The type's name as shapes spell it. */
extern const char *dg_catalog_type_name(DgCatalog *catalog, Oid type, int32 modifier);

#endif
