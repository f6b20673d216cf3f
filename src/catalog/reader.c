/* The catalog reader: assembles a relation's shape from its parts. */
#include "postgres.h"

#include "catalog/pg_attrdef.h"
#include "catalog/pg_class.h"

#include "catalog/attribute.h"
#include "catalog/column.h"
#include "catalog/constraint.h"
#include "catalog/expression.h"
#include "catalog/fields.h"
#include "catalog/lookup.h"
#include "catalog/objects.h"
#include "catalog/reader.h"
#include "catalog/snapshot.h"
#include "catalog/swept.h"

static void
read_defaults(DgReading *reading)
{
	DgScan scan = dg_catalog_scan(reading->catalog, AttrDefaultRelationId, AttrDefaultIndexId,
								  Anum_pg_attrdef_adrelid, reading->relation->oid);
	HeapTuple row;

	while ((row = dg_scan_next(&scan)) != NULL)
	{
		Form_pg_attrdef stored = (Form_pg_attrdef) GETSTRUCT(row);
		DgColumn *column = dg_column_numbered(reading->columns, stored->adnum);
		Datum tree = dg_scan_column(&scan, row, Anum_pg_attrdef_adbin);

		if (column != NULL && column->generated != NULL)
			column->generated =
				reading->is_for_comparing
					? dg_catalog_print(reading, AttrDefaultRelationId, stored->oid,
									   dg_tree_of(tree))
					: dg_catalog_deparse(reading, AttrDefaultRelationId, stored->oid, tree);
		else if (column != NULL && column->has_default == DG_YES && reading->swept == NULL)
			column->default_expression = dg_catalog_default(reading, stored->oid, tree);
	}
}

static void
state_guarantees(DgReading *reading)
{
	bool has_unread = false;

	for (int i = 0; i < reading->columns.count; i++)
	{
		DgColumn *column = &reading->columns.items[i];

		has_unread |=
			column->generated != NULL || (column->has_default == DG_YES && reading->swept == NULL);
		if (column->not_null == DG_UNSTATED)
			column->not_null = DG_NO;
		if (column->has_default == DG_UNSTATED)
			column->has_default = DG_NO;
	}
	if (has_unread)
		read_defaults(reading);
}

/* An outer join puts nulls in a view's column even if its domain forbids them. */
static void
withdraw_guarantees(DgColumns columns)
{
	for (int i = 0; i < columns.count; i++)
	{
		columns.items[i].not_null = columns.items[i].has_default = DG_UNSTATED;
		columns.items[i].domain_default = NULL;
	}
}

static DgRelationKind
kind_of(const DgRelation *relation)
{
	switch (relation->relkind)
	{
		case RELKIND_VIEW:
			return DG_VIEW;
		case RELKIND_MATVIEW:
			return DG_MATERIALIZED_VIEW;
		case RELKIND_FOREIGN_TABLE:
			return DG_FOREIGN_TABLE;
		default:
			return DG_TABLE;
	}
}

static DgShape *
read_shape(DgCatalog *catalog, const DgRelation *relation, DgInclude include, bool is_for_comparing)
{
	DgReading reading = {.catalog = catalog,
						 .relation = relation,
						 .is_for_comparing = is_for_comparing,
						 .swept = dg_swept(catalog, relation->oid),
						 .columns = dg_catalog_columns(catalog, relation->oid, true)};
	DgShape *shape = palloc0(sizeof(DgShape));

	shape->origin = DG_RELATION;
	shape->kind = kind_of(relation);
	shape->is_complete = true;
	shape->include = include;
	shape->row_security = relation->row_security;
	shape->source = dg_relation_text(relation->name);
	shape->columns = reading.columns;
	dg_catalog_list_fields(catalog, shape->columns);
	if (shape->kind == DG_VIEW || shape->kind == DG_MATERIALIZED_VIEW)
		withdraw_guarantees(reading.columns);
	else
		state_guarantees(&reading);

	shape->states_constraints = shape->kind != DG_VIEW;
	if (shape->states_constraints)
		shape->constraints = dg_catalog_constraints(&reading);
	shape->objects = dg_catalog_objects(&reading, include);
	dg_catalog_restore_settings(catalog);
	return shape;
}

DgShape *
dg_catalog_shape(DgCatalog *catalog, const DgRelation *relation)
{
	return read_shape(catalog, relation, 0, false);
}

DgShape *
dg_catalog_shape_with(DgCatalog *catalog, const DgRelation *relation, DgInclude include)
{
	return read_shape(catalog, relation, include, false);
}

DgShape *
dg_catalog_shape_to_compare(DgCatalog *catalog, const DgRelation *relation, DgInclude include)
{
	return read_shape(catalog, relation, include, true);
}
