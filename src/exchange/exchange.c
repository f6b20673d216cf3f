/* Tells the formats apart, and hands the work to the right one. */
#include "postgres.h"

#include "core/support/map.h"
#include "exchange/formats.h"

#define BYTE_ORDER_MARK "\xEF\xBB\xBF"

static const struct
{
	const char *name;
	char *(*write)(List *drafts);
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

static List *
read_yaml_document(const DgYaml *root, const char *schema)
{
	if (root->kind == DG_YAML_NULL)
		return NIL;
	if (root->kind != DG_YAML_MAPPING)
		dg_yaml_fail(
			root,
			"expected a driftguard export, a dbt or KelpMesh schema file, or an ODCS contract");
	if (dg_same(dg_yaml_text(root, "kind"), "DataContract") || dg_yaml_get(root, "schema") != NULL)
		return dg_odcs_read(root, schema);
	return dg_dbt_read(root, schema);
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

List *
dg_read_contracts(const char *text, const char *schema)
{
	List *drafts = NIL;
	ListCell *cell;

	text = without_mark(text);
	if (!dg_native_read(text, &drafts))
	{
		List *roots = dg_yaml_parse(text);

		foreach(cell, roots)
			drafts = list_concat(drafts, read_yaml_document(lfirst(cell), schema));
	}
	else if (schema != NULL)
		ereport(NOTICE,
				errmsg("schema \"%s\" is not used: an export names its own relations", schema));

	require_distinct_names(drafts);
	if (drafts == NIL)
		ereport(NOTICE, errmsg("the document has no contract to import"));
	return drafts;
}

List *
dg_read_model(const char *name, const char *sql, const char *schema)
{
	return dg_model_read(name, without_mark(sql), schema);
}

char *
dg_write_contracts(List *drafts, const char *format)
{
	for (int i = 0; i < DG_LENGTH(writers); i++)
		if (pg_strcasecmp(format, writers[i].name) == 0)
			return writers[i].write(drafts);
	dg_fail(DG_INVALID, "format must be json, dbt or odcs, not \"%s\"", format);
}
