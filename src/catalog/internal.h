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
	Oid collation;
	int32 modifier;
	int16 number;
	char identity;
	char generated;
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
	DgObjects objects;
	bool is_for_comparing;
	List *deparse_context; /* built on first use */
} DgReading;

/* NULL if there is no such schema. */
extern const char *dg_catalog_schema_name(DgCatalog *catalog, Oid schema);

/*
 * The name of a collation, function, operator or operator class as SQL spells it, or of a role or
 * access method unquoted. A default operator class has an empty name, and role 0 is "public".
 */
extern const char *dg_catalog_name_of(DgCatalog *catalog, Oid class_id, Oid object_id);

/* NULL for the database's default, and for none. */
extern const char *dg_catalog_collation(DgCatalog *catalog, Oid collation);

/* The names of the columns with these numbers, or with those in an array. */
extern DgStrings dg_column_names(DgColumns columns, const int16 *numbers, int count);
extern DgStrings dg_key_columns(DgColumns columns, Datum numbers);

/*
 * The columns of a relation or composite type. not_null and has_default are DG_YES or unstated,
 * and default expressions may be unread. Without as_table they are a row type's fields, which carry
 * neither the table's NOT NULL nor its defaults.
 */
extern DgColumns dg_catalog_columns(DgCatalog *catalog, Oid relation, bool as_table);

/* Gives the columns of composite types their fields, in place. */
extern void dg_catalog_list_fields(DgCatalog *catalog, DgColumns columns);

/* A column with no name, holding all that follows from its type, except fields. */
extern DgColumn dg_catalog_typed_column(DgCatalog *catalog, Oid type, int32 modifier);

extern DgConstraints dg_catalog_constraints(DgReading *reading);

/*
 * Has the transaction changed or dropped something that the object named before it? own_relation is
 * one whose names the caller supplies itself, or InvalidOid.
 */
extern bool dg_names_changed_object(DgCatalog *past, Oid class_id, Oid object_id, Oid own_relation);

/* A pg_node_tree, read. NULL for 0. */
extern Node *dg_tree_of(Datum stored);

/*
 * The text of an expression that belongs to the object, or NULL for no tree. It is
 * DG_UNREADABLE_SQL if the catalog is a past one and something that the expression names has
 * changed since.
 */
extern const char *dg_catalog_print(DgReading *reading, Oid class_id, Oid object_id, Node *tree);

/* The same for a query, or an expression that may have subqueries. */
extern const char *dg_catalog_print_with_queries(DgReading *reading, Oid class_id, Oid object_id,
												 Node *tree);

/* The same for a default's or check's pg_node_tree, with NULL if it is unreadable. */
extern const char *dg_catalog_deparse(DgReading *reading, Oid class_id, Oid object_id, Datum tree);

/* The same for an expression that names no column, in a catalog that is not a past one. */
extern const char *dg_catalog_deparse_default(DgCatalog *catalog, const char *tree);

/* Only the guard's catalogs come in pairs. A wait in the lock manager could deadlock its commit. */
static inline bool
dg_is_read_for_guard(const DgReading *reading)
{
	return reading->catalog->past != NULL || reading->catalog->present != NULL;
}

/*
 * The guard found a relation busy that it needs to print the object. True after a pause, to try
 * again. False if the text is not needed, or with a WARNING if there has been enough waiting.
 */
extern bool dg_pause_to_print(const DgReading *reading, Oid class_id, Oid object_id);

/* Puts in force, and takes away, the settings under which names and constants are printed. */
extern void dg_catalog_fix_settings(DgCatalog *catalog);
extern void dg_catalog_restore_settings(DgCatalog *catalog);

#endif
