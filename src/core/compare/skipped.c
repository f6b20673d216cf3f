/* The columns that a sample says nothing about, format by format. */
#include "core/compare/skipped.h"

#include <string.h>

#include "core/shape/type_name.h"
#include "core/support/path.h"

static DgBase
base_of(const DgNode *node)
{
	DgType type = node->column->type ? dg_type_parse(node->column->type) : (DgType){0};

	return type.is_array ? DG_ANY_ARRAY : type.base;
}

bool
dg_accepts_any_content(const DgNode *source, const DgShape *contract, const DgShape *other)
{
	DgBase base = base_of(source);

	if (base == DG_JSON_TEXT || base == DG_JSONB)
		return true;
	if (source->children.count > 0 || source->column->states_fields ||
		dg_shape_is_document(contract))
		return false;
	return source->column->type == NULL || dg_is_container(source->column) ||
		   !dg_shape_is_document(other);
}

void
dg_skip_unpaired(DgNodes nodes)
{
	for (int i = 0; i < nodes.count; i++)
		nodes.items[i]->is_skipped = nodes.items[i]->partner == NULL;
}

/* A mixed column has both keys and elements. An object lacks no element, nor an array any key. */
static void
skip_other_kind(DgNodes source, const DgNode *target)
{
	bool has_keys = base_of(target) == DG_OBJECT ||
					target->children.count > (dg_node_element(target) != NULL ? 1 : 0);

	for (int i = 0; i < source.count; i++)
		if (!has_keys || strcmp(source.items[i]->name, DG_ELEMENT) == 0)
			source.items[i]->is_skipped = source.items[i]->partner == NULL;
}

/* An empty XML element has its attributes, but says nothing about the elements it could hold. */
static void
skip_child_elements(DgNodes source)
{
	for (int i = 0; i < source.count; i++)
		if (!dg_path_step_is_attribute(source.items[i]->name))
			source.items[i]->is_skipped = source.items[i]->partner == NULL;
}

/* A map with no keys, like an empty array, says nothing about what it could hold. */
static void
skip_any_key(DgNodes source)
{
	for (int i = 0; i < source.count; i++)
		if (strcmp(source.items[i]->name, DG_ANY_KEY) == 0)
			source.items[i]->is_skipped = source.items[i]->partner == NULL;
}

/* An X12 element with no components is its own first component. */
static void
skip_first_component(DgNode *composite, const DgNode *simple)
{
	for (int i = 0; i < composite->children.count && simple->children.count == 0; i++)
	{
		const char *dash = strrchr(composite->children.items[i]->name, '-');

		if (dash != NULL && strcmp(dash, "-1") == 0)
			composite->children.items[i]->is_skipped = true;
	}
}

static bool
is_transaction_set(const DgNode *node)
{
	return node->name[strspn(node->name, "0123456789")] == '\0';
}

/* One interchange seldom holds every kind of set that a partner sends. */
static void
skip_absent_sets(DgNodes source)
{
	bool has_a_set = false;

	for (int i = 0; i < source.count; i++)
		has_a_set |= is_transaction_set(source.items[i]) && source.items[i]->partner != NULL;
	for (int i = 0; i < source.count && has_a_set; i++)
		if (is_transaction_set(source.items[i]))
			source.items[i]->is_skipped = source.items[i]->partner == NULL;
}

void
dg_skip_unknowable(DgNode *source, DgNode *target, const DgShape *shape)
{
	if (source->column != NULL ? !dg_node_shows_content(target, shape->origin)
							   : shape->has_no_records)
		dg_skip_unpaired(source->children);
	if (shape->origin == DG_JSON && source->column && base_of(source) == DG_MIXED)
		skip_other_kind(source->children, target);
	if (shape->origin == DG_XML && target->column && base_of(target) == DG_NULL)
		skip_child_elements(source->children);
	if (shape->reading != NULL && shape->reading->maps.count > 0)
		skip_any_key(source->children);
	if (shape->origin == DG_X12)
	{
		skip_first_component(source, target);
		skip_first_component(target, source);
		if (source->column == NULL)
			skip_absent_sets(source->children);
	}
}
