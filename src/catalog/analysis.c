/*
 * The server's analysis of an expression, against a shape's columns instead of a relation.
 *
 * Left alone, analysis runs users' code: it gives each literal to its type's input function, which
 * for an array, a row or a range of a domain runs the domain's checks. So every literal is turned
 * into a parameter first, and is read only once the server has said which type it wants.
 */
#include "postgres.h"

#include "access/transam.h"
#include "catalog/namespace.h"
#include "catalog/pg_type.h"
#include "nodes/makefuncs.h"
#include "nodes/nodeFuncs.h"
#include "parser/parse_coerce.h"
#include "parser/parse_expr.h"
#include "parser/parse_type.h"
#include "pgtime.h"
#include "utils/datetime.h"
#include "utils/lsyscache.h"
#include "utils/syscache.h"

#include "catalog/analysis.h"
#include "catalog/deparse.h"
#include "catalog/syntax.h"
#include "core/shape/types.h"
#include "server/compat.h"

/* The server copies the subject of IN and BETWEEN, so nesting them grows a tree exponentially. */
#define NODES_PER_BYTE 64
#define MAX_NODES 500000

typedef struct Analyser
{
	const DgShape *live;
	const DgShape *contract;
	List *literals; /* as Const of unknown type, by parameter number */
	double copies;	/* how often the server will repeat the node that is being visited */
	double nodes_left;
	DgAnalysis result;
} Analyser;

bool
dg_is_built_in(Oid object)
{
	return object < FirstGenbkiObjectId;
}

bool
dg_is_plain_type(Oid type)
{
	Oid element = get_element_type(type);

	if (OidIsValid(element))
		type = element;

	/* These three read type names, and so would call a type's function for modifiers. */
	if (type == REGTYPEOID || type == REGPROCEDUREOID || type == REGOPERATOROID)
		return false;
	return dg_is_built_in(type) && get_typtype(type) != TYPTYPE_COMPOSITE &&
		   get_typtype(type) != TYPTYPE_PSEUDO;
}

/* The server locks a row type's relation to learn its fields. If it is busy, analysis gives up. */
static void
wait_for_no_lock(void)
{
	dg_fix_setting("lock_timeout", "1");
}

/* Looking up a name that has a modifier would call the type's function for it. */
static Oid
type_named(const TypeName *name)
{
	TypeName bare = *name;
	Type row;
	Oid type;

	bare.typmods = NIL;
	row = LookupTypeName(NULL, &bare, NULL, true);
	if (row == NULL)
		return InvalidOid;
	type = typeTypeId(row);
	ReleaseSysCache(row);
	return type;
}

Oid
dg_type_spelled(const char *text, int32 *modifier)
{
	const char *as_sql = dg_type_as_sql(text);
	TypeName *name = dg_parse_type_name(as_sql ? as_sql : text);
	Oid type = type_named(name);

	*modifier = -1;
	if (OidIsValid(type) && dg_is_built_in(type))
		typenameTypeIdAndMod(NULL, name, &type, modifier);
	return type;
}

/* A shape from another database may name a domain that this one lacks. */
static Oid
column_type(const DgColumn *column, int32 *modifier)
{
	Oid type = dg_type_spelled(column->type, modifier);

	if (!OidIsValid(type))
		type = dg_type_spelled(dg_storage_type(column), modifier);
	if (!OidIsValid(type))
		dg_fail(DG_INVALID, "type \"%s\" does not exist", column->type);
	return type;
}

/* NULL if neither shape gives the column a type. */
static const DgColumn *
typed_column(const Analyser *analyser, const char *name)
{
	const DgColumn *column = dg_shape_column(analyser->live, name);

	if ((column == NULL || column->type == NULL) && analyser->contract != NULL)
		column = dg_shape_column(analyser->contract, name);
	return column != NULL && column->type != NULL ? column : NULL;
}

static AttrNumber
column_number(Analyser *analyser, char *name)
{
	ListCell *cell;

	foreach(cell, analyser->result.column_names)
		if (strcmp(strVal(lfirst(cell)), name) == 0)
			return (AttrNumber) (foreach_current_index(cell) + 1);
	analyser->result.column_names = lappend(analyser->result.column_names, makeString(name));
	return (AttrNumber) list_length(analyser->result.column_names);
}

static Node *
resolve_column(ParseState *state, ColumnRef *reference)
{
	static const DgColumn tableoid = {.name = "tableoid", .type = "oid"};
	Analyser *analyser = state->p_ref_hook_state;
	char *name = NameListToString(list_make1(llast(reference->fields)));
	const DgColumn *column = strcmp(name, tableoid.name) ? typed_column(analyser, name) : &tableoid;
	int32 modifier;
	Oid type;

	if (column == NULL && strcmp(name, DG_FORMER_NAME) == 0)
		return transformExpr(state, dg_parse_expression("pg_catalog.system_user()"),
							 state->p_expr_kind);
	if (column == NULL)
		dg_fail(DG_INVALID, "column \"%s\" has no known type", name);
	type = column_type(column, &modifier);
	if (type_is_rowtype(type))
		wait_for_no_lock();

	/* In a trigger's condition these are two rows. Any other qualifier is the relation's name. */
	if (list_length(reference->fields) == 2 &&
		(strcmp(strVal(linitial(reference->fields)), "old") == 0 ||
		 strcmp(strVal(linitial(reference->fields)), "new") == 0))
		name = NameListToString(reference->fields);
	return (Node *) makeVar(1, column_number(analyser, name), type, modifier,
							get_typcollation(type), 0);
}

static Node *
resolve_parameter(ParseState *state, ParamRef *reference)
{
	Param *parameter = makeNode(Param);

	parameter->paramkind = PARAM_EXTERN;
	parameter->paramid = reference->number;
	parameter->paramtype = UNKNOWNOID;
	parameter->paramtypmod = -1;
	parameter->location = -1;
	return (Node *) parameter;
}

static Node *
read_as(Node *literal, Oid type, int32 modifier)
{
	return coerce_type(NULL, literal, UNKNOWNOID, type, modifier, COERCION_IMPLICIT,
					   COERCE_IMPLICIT_CAST, -1);
}

/* If this raises, the settings that dg_try_reading restores put the time zone back. */
static bool
depends_on_time_zone(Node *literal)
{
	pg_tz *zone = session_timezone;
	Node *here = read_as(literal, TIMESTAMPTZOID, -1);
	Node *elsewhere;

	session_timezone = pg_tzset_offset(SECS_PER_HOUR);
	elsewhere = read_as(literal, TIMESTAMPTZOID, -1);
	session_timezone = zone;
	return !equal(here, elsewhere);
}

/* A literal of any other type than a plain one stays text, under a cast that is never run. */
static Node *
read_literal(ParseState *state, Param *parameter, Oid type, int32 modifier, int location)
{
	Analyser *analyser = state->p_ref_hook_state;
	Node *literal = list_nth(analyser->literals, parameter->paramid);
	Oid base = getBaseType(type);
	CoerceViaIO *cast;

	if (base == TIMESTAMPTZOID && depends_on_time_zone(literal))
		analyser->result.zoneless_times =
			lappend(analyser->result.zoneless_times, read_as(literal, base, -1));
	if (dg_is_plain_type(base))
		return read_as(literal, type, modifier);

	cast = makeNode(CoerceViaIO);
	cast->arg = (Expr *) read_as(literal, type_is_array(base) ? TEXTARRAYOID : TEXTOID, -1);
	cast->resulttype = base;
	cast->location = -1;
	return coerce_to_domain((Node *) cast, base, -1, type, COERCION_IMPLICIT, COERCE_IMPLICIT_CAST,
							-1, false);
}

/* The literals that were never given a type, such as the arguments of concat(). */
static Node *
restore_literals(Node *node, void *context)
{
	if (node != NULL && IsA(node, Param))
		return list_nth(((Analyser *) context)->literals, ((Param *) node)->paramid);
	return expression_tree_mutator(node, restore_literals, context);
}

static bool
is_null(const Node *node)
{
	return node != NULL && IsA(node, A_Const) && ((const A_Const *) node)->isnull;
}

static bool
is_string(const Node *node)
{
	return IsA(node, A_Const) && !is_null(node) && IsA(&((const A_Const *) node)->val, String);
}

/* The server has no mutator for raw parse trees, so the parameter takes the literal's memory. */
static void
turn_into_parameter(Analyser *analyser, A_Const *literal)
{
	ParamRef parameter = {
		.type = T_ParamRef, .number = list_length(analyser->literals), .location = -1};

	StaticAssertStmt(sizeof(ParamRef) <= sizeof(A_Const), "a parameter must fit in a literal");
	analyser->literals = lappend(analyser->literals, make_const(NULL, literal));
	memcpy(literal, &parameter, sizeof(parameter));
}

/* date('2020-01-01') is taken for a cast only while its argument is a literal. */
static bool
is_plain_cast(const FuncCall *call)
{
	Oid type;

	if (list_length(call->args) != 1 || !is_string(linitial(call->args)))
		return false;
	type = type_named(makeTypeNameFromNameList(call->funcname));
	return OidIsValid(type) && dg_is_plain_type(type) && call->agg_order == NIL &&
		   call->agg_filter == NULL && call->over == NULL;
}

static bool make_safe(Node *node, void *context);

static void
make_operands_safe(Analyser *analyser, A_Expr *operation)
{
	bool tests_for_null =
		operation->kind == AEXPR_DISTINCT || operation->kind == AEXPR_NOT_DISTINCT;
	double copies = analyser->copies;

	/* IS DISTINCT FROM NULL becomes IS NOT NULL, and the literal is never read. */
	if (tests_for_null && (is_null(operation->lexpr) || is_null(operation->rexpr)))
	{
		(void) make_safe(is_null(operation->rexpr) ? operation->lexpr : operation->rexpr, analyser);
		return;
	}
	if (operation->kind == AEXPR_BETWEEN_SYM || operation->kind == AEXPR_NOT_BETWEEN_SYM)
		analyser->copies *= 2;
	(void) make_safe(operation->rexpr, analyser);
	if (IsA(operation->rexpr, List))
		analyser->copies *= list_length((List *) operation->rexpr);
	(void) make_safe(operation->lexpr, analyser);
	analyser->copies = copies;
}

/* Turns literals into parameters, and raises on whatever else would run code or open a relation. */
static bool
make_safe(Node *node, void *context)
{
	Analyser *analyser = context;

	if (node == NULL)
		return false;
	dg_checkpoint();
	analyser->nodes_left -= analyser->copies;
	if (analyser->nodes_left < 0)
		dg_fail(DG_PAST_LIMIT, "the expression is too large");

	switch (nodeTag(node))
	{
		case T_A_Const:
			if (is_null(node) || is_string(node))
				turn_into_parameter(analyser, (A_Const *) node);
			return false;
		case T_A_Expr:
			make_operands_safe(analyser, (A_Expr *) node);
			return false;
		case T_TypeName:
			if (type_is_rowtype(type_named((TypeName *) node)))
				wait_for_no_lock();
			if (((TypeName *) node)->typmods != NIL &&
				!dg_is_built_in(type_named((TypeName *) node)))
				dg_fail(DG_INVALID, "only the type's own code can read its modifier");
			return false;
		case T_ParamRef:
			if (((ParamRef *) node)->location >= 0)
				dg_fail(DG_INVALID, "the expression has a parameter");
			return false;
		case T_SelectStmt:
			dg_fail(DG_INVALID, "the expression has a subquery");
		case T_FuncCall:
			if (is_plain_cast((FuncCall *) node))
				return false;
			break;
		case T_CaseExpr:
			/* The ELSE NULL that the server would add is a literal too. */
			if (((CaseExpr *) node)->defresult == NULL)
				((CaseExpr *) node)->defresult = (Expr *) dg_parse_expression("NULL");
			break;
		case T_A_Indirection:
		case T_RowExpr:
			wait_for_no_lock();
			break;
		default:
			break;
	}
	return raw_expression_tree_walker(node, make_safe, context);
}

/* The server leaves the column's modifier and domain out of the defaults that it prints. */
static Node *
as_assigned(ParseState *state, Node *value, const DgColumn *column)
{
	int32 modifier;
	Oid type = getBaseType(column_type(column, &modifier));
	Node *cast = coerce_to_target_type(state, value, exprType(value), type, -1, COERCION_ASSIGNMENT,
									   COERCE_IMPLICIT_CAST, -1);

	return cast != NULL ? cast : value;
}

DgAnalysis
dg_analyse(const char *text, const DgShape *live, const DgShape *contract,
		   const DgColumn *assigned_to)
{
	Analyser analyser = {.live = live,
						 .contract = contract,
						 .copies = 1,
						 .nodes_left = Min((double) strlen(text) * NODES_PER_BYTE, MAX_NODES)};
	ParseState *state = make_parsestate(NULL);
	Node *tree = dg_parse_expression(text);

	state->p_ref_hook_state = &analyser;
	state->p_pre_columnref_hook = resolve_column;
	state->p_paramref_hook = resolve_parameter;
	state->p_coerce_param_hook = read_literal;

	(void) make_safe(tree, &analyser);
	tree = transformExpr(state, tree, EXPR_KIND_CHECK_CONSTRAINT);
	if (assigned_to != NULL && assigned_to->type != NULL)
		tree = as_assigned(state, tree, assigned_to);
	analyser.result.tree = restore_literals(tree, &analyser);
	return analyser.result;
}
