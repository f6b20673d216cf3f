/* Makes the constraints, objects and row security of a contract's next shape. */
#include "core/compare/apply_clauses.h"

#include "core/shape/constraint.h"
#include "core/shape/object_match.h"

typedef struct Edit
{
	DgShape *next;
	const DgShape *source;
	const DgShape *target;
	DgChanges changes;
	DgStrings from;
	DgStrings to;
	DgStrings removed; /* columns */
} Edit;

void
dg_list_renames(DgChanges changes, DgStrings *from, DgStrings *to)
{
	for (int i = 0; i < changes.count; i++)
		if (changes.items[i].code == DG_COLUMN_RENAMED)
		{
			DG_APPEND(*from, changes.items[i].path);
			DG_APPEND(*to, changes.items[i].actual);
		}
}

static const DgChange *
change_to(const Edit *edit, const void *clause)
{
	for (int i = 0; i < edit->changes.count; i++)
		if (edit->changes.items[i].constraint == clause || edit->changes.items[i].object == clause)
			return &edit->changes.items[i];
	return NULL;
}

static bool
has_removed(const Edit *edit, DgStrings columns)
{
	return dg_strings_without(columns, edit->removed).count < columns.count;
}

/* A key that is not in a complete shape goes on stating the options that it did. */
static void
take_options(const Edit *edit, DgConstraint *key, const DgConstraint *found)
{
	if (dg_key_option_of(edit->source, key, DG_ON_DELETE) != 0 &&
		dg_columns_lie_within(found->on_delete_columns, edit->target, edit->next))
		key->on_delete_columns = found->on_delete_columns;
	for (DgKeyOption option = 0; option < DG_KEY_OPTION_COUNT; option++)
		if (dg_key_option_of(edit->source, key, option) != 0)
			key->options[option] = (unsigned char) dg_key_option_of(edit->target, found, option);
}

static DgConstraints
next_constraints(const Edit *edit)
{
	DgConstraints kept = {0};

	for (int i = 0; i < edit->source->constraints.count; i++)
	{
		const DgConstraint *constraint = &edit->source->constraints.items[i];
		const DgChange *change = change_to(edit, constraint);
		DgConstraint renamed;

		if ((change != NULL && change->target_constraint == NULL) ||
			(edit->removed.count > 0 && has_removed(edit, dg_constraint_columns(constraint))))
			continue;
		renamed = dg_constraint_renamed(constraint, edit->from, edit->to, edit->target->source);
		if (change != NULL)
			take_options(edit, &renamed, change->target_constraint);
		DG_APPEND(kept, renamed);
	}
	for (int i = 0; i < edit->changes.count; i++)
	{
		const DgConstraint *wider = edit->changes.items[i].wider_check;

		if (wider != NULL && dg_constraint_find(kept, wider) == NULL)
			DG_APPEND(kept, *wider);
	}
	return kept;
}

/* Where found is unreadable it has not changed, so old, which may be NULL, has the text. */
static bool
take_object(const Edit *edit, DgObjects *objects, DgObject found, const DgObject *old)
{
	for (DgProperty property = 0; property < DG_PROPERTY_COUNT; property++)
	{
		if (!dg_strings_contain(found.values[property], DG_UNREADABLE_SQL))
			continue;
		if (old == NULL)
			return false;
		found.values[property] = old->values[property];
	}
	if (!dg_columns_lie_within(dg_object_columns(&found), edit->target, edit->next))
		return false;
	DG_APPEND(*objects, found);
	return true;
}

static DgObjects
next_objects(const Edit *edit)
{
	DgObjects kept = {0};

	for (int i = 0; i < edit->source->objects.count; i++)
	{
		const DgObject *object = &edit->source->objects.items[i];
		const DgChange *change = change_to(edit, object);
		DgObject renamed = dg_object_renamed(object, edit->from, edit->to);

		if (change != NULL && (change->target_object == NULL ||
							   take_object(edit, &kept, *change->target_object, &renamed)))
			continue;
		if (edit->removed.count == 0 || !has_removed(edit, dg_object_columns(object)))
			DG_APPEND(kept, renamed);
	}
	for (int i = 0; i < edit->changes.count; i++)
	{
		const DgChange *change = &edit->changes.items[i];

		if (change->code == DG_OBJECT_ADDED && change->target_object != NULL)
			(void) take_object(edit, &kept, *change->target_object, NULL);
	}
	return dg_objects_sorted(kept);
}

void
dg_apply_to_clauses(DgShape *next, const DgShape *source, const DgShape *target, DgChanges changes)
{
	Edit edit = {.next = next, .source = source, .target = target, .changes = changes};

	dg_list_renames(changes, &edit.from, &edit.to);
	for (int i = 0; i < changes.count; i++)
	{
		if (changes.items[i].code == DG_COLUMN_REMOVED)
			DG_APPEND(edit.removed, changes.items[i].path);
		if (changes.items[i].code == DG_ROW_SECURITY_DROPPED)
			next->row_security = target->row_security;
	}
	next->constraints = next_constraints(&edit);
	next->objects = next_objects(&edit);
}
