/* A precedence-climbing parser for the expressions of checks and defaults. */
#include "core/shape/sql_parser.h"

#include "core/shape/sql_names.h"

#define DEEPEST_NESTING 400

/* PostgreSQL's levels, loosest first. */
typedef enum Precedence
{
	BINDS_NOTHING,
	BINDS_OR,
	BINDS_AND,
	BINDS_NOT,
	BINDS_IS,
	BINDS_COMPARISON,
	BINDS_MEMBERSHIP,
	BINDS_OTHER,
	BINDS_SUM,
	BINDS_PRODUCT,
	BINDS_POWER,
	BINDS_AT,
	BINDS_COLLATE,
	BINDS_SIGN,
	BINDS_SUFFIX
} Precedence;

/* clang-format off */
static const struct
{
	const char *token;
	Precedence precedence;
} infixes[] = {
	{"or", BINDS_OR}, {"and", BINDS_AND},
	{"is", BINDS_IS}, {"isnull", BINDS_IS}, {"notnull", BINDS_IS},
	{"=", BINDS_COMPARISON}, {"<>", BINDS_COMPARISON}, {"<", BINDS_COMPARISON},
	{"<=", BINDS_COMPARISON}, {">", BINDS_COMPARISON}, {">=", BINDS_COMPARISON},
	{"not", BINDS_MEMBERSHIP}, {"in", BINDS_MEMBERSHIP}, {"between", BINDS_MEMBERSHIP},
	{"like", BINDS_MEMBERSHIP}, {"ilike", BINDS_MEMBERSHIP}, {"similar", BINDS_MEMBERSHIP},
	{"operator", BINDS_OTHER}, {"+", BINDS_SUM}, {"-", BINDS_SUM},
	{"*", BINDS_PRODUCT}, {"/", BINDS_PRODUCT}, {"%", BINDS_PRODUCT}, {"^", BINDS_POWER},
	{"at", BINDS_AT}, {"collate", BINDS_COLLATE},
	{"::", BINDS_SUFFIX}, {"[", BINDS_SUFFIX}, {".", BINDS_SUFFIX},
};

static const char *const value_keywords[] = {
	"null", "true", "false", "current_catalog", "current_date", "current_role", "current_schema",
	"current_time", "current_timestamp", "current_user", "localtime", "localtimestamp",
	"session_user", "user", NULL,
};
/* clang-format on */

static const char *const function_keywords[] = {"left", "right", "overlaps", NULL};
static const char *const truth_words[] = {"null", "true", "false", "unknown", NULL};
static const char *const trim_sides[] = {"both", "leading", "trailing", NULL};
static const char *const quantifiers[] = {"any", "some", "all", NULL};

static DgTerm *parse_above(DgCursor *cursor, Precedence floor);

static DgTerm *
syntax(const char *keyword, const DgTerm *first, const DgTerm *second)
{
	return dg_term(DG_TERM_SYNTAX, keyword, first, second);
}

static DgTerm *
give_up(DgCursor *cursor)
{
	dg_cursor_fail(cursor);
	return syntax("null", NULL, NULL);
}

static DgTerm *
parse_expression(DgCursor *cursor)
{
	return parse_above(cursor, BINDS_NOTHING);
}

/* Adds a list's items to the node, up to and including the closing bracket. */
static DgTerm *
parse_list(DgCursor *cursor, DgTerm *node, const char *closer)
{
	if (dg_cursor_skip(cursor, closer))
		return node;
	do
		dg_term_add(node, parse_expression(cursor));
	while (dg_cursor_skip(cursor, ","));
	dg_cursor_expect(cursor, closer);
	return node;
}

/* A constant such as interval '1 day', or NULL with nothing consumed. */
static DgTerm *
try_typed_constant(DgCursor *cursor)
{
	DgCursor trial = *cursor;
	const char *type = dg_parse_type(&trial);

	if (trial.next->kind != DG_TOKEN_STRING)
		return NULL;
	*cursor = trial;
	return dg_term(DG_TERM_CAST, type, dg_term(DG_TERM_STRING, dg_cursor_take(cursor), NULL, NULL),
				   NULL);
}

static DgTerm *
parse_trim(DgCursor *cursor)
{
	const char *side = dg_cursor_skip_any(cursor, trim_sides);
	const char *name = dg_same(side, "leading")	   ? "ltrim"
					   : dg_same(side, "trailing") ? "rtrim"
												   : "btrim";
	const DgTerm *first = dg_token_is(cursor->next, "from") ? NULL : parse_expression(cursor);
	DgTerm *call = dg_term(DG_TERM_CALL, name, NULL, NULL);

	if (dg_cursor_skip(cursor, "from"))
		dg_term_add(call, parse_expression(cursor));
	if (first != NULL)
		dg_term_add(call, first);
	dg_cursor_skip(cursor, ",");
	return parse_list(cursor, call, ")");
}

static DgTerm *
parse_argument(DgCursor *cursor)
{
	const char *name;

	if (dg_cursor_skip(cursor, "variadic"))
		return syntax("variadic", parse_expression(cursor), NULL);
	if (!dg_token_is_name(cursor->next) || !dg_token_is(cursor->next + 1, "=>"))
		return parse_expression(cursor);
	name = dg_format("%s=>", dg_parse_name(cursor));
	dg_cursor_expect(cursor, "=>");
	return syntax(name, parse_expression(cursor), NULL);
}

/* The standard's keyword forms become the plain calls that they stand for. */
static DgTerm *
parse_call(DgCursor *cursor)
{
	const char *name = dg_parse_qualified_name(cursor);
	DgTerm *call = dg_term(DG_TERM_CALL, name, NULL, NULL);

	dg_cursor_expect(cursor, "(");
	if (dg_same(name, "trim"))
		return parse_trim(cursor);
	if (dg_cursor_skip(cursor, ")"))
		return call;
	if (dg_same(name, "extract"))
		dg_term_add(call, dg_term(DG_TERM_STRING, dg_lower(dg_cursor_take(cursor)), NULL, NULL));
	else if (dg_same(name, "position"))
	{
		const DgTerm *first = parse_above(cursor, BINDS_MEMBERSHIP);

		if (dg_cursor_skip(cursor, "in"))
			dg_term_add(call, parse_expression(cursor));
		dg_term_add(call, first);
	}
	else
		dg_term_add(call, parse_argument(cursor));

	if (dg_cursor_skip(cursor, "placing"))
		dg_term_add(call, parse_expression(cursor));
	if (dg_cursor_skip(cursor, "from"))
		dg_term_add(call, parse_expression(cursor));
	if (dg_cursor_skip(cursor, "for"))
	{
		if (call->count == 1)
			dg_term_add(call, dg_term(DG_TERM_NUMBER, "1", NULL, NULL));
		dg_term_add(call, parse_expression(cursor));
	}
	while (dg_cursor_skip(cursor, ","))
		dg_term_add(call, parse_argument(cursor));
	dg_cursor_expect(cursor, ")");
	return call;
}

static DgTerm *
parse_case(DgCursor *cursor)
{
	DgTerm *node = syntax("case", NULL, NULL);

	if (!dg_token_is(cursor->next, "when"))
		dg_term_add(node, parse_expression(cursor));
	while (dg_cursor_skip(cursor, "when"))
	{
		const DgTerm *condition = parse_expression(cursor);

		dg_cursor_expect(cursor, "then");
		dg_term_add(node, syntax("when", condition, parse_expression(cursor)));
	}
	dg_term_add(node, dg_cursor_skip(cursor, "else") ? parse_expression(cursor)
													 : syntax("null", NULL, NULL));
	dg_cursor_expect(cursor, "end");
	return node;
}

static DgTerm *
parse_cast(DgCursor *cursor)
{
	DgTerm *node;

	dg_cursor_expect(cursor, "(");
	node = parse_expression(cursor);
	dg_cursor_expect(cursor, "as");
	node = dg_term(DG_TERM_CAST, dg_parse_type(cursor), node, NULL);
	dg_cursor_expect(cursor, ")");
	return node;
}

/* A typed constant, a call or a column. A check's only qualifier is its own table. */
static DgTerm *
parse_named(DgCursor *cursor)
{
	DgTerm *constant = try_typed_constant(cursor);
	DgToken *name = cursor->next;

	if (constant != NULL)
		return constant;
	if (dg_token_is(name + 1, ".") && dg_token_is_name(name + 2))
		name += 2;
	if (dg_token_is(name + 1, "("))
		return parse_call(cursor);
	name->is_column = true;
	cursor->next = name + 1;
	return dg_term(DG_TERM_COLUMN, name->text, NULL, NULL);
}

static DgTerm *
parse_keyword(DgCursor *cursor)
{
	const char *word = dg_cursor_skip_any(cursor, value_keywords);

	if (word != NULL)
	{
		DgTerm *value = syntax(word, NULL, NULL);

		return dg_cursor_skip(cursor, "(") ? parse_list(cursor, value, ")") : value;
	}
	if (dg_cursor_skip_any(cursor, function_keywords) != NULL)
	{
		cursor->next--;
		return parse_call(cursor);
	}
	if (dg_cursor_skip(cursor, "not"))
		return syntax("not", parse_above(cursor, BINDS_NOT), NULL);
	if (dg_cursor_skip(cursor, "case"))
		return parse_case(cursor);
	if (dg_cursor_skip(cursor, "cast"))
		return parse_cast(cursor);
	dg_cursor_expect(cursor, "array");
	dg_cursor_expect(cursor, "[");
	return parse_list(cursor, syntax("array", NULL, NULL), "]");
}

static DgTerm *
parse_prefix(DgCursor *cursor)
{
	DgToken *token = cursor->next;
	DgTerm *node;

	if (dg_token_is_name(token))
		return parse_named(cursor);
	if (token->kind == DG_TOKEN_KEYWORD)
		return parse_keyword(cursor);
	if (token->kind == DG_TOKEN_STRING)
		return dg_term(DG_TERM_STRING, dg_cursor_take(cursor), NULL, NULL);
	if (token->kind == DG_TOKEN_NUMBER)
		return dg_term(DG_TERM_NUMBER, dg_cursor_take(cursor), NULL, NULL);
	if (token->kind == DG_TOKEN_OPERATOR)
	{
		bool is_sign = dg_token_is(token, "-") || dg_token_is(token, "+");

		cursor->next++;
		node = parse_above(cursor, is_sign ? BINDS_SIGN : BINDS_OTHER);
		return dg_term(DG_TERM_OPERATOR, token->text, node, NULL);
	}
	if (dg_cursor_skip(cursor, "["))
		return parse_list(cursor, syntax("array", NULL, NULL), "]");
	dg_cursor_expect(cursor, "(");
	node = parse_expression(cursor);
	if (dg_cursor_skip(cursor, ","))
		return parse_list(cursor, dg_term(DG_TERM_CALL, "row", node, NULL), ")");
	dg_cursor_expect(cursor, ")");
	return node;
}

/* A run of ANDs or of ORs, as one node. */
static DgTerm *
parse_chain(DgCursor *cursor, const DgTerm *left, Precedence precedence)
{
	DgTerm *chain = syntax(cursor->next->text, left, NULL);

	while (dg_cursor_skip(cursor, chain->text))
		dg_term_add(chain, parse_above(cursor, precedence));
	return chain;
}

static DgTerm *
parse_is(DgCursor *cursor, const DgTerm *left)
{
	const char *truth;
	bool negated;
	DgTerm *node;

	if (dg_cursor_skip(cursor, "isnull"))
		return syntax("is null", left, NULL);
	if (dg_cursor_skip(cursor, "notnull"))
		return syntax("is not null", left, NULL);
	dg_cursor_expect(cursor, "is");
	negated = dg_cursor_skip(cursor, "not");
	if ((truth = dg_cursor_skip_any(cursor, truth_words)) != NULL)
		return syntax(dg_format(negated ? "is not %s" : "is %s", truth), left, NULL);
	dg_cursor_expect(cursor, "distinct");
	dg_cursor_expect(cursor, "from");
	node = dg_term(DG_TERM_OPERATOR, "is distinct from", left, parse_above(cursor, BINDS_IS));
	return negated ? syntax("not", node, NULL) : node;
}

static DgTerm *
within(const DgTerm *subject, const DgTerm *low, const DgTerm *high, bool negated)
{
	return syntax(negated ? "or" : "and",
				  dg_term(DG_TERM_OPERATOR, negated ? "<" : ">=", subject, low),
				  dg_term(DG_TERM_OPERATOR, negated ? ">" : "<=", subject, high));
}

static DgTerm *
parse_between(DgCursor *cursor, const DgTerm *left, bool negated)
{
	bool symmetric = !dg_cursor_skip(cursor, "asymmetric") && dg_cursor_skip(cursor, "symmetric");
	const DgTerm *one = parse_above(cursor, BINDS_MEMBERSHIP);
	const DgTerm *other;

	dg_cursor_expect(cursor, "and");
	other = parse_above(cursor, BINDS_MEMBERSHIP);
	if (!symmetric)
		return within(left, one, other, negated);
	return syntax(negated ? "and" : "or", within(left, one, other, negated),
				  within(left, other, one, negated));
}

/* What follows a binary operator: an operand, or ANY or ALL of an array. */
static DgTerm *
parse_right(DgCursor *cursor, const DgTerm *left, const char *name, Precedence precedence)
{
	const char *quantifier = dg_cursor_skip_any(cursor, quantifiers);

	if (quantifier != NULL && !dg_token_is(cursor->next, "("))
		return give_up(cursor);
	if (quantifier == NULL)
		return dg_term(DG_TERM_OPERATOR, name, left, parse_above(cursor, precedence));
	return dg_term(dg_same(quantifier, "all") ? DG_TERM_ALL : DG_TERM_ANY, name, left,
				   parse_prefix(cursor));
}

static DgTerm *
parse_pattern(DgCursor *cursor, const DgTerm *left, bool negated)
{
	bool similar = dg_cursor_skip(cursor, "similar");
	const char *name = similar ? "~" : dg_token_is(cursor->next, "like") ? "~~" : "~~*";
	const DgTerm *escape;
	DgTerm *match;

	if (similar || !dg_cursor_skip(cursor, "like"))
		dg_cursor_expect(cursor, similar ? "to" : "ilike");
	match = parse_right(cursor, left, dg_format(negated ? "!%s" : "%s", name), BINDS_MEMBERSHIP);
	escape = dg_cursor_skip(cursor, "escape") ? parse_above(cursor, BINDS_MEMBERSHIP) : NULL;
	if (!similar && escape == NULL)
		return match;
	return dg_term(match->kind, match->text, left,
				   dg_term(DG_TERM_CALL, similar ? "similar_to_escape" : "like_escape",
						   match->items[1], escape));
}

static DgTerm *
parse_membership(DgCursor *cursor, const DgTerm *left)
{
	bool negated = dg_cursor_skip(cursor, "not");

	if (dg_cursor_skip(cursor, "between"))
		return parse_between(cursor, left, negated);
	if (!dg_cursor_skip(cursor, "in"))
		return parse_pattern(cursor, left, negated);
	dg_cursor_expect(cursor, "(");
	return dg_term(negated ? DG_TERM_ALL : DG_TERM_ANY, negated ? "<>" : "=", left,
				   parse_list(cursor, syntax("array", NULL, NULL), ")"));
}

static DgTerm *
parse_suffix(DgCursor *cursor, const DgTerm *left)
{
	DgTerm *node;

	if (dg_cursor_skip(cursor, "::"))
		return dg_term(DG_TERM_CAST, dg_parse_type(cursor), left, NULL);
	if (dg_cursor_skip(cursor, "."))
		return syntax(dg_format(".%s", dg_parse_name(cursor)), left, NULL);
	dg_cursor_expect(cursor, "[");
	node = syntax("[]", left, parse_expression(cursor));
	if (dg_cursor_skip(cursor, ":"))
		dg_term_add(node, parse_expression(cursor));
	dg_cursor_expect(cursor, "]");
	return node;
}

static DgTerm *
parse_infix(DgCursor *cursor, const DgTerm *left, Precedence precedence)
{
	switch (precedence)
	{
		case BINDS_OR:
		case BINDS_AND:
			return parse_chain(cursor, left, precedence);
		case BINDS_IS:
			return parse_is(cursor, left);
		case BINDS_MEMBERSHIP:
			return parse_membership(cursor, left);
		case BINDS_AT:
			dg_cursor_expect(cursor, "at");
			dg_cursor_expect(cursor, "time");
			dg_cursor_expect(cursor, "zone");
			return dg_term(DG_TERM_CALL, "timezone", parse_above(cursor, precedence), left);
		case BINDS_COLLATE:
			dg_cursor_expect(cursor, "collate");
			return syntax(dg_format("collate %s", dg_parse_qualified_name(cursor)), left, NULL);
		case BINDS_SUFFIX:
			return parse_suffix(cursor, left);
		default:
			return parse_right(cursor, left, dg_parse_operator_name(cursor), precedence);
	}
}

static Precedence
infix_precedence(const DgToken *token)
{
	for (int i = 0; i < DG_LENGTH(infixes); i++)
		if (dg_token_is(token, infixes[i].token))
			return infixes[i].precedence;
	return token->kind == DG_TOKEN_OPERATOR ? BINDS_OTHER : BINDS_NOTHING;
}

/* An operand, with every operator after it that binds more tightly than floor. */
static DgTerm *
parse_above(DgCursor *cursor, Precedence floor)
{
	Precedence precedence;
	DgTerm *node;

	dg_checkpoint();
	if (cursor->next == cursor->last || cursor->depth == DEEPEST_NESTING)
		return give_up(cursor);
	cursor->depth++;
	node = parse_prefix(cursor);
	while ((precedence = infix_precedence(cursor->next)) > floor && node->height < DEEPEST_NESTING)
		node = parse_infix(cursor, node, precedence);
	cursor->depth--;
	return node->height < DEEPEST_NESTING ? node : give_up(cursor);
}

const DgTerm *
dg_sql_parse(DgTokens tokens)
{
	DgCursor cursor = {.next = tokens.items, .last = &tokens.items[tokens.count - 1]};
	const DgTerm *tree = parse_expression(&cursor);

	return cursor.failed || cursor.next != cursor.last ? NULL : tree;
}
