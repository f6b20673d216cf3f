/* Keeps contracts with their relations: in a watched schema, and through a rename. */
#include "postgres.h"

#include "core/compare/diff.h"
#include "guard/commands.h"
#include "guard/watching.h"
#include "judge/capture.h"
#include "store/former_names.h"
#include "store/locks.h"
#include "store/reviews.h"
#include "store/usage.h"

static bool
was_detached(const DgTouched *relation)
{
	return relation->before != NULL && relation->before->is_partition &&
		   !relation->now->is_partition;
}

static bool
has_arrived(const DgTouched *relation)
{
	return relation->now != NULL && (relation->before == NULL || dg_was_renamed(*relation) ||
									 was_detached(relation) || relation->has_left_extension);
}

static bool
was_swapped_out(DgCatalog *now, const DgTouched *relation)
{
	const DgRelation *before = relation->before;
	const DgRelation *successor = before ? dg_catalog_find(now, before->name) : NULL;

	return successor != NULL && successor->oid != before->oid &&
		   dg_contracts_on(NULL, before->name) != NIL;
}

/* False if another transaction holds the contract or has dropped it. */
static bool
try_to_revive(DgCatalog *catalog, const DgWatch *watch, const DgRelation *relation,
			  DgContract *contract, DgRevision revision)
{
	DgTouched named = {.now = (DgRelation *) relation};
	bool is_locked = true;

	contract = dg_contract_try_lock_row(contract, &is_locked);
	if (!is_locked || !dg_is_bound_to(contract, &named))
		return false;
	if (contract->retired)
		dg_revive(catalog, watch, relation, contract, revision);
	return true;
}

/* A watch's retired contract gives up the relation's name to the one that guards it now. */
static void
free_default_name(const char *org, DgRelationName relation)
{
	const char *name = dg_default_contract_name(relation);
	DgContract *holder = dg_contract_named(org, name);
	bool is_locked = true;

	if (holder == NULL || !holder->watched || !holder->retired)
		return;
	holder = dg_contract_try_lock_row(holder, &is_locked);
	if (holder != NULL && is_locked && holder->retired)
		dg_contract_rename_like(holder, psprintf("%s_retired", name));
}

/* A watch never refuses DDL, not even when it cannot capture the result. */
static void
capture(DgCatalog *catalog, DgWatch watch, const DgTouched *arrival)
{
	const DgRelation *relation = arrival->now;
	DgRevision revision = {.reason = "watch", .author = dg_commands_last_actor()};
	List *contracts = dg_contracts_on(watch.org, relation->name);

	if (dg_any_is_live(contracts) || !dg_watch_covers(catalog, &watch, relation))
		return;

	/* What is put aside may live on for years, but is more often dropped within minutes. */
	if (was_detached(arrival) || was_swapped_out(catalog, arrival))
	{
		watch.rules.values[DG_ALLOW_DROP] = DG_YES;
		revision.reason = DG_SET_ASIDE;
		free_default_name(watch.org, relation->name);
	}
	else if (contracts != NIL &&
			 try_to_revive(catalog, &watch, relation, dg_contract_to_revive(contracts), revision))
		return;

	if (dg_has_room_for_contract(watch.org))
		(void) dg_capture_by_watch(catalog, &watch, relation, revision);
	else
		ereport(WARNING, errcode(ERRCODE_PROGRAM_LIMIT_EXCEEDED),
				errmsg("relation %s was not captured", dg_relation_text(relation->name)),
				errdetail("Organisation \"%s\" has used up its quota of contracts.", watch.org));
}

void
dg_capture_arrival(const DgTransaction *transaction, const DgTouched *relation)
{
	ListCell *cell;

	if (has_arrived(relation))
		foreach(cell, dg_watches_on(relation->now->name.schema))
			capture(transaction->now, *(DgWatch *) lfirst(cell), relation);
}

/* Did the new name have a contract in the organisation, before any followed a relation there? */
static bool
joins_contract(const DgJudgement *judgement)
{
	DgTouched named = {.now = judgement->relation.now};
	ListCell *cell;

	foreach(cell, dg_contracts_on(judgement->contract->org, named.now->name))
	{
		const DgContract *other = lfirst(cell);

		if (!(other->retired && other->mode == DG_OFF) &&
			dg_is_bound_to(dg_contract_as_of(judgement->transaction->now->snapshot, other->id),
						   &named))
			return true;
	}
	return false;
}

/* A table that is staged in one watched schema must not slip under the watch of another. */
static DgMode
mode_in(const char *schema, const DgContract *contract)
{
	const DgWatch *from;
	const DgWatch *to;

	if (!contract->watched || strcmp(schema, contract->relation.schema) == 0)
		return contract->mode;
	from = dg_watch_on(contract->org, contract->relation.schema);
	to = dg_watch_on(contract->org, schema);
	return from && to && from->mode == contract->mode ? Max(to->mode, contract->mode)
													  : contract->mode;
}

bool
dg_gives_way(const DgJudgement *judgement)
{
	return judgement->followed && judgement->contract->watched && joins_contract(judgement);
}

void
dg_follow_relation(const DgJudgement *judgement)
{
	DgContract *contract = judgement->contract;
	DgRelationName old = contract->relation;
	DgRelationName new = judgement->relation.now->name;

	/* Only an enforced contract can have refused this rename before. */
	if (contract->mode == DG_ENFORCE)
	{
		DgChanges attempt = dg_diff_missing(dg_relation_text(old));

		attempt.items[0].actual = dg_relation_text(new);
		dg_events_settle(contract, attempt);
	}
	contract->mode = mode_in(new.schema, contract);
	contract->relation = new;
	dg_contract_save_binding(contract);
	dg_add_former_name(contract, old);
	if (contract->watched && strcmp(contract->name, dg_default_contract_name(old)) == 0)
	{
		free_default_name(contract->org, new);
		dg_contract_rename_like(contract, dg_default_contract_name(new));
	}
}
