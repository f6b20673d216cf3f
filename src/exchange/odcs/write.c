/* Writes contracts as the objects of one contract of the Open Data Contract Standard. */
#include "postgres.h"

#include "commands/dbcommands.h"
#include "miscadmin.h"

#include "core/shape/constraint.h"
#include "core/shape/tree.h"
#include "core/shape/type_name.h"
#include "core/shape/types.h"
#include "core/support/path.h"
#include "exchange/draft.h"
#include "exchange/export_names.h"
#include "exchange/formats.h"
#include "exchange/yaml/print.h"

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

static void put_children(DgYaml *holder, const DgNode *parent, const DgShape *shape);

static void
describe(DgYaml *property, const DgNode *node, const DgShape *shape)
{
	const DgColumn *column = node->column;
	int position = key_position(shape, DG_PRIMARY_KEY, node->path);

	dg_yaml_put_text(property, "logicalType", logical_type(node));
	if (!dg_shape_is_document(shape))
		dg_yaml_put_text(property, "physicalType", column->type);
	dg_yaml_put_text(property, "description", column->description);
	if (column->not_null == DG_YES)
		dg_yaml_put_plain(property, "required", "true");
	if (position > 0)
	{
		dg_yaml_put_plain(property, "primaryKey", "true");
		dg_yaml_put_plain(property, "primaryKeyPosition", psprintf("%d", position));
	}
	if (key_position(shape, DG_UNIQUE, node->path) > 0)
		dg_yaml_put_plain(property, "unique", "true");
	put_children(property, node, shape);
}

/* A composite type's attributes are left to its name: as paths, they would come back as columns. */
static void
put_children(DgYaml *holder, const DgNode *parent, const DgShape *shape)
{
	const DgNode *element = parent->column ? dg_node_element(parent) : NULL;

	dg_checkpoint();
	if (element != NULL)
		describe(dg_yaml_put(holder, "items", dg_yaml_new(DG_YAML_MAPPING)), element, shape);
	for (int i = 0; element == NULL && i < parent->children.count; i++)
	{
		const DgNode *node = parent->children.items[i];
		DgYaml *property;

		if (node->is_field)
			continue;
		property = dg_yaml_append_mapping(holder, "properties");
		dg_yaml_put_text(property, "name",
						 parent->column ? dg_path_step_key(node->name) : node->name);
		describe(property, node, shape);
	}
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

static void
put_custom_property(DgYaml *object, const char *name, const char *value, const char *default_value)
{
	DgYaml *property;

	if (strcmp(value, default_value) == 0)
		return;
	property = dg_yaml_append_mapping(object, "customProperties");
	dg_yaml_put_text(property, "property", name);
	dg_yaml_put_text(property, "value", value);
}

static void
put_object(DgYaml *root, const DgDraft *draft, const char *name, const DgMap *objects)
{
	const DgShape *shape = draft->shape;
	DgRelationName relation = dg_export_relation(draft);
	DgYaml *object = dg_yaml_append_mapping(root, "schema");
	bool is_view = shape->kind == DG_VIEW || shape->kind == DG_MATERIALIZED_VIEW;

	dg_yaml_put_text(object, "name", name);
	dg_yaml_put_text(object, "physicalName", relation.name);
	dg_yaml_put_text(object, "logicalType", "object");
	dg_yaml_put_text(object, "physicalType",
					 dg_shape_is_document(shape) ? "file"
					 : is_view					 ? "view"
												 : "table");
	dg_yaml_put_text(object, "description", draft->description);
	dg_yaml_put_texts(object, "tags", draft->tags);
	put_children(object, dg_tree(shape, shape), shape);
	put_constraints(object, draft, objects);
	put_custom_property(object, DG_ODCS_CONTRACT, draft->name, dg_default_contract_name(relation));
	put_custom_property(object, DG_ODCS_SCHEMA, relation.schema, DG_DEFAULT_SCHEMA);
	put_custom_property(object, DG_ODCS_MODE, draft->mode, "enforce");
}

char *
dg_odcs_write(List *drafts)
{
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
