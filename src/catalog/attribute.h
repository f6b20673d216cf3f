/* Rows of pg_attribute, and columns by attribute number. */
#ifndef DG_CATALOG_ATTRIBUTE_H
#define DG_CATALOG_ATTRIBUTE_H

#include "catalog/pg_attribute.h"

#include "core/shape/shape.h"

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

/* The result points into the row. */
extern DgAttribute dg_attribute_from_row(Form_pg_attribute row);

/* The column with this attribute number, or NULL. */
extern DgColumn *dg_column_numbered(DgColumns columns, int number);

/* The names of the columns with these numbers, or with those in an array. */
extern DgStrings dg_column_names(DgColumns columns, const int16 *numbers, int count);
extern DgStrings dg_key_columns(DgColumns columns, Datum numbers);

#endif
