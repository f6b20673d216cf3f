/* How two paired columns differ: in type, labels, collation, nulls and where values come from. */
#include "core/compare/comparison.h"

#include <string.h>

#include "core/compare/document_diff.h"
#include "core/shape/column.h"
#include "core/shape/constraint.h"
#include "core/shape/types.h"

static DgChange
change_of(DgCode code, const char *what, const char *old, const char *new)
{
	return (DgChange){.code = code,
					  .expected = old,
					  .actual = new,
					  .message = dg_format("%s changed from %s to %s", what, old ? old : "none",
										   new ? new : "none")};
}

static DgFit
compare_types(DgComparison *comparison, const DgNode *node)
{
	const DgColumn *new = node->partner->column;
	DgFit fit = dg_type_fit(comparison->source, node->column, comparison->target, new);
	const char *texts[2];

	if (fit == DG_FITS)
		return fit;
	dg_type_texts(comparison->source, node->column, comparison->target, new, texts);
	dg_record_on_column(
		comparison, node,
		(DgChange){
			.code = fit == DG_WIDER ? DG_TYPE_WIDENED : DG_TYPE_CHANGED,
			.expected = texts[0],
			.actual = texts[1],
			.message = dg_format("type mismatch: expected '%s', got '%s'", texts[0], texts[1]),
		});
	return fit;
}

static void
record_labels(DgComparison *comparison, const DgNode *node, DgChange change, DgStrings labels)
{
	if (labels.count == 0)
		return;
	change.path = node->path;
	change.source_column = node->column;
	change.target_column = node->partner->column;
	change.target_path = node->partner->path;
	dg_change_set_labels(&change, labels);
	dg_record(comparison, change, dg_override_of(node));
}

static void
compare_labels(DgComparison *comparison, const DgNode *node)
{
	const DgColumn *old = node->column;
	const DgColumn *new = node->partner->column;
	DgStrings removed;
	DgStrings added;
	DgStrings before;
	DgStrings after;

	if (!old->states_labels || !new->states_labels ||
		dg_strings_compare(old->labels, new->labels) == 0)
		return;
	removed = dg_strings_without(old->labels, new->labels);
	added = dg_strings_without(new->labels, old->labels);
	record_labels(comparison, node, (DgChange){.code = DG_LABEL_REMOVED}, removed);
	record_labels(comparison, node, (DgChange){.code = DG_LABEL_ADDED}, added);

	if (!old->orders_labels && !comparison->source->is_complete)
		return;
	before = dg_strings_without(old->labels, removed);
	after = dg_strings_without(new->labels, added);
	if (dg_strings_compare(before, after) != 0)
		dg_record_on_column(comparison, node,
							change_of(DG_LABELS_REORDERED, "order of labels",
									  dg_strings_join(before, ", "), dg_strings_join(after, ", ")));
}

/* A person may leave off the quotes that SQL needs in "C" or "en-x-icu". */
static bool
same_collation(const char *expected, const char *actual)
{
	if (expected == NULL || actual == NULL)
		return expected == actual;
	return strcmp(expected, actual) == 0 || strcmp(dg_format("\"%s\"", expected), actual) == 0;
}

static void
compare_collations(DgComparison *comparison, const DgNode *node)
{
	const DgColumn *old = node->column;
	const DgColumn *new = node->partner->column;

	if (!same_collation(old->collation, new->collation) &&
		dg_states_collation(comparison->source, old) &&
		dg_states_collation(comparison->target, new))
		dg_record_on_column(comparison, node,
							change_of(DG_COLLATION_CHANGED, "collation",
									  old->collation ? old->collation : "default",
									  new->collation ? new->collation : "default"));
}

static void
record_domain_check(DgComparison *comparison, const DgNode *node, DgScope *scope, const char *check)
{
	DgStrings others = node->partner->column->domain_checks;
	const char *text = dg_format("check %s", check);

	for (int i = 0; dg_shape_rule(comparison->source, DG_ALLOW_WIDENING) && i < others.count; i++)
	{
		DgStrings added = dg_expression_added_values(scope, check, others.items[i]);
		DgChange change = {
			.code = DG_LABEL_ADDED, .domain_check = check, .wider_domain_check = others.items[i]};

		record_labels(comparison, node, change, added);
		if (added.count > 0)
			return;
	}
	dg_record_on_column(
		comparison, node,
		(DgChange){.code = DG_CONSTRAINT_DROPPED,
				   .expected = text,
				   .domain_check = check,
				   .message = dg_format("has lost its domain's %s, or that is not valid", text)});
}

static void
compare_domain_checks(DgComparison *comparison, const DgNode *node)
{
	const DgColumn *new = node->partner->column;
	DgStrings checks = node->column->domain_checks;
	DgScope *scope;

	if (checks.count == 0 || (new->domain_checks.count == 0 && !comparison->target->is_complete))
		return;
	scope = dg_domain_scope(new);
	for (int i = 0; i < checks.count; i++)
		if (!dg_has_domain_check(scope, new, checks.items[i]))
			record_domain_check(comparison, node, scope, checks.items[i]);
}

static bool
protects_writers(const DgComparison *comparison)
{
	return dg_shape_rule(comparison->source, DG_PROTECT_WRITERS);
}

bool
dg_must_be_written(const DgComparison *comparison, const DgColumn *column)
{
	return protects_writers(comparison) && dg_demands_value(comparison->target, column);
}

static void
compare_nullability(DgComparison *comparison, const DgNode *node)
{
	DgTristate before = node->column->not_null;
	DgTristate after = node->partner->column->not_null;

	if (before == DG_YES &&
		(after == DG_NO || (after == DG_UNSTATED && dg_holds_to_guarantees(comparison))))
		dg_record_on_column(comparison, node,
							(DgChange){.code = DG_NOT_NULL_DROPPED,
									   .expected = "NOT NULL",
									   .actual = "NULL",
									   .message = "must be NOT NULL, and accepts nulls"});
	else if (before == DG_NO && after == DG_YES)
		dg_record_on_column(comparison, node,
							(DgChange){.code = DG_NOT_NULL_ADDED,
									   .expected = "NULL",
									   .actual = "NOT NULL",
									   .fails_writers = protects_writers(comparison),
									   .message = "became NOT NULL"});
}

/* Where the column's values come from when an INSERT gives none, or NULL. */
static const char *
source_text(const DgColumn *column)
{
	if (column->generated != NULL)
		return dg_format("GENERATED ALWAYS AS (%s)", column->generated);
	if (column->identity > DG_NO_IDENTITY)
		return column->identity == DG_IDENTITY_ALWAYS ? "GENERATED ALWAYS AS IDENTITY"
													  : "GENERATED BY DEFAULT AS IDENTITY";
	return column->has_default == DG_YES ? column->default_expression : column->domain_default;
}

/* The server does not store DEFAULT NULL, which is the same as having none. */
static const char *
default_value(const DgColumn *column, bool with_domain)
{
	if (column->has_default == DG_YES)
		return column->default_expression ? column->default_expression : DG_UNREADABLE_SQL;
	return with_domain && column->domain_default ? column->domain_default : "NULL";
}

static bool
same_value(const DgComparison *comparison, const DgNode *node, const char *before,
		   const char *after)
{
	const DgColumn *new = node->partner->column;

	return strcmp(before, after) == 0 || dg_is_unreadable(before) || dg_is_unreadable(after) ||
		   dg_same_value(comparison->scope, new->type ? new : node->column, before, after);
}

static bool
has_other_default(const DgComparison *comparison, const DgNode *node)
{
	const DgColumn *old = node->column;
	const DgColumn *new = node->partner->column;
	bool with_domain = dg_states_domain_default(comparison->source, old) &&
					   dg_states_domain_default(comparison->target, new);
	const char *before = default_value(old, with_domain);
	const char *after = default_value(new, with_domain);

	if (old->has_default == DG_UNSTATED || new->has_default == DG_UNSTATED)
		return false;
	if (dg_is_unreadable(after) && strcmp(before, "NULL") == 0)
		return true;
	return !same_value(comparison, node, before, after);
}

static bool
has_other_generation(const DgComparison *comparison, const DgNode *node)
{
	const char *before = node->column->generated;
	const char *after = node->partner->column->generated;

	if (comparison->old_names.count > 0)
		before = dg_expression_rename(before, comparison->old_names, comparison->new_names);
	return after == NULL || !same_value(comparison, node, before, after);
}

/* A column has a default, an identity or an expression, and never two. So this is one change. */
static void
compare_value_sources(DgComparison *comparison, const DgNode *node)
{
	const DgColumn *old = node->column;
	const DgColumn *new = node->partner->column;
	DgIdentity before = dg_identity_of(comparison->source, old);
	DgIdentity after = dg_identity_of(comparison->target, new);
	bool took_values =
		before == DG_IDENTITY_BY_DEFAULT ||
		(before != DG_IDENTITY_ALWAYS && dg_states_generated(comparison->source, old));
	DgChange change;

	if (old->generated != NULL)
	{
		if (!dg_states_generated(comparison->target, new) ||
			!has_other_generation(comparison, node))
			return;
		change = change_of(DG_GENERATION_CHANGED, "generation expression", old->generated,
						   new->generated);
	}
	else if ((new->generated != NULL &&took_values) ||
			 (after == DG_IDENTITY_ALWAYS &&
			  (before == DG_NO_IDENTITY || before == DG_IDENTITY_BY_DEFAULT)))
		change = (DgChange){.code = DG_VALUE_REFUSED,
							.expected = source_text(old),
							.actual = source_text(new),
							.message = dg_format("must take values, and is %s", source_text(new))};
	else if (before > DG_NO_IDENTITY && after == DG_NO_IDENTITY && !dg_fills_itself(new))
		change = (DgChange){.code = DG_IDENTITY_DROPPED,
							.expected = source_text(old),
							.message = "has lost its identity, and has no default"};
	else if (before != after && before != DG_IDENTITY_UNSTATED && after != DG_IDENTITY_UNSTATED)
		change = change_of(DG_DEFAULT_CHANGED, "default", source_text(old), source_text(new));
	else if (has_other_default(comparison, node))
		change =
			change_of(DG_DEFAULT_CHANGED, "default", source_text(old),
					  comparison->source->is_complete ? source_text(new) : new->default_expression);
	else
		return;
	change.fails_writers = dg_fills_itself(old) && dg_must_be_written(comparison, new);
	dg_record_on_column(comparison, node, change);
}

static void
compare_with_document(DgComparison *comparison, const DgNode *node, bool types_fit)
{
	DgChanges changes =
		dg_document_column_changes(comparison->source, comparison->target, node, types_fit);

	for (int i = 0; i < changes.count; i++)
		dg_record_on_column(comparison, node, changes.items[i]);
}

/* Another type brings its own labels, collation and checks, so those are not listed beside it. */
void
dg_compare_column(DgComparison *comparison, const DgNode *node)
{
	DgFit fit = compare_types(comparison, node);

	if (fit == DG_FITS)
		compare_labels(comparison, node);
	if (fit != DG_DIFFERS)
	{
		compare_collations(comparison, node);
		compare_domain_checks(comparison, node);
	}
	compare_nullability(comparison, node);
	compare_value_sources(comparison, node);
	if (dg_shape_is_document(comparison->target) || node->partner->column->format_version != NULL)
		compare_with_document(comparison, node, fit == DG_FITS);
}
