/* Writes contracts as the models of a dbt schema file. */
#include "postgres.h"

#include "core/shape/types.h"
#include "core/support/map.h"
#include "exchange/dbt/jinja.h"
#include "exchange/draft.h"
#include "exchange/export_names.h"
#include "exchange/formats.h"
#include "exchange/yaml/print.h"

static DgStrings
each(DgStrings texts, const char *(*change)(const char *) )
{
	DgStrings changed = {0};

	for (int i = 0; i < texts.count; i++)
		DG_APPEND(changed, change(texts.items[i]));
	return changed;
}

static const char *
escaped_identifier(const char *name)
{
	return dg_jinja_escape(dg_quote(name));
}

/* A name that was declared without regard to case is left for PostgreSQL to fold. */
static const char *
sql_name(const DgShape *shape, const char *column)
{
	const char *folded = dg_lower(column);

	if (shape->origin == DG_DECLARED && dg_shape_rule(shape, DG_IGNORE_CASE) &&
		strcmp(dg_quote(folded), folded) == 0)
		return column;
	return dg_quote(column);
}

static void
put_column(DgYaml *model, const DgShape *shape, const DgColumn *column)
{
	DgYaml *node = dg_yaml_append_mapping(model, "columns");
	const char *as_sql = column->type ? dg_type_as_sql(column->type) : NULL;

	dg_yaml_put_text(node, "name", dg_jinja_escape(column->name));
	if (strcmp(sql_name(shape, column->name), column->name) != 0)
		dg_yaml_put_plain(node, "quote", "true");
	dg_yaml_put_text(node, "data_type", dg_jinja_escape(as_sql ? as_sql : column->type));
	dg_yaml_put_text(node, "description", dg_jinja_escape(column->description));
	if (column->not_null == DG_YES)
		dg_yaml_put_text(dg_yaml_append_mapping(node, "constraints"), "type", "not_null");
	dg_yaml_put_texts(node, "data_tests", column->tests);
}

/* ref() makes dbt build the parent first, but needs a model and the columns. */
static void
put_references(DgYaml *node, const DgConstraint *key, const DgMap *models)
{
	const char *model = dg_map_get(models, key->referenced);
	DgStrings columns = each(key->referenced_columns, escaped_identifier);

	if (columns.count == 0)
		dg_yaml_put_text(node, "expression", dg_jinja_escape(key->referenced));
	else if (model == NULL)
		dg_yaml_put_text(
			node, "expression",
			psprintf("%s (%s)", dg_jinja_escape(key->referenced), dg_strings_join(columns, ", ")));
	else
	{
		dg_yaml_put_text(node, "to", psprintf("ref('%s')", model));
		dg_yaml_put_texts(node, "to_columns", columns);
	}
}

static void
put_constraint(DgYaml *model, const DgShape *shape, const DgConstraint *constraint,
			   const DgMap *models)
{
	DgYaml *node = dg_yaml_append_mapping(model, "constraints");
	DgStrings columns = {0};

	for (int i = 0; i < constraint->columns.count; i++)
		DG_APPEND(columns, dg_jinja_escape(sql_name(shape, constraint->columns.items[i])));
	dg_yaml_put_text(node, "type", dg_constraint_kind_names[constraint->kind]);
	dg_yaml_put_texts(node, "columns", columns);
	dg_yaml_put_text(node, "expression", dg_jinja_escape(constraint->expression));
	if (constraint->kind == DG_FOREIGN_KEY)
		put_references(node, constraint, models);
}

/* dbt's own "schema" is only a suffix to the target's, so the real one goes under "meta". */
static void
put_config(DgYaml *model, const DgDraft *draft, const char *model_name)
{
	DgRelationName relation = dg_export_relation(draft);
	DgYaml *config = dg_yaml_put(model, "config", dg_yaml_new(DG_YAML_MAPPING));
	DgYaml *contract = dg_yaml_put(config, "contract", dg_yaml_new(DG_YAML_MAPPING));
	DgYaml *origin = dg_yaml_new(DG_YAML_MAPPING);

	dg_yaml_put_plain(contract, "enforced", dg_same(draft->mode, "enforce") ? "true" : "false");
	if (strcmp(model_name, relation.name) != 0)
		dg_yaml_put_text(config, "alias", dg_jinja_escape(relation.name));
	dg_yaml_put_texts(config, "tags", each(draft->tags, dg_jinja_escape));

	if (strcmp(relation.schema, DG_DEFAULT_SCHEMA) != 0)
		dg_yaml_put_text(origin, "schema", dg_jinja_escape(relation.schema));
	if (strcmp(draft->name, dg_default_contract_name(relation)) != 0)
		dg_yaml_put_text(origin, "contract", dg_jinja_escape(draft->name));
	if (origin->keys != NIL)
		dg_yaml_put(dg_yaml_put(config, "meta", dg_yaml_new(DG_YAML_MAPPING)), "driftguard",
					origin);
}

static void
put_model(DgYaml *root, const DgDraft *draft, const char *name, const DgMap *models)
{
	DgYaml *model = dg_yaml_append_mapping(root, "models");
	const DgShape *shape = draft->shape;

	dg_yaml_put_text(model, "name", name);
	dg_yaml_put_text(model, "description", dg_jinja_escape(draft->description));
	put_config(model, draft, name);
	for (int i = 0; i < shape->columns.count; i++)
		put_column(model, shape, &shape->columns.items[i]);
	for (int i = 0; i < shape->constraints.count; i++)
		put_constraint(model, shape, &shape->constraints.items[i], models);
}

char *
dg_dbt_write(DgDraftFile file)
{
	DgYaml *root = dg_yaml_new(DG_YAML_MAPPING);
	DgMap models;
	List *names = dg_export_identifiers(file.drafts, &models);
	ListCell *draft;
	ListCell *name;

	dg_yaml_put_plain(root, "version", "2");
	dg_yaml_put(root, "models", dg_yaml_new(DG_YAML_SEQUENCE));
	forboth(draft, file.drafts, name, names)
		put_model(root, lfirst(draft), lfirst(name), &models);
	return dg_yaml_print(root);
}
