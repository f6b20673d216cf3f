/* What observed uses mean for a change. The rule allow_unused lets nothing through on a doubt. */
#include "postgres.h"

#include "miscadmin.h"
#include "utils/timestamp.h"

#include "core/shape/constraint.h"
#include "core/support/path.h"
#include "judge/excuses.h"
#include "observe/gaps.h"
#include "observe/lookup.h"
#include "observe/observer.h"
#include "observe/unused.h"
#include "observe/use_table.h"
#include "server/period.h"
#include "store/access.h"
#include "store/dependants.h"

#define NAMED_USERS 3

/* The relation's columns that these paths lie in. A contract may spell them in another case. */
static DgStrings
columns_holding(const DgShape *shape, DgStrings paths)
{
	DgStrings columns = {0};

	for (int i = 0; i < shape->columns.count; i++)
	{
		const char *name = shape->columns.items[i].name;

		for (int p = 0; p < paths.count; p++)
			if (dg_path_within(paths.items[p], name) ||
				(dg_shape_column(shape, paths.items[p]) == NULL &&
				 dg_path_within(dg_without_case(paths.items[p]), dg_without_case(name))))
				DG_APPEND(columns, name);
	}
	return columns;
}

/* False if the change is about neither the whole relation nor any of its columns. */
static bool
find_columns(const DgJudgement *judgement, const DgChange *change, DgStrings *columns)
{
	DgStrings paths = {0};

	*columns = paths;
	/* Calls of functions are not observed. */
	if (judgement->contract->relation.is_function || judgement->relation.before == NULL ||
		judgement->states.before == NULL)
		return false;
	if (change->code == DG_RELATION_MISSING)
		return true;
	if (change->source_column != NULL)
		DG_APPEND(paths, change->path);
	else if (change->constraint != NULL)
		paths = dg_constraint_columns(change->constraint);
	*columns = columns_holding(judgement->states.before, paths);
	return columns->count > 0;
}

static List *
uses_of(const DgJudgement *judgement, DgStrings columns)
{
	return dg_uses_of(judgement->transaction->before, judgement->relation.before, columns);
}

const char *
dg_who_is_hurt(const DgJudgement *judgement, const DgChange *change)
{
	DgStrings phrases = {0};
	DgStrings columns;
	List *uses;

	if (!change->violates || !dg_is_observing() || !find_columns(judgement, change, &columns))
		return NULL;
	uses = uses_of(judgement, columns);
	for (int i = 0; i < Min(list_length(uses), NAMED_USERS); i++)
	{
		const DgUse *use = list_nth(uses, i);

		DG_APPEND(phrases, psprintf("%s, %s", dg_use_text(use), dg_time_ago(use->last_at)));
	}
	if (list_length(uses) > NAMED_USERS)
		DG_APPEND(phrases, psprintf("and %d more", list_length(uses) - NAMED_USERS));
	return uses ? dg_strings_join(phrases, "; ") : NULL;
}

/* A tracked contract follows whatever happens, and so needs nothing. */
static const char *
other_contract_needing(const DgJudgement *judgement, const char *column)
{
	const DgContract *own = judgement->contract;
	ListCell *cell;

	foreach(cell, dg_contracts_needing(judgement->transaction->before, judgement->relation.before,
									   column))
	{
		const DgContract *other = lfirst(cell);

		if (other->id != own->id && other->mode != DG_TRACK)
			return strcmp(other->org, own->org) == 0 ? psprintf("contract \"%s\"", other->name)
													 : "a contract of another organisation";
	}
	return NULL;
}

/* CASCADE has taken some dependants away by now, and the transaction may have made others. */
static const char *
dependant_needing(const DgJudgement *judgement, const char *column)
{
	const DgTransaction *transaction = judgement->transaction;
	Oid relation = judgement->relation.before->oid;
	List *dependants = dg_dependants(transaction->before->snapshot, relation, column);
	ListCell *cell;

	dependants =
		list_concat(dependants, dg_dependants(transaction->now->snapshot, relation, column));
	foreach(cell, dependants)
	{
		const DgDependant *dependant = lfirst(cell);

		if (dependant->needs_it)
			return dependant->name ? psprintf("%s %s", dependant->kind, dependant->name)
								   : psprintf("a dropped %s", dependant->kind);
	}
	return other_contract_needing(judgement, column);
}

/* Why the rule does not let the change through, or NULL if it does. */
static const char *
obstacle(const DgJudgement *judgement, DgStrings columns, const char *period)
{
	TimestampTz start = GetCurrentTimestamp() - dg_period_read(period, "allow_unused");
	DgStrings gaps = dg_observation_gaps(start);
	List *uses = uses_of(judgement, columns);

	if (uses != NIL && ((DgUse *) linitial(uses))->last_at + DG_USE_PRECISION_US > start)
		return psprintf("it was used in the last %s", period);
	if (gaps.count > 0)
		return dg_strings_join(gaps, ", and ");
	for (int i = 0; i < Max(columns.count, 1); i++)
	{
		const char *dependant =
			dependant_needing(judgement, columns.count ? columns.items[i] : NULL);

		if (dependant != NULL)
			return psprintf("%s may need it", dependant);
	}
	return NULL;
}

/* The rule's period, if the contract has the rule and the change is of a kind that it is for. */
static const char *
period_for(DgJudgement *judgement, const DgChange *change, DgStrings *columns)
{
	const char *period = dg_contract_shape(judgement->contract)->rules.unused_period;
	DgCode code = change->code;

	if (period == NULL || !change->newly_violates ||
		!(code == DG_RELATION_MISSING || code == DG_COLUMN_REMOVED || code == DG_COLUMN_RENAMED ||
		  code == DG_TYPE_CHANGED || code == DG_TYPE_WIDENED))
		return NULL;
	return find_columns(judgement, change, columns) ? period : NULL;
}

static bool
is_unused(DgJudgement *judgement, const DgChange *change)
{
	DgStrings columns;
	const char *period = period_for(judgement, change, &columns);

	return period != NULL && obstacle(judgement, columns, period) == NULL;
}

static const char *
explain(DgJudgement *judgement, const DgChange *change)
{
	DgStrings remarks = {0};
	DgStrings columns;
	const char *period = period_for(judgement, change, &columns);
	const char *users = dg_who_is_hurt(judgement, change);
	const char *reason = period ? obstacle(judgement, columns, period) : NULL;

	if (users != NULL && dg_level_in(GetUserId(), judgement->contract->org) >= DG_VIEWER)
		DG_APPEND(remarks, users);
	if (reason != NULL)
		DG_APPEND(remarks, psprintf("allow_unused does not apply, because %s", reason));
	return remarks.count ? dg_strings_join(remarks, "; ") : NULL;
}

void
dg_unused_init(void)
{
	static const DgExcuse excuse = {is_unused, .reason = "unused", .explain = explain};

	dg_add_excuse(&excuse);
}
