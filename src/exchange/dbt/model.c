/* Turns one dbt model's settings and columns into a draft, whichever file it came from. */
#include "postgres.h"

#include "mb/pg_wchar.h"

#include "exchange/dbt/jinja.h"
#include "exchange/dbt/model.h"
#include "exchange/dbt/tests.h"

const DgYaml *
dg_dbt_holder(const DgDbtModel *model, const char *key)
{
	const DgYaml *holders[] = {dg_yaml_mapping(model->version, "config"), model->version,
							   dg_yaml_mapping(model->node, "config"), model->node};

	for (int i = 0; i < DG_LENGTH(holders); i++)
		if (dg_yaml_get(holders[i], key) != NULL)
			return holders[i];
	return NULL;
}

const char *
dg_dbt_setting(const DgDbtModel *model, const char *key)
{
	return dg_yaml_text(dg_dbt_holder(model, key), key);
}

/* dbt merges a version's "contract" into its model's, key by key. */
static bool
contract_flag(const DgDbtModel *model, const char *key)
{
	const DgYaml *holder = dg_dbt_holder(model, "contract");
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

const char *
dg_dbt_column_name(const DgYaml *column)
{
	return dg_jinja_unescape(dg_yaml_required_text(column, "name", "a column"));
}

/* The exact name of a quoted column, or NULL. dbt pastes any other into SQL as it stands. */
static const char *
quoted_name(const DgYaml *column)
{
	const char *name = dg_dbt_column_name(column);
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
			name = *ignore_case == DG_YES ? dg_dbt_column_name(node)
										  : dg_lower(dg_dbt_column_name(node));

		/* The server cuts a long name when dbt creates the column. */
		name = pnstrdup(name, pg_mbcliplen(name, (int) strlen(name), NAMEDATALEN - 1));
		column = dg_draft_add_column(model->draft, name, dg_jinja_unescape(type));
		column->description = dg_jinja_unescape(dg_yaml_text(node, "description"));
		dg_dbt_read_tests(model->draft, node, column);
	}
}

static void
read_tags(DgDraft *draft, const DgYaml *holder)
{
	DgStrings tags = dg_yaml_texts(holder, "tags");

	for (int i = 0; i < tags.count; i++)
		dg_draft_add_tag(draft, dg_jinja_unescape(tags.items[i]));
}

/* dbt ignores these kinds' constraints. A view's too, but no view is held to a constraint. */
static bool
gets_constraints(const DgDbtModel *model)
{
	const char *materialized = dg_dbt_setting(model, "materialized");

	return !dg_same(materialized, "materialized_view") && !dg_same(materialized, "snapshot") &&
		   !dg_same(materialized, "seed");
}

static void
read_constraints(const DgDbtModel *model, const DgDbtTargets *targets)
{
	DgDraft *draft = model->draft;
	bool version_has_own = dg_yaml_mappings(model->version, "constraints") != NIL;

	for (int i = 0; i < list_length(model->columns); i++)
		dg_dbt_read_constraints(draft, list_nth(model->columns, i), &draft->shape->columns.items[i],
								targets);

	/* A version's own list replaces its model's. */
	dg_dbt_read_constraints(draft, version_has_own ? model->version : model->node, NULL, targets);
}

void
dg_dbt_read_model(const DgDbtModel *model, const DgDbtTargets *targets)
{
	DgDraft *draft = model->draft;
	bool is_enforced = contract_flag(model, "enforced") &&
					   dg_model_is_enabled(draft, dg_dbt_setting(model, "enabled"));

	dg_draft_as_model(draft, is_enforced);
	draft->description = dg_jinja_unescape(dg_dbt_setting(model, "description"));
	read_tags(draft, model->node);
	read_tags(draft, dg_yaml_mapping(model->node, "config"));
	read_tags(draft, dg_yaml_mapping(model->version, "config"));
	read_columns(model);

	/* A version's own list replaces its model's, even if it is empty. */
	dg_dbt_read_tests(draft, dg_dbt_lists_tests(model->version) ? model->version : model->node,
					  NULL);

	/* dbt creates constraints only under an enforced contract. */
	if (!is_enforced || model->columns == NIL)
		return;
	if (contract_flag(model, "constrained_columns"))
		draft->shape->rules.values[DG_CONSTRAINED_COLUMNS] = DG_YES;
	if (gets_constraints(model))
		read_constraints(model, targets);
}
