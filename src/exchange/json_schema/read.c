/* Reads a JSON Schema as one contract for documents, and an OpenAPI file as one for each schema. */
#include "postgres.h"

#include "exchange/formats.h"
#include "exchange/json_schema/paths.h"

/* For all of a file's contracts together. */
#define MAX_PATHS 500000

typedef struct Dialect
{
	const char *mark; /* part of "$schema" */
	const char *id_key;
	bool ref_stands_alone;
	bool point_zero_is_whole;
} Dialect;

/* The last row is for a file that names no draft. It refuses nothing that any draft accepts. */
static const Dialect dialects[] = {
	{"draft-04", "id", true, false},
	{"draft/20", "$id", false, true},
	{"", "$id", true, true},
};

static DgSchemaFile
open_file(const DgYaml *root, const char *draft)
{
	const Dialect *dialect = dialects;

	while (strstr(draft, dialect->mark) == NULL)
		dialect++;
	return (DgSchemaFile){.index = dg_schema_index(root, dialect->id_key),
						  .ref_stands_alone = dialect->ref_stands_alone,
						  .point_zero_is_whole = dialect->point_zero_is_whole};
}

/* NULL, with a NOTICE, for a scalar. */
static DgDraft *
read_schema(DgSchemaFile *file, const DgYaml *root, const DgYaml *node, const char *name)
{
	DgDraft *draft = dg_draft_new_unbound(name);

	draft->shape->origin = DG_JSON;
	draft->description = dg_yaml_text(node, "description");
	if (dg_schema_read_paths(file, dg_schema_at_top(file, node, root), draft))
		return draft;
	ereport(NOTICE, errmsg("[%s] is skipped: it is neither an object nor an array", name));
	return NULL;
}

bool
dg_json_schema_recognises(const DgYaml *root)
{
	static const char *const keywords[] = {
		"properties", "items", "$ref", "allOf", "anyOf", "oneOf", "additionalProperties"};
	const DgYaml *draft = dg_yaml_get(root, "$schema");

	if (draft != NULL && draft->text != NULL && strstr(draft->text, "json-schema.org") != NULL)
		return true;
	for (int i = 0; i < DG_LENGTH(keywords); i++)
		if (dg_yaml_get(root, keywords[i]) != NULL)
			return dg_yaml_get(root, "models") == NULL && dg_yaml_get(root, "sources") == NULL;
	return false;
}

List *
dg_json_schema_read(const DgYaml *root, const char *schema)
{
	const char *title = dg_yaml_text(root, "title");
	const char *version = dg_yaml_text(root, "$schema");
	DgSchemaFile file = open_file(root, version ? version : "");
	DgDraft *draft;

	if (title == NULL)
		ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
				errmsg("the JSON Schema has no \"title\""),
				errhint("Give it one: the title is the contract's name."));
	draft = read_schema(&file, root, root, title);
	return draft ? list_make1(draft) : NIL;
}

bool
dg_openapi_recognises(const DgYaml *root)
{
	return dg_yaml_get(root, "openapi") != NULL || dg_yaml_get(root, "swagger") != NULL;
}

List *
dg_openapi_read(const DgYaml *root, const char *schema)
{
	const char *version = dg_yaml_text(root, dg_yaml_get(root, "openapi") ? "openapi" : "swagger");
	DgYamlMembers schemas =
		dg_yaml_members(dg_yaml_mapping(dg_yaml_mapping(root, "components"), "schemas"));
	DgSchemaFile file;
	List *drafts = NIL;
	int paths = 0;

	if (version == NULL || strtol(version, NULL, 10) != 3)
		dg_fail(DG_INVALID, "only version 3 of OpenAPI can be imported, not \"%s\"",
				version ? version : "");

	/* From 3.1 on, OpenAPI's schemas are those of draft 2020-12. */
	file = open_file(root, strncmp(version, "3.0", strlen("3.0")) == 0 ? "" : "draft/2020-12");
	file.is_openapi = true;
	for (int i = 0; i < schemas.count; i++)
	{
		DgDraft *draft = read_schema(&file, root, schemas.items[i].value, schemas.items[i].key);

		if (draft == NULL)
			continue;
		drafts = lappend(drafts, draft);
		if ((paths += draft->shape->columns.count) > MAX_PATHS)
			dg_fail(DG_PAST_LIMIT,
					"the file's schemas have more than %d paths, with their references expanded",
					MAX_PATHS);
	}
	return drafts;
}
