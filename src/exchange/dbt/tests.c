/* Reads the data tests of dbt and KelpMesh that drift_test can run. */
#include "postgres.h"

#include "exchange/dbt/tests.h"

/* dbt takes an option beside the test's name, or under a key for its kind. */
static const DgYaml *
option(const DgYaml *options, const char *kind, const char *key)
{
	const DgYaml *value = dg_yaml_get(dg_yaml_get(options, kind), key);

	return value ? value : dg_yaml_get(options, key);
}

static bool
covers_every_row(const DgYaml *options)
{
	const DgYaml *enabled = option(options, "config", "enabled");

	return option(options, "config", "where") == NULL &&
		   (enabled == NULL || enabled->text == NULL || pg_strcasecmp(enabled->text, "false") != 0);
}

DgColumn *
dg_dbt_tested_column(const DgDraft *draft, const DgYaml *options)
{
	const DgYaml *name = option(options, "arguments", "column_name");

	if (name == NULL || name->text == NULL)
		return NULL;
	return dg_draft_column(draft, dg_trimmed(name->text, strlen(name->text), "\""));
}

void
dg_dbt_add_test(DgColumn *column, const char *name, const DgYaml *options)
{
	if (column != NULL && (dg_same(name, "not_null") || dg_same(name, "unique")) &&
		covers_every_row(options) && !dg_strings_contain(column->tests, name))
		DG_APPEND(column->tests, name);
}

static void
read_test(const DgDraft *draft, const DgYaml *test, DgColumn *column)
{
	const DgYaml *options = test;
	const char *name = test->kind == DG_YAML_MAPPING ? dg_yaml_text(test, "test_name") : test->text;

	if (name == NULL && list_length(test->keys) == 1)
	{
		name = ((const DgYaml *) linitial(test->keys))->text;
		options = linitial(test->values);
	}
	dg_dbt_add_test(column ? column : dg_dbt_tested_column(draft, options), name, options);
}

bool
dg_dbt_lists_tests(const DgYaml *holder)
{
	return dg_yaml_get(holder, "tests") != NULL || dg_yaml_get(holder, "data_tests") != NULL;
}

void
dg_dbt_read_tests(const DgDraft *draft, const DgYaml *holder, DgColumn *column)
{
	ListCell *cell;

	foreach(cell, dg_yaml_sequence(holder, "tests"))
		read_test(draft, lfirst(cell), column);
	foreach(cell, dg_yaml_sequence(holder, "data_tests"))
		read_test(draft, lfirst(cell), column);
}
