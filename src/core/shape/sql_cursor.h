/*
 * A parser's place among the tokens of an SQL expression.
 *
 * A failure moves it to the last token, where every rule ends, so no rule checks for one.
 */
#ifndef DG_SQL_CURSOR_H
#define DG_SQL_CURSOR_H

#include "core/shape/sql_lexer.h"

typedef struct DgCursor
{
	DgToken *next;
	DgToken *last;
	int depth; /* of the expressions that are open */
	bool failed;
} DgCursor;

extern void dg_cursor_fail(DgCursor *cursor);

/* The next token's text. Fails at the end. */
extern const char *dg_cursor_take(DgCursor *cursor);

/* Moves past the next token if it is this unquoted word, operator or punctuation. */
extern bool dg_cursor_skip(DgCursor *cursor, const char *text);

/* The same for any word of a NULL-terminated list. Returns that word, or NULL. */
extern const char *dg_cursor_skip_any(DgCursor *cursor, const char *const *words);

/* The same, but fails on any other token. */
extern void dg_cursor_expect(DgCursor *cursor, const char *text);

#endif
