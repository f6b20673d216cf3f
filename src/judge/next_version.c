/* Divides a transaction's changes into those that join the contract and those that remain. */
#include "postgres.h"

#include "judge/judge.h"
#include "judge/next_version.h"
#include "server/settings.h"
#include "store/approvals.h"

/* What a change is about, in terms that a rename in the contract leaves alone. */
static const char *
subject_of(const DgChange *change)
{
	const char *path = change->target_path ? change->target_path : change->path;

	if (change->constraint != NULL)
		return psprintf("constraint %d", change->constraint->kind);
	if (change->object != NULL)
		return psprintf("object %d", change->object->kind);
	return psprintf("%d %s", change->code, path);
}

/* The same changes as the next version sees them, since that is what their event will name. */
static DgChanges
restated(DgChanges changes, const DgShape *next, const DgStates *states)
{
	DgChanges all = dg_drift(next, states);
	DgChanges found = {0};
	DgMap wanted = {0};

	for (int i = 0; i < changes.count; i++)
		dg_map_put(&wanted, subject_of(&changes.items[i]), &changes.items[i]);
	for (int i = 0; i < all.count; i++)
		if (dg_map_get(&wanted, subject_of(&all.items[i])) != NULL)
			DG_APPEND(found, all.items[i]);
	return found;
}

/* A tolerated rename always joins, or the column would not be guarded under its new name. */
static bool
joins_by_itself(const DgJudgement *judgement, const DgChange *change)
{
	if (change->violates)
		return dg_takes_everything(judgement);
	return dg_takes_compatible(judgement) || change->code == DG_COLUMN_RENAMED;
}

static void
add_remarks(const DgJudgement *judgement, DgAcceptance *next)
{
	if (judgement->followed)
		DG_APPEND(next->remarks, psprintf("relation renamed: %s to %s",
										  dg_relation_text(judgement->relation.before->name),
										  dg_relation_text(judgement->relation.now->name)));
	for (int i = 0; i < judgement->followed_keys.count; i++)
		DG_APPEND(next->remarks, judgement->followed_keys.items[i]);
	next->differs |= next->remarks.count > 0;
}

DgNextVersion
dg_next_version(const DgJudgement *judgement)
{
	const DgStates *states = &judgement->states;
	DgNextVersion next = {.reason =
							  judgement->accepted.everything ? "accept" : judgement->follows_for};
	DgChanges taken = {0};

	for (int i = 0; i < judgement->changes.count; i++)
	{
		const DgChange *change = &judgement->changes.items[i];
		const DgExcuse *excuse = judgement->excuses[i];
		const char *reason = excuse ? excuse->reason : NULL;

		if (reason == NULL && !joins_by_itself(judgement, change))
		{
			DG_APPEND(next.rest, *change);
			continue;
		}
		DG_APPEND(taken, *change);
		if (excuse == NULL || !excuse->is_deliberate)
			DG_APPEND(next.unasked, *change);
		if (next.reason == NULL)
			next.reason = reason;
	}
	next.retires = states->now == NULL && taken.count > 0;
	if (states->now == NULL)
		return next;

	next.acceptance = dg_acceptance(judgement->shape, states->now, taken);
	if (next.reason != NULL || dg_takes_compatible(judgement))
		dg_acceptance_adopt_constraints(&next.acceptance, states->before);
	if (next.reason == NULL && !next.acceptance.differs && !judgement->followed)
		next.reason = "follow";
	add_remarks(judgement, &next.acceptance);
	if (!next.acceptance.differs ||
		(!judgement->transaction->lacks_temporary &&
		 dg_catalog_needs_temporary_with(judgement->transaction->now, judgement->relation.now,
										 states->now->include)))
		return (DgNextVersion){.rest = judgement->changes};

	if (next.reason == NULL)
		next.reason = judgement->contract->mode == DG_TRACK ? "track" : "compatible";
	if (next.rest.count > 0)
		next.rest = restated(next.rest, next.acceptance.shape, states);
	return next;
}

void
dg_store_next_version(const DgJudgement *judgement, const DgNextVersion *next, const char *author)
{
	DgContract *contract = judgement->contract;
	DgRevision revision = {.reason = next->reason, .author = author};
	DgStrings notes = {0};
	ListCell *cell;

	if (!next->retires && !next->acceptance.differs)
		return;
	if (dg_note_setting[0] != '\0')
		DG_APPEND(notes, dg_note_setting);
	foreach(cell, judgement->approvals)
	{
		const DgApproval *approval = lfirst(cell);

		dg_use_approval(approval);
		if (approval->note != NULL)
			DG_APPEND(notes, approval->note);
	}
	revision.note = notes.count ? dg_strings_join(notes, "; ") : NULL;
	if (next->retires)
		dg_contract_retire(contract, contract->mode == DG_TRACK ? DG_TRACK : DG_OFF);
	else
		dg_contract_accept(contract, &next->acceptance, revision);
}
