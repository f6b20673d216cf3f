/*
 * Reads JSON and JSON Lines with the server's streaming parser.
 *
 * The parser allocates a copy of each key and scalar that it hands to an action. So it is asked
 * for neither: the actions look at the lexer's token in the document itself.
 */
#include "postgres.h"

#include "common/jsonapi.h"
#include "mb/pg_wchar.h"
#include "miscadmin.h"
#include "utils/memutils.h"

#include "document/dates.h"
#include "document/formats.h"
#include "document/json_repeats.h"
#include "document/values.h"
#include "server/compat.h"

/* A longer string is no timestamp, even if every character is written as an escape. */
#define MAX_ESCAPED_TIMESTAMP 256

typedef struct JsonReader
{
	const DgDocument *document;
	DgOutline *outline;
	JsonLexContext *lexer;
	DgPathNode **containers; /* the node of each open object or array, by the lexer's level */
	MemoryContext scratch;
	DgLineCounter lines;
	bool has_null_values;
	DgJsonRepeats *repeats; /* or NULL */
} JsonReader;

static const char *const reasons[] = {
	[JSON_ESCAPING_INVALID] = "a string has an invalid escape",
	[JSON_ESCAPING_REQUIRED] = "a string has a line break or control character that is not escaped",
	[JSON_EXPECTED_ARRAY_FIRST] = "expected a value or \"]\"",
	[JSON_EXPECTED_ARRAY_NEXT] = "expected \",\" or \"]\"",
	[JSON_EXPECTED_COLON] = "expected \":\"",
	[JSON_EXPECTED_END] = "expected the end of the line",
	[JSON_EXPECTED_JSON] = "expected a value",
	[JSON_EXPECTED_MORE] = "the document ends too soon",
	[JSON_EXPECTED_OBJECT_FIRST] = "expected a key in double quotes or \"}\"",
	[JSON_EXPECTED_OBJECT_NEXT] = "expected \",\" or \"}\"",
	[JSON_EXPECTED_STRING] = "expected a key in double quotes",
	[JSON_INVALID_TOKEN] = "expected a complete string, a number, true, false or null",
	[JSON_UNICODE_ESCAPE_FORMAT] = "\\u must be followed by four hexadecimal digits",
};

/*
 * Replaces a string's contents with what they spell, valid until the next call. False if an escape
 * has no character in the database's encoding, which is the one that the lexer decodes to.
 */
static bool
unescape(JsonReader *reader, DgSpan *text)
{
	MemoryContext outer = MemoryContextSwitchTo(reader->scratch);
	const char *quoted;
	JsonLexContext *lexer;
	bool succeeded;

	MemoryContextReset(reader->scratch);
	quoted = pnstrdup(text->start - 1, dg_span_length(*text) + 2);
	quoted = pg_any_to_server(quoted, (int) strlen(quoted), PG_UTF8);
	lexer = dg_json_lexer(quoted, strlen(quoted), GetDatabaseEncoding(), true);
	succeeded = json_lex(lexer) == JSON_SUCCESS;
	if (succeeded)
	{
		text->start = pg_server_to_any(lexer->strval->data, lexer->strval->len, PG_UTF8);
		text->end = text->start + strlen(text->start);
	}
	MemoryContextSwitchTo(outer);
	return succeeded;
}

static DgInferred
string_type(JsonReader *reader, DgPathNode *node, DgSpan text)
{
	size_t length = dg_span_length(text);

	/* Some writers escape the plus sign of a time zone. */
	if (length < MAX_ESCAPED_TIMESTAMP && dg_is_digit(*text.start) &&
		memchr(text.start, '\\', length) != NULL)
	{
		for (const char *at = text.start; at < text.end; at++)
			if (IS_HIGHBIT_SET(*at) || (*at == '\\' && strncmp(at, "\\u00", 4) != 0))
				return DG_INFERRED_STRING;
		if (!unescape(reader, &text))
			return DG_INFERRED_STRING;
	}
	return dg_infer_string(text, &node->facts.date_styles);
}

static DgInferred
number_type(DgSpan text)
{
	for (const char *at = text.start + 1; at < text.end; at++)
		if (!dg_is_digit(*at))
			return DG_INFERRED_NUMBER;
	return DG_INFERRED_INTEGER;
}

/* To JSON Schema, 1.0 and 1.5e1 are integers. */
static bool
is_whole(DgSpan number)
{
	const char *point = memchr(number.start, '.', dg_span_length(number));
	const char *at = number.start;
	int64 places; /* from the point to the last digit that is not zero */
	int64 exponent = 0;
	const char *last = NULL;
	bool is_negative = false;

	for (; at < number.end && *at != 'e' && *at != 'E'; at++)
		if (*at >= '1' && *at <= '9')
			last = at;
	if (last == NULL)
		return true;
	point = point ? point : at;
	places = last > point ? last - point : last + 1 - point;
	for (; at < number.end && exponent < PG_INT32_MAX; at++)
		if (dg_is_digit(*at))
			exponent = exponent * 10 + (*at - '0');
		else
			is_negative |= *at == '-';
	return places <= (is_negative ? -exponent : exponent);
}

/* For a string, a number or a boolean whose text matters. False if it stands for a null. */
static bool
note_text(JsonReader *reader, DgPathNode *node, DgSpan token)
{
	DgSpan text = token;

	if (*token.start == '"')
	{
		text = (DgSpan){token.start + 1, token.end - 1};
		if (memchr(text.start, '\\', dg_span_length(text)) != NULL && !unescape(reader, &text) &&
			node->check != NULL)
			dg_note_unloadable_value(reader->outline, node,
									 dg_line_of(&reader->lines, token.start));
		if (dg_is_null_value(reader->outline, text))
		{
			dg_note_null(reader->outline, node, "null");
			return false;
		}
	}
	if (node->wants_values)
		dg_note_value(reader->outline, node, text, dg_line_of(&reader->lines, token.start));
	return true;
}

/* The lexer is at the first token of one of node's values. */
static void
note_value(JsonReader *reader, DgPathNode *node)
{
	const JsonLexContext *lexer = reader->lexer;
	DgSpan token = {lexer->token_start, lexer->token_terminator};
	DgInferred type = DG_INFERRED_NULL;

	CHECK_FOR_INTERRUPTS();
	switch (lexer->token_type)
	{
		case JSON_TOKEN_STRING:
			if ((node->wants_values || reader->has_null_values) && !note_text(reader, node, token))
				break;
			if (node->type != DG_INFERRED_STRING)
				type = string_type(reader, node, (DgSpan){token.start + 1, token.end - 1});
			break;
		case JSON_TOKEN_NUMBER:
			if (node->wants_values)
				note_text(reader, node, token);
			if (node->type != DG_INFERRED_NUMBER || !node->has_fraction)
				type = number_type(token);
			if (type == DG_INFERRED_NUMBER && !node->has_fraction)
				node->has_fraction = !is_whole(token);
			break;
		case JSON_TOKEN_TRUE:
		case JSON_TOKEN_FALSE:
			if (node->wants_values)
				note_text(reader, node, token);
			type = DG_INFERRED_BOOLEAN;
			break;
		case JSON_TOKEN_NULL:
			dg_note_null(reader->outline, node, "null");
			break;
		case JSON_TOKEN_OBJECT_START:
		case JSON_TOKEN_ARRAY_START:
			dg_outline_check_depth(reader->outline, lexer->lex_level + 1);
			reader->containers[lexer->lex_level + 1] = node;
			type = lexer->token_type == JSON_TOKEN_ARRAY_START ? DG_INFERRED_ARRAY
															   : DG_INFERRED_OBJECT;
			if (type == DG_INFERRED_OBJECT)
				dg_path_node_open(node);
			break;
		default:
			break;
	}
	dg_outline_note_type(reader->outline, node, type);
}

static void
note_parsed_value(JsonReader *reader, DgPathNode *node)
{
	const JsonLexContext *lexer = reader->lexer;

	note_value(reader, node);
	if (reader->repeats != NULL && lexer->token_type != JSON_TOKEN_OBJECT_START &&
		lexer->token_type != JSON_TOKEN_ARRAY_START)
		dg_json_repeats_learn(reader->repeats, node,
							  (DgSpan){lexer->token_start, lexer->token_terminator});
}

/* The key whose colon the lexer has just passed. Any quote inside it follows a backslash. */
static DgSpan
current_key(JsonReader *reader)
{
	DgSpan key = {.end = reader->lexer->prev_token_terminator - 1};
	bool has_escapes = false;

	while (*key.end != '"')
		key.end--;
	for (key.start = key.end; key.start[-1] != '"' || key.start[-2] == '\\'; key.start--)
		has_escapes |= key.start[-1] == '\\';
	if (has_escapes && !unescape(reader, &key))
		dg_malformed(reader->document, key.start,
					 "a key has an escape that the database's encoding has no character for");
	return key;
}

static DgJsonActionResult
start_field(void *state, char *name pg_attribute_unused(), bool is_null pg_attribute_unused())
{
	JsonReader *reader = state;
	DgPathNode *object = reader->containers[reader->lexer->lex_level];
	DgSpan key = current_key(reader);

	note_parsed_value(reader, dg_outline_child(reader->outline, object, DG_STEP_KEY, key.start,
											   dg_span_length(key)));
	DG_RETURN_FROM_JSON_ACTION;
}

/* A record is an instance of the top level. Any other value there is an element, "[]". */
static void
note_record(JsonReader *reader)
{
	DgPathNode *root = &reader->outline->root;

	if (reader->lexer->token_type == JSON_TOKEN_OBJECT_START ||
		reader->lexer->token_type == JSON_TOKEN_NULL)
		note_value(reader, root);
	else
		note_value(reader, dg_outline_child(reader->outline, root, DG_STEP_ELEMENT, "", 0));
}

static DgJsonActionResult
start_element(void *state, bool is_null pg_attribute_unused())
{
	JsonReader *reader = state;
	DgPathNode *array = reader->containers[reader->lexer->lex_level];

	if (array == &reader->outline->root)
		note_record(reader);
	else
		note_parsed_value(reader, dg_outline_child(reader->outline, array, DG_STEP_ELEMENT, "", 0));
	DG_RETURN_FROM_JSON_ACTION;
}

/* Python and JavaScript can write these, but they are no JSON. */
static const char *
non_finite_number(DgSpan rest)
{
	static const char *const words[] = {"NaN", "Infinity", "-Infinity"};

	for (int i = 0; i < DG_LENGTH(words); i++)
		if (dg_span_starts_with(rest, words[i]) &&
			(dg_span_length(rest) == strlen(words[i]) ||
			 !dg_is_alphanumeric(rest.start[strlen(words[i])])))
			return psprintf("%s is not allowed in JSON; the sender must write null or a string",
							words[i]);
	return NULL;
}

/* What people write by hand, or paste, and the parser would only call an unexpected token. */
static const char *
common_mistake(const DgDocument *document, DgSpan rest)
{
	DgSpan before = dg_span_trim((DgSpan){document->start, rest.start});

	if (dg_span_starts_with(rest, "//") || dg_span_starts_with(rest, "/*") ||
		dg_span_starts_with(rest, "#"))
		return "JSON has no comments";
	if (dg_span_starts_with(rest, "```"))
		return "a Markdown fence is not JSON; the settings \"skip_first\" and \"skip_last\" can skip it";
	if ((dg_span_starts_with(rest, "}") || dg_span_starts_with(rest, "]")) &&
		before.start < before.end && before.end[-1] == ',')
		return "JSON allows no comma after the last item";
	return non_finite_number(rest);
}

static void
fail(const JsonReader *reader, JsonParseErrorType error, const char *position)
{
	const char *reason = (size_t) error < lengthof(reasons) ? reasons[error] : NULL;
	DgSpan rest = {position ? position : reader->document->end, reader->document->end};
	const char *mistake = common_mistake(reader->document, rest);

	if (mistake != NULL)
		reason = mistake;
	dg_malformed(reader->document, rest.start, reason ? reason : "invalid syntax");
}

static bool
is_on_a_new_line(const JsonLexContext *lexer)
{
	return dg_line_at(lexer->prev_token_terminator, lexer->token_start).end < lexer->token_start;
}

static JsonLexContext *
lexer_at(const JsonReader *reader, const char *start)
{
	return dg_json_lexer(start, (size_t) (reader->document->end - start), PG_UTF8, false);
}

/* No action is called for a top-level value itself, so its first token is read ahead. */
static void
start_top_level(JsonReader *reader, const char *start)
{
	reader->lexer = lexer_at(reader, start);
	if (json_lex(reader->lexer) == JSON_SUCCESS)
	{
		if (reader->lexer->token_type == JSON_TOKEN_ARRAY_START)
			note_value(reader, &reader->outline->root);
		else
			note_record(reader);
	}
	pfree(reader->lexer);
}

/* Reads the top-level value at start. Returns where the next line's starts, or NULL. */
static const char *
read_top_level(JsonReader *reader, const char *start)
{
	JsonSemAction actions = {
		.semstate = reader,
		.object_field_start = start_field,
		.array_element_start = start_element,
	};
	JsonParseErrorType error;
	const char *next;

	start_top_level(reader, start);
	reader->lexer = lexer_at(reader, start);
	error = pg_parse_json(reader->lexer, &actions);
	next = reader->lexer->token_start;
	if (error != JSON_SUCCESS && !(error == JSON_EXPECTED_END && is_on_a_new_line(reader->lexer)))
		fail(reader, error, next);
	pfree(reader->lexer);
	return error == JSON_SUCCESS ? NULL : next;
}

static void
note_repeated_value(void *reader, DgPathNode *node)
{
	note_value(reader, node);
}

/* Skips the lines that repeat an earlier one's structure. Returns where the next starts, or NULL.
 */
static const char *
read_repeats(JsonReader *reader, JsonLexContext *lexer, const char *start)
{
	DgSpan rest = {start, reader->document->end};
	const char *line_end;

	reader->lexer = lexer;
	while (rest.start < rest.end &&
		   (line_end = dg_json_repeats_follow(reader->repeats, rest, reader->lexer,
											  note_repeated_value, reader)) != NULL)
	{
		CHECK_FOR_INTERRUPTS();
		rest.start = dg_skip_space(line_end, rest.end);
	}
	return rest.start < rest.end ? rest.start : NULL;
}

/* Reads the lines after the first. */
static void
read_more_lines(JsonReader *reader, const char *at)
{
	JsonLexContext *lexer;

	/* A line that is nearly a repeat has scalars noted twice. That harms only what counts values.
	 */
	if (reader->outline->checker != NULL || reader->outline->reading->keep_values)
	{
		while (at != NULL)
			at = read_top_level(reader, at);
		return;
	}
	reader->repeats = dg_json_repeats_create();
	lexer = lexer_at(reader, at);
	while ((at = read_repeats(reader, lexer, at)) != NULL &&
		   (at = read_top_level(reader, at)) != NULL)
		dg_json_repeats_learn(reader->repeats, NULL, (DgSpan){at, at});
	pfree(lexer);
	pfree(reader->repeats);
}

/* A file that is named as JSON Lines is that even when it has one line. */
static DgRecords
records_of(const DgDocument *document, bool has_more_lines)
{
	if (has_more_lines || dg_same(document->extension, "jsonl") ||
		dg_same(document->extension, "ndjson"))
		return DG_RECORD_LINES;
	return *dg_skip_space(document->start, document->end) == '[' ? DG_RECORD_ARRAY : DG_ONE_RECORD;
}

void
dg_read_json(const DgDocument *document, DgOutline *outline)
{
	JsonReader reader = {
		.document = document,
		.outline = outline,
		.containers = palloc((outline->limits.max_depth + 1) * sizeof(DgPathNode *)),
		.scratch = AllocSetContextCreate(CurrentMemoryContext, "driftguard JSON string",
										 ALLOCSET_SMALL_SIZES),
		.lines = {.at = document->file_start},
		.has_null_values = outline->reading->null_values.count > 0,
	};
	const char *second = read_top_level(&reader, document->start);

	if (second != NULL)
		read_more_lines(&reader, second);
	outline->layout.records = records_of(document, second != NULL);
	pfree(reader.containers);
	MemoryContextDelete(reader.scratch);
}
