/*
 * Reads a model's SQL: settings from its header comments, and columns from its select list.
 *
 * Only the raw parser sees the query, so nothing runs and nothing that it names need exist.
 */
#include "postgres.h"

#include "mb/pg_wchar.h"
#include "parser/parse_target.h"
#include "parser/parse_type.h"
#include "parser/parser.h"
#include "utils/builtins.h"

#include "exchange/dbt/jinja.h"
#include "exchange/draft.h"
#include "exchange/formats.h"
#include "server/attempt.h"

#define SPACE " \t\r\n"

typedef struct Parse
{
	const char *sql;
	List *statements;
} Parse;

/* The value of "-- key: value" among the comments before the query, or NULL. */
static const char *
header_value(const char *sql, const char *key)
{
	const char *line = sql + strspn(sql, SPACE);

	while (strncmp(line, "--", 2) == 0 || strncmp(line, "/*", 2) == 0)
	{
		const char *end = line[0] == '-' ? line + strcspn(line, "\r\n") : strstr(line, "*/");
		const char *c = line + strspn(line, "- \t");

		if (end == NULL)
			break;
		if (pg_strncasecmp(c, key, strlen(key)) == 0)
		{
			c += strlen(key);
			c += strspn(c, " \t");
			if (*c == ':')
			{
				const char *value = dg_trimmed(c + 1, end - c - 1, SPACE);

				return value[0] != '\0' ? value : NULL;
			}
		}
		end += line[0] == '-' ? 0 : strlen("*/");
		line = end + strspn(end, SPACE);
	}
	return NULL;
}

static void
read_tags(DgDraft *draft, const char *list)
{
	while (list != NULL && *list != '\0')
	{
		size_t length = strcspn(list, ",");

		dg_draft_add_tag(draft, dg_trimmed(list, length, SPACE));
		list += length + (list[length] == ',');
	}
}

/* NULL, with a NOTICE, if the model has no relation. */
static DgDraft *
read_header(const char *name, const char *sql, const char *schema)
{
	const char *contract = header_value(sql, "contract");
	const char *version = header_value(sql, "version");
	const char *alias = header_value(sql, "alias");
	const char *materialized = header_value(sql, "materialized");
	bool is_enforced = false;
	DgDraft *draft;

	if (contract != NULL && !parse_bool(contract, &is_enforced))
		dg_fail(DG_INVALID, "\"contract\" in the header must be true or false, not \"%s\"",
				contract);
	if (dg_is_version_number(version) && alias == NULL)
		draft = dg_draft_new_version(schema, name, version, header_value(sql, "defined_in"),
									 header_value(sql, "latest_version"));
	else
		draft = dg_draft_new(dg_draft_relation(schema, alias ? alias : name));
	if (!dg_model_has_relation(draft, materialized))
		return NULL;
	dg_draft_as_model(draft,
					  is_enforced && dg_model_is_enabled(draft, header_value(sql, "enabled")));

	/* KelpMesh drops the old table in one transaction, and creates the new one in the next. */
	if (dg_same(materialized, "table") || dg_same(materialized, "incremental"))
		draft->shape->rules.values[DG_ALLOW_DROP] = DG_YES;
	read_tags(draft, header_value(sql, "tags"));
	draft->description = header_value(sql, "description");
	return draft;
}

static int
line_at(const char *sql, int offset)
{
	int line = 1;

	for (int i = 0; i < offset; i++)
		line += sql[i] == '\n';
	return line;
}

static void
run_parser(void *argument)
{
	Parse *parse = argument;

	parse->statements = raw_parser(parse->sql, RAW_PARSE_DEFAULT);
}

static SelectStmt *
parse_query(const char *sql)
{
	Parse parse = {sql, NIL};
	ErrorData *error = dg_attempt(run_parser, &parse);

	if (error != NULL)
		dg_fail(
			DG_MALFORMED, "invalid SQL at line %d: %s",
			line_at(sql, pg_mbcharcliplen(sql, (int) strlen(sql), Max(error->cursorpos - 1, 0))),
			error->message);
	if (list_length(parse.statements) != 1 ||
		!IsA(linitial_node(RawStmt, parse.statements)->stmt, SelectStmt))
		dg_fail(DG_INVALID, "a model must be one SELECT statement");
	return (SelectStmt *) linitial_node(RawStmt, parse.statements)->stmt;
}

/* Types that the grammar knows come back in internal form, which only the server can spell. */
static const char *
type_text(TypeName *type)
{
	DgStrings parts = {0};
	DgStrings modifiers = {0};
	ListCell *cell;
	Oid oid;
	int32 modifier;

	if (list_length(type->names) == 2 && strcmp(strVal(linitial(type->names)), "pg_catalog") == 0)
	{
		typenameTypeIdAndMod(NULL, type, &oid, &modifier);
		return format_type_with_typemod(oid, modifier);
	}
	foreach(cell, type->names)
	{
		if (strstr(strVal(lfirst(cell)), DG_JINJA_STAND_IN) != NULL)
			return "{{ ... }}";
		DG_APPEND(parts, dg_quote(strVal(lfirst(cell))));
	}
	foreach(cell, type->typmods)
	{
		const A_Const *number = lfirst(cell);

		/* Without the whole of a modifier, the bare type is what can be relied on. */
		if (IsA(number, A_Const) && !number->isnull && IsA(&number->val, Integer))
			DG_APPEND(modifiers, psprintf("%d", number->val.ival.ival));
	}
	return psprintf("%s%s%s", dg_strings_join(parts, "."),
					modifiers.count > 0 && modifiers.count == list_length(type->typmods)
						? psprintf("(%s)", dg_strings_join(modifiers, ","))
						: "",
					type->arrayBounds ? "[]" : "");
}

/* The type that every branch of a set operation casts the column to, or NULL. */
static const char *
cast_type(const SelectStmt *query, int position)
{
	const Node *value;

	dg_checkpoint();
	if (query->op != SETOP_NONE)
	{
		const char *left = cast_type(query->larg, position);

		return dg_same(left, cast_type(query->rarg, position)) ? left : NULL;
	}
	if (position >= list_length(query->targetList))
		return NULL;
	value = list_nth_node(ResTarget, query->targetList, position)->val;
	while (IsA(value, CollateClause))
		value = ((const CollateClause *) value)->arg;
	return IsA(value, TypeCast) ? type_text(((const TypeCast *) value)->typeName) : NULL;
}

static bool
is_star(const Node *value)
{
	if (IsA(value, ColumnRef))
		return IsA(llast(((const ColumnRef *) value)->fields), A_Star);
	return IsA(value, A_Indirection) &&
		   IsA(llast(((const A_Indirection *) value)->indirection), A_Star);
}

/* What the query reads, if it is "SELECT * FROM name". */
static const char *
name_passed_through(const SelectStmt *query)
{
	const Node *value;
	const RangeVar *source;

	if (list_length(query->targetList) != 1 || list_length(query->fromClause) != 1 ||
		!IsA(linitial(query->fromClause), RangeVar))
		return NULL;
	value = linitial_node(ResTarget, query->targetList)->val;
	source = linitial(query->fromClause);
	if (!IsA(value, ColumnRef) || !is_star(value) || source->schemaname || source->alias)
		return NULL;
	return source->relname;
}

/* Models commonly end in "SELECT * FROM final", which leaves their columns to a WITH query. */
static const SelectStmt *
query_with_columns(const SelectStmt *query)
{
	List *visible = NIL;

	for (;;)
	{
		const char *name = name_passed_through(query);
		const CommonTableExpr *found = NULL;

		if (query->withClause != NULL)
			visible = list_concat(visible, query->withClause->ctes);

		/* A WITH query sees only those before it, and the nearest of a name counts. */
		for (; visible != NIL && found == NULL; visible = list_delete_last(visible))
			if (dg_same(llast_node(CommonTableExpr, visible)->ctename, name))
				found = llast(visible);
		if (found == NULL || found->aliascolnames != NIL || !IsA(found->ctequery, SelectStmt))
			return query;
		query = (const SelectStmt *) found->ctequery;
	}
}

static const char *
column_name(const char *sql, const ResTarget *target)
{
	const char *name = target->name ? target->name : FigureColname(target->val);

	if (is_star(target->val))
		ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
				errmsg("line %d: SELECT * does not say which columns the model has",
					   line_at(sql, target->location)),
				errhint("List the columns, or build the model and use drift_capture()."));
	if (strcmp(name, "?column?") == 0 || strstr(name, DG_JINJA_STAND_IN) != NULL)
		ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
				errmsg("line %d: a column has no name, or takes it from a template",
					   line_at(sql, target->location)),
				errhint("Name it with AS."));
	return name;
}

/* A loop or a condition among the columns makes the list depend on what only the tool knows. */
static void
require_fixed_list(const DgJinja *jinja, List *targets)
{
	int first = linitial_node(ResTarget, targets)->location;
	int last = llast_node(ResTarget, targets)->location;
	ListCell *cell;

	foreach(cell, jinja->statements)
		if (lfirst_int(cell) > first && lfirst_int(cell) < last)
			ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
					errmsg("line %d: the select list depends on a template",
						   line_at(jinja->sql, lfirst_int(cell))),
					errhint("Import the compiled model, or its schema file."));
}

List *
dg_sql_model_read(const char *name, const char *sql, const char *schema)
{
	DgJinja jinja = dg_jinja_blank(sql);
	DgDraft *draft = read_header(name, jinja.sql, schema);
	const SelectStmt *query;
	const SelectStmt *first;
	ListCell *cell;

	if (draft == NULL)
		return NIL;
	first = query = query_with_columns(parse_query(jinja.sql));
	while (first->op != SETOP_NONE)
		first = first->larg;
	if (first->targetList != NIL)
		require_fixed_list(&jinja, first->targetList);
	foreach(cell, first->targetList)
	{
		const char *column = column_name(jinja.sql, lfirst(cell));

		/* The parser folds what is not quoted. */
		if (strcmp(column, dg_lower(column)) != 0)
			draft->shape->rules.values[DG_IGNORE_CASE] = DG_UNSTATED;
		dg_draft_add_column(draft, column, cast_type(query, foreach_current_index(cell)));
	}
	return dg_draft_finish(NIL, draft);
}
