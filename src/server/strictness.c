/*
 * Whether one version of a contract is stricter than another.
 *
 * A shape states clauses, so it is no stricter if the old one stated all that it does. This
 * compares their JSON and not their structs, so a key that the tables below lack errs on the safe
 * side: adding or changing it is stricter.
 */
#include "postgres.h"

#include "utils/builtins.h"
#include "utils/timestamp.h"

#include "core/support/map.h"
#include "server/period.h"
#include "server/shape_json.h"
#include "server/strictness.h"

/* Either value is NULL where its shape lacks the key. */
typedef bool (*Tightens)(JsonbValue *old, JsonbValue *new);

static const char *stricter_key(JsonbContainer *old, JsonbContainer *new);

/* The value of each rule that refuses less. */
static const DgTristate looser_values[DG_RULE_COUNT] = {
	[DG_ALLOW_ADDITIONAL_COLUMNS] = DG_YES,
	[DG_CONSTRAINED_COLUMNS] = DG_NO,
	[DG_TREAT_RENAMES_AS_BREAKING] = DG_NO,
	[DG_ALLOW_WIDENING] = DG_YES,
	[DG_IGNORE_ADDITIONS] = DG_YES,
	[DG_IGNORE_ABSENT_OPTIONAL] = DG_YES,
	[DG_ALLOW_REBUILD] = DG_YES,
	[DG_ALLOW_DROP] = DG_YES,
	[DG_ALLOW_UNUSED] = DG_YES,
	[DG_ACCEPT_COMPATIBLE] = DG_NO, /* it makes clauses of what is added */
	[DG_IGNORE_CASE] = DG_YES,
	[DG_PROTECT_WRITERS] = DG_NO,
	[DG_CHECK_VALUES] = DG_NO,
	[DG_STRICT_LAYOUT] = DG_NO,
	[DG_EXACT_TYPES] = DG_NO,
};

static const char *
text_of(JsonbValue *value)
{
	return value ? JsonbToCString(NULL, &JsonbValueToJsonb(value)->root, 0) : NULL;
}

static JsonbValue *
member(JsonbContainer *object, const char *key)
{
	return getKeyJsonValueFromContainer(object, key, (int) strlen(key), NULL);
}

static bool
is_object(const JsonbValue *value)
{
	return value != NULL && value->type == jbvBinary &&
		   JsonContainerIsObject(value->val.binary.data);
}

static bool
is_array(const JsonbValue *value)
{
	return value != NULL && value->type == jbvBinary &&
		   JsonContainerIsArray(value->val.binary.data);
}

static bool
never(JsonbValue *old, JsonbValue *new)
{
	return false;
}

static bool
if_stated_anew(JsonbValue *old, JsonbValue *new)
{
	return new != NULL && !dg_same(text_of(old), text_of(new));
}

static bool
if_made_true(JsonbValue *old, JsonbValue *new)
{
	return dg_same(text_of(new), "true") && !dg_same(text_of(old), "true");
}

static bool
if_no_longer_false(JsonbValue *old, JsonbValue *new)
{
	return dg_same(text_of(old), "false") && !dg_same(text_of(new), "false");
}

static int
severity_rank(JsonbValue *value)
{
	if (value == NULL)
		return 0;
	return dg_same(text_of(value), "\"breaking\"") ? 1 : -1;
}

static bool
if_more_severe(JsonbValue *old, JsonbValue *new)
{
	return severity_rank(new) > severity_rank(old);
}

static TimestampTz
end_of_deprecation(JsonbValue *deprecation)
{
	JsonbValue *until =
		is_object(deprecation) ? member(deprecation->val.binary.data, "until") : NULL;

	if (until == NULL)
		return DT_NOEND;
	return DatumGetTimestampTz(DirectFunctionCall3(
		timestamptz_in, CStringGetDatum(pnstrdup(until->val.string.val, until->val.string.len)),
		ObjectIdGetDatum(InvalidOid), Int32GetDatum(-1)));
}

static bool
if_postponed(JsonbValue *old, JsonbValue *new)
{
	return end_of_deprecation(new) > end_of_deprecation(old);
}

/* An element is known by its kind and name if it has a name, and else by all of it. */
static const char *
identity_of(JsonbValue *element)
{
	JsonbContainer *object = is_object(element) ? element->val.binary.data : NULL;
	const char *kind;

	if (object == NULL || member(object, "name") == NULL)
		return text_of(element);
	kind = text_of(member(object, "kind"));
	return psprintf("%s %s", kind ? kind : "", text_of(member(object, "name")));
}

static bool
if_any_is_new(JsonbValue *old, JsonbValue *new)
{
	DgMap known = {0};
	JsonbValue *element;

	for (uint32 i = 0;
		 is_array(old) && (element = getIthJsonbValueFromContainer(old->val.binary.data, i)); i++)
		dg_map_put(&known, identity_of(element), element);
	for (uint32 i = 0;
		 is_array(new) && (element = getIthJsonbValueFromContainer(new->val.binary.data, i)); i++)
	{
		JsonbValue *before = dg_map_get(&known, identity_of(element));

		if (before == NULL ||
			(is_object(element) && stricter_key(before->val.binary.data, element->val.binary.data)))
			return true;
	}
	return false;
}

/* A list of objects is a set of clauses. A list of names, such as a key's columns, is one value. */
static bool
by_its_form(JsonbValue *old, JsonbValue *new)
{
	if (is_object(old) && is_object(new))
		return stricter_key(old->val.binary.data, new->val.binary.data) != NULL;
	if (is_array(old) && is_array(new) &&
		is_object(getIthJsonbValueFromContainer(old->val.binary.data, 0)))
		return if_any_is_new(old, new);
	return if_stated_anew(old, new);
}

static const struct
{
	const char *key;
	Tightens tightens;
} keys[] = {
	{"base_types", never},
	{"constraints", if_any_is_new},
	{"deprecated", if_postponed},
	{"description", never},
	{"expect_every", never},
	{"include", if_any_is_new},
	{"labels", if_any_is_new},
	{"not_null", if_made_true},
	{"origin", never},
	{"reading", never},
	{"required", if_no_longer_false},
	{"rules", never}, /* dg_stricter_part compares the values that are in force */
	{"severity", if_more_severe},
	{"source", never},
	{"tests", never},
	{"validated", if_no_longer_false},
};

static Tightens
test_for(const char *key)
{
	for (int i = 0; i < DG_LENGTH(keys); i++)
		if (strcmp(keys[i].key, key) == 0)
			return keys[i].tightens;
	return by_its_form;
}

static const char *
stricter_key(JsonbContainer *old, JsonbContainer *new)
{
	dg_checkpoint();
	for (int side = 0; side < 2; side++)
	{
		JsonbIterator *iterator = JsonbIteratorInit(side == 0 ? new : old);
		JsonbIteratorToken token;
		JsonbValue value;

		while ((token = JsonbIteratorNext(&iterator, &value, true)) != WJB_DONE)
		{
			const char *key =
				token == WJB_KEY ? pnstrdup(value.val.string.val, value.val.string.len) : NULL;

			/* The second round is for the keys that only the old object has. */
			if (key != NULL && (side == 0 || member(new, key) == NULL) &&
				test_for(key)(member(old, key), member(new, key)))
				return key;
		}
	}
	return NULL;
}

const char *
dg_stricter_part(const DgShape *old, const DgShape *new)
{
	for (DgRule rule = 0; rule < DG_RULE_COUNT; rule++)
		if (dg_shape_rule(old, rule) != dg_shape_rule(new, rule) &&
			looser_values[rule] != (dg_shape_rule(new, rule) ? DG_YES : DG_NO))
			return dg_rule_names[rule];
	if (old->rules.unused_period != NULL &&
		dg_period_read(new->rules.unused_period, dg_rule_names[DG_ALLOW_UNUSED]) >
			dg_period_read(old->rules.unused_period, dg_rule_names[DG_ALLOW_UNUSED]))
		return dg_rule_names[DG_ALLOW_UNUSED];
	return stricter_key(&dg_shape_to_jsonb(old)->root, &dg_shape_to_jsonb(new)->root);
}
