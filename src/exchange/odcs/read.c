/*
 * Reads a contract of the Open Data Contract Standard, version 3.
 *
 * Each object of its "schema" becomes a draft. Nested properties become paths, as in a document.
 */
#include "postgres.h"

#include "catalog/namespace.h"

#include "core/support/map.h"
#include "core/support/path.h"
#include "exchange/draft.h"
#include "exchange/formats.h"

/* What JDBC reports as the length of a type that has no limit. */
#define UNLIMITED_LENGTH "2147483647"

/* Every path repeats its parent's, so a long one would multiply the file. */
#define MAX_PARENT_BYTES 1000

/* The types that a logical type's options stand for, where they are not its default. */
static const struct
{
	const char *logical;
	const char *option;
	const char *value;
	const char *type;
} refined_types[] = {
	{"integer", "format", "i8", "smallint"},		  {"integer", "format", "u8", "smallint"},
	{"integer", "format", "i16", "smallint"},		  {"integer", "format", "u32", "bigint"},
	{"integer", "format", "i64", "bigint"},			  {"integer", "format", "u64", "number"},
	{"integer", "format", "i128", "number"},		  {"integer", "format", "u128", "number"},
	{"timestamp", "timezone", "true", "timestamptz"}, {"time", "timezone", "true", "timetz"},
};

typedef struct Object
{
	const DgYaml *node;
	DgDraft *draft;
} Object;

/* The objects, by name and by id. */
typedef struct Objects
{
	DgMap by_name;
	DgMap by_id;
} Objects;

/* One end of a relationship. */
typedef struct Endpoint
{
	DgRelationName relation;
	const char *column;
} Endpoint;

static const char *
physical_name(const DgYaml *node, const char *owner)
{
	const char *name = dg_yaml_text(node, "physicalName");

	return name ? name : dg_yaml_required_text(node, "name", owner);
}

static const char *
custom_property(const DgYaml *node, const char *name)
{
	ListCell *cell;

	foreach(cell, dg_yaml_mappings(node, "customProperties"))
		if (dg_same(dg_yaml_text(lfirst(cell), "property"), name))
			return dg_yaml_text(lfirst(cell), "value");
	return NULL;
}

/* The standard does not say whether "Orders" was created with quotes, nor what a dot means. */
static DgRelationName
relation_named(const char *schema, const char *name)
{
	DgRelationName written = dg_draft_relation(schema, name);
	DgRelationName folded = {written.schema, dg_lower(written.name)};
	DgRelationName qualified;

	if (dg_relation_exists(written))
		return written;
	if (dg_relation_exists(folded))
		return folded;
	if (dg_relation_name_parse(name, &qualified) && qualified.schema != NULL &&
		OidIsValid(get_namespace_oid(qualified.schema, true)))
		return qualified;
	return written;
}

static DgDraft *
new_draft(const DgYaml *node, const char *schema)
{
	const char *name = schema ? NULL : custom_property(node, DG_ODCS_CONTRACT);
	DgDraft *draft = dg_draft_new(relation_named(
		schema ? schema : custom_property(node, DG_ODCS_SCHEMA), physical_name(node, "an object")));

	if (name != NULL)
		draft->name = name;
	draft->mode = custom_property(node, DG_ODCS_MODE);
	draft->description = dg_yaml_text(node, "description");
	draft->tags = dg_yaml_texts(node, "tags");
	return draft;
}

/* Generated contracts write varchar(50) as "varchar[50]", which to PostgreSQL is an array. */
static const char *
with_length_as_modifier(const char *type)
{
	const char *open = strchr(type, '[');
	int digits = open ? (int) strspn(open + 1, "0123456789") : 0;
	char *name;

	if (digits == 0 || strcmp(open + 1 + digits, "]") != 0)
		return type;
	name = pnstrdup(type, open - type);
	if (strcmp(open, "[" UNLIMITED_LENGTH "]") == 0)
		return name;
	return psprintf("%s(%.*s)", name, digits, open + 1);
}

static const char *
refined_type(const char *logical, const DgYaml *options)
{
	for (int i = 0; i < DG_LENGTH(refined_types); i++)
	{
		const DgYaml *value = dg_yaml_get(options, refined_types[i].option);

		if (dg_same(logical, refined_types[i].logical) && value != NULL && value->text != NULL &&
			pg_strcasecmp(value->text, refined_types[i].value) == 0)
			return refined_types[i].type;
	}
	return logical;
}

static const char *
type_of(const DgYaml *property)
{
	const char *physical = dg_yaml_text(property, "physicalType");
	const char *logical = dg_yaml_text(property, "logicalType");

	if (physical == NULL)
		return refined_type(logical, dg_yaml_get(property, "logicalTypeOptions"));
	return logical && strcmp(logical, "array") != 0 ? with_length_as_modifier(physical) : physical;
}

static void read_property(DgDraft *draft, const DgYaml *property, const char *path);

static void
read_properties(DgDraft *draft, const DgYaml *parent, const char *parent_path)
{
	ListCell *cell;

	foreach(cell, dg_yaml_mappings(parent, "properties"))
	{
		const char *name = physical_name(lfirst(cell), "a property");

		if (parent_path != NULL && strlen(parent_path) > MAX_PARENT_BYTES)
			dg_fail(DG_PAST_LIMIT,
					"line %d: properties are nested under a path of more than %d bytes",
					parent->line, MAX_PARENT_BYTES);
		read_property(draft, lfirst(cell),
					  parent_path ? dg_path_join(parent_path, dg_path_step(name)) : name);
	}
}

static void
read_property(DgDraft *draft, const DgYaml *property, const char *path)
{
	const DgYaml *items = dg_yaml_mapping(property, "items");
	DgColumn *column = dg_draft_add_column(draft, path, type_of(property));

	column->description = dg_yaml_text(property, "description");

	/* "required" is false by default, so false does not promise that nulls are accepted. */
	if (dg_yaml_flag(property, "required") == DG_YES ||
		dg_yaml_flag(property, "isNullable") == DG_NO)
		column->not_null = DG_YES;
	read_properties(draft, property, path);
	if (items != NULL)
		read_property(draft, items, dg_path_join(path, DG_ELEMENT));
}

static long
key_position(const ListCell *property)
{
	const char *text = dg_yaml_text(lfirst(property), "primaryKeyPosition");

	return text ? strtol(text, NULL, 10) : 0;
}

static int
compare_key_positions(const ListCell *a, const ListCell *b)
{
	if (key_position(a) != key_position(b))
		return key_position(a) < key_position(b) ? -1 : 1;
	return ((const DgYaml *) lfirst(a))->line - ((const DgYaml *) lfirst(b))->line;
}

static void
read_keys(const Object *object)
{
	DgConstraint primary_key = {.kind = DG_PRIMARY_KEY};
	List *parts = NIL;
	ListCell *cell;

	foreach(cell, dg_yaml_mappings(object->node, "properties"))
		if (dg_yaml_flag(lfirst(cell), "primaryKey") == DG_YES)
			parts = lappend(parts, lfirst(cell));
	list_sort(parts, compare_key_positions);
	foreach(cell, parts)
		DG_APPEND(primary_key.columns, physical_name(lfirst(cell), "a property"));
	if (parts != NIL)
		dg_draft_add_constraint(object->draft, primary_key);

	foreach(cell, dg_yaml_mappings(object->node, "properties"))
	{
		DgConstraint unique = {.kind = DG_UNIQUE};

		if (dg_yaml_flag(lfirst(cell), "unique") != DG_YES &&
			dg_yaml_flag(lfirst(cell), "isUnique") != DG_YES)
			continue;
		DG_APPEND(unique.columns, physical_name(lfirst(cell), "a property"));
		dg_draft_add_constraint(object->draft, unique);
	}
}

/* The column of the property whose key ("name" or "id") has the value, or NULL. */
static const char *
column_with(const Object *object, const char *key, const char *value)
{
	ListCell *cell;

	foreach(cell, dg_yaml_mappings(object->node, "properties"))
		if (dg_same(dg_yaml_text(lfirst(cell), key), value))
			return physical_name(lfirst(cell), "a property");
	return NULL;
}

/* Reads "object.property" or "schema/id/properties/id". The column is NULL if there is none. */
static Endpoint
endpoint_of(const char *reference, const Objects *objects, const char *schema)
{
	const char *path = reference + (reference[0] == '/');
	const char *middle = strstr(path, "/properties/");
	const char *dot = strchr(reference, '.');
	const Object *object;
	const char *name;

	if (middle != NULL && strncmp(path, "schema/", strlen("schema/")) == 0 &&
		middle > strchr(path, '/'))
	{
		path += strlen("schema/");
		object = dg_map_get(&objects->by_id, pnstrdup(path, middle - path));
		if (object == NULL)
			return (Endpoint){0};
		return (Endpoint){object->draft->relation,
						  column_with(object, "id", middle + strlen("/properties/"))};
	}
	if (dot == NULL || dot == reference || dot[1] == '\0' || strpbrk(dot + 1, ".#/") != NULL)
		return (Endpoint){0};

	name = pnstrdup(reference, dot - reference);
	object = dg_map_get(&objects->by_name, name);
	if (object == NULL)
		return (Endpoint){relation_named(schema, name), dot + 1};
	return (Endpoint){object->draft->relation, column_with(object, "name", dot + 1)};
}

/* Appends the columns referred to. NULL, with a NOTICE, unless one relation has them all. */
static const char *
read_endpoints(const DgDraft *draft, DgStrings references, const Objects *objects,
			   DgStrings *columns)
{
	const char *relation = NULL;

	for (int i = 0; i < references.count; i++)
	{
		Endpoint end = endpoint_of(references.items[i], objects, draft->relation.schema);

		if (end.column == NULL || (i > 0 && strcmp(relation, dg_relation_text(end.relation)) != 0))
		{
			dg_draft_skip_constraint(
				draft, "foreign_key",
				psprintf("\"%s\" is not a column that it can refer to", references.items[i]));
			return NULL;
		}
		relation = dg_relation_text(end.relation);
		DG_APPEND(*columns, end.column);
	}
	if (references.count == 0)
		dg_draft_skip_constraint(draft, "foreign_key", "it lacks \"from\" or \"to\"");
	return relation;
}

/* column is NULL for the object's own relationships, which say where they are "from". */
static void
read_relationships(DgDraft *draft, const DgYaml *holder, const char *column, const Objects *objects)
{
	ListCell *cell;

	foreach(cell, dg_yaml_mappings(holder, "relationships"))
	{
		DgConstraint key = {.kind = DG_FOREIGN_KEY};

		if (column != NULL)
			DG_APPEND(key.columns, column);
		else if (!read_endpoints(draft, dg_yaml_texts(lfirst(cell), "from"), objects, &key.columns))
			continue;
		key.referenced = read_endpoints(draft, dg_yaml_texts(lfirst(cell), "to"), objects,
										&key.referenced_columns);
		if (key.referenced != NULL)
			dg_draft_add_constraint(draft, key);
	}
}

static void
read_object(const Object *object, const Objects *objects)
{
	ListCell *cell;

	read_properties(object->draft, object->node, NULL);
	read_keys(object);
	read_relationships(object->draft, object->node, NULL, objects);
	foreach(cell, dg_yaml_mappings(object->node, "properties"))
		read_relationships(object->draft, lfirst(cell), physical_name(lfirst(cell), "a property"),
						   objects);
}

bool
dg_odcs_recognises(const DgYaml *root)
{
	return dg_same(dg_yaml_text(root, "kind"), "DataContract") ||
		   dg_yaml_get(root, "schema") != NULL;
}

List *
dg_odcs_read(const DgYaml *root, const char *schema)
{
	const char *version = dg_yaml_text(root, "apiVersion");
	List *nodes;
	Object *all;
	Objects objects = {0};
	List *drafts = NIL;

	if (version != NULL && strtol(version + (version[0] == 'v'), NULL, 10) != 3)
		dg_fail(DG_INVALID,
				"only version 3 of the Open Data Contract Standard can be imported, not \"%s\"",
				version);

	nodes = dg_yaml_mappings(root, "schema");
	all = palloc(list_length(nodes) * sizeof(Object));
	for (int i = 0; i < list_length(nodes); i++)
	{
		const DgYaml *node = list_nth(nodes, i);

		all[i] = (Object){node, new_draft(node, schema)};
		if (dg_yaml_text(node, "name") != NULL)
			dg_map_put(&objects.by_name, dg_yaml_text(node, "name"), &all[i]);
		if (dg_yaml_text(node, "id") != NULL)
			dg_map_put(&objects.by_id, dg_yaml_text(node, "id"), &all[i]);
	}
	for (int i = 0; i < list_length(nodes); i++)
	{
		read_object(&all[i], &objects);
		drafts = dg_draft_finish(drafts, all[i].draft);
	}
	return drafts;
}
