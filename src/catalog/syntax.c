/* What the server's parser alone can say about SQL text: its columns, and its raw parse tree. */
#include "postgres.h"

#include "catalog/pg_authid.h"
#include "common/keywords.h"
#include "miscadmin.h"
#include "nodes/makefuncs.h"
#include "nodes/nodeFuncs.h"
#include "parser/parse_target.h"
#include "parser/parser.h"
#include "parser/scanner.h"
#include "utils/guc.h"
#include "utils/memutils.h"

#include "catalog/deparse.h"
#include "catalog/syntax.h"
#include "core/shape/expression.h"
#include "core/support/map.h"
#include "server/attempt.h"
#include "server/names.h"

/* What changes how SQL is read, beyond the settings for printing it. */
static const char *const reading_settings[][2] = {
	{"array_nulls", "on"},	  {"backslash_quote", "on"},		{"transform_null_equals", "off"},
	{"xmloption", "content"}, {"client_min_messages", "error"}, /* the parser remarks on long names
																 */
};

/* Text to read, and where the results go. */
typedef struct Request
{
	const char *text;
	MemoryContext memory;
	DgStrings from;
	DgStrings to;
	DgStrings columns;
	Node *tree;
} Request;

typedef struct References
{
	List *found;
	DgMap relations; /* the names that FROM clauses bring in */
	int depth;		 /* of subqueries */
} References;

bool
dg_try_reading(void (*work)(void *), void *argument)
{
	MemoryContext scratch = AllocSetContextCreate(CurrentMemoryContext, "driftguard expression",
												  ALLOCSET_DEFAULT_SIZES);
	MemoryContext caller_memory = MemoryContextSwitchTo(scratch);
	int settings_level = dg_fix_settings();
	Oid caller;
	int security;
	bool succeeded;

	for (int i = 0; i < DG_LENGTH(reading_settings); i++)
		dg_fix_setting(reading_settings[i][0], reading_settings[i][1]);
	GetUserIdAndSecContext(&caller, &security);
	SetUserIdAndSecContext(BOOTSTRAP_SUPERUSERID,
						   security | SECURITY_LOCAL_USERID_CHANGE | SECURITY_RESTRICTED_OPERATION);
	succeeded = dg_succeeds(work, argument);
	SetUserIdAndSecContext(caller, security);
	AtEOXact_GUC(true, settings_level);
	MemoryContextSwitchTo(caller_memory);
	MemoryContextDelete(scratch);
	return succeeded;
}

static Node *
only_statement(const char *text, RawParseMode mode)
{
	List *statements = raw_parser(text, mode);

	if (list_length(statements) != 1)
		dg_fail(DG_INVALID, "it is not one statement");
	return linitial_node(RawStmt, statements)->stmt;
}

/*
 * PostgreSQL 16 made SYSTEM_USER a key word, and prints it in capitals. In lower case it may be a
 * column, as 15 printed it. The reference takes the call's memory, since raw trees have no mutator.
 */
static bool
find_former_names(Node *node, void *text)
{
	FuncCall *call = (FuncCall *) node;
	ColumnRef reference = {.type = T_ColumnRef};

	if (node == NULL)
		return false;
	if (!IsA(node, FuncCall) || call->funcformat != COERCE_SQL_SYNTAX || call->args != NIL ||
		strncmp((char *) text + call->location, DG_FORMER_NAME, strlen(DG_FORMER_NAME)) != 0)
		return raw_expression_tree_walker(node, find_former_names, text);
	StaticAssertStmt(sizeof(ColumnRef) <= sizeof(FuncCall), "a reference must fit in a call");
	reference.fields = list_make1(llast(call->funcname));
	reference.location = call->location;
	memcpy(node, &reference, sizeof(reference));
	return false;
}

/* In this mode the parser takes whatever may follow SELECT. */
Node *
dg_parse_expression(const char *text)
{
	SelectStmt *query = (SelectStmt *) only_statement(text, RAW_PARSE_PLPGSQL_EXPR);
	List *targets = query->targetList;

	query->targetList = NIL;
	if (list_length(targets) != 1 || linitial_node(ResTarget, targets)->name != NULL ||
		!equal(query, makeNode(SelectStmt)))
		dg_fail(DG_INVALID, "it is not one expression");
	(void) find_former_names((Node *) targets, (void *) text);
	return linitial_node(ResTarget, targets)->val;
}

static bool
find_relations(Node *node, void *context)
{
	References *references = context;

	if (node == NULL)
		return false;
	if (IsA(node, Alias))
		dg_map_put(&references->relations, ((Alias *) node)->aliasname, node);
	else if (IsA(node, RangeVar) && ((RangeVar *) node)->alias == NULL)
		dg_map_put(&references->relations, ((RangeVar *) node)->relname, node);
	return raw_expression_tree_walker(node, find_relations, context);
}

/* In a subquery, the server prints a column of the outer relation with that relation's name. */
static bool
is_outer_column(const ColumnRef *reference, const References *references)
{
	if (!IsA(llast(reference->fields), String))
		return false;
	return references->depth == 0 ||
		   (list_length(reference->fields) == 2 &&
			dg_map_get(&references->relations, strVal(linitial(reference->fields))) == NULL);
}

static bool
find_references(Node *node, void *context)
{
	References *references = context;

	if (node == NULL)
		return false;
	if (IsA(node, ColumnRef) && is_outer_column((ColumnRef *) node, references))
		references->found = lappend(references->found, node);
	references->depth += IsA(node, SelectStmt);
	(void) raw_expression_tree_walker(node, find_references, context);
	references->depth -= IsA(node, SelectStmt);
	return false;
}

static int
compare_locations(const ListCell *a, const ListCell *b)
{
	return ((ColumnRef *) lfirst(a))->location - ((ColumnRef *) lfirst(b))->location;
}

/* The references to the columns of an expression or of the outermost query, as they are written. */
static List *
column_references(Node *tree)
{
	References references = {.depth = IsA(tree, SelectStmt) ? -1 : 0};

	(void) find_relations(tree, &references);
	(void) find_references(tree, &references);
	list_sort(references.found, compare_locations);
	return references.found;
}

static void
list_columns(void *argument)
{
	Request *request = argument;
	DgMap seen = {0};
	ListCell *cell;

	foreach(cell, column_references(dg_parse_expression(request->text)))
	{
		const char *name = strVal(llast(lfirst_node(ColumnRef, cell)->fields));
		MemoryContext scratch;

		if (dg_map_put(&seen, name, name) != NULL)
			continue;
		scratch = MemoryContextSwitchTo(request->memory);
		DG_APPEND(request->columns, pstrdup(name));
		MemoryContextSwitchTo(scratch);
	}
}

DgStrings
dg_expression_columns(const char *expression)
{
	Request request = {.text = expression, .memory = CurrentMemoryContext};

	return dg_try_reading(list_columns, &request) ? request.columns : (DgStrings){0};
}

/* Quotes may be all that parts a name from the key word beside it. */
static const char *
space_beside(char neighbour)
{
	return isalnum((unsigned char) neighbour) ? " " : "";
}

/* The rest of the text stays as it was written. The scanner says where each name ends. */
static void
rename_columns(void *argument)
{
	Request *request = argument;
	const char *text = request->text;
	List *references = column_references(dg_parse_expression(text));
	core_yy_extra_type scanned;
	core_yyscan_t scanner = scanner_init(text, &scanned, &ScanKeywords, ScanKeywordTokens);
	core_YYSTYPE value;
	YYLTYPE start = -1;
	int copied = 0;
	DgBuffer result = {0};
	ListCell *cell;

	foreach(cell, references)
	{
		ColumnRef *reference = lfirst(cell);
		int at = dg_strings_index(request->from, strVal(llast(reference->fields)));

		if (at < 0 || reference->location <= start)
			continue;
		while (start < reference->location && core_yylex(&value, &start, scanner) != 0)
			;

		/* Each qualifier is a name and a dot. */
		for (int i = 0; i < 2 * (list_length(reference->fields) - 1); i++)
			(void) core_yylex(&value, &start, scanner);
		dg_buffer_append(&result, text + copied, (size_t) (start - copied));
		copied = start + (int) strlen(scanned.scanbuf + start);
		dg_buffer_add(&result,
					  psprintf("%s%s%s", start > 0 ? space_beside(text[start - 1]) : "",
							   dg_quote(request->to.items[at]), space_beside(text[copied])));
	}
	scanner_finish(scanner);
	dg_buffer_add(&result, text + copied);
	request->text = MemoryContextStrdup(request->memory, result.data);
}

const char *
dg_expression_rename(const char *expression, DgStrings from, DgStrings to)
{
	Request request = {.text = expression, .memory = CurrentMemoryContext, .from = from, .to = to};

	if (from.count > 0)
		(void) dg_try_reading(rename_columns, &request);
	return request.text;
}

/* ARRAY[a, b]::t[] as ARRAY[a::t, b::t]. Any other node is returned as it is. */
static Node *
with_cast_on_elements(Node *node)
{
	TypeCast *cast = (TypeCast *) node;
	ListCell *cell;

	if (!IsA(node, TypeCast) || !IsA(cast->arg, A_ArrayExpr) ||
		cast->typeName->arrayBounds == NIL || ((A_ArrayExpr *) cast->arg)->elements == NIL)
		return node;
	foreach(cell, ((A_ArrayExpr *) cast->arg)->elements)
	{
		TypeCast *own = makeNode(TypeCast);

		own->arg = lfirst(cell);
		own->typeName = copyObject(cast->typeName);
		if (!IsA(own->arg, A_ArrayExpr))
			own->typeName->arrayBounds = NIL;
		lfirst(cell) = with_cast_on_elements((Node *) own);
	}
	return cast->arg;
}

/*
 * From PostgreSQL 14 on, a call that was written as TRIM(v) is printed so, without the implicit
 * cast that 13, and any restore of its dump, prints in btrim((v)::text).
 */
static Node *
without_implicit_cast(const FuncCall *call, Node *argument)
{
	static const char *const casts[][2] = {
		{"btrim", "text"},	   {"ltrim", "text"},		  {"rtrim", "text"},
		{"substring", "text"}, {"position", "text"},	  {"overlay", "text"},
		{"normalize", "text"}, {"is_normalized", "text"}, {"overlaps", "timestamptz"},
	};
	const TypeCast *cast = (TypeCast *) argument;

	if (!IsA(argument, TypeCast) || IsA(cast->arg, A_Const) || list_length(call->funcname) != 1 ||
		cast->typeName->typmods != NIL)
		return argument;
	for (int i = 0; i < DG_LENGTH(casts); i++)
		if (strcmp(strVal(linitial(call->funcname)), casts[i][0]) == 0 &&
			strcmp(strVal(llast(cast->typeName->names)), casts[i][1]) == 0)
			return cast->arg;
	return argument;
}

/* The server prints the name that it gave such a result in some places, and not in others. */
static bool
is_unnamed(const ResTarget *result)
{
	return result->name == NULL || strcmp(result->name, "?column?") == 0;
}

/* Makes the changes that reading the server's own text back would make. */
static bool
spell_as_restored(Node *node, void *context)
{
	ListCell *cell;

	if (node == NULL)
		return false;
	if (IsA(node, A_Expr))
		((A_Expr *) node)->rexpr = with_cast_on_elements(((A_Expr *) node)->rexpr);
	else if (IsA(node, FuncCall))
	{
		FuncCall *call = (FuncCall *) node;

		/* The parser supplies this schema for a function whose name has become a key word. */
		if (list_length(call->funcname) == 2 &&
			strcmp(strVal(linitial(call->funcname)), "pg_catalog") == 0)
			call->funcname = list_make1(lsecond(call->funcname));
		foreach(cell, call->args)
			lfirst(cell) = without_implicit_cast(call, with_cast_on_elements(lfirst(cell)));
	}
	else if (IsA(node, ResTarget) && is_unnamed((ResTarget *) node))
		((ResTarget *) node)->name = FigureColname(((ResTarget *) node)->val);
	return raw_expression_tree_walker(node, spell_as_restored, context);
}

static void
keep_tree(Request *request, Node *tree)
{
	(void) spell_as_restored(tree, NULL);

	/* A tree too deep to compare fails here, where that is caught. */
	if (!equal(tree, copyObject(tree)))
		return;
	MemoryContextSwitchTo(request->memory);
	request->tree = copyObject(tree);
}

static void
read_expression(void *argument)
{
	keep_tree(argument, dg_parse_expression(((Request *) argument)->text));
}

Node *
dg_comparable_syntax(const char *text)
{
	Request request = {.text = text, .memory = CurrentMemoryContext};

	(void) dg_try_reading(read_expression, &request);
	return request.tree;
}

static bool
is_on_one_relation(Node *query)
{
	List *from = IsA(query, SelectStmt) ? ((SelectStmt *) query)->fromClause : NIL;

	if (IsA(query, InsertStmt))
		return ((InsertStmt *) query)->onConflictClause == NULL;
	if (IsA(query, UpdateStmt))
		return ((UpdateStmt *) query)->fromClause == NIL;
	if (IsA(query, DeleteStmt))
		return ((DeleteStmt *) query)->usingClause == NIL;
	return list_length(from) == 1 && !IsA(linitial(from), JoinExpr);
}

/*
 * PostgreSQL 15 qualifies the columns of a view on one relation, and later versions do not. The
 * statements of a described function have them qualified too.
 */
static Node *
comparable_query(const char *text)
{
	bool is_return = strncmp(text, "RETURN ", strlen("RETURN ")) == 0;
	Node *query = is_return ? dg_parse_expression(text + strlen("RETURN "))
							: only_statement(text, RAW_PARSE_DEFAULT);
	ListCell *cell;

	if (is_on_one_relation(query))
		foreach(cell, column_references(query))
		{
			ColumnRef *reference = lfirst(cell);

			reference->fields = list_make1(llast(reference->fields));
		}
	(void) spell_as_restored(query, NULL);
	return query;
}

typedef struct Queries
{
	const char *a;
	const char *b;
	bool are_equal;
} Queries;

static void
compare_queries(void *argument)
{
	Queries *queries = argument;

	queries->are_equal = equal(comparable_query(queries->a), comparable_query(queries->b));
}

bool
dg_same_query(const char *a, const char *b)
{
	Queries queries = {a, b, dg_same(a, b)};

	if (!queries.are_equal && a != NULL && b != NULL)
		(void) dg_try_reading(compare_queries, &queries);
	return queries.are_equal;
}
