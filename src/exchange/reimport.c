/* Decides what an import may change in a contract that is stored already. */
#include "postgres.h"

#include "core/support/map.h"
#include "exchange/reimport.h"

/* Other tools' files cannot state these rules, so their stored values are kept. */
static const DgRule local_rules[] = {
	DG_ALLOW_ADDITIONAL_COLUMNS, DG_TREAT_RENAMES_AS_BREAKING, DG_ALLOW_WIDENING,
	DG_IGNORE_ABSENT_OPTIONAL,	 DG_ACCEPT_COMPATIBLE,		   DG_ALLOW_DROP,
};

DgShape *
dg_with_local_settings(const DgShape *imported, const DgShape *stored)
{
	DgShape *shape = dg_shape_copy(imported);
	DgMap old_columns = {0};

	for (int i = 0; i < DG_LENGTH(local_rules); i++)
		if (stored->rules.values[local_rules[i]] != DG_UNSTATED)
			shape->rules.values[local_rules[i]] = stored->rules.values[local_rules[i]];
	if (shape->rules.values[DG_CONSTRAINED_COLUMNS] == DG_YES)
		shape->rules.values[DG_ALLOW_ADDITIONAL_COLUMNS] = DG_UNSTATED;

	for (int i = 0; i < stored->columns.count; i++)
		dg_map_put(&old_columns, stored->columns.items[i].name, &stored->columns.items[i]);
	for (int i = 0; i < shape->columns.count; i++)
	{
		DgColumn *column = &shape->columns.items[i];
		const DgColumn *old = dg_map_get(&old_columns, column->name);

		if (old != NULL)
			column->override = old->override;
	}
	return shape;
}

bool
dg_may_replace(const DgDraft *draft, const DgShape *stored)
{
	/* Every model that was imported has this rule. */
	return !draft->only_documents ||
		   (stored->origin == DG_DECLARED && dg_shape_rule(stored, DG_ALLOW_REBUILD));
}

bool
dg_is_newer_version(const char *name, const char *other)
{
	size_t start = 0;
	long version;
	long other_version;

	/* The two share everything up to the number in which they differ. */
	while (name[start] != '\0' && name[start] == other[start])
		start++;
	while (start > 0 && isdigit((unsigned char) name[start - 1]))
		start--;
	version = strtol(name + start, NULL, 10);
	other_version = strtol(other + start, NULL, 10);
	return version != other_version ? version > other_version : strcmp(name, other) > 0;
}
