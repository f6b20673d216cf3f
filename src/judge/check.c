/* Compares contracts with their live relations. */
#include "postgres.h"

#include "miscadmin.h"
#include "utils/memutils.h"

#include "judge/capture.h"
#include "judge/check.h"
#include "judge/states.h"

/* Small blocks keep a backend's size level, since malloc would come to pool large ones. */
#define CHECK_SIZES 0, ALLOCSET_DEFAULT_INITSIZE, (Size) 256 * 1024

/* The first block survives a reset, and this one holds an ordinary table without calling malloc. */
#define FINDING_SIZES 0, (Size) 64 * 1024, ALLOCSET_DEFAULT_MAXSIZE

static void
require_target(const DgContract *contract)
{
	if (dg_contract_target(contract) == NULL)
		dg_require_relation(contract);
}

static DgFinding
finding_from(DgContract *contract, const DgStates *states)
{
	return (DgFinding){contract, dg_drift(dg_contract_shape(contract), states), states->now};
}

DgFinding
dg_examine(DgCatalog *catalog, DgContract *contract)
{
	DgStates states = dg_states_find(catalog, contract);

	return finding_from(contract, &states);
}

static bool
rests_on_expressions(DgChanges changes)
{
	for (int i = 0; i < changes.count; i++)
		if (changes.items[i].code == DG_DEFAULT_CHANGED ||
			changes.items[i].code == DG_GENERATION_CHANGED ||
			changes.items[i].domain_check != NULL || changes.items[i].object != NULL ||
			(changes.items[i].constraint != NULL && changes.items[i].constraint->kind == DG_CHECK))
			return true;
	return false;
}

/* The contract and its relation at one new moment. False if the contract is gone or unbound. */
static bool
examine_afresh(int64 id, DgFinding *finding)
{
	DgCatalog *catalog = dg_catalog_open();
	DgContract *contract = dg_contract_as_of(catalog->snapshot, id);
	bool is_bound = contract != NULL && dg_contract_target(contract) != NULL;

	if (is_bound)
		*finding = dg_examine(catalog, contract);
	dg_catalog_close(catalog);
	return is_bound;
}

/*
 * Expressions print with the present names of functions and sequences, whatever the snapshot. So a
 * rename or drop that commits during a check looks like drift, which a second look clears.
 */
static void
confirm(DgFinding *finding)
{
	if (rests_on_expressions(finding->changes))
		(void) examine_afresh(finding->contract->id, finding);
}

void
dg_check_each(List *contracts, DgFindingReceiver receive, void *argument)
{
	ListCell *cell;

	foreach(cell, contracts)
	{
		const DgContract *contract = lfirst(cell);
		DgFinding finding;

		require_target(contract);
		if (!examine_afresh(contract->id, &finding))
			ereport(ERROR, errcode(ERRCODE_UNDEFINED_OBJECT),
					errmsg("contract \"%s\" was dropped or unbound meanwhile", contract->name));
		confirm(&finding);
		receive(&finding, argument);
	}
}

/* The contracts are read at the catalog's moment, so a migration and its accept are seen as one. */
static List *
contracts_with_relations(DgCatalog *catalog, const char *org)
{
	List *all = dg_contracts_without_shapes(catalog->snapshot, org);
	DgRelationName *names = palloc(list_length(all) * sizeof(DgRelationName));
	List *bound = NIL;
	ListCell *cell;

	foreach(cell, all)
	{
		DgContract *contract = lfirst(cell);

		if (contract->relation.name == NULL)
			continue;
		names[list_length(bound)] = contract->relation;
		bound = lappend(bound, contract);
	}
	dg_catalog_read_ahead(catalog, names, list_length(bound));
	return bound;
}

static bool
has_successor(const DgContract *retired)
{
	return dg_any_is_live(dg_contracts_on(retired->org, retired->relation));
}

int
dg_check_all(const char *org, DgFindingReceiver receive, void *argument)
{
	MemoryContext whole =
		AllocSetContextCreate(CurrentMemoryContext, "driftguard check", CHECK_SIZES);
	MemoryContext each = AllocSetContextCreate(whole, "driftguard finding", FINDING_SIZES);
	MemoryContext caller = MemoryContextSwitchTo(whole);
	DgCatalog *catalog = dg_catalog_open();
	List *contracts = contracts_with_relations(catalog, org);
	int count = 0;
	ListCell *cell;

	MemoryContextSwitchTo(each);
	foreach(cell, contracts)
	{
		DgFinding finding = {.contract = lfirst(cell)};
		bool has_fingerprint = finding.contract->fingerprint != 0;
		DgStates states;

		CHECK_FOR_INTERRUPTS();
		if (!has_fingerprint)
			finding.contract = dg_contract_as_of(catalog->snapshot, finding.contract->id);
		states = dg_states_find(catalog, finding.contract);
		finding.observed = states.now;
		if (finding.contract->retired &&
			(finding.observed == NULL || has_successor(finding.contract)))
			continue;
		if (finding.observed == NULL || !dg_matches_fingerprint(finding.contract, finding.observed))
		{
			if (has_fingerprint)
				finding.contract = dg_contract_as_of(catalog->snapshot, finding.contract->id);
			finding = finding_from(finding.contract, &states);
			confirm(&finding);
		}
		receive(&finding, argument);
		count++;
		MemoryContextReset(each);
	}
	dg_catalog_close(catalog);
	MemoryContextSwitchTo(caller);
	MemoryContextDelete(whole);
	return count;
}
