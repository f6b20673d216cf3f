/* The catalog reader: finds relations and functions. */
#include "postgres.h"

#include "catalog/pg_namespace.h"
#include "utils/fmgroids.h"

#include "catalog/lookup.h"
#include "catalog/object_names.h"
#include "catalog/relation.h"
#include "catalog/swept.h"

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
	row = dg_catalog_object(catalog, RelationRelationId, oid);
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

DgRelation *
dg_function_from_row(Form_pg_proc row, const char *schema)
{
	DgRelation *function = palloc(sizeof(DgRelation));

	*function = (DgRelation){
		.oid = row->oid,
		.name = {.schema = schema, .name = pstrdup(NameStr(row->proname)), .is_function = true},
		.schema_oid = row->pronamespace,
		.owner = row->proowner,
		.is_temporary = strncmp(schema, "pg_temp", strlen("pg_temp")) == 0,
	};
	return function;
}

DgRelation *
dg_catalog_function(DgCatalog *catalog, Oid oid)
{
	Form_pg_proc row = dg_catalog_object(catalog, ProcedureRelationId, oid);
	const char *schema = row ? dg_catalog_schema_name(catalog, row->pronamespace) : NULL;

	return schema ? dg_function_from_row(row, schema) : NULL;
}
