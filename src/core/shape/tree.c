/* A shape as a tree. */
#include "core/shape/tree.h"

#include <stdlib.h>
#include <string.h>

#include "core/shape/type_name.h"
#include "core/support/path.h"

/* Each implied parent has a path of its own, so a path of n steps could take n * n bytes. */
#define MAX_IMPLIED_MEGABYTES 16

typedef struct Builder
{
	DgNode *root;
	DgMap by_path;
	size_t implied_bytes;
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

static void
place(DgNode *parent, DgNode *node)
{
	node->name = node->path + strlen(parent->path);
	if (parent->column != NULL && node->name[0] == '.')
		node->name++;
	attach(parent, node);

	/* A parent that is only implied is required as soon as anything under it is. */
	for (; parent->column != NULL && parent->is_implied && !node->column->optional;
		 parent = parent->parent)
		((DgColumn *) parent->column)->optional = false;
}

/* The node one step above the path. It is made up if the shape does not list it. */
static DgNode *
parent_by_path(Builder *builder, const char *path)
{
	size_t length = dg_path_parent_length(path);
	char *prefix;
	DgNode *parent;
	DgColumn *column;

	dg_checkpoint();
	if (length == 0)
		return builder->root;
	prefix = dg_copy(path, length);
	if ((parent = dg_map_get(&builder->by_path, prefix)) != NULL)
	{
		dg_free(prefix);
		return parent;
	}

	builder->implied_bytes += length + sizeof(DgNode);
	if (builder->implied_bytes > (size_t) MAX_IMPLIED_MEGABYTES * 1024 * 1024)
		dg_fail(DG_PAST_LIMIT,
				"a shape's paths have so many steps that their parents would take more than %d MB",
				MAX_IMPLIED_MEGABYTES);
	parent = dg_alloc(sizeof(DgNode));
	column = dg_alloc(sizeof(DgColumn));
	*column = (DgColumn){.name = prefix, .optional = true};
	*parent = (DgNode){.column = column, .path = prefix, .is_implied = true};
	dg_map_put(&builder->by_path, prefix, parent);
	place(parent_by_path(builder, prefix), parent);
	return parent;
}

static int
compare_paths(const void *a, const void *b)
{
	return strcmp((*(DgNode *const *) a)->path, (*(DgNode *const *) b)->path);
}

/*
 * Sets each node's parent to the nearest container that its path lies under, if there is one.
 * Sorting puts a container just before the paths that start with it, so no prefix is looked up.
 */
static void
find_containers(DgNode *nodes, int count)
{
	DgNode **sorted = dg_alloc(((size_t) count + 1) * sizeof(DgNode *));
	struct
	{
		DgNode *node;
		size_t length;
	} *prefixes = dg_alloc(((size_t) count + 1) * sizeof(*prefixes));
	int depth = 0;

	for (int i = 0; i < count; i++)
		sorted[i] = &nodes[i];
	qsort(sorted, (size_t) count, sizeof(DgNode *), compare_paths);
	for (int i = 0; i < count; i++)
	{
		DgNode *node = sorted[i];

		dg_checkpoint();
		while (depth > 0 &&
			   strncmp(node->path, prefixes[depth - 1].node->path, prefixes[depth - 1].length) != 0)
			depth--;
		for (int d = depth - 1; d >= 0 && node->parent == NULL; d--)
			if (dg_path_starts_step(node->path + prefixes[d].length))
				node->parent = prefixes[d].node;
		if (dg_is_container(node->column))
		{
			prefixes[depth].node = node;
			prefixes[depth++].length = strlen(node->path);
		}
	}
	dg_free(prefixes);
	dg_free(sorted);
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
	bool always_nests =
		is_nested_format(shape) || (shape->origin == DG_DECLARED && is_nested_format(other));
	bool knows_containers = false;

	builder.root->path = builder.root->name = "";
	for (int i = 0; i < count; i++)
	{
		nodes[i].column = &shape->columns.items[i];
		nodes[i].path = nodes[i].name = nodes[i].column->name;
		if (always_nests)
			dg_map_put(&builder.by_path, nodes[i].path, &nodes[i]);
	}
	for (int i = 0; i < count; i++)
	{
		if (!may_nest(shape, other, nodes[i].path))
			attach(builder.root, &nodes[i]);
		else if (always_nests)
			place(parent_by_path(&builder, nodes[i].path), &nodes[i]);
		else
		{
			if (!knows_containers)
				find_containers(nodes, count);
			knows_containers = true;
			place(nodes[i].parent ? nodes[i].parent : builder.root, &nodes[i]);
		}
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
