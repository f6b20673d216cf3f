/* Makes a contract's next shape: edits its tree, then lists the tree as columns again. */
#include "core/compare/apply.h"

#include <string.h>

#include "core/compare/document_diff.h"
#include "core/compare/match.h"
#include "core/shape/constraint.h"
#include "core/shape/tree.h"
#include "core/support/path.h"

typedef struct Edit
{
	DgShape *shape; /* a copy of the source, which the nodes point into */
	const DgShape *target;
	DgMap nodes; /* by the source's paths; an added one by the target's */
	DgMap target_nodes;
} Edit;

/* A declared contract goes on stating only what its author chose to. */
static DgColumn
adopted(const Edit *edit, const DgColumn *column)
{
	if (edit->shape->origin == DG_DECLARED && edit->target->origin == DG_RELATION)
		return (DgColumn){.name = column->name, .type = column->type};
	return *column;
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
change_type(Edit *edit, DgNode *node, const DgChange *change)
{
	DgColumn *column = (DgColumn *) node->column;
	DgColumn new = adopted(edit, change->target_column);

	column->type = new.type;
	column->base_types = new.base_types;
	column->states_labels = new.states_labels;
	column->labels = new.labels;
	column->states_fields = new.states_fields;
	copy_children(edit, node, dg_map_get(&edit->target_nodes, change->target_path));
}

static DgStrings
with_labels(DgStrings labels, const DgChange *change)
{
	DgStrings left_out = dg_strings_without(change->target_column->labels, change->labels);
	DgStrings all =
		dg_strings_without(change->target_column->labels, dg_strings_without(left_out, labels));
	DgStrings lost = dg_strings_without(labels, all);

	for (int i = 0; i < lost.count; i++)
		DG_APPEND(all, lost.items[i]);
	return all;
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
		case DG_DEFAULT_CHANGED:
			column->has_default = change->target_column->has_default;
			column->default_expression = change->target_column->default_expression;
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

static bool
is_lost(const DgConstraint *constraint, DgChanges changes)
{
	DgStrings columns = dg_constraint_columns(constraint);

	for (int i = 0; i < changes.count; i++)
		if (changes.items[i].constraint == constraint ||
			(changes.items[i].code == DG_COLUMN_REMOVED &&
			 dg_strings_contain(columns, changes.items[i].path)))
			return true;
	return false;
}

static DgConstraints
surviving_constraints(const DgShape *source, const DgShape *target, DgChanges changes)
{
	DgConstraints kept = {0};
	DgStrings from = {0};
	DgStrings to = {0};

	for (int i = 0; i < changes.count; i++)
		if (changes.items[i].code == DG_COLUMN_RENAMED)
		{
			DG_APPEND(from, changes.items[i].path);
			DG_APPEND(to, changes.items[i].actual);
		}
	for (int i = 0; i < source->constraints.count; i++)
		if (!is_lost(&source->constraints.items[i], changes))
			DG_APPEND(kept, dg_constraint_renamed(&source->constraints.items[i], from, to,
												  target->source));
	for (int i = 0; i < changes.count; i++)
		if (changes.items[i].wider_check != NULL &&
			dg_constraint_find(kept, changes.items[i].wider_check) == NULL)
			DG_APPEND(kept, *changes.items[i].wider_check);
	return kept;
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
	}

	list_columns(root, "", false, &columns);
	edit.shape->columns = columns;
	if (changes_file_layout(changes))
		dg_adopt_file_layout(edit.shape, target, dg_match(edit.shape, target, &(DgRenames){0}));
	edit.shape->constraints = surviving_constraints(source, target, changes);
	if (source->origin == DG_RELATION && target->origin == DG_RELATION)
		edit.shape->kind = target->kind;
	return edit.shape;
}

bool
dg_has_unlisted_constraints(const DgShape *shape, const DgShape *live)
{
	DgScope *scope = dg_scope(live, shape);

	for (int i = 0; shape->states_constraints && i < live->constraints.count; i++)
		if (dg_constraint_find_equivalent(scope, shape->constraints, &live->constraints.items[i]) ==
			NULL)
			return true;
	return false;
}

/* A foreign key goes along when its table is renamed away in a swap. It is not a new one. */
static bool
is_strayed_key(const DgConstraint *key, const DgShape *shape, const DgShape *live)
{
	for (int i = 0; key->kind == DG_FOREIGN_KEY && i < shape->constraints.count; i++)
	{
		const DgConstraint *listed = &shape->constraints.items[i];

		if (listed->kind == DG_FOREIGN_KEY && listed->columns.count == key->columns.count &&
			dg_strings_without(listed->columns, key->columns).count == 0 &&
			dg_constraint_find(live->constraints, listed) == NULL)
			return true;
	}
	return false;
}

DgStrings
dg_adopt_constraints(DgShape *shape, const DgShape *live, const DgShape *earlier)
{
	DgScope *scope = dg_scope(live, shape);
	DgStrings phrases = {0};

	for (int i = 0; shape->states_constraints && i < live->constraints.count; i++)
	{
		const DgConstraint *constraint = &live->constraints.items[i];
		DgConstraint even_if_not_valid = *constraint;
		DgConstraint *weaker;

		if (dg_constraint_find_equivalent(scope, shape->constraints, constraint) ||
			(earlier != NULL &&
			 dg_constraint_find_equivalent(scope, earlier->constraints, constraint)) ||
			!dg_constraint_lies_within(constraint, live, shape) ||
			is_strayed_key(constraint, shape, live))
			continue;
		even_if_not_valid.not_valid = true;
		weaker = dg_constraint_find_equivalent(scope, shape->constraints, &even_if_not_valid);
		if (weaker != NULL)
			weaker->not_valid = false;
		else
			DG_APPEND(shape->constraints, *constraint);
		DG_APPEND(phrases, dg_constraint_text(constraint));
	}
	return phrases;
}

static bool
touches(const DgChange *change, const char *column)
{
	if (change->constraint != NULL)
		return dg_strings_contain(dg_constraint_columns(change->constraint), column);
	return change->code != DG_RELATION_MISSING &&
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
