/*
 * The catalog reader: whether an expression of the past can still be printed.
 *
 * The deparser looks names up in the present. After a rename it would print the new name, and after
 * a drop it would raise.
 */
#include "postgres.h"

#include "catalog/dependency.h"
#include "catalog/pg_attribute.h"
#include "catalog/pg_class.h"
#include "catalog/pg_depend.h"
#include "catalog/pg_namespace.h"
#include "catalog/pg_rewrite.h"
#include "utils/fmgroids.h"

#include "catalog/past.h"
#include "catalog/relation.h"
#include "server/scan.h"

static Form_pg_attribute
attribute_row(const DgCatalog *catalog, Oid relation, int number)
{
	ScanKeyData keys[2];

	ScanKeyInit(&keys[0], Anum_pg_attribute_attrelid, BTEqualStrategyNumber, F_OIDEQ,
				ObjectIdGetDatum(relation));
	ScanKeyInit(&keys[1], Anum_pg_attribute_attnum, BTEqualStrategyNumber, F_INT2EQ,
				Int16GetDatum(number));
	return dg_scan_first(
		dg_scan(catalog->snapshot, AttributeRelationId, AttributeRelidNumIndexId, keys, 2));
}

/* Much that changes a relation leaves its name, and a given column, alone. */
static bool
is_named_otherwise(DgCatalog *past, Oid oid, int number)
{
	const DgRelation *before = dg_catalog_relation(past, oid);
	const DgRelation *now = dg_catalog_relation(past->present, oid);
	Form_pg_attribute old;
	Form_pg_attribute new;

	if (before == NULL || now == NULL ||
		strcmp(dg_relation_text(before->name), dg_relation_text(now->name)) != 0)
		return true;
	if (number <= 0)
		return false;
	old = attribute_row(past, oid, number);
	new = attribute_row(past->present, oid, number);
	return old == NULL || new == NULL || old->atttypid != new->atttypid ||
		   strcmp(NameStr(old->attname), NameStr(new->attname)) != 0;
}

bool
dg_names_changed_object(DgCatalog *past, Oid class_id, Oid object_id, Oid own_relation)
{
	DgScan scan = dg_scan_dependencies(past->snapshot, class_id, object_id);
	bool found = false;
	HeapTuple row;

	while ((row = dg_scan_next(&scan)) != NULL)
	{
		Form_pg_depend on = (Form_pg_depend) GETSTRUCT(row);

		/* The others lead to what the object is part of, or come from a table's columns. */
		if (found || on->deptype != DEPENDENCY_NORMAL || on->objsubid != 0 ||
			on->refclassid == NamespaceRelationId || !past->changed(on->refclassid, on->refobjid))
			continue;
		found = on->refclassid != RelationRelationId ||
				(on->refobjid != own_relation &&
				 is_named_otherwise(past, on->refobjid, on->refobjsubid));
	}
	return found;
}

/* A view's query is printed without the view, and a policy with its table. */
bool
dg_query_names_changed_object(const DgReading *reading, DgCatalog *past, Oid class_id,
							  Oid object_id)
{
	return dg_names_changed_object(past, class_id, object_id,
								   class_id == RewriteRelationId ? reading->relation->oid
																 : InvalidOid);
}
