/* A comparison under way: records changes under the severity that their columns have. */
#include "core/compare/comparison.h"

#include <string.h>

DgComparison
dg_comparison(const DgShape *source, const DgShape *target, DgNode *root)
{
	DgComparison comparison = {
		.source = source, .target = target, .scope = dg_scope(target, source), .root = root};

	for (int i = 0; i < root->children.count; i++)
	{
		const DgNode *node = root->children.items[i];

		if (node->partner != NULL && strcmp(node->path, node->partner->path) != 0)
		{
			DG_APPEND(comparison.old_names, node->path);
			DG_APPEND(comparison.new_names, node->partner->path);
		}
	}
	return comparison;
}

DgOverride
dg_override_of(const DgNode *node)
{
	for (; node->column != NULL; node = node->parent)
		if (node->column->override != DG_NO_OVERRIDE)
			return node->column->override;
	return DG_NO_OVERRIDE;
}

void
dg_record(DgComparison *comparison, DgChange change, DgOverride override)
{
	if (override == DG_OVERRIDE_IGNORE)
		return;
	dg_change_score(&change, comparison->source, override);
	DG_APPEND(comparison->changes, change);
}

/* Is this path, or one above it, optional and absent from the document under its own name? */
static bool
is_allowed_to_be_absent(const DgComparison *comparison, const DgNode *node)
{
	if (!dg_shape_is_document(comparison->target) ||
		!dg_shape_rule(comparison->source, DG_IGNORE_ABSENT_OPTIONAL))
		return false;
	for (; node->column != NULL; node = node->parent)
		if (node->column->optional && (node->partner == NULL || node->confidence > 0))
			return true;
	return false;
}

void
dg_record_on_column(DgComparison *comparison, const DgNode *node, DgChange change)
{
	change.path = node->path;
	change.source_column = node->column;
	change.target_column = node->partner ? node->partner->column : NULL;
	change.target_path = node->partner ? node->partner->path : NULL;
	change.message = dg_format("column '%s' %s", node->path, change.message);
	dg_record(comparison, change, dg_override_of(node));

	/* A new key that only looks like an optional one must not make the document fail its checks. */
	if (dg_override_of(node) == DG_NO_OVERRIDE && is_allowed_to_be_absent(comparison, node))
		comparison->changes.items[comparison->changes.count - 1].violates =
			change.code == DG_COLUMN_RENAMED &&
			dg_shape_rule(comparison->source, DG_CONSTRAINED_COLUMNS);
}

void
dg_record_on_columns(DgComparison *comparison, DgStrings columns, DgChange change)
{
	DgOverride override = DG_NO_OVERRIDE;

	if (comparison->nodes.size == 0)
		dg_tree_index(comparison->root, &comparison->nodes);
	for (int i = 0; i < columns.count; i++)
	{
		const DgNode *node = dg_map_get(&comparison->nodes, columns.items[i]);
		DgOverride own = node ? dg_override_of(node) : DG_NO_OVERRIDE;

		if (node != NULL && node->partner == NULL)
			return;
		if (i == 0 || own == DG_OVERRIDE_BREAKING)
			override = own;
		else if (own != override && override != DG_OVERRIDE_BREAKING)
			override = DG_NO_OVERRIDE;
	}
	dg_record(comparison, change, override);
}

bool
dg_holds_to_guarantees(const DgComparison *comparison)
{
	return comparison->source->origin == DG_RELATION && comparison->target->origin == DG_RELATION;
}
