/* Picks contracts by name, schema and tag. */
#include "program/commands/selection.h"

#include <stdlib.h>
#include <string.h>

#define DEFAULT_SCHEMA "public."

typedef struct Criterion
{
	DgArguments values;
	bool (*matches)(const json_object *contract, const char *value);
	const char *words; /* what follows "no contract on a relation" */
} Criterion;

static bool
is_equal(const char *text, const char *value)
{
	return text != NULL && strcmp(text, value) == 0;
}

static bool
has_name(const json_object *contract, const char *name)
{
	const char *relation = dg_json_text(contract, "relation");

	return is_equal(dg_json_text(contract, "name"), name) ||
		   is_equal(dg_json_text(contract, "alias"), name) || is_equal(relation, name) ||
		   (strncmp(relation, DEFAULT_SCHEMA, strlen(DEFAULT_SCHEMA)) == 0 &&
			is_equal(relation + strlen(DEFAULT_SCHEMA), name));
}

static bool
is_in_schema(const json_object *contract, const char *schema)
{
	return is_equal(dg_json_text(contract, "schema"), schema);
}

static bool
has_tag(const json_object *contract, const char *tag)
{
	const json_object *tags = json_object_object_get(contract, "tags");

	for (size_t i = 0; i < json_object_array_length(tags); i++)
		if (is_equal(json_object_get_string(json_object_array_get_idx(tags, i)), tag))
			return true;
	return false;
}

static void
require_each_value(const json_object *contracts, Criterion criterion)
{
	for (int v = 0; v < criterion.values.count; v++)
	{
		bool is_used = false;

		for (size_t i = 0; !is_used && i < json_object_array_length(contracts); i++)
			is_used = criterion.matches(json_object_array_get_idx(contracts, i),
										criterion.values.items[v]);
		if (!is_used)
			dg_fatal("no contract on a relation %s \"%s\"", criterion.words,
					 criterion.values.items[v]);
	}
}

static bool
meets(const json_object *contract, Criterion criterion)
{
	for (int v = 0; v < criterion.values.count; v++)
		if (criterion.matches(contract, criterion.values.items[v]))
			return true;
	return criterion.values.count == 0;
}

json_object *
dg_select_contracts(json_object *contracts, DgContractFilter filter)
{
	const Criterion criteria[] = {
		{filter.names, has_name, "is named"},
		{filter.schemas, is_in_schema, "is in schema"},
		{filter.tags, has_tag, "has the tag"},
	};
	json_object *selected = dg_allocated(json_object_new_array());

	for (int c = 0; c < DG_LENGTH_OF(criteria); c++)
		require_each_value(contracts, criteria[c]);
	for (size_t i = 0; i < json_object_array_length(contracts); i++)
	{
		json_object *contract = json_object_array_get_idx(contracts, i);
		bool is_selected = true;

		for (int c = 0; c < DG_LENGTH_OF(criteria); c++)
			is_selected &= meets(contract, criteria[c]);
		if (is_selected)
			json_object_array_add(selected, json_object_get(contract));
	}
	if (json_object_array_length(selected) == 0)
		dg_fatal("nothing to check: no contract is both in those schemas and of those tags");
	json_object_put(contracts);
	return selected;
}

DgArguments
dg_members_named(const json_object *objects, const char *key)
{
	DgArguments members = {.count = json_object_array_length(objects)};

	members.items = dg_allocated(calloc(members.count + 1, sizeof(char *)));
	for (int i = 0; i < members.count; i++)
		members.items[i] = (char *) dg_json_text(json_object_array_get_idx(objects, i), key);
	return members;
}
