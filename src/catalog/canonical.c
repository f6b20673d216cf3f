/*
 * One text for the analysed expressions that differ only in how they were written.
 *
 * Analysis has settled names, types and syntax. What is left is the order of AND, OR and IN, and
 * the casts that a restore or a widened column adds to constants. Each step here keeps the value,
 * and the server's deparser prints the result. Its planner would simplify more, but by running
 * users' functions.
 */
#include "postgres.h"

#include "catalog/namespace.h"
#include "catalog/pg_type.h"
#include "nodes/makefuncs.h"
#include "nodes/nodeFuncs.h"
#include "optimizer/optimizer.h"
#include "parser/parse_coerce.h"
#include "utils/fmgroids.h"
#include "utils/lsyscache.h"
#include "utils/ruleutils.h"
#include "utils/timestamp.h"

#include "catalog/canonical.h"
#include "catalog/deparse.h"

/* A list repeats its subject for each value, so nested lists print exponentially long. */
#define PRINTED_PER_BYTE 1000
#define MAX_PRINTED (16 * 1024 * 1024)

typedef struct Rewriter
{
	const DgAnalysis *analysis;
	List *deparse_context;
	double bytes_left;
	MemoryContext memory;
	DgCanonical result;
} Rewriter;

typedef struct Operand
{
	Node *node;
	const char *text;
} Operand;

static Node *rewrite(Node *node, void *context);

static void
spend(Rewriter *rewriter, double bytes)
{
	rewriter->bytes_left -= bytes;
	if (rewriter->bytes_left < 0)
		dg_fail(DG_PAST_LIMIT, "the expression is too large");
}

static char *
printed(Rewriter *rewriter, Node *node)
{
	char *text = deparse_expression(node, rewriter->deparse_context, false, true);

	spend(rewriter, (double) strlen(text));
	return text;
}

static Node *
cast_to(Node *node, Oid type)
{
	Node *cast = coerce_to_target_type(NULL, node, exprType(node), type, -1, COERCION_EXPLICIT,
									   COERCE_EXPLICIT_CAST, -1);

	if (cast == NULL)
		dg_fail(DG_INVALID, "there is no such cast");
	return cast;
}

static int
compare_operands(const ListCell *a, const ListCell *b)
{
	return strcmp(((Operand *) lfirst(a))->text, ((Operand *) lfirst(b))->text);
}

static List *
operands_of(Node *node, BoolExprType operation)
{
	if (IsA(node, BoolExpr) && ((BoolExpr *) node)->boolop == operation)
		return ((BoolExpr *) node)->args;
	return list_make1(node);
}

/* One AND or OR of the nodes: flat, sorted, and with no operand twice. */
static Node *
chain(Rewriter *rewriter, BoolExprType operation, List *nodes)
{
	List *operands = NIL;
	List *sorted = NIL;
	const char *previous = NULL;
	ListCell *cell;
	ListCell *inner;

	foreach(cell, nodes)
		foreach(inner, operands_of(lfirst(cell), operation))
		{
			Operand *operand = palloc(sizeof(Operand));

			*operand = (Operand){lfirst(inner), printed(rewriter, lfirst(inner))};
			operands = lappend(operands, operand);
		}
	list_sort(operands, compare_operands);
	foreach(cell, operands)
	{
		Operand *operand = lfirst(cell);

		if (!dg_same(operand->text, previous))
			sorted = lappend(sorted, operand->node);
		previous = operand->text;
	}
	return list_length(sorted) == 1 ? linitial(sorted)
									: (Node *) makeBoolExpr(operation, sorted, -1);
}

static Oid
widest_type(Oid type)
{
	if (type == INT2OID || type == INT4OID)
		return INT8OID;
	return type == FLOAT4OID ? FLOAT8OID : type;
}

/* "a = 1" has an operator for each width of 1, and the server's choice depends on a's history. */
static Node *
with_widest_constants(Rewriter *rewriter, OpExpr *operation)
{
	for (int side = 0; side < 2 && list_length(operation->args) == 2; side++)
	{
		Node *operand = list_nth(operation->args, side);
		Oid types[2];
		Oid wider;

		if (!IsA(operand, Const) || !dg_is_built_in(operation->opno))
			continue;
		op_input_types(operation->opno, &types[0], &types[1]);
		if (widest_type(types[side]) == types[side])
			continue;
		types[side] = widest_type(types[side]);
		wider = OpernameGetOprid(list_make1(makeString(get_opname(operation->opno))), types[0],
								 types[1]);
		if (!OidIsValid(wider) || !dg_is_built_in(wider) ||
			get_op_rettype(wider) != operation->opresulttype)
			continue;
		operation->opno = wider;
		lfirst(list_nth_cell(operation->args, side)) =
			rewrite(cast_to(operand, types[side]), rewriter);
	}
	return (Node *) operation;
}

/* The server stores IN as an array, as comparisons or as both, depending on the list. */
static Node *
as_comparisons(Rewriter *rewriter, ScalarArrayOpExpr *operation)
{
	ArrayExpr *array = lsecond(operation->args);
	List *comparisons = NIL;
	ListCell *cell;

	if (!IsA(array, ArrayExpr) || array->multidims || array->elements == NIL)
		return (Node *) operation;
	foreach(cell, array->elements)
	{
		Expr *comparison = make_opclause(operation->opno, BOOLOID, false, linitial(operation->args),
										 lfirst(cell), InvalidOid, InvalidOid);

		comparisons = lappend(comparisons, with_widest_constants(rewriter, (OpExpr *) comparison));
	}
	return chain(rewriter, operation->useOr ? OR_EXPR : AND_EXPR, comparisons);
}

/* Reading ARRAY[a, b]::t[] back, as a restore does, gives ARRAY[a::t, b::t]. */
static Node *
with_cast_on_elements(const ArrayCoerceExpr *cast)
{
	ArrayExpr *array = (ArrayExpr *) copyObject(cast->arg);
	ListCell *cell;

	array->array_typeid = cast->resulttype;
	array->element_typeid = get_element_type(cast->resulttype);
	foreach(cell, array->elements)
		lfirst(cell) =
			cast_to(lfirst(cell), array->multidims ? array->array_typeid : array->element_typeid);
	return (Node *) array;
}

/* The cast's value, if it is of a constant and is the same in every session. */
static Node *
folded(Node *cast, Node *operand)
{
	Oid type = exprType(cast);

	if (!IsA(operand, Const) || !dg_is_plain_type(type) || contain_mutable_functions(cast))
		return cast;
	return (Node *) evaluate_expr((Expr *) cast, type, -1, get_typcollation(type));
}

static Node *
rewrite_call(FuncExpr *call)
{
	CoercionForm form = call->funcformat;

	/* Only a domain's own modifier is ever applied unasked, and the domain says the same. */
	if (form == COERCE_IMPLICIT_CAST && exprIsLengthCoercion((Node *) call, NULL))
		return linitial(call->args);
	call->funcformat = COERCE_EXPLICIT_CALL;
	if (call->funcid == F_TRANSACTION_TIMESTAMP)
		call->funcid = F_NOW;
	if ((form == COERCE_IMPLICIT_CAST || form == COERCE_EXPLICIT_CAST) &&
		list_length(call->args) == 1 && dg_is_built_in(call->funcid))
		return folded((Node *) call, linitial(call->args));
	return (Node *) call;
}

static Node *
rewrite_relabelling(RelabelType *cast)
{
	Node *operand = (Node *) cast->arg;

	while (IsA(operand, RelabelType))
		operand = (Node *) ((RelabelType *) operand)->arg;
	if (exprType(operand) == cast->resulttype)
		return operand;
	cast->arg = (Expr *) operand;
	cast->relabelformat = COERCE_EXPLICIT_CAST;
	return folded((Node *) cast, operand);
}

static Node *
rewrite_key_word(SQLValueFunction *value)
{
	if (value->op == SVFOP_CURRENT_TIMESTAMP)
		return (Node *) makeFuncExpr(F_NOW, TIMESTAMPTZOID, NIL, InvalidOid, InvalidOid,
									 COERCE_EXPLICIT_CALL);
	if (value->op == SVFOP_USER || value->op == SVFOP_CURRENT_ROLE)
		value->op = SVFOP_CURRENT_USER;
	return (Node *) value;
}

static Node *
rewrite(Node *node, void *context)
{
	Rewriter *rewriter = context;

	if (node == NULL)
		return NULL;
	dg_checkpoint();
	if (IsA(node, ArrayCoerceExpr) && IsA(((ArrayCoerceExpr *) node)->arg, ArrayExpr) &&
		((ArrayCoerceExpr *) node)->resulttypmod < 0)
		node = with_cast_on_elements((ArrayCoerceExpr *) node);
	node = expression_tree_mutator(node, rewrite, context);

	switch (nodeTag(node))
	{
		case T_BoolExpr:
			if (is_notclause(node))
				return node;
			return chain(rewriter, ((BoolExpr *) node)->boolop, ((BoolExpr *) node)->args);
		case T_OpExpr:
			return with_widest_constants(rewriter, (OpExpr *) node);
		case T_ScalarArrayOpExpr:
			return as_comparisons(rewriter, (ScalarArrayOpExpr *) node);
		case T_FuncExpr:
			return rewrite_call((FuncExpr *) node);
		case T_RelabelType:
			return rewrite_relabelling((RelabelType *) node);
		case T_CoerceViaIO:
			return folded(node, (Node *) ((CoerceViaIO *) node)->arg);
		case T_SQLValueFunction:
			return rewrite_key_word((SQLValueFunction *) node);
		default:
			return node;
	}
}

static Node *
take_out_instants(Node *node, void *context)
{
	Rewriter *rewriter = context;
	Const *constant = (Const *) node;
	DgInstant instant;
	MemoryContext scratch;

	if (node == NULL || !IsA(node, Const) || constant->consttype != TIMESTAMPTZOID ||
		constant->constisnull)
		return expression_tree_mutator(node, take_out_instants, context);
	instant.value = DatumGetTimestampTz(constant->constvalue);
	instant.is_zoneless = list_member(rewriter->analysis->zoneless_times, constant);
	scratch = MemoryContextSwitchTo(rewriter->memory);
	DG_APPEND(rewriter->result.instants, instant);
	MemoryContextSwitchTo(scratch);

	constant = copyObject(constant);
	constant->constvalue = TimestampTzGetDatum(0);
	return (Node *) constant;
}

/* NULL unless the node is a literal other than NULL. An enum's label is text under a cast. */
static char *
literal_text(Node *node)
{
	Oid output;
	bool is_varlena;

	if (IsA(node, CoerceViaIO))
		node = (Node *) ((CoerceViaIO *) node)->arg;
	if (!IsA(node, Const) || ((Const *) node)->constisnull)
		return NULL;
	getTypeOutputInfo(((Const *) node)->consttype, &output, &is_varlena);
	return OidOutputFunctionCall(output, ((Const *) node)->constvalue);
}

static void
add_alternative(Rewriter *rewriter, Node *node)
{
	DgAlternative alternative = {
		.text = MemoryContextStrdup(rewriter->memory, printed(rewriter, node))};
	OpExpr *test = (OpExpr *) node;
	const char *value = NULL;
	MemoryContext scratch;

	if (IsA(node, OpExpr) && list_length(test->args) == 2 && dg_same(get_opname(test->opno), "="))
		value = literal_text(lsecond(test->args));
	if (value != NULL)
	{
		alternative.subject =
			MemoryContextStrdup(rewriter->memory, printed(rewriter, linitial(test->args)));
		alternative.value = MemoryContextStrdup(rewriter->memory, value);
	}
	scratch = MemoryContextSwitchTo(rewriter->memory);
	DG_APPEND(rewriter->result.alternatives, alternative);
	MemoryContextSwitchTo(scratch);
}

DgCanonical
dg_canonical(const DgAnalysis *analysis, size_t length, MemoryContext memory)
{
	Rewriter rewriter = {.analysis = analysis,
						 .deparse_context = dg_deparse_context("", analysis->column_names),
						 .bytes_left = Min((double) length * PRINTED_PER_BYTE, MAX_PRINTED),
						 .memory = memory};
	Node *tree = rewrite(analysis->tree, &rewriter);
	ListCell *cell;

	foreach(cell, operands_of(tree, OR_EXPR))
		add_alternative(&rewriter, lfirst(cell));
	rewriter.result.text =
		MemoryContextStrdup(memory, printed(&rewriter, take_out_instants(tree, &rewriter)));
	return rewriter.result;
}
