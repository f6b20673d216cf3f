/* Takes changes over into a contract. The contract's row must be locked. */
#include "postgres.h"

#include "core/compare/adopt.h"
#include "core/compare/apply.h"
#include "core/compare/diff.h"
#include "core/compare/verdict.h"
#include "core/shape/constraint.h"
#include "core/support/map.h"
#include "judge/acceptance.h"
#include "server/shape_json.h"
#include "store/remote_relations.h"
#include "core/shape/signature.h"

DgAcceptance
dg_acceptance(const DgShape *contract, const DgShape *observed, DgChanges changes)
{
	DgAcceptance next = {.observed = observed, .changes = changes, .differs = changes.count > 0};

	next.shape = dg_apply(contract, observed, changes);
	if (contract->origin == DG_RELATION && observed->origin == DG_RELATION)
		next.shape->source = observed->source;

	/* The result's columns are parameters too. */
	if (changes.count > 0)
		(void) dg_adopt_signature(next.shape, observed);
	return next;
}

/* An old check that can no longer be printed would pass for the one that replaces it. */
static const DgShape *
without_dropped_constraints(const DgShape *earlier, DgChanges changes)
{
	DgShape *rest = memcpy(palloc(sizeof(DgShape)), earlier, sizeof(DgShape));

	rest->constraints = (DgConstraints){0};
	for (int i = 0; i < earlier->constraints.count; i++)
	{
		DgConstraints one = {.items = &earlier->constraints.items[i], .count = 1};
		bool is_dropped = false;

		for (int c = 0; c < changes.count && !is_dropped; c++)
			is_dropped = changes.items[c].constraint != NULL &&
						 dg_constraint_find(one, changes.items[c].constraint) != NULL;
		if (!is_dropped)
			DG_APPEND(rest->constraints, *one.items);
	}
	return rest;
}

void
dg_acceptance_adopt_constraints(DgAcceptance *next, const DgShape *earlier)
{
	if (earlier != NULL)
		earlier = without_dropped_constraints(earlier, next->changes);
	next->constraints = dg_adopt_constraints(next->shape, next->observed, earlier);
	next->differs |= next->constraints.count > 0;
	if (dg_adopt_signature(next->shape, next->observed))
	{
		DG_APPEND(next->remarks,
				  psprintf("signature extended: %s", dg_signature_text(next->shape->signature)));
		next->differs = true;
	}
}

static const char *
key_of(const char *code, const char *path, const char *expected)
{
	return psprintf("%s %zu %s%s", code, strlen(path), path, expected ? expected : "");
}

DgChanges
dg_event_changes(const DgEvent *event, const DgShape *contract)
{
	DgReportedChanges items = dg_event_reported(event->id);
	DgMap reported = {0};
	DgRenames renames = {0};
	DgChanges all;
	DgChanges changes = {0};

	for (int i = 0; i < items.count; i++)
	{
		const DgReportedChange *item = &items.items[i];

		dg_map_put(&reported, key_of(item->code, item->path, item->expected), item);
		if (strcmp(item->code, dg_code_name(DG_COLUMN_RENAMED)) == 0)
			DG_APPEND(renames, ((DgRename){item->path, item->actual}));
	}

	all = dg_diff(contract, event->observed, &renames);
	for (int i = 0; i < all.count; i++)
	{
		const DgChange *change = &all.items[i];

		if (dg_map_get(&reported,
					   key_of(dg_code_name(change->code), change->path, change->expected)))
			DG_APPEND(changes, *change);
	}
	return changes;
}

void
dg_contract_revise(DgContract *contract, DgShape *shape, DgRevision revision)
{
	if (dg_shapes_equal(dg_contract_shape(contract), shape))
		return;
	if (revision.summary == NULL)
	{
		DgChanges changes = dg_diff(dg_contract_shape(contract), shape, NULL);

		revision.summary = changes.count ? dg_summary(changes) : "settings or constraints changed";
	}
	dg_contract_add_version(contract, shape, revision);
}

void
dg_contract_accept(DgContract *contract, const DgAcceptance *next, DgRevision revision)
{
	DgStrings parts = {0};

	for (int i = 0; i < next->remarks.count; i++)
		DG_APPEND(parts, next->remarks.items[i]);
	if (next->changes.count > 0)
		DG_APPEND(parts, dg_summary(next->changes));
	for (int i = 0; i < next->constraints.count; i++)
		DG_APPEND(parts, psprintf("constraint added: %s", next->constraints.items[i]));
	revision.summary = dg_strings_join(parts, "; ");
	dg_contract_add_version(contract, next->shape, revision);
	if (next->changes.count > 0)
		dg_events_settle(contract, next->changes);
}

void
dg_contract_retire(DgContract *contract, DgMode mode)
{
	/* Another database's relation has no name once its connection is dropped. */
	const char *target = dg_contract_target(contract);

	contract->mode = mode;
	contract->retired = true;
	dg_contract_save_binding(contract);
	if (target != NULL)
		dg_events_settle(contract, dg_diff_missing(target));
}
