/* Pairs the contracts and watches of two files, and compares what they have besides a shape. */
#include "postgres.h"

#include "utils/fmgrprotos.h"
#include "utils/memutils.h"

#include "core/compare/promises.h"
#include "core/support/map.h"
#include "judge/deprecation.h"
#include "judge/weakening.h"
#include "server/period.h"
#include "store/contracts.h"

static DgChanges
dropped(const char *kind, const char *name)
{
	static const DgShape no_rules;
	DgChanges changes = {0};
	DgChange change = {.code = DG_CONTRACT_DROPPED,
					   .path = "",
					   .expected = name,
					   .message = psprintf("the %s is dropped", kind)};

	dg_change_score(&change, &no_rules, DG_NO_OVERRIDE);
	DG_APPEND(changes, change);
	return changes;
}

/* The mode that an import would give it. */
static DgMode
mode_of(const DgDraft *draft)
{
	if (draft->mode != NULL)
		return dg_mode_named(draft->mode);
	return draft->relation.name != NULL ? DG_ENFORCE : DG_OFF;
}

static void
compare_modes(DgChanges *changes, DgMode old, DgMode new)
{
	if (new < old)
		dg_add_weakening(changes, "mode", dg_mode_names[old], dg_mode_names[new]);
}

/* The rule is on in both, or else dg_add_looser_settings has dealt with it. */
static void
compare_unused_periods(DgChanges *changes, DgRules old, DgRules new)
{
	const char *rule = dg_rule_names[DG_ALLOW_UNUSED];

	if (old.unused_period != NULL && new.unused_period != NULL &&
		dg_period_read(new.unused_period, rule) < dg_period_read(old.unused_period, rule))
		dg_add_weakening(changes, psprintf("rule %s", rule), old.unused_period, new.unused_period);
}

static Datum
interval_of(const char *text)
{
	return DirectFunctionCall3(interval_in, CStringGetDatum(text != NULL ? text : "0"),
							   ObjectIdGetDatum(InvalidOid), Int32GetDatum(-1));
}

static bool
is_longer(const char *a, const char *b)
{
	return DatumGetBool(DirectFunctionCall2(interval_gt, interval_of(a), interval_of(b)));
}

static DgChanges
compare_contracts(const DgDraft *old, const DgDraft *new, DgRules rules)
{
	const char *relation = dg_relation_text(old->relation);
	DgChanges changes;

	if (new == NULL)
		return old->retired ? (DgChanges){0} : dropped("contract", old->name);
	changes = dg_allow_lapsed(dg_lost_promises(old->shape, new->shape, rules));
	compare_unused_periods(&changes, old->shape->rules, new->shape->rules);
	compare_modes(&changes, mode_of(old), mode_of(new));
	if (relation != NULL && !dg_same(relation, dg_relation_text(new->relation)))
		dg_add_weakening(&changes, "relation", relation, dg_relation_text(new->relation));
	if (new->retired && !old->retired)
		dg_add_weakening(&changes, "retired", "false", "true");

	/* An interval of zero stands for none. */
	if (is_longer(old->expect_every, NULL) &&
		(!is_longer(new->expect_every, NULL) || is_longer(new->expect_every, old->expect_every)))
		dg_add_weakening(&changes, "expect_every", old->expect_every, new->expect_every);
	return changes;
}

static DgChanges
compare_watches(const DgDraftWatch *old, const DgDraftWatch *new)
{
	DgChanges changes = {0};

	if (new == NULL)
		return dropped("watch", old->schema);
	compare_modes(&changes, dg_mode_named(old->mode), dg_mode_named(new->mode));

	/* The rules' defaults are those of the contracts that a watch makes. */
	dg_add_looser_settings(
		&changes, &(DgShape){.origin = DG_RELATION, .rules = old->rules, .include = old->include},
		&(DgShape){.origin = DG_RELATION, .rules = new->rules, .include = new->include});
	compare_unused_periods(&changes, old->rules, new->rules);
	if (dg_strings_without(new->exclude, old->exclude).count > 0)
		dg_add_weakening(&changes, "exclude",
						 old->exclude.count > 0 ? dg_strings_join(old->exclude, ", ") : NULL,
						 dg_strings_join(new->exclude, ", "));
	return changes;
}

typedef struct Successors
{
	DgMap by_name;
	DgMap by_relation; /* only those with a new name, since a contract may have been renamed */
	DgMap watches;
} Successors;

static Successors
index_successors(DgDraftFile old, DgDraftFile new)
{
	Successors successors = {0};
	DgMap old_names = {0};
	ListCell *cell;

	foreach(cell, old.drafts)
		dg_map_put(&old_names, ((DgDraft *) lfirst(cell))->name, lfirst(cell));
	foreach(cell, new.drafts)
	{
		const DgDraft *draft = lfirst(cell);

		dg_map_put(&successors.by_name, draft->name, draft);
		if (draft->relation.name != NULL && dg_map_get(&old_names, draft->name) == NULL)
			dg_map_put(&successors.by_relation, dg_relation_text(draft->relation), draft);
	}
	foreach(cell, new.watches)
		dg_map_put(&successors.watches, ((DgDraftWatch *) lfirst(cell))->schema, lfirst(cell));
	return successors;
}

static const DgDraft *
successor_of(const Successors *successors, const DgDraft *draft)
{
	const DgDraft *namesake = dg_map_get(&successors->by_name, draft->name);

	if (namesake != NULL || draft->relation.name == NULL)
		return namesake;
	return dg_map_get(&successors->by_relation, dg_relation_text(draft->relation));
}

void
dg_find_weakenings(DgDraftFile old, DgDraftFile new, DgRules rules, DgWeakeningReceiver receive,
				   void *argument)
{
	Successors successors = index_successors(old, new);
	MemoryContext memory =
		AllocSetContextCreate(CurrentMemoryContext, "driftguard weakening", ALLOCSET_DEFAULT_SIZES);
	MemoryContext caller = MemoryContextSwitchTo(memory);
	ListCell *cell;

	foreach(cell, old.drafts)
	{
		DgDraft *draft = lfirst(cell);
		ErrorContextCallback context = {error_context_stack, dg_draft_error_context, draft};

		error_context_stack = &context;
		receive(draft->name, compare_contracts(draft, successor_of(&successors, draft), rules),
				argument);
		error_context_stack = context.previous;
		MemoryContextReset(memory);
	}
	foreach(cell, old.watches)
	{
		const DgDraftWatch *watch = lfirst(cell);

		receive(psprintf("watch on %s", watch->schema),
				compare_watches(watch, dg_map_get(&successors.watches, watch->schema)), argument);
	}
	MemoryContextSwitchTo(caller);
	MemoryContextDelete(memory);
}
