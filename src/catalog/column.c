/* The catalog reader: the columns of relations and composite types. */
#include "postgres.h"

#include "catalog/pg_attribute.h"
#include "port/pg_bitutils.h"
#include "utils/fmgroids.h"

#include "catalog/attribute.h"
#include "catalog/column.h"
#include "catalog/described/rows.h"
#include "catalog/object_names.h"
#include "catalog/swept.h"
#include "catalog/type.h"
#include "server/scan.h"

static void
read_column(DgCatalog *catalog, const DgAttribute *attribute, bool as_table, DgColumn *column)
{
	*column = *dg_catalog_typed_column(catalog, attribute->type, attribute->modifier);
	column->name = attribute->name;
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

/* The array has the capacity that DG_APPEND would have given it, or more. */
static DgColumns
swept_columns(DgCatalog *catalog, const DgSwept *swept, bool as_table)
{
	uint32 capacity = pg_nextpower2_32(Max(swept->attribute_count, 4));
	DgColumns columns = {.items = palloc(capacity * sizeof(DgColumn))};

	for (int i = 0; i < swept->attribute_count; i++)
		if (swept->attributes[i].name != NULL)
			read_column(catalog, &swept->attributes[i], as_table, &columns.items[columns.count++]);
	return columns;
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
		return swept_columns(catalog, swept, as_table);
	ScanKeyInit(&keys[0], Anum_pg_attribute_attrelid, BTEqualStrategyNumber, F_OIDEQ,
				ObjectIdGetDatum(relation));
	ScanKeyInit(&keys[1], Anum_pg_attribute_attnum, BTGreaterStrategyNumber, F_INT2GT,
				Int16GetDatum(0));
	scan = catalog->described
			   ? dg_described_scan(catalog->described, AttributeRelationId,
								   Anum_pg_attribute_attrelid, relation)
			   : dg_scan(catalog->snapshot, AttributeRelationId, AttributeRelidNumIndexId, keys, 2);
	while ((row = dg_scan_next(&scan)) != NULL)
	{
		DgAttribute attribute = dg_attribute_from_row((Form_pg_attribute) GETSTRUCT(row));

		if (attribute.name == NULL)
			continue;
		attribute.name = pstrdup(attribute.name);
		columns.items = dg_grow(columns.items, columns.count, sizeof(DgColumn));
		read_column(catalog, &attribute, as_table, &columns.items[columns.count++]);
	}
	return columns;
}
