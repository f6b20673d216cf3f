/* Reads shapes and rules from jsonb, and says what is wrong with a bad one. */
#include "postgres.h"

#include <fnmatch.h>

#include "core/shape/shape_limits.h"
#include "server/document_json.h"
#include "server/json_member.h"
#include "server/object_json.h"
#include "server/period.h"
#include "server/shape_json.h"
#include "server/signature_json.h"

#define DATE_PATTERN "[0-9][0-9][0-9][0-9]-[01][0-9]-[0-3][0-9]"
#define TIME_PATTERN "T[0-2][0-9]:[0-5][0-9]:[0-5][0-9]Z"

static DgColumns read_columns(const DgMember *member);

static DgDeprecation
read_deprecation(const DgMember *key)
{
	DgMember member;
	DgDeprecation deprecation = {0};

	if (!dg_member_is_stated(key))
		return deprecation;
	member = dg_members_of(&key->value, "\"deprecated\"");
	while (dg_member_next(&member))
	{
		if (dg_member_is(&member, "until"))
			deprecation.until = dg_member_string(&member);
		else if (dg_member_is(&member, "replaced_by"))
			deprecation.replaced_by = dg_member_string(&member);
		else
			dg_member_unknown(&member);
	}
	if (deprecation.until == NULL ||
		(fnmatch(DATE_PATTERN, deprecation.until, 0) != 0 &&
		 fnmatch(DATE_PATTERN TIME_PATTERN, deprecation.until, 0) != 0))
		dg_member_refuse(key,
						 "an object whose \"until\" is like 2027-01-31 or 2027-01-31T12:00:00Z");
	return deprecation;
}

static void
read_column_key(const DgMember *member, DgColumn *column)
{
	if (dg_member_is(member, "type"))
		column->type = dg_member_string(member);
	else if (dg_member_is(member, "not_null"))
		column->not_null = dg_member_flag(member);
	else if (dg_member_is(member, "default"))
	{
		column->default_expression = dg_member_string(member);
		column->has_default = dg_member_is_stated(member) ? DG_YES : DG_NO;
	}
	else if (dg_member_is(member, "required"))
		column->optional = dg_member_flag(member) == DG_NO;
	else if (dg_member_is(member, "base_types"))
		column->base_types = dg_member_strings(member);
	else if (dg_member_is(member, "labels"))
	{
		column->labels = dg_member_strings(member);
		column->states_labels = dg_member_is_stated(member);
	}
	else if (dg_member_is(member, "fields"))
	{
		column->fields = read_columns(member);
		column->states_fields = dg_member_is_stated(member);
	}
	else if (dg_member_is(member, "severity"))
		column->override =
			dg_member_choice(member, dg_override_names, DG_LENGTH(dg_override_names));
	else if (dg_member_is(member, "tests"))
		column->tests = dg_member_strings(member);
	else if (dg_member_is(member, "description"))
		column->description = dg_member_string(member);
	else if (dg_member_is(member, "deprecated"))
		column->deprecation = read_deprecation(member);
	else if (dg_member_is(member, "format_version"))
		column->format_version = dg_member_string(member);
	else if (dg_member_is(member, "value"))
		dg_facts_to_change(column)->value = dg_member_string(member);
	else if (!dg_read_column_detail(member, column))
		dg_member_unknown(member);
}

static DgColumn
read_column(const JsonbValue *object)
{
	DgMember member = dg_members_of(object, "a column");
	DgColumn column = {0};

	dg_checkpoint();
	while (dg_member_next(&member))
	{
		/* jsonb orders keys by length, so "name" comes before every other known one. */
		if (dg_member_is(&member, "name"))
		{
			member.owner_name = column.name = dg_member_string(&member);
			member.owner_kind = "column";
		}
		else
			read_column_key(&member, &column);
	}
	if (column.name == NULL)
		dg_fail(DG_INVALID, "column %s has no \"name\"", dg_json_excerpt(object));
	return column;
}

static DgColumns
read_columns(const DgMember *member)
{
	JsonbIterator *elements = dg_member_elements(member, "an array of columns");
	DgColumns columns = {0};
	JsonbValue element;

	while (dg_json_next(&elements, WJB_ELEM, &element))
		DG_APPEND(columns, read_column(&element));
	return columns;
}

static void
read_references(const JsonbValue *object, DgConstraint *key)
{
	DgMember member = dg_members_of(object, "\"references\"");

	while (dg_member_next(&member))
	{
		if (dg_member_is(&member, "relation"))
			key->referenced = dg_member_string(&member);
		else if (dg_member_is(&member, "columns"))
			key->referenced_columns = dg_member_strings(&member);
		else
			dg_member_unknown(&member);
	}
}

static DgConstraint
read_constraint(const JsonbValue *object)
{
	DgMember member = dg_members_of(object, "a constraint");
	DgConstraint constraint = {0};
	bool has_kind = false;

	while (dg_member_next(&member))
	{
		if (dg_member_is(&member, "kind"))
		{
			constraint.kind = dg_member_choice(&member, dg_constraint_kind_names,
											   DG_LENGTH(dg_constraint_kind_names));
			has_kind = true;
		}
		else if (dg_member_is(&member, "columns"))
			constraint.columns = dg_member_strings(&member);
		else if (dg_member_is(&member, "references"))
			read_references(&member.value, &constraint);
		else if (dg_member_is(&member, "expression"))
			constraint.expression = dg_member_string(&member);
		else if (dg_member_is(&member, "validated"))
			constraint.not_valid = dg_member_flag(&member) == DG_NO;
		else if (!dg_read_key_option(&member, &constraint))
			dg_member_unknown(&member);
	}
	if (!has_kind)
		dg_fail(DG_INVALID, "constraint %s has no \"kind\"", dg_json_excerpt(object));
	return constraint;
}

static DgConstraints
read_constraints(const DgMember *member)
{
	JsonbIterator *elements = dg_member_elements(member, "an array of constraints");
	DgConstraints constraints = {0};
	JsonbValue element;

	while (dg_json_next(&elements, WJB_ELEM, &element))
		DG_APPEND(constraints, read_constraint(&element));
	return constraints;
}

static DgRules
read_rules(const JsonbValue *object)
{
	static const char *const type_matches[] = {
		[DG_UNSTATED] = NULL, [DG_NO] = "family", [DG_YES] = "exact"};
	DgMember member = dg_members_of(object, "the rules");
	DgRules rules = {0};

	while (dg_member_next(&member))
	{
		int rule = 0;

		while (rule < DG_RULE_COUNT && !dg_member_is(&member, dg_rule_names[rule]))
			rule++;
		if (rule == DG_RULE_COUNT)
			dg_fail(DG_INVALID, "unknown rule \"%s\"", dg_json_string(&member.key));
		if (rule == DG_EXACT_TYPES)
			rules.values[rule] = dg_member_choice(&member, type_matches, DG_LENGTH(type_matches));
		else if (rule == DG_ALLOW_UNUSED && dg_member_is_stated(&member) &&
				 (member.value.type != jbvBool || member.value.val.boolean))
		{
			rules.values[rule] = DG_YES;
			rules.unused_period = member.value.type == jbvBool ? "true" : dg_member_string(&member);
			(void) dg_period_read(rules.unused_period, dg_rule_names[rule]);
		}
		else
			rules.values[rule] = dg_member_flag(&member);
	}
	return rules;
}

static DgShape *
read_shape_object(const JsonbValue *object)
{
	DgMember member = dg_members_of(object, "the shape");
	DgShape *shape = palloc0(sizeof(DgShape));
	bool has_columns = false;
	bool has_document_keys = false;

	while (dg_member_next(&member))
	{
		if (dg_member_is(&member, "columns"))
		{
			shape->columns = read_columns(&member);
			has_columns = dg_member_is_stated(&member);
		}
		else if (dg_member_is(&member, "constraints"))
		{
			shape->constraints = read_constraints(&member);
			shape->states_constraints = dg_member_is_stated(&member);
		}
		else if (dg_member_is(&member, "rules"))
			shape->rules = dg_member_is_stated(&member) ? read_rules(&member.value) : (DgRules){0};
		else if (dg_member_is(&member, "origin"))
			shape->origin = dg_member_choice(&member, dg_origin_names, DG_LENGTH(dg_origin_names));
		else if (dg_member_is(&member, "kind"))
			shape->kind = dg_member_choice(&member, dg_relation_kind_names,
										   DG_LENGTH(dg_relation_kind_names));
		else if (dg_member_is(&member, "source"))
			shape->source = dg_member_string(&member);
		else if (dg_member_is(&member, "signature"))
			shape->signature = dg_read_signature(&member, read_shape_object);
		else if (dg_member_is(&member, "empty"))
			shape->has_no_records = dg_member_flag(&member) == DG_YES;
		else if (dg_is_document_key(&member))
			has_document_keys = true;
		else if (!dg_read_relation_key(&member, shape))
			dg_member_unknown(&member);
	}
	if (has_document_keys)
		dg_read_document_keys(object, shape);
	if (!has_columns)
		dg_fail(DG_INVALID, "the shape has no \"columns\"");
	return shape;
}

static DgShape *
read_shape(Jsonb *json)
{
	JsonbValue root = dg_json_root(json);

	return read_shape_object(&root);
}

DgShape *
dg_shape_from_jsonb(Jsonb *json)
{
	DgShape *shape = read_shape(json);

	dg_shape_check_limits(shape);
	dg_shape_validate(shape);
	return shape;
}

DgShape *
dg_shape_from_stored(Datum json)
{
	return read_shape(DatumGetJsonbP(json));
}

DgRules
dg_rules_from_jsonb(Jsonb *json)
{
	JsonbValue root = dg_json_root(json);

	return dg_rules_merge((DgRules){0}, read_rules(&root));
}

void
dg_column_merge_jsonb(DgColumn *column, Jsonb *settings)
{
	JsonbValue root = dg_json_root(settings);
	DgMember member = dg_members_of(&root, "the settings");

	while (dg_member_next(&member))
		read_column_key(&member, column);
	dg_shape_check_limits(&(DgShape){.columns = {column, 1}});
}
