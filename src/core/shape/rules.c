/* The rules' names, and how two sets of them merge. */
#include "core/shape/rules.h"

const char *const dg_rule_names[] = {
	[DG_ALLOW_ADDITIONAL_COLUMNS] = "allow_additional_columns",
	[DG_CONSTRAINED_COLUMNS] = "constrained_columns",
	[DG_TREAT_RENAMES_AS_BREAKING] = "treat_renames_as_breaking",
	[DG_ALLOW_WIDENING] = "allow_widening",
	[DG_IGNORE_ADDITIONS] = "ignore_additions",
	[DG_IGNORE_ABSENT_OPTIONAL] = "ignore_absent_optional",
	[DG_ALLOW_REBUILD] = "allow_rebuild",
	[DG_ALLOW_DROP] = "allow_drop",
	[DG_ALLOW_UNUSED] = "allow_unused",
	[DG_ACCEPT_COMPATIBLE] = "accept_compatible",
	[DG_IGNORE_CASE] = "ignore_case",
	[DG_CHECK_VALUES] = "check_values",
	[DG_STRICT_LAYOUT] = "strict_layout",
	[DG_PROTECT_WRITERS] = "protect_writers",
	[DG_EXACT_TYPES] = "type_match",
};

DgRules
dg_rules_merge(DgRules base, DgRules overrides)
{
	for (int rule = 0; rule < DG_RULE_COUNT; rule++)
		if (overrides.values[rule] != DG_UNSTATED)
			base.values[rule] = overrides.values[rule];
	if (overrides.values[DG_ALLOW_UNUSED] != DG_UNSTATED)
		base.unused_period = overrides.unused_period;

	if (base.values[DG_ALLOW_ADDITIONAL_COLUMNS] == DG_YES &&
		base.values[DG_CONSTRAINED_COLUMNS] == DG_YES)
		dg_fail(DG_INVALID, "rules \"%s\" and \"%s\" cannot both be true",
				dg_rule_names[DG_ALLOW_ADDITIONAL_COLUMNS], dg_rule_names[DG_CONSTRAINED_COLUMNS]);
	return base;
}
