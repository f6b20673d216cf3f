/* The DDL that creates a function that meets a contract. */
#include "postgres.h"

#include "utils/builtins.h"

#include "exchange/ddl/fragment.h"
#include "exchange/ddl/function.h"
#include "exchange/ddl/statements.h"

static const char *const mode_words[] = {[DG_IN] = "",
										 [DG_OUT] = "OUT ",
										 [DG_INOUT] = "INOUT ",
										 [DG_VARIADIC] = "VARIADIC ",
										 [DG_TABLE_COLUMN] = ""};

/* Either the columns of RETURNS TABLE, or all the other parameters. */
static const char *
parameter_list(DgParameters parameters, bool of_table)
{
	DgStrings parts = {0};

	for (int i = 0; i < parameters.count; i++)
	{
		const DgParameter *parameter = &parameters.items[i];
		const char *sql = dg_sql_type(parameter->type);

		if ((parameter->mode == DG_TABLE_COLUMN) != of_table)
			continue;
		if (parameter->name != NULL)
			sql = psprintf("%s %s", dg_quote(parameter->name), sql);
		if (parameter->default_expression != NULL)
			sql =
				psprintf("%s DEFAULT (%s)", sql, dg_sql_expression(parameter->default_expression));
		DG_APPEND(parts, psprintf("%s%s", mode_words[parameter->mode], sql));
	}
	return dg_strings_join(parts, ", ");
}

static const char *
returns_clause(const DgSignature *signature)
{
	const char *table = parameter_list(signature->parameters, true);

	if (table[0] != '\0')
		return psprintf("RETURNS TABLE (%s)\n", table);
	if (signature->returns == NULL)
		return "";
	return psprintf("RETURNS %s%s\n", signature->returns_set ? "SETOF " : "",
					dg_sql_type(signature->returns));
}

/* A tag that does not occur in the text, nor begin in it and end in the closing tag. */
static const char *
dollar_quoted(const char *text)
{
	const char *tag = "$body";

	for (int i = 1; strstr(text, tag) != NULL; i++)
		tag = psprintf("$body%d", i);
	return psprintf("%s$%s%s$", tag, text, tag);
}

static const char *
body_clause(const DgObject *body)
{
	const char *language = dg_quote(dg_object_value(body, DG_P_LANGUAGE));
	const char *library = dg_object_value(body, DG_P_LIBRARY);
	const char *source = dg_object_value(body, DG_P_BODY);
	DgStrings statements = body->values[DG_P_STATEMENTS];
	const char *sql = psprintf("LANGUAGE %s\nBEGIN ATOMIC\n", language);

	if (source != NULL)
		return psprintf("LANGUAGE %s AS %s%s%s", language,
						library ? quote_literal_cstr(library) : "", library ? ", " : "",
						dollar_quoted(source));
	for (int i = 0; i < statements.count; i++)
		sql = psprintf("%s    %s;\n", sql, dg_sql_body_statement(statements.items[i]));
	return psprintf("%sEND", sql);
}

static const char *
creation(const char *words, DgRelationName name, const DgShape *shape)
{
	const DgSignature *signature = shape->signature;
	const DgObject *body = dg_shape_object(shape, DG_FUNCTION_BODY);

	return psprintf(
		"%s %s %s%s%s(%s)\n%s%s;", words,
		signature->kind == DG_PROCEDURE ? "PROCEDURE" : "FUNCTION",
		name.schema ? dg_quote(name.schema) : "", name.schema ? "." : "", dg_quote(name.name),
		parameter_list(signature->parameters, false), returns_clause(signature),
		body ? body_clause(body)
			 : "LANGUAGE plpgsql AS $$BEGIN RAISE 'the contract has no body for this'; END$$");
}

const char *
dg_function_ddl(DgRelationName name, const DgShape *shape)
{
	return creation("CREATE", name, shape);
}

/* A function is never dropped here: its dependants and privileges would go with it. */
const char *
dg_function_repair(DgRelationName name, const DgShape *contract, const DgShape *live,
				   DgChanges changes)
{
	bool has_body = dg_shape_object(contract, DG_FUNCTION_BODY) != NULL;
	const char *sql = "";

	if (live == NULL && has_body)
		return psprintf("%s\n", creation("CREATE", name, contract));
	if (has_body && changes.count == 1 && changes.items[0].object != NULL &&
		dg_signatures_equal(contract->signature, live->signature))
		return psprintf("%s\n", creation("CREATE OR REPLACE", name, contract));
	for (int i = 0; i < changes.count; i++)
		sql = psprintf("%s%s", sql,
					   dg_sql_comment(psprintf("Repair by hand: %s", changes.items[i].message)));
	return sql;
}
