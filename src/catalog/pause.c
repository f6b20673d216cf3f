/* The catalog reader: the locks that the deparser needs, and waiting for them at a commit. */
#include "postgres.h"

#include "access/transam.h"
#include "access/xact.h"
#include "catalog/pg_attribute.h"
#include "nodes/nodeFuncs.h"
#include "storage/lmgr.h"
#include "utils/lsyscache.h"
#include "utils/syscache.h"

#include "catalog/past.h"
#include "catalog/pause.h"
#include "catalog/relation.h"
#include "server/patience.h"
#include "server/scan.h"

/* Only the guard's catalogs come in pairs. A wait in the lock manager could deadlock its commit. */
static bool
is_read_for_guard(const DgReading *reading)
{
	return reading->catalog->past != NULL || reading->catalog->present != NULL;
}

/* A constant is printed by its type's output function, which opens every row type inside it. */
static void
collect_from_type(Oid type, List **relations)
{
	Oid relation;
	HeapTuple row;

	if (type < FirstNormalObjectId)
		return;
	dg_checkpoint();
	type = getBaseType(type);
	collect_from_type(get_element_type(type), relations);
	collect_from_type(get_range_subtype(type), relations);
	collect_from_type(get_multirange_range(type), relations);
	relation = get_typ_typrelid(type);
	if (!OidIsValid(relation) || list_member_oid(*relations, relation))
		return;
	*relations = lappend_oid(*relations, relation);
	for (int number = 1; (row = SearchSysCache2(ATTNUM, relation, Int16GetDatum(number))); number++)
	{
		Oid field_type = ((Form_pg_attribute) GETSTRUCT(row))->atttypid;

		ReleaseSysCache(row);
		collect_from_type(field_type, relations);
	}
}

static bool
collect_from_tree(Node *node, List **relations)
{
	if (node == NULL)
		return false;
	if (IsA(node, Query))
		return query_tree_walker((Query *) node, collect_from_tree, relations, 0);
	if (IsA(node, Const) || IsA(node, RowExpr) || IsA(node, FieldStore))
		collect_from_type(exprType(node), relations);
	else if (IsA(node, FieldSelect))
		collect_from_type(exprType((Node *) ((FieldSelect *) node)->arg), relations);
	else if (IsA(node, RangeTblFunction))
		collect_from_type(exprType(((RangeTblFunction *) node)->funcexpr), relations);
	return expression_tree_walker(node, collect_from_tree, relations);
}

List *
dg_add_row_types(const DgReading *reading, Node *tree, List *relations)
{
	List *row_types = NIL;

	if (is_read_for_guard(reading))
		(void) collect_from_tree(tree, &row_types);
	return list_concat_unique_oid(relations, row_types);
}

/* Then a contract on this name may have been about another object, with another text. */
static bool
was_renamed(const DgReading *reading)
{
	DgCatalog *past = reading->catalog->past;
	const DgRelation *now = reading->relation;
	const DgRelation *before = now->name.is_function ? dg_catalog_function(past, now->oid)
													 : dg_catalog_relation(past, now->oid);

	return before != NULL && !dg_same(dg_relation_text(before->name), dg_relation_text(now->name));
}

/* Whatever stores an expression or a query also records anew what it depends on. */
static bool
was_written(const DgReading *reading, Oid class_id, Oid object_id)
{
	DgScan scan = dg_scan_dependencies(reading->catalog->snapshot, class_id, object_id);
	bool found = false;
	HeapTuple row;

	while ((row = dg_scan_next(&scan)) != NULL)
		found |= TransactionIdIsCurrentTransactionId(HeapTupleHeaderGetXmin(row->t_data));
	return found;
}

/* A comparison can do without a text of the past, or one that the transaction left as it was. */
static bool
is_needed(const DgReading *reading, Oid class_id, Oid object_id)
{
	DgCatalog *past = reading->catalog->past;

	return past != NULL && (!reading->is_for_comparing || was_renamed(reading) ||
							was_written(reading, class_id, object_id) ||
							dg_query_names_changed_object(reading, past, class_id, object_id));
}

/* A domain is read with no relation, and only once, so every contract would lack its text. */
static void
give_up(const DgReading *reading, const DgRelation *busy)
{
	bool is_domain = !OidIsValid(reading->relation->oid);
	const char *subject = is_domain ? "a domain" : dg_relation_text(reading->relation->name);
	bool fails = is_domain || reading->catalog->must_print;

	ereport(fails ? ERROR : WARNING, errcode(ERRCODE_LOCK_NOT_AVAILABLE),
			fails ? errmsg("could not read the definition of %s to judge this transaction", subject)
				  : errmsg("part of the definition of %s was not read", subject),
			errdetail("It uses %s, which another transaction has locked.",
					  busy ? dg_relation_text(busy->name) : "a relation"),
			fails ? errhint("When that transaction has ended, run this one again.")
				  : errhint("When that transaction has ended, look for drift with drift_check()."));
}

static bool
lock_relation(const DgReading *reading, Oid class_id, Oid object_id, Oid relation)
{
	if (!is_read_for_guard(reading))
		LockRelationOid(relation, AccessShareLock);
	else if (!ConditionalLockRelationOid(relation, AccessShareLock))
	{
		if (!is_needed(reading, class_id, object_id))
			return false;
		do
			if (!dg_pause_for_lock())
			{
				give_up(reading, dg_catalog_relation(reading->catalog, relation));
				return false;
			}
		while (!ConditionalLockRelationOid(relation, AccessShareLock));
	}
	if (SearchSysCacheExists1(RELOID, ObjectIdGetDatum(relation)))
		return true;
	UnlockRelationOid(relation, AccessShareLock);
	return false;
}

bool
dg_lock_to_print(const DgReading *reading, Oid class_id, Oid object_id, List *relations)
{
	ListCell *cell;

	foreach(cell, relations)
		if (!lock_relation(reading, class_id, object_id, lfirst_oid(cell)))
		{
			dg_unlock_after_printing(list_truncate(relations, foreach_current_index(cell)));
			return false;
		}
	return true;
}

void
dg_unlock_after_printing(List *relations)
{
	ListCell *cell;

	foreach(cell, relations)
		UnlockRelationOid(lfirst_oid(cell), AccessShareLock);
}
