/* Finds what a piece of SQL changed, and has it judged as a commit would. */
#include "postgres.h"

#include "access/xact.h"
#include "miscadmin.h"
#include "utils/memutils.h"

#include "guard/dry_run.h"
#include "guard/touch_log.h"
#include "guard/touched.h"
#include "judge/judge.h"

typedef struct Candidate
{
	const char *contract;
	const DgTouched *named;
} Candidate;

static int
compare_candidates(const ListCell *a, const ListCell *b)
{
	return strcmp(((Candidate *) lfirst(a))->contract, ((Candidate *) lfirst(b))->contract);
}

/* A retired contract refuses nothing, whatever takes its relation's name. */
static List *
find_candidates(const DgTransaction *transaction, const char *org, MemoryContext scratch)
{
	List *candidates = NIL;
	ListCell *name;
	ListCell *cell;

	foreach(name, transaction->names)
	{
		MemoryContext caller = MemoryContextSwitchTo(scratch);
		List *contracts = dg_contracts_on(org, dg_touched_name(lfirst(name)));

		MemoryContextSwitchTo(caller);
		foreach(cell, contracts)
		{
			const DgContract *contract = lfirst(cell);
			Candidate *candidate;

			if (contract->retired)
				continue;
			candidate = palloc(sizeof(Candidate));
			*candidate = (Candidate){pstrdup(contract->name), lfirst(name)};
			candidates = lappend(candidates, candidate);
		}
		MemoryContextReset(scratch);
	}
	list_sort(candidates, compare_candidates);
	return candidates;
}

static void
judge_since(CommandId first_command, const char *org, DgJudgementReceiver receive, void *argument)
{
	MemoryContext each =
		AllocSetContextCreate(CurrentMemoryContext, "driftguard judgement", ALLOCSET_DEFAULT_SIZES);
	DgTransaction transaction = dg_touched_open(first_command);
	List *candidates = find_candidates(&transaction, org, each);
	MemoryContext caller = MemoryContextSwitchTo(each);
	ListCell *cell;

	transaction.is_dry_run = true;
	transaction.now->must_print = true;
	foreach(cell, candidates)
	{
		const Candidate *candidate = lfirst(cell);
		DgContract *contract = dg_contract_named(org, candidate->contract);
		DgJudgement judgement;

		CHECK_FOR_INTERRUPTS();
		if (dg_is_bound_to(contract, candidate->named) &&
			dg_judge(&transaction, contract, *candidate->named, &judgement))
			receive(&judgement, argument);
		MemoryContextReset(each);
	}
	MemoryContextSwitchTo(caller);
	dg_touched_close(&transaction);
}

void
dg_dry_run(const char *org, void (*migrate)(void *), DgJudgementReceiver receive, void *argument)
{
	MemoryContext memory =
		AllocSetContextCreate(CurTransactionContext, "driftguard dry run", ALLOCSET_DEFAULT_SIZES);
	MemoryContext caller = MemoryContextSwitchTo(memory);
	CommandId first_command;
	struct DgTouchLog *outer;

	CommandCounterIncrement();
	first_command = GetCurrentCommandId(false);
	outer = dg_touch_log_begin_dry_run();
	PG_TRY();
	{
		migrate(argument);
		CommandCounterIncrement();
		judge_since(first_command, org, receive, argument);
	}
	PG_FINALLY();
	{
		dg_touch_log_end_dry_run(outer);
	}
	PG_END_TRY();
	MemoryContextSwitchTo(caller);
}
