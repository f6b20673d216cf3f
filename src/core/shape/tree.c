/* A shape as a tree. */
#include "core/shape/tree.h"

#include <string.h>

#include "core/shape/type_name.h"
#include "core/support/path.h"

typedef struct Builder
{
	DgNode *root;
	DgMap by_path;
	bool always_nests;
} Builder;

bool
dg_is_container(const DgColumn *column)
{
	DgType type;

	if (column->type == NULL)
		return false;
	type = dg_type_parse(column->type);
	return type.is_array || type.base == DG_ANY_ARRAY || type.base == DG_OBJECT ||
		   type.base == DG_JSON_TEXT || type.base == DG_JSONB;
}

bool
dg_node_shows_content(const DgNode *node, DgOrigin origin)
{
	DgType type;

	/* An XML element with attributes and no text is null, and has children. */
	if (node->children.count > 0 || node->column->states_fields)
		return true;
	type = node->column->type ? dg_type_parse(node->column->type) : (DgType){0};
	if (type.base == DG_NULL)
		return false;
	return origin == DG_XML || origin == DG_X12 ||
		   (type.base == DG_OBJECT && !type.is_array && origin != DG_DECLARED);
}

static void
attach(DgNode *parent, DgNode *child)
{
	child->parent = parent;
	DG_APPEND(parent->children, child);
}

DgNode *
dg_node_add(DgNode *parent, const DgColumn *column, const char *name)
{
	DgNode *node = dg_alloc(sizeof(DgNode));

	node->column = column;
	node->name = name;
	node->path = dg_path_join(parent->path, name);
	attach(parent, node);
	return node;
}

DgNode *
dg_node_element(const DgNode *node)
{
	for (int i = 0; i < node->children.count; i++)
		if (strcmp(node->children.items[i]->name, DG_ELEMENT) == 0)
			return node->children.items[i];
	return NULL;
}

static void
add_fields(DgNode *node)
{
	DgColumns fields = node->column->fields;

	for (int i = 0; i < fields.count; i++)
	{
		DgNode *field = dg_node_add(node, &fields.items[i], fields.items[i].name);

		dg_checkpoint();
		field->is_field = true;
		add_fields(field);
	}
}

static void place(Builder *builder, DgNode *node);

static DgNode *
imply(Builder *builder, const char *path)
{
	DgNode *node = dg_alloc(sizeof(DgNode));
	DgColumn *column = dg_alloc(sizeof(DgColumn));

	*column = (DgColumn){.name = path, .optional = true};
	*node = (DgNode){.column = column, .path = path, .is_implied = true};
	dg_map_put(&builder->by_path, path, node);
	place(builder, node);
	return node;
}

static DgNode *
find_parent(Builder *builder, const char *path)
{
	size_t length = dg_path_parent_length(path);
	const char *prefix;
	DgNode *parent;

	dg_checkpoint();
	if (length == 0)
		return builder->root;
	prefix = dg_copy(path, length);
	parent = dg_map_get(&builder->by_path, prefix);
	if (builder->always_nests)
		return parent ? parent : imply(builder, prefix);
	return parent && dg_is_container(parent->column) ? parent : find_parent(builder, prefix);
}

static void
place(Builder *builder, DgNode *node)
{
	DgNode *parent = find_parent(builder, node->path);

	node->name = node->path + strlen(parent->path);
	if (parent != builder->root && node->name[0] == '.')
		node->name++;
	attach(parent, node);

	/* A parent that is only implied is required as soon as anything under it is. */
	for (; parent->is_implied && !node->column->optional; parent = parent->parent)
		((DgColumn *) parent->column)->optional = false;
}

static bool
is_nested_format(const DgShape *shape)
{
	return shape->origin == DG_JSON || shape->origin == DG_XML || shape->origin == DG_X12;
}

/* Declared as "a" and "a.b", the second is a column of its own if the relation has one. */
static bool
may_nest(const DgShape *shape, const DgShape *other, const char *name)
{
	if (shape->origin == DG_RELATION || shape->origin == DG_CSV || strpbrk(name, ".[") == NULL)
		return false;
	if (other->origin != DG_RELATION)
		return true;
	for (int i = 0; i < other->columns.count; i++)
		if (strcmp(other->columns.items[i].name, name) == 0)
			return false;
	return true;
}

DgNode *
dg_tree(const DgShape *shape, const DgShape *other)
{
	int count = shape->columns.count;
	DgNode *nodes = dg_alloc(((size_t) count + 1) * sizeof(DgNode));
	Builder builder = {.root = &nodes[count]};
	bool is_flat = shape->origin == DG_RELATION || shape->origin == DG_CSV;

	builder.root->path = builder.root->name = "";
	builder.always_nests =
		is_nested_format(shape) || (shape->origin == DG_DECLARED && is_nested_format(other));
	for (int i = 0; i < count; i++)
	{
		nodes[i].column = &shape->columns.items[i];
		nodes[i].path = nodes[i].name = nodes[i].column->name;
		if (!is_flat)
			dg_map_put(&builder.by_path, nodes[i].path, &nodes[i]);
	}
	for (int i = 0; i < count; i++)
	{
		if (may_nest(shape, other, nodes[i].path))
			place(&builder, &nodes[i]);
		else
			attach(builder.root, &nodes[i]);
		add_fields(&nodes[i]);
	}
	return builder.root;
}

void
dg_tree_index(DgNode *node, DgMap *by_path)
{
	dg_checkpoint();
	for (int i = 0; i < node->children.count; i++)
		dg_tree_index(node->children.items[i], by_path);
	for (int i = 0; i < node->children.count; i++)
		dg_map_put(by_path, node->children.items[i]->path, node->children.items[i]);
	dg_map_put(by_path, node->path, node);
}
