/* The columns of relations and composite types. */
#ifndef DG_CATALOG_COLUMN_H
#define DG_CATALOG_COLUMN_H

#include "catalog/snapshot.h"

/*
 * The columns of a relation or composite type. not_null and has_default are DG_YES or unstated,
 * and default expressions may be unread. Without as_table they are a row type's fields, which carry
 * neither the table's NOT NULL nor its defaults.
 */
extern DgColumns dg_catalog_columns(DgCatalog *catalog, Oid relation, bool as_table);

#endif
