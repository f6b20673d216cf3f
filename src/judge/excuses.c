/* The reasons to let a change through. To add one, add a row to the table below. */
#include "postgres.h"

#include "utils/memutils.h"

#include "core/compare/apply.h"
#include "judge/approval.h"
#include "judge/deprecation.h"
#include "judge/excuses.h"

static bool
is_accepted(DgJudgement *judgement, const DgChange *change)
{
	DgChanges one = {.items = (DgChange *) change, .count = 1};

	return judgement->accepted.everything ||
		   dg_changes_on(one, judgement->accepted.columns).count > 0;
}

static bool
is_lapsed(DgJudgement *judgement, const DgChange *change)
{
	return dg_is_lapsed(judgement->changes, change);
}

static const char *
explain_deprecation(DgJudgement *judgement, const DgChange *change)
{
	return change->violates ? dg_deprecation_notice(change) : NULL;
}

static bool
has_rule(DgJudgement *judgement, DgRule rule)
{
	return dg_shape_rule(dg_contract_shape(judgement->contract), rule);
}

static bool
is_allowed_drop(DgJudgement *judgement, const DgChange *change)
{
	return change->code == DG_RELATION_MISSING && has_rule(judgement, DG_ALLOW_DROP);
}

/* Build tools drop views and foreign keys in one transaction, and make them again in another. */
static bool
is_allowed_rebuild(DgJudgement *judgement, const DgChange *change)
{
	const DgShape *before = judgement->states.before;

	if (!has_rule(judgement, DG_ALLOW_REBUILD))
		return false;
	if (change->code == DG_RELATION_MISSING)
		return before->kind == DG_VIEW || before->kind == DG_MATERIALIZED_VIEW;
	return change->constraint != NULL && change->constraint->kind == DG_FOREIGN_KEY;
}

/* The first that covers a change decides what becomes of it. */
static const DgExcuse built_in[] = {
	{.covers = is_accepted, .reason = "accept", .is_deliberate = true},
	{.covers = dg_is_approved, .reason = "approve", .is_deliberate = true},
	{.covers = is_lapsed, .reason = "deprecate", .explain = explain_deprecation},
	{.covers = is_allowed_drop},
	{.covers = is_allowed_rebuild},
};

static List *added;

void
dg_add_excuse(const DgExcuse *excuse)
{
	MemoryContext caller = MemoryContextSwitchTo(TopMemoryContext);

	added = lappend(added, (void *) excuse);
	MemoryContextSwitchTo(caller);
}

/* NULL past the last. */
static const DgExcuse *
excuse_at(int position)
{
	if (position < DG_LENGTH(built_in))
		return &built_in[position];
	position -= DG_LENGTH(built_in);
	return position < list_length(added) ? list_nth(added, position) : NULL;
}

const DgExcuse *
dg_find_excuse(DgJudgement *judgement, const DgChange *change)
{
	const DgExcuse *excuse;

	for (int i = 0; (excuse = excuse_at(i)) != NULL; i++)
		if (excuse->covers(judgement, change))
			return excuse;
	return NULL;
}

const char *
dg_explain(DgJudgement *judgement, const DgChange *change)
{
	const char *message = change->message;
	const DgExcuse *excuse;

	for (int i = 0; (excuse = excuse_at(i)) != NULL; i++)
	{
		const char *remark = excuse->explain ? excuse->explain(judgement, change) : NULL;

		if (remark != NULL)
			message = psprintf("%s; %s", message, remark);
	}
	return message;
}
