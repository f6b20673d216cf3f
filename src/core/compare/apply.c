/* Makes a contract's next shape: edits its tree, then lists the tree as columns again. */
#include "core/compare/apply.h"

#include <string.h>

#include "core/compare/apply_clauses.h"
#include "core/compare/document_diff.h"
#include "core/compare/match.h"
#include "core/shape/column.h"
#include "core/shape/constraint.h"
#include "core/shape/object_match.h"
#include "core/shape/tree.h"
#include "core/support/path.h"

typedef struct Edit
{
	DgShape *shape; /* a copy of the source, which the nodes point into */
	const DgShape *target;
	DgMap nodes; /* by the source's paths; an added one by the target's */
	DgMap target_nodes;
} Edit;

/* A contract that is not complete goes on stating only the kinds of thing that it did. */
static DgColumn
adopted(const Edit *edit, const DgColumn *column)
{
	if (edit->shape->is_complete || edit->target->origin != DG_RELATION)
		return *column;
	if (edit->shape->origin == DG_DECLARED)
		return (DgColumn){.name = column->name, .type = column->type};
	return dg_without_details(*column);
}

static void copy_children(Edit *edit, DgNode *to, const DgNode *from);

static void
copy_subtree(Edit *edit, DgNode *parent, const DgNode *from)
{
	DgColumn *column = dg_alloc(sizeof(DgColumn));
	DgNode *node = dg_node_add(parent, column, from->name);

	*column = adopted(edit, from->column);
	node->is_field = parent->column != NULL && parent->column->states_fields;
	node->is_implied = from->is_implied;
	if (dg_map_get(&edit->nodes, from->path) == NULL)
		dg_map_put(&edit->nodes, from->path, node);
	copy_children(edit, node, from);
}

static void
copy_children(Edit *edit, DgNode *to, const DgNode *from)
{
	dg_checkpoint();
	to->children = (DgNodes){0};
	for (int i = 0; from != NULL && i < from->children.count; i++)
		if (!from->children.items[i]->is_field || to->column->states_fields)
			copy_subtree(edit, to, from->children.items[i]);
}

static void
take_collation(const Edit *edit, DgColumn *column, const DgColumn *new)
{
	if (!dg_states_collation(edit->shape, column))
		return;
	column->collation = new->collation;
	column->has_default_collation = new->collation == NULL &&dg_states_collation(edit->target, new);
}

static void
take_value_source(const Edit *edit, DgColumn *column, const DgColumn *new)
{
	if (dg_identity_of(edit->shape, column) != DG_IDENTITY_UNSTATED)
		column->identity = dg_identity_of(edit->target, new);
	if (dg_states_generated(edit->shape, column))
	{
		column->generated = new->generated;
		column->is_virtual = new->is_virtual;
		column->is_not_generated = new->generated == NULL &&dg_states_generated(edit->target, new);
	}
	if (dg_states_domain_default(edit->shape, column))
		column->domain_default = new->domain_default;
	if (column->has_default != DG_UNSTATED)
	{
		column->has_default = new->has_default;
		column->default_expression = new->default_expression;
	}
}

static void
replace_domain_check(DgColumn *column, const DgChange *change)
{
	const char *old = change->domain_check;
	const char *wider = change->wider_domain_check;

	column->domain_checks = dg_strings_without(column->domain_checks, (DgStrings){&old, 1});
	if (wider != NULL)
		column->domain_checks = dg_strings_union(column->domain_checks, (DgStrings){&wider, 1});
}

static void
change_type(Edit *edit, DgNode *node, const DgChange *change)
{
	DgColumn *column = (DgColumn *) node->column;
	DgColumn new = adopted(edit, change->target_column);

	column->type = new.type;
	column->base_types = new.base_types;
	column->states_labels = new.states_labels;
	column->labels = new.labels;
	column->states_fields = new.states_fields;
	column->omits_fields = new.omits_fields;

	/* Beside a widening, these are changes of their own. */
	if (change->code == DG_TYPE_CHANGED)
	{
		take_collation(edit, column, change->target_column);
		column->domain_checks = new.domain_checks;
	}
	copy_children(edit, node, dg_map_get(&edit->target_nodes, change->target_path));
}

/* Each new label goes after the one before it in the target. The old ones keep their order. */
static DgStrings
with_labels(DgStrings labels, const DgChange *change)
{
	DgStrings order = change->target_column->labels;
	int place = 0;

	labels = dg_strings_union(labels, (DgStrings){0});
	for (int i = 0; i < order.count; i++)
	{
		int at = dg_strings_index(labels, order.items[i]);

		if (at >= 0)
			place = at + 1;
		else if (dg_strings_contain(change->labels, order.items[i]))
		{
			DG_APPEND(labels, order.items[i]);
			for (int moved = labels.count - 1; moved > place; moved--)
				labels.items[moved] = labels.items[moved - 1];
			labels.items[place++] = order.items[i];
		}
	}
	return labels;
}

/* A node that has left its parent stays in that parent's list, and is skipped there. */
static void
rename_node(Edit *edit, DgNode *node, const DgChange *change)
{
	DgNode *parent = dg_map_get(&edit->nodes, change->parent);
	const DgNode *target = dg_map_get(&edit->target_nodes, change->target_path);
	DgNode *placeholder = dg_map_get(&edit->nodes, change->target_path);

	if (parent == NULL || target == NULL)
		return;

	/* A parent that was added came with a copy of whatever moved into it. */
	if (placeholder != NULL && placeholder != node && placeholder->parent == parent &&
		strcmp(placeholder->name, target->name) == 0)
		placeholder->parent = NULL;
	node->name = target->name;
	if (node->parent != parent)
	{
		node->parent = parent;
		DG_APPEND(parent->children, node);
	}
}

static void
apply_to_column(Edit *edit, DgNode *node, const DgChange *change)
{
	DgColumn *column = (DgColumn *) node->column;

	if (change->domain_check != NULL)
	{
		replace_domain_check(column, change);
		return;
	}
	dg_accept_document_change(column, change);
	switch (change->code)
	{
		case DG_COLUMN_REMOVED:
			node->parent = NULL;
			break;
		case DG_COLUMN_RENAMED:
			rename_node(edit, node, change);
			break;
		case DG_TYPE_CHANGED:
		case DG_TYPE_WIDENED:
			change_type(edit, node, change);
			break;
		case DG_LABEL_REMOVED:
			column->labels = dg_strings_without(column->labels, change->labels);
			break;
		case DG_LABEL_ADDED:
			column->labels = with_labels(column->labels, change);
			break;
		case DG_NOT_NULL_DROPPED:
		case DG_NOT_NULL_ADDED:
			column->not_null = change->target_column->not_null;
			break;
		case DG_LABELS_REORDERED:
			column->labels = dg_labels_in_order(column->labels, change->target_column->labels);
			break;
		case DG_COLLATION_CHANGED:
			take_collation(edit, column, change->target_column);
			break;
		case DG_DEFAULT_CHANGED:
		case DG_IDENTITY_DROPPED:
		case DG_VALUE_REFUSED:
		case DG_GENERATION_CHANGED:
			take_value_source(edit, column, change->target_column);
			break;
		case DG_SOMETIMES_MISSING:
			column->optional = true;
			for (int i = 0; node->is_implied && i < node->children.count; i++)
				apply_to_column(edit, node->children.items[i], change);
			break;
		case DG_FORMAT_VERSION_CHANGED:
			column->format_version = change->target_column->format_version;
			break;
		default:
			break;
	}
}

/* The element of an array of a named type has no column of its own: the array's type changes. */
static void
change_element_type(Edit *edit, const DgChange *change)
{
	const char *path = change->path;
	DgNode *array = NULL;

	while (array == NULL)
	{
		path = dg_copy(path, dg_path_parent_length(path));
		array = dg_map_get(&edit->nodes, path);
	}
	if (array->column != NULL && change->code == DG_TYPE_CHANGED)
		((DgColumn *) array->column)->type = dg_format("%s[]", change->target_column->type);
}

static void
list_columns(const DgNode *parent, const char *path, bool as_fields, DgColumns *columns)
{
	dg_checkpoint();
	for (int i = 0; i < parent->children.count; i++)
	{
		const DgNode *node = parent->children.items[i];
		DgColumn column = *node->column;

		if (node->parent != parent || node->is_field != as_fields)
			continue;
		column.name = dg_path_join(path, node->name);
		column.fields = (DgColumns){0};
		list_columns(node, "", true, &column.fields);
		if (!node->is_implied)
			DG_APPEND(*columns, column);
		list_columns(node, column.name, false, columns);
	}
}

static void
rename_in_generated(DgColumns columns, DgChanges changes)
{
	DgStrings from = {0};
	DgStrings to = {0};

	dg_list_renames(changes, &from, &to);
	for (int i = 0; from.count > 0 && i < columns.count; i++)
		if (columns.items[i].generated != NULL)
			columns.items[i].generated = dg_expression_rename(columns.items[i].generated, from, to);
}

static bool
changes_file_layout(DgChanges changes)
{
	for (int i = 0; i < changes.count; i++)
		if (changes.items[i].code == DG_LAYOUT_CHANGED && changes.items[i].source_column == NULL)
			return true;
	return false;
}

DgShape *
dg_apply(const DgShape *source, const DgShape *target, DgChanges changes)
{
	Edit edit = {.shape = dg_shape_copy(source), .target = target};
	DgNode *root = dg_tree(edit.shape, target);
	DgColumns columns = {0};

	rename_in_generated(edit.shape->columns, changes);
	dg_tree_index(root, &edit.nodes);
	dg_tree_index(dg_tree(target, source), &edit.target_nodes);

	/* Additions come first, since a column can move into one. */
	for (int i = 0; i < changes.count; i++)
	{
		const DgChange *change = &changes.items[i];
		DgNode *parent = change->parent ? dg_map_get(&edit.nodes, change->parent) : NULL;
		const DgNode *added = dg_map_get(&edit.target_nodes, change->path);

		if (change->code == DG_COLUMN_ADDED && parent != NULL && added != NULL)
			copy_subtree(&edit, parent, added);
	}
	for (int i = 0; i < changes.count; i++)
	{
		const DgChange *change = &changes.items[i];
		DgNode *node = dg_map_get(&edit.nodes, change->path);

		if (change->source_column != NULL && node != NULL)
			apply_to_column(&edit, node, change);
		else if (change->source_column != NULL)
			change_element_type(&edit, change);
		else if (change->code == DG_SIGNATURE_CHANGED)
			edit.shape->signature = target->signature;
	}

	list_columns(root, "", false, &columns);
	edit.shape->columns = columns;
	if (changes_file_layout(changes))
		dg_adopt_file_layout(edit.shape, target, dg_match(edit.shape, target, &(DgRenames){0}));
	dg_apply_to_clauses(edit.shape, source, target, changes);
	if (source->origin == DG_RELATION && target->origin == DG_RELATION)
		edit.shape->kind = target->kind;
	return edit.shape;
}

static bool
touches(const DgChange *change, const char *column)
{
	if (change->constraint != NULL)
		return dg_strings_contain(dg_constraint_columns(change->constraint), column);
	if (change->object != NULL || change->target_object != NULL)
		return dg_strings_contain(
			dg_object_columns(change->object ? change->object : change->target_object), column);
	return !dg_is_total_loss(change->code) && change->code != DG_SIGNATURE_CHANGED &&
		   (dg_path_within(change->path, column) ||
			(change->target_path != NULL && dg_path_within(change->target_path, column)));
}

DgChanges
dg_changes_on(DgChanges changes, DgStrings columns)
{
	DgChanges chosen = {0};

	for (int i = 0; i < changes.count; i++)
		for (int c = 0; c < columns.count; c++)
			if (touches(&changes.items[i], columns.items[c]))
			{
				DG_APPEND(chosen, changes.items[i]);
				break;
			}
	return chosen;
}
