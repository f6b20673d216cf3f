/* What a transaction did to one contract. */
#include "postgres.h"

#include "catalog/pg_class.h"

#include "core/compare/apply.h"
#include "core/compare/new_drift.h"
#include "core/support/map.h"
#include "core/support/path.h"
#include "judge/accept_setting.h"
#include "guard/commands.h"
#include "judge/judge.h"
#include "server/violation.h"
#include "store/watches.h"

/* The relation at both ends of the transaction. */
typedef struct States
{
	const char *name;
	const DgShape *before; /* NULL if it was missing */
	const DgShape *now;
	bool is_same_relation;
	DgRenames renames;
} States;

static const DgRenames no_renames;

static void
find_renames(DgColumns old, const char *old_parent, DgColumns new, const char *new_parent,
			 DgRenames *renames)
{
	dg_checkpoint();
	for (int i = 0; i < old.count; i++)
	{
		const DgColumn *from = &old.items[i];
		const DgColumn *to = dg_column_numbered(new, from->number);
		DgRename rename;

		if (to == NULL)
			continue;
		rename =
			(DgRename){dg_path_join(old_parent, from->name), dg_path_join(new_parent, to->name)};
		if (strcmp(from->name, to->name) != 0)
			DG_APPEND(*renames, rename);

		/* Attribute numbers mean nothing across two composite types. */
		if (from->fields_id == to->fields_id)
			find_renames(from->fields, rename.from, to->fields, rename.to, renames);
	}
}

/* Within one relation renames are certain, and none is inferred. */
static DgChanges
drift_of(const DgShape *contract, const States *states, const DgShape *state,
		 const DgRenames *certain)
{
	if (state == NULL)
		return dg_diff_missing(states->name);
	return dg_diff(contract, state, states->is_same_relation ? certain : NULL);
}

static DgChanges
new_drift(const DgShape *contract, const States *states)
{
	return dg_changes_since(contract, drift_of(contract, states, states->before, &no_renames),
							drift_of(contract, states, states->now, &states->renames));
}

static bool
is_rebuilt_by_tools(const DgJudgement *judgement, const DgChange *change)
{
	const DgRelation *before = judgement->relation.before;

	if (change->code == DG_RELATION_MISSING)
		return before->relkind == RELKIND_VIEW || before->relkind == RELKIND_MATVIEW;
	return change->constraint != NULL && change->constraint->kind == DG_FOREIGN_KEY;
}

static void
find_breaks(DgJudgement *judgement)
{
	bool allows_rebuild = dg_shape_rule(dg_contract_shape(judgement->contract), DG_ALLOW_REBUILD);
	bool allows_drop = dg_shape_rule(dg_contract_shape(judgement->contract), DG_ALLOW_DROP);

	for (int i = 0; i < judgement->changes.count; i++)
	{
		DgChange *change = &judgement->changes.items[i];

		if ((allows_rebuild && is_rebuilt_by_tools(judgement, change)) ||
			(allows_drop && change->code == DG_RELATION_MISSING))
			change->newly_violates = false;
		judgement->breaks |= change->newly_violates;
	}
}

/* Otherwise a view on another team's table would freeze that table. */
static const char *
actor_with_ownership(DgTouched relation)
{
	const char *actor = relation.before ? dg_commands_actor_for(relation.before->owner) : NULL;

	return actor == NULL && relation.now ? dg_commands_actor_for(relation.now->owner) : actor;
}

static void
follow_rename(const DgTransaction *transaction, DgJudgement *judgement)
{
	DgTouched *relation = &judgement->relation;
	DgRelation *renamed;

	if (judgement->contract->mode != DG_TRACK || relation->now != NULL || relation->before == NULL)
		return;
	renamed = dg_catalog_relation(transaction->now, relation->before->oid);
	if (renamed != NULL && !dg_is_scratch_name(renamed->name.name))
	{
		relation->now = renamed;
		judgement->followed = true;
		judgement->joins_contract = dg_contracts_on(judgement->contract->org, renamed->name) != NIL;
	}
}

/* What a change is about, in terms that a rename in the contract leaves alone. */
static const char *
subject_of(const DgChange *change)
{
	const char *path = change->target_path ? change->target_path : change->path;

	if (change->constraint != NULL)
		return psprintf("constraint %d", change->constraint->kind);
	return psprintf("%d %s", change->code, path);
}

/* The same changes as the next version sees them, since that is what their event will name. */
static DgChanges
restated(DgChanges changes, const DgShape *next, const States *states)
{
	DgChanges all = drift_of(next, states, states->now, &states->renames);
	DgChanges found = {0};
	DgMap wanted = {0};

	for (int i = 0; i < changes.count; i++)
		dg_map_put(&wanted, subject_of(&changes.items[i]), &changes.items[i]);
	for (int i = 0; i < all.count; i++)
		if (dg_map_get(&wanted, subject_of(&all.items[i])) != NULL)
			DG_APPEND(found, all.items[i]);
	return found;
}

static void
plan_next_version(const DgTransaction *transaction, DgJudgement *judgement, const States *states,
				  bool takes_all, bool takes_compatible)
{
	const DgShape *contract = dg_contract_shape(judgement->contract);
	DgChanges taken = {0};
	DgChanges left = {0};

	for (int i = 0; i < judgement->changes.count; i++)
	{
		DgChange change = judgement->changes.items[i];

		if (takes_all ||
			(!change.violates && (takes_compatible || change.code == DG_COLUMN_RENAMED)))
			DG_APPEND(taken, change);
		else
			DG_APPEND(left, change);
	}
	judgement->next = dg_acceptance(contract, states->now, taken);
	if (takes_all || takes_compatible)
		dg_acceptance_adopt_constraints(&judgement->next, states->before);

	if (!judgement->next.differs ||
		dg_catalog_needs_temporary(transaction->now, judgement->relation.now))
	{
		judgement->next = (DgAcceptance){0};
		return;
	}

	judgement->rest = left.count ? restated(left, judgement->next.shape, states) : left;
}

bool
dg_judge(const DgTransaction *transaction, DgContract *contract, DgTouched relation,
		 DgJudgement *judgement)
{
	States states = {.name = dg_relation_text(contract->relation)};
	const DgShape *shape;
	bool is_in_place;
	bool takes_all;
	bool takes_compatible;
	const char *owner;

	if (contract->mode == DG_OFF)
		return false;
	*judgement = (DgJudgement){.contract = contract, .relation = relation};
	follow_rename(transaction, judgement);
	relation = judgement->relation;
	if (relation.now != NULL)
		states.now = judgement->shape = dg_catalog_shape(transaction->now, relation.now);

	/* Most DDL leaves the contract met, and then the past need not be read. */
	is_in_place = relation.now != NULL && !judgement->followed && !contract->retired;
	if (is_in_place && dg_contract_mirrors(contract, states.now))
		return false;
	shape = dg_contract_shape(contract);
	judgement->accepted = dg_accept_setting_covers(contract);
	takes_all = judgement->accepted || contract->mode == DG_TRACK;
	takes_compatible = dg_shape_rule(shape, DG_ACCEPT_COMPATIBLE);
	if (is_in_place && dg_diff(shape, states.now, &no_renames).count == 0 &&
		!((takes_all || takes_compatible) && dg_has_unlisted_constraints(shape, states.now)))
		return false;

	if (relation.before != NULL)
		states.before = dg_catalog_shape(transaction->before, relation.before);
	states.is_same_relation =
		relation.before && relation.now && relation.before->oid == relation.now->oid;
	if (states.is_same_relation)
		find_renames(states.before->columns, "", states.now->columns, "", &states.renames);

	judgement->rest = judgement->changes = new_drift(shape, &states);
	owner = actor_with_ownership(relation);
	judgement->actor = owner ? owner : dg_commands_last_actor();
	if (!takes_all)
		find_breaks(judgement);
	judgement->refused = judgement->breaks && contract->mode == DG_ENFORCE && owner != NULL &&
						 dg_commands_strength() == DG_GUARD_ON;
	if (!judgement->refused && relation.now != NULL)
		plan_next_version(transaction, judgement, &states, takes_all, takes_compatible);
	return judgement->changes.count > 0 || judgement->next.differs || judgement->followed ||
		   (contract->retired && relation.now != NULL);
}

DgDrift
dg_judgement_drift(const DgJudgement *judgement)
{
	return (DgDrift){
		.contract = judgement->contract,
		.changes = judgement->changes,
		.observed = judgement->shape,
		.origin = "ddl",
		.blocked = judgement->refused,
		.actor = judgement->actor,
		.statement = dg_commands_statement(),
	};
}

void
dg_judgement_add_lines(const DgJudgement *judgement, DgStrings *lines)
{
	DgChanges changes = judgement->breaks ? judgement->changes : judgement->rest;

	for (int i = 0; i < changes.count; i++)
		if (changes.items[i].newly_violates || !judgement->breaks)
			DG_APPEND(*lines,
					  dg_violation_line(judgement->contract->name, changes.items[i].message));
}
