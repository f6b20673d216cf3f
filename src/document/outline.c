/* Collects the paths of a document, holds them within the limits, and makes their shape. */
#include "document/outline.h"

#include <string.h>

#include "core/support/path.h"

#define FIRST_BUCKET_COUNT 256

/*
 * A path repeats its ancestors' names, so a small document with one long key above many short ones
 * would make a huge shape. The limit on paths therefore bounds their total length too.
 */
#define MEAN_PATH_BYTES 512
#define SPARE_PATH_BYTES 65536

DgOutline *
dg_outline_create(DgOrigin format, DgLimits limits, const DgFileReading *reading)
{
	DgOutline *outline = dg_alloc(sizeof(DgOutline));

	outline->format = format;
	outline->limits = limits;
	outline->bucket_count = FIRST_BUCKET_COUNT;
	outline->buckets = dg_alloc(outline->bucket_count * sizeof(DgPathNode *));
	outline->root.path = "";
	outline->root.expectation = &outline->root.first_found;
	outline->reading = reading;
	for (int i = 0; i < reading->maps.count && (format == DG_JSON || format == DG_XML); i++)
		dg_map_put(&outline->maps, reading->maps.items[i], outline);
	outline->root.is_map = dg_map_get(&outline->maps, "") != NULL;
	return outline;
}

void
dg_outline_check_depth(const DgOutline *outline, int depth)
{
	if (depth > outline->limits.max_depth)
		dg_fail(DG_PAST_LIMIT, "document is nested deeper than driftguard.max_depth (%d levels)",
				outline->limits.max_depth);
}

static void
check_room(const DgOutline *outline, size_t path_length)
{
	size_t max_bytes = (size_t) outline->limits.max_paths * MEAN_PATH_BYTES + SPARE_PATH_BYTES;

	if (outline->path_count >= outline->limits.max_paths)
		dg_fail(DG_PAST_LIMIT, "document has more paths than driftguard.max_paths (%d)",
				outline->limits.max_paths);
	if (outline->path_bytes + path_length > max_bytes)
		dg_fail(DG_PAST_LIMIT,
				"document's paths are longer in all than driftguard.max_paths allows (%zu bytes)",
				max_bytes);
}

/* FNV-1a. The parent's address is the seed, so a document cannot foresee what collides. */
static uint32_t
hash_of(const DgPathNode *parent, const char *name, size_t length)
{
	uint64_t hash = (uintptr_t) parent * UINT64_C(0x9E3779B97F4A7C15);

	for (size_t i = 0; i < length; i++)
		hash = (hash ^ (unsigned char) name[i]) * UINT64_C(0x100000001B3);
	return (uint32_t) (hash ^ (hash >> 32));
}

static void
add_to_bucket(DgOutline *outline, DgPathNode *node)
{
	DgPathNode **bucket = &outline->buckets[node->hash & (outline->bucket_count - 1)];

	node->next_in_bucket = *bucket;
	*bucket = node;
}

/* The node after this one when each container comes before its children, or NULL. */
static DgPathNode *
next_node(const DgPathNode *node)
{
	if (node->first_child != NULL)
		return node->first_child;
	while (node != NULL && node->next_sibling == NULL)
		node = node->parent;
	return node ? node->next_sibling : NULL;
}

static void
add_buckets(DgOutline *outline)
{
	dg_free(outline->buckets);
	outline->bucket_count *= 4;
	outline->buckets = dg_alloc(outline->bucket_count * sizeof(DgPathNode *));
	for (DgPathNode *node = outline->root.first_child; node != NULL; node = next_node(node))
		add_to_bucket(outline, node);
}

static void
append_quoted(DgBuffer *path, const char *prefix, const char *name)
{
	const char *quote;

	dg_buffer_add(path, "\"");
	dg_buffer_add(path, prefix);
	for (; (quote = strchr(name, '"')) != NULL; name = quote + 1)
	{
		dg_buffer_append(path, name, (size_t) (quote + 1 - name));
		dg_buffer_add(path, "\"");
	}
	dg_buffer_add(path, name);
	dg_buffer_add(path, "\"");
}

static char *
path_of(const DgPathNode *node)
{
	const char *prefix = node->step == DG_STEP_ATTRIBUTE ? "@" : "";
	DgBuffer path = {0};
	char *exact;

	dg_buffer_add(&path, node->parent->path);
	if (node->step != DG_STEP_ELEMENT && path.length > 0)
		dg_buffer_add(&path, ".");

	if (node->step == DG_STEP_ELEMENT)
		dg_buffer_add(&path, "[]");
	else if (node->step != DG_STEP_VERBATIM &&
			 (node->name_length == 0 || strpbrk(node->name, ".[]\"") != NULL))
		append_quoted(&path, prefix, node->name);
	else
	{
		dg_buffer_add(&path, prefix);
		dg_buffer_add(&path, node->name);
	}
	exact = dg_copy(path.data, path.length);
	dg_free(path.data);
	return exact;
}

static DgPathNode *
add_node(DgOutline *outline, DgPathNode *parent, DgStep step, const char *name, size_t length,
		 uint32_t hash)
{
	DgPathNode *node;

	check_room(outline, strlen(parent->path) + length);
	if ((uint32_t) outline->path_count >= outline->bucket_count)
		add_buckets(outline);

	node = dg_alloc(sizeof(DgPathNode));
	node->parent = parent;
	node->step = step;
	node->name = dg_copy(name, length);
	node->name_length = length;
	node->path = path_of(node);
	node->hash = hash;
	node->expectation = &node->first_found;
	node->is_map = dg_map_get(&outline->maps, node->path) != NULL;
	node->check = outline->checker ? outline->checker->find(outline->checker, node) : NULL;
	node->wants_values = node->check != NULL || outline->reading->keep_values;

	if (parent->last_child != NULL)
		parent->last_child->next_sibling = node;
	else
		parent->first_child = node;
	parent->last_child = node;
	add_to_bucket(outline, node);
	outline->path_count++;
	outline->path_bytes += strlen(node->path);
	return node;
}

static inline bool
is_named(const DgPathNode *node, DgStep step, const char *name, size_t length)
{
	return node->name_length == length && node->step == step &&
		   memcmp(node->name, name, length) == 0;
}

static DgPathNode *
find_or_add(DgOutline *outline, DgPathNode *parent, DgStep step, const char *name, size_t length)
{
	uint32_t hash = hash_of(parent, name, length);
	DgPathNode *node = outline->buckets[hash & (outline->bucket_count - 1)];

	dg_checkpoint();
	for (; node != NULL; node = node->next_in_bucket)
		if (node->hash == hash && node->parent == parent && is_named(node, step, name, length))
			return node;
	return add_node(outline, parent, step, name, length, hash);
}

DgPathNode *
dg_outline_child(DgOutline *outline, DgPathNode *parent, DgStep step, const char *name,
				 size_t length)
{
	DgPathNode *node = *parent->expectation;

	if (node == NULL || !is_named(node, step, name, length))
	{
		if (parent->is_map && step == DG_STEP_KEY)
			node = find_or_add(outline, parent, step, DG_ANY_KEY, strlen(DG_ANY_KEY));
		else
			node = find_or_add(outline, parent, step, name, length);
		*parent->expectation = node;
	}
	parent->expectation = &node->found_after;
	dg_path_node_found(node);
	return node;
}

void
dg_path_node_order_children(DgPathNode *parent, DgPathNode *const *children, int count)
{
	DgPathNode **link = &parent->first_child;

	for (int i = 0; i < count; i++)
		if (children[i] != NULL)
		{
			parent->last_child = *link = children[i];
			link = &children[i]->next_sibling;
		}
	*link = NULL;
}

static bool
is_optional(const DgPathNode *node)
{
	size_t instances = node->parent->instances;

	if (node->step != DG_STEP_ATTRIBUTE)
		instances -= node->parent->empty_instances;

	/* An empty array or map says nothing about what it could hold. */
	if (node->step == DG_STEP_ELEMENT || (node->parent->is_map && node->step == DG_STEP_KEY))
		return false;
	return node->occurrences < instances;
}

static const DgFacts *
facts_of(const DgPathNode *node, DgOrigin format)
{
	DgFacts *facts = dg_alloc(sizeof(DgFacts));

	*facts = node->facts;
	facts->is_whole = format == DG_JSON && node->type == DG_INFERRED_NUMBER && !node->has_fraction;
	facts->date_styles = node->type == DG_INFERRED_DATE || node->type == DG_INFERRED_TIMESTAMP
							 ? dg_date_styles_merge(facts->date_styles, 0)
							 : 0;
	if (node->type == DG_INFERRED_OBJECT || node->type == DG_INFERRED_ARRAY ||
		node->type == DG_INFERRED_MIXED)
		facts->value = NULL;
	return facts;
}

DgShape *
dg_outline_shape(const DgOutline *outline)
{
	DgShape *shape = dg_alloc(sizeof(DgShape));

	shape->origin = outline->format;
	shape->layout = outline->layout;
	shape->has_no_records =
		outline->has_no_records || (outline->root.instances == 0 && outline->path_count == 0);
	for (const DgPathNode *node = outline->root.first_child; node != NULL; node = next_node(node))
	{
		DgColumn column = {
			.name = node->path,
			.type = dg_inferred_names[node->type],
			.optional = is_optional(node),
			.format_version = node->format_version,
			.facts = facts_of(node, outline->format),
		};

		DG_APPEND(shape->columns, column);
	}
	return shape;
}
