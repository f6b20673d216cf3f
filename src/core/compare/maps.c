/* Takes the keys of maps out of a shape. */
#include "core/compare/maps.h"

#include <string.h>

#include "core/shape/inferred.h"
#include "core/shape/tree.h"
#include "core/support/path.h"

typedef struct Merger
{
	const DgShape *shape;
	DgMap maps; /* the paths in the shape's "maps" */
	DgColumns columns;
} Merger;

static const char *
merged_type(const Merger *merger, const char *a, const char *b)
{
	DgInferred first;
	DgInferred second;

	if (dg_inferred_from_name(a, &first) && dg_inferred_from_name(b, &second))
		return dg_inferred_names[dg_inferred_merge(first, second, merger->shape->origin)];
	return dg_same(a, b) ? a : NULL;
}

/* One column for nodes that now share a path. It is required if every parent required it. */
static void
add_column(Merger *merger, const char *path, DgNodes nodes, bool is_optional)
{
	DgColumn column = *nodes.items[0]->column;
	bool is_implied = nodes.items[0]->is_implied;

	column.name = path;
	column.optional |= is_optional;
	for (int i = 1; i < nodes.count; i++)
	{
		const DgColumn *other = nodes.items[i]->column;
		DgFacts *facts = dg_facts_to_change(&column);

		is_implied &= nodes.items[i]->is_implied;
		facts->is_whole = (facts->is_whole || !dg_same(column.type, "number")) &&
						  (dg_facts(other)->is_whole || !dg_same(other->type, "number"));
		facts->has_nulls |= dg_facts(other)->has_nulls;
		column.type = merged_type(merger, column.type, other->type);
		facts->is_whole &= dg_same(column.type, "number");
		column.optional |= other->optional;
		facts->value = NULL;
		facts->date_styles = dg_date_styles_merge(facts->date_styles, dg_facts(other)->date_styles);
	}
	if (!is_implied)
		DG_APPEND(merger->columns, column);
}

static bool
is_key(const Merger *merger, const DgNode *node)
{
	return strcmp(node->name, DG_ELEMENT) != 0 &&
		   !(merger->shape->origin == DG_XML && dg_path_step_is_attribute(node->name));
}

/* A null, a scalar or an array lacks no key, since it could have none. */
static bool
shows_keys(const DgNode *node)
{
	return node->column == NULL || dg_same(node->column->type, "object") ||
		   node->children.count > (dg_node_element(node) != NULL ? 1 : 0);
}

static void
add_children(Merger *merger, const char *path, DgNodes parents)
{
	bool is_map = dg_map_get(&merger->maps, path) != NULL;
	DgStrings names = {0};
	DgMap by_name = {0};
	int with_keys = 0;

	dg_checkpoint();
	for (int p = 0; p < parents.count; p++)
		with_keys += shows_keys(parents.items[p]);
	for (int p = 0; p < parents.count; p++)
		for (int i = 0; i < parents.items[p]->children.count; i++)
		{
			DgNode *child = parents.items[p]->children.items[i];
			const char *name = is_map && is_key(merger, child) ? DG_ANY_KEY : child->name;
			DgNodes *same = dg_map_get(&by_name, name);

			if (child->is_field)
				continue;
			if (same == NULL)
			{
				same = dg_alloc(sizeof(DgNodes));
				dg_map_put(&by_name, name, same);
				DG_APPEND(names, name);
			}
			DG_APPEND(*same, child);
		}
	for (int i = 0; i < names.count; i++)
	{
		const DgNodes *same = dg_map_get(&by_name, names.items[i]);
		const char *child_path = dg_path_join(path, names.items[i]);
		bool is_key_of_some = strcmp(names.items[i], DG_ELEMENT) != 0 && same->count < with_keys;

		add_column(merger, child_path, *same, is_key_of_some);
		add_children(merger, child_path, *same);
	}
}

void
dg_merge_map_keys(DgShape *shape)
{
	Merger merger = {.shape = shape};
	DgNode *root;

	if (shape->reading == NULL || shape->reading->maps.count == 0 || !dg_shape_is_document(shape) ||
		shape->origin == DG_CSV || shape->origin == DG_X12)
		return;
	for (int i = 0; i < shape->reading->maps.count; i++)
		dg_map_put(&merger.maps, shape->reading->maps.items[i], shape);
	root = dg_tree(shape, shape);
	add_children(&merger, "", (DgNodes){&root, 1});
	shape->columns = merger.columns;
}

const DgShape *
dg_with_maps_of(const DgShape *contract, const DgShape *document)
{
	DgStrings maps = contract->reading ? contract->reading->maps : (DgStrings){0};
	DgShape *merged;

	if (maps.count == 0 || !dg_shape_is_document(document) ||
		(document->reading != NULL && dg_strings_without(maps, document->reading->maps).count == 0))
		return document;
	merged = dg_shape_copy(document);
	merged->reading = contract->reading;
	dg_merge_map_keys(merged);
	return merged;
}
