/* The tokens of SQL expressions: words, constants, operators and how each is quoted. */
#include "core/shape/sql_lexer.h"

#include <stdlib.h>
#include <string.h>

#define DIGITS "0123456789"
#define SPACES " \t\n\r\f\v"
#define OPERATOR_CHARACTERS "+-*/<>=~!@#%^&|`?"
#define LONGEST_OPERATOR 63

/* The words that cannot name a column unquoted. Sorted, for bsearch. */
/* clang-format off */
static const char *const reserved_words[] = {
	"all", "analyse", "analyze", "and", "any", "array", "as", "asc", "asymmetric", "authorization",
	"binary", "both", "case", "cast", "check", "collate", "collation", "column", "concurrently",
	"constraint", "create", "cross", "current_catalog", "current_date", "current_role",
	"current_schema", "current_time", "current_timestamp", "current_user", "default", "deferrable",
	"desc", "distinct", "do", "else", "end", "except", "false", "fetch", "for", "foreign", "freeze",
	"from", "full", "grant", "group", "having", "ilike", "in", "initially", "inner", "intersect",
	"into", "is", "isnull", "join", "lateral", "leading", "left", "like", "limit", "localtime",
	"localtimestamp", "natural", "not", "notnull", "null", "offset", "on", "only", "or", "order",
	"outer", "overlaps", "placing", "primary", "references", "returning", "right", "select",
	"session_user", "similar", "some", "symmetric", "table", "tablesample", "then", "to",
	"trailing", "true", "union", "unique", "user", "using", "variadic", "verbose", "when", "where",
	"window", "with",
};
/* clang-format on */

static int
compare_word(const void *word, const void *entry)
{
	return strcmp(word, *(const char *const *) entry);
}

static bool
is_reserved(const char *word)
{
	return bsearch(word, reserved_words, DG_LENGTH(reserved_words), sizeof(*reserved_words),
				   compare_word) != NULL;
}

static bool
is_one_of(char c, const char *set)
{
	return c != '\0' && strchr(set, c) != NULL;
}

static bool
starts_word(char c)
{
	return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_' || (c & 0x80) != 0;
}

static bool
starts_with(const char *at, const char *prefix)
{
	return strncmp(at, prefix, strlen(prefix)) == 0;
}

/* The end of a block comment, which may hold others, or NULL if it has none. */
static const char *
comment_end(const char *at)
{
	int depth = 0;

	while (*at != '\0')
	{
		int step = starts_with(at, "/*") - starts_with(at, "*/");

		depth += step;
		at += step == 0 ? 1 : 2;
		if (depth == 0)
			return at;
	}
	return NULL;
}

static const char *
skip_blanks(const char *at)
{
	for (;;)
	{
		const char *end;

		at += strspn(at, SPACES);
		if (starts_with(at, "--"))
			at += strcspn(at, "\r\n");
		else if (starts_with(at, "/*") && (end = comment_end(at)) != NULL)
			at = end;
		else
			return at;
	}
}

static DgToken
as_written(DgTokenKind kind, const char *start, const char *end)
{
	return (DgToken){kind, dg_copy(start, (size_t) (end - start)), start, end, false};
}

/* A string or a quoted name. Its opening quote follows a prefix of this length, such as E. */
static DgToken
read_quoted(const char *start, int prefix_length)
{
	static const char escapes[] = "bfnrt";
	char quote = start[prefix_length];
	bool has_escapes = is_one_of(*start, "eE");
	bool opaque = is_one_of(*start, "xXuU");
	const char *at = start + prefix_length + 1;
	DgBuffer value = {0};

	dg_buffer_add(&value, "");
	for (; *at != quote || at[1] == quote; at++)
	{
		char c = *at;

		if (c == '\0')
			return as_written(DG_TOKEN_OPAQUE, start, at);
		if (c == quote)
			at++;
		else if (has_escapes && c == '\\' && at[1] != '\0')
		{
			c = *++at;
			opaque |= is_one_of(c, "01234567xuUv");
			if (is_one_of(c, escapes))
				c = "\b\f\n\r\t"[strchr(escapes, c) - escapes];
		}
		dg_buffer_append(&value, &c, 1);
	}
	if (opaque)
		return as_written(DG_TOKEN_OPAQUE, start, at + 1);
	return (DgToken){quote == '"' ? DG_TOKEN_QUOTED : DG_TOKEN_STRING, value.data, start, at + 1,
					 false};
}

static DgToken
read_dollar_quoted(const char *start)
{
	const char *body = start + 1;
	const char *close;

	while (starts_word(*body) || is_one_of(*body, DIGITS))
		body++;
	if (*body != '$')
		return as_written(DG_TOKEN_OPAQUE, start, body);
	body++;
	close = strstr(body, dg_copy(start, (size_t) (body - start)));
	if (close == NULL)
		return as_written(DG_TOKEN_OPAQUE, start, body + strlen(body));
	return (DgToken){DG_TOKEN_STRING, dg_copy(body, (size_t) (close - body)), start,
					 close + (body - start), false};
}

static const char *
word_end(const char *at)
{
	while (starts_word(*at) || is_one_of(*at, DIGITS "$"))
		at++;
	return at;
}

static DgToken
read_word(const char *start)
{
	DgToken token = as_written(DG_TOKEN_WORD, start, word_end(start));

	token.text = dg_lower(token.text);
	if (is_reserved(token.text))
		token.kind = DG_TOKEN_KEYWORD;
	return token;
}

static DgToken
read_number(const char *start)
{
	const char *at = start + strspn(start, DIGITS);

	if (*at == '.')
		at += 1 + strspn(at + 1, DIGITS);
	if (is_one_of(*at, "eE"))
	{
		const char *exponent = at + 1 + is_one_of(at[1], "+-");

		if (is_one_of(*exponent, DIGITS))
			at = exponent + strspn(exponent, DIGITS);
	}
	if (starts_word(*at))
		return as_written(DG_TOKEN_OPAQUE, start, word_end(at));
	return as_written(DG_TOKEN_NUMBER, start, at);
}

static DgToken
read_operator(const char *start)
{
	const char *at = start;
	bool may_end_in_sign = false;
	DgToken token;

	if (starts_with(start, "/*"))
		return as_written(DG_TOKEN_OPAQUE, start, start + strlen(start));
	while (at - start < LONGEST_OPERATOR && is_one_of(*at, OPERATOR_CHARACTERS) &&
		   !starts_with(at, "--") && !starts_with(at, "/*"))
		may_end_in_sign |= is_one_of(*at++, "~!@#%^&|`?");

	/* So that a>-1 is a > -1. */
	while (!may_end_in_sign && at - start > 1 && is_one_of(at[-1], "+-"))
		at--;
	token = as_written(DG_TOKEN_OPERATOR, start, at);
	if (dg_same(token.text, "!="))
		token.text = "<>";
	return token;
}

static DgToken
read_token(const char *at)
{
	if (*at == '\0')
		return as_written(DG_TOKEN_END, at, at);
	if (is_one_of(*at, "'\""))
		return read_quoted(at, 0);
	if (is_one_of(*at, "bBeEnNxX") && at[1] == '\'')
		return read_quoted(at, 1);
	if (is_one_of(*at, "uU") && at[1] == '&' && is_one_of(at[2], "'\""))
		return read_quoted(at, 2);
	if (*at == '$')
		return read_dollar_quoted(at);
	if (starts_word(*at))
		return read_word(at);
	if (is_one_of(at[*at == '.'], DIGITS))
		return read_number(at);
	if (is_one_of(*at, OPERATOR_CHARACTERS))
		return read_operator(at);
	return as_written(DG_TOKEN_PUNCTUATION, at, at + (starts_with(at, "::") ? 2 : 1));
}

DgTokens
dg_sql_tokens(const char *sql)
{
	DgTokens tokens = {0};
	DgToken token;

	do
	{
		dg_checkpoint();
		token = read_token(skip_blanks(sql));
		DG_APPEND(tokens, token);
		sql = token.end;
	} while (token.kind != DG_TOKEN_END);
	return tokens;
}

bool
dg_token_is(const DgToken *token, const char *text)
{
	return token->kind != DG_TOKEN_QUOTED && token->kind != DG_TOKEN_STRING &&
		   strcmp(token->text, text) == 0;
}

bool
dg_token_is_name(const DgToken *token)
{
	return token->kind == DG_TOKEN_WORD || token->kind == DG_TOKEN_QUOTED;
}

const char *
dg_sql_name(const char *name)
{
	DgBuffer quoted = {0};

	if (starts_word(*name) && name[strspn(name, "abcdefghijklmnopqrstuvwxyz_" DIGITS)] == '\0' &&
		!is_reserved(name))
		return name;
	dg_buffer_quote(&quoted, name, '"');
	return quoted.data;
}
