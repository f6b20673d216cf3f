/* Writes shapes as jsonb. What is unstated is left out. */
#include "postgres.h"

#include "server/document_json.h"
#include "server/json_writer.h"
#include "server/object_json.h"
#include "server/shape_json.h"
#include "server/signature_json.h"

static void put_columns(JsonbParseState **state, const char *key, DgColumns columns,
						const DgShape *shape, bool is_document);

/* The usual keys come in jsonb's own order, which saves sorting them. */
static void
push_column(JsonbParseState **state, const DgColumn *column, const DgShape *shape, bool is_document)
{
	dg_checkpoint();
	pushJsonbValue(state, WJB_BEGIN_OBJECT, NULL);
	dg_json_put_string(state, "name", column->name);
	dg_json_put_string(state, "type", column->type);
	dg_json_put_string(state, "default", column->default_expression);
	if (column->has_default == DG_NO)
	{
		dg_json_push_string(state, WJB_KEY, "default");
		pushJsonbValue(state, WJB_VALUE, &(JsonbValue){.type = jbvNull});
	}
	dg_json_put_flag(state, "not_null", column->not_null);

	/* In a document, being always present is a finding and not a default. */
	if (column->optional || is_document)
		dg_json_put_flag(state, "required", column->optional ? DG_NO : DG_YES);
	dg_json_put_strings(state, "base_types", column->base_types, false);
	dg_json_put_strings(state, "labels", column->labels, column->states_labels);
	if (column->states_fields)
		put_columns(state, "fields", column->fields, shape, false);
	dg_put_column_details(state, shape, column);
	dg_json_put_string(state, "severity", dg_override_names[column->override]);
	dg_json_put_strings(state, "tests", column->tests, false);
	dg_json_put_string(state, "description", column->description);
	if (column->deprecation.until != NULL)
	{
		dg_json_begin(state, "deprecated", WJB_BEGIN_OBJECT);
		dg_json_put_string(state, "until", column->deprecation.until);
		dg_json_put_string(state, "replaced_by", column->deprecation.replaced_by);
		pushJsonbValue(state, WJB_END_OBJECT, NULL);
	}
	dg_json_put_string(state, "format_version", column->format_version);
	dg_json_put_string(state, "value", dg_facts(column)->value);
	pushJsonbValue(state, WJB_END_OBJECT, NULL);
}

static void
put_columns(JsonbParseState **state, const char *key, DgColumns columns, const DgShape *shape,
			bool is_document)
{
	dg_json_begin(state, key, WJB_BEGIN_ARRAY);
	for (int i = 0; i < columns.count; i++)
		push_column(state, &columns.items[i], shape, is_document);
	pushJsonbValue(state, WJB_END_ARRAY, NULL);
}

static void
push_constraint(JsonbParseState **state, const DgShape *shape, const DgConstraint *constraint)
{
	pushJsonbValue(state, WJB_BEGIN_OBJECT, NULL);
	dg_json_put_string(state, "kind", dg_constraint_kind_names[constraint->kind]);
	dg_json_put_strings(state, "columns", constraint->columns, false);
	if (constraint->referenced != NULL)
	{
		dg_json_begin(state, "references", WJB_BEGIN_OBJECT);
		dg_json_put_string(state, "relation", constraint->referenced);
		dg_json_put_strings(state, "columns", constraint->referenced_columns, false);
		pushJsonbValue(state, WJB_END_OBJECT, NULL);
	}
	dg_json_put_string(state, "expression", constraint->expression);
	dg_put_key_options(state, shape, constraint);
	if (constraint->not_valid)
		dg_json_put_flag(state, "validated", DG_NO);
	pushJsonbValue(state, WJB_END_OBJECT, NULL);
}

static void
put_rules(JsonbParseState **state, const DgRules *rules)
{
	static const DgRules none;

	if (memcmp(rules->values, none.values, sizeof(none.values)) == 0)
		return;
	dg_json_begin(state, "rules", WJB_BEGIN_OBJECT);
	for (int rule = 0; rule < DG_RULE_COUNT; rule++)
	{
		DgTristate value = rules->values[rule];

		if (rule == DG_EXACT_TYPES && value != DG_UNSTATED)
			dg_json_put_string(state, dg_rule_names[rule], value == DG_YES ? "exact" : "family");
		else if (rule == DG_ALLOW_UNUSED && value == DG_YES)
			dg_json_put_string(state, dg_rule_names[rule], rules->unused_period);
		else
			dg_json_put_flag(state, dg_rule_names[rule], value);
	}
	pushJsonbValue(state, WJB_END_OBJECT, NULL);
}

static JsonbValue *
push_shape(JsonbParseState **state, const DgShape *shape)
{

	pushJsonbValue(state, WJB_BEGIN_OBJECT, NULL);
	put_columns(state, "columns", shape->columns, shape, dg_shape_is_document(shape));
	if (shape->states_constraints)
	{
		dg_json_begin(state, "constraints", WJB_BEGIN_ARRAY);
		for (int i = 0; i < shape->constraints.count; i++)
			push_constraint(state, shape, &shape->constraints.items[i]);
		pushJsonbValue(state, WJB_END_ARRAY, NULL);
	}
	dg_put_relation_keys(state, shape);
	put_rules(state, &shape->rules);
	dg_json_put_string(state, "origin", dg_origin_names[shape->origin]);
	if (shape->kind != DG_TABLE)
		dg_json_put_string(state, "kind", dg_relation_kind_names[shape->kind]);
	dg_json_put_string(state, "source", shape->source);
	if (shape->has_no_records)
		dg_json_put_flag(state, "empty", DG_YES);
	dg_put_document_keys(state, shape);
	dg_put_signature(state, shape->signature, push_shape);
	return pushJsonbValue(state, WJB_END_OBJECT, NULL);
}

Jsonb *
dg_shape_to_jsonb(const DgShape *shape)
{
	JsonbParseState *top = NULL;

	return JsonbValueToJsonb(push_shape(&top, shape));
}

bool
dg_shapes_equal(const DgShape *a, const DgShape *b)
{
	DgShape renamed = *b;

	renamed.source = a->source;
	return compareJsonbContainers(&dg_shape_to_jsonb(a)->root,
								  &dg_shape_to_jsonb(&renamed)->root) == 0;
}
