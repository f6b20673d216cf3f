/*
 * drift_ddl: a CREATE TABLE that meets a contract.
 *
 * An editor writes the contract and someone stronger may run the result. So names are quoted, and a
 * type or an expression is written only if the raw parser reads it as exactly one.
 */
#include "postgres.h"

#include "parser/parse_type.h"
#include "parser/parser.h"

#include "api/arguments.h"
#include "core/shape/tree.h"
#include "core/shape/type_name.h"
#include "core/shape/types.h"
#include "server/attempt.h"
#include "server/compat.h"

PG_FUNCTION_INFO_V1(drift_ddl);

typedef struct Fragment
{
	const char *text;
	Node *expression;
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
	fragment->expression =
		linitial_node(ResTarget, castNode(SelectStmt, enclosed)->targetList)->val;
}

static void
parse_type(void *argument)
{
	Fragment *fragment = argument;

	(void) dg_parse_type_name(fragment->text);
	(void) only_statement(psprintf("SELECT CAST(NULL AS %s)", fragment->text));
}

static Fragment
checked(void (*parse)(void *), const char *what, const char *text)
{
	Fragment fragment = {.text = text};
	ErrorData *error = dg_attempt(parse, &fragment);

	if (error != NULL)
		ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
				errmsg("\"%s\" is not a single %s", text, what),
				errdetail("The parser said: %s.", error->message));
	return fragment;
}

static const char *
quoted_relation(const char *text)
{
	DgRelationName name;

	if (!dg_relation_name_parse(text, &name))
		dg_fail(DG_INVALID, "\"%s\" is not a valid relation name", text);
	return name.schema ? dg_relation_text(name) : dg_quote(name.name);
}

/* The sequence of a default that is nextval('name'::regclass), or NULL. */
static const char *
sequence_of(const Node *expression)
{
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
	return quoted_relation(((const A_Const *) argument)->val.sval.sval);
}

static const char *
type_sql(const DgNode *node)
{
	const char *type = node->column->type;
	const DgNode *element = dg_node_element(node);
	const char *known = type ? dg_type_as_sql(type) : "text";

	dg_checkpoint();

	/* Only "array" leaves its element open. jsonb and integer[] are whole types already. */
	if (element != NULL && (type == NULL || dg_type_parse(type).base == DG_ANY_ARRAY))
		return psprintf("%s[]", type_sql(element));
	if (type == NULL && node->children.count > 0)
		return "jsonb";
	return known ? known : checked(parse_type, "type", type).text;
}

static const char *
column_sql(const DgNode *node, StringInfo preamble)
{
	const DgColumn *column = node->column;
	const char *sql = psprintf("%s %s%s", dg_quote(node->name), type_sql(node),
							   column->not_null == DG_YES ? " NOT NULL" : "");
	const char *sequence;

	if (column->default_expression == NULL)
		return sql;
	sequence =
		sequence_of(checked(parse_expression, "expression", column->default_expression).expression);
	if (sequence != NULL)
		appendStringInfo(preamble, "CREATE SEQUENCE IF NOT EXISTS %s;\n", sequence);
	return psprintf("%s DEFAULT (%s)", sql, column->default_expression);
}

static const char *
name_list(DgStrings names)
{
	DgStrings quoted = {0};

	for (int i = 0; i < names.count; i++)
		DG_APPEND(quoted, dg_quote(names.items[i]));
	return names.count ? psprintf(" (%s)", dg_strings_join(quoted, ", ")) : "";
}

static const char *
constraint_sql(const DgConstraint *constraint)
{
	switch (constraint->kind)
	{
		case DG_PRIMARY_KEY:
			return psprintf("PRIMARY KEY%s", name_list(constraint->columns));
		case DG_UNIQUE:
			return psprintf("UNIQUE%s", name_list(constraint->columns));
		case DG_FOREIGN_KEY:
			return psprintf("FOREIGN KEY%s REFERENCES %s%s", name_list(constraint->columns),
							quoted_relation(constraint->referenced),
							name_list(constraint->referenced_columns));
		default:
			return psprintf("CHECK (%s)",
							checked(parse_expression, "expression", constraint->expression).text);
	}
}

Datum
drift_ddl(PG_FUNCTION_ARGS)
{
	static const DgShape empty_table = {.origin = DG_RELATION};
	DgContract *contract = dg_contract_argument(fcinfo, DG_VIEWER);
	DgShape *shape = dg_has_argument(fcinfo, 1) ? dg_contract_version(contract, PG_GETARG_INT32(1))
												: dg_contract_shape(contract);
	DgNodes columns = dg_tree(shape, &empty_table)->children;
	DgStrings parts = {0};
	StringInfoData sql;

	initStringInfo(&sql);
	for (int i = 0; i < columns.count; i++)
		DG_APPEND(parts, column_sql(columns.items[i], &sql));
	for (int i = 0; i < shape->constraints.count; i++)
		DG_APPEND(parts, constraint_sql(&shape->constraints.items[i]));
	appendStringInfo(&sql, "CREATE TABLE %s (\n    %s\n);",
					 contract->relation.name ? dg_relation_text(contract->relation)
											 : dg_quote(contract->name),
					 dg_strings_join(parts, ",\n    "));
	return dg_text(sql.data).datum;
}
