/* How the objects of two shapes differ, and their row security. */
#include "core/compare/comparison.h"

#include "core/shape/constraint.h"
#include "core/shape/object_match.h"

static bool
can_state(const DgComparison *comparison, DgObjectKind kind)
{
	const DgShape *target = comparison->target;
	DgGroup group = dg_object_kinds[kind].group;

	if (group != 0)
		return (dg_shape_groups(target) & group) != 0;
	if (!target->is_complete)
		return target->objects.count > 0;
	return dg_holds_to_guarantees(comparison) || target->kind == DG_TABLE ||
		   (target->kind == DG_MATERIALIZED_VIEW && kind == DG_UNIQUE_INDEX);
}

/* ON CONFLICT takes a key on all rows for one on some of them. */
static bool
is_met_by_total_key(const DgComparison *comparison, const DgObject *wanted)
{
	DgObject total = *wanted;
	DgConstraint key = {.kind = DG_UNIQUE, .options[DG_DEFERRABLE] = DG_NO};

	total.values[DG_P_PREDICATE] = (DgStrings){0};
	if (dg_object_find(comparison->scope, comparison->target->objects, &total) != NULL)
		return true;

	key.columns = dg_object_columns(&total);
	if (dg_object_value(wanted, DG_P_NULLS_NOT_DISTINCT) != NULL)
		key.options[DG_NULLS_NOT_DISTINCT] = DG_YES;
	total.values[DG_P_KEYS] = (DgStrings){0};
	for (int i = 0; i < key.columns.count; i++)
	{
		DgBuffer name = {0};

		dg_buffer_quote(&name, key.columns.items[i], '"');
		dg_object_add(&total, DG_P_KEYS, name.data);
	}
	total.values[DG_P_PREDICATE] = wanted->values[DG_P_PREDICATE];
	return dg_key_find(comparison->target, comparison->source, &key) != NULL &&
		   dg_object_differences(comparison->scope, wanted, &total).count == 0;
}

static bool
is_met_by_stronger(const DgComparison *comparison, const DgObject *wanted)
{
	DgObject on_relation = *wanted;

	if (wanted->kind == DG_UNIQUE_INDEX)
		return is_met_by_total_key(comparison, wanted);
	on_relation.values[DG_P_COLUMNS] = (DgStrings){0};
	return wanted->kind == DG_GRANT &&
		   dg_object_find(comparison->scope, comparison->target->objects, &on_relation) != NULL;
}

/* Both lists are sorted alike, so the next object is usually just after the last one found. */
static bool
is_among(const DgComparison *comparison, DgObjects objects, const DgObject *wanted, int *last)
{
	const DgObject *found;

	if (objects.count == 0)
		return false;
	found = dg_object_find(NULL, (DgObjects){objects.items + *last, objects.count - *last}, wanted);
	if (found != NULL)
		*last = (int) (found - objects.items);
	return found != NULL || dg_object_find(comparison->scope, objects, wanted) != NULL;
}

/* Returns what has taken the object's place, if it was changed. wanted has the target's names. */
static const DgObject *
compare_object(DgComparison *comparison, const DgObject *object, const DgObject *wanted, int *last)
{
	DgObjects others = comparison->target->objects;
	bool is_constraint = dg_object_kinds[object->kind].group == 0;
	DgChange change = {.object = object};
	DgStrings columns;
	const char *label;

	if (!can_state(comparison, object->kind) || is_among(comparison, others, wanted, last) ||
		is_met_by_stronger(comparison, wanted))
		return NULL;
	columns = dg_object_columns(object);
	label = dg_object_label(object);
	change.path = is_constraint ? dg_strings_join(columns, ", ") : label;
	change.expected = dg_object_text(object);
	change.target_object = dg_object_find_changed(comparison->scope, others, wanted);
	if (change.target_object == NULL)
	{
		change.code = is_constraint ? DG_CONSTRAINT_DROPPED : DG_OBJECT_REMOVED;
		change.message = dg_format("%s is missing", label);
		dg_record_on_columns(comparison, columns, change);
		return NULL;
	}
	change.code = is_constraint ? DG_CONSTRAINT_CHANGED : DG_OBJECT_CHANGED;
	change.actual = dg_object_text(change.target_object);
	change.aspects = dg_object_differences(comparison->scope, wanted, change.target_object);
	change.message =
		dg_format("%s has changed in \"%s\"", label, dg_strings_join(change.aspects, "\", \""));

	/* It outlasts a column that it was on, and is then still to be reported. */
	dg_record(comparison, change, DG_NO_OVERRIDE);
	return change.target_object;
}

/* A contract on some of the columns does not hear of what is on the others. */
static bool
is_on_ignored_column(const DgComparison *comparison, const DgObject *object)
{
	DgStrings columns;

	if (!dg_shape_rule(comparison->source, DG_IGNORE_ADDITIONS))
		return false;
	columns = dg_strings_replaced(dg_object_columns(object), comparison->new_names,
								  comparison->old_names);
	return !dg_columns_lie_within(columns, comparison->target, comparison->source);
}

static void
record_addition(DgComparison *comparison, const DgObject *object)
{
	const char *label = dg_object_label(object);

	dg_record(comparison,
			  (DgChange){.code = DG_OBJECT_ADDED,
						 .path = label,
						 .actual = dg_object_text(object),
						 .target_object = object,
						 .message = dg_format("%s is not in the contract", label)},
			  DG_NO_OVERRIDE);
}

static void
compare_row_security(DgComparison *comparison)
{
	const DgShape *target = comparison->target;
	DgRowSecurity before = comparison->source->row_security;
	DgRowSecurity after = target->row_security;
	DgChange change = {.code = DG_ROW_SECURITY_DROPPED, .path = ""};

	if (after == DG_ROW_SECURITY_UNSTATED && target->is_complete &&
		(target->kind == DG_TABLE || dg_holds_to_guarantees(comparison)))
		after = DG_ROW_SECURITY_DISABLED;
	if (after == DG_ROW_SECURITY_UNSTATED || after >= before)
		return;
	for (DgRowSecurity lost = after + 1; lost <= before; lost++)
		DG_APPEND(change.aspects, dg_row_security_names[lost]);
	change.expected = dg_row_security_names[before];
	change.actual = dg_row_security_names[after];
	change.message = dg_format("row security is no longer %s", dg_row_security_names[after + 1]);
	dg_record(comparison, change, DG_NO_OVERRIDE);
}

void
dg_compare_objects(DgComparison *comparison)
{
	const DgShape *source = comparison->source;
	DgObjects others = comparison->target->objects;
	DgObjects known = {0};
	int last_other = 0;
	int last_known = 0;

	compare_row_security(comparison);
	for (int i = 0; i < source->objects.count; i++)
	{
		const DgObject *object = &source->objects.items[i];
		DgObject wanted = dg_object_renamed(object, comparison->old_names, comparison->new_names);
		const DgObject *changed = compare_object(comparison, object, &wanted, &last_other);

		DG_APPEND(known, changed ? *changed : wanted);
	}
	for (int i = 0; i < others.count; i++)
		if ((dg_object_kinds[others.items[i].kind].group & source->include) &&
			!is_among(comparison, known, &others.items[i], &last_known) &&
			!is_on_ignored_column(comparison, &others.items[i]))
			record_addition(comparison, &others.items[i]);
}
