/* DDL that leaves a contract's columns or view to vanish with a temporary object. */
#include "postgres.h"

#include "judge/temporary.h"

bool
dg_uses_temporary(const DgJudgement *judgement)
{
	const DgShape *live = judgement->states.now;

	return live != NULL && judgement->relation.now != NULL && dg_session_has_temporary() &&
		   dg_catalog_needs_temporary_with(judgement->transaction->now, judgement->relation.now,
										   live->include);
}

/* The numbers of the columns that the contract does not have, under any name. */
static Bitmapset *
extra_columns(const DgJudgement *judgement)
{
	const DgShape *live = judgement->states.now;
	DgChanges drift = dg_drift(judgement->shape, &judgement->states);
	bool ignores_case = dg_shape_rule(judgement->shape, DG_IGNORE_CASE);
	Bitmapset *extra = NULL;
	DgMap known = {0};

	for (int i = 0; i < judgement->shape->columns.count; i++)
	{
		const char *name = judgement->shape->columns.items[i].name;

		dg_map_put(&known, ignores_case ? dg_without_case(name) : name, name);
	}
	for (int i = 0; i < drift.count; i++)
		if (drift.items[i].code == DG_COLUMN_RENAMED)
			dg_map_put(&known, drift.items[i].actual, drift.items[i].actual);
	for (int i = 0; i < live->columns.count; i++)
	{
		const char *name = live->columns.items[i].name;

		if (!dg_map_get(&known, name) &&
			!(ignores_case && dg_map_get(&known, dg_without_case(name))))
			extra = bms_add_member(extra, live->columns.items[i].number);
	}
	return extra;
}

/* The numbers of the columns where losing the default would break the contract. */
static Bitmapset *
needed_defaults(const DgJudgement *judgement)
{
	DgColumns columns = judgement->states.now->columns;
	bool protects_writers = dg_shape_rule(judgement->shape, DG_PROTECT_WRITERS);
	Bitmapset *needed = NULL;

	for (int i = 0; i < columns.count; i++)
	{
		const DgColumn *live = &columns.items[i];
		const DgColumn *stated = dg_shape_column(judgement->shape, live->name);

		if (live->generated == NULL && ((protects_writers && live->not_null == DG_YES) ||
										(stated != NULL && stated->identity > DG_NO_IDENTITY)))
			needed = bms_add_member(needed, live->number);
	}
	return needed;
}

void
dg_add_temporary_dependency(DgJudgement *judgement)
{
	const DgShape *live = judgement->states.now;
	DgChange change = {
		.code = DG_TEMPORARY_DEPENDENCY, .path = live->source, .newly_violates = true};

	if (!dg_catalog_came_to_need_temporary(judgement->transaction->now, judgement->relation.now,
										   live->include, extra_columns(judgement),
										   needed_defaults(judgement)))
		return;
	change.message = psprintf("%s '%s' depends on a temporary object, which cannot be accepted:"
							  " what depends on it is dropped when the session ends",
							  live->signature ? "function" : "relation", live->source);
	dg_change_score(&change, judgement->shape, DG_NO_OVERRIDE);
	DG_APPEND(judgement->changes, change);
}
