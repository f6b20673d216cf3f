/* What the files of the catalog reader share. */
#ifndef DG_CATALOG_INTERNAL_H
#define DG_CATALOG_INTERNAL_H

#include "catalog/pg_attribute.h"
#include "catalog/pg_class.h"

#include "catalog/reader.h"
#include "server/scan.h"

/* What a shape needs of a row of pg_attribute. */
typedef struct DgAttribute
{
	const char *name; /* NULL if the column was dropped */
	const char *default_expression;
	Oid type;
	int32 modifier;
	int16 number;
	bool not_null;
	bool has_default;
} DgAttribute;

/* The rows of a relation that was read ahead. */
typedef struct DgSwept
{
	DgRelation relation;
	DgAttribute *attributes; /* by number, with their defaults */
	int attribute_count;
	DgScan constraints;
	DgScan indexes;
} DgSwept;

/* NULL if the relation was not read ahead. */
extern const DgSwept *dg_swept_named(const DgCatalog *catalog, DgRelationName name);
extern const DgSwept *dg_swept(const DgCatalog *catalog, Oid relation);

/* Both point into the row. */
extern DgRelation dg_relation_from_row(Form_pg_class row, const char *schema);
extern DgAttribute dg_attribute_from_row(Form_pg_attribute row);

/* Can this row of pg_constraint, or of pg_index, have a say in a shape? */
extern bool dg_constraint_matters(HeapTuple row);
extern bool dg_index_matters(HeapTuple row);

/* A relation's columns as they are being read. */
typedef struct DgReading
{
	DgCatalog *catalog;
	const DgRelation *relation;
	const DgSwept *swept;
	DgColumns columns;
	List *deparse_context; /* built on first use */
} DgReading;

/* NULL if there is no such schema. */
extern const char *dg_catalog_schema_name(DgCatalog *catalog, Oid schema);

/*
 * The columns of a relation or composite type. not_null and has_default are DG_YES or unstated,
 * and default expressions may be unread. Without as_table they are a row type's fields, which carry
 * neither the table's NOT NULL nor its defaults.
 */
extern DgColumns dg_catalog_columns(DgCatalog *catalog, Oid relation, bool as_table);

/* A column with no name, holding all that follows from its type. */
extern DgColumn dg_catalog_typed_column(DgCatalog *catalog, Oid type, int32 modifier);

extern DgConstraints dg_catalog_constraints(DgReading *reading);

/*
 * The text of a default's or check's pg_node_tree. NULL if the catalog is a past one and something
 * that the expression names has changed since.
 */
extern const char *dg_catalog_deparse(DgReading *reading, Oid class_id, Oid object_id, Datum tree);

/* The same for an expression that names no column, in a catalog that is not a past one. */
extern const char *dg_catalog_deparse_default(DgCatalog *catalog, const char *tree);

/* Puts in force, and takes away, the settings under which names and constants are printed. */
extern void dg_catalog_fix_settings(DgCatalog *catalog);
extern void dg_catalog_restore_settings(DgCatalog *catalog);

#endif
