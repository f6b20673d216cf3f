/*
 * The catalog reader: the attributes of composite types, as the fields of columns.
 *
 * A type can hold another one twice, so the paths under a column can double with each level. Past
 * the limits below a shape lists less, since refusing would fail DDL that PostgreSQL accepts.
 */
#include "postgres.h"

#include "catalog/pg_type.h"

#include "catalog/column.h"
#include "catalog/fields.h"
#include "catalog/lookup.h"
#include "catalog/snapshot.h"
#include "catalog/type.h"

/* Once a shape has this many fields, a type that it has listed is not listed again. */
#define MAX_REPEATED_FIELDS 10000
#define MAX_DEPTH 50

#define EXPECTED_TYPES 8

typedef struct Listing
{
	DgCatalog *catalog;
	DgIdMap *listed; /* by type */
	int count;
} Listing;

/* They are shared, and have no fields of their own yet. */
static DgColumns *
attributes_of(DgCatalog *catalog, Oid type)
{
	DgColumns *attributes;

	if (catalog->attributes == NULL)
		catalog->attributes = dg_id_map(catalog->memory, EXPECTED_TYPES);
	attributes = dg_id_map_get(catalog->attributes, type);
	if (attributes == NULL)
	{
		MemoryContext caller = MemoryContextSwitchTo(catalog->memory);
		Form_pg_type row = dg_catalog_object(catalog, TypeRelationId, type);

		attributes = palloc(sizeof(DgColumns));
		*attributes = dg_catalog_columns(catalog, row->typrelid, false);
		dg_id_map_put(catalog->attributes, type, attributes);
		MemoryContextSwitchTo(caller);
	}
	return attributes;
}

static void
list_fields(Listing *listing, DgColumns columns, int depth)
{
	for (int i = 0; i < columns.count; i++)
	{
		DgColumn *column = &columns.items[i];
		DgColumns *attributes;

		if (!OidIsValid(column->fields_id))
			continue;
		dg_checkpoint();
		if (listing->listed == NULL)
			listing->listed = dg_id_map(CurrentMemoryContext, EXPECTED_TYPES);
		column->omits_fields =
			depth > MAX_DEPTH || (listing->count >= MAX_REPEATED_FIELDS &&
								  dg_id_map_get(listing->listed, column->fields_id) != NULL);
		if (column->omits_fields)
			continue;

		attributes = attributes_of(listing->catalog, column->fields_id);
		dg_id_map_put(listing->listed, column->fields_id, attributes);
		listing->count += attributes->count;
		column->states_fields = true;
		for (int a = 0; a < attributes->count; a++)
			DG_APPEND(column->fields, attributes->items[a]);
		list_fields(listing, column->fields, depth + 1);
	}
}

void
dg_catalog_list_fields(DgCatalog *catalog, DgColumns columns)
{
	list_fields(&(Listing){.catalog = catalog}, columns, 1);
}

DgColumn
dg_catalog_column_of(DgCatalog *catalog, Oid type)
{
	DgColumn column = *dg_catalog_typed_column(catalog, type, -1);

	dg_catalog_list_fields(catalog, (DgColumns){&column, 1});
	dg_catalog_restore_settings(catalog);
	return column;
}
