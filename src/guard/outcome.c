/*
 * Acts on the judgements of a transaction.
 *
 * Every contract is judged before anything is written, so a refusal lists all that broke. A
 * contract's row is locked only if the contract itself is to change.
 */
#include "postgres.h"

#include "miscadmin.h"
#include "utils/memutils.h"

#include "core/support/map.h"
#include "guard/outcome.h"
#include "guard/refusal.h"
#include "guard/watching.h"
#include "server/violation.h"
#include "store/installation.h"

/* What had each name and what has it now, as a list of DgTouched. */
static List *
by_name(List *relations)
{
	DgMap seen = {0};
	List *names = NIL;
	ListCell *cell;

	foreach(cell, relations)
	{
		const DgTouched *relation = lfirst(cell);

		for (int is_now = 0; is_now <= 1; is_now++)
		{
			DgRelation *end = is_now ? relation->now : relation->before;
			const char *name = end ? dg_relation_text(end->name) : NULL;
			DgTouched *named = name ? dg_map_get(&seen, name) : NULL;

			if (end == NULL)
				continue;
			if (named == NULL)
			{
				named = palloc0(sizeof(DgTouched));
				dg_map_put(&seen, name, named);
				names = lappend(names, named);
			}
			*(is_now ? &named->now : &named->before) = end;
		}
	}
	return names;
}

static List *
judge_name(const DgTransaction *transaction, DgTouched named)
{
	List *judgements = NIL;
	ListCell *cell;

	foreach(cell, dg_contracts_on(NULL, (named.now ? named.now : named.before)->name))
	{
		DgJudgement *judgement = palloc(sizeof(DgJudgement));

		if (dg_judge(transaction, lfirst(cell), named, judgement))
			judgements = lappend(judgements, judgement);
	}
	return judgements;
}

/* A transaction can touch every table there is, so memory is kept only where it found something. */
static List *
judge_all(const DgTransaction *transaction)
{
	MemoryContext caller = CurrentMemoryContext;
	MemoryContext memory = NULL;
	List *all = NIL;
	ListCell *cell;

	foreach(cell, by_name(transaction->relations))
	{
		List *judgements;

		CHECK_FOR_INTERRUPTS();
		if (memory == NULL)
			memory = AllocSetContextCreate(caller, "driftguard judgement", ALLOCSET_DEFAULT_SIZES);
		MemoryContextSwitchTo(memory);
		judgements = judge_name(transaction, *(DgTouched *) lfirst(cell));
		MemoryContextSwitchTo(caller);
		all = list_concat(all, judgements);
		if (judgements == NIL)
			MemoryContextReset(memory);
		else
			memory = NULL;
	}
	return all;
}

static int64
record(const DgJudgement *judgement, DgChanges changes, bool absorbed)
{
	DgDrift drift = dg_judgement_drift(judgement);

	drift.changes = changes;
	drift.absorbed = absorbed;
	return changes.count ? dg_event_record(&drift).id : 0;
}

static bool
takes_loss_of_relation(const DgJudgement *judgement)
{
	return judgement->relation.now == NULL &&
		   (judgement->accepted || judgement->contract->mode == DG_TRACK);
}

static bool
changes_contract(const DgJudgement *judgement)
{
	return judgement->next.differs || judgement->followed || judgement->contract->retired ||
		   takes_loss_of_relation(judgement);
}

/* Locks the contract, and judges again if it changed first. False if nothing is left to do. */
static bool
lock_contract(const DgTransaction *transaction, DgJudgement *judgement)
{
	DgContract *seen = judgement->contract;
	DgContract *locked = dg_contract_lock_row(seen->id);
	DgTouched relation = judgement->relation;

	if (locked == NULL ||
		!dg_same(dg_relation_text(locked->relation), dg_relation_text(seen->relation)))
		return false;
	if (ItemPointerEquals(&locked->row, &seen->row))
		return true;
	if (judgement->followed)
		relation.now = NULL;
	return dg_judge(transaction, locked, relation, judgement);
}

static void
make_version(DgJudgement *judgement)
{
	DgContract *contract = judgement->contract;
	DgRevision revision = {.author = judgement->actor};

	revision.reason = judgement->accepted		   ? "accept"
					  : contract->mode == DG_TRACK ? "track"
												   : "compatible";
	if (!judgement->accepted)
		(void) record(judgement, judgement->next.changes, true);
	dg_contract_accept(contract, &judgement->next, revision);
}

static void
warn(const DgJudgement *judgement, int64 event)
{
	DgStrings lines = {0};

	dg_judgement_add_lines(judgement, &lines);
	ereport(WARNING, errcode(judgement->breaks ? ERRCODE_CONTRACT_VIOLATION : ERRCODE_WARNING),
			errmsg("Contract %s: %s", judgement->breaks ? "violation" : "drift", lines.items[0]),
			lines.count > 1 ? errdetail_internal("%s", dg_strings_join(lines, "\n")) : 0,
			errhint("The change is kept, and recorded as event " INT64_FORMAT ".", event));
}

static void
commit_judgement(DgJudgement *judgement)
{
	DgContract *contract = judgement->contract;
	int64 event;

	if (takes_loss_of_relation(judgement))
	{
		if (!judgement->accepted)
			(void) record(judgement, judgement->changes, true);
		dg_contract_retire(contract, contract->mode == DG_TRACK ? DG_TRACK : DG_OFF);
		return;
	}
	if (judgement->followed && !dg_follow_relation(judgement))
		return;
	if (contract->retired && judgement->relation.now != NULL)
	{
		contract->retired = false;
		dg_contract_save_binding(contract);
	}
	if (judgement->next.differs)
		make_version(judgement);
	event = record(judgement, judgement->rest, false);
	if (event != 0 && (judgement->breaks || contract->mode == DG_WARN))
		warn(judgement, event);
}

/*
 * A restore adds constraints and some relations after it has loaded the contracts, or while it
 * does. That is no news, and a row written for it could take the id of one that is still to come.
 */
static List *
without_restored(List *judgements)
{
	ListCell *cell;

	foreach(cell, judgements)
	{
		const DgJudgement *judgement = lfirst(cell);

		if (judgement->relation.before == NULL || judgement->changes.count == 0)
			judgements = foreach_delete_current(judgements, cell);
	}
	return judgements;
}

void
dg_settle_transaction(const DgTransaction *transaction)
{
	bool is_restore = dg_is_finishing_restore();
	List *judgements = judge_all(transaction);
	ListCell *cell;

	if (is_restore)
		judgements = without_restored(judgements);
	dg_refuse_if_any(judgements);
	foreach(cell, judgements)
	{
		DgJudgement *judgement = lfirst(cell);

		if (changes_contract(judgement) && !lock_contract(transaction, judgement))
			continue;
		dg_refuse_if_any(list_make1(judgement));
		commit_judgement(judgement);
	}
	if (!is_restore)
		dg_capture_arrivals(transaction);
}
