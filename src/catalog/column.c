/* The catalog reader: the columns of relations and composite types. */
#include "postgres.h"

#include "catalog/pg_attribute.h"
#include "utils/fmgroids.h"

#include "catalog/attribute.h"
#include "catalog/column.h"
#include "catalog/object_names.h"
#include "catalog/swept.h"
#include "catalog/type.h"
#include "server/scan.h"

static void
add_column(DgCatalog *catalog, DgColumns *columns, const DgAttribute *attribute, bool as_table)
{
	DgColumn *column;

	if (attribute->name == NULL)
		return;
	DG_APPEND(*columns, dg_catalog_typed_column(catalog, attribute->type, attribute->modifier));
	column = &columns->items[columns->count - 1];
	column->name = pstrdup(attribute->name);
	column->number = attribute->number;
	column->collation = dg_catalog_collation(catalog, attribute->collation);
	if (!as_table)
	{
		column->domain_default = NULL;
		return;
	}
	if (attribute->not_null)
		column->not_null = DG_YES;
	if (attribute->identity)
		column->identity = attribute->identity == ATTRIBUTE_IDENTITY_ALWAYS
							   ? DG_IDENTITY_ALWAYS
							   : DG_IDENTITY_BY_DEFAULT;
	if (attribute->generated)
	{
		/* read_defaults fills it in. */
		column->generated = DG_UNREADABLE_SQL;
		column->is_virtual = attribute->generated != ATTRIBUTE_GENERATED_STORED;
	}
	if (attribute->has_default)
	{
		column->has_default = DG_YES;
		column->default_expression = attribute->default_expression;
	}
}

DgColumns
dg_catalog_columns(DgCatalog *catalog, Oid relation, bool as_table)
{
	const DgSwept *swept = dg_swept(catalog, relation);
	DgColumns columns = {0};
	ScanKeyData keys[2];
	DgScan scan;
	HeapTuple row;

	if (swept != NULL)
	{
		for (int i = 0; i < swept->attribute_count; i++)
			add_column(catalog, &columns, &swept->attributes[i], as_table);
		return columns;
	}
	ScanKeyInit(&keys[0], Anum_pg_attribute_attrelid, BTEqualStrategyNumber, F_OIDEQ,
				ObjectIdGetDatum(relation));
	ScanKeyInit(&keys[1], Anum_pg_attribute_attnum, BTGreaterStrategyNumber, F_INT2GT,
				Int16GetDatum(0));
	scan = dg_scan(catalog->snapshot, AttributeRelationId, AttributeRelidNumIndexId, keys, 2);
	while ((row = dg_scan_next(&scan)) != NULL)
	{
		DgAttribute attribute = dg_attribute_from_row((Form_pg_attribute) GETSTRUCT(row));

		add_column(catalog, &columns, &attribute, as_table);
	}
	return columns;
}
