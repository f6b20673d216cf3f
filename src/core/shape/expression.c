/* Keys and column references of SQL expressions: from the parse tree, or else from the tokens. */
#include "core/shape/expression.h"

#include <string.h>

#include "core/shape/sql_normal.h"
#include "core/shape/sql_parser.h"
#include "core/support/map.h"

/* IN and BETWEEN repeat their subject, so nesting them grows a normal form exponentially. */
#define GROWTH_ALLOWED 64

static const char *
token_key(DgTokens tokens)
{
	DgBuffer key = {0};

	for (int i = 0; i < tokens.count; i++)
	{
		const DgToken *token = &tokens.items[i];
		char kind = (char) ('a' + (dg_token_is_name(token) ? DG_TOKEN_WORD : token->kind));

		dg_buffer_append(&key, &kind, 1);
		dg_buffer_quote(&key, token->text, '\'');
	}
	return key.data;
}

const char *
dg_expression_key(const char *expression)
{
	DgTokens tokens = dg_sql_tokens(expression);
	const DgTerm *tree = dg_sql_parse(tokens);
	const char *key = NULL;

	if (tree != NULL)
		key = dg_sql_normal_form(tree, (double) strlen(expression) * GROWTH_ALLOWED);
	return key != NULL ? key : token_key(tokens);
}

/* Without a tree: a name is a column unless a neighbour makes it a type, function or keyword. */
static bool
looks_like_column(const DgToken *token, const DgToken *previous)
{
	static const char *const before_others[] = {"::", ".", ")", "]", "as", "collate", "is", "with"};
	const DgToken *next = token + 1;

	if (!dg_token_is_name(token) || dg_token_is(next, "(") || dg_token_is(next, ".") ||
		next->kind == DG_TOKEN_STRING)
		return false;
	if (previous == NULL || dg_token_is(previous, "between"))
		return true;
	for (int i = 0; i < DG_LENGTH(before_others); i++)
		if (dg_token_is(previous, before_others[i]))
			return false;
	return previous->kind == DG_TOKEN_KEYWORD || previous->kind == DG_TOKEN_OPERATOR ||
		   previous->kind == DG_TOKEN_PUNCTUATION;
}

static DgTokens
marked_tokens(const char *expression)
{
	DgTokens tokens = dg_sql_tokens(expression);

	if (dg_sql_parse(tokens) == NULL)
		for (int i = 0; i < tokens.count; i++)
			tokens.items[i].is_column =
				looks_like_column(&tokens.items[i], i > 0 ? &tokens.items[i - 1] : NULL);
	return tokens;
}

DgStrings
dg_expression_columns(const char *expression)
{
	DgTokens tokens = marked_tokens(expression);
	DgStrings columns = {0};
	DgMap seen = {0};

	for (int i = 0; i < tokens.count; i++)
	{
		const char *name = tokens.items[i].text;

		if (tokens.items[i].is_column && dg_map_put(&seen, name, name) == NULL)
			DG_APPEND(columns, name);
	}
	return columns;
}

static const char *
new_name(const char *column, DgStrings from, DgStrings to)
{
	dg_checkpoint();
	for (int i = 0; i < from.count; i++)
		if (dg_same(from.items[i], column))
			return to.items[i];
	return NULL;
}

static bool
is_word(const DgToken *token)
{
	return token->kind == DG_TOKEN_KEYWORD || token->kind == DG_TOKEN_WORD;
}

static bool
touches_word(DgTokens tokens, int index)
{
	const DgToken *token = &tokens.items[index];

	return (index > 0 && is_word(token - 1) && token[-1].end == token->start) ||
		   (is_word(token + 1) && token[1].start == token->end);
}

const char *
dg_expression_rename(const char *expression, DgStrings from, DgStrings to)
{
	DgTokens tokens = marked_tokens(expression);
	const char *copied = expression;
	DgBuffer result = {0};

	for (int i = 0; i < tokens.count; i++)
	{
		const DgToken *token = &tokens.items[i];
		const char *name = token->is_column ? new_name(token->text, from, to) : NULL;

		if (name == NULL)
			continue;
		dg_buffer_append(&result, copied, (size_t) (token->start - copied));

		/* Quotes may be all that parts the name from a keyword beside it. */
		if (token->kind == DG_TOKEN_QUOTED && touches_word(tokens, i))
			dg_buffer_quote(&result, name, '"');
		else
			dg_buffer_add(&result, dg_sql_name(name));
		copied = token->end;
	}
	dg_buffer_add(&result, copied);
	return result.data;
}

DgScope *
dg_scope(const DgShape *live, const DgShape *contract)
{
	(void) live;
	(void) contract;
	return NULL;
}

DgScope *
dg_domain_scope(const DgColumn *column)
{
	(void) column;
	return NULL;
}

bool
dg_same_query(const char *a, const char *b)
{
	return dg_same(a, b) || (a && b && dg_same(dg_expression_key(a), dg_expression_key(b)));
}

bool
dg_same_expression(DgScope *scope, const char *a, const char *b)
{
	(void) scope;
	return dg_same_query(a, b);
}

bool
dg_same_value(DgScope *scope, const DgColumn *column, const char *a, const char *b)
{
	(void) column;
	return dg_same_expression(scope, a, b);
}
