/* Matches a transaction's changes with the refused attempts that were approved. */
#include "postgres.h"

#include "core/compare/verdict.h"
#include "judge/approval.h"
#include "store/approvals.h"

static const char *
key_of(const char *code, const char *path, const char *expected, const char *actual)
{
	expected = expected ? expected : "";
	return psprintf("%s %zu %zu %s%s%s", code, strlen(path), strlen(expected), path, expected,
					actual ? actual : "");
}

/* Without the new name, approving a rename would let a DROP through. */
static DgChange
as_attempted(const DgJudgement *judgement, DgChange change)
{
	if (dg_is_total_loss(change.code) && judgement->renamed != NULL)
		change.actual = dg_relation_text(judgement->renamed->name);
	return change;
}

static const char *
key_of_change(const DgJudgement *judgement, const DgChange *change)
{
	DgChange attempted = as_attempted(judgement, *change);

	return key_of(dg_code_name(change->code), change->path, change->expected, attempted.actual);
}

static const char *
key_of_reported(const DgReportedChange *change)
{
	return key_of(change->code, change->path, change->expected, change->actual);
}

DgChanges
dg_attempted_changes(const DgJudgement *judgement)
{
	DgChanges changes = {0};

	for (int i = 0; i < judgement->changes.count; i++)
		DG_APPEND(changes, as_attempted(judgement, judgement->changes.items[i]));
	return changes;
}

/* Half of an approved migration may do harm that the whole would not. */
static bool
is_carried_out(const DgApproval *approval, const DgMap *made)
{
	for (int i = 0; i < approval->changes.count; i++)
		if (approval->changes.items[i].violates &&
			dg_map_get(made, key_of_reported(&approval->changes.items[i])) == NULL)
			return false;
	return true;
}

void
dg_find_approvals(DgJudgement *judgement)
{
	List *approvals =
		dg_verdict(judgement->changes).violated ? dg_open_approvals(judgement->contract) : NIL;
	DgMap made = {0};
	ListCell *cell;

	for (int i = 0; approvals != NIL && i < judgement->changes.count; i++)
		dg_map_put(&made, key_of_change(judgement, &judgement->changes.items[i]), judgement);
	foreach(cell, approvals)
	{
		DgApproval *approval = lfirst(cell);

		if (!is_carried_out(approval, &made))
			continue;
		judgement->approvals = lappend(judgement->approvals, approval);
		for (int i = 0; i < approval->changes.count; i++)
			dg_map_put(&judgement->approved, key_of_reported(&approval->changes.items[i]),
					   approval);
	}
}

bool
dg_is_approved(DgJudgement *judgement, const DgChange *change)
{
	return judgement->approvals != NIL &&
		   dg_map_get(&judgement->approved, key_of_change(judgement, change)) != NULL;
}
