/*
 * Turns the events of the server's JSON parser into a tree.
 *
 * jsonb would lose the order of keys, which is the order of a contract's columns. It would also
 * hold all of a large file, of which a filter lets a reader keep only what it needs.
 */
#include "postgres.h"

#include "common/jsonapi.h"
#include "mb/pg_wchar.h"

#include "exchange/yaml/json.h"
#include "server/compat.h"

/* Higher than YAML's limit, since a dbt manifest holds a whole project. */
#define MAX_VALUES 5000000

typedef struct Reader
{
	JsonLexContext *lexer;
	DgJsonFilter *filter;
	bool reports; /* false gives no NOTICE, and no error for invalid JSON */
	DgYaml *root;
	DgYaml *open[DG_YAML_MAX_LEVELS]; /* the containers around the next value */
	const char *keys[DG_YAML_MAX_LEVELS];
	int depth;
	int skipped_depth; /* the depth of the member that is being left out, or 0 */
	int line;		   /* where the next value starts */
	int values;
} Reader;

static DgYaml *
add_value(Reader *reader, DgYamlKind kind)
{
	DgYaml *node = dg_yaml_new(kind);

	if (++reader->values > MAX_VALUES)
		dg_fail(DG_PAST_LIMIT, "JSON has more than %d values by line %d", MAX_VALUES, reader->line);
	node->line = reader->line;
	if (reader->depth == 0)
		reader->root = node;
	else
		dg_yaml_put(reader->open[reader->depth - 1], reader->keys[reader->depth - 1], node);
	return node;
}

static void
open_container(Reader *reader, DgYamlKind kind)
{
	if (reader->depth == DG_YAML_MAX_LEVELS)
		dg_fail(DG_PAST_LIMIT, "JSON at line %d is nested deeper than %d levels",
				reader->lexer->line_number, DG_YAML_MAX_LEVELS);
	if (reader->skipped_depth == 0)
	{
		DgYaml *node = add_value(reader, kind);

		node->nodes = -reader->values; /* close_container adds the count at the end */
		reader->open[reader->depth] = node;
		reader->keys[reader->depth] = NULL;
	}
	reader->depth++;
}

static DgJsonActionResult
open_object(void *state)
{
	open_container(state, DG_YAML_MAPPING);
	DG_RETURN_FROM_JSON_ACTION;
}

static DgJsonActionResult
open_array(void *state)
{
	open_container(state, DG_YAML_SEQUENCE);
	DG_RETURN_FROM_JSON_ACTION;
}

static DgJsonActionResult
close_container(void *state)
{
	Reader *reader = state;

	if (reader->skipped_depth == reader->depth)
		reader->skipped_depth = 0;
	reader->depth--;
	if (reader->skipped_depth == 0)
	{
		DgYaml *node = reader->open[reader->depth];

		node->nodes += reader->values + 1;
		if (reader->reports)
			dg_yaml_report_repeated_keys(node);
	}
	DG_RETURN_FROM_JSON_ACTION;
}

static DgJsonActionResult
start_member(void *state, char *key, bool is_null)
{
	Reader *reader = state;

	dg_checkpoint();
	if (reader->skipped_depth == 0 || reader->skipped_depth == reader->depth)
	{
		bool is_kept;

		reader->keys[reader->depth - 1] = key;
		reader->line = reader->lexer->line_number;
		is_kept = reader->filter == NULL || reader->filter(reader->keys, reader->depth);
		reader->skipped_depth = is_kept ? 0 : reader->depth;
	}
	if (reader->skipped_depth != 0)
		pfree(key);
	DG_RETURN_FROM_JSON_ACTION;
}

static DgJsonActionResult
start_element(void *state, bool is_null)
{
	Reader *reader = state;

	dg_checkpoint();
	reader->line = reader->lexer->line_number;
	DG_RETURN_FROM_JSON_ACTION;
}

static DgJsonActionResult
read_scalar(void *state, char *token, JsonTokenType type)
{
	Reader *reader = state;

	if (reader->skipped_depth != 0)
		pfree(token);
	else
	{
		DgYaml *node = add_value(reader, type == JSON_TOKEN_NULL ? DG_YAML_NULL : DG_YAML_SCALAR);

		node->text = token;
		node->is_plain = type != JSON_TOKEN_STRING;
	}
	DG_RETURN_FROM_JSON_ACTION;
}

static DgYaml *
parse(const char *text, DgJsonFilter *filter, bool reports)
{
	Reader reader = {.lexer = dg_json_lexer(text, strlen(text), GetDatabaseEncoding(), true),
					 .filter = filter,
					 .reports = reports,
					 .line = 1};
	JsonSemAction actions = {
		.semstate = &reader,
		.object_start = open_object,
		.object_end = close_container,
		.array_start = open_array,
		.array_end = close_container,
		.object_field_start = start_member,
		.array_element_start = start_element,
		.scalar = read_scalar,
	};
	JsonParseErrorType error = pg_parse_json(reader.lexer, &actions);

	/* The server's own error keeps the line in its context, which many clients do not show. */
	if (error != JSON_SUCCESS && reports)
		ereport(ERROR, errcode(ERRCODE_INVALID_TEXT_REPRESENTATION),
				errmsg("invalid JSON at line %d", reader.lexer->line_number),
				errdetail_internal("%s", json_errdetail(error, reader.lexer)));
	return error == JSON_SUCCESS ? reader.root : NULL;
}

DgYaml *
dg_json_parse(const char *text, DgJsonFilter *filter)
{
	return parse(text, filter, true);
}

DgYaml *
dg_json_try_parse(const char *text, DgJsonFilter *filter)
{
	return parse(text, filter, false);
}

static bool
keeps_nothing(const char *const *keys, int depth)
{
	return false;
}

void
dg_json_require_valid(const char *text)
{
	(void) parse(text, keeps_nothing, true);
}
