/*
 * Our own JSON format, which loses nothing but history.
 *
 * It holds no version number or time, so that a file changes only when a contract does. A change
 * to the format that an older reader would misread takes a new FORMAT_VERSION.
 */
#include "postgres.h"

#include "utils/json.h"
#include "utils/numeric.h"

#include "exchange/formats.h"
#include "server/shape_json.h"
#include "server/value.h"

#define FORMAT_VERSION "1"

static const char *const contract_keys[] = {"name",	   "relation",	  "mode",		 "shape",
											"tags",	   "vendor",	  "description", "alias",
											"retired", "expect_every"};

static Jsonb *
parse(const char *text)
{
	return DatumGetJsonbP(dg_jsonb_from_text(text).datum);
}

static bool
is_object(const JsonbValue *value)
{
	return value->type == jbvBinary && JsonContainerIsObject(value->val.binary.data);
}

static char *
string_of(const JsonbValue *value)
{
	return pnstrdup(value->val.string.val, value->val.string.len);
}

/* NULL if the key is absent or null. */
static JsonbValue *
member(JsonbContainer *object, const char *key, enum jbvType type, const char *wanted)
{
	JsonbValue *value = getKeyJsonValueFromContainer(object, key, (int) strlen(key), NULL);

	if (value == NULL || value->type == jbvNull)
		return NULL;
	if (value->type != type)
		dg_fail(DG_INVALID, "\"%s\" in an export must be %s", key, wanted);
	return value;
}

static const char *
string_member(JsonbContainer *object, const char *key)
{
	JsonbValue *value = member(object, key, jbvString, "a string");

	return value ? string_of(value) : NULL;
}

static bool
flag_member(JsonbContainer *object, const char *key)
{
	JsonbValue *value = member(object, key, jbvBool, "true or false");

	return value != NULL && value->val.boolean;
}

/* A list of JsonbValue: strings, or else objects. */
static List *
array_member(JsonbContainer *object, const char *key, bool of_strings)
{
	const char *wanted = of_strings ? "an array of strings" : "an array of objects";
	JsonbValue *array = member(object, key, jbvBinary, wanted);
	List *elements = NIL;

	if (array == NULL)
		return NIL;
	if (is_object(array))
		dg_fail(DG_INVALID, "\"%s\" in an export must be %s", key, wanted);
	for (uint32 i = 0; i < JsonContainerSize(array->val.binary.data); i++)
	{
		JsonbValue *element = getIthJsonbValueFromContainer(array->val.binary.data, i);

		if (of_strings ? element->type != jbvString : !is_object(element))
			dg_fail(DG_INVALID, "\"%s\" in an export must be %s", key, wanted);
		elements = lappend(elements, element);
	}
	return elements;
}

/* People edit these files, and a misspelt "mode" must not pass for none. */
static void
require_known_keys(JsonbContainer *contract)
{
	DgStrings known = {(const char **) contract_keys, DG_LENGTH(contract_keys)};
	JsonbIterator *iterator = JsonbIteratorInit(contract);
	JsonbIteratorToken token;
	JsonbValue key;

	while ((token = JsonbIteratorNext(&iterator, &key, true)) != WJB_DONE)
		if (token == WJB_KEY && !dg_strings_contain(known, string_of(&key)))
			dg_fail(DG_INVALID, "unknown key \"%s\" in an exported contract", string_of(&key));
}

static void
read_contract(JsonbContainer *contract, DgDraft *draft)
{
	JsonbValue *shape = member(contract, "shape", jbvBinary, "an object");
	const char *relation = string_member(contract, "relation");
	ListCell *cell;

	require_known_keys(contract);
	if (shape == NULL)
		dg_fail(DG_INVALID, "an exported contract has no \"shape\"");
	draft->shape = dg_shape_from_jsonb(JsonbValueToJsonb(shape));
	if (relation != NULL)
		draft->relation = dg_relation_name_resolve(relation);
	draft->mode = string_member(contract, "mode");
	draft->vendor = string_member(contract, "vendor");
	draft->expect_every = string_member(contract, "expect_every");
	draft->description = string_member(contract, "description");
	draft->alias = string_member(contract, "alias");
	draft->retired = flag_member(contract, "retired");
	foreach(cell, array_member(contract, "tags", true))
		DG_APPEND(draft->tags, string_of(lfirst(cell)));
}

static DgDraft *
read_draft(JsonbContainer *contract)
{
	DgDraft *draft = palloc0(sizeof(DgDraft));
	ErrorContextCallback context = {error_context_stack, dg_draft_error_context, draft};

	draft->is_complete = true;
	draft->name = string_member(contract, "name");
	if (draft->name == NULL)
		dg_fail(DG_INVALID, "an exported contract has no \"name\"");
	error_context_stack = &context;
	read_contract(contract, draft);
	error_context_stack = context.previous;
	return draft;
}

List *
dg_native_read(const char *text)
{
	Jsonb *root = parse(text);
	JsonbValue *version = member(&root->root, DG_NATIVE_KEY, jbvNumeric, "a number");
	List *drafts = NIL;
	const char *number;
	ListCell *cell;

	if (version == NULL)
		dg_fail(DG_INVALID, "\"" DG_NATIVE_KEY "\" in an export must be a number");
	number = numeric_normalize(version->val.numeric);
	if (strcmp(number, FORMAT_VERSION) != 0)
		ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
				errmsg("the export has format %s, and this driftguard reads format %s", number,
					   FORMAT_VERSION),
				errhint("Update the extension."));
	foreach(cell, array_member(&root->root, "contracts", false))
		drafts = lappend(drafts, read_draft(((JsonbValue *) lfirst(cell))->val.binary.data));
	return drafts;
}

static void
write_string(StringInfo json, const char *key, const char *text)
{
	if (text == NULL)
		return;
	appendStringInfo(json, ",\"%s\":", key);
	escape_json(json, text);
}

static void
write_contract(StringInfo json, const DgDraft *draft)
{
	Jsonb *shape = dg_shape_to_jsonb(draft->shape);

	appendStringInfoString(json, "{\"shape\":");
	JsonbToCString(json, &shape->root, (int) VARSIZE(shape));
	write_string(json, "name", draft->name);
	write_string(json, "relation", dg_relation_text(draft->relation));
	write_string(json, "mode", draft->mode);
	write_string(json, "vendor", draft->vendor);
	write_string(json, "expect_every", draft->expect_every);
	write_string(json, "description", draft->description);
	write_string(json, "alias", draft->alias);
	for (int i = 0; i < draft->tags.count; i++)
	{
		appendStringInfoString(json, i == 0 ? ",\"tags\":[" : ",");
		escape_json(json, draft->tags.items[i]);
	}
	appendStringInfo(json, "%s%s}", draft->tags.count ? "]" : "",
					 draft->retired ? ",\"retired\":true" : "");
}

/* Contracts are indented one at a time, since all of them may be too large for one jsonb. */
char *
dg_native_write(List *drafts)
{
	StringInfo file = makeStringInfo();
	StringInfo compact = makeStringInfo();
	ListCell *cell;

	appendStringInfoString(file, "{\"" DG_NATIVE_KEY "\": " FORMAT_VERSION ", \"contracts\": [");
	foreach(cell, drafts)
	{
		Jsonb *contract;

		resetStringInfo(compact);
		write_contract(compact, lfirst(cell));
		contract = parse(compact->data);
		appendStringInfoString(file, foreach_current_index(cell) == 0 ? "\n" : ",\n");
		JsonbToCStringIndent(file, &contract->root, compact->len);
	}
	appendStringInfoString(file, "\n]}\n");
	return file->data;
}
