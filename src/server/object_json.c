/* The keys of a shape that hold its objects, its keys' options and its columns' details, as jsonb.
 */
#include "postgres.h"

#include "utils/numeric.h"

#include "server/json_writer.h"
#include "server/object_json.h"

/* A shape of this version is complete. One that has no version is of the first. */
#define COMPLETE_VERSION 2

bool
dg_read_column_detail(const DgMember *member, DgColumn *column)
{
	bool is_null = !dg_member_is_stated(member);

	if (dg_member_is(member, "identity"))
		column->identity =
			is_null ? DG_NO_IDENTITY
					: dg_member_choice(member, dg_identity_names, DG_LENGTH(dg_identity_names));
	else if (dg_member_is(member, "generated"))
	{
		column->generated = dg_member_string(member);
		column->is_not_generated = is_null;
	}
	else if (dg_member_is(member, "collation"))
	{
		column->collation = dg_member_string(member);
		column->has_default_collation = is_null;
	}
	else if (dg_member_is(member, "virtual"))
		column->is_virtual = dg_member_flag(member) == DG_YES;
	else if (dg_member_is(member, "labels_ordered"))
		column->orders_labels = dg_member_flag(member) == DG_YES;
	else if (dg_member_is(member, "fields_omitted"))
		column->omits_fields = dg_member_flag(member) == DG_YES;
	else if (dg_member_is(member, "domain_default"))
		column->domain_default = dg_member_string(member);
	else if (dg_member_is(member, "domain_checks"))
		column->domain_checks = dg_member_strings(member);
	else
		return false;
	return true;
}

static void
put_text_or_null(JsonbParseState **state, const char *key, const char *text, bool is_null)
{
	dg_json_put_string(state, key, text);
	if (text != NULL || !is_null)
		return;
	dg_json_push_string(state, WJB_KEY, key);
	pushJsonbValue(state, WJB_VALUE, &(JsonbValue){.type = jbvNull});
}

static void
put_if_set(JsonbParseState **state, const char *key, bool is_set)
{
	dg_json_put_flag(state, key, is_set ? DG_YES : DG_UNSTATED);
}

void
dg_put_column_details(JsonbParseState **state, const DgShape *shape, const DgColumn *column)
{
	bool spells_none = !shape->is_complete;
	bool spells_no_value = spells_none || column->has_default == DG_UNSTATED;

	put_text_or_null(state, "identity", dg_identity_names[column->identity],
					 spells_no_value && column->identity == DG_NO_IDENTITY);
	put_text_or_null(state, "generated", column->generated,
					 spells_no_value && column->is_not_generated);
	put_text_or_null(state, "collation", column->collation,
					 spells_none && column->has_default_collation);
	put_if_set(state, "virtual", column->is_virtual);
	put_if_set(state, "labels_ordered", spells_none && column->orders_labels);
	put_if_set(state, "fields_omitted", column->omits_fields);
	dg_json_put_string(state, "domain_default", column->domain_default);
	dg_json_put_strings(state, "domain_checks", column->domain_checks, false);
}

bool
dg_read_key_option(const DgMember *member, DgConstraint *key)
{
	if (dg_member_is(member, "on_delete_columns"))
	{
		key->on_delete_columns = dg_member_strings(member);
		return true;
	}
	for (DgKeyOption option = 0; option < DG_KEY_OPTION_COUNT; option++)
	{
		const DgKeyOptionRow *row = &dg_key_options[option];

		if (!dg_member_is(member, row->key))
			continue;
		key->options[option] = row->choices
								   ? dg_member_choice(member, row->choices, row->choice_count)
								   : (int) dg_member_flag(member);
		return true;
	}
	return false;
}

void
dg_put_key_options(JsonbParseState **state, const DgShape *shape, const DgConstraint *key)
{
	for (DgKeyOption option = 0; option < DG_KEY_OPTION_COUNT; option++)
	{
		const DgKeyOptionRow *row = &dg_key_options[option];
		int value = key->options[option];

		if (value == DG_OPTION_DEFAULT && shape->is_complete)
			continue;
		if (row->choices != NULL)
			dg_json_put_string(state, row->key, row->choices[value]);
		else
			dg_json_put_flag(state, row->key, value);
	}
	dg_json_put_strings(state, "on_delete_columns", key->on_delete_columns, false);
}

static DgObjectKind
read_kind(const DgMember *member)
{
	const char *names[DG_OBJECT_KIND_COUNT];

	for (int kind = 0; kind < DG_OBJECT_KIND_COUNT; kind++)
		names[kind] = dg_object_kinds[kind].name;
	return dg_member_choice(member, names, DG_OBJECT_KIND_COUNT);
}

static void
read_property(const DgMember *member, DgObject *object)
{
	DgProperty property = 0;

	while (property < DG_PROPERTY_COUNT && !dg_member_is(member, dg_properties[property].key))
		property++;
	if (property == DG_PROPERTY_COUNT)
		dg_member_unknown(member);
	if (dg_properties[property].content == DG_FLAG_CONTENT)
		dg_object_set_flag(object, property, dg_member_flag(member) == DG_YES);
	else if (dg_properties[property].arity == DG_SINGLE)
		dg_object_add(object, property, dg_member_string(member));
	else
		object->values[property] = dg_member_strings(member);
}

static DgObject
read_object(const JsonbValue *value)
{
	DgMember member = dg_members_of(value, "an object");
	DgObject object = {.kind = DG_OBJECT_KIND_COUNT};

	dg_checkpoint();
	while (dg_member_next(&member))
	{
		if (dg_member_is(&member, "kind"))
			object.kind = read_kind(&member);
		else
			read_property(&member, &object);
	}
	if (object.kind == DG_OBJECT_KIND_COUNT)
		dg_fail(DG_INVALID, "object %s has no \"kind\"", dg_json_excerpt(value));
	return object;
}

static bool
read_is_complete(const DgMember *member)
{
	const char *version;

	if (!dg_member_is_stated(member))
		return false;
	version = member->value.type == jbvNumeric ? numeric_normalize(member->value.val.numeric) : "";
	if (strcmp(version, "1") != 0 && strcmp(version, CppAsString2(COMPLETE_VERSION)) != 0)
		dg_member_refuse(member, "1 or " CppAsString2(COMPLETE_VERSION));
	return strcmp(version, "1") != 0;
}

bool
dg_read_relation_key(const DgMember *member, DgShape *shape)
{
	if (dg_member_is(member, "shape_version"))
		shape->is_complete = read_is_complete(member);
	else if (dg_member_is(member, "include"))
		shape->include = dg_include_named(dg_member_strings(member));
	else if (dg_member_is(member, "row_security"))
		shape->row_security =
			dg_member_choice(member, dg_row_security_names, DG_LENGTH(dg_row_security_names));
	else if (dg_member_is(member, "objects"))
	{
		JsonbIterator *elements = dg_member_elements(member, "an array of objects");
		JsonbValue element;

		while (dg_json_next(&elements, WJB_ELEM, &element))
			DG_APPEND(shape->objects, read_object(&element));
	}
	else
		return false;
	return true;
}

static void
push_object(JsonbParseState **state, const DgObject *object)
{
	pushJsonbValue(state, WJB_BEGIN_OBJECT, NULL);
	dg_json_put_string(state, "kind", dg_object_kinds[object->kind].name);
	for (DgProperty property = 0; property < DG_PROPERTY_COUNT; property++)
	{
		const DgPropertyRow *row = &dg_properties[property];

		if (row->content == DG_FLAG_CONTENT)
			put_if_set(state, row->key, object->values[property].count > 0);
		else if (row->arity == DG_SINGLE)
			dg_json_put_string(state, row->key, dg_object_value(object, property));
		else
			dg_json_put_strings(state, row->key, object->values[property], false);
	}
	pushJsonbValue(state, WJB_END_OBJECT, NULL);
}

void
dg_put_relation_keys(JsonbParseState **state, const DgShape *shape)
{
	if (shape->is_complete)
	{
		JsonbValue version = {.type = jbvNumeric,
							  .val.numeric = int64_to_numeric(COMPLETE_VERSION)};

		dg_json_push_string(state, WJB_KEY, "shape_version");
		pushJsonbValue(state, WJB_VALUE, &version);
	}
	dg_json_put_strings(state, "include", dg_include_names(shape->include), false);
	dg_json_put_string(state, "row_security", dg_row_security_names[shape->row_security]);
	if (shape->objects.count == 0)
		return;
	dg_json_begin(state, "objects", WJB_BEGIN_ARRAY);
	for (int i = 0; i < shape->objects.count; i++)
		push_object(state, &shape->objects.items[i]);
	pushJsonbValue(state, WJB_END_ARRAY, NULL);
}
