/* Tells the formats apart, and hands the work to the right one. */
#include "postgres.h"

#include "core/support/map.h"
#include "exchange/exchange.h"
#include "exchange/formats.h"
#include "exchange/yaml/json.h"
#include "exchange/yaml/parse.h"

#define BYTE_ORDER_MARK "\xEF\xBB\xBF"
#define SPACE " \t\r\n"

/* Another tool's format. A file has the first one that recognises the top of its tree. */
typedef struct Format
{
	bool (*recognises)(const DgYaml *root); /* NULL takes any file */
	List *(*read)(const DgYaml *root, const char *schema);
	DgJsonFilter *filter; /* NULL keeps all of a JSON file */
} Format;

static const Format formats[] = {
	{dg_dbt_manifest_recognises, dg_dbt_manifest_read, dg_dbt_manifest_filter},
	{dg_odcs_recognises, dg_odcs_read, NULL},
	{dg_openapi_recognises, dg_openapi_read, NULL},
	{dg_json_schema_recognises, dg_json_schema_read, NULL},
	{NULL, dg_dbt_schema_file_read, NULL},
};

static const struct
{
	const char *name;
	char *(*write)(DgDraftFile file);
} writers[] = {
	{"json", dg_native_write},
	{"dbt", dg_dbt_write},
	{"odcs", dg_odcs_write},
};

static const char *
without_mark(const char *text)
{
	size_t length = strlen(BYTE_ORDER_MARK);

	return strncmp(text, BYTE_ORDER_MARK, length) == 0 ? text + length : text;
}

static const Format *
format_of(const DgYaml *root)
{
	const Format *format = formats;

	if (root->kind != DG_YAML_MAPPING)
		dg_yaml_fail(
			root,
			"expected a driftguard export, or a file of dbt, KelpMesh, ODCS, JSON Schema or OpenAPI");
	while (format->recognises != NULL && !format->recognises(root))
		format++;
	return format;
}

/* Enough of a JSON file to tell its format. */
static bool
is_at_top(const char *const *keys, int depth)
{
	return depth == 1 || (depth == 2 && dg_same(keys[0], "metadata"));
}

/* YAML can start with a brace too, but seldom with a quoted key after it. */
static bool
looks_like_json(const char *text)
{
	text += strspn(text, SPACE);
	return text[0] == '{' && text[1 + strspn(text + 1, SPACE)] == '"';
}

/* If what looks like JSON is not YAML either, the JSON parser's error is the one that helps. */
static List *
parse_yaml(const char *text)
{
	MemoryContext memory = CurrentMemoryContext;
	List *volatile roots = NIL;

	PG_TRY();
	{
		roots = dg_yaml_parse(text);
	}
	PG_CATCH();
	{
		if (!looks_like_json(text) || geterrcode() == ERRCODE_QUERY_CANCELED)
			PG_RE_THROW();
		MemoryContextSwitchTo(memory);
		FlushErrorState();
		dg_json_require_valid(text);
	}
	PG_END_TRY();
	return roots;
}

static DgDraftFile
read_export(const char *text, const char *schema)
{
	if (schema != NULL)
		ereport(
			NOTICE,
			errmsg(
				"an export gives the schema of each relation, so \"%s\" is not used as a default",
				schema));
	return dg_native_read(text);
}

static DgDraftFile
read_file(const char *text, const char *schema)
{
	const DgYaml *top = looks_like_json(text) ? dg_json_try_parse(text, is_at_top) : NULL;
	List *drafts = NIL;
	ListCell *cell;

	if (dg_yaml_get(top, DG_NATIVE_KEY) != NULL)
		return read_export(text, schema);
	if (top != NULL)
		return (DgDraftFile){
			.drafts = format_of(top)->read(dg_json_parse(text, format_of(top)->filter), schema)};

	foreach(cell, parse_yaml(text))
	{
		const DgYaml *root = lfirst(cell);

		if (dg_yaml_get(root, DG_NATIVE_KEY) != NULL)
			dg_json_require_valid(text);
		if (root->kind != DG_YAML_NULL)
			drafts = list_concat(drafts, format_of(root)->read(root, schema));
	}
	return (DgDraftFile){.drafts = drafts};
}

static void
require_distinct_names(List *drafts)
{
	DgMap seen = {0};
	ListCell *cell;

	foreach(cell, drafts)
	{
		const DgDraft *draft = lfirst(cell);

		if (dg_map_put(&seen, draft->name, draft) != NULL)
			dg_fail(DG_INVALID, "the document declares contract \"%s\" twice", draft->name);
	}
}

DgDraftFile
dg_read_contracts(const char *text, const char *schema)
{
	DgDraftFile file = read_file(without_mark(text), schema);

	require_distinct_names(file.drafts);
	if (file.drafts == NIL && file.watches == NIL)
		ereport(NOTICE, errmsg("the document has no contract to import"));
	return file;
}

DgDraftFile
dg_read_model(const char *name, const char *sql, const char *schema)
{
	return (DgDraftFile){.drafts = dg_sql_model_read(name, without_mark(sql), schema)};
}

static List *
without_functions(List *drafts, const char *format)
{
	List *others = NIL;
	ListCell *cell;

	foreach(cell, drafts)
	{
		DgDraft *draft = lfirst(cell);

		if (draft->shape->signature == NULL)
			others = lappend(others, draft);
		else
			ereport(NOTICE,
					errmsg("[%s] is left out: %s has no form for a function", draft->name, format));
	}
	return others;
}

char *
dg_write_contracts(DgDraftFile file, const char *format)
{
	for (int i = 0; i < DG_LENGTH(writers); i++)
		if (pg_strcasecmp(format, writers[i].name) == 0)
		{
			if (writers[i].write != dg_native_write)
				file.drafts = without_functions(file.drafts, writers[i].name);
			return writers[i].write(file);
		}
	dg_fail(DG_INVALID, "format must be json, dbt or odcs, not \"%s\"", format);
}
