/*
 * Reads the models and sources of a dbt or KelpMesh schema file.
 *
 * A first pass finds each one's relation, so that a foreign key can refer to a later model.
 */
#include "postgres.h"

#include "catalog/namespace.h"
#include "mb/pg_wchar.h"

#include "exchange/dbt/dbt.h"
#include "exchange/draft.h"
#include "exchange/formats.h"

typedef struct Reader
{
	const char *schema; /* the caller's, or NULL */
	List *models;		/* of DgDbtModel */
	DgDbtTargets targets;
	DgMap names; /* of the drafts so far */
	int64 inherited_nodes;
} Reader;

static const char *
replace_braces(const char *text, const char *replacement)
{
	DgBuffer result = {0};
	const char *brace;

	while ((brace = strstr(text, DG_JINJA_BRACE)) != NULL)
	{
		dg_buffer_append(&result, text, brace - text);
		dg_buffer_add(&result, replacement);
		text = brace + strlen(DG_JINJA_BRACE);
	}
	dg_buffer_add(&result, text);
	return result.data;
}

const char *
dg_dbt_unescape(const char *text)
{
	return text ? replace_braces(text, "{") : NULL;
}

bool
dg_dbt_is_template(const char *text)
{
	return dg_is_template(replace_braces(text, " "));
}

char *
dg_dbt_target_key(const char *function, const char *first, const char *second)
{
	return psprintf("%s\n%s\n%s", function, first, second ? second : "");
}

/* The mapping that holds a setting. "config" comes first, and a version before its model. */
static const DgYaml *
holder_of(const DgDbtModel *model, const char *key)
{
	const DgYaml *holders[] = {dg_yaml_mapping(model->version, "config"), model->version,
							   dg_yaml_mapping(model->node, "config"), model->node};

	for (int i = 0; i < DG_LENGTH(holders); i++)
		if (dg_yaml_get(holders[i], key) != NULL)
			return holders[i];
	return NULL;
}

static const char *
setting(const DgDbtModel *model, const char *key)
{
	return dg_yaml_text(holder_of(model, key), key);
}

/* dbt merges a version's "contract" into its model's, key by key. */
static bool
contract_flag(const DgDbtModel *model, const char *key)
{
	const DgYaml *holder = holder_of(model, "contract");
	const DgYaml *contract = dg_yaml_get(holder, "contract");
	const char *text;

	if (contract != NULL && contract->kind == DG_YAML_SCALAR)
		return strcmp(key, "enforced") == 0 && dg_yaml_flag(holder, "contract") == DG_YES;
	text = dg_yaml_text(dg_yaml_mapping(holder, "contract"), key);
	if (text == NULL)
		return model->version != NULL &&
			   contract_flag(&(DgDbtModel){.draft = model->draft, .node = model->node}, key);
	if (!dg_is_template(text))
		return dg_yaml_flag(contract, key) == DG_YES;
	ereport(NOTICE,
			errmsg("[%s] \"%s\" is a template, and is taken to be false", model->draft->name, key));
	return false;
}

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
	if (!dg_dbt_is_template(name))
		return dg_draft_new(dg_draft_relation(schema, dg_dbt_unescape(name)));
	ereport(NOTICE, errmsg("[%s] is skipped: its name is a template", name));
	return NULL;
}

/* Our own export says under "meta" where a model came from. */
static DgDraft *
new_model_draft(const Reader *reader, const DgDbtModel *model, const char *default_name)
{
	const DgYaml *meta = dg_yaml_mapping(holder_of(model, "meta"), "meta");
	const DgYaml *origin = reader->schema ? NULL : dg_yaml_mapping(meta, "driftguard");
	const char *schema = origin ? dg_dbt_unescape(dg_yaml_text(origin, "schema")) : reader->schema;
	const char *alias = setting(model, "alias");
	DgDraft *draft = new_draft(schema, alias ? alias : default_name);

	if (draft != NULL && dg_yaml_text(origin, "contract") != NULL)
		draft->name = dg_dbt_unescape(dg_yaml_text(origin, "contract"));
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
	const char *version = setting(&model, "version");

	if (dg_yaml_mappings(node, "versions") != NIL)
	{
		find_versions(reader, node, name);
		return;
	}
	if (dg_is_version_number(version) && setting(&model, "alias") == NULL)
		model.draft =
			dg_draft_new_version(reader->schema, name, version, setting(&model, "defined_in"),
								 setting(&model, "latest_version"));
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

static const char *
column_name(const DgYaml *column)
{
	return dg_dbt_unescape(dg_yaml_required_text(column, "name", "a column"));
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
		const char *name = column_name(lfirst(cell));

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
		dg_map_put(&last, column_name(lfirst(cell)), lfirst(cell));
	foreach(cell, listed)
	{
		DgYaml *column = dg_map_put(&last, column_name(lfirst(cell)), NULL);

		if (column != NULL)
			columns = lappend(columns, column);
	}
	return columns;
}

/* The exact name of a quoted column, or NULL. dbt pastes any other into SQL as it stands. */
static const char *
quoted_name(const DgYaml *column)
{
	const char *name = column_name(column);
	size_t length = strlen(name);

	if (dg_yaml_flag(column, "quote") == DG_YES)
		return name;
	return length > 2 && name[0] == '"' && name[length - 1] == '"' ? pnstrdup(name + 1, length - 2)
																   : NULL;
}

static void
read_columns(const DgDbtModel *model)
{
	DgTristate *ignore_case = &model->draft->shape->rules.values[DG_IGNORE_CASE];
	ListCell *cell;

	foreach(cell, model->columns)
		if (quoted_name(lfirst(cell)) != NULL)
			*ignore_case = DG_UNSTATED;

	foreach(cell, model->columns)
	{
		const DgYaml *node = lfirst(cell);
		const char *name = quoted_name(node);
		const char *type =
			dg_yaml_text(node, dg_yaml_get(node, "data_type") ? "data_type" : "type");
		DgColumn *column;

		/* The rule covers all columns or none, so beside a quoted one the rest are folded here. */
		if (name == NULL)
			name = *ignore_case == DG_YES ? column_name(node) : dg_lower(column_name(node));

		/* The server cuts a long name when dbt creates the column. */
		name = pnstrdup(name, pg_mbcliplen(name, (int) strlen(name), NAMEDATALEN - 1));
		column = dg_draft_add_column(model->draft, name, dg_dbt_unescape(type));
		column->description = dg_dbt_unescape(dg_yaml_text(node, "description"));
		dg_dbt_read_tests(model->draft, node, column);
	}
}

static void
read_tags(DgDraft *draft, const DgYaml *holder)
{
	DgStrings tags = dg_yaml_texts(holder, "tags");

	for (int i = 0; i < tags.count; i++)
		dg_draft_add_tag(draft, dg_dbt_unescape(tags.items[i]));
}

/* A contract in the wrong schema would guard nothing, and look as if it did. */
static void
report_own_schema(const DgDbtModel *model)
{
	const char *schema = setting(model, "schema");
	DgRelationName relation = model->draft->relation;

	if (schema != NULL && strstr(relation.schema, schema) == NULL && !dg_relation_exists(relation))
		ereport(NOTICE,
				errmsg("[%s] is expected in schema \"%s\", though the model sets schema \"%s\"",
					   model->draft->name, relation.schema, schema),
				errhint("Give the import the schema that the model is built in."));
}

static void
read_model(DgDbtModel *model, const DgDbtTargets *targets)
{
	DgDraft *draft = model->draft;
	bool is_enforced =
		contract_flag(model, "enforced") && dg_model_is_enabled(draft, setting(model, "enabled"));

	dg_draft_as_model(draft, is_enforced);
	draft->description = dg_dbt_unescape(setting(model, "description"));
	read_tags(draft, model->node);
	read_tags(draft, dg_yaml_mapping(model->node, "config"));
	read_tags(draft, dg_yaml_mapping(model->version, "config"));
	model->columns = columns_of(model);
	read_columns(model);
	dg_dbt_read_tests(draft, model->node, NULL);
	dg_dbt_read_tests(draft, model->version, NULL);

	/* dbt creates constraints only under an enforced contract. */
	if (!is_enforced || model->columns == NIL)
		return;
	report_own_schema(model);
	if (contract_flag(model, "constrained_columns"))
		draft->shape->rules.values[DG_CONSTRAINED_COLUMNS] = DG_YES;
	dg_dbt_read_constraints(model, targets);
}

List *
dg_dbt_read(const DgYaml *root, const char *schema)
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

		if (!dg_model_has_relation(model->draft, setting(model, "materialized")))
			continue;
		read_model(model, &reader.targets);
		drafts = dg_draft_finish(drafts, model->draft);
	}
	return drafts;
}
