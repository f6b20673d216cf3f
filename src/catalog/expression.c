/*
 * The catalog reader: expressions as text.
 *
 * pg_get_expr would lock the relation and use its present column names. The deparser is given a
 * stand-in range table instead, with the names that the catalog's snapshot shows.
 */
#include "postgres.h"

#include "access/sysattr.h"
#include "catalog/heap.h"
#include "catalog/pg_attrdef.h"
#include "catalog/pg_trigger.h"
#include "catalog/pg_type.h"
#include "nodes/makefuncs.h"
#include "nodes/plannodes.h"
#include "optimizer/optimizer.h"
#include "utils/builtins.h"
#include "utils/ruleutils.h"

#include "catalog/attribute.h"
#include "catalog/deparse.h"
#include "catalog/expression.h"
#include "catalog/known_defaults.h"
#include "catalog/past.h"
#include "catalog/pause.h"
#include "catalog/snapshot.h"

/* The stand-in lists the system columns, which count down from -1, after the last column. */
static AttrNumber
last_number(DgColumns columns)
{
	return (AttrNumber) (columns.count ? columns.items[columns.count - 1].number : 0);
}

static List *
stand_in_columns(const DgReading *reading)
{
	List *names = NIL;

	for (int number = 1; number <= last_number(reading->columns); number++)
	{
		const DgColumn *column = dg_column_numbered(reading->columns, number);

		names = lappend(names, makeString(pstrdup(column ? column->name : "")));
	}
	for (AttrNumber number = -1; number > FirstLowInvalidHeapAttributeNumber; number--)
		names = lappend(names,
						makeString(pstrdup(NameStr(SystemAttributeDefinition(number)->attname))));
	return names;
}

/* A trigger's condition knows the relation twice, as OLD and NEW. */
static List *
trigger_context(const DgReading *reading)
{
	List *names = list_make2("old", "new");
	PlannedStmt *statement = makeNode(PlannedStmt);
	ListCell *name;

	foreach(name, names)
	{
		RangeTblEntry *entry = makeNode(RangeTblEntry);

		entry->rtekind = RTE_VALUES;
		entry->eref = makeAlias(lfirst(name), stand_in_columns(reading));
		statement->rtable = lappend(statement->rtable, entry);
	}
	return deparse_context_for_plan_tree(statement, names);
}

static bool
is_unprintable(const DgReading *reading, Oid class_id, Oid object_id, List *variables)
{
	ListCell *cell;

	foreach(cell, variables)
		if (reading->catalog->changed(TypeRelationId, lfirst_node(Var, cell)->vartype))
			return true;
	return dg_names_changed_object(reading->catalog, class_id, object_id, reading->relation->oid);
}

static const char *
deparse(DgReading *reading, Oid class_id, Node *tree, List *variables)
{
	ListCell *cell;

	foreach(cell, variables)
	{
		Var *variable = lfirst_node(Var, cell);

		if (variable->varattno < 0)
			variable->varattno = variable->varattnosyn =
				(AttrNumber) (last_number(reading->columns) - variable->varattno);
	}
	dg_catalog_fix_settings(reading->catalog);
	if (class_id == TriggerRelationId)
		return deparse_expression(tree, trigger_context(reading), true, false);
	if (variables != NIL && reading->deparse_context == NIL)
		reading->deparse_context =
			dg_deparse_context(reading->relation->name.name, stand_in_columns(reading));
	return deparse_expression(tree, reading->deparse_context, false, false);
}

Node *
dg_tree_of(Datum stored)
{
	return stored ? stringToNode(TextDatumGetCString(stored)) : NULL;
}

const char *
dg_catalog_print(DgReading *reading, Oid class_id, Oid object_id, Node *tree)
{
	List *variables;
	List *relations;
	const char *text;

	if (tree == NULL)
		return NULL;
	if (reading->catalog->described != NULL)
		return strVal(tree);
	variables = pull_var_clause(tree, 0);
	if (reading->catalog->changed && is_unprintable(reading, class_id, object_id, variables))
		return DG_UNREADABLE_SQL;
	relations = dg_add_row_types(reading, tree, NIL);
	if (!dg_lock_to_print(reading, class_id, object_id, relations))
		return DG_UNREADABLE_SQL;
	text = deparse(reading, class_id, tree, variables);
	dg_unlock_after_printing(relations);
	return text;
}

const char *
dg_catalog_deparse(DgReading *reading, Oid class_id, Oid object_id, Datum tree)
{
	const char *text = dg_catalog_print(reading, class_id, object_id, dg_tree_of(tree));

	return dg_is_unreadable(text) ? NULL : text;
}

const char *
dg_catalog_default(DgReading *reading, Oid default_id, Datum tree)
{
	const char *stored = TextDatumGetCString(tree);
	const char *text = dg_known_default(stored);
	Node *node;

	if (text != NULL)
		return text;
	node = stringToNode(stored);
	text = dg_catalog_print(reading, AttrDefaultRelationId, default_id, node);
	if (dg_is_unreadable(text))
		return NULL;
	dg_remember_default(stored, node, text);
	return text;
}

const char *
dg_catalog_deparse_default(DgCatalog *catalog, const char *tree)
{
	dg_catalog_fix_settings(catalog);
	return deparse_expression(stringToNode(tree), NIL, false, false);
}
