/* The one comparison of two shapes: what differs between the columns that match.c has paired. */
#include "core/compare/diff.h"

#include <string.h>

#include "core/compare/document_diff.h"
#include "core/compare/maps.h"
#include "core/compare/match.h"
#include "core/shape/constraint.h"
#include "core/shape/expression.h"
#include "core/shape/types.h"

typedef struct Diff
{
	const DgShape *source;
	const DgShape *target;
	DgScope *scope;
	DgChanges changes;
} Diff;

static void
record(Diff *diff, DgChange change, DgOverride override)
{
	if (override == DG_OVERRIDE_IGNORE)
		return;
	dg_change_score(&change, diff->source, override);
	DG_APPEND(diff->changes, change);
}

/* A column's severity holds for what is under it too. */
static DgOverride
override_of(const DgNode *node)
{
	for (; node->column != NULL; node = node->parent)
		if (node->column->override != DG_NO_OVERRIDE)
			return node->column->override;
	return DG_NO_OVERRIDE;
}

/* Is this path, or one above it, optional and absent from the document under its own name? */
static bool
is_allowed_to_be_absent(const Diff *diff, const DgNode *node)
{
	if (!dg_shape_is_document(diff->target) ||
		!dg_shape_rule(diff->source, DG_IGNORE_ABSENT_OPTIONAL))
		return false;
	for (; node->column != NULL; node = node->parent)
		if (node->column->optional && (node->partner == NULL || node->confidence > 0))
			return true;
	return false;
}

/* change.message is what follows "column 'name' ". */
static void
report(Diff *diff, const DgNode *node, DgChange change)
{
	change.path = node->path;
	change.source_column = node->column;
	change.target_column = node->partner ? node->partner->column : NULL;
	change.target_path = node->partner ? node->partner->path : NULL;
	change.message = dg_format("column '%s' %s", node->path, change.message);
	record(diff, change, override_of(node));

	/* A new key that only looks like an optional one must not make the document fail its checks. */
	if (override_of(node) == DG_NO_OVERRIDE && is_allowed_to_be_absent(diff, node))
		diff->changes.items[diff->changes.count - 1].violates =
			change.code == DG_COLUMN_RENAMED && dg_shape_rule(diff->source, DG_CONSTRAINED_COLUMNS);
}

static bool
compare_types(Diff *diff, const DgNode *node)
{
	DgFit fit = dg_type_fit(diff->source, node->column, diff->target, node->partner->column);
	const char *texts[2];

	if (fit == DG_FITS)
		return true;
	dg_type_texts(diff->source, node->column, diff->target, node->partner->column, texts);
	report(diff, node,
		   (DgChange){
			   .code = fit == DG_WIDER ? DG_TYPE_WIDENED : DG_TYPE_CHANGED,
			   .expected = texts[0],
			   .actual = texts[1],
			   .message = dg_format("type mismatch: expected '%s', got '%s'", texts[0], texts[1]),
		   });
	return false;
}

static void
report_labels(Diff *diff, const DgNode *node, DgCode code, DgStrings labels)
{
	DgChange change = {.code = code,
					   .path = node->path,
					   .source_column = node->column,
					   .target_column = node->partner->column,
					   .target_path = node->partner->path};

	if (labels.count == 0)
		return;
	dg_change_set_labels(&change, labels);
	record(diff, change, override_of(node));
}

static void
compare_labels(Diff *diff, const DgNode *node)
{
	const DgColumn *old = node->column;
	const DgColumn *new = node->partner->column;

	if (!old->states_labels || !new->states_labels)
		return;
	report_labels(diff, node, DG_LABEL_REMOVED, dg_strings_without(old->labels, new->labels));
	report_labels(diff, node, DG_LABEL_ADDED, dg_strings_without(new->labels, old->labels));
}

/* What a relation cannot state, it cannot guarantee to a contract captured from one that did. */
static bool
holds_to_guarantees(const Diff *diff)
{
	return diff->source->origin == DG_RELATION && diff->target->origin == DG_RELATION;
}

static void
compare_nullability(Diff *diff, const DgNode *node)
{
	DgTristate before = node->column->not_null;
	DgTristate after = node->partner->column->not_null;

	if (before == DG_YES && (after == DG_NO || (after == DG_UNSTATED && holds_to_guarantees(diff))))
		report(diff, node,
			   (DgChange){.code = DG_NOT_NULL_DROPPED,
						  .expected = "NOT NULL",
						  .actual = "NULL",
						  .message = "must be NOT NULL, and accepts nulls"});
	else if (before == DG_NO && after == DG_YES)
		report(diff, node,
			   (DgChange){.code = DG_NOT_NULL_ADDED,
						  .expected = "NULL",
						  .actual = "NOT NULL",
						  .message = "became NOT NULL"});
}

static void
report_value(Diff *diff, const DgNode *node, DgCode code, const char *what, const char *old,
			 const char *new)
{
	report(diff, node,
		   (DgChange){.code = code,
					  .expected = old,
					  .actual = new,
					  .message = dg_format("%s changed from %s to %s", what, old ? old : "none",
										   new ? new : "none")});
}

/* The server does not store DEFAULT NULL, which is the same as having none. */
static const char *
default_value(const DgColumn *column)
{
	return column->has_default == DG_YES ? column->default_expression : "NULL";
}

static void
compare_defaults(Diff *diff, const DgNode *node)
{
	const DgColumn *old = node->column;
	const DgColumn *new = node->partner->column;
	const char *before = old->default_expression;
	const char *after = new->default_expression;

	if (old->has_default == DG_UNSTATED || new->has_default == DG_UNSTATED)
		return;
	if (old->has_default == new->has_default && (before == NULL || after == NULL))
		return;
	if (!dg_same_value(diff->scope, new->type ? new : old, default_value(old), default_value(new)))
		report_value(diff, node, DG_DEFAULT_CHANGED, "default", before, after);
}

static void
compare_with_document(Diff *diff, const DgNode *node, bool types_fit)
{
	DgChanges changes = dg_document_column_changes(diff->source, diff->target, node, types_fit);

	for (int i = 0; i < changes.count; i++)
		report(diff, node, changes.items[i]);
}

static void
compare_file_layout(Diff *diff, const DgNode *root)
{
	DgChanges changes = dg_file_layout_changes(diff->source, diff->target, root);

	for (int i = 0; i < changes.count; i++)
		record(diff, changes.items[i], DG_NO_OVERRIDE);
}

/* In the source's names, where the target's parent has one. */
static const char *
landing_place(const DgNode *target)
{
	return target->parent->partner ? target->parent->partner->path : target->parent->path;
}

static void
compare_column(Diff *diff, const DgNode *node)
{
	const DgNode *partner = node->partner;
	bool overrules =
		node->is_doubtful && !dg_shape_rule(diff->source, DG_TREAT_RENAMES_AS_BREAKING);
	bool types_fit;

	if (node->confidence > 0)
		report(diff, node,
			   (DgChange){.code = DG_COLUMN_RENAMED,
						  .expected = node->path,
						  .actual = partner->path,
						  .confidence = node->confidence,
						  .is_doubtful = node->is_doubtful,
						  .parent = landing_place(partner),
						  .message = dg_format("was renamed to '%s'%s", partner->path,
											   overrules ? ", or replaced by it" : "")});
	types_fit = compare_types(diff, node);
	if (types_fit)
		compare_labels(diff, node);
	compare_nullability(diff, node);
	compare_defaults(diff, node);
	if (dg_shape_is_document(diff->target) || partner->column->format_version != NULL)
		compare_with_document(diff, node, types_fit);
}

static void
report_removal(Diff *diff, const DgNode *node)
{
	if (!node->column->optional || !dg_shape_rule(diff->source, DG_IGNORE_ABSENT_OPTIONAL))
		report(diff, node,
			   (DgChange){.code = DG_COLUMN_REMOVED,
						  .expected = node->column->type,
						  .message = "is missing"});
}

static void
report_addition(Diff *diff, const DgNode *node)
{
	if (!dg_shape_rule(diff->source, DG_IGNORE_ADDITIONS))
		record(diff,
			   (DgChange){.code = DG_COLUMN_ADDED,
						  .path = node->path,
						  .actual = node->column->type,
						  .target_column = node->column,
						  .target_path = node->path,
						  .parent = landing_place(node),
						  .message = dg_format("column '%s' is not in the contract", node->path)},
			   override_of(node->parent->partner));
}

/* Under a removed column there is nothing more to report, unless it moved out. */
static void
compare_children(Diff *diff, const DgNode *parent)
{
	dg_checkpoint();
	for (int i = 0; i < parent->children.count; i++)
	{
		const DgNode *node = parent->children.items[i];

		if (node->is_skipped)
			continue;
		if (node->partner != NULL)
			compare_column(diff, node);
		else if (parent->partner != NULL)
			report_removal(diff, node);
		if (node->children.count > 0 || (node->partner && node->partner->children.count > 0))
			compare_children(diff, node);
	}
	for (int i = 0; parent->partner && i < parent->partner->children.count; i++)
	{
		const DgNode *node = parent->partner->children.items[i];

		if (node->partner == NULL && !node->is_skipped)
			report_addition(diff, node);
	}
}

static bool
can_state(const Diff *diff, DgConstraintKind kind)
{
	const DgShape *target = diff->target;

	if (holds_to_guarantees(diff))
		return true;
	if (target->kind == DG_MATERIALIZED_VIEW)
		return kind == DG_UNIQUE;
	if (target->kind == DG_FOREIGN_TABLE)
		return kind == DG_CHECK;
	return target->states_constraints;
}

/* A check that is missing may have given way to the same one with a longer list of values. */
static bool
find_wider_check(const Diff *diff, const DgConstraint *wanted, DgChange *change)
{
	if (wanted->kind != DG_CHECK || !dg_shape_rule(diff->source, DG_ALLOW_WIDENING))
		return false;
	for (int i = 0; i < diff->target->constraints.count; i++)
	{
		const DgConstraint *found = &diff->target->constraints.items[i];
		DgStrings added;

		if (found->kind != DG_CHECK || found->expression == NULL)
			continue;
		added = dg_expression_added_values(diff->scope, wanted->expression, found->expression);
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

/*
 * Reports a constraint that was not found, unless one of its columns is gone. wanted is the same in
 * the target's names. It takes "breaking" from any of its columns, and a milder severity only from
 * all of them.
 */
static void
report_constraint(Diff *diff, const DgConstraint *constraint, const DgConstraint *wanted,
				  const DgMap *nodes)
{
	DgStrings columns = dg_constraint_columns(constraint);
	DgChange change = {.path = dg_strings_join(columns, ", "), .constraint = constraint};
	DgOverride override = DG_NO_OVERRIDE;

	for (int i = 0; i < columns.count; i++)
	{
		const DgNode *node = dg_map_get(nodes, columns.items[i]);
		DgOverride own = node ? override_of(node) : DG_NO_OVERRIDE;

		if (node != NULL && node->partner == NULL)
			return;
		if (i == 0 || own == DG_OVERRIDE_BREAKING)
			override = own;
		else if (own != override && override != DG_OVERRIDE_BREAKING)
			override = DG_NO_OVERRIDE;
	}
	if (!find_wider_check(diff, wanted, &change))
	{
		change.code = DG_CONSTRAINT_DROPPED;
		change.expected = dg_constraint_text(constraint);
		change.message = dg_format("constraint %s is missing or not valid", change.expected);
	}
	record(diff, change, override);
}

/* The way to set NOT NULL without a long lock is to add such a check first, and drop it after. */
static bool
is_met_by_not_null(const Diff *diff, const DgConstraint *constraint)
{
	DgStrings columns = dg_constraint_columns(constraint);
	const DgColumn *column;
	DgBuffer test = {0};

	if (constraint->expression == NULL || columns.count != 1)
		return false;
	column = dg_shape_column(diff->target, columns.items[0]);
	if (column == NULL || column->not_null != DG_YES || column->states_fields)
		return false;
	dg_buffer_quote(&test, column->name, '"');
	dg_buffer_add(&test, " IS NOT NULL");
	return dg_same_expression(diff->scope, constraint->expression, test.data);
}

static void
compare_constraints(Diff *diff, DgNode *root)
{
	DgStrings from = {0};
	DgStrings to = {0};
	DgMap nodes = {0};

	for (int i = 0; i < root->children.count; i++)
	{
		const DgNode *node = root->children.items[i];

		if (node->partner != NULL && strcmp(node->path, node->partner->path) != 0)
		{
			DG_APPEND(from, node->path);
			DG_APPEND(to, node->partner->path);
		}
	}
	for (int i = 0; i < diff->source->constraints.count; i++)
	{
		const DgConstraint *constraint = &diff->source->constraints.items[i];
		DgConstraint wanted = dg_constraint_renamed(constraint, from, to, diff->target->source);

		if (!can_state(diff, wanted.kind) ||
			dg_constraint_find_equivalent(diff->scope, diff->target->constraints, &wanted) ||
			is_met_by_not_null(diff, &wanted))
			continue;
		if (nodes.size == 0)
			dg_tree_index(root, &nodes);
		report_constraint(diff, constraint, &wanted, &nodes);
	}
}

DgChanges
dg_diff(const DgShape *source, const DgShape *given, const DgRenames *known)
{
	const DgShape *target = dg_with_maps_of(source, given);
	Diff diff = {.source = source, .target = target, .scope = dg_scope(target, source)};
	DgNode *root = dg_match(source, target, known);

	compare_children(&diff, root);
	if (dg_shape_is_document(target))
		compare_file_layout(&diff, root);
	if (source->constraints.count > 0)
		compare_constraints(&diff, root);
	return diff.changes;
}

DgChanges
dg_diff_missing(const char *relation)
{
	static const DgShape no_rules;
	Diff diff = {.source = &no_rules};

	record(&diff,
		   (DgChange){.code = DG_RELATION_MISSING,
					  .path = relation,
					  .expected = relation,
					  .message = dg_format("relation '%s' is missing", relation)},
		   DG_NO_OVERRIDE);
	return diff.changes;
}
