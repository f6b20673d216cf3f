/* The locks of those who write contracts. See the header for the rules. */
#include "postgres.h"

#include "access/transam.h"
#include "catalog/pg_namespace.h"
#include "miscadmin.h"
#include "storage/lmgr.h"
#include "utils/acl.h"
#include "utils/memutils.h"

#include "server/attempt.h"
#include "server/compat.h"
#include "server/patience.h"
#include "store/locks.h"
#include "store/query.h"

/* Each of these lets a role take ACCESS SHARE or a stronger lock with LOCK TABLE. */
#define LOCKING_PRIVILEGES (ACL_SELECT | ACL_INSERT | ACL_UPDATE | ACL_DELETE | ACL_TRUNCATE)

static bool
may_lock(const DgRelation *relation)
{
	bool is_gone = false;

	return pg_class_aclcheck_ext(relation->oid, GetUserId(), LOCKING_PRIVILEGES, &is_gone) ==
			   ACLCHECK_OK &&
		   dg_may_use_schema(relation->schema_oid, GetUserId());
}

static DgRelation *
find_latest(DgRelationName name)
{
	DgCatalog *catalog;
	DgRelation *relation;

	if (name.name == NULL)
		return NULL;
	catalog = dg_catalog_open();
	relation = dg_catalog_find(catalog, name);
	dg_catalog_close(catalog);
	return relation;
}

void
dg_unlock_relations(List *oids)
{
	ListCell *cell;

	foreach(cell, oids)
		UnlockRelationOid(lfirst_oid(cell), AccessShareLock);
}

/* It waits with nothing held, and then starts again from the relation that it waited for. */
List *
dg_lock_relations(List *relations)
{
	List *oids = NIL;

	for (int i = 0; i < list_length(relations); i++)
	{
		const DgRelation *relation = list_nth(relations, i);

		if (relation == NULL || !may_lock(relation))
			continue;
		if (!ConditionalLockRelationOid(relation->oid, AccessShareLock))
		{
			dg_unlock_relations(oids);
			oids = NIL;
			LockRelationOid(relation->oid, AccessShareLock);
			i = -1;
		}
		oids = lappend_oid(oids, relation->oid);
	}
	return oids;
}

static bool
is_same_relation(const DgRelation *a, const DgRelation *b)
{
	return a == NULL || b == NULL ? a == b : a->oid == b->oid;
}

DgRelation *
dg_lock_relation_into(DgRelationName name, List **oids)
{
	for (;;)
	{
		DgRelation *before = find_latest(name);
		List *locked = dg_lock_relations(list_make1(before));
		DgRelation *relation = find_latest(name);

		/* The DDL that we waited for may have given the name to another relation. */
		if (is_same_relation(before, relation))
		{
			*oids = list_concat(*oids, locked);
			return relation;
		}
		dg_unlock_relations(locked);
	}
}

DgRelation *
dg_lock_relation(DgRelationName name)
{
	List *oids = NIL;

	return dg_lock_relation_into(name, &oids);
}

DgContract *
dg_contract_lock_row(int64 id)
{
	DgContract *contract;

	while ((contract = dg_contract_with_id(id)) != NULL &&
		   !dg_store_lock_row("contract", &contract->row, true))
		CHECK_FOR_INTERRUPTS();
	return contract;
}

DgContract *
dg_contract_try_lock_row(DgContract *contract, bool *is_locked)
{
	int64 id = contract->id;

	*is_locked = dg_store_lock_row("contract", &contract->row, false);
	if (*is_locked)
		return contract;
	do
	{
		contract = dg_contract_with_id(id);
		*is_locked = contract != NULL && dg_store_lock_row("contract", &contract->row, false);
	} while (contract != NULL && !*is_locked && dg_pause_for_lock());
	return contract;
}

/* Locking the row proves that the contract was not bound elsewhere since it was read. */
static DgContract *
lock_contract(int64 id, DgRelationName relation, List **locked)
{
	DgContract *latest;

	PreventCommandIfReadOnly("a change to a contract");
	while ((latest = dg_contract_with_id(id)) != NULL)
	{
		DgRelation *bound = find_latest(latest->relation);
		List *oids = dg_lock_relations(list_make2(bound, find_latest(relation)));
		TransactionId holder = InvalidTransactionId;

		if (is_same_relation(bound, find_latest(latest->relation)) &&
			dg_store_try_lock_row("contract", &latest->row, &holder))
		{
			*locked = list_concat(*locked, oids);
			return latest;
		}
		dg_unlock_relations(oids);
		if (TransactionIdIsValid(holder))
			XactLockTableWait(holder, NULL, NULL, XLTW_None);
		CHECK_FOR_INTERRUPTS();
	}
	return NULL;
}

DgContract *
dg_contract_lock_into(int64 id, List **oids)
{
	return lock_contract(id, (DgRelationName){0}, oids);
}

DgContract *
dg_contract_lock_to_bind(const DgContract *contract, DgRelationName relation)
{
	List *oids = NIL;
	DgContract *locked = lock_contract(contract->id, relation, &oids);

	if (locked == NULL)
		ereport(ERROR, errcode(ERRCODE_UNDEFINED_OBJECT),
				errmsg("contract \"%s\" does not exist", contract->name));
	return locked;
}

DgContract *
dg_contract_lock(const DgContract *contract)
{
	return dg_contract_lock_to_bind(contract, (DgRelationName){0});
}

/* What dg_lock_together wants, and what stood in the way of its last try. */
typedef struct Attempt
{
	const char *org;
	List *drafts;
	MemoryContext memory;
	Oid busy_relation;
	TransactionId holder;
} Attempt;

/* A contract that changes just now is left to dg_contract_lock. */
static bool
try_to_lock(Attempt *attempt, const DgContract *draft)
{
	DgContract *stored = draft->name ? dg_contract_named(attempt->org, draft->name) : NULL;
	const DgRelation *relation = find_latest(stored ? stored->relation : draft->relation);

	if (relation != NULL && may_lock(relation) &&
		!ConditionalLockRelationOid(relation->oid, AccessShareLock))
	{
		attempt->busy_relation = relation->oid;
		return false;
	}
	return stored == NULL || dg_store_try_lock_row("contract", &stored->row, &attempt->holder) ||
		   !TransactionIdIsValid(attempt->holder);
}

/* It raises, because only an abort gives up the lock on a row. */
static void
try_to_lock_all(void *argument)
{
	Attempt *attempt = argument;
	ListCell *cell;

	MemoryContextSwitchTo(attempt->memory);
	foreach(cell, attempt->drafts)
	{
		CHECK_FOR_INTERRUPTS();
		MemoryContextReset(attempt->memory);
		if (!try_to_lock(attempt, lfirst(cell)))
			ereport(ERROR, errcode(ERRCODE_OBJECT_IN_USE), errmsg_internal("a lock is busy"));
	}
}

static bool
means_busy(int sqlstate)
{
	return sqlstate == ERRCODE_OBJECT_IN_USE;
}

void
dg_lock_together(const char *org, List *drafts)
{
	MemoryContext memory;

	if (list_length(drafts) < 2)
		return;
	PreventCommandIfReadOnly("a change to a contract");
	memory =
		AllocSetContextCreate(CurrentMemoryContext, "driftguard locks", ALLOCSET_DEFAULT_SIZES);
	for (;;)
	{
		Attempt attempt = {.org = org, .drafts = drafts, .memory = memory};

		if (dg_attempt_catching(try_to_lock_all, &attempt, means_busy) == NULL)
			break;
		if (TransactionIdIsValid(attempt.holder))
			XactLockTableWait(attempt.holder, NULL, NULL, XLTW_None);
		else
		{
			LockRelationOid(attempt.busy_relation, AccessShareLock);
			UnlockRelationOid(attempt.busy_relation, AccessShareLock);
		}
	}
	MemoryContextDelete(memory);
}
