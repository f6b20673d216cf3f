/* The catalog reader: finds relations and reads their columns. */
#include "postgres.h"

#include "catalog/pg_attrdef.h"
#include "catalog/pg_namespace.h"
#include "utils/fmgroids.h"
#include "utils/inval.h"
#include "utils/snapmgr.h"

#include "catalog/objects.h"

static DgCatalog *
catalog_at(Snapshot snapshot, DgChangedTest changed)
{
	DgCatalog *catalog = palloc0(sizeof(DgCatalog));

	catalog->snapshot = RegisterSnapshot(snapshot);
	catalog->changed = changed;
	catalog->memory = CurrentMemoryContext;
	return catalog;
}

DgCatalog *
dg_catalog_open(void)
{
	DgCatalog *catalog = catalog_at(GetLatestSnapshot(), NULL);

	/* Deparsing reads the syscaches, which must not be older than the snapshot. */
	AcceptInvalidationMessages();
	return catalog;
}

DgCatalog *
dg_catalog_open_before(DgCatalog *now, CommandId first_command, DgChangedTest changed)
{
	DgCatalog *before;

	PushCopiedSnapshot(now->snapshot);
	before = catalog_at(GetActiveSnapshot(), changed);
	PopActiveSnapshot();
	before->snapshot->curcid = first_command;
	before->present = now;
	now->past = before;
	return before;
}

void
dg_catalog_close(DgCatalog *catalog)
{
	catalog->sweep = NULL;
	dg_catalog_restore_settings(catalog);
	UnregisterSnapshot(catalog->snapshot);
}

const char *
dg_catalog_schema_name(DgCatalog *catalog, Oid schema)
{
	Form_pg_namespace row = dg_scan_object(catalog->snapshot, NamespaceRelationId, schema);

	return row ? NameStr(row->nspname) : NULL;
}

DgRelation
dg_relation_from_row(Form_pg_class row, const char *schema)
{
	return (DgRelation){
		.oid = row->oid,
		.name = {.schema = schema, .name = NameStr(row->relname)},
		.schema_oid = row->relnamespace,
		.owner = row->relowner,
		.row_type = row->reltype,
		.relkind = row->relkind,
		.is_temporary = row->relpersistence == RELPERSISTENCE_TEMP,
		.is_partition = row->relispartition,
		.has_indexes = row->relhasindex,
		.is_logged = row->relpersistence == RELPERSISTENCE_PERMANENT,
		.replica_identity = row->relreplident,
		.row_security = !row->relrowsecurity	   ? DG_ROW_SECURITY_UNSTATED
						: row->relforcerowsecurity ? DG_ROW_SECURITY_FORCED
												   : DG_ROW_SECURITY_ENABLED,
	};
}

static DgRelation *
allocated(DgRelation relation)
{
	return memcpy(palloc(sizeof(DgRelation)), &relation, sizeof(DgRelation));
}

DgRelation *
dg_catalog_relation(DgCatalog *catalog, Oid oid)
{
	const DgSwept *swept = dg_swept(catalog, oid);
	Form_pg_class row;
	const char *schema;

	if (swept != NULL)
		return allocated(swept->relation);
	row = dg_scan_object(catalog->snapshot, RelationRelationId, oid);
	if (row == NULL)
		return NULL;
	schema = row->relpersistence == RELPERSISTENCE_TEMP
				 ? "pg_temp"
				 : dg_catalog_schema_name(catalog, row->relnamespace);
	return schema ? allocated(dg_relation_from_row(row, schema)) : NULL;
}

DgRelation *
dg_catalog_find(DgCatalog *catalog, DgRelationName name)
{
	const DgSwept *swept = dg_swept_named(catalog, name);
	ScanKeyData keys[2];
	Form_pg_namespace schema;
	Form_pg_class row;
	DgRelation *relation;

	if (name.is_function)
		return NULL;
	if (swept != NULL)
		return allocated(swept->relation);
	ScanKeyInit(&keys[0], Anum_pg_namespace_nspname, BTEqualStrategyNumber, F_NAMEEQ,
				CStringGetDatum(name.schema));
	schema = dg_scan_first(
		dg_scan(catalog->snapshot, NamespaceRelationId, NamespaceNameIndexId, keys, 1));
	if (schema == NULL)
		return NULL;

	ScanKeyInit(&keys[0], Anum_pg_class_relname, BTEqualStrategyNumber, F_NAMEEQ,
				CStringGetDatum(name.name));
	ScanKeyInit(&keys[1], Anum_pg_class_relnamespace, BTEqualStrategyNumber, F_OIDEQ,
				ObjectIdGetDatum(schema->oid));
	row =
		dg_scan_first(dg_scan(catalog->snapshot, RelationRelationId, ClassNameNspIndexId, keys, 2));
	if (row == NULL)
		return NULL;
	relation = allocated(dg_relation_from_row(row, name.schema));
	return dg_relation_has_shape(relation) ? relation : NULL;
}

static int
compare_names(const ListCell *a, const ListCell *b)
{
	return strcmp(((DgRelation *) lfirst(a))->name.name, ((DgRelation *) lfirst(b))->name.name);
}

List *
dg_catalog_relations_in(DgCatalog *catalog, Oid schema)
{
	const char *schema_name = dg_catalog_schema_name(catalog, schema);
	List *relations = NIL;
	ScanKeyData key;
	DgScan scan;
	HeapTuple row;

	ScanKeyInit(&key, Anum_pg_class_relnamespace, BTEqualStrategyNumber, F_OIDEQ,
				ObjectIdGetDatum(schema));
	scan = dg_scan(catalog->snapshot, RelationRelationId, InvalidOid, &key, 1);
	while ((row = dg_scan_next(&scan)) != NULL)
	{
		DgRelation *relation = allocated(
			dg_relation_from_row((Form_pg_class) GETSTRUCT(heap_copytuple(row)), schema_name));

		if (dg_relation_has_shape(relation))
			relations = lappend(relations, relation);
	}
	list_sort(relations, compare_names);
	return relations;
}

bool
dg_relation_has_shape(const DgRelation *relation)
{
	return relation->relkind == RELKIND_RELATION ||
		   relation->relkind == RELKIND_PARTITIONED_TABLE ||
		   relation->relkind == RELKIND_FOREIGN_TABLE || relation->relkind == RELKIND_VIEW ||
		   relation->relkind == RELKIND_MATVIEW;
}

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

DgColumn *
dg_column_numbered(DgColumns columns, int number)
{
	/* Dropped columns only move a column towards the front. */
	for (int i = Min(number, columns.count) - 1; i >= 0; i--)
		if (columns.items[i].number == number)
			return &columns.items[i];
	return NULL;
}

static void
read_defaults(DgReading *reading)
{
	DgScan scan =
		dg_scan_by_oid(reading->catalog->snapshot, AttrDefaultRelationId, AttrDefaultIndexId,
					   Anum_pg_attrdef_adrelid, reading->relation->oid);
	HeapTuple row;

	while ((row = dg_scan_next(&scan)) != NULL)
	{
		Form_pg_attrdef stored = (Form_pg_attrdef) GETSTRUCT(row);
		DgColumn *column = dg_column_numbered(reading->columns, stored->adnum);
		Datum tree = dg_scan_column(&scan, row, Anum_pg_attrdef_adbin);

		if (column != NULL && column->generated != NULL)
			column->generated =
				dg_catalog_print(reading, AttrDefaultRelationId, stored->oid, dg_tree_of(tree));
		else if (column != NULL && column->has_default == DG_YES && reading->swept == NULL)
			column->default_expression =
				dg_catalog_deparse(reading, AttrDefaultRelationId, stored->oid, tree);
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
