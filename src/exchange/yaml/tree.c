/* Looks values up in a YAML tree, and builds one. */
#include "postgres.h"

#include "core/support/map.h"
#include "exchange/yaml/tree.h"

/* YAML 1.1's booleans, which is the version that dbt reads. */
static const struct
{
	const char *word;
	DgTristate value;
} booleans[] = {
	{"true", DG_YES}, {"yes", DG_YES}, {"on", DG_YES},
	{"false", DG_NO}, {"no", DG_NO},   {"off", DG_NO},
};

void
dg_yaml_fail(const DgYaml *node, const char *message)
{
	dg_fail(DG_MALFORMED, "line %d: %s", node->line, message);
}

/* YAML forbids it, but dbt lets the last one win, and so its users have such files. */
void
dg_yaml_report_repeated_keys(const DgYaml *mapping)
{
	DgMap seen = {0};
	ListCell *cell;

	foreach(cell, mapping->keys)
	{
		const DgYaml *key = lfirst(cell);

		if (key->text != NULL && strcmp(key->text, "<<") != 0 &&
			dg_map_put(&seen, key->text, key) != NULL)
			ereport(NOTICE,
					errmsg("line %d: key \"%s\" is repeated, and only its last value counts",
						   key->line, key->text));
	}
	dg_free(seen.slots);
}

static bool
is_merge_key(const DgYaml *key)
{
	return key->is_plain && dg_same(key->text, "<<");
}

static const DgYaml *find(const DgYaml *mapping, const char *key);

/* Of several merged mappings, the first that has the key wins. */
static const DgYaml *
find_in_merged(const DgYaml *merged, const char *key)
{
	ListCell *cell;

	if (merged->kind == DG_YAML_MAPPING)
		return find(merged, key);
	if (merged->kind != DG_YAML_SEQUENCE)
		dg_yaml_fail(merged, "only mappings can be merged with \"<<\"");
	foreach(cell, merged->values)
	{
		const DgYaml *value = find_in_merged(lfirst(cell), key);

		if (value != NULL)
			return value;
	}
	return NULL;
}

static const DgYaml *
find(const DgYaml *mapping, const char *key)
{
	const DgYaml *own = NULL;
	const DgYaml *merged = NULL;
	ListCell *keys;
	ListCell *values;

	dg_checkpoint();
	forboth(keys, mapping->keys, values, mapping->values)
	{
		const DgYaml *candidate = lfirst(keys);

		if (dg_same(candidate->text, key))
			own = lfirst(values);
		else if (merged == NULL && is_merge_key(candidate))
			merged = find_in_merged(lfirst(values), key);
	}
	return own ? own : merged;
}

const DgYaml *
dg_yaml_get(const DgYaml *mapping, const char *key)
{
	const DgYaml *value = mapping ? find(mapping, key) : NULL;

	return value && value->kind != DG_YAML_NULL ? value : NULL;
}

static void
add_members(DgYamlMembers *members, const DgYaml *mapping, DgMap *taken)
{
	List *merged = NIL;
	DgMap last = {0};
	ListCell *keys;
	ListCell *values;

	dg_checkpoint();
	if (mapping->kind == DG_YAML_SEQUENCE)
		merged = mapping->values;
	else if (mapping->kind != DG_YAML_MAPPING)
		dg_yaml_fail(mapping, "only mappings can be merged with \"<<\"");
	forboth(keys, mapping->keys, values, mapping->values)
	{
		const DgYaml *key = lfirst(keys);

		if (is_merge_key(key))
			merged = lappend(merged, lfirst(values));
		else if (key->text != NULL)
			dg_map_put(&last, key->text, lfirst(values));
	}
	foreach(keys, mapping->keys)
	{
		const DgYaml *key = lfirst(keys);

		if (!is_merge_key(key) && key->text != NULL && dg_map_put(taken, key->text, key) == NULL)
			DG_APPEND(*members, ((struct DgYamlMember){key->text, dg_map_get(&last, key->text)}));
	}
	dg_free(last.slots);
	foreach(values, merged)
		add_members(members, lfirst(values), taken);
}

DgYamlMembers
dg_yaml_members(const DgYaml *mapping)
{
	DgYamlMembers members = {0};
	DgMap taken = {0};

	if (mapping != NULL)
		add_members(&members, mapping, &taken);
	dg_free(taken.slots);
	return members;
}

static const DgYaml *
expect(const DgYaml *value, DgYamlKind kind, const char *key, const char *wanted)
{
	if (value != NULL && value->kind != kind)
		dg_yaml_fail(value, psprintf("\"%s\" must be %s", key, wanted));
	return value;
}

const DgYaml *
dg_yaml_mapping(const DgYaml *mapping, const char *key)
{
	return expect(dg_yaml_get(mapping, key), DG_YAML_MAPPING, key, "a mapping");
}

const char *
dg_yaml_text(const DgYaml *mapping, const char *key)
{
	const DgYaml *value = expect(dg_yaml_get(mapping, key), DG_YAML_SCALAR, key, "text");

	return value && value->text[0] != '\0' ? value->text : NULL;
}

const char *
dg_yaml_required_text(const DgYaml *mapping, const char *key, const char *owner)
{
	const char *text = dg_yaml_text(mapping, key);

	if (text == NULL)
		dg_yaml_fail(mapping, psprintf("%s has no \"%s\"", owner, key));
	return text;
}

DgTristate
dg_yaml_flag(const DgYaml *mapping, const char *key)
{
	const DgYaml *value = expect(dg_yaml_get(mapping, key), DG_YAML_SCALAR, key, "true or false");

	if (value == NULL)
		return DG_UNSTATED;
	for (int i = 0; i < DG_LENGTH(booleans); i++)
		if (pg_strcasecmp(value->text, booleans[i].word) == 0)
			return booleans[i].value;
	dg_yaml_fail(value, psprintf("\"%s\" must be true or false, not \"%s\"", key, value->text));
}

List *
dg_yaml_sequence(const DgYaml *mapping, const char *key)
{
	const DgYaml *value = expect(dg_yaml_get(mapping, key), DG_YAML_SEQUENCE, key, "a list");

	return value ? value->values : NIL;
}

List *
dg_yaml_mappings(const DgYaml *mapping, const char *key)
{
	List *items = dg_yaml_sequence(mapping, key);
	ListCell *cell;

	foreach(cell, items)
		(void) expect(lfirst(cell), DG_YAML_MAPPING, key, "a list of mappings");
	return items;
}

DgStrings
dg_yaml_texts(const DgYaml *mapping, const char *key)
{
	const DgYaml *value = dg_yaml_get(mapping, key);
	DgStrings texts = {0};
	ListCell *cell;

	if (value != NULL && value->kind == DG_YAML_SCALAR)
		DG_APPEND(texts, value->text);
	else
		foreach(cell, dg_yaml_sequence(mapping, key))
			DG_APPEND(texts, expect(lfirst(cell), DG_YAML_SCALAR, key, "a list of names")->text);
	return texts;
}

DgYaml *
dg_yaml_new(DgYamlKind kind)
{
	DgYaml *node = palloc0(sizeof(DgYaml));

	node->kind = kind;
	return node;
}

static DgYaml *
new_scalar(const char *text, bool is_plain)
{
	DgYaml *node = dg_yaml_new(DG_YAML_SCALAR);

	node->text = text;
	node->is_plain = is_plain;
	return node;
}

DgYaml *
dg_yaml_put(DgYaml *parent, const char *key, DgYaml *value)
{
	if (key != NULL)
	{
		DgYaml *name = new_scalar(key, strcmp(key, "<<") != 0);

		name->line = value->line;
		parent->keys = lappend(parent->keys, name);
	}
	parent->values = lappend(parent->values, value);
	return value;
}

/* Would every YAML reader take it for text, and not for a number, a date, a boolean or a null? */
static bool
reads_as_text(const char *text)
{
	for (int i = 0; i < DG_LENGTH(booleans); i++)
		if (pg_strcasecmp(text, booleans[i].word) == 0)
			return false;

	/* YAML 1.1 has these booleans too, though dbt's reader does not. */
	if (pg_strcasecmp(text, "y") == 0 || pg_strcasecmp(text, "n") == 0)
		return false;
	return (isalpha((unsigned char) text[0]) || text[0] == '_') && pg_strcasecmp(text, "null") != 0;
}

void
dg_yaml_put_text(DgYaml *parent, const char *key, const char *text)
{
	if (text != NULL)
		dg_yaml_put(parent, key, new_scalar(text, reads_as_text(text)));
}

void
dg_yaml_put_plain(DgYaml *parent, const char *key, const char *text)
{
	dg_yaml_put(parent, key, new_scalar(text, true));
}

void
dg_yaml_put_texts(DgYaml *parent, const char *key, DgStrings texts)
{
	DgYaml *sequence;

	if (texts.count == 0)
		return;
	sequence = dg_yaml_put(parent, key, dg_yaml_new(DG_YAML_SEQUENCE));
	for (int i = 0; i < texts.count; i++)
		dg_yaml_put_text(sequence, NULL, texts.items[i]);
}

DgYaml *
dg_yaml_append_mapping(DgYaml *mapping, const char *key)
{
	DgYaml *sequence = (DgYaml *) dg_yaml_get(mapping, key);

	if (sequence == NULL)
		sequence = dg_yaml_put(mapping, key, dg_yaml_new(DG_YAML_SEQUENCE));
	return dg_yaml_put(sequence, NULL, dg_yaml_new(DG_YAML_MAPPING));
}
