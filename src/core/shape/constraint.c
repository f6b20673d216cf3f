/* Constraints, matched by meaning and never by name. */
#include "core/shape/constraint.h"

#include <string.h>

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
	for (DgKeyOption option = 0; option < DG_KEY_OPTION_COUNT; option++)
	{
		const char *words = dg_key_option_text(option, constraint->options[option]);

		if (words != NULL)
			text = dg_format("%s %s", text, words);
		if (option == DG_ON_DELETE && constraint->on_delete_columns.count > 0)
			text = dg_format("%s (%s)", text, dg_strings_join(constraint->on_delete_columns, ", "));
	}
	return text;
}

DgStrings
dg_constraint_columns(const DgConstraint *constraint)
{
	return constraint->expression ? dg_expression_columns(constraint->expression)
								  : constraint->columns;
}

bool
dg_columns_lie_within(DgStrings columns, const DgShape *whole, const DgShape *part)
{
	for (int i = 0; i < columns.count; i++)
		if (dg_shape_column(part, columns.items[i]) == NULL &&
			dg_shape_column(whole, columns.items[i]) != NULL)
			return false;
	return true;
}

DgConstraint
dg_constraint_renamed(const DgConstraint *constraint, DgStrings from, DgStrings to,
					  const char *relation)
{
	DgConstraint renamed = *constraint;

	if (from.count == 0)
		return renamed;
	renamed.columns = dg_strings_replaced(constraint->columns, from, to);
	renamed.on_delete_columns = dg_strings_replaced(constraint->on_delete_columns, from, to);
	if (dg_same(constraint->referenced, relation))
		renamed.referenced_columns = dg_strings_replaced(constraint->referenced_columns, from, to);
	if (constraint->expression != NULL)
		renamed.expression = dg_expression_rename(constraint->expression, from, to);
	return renamed;
}

bool
dg_constraint_is_within(const DgConstraint *constraint, DgStrings columns)
{
	for (int i = 0; i < constraint->columns.count; i++)
		if (!dg_strings_contain(columns, constraint->columns.items[i]))
			return false;
	return true;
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
	return dg_constraint_is_within(found, wanted->columns) &&
		   (wanted->referenced == NULL || dg_names_agree(wanted->referenced, found->referenced));
}

bool
dg_could_meet(const DgConstraint *wanted, const DgConstraint *found)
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

		if (!dg_could_meet(wanted, found))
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
		if (dg_constraint_is_within(found, columns))
			return found;
	}
	return NULL;
}

int
dg_key_option_of(const DgShape *shape, const DgConstraint *key, DgKeyOption option)
{
	if (key->options[option] == 0 && shape->is_complete && dg_takes_option(key, option))
		return DG_OPTION_DEFAULT;
	return key->options[option];
}

DgConstraint
dg_without_options(DgConstraint key)
{
	memset(key.options, 0, sizeof(key.options));
	key.on_delete_columns = (DgStrings){0};
	return key;
}

DgStrings
dg_key_differences(const DgShape *wanted_shape, const DgConstraint *wanted,
				   const DgShape *found_shape, const DgConstraint *found)
{
	DgStrings keys = {0};

	for (DgKeyOption option = 0; option < DG_KEY_OPTION_COUNT; option++)
	{
		int before = dg_key_option_of(wanted_shape, wanted, option);
		int after = dg_key_option_of(found_shape, found, option);
		DgStrings cleared = wanted->on_delete_columns;

		/* A primary key has no nulls to tell apart. */
		if (before == 0 || after == 0 ||
			(before == DG_OPTION_DEFAULT && dg_key_options[option].is_guarantee) ||
			(option == DG_NULLS_NOT_DISTINCT && found->kind == DG_PRIMARY_KEY))
			continue;
		if (before != after || (option == DG_ON_DELETE &&
								(cleared.count != found->on_delete_columns.count ||
								 dg_strings_without(cleared, found->on_delete_columns).count > 0)))
			DG_APPEND(keys, dg_key_options[option].key);
	}
	return keys;
}

const DgConstraint *
dg_key_find(const DgShape *shape, const DgShape *wanted_shape, const DgConstraint *wanted)
{
	for (int i = 0; i < shape->constraints.count; i++)
	{
		const DgConstraint *found = &shape->constraints.items[i];

		if (dg_could_meet(wanted, found) && same_key(wanted, found) &&
			dg_key_differences(wanted_shape, wanted, shape, found).count == 0)
			return found;
	}
	return NULL;
}

bool
dg_has_domain_check(DgScope *scope, const DgColumn *column, const char *check)
{
	DgStrings checks = column->domain_checks;

	if (dg_strings_contain(checks, check) || dg_strings_contain(checks, DG_UNREADABLE_SQL))
		return true;
	for (int i = 0; i < checks.count; i++)
		if (dg_same_expression(scope, check, checks.items[i]))
			return true;
	return false;
}
