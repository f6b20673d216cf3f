/* Judges what a transaction did to one contract. */
#include "postgres.h"

#include "core/compare/adopt.h"
#include "judge/approval.h"
#include "judge/excuses.h"
#include "judge/foreign_keys.h"
#include "judge/judge.h"
#include "judge/temporary.h"
#include "store/watches.h"
#include "catalog/function.h"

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

/* What had the contract's name before the transaction, whatever it is called now. */
static DgRelation *
former_holder(const DgJudgement *judgement)
{
	const DgRelation *before = judgement->relation.before;

	if (before->name.is_function)
		return dg_catalog_function(judgement->transaction->now, before->oid);
	return dg_catalog_relation(judgement->transaction->now, before->oid);
}

static const DgExcuse *
excuse_for_loss(const DgJudgement *judgement, DgJudgement *loss)
{
	*loss = *judgement;
	loss->states = dg_states_of(judgement->transaction->now, judgement->contract, NULL);
	dg_states_add_past(&loss->states, judgement->transaction, judgement->relation);
	loss->changes = dg_diff_missing(loss->states.name);
	loss->changes.items[0].newly_violates = true;
	dg_find_approvals(loss);
	return dg_find_excuse(loss, &loss->changes.items[0]);
}

/* The contract goes along with its relation if it would take the loss of the old name. */
static void
follow_rename(DgJudgement *judgement)
{
	DgRelation *renamed = former_holder(judgement);

	if (renamed == NULL || dg_is_scratch_name(renamed->name.name))
		return;
	judgement->renamed = renamed;
	if (!dg_takes_everything(judgement))
	{
		DgJudgement loss;
		const DgExcuse *excuse = excuse_for_loss(judgement, &loss);

		if (excuse == NULL || excuse->reason == NULL)
			return;
		judgement->follows_for = excuse->reason;
		judgement->approvals = loss.approvals;
	}
	judgement->relation.now = renamed;
	judgement->followed = true;
}

/* drift_accept() knows only that the name is vacant, and so retires a renamed table's contract. */
static bool
undo_retirement(DgJudgement *judgement)
{
	const DgTransaction *transaction = judgement->transaction;
	DgTouched relation = judgement->relation;
	const DgContract *earlier;

	if (!judgement->contract->retired || relation.now != NULL || former_holder(judgement) == NULL)
		return false;
	earlier = dg_contract_as_of(transaction->before->snapshot, judgement->contract->id);
	if (earlier == NULL || earlier->retired || earlier->mode == DG_OFF)
		return false;
	judgement->contract->mode = earlier->mode;
	judgement->accepted.everything = true;
	return true;
}

/* Contracts are read later than the catalogs, so a relation that seems to be back may be gone. */
static bool
was_retired_meanwhile(const DgTransaction *transaction, const DgContract *contract)
{
	const DgContract *earlier;

	if (!contract->retired)
		return false;
	earlier = dg_contract_as_of(transaction->now->snapshot, contract->id);
	return earlier == NULL || !earlier->retired;
}

/* A watch guards what a swap put aside only for as long as that has the name. */
static bool
has_lost_its_purpose(const DgJudgement *judgement)
{
	DgTouched relation = judgement->relation;

	return judgement->contract->watched && relation.before != NULL &&
		   (relation.now == NULL || relation.now->oid != relation.before->oid) &&
		   dg_shape_rule(dg_contract_shape(judgement->contract), DG_ALLOW_DROP) &&
		   dg_was_set_aside(judgement->contract);
}

/* The guard makes no version of a contract that is off, so nothing is accepted there. */
static void
read_accept_setting(DgJudgement *judgement)
{
	if (judgement->contract->mode != DG_OFF && !judgement->accepted.everything)
		judgement->accepted = dg_accepted(judgement->transaction->accept, judgement->contract);
}

static void
find_breaks(DgJudgement *judgement)
{
	if (!dg_takes_everything(judgement))
		dg_find_approvals(judgement);
	judgement->excuses = palloc(judgement->changes.count * sizeof(DgExcuse *));
	for (int i = 0; i < judgement->changes.count; i++)
	{
		DgChange *change = &judgement->changes.items[i];

		/* Nothing can accept a loss that is still to come. */
		judgement->excuses[i] =
			change->code == DG_TEMPORARY_DEPENDENCY ? NULL : dg_find_excuse(judgement, change);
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
	bool uses_temporary;

	/* Overloads share a name, and the contract is about one of them. */
	if (contract->relation.is_function)
		named = (DgTouched){.before = dg_contract_object(transaction->before, contract),
							.now = dg_contract_object(transaction->now, contract)};
	if (named.before == NULL && named.now == NULL)
		return false;
	if (named.before != NULL && named.now != NULL && was_retired_meanwhile(transaction, contract))
		return false;
	*judgement = (DgJudgement){.transaction = transaction, .contract = contract, .relation = named};
	if (contract->mode == DG_OFF && !undo_retirement(judgement) && !transaction->is_dry_run)
		return false;
	if (named.now == NULL)
	{
		read_accept_setting(judgement);
		follow_rename(judgement);
	}
	judgement->discards = has_lost_its_purpose(judgement);
	if (judgement->discards)
		return true;
	*states = dg_states_of(transaction->now, contract, judgement->relation.now);
	is_rebound = judgement->followed || (contract->retired && states->now != NULL);
	uses_temporary = dg_uses_temporary(judgement);

	/* Most DDL leaves the contract met, and then neither it nor the past need be read. */
	if (states->now != NULL && !is_rebound && !uses_temporary &&
		dg_matches_fingerprint(contract, states->now))
		return false;

	read_accept_setting(judgement);
	judgement->shape = dg_contract_shape(contract);
	dg_states_add_past(states, transaction, judgement->relation);
	judgement->changes = dg_new_drift(contract, judgement->shape, states);
	if (dg_follow_renamed_keys(judgement))
		judgement->changes = dg_new_drift(contract, judgement->shape, states);
	if (uses_temporary)
		dg_add_temporary_dependency(judgement);
	find_breaks(judgement);
	return judgement->changes.count > 0 || is_rebound || judgement->followed_keys.count > 0 ||
		   (states->now != NULL && dg_takes_compatible(judgement) &&
			dg_has_unlisted_constraints(judgement->shape, states->now));
}

DgJudgement
dg_judge_states(DgContract *contract, DgStates states)
{
	static const DgTransaction elsewhere = {.lacks_temporary = true};
	DgJudgement judgement = {.transaction = &elsewhere,
							 .contract = contract,
							 .states = states,
							 .shape = dg_contract_shape(contract)};

	judgement.changes = dg_new_drift(contract, judgement.shape, &states);
	find_breaks(&judgement);
	return judgement;
}
