/* Which of a contract's keys and checks the target lacks, or has with other options. */
#include "core/compare/comparison.h"

#include "core/shape/constraint.h"
#include "core/shape/constraint_index.h"

static bool
can_state(const DgComparison *comparison, DgConstraintKind kind)
{
	const DgShape *target = comparison->target;

	if (dg_holds_to_guarantees(comparison))
		return true;
	if (target->kind == DG_MATERIALIZED_VIEW)
		return kind == DG_UNIQUE;
	if (target->kind == DG_FOREIGN_TABLE)
		return kind == DG_CHECK;
	return target->states_constraints;
}

/* A check that is missing may have given way to the same one with a longer list of values. */
static bool
find_wider_check(const DgComparison *comparison, const DgConstraint *wanted, DgChange *change)
{
	if (wanted->kind != DG_CHECK || !dg_shape_rule(comparison->source, DG_ALLOW_WIDENING))
		return false;
	for (int i = 0; i < comparison->target->constraints.count; i++)
	{
		const DgConstraint *found = &comparison->target->constraints.items[i];
		DgStrings added;

		if (found->kind != DG_CHECK || found->expression == NULL)
			continue;
		added =
			dg_expression_added_values(comparison->scope, wanted->expression, found->expression);
		if (added.count > 0 && (wanted->not_valid || !found->not_valid))
		{
			change->code = DG_LABEL_ADDED;
			change->wider_check = found;
			dg_change_set_labels(change, added);
			return true;
		}
	}
	return false;
}

/* The way to set NOT NULL without a long lock is to add such a check first, and drop it after. */
static bool
is_met_by_not_null(const DgComparison *comparison, const DgConstraint *constraint)
{
	DgStrings columns = dg_constraint_columns(constraint);
	const DgColumn *column;
	DgBuffer test = {0};

	if (constraint->expression == NULL || columns.count != 1)
		return false;
	column = dg_shape_column(comparison->target, columns.items[0]);
	if (column == NULL || column->not_null != DG_YES || column->states_fields)
		return false;
	dg_buffer_quote(&test, column->name, '"');
	dg_buffer_add(&test, " IS NOT NULL");
	return dg_same_expression(comparison->scope, constraint->expression, test.data);
}

static void
compare_constraint(DgComparison *comparison, DgConstraintIndex *in_target,
				   const DgConstraint *constraint)
{
	const DgShape *target = comparison->target;
	DgConstraint wanted = dg_constraint_renamed(constraint, comparison->old_names,
												comparison->new_names, target->source);
	const DgConstraint *found = dg_constraint_find_equivalent(in_target, &wanted);
	DgChange change = {.constraint = constraint};
	DgStrings columns;

	if (found ? wanted.kind == DG_CHECK || dg_key_find(target, comparison->source, &wanted)
			  : is_met_by_not_null(comparison, &wanted))
		return;
	columns = dg_constraint_columns(constraint);
	change.path = dg_strings_join(columns, ", ");
	if (found != NULL)
	{
		change.code = DG_CONSTRAINT_CHANGED;
		change.target_constraint = found;
		change.aspects = dg_key_differences(comparison->source, &wanted, target, found);
		change.expected = dg_constraint_text(constraint);
		change.actual = dg_constraint_text(found);
		change.message = dg_format("constraint %s is now %s", change.expected, change.actual);
	}
	else if (!find_wider_check(comparison, &wanted, &change))
	{
		change.code = DG_CONSTRAINT_DROPPED;
		change.expected = dg_constraint_text(constraint);
		change.message = dg_format("constraint %s is missing or not valid", change.expected);
	}
	dg_record_on_columns(comparison, columns, change);
}

void
dg_compare_constraints(DgComparison *comparison)
{
	DgConstraints constraints = comparison->source->constraints;
	DgConstraintIndex in_target = {.scope = comparison->scope,
								   .constraints = &comparison->target->constraints};

	for (int i = 0; i < constraints.count; i++)
		if (can_state(comparison, constraints.items[i].kind))
			compare_constraint(comparison, &in_target, &constraints.items[i]);
}
