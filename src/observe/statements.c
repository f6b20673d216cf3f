/*
 * Finds the uses in statements.
 *
 * The server already lists the columns that a statement reads and writes, to check privileges on
 * them. We read those lists at each execution, and after parsing for what the planner may remove.
 */
#include "postgres.h"

#include "access/sysattr.h"
#include "catalog/objectaccess.h"
#include "executor/executor.h"
#include "miscadmin.h"
#include "nodes/nodeFuncs.h"
#include "parser/analyze.h"
#include "tcop/utility.h"
#include "utils/acl.h"
#include "utils/guc.h"

#include "observe/statements.h"
#include "observe/use_cache.h"
#include "server/compat.h"

char *dg_ignored_applications;
bool dg_is_observing_paused;

static ExecutorCheckPerms_hook_type next_permission_hook;
static post_parse_analyze_hook_type next_parse_hook;
static object_access_hook_type next_access_hook;

/* The verdict on application_name stands until it or the setting changes. */
static struct
{
	bool is_known;
	bool is_ignored;
	char name[NAMEDATALEN];
} application;

void
dg_ignored_applications_changed(const char *value, void *extra)
{
	application.is_known = false;
}

/* The server's own splitters would take the spaces in "pgAdmin 4" for an error. */
static bool
is_listed(const char *name, const char *list)
{
	const char *padding = " \t\"";
	size_t length = strlen(name);

	while (length > 0 && list != NULL)
	{
		list += strspn(list, ", \t\"");
		if (strncmp(list, name, length) == 0)
		{
			char next = list[length + strspn(list + length, padding)];

			if (next == ',' || next == '\0')
				return true;
		}
		list = strchr(list, ',');
	}
	return false;
}

static bool
is_observed(void)
{
	if (!application.is_known || strcmp(application.name, application_name) != 0)
	{
		strlcpy(application.name, application_name, NAMEDATALEN);
		application.is_ignored = is_listed(application.name, dg_ignored_applications);
		application.is_known = true;
		dg_use_cache_set_application(application.name);
	}
	return !dg_is_observing_paused && !application.is_ignored;
}

/* It is a setting so that parallel workers inherit it. After an error, the abort restores it. */
void
dg_run_unobserved(void (*work)(void *), void *argument)
{
	int level = NewGUCNestLevel();

	(void) set_config_option(DG_PAUSE_SETTING, "on", PGC_SUSET, PGC_S_SESSION, GUC_ACTION_SAVE,
							 true, 0, false);
	work(argument);
	AtEOXact_GUC(true, level);
}

/* FOR UPDATE takes the privilege to update, but names no column and changes nothing. */
static void
note_relation(const DgPermissions *needs)
{
	if (needs->requiredPerms & ACL_SELECT)
		dg_note_use(needs->relid, DG_READ, needs->selectedCols);
	if (needs->requiredPerms & ACL_INSERT)
		dg_note_use(needs->relid, DG_INSERT, needs->insertedCols);
	if ((needs->requiredPerms & ACL_UPDATE) && needs->updatedCols != NULL)
		dg_note_use(needs->relid, DG_UPDATE, needs->updatedCols);
	if (needs->requiredPerms & ACL_DELETE)
		dg_note_use(needs->relid, DG_UPDATE, NULL);
}

/* The server calls this only once its own checks have passed. */
static bool
on_execution(DG_PERMISSION_HOOK_PARAMETERS)
{
	ListCell *cell;

	if (next_permission_hook != NULL && !next_permission_hook(DG_PERMISSION_HOOK_ARGUMENTS))
		return false;
	if (is_observed())
		foreach(cell, permissions)
			note_relation(lfirst(cell));
	return true;
}

/* Parsing takes no privilege, and a role that has none must not keep a column from being dropped.
 */
static bool
has_some_privilege(const DgPermissions *needs)
{
	AclMode on_columns = needs->requiredPerms & ACL_ALL_RIGHTS_COLUMN;

	return pg_class_aclmask(needs->relid, GetUserId(), needs->requiredPerms, ACLMASK_ANY) != 0 ||
		   (on_columns != 0 && pg_attribute_aclcheck_all(needs->relid, GetUserId(), on_columns,
														 ACLMASK_ANY) == ACLCHECK_OK);
}

static bool
note_queries(Node *node, void *context)
{
	ListCell *cell;

	if (node == NULL)
		return false;
	if (!IsA(node, Query))
		return expression_tree_walker(node, note_queries, context);
	foreach(cell, dg_query_permissions((Query *) node))
	{
		const DgPermissions *needs = lfirst(cell);

		if (needs->requiredPerms != 0 && has_some_privilege(needs))
			note_relation(needs);
	}
	return query_tree_walker((Query *) node, note_queries, context, QTW_IGNORE_JOINALIASES);
}

/* Without these, all that the query names reaches the executor. */
static bool
has_inner_queries(const Query *query)
{
	ListCell *cell;

	foreach(cell, query->rtable)
		if (lfirst_node(RangeTblEntry, cell)->rtekind == RTE_SUBQUERY)
			return true;
	return query->hasSubLinks || query->cteList != NIL;
}

static void
on_parse(ParseState *state, Query *query, JumbleState *jumble)
{
	if (next_parse_hook != NULL)
		next_parse_hook(state, query, jumble);

	/* EXPLAIN, DECLARE and CREATE TABLE AS wrap a query. */
	if (query->utilityStmt != NULL)
		query = UtilityContainsQuery(query->utilityStmt);
	if (query != NULL && has_inner_queries(query) && is_observed())
		(void) note_queries((Node *) query, NULL);
}

/* This hook runs before TRUNCATE checks the privilege. */
static void
on_object_access(ObjectAccessType access, Oid class_id, Oid object_id, int sub_id, void *argument)
{
	if (next_access_hook != NULL)
		next_access_hook(access, class_id, object_id, sub_id, argument);
	if (access == OAT_TRUNCATE && is_observed())
	{
		bool is_missing = false;

		if (pg_class_aclcheck_ext(object_id, GetUserId(), ACL_TRUNCATE, &is_missing) == ACLCHECK_OK)
			dg_note_use(object_id, DG_UPDATE, NULL);
	}
}

void
dg_statements_init(void)
{
	next_permission_hook = ExecutorCheckPerms_hook;
	ExecutorCheckPerms_hook = on_execution;
	next_parse_hook = post_parse_analyze_hook;
	post_parse_analyze_hook = on_parse;
	next_access_hook = object_access_hook;
	object_access_hook = on_object_access;
	dg_use_cache_init();
}
