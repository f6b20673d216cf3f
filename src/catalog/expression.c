/*
 * The catalog reader: defaults and checks as text.
 *
 * pg_get_expr would lock the relation and use its present column names. The deparser is given a
 * stand-in range table instead, with the names that the catalog's snapshot shows.
 */
#include "postgres.h"

#include "catalog/pg_class.h"
#include "catalog/pg_depend.h"
#include "catalog/pg_type.h"
#include "optimizer/optimizer.h"
#include "utils/builtins.h"
#include "utils/guc.h"
#include "utils/ruleutils.h"

#include "catalog/deparse.h"
#include "catalog/internal.h"

void
dg_catalog_fix_settings(DgCatalog *catalog)
{
	if (catalog->settings_level == 0)
		catalog->settings_level = dg_fix_settings();
}

void
dg_catalog_restore_settings(DgCatalog *catalog)
{
	if (catalog->settings_level == 0 || catalog->sweep != NULL)
		return;
	AtEOXact_GUC(true, catalog->settings_level);
	catalog->settings_level = 0;
}

/* A check may read tableoid, which the stand-in lists after the last column. */
static AttrNumber
tableoid_number(DgColumns columns)
{
	return (AttrNumber) (columns.count ? columns.items[columns.count - 1].number + 1 : 1);
}

static List *
stand_in_context(const DgReading *reading)
{
	List *names = NIL;

	for (int number = 1; number < tableoid_number(reading->columns); number++)
	{
		const DgColumn *column = dg_column_numbered(reading->columns, number);

		names = lappend(names, makeString(pstrdup(column ? column->name : "")));
	}
	return dg_deparse_context(reading->relation->name.name,
							  lappend(names, makeString(pstrdup("tableoid"))));
}

/* After a rename the deparser would print the new name, and after a drop it would raise. */
static bool
names_changed_object(const DgReading *reading, Oid class_id, Oid object_id, List *variables)
{
	DgChangedTest changed = reading->catalog->changed;
	DgScan scan = dg_scan_dependencies(reading->catalog->snapshot, class_id, object_id);
	bool found = false;
	HeapTuple row;
	ListCell *cell;

	while ((row = dg_scan_next(&scan)) != NULL)
	{
		Form_pg_depend on = (Form_pg_depend) GETSTRUCT(row);

		if (on->refclassid != RelationRelationId || on->refobjid != reading->relation->oid)
			found |= changed(on->refclassid, on->refobjid);
	}
	foreach(cell, variables)
		found |= changed(TypeRelationId, lfirst_node(Var, cell)->vartype);
	return found;
}

const char *
dg_catalog_deparse(DgReading *reading, Oid class_id, Oid object_id, Datum tree)
{
	Node *expression = stringToNode(TextDatumGetCString(tree));
	List *variables = pull_var_clause(expression, 0);
	ListCell *cell;

	if (reading->catalog->changed && names_changed_object(reading, class_id, object_id, variables))
		return NULL;

	foreach(cell, variables)
	{
		Var *variable = lfirst_node(Var, cell);

		if (variable->varattno < 0)
			variable->varattno = variable->varattnosyn = tableoid_number(reading->columns);
	}
	if (variables != NIL && reading->deparse_context == NIL)
		reading->deparse_context = stand_in_context(reading);
	dg_catalog_fix_settings(reading->catalog);
	return deparse_expression(expression, reading->deparse_context, false, false);
}

const char *
dg_catalog_deparse_default(DgCatalog *catalog, const char *tree)
{
	dg_catalog_fix_settings(catalog);
	return deparse_expression(stringToNode(tree), NIL, false, false);
}
