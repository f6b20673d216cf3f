/* Gives the relations of a schema their contracts. */
#include "postgres.h"

#include "catalog/dependency.h"
#include "catalog/pg_class.h"

#include "catalog/citus.h"
#include "judge/acceptance.h"
#include "judge/capture.h"

bool
dg_watch_covers(DgCatalog *catalog, const DgWatch *watch, const DgRelation *relation)
{
	return !relation->is_partition && !relation->is_temporary &&
		   !dg_watch_excludes(watch, relation->name.name) &&
		   !OidIsValid(getExtensionOfObject(RelationRelationId, relation->oid)) &&
		   !dg_is_citus_shard(relation) &&
		   !dg_catalog_needs_temporary_with(catalog, relation, watch->include);
}

bool
dg_any_is_live(List *contracts)
{
	ListCell *cell;

	foreach(cell, contracts)
		if (!((DgContract *) lfirst(cell))->retired)
			return true;
	return false;
}

DgContract *
dg_contract_to_revive(List *contracts)
{
	ListCell *cell;

	foreach(cell, contracts)
		if (((DgContract *) lfirst(cell))->watched)
			return lfirst(cell);
	return contracts ? linitial(contracts) : NULL;
}

void
dg_revive_as(DgContract *contract, DgMode mode, const DgStates *states, DgRevision revision)
{
	const DgShape *shape = dg_contract_shape(contract);
	DgAcceptance next = dg_acceptance(shape, states->now, dg_drift(shape, states));

	contract->mode = mode;
	contract->retired = false;
	dg_contract_save_binding(contract);
	dg_acceptance_adopt_constraints(&next, NULL);
	if (next.differs)
		dg_contract_accept(contract, &next, revision);
}

void
dg_revive(DgCatalog *catalog, const DgWatch *watch, const DgRelation *relation,
		  DgContract *contract, DgRevision revision)
{
	DgStates states = dg_states_of(catalog, contract, relation);

	dg_revive_as(contract, watch->mode, &states, revision);
}
