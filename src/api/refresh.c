/* drift_refresh: has captured contracts state what the release that captured them could not. */
#include "postgres.h"

#include "funcapi.h"
#include "miscadmin.h"
#include "utils/acl.h"
#include "utils/memutils.h"

#include "api/arguments.h"
#include "api/binding.h"
#include "core/compare/adopt.h"
#include "judge/acceptance.h"

PG_FUNCTION_INFO_V1(drift_refresh);

static bool
needs_refresh(DgContract *contract)
{
	const DgShape *shape = dg_contract_shape(contract);

	return contract->relation.name != NULL && !contract->retired && shape->origin == DG_RELATION &&
		   !shape->is_complete;
}

static void
pass_over(const DgContract *contract, const char *reason)
{
	ereport(NOTICE, errmsg("contract \"%s\" still needs a refresh: %s", contract->name, reason));
}

/* One team's refresh of all contracts must not fail on another's. */
static bool
may_refresh(const DgContract *contract, const DgRelation *relation)
{
	if (pg_class_aclcheck(relation->oid, GetUserId(), ACL_SELECT) == ACLCHECK_OK &&
		(contract->mode != DG_ENFORCE || has_privs_of_role(GetUserId(), relation->owner)))
		return true;
	pass_over(contract, "that takes SELECT on its relation, and ownership if it is enforced");
	return false;
}

/* The contract and its relation are locked. */
static void
refresh(FunctionCallInfo fcinfo, DgContract *contract, const DgRelation *relation)
{
	const DgShape *shape = dg_contract_shape(contract);
	int version = contract->version;
	DgCatalog *catalog = dg_catalog_open();
	DgShape *fresh;

	dg_require_binding(contract->relation, relation, contract->mode == DG_ENFORCE);
	dg_require_lasting(catalog, relation);
	fresh = dg_shape_refreshed(shape, dg_catalog_shape(catalog, relation));
	dg_catalog_close(catalog);
	dg_contract_revise(contract, fresh,
					   (DgRevision){.reason = "refresh", .summary = "states more of its relation"});
	if (!fresh->is_complete)
		pass_over(contract, "mend or accept the drift in its columns and keys first");
	if (contract->version != version)
		dg_return_row(fcinfo, DG_VALUES(dg_text(contract->name), dg_int4(contract->version)));
}

/* Locks on very many relations would overflow the lock table, so those are let go at once. */
static void
lock_and_refresh(FunctionCallInfo fcinfo, int64 id, bool is_one_of_all)
{
	DgContract *seen = dg_contract_with_id(id);
	List *locked = NIL;
	DgCatalog *catalog;
	DgRelation *relation;
	DgContract *contract;

	if (seen == NULL || !needs_refresh(seen))
		return;
	catalog = dg_catalog_open();
	relation = dg_catalog_find(catalog, seen->relation);
	dg_catalog_close(catalog);
	if (relation == NULL)
		pass_over(seen, "its relation is missing");
	else if ((!is_one_of_all || may_refresh(seen, relation)) &&
			 (contract = dg_contract_lock_into(id, &locked)) != NULL && needs_refresh(contract) &&
			 (relation = dg_lock_relation_into(contract->relation, &locked)) != NULL)
		refresh(fcinfo, contract, relation);
	if (is_one_of_all)
		dg_unlock_relations(locked);
}

Datum
drift_refresh(PG_FUNCTION_ARGS)
{
	bool takes_all = !dg_has_argument(fcinfo, 0);
	List *contracts = takes_all ? dg_contracts_without_shapes(NULL, dg_require(DG_EDITOR))
								: dg_contracts_argument(fcinfo, DG_EDITOR);
	MemoryContext memory =
		AllocSetContextCreate(CurrentMemoryContext, "driftguard refresh", ALLOCSET_DEFAULT_SIZES);
	MemoryContext caller;
	ListCell *cell;

	InitMaterializedSRF(fcinfo, 0);
	caller = MemoryContextSwitchTo(memory);
	foreach(cell, contracts)
	{
		CHECK_FOR_INTERRUPTS();
		lock_and_refresh(fcinfo, ((DgContract *) lfirst(cell))->id, takes_all);
		MemoryContextReset(memory);
	}
	MemoryContextSwitchTo(caller);
	MemoryContextDelete(memory);
	PG_RETURN_VOID();
}
