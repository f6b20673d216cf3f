/*
 * Tests the paths under a json or jsonb column.
 *
 * Each row's value is read as a document of its own, so a type fits here exactly when it would fit
 * in a file. Failures are counted in rows. Only "unique" needs the values, and is left to SQL.
 */
#include "postgres.h"

#include "executor/spi.h"
#include "utils/builtins.h"
#include "utils/json.h"
#include "utils/memutils.h"

#include "api/arguments.h"
#include "api/json_tests.h"
#include "core/compare/document_diff.h"
#include "core/shape/types.h"
#include "core/support/path.h"
#include "document/document.h"

/* A value is read as this key's, so that an array is not taken for a list of records. */
#define TOP "v"
#define ROWS_AT_ONCE 16

#define COUNT_REPEATED_VALUES                                                                      \
	"SELECT pg_catalog.count(*) FROM (SELECT FROM (SELECT %s FROM %s) t (d),"                      \
	" pg_catalog.jsonb_path_query(d::pg_catalog.jsonb, %s) v"                                      \
	" GROUP BY v HAVING pg_catalog.count(*) OPERATOR(pg_catalog.>) 1) repeated"

typedef struct Path
{
	const DgNode *node;
	const char *in_row;	  /* as the row's shape spells it */
	const char *selector; /* in the language of jsonpath */
	struct Path *children;
	int64 missing;
	int64 mistyped;
	int64 nulls;
} Path;

typedef struct Test
{
	const DgShape *contract;
	const char *value;
	const char *relation;
	DgFileReading reading;
	FunctionCallInfo call;
} Test;

static bool
is_repeated(const DgNode *node)
{
	return strcmp(node->name, DG_ELEMENT) == 0 || strcmp(node->name, DG_ANY_KEY) == 0;
}

/* In strict mode a step fails on a value that it does not apply to, so a filter comes first. */
static const char *
selector_step(const char *name)
{
	StringInfo key = makeStringInfo();

	if (strcmp(name, DG_ELEMENT) == 0)
		return " ? (@.type() == \"array\")[*]";
	if (strcmp(name, DG_ANY_KEY) == 0)
		return " ? (@.type() == \"object\").*";
	escape_json(key, dg_path_step_key(name));
	return psprintf(" ? (exists(@.%s)).%s", key->data, key->data);
}

static void
list_paths(Test *test, Path *path)
{
	DgNodes nodes = path->node->children;

	dg_checkpoint();
	path->children = palloc0(nodes.count * sizeof(Path));
	for (int i = 0; i < nodes.count; i++)
	{
		const char *name = nodes.items[i]->name;

		if (strcmp(name, DG_ANY_KEY) == 0)
			DG_APPEND(test->reading.maps, path->in_row);
		path->children[i] =
			(Path){.node = nodes.items[i],
				   .in_row = dg_path_join(path->in_row, name),
				   .selector = psprintf("%s%s", path->selector, selector_step(name))};
		list_paths(test, &path->children[i]);
	}
}

typedef struct Row
{
	const DgShape *shape;
	DgMap columns;
} Row;

static const char *
path_key(const Test *test, const char *path)
{
	return dg_shape_rule(test->contract, DG_IGNORE_CASE) ? dg_without_case(path) : path;
}

/*
 * A path is due where its parent has a value. A parent that the contract only implies has no test
 * of its own, so where it is missing or null, the required paths under it are missing.
 */
static void
count_failures(const Test *test, const Row *row, Path *path, bool is_due, bool parent_is_missing)
{
	const DgNode *node = path->node;
	const DgColumn *seen = dg_map_get(&row->columns, path_key(test, path->in_row));
	bool is_absent = parent_is_missing || (!is_repeated(node) && (seen ? seen->optional : is_due));
	bool is_null = seen != NULL && dg_facts(seen)->has_nulls;
	bool has_value = seen != NULL && strcmp(seen->type, "null") != 0;

	dg_checkpoint();
	path->missing += is_absent;
	path->nulls += is_null || (is_absent && !node->column->optional && !is_repeated(node));
	path->mistyped +=
		seen != NULL && dg_type_fit(test->contract, node->column, row->shape, seen) == DG_DIFFERS;
	for (int i = 0; i < node->children.count; i++)
		count_failures(test, row, &path->children[i], has_value,
					   node->is_implied && !node->column->optional && (is_absent || is_null));
}

static void
test_row(const Test *test, Path *top, const char *json)
{
	DgOutline *outline = dg_json_outline(&test->reading);
	Row row = {0};

	dg_json_outline_add(outline, psprintf("{\"" TOP "\": %s}", json));
	row.shape = dg_json_outline_shape(outline);
	for (int i = 0; i < row.shape->columns.count; i++)
		dg_map_put(&row.columns, path_key(test, row.shape->columns.items[i].name),
				   &row.shape->columns.items[i]);
	for (int i = 0; i < top->node->children.count; i++)
		count_failures(test, &row, &top->children[i], true, false);
}

static void
test_rows(const Test *test, Path *top)
{
	MemoryContext each =
		AllocSetContextCreate(CurrentMemoryContext, "driftguard row", ALLOCSET_DEFAULT_SIZES);
	Portal rows;

	SPI_connect();
	rows =
		SPI_cursor_open_with_args(NULL, psprintf("SELECT %s FROM %s", test->value, test->relation),
								  0, NULL, NULL, NULL, false, CURSOR_OPT_NO_SCROLL);
	for (SPI_cursor_fetch(rows, true, ROWS_AT_ONCE); SPI_processed > 0;
		 SPI_cursor_fetch(rows, true, ROWS_AT_ONCE))
	{
		for (uint64 i = 0; i < SPI_processed; i++)
		{
			MemoryContext caller = MemoryContextSwitchTo(each);
			const char *json = SPI_getvalue(SPI_tuptable->vals[i], SPI_tuptable->tupdesc, 1);

			if (json != NULL)
				test_row(test, top, json);
			MemoryContextSwitchTo(caller);
			MemoryContextReset(each);
		}
		SPI_freetuptable(SPI_tuptable);
	}
	SPI_cursor_close(rows);
	SPI_finish();
	MemoryContextDelete(each);
}

int64
dg_count_by(const char *sql)
{
	int64 count;
	bool is_null;

	SPI_connect();
	if (SPI_execute(sql, false, 0) != SPI_OK_SELECT)
		elog(ERROR, "could not run \"%s\"", sql);
	count = DatumGetInt64(SPI_getbinval(SPI_tuptable->vals[0], SPI_tuptable->tupdesc, 1, &is_null));
	SPI_finish();
	return count;
}

static int64
count_repeated_values(const Test *test, const Path *path)
{
	const char *selector = psprintf("%s ? (@.type() != \"null\")", path->selector);

	return dg_count_by(
		psprintf(COUNT_REPEATED_VALUES, test->value, test->relation, quote_literal_cstr(selector)));
}

static void
return_test(const Test *test, const DgNode *node, const char *name, int64 failures)
{
	dg_return_row(test->call, DG_VALUES(dg_text(node->path), dg_text(name), dg_int8(failures)));
}

static void
report(const Test *test, const Path *path)
{
	const DgNode *node = path->node;

	if (!node->is_implied && !node->column->optional && !is_repeated(node))
		return_test(test, node, "required", path->missing);
	if (node->column->type != NULL)
		return_test(test, node, "type", path->mistyped);
	if (dg_forbids_nulls(node->column))
		return_test(test, node, "not_null", path->nulls);
	if (dg_strings_contain(node->column->tests, "unique"))
		return_test(test, node, "unique", count_repeated_values(test, path));
	for (int i = 0; i < node->children.count; i++)
		report(test, &path->children[i]);
}

static void
add_subtree(const DgNode *node, DgColumns *columns)
{
	dg_checkpoint();
	DG_APPEND(*columns, *node->column);
	for (int i = 0; i < node->children.count; i++)
		add_subtree(node->children.items[i], columns);
}

/* Beside a relation, a path hangs from the nearest column. Here each of its steps needs a node. */
static const DgNode *
step_by_step(const DgNode *column)
{
	DgShape *shape = palloc0(sizeof(DgShape));
	DgMap nodes = {0};

	shape->origin = DG_JSON;
	add_subtree(column, &shape->columns);
	dg_tree_index(dg_tree(shape, shape), &nodes);
	return dg_map_get(&nodes, column->column->name);
}

void
dg_test_json_paths(FunctionCallInfo call, const DgShape *contract, const DgNode *column,
				   const char *value, const char *relation)
{
	Test test = {contract, value, relation, .call = call};
	Path top = {.node = step_by_step(column), .in_row = TOP, .selector = "strict $"};

	list_paths(&test, &top);
	test_rows(&test, &top);
	for (int i = 0; i < top.node->children.count; i++)
		report(&test, &top.children[i]);
}
