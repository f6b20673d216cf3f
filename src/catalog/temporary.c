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
#include "catalog/pg_namespace.h"
#include "catalog/pg_type.h"

#include "catalog/internal.h"

static bool
reaches_temporary(Snapshot snapshot, ObjectAddresses *visited, Oid class_id, Oid object_id)
{
	ObjectAddress object = {class_id, object_id, 0};
	bool found = false;
	DgScan scan;
	HeapTuple row;

	if (class_id == NamespaceRelationId)
		return isAnyTempNamespace(object_id);
	if (object_address_present(&object, visited))
		return false;
	add_exact_object_address(&object, visited);
	dg_checkpoint();

	/* A composite type's attributes belong to a relation that depends on the type. */
	if (class_id == TypeRelationId)
	{
		Form_pg_type type = dg_scan_object(snapshot, TypeRelationId, object_id);

		found = type != NULL && OidIsValid(type->typrelid) &&
				reaches_temporary(snapshot, visited, RelationRelationId, type->typrelid);
	}

	scan = dg_scan_dependencies(snapshot, class_id, object_id);
	while ((row = dg_scan_next(&scan)) != NULL)
	{
		Form_pg_depend on = (Form_pg_depend) GETSTRUCT(row);

		found = found || reaches_temporary(snapshot, visited, on->refclassid, on->refobjid);
	}
	return found;
}

bool
dg_catalog_needs_temporary(DgCatalog *catalog, const DgRelation *relation)
{
	ObjectAddresses *visited = new_object_addresses();
	bool found = reaches_temporary(catalog->snapshot, visited, RelationRelationId, relation->oid);
	DgScan scan = dg_scan_dependants(catalog->snapshot, RelationRelationId, relation->oid);
	HeapTuple row;

	while ((row = dg_scan_next(&scan)) != NULL)
	{
		Form_pg_depend part = (Form_pg_depend) GETSTRUCT(row);

		if (part->deptype == DEPENDENCY_AUTO &&
			(part->classid == AttrDefaultRelationId || part->classid == ConstraintRelationId))
			found =
				found || reaches_temporary(catalog->snapshot, visited, part->classid, part->objid);
	}
	free_object_addresses(visited);
	return found;
}
