/* The table of change codes, and what the rules make of it. */
#include "core/compare/change.h"

#include <string.h>

#define OPTIONAL_REMOVAL_POINTS 20
#define TOLERATED_RENAME_POINTS 10
#define BREAKING_POINTS 100

static const struct
{
	const char *name;
	DgCategory category;
	int points;
	DgSeverity severity;
	bool violates;
} codes[] = {
	[DG_RELATION_MISSING] = {"relation_missing", DG_REMOVED, 100, DG_MAJOR, true},
	[DG_FUNCTION_MISSING] = {"function_missing", DG_REMOVED, 100, DG_MAJOR, true},
	[DG_SIGNATURE_CHANGED] = {"signature_changed", DG_CHANGED, 20, DG_MAJOR, true},
	[DG_RELATION_ADDED] = {"relation_added", DG_ADDED, 0, DG_TRIVIAL, false},
	[DG_COLUMN_REMOVED] = {"column_removed", DG_REMOVED, 40, DG_MAJOR, true},
	[DG_TYPE_CHANGED] = {"type_changed", DG_CHANGED, 30, DG_MAJOR, true},
	[DG_TYPE_WIDENED] = {"type_widened", DG_CHANGED, 30, DG_MAJOR, true},
	[DG_LABEL_REMOVED] = {"label_removed", DG_CHANGED, 30, DG_MAJOR, true},
	[DG_NOT_NULL_DROPPED] = {"not_null_dropped", DG_CHANGED, 20, DG_MAJOR, true},
	[DG_CONSTRAINT_DROPPED] = {"constraint_dropped", DG_CHANGED, 20, DG_MAJOR, true},
	[DG_CONSTRAINT_CHANGED] = {"constraint_changed", DG_CHANGED, 20, DG_MAJOR, true},
	[DG_IDENTITY_DROPPED] = {"identity_dropped", DG_CHANGED, 20, DG_MAJOR, true},
	[DG_VALUE_REFUSED] = {"value_refused", DG_CHANGED, 20, DG_MAJOR, true},
	[DG_GENERATION_CHANGED] = {"generation_changed", DG_CHANGED, 20, DG_MAJOR, true},
	[DG_COLLATION_CHANGED] = {"collation_changed", DG_CHANGED, 20, DG_MAJOR, true},
	[DG_LABELS_REORDERED] = {"labels_reordered", DG_CHANGED, 20, DG_MAJOR, true},
	[DG_ROW_SECURITY_DROPPED] = {"row_security_dropped", DG_CHANGED, 20, DG_MAJOR, true},
	[DG_OBJECT_REMOVED] = {"object_removed", DG_REMOVED, 20, DG_MAJOR, true},
	[DG_OBJECT_CHANGED] = {"object_changed", DG_CHANGED, 20, DG_MAJOR, true},
	[DG_TEMPORARY_DEPENDENCY] = {"temporary_dependency", DG_CHANGED, 20, DG_MAJOR, true},
	[DG_SOMETIMES_MISSING] = {"sometimes_missing", DG_CHANGED, 20, DG_MAJOR, true},
	[DG_NULL_FOUND] = {"null_found", DG_CHANGED, 20, DG_MAJOR, true},
	[DG_VALUE_DOES_NOT_FIT] = {"value_does_not_fit", DG_CHANGED, 20, DG_MAJOR, true},
	[DG_LAYOUT_CHANGED] = {"layout_changed", DG_CHANGED, 20, DG_MAJOR, true},
	[DG_UNREADABLE] = {"unreadable", DG_CHANGED, 100, DG_MAJOR, true},
	[DG_FILE_OVERDUE] = {"file_overdue", DG_CHANGED, 100, DG_MAJOR, true},
	[DG_VALUE_CHANGED] = {"value_changed", DG_CHANGED, 5, DG_MINOR, false},
	[DG_NOT_NULL_ADDED] = {"not_null_added", DG_CHANGED, 10, DG_MINOR, false},
	[DG_FORMAT_VERSION_CHANGED] = {"format_version_changed", DG_CHANGED, 10, DG_MINOR, false},
	[DG_DEFAULT_CHANGED] = {"default_changed", DG_CHANGED, 5, DG_MINOR, false},
	[DG_COLUMN_RENAMED] = {"column_renamed", DG_RENAMED, TOLERATED_RENAME_POINTS, DG_MINOR, false},
	[DG_COLUMN_ADDED] = {"column_added", DG_ADDED, 5, DG_TRIVIAL, false},
	[DG_OBJECT_ADDED] = {"object_added", DG_ADDED, 5, DG_TRIVIAL, false},
	[DG_LABEL_ADDED] = {"label_added", DG_ADDED, 5, DG_TRIVIAL, false},
	[DG_CONTRACT_DROPPED] = {"contract_dropped", DG_REMOVED, 100, DG_MAJOR, true},
	[DG_CONTRACT_WEAKENED] = {"contract_weakened", DG_CHANGED, 20, DG_MAJOR, true},
};

const char *const dg_category_names[] = {[DG_ADDED] = "added",
										 [DG_REMOVED] = "removed",
										 [DG_CHANGED] = "changed",
										 [DG_RENAMED] = "renamed"};
const char *const dg_severity_names[] = {
	[DG_NONE] = "none", [DG_TRIVIAL] = "trivial", [DG_MINOR] = "minor", [DG_MAJOR] = "major"};

const char *
dg_code_name(DgCode code)
{
	return codes[code].name;
}

DgCategory
dg_code_category(DgCode code)
{
	return codes[code].category;
}

bool
dg_is_total_loss(DgCode code)
{
	return code == DG_RELATION_MISSING || code == DG_FUNCTION_MISSING;
}

static void
set_cost(DgChange *change, int points, DgSeverity severity, bool violates)
{
	change->points = points;
	change->severity = severity;
	change->violates = violates;
}

static void
add_removal(DgChange *change, const DgShape *source)
{
	if (!change->source_column->optional)
	{
		change->points += codes[DG_COLUMN_REMOVED].points;
		change->violates = true;
	}
	else if (!dg_shape_rule(source, DG_IGNORE_ABSENT_OPTIONAL))
		change->points += OPTIONAL_REMOVAL_POINTS;
}

static void
add_addition(DgChange *change, const DgShape *source)
{
	if (dg_shape_rule(source, DG_IGNORE_ADDITIONS))
		return;
	if (!dg_shape_rule(source, DG_ALLOW_ADDITIONAL_COLUMNS))
		change->points += codes[DG_COLUMN_ADDED].points;
	change->violates |= dg_shape_rule(source, DG_CONSTRAINED_COLUMNS);
}

void
dg_change_score(DgChange *change, const DgShape *source, DgOverride override)
{
	DgCode code = change->code;
	bool is_breaking_rename =
		code == DG_COLUMN_RENAMED &&
		(change->is_doubtful || dg_shape_rule(source, DG_TREAT_RENAMES_AS_BREAKING));
	bool removes = code == DG_COLUMN_REMOVED || is_breaking_rename;
	bool adds = code == DG_COLUMN_ADDED || is_breaking_rename;

	change->is_warning = override == DG_OVERRIDE_WARNING;
	if (override == DG_OVERRIDE_BREAKING)
		set_cost(change, BREAKING_POINTS, DG_MAJOR, true);
	else if (change->is_warning ||
			 (code == DG_TYPE_WIDENED && dg_shape_rule(source, DG_ALLOW_WIDENING)))
		set_cost(change, 0, DG_MINOR, false);
	else if (change->fails_writers)
		set_cost(change, codes[code].points, DG_MAJOR, true);
	else if (removes || adds)
	{
		set_cost(change, 0, codes[code].severity, false);
		if (removes)
			add_removal(change, source);
		if (adds)
			add_addition(change, source);
	}
	else
		set_cost(change, codes[code].points, codes[code].severity, codes[code].violates);
}

void
dg_change_set_labels(DgChange *change, DgStrings labels)
{
	bool removed = change->code == DG_LABEL_REMOVED;

	change->labels = labels;
	*(removed ? &change->expected : &change->actual) = dg_strings_join(labels, ", ");
	change->message =
		dg_format("column '%s' %s label%s '%s'", change->path, removed ? "lost" : "gained",
				  labels.count == 1 ? "" : "s", dg_strings_join(labels, "', '"));
}

const char *
dg_change_key(const DgChange *change)
{
	const char *expected = change->expected ? change->expected : "";

	return dg_format("%d %zu %zu %s%s%s", change->code, strlen(change->path), strlen(expected),
					 change->path, expected, change->actual ? change->actual : "");
}
