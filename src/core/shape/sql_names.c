/* Parses the names in an SQL expression, each into one spelling. */
#include "core/shape/sql_names.h"

#include "core/shape/sql_spelling.h"

static const char *const type_words[] = {"precision", "varying", NULL};
static const char *const zone_words[] = {"with", "without", NULL};

const char *
dg_parse_name(DgCursor *cursor)
{
	if (!dg_token_is_name(cursor->next) && cursor->next->kind != DG_TOKEN_KEYWORD)
		dg_cursor_fail(cursor);
	return dg_sql_name(dg_cursor_take(cursor));
}

static const char *
without_usual_schema(const char *schema, const char *name)
{
	if (dg_same(schema, "pg_catalog") || dg_same(schema, "public"))
		return name;
	return dg_format("%s.%s", schema, name);
}

const char *
dg_parse_qualified_name(DgCursor *cursor)
{
	const char *name = dg_parse_name(cursor);

	return dg_cursor_skip(cursor, ".") ? without_usual_schema(name, dg_parse_name(cursor)) : name;
}

static const char *
parse_type_modifier(DgCursor *cursor)
{
	DgStrings parts = {0};

	if (!dg_cursor_skip(cursor, "("))
		return "";
	do
	{
		if (cursor->next->kind != DG_TOKEN_NUMBER && cursor->next->kind != DG_TOKEN_WORD)
			dg_cursor_fail(cursor);
		DG_APPEND(parts, dg_cursor_take(cursor));
	} while (dg_cursor_skip(cursor, ","));
	dg_cursor_expect(cursor, ")");
	return dg_format("(%s)", dg_strings_join(parts, ","));
}

const char *
dg_parse_type(DgCursor *cursor)
{
	bool quoted = cursor->next->kind == DG_TOKEN_QUOTED;
	const char *name = dg_parse_qualified_name(cursor);
	const char *word = dg_cursor_skip_any(cursor, type_words);
	const char *modifier = parse_type_modifier(cursor);
	const char *bounds = "";

	if (word != NULL)
		name = dg_format("%s %s", name, word);
	else if ((word = dg_cursor_skip_any(cursor, zone_words)) != NULL)
	{
		dg_cursor_expect(cursor, "time");
		dg_cursor_expect(cursor, "zone");
		name = dg_format("%s %s time zone", name, word);
	}
	name = quoted ? dg_format("%s%s", name, modifier) : dg_spell_type(name, modifier);
	while (dg_cursor_skip(cursor, "["))
	{
		dg_cursor_expect(cursor, "]");
		bounds = "[]";
	}
	return dg_format("%s%s", name, bounds);
}

const char *
dg_parse_operator_name(DgCursor *cursor)
{
	const char *schema;
	const char *name;

	if (!dg_cursor_skip(cursor, "operator"))
		return dg_cursor_take(cursor);
	dg_cursor_expect(cursor, "(");
	schema = dg_parse_name(cursor);
	dg_cursor_expect(cursor, ".");
	name = without_usual_schema(schema, dg_cursor_take(cursor));
	dg_cursor_expect(cursor, ")");
	return name;
}
