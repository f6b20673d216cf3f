/* A parser's place among the tokens of an SQL expression. */
#include "core/shape/sql_cursor.h"

void
dg_cursor_fail(DgCursor *cursor)
{
	cursor->failed = true;
	cursor->next = cursor->last;
}

const char *
dg_cursor_take(DgCursor *cursor)
{
	if (cursor->next != cursor->last)
		return (cursor->next++)->text;
	dg_cursor_fail(cursor);
	return "";
}

bool
dg_cursor_skip(DgCursor *cursor, const char *text)
{
	if (!dg_token_is(cursor->next, text))
		return false;
	cursor->next++;
	return true;
}

const char *
dg_cursor_skip_any(DgCursor *cursor, const char *const *words)
{
	while (*words != NULL && !dg_cursor_skip(cursor, *words))
		words++;
	return *words;
}

void
dg_cursor_expect(DgCursor *cursor, const char *text)
{
	if (!dg_cursor_skip(cursor, text))
		dg_cursor_fail(cursor);
}
