/*
 * Acts on the judgements of a transaction.
 *
 * The first pass judges the enforced contracts and writes nothing, so a refusal lists all that
 * broke. The second judges each contract that has something to record, and records it. A
 * transaction can touch every table there is, so no judgement is kept from one contract to the
 * next. A contract's row is locked only if the contract itself is to change.
 */
#include "postgres.h"

#include "miscadmin.h"
#include "utils/memutils.h"

#include "core/compare/diff.h"
#include "guard/attribution.h"
#include "guard/outcome.h"
#include "guard/refusal.h"
#include "guard/watching.h"
#include "judge/closing.h"
#include "judge/excuses.h"
#include "judge/judge.h"
#include "judge/next_version.h"
#include "server/violation.h"
#include "store/closing.h"
#include "store/installation.h"
#include "store/locks.h"

/* The first block survives a reset, and this one holds an ordinary table without calling malloc. */
#define JUDGEMENT_SIZES 0, (Size) 64 * 1024, ALLOCSET_DEFAULT_MAXSIZE

/* A contract for the second pass. */
typedef struct Pending
{
	int64 contract_id;
	const DgTouched *named;
} Pending;

typedef struct Settlement
{
	const DgTransaction *transaction;
	bool is_restore;
	MemoryContext memory;
	DgRefusal *refusal;
	struct
	{
		Pending *items;
		int count;
	} pending;
	struct
	{
		int64 *items;
		int count;
	} with_events; /* the contracts whose earlier drift may be gone */
} Settlement;

/*
 * A restore adds constraints and some relations after it has loaded the contracts, or while it
 * does. That is no news, and a row written for it could take the id of one that is still to come.
 */
static bool
judge(const Settlement *settlement, DgContract *contract, const DgTouched *named,
	  DgJudgement *judgement)
{
	DgCatalog *now = settlement->transaction->now;
	bool has_news;

	now->must_print = dg_can_refuse(contract, *named);
	has_news = dg_judge(settlement->transaction, contract, *named, judgement);
	now->must_print = false;
	return has_news &&
		   !(settlement->is_restore && (named->before == NULL || judgement->changes.count == 0));
}

static void
look_for_refusals(Settlement *settlement, const DgTouched *named)
{
	ListCell *cell;

	foreach(cell, dg_contracts_on(NULL, dg_touched_name(named)))
	{
		DgContract *contract = lfirst(cell);
		DgJudgement judgement;
		MemoryContext caller;

		if (contract->mode != DG_OFF && !settlement->is_restore &&
			dg_may_have_closable_events(contract->id))
		{
			caller = MemoryContextSwitchTo(settlement->memory);
			DG_APPEND(settlement->with_events, contract->id);
			MemoryContextSwitchTo(caller);
		}
		if (contract->mode == DG_ENFORCE && !judge(settlement, contract, named, &judgement))
			continue;
		if (contract->mode == DG_ENFORCE && dg_is_refused(&judgement))
			settlement->refusal = dg_refusal_add(settlement->refusal, &judgement);
		caller = MemoryContextSwitchTo(settlement->memory);
		DG_APPEND(settlement->pending, ((Pending){contract->id, named}));
		MemoryContextSwitchTo(caller);
	}
}

static int64
record(const DgJudgement *judgement, DgChanges changes, bool absorbed)
{
	DgDrift drift;

	if (changes.count == 0)
		return 0;
	drift = dg_drift_by_ddl(judgement, changes);
	drift.absorbed = absorbed;
	return dg_event_record(&drift).id;
}

/* Names each break or, if there is none, the drift that remains. */
static void
warn(DgJudgement *judgement, DgChanges rest, int64 event)
{
	DgChanges changes = judgement->breaks ? judgement->changes : rest;
	DgStrings lines = {0};

	for (int i = 0; i < changes.count; i++)
		if (changes.items[i].newly_violates || !judgement->breaks)
			DG_APPEND(lines, dg_violation_line(judgement->contract->name,
											   dg_explain(judgement, &changes.items[i])));
	if (lines.count == 0)
		return;
	ereport(WARNING, errcode(judgement->breaks ? ERRCODE_CONTRACT_VIOLATION : ERRCODE_WARNING),
			errmsg("Contract %s: %s", judgement->breaks ? "violation" : "drift", lines.items[0]),
			lines.count > 1 ? errdetail_internal("%s", dg_strings_join(lines, "\n")) : 0,
			errhint("The change is kept, and recorded as event " INT64_FORMAT ".", event));
}

static bool
changes_contract(const DgJudgement *judgement, const DgNextVersion *next)
{
	return next->acceptance.differs || next->retires || judgement->followed ||
		   judgement->discards || judgement->contract->retired;
}

static void
commit_judgement(DgJudgement *judgement, const DgNextVersion *next)
{
	DgContract *contract = judgement->contract;
	int64 event;

	if (judgement->followed)
		dg_follow_relation(judgement);
	(void) record(judgement, next->unasked, true);
	if (contract->retired && judgement->relation.now != NULL)
	{
		contract->retired = false;
		dg_contract_save_binding(contract);
	}
	dg_store_next_version(judgement, next, dg_actor_of(judgement));
	event = record(judgement, next->rest, false);
	if (event != 0 && (judgement->breaks || contract->mode == DG_WARN))
		warn(judgement, next->rest, event);
}

/* Another transaction holds the contract, so all of the change is left to a person as drift. */
static void
leave_contract_behind(const DgJudgement *judgement)
{
	const DgContract *contract = judgement->contract;
	DgDrift drift = dg_drift_by_ddl(judgement, judgement->changes);
	int64 event = 0;

	if (judgement->followed)
	{
		drift.changes = dg_diff_missing(dg_relation_text(contract->relation));
		drift.observed = NULL;
	}
	if (drift.changes.count > 0)
		event = dg_event_record(&drift).id;
	ereport(
		WARNING, errcode(ERRCODE_LOCK_NOT_AVAILABLE),
		errmsg("contract \"%s\" was not updated, since another transaction is changing it",
			   contract->name),
		event ? errdetail("The change is kept, and recorded as event " INT64_FORMAT ".", event) : 0,
		judgement->followed
			? errhint("When that transaction has ended, rebind the contract with drift_alter().")
			: errhint("When that transaction has ended, take the change with drift_accept()."));
}

/* Judges again if another transaction changed the contract before we could lock it. */
static void
settle(const Settlement *settlement, Pending pending)
{
	DgContract *contract = dg_contract_with_id(pending.contract_id);
	DgJudgement judgement;

	while (dg_is_bound_to(contract, pending.named) &&
		   judge(settlement, contract, pending.named, &judgement))
	{
		DgNextVersion next;
		bool may_write = true;

		if (dg_is_refused(&judgement))
			dg_refuse(dg_refusal_add(NULL, &judgement));
		next = dg_next_version(&judgement);
		if (changes_contract(&judgement, &next))
			contract = dg_contract_try_lock_row(contract, &may_write);
		if (contract != NULL && ItemPointerEquals(&contract->row, &judgement.contract->row))
		{
			bool is_dropped = judgement.discards || dg_gives_way(&judgement);

			if (may_write && !is_dropped)
				commit_judgement(&judgement, &next);
			else if (!may_write || !dg_contract_try_drop(contract))
				leave_contract_behind(&judgement);
			return;
		}
	}
}

void
dg_settle_transaction(const DgTransaction *transaction)
{
	Settlement settlement = {.transaction = transaction,
							 .is_restore = dg_is_finishing_restore(),
							 .memory = CurrentMemoryContext};
	MemoryContext each =
		AllocSetContextCreate(settlement.memory, "driftguard judgement", JUDGEMENT_SIZES);
	ListCell *cell;

	MemoryContextSwitchTo(each);
	foreach(cell, transaction->names)
	{
		CHECK_FOR_INTERRUPTS();
		look_for_refusals(&settlement, lfirst(cell));
		MemoryContextReset(each);
	}
	if (settlement.refusal != NULL)
		dg_refuse(settlement.refusal);

	for (int i = 0; i < settlement.pending.count; i++)
	{
		CHECK_FOR_INTERRUPTS();
		settle(&settlement, settlement.pending.items[i]);
		MemoryContextReset(each);
	}
	foreach(cell, settlement.is_restore ? NIL : transaction->relations)
	{
		CHECK_FOR_INTERRUPTS();
		dg_capture_arrival(transaction, lfirst(cell));
		MemoryContextReset(each);
	}
	for (int i = 0; i < settlement.with_events.count; i++)
		dg_close_stale_events(settlement.with_events.items[i]);
	MemoryContextSwitchTo(settlement.memory);
	MemoryContextDelete(each);
}
