/* Resolves references by JSON Pointer, by anchor, and by the $id of a schema in the same file. */
#include "postgres.h"

#include "exchange/json_schema/references.h"

/* NULL unless the key holds text: under "properties", any key is only a property's name. */
static const char *
text_under(const DgYaml *node, const char *key)
{
	const DgYaml *value = dg_yaml_get(node, key);

	return value ? value->text : NULL;
}

static char *
key_within(const DgYaml *node, const char *name)
{
	return psprintf("%p#%s", node, name);
}

DgSchemaPlace
dg_schema_place(const DgSchemaIndex *index, const DgYaml *node, const DgYaml *resource)
{
	const char *id = text_under(node, index->id_key);

	return (DgSchemaPlace){node, id != NULL && id[0] != '#' ? node : resource};
}

static void
remember(DgMap *places, const char *key, DgSchemaPlace place)
{
	if (dg_map_get(places, key) == NULL)
		dg_map_put(places, key, memcpy(palloc(sizeof(place)), &place, sizeof(place)));
}

static void
add_ids(DgSchemaIndex *index, const DgYaml *node, const DgYaml *resource)
{
	DgSchemaPlace place = dg_schema_place(index, node, resource);
	const char *id = text_under(node, index->id_key);
	const char *anchor = text_under(node, "$anchor");
	const char *dynamic_anchor = text_under(node, "$dynamicAnchor");
	ListCell *cell;

	if (dynamic_anchor != NULL)
		remember(&index->by_id, key_within(place.resource, dynamic_anchor), place);
	if (anchor != NULL)
		remember(&index->by_id, key_within(place.resource, anchor), place);
	if (id != NULL)
		remember(&index->by_id,
				 id[0] == '#' ? key_within(resource, id + 1) : pnstrdup(id, strcspn(id, "#")),
				 place);
	foreach(cell, node->values)
		add_ids(index, lfirst(cell), place.resource);
}

DgSchemaIndex
dg_schema_index(const DgYaml *root, const char *id_key)
{
	DgSchemaIndex index = {.id_key = id_key};

	add_ids(&index, root, root);
	return index;
}

/* A fragment is part of a URI, and so may hold escapes such as %20. */
static char *
percent_decoded(const char *text)
{
	char *decoded = pstrdup(text);
	char *end = decoded;

	for (; *text != '\0'; text++)
		if (text[0] == '%' && isxdigit((unsigned char) text[1]) &&
			isxdigit((unsigned char) text[2]))
		{
			*end++ = (char) strtol((char[]){text[1], text[2], '\0'}, NULL, 16);
			text += 2;
		}
		else
			*end++ = *text;
	*end = '\0';
	return decoded;
}

/* In a step of a JSON Pointer, ~1 is a slash and ~0 a tilde. */
static char *
pointer_step(const char *text, size_t length)
{
	char *step = pnstrdup(text, length);
	char *end = step;

	for (const char *c = step; *c != '\0'; c++)
		if (c[0] == '~' && (c[1] == '0' || c[1] == '1'))
			*end++ = *++c == '0' ? '~' : '/';
		else
			*end++ = *c;
	*end = '\0';
	return step;
}

/* By a map, since a file may have thousands of definitions, and a reference to each. */
static const DgYaml *
child(DgSchemaIndex *index, const DgYaml *parent, const char *step)
{
	char *key = key_within(parent, "");
	DgMap *by_name = dg_map_get(&index->members, key);

	if (by_name == NULL)
	{
		DgYamlMembers members = dg_yaml_members(parent->kind == DG_YAML_MAPPING ? parent : NULL);

		by_name = palloc0(sizeof(DgMap));
		for (int i = 0; i < members.count; i++)
			dg_map_put(by_name, members.items[i].key, members.items[i].value);
		for (int i = 0; parent->kind == DG_YAML_SEQUENCE && i < list_length(parent->values); i++)
			dg_map_put(by_name, psprintf("%d", i), list_nth(parent->values, i));
		dg_map_put(&index->members, key, by_name);
	}
	return dg_map_get(by_name, step);
}

static DgSchemaPlace
find_fragment(DgSchemaIndex *index, const DgYaml *resource, const char *fragment)
{
	DgSchemaPlace place = {resource, resource};

	if (fragment[0] != '\0' && fragment[0] != '/')
	{
		const DgSchemaPlace *anchor = dg_map_get(&index->by_id, key_within(resource, fragment));

		return anchor ? *anchor : (DgSchemaPlace){0};
	}
	while (fragment[0] == '/' && place.node != NULL)
	{
		size_t length = strcspn(++fragment, "/");

		place = dg_schema_place(index, child(index, place.node, pointer_step(fragment, length)),
								place.resource);
		fragment += length;
	}
	return place;
}

static DgSchemaPlace
resolve(DgSchemaIndex *index, DgSchemaPlace from, const char *reference)
{
	size_t length = strcspn(reference, "#");
	const DgSchemaPlace *named =
		length > 0 ? dg_map_get(&index->by_id, pnstrdup(reference, length)) : &from;
	DgSchemaPlace found;

	if (named == NULL)
		return (DgSchemaPlace){0};
	found = find_fragment(index, named->resource,
						  percent_decoded(reference + length + (reference[length] == '#')));
	if (found.node == NULL)
		dg_yaml_fail(from.node, psprintf("$ref \"%s\" refers to nothing in the file", reference));
	return found;
}

DgSchemaPlace
dg_schema_follow(DgSchemaIndex *index, DgSchemaPlace from, const char *reference)
{
	char key[32];

	snprintf(key, sizeof(key), "%p", from.node);
	if (dg_map_get(&index->followed, key) == NULL)
		remember(&index->followed, pstrdup(key), resolve(index, from, reference));
	return *(DgSchemaPlace *) dg_map_get(&index->followed, key);
}
