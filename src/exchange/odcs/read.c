/*
 * Reads a contract of the Open Data Contract Standard, version 3.
 *
 * Each object of its "schema" becomes a draft. A file or a topic is bound to no relation.
 */
#include "postgres.h"

#include "catalog/namespace.h"
#include "utils/fmgrprotos.h"

#include "core/support/map.h"
#include "exchange/draft.h"
#include "exchange/formats.h"
#include "exchange/odcs/custom.h"
#include "exchange/odcs/properties.h"
#include "server/shape_json.h"
#include "server/value.h"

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

/* The standard does not say whether "Orders" was created with quotes, nor what a dot means. */
static DgRelationName
relation_named(const char *schema, const char *name)
{
	DgRelationName written = dg_draft_relation(schema, name);
	DgRelationName folded = {.schema = written.schema, .name = dg_lower(written.name)};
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

static bool
is_file_or_topic(const DgYaml *node)
{
	const char *type = dg_yaml_text(node, "physicalType");

	return type != NULL && (pg_strcasecmp(type, "file") == 0 || pg_strcasecmp(type, "topic") == 0);
}

/* Adds to a file's shape what our export keeps beside its properties. */
static DgShape *
with_settings(const DgShape *shape, const char *settings)
{
	Datum both = DirectFunctionCall2(jsonb_concat, JsonbPGetDatum(dg_shape_to_jsonb(shape)),
									 dg_jsonb_from_text(settings).datum);

	return dg_shape_from_jsonb(DatumGetJsonbP(both));
}

static DgDraft *
new_file_draft(const DgYaml *node)
{
	DgDraft *draft = dg_draft_new_unbound(dg_odcs_name(node, "an object"));
	const char *settings = dg_odcs_custom(node, DG_ODCS_DOCUMENT);

	if (settings != NULL)
		draft->shape = with_settings(draft->shape, settings);
	else
	{
		draft->shape->rules.values[DG_IGNORE_CASE] = DG_YES;
		draft->shape->rules.values[DG_IGNORE_ABSENT_OPTIONAL] = DG_YES;
	}
	return draft;
}

static DgDraft *
new_draft(const DgYaml *node, const char *schema)
{
	const char *name = dg_odcs_custom(node, DG_ODCS_CONTRACT);
	DgDraft *draft;

	if (is_file_or_topic(node))
		draft = new_file_draft(node);
	else
	{
		draft = dg_draft_new(relation_named(schema ? schema : dg_odcs_custom(node, DG_ODCS_SCHEMA),
											dg_odcs_name(node, "an object")));
		name = schema ? NULL : name;
	}
	if (name != NULL)
		draft->name = name;
	draft->mode = dg_odcs_custom(node, DG_ODCS_MODE);
	draft->description = dg_yaml_text(node, "description");
	draft->tags = dg_yaml_texts(node, "tags");
	return draft;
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
		DG_APPEND(primary_key.columns, dg_odcs_name(lfirst(cell), "a property"));
	if (parts != NIL)
		dg_draft_add_constraint(object->draft, primary_key);

	foreach(cell, dg_yaml_mappings(object->node, "properties"))
	{
		DgConstraint unique = {.kind = DG_UNIQUE};

		if (dg_yaml_flag(lfirst(cell), "unique") != DG_YES &&
			dg_yaml_flag(lfirst(cell), "isUnique") != DG_YES)
			continue;
		DG_APPEND(unique.columns, dg_odcs_name(lfirst(cell), "a property"));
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
			return dg_odcs_name(lfirst(cell), "a property");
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

		if (end.column == NULL || end.relation.name == NULL ||
			(i > 0 && strcmp(relation, dg_relation_text(end.relation)) != 0))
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
read_object(const Object *object, const Objects *objects, bool is_version_3_0)
{
	ListCell *cell;

	dg_odcs_read_properties(object->draft, object->node, is_version_3_0);
	read_keys(object);

	if (object->draft->relation.name == NULL)
	{
		const char *settings = dg_odcs_custom(object->node, DG_ODCS_DOCUMENT);

		/* Again, since some settings are about paths, which the shape has only now. */
		if (settings != NULL)
			object->draft->shape = with_settings(object->draft->shape, settings);
		return;
	}
	read_relationships(object->draft, object->node, NULL, objects);
	foreach(cell, dg_yaml_mappings(object->node, "properties"))
		read_relationships(object->draft, lfirst(cell), dg_odcs_name(lfirst(cell), "a property"),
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
	bool is_version_3_0 =
		version != NULL && strncmp(version + (version[0] == 'v'), "3.0", strlen("3.0")) == 0;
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
		read_object(&all[i], &objects, is_version_3_0);
		drafts = dg_draft_finish(drafts, all[i].draft);
	}
	return drafts;
}
