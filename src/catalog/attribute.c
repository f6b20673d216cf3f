/* The catalog reader: rows of pg_attribute, and columns by attribute number. */
#include "postgres.h"

#include "utils/array.h"

#include "catalog/attribute.h"

DgAttribute
dg_attribute_from_row(Form_pg_attribute row)
{
	return (DgAttribute){
		.name = row->attisdropped ? NULL : NameStr(row->attname),
		.type = row->atttypid,
		.modifier = row->atttypmod,
		.collation = row->attcollation,
		.number = row->attnum,
		.identity = row->attidentity,
		.generated = row->attgenerated,
		.not_null = row->attnotnull,
		/* A generation expression is stored as a default, and is not one. */
		.has_default = row->atthasdef && !row->attgenerated,
	};
}

DgColumn *
dg_column_numbered(DgColumns columns, int number)
{
	/* Dropped columns only move a column towards the front. */
	for (int i = Min(number, columns.count) - 1; i >= 0; i--)
		if (columns.items[i].number == number)
			return &columns.items[i];
	return NULL;
}

DgStrings
dg_column_names(DgColumns columns, const int16 *numbers, int count)
{
	DgStrings names = {0};

	for (int i = 0; i < count; i++)
	{
		const DgColumn *column = dg_column_numbered(columns, numbers[i]);

		if (column == NULL)
			return (DgStrings){0};
		DG_APPEND(names, column->name);
	}
	return names;
}

DgStrings
dg_key_columns(DgColumns columns, Datum numbers)
{
	ArrayType *array = DatumGetArrayTypeP(numbers);

	return dg_column_names(columns, (const int16 *) ARR_DATA_PTR(array),
						   ArrayGetNItems(ARR_NDIM(array), ARR_DIMS(array)));
}
