/* Reads shapes and rules from jsonb, and says what is wrong with a bad one. */
#include "postgres.h"

#include "mb/pg_wchar.h"

#include "server/compat.h"
#include "server/shape_json.h"

#define SHOWN_BYTES 60

/* One key of an object, with what an error needs to place it. */
typedef struct Member
{
	const char *owner_kind; /* "the shape", "column", ... */
	const char *owner_name;
	JsonbValue key;
	JsonbValue value;
	JsonbIterator *iterator;
} Member;

static DgColumns read_columns(const Member *member);

static const char *
owner_of(const Member *member)
{
	if (member->owner_name == NULL)
		return member->owner_kind;
	return psprintf("%s \"%s\"", member->owner_kind, member->owner_name);
}

static char *
string_of(const JsonbValue *value)
{
	return pnstrdup(value->val.string.val, value->val.string.len);
}

static const char *
shown(const JsonbValue *value)
{
	Jsonb *json = JsonbValueToJsonb((JsonbValue *) value);
	char *text = JsonbToCString(NULL, &json->root, SHOWN_BYTES);
	int length = (int) strlen(text);

	if (length <= SHOWN_BYTES)
		return text;
	return psprintf("%.*s...", pg_mbcliplen(text, length, SHOWN_BYTES), text);
}

static __attribute__((__noreturn__)) void
wrong_value(const Member *member, const char *wanted)
{
	dg_fail(DG_INVALID, "\"%s\" of %s must be %s, not %s", string_of(&member->key),
			owner_of(member), wanted, shown(&member->value));
}

static __attribute__((__noreturn__)) void
unknown_key(const Member *member)
{
	dg_fail(DG_INVALID, "unknown key \"%s\" in %s", string_of(&member->key), owner_of(member));
}

static JsonbValue
root_of(Jsonb *json)
{
	JsonbValue root = {.type = jbvBinary};

	if (JB_ROOT_IS_SCALAR(json))
		(void) JsonbExtractScalar(&json->root, &root);
	else
	{
		root.val.binary.data = &json->root;
		root.val.binary.len = (int) (VARSIZE(json) - VARHDRSZ);
	}
	return root;
}

static Member
members_of(const JsonbValue *object, const char *kind)
{
	if (object->type != jbvBinary || !JsonContainerIsObject(object->val.binary.data))
		dg_fail(DG_INVALID, "%s must be a JSON object, not %s", kind, shown(object));
	return (Member){.owner_kind = kind, .iterator = JsonbIteratorInit(object->val.binary.data)};
}

static bool
next_token(JsonbIterator **iterator, JsonbIteratorToken wanted, JsonbValue *value)
{
	JsonbIteratorToken token;

	while ((token = JsonbIteratorNext(iterator, value, true)) != WJB_DONE)
		if (token == wanted)
			return true;
	return false;
}

static bool
next_member(Member *member)
{
	return next_token(&member->iterator, WJB_KEY, &member->key) &&
		   next_token(&member->iterator, WJB_VALUE, &member->value);
}

static bool
spells(const JsonbValue *string, const char *word)
{
	return word != NULL && strlen(word) == (size_t) string->val.string.len &&
		   memcmp(string->val.string.val, word, string->val.string.len) == 0;
}

static bool
is(const Member *member, const char *key)
{
	return spells(&member->key, key);
}

static bool
is_stated(const Member *member)
{
	return member->value.type != jbvNull;
}

static JsonbIterator *
elements_of(const Member *member, const char *wanted)
{
	if (!is_stated(member))
		return NULL;
	if (member->value.type != jbvBinary || !JsonContainerIsArray(member->value.val.binary.data))
		wrong_value(member, wanted);
	return JsonbIteratorInit(member->value.val.binary.data);
}

static const char *
read_string(const Member *member)
{
	if (!is_stated(member))
		return NULL;
	if (member->value.type != jbvString)
		wrong_value(member, "a string");
	return string_of(&member->value);
}

static DgTristate
read_flag(const Member *member)
{
	if (!is_stated(member))
		return DG_UNSTATED;
	if (member->value.type != jbvBool)
		wrong_value(member, "true or false");
	return member->value.val.boolean ? DG_YES : DG_NO;
}

/* The index of the value among the names. A null stands for a first name that is never written. */
static int
read_choice(const Member *member, const char *const *names, int count)
{
	DgStrings choices = {0};

	if (!is_stated(member) && names[0] == NULL)
		return 0;
	for (int i = 0; i < count; i++)
		if (member->value.type == jbvString && spells(&member->value, names[i]))
			return i;
	for (int i = 0; i < count; i++)
		if (names[i] != NULL)
			DG_APPEND(choices, names[i]);
	wrong_value(member, psprintf("one of %s", dg_strings_join(choices, ", ")));
}

static DgStrings
read_strings(const Member *member)
{
	JsonbIterator *elements = elements_of(member, "an array of strings");
	DgStrings strings = {0};
	JsonbValue element;

	while (next_token(&elements, WJB_ELEM, &element))
	{
		if (element.type != jbvString)
			wrong_value(member, "an array of strings");
		DG_APPEND(strings, string_of(&element));
	}
	return strings;
}

static void
read_column_key(const Member *member, DgColumn *column)
{
	if (is(member, "type"))
		column->type = read_string(member);
	else if (is(member, "not_null"))
		column->not_null = read_flag(member);
	else if (is(member, "default"))
	{
		column->default_expression = read_string(member);
		column->has_default = is_stated(member) ? DG_YES : DG_NO;
	}
	else if (is(member, "required"))
		column->optional = read_flag(member) == DG_NO;
	else if (is(member, "base_types"))
		column->base_types = read_strings(member);
	else if (is(member, "labels"))
	{
		column->labels = read_strings(member);
		column->states_labels = is_stated(member);
	}
	else if (is(member, "fields"))
	{
		column->fields = read_columns(member);
		column->states_fields = is_stated(member);
	}
	else if (is(member, "severity"))
		column->override = read_choice(member, dg_override_names, DG_LENGTH(dg_override_names));
	else if (is(member, "tests"))
		column->tests = read_strings(member);
	else if (is(member, "description"))
		column->description = read_string(member);
	else if (is(member, "format_version"))
		column->format_version = read_string(member);
	else
		unknown_key(member);
}

static DgColumn
read_column(const JsonbValue *object)
{
	Member member = members_of(object, "a column");
	DgColumn column = {0};

	dg_checkpoint();
	while (next_member(&member))
	{
		/* jsonb orders keys by length, so "name" comes before every other known one. */
		if (is(&member, "name"))
		{
			member.owner_name = column.name = read_string(&member);
			member.owner_kind = "column";
		}
		else
			read_column_key(&member, &column);
	}
	if (column.name == NULL)
		dg_fail(DG_INVALID, "column %s has no \"name\"", shown(object));
	return column;
}

static DgColumns
read_columns(const Member *member)
{
	JsonbIterator *elements = elements_of(member, "an array of columns");
	DgColumns columns = {0};
	JsonbValue element;

	while (next_token(&elements, WJB_ELEM, &element))
		DG_APPEND(columns, read_column(&element));
	return columns;
}

static void
read_references(const JsonbValue *object, DgConstraint *key)
{
	Member member = members_of(object, "\"references\"");

	while (next_member(&member))
	{
		if (is(&member, "relation"))
			key->referenced = read_string(&member);
		else if (is(&member, "columns"))
			key->referenced_columns = read_strings(&member);
		else
			unknown_key(&member);
	}
}

static DgConstraint
read_constraint(const JsonbValue *object)
{
	Member member = members_of(object, "a constraint");
	DgConstraint constraint = {0};
	bool has_kind = false;

	while (next_member(&member))
	{
		if (is(&member, "kind"))
		{
			constraint.kind =
				read_choice(&member, dg_constraint_kind_names, DG_LENGTH(dg_constraint_kind_names));
			has_kind = true;
		}
		else if (is(&member, "columns"))
			constraint.columns = read_strings(&member);
		else if (is(&member, "references"))
			read_references(&member.value, &constraint);
		else if (is(&member, "expression"))
			constraint.expression = read_string(&member);
		else if (is(&member, "validated"))
			constraint.not_valid = read_flag(&member) == DG_NO;
		else
			unknown_key(&member);
	}
	if (!has_kind)
		dg_fail(DG_INVALID, "constraint %s has no \"kind\"", shown(object));
	return constraint;
}

static DgConstraints
read_constraints(const Member *member)
{
	JsonbIterator *elements = elements_of(member, "an array of constraints");
	DgConstraints constraints = {0};
	JsonbValue element;

	while (next_token(&elements, WJB_ELEM, &element))
		DG_APPEND(constraints, read_constraint(&element));
	return constraints;
}

static DgRules
read_rules(const JsonbValue *object)
{
	static const char *const type_matches[] = {
		[DG_UNSTATED] = NULL, [DG_NO] = "family", [DG_YES] = "exact"};
	Member member = members_of(object, "the rules");
	DgRules rules = {0};

	while (next_member(&member))
	{
		int rule = 0;

		while (rule < DG_RULE_COUNT && !is(&member, dg_rule_names[rule]))
			rule++;
		if (rule == DG_RULE_COUNT)
			dg_fail(DG_INVALID, "unknown rule \"%s\"", string_of(&member.key));
		if (rule == DG_EXACT_TYPES)
			rules.values[rule] = read_choice(&member, type_matches, DG_LENGTH(type_matches));
		else
			rules.values[rule] = read_flag(&member);
	}
	return rules;
}

static DgShape *
read_shape(Jsonb *json)
{
	JsonbValue root = root_of(json);
	Member member = members_of(&root, "the shape");
	DgShape *shape = palloc0(sizeof(DgShape));
	bool has_columns = false;

	while (next_member(&member))
	{
		if (is(&member, "columns"))
		{
			shape->columns = read_columns(&member);
			has_columns = is_stated(&member);
		}
		else if (is(&member, "constraints"))
		{
			shape->constraints = read_constraints(&member);
			shape->states_constraints = is_stated(&member);
		}
		else if (is(&member, "rules"))
			shape->rules = is_stated(&member) ? read_rules(&member.value) : (DgRules){0};
		else if (is(&member, "origin"))
			shape->origin = read_choice(&member, dg_origin_names, DG_LENGTH(dg_origin_names));
		else if (is(&member, "kind"))
			shape->kind =
				read_choice(&member, dg_relation_kind_names, DG_LENGTH(dg_relation_kind_names));
		else if (is(&member, "source"))
			shape->source = read_string(&member);
		else if (is(&member, "empty"))
			shape->has_no_records = read_flag(&member) == DG_YES;
		else
			unknown_key(&member);
	}
	if (!has_columns)
		dg_fail(DG_INVALID, "the shape has no \"columns\"");
	return shape;
}

DgShape *
dg_shape_from_jsonb(Jsonb *json)
{
	DgShape *shape = read_shape(json);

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
	JsonbValue root = root_of(json);

	return dg_rules_merge((DgRules){0}, read_rules(&root));
}

void
dg_column_merge_jsonb(DgColumn *column, Jsonb *settings)
{
	JsonbValue root = root_of(settings);
	Member member = members_of(&root, "the settings");

	while (next_member(&member))
		read_column_key(&member, column);
}
