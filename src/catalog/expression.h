/* Stored expressions as text. */
#ifndef DG_CATALOG_EXPRESSION_H
#define DG_CATALOG_EXPRESSION_H

#include "catalog/reading.h"

/* A pg_node_tree, read. NULL for 0. */
extern Node *dg_tree_of(Datum stored);

/*
 * The text of an expression that belongs to the object, or NULL for no tree. It is
 * DG_UNREADABLE_SQL if the catalog is a past one and something that the expression names has
 * changed since, or if the guard cannot get a lock that printing needs.
 */
extern const char *dg_catalog_print(DgReading *reading, Oid class_id, Oid object_id, Node *tree);

/* The same for a default's or check's pg_node_tree, with NULL if it is unreadable. */
extern const char *dg_catalog_deparse(DgReading *reading, Oid class_id, Oid object_id, Datum tree);

/* The same for a default, whose text may be known already. */
extern const char *dg_catalog_default(DgReading *reading, Oid default_id, Datum tree);

/* The same for an expression that names no column, in a catalog that is not a past one. */
extern const char *dg_catalog_deparse_default(DgCatalog *catalog, const char *tree);

#endif
