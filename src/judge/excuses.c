/* The reasons to let a change through. To add one, add a row to the table below. */
#include "postgres.h"

#include "utils/memutils.h"

#include "core/compare/apply.h"
#include "judge/approval.h"
#include "judge/deprecation.h"
#include "judge/excuses.h"
#include "store/watches.h"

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
	return dg_is_total_loss(change->code) && has_rule(judgement, DG_ALLOW_DROP);
}

static bool
is_lost_view(const DgJudgement *judgement, const DgChange *change)
{
	const DgShape *before = judgement->states.before;

	return change->code == DG_RELATION_MISSING &&
		   (before->kind == DG_VIEW || before->kind == DG_MATERIALIZED_VIEW);
}

static bool
is_lost_constraint(const DgChange *change, DgConstraintKind kind)
{
	return change->constraint != NULL && change->constraint->kind == kind;
}

/* A primary key takes its columns' NOT NULL with it. */
static bool
is_part_of_lost_key(const DgJudgement *judgement, const DgChange *change)
{
	for (int i = 0; change->code == DG_NOT_NULL_DROPPED && i < judgement->changes.count; i++)
	{
		const DgChange *other = &judgement->changes.items[i];

		if (other->code == DG_CONSTRAINT_DROPPED && is_lost_constraint(other, DG_PRIMARY_KEY) &&
			dg_strings_contain(other->constraint->columns, change->path))
			return true;
	}
	return change->code == DG_CONSTRAINT_DROPPED &&
		   (is_lost_constraint(change, DG_PRIMARY_KEY) || is_lost_constraint(change, DG_UNIQUE));
}

/*
 * A post-hook may add a key only after dbt has committed its swap. The keys of a declared contract
 * are those that dbt creates with the table, so they must be there at once.
 */
static bool
is_late_key(const DgJudgement *judgement, const DgChange *change)
{
	const DgRelation *old;

	if (judgement->shape == NULL || judgement->shape->origin != DG_RELATION ||
		judgement->relation.before == NULL || !is_part_of_lost_key(judgement, change))
		return false;
	old = dg_catalog_relation(judgement->transaction->now, judgement->relation.before->oid);
	return old != NULL && dg_is_scratch_name(old->name.name);
}

/* Build tools drop views and keys in one transaction, and make them again in another. */
static bool
is_allowed_rebuild(DgJudgement *judgement, const DgChange *change)
{
	return has_rule(judgement, DG_ALLOW_REBUILD) &&
		   (is_lost_view(judgement, change) || is_lost_constraint(change, DG_FOREIGN_KEY) ||
			is_late_key(judgement, change));
}

/* A foreign key is lost at the swap already, when it follows the old table to its scratch name. */
static bool
touches_a_scratch_relation(const DgTransaction *transaction)
{
	ListCell *cell;

	foreach(cell, transaction->relations)
	{
		const DgTouched *relation = lfirst(cell);
		const DgRelation *last = relation->now != NULL ? relation->now : relation->before;

		if (last != NULL && dg_is_scratch_name(last->name.name))
			return true;
	}
	return false;
}

bool
dg_looks_like_rebuild(const DgJudgement *judgement, const DgChange *change)
{
	return is_lost_view(judgement, change) || is_late_key(judgement, change) ||
		   (is_lost_constraint(change, DG_FOREIGN_KEY) &&
			touches_a_scratch_relation(judgement->transaction));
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
