/*
 * The catalog reader: the texts of defaults such as now() and 'new'.
 *
 * Printing them is a third of the cost of reading a table. A kept text cannot hide a change: it is
 * found by the whole stored tree, and that tree has only built-in functions and plain constants.
 * Even so, all are forgotten when any function is created, renamed or dropped.
 */
#include "postgres.h"

#include "access/transam.h"
#include "catalog/pg_proc.h"
#include "nodes/nodeFuncs.h"
#include "utils/inval.h"
#include "utils/lsyscache.h"
#include "utils/memutils.h"
#include "utils/syscache.h"

#include "catalog/known_defaults.h"
#include "core/support/map.h"

#define MAX_DEFAULTS 256
#define MAX_TREE_BYTES 2048

static MemoryContext memory;
static DgMap texts; /* by stored tree */
static bool is_stale;

static void
mark_stale(Datum argument, int cache, uint32 hash)
{
	is_stale = true;
}

static bool
is_builtin(Oid object)
{
	return object < FirstGenbkiObjectId;
}

/* A regclass, an array or an aclitem prints names, and has an output function that is stable. */
static bool
is_plain_constant(const Const *constant)
{
	Oid output;
	bool is_varlena;

	if (!is_builtin(constant->consttype) || !is_builtin(constant->constcollid))
		return false;
	getTypeOutputInfo(constant->consttype, &output, &is_varlena);
	return func_volatile(output) == PROVOLATILE_IMMUTABLE;
}

static bool
may_print_otherwise(Node *node, void *context)
{
	if (node == NULL || IsA(node, SQLValueFunction))
		return false;
	if (IsA(node, Const))
		return !is_plain_constant((Const *) node);
	if (IsA(node, FuncExpr) && is_builtin(((FuncExpr *) node)->funcid) &&
		is_builtin(exprType(node)))
		return expression_tree_walker(node, may_print_otherwise, context);
	return true;
}

const char *
dg_known_default(const char *stored)
{
	const char *text;

	if (memory == NULL)
	{
		memory =
			AllocSetContextCreate(CacheMemoryContext, "driftguard defaults", ALLOCSET_SMALL_SIZES);
		CacheRegisterSyscacheCallback(PROCOID, mark_stale, 0);
	}
	if (is_stale || texts.used >= MAX_DEFAULTS)
	{
		texts = (DgMap){0};
		is_stale = false;
		MemoryContextReset(memory);
	}
	text = dg_map_get(&texts, stored);
	return text ? pstrdup(text) : NULL;
}

void
dg_remember_default(const char *stored, Node *tree, const char *text)
{
	MemoryContext caller;

	if (strlen(stored) > MAX_TREE_BYTES || may_print_otherwise(tree, NULL))
		return;
	caller = MemoryContextSwitchTo(memory);
	dg_map_put(&texts, pstrdup(stored), pstrdup(text));
	MemoryContextSwitchTo(caller);
}
