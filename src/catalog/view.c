/* The catalog reader: the query and the options of a view. */
#include "postgres.h"

#include "access/reloptions.h"
#include "catalog/pg_class.h"
#include "catalog/pg_rewrite.h"
#include "commands/defrem.h"
#include "nodes/parsenodes.h"
#include "utils/builtins.h"

#include "catalog/attribute.h"
#include "catalog/expression.h"
#include "catalog/lookup.h"
#include "catalog/query.h"
#include "catalog/reading.h"
#include "catalog/view.h"

/* The stored query keeps the names that the columns had at first, and a dump has today's. */
static void
name_results(Query *query, DgColumns columns)
{
	ListCell *cell;

	foreach(cell, query->targetList)
	{
		TargetEntry *result = lfirst_node(TargetEntry, cell);
		const DgColumn *column = dg_column_numbered(columns, result->resno);

		if (column != NULL && !result->resjunk)
			result->resname = pstrdup(column->name);
	}
	if (query->setOperations == NULL)
		return;
	foreach(cell, query->rtable)
		if (lfirst_node(RangeTblEntry, cell)->rtekind == RTE_SUBQUERY)
			name_results(lfirst_node(RangeTblEntry, cell)->subquery, columns);
}

/* PostgreSQL 15 lists the view in its own query, as OLD and NEW. The view may be gone by now. */
static void
forget_view(Query *query, Oid view)
{
	ListCell *cell;

	foreach(cell, query->rtable)
	{
		RangeTblEntry *entry = lfirst_node(RangeTblEntry, cell);

		if (entry->rtekind == RTE_RELATION && entry->relid == view && !entry->inFromCl)
			entry->rtekind = RTE_RESULT;
	}
}

static DgStrings
view_options(const DgReading *reading)
{
	DgStrings options = {0};
	ListCell *cell;

	foreach(cell, untransformRelOptions(dg_relation_column(reading, Anum_pg_class_reloptions)))
	{
		DefElem *option = lfirst_node(DefElem, cell);
		bool is_on;

		if (strcmp(option->defname, "check_option") == 0)
			DG_APPEND(options, psprintf("check_option=%s", dg_lower(defGetString(option))));
		else if (parse_bool(defGetString(option), &is_on) && is_on)
			DG_APPEND(options, option->defname);
	}
	return options;
}

void
dg_read_view(DgReading *reading)
{
	const DgRelation *view = reading->relation;
	DgScan scan = dg_catalog_scan(reading->catalog, RewriteRelationId, RewriteRelRulenameIndexId,
								  Anum_pg_rewrite_ev_class, view->oid);
	DgObject object = {.kind = DG_VIEW_QUERY};
	Query *query = NULL;
	Oid rule = InvalidOid;
	HeapTuple row;

	while ((row = dg_scan_next(&scan)) != NULL)
		if (((Form_pg_rewrite) GETSTRUCT(row))->ev_type == '0' + CMD_SELECT)
		{
			rule = ((Form_pg_rewrite) GETSTRUCT(row))->oid;
			query = linitial(
				(List *) dg_tree_of(dg_scan_column(&scan, row, Anum_pg_rewrite_ev_action)));
		}
	if (query == NULL)
		return;
	if (reading->catalog->described == NULL)
	{
		name_results(query, reading->columns);
		forget_view(query, view->oid);
	}
	dg_object_add(&object, DG_P_QUERY,
				  dg_catalog_print_with_queries(reading, RewriteRelationId, rule, (Node *) query));
	if (view->relkind == RELKIND_VIEW)
		object.values[DG_P_OPTIONS] = view_options(reading);
	DG_APPEND(reading->objects, object);
}
