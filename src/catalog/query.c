/*
 * The catalog reader: views' queries, and policies with subqueries, as text.
 *
 * This is the one place where the reader locks users' relations, because the server's deparser
 * opens each one that a query names. The locks are ACCESS SHARE, and are let go as soon as the text
 * is there.
 */
#include "postgres.h"

#include "nodes/nodeFuncs.h"
#include "rewrite/rewriteManip.h"
#include "utils/resowner.h"
#include "utils/ruleutils.h"

#include "catalog/expression.h"
#include "catalog/past.h"
#include "catalog/pause.h"
#include "catalog/query.h"
#include "catalog/snapshot.h"

static bool
collect_relations(Node *node, List **relations)
{
	if (node == NULL)
		return false;
	if (IsA(node, Query))
		return query_tree_walker((Query *) node, collect_relations, relations,
								 QTW_EXAMINE_RTES_BEFORE);
	if (!IsA(node, RangeTblEntry))
		return expression_tree_walker(node, collect_relations, relations);
	if (((RangeTblEntry *) node)->rtekind == RTE_RELATION)
		*relations = list_append_unique_oid(*relations, ((RangeTblEntry *) node)->relid);
	return false;
}

static const char *
deparse(DgReading *reading, Node *tree)
{
	const DgRelation *relation = reading->relation;
	const char *text;

	dg_catalog_fix_settings(reading->catalog);
	if (!IsA(tree, Query))
		return deparse_expression(tree, deparse_context_for(relation->name.name, relation->oid),
								  false, false);
	text = pg_get_querydef((Query *) tree, false);
	return text + strspn(text, " ");
}

const char *
dg_catalog_print_with_queries(DgReading *reading, Oid class_id, Oid object_id, Node *tree)
{
	ResourceOwner caller = CurrentResourceOwner;
	ResourceOwner locks;
	List *relations = NIL;
	const char *text = DG_UNREADABLE_SQL;

	if (tree == NULL || reading->catalog->described != NULL ||
		!(IsA(tree, Query) || checkExprHasSubLink(tree)))
		return dg_catalog_print(reading, class_id, object_id, tree);
	if (reading->catalog->present &&
		dg_query_names_changed_object(reading, reading->catalog, class_id, object_id))
		return text;
	if (!IsA(tree, Query))
		relations = list_make1_oid(reading->relation->oid);
	(void) collect_relations(tree, &relations);

	CurrentResourceOwner = locks = ResourceOwnerCreate(caller, "driftguard query");
	if (dg_lock_to_print(reading, class_id, object_id, dg_add_row_types(reading, tree, relations)))
		text = deparse(reading, tree);
	CurrentResourceOwner = caller;

	/* Only an owner that aborts gives its locks up. One that commits hands them on. */
	ResourceOwnerRelease(locks, RESOURCE_RELEASE_BEFORE_LOCKS, false, false);
	ResourceOwnerRelease(locks, RESOURCE_RELEASE_LOCKS, false, false);
	ResourceOwnerRelease(locks, RESOURCE_RELEASE_AFTER_LOCKS, false, false);
	ResourceOwnerDelete(locks);
	return text;
}
