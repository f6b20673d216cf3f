/*
 * Reads dbt's manifest.json, in which dbt has resolved a whole project: each node has its real
 * relation and its final settings, each version is a node, and so is each test.
 */
#include "postgres.h"

#include "exchange/dbt/model.h"
#include "exchange/dbt/tests.h"
#include "exchange/formats.h"

/* clang-format off */
static const char *const relation_types[] = {"model", "seed", "snapshot", "source"};

/* The keys that are read. The rest, most of the file, is SQL, macros and lineage. */
static const char *const root_keys[] = {"metadata", "nodes", "sources"};
static const char *const node_keys[] = {
	"resource_type", "name", "source_name", "schema", "alias", "identifier", "relation_name",
	"version", "latest_version", "description", "tags", "config", "contract", "columns",
	"constraints", "test_metadata", "column_name", "attached_node", "depends_on",
};
static const char *const config_keys[] = {
	"enabled", "materialized", "contract", "tags", "column_types", "where",
};
static const char *const column_keys[] = {"name", "data_type", "description", "quote", "constraints"};
/* clang-format on */

#define IS_LISTED(text, list)                                                                      \
	((text) != NULL &&                                                                             \
	 dg_strings_contain((DgStrings){(const char **) (list), DG_LENGTH(list)}, text))

typedef struct Reader
{
	List *models;  /* of DgDbtModel */
	DgMap by_id;   /* of DgDraft */
	DgMap by_name; /* likewise */
	DgDbtTargets targets;
	int undocumented;
} Reader;

bool
dg_dbt_manifest_recognises(const DgYaml *root)
{
	return dg_yaml_get(dg_yaml_get(root, "metadata"), "dbt_schema_version") != NULL;
}

bool
dg_dbt_manifest_filter(const char *const *keys, int depth)
{
	if (depth == 1)
		return IS_LISTED(keys[0], root_keys);
	if (depth == 3)
		return IS_LISTED(keys[2], node_keys);
	if (depth == 4 && dg_same(keys[2], "config"))
		return IS_LISTED(keys[3], config_keys);
	if (depth == 4 && dg_same(keys[2], "depends_on"))
		return dg_same(keys[3], "nodes");
	if (depth == 5 && dg_same(keys[2], "columns"))
		return IS_LISTED(keys[4], column_keys);
	return true;
}

/* "relation_name" is the name as dbt writes it into SQL, so it shows whether dbt quotes it. */
static DgRelationName
relation_of(const DgYaml *node, const char *name)
{
	const char *rendered = dg_yaml_text(node, "relation_name");
	const char *alias = dg_yaml_text(node, dg_yaml_get(node, "alias") ? "alias" : "identifier");
	DgRelationName relation;

	if (rendered != NULL && dg_dbt_relation_parse(rendered, &relation))
		return dg_draft_relation(relation.schema, relation.name);
	return dg_draft_relation(dg_yaml_text(node, "schema"), alias ? alias : name);
}

/* Lets ref() and source() find the node, and gives a model's bare name to its latest version. */
static void
add_targets(Reader *reader, const DgYaml *node, const char *name, DgDraft *draft)
{
	const char *source = dg_yaml_text(node, "source_name");
	const char *version = dg_yaml_text(node, "version");
	const char *latest = dg_yaml_text(node, "latest_version");

	dg_map_put(&reader->targets,
			   source ? dg_dbt_target_key("source", source, name)
					  : dg_dbt_target_key("ref", name, version),
			   draft);
	if (version != NULL && latest != NULL && dg_compare_model_versions(version, latest) == 0)
	{
		dg_map_put(&reader->targets, dg_dbt_target_key("ref", name, NULL), draft);
		draft->alias = dg_default_contract_name(dg_draft_relation(draft->relation.schema, name));
	}
}

/* The documented columns, and those of a seed that only its "column_types" names. */
static List *
columns_of(const DgYaml *node)
{
	const DgYaml *types = dg_yaml_mapping(dg_yaml_mapping(node, "config"), "column_types");
	DgYamlMembers documented = dg_yaml_members(dg_yaml_mapping(node, "columns"));
	DgYamlMembers typed = dg_yaml_members(types);
	DgMap by_name = {0};
	List *columns = NIL;

	for (int i = 0; i < documented.count; i++)
	{
		const DgYaml *column = documented.items[i].value;

		if (column->kind != DG_YAML_MAPPING)
			dg_yaml_fail(column, "a column must be a mapping");
		columns = lappend(columns, (DgYaml *) column);
		if (typed.count > 0)
			dg_map_put(&by_name, documented.items[i].key, column);
	}
	for (int i = 0; i < typed.count; i++)
	{
		DgYaml *column = dg_map_get(&by_name, typed.items[i].key);

		if (column == NULL)
		{
			column = dg_yaml_new(DG_YAML_MAPPING);
			dg_yaml_put_text(column, "name", typed.items[i].key);
			columns = lappend(columns, column);
		}
		dg_yaml_put_text(column, "data_type", typed.items[i].value->text);
	}
	return columns;
}

static void
find_relation(Reader *reader, const char *id, const DgYaml *node)
{
	const char *name = dg_yaml_required_text(node, "name", "a node");
	DgDbtModel model = {.node = node, .columns = columns_of(node)};

	if (dg_same(dg_dbt_setting(&model, "materialized"), "ephemeral"))
		return;
	model.draft = dg_draft_new(relation_of(node, name));
	add_targets(reader, node, name, model.draft);
	if (model.columns == NIL)
		reader->undocumented++;
	else if (dg_map_get(&reader->by_name, model.draft->name) != NULL)
		ereport(NOTICE, errmsg("[%s] of \"%s\" is skipped: an earlier node has the same relation",
							   model.draft->name, id));
	else
	{
		dg_map_put(&reader->by_name, model.draft->name, model.draft);
		dg_map_put(&reader->by_id, id, model.draft);
		reader->models =
			lappend(reader->models, memcpy(palloc(sizeof(model)), &model, sizeof(model)));
	}
}

static void
find_relations(Reader *reader, DgYamlMembers nodes)
{
	for (int i = 0; i < nodes.count; i++)
	{
		const DgYaml *node = nodes.items[i].value;
		const char *type = dg_yaml_required_text(node, "resource_type", "a node");

		if (IS_LISTED(type, relation_types))
			find_relation(reader, nodes.items[i].key, node);
	}
}

static void
read_test(const Reader *reader, const DgYaml *node)
{
	const DgYaml *metadata = dg_yaml_mapping(node, "test_metadata");
	const char *id = dg_yaml_text(node, "attached_node");
	const DgDraft *draft;

	/* A singular test has no metadata, and a package's test has a namespace. */
	if (metadata == NULL || dg_yaml_get(metadata, "namespace") != NULL)
		return;

	/* A source's tests are not attached to it. */
	if (id == NULL)
	{
		DgStrings parents = dg_yaml_texts(dg_yaml_mapping(node, "depends_on"), "nodes");

		id = parents.count == 1 ? parents.items[0] : "";
	}
	if ((draft = dg_map_get(&reader->by_id, id)) != NULL)
		dg_dbt_add_test(dg_dbt_tested_column(draft, dg_yaml_get(metadata, "kwargs")),
						dg_yaml_text(metadata, "name"), node);
}

List *
dg_dbt_manifest_read(const DgYaml *root, const char *schema)
{
	const char *kind =
		dg_yaml_required_text(dg_yaml_get(root, "metadata"), "dbt_schema_version", "the metadata");
	DgYamlMembers nodes = dg_yaml_members(dg_yaml_mapping(root, "nodes"));
	Reader reader = {0};
	List *drafts = NIL;
	ListCell *cell;

	if (strstr(kind, "/manifest/") == NULL)
		ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
				errmsg("this file of dbt's is not its manifest"),
				errdetail("Its schema is \"%s\".", kind), errhint("Import target/manifest.json."));
	if (schema != NULL)
		ereport(
			NOTICE,
			errmsg(
				"a manifest gives the schema of each relation, so \"%s\" is not used as a default",
				schema));

	/* Models come first, since a source often names a relation that the project builds. */
	find_relations(&reader, nodes);
	find_relations(&reader, dg_yaml_members(dg_yaml_mapping(root, "sources")));
	foreach(cell, reader.models)
	{
		const DgDbtModel *model = lfirst(cell);

		dg_dbt_read_model(model, &reader.targets);
		drafts = dg_draft_finish(drafts, model->draft);
	}
	for (int i = 0; i < nodes.count; i++)
		read_test(&reader, nodes.items[i].value);

	if (reader.undocumented > 0)
		ereport(NOTICE,
				errmsg_plural("%d relation is skipped: the manifest lists no columns for it",
							  "%d relations are skipped: the manifest lists no columns for them",
							  reader.undocumented, reader.undocumented));
	return drafts;
}
