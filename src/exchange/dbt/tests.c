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

/* NULL if the test is on an expression, or on a column that is not declared. */
static DgColumn *
column_tested(const DgDraft *draft, const DgYaml *options)
{
	const DgYaml *name = option(options, "arguments", "column_name");

	return name && name->text ? dg_draft_column(draft, name->text) : NULL;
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
	if (!(dg_same(name, "not_null") || dg_same(name, "unique")) || !covers_every_row(options))
		return;
	if (column == NULL)
		column = column_tested(draft, options);
	if (column != NULL && !dg_strings_contain(column->tests, name))
		DG_APPEND(column->tests, name);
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
