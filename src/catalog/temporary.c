/*
 * The catalog reader: dependence on temporary objects.
 *
 * ON COMMIT DROP and the end of a session drop them, and what depends on them, where the guard
 * cannot refuse it. So no contract may rest on one.
 */
#include "postgres.h"

#include "catalog/dependency.h"
#include "catalog/namespace.h"
#include "catalog/pg_attrdef.h"
#include "catalog/pg_class.h"
#include "catalog/pg_constraint.h"
#include "catalog/pg_depend.h"
#include "catalog/pg_index.h"
#include "catalog/pg_namespace.h"
#include "catalog/pg_policy.h"
#include "catalog/pg_proc.h"
#include "catalog/pg_rewrite.h"
#include "catalog/pg_trigger.h"
#include "catalog/pg_type.h"
#include "utils/fmgroids.h"

#include "catalog/temporary.h"
#include "server/scan.h"

#define EXPECTED_OBJECTS 16

typedef struct Search
{
	DgCatalog *catalog;
	DgIdMap *seen;
	List *queue; /* of ObjectAddress */
} Search;

static Search
new_search(DgCatalog *catalog)
{
	return (Search){.catalog = catalog, .seen = dg_id_map(CurrentMemoryContext, EXPECTED_OBJECTS)};
}

static void
visit(Search *search, Oid class_id, Oid object_id)
{
	uint64 id = (uint64) class_id << 32 | object_id;
	ObjectAddress *object;

	if (!OidIsValid(object_id) || dg_id_map_get(search->seen, id) != NULL)
		return;
	object = palloc(sizeof(ObjectAddress));
	ObjectAddressSet(*object, class_id, object_id);
	dg_id_map_put(search->seen, id, object);
	search->queue = lappend(search->queue, object);
}

/* A view goes with its rule, so what the rule depends on counts too. */
static void
visit_dependencies(Search *search, const ObjectAddress *object, const Bitmapset *skipped_columns)
{
	Snapshot snapshot = search->catalog->snapshot;
	DgScan scan = dg_scan_dependencies(snapshot, object->classId, object->objectId);
	HeapTuple row;

	while ((row = dg_scan_next(&scan)) != NULL)
	{
		Form_pg_depend on = (Form_pg_depend) GETSTRUCT(row);

		if (!bms_is_member(on->objsubid, skipped_columns))
			visit(search, on->refclassid, on->refobjid);
	}
	if (object->classId != RelationRelationId)
		return;
	scan = dg_scan_by_oid(snapshot, RewriteRelationId, RewriteRelRulenameIndexId,
						  Anum_pg_rewrite_ev_class, object->objectId);
	while ((row = dg_scan_next(&scan)) != NULL)
		if (((Form_pg_rewrite) GETSTRUCT(row))->ev_type == '0' + CMD_SELECT)
			visit(search, RewriteRelationId, ((Form_pg_rewrite) GETSTRUCT(row))->oid);
}

static bool
is_part(Form_pg_depend dependant, DgInclude include)
{
	if (dependant->deptype != DEPENDENCY_AUTO && dependant->deptype != DEPENDENCY_INTERNAL)
		return false;
	return dependant->classid == AttrDefaultRelationId ||
		   dependant->classid == ConstraintRelationId || dependant->classid == RelationRelationId ||
		   (dependant->classid == TriggerRelationId && (include & DG_TRIGGERS)) ||
		   (dependant->classid == PolicyRelationId && (include & DG_POLICIES));
}

/* Other relations that belong to it are indexes, sequences, partitions and the TOAST table. */
static bool
is_listed_relation(DgCatalog *catalog, Oid oid, DgInclude include)
{
	Form_pg_index index = dg_scan_first(dg_scan_by_oid(
		catalog->snapshot, IndexRelationId, IndexRelidIndexId, Anum_pg_index_indexrelid, oid));

	return index != NULL && (index->indisunique || index->indisexclusion || (include & DG_INDEXES));
}

/*
 * With a past, a part counts only if it was there then: no contract lists a new one that names a
 * temporary object. A generation expression always counts, since it takes its column along.
 */
static void
visit_parts(Search *search, Oid relation, DgInclude include, const Bitmapset *skipped_columns,
			const DgCatalog *past)
{
	DgScan scan = dg_scan_dependants(search->catalog->snapshot, RelationRelationId, relation);
	HeapTuple row;

	while ((row = dg_scan_next(&scan)) != NULL)
	{
		Form_pg_depend part = (Form_pg_depend) GETSTRUCT(row);

		if (!is_part(part, include) || bms_is_member(Max(part->refobjsubid, 0), skipped_columns) ||
			(part->classid == RelationRelationId &&
			 !is_listed_relation(search->catalog, part->objid, include)))
			continue;
		if (past == NULL || part->deptype == DEPENDENCY_INTERNAL ||
			dg_scan_object(past->snapshot, part->classid, part->objid) != NULL)
			visit(search, part->classid, part->objid);
	}
}

static void
visit_defaults(Search *search, Oid relation, const Bitmapset *columns)
{
	DgScan scan = dg_scan_by_oid(search->catalog->snapshot, AttrDefaultRelationId,
								 AttrDefaultIndexId, Anum_pg_attrdef_adrelid, relation);
	HeapTuple row;

	while ((row = dg_scan_next(&scan)) != NULL)
	{
		Form_pg_attrdef stored = (Form_pg_attrdef) GETSTRUCT(row);

		if (bms_is_member(stored->adnum, columns))
			visit(search, AttrDefaultRelationId, stored->oid);
	}
}

static bool
reaches_temporary(DgCatalog *catalog, const DgRelation *relation, DgInclude include,
				  const Bitmapset *skipped_columns, const Bitmapset *needed_defaults,
				  const DgCatalog *past)
{
	Search search = new_search(catalog);

	visit(&search, relation->name.is_function ? ProcedureRelationId : RelationRelationId,
		  relation->oid);
	if (!relation->name.is_function)
		visit_parts(&search, relation->oid, include, skipped_columns, past);
	if (needed_defaults != NULL)
		visit_defaults(&search, relation->oid, needed_defaults);
	for (int i = 0; i < list_length(search.queue); i++)
	{
		const ObjectAddress *object = list_nth(search.queue, i);
		Form_pg_type type;

		dg_checkpoint();
		if (object->classId == NamespaceRelationId && isAnyTempNamespace(object->objectId))
			return true;
		visit_dependencies(&search, object, i == 0 ? skipped_columns : NULL);

		/* A composite type's attributes belong to a relation that depends on the type. */
		if (object->classId == TypeRelationId &&
			(type = dg_scan_object(catalog->snapshot, TypeRelationId, object->objectId)) != NULL)
			visit(&search, RelationRelationId, type->typrelid);
	}
	return false;
}

bool
dg_catalog_needs_temporary(DgCatalog *catalog, const DgRelation *relation)
{
	return reaches_temporary(catalog, relation, 0, NULL, NULL, NULL);
}

bool
dg_catalog_needs_temporary_with(DgCatalog *catalog, const DgRelation *relation, DgInclude include)
{
	return reaches_temporary(catalog, relation, include, NULL, NULL, NULL);
}

/* The search above can reach a schema only through a row of pg_depend. */
bool
dg_catalog_has_temporary(DgCatalog *catalog)
{
	ScanKeyData keys[2];
	DgScan scan;
	HeapTuple row;

	/* These bounds take in pg_temp_N and pg_toast_temp_N. */
	ScanKeyInit(&keys[0], Anum_pg_namespace_nspname, BTGreaterStrategyNumber, F_NAMEGT,
				CStringGetDatum("pg_t"));
	ScanKeyInit(&keys[1], Anum_pg_namespace_nspname, BTLessStrategyNumber, F_NAMELT,
				CStringGetDatum("pg_u"));
	scan = dg_scan(catalog->snapshot, NamespaceRelationId, NamespaceNameIndexId, keys, 2);
	while ((row = dg_scan_next(&scan)) != NULL)
	{
		Oid schema = ((Form_pg_namespace) GETSTRUCT(row))->oid;

		if (schema != PG_TOAST_NAMESPACE &&
			dg_scan_first(dg_scan_dependants(catalog->snapshot, NamespaceRelationId, schema)))
		{
			dg_scan_end(&scan);
			return true;
		}
	}
	return false;
}

bool
dg_session_has_temporary(void)
{
	Oid schema;
	Oid toast_schema;

	GetTempNamespaceState(&schema, &toast_schema);
	return OidIsValid(schema);
}

bool
dg_catalog_came_to_need_temporary(DgCatalog *now, const DgRelation *relation, DgInclude include,
								  const Bitmapset *skipped_columns,
								  const Bitmapset *needed_defaults)
{
	return reaches_temporary(now, relation, include, skipped_columns, needed_defaults, now->past) &&
		   !reaches_temporary(now->past, relation, include, skipped_columns, needed_defaults,
							  now->past);
}
