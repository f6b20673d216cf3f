/* Reads the members of jsonb objects, and says what is wrong with a bad one. */
#include "postgres.h"

#include "mb/pg_wchar.h"

#include "server/compat.h"
#include "server/json_member.h"

#define SHOWN_BYTES 60

static const char *
owner_of(const DgMember *member)
{
	if (member->owner_name == NULL)
		return member->owner_kind;
	return psprintf("%s \"%s\"", member->owner_kind, member->owner_name);
}

char *
dg_json_string(const JsonbValue *value)
{
	return pnstrdup(value->val.string.val, value->val.string.len);
}

const char *
dg_json_excerpt(const JsonbValue *value)
{
	Jsonb *json = JsonbValueToJsonb((JsonbValue *) value);
	char *text = JsonbToCString(NULL, &json->root, SHOWN_BYTES);
	int length = (int) strlen(text);

	if (length <= SHOWN_BYTES)
		return text;
	return psprintf("%.*s...", pg_mbcliplen(text, length, SHOWN_BYTES), text);
}

void
dg_member_refuse(const DgMember *member, const char *wanted)
{
	dg_fail(DG_INVALID, "\"%s\" of %s must be %s, not %s", dg_json_string(&member->key),
			owner_of(member), wanted, dg_json_excerpt(&member->value));
}

void
dg_member_unknown(const DgMember *member)
{
	dg_fail(DG_INVALID, "unknown key \"%s\" in %s", dg_json_string(&member->key), owner_of(member));
}

JsonbValue
dg_json_root(Jsonb *json)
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

DgMember
dg_members_of(const JsonbValue *object, const char *kind)
{
	if (object->type != jbvBinary || !JsonContainerIsObject(object->val.binary.data))
		dg_fail(DG_INVALID, "%s must be a JSON object, not %s", kind, dg_json_excerpt(object));
	return (DgMember){.owner_kind = kind, .iterator = JsonbIteratorInit(object->val.binary.data)};
}

bool
dg_json_next(JsonbIterator **iterator, JsonbIteratorToken wanted, JsonbValue *value)
{
	JsonbIteratorToken token;

	while ((token = JsonbIteratorNext(iterator, value, true)) != WJB_DONE)
		if (token == wanted)
			return true;
	return false;
}

bool
dg_member_next(DgMember *member)
{
	return dg_json_next(&member->iterator, WJB_KEY, &member->key) &&
		   dg_json_next(&member->iterator, WJB_VALUE, &member->value);
}

static bool
spells(const JsonbValue *string, const char *word)
{
	return word != NULL && strlen(word) == (size_t) string->val.string.len &&
		   memcmp(string->val.string.val, word, string->val.string.len) == 0;
}

bool
dg_member_is(const DgMember *member, const char *key)
{
	return spells(&member->key, key);
}

bool
dg_member_is_stated(const DgMember *member)
{
	return member->value.type != jbvNull;
}

JsonbIterator *
dg_member_elements(const DgMember *member, const char *wanted)
{
	if (!dg_member_is_stated(member))
		return NULL;
	if (member->value.type != jbvBinary || !JsonContainerIsArray(member->value.val.binary.data))
		dg_member_refuse(member, wanted);
	return JsonbIteratorInit(member->value.val.binary.data);
}

const char *
dg_member_string(const DgMember *member)
{
	if (!dg_member_is_stated(member))
		return NULL;
	if (member->value.type != jbvString)
		dg_member_refuse(member, "a string");
	return dg_json_string(&member->value);
}

DgTristate
dg_member_flag(const DgMember *member)
{
	if (!dg_member_is_stated(member))
		return DG_UNSTATED;
	if (member->value.type != jbvBool)
		dg_member_refuse(member, "true or false");
	return member->value.val.boolean ? DG_YES : DG_NO;
}

int
dg_member_choice(const DgMember *member, const char *const *names, int count)
{
	DgStrings choices = {0};

	if (!dg_member_is_stated(member) && names[0] == NULL)
		return 0;
	for (int i = 0; i < count; i++)
		if (member->value.type == jbvString && spells(&member->value, names[i]))
			return i;
	for (int i = 0; i < count; i++)
		if (names[i] != NULL)
			DG_APPEND(choices, names[i]);
	dg_member_refuse(member, psprintf("one of %s", dg_strings_join(choices, ", ")));
}

DgStrings
dg_member_strings(const DgMember *member)
{
	JsonbIterator *elements = dg_member_elements(member, "an array of strings");
	DgStrings strings = {0};
	JsonbValue element;

	while (dg_json_next(&elements, WJB_ELEM, &element))
	{
		if (element.type != jbvString)
			dg_member_refuse(member, "an array of strings");
		DG_APPEND(strings, dg_json_string(&element));
	}
	return strings;
}
