/*
 * Reads the models and sources of a dbt or KelpMesh schema file.
 *
 * A first pass finds each one's relation, so that a foreign key can refer to a later model.
 */
#include "postgres.h"

#include "catalog/namespace.h"

#include "exchange/dbt/jinja.h"
#include "exchange/dbt/model.h"
#include "exchange/formats.h"

typedef struct Reader
{
	const char *schema; /* the caller's, or NULL */
	List *models;		/* of DgDbtModel */
	DgDbtTargets targets;
	DgMap names; /* of the drafts so far */
	int64 inherited_nodes;
} Reader;

static void
add_model(Reader *reader, DgDbtModel model, const char *target_key)
{
	reader->models = lappend(reader->models, memcpy(palloc(sizeof(model)), &model, sizeof(model)));
	dg_map_put(&reader->targets, target_key, model.draft);
	dg_map_put(&reader->names, model.draft->name, model.draft);
}

/* NULL, with a NOTICE, if only dbt can tell the relation's name. */
static DgDraft *
new_draft(const char *schema, const char *name)
{
	if (!dg_jinja_is_template(name))
		return dg_draft_new(dg_draft_relation(schema, dg_jinja_unescape(name)));
	ereport(NOTICE, errmsg("[%s] is skipped: its name is a template", name));
	return NULL;
}

/* Our own export says under "meta" where a model came from. */
static DgDraft *
new_model_draft(const Reader *reader, const DgDbtModel *model, const char *default_name)
{
	const DgYaml *meta = dg_yaml_mapping(dg_dbt_holder(model, "meta"), "meta");
	const DgYaml *origin = reader->schema ? NULL : dg_yaml_mapping(meta, "driftguard");
	const char *schema =
		origin ? dg_jinja_unescape(dg_yaml_text(origin, "schema")) : reader->schema;
	const char *alias = dg_dbt_setting(model, "alias");
	DgDraft *draft = new_draft(schema, alias ? alias : default_name);

	if (draft != NULL && dg_yaml_text(origin, "contract") != NULL)
		draft->name = dg_jinja_unescape(dg_yaml_text(origin, "contract"));
	return draft;
}

static const char *
latest_version(const DgYaml *node)
{
	const char *latest = dg_yaml_text(node, "latest_version");
	ListCell *cell;

	if (latest != NULL)
		return latest;
	foreach(cell, dg_yaml_mappings(node, "versions"))
	{
		const char *version = dg_yaml_required_text(lfirst(cell), "v", "a version");

		if (latest == NULL || dg_compare_model_versions(version, latest) > 0)
			latest = version;
	}
	return latest;
}

static void
find_versions(Reader *reader, const DgYaml *node, const char *name)
{
	const char *latest = latest_version(node);
	ListCell *cell;

	/* Each version is a copy of its model, so versions multiply a file as aliases do. */
	reader->inherited_nodes +=
		(int64) node->nodes * list_length(dg_yaml_mappings(node, "versions"));
	if (reader->inherited_nodes > DG_YAML_MAX_NODES)
		dg_fail(DG_PAST_LIMIT, "YAML has more than %d nodes by line %d, with its versions expanded",
				DG_YAML_MAX_NODES, node->line);

	foreach(cell, dg_yaml_mappings(node, "versions"))
	{
		DgDbtModel model = {.node = node, .version = lfirst(cell)};
		const char *version = dg_yaml_required_text(model.version, "v", "a version");

		model.draft = new_model_draft(reader, &model, dg_versioned_name(name, version));
		if (model.draft == NULL)
			continue;
		add_model(reader, model, dg_dbt_target_key("ref", name, version));
		if (dg_compare_model_versions(version, latest) == 0)
		{
			model.draft->alias =
				dg_default_contract_name(dg_draft_relation(model.draft->relation.schema, name));
			dg_map_put(&reader->targets, dg_dbt_target_key("ref", name, NULL), model.draft);
		}
	}
}

static void
find_model(Reader *reader, const DgYaml *node)
{
	DgDbtModel model = {.node = node};
	const char *name = dg_yaml_required_text(node, "name", "a model");
	const char *version = dg_dbt_setting(&model, "version");

	if (dg_yaml_mappings(node, "versions") != NIL)
	{
		find_versions(reader, node, name);
		return;
	}
	if (dg_is_version_number(version) && dg_dbt_setting(&model, "alias") == NULL)
		model.draft = dg_draft_new_version(reader->schema, name, version,
										   dg_dbt_setting(&model, "defined_in"),
										   dg_dbt_setting(&model, "latest_version"));
	else
		model.draft = new_model_draft(reader, &model, name);
	if (model.draft != NULL)
		add_model(reader, model, dg_dbt_target_key("ref", name, NULL));
}

/* dbt takes a source's name for its schema, but the name is often just a label. */
static const char *
source_schema(const Reader *reader, const DgYaml *source, const char *name)
{
	const char *schema = dg_yaml_text(source, "schema");

	if (schema != NULL)
		return dg_is_template(schema) ? reader->schema : schema;
	return OidIsValid(get_namespace_oid(name, true)) ? name : reader->schema;
}

static void
find_source_tables(Reader *reader, const DgYaml *source)
{
	const char *source_name = dg_yaml_required_text(source, "name", "a source");
	const char *schema = source_schema(reader, source, source_name);
	ListCell *cell;

	foreach(cell, dg_yaml_mappings(source, "tables"))
	{
		DgDbtModel table = {.node = lfirst(cell)};
		const char *name = dg_yaml_required_text(table.node, "name", "a table");
		const char *identifier = dg_yaml_text(table.node, "identifier");

		table.draft = new_draft(schema, identifier ? identifier : name);
		if (table.draft == NULL)
			continue;
		if (dg_map_get(&reader->names, table.draft->name) == NULL)
			add_model(reader, table, dg_dbt_target_key("source", source_name, name));
		else
			ereport(
				NOTICE,
				errmsg(
					"[%s] of source \"%s\" is skipped: the name is taken by a model or another source",
					table.draft->name, source_name));
	}
}

/* The model's columns that a version's "include" and "exclude" let through. */
static List *
included_columns(const DgYaml *node, const DgYaml *filter)
{
	const DgYaml *include = dg_yaml_get(filter, "include");
	bool takes_all =
		include == NULL || dg_same(include->text, "all") || dg_same(include->text, "*");
	DgStrings included = dg_yaml_texts(filter, "include");
	DgStrings excluded = dg_yaml_texts(filter, "exclude");
	List *columns = NIL;
	ListCell *cell;

	foreach(cell, dg_yaml_mappings(node, "columns"))
	{
		const char *name = dg_dbt_column_name(lfirst(cell));

		if ((takes_all || dg_strings_contain(included, name)) &&
			!dg_strings_contain(excluded, name))
			columns = lappend(columns, lfirst(cell));
	}
	return columns;
}

/* The columns that a version inherits, and then its own. A later one replaces its namesake. */
static List *
columns_of(const DgDbtModel *model)
{
	const DgYaml *filter = NULL;
	List *own = NIL;
	List *listed;
	List *columns = NIL;
	DgMap last = {0};
	ListCell *cell;

	foreach(cell, dg_yaml_mappings(model->version, "columns"))
		if (dg_yaml_get(lfirst(cell), "include") || dg_yaml_get(lfirst(cell), "exclude"))
			filter = lfirst(cell);
		else
			own = lappend(own, lfirst(cell));
	listed = list_concat(included_columns(model->node, filter), own);

	foreach(cell, listed)
		dg_map_put(&last, dg_dbt_column_name(lfirst(cell)), lfirst(cell));
	foreach(cell, listed)
	{
		DgYaml *column = dg_map_put(&last, dg_dbt_column_name(lfirst(cell)), NULL);

		if (column != NULL)
			columns = lappend(columns, column);
	}
	return columns;
}

/* A contract in the wrong schema would look enforced, and guard nothing. */
static void
report_own_schema(const DgDbtModel *model)
{
	const char *schema = dg_dbt_setting(model, "schema");
	DgRelationName relation = model->draft->relation;

	if (schema != NULL && strstr(relation.schema, schema) == NULL && !dg_relation_exists(relation))
		ereport(NOTICE,
				errmsg("[%s] is expected in schema \"%s\", though the model sets schema \"%s\"",
					   model->draft->name, relation.schema, schema),
				errhint("Give the import the schema that the model is built in."));
}

List *
dg_dbt_schema_file_read(const DgYaml *root, const char *schema)
{
	Reader reader = {.schema = schema};
	List *drafts = NIL;
	ListCell *cell;

	foreach(cell, dg_yaml_mappings(root, "models"))
		find_model(&reader, lfirst(cell));
	foreach(cell, dg_yaml_mappings(root, "sources"))
		find_source_tables(&reader, lfirst(cell));

	foreach(cell, reader.models)
	{
		DgDbtModel *model = lfirst(cell);

		if (!dg_model_has_relation(model->draft, dg_dbt_setting(model, "materialized")))
			continue;
		model->columns = columns_of(model);
		dg_dbt_read_model(model, &reader.targets);
		if (!model->draft->only_documents && model->columns != NIL)
			report_own_schema(model);
		drafts = dg_draft_finish(drafts, model->draft);
	}
	return drafts;
}
