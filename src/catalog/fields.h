/* The attributes of composite types, as the fields of columns. */
#ifndef DG_CATALOG_FIELDS_H
#define DG_CATALOG_FIELDS_H

#include "catalog/snapshot.h"

/* Gives the columns of composite types their fields, in place. */
extern void dg_catalog_list_fields(DgCatalog *catalog, DgColumns columns);

/* A column with no name, holding all that follows from the type. */
extern DgColumn dg_catalog_column_of(DgCatalog *catalog, Oid type);

#endif
