/* Reads the properties of an ODCS object as columns. */
#include "postgres.h"

#include "core/shape/tree.h"
#include "core/support/path.h"
#include "exchange/odcs/custom.h"
#include "exchange/odcs/properties.h"
#include "server/shape_json.h"
#include "server/value.h"

/* What JDBC reports as the length of a type that has no limit. */
#define UNLIMITED_LENGTH "2147483647"

/* Every path repeats its parent's, so a long one would multiply the file. */
#define MAX_PARENT_BYTES 1000

/* A logical type is a category of types. "number" and "object" are categories by those names. */
static const struct
{
	const char *logical;
	const char *type;
} categories[] = {
	{"integer", "any integer"}, {"string", "any string"},		{"array", "any list"},
	{"date", "any date"},		{"timestamp", "any timestamp"}, {"time", "any time"},
};

/* The options that pick a single type instead. */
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
	{"integer", "format", "u16", "integer"},		  {"integer", "format", "i32", "integer"},
	{"timestamp", "timezone", "false", "timestamp"},  {"time", "timezone", "false", "time"},
	{"timestamp", "timezone", "true", "timestamptz"}, {"time", "timezone", "true", "timetz"},
};

typedef struct Reader
{
	DgDraft *draft;
	bool is_version_3_0;
	bool is_file;
	bool is_own_file; /* from our export, where "required" says nothing about nulls */
} Reader;

const char *
dg_odcs_name(const DgYaml *node, const char *owner)
{
	const char *name = dg_yaml_text(node, "physicalName");

	return name ? name : dg_yaml_required_text(node, "name", owner);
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
	return NULL;
}

static const char *
logical_type(const Reader *reader, const DgYaml *property)
{
	const char *logical = dg_yaml_text(property, "logicalType");
	const char *refined = refined_type(logical, dg_yaml_get(property, "logicalTypeOptions"));

	if (logical == NULL && dg_yaml_get(property, "items") != NULL)
		logical = "array";
	else if (logical == NULL && dg_yaml_get(property, "properties") != NULL)
		logical = "object";
	if (refined != NULL || logical == NULL)
		return refined;

	/* A document's own types have these names, and are categories already. */
	if (dg_shape_is_document(reader->draft->shape) ||
		(strcmp(logical, "date") == 0 && !reader->is_version_3_0))
		return logical;
	for (int i = 0; i < DG_LENGTH(categories); i++)
		if (pg_strcasecmp(logical, categories[i].logical) == 0)
			return categories[i].type;
	return logical;
}

/* A physical type that PostgreSQL does not know, such as "struct", gives way to the logical one. */
static const char *
type_of(const Reader *reader, const DgYaml *property, const char *path)
{
	const char *physical = dg_yaml_text(property, "physicalType");
	const char *stated = dg_yaml_text(property, "logicalType");
	const char *logical = logical_type(reader, property);
	const char *known = NULL;

	if (physical != NULL && stated != NULL && strcmp(stated, "array") != 0)
		physical = with_length_as_modifier(physical);
	if (physical != NULL)
		known = dg_draft_known_type(reader->draft, path, physical);
	return known || logical == NULL ? known : dg_draft_known_type(reader->draft, path, logical);
}

/* "required" is false by default, so in a table false does not promise that nulls are accepted. */
static void
read_required(const Reader *reader, const DgYaml *property, DgColumn *column, bool is_element)
{
	bool is_required = dg_yaml_flag(property, "required") == DG_YES ||
					   dg_yaml_flag(property, "isNullable") == DG_NO;

	if (is_required && !reader->is_own_file)
		column->not_null = DG_YES;
	if (reader->is_file && !is_element)
		column->optional = !is_required && dg_yaml_flag(property, "primaryKey") != DG_YES;
}

static void read_children(const Reader *reader, const DgYaml *parent, const char *parent_path);

static void
read_property(const Reader *reader, const DgYaml *property, const char *path, bool is_element)
{
	const char *own_path = dg_odcs_custom(property, DG_ODCS_PATH);
	const char *other_keys = dg_odcs_custom(property, DG_ODCS_COLUMN);
	DgColumn *column = dg_draft_add_column(reader->draft, own_path ? own_path : path, NULL);

	column->type = type_of(reader, property, column->name);
	column->description = dg_yaml_text(property, "description");
	read_required(reader, property, column, is_element);
	if (other_keys != NULL)
		dg_column_merge_jsonb(column, DatumGetJsonbP(dg_jsonb_from_text(other_keys).datum));

	/* A table shows nothing of what a column of another type, such as text, holds. */
	if (reader->is_file || dg_is_container(column))
		read_children(reader, property, column->name);
}

static void
read_children(const Reader *reader, const DgYaml *parent, const char *parent_path)
{
	const DgYaml *items = dg_yaml_mapping(parent, "items");
	ListCell *cell;

	foreach(cell, dg_yaml_mappings(parent, "properties"))
	{
		const char *name = dg_odcs_name(lfirst(cell), "a property");

		if (parent_path != NULL && strlen(parent_path) > MAX_PARENT_BYTES)
			dg_fail(DG_PAST_LIMIT,
					"line %d: properties are nested under a path of more than %d bytes",
					parent->line, MAX_PARENT_BYTES);
		read_property(reader, lfirst(cell),
					  parent_path ? dg_path_join(parent_path, dg_path_step(name)) : name, false);
	}
	if (items != NULL && parent_path != NULL)
		read_property(reader, items, dg_path_join(parent_path, DG_ELEMENT), true);
}

void
dg_odcs_read_properties(DgDraft *draft, const DgYaml *object, bool is_version_3_0)
{
	Reader reader = {
		.draft = draft, .is_version_3_0 = is_version_3_0, .is_file = draft->relation.name == NULL};

	reader.is_own_file = reader.is_file && dg_odcs_custom(object, DG_ODCS_DOCUMENT) != NULL;
	read_children(&reader, object, NULL);
}
