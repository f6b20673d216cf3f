/* Gathers the schemas that hold for one value, and the kinds of value that they allow. */
#include "postgres.h"

#include "exchange/json_schema/value.h"

/* References can multiply a small file without bound. */
#define MAX_STEPS 3000000

static const struct
{
	const char *name;
	int kinds;
} types[] = {
	{"null", DG_KIND_NULL},		  {"boolean", DG_KIND_BOOLEAN}, {"string", DG_KIND_STRING},
	{"integer", DG_KIND_INTEGER}, {"number", DG_KIND_NUMBER},	{"object", DG_KIND_OBJECT},
	{"array", DG_KIND_ARRAY},
};

static int gather(DgSchemaFile *file, const DgSchema *schema, DgSchemaValue *value);

static DgSchema *
new_schema(DgSchemaFile *file, DgSchemaPlace place, const DgSchema *outer)
{
	DgSchema *schema = palloc(sizeof(DgSchema));

	if (++file->steps > MAX_STEPS)
		dg_fail(DG_PAST_LIMIT, "the file has more than %d schemas, with its references expanded",
				MAX_STEPS);
	*schema = (DgSchema){place, outer};
	return schema;
}

DgSchema *
dg_schema_at_top(DgSchemaFile *file, const DgYaml *node, const DgYaml *root)
{
	return new_schema(file, dg_schema_place(&file->index, node, root), NULL);
}

DgSchema *
dg_schema_inside(DgSchemaFile *file, const DgYaml *node, const DgSchema *outer)
{
	return new_schema(file, dg_schema_place(&file->index, node, outer->place.resource), outer);
}

bool
dg_schema_says(const DgYaml *node, const char *keyword)
{
	const DgYaml *value = dg_yaml_get(node, keyword);

	return value != NULL && value->text != NULL && pg_strcasecmp(value->text, "true") == 0;
}

static int
kinds_named(const DgYaml *name)
{
	/* In YAML, people write the type null without quotes. */
	if (name->kind == DG_YAML_NULL)
		return DG_KIND_NULL;
	for (int i = 0; i < DG_LENGTH(types); i++)
		if (dg_same(name->text, types[i].name))
			return types[i].kinds;
	dg_yaml_fail(name,
				 psprintf("\"%s\" is not a type of JSON Schema", name->text ? name->text : "type"));
}

static int
kinds_of_literal(const DgYaml *literal)
{
	char *end;

	if (literal->kind != DG_YAML_SCALAR)
		return literal->kind == DG_YAML_NULL	  ? DG_KIND_NULL
			   : literal->kind == DG_YAML_MAPPING ? DG_KIND_OBJECT
												  : DG_KIND_ARRAY;
	if (!literal->is_plain)
		return DG_KIND_STRING;
	if (pg_strcasecmp(literal->text, "true") == 0 || pg_strcasecmp(literal->text, "false") == 0)
		return DG_KIND_BOOLEAN;
	(void) strtod(literal->text, &end);
	return *end == '\0' && !isalpha((unsigned char) literal->text[0]) ? DG_KIND_NUMBER
																	  : DG_KIND_STRING;
}

/* By "type", or failing that by the values that the schema lists. */
static int
own_kinds(const DgYaml *node)
{
	const DgYaml *type = dg_yaml_get(node, "type");
	const DgYaml *constant = dg_yaml_get(node, "const");
	List *listed = type ? type->values : dg_yaml_sequence(node, "enum");
	int kinds = 0;
	ListCell *cell;

	if (type != NULL && type->kind != DG_YAML_SEQUENCE)
		return kinds_named(type);
	foreach(cell, listed)
		kinds |= type ? kinds_named(lfirst(cell)) : kinds_of_literal(lfirst(cell));
	if (listed != NIL)
		return kinds;
	return constant ? kinds_of_literal(constant) : DG_KIND_ANY;
}

static int
gather_reference(DgSchemaFile *file, const DgSchema *schema, const char *reference,
				 DgSchemaValue *value)
{
	DgSchemaPlace target = dg_schema_follow(&file->index, schema->place, reference);

	if (target.node == NULL)
	{
		value->left_out = psprintf("a reference to another file, \"%s\"", reference);
		return DG_KIND_ANY;
	}
	for (const DgSchema *outer = schema; outer != NULL; outer = outer->outer)
		if (outer->place.node == target.node)
		{
			value->left_out = psprintf("a cycle through \"%s\"", reference);
			return DG_KIND_ANY;
		}
	return gather(file, new_schema(file, target, schema), value);
}

/* A choice between one schema and null is that schema. Of any other, only the kinds are kept. */
static int
gather_choice(DgSchemaFile *file, const DgSchema *schema, const char *keyword, DgSchemaValue *value)
{
	List *alternatives = dg_yaml_sequence(schema->place.node, keyword);
	DgSchemaValue chosen = {0};
	int choices = 0;
	int kinds = 0;
	ListCell *cell;

	foreach(cell, alternatives)
	{
		DgSchemaValue alternative = {0};

		alternative.kinds =
			gather(file, dg_schema_inside(file, lfirst(cell), schema), &alternative);
		kinds |= alternative.kinds;
		if ((alternative.kinds & ~DG_KIND_NULL) != 0)
		{
			chosen = alternative;
			choices++;
		}
	}
	if (choices == 1)
	{
		value->schemas = list_concat(value->schemas, chosen.schemas);
		value->left_out = chosen.left_out ? chosen.left_out : value->left_out;
	}
	else if ((kinds & (DG_KIND_OBJECT | DG_KIND_ARRAY)) != 0)
		value->left_out = psprintf("a choice, by %s", keyword);
	return alternatives == NIL ? DG_KIND_ANY : kinds;
}

/* Adds the schema and those that it includes to the value, and returns the kinds that they allow.
 */
static int
gather(DgSchemaFile *file, const DgSchema *schema, DgSchemaValue *value)
{
	const DgYaml *node = schema->place.node;
	const char *reference;
	int kinds = DG_KIND_ANY;
	ListCell *cell;

	dg_checkpoint();
	if (node->kind == DG_YAML_NULL || dg_same(node->text, "true"))
		return DG_KIND_ANY;
	if (dg_same(node->text, "false"))
		return 0;
	if (node->kind != DG_YAML_MAPPING)
		dg_yaml_fail(node, "a schema must be a mapping, true or false");

	reference = dg_yaml_text(node, "$ref");
	if (reference == NULL || !file->ref_stands_alone)
	{
		value->schemas = lappend(value->schemas, (DgSchema *) schema);
		kinds = own_kinds(node);
		foreach(cell, dg_yaml_sequence(node, "allOf"))
			kinds &= gather(file, dg_schema_inside(file, lfirst(cell), schema), value);
		kinds &= gather_choice(file, schema, "anyOf", value);
		kinds &= gather_choice(file, schema, "oneOf", value);
		if (dg_yaml_get(node, "$dynamicRef") != NULL || dg_yaml_get(node, "$recursiveRef") != NULL)
			value->left_out = "a dynamic reference";
	}
	if (reference != NULL)
		kinds &= gather_reference(file, schema, reference, value);

	/* OpenAPI 3.0's keyword. People put it beside a $ref or an allOf, and mean it for the whole. */
	return dg_schema_says(node, "nullable") ? kinds | DG_KIND_NULL : kinds;
}

DgSchemaValue
dg_schema_value(DgSchemaFile *file, List *schemas)
{
	DgSchemaValue value = {.kinds = DG_KIND_ANY};
	ListCell *cell;

	foreach(cell, schemas)
		value.kinds &= gather(file, lfirst(cell), &value);
	return value;
}
