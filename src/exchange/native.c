/*
 * Our own JSON format, which loses nothing but history.
 *
 * It holds no version number or time, so that a file changes only when a contract does. A change
 * to the format that an older reader would misread takes a new FORMAT_VERSION.
 */
#include "postgres.h"

#include "utils/json.h"
#include "utils/memutils.h"
#include "utils/numeric.h"

#include "exchange/formats.h"
#include "server/shape_json.h"
#include "server/value.h"

#define FORMAT_VERSION "1"

static const char *const contract_keys[] = {"name",	   "relation", "mode",		  "shape",
											"tags",	   "vendor",   "description", "alias",
											"retired", "watched",  "expect_every"};
static const char *const watch_keys[] = {"schema", "mode", "rules", "include", "exclude"};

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

static DgStrings
strings_member(JsonbContainer *object, const char *key)
{
	DgStrings strings = {0};
	ListCell *cell;

	foreach(cell, array_member(object, key, true))
		DG_APPEND(strings, string_of(lfirst(cell)));
	return strings;
}

/* People edit these files, and a misspelt "mode" must not pass for none. */
static void
require_known_keys(JsonbContainer *object, const char *const *keys, int count, const char *what)
{
	DgStrings known = {(const char **) keys, count};
	JsonbIterator *iterator = JsonbIteratorInit(object);
	JsonbIteratorToken token;
	JsonbValue key;

	while ((token = JsonbIteratorNext(&iterator, &key, true)) != WJB_DONE)
		if (token == WJB_KEY && !dg_strings_contain(known, string_of(&key)))
			dg_fail(DG_INVALID, "unknown key \"%s\" in an exported %s", string_of(&key), what);
}

static void
read_contract(JsonbContainer *contract, DgDraft *draft)
{
	JsonbValue *shape = member(contract, "shape", jbvBinary, "an object");
	const char *relation = string_member(contract, "relation");

	require_known_keys(contract, contract_keys, DG_LENGTH(contract_keys), "contract");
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
	draft->watched = flag_member(contract, "watched");
	draft->tags = strings_member(contract, "tags");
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

static DgDraftWatch *
read_watch(JsonbContainer *object)
{
	DgDraftWatch *watch = palloc0(sizeof(DgDraftWatch));
	JsonbValue *rules = member(object, "rules", jbvBinary, "an object");

	require_known_keys(object, watch_keys, DG_LENGTH(watch_keys), "watch");
	watch->schema = string_member(object, "schema");
	watch->mode = string_member(object, "mode");
	if (watch->schema == NULL || watch->mode == NULL)
		dg_fail(DG_INVALID, "an exported watch needs a \"schema\" and a \"mode\"");
	watch->include = dg_include_named(strings_member(object, "include"));
	watch->exclude = strings_member(object, "exclude");
	if (rules != NULL)
		watch->rules = dg_rules_from_jsonb(JsonbValueToJsonb(rules));
	return watch;
}

DgDraftFile
dg_native_read(const char *text)
{
	Jsonb *root = parse(text);
	JsonbValue *version = member(&root->root, DG_NATIVE_KEY, jbvNumeric, "a number");
	DgDraftFile file = {0};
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
		file.drafts =
			lappend(file.drafts, read_draft(((JsonbValue *) lfirst(cell))->val.binary.data));
	foreach(cell, array_member(&root->root, "watches", false))
		file.watches =
			lappend(file.watches, read_watch(((JsonbValue *) lfirst(cell))->val.binary.data));
	return file;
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
write_strings(StringInfo json, const char *key, DgStrings strings)
{
	if (strings.count == 0)
		return;
	appendStringInfo(json, ",\"%s\":", key);
	for (int i = 0; i < strings.count; i++)
	{
		appendStringInfoChar(json, i == 0 ? '[' : ',');
		escape_json(json, strings.items[i]);
	}
	appendStringInfoChar(json, ']');
}

static void
write_contract(StringInfo json, const void *item)
{
	const DgDraft *draft = item;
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
	write_strings(json, "tags", draft->tags);
	appendStringInfo(json, "%s%s}", draft->retired ? ",\"retired\":true" : "",
					 draft->watched ? ",\"watched\":true" : "");
}

static void
write_watch(StringInfo json, const void *item)
{
	const DgDraftWatch *watch = item;
	Jsonb *carrier = dg_shape_to_jsonb(&(DgShape){.rules = watch->rules});
	JsonbValue *rules = member(&carrier->root, "rules", jbvBinary, "an object");

	appendStringInfo(json, "{\"rules\":%s",
					 rules ? JsonbToCString(NULL, rules->val.binary.data, 0) : "{}");
	write_string(json, "schema", watch->schema);
	write_string(json, "mode", watch->mode);
	write_strings(json, "include", dg_include_names(watch->include));
	write_strings(json, "exclude", watch->exclude);
	appendStringInfoChar(json, '}');
}

/* Items are indented one at a time, since all of them may be too large for one jsonb. */
static void
write_array(StringInfo output, const char *key, List *items,
			void (*write)(StringInfo, const void *))
{
	MemoryContext memory =
		AllocSetContextCreate(CurrentMemoryContext, "driftguard export", ALLOCSET_DEFAULT_SIZES);
	MemoryContext caller = MemoryContextSwitchTo(memory);
	ListCell *cell;

	appendStringInfo(output, ", \"%s\": [", key);
	foreach(cell, items)
	{
		StringInfo compact = makeStringInfo();

		write(compact, lfirst(cell));
		appendStringInfoString(output, foreach_current_index(cell) == 0 ? "\n" : ",\n");
		JsonbToCStringIndent(output, &parse(compact->data)->root, compact->len);
		MemoryContextReset(memory);
	}
	appendStringInfoString(output, "\n]");
	MemoryContextSwitchTo(caller);
	MemoryContextDelete(memory);
}

char *
dg_native_write(DgDraftFile file)
{
	StringInfo output = makeStringInfo();

	appendStringInfoString(output, "{\"" DG_NATIVE_KEY "\": " FORMAT_VERSION);
	write_array(output, "contracts", file.drafts, write_contract);
	if (file.watches != NIL)
		write_array(output, "watches", file.watches, write_watch);
	appendStringInfoString(output, "}\n");
	return output->data;
}
