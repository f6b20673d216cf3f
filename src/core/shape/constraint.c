/* Constraints, matched by meaning and never by name. */
#include "core/shape/constraint.h"

#include "core/shape/types.h"

static const char *const keywords[] = {[DG_PRIMARY_KEY] = "primary key",
									   [DG_UNIQUE] = "unique",
									   [DG_FOREIGN_KEY] = "foreign key",
									   [DG_CHECK] = "check"};

const char *
dg_constraint_text(const DgConstraint *constraint)
{
	const char *keyword = keywords[constraint->kind];
	const char *text;

	if (constraint->kind == DG_CHECK)
		return dg_format("%s %s", keyword, constraint->expression ? constraint->expression : "");
	text = dg_format("%s (%s)", keyword, dg_strings_join(constraint->columns, ", "));
	if (constraint->referenced != NULL)
		text = dg_format("%s references %s", text, constraint->referenced);
	if (constraint->referenced_columns.count > 0)
		text = dg_format("%s (%s)", text, dg_strings_join(constraint->referenced_columns, ", "));
	return text;
}

DgStrings
dg_constraint_columns(const DgConstraint *constraint)
{
	return constraint->expression ? dg_expression_columns(constraint->expression)
								  : constraint->columns;
}

bool
dg_constraint_lies_within(const DgConstraint *constraint, const DgShape *whole, const DgShape *part)
{
	DgStrings columns = dg_constraint_columns(constraint);

	for (int i = 0; i < columns.count; i++)
		if (dg_shape_column(part, columns.items[i]) == NULL &&
			dg_shape_column(whole, columns.items[i]) != NULL)
			return false;
	return true;
}

static DgStrings
renamed_columns(DgStrings columns, DgStrings from, DgStrings to)
{
	DgStrings renamed = {0};

	for (int i = 0; i < columns.count; i++)
	{
		int at = dg_strings_index(from, columns.items[i]);

		DG_APPEND(renamed, at < 0 ? columns.items[i] : to.items[at]);
	}
	return renamed;
}

DgConstraint
dg_constraint_renamed(const DgConstraint *constraint, DgStrings from, DgStrings to,
					  const char *relation)
{
	DgConstraint renamed = *constraint;

	if (from.count == 0)
		return renamed;
	renamed.columns = renamed_columns(constraint->columns, from, to);
	if (dg_same(constraint->referenced, relation))
		renamed.referenced_columns = renamed_columns(constraint->referenced_columns, from, to);
	if (constraint->expression != NULL)
		renamed.expression = dg_expression_rename(constraint->expression, from, to);
	return renamed;
}

/* A key is a set of columns, and a foreign key a set of pairs. */
static bool
same_key(const DgConstraint *wanted, const DgConstraint *found)
{
	bool pairs = wanted->referenced_columns.count > 0 && found->referenced_columns.count > 0;

	for (int i = 0; i < wanted->columns.count; i++)
	{
		int at = dg_strings_index(found->columns, wanted->columns.items[i]);

		if (at < 0 || (pairs && !dg_same(wanted->referenced_columns.items[i],
										 found->referenced_columns.items[at])))
			return false;
	}
	for (int i = 0; i < found->columns.count; i++)
		if (!dg_strings_contain(wanted->columns, found->columns.items[i]))
			return false;
	return wanted->referenced == NULL || dg_names_agree(wanted->referenced, found->referenced);
}

static bool
could_meet(const DgConstraint *wanted, const DgConstraint *found)
{
	return (found->kind == wanted->kind ||
			(found->kind == DG_PRIMARY_KEY && wanted->kind == DG_UNIQUE)) &&
		   (wanted->not_valid || !found->not_valid);
}

DgConstraint *
dg_constraint_find(DgConstraints constraints, const DgConstraint *wanted)
{
	DgStrings columns = {0};

	dg_checkpoint();
	for (int i = 0; i < constraints.count; i++)
	{
		DgConstraint *found = &constraints.items[i];

		if (!could_meet(wanted, found))
			continue;
		if (wanted->kind != DG_CHECK && same_key(wanted, found))
			return found;
		if (found->expression != NULL && dg_same(found->expression, wanted->expression))
			return found;
		if (wanted->kind != DG_CHECK || found->expression != NULL)
			continue;

		/* All that is known of an unreadable check is its columns. */
		if (columns.count == 0)
			columns = dg_constraint_columns(wanted);
		if (dg_strings_without(found->columns, columns).count == 0)
			return found;
	}
	return NULL;
}

DgConstraint *
dg_constraint_find_equivalent(DgScope *scope, DgConstraints constraints, const DgConstraint *wanted)
{
	DgConstraint *found = dg_constraint_find(constraints, wanted);

	for (int i = 0; found == NULL && wanted->expression != NULL && i < constraints.count; i++)
		if (could_meet(wanted, &constraints.items[i]) &&
			dg_same_expression(scope, wanted->expression, constraints.items[i].expression))
			found = &constraints.items[i];
	return found;
}
