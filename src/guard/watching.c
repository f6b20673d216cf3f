/* Keeps contracts with their relations: in a watched schema, and through a tracked rename. */
#include "postgres.h"

#include "guard/attribution.h"
#include "guard/commands.h"
#include "guard/watching.h"
#include "store/usage.h"
#include "store/watches.h"

/* A partition that is only detached does not count: it is usually about to be dropped. */
static bool
has_arrived(const DgTouched *relation)
{
	return relation->now != NULL && !dg_is_scratch_name(relation->now->name.name) &&
		   (relation->before == NULL || dg_was_renamed(*relation));
}

/* What a swap put aside is about to be dropped, and a contract on it would refuse that. */
static bool
was_swapped_out(DgCatalog *now, const DgTouched *relation)
{
	const DgRelation *before = relation->before;
	const DgRelation *successor = before ? dg_catalog_find(now, before->name) : NULL;

	return successor != NULL && successor->oid != before->oid &&
		   dg_contracts_on(NULL, before->name) != NIL;
}

/* A watch never refuses DDL, not even when it cannot capture the result. */
static void
capture(DgCatalog *catalog, const DgWatch *watch, const DgRelation *relation)
{
	DgRevision revision = {.reason = "watch", .author = dg_commands_last_actor()};

	if (!dg_wants_capture(catalog, watch->org, relation))
		return;
	if (dg_has_room_for_contract(watch->org))
		(void) dg_capture_by_watch(catalog, watch, relation, revision);
	else
		ereport(WARNING, errcode(ERRCODE_PROGRAM_LIMIT_EXCEEDED),
				errmsg("relation %s was not captured", dg_relation_text(relation->name)),
				errdetail("Organisation \"%s\" has used up its quota of contracts.", watch->org));
}

void
dg_capture_arrival(const DgTransaction *transaction, const DgTouched *relation)
{
	ListCell *cell;

	if (!has_arrived(relation) || was_swapped_out(transaction->now, relation))
		return;
	foreach(cell, dg_watches_on(relation->now->name.schema))
		capture(transaction->now, lfirst(cell), relation->now);
}

/* Did the new name have a contract in the organisation, before any followed a relation there? */
static bool
joins_contract(const DgJudgement *judgement)
{
	DgTouched named = {.now = judgement->relation.now};
	ListCell *cell;

	foreach(cell, dg_contracts_on(judgement->contract->org, named.now->name))
	{
		int64 id = ((DgContract *) lfirst(cell))->id;

		if (dg_is_bound_to(dg_contract_as_of(judgement->transaction->now->snapshot, id), &named))
			return true;
	}
	return false;
}

bool
dg_follow_relation(const DgJudgement *judgement, const DgNextVersion *next)
{
	DgContract *contract = judgement->contract;
	DgRelationName old = contract->relation;
	DgRelationName new = judgement->relation.now->name;
	DgShape *shape = dg_shape_copy(dg_contract_shape(contract));

	/* It was built under a scratch name to replace a relation that has a history of its own. */
	if (contract->watched && joins_contract(judgement))
	{
		dg_contract_drop(contract);
		return false;
	}
	contract->relation = new;
	dg_contract_save_binding(contract);
	if (contract->watched && strcmp(contract->name, dg_default_contract_name(old)) == 0)
		dg_contract_rename_like(contract, dg_default_contract_name(new));

	if (shape->origin == DG_RELATION)
		shape->source = dg_relation_text(new);
	if (!next->acceptance.differs)
		dg_contract_add_version(
			contract, shape,
			(DgRevision){.reason = "track",
						 .summary = psprintf("relation renamed: %s to %s", dg_relation_text(old),
											 dg_relation_text(new)),
						 .author = dg_actor_of(judgement)});
	return true;
}
