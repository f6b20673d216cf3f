/* Writes contracts as the objects of one contract of the Open Data Contract Standard. */
#include "postgres.h"

#include "commands/dbcommands.h"
#include "miscadmin.h"
#include "utils/fmgrprotos.h"

#include "core/shape/constraint.h"
#include "core/shape/tree.h"
#include "core/shape/type_name.h"
#include "core/shape/types.h"
#include "core/support/path.h"
#include "exchange/draft.h"
#include "exchange/export_names.h"
#include "exchange/formats.h"
#include "exchange/odcs/custom.h"
#include "exchange/yaml/print.h"
#include "server/shape_json.h"
#include "server/value.h"

#define API_VERSION "v3.1.0"

static const char *const logical_types[DG_MIXED + 1] = {
	[DG_SMALLINT] = "integer", [DG_INTEGER] = "integer",	 [DG_BIGINT] = "integer",
	[DG_NUMERIC] = "number",   [DG_REAL] = "number",		 [DG_DOUBLE] = "number",
	[DG_NUMBER] = "number",	   [DG_TEXT] = "string",		 [DG_VARCHAR] = "string",
	[DG_CHAR] = "string",	   [DG_BPCHAR] = "string",		 [DG_BOOLEAN] = "boolean",
	[DG_DATE] = "date",		   [DG_TIMESTAMP] = "timestamp", [DG_TIMESTAMPTZ] = "timestamp",
	[DG_TIME] = "time",		   [DG_TIMETZ] = "time",		 [DG_JSON_TEXT] = "object",
	[DG_JSONB] = "object",	   [DG_OBJECT] = "object",		 [DG_ANY_ARRAY] = "array",
};

typedef struct Writer
{
	const DgShape *shape;
	bool is_file;
	DgNodes displaced; /* the keys of a value that also has elements: an array has no properties */
} Writer;

static const char *
logical_type(const DgNode *node)
{
	const DgColumn *column = node->column;
	DgType type;

	/* The standard lets only these two have anything under them. */
	if (dg_node_element(node) != NULL)
		return "array";
	if (column->type == NULL)
		return node->children.count > 0 ? "object" : NULL;
	type = dg_type_parse(dg_storage_type(column));
	if (type.is_array)
		return "array";
	if (type.category == DG_ANY_DATE)
		return "date";
	if (node->children.count > 0)
		return "object";
	return column->states_labels ? "string" : logical_types[type.base];
}

/* The column's place in a key of that kind, from 1, or 0. A unique key must be its alone. */
static int
key_position(const DgShape *shape, DgConstraintKind kind, const char *column)
{
	for (int i = 0; i < shape->constraints.count; i++)
	{
		const DgConstraint *key = &shape->constraints.items[i];

		if (key->kind != kind || (kind == DG_UNIQUE && key->columns.count > 1))
			continue;
		for (int position = 0; position < key->columns.count; position++)
			if (strcmp(key->columns.items[position], column) == 0)
				return position + 1;
	}
	return 0;
}

static const char *
json_text(Jsonb *json)
{
	return JsonbToCString(NULL, &json->root, (int) VARSIZE(json));
}

static Jsonb *
without_key(Jsonb *object, const char *key)
{
	return DatumGetJsonbP(
		DirectFunctionCall2(jsonb_delete, JsonbPGetDatum(object), dg_text(key).datum));
}

/* The column's keys as a JSON object, but for its name. */
static const char *
other_keys(DgColumn column)
{
	Jsonb *shape = dg_shape_to_jsonb(&(DgShape){.columns = {&column, 1}});
	JsonbValue *columns =
		getKeyJsonValueFromContainer(&shape->root, "columns", (int) strlen("columns"), NULL);
	Jsonb *keys = JsonbValueToJsonb(getIthJsonbValueFromContainer(columns->val.binary.data, 0));

	return json_text(without_key(keys, "name"));
}

/* A type that the standard's keys would not bring back is left in rest. */
static void
put_type(DgYaml *property, const DgNode *node, const Writer *writer, DgColumn *rest)
{
	const char *type = node->column->type;
	const char *logical = logical_type(node);
	DgTypeCategory category = type ? dg_type_parse(type).category : DG_ONE_TYPE;
	bool is_document = dg_shape_is_document(writer->shape);

	dg_yaml_put_text(property, "logicalType", logical);
	if (!is_document && category == DG_ONE_TYPE)
		dg_yaml_put_text(property, "physicalType", type);
	rest->type = (is_document ? !dg_same(type, logical) : category == DG_ANY_DATE) ? type : NULL;
}

static void put_children(DgYaml *holder, const DgNode *parent, Writer *writer);

/* path is the one that the property's name and place give it. */
static void
describe(DgYaml *property, const DgNode *node, const char *path, Writer *writer)
{
	const DgColumn *column = node->column;
	int position = key_position(writer->shape, DG_PRIMARY_KEY, node->path);
	DgColumn rest = writer->is_file ? *column : (DgColumn){.name = column->name};

	put_type(property, node, writer, &rest);
	dg_yaml_put_text(property, "description", column->description);
	if (writer->is_file ? !column->optional : column->not_null == DG_YES)
		dg_yaml_put_plain(property, "required", "true");
	if (position > 0)
	{
		dg_yaml_put_plain(property, "primaryKey", "true");
		dg_yaml_put_plain(property, "primaryKeyPosition", psprintf("%d", position));
	}
	if (key_position(writer->shape, DG_UNIQUE, node->path) > 0)
		dg_yaml_put_plain(property, "unique", "true");

	rest.description = NULL;
	rest.optional = false;
	dg_odcs_put_custom(property, DG_ODCS_PATH, node->path, path);
	dg_odcs_put_custom(property, DG_ODCS_COLUMN, other_keys(rest), "{}");
	put_children(property, node, writer);
}

/* parent_path is NULL for a property of the object itself. */
static void
put_property(DgYaml *holder, const DgNode *node, const char *parent_path, Writer *writer)
{
	DgYaml *property = dg_yaml_append_mapping(holder, "properties");
	const char *name = parent_path ? dg_path_step_key(node->name) : node->path;

	/* A property must have a name, though a key may be empty. */
	if (name[0] == '\0')
		name = node->name;
	dg_yaml_put_text(property, "name", name);
	describe(property, node, parent_path ? dg_path_join(parent_path, dg_path_step(name)) : name,
			 writer);
}

/* A composite type's attributes are left to its name: as paths, they would come back as columns. */
static void
put_children(DgYaml *holder, const DgNode *parent, Writer *writer)
{
	const DgNode *element = parent->column ? dg_node_element(parent) : NULL;

	dg_checkpoint();
	for (int i = 0; i < parent->children.count; i++)
	{
		DgNode *node = parent->children.items[i];

		if (node == element)
			describe(dg_yaml_put(holder, "items", dg_yaml_new(DG_YAML_MAPPING)), node, node->path,
					 writer);
		else if (!node->is_field && element != NULL)
			DG_APPEND(writer->displaced, node);
		else if (!node->is_field)
			put_property(holder, node, parent->column ? parent->path : NULL, writer);
	}
}

static void
put_properties(DgYaml *object, const DgShape *shape, bool is_file)
{
	Writer writer = {.shape = shape, .is_file = is_file};

	put_children(object, dg_tree(shape, shape), &writer);
	for (int i = 0; i < writer.displaced.count; i++)
		put_property(object, writer.displaced.items[i], NULL, &writer);
}

/* Appends "object.column" for each column. False if the standard cannot spell one. */
static bool
add_references(DgStrings *references, const char *object, DgStrings columns)
{
	for (int i = 0; i < columns.count; i++)
	{
		if (strcmp(dg_export_identifier(columns.items[i]), columns.items[i]) != 0)
			return false;
		DG_APPEND(*references, psprintf("%s.%s", object, columns.items[i]));
	}
	return columns.count > 0;
}

/* What the file calls the relation. One outside the file is known by its name in the schema. */
static const char *
referenced_object(const DgDraft *draft, const DgConstraint *key, const DgMap *objects)
{
	const char *object = dg_map_get(objects, key->referenced);
	DgRelationName relation;

	if (object != NULL)
		return object;
	if (dg_relation_name_parse(key->referenced, &relation) &&
		dg_same(relation.schema, dg_export_relation(draft).schema) &&
		strcmp(dg_export_identifier(relation.name), relation.name) == 0)
		return relation.name;
	return NULL;
}

static bool
put_relationship(DgYaml *object, const DgDraft *draft, const DgConstraint *key,
				 const DgMap *objects)
{
	const char *target = referenced_object(draft, key, objects);
	DgStrings from = {0};
	DgStrings to = {0};
	DgYaml *relationship;

	if (target == NULL || !add_references(&from, dg_yaml_text(object, "name"), key->columns) ||
		!add_references(&to, target, key->referenced_columns))
		return false;
	relationship = dg_yaml_append_mapping(object, "relationships");
	dg_yaml_put_text(relationship, "type", "foreignKey");
	dg_yaml_put_texts(relationship, "from", from);
	dg_yaml_put_texts(relationship, "to", to);
	return true;
}

static void
put_constraints(DgYaml *object, const DgDraft *draft, const DgMap *objects)
{
	for (int i = 0; i < draft->shape->constraints.count; i++)
	{
		const DgConstraint *constraint = &draft->shape->constraints.items[i];
		bool is_on_property = constraint->kind == DG_PRIMARY_KEY ||
							  (constraint->kind == DG_UNIQUE && constraint->columns.count == 1);

		if (!is_on_property && !(constraint->kind == DG_FOREIGN_KEY &&
								 put_relationship(object, draft, constraint, objects)))
			ereport(NOTICE, errmsg("[%s] constraint %s is left out: ODCS cannot state it",
								   draft->name, dg_constraint_text(constraint)));
	}
}

/* The shape's format, rules, reading and layout. */
static const char *
settings_of(const DgShape *shape)
{
	return json_text(without_key(without_key(dg_shape_to_jsonb(shape), "columns"), "constraints"));
}

static void
put_object(DgYaml *root, const DgDraft *draft, const char *name, const DgMap *objects)
{
	const DgShape *shape = draft->shape;
	DgRelationName relation = dg_export_relation(draft);
	DgYaml *object = dg_yaml_append_mapping(root, "schema");
	bool is_file = draft->relation.name == NULL && shape->origin != DG_RELATION;
	bool is_view = shape->kind == DG_VIEW || shape->kind == DG_MATERIALIZED_VIEW;

	dg_yaml_put_text(object, "name", name);
	dg_yaml_put_text(object, "physicalName", relation.name);
	dg_yaml_put_text(object, "logicalType", "object");
	dg_yaml_put_text(object, "physicalType", is_file ? "file" : is_view ? "view" : "table");
	dg_yaml_put_text(object, "description", draft->description);
	dg_yaml_put_texts(object, "tags", draft->tags);
	put_properties(object, shape, is_file);
	put_constraints(object, draft, objects);
	dg_odcs_put_custom(object, DG_ODCS_CONTRACT, draft->name,
					   is_file ? relation.name : dg_default_contract_name(relation));
	dg_odcs_put_custom(object, DG_ODCS_SCHEMA, relation.schema, DG_DEFAULT_SCHEMA);
	dg_odcs_put_custom(object, DG_ODCS_MODE, draft->mode, is_file ? "off" : "enforce");
	if (is_file)
		dg_odcs_put_custom(object, DG_ODCS_DOCUMENT, settings_of(shape), NULL);
}

char *
dg_odcs_write(DgDraftFile file)
{
	List *drafts = file.drafts;
	DgYaml *root = dg_yaml_new(DG_YAML_MAPPING);
	const char *title = list_length(drafts) == 1 ? ((DgDraft *) linitial(drafts))->name
												 : get_database_name(MyDatabaseId);
	DgMap objects;
	List *names = dg_export_identifiers(drafts, &objects);
	int64 version = 0;
	ListCell *draft;
	ListCell *name;

	/* The sum rises whenever one of the contracts changes. */
	foreach(draft, drafts)
		version += ((DgDraft *) lfirst(draft))->version;

	dg_yaml_put_text(root, "apiVersion", API_VERSION);
	dg_yaml_put_text(root, "kind", "DataContract");
	dg_yaml_put_text(root, "id", title);
	dg_yaml_put_text(root, "name", title);
	dg_yaml_put_text(root, "version", psprintf(INT64_FORMAT ".0.0", version));
	dg_yaml_put_text(root, "status", "active");
	dg_yaml_put(root, "schema", dg_yaml_new(DG_YAML_SEQUENCE));
	forboth(draft, drafts, name, names)
		put_object(root, lfirst(draft), lfirst(name), &objects);
	return dg_yaml_print(root);
}
