/* Finding relations and functions. */
#ifndef DG_CATALOG_RELATION_H
#define DG_CATALOG_RELATION_H

#include "catalog/pg_class.h"
#include "catalog/pg_proc.h"
#include "nodes/pg_list.h"

#include "catalog/snapshot.h"

/* Any kind of relation, or NULL. */
extern DgRelation *dg_catalog_relation(DgCatalog *catalog, Oid oid);

/* A relation that has a shape, or NULL. */
extern DgRelation *dg_catalog_find(DgCatalog *catalog, DgRelationName name);

/* The schema's relations that have a shape, in order of name. */
extern List *dg_catalog_relations_in(DgCatalog *catalog, Oid schema);

/* Is it a table, a partitioned or foreign table, a view or a materialized view? */
extern bool dg_relation_has_shape(const DgRelation *relation);

/* The function with this OID, or NULL. */
extern DgRelation *dg_catalog_function(DgCatalog *catalog, Oid oid);

/* The result points into the row. */
extern DgRelation dg_relation_from_row(Form_pg_class row, const char *schema);

/* The result has its own copy of the name. */
extern DgRelation *dg_function_from_row(Form_pg_proc row, const char *schema);

#endif
