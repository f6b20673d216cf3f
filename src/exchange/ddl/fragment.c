/* A contract's texts as pieces of SQL. */
#include "postgres.h"

#include "catalog/namespace.h"
#include "parser/parse_type.h"
#include "parser/parser.h"

#include "exchange/ddl/fragment.h"
#include "server/attempt.h"
#include "server/compat.h"
#include "server/names.h"

#define OPERATOR_CHARACTERS "+-*/<>=~!@#%^&|`?"

typedef struct Fragment
{
	const char *text;
	Node *tree;
} Fragment;

static Node *
only_statement(const char *sql)
{
	List *statements = raw_parser(sql, RAW_PARSE_DEFAULT);

	if (list_length(statements) != 1)
		dg_fail(DG_INVALID, "it is not one statement");
	return linitial_node(RawStmt, statements)->stmt;
}

/* What reads the same with and without parentheses neither closes them nor ends in a comment. */
static void
parse_expression(void *argument)
{
	Fragment *fragment = argument;
	Node *enclosed = only_statement(psprintf("SELECT (%s)", fragment->text));

	if (!equal(enclosed, only_statement(psprintf("SELECT %s", fragment->text))))
		dg_fail(DG_INVALID, "it is not one expression");
	fragment->tree = linitial_node(ResTarget, castNode(SelectStmt, enclosed)->targetList)->val;
}

static void
parse_query(void *argument)
{
	Fragment *fragment = argument;

	if (!equal(only_statement(psprintf("(%s)", fragment->text)), only_statement(fragment->text)))
		dg_fail(DG_INVALID, "it is not one query");
}

/* It must leave the statement after it in the same body, as a statement of its own. */
static void
parse_body_statement(void *argument)
{
	Fragment *fragment = argument;
	Node *function = only_statement(
		psprintf("CREATE FUNCTION f() BEGIN ATOMIC %s; RETURN 1; END", fragment->text));

	if (list_length(linitial((List *) castNode(CreateFunctionStmt, function)->sql_body)) != 2)
		dg_fail(DG_INVALID, "it is not one statement");
}

static void
parse_type(void *argument)
{
	Fragment *fragment = argument;

	(void) dg_parse_type_name(fragment->text);
	(void) only_statement(psprintf("SELECT CAST(NULL AS %s)", fragment->text));
}

static void
parse_key_options(void *argument)
{
	Fragment *fragment = argument;
	Node *index = only_statement(psprintf("CREATE INDEX ON t (a %s)", fragment->text));

	fragment->tree = linitial(castNode(IndexStmt, index)->indexParams);
}

static Node *
checked(void (*parse)(void *), const char *what, const char *text)
{
	Fragment fragment = {.text = text};
	ErrorData *error = dg_attempt(parse, &fragment);

	if (error != NULL)
		ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
				errmsg("\"%s\" is not a single %s", text, what),
				errdetail("The parser said: %s.", error->message));
	return fragment.tree;
}

const char *
dg_sql_expression(const char *text)
{
	(void) checked(parse_expression, "expression", text);
	return text;
}

const char *
dg_sql_query(const char *text)
{
	(void) checked(parse_query, "query", text);
	return text;
}

const char *
dg_sql_body_statement(const char *text)
{
	(void) checked(parse_body_statement, "statement", text);
	return text;
}

const char *
dg_sql_type(const char *text)
{
	(void) checked(parse_type, "type", text);
	return text;
}

/* They are spelled again from the parse tree, so nothing else in the text gets through. */
const char *
dg_sql_key_options(const char *text)
{
	const IndexElem *key =
		(IndexElem *) checked(parse_key_options, "operator class and order", text);

	return psprintf("%s%s%s%s", key->opclass ? " " : "", NameListToQuotedString(key->opclass),
					key->ordering == SORTBY_DESC ? " DESC" : "",
					key->nulls_ordering == SORTBY_NULLS_FIRST  ? " NULLS FIRST"
					: key->nulls_ordering == SORTBY_NULLS_LAST ? " NULLS LAST"
															   : "");
}

const char *
dg_sql_operator(const char *text)
{
	const char *dot = strrchr(text, '.');
	const char *name = dot ? dot + 1 : text;

	if (name[0] == '\0' || name[strspn(name, OPERATOR_CHARACTERS)] != '\0' || strstr(name, "--") ||
		strstr(name, "/*"))
		dg_fail(DG_INVALID, "\"%s\" is not an operator", text);
	if (dot == NULL)
		return name;
	return psprintf("OPERATOR(%s.%s)", dg_sql_qualified(pnstrdup(text, dot - text)), name);
}

const char *
dg_sql_qualified(const char *text)
{
	DgRelationName name;

	if (!dg_relation_name_parse(text, &name))
		dg_fail(DG_INVALID, "\"%s\" is not a valid name", text);
	return name.schema ? dg_relation_text(name) : dg_quote(name.name);
}

const char *
dg_sql_names(DgStrings names)
{
	DgStrings quoted = {0};

	for (int i = 0; i < names.count; i++)
		DG_APPEND(quoted, dg_quote(names.items[i]));
	return dg_strings_join(quoted, ", ");
}

const char *
dg_sql_sequence_of(const char *default_expression)
{
	const Node *expression = checked(parse_expression, "expression", default_expression);
	const FuncCall *call = (const FuncCall *) expression;
	const Node *argument;

	if (!IsA(expression, FuncCall) || strcmp(strVal(llast(call->funcname)), "nextval") != 0 ||
		list_length(call->args) != 1)
		return NULL;
	argument = linitial(call->args);
	if (IsA(argument, TypeCast))
		argument = ((const TypeCast *) argument)->arg;
	if (!IsA(argument, A_Const) || !IsA(&((const A_Const *) argument)->val, String))
		return NULL;
	return dg_sql_qualified(((const A_Const *) argument)->val.sval.sval);
}

const char *
dg_sql_comment(const char *text)
{
	char *line = pstrdup(text);

	for (char *c = line; (c = strpbrk(c, "\r\n")) != NULL;)
		*c = ' ';
	return psprintf("-- %s\n", line);
}
