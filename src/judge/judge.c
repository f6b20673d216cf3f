/* Judges what a transaction did to one contract. */
#include "postgres.h"

#include "core/compare/apply.h"
#include "judge/excuses.h"
#include "judge/judge.h"
#include "store/watches.h"

static bool
is_tracked(const DgJudgement *judgement)
{
	return judgement->contract->mode == DG_TRACK && !judgement->transaction->is_dry_run;
}

bool
dg_takes_everything(const DgJudgement *judgement)
{
	return judgement->accepted.everything || is_tracked(judgement);
}

bool
dg_takes_compatible(const DgJudgement *judgement)
{
	return dg_takes_everything(judgement) ||
		   dg_shape_rule(dg_contract_shape(judgement->contract), DG_ACCEPT_COMPATIBLE);
}

static void
follow_rename(DgJudgement *judgement)
{
	DgTouched *relation = &judgement->relation;
	DgRelation *renamed;

	if (!is_tracked(judgement) || relation->now != NULL || relation->before == NULL)
		return;
	renamed = dg_catalog_relation(judgement->transaction->now, relation->before->oid);
	if (renamed != NULL && !dg_is_scratch_name(renamed->name.name))
	{
		relation->now = renamed;
		judgement->followed = true;
	}
}

static void
find_breaks(DgJudgement *judgement)
{
	judgement->excuses = palloc(judgement->changes.count * sizeof(DgExcuse *));
	for (int i = 0; i < judgement->changes.count; i++)
	{
		DgChange *change = &judgement->changes.items[i];

		judgement->excuses[i] = dg_find_excuse(judgement, change);
		if (judgement->excuses[i] != NULL || is_tracked(judgement))
			change->newly_violates = false;
		judgement->breaks |= change->newly_violates;
	}
}

bool
dg_judge(const DgTransaction *transaction, DgContract *contract, DgTouched named,
		 DgJudgement *judgement)
{
	DgStates *states = &judgement->states;
	bool is_rebound;

	*judgement = (DgJudgement){.transaction = transaction, .contract = contract, .relation = named};
	follow_rename(judgement);
	*states = dg_states_of(transaction->now, contract, judgement->relation.now);
	is_rebound = judgement->followed || (contract->retired && states->now != NULL);

	/* Most DDL leaves the contract met, and then neither it nor the past need be read. */
	if (states->now != NULL && !is_rebound && dg_matches_fingerprint(contract, states->now))
		return false;

	/* The guard makes no version of a contract that is off. */
	if (contract->mode != DG_OFF)
		judgement->accepted = dg_accepted(transaction->accept, contract);
	dg_states_add_past(states, transaction, judgement->relation);
	judgement->changes = dg_new_drift(contract, states);
	find_breaks(judgement);
	return judgement->changes.count > 0 || is_rebound ||
		   (states->now != NULL && dg_takes_compatible(judgement) &&
			dg_has_unlisted_constraints(dg_contract_shape(contract), states->now));
}
