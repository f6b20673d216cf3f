/* Splits an SQL expression into tokens by PostgreSQL's rules. */
#ifndef DG_SQL_LEXER_H
#define DG_SQL_LEXER_H

#include "core/support/text.h"

typedef enum DgTokenKind
{
	DG_TOKEN_END,
	DG_TOKEN_KEYWORD, /* a reserved word, in lower case */
	DG_TOKEN_WORD,	  /* any other unquoted word, in lower case */
	DG_TOKEN_QUOTED,  /* a quoted name, without its quotes */
	DG_TOKEN_STRING,  /* a string constant's value */
	DG_TOKEN_NUMBER,
	DG_TOKEN_OPERATOR,
	DG_TOKEN_PUNCTUATION,
	DG_TOKEN_OPAQUE /* unterminated, or with escapes that are not decoded here: as written */
} DgTokenKind;

typedef struct DgToken
{
	DgTokenKind kind;
	const char *text;
	const char *start; /* where it stands in the source */
	const char *end;
	bool is_column; /* set by the parser */
} DgToken;

typedef struct DgTokens
{
	DgToken *items;
	int count;
} DgTokens;

/* The last token is DG_TOKEN_END. Comments are left out. Never fails on bad SQL. */
extern DgTokens dg_sql_tokens(const char *sql);

/* Whether the token is this unquoted word, operator or punctuation. */
extern bool dg_token_is(const DgToken *token, const char *text);

/* Whether the token could be the name of a column. */
extern bool dg_token_is_name(const DgToken *token);

/* The name, in quotes unless it reads as the same column name without them. */
extern const char *dg_sql_name(const char *name);

#endif
