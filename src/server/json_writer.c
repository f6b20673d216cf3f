/* Writes the members of jsonb objects. */
#include "postgres.h"

#include "server/json_writer.h"

void
dg_json_push_string(JsonbParseState **state, JsonbIteratorToken token, const char *text)
{
	JsonbValue value = {.type = jbvString};

	value.val.string.val = (char *) text;
	value.val.string.len = (int) strlen(text);
	pushJsonbValue(state, token, &value);
}

void
dg_json_begin(JsonbParseState **state, const char *key, JsonbIteratorToken token)
{
	dg_json_push_string(state, WJB_KEY, key);
	pushJsonbValue(state, token, NULL);
}

void
dg_json_put_string(JsonbParseState **state, const char *key, const char *text)
{
	if (text == NULL)
		return;
	dg_json_push_string(state, WJB_KEY, key);
	dg_json_push_string(state, WJB_VALUE, text);
}

void
dg_json_put_flag(JsonbParseState **state, const char *key, DgTristate flag)
{
	JsonbValue value = {.type = jbvBool, .val.boolean = flag == DG_YES};

	if (flag == DG_UNSTATED)
		return;
	dg_json_push_string(state, WJB_KEY, key);
	pushJsonbValue(state, WJB_VALUE, &value);
}

void
dg_json_put_strings(JsonbParseState **state, const char *key, DgStrings strings, bool even_if_empty)
{
	if (strings.count == 0 && !even_if_empty)
		return;
	dg_json_begin(state, key, WJB_BEGIN_ARRAY);
	for (int i = 0; i < strings.count; i++)
		dg_json_push_string(state, WJB_ELEM, strings.items[i]);
	pushJsonbValue(state, WJB_END_ARRAY, NULL);
}
