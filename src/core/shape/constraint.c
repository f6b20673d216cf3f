/* Constraints, matched by meaning and never by name. */
#include "core/shape/constraint.h"

#include <string.h>

#include "core/shape/expression.h"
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

static bool
plainly_meets(const DgConstraint *wanted, const DgConstraint *found)
{
	if (wanted->kind != DG_CHECK)
		return same_key(wanted, found);
	if (found->expression != NULL)
		return dg_same(found->expression, wanted->expression);

	/* All that is known of an unreadable check is its columns. */
	return dg_strings_without(found->columns, dg_constraint_columns(wanted)).count == 0;
}

DgConstraint *
dg_constraint_find(DgConstraints constraints, const DgConstraint *wanted)
{
	const char *key = NULL;

	dg_checkpoint();
	for (int i = 0; i < constraints.count; i++)
		if (could_meet(wanted, &constraints.items[i]) &&
			plainly_meets(wanted, &constraints.items[i]))
			return &constraints.items[i];

	/* Parsing is left for the checks that are not spelled alike. */
	for (int i = 0; i < constraints.count && wanted->expression != NULL; i++)
	{
		DgConstraint *found = &constraints.items[i];

		if (!could_meet(wanted, found) || found->expression == NULL)
			continue;
		if (key == NULL)
			key = dg_expression_key(wanted->expression);
		if (strcmp(key, dg_expression_key(found->expression)) == 0)
			return found;
	}
	return NULL;
}
