/* Pairs the columns of two shapes: by name, then as renames, then as moves. */
#include "core/compare/match.h"

#include <stdlib.h>
#include <string.h>

#include "core/compare/skipped.h"
#include "core/rename/name_similarity.h"
#include "core/rename/rename.h"
#include "core/shape/type_name.h"
#include "core/shape/types.h"
#include "core/support/path.h"

#define MOVE_CONFIDENCE 0.8
#define SAME_CONTENT_CONFIDENCE 0.7

typedef struct Matching
{
	const DgShape *source;
	const DgShape *target;
	const DgRenames *known;
	DgMap new_paths; /* of the known renames, by the old path */
	bool ignores_case;
	DgNodes removed; /* the tops of subtrees that have no partner */
	DgNodes added;
} Matching;

typedef const char *NameKey(const char *name);

static void match_children(Matching *matching, DgNode *source, DgNode *target);

static void
pair(DgNode *source, DgNode *target, double confidence)
{
	source->partner = target;
	target->partner = source;
	source->confidence = confidence;
}

static bool
is_loose(const DgNode *node)
{
	return node->partner == NULL && !node->is_skipped;
}

static bool
any_loose(DgNodes nodes)
{
	for (int i = 0; i < nodes.count; i++)
		if (is_loose(nodes.items[i]))
			return true;
	return false;
}

static const char *
as_written(const char *name)
{
	return name;
}

static void
pair_by_name(DgNodes source, DgNodes target, NameKey *source_key, NameKey *target_key)
{
	DgMap by_name = {0};

	if (!any_loose(source) || !any_loose(target))
		return;
	for (int i = target.count - 1; i >= 0; i--)
		if (is_loose(target.items[i]))
			dg_map_put(&by_name, target_key(target.items[i]->name), target.items[i]);
	for (int i = 0; i < source.count; i++)
	{
		DgNode *node = source.items[i];
		DgNode *found = dg_map_get(&by_name, source_key(node->name));

		if (is_loose(node) && found != NULL && is_loose(found))
			pair(node, found, 0);
	}
}

static bool
types_match(const DgColumn *source, const DgColumn *target, const void *context)
{
	const Matching *matching = context;

	return dg_type_fit(matching->source, source, matching->target, target) == DG_FITS;
}

static DgSiblings
siblings_of(DgNodes nodes)
{
	DgSiblings siblings = {0};

	for (int i = 0; i < nodes.count; i++)
		DG_APPEND(siblings, ((DgSibling){.column = nodes.items[i]->column,
										 .name = nodes.items[i]->name,
										 .match = -1}));
	return siblings;
}

static DgNodes
compared_nodes(DgNodes nodes)
{
	DgNodes compared = {0};

	for (int i = 0; i < nodes.count; i++)
		if (!nodes.items[i]->is_skipped)
		{
			nodes.items[i]->position = compared.count;
			DG_APPEND(compared, nodes.items[i]);
		}
	return compared;
}

static void
infer_renames(Matching *matching, DgNodes all_source, DgNodes all_target)
{
	DgNodes source = compared_nodes(all_source);
	DgNodes target = compared_nodes(all_target);
	DgSiblings old = siblings_of(source);
	DgSiblings new = siblings_of(target);
	DgRenameEvidence evidence = {.types_match = types_match, .context = matching};

	if (old.items == NULL || new.items == NULL || target.items == NULL)
		return;

	/* A contract on some of the columns does not know what stood between them. */
	evidence.positional = matching->source->origin == DG_RELATION &&
						  matching->target->origin == DG_RELATION &&
						  !dg_shape_rule(matching->source, DG_IGNORE_ADDITIONS);
	for (int i = 0; i < source.count; i++)
		if (source.items[i]->partner != NULL)
		{
			old.items[i].match = source.items[i]->partner->position;
			new.items[old.items[i].match].match = i;
		}
	dg_infer_renames(old, new, &evidence);
	for (int i = 0; i < source.count; i++)
		if (source.items[i]->partner == NULL && old.items[i].match >= 0)
		{
			pair(source.items[i], target.items[old.items[i].match], old.items[i].confidence);
			source.items[i]->is_doubtful = old.items[i].is_doubtful;
		}
}

static int
compare_names(const void *a, const void *b)
{
	return strcmp(*(const char *const *) a, *(const char *const *) b);
}

/* The names of what a container holds, in order. NULL if they are too few to tell it by. */
static const char *
content_key(const DgNode *node)
{
	DgStrings names = {0};

	while (dg_node_element(node) != NULL)
		node = dg_node_element(node);
	if (node->children.count < 2)
		return NULL;
	for (int i = 0; i < node->children.count; i++)
		DG_APPEND(names, node->children.items[i]->name);
	qsort(names.items, (size_t) names.count, sizeof(*names.items), compare_names);
	return dg_strings_join(names, "\n");
}

/* Content that two siblings share maps to their parent, which is not loose. */
static DgMap
by_unique_content(DgNodes nodes)
{
	DgMap by_content = {0};

	for (int i = 0; i < nodes.count; i++)
	{
		const char *key = is_loose(nodes.items[i]) ? content_key(nodes.items[i]) : NULL;

		if (key != NULL && dg_map_put(&by_content, key, nodes.items[i]) != NULL)
			dg_map_put(&by_content, key, nodes.items[i]->parent);
	}
	return by_content;
}

/* A container whose children are all still there was renamed, however unlike its new name is. */
static void
pair_by_content(Matching *matching, DgNodes source, DgNodes target)
{
	DgMap old = by_unique_content(source);
	DgMap new = by_unique_content(target);

	for (int i = 0; i < source.count; i++)
	{
		DgNode *from = source.items[i];
		const char *key = is_loose(from) ? content_key(from) : NULL;
		DgNode *to = key ? dg_map_get(&new, key) : NULL;

		if (to != NULL && is_loose(to) && dg_map_get(&old, key) == from &&
			types_match(from->column, to->column, matching))
		{
			pair(from, to, SAME_CONTENT_CONFIDENCE);
			from->is_doubtful = dg_name_replaces_word(from->name, to->name);
		}
	}
}

/* An array of a named type is given an element, to face the other side's "a[]". */
static void
imply_element(DgNode *array, const DgNode *other)
{
	DgColumn *column;
	DgNodes fields = array->children;
	DgNode *element;
	DgType type;

	if (array->column->type == NULL || dg_node_element(array) || !dg_node_element(other))
		return;
	column = dg_alloc(sizeof(DgColumn));
	*column = (DgColumn){.states_labels = array->column->states_labels,
						 .labels = array->column->labels,
						 .states_fields = array->column->states_fields};
	type = dg_type_parse(dg_storage_type(array->column));
	if (!type.is_array)
		return;

	/* PostgreSQL's arrays have any number of dimensions. */
	type.is_array = dg_node_element(dg_node_element(other)) != NULL;
	column->type = dg_type_sql(type);
	array->children = (DgNodes){0};
	element = dg_node_add(array, column, DG_ELEMENT);
	column->name = element->path;
	element->is_implied = true;
	element->children = fields;
	for (int i = 0; i < fields.count; i++)
		fields.items[i]->parent = element;
}

static void
match_content(Matching *matching, DgNode *source, DgNode *target)
{
	if (source->children.count == 0 && target->children.count == 0)
		return;
	imply_element(source, target);
	imply_element(target, source);
	if (dg_accepts_any_content(source, matching->source, matching->target) ||
		!types_match(source->column, target->column, matching))
	{
		dg_skip_unpaired(source->children);
		dg_skip_unpaired(target->children);
	}
	else
		match_children(matching, source, target);
}

static const char *
old_path_key(const Matching *matching, const char *path)
{
	return matching->ignores_case ? dg_without_case(path) : path;
}

static void
pair_known_renames(Matching *matching, DgNodes source, DgNodes target)
{
	DgMap new = {0};

	for (int i = 0; i < target.count; i++)
		dg_map_put(&new, target.items[i]->path, target.items[i]);
	for (int i = 0; i < source.count; i++)
	{
		DgNode *from = source.items[i];
		const char *path = dg_map_get(&matching->new_paths, old_path_key(matching, from->path));
		DgNode *to = path ? dg_map_get(&new, path) : NULL;

		if (to != NULL && is_loose(from) && is_loose(to))
			pair(from, to, 1);
	}
}

static void
collect_loose(DgNodes nodes, DgNodes *loose)
{
	for (int i = 0; i < nodes.count; i++)
		if (is_loose(nodes.items[i]))
			DG_APPEND(*loose, nodes.items[i]);
}

static bool
infers_renames(const Matching *matching)
{
	return matching->known == NULL && matching->source->origin != DG_X12 &&
		   matching->target->origin != DG_X12;
}

static void
match_children(Matching *matching, DgNode *source, DgNode *target)
{
	DgNodes old = source->children;
	DgNodes new = target->children;

	dg_checkpoint();
	for (int i = 0; i < old.count && i < new.count; i++)
		if (!old.items[i]->partner && !new.items[i]->partner &&
			strcmp(old.items[i]->name, new.items[i]->name) == 0)
			pair(old.items[i], new.items[i], 0);
	pair_by_name(old, new, as_written, as_written);

	/* The column that a table or a CSV file calls a.b is the key "a.b" in a path. */
	if ((matching->source->origin == DG_RELATION || matching->source->origin == DG_CSV) &&
		matching->target->origin == DG_JSON)
		pair_by_name(old, new, as_written, dg_path_step_key);
	if (matching->ignores_case)
		pair_by_name(old, new, dg_without_case, dg_without_case);

	dg_skip_unknowable(source, target, matching->target);

	if (any_loose(old) && any_loose(new))
	{
		if (matching->known != NULL)
			pair_known_renames(matching, old, new);
		else if (infers_renames(matching))
		{
			infer_renames(matching, old, new);
			if (dg_shape_is_document(matching->target))
				pair_by_content(matching, old, new);
		}
	}
	collect_loose(old, &matching->removed);
	collect_loose(new, &matching->added);
	for (int i = 0; i < old.count; i++)
		if (old.items[i]->partner != NULL && old.items[i]->partner->parent == target)
			match_content(matching, old.items[i], old.items[i]->partner);
}

static DgNodes
with_descendants(DgNodes tops)
{
	DgNodes all = {0};

	collect_loose(tops, &all);
	for (int i = 0; i < all.count; i++)
		collect_loose(all.items[i]->children, &all);
	return all;
}

/* A name that occurs twice maps to a root, which is never loose. */
static DgMap
by_unique_name(DgNodes nodes, const DgNode *root)
{
	DgMap by_name = {0};

	for (int i = 0; i < nodes.count; i++)
	{
		const char *name = dg_lower(nodes.items[i]->name);

		if (dg_map_put(&by_name, name, nodes.items[i]) != NULL)
			dg_map_put(&by_name, name, root);
	}
	return by_name;
}

static const DgNode *
paired_ancestor(const DgNode *node)
{
	while (node->partner == NULL)
		node = node->parent;
	return node;
}

/* Between two parents that both stay, or into a new or out of a lost wrapper in the same place. */
static bool
is_plausible_move(const DgNode *from, const DgNode *to)
{
	int staying_parents = (from->parent->partner != NULL) + (to->parent->partner != NULL);

	return strcmp(from->name, DG_ELEMENT) != 0 &&
		   (staying_parents == 2 ||
			(staying_parents == 1 && paired_ancestor(from)->partner == paired_ancestor(to)));
}

static void
infer_moves(Matching *matching, DgNodes old, DgNodes new, const DgNode *root)
{
	DgMap old_names = by_unique_name(old, root);
	DgMap new_names = by_unique_name(new, root);

	for (int i = 0; i < old.count; i++)
	{
		DgNode *from = old.items[i];
		const char *name = dg_lower(from->name);
		DgNode *to = dg_map_get(&new_names, name);

		if (to != NULL && is_loose(from) && is_loose(to) && dg_map_get(&old_names, name) == from &&
			is_plausible_move(from, to) && types_match(from->column, to->column, matching))
		{
			pair(from, to, MOVE_CONFIDENCE);
			match_content(matching, from, to);
		}
	}
}

static void
pair_known_moves(Matching *matching, DgNodes old, DgNodes new)
{
	pair_known_renames(matching, old, new);
	for (int i = 0; i < old.count; i++)
		if (old.items[i]->confidence > 0)
			match_content(matching, old.items[i], old.items[i]->partner);
}

DgNode *
dg_match(const DgShape *source, const DgShape *target, const DgRenames *known)
{
	Matching matching = {.source = source, .target = target, .known = known};
	DgNode *root = dg_tree(source, target);
	DgNodes old;
	DgNodes new;

	matching.ignores_case = dg_shape_rule(source, DG_IGNORE_CASE);
	for (int i = known ? known->count - 1 : -1; i >= 0; i--)
		dg_map_put(&matching.new_paths, old_path_key(&matching, known->items[i].from),
				   known->items[i].to);
	pair(root, dg_tree(target, source), 0);
	match_children(&matching, root, root->partner);
	if (matching.removed.count == 0 || matching.added.count == 0 || !dg_shape_is_document(target))
		return root;

	old = with_descendants(matching.removed);
	new = with_descendants(matching.added);
	if (known != NULL)
		pair_known_moves(&matching, old, new);
	else if (infers_renames(&matching))
		infer_moves(&matching, old, new, root);
	return root;
}
