/*
 * Keeps contracts' foreign keys pointing at a table or key column that was renamed.
 *
 * Such a key still holds, and only its spelling has changed. So the rename is a matter for the
 * renamed table's contract alone, if it has one in the same organisation.
 */
#include "postgres.h"

#include "catalog/pg_class.h"
#include "catalog/pg_constraint.h"
#include "catalog/pg_depend.h"
#include "miscadmin.h"
#include "utils/memutils.h"

#include "core/compare/new_drift.h"
#include "core/shape/constraint.h"
#include "core/shape/types.h"
#include "judge/acceptance.h"
#include "judge/foreign_keys.h"
#include "server/scan.h"
#include "store/locks.h"
#include "store/watches.h"

/* What became of the names of a referenced table. */
typedef struct Renaming
{
	const char *from;
	const char *to;
	DgRenames columns;
} Renaming;

static const char *
new_column_name(const Renaming *renaming, const char *column)
{
	for (int i = 0; i < renaming->columns.count; i++)
		if (strcmp(renaming->columns.items[i].from, column) == 0)
			return renaming->columns.items[i].to;
	return column;
}

/* Rewrites the shape's keys in place, and adds a phrase for each to the list, if one is given. */
static void
rewrite_keys(DgShape *shape, const Renaming *renaming, DgStrings *phrases)
{
	for (int i = 0; i < shape->constraints.count; i++)
	{
		DgConstraint *key = &shape->constraints.items[i];
		DgStrings columns = {0};
		const char *old;

		if (key->referenced == NULL || !dg_names_agree(key->referenced, renaming->from))
			continue;
		old = dg_constraint_text(key);
		for (int c = 0; c < key->referenced_columns.count; c++)
			DG_APPEND(columns, new_column_name(renaming, key->referenced_columns.items[c]));
		key->referenced_columns = columns;
		if (strcmp(renaming->from, renaming->to) != 0)
			key->referenced = renaming->to;
		if (phrases != NULL && strcmp(old, dg_constraint_text(key)) != 0)
			DG_APPEND(*phrases, psprintf("followed a rename: %s", dg_constraint_text(key)));
	}
}

static bool
takes_or_refuses_new_name(const DgJudgement *judgement, DgContract *referenced)
{
	return referenced->retired || referenced->mode == DG_TRACK ||
		   (referenced->mode != DG_OFF &&
			dg_accepted(judgement->transaction->accept, referenced).everything) ||
		   (referenced->mode == DG_ENFORCE &&
			!dg_shape_rule(dg_contract_shape(referenced), DG_ALLOW_DROP));
}

/* If another table has taken the old name, the key has gone astray in a swap. That is drift. */
static bool
is_table_rename_decided(const DgJudgement *judgement, DgTouched table)
{
	const char *org = judgement->contract->org;
	const DgRelation *successor = dg_catalog_find(judgement->transaction->now, table.before->name);
	ListCell *cell;

	if ((successor != NULL && successor->relkind != RELKIND_VIEW) ||
		dg_is_scratch_name(table.now->name.name))
		return false;
	foreach(cell, dg_contracts_on(org, table.before->name))
		if (takes_or_refuses_new_name(judgement, lfirst(cell)))
			return true;
	return dg_contracts_on(org, table.now->name) != NIL;
}

static bool
is_column_rename_decided(const DgJudgement *judgement, const DgRelation *table, DgRename rename)
{
	ListCell *cell;

	foreach(cell, dg_contracts_on(judgement->contract->org, table->name))
	{
		DgContract *contract = lfirst(cell);
		const DgShape *shape = dg_contract_shape(contract);
		DgStrings accepted = dg_accepted(judgement->transaction->accept, contract).columns;

		if (dg_shape_column(shape, rename.to) != NULL)
			return true;
		if (contract->mode == DG_OFF || dg_shape_column(shape, rename.from) == NULL)
			continue;
		if (contract->mode != DG_WARN || !dg_shape_rule(shape, DG_TREAT_RENAMES_AS_BREAKING) ||
			dg_accepted(judgement->transaction->accept, contract).everything ||
			dg_strings_contain(accepted, rename.from) || dg_strings_contain(accepted, rename.to))
			return true;
	}
	return false;
}

/* False if the table is gone, or its rename is not to be followed. */
static bool
find_renaming(const DgJudgement *judgement, const char *referenced, Renaming *renaming)
{
	const DgTransaction *transaction = judgement->transaction;
	DgRelationName name;
	DgTouched table = {0};
	DgStates states;

	if (dg_relation_name_parse(referenced, &name) && name.schema != NULL)
		table.before = dg_catalog_find(transaction->before, name);
	if (table.before != NULL)
		table.now = dg_catalog_relation(transaction->now, table.before->oid);
	if (table.now == NULL)
		return false;

	/* A key to its own table follows that table's columns in the comparison itself. */
	if (dg_was_renamed(table) ? !is_table_rename_decided(judgement, table)
							  : table.now->oid == judgement->relation.now->oid)
		return false;
	*renaming = (Renaming){.from = referenced, .to = dg_relation_text(table.now->name)};
	states = (DgStates){.now = dg_catalog_shape_to_compare(transaction->now, table.now, 0)};
	dg_states_add_past(&states, transaction, table);
	for (int i = 0; i < states.renames.count && table.now->oid != judgement->relation.now->oid; i++)
		if (dg_was_renamed(table) ||
			is_column_rename_decided(judgement, table.now, states.renames.items[i]))
			DG_APPEND(renaming->columns, states.renames.items[i]);
	return true;
}

bool
dg_follow_renamed_keys(DgJudgement *judgement)
{
	const DgShape *before = judgement->states.before;
	DgStrings tables = {0};

	for (int i = 0; before != NULL && i < judgement->changes.count; i++)
	{
		const DgConstraint *lost = judgement->changes.items[i].constraint;
		const DgConstraint *held =
			lost && lost->referenced ? dg_constraint_find(before->constraints, lost) : NULL;

		if (held != NULL && !dg_strings_contain(tables, held->referenced))
			DG_APPEND(tables, held->referenced);
	}
	for (int i = 0; i < tables.count; i++)
	{
		Renaming renaming;
		int followed = judgement->followed_keys.count;
		DgShape *shape;
		DgShape *past;

		if (!find_renaming(judgement, tables.items[i], &renaming))
			continue;
		shape = dg_shape_copy(judgement->shape);
		rewrite_keys(shape, &renaming, &judgement->followed_keys);

		/* The changes point into the present shape, which must stay unless they are found anew. */
		if (judgement->followed_keys.count == followed)
			continue;
		judgement->shape = shape;
		judgement->states.before = past = dg_shape_copy(judgement->states.before);
		rewrite_keys(past, &renaming, NULL);
	}
	return judgement->followed_keys.count > 0;
}

/* The OIDs of the other tables that have a foreign key to this one. */
static List *
referencing_tables(DgCatalog *catalog, const DgRelation *table)
{
	DgScan scan = dg_scan_dependants(catalog->snapshot, RelationRelationId, table->oid);
	List *tables = NIL;
	HeapTuple row;

	while ((row = dg_scan_next(&scan)) != NULL)
	{
		Form_pg_depend dependant = (Form_pg_depend) GETSTRUCT(row);
		Form_pg_constraint key =
			dependant->classid == ConstraintRelationId
				? dg_scan_object(catalog->snapshot, ConstraintRelationId, dependant->objid)
				: NULL;

		if (key != NULL && key->confrelid == table->oid && key->conrelid != table->oid)
			tables = lappend_oid(tables, key->conrelid);
	}
	list_sort(tables, list_oid_cmp);
	list_deduplicate_oid(tables);
	return tables;
}

/* The next version, and the drift that it ends. That is none if the rename has yet to be made. */
static DgChanges
plan_following(DgContract *contract, const DgStates *states, const Renaming *renaming,
			   DgAcceptance *next)
{
	const DgShape *shape = dg_contract_shape(contract);

	*next = (DgAcceptance){.shape = dg_shape_copy(shape)};
	rewrite_keys(next->shape, renaming, &next->remarks);
	if (next->remarks.count == 0)
		return (DgChanges){0};
	return dg_changes_since(shape, dg_drift(next->shape, states), dg_drift(shape, states));
}

static void
follow_in(DgCatalog *catalog, const char *org, const DgRelation *table, const Renaming *renaming)
{
	ListCell *cell;

	foreach(cell, dg_contracts_on(org, table->name))
	{
		DgContract *contract = lfirst(cell);
		DgStates states = dg_states_of(catalog, contract, table);
		DgAcceptance next;
		DgChanges ended = plan_following(contract, &states, renaming, &next);

		if (ended.count == 0 || (contract = dg_contract_lock_row(contract->id)) == NULL ||
			(ended = plan_following(contract, &states, renaming, &next)).count == 0)
			continue;

		/* With an author, it takes no ownership of the referring table: the key is the same one. */
		dg_contract_accept(
			contract, &next,
			(DgRevision){.reason = "follow", .author = GetUserNameFromId(GetUserId(), false)});
		dg_events_settle(contract, ended);
	}
}

void
dg_follow_accepted_renames(const DgContract *referenced, DgChanges accepted)
{
	Renaming renaming = {.from = dg_relation_text(referenced->relation)};
	DgCatalog *catalog;
	const DgRelation *table;
	MemoryContext each;
	ListCell *cell;

	renaming.to = renaming.from;
	for (int i = 0; i < accepted.count; i++)
		if (accepted.items[i].code == DG_COLUMN_RENAMED)
			DG_APPEND(renaming.columns,
					  ((DgRename){accepted.items[i].path, accepted.items[i].actual}));
	if (renaming.columns.count == 0 || renaming.from == NULL)
		return;

	catalog = dg_catalog_open();
	table = dg_catalog_find(catalog, referenced->relation);
	each = AllocSetContextCreate(CurrentMemoryContext, "driftguard keys", ALLOCSET_DEFAULT_SIZES);
	foreach(cell, table ? referencing_tables(catalog, table) : NIL)
	{
		MemoryContext caller = MemoryContextSwitchTo(each);

		follow_in(catalog, referenced->org, dg_catalog_relation(catalog, lfirst_oid(cell)),
				  &renaming);
		MemoryContextSwitchTo(caller);
		MemoryContextReset(each);
	}
	MemoryContextDelete(each);
	dg_catalog_close(catalog);
}
