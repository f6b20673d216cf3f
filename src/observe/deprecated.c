/* Warns of deprecated columns. This runs inside users' queries, which it must not hold up. */
#include "postgres.h"

#include "access/xact.h"
#include "commands/extension.h"
#include "storage/lmgr.h"
#include "utils/memutils.h"

#include "core/support/map.h"
#include "observe/deprecated.h"
#include "server/compat.h"
#include "store/contracts.h"
#include "store/installation.h"
#include "store/query.h"

#define KEY "deprecated"

/* InvalidOid if the store lacks the relation, or if we would have to wait for it. */
static Oid
try_to_lock(const char *name)
{
	Oid oid = dg_relation_id_of((DgRelationName){.schema = DG_SCHEMA, .name = name});

	return OidIsValid(oid) && ConditionalLockRelationOid(oid, AccessShareLock) ? oid : InvalidOid;
}

/* REINDEX locks the index alone, and pg_upgrade makes users' views before it makes the index. */
static List *
contracts_without_waiting(DgRelationName relation)
{
	Oid table = try_to_lock("contract");
	Oid index = OidIsValid(table) ? try_to_lock("contract_relation") : InvalidOid;
	List *contracts = NIL;

	if (OidIsValid(index))
	{
		if (dg_is_installed())
			contracts = dg_contracts_on(NULL, relation);
		UnlockRelationOid(index, AccessShareLock);
	}
	if (OidIsValid(table))
		UnlockRelationOid(table, AccessShareLock);
	return contracts;
}

/* A parallel operation may take no new snapshot. */
static List *
contracts_with_the_key(DgRelationName relation)
{
	List *found = NIL;
	ListCell *cell;

	if (relation.name == NULL || IsInParallelMode() || creating_extension)
		return NIL;
	foreach(cell, contracts_without_waiting(relation))
	{
		const Jsonb *shape = DatumGetJsonbP(((DgContract *) lfirst(cell))->stored_shape);

		if (memmem(shape, VARSIZE(shape), KEY, strlen(KEY)) != NULL)
			found = lappend(found, lfirst(cell));
	}
	return found;
}

bool
dg_may_have_deprecations(Oid relation)
{
	return contracts_with_the_key(dg_relation_name_of(relation)) != NIL;
}

static bool
is_first_warning(const char *subject)
{
	static DgMap warned;
	MemoryContext caller;

	if (dg_map_get(&warned, subject) != NULL)
		return false;
	caller = MemoryContextSwitchTo(TopMemoryContext);
	dg_map_put(&warned, pstrdup(subject), &warned);
	MemoryContextSwitchTo(caller);
	return true;
}

void
dg_warn_if_deprecated(const DgUse *use)
{
	const char *subject =
		psprintf("column \"%s\" of relation %s", use->column, dg_relation_text(use->relation));
	ListCell *cell;

	foreach(cell, contracts_with_the_key(use->relation))
	{
		DgContract *contract = lfirst(cell);
		const DgColumn *column = dg_shape_column(dg_contract_shape(contract), use->column);

		if (column != NULL && column->deprecation.until != NULL && !contract->retired &&
			is_first_warning(subject))
			ereport(WARNING, errcode(ERRCODE_WARNING_DEPRECATED_FEATURE),
					errmsg("%s is deprecated", subject),
					errdetail("It may be dropped after %s.", column->deprecation.until),
					column->deprecation.replaced_by
						? errhint("Use \"%s\" instead.", column->deprecation.replaced_by)
						: 0);
	}
}
