/*
 * Rewrites an expression so that its spellings meet: lists become ANDs and ORs in a fixed order,
 * constants get one form, and the casts that PostgreSQL adds by itself are dropped.
 *
 * Without a catalog an added cast cannot be told from a written one. A cast stays wherever it
 * could change a value: one that rounds or truncates, and any that decides how numbers divide.
 */
#include "core/shape/sql_normal.h"

#include <stdlib.h>
#include <string.h>

#include "core/shape/sql_spelling.h"

typedef enum TypeClass
{
	TYPE_OTHER,
	TYPE_TEXT,
	TYPE_WHOLE,		 /* holds integers */
	TYPE_FRACTIONAL, /* holds every number */
	TYPE_MODIFIED
} TypeClass;

static const struct
{
	const char *name;
	TypeClass class;
} type_classes[] = {
	{"text", TYPE_TEXT},		  {"varchar", TYPE_TEXT},	   {"int2", TYPE_WHOLE},
	{"int4", TYPE_WHOLE},		  {"int8", TYPE_WHOLE},		   {"float4", TYPE_WHOLE},
	{"numeric", TYPE_FRACTIONAL}, {"float8", TYPE_FRACTIONAL},
};

static const char *const unifying_calls[] = {"coalesce", "greatest", "least", "nullif"};

/* Spellings of one value that take no arguments. */
static const struct
{
	DgTermKind kind;
	const char *name;
	const char *keyword;
} synonyms[] = {
	{DG_TERM_CALL, "now", "current_timestamp"},
	{DG_TERM_CALL, "transaction_timestamp", "current_timestamp"},
	{DG_TERM_SYNTAX, "current_role", "current_user"},
	{DG_TERM_SYNTAX, "user", "current_user"},
};

static const DgTerm *normalize(const DgTerm *node, bool divided, double *room);

static TypeClass
type_class(const char *type)
{
	for (int i = 0; i < DG_LENGTH(type_classes); i++)
		if (dg_same(type, type_classes[i].name))
			return type_classes[i].class;
	return strchr(type, '(') != NULL ? TYPE_MODIFIED : TYPE_OTHER;
}

static const DgTerm *
number(const char *text)
{
	const char *plain = dg_spell_number(text);

	return dg_term(DG_TERM_NUMBER, plain != NULL ? plain : text, NULL, NULL);
}

static bool
is_numeric(TypeClass class)
{
	return class == TYPE_WHOLE || class == TYPE_FRACTIONAL;
}

/* A quoted constant. Its type is NULL where it is left to the context. */
static const DgTerm *
constant(const char *text, const char *type)
{
	if (type == NULL || dg_same(type, "timestamp") || dg_same(type, "timestamptz"))
		text = dg_spell_timestamp(text);
	else if (dg_same(type, "interval"))
		text = dg_spell_interval(text);
	else if (is_numeric(type_class(type)) && dg_spell_number(text) != NULL)
		return number(text);
	return dg_term(DG_TERM_STRING, text, NULL, NULL);
}

static bool
is_fraction(const DgTerm *node)
{
	return node->kind == DG_TERM_NUMBER && strpbrk(node->text, ".eE") != NULL;
}

static bool
is_widening(const DgTerm *node)
{
	return node->kind == DG_TERM_CAST && type_class(node->text) == TYPE_FRACTIONAL;
}

static const DgTerm *
normalize_cast(const DgTerm *cast, bool divided, double *room)
{
	const DgTerm *written = cast->items[0];
	const DgTerm *operand;
	TypeClass class = type_class(cast->text);
	size_t length = strlen(cast->text);

	/* A restore moves an array's cast onto its elements. */
	if (dg_term_is(written, DG_TERM_SYNTAX, "array") && cast->text[length - 1] == ']')
	{
		const char *element = dg_copy(cast->text, length - strlen("[]"));
		DgTerm *array = dg_term(DG_TERM_SYNTAX, "array", NULL, NULL);

		for (int i = 0; i < written->count; i++)
		{
			bool nested = dg_term_is(written->items[i], DG_TERM_SYNTAX, "array");

			dg_term_add(array, dg_term(DG_TERM_CAST, nested ? cast->text : element,
									   written->items[i], NULL));
		}
		return normalize(array, divided, room);
	}

	/* A string's first cast only says what type the constant has. */
	if (written->kind == DG_TERM_STRING && class != TYPE_MODIFIED)
		return constant(written->text, cast->text);

	operand = normalize(written, divided, room);
	if (dg_term_is(operand, DG_TERM_SYNTAX, "null"))
		return operand;
	if (operand->kind == DG_TERM_NUMBER && class == TYPE_TEXT)
		return dg_term(DG_TERM_STRING, operand->text, NULL, NULL);
	if (operand->kind == DG_TERM_NUMBER && is_numeric(class) &&
		(class == TYPE_FRACTIONAL || !is_fraction(operand)))
		return operand;
	if (class == TYPE_TEXT || dg_same(cast->text, "text[]"))
		return operand;
	return dg_term(DG_TERM_CAST, cast->text, operand, NULL);
}

/* False for a quoted constant and NULL, which take any type, and for a widening cast. */
static bool
has_own_type(const DgTerm *node)
{
	return node->kind != DG_TERM_STRING && !dg_term_is(node, DG_TERM_SYNTAX, "null") &&
		   !is_widening(node);
}

/*
 * PostgreSQL widens one operand to the other's type, so a cast on just one is taken for its work.
 * Under a division that is safe only beside a fraction, which rules out integer division anyway.
 */
static const DgTerm *
without_widening(const DgTerm *operand, const DgTerm *other, bool divided)
{
	if (!is_widening(operand) || !has_own_type(other) || (divided && !is_fraction(other)))
		return operand;
	return operand->items[0];
}

/* The same for COALESCE and its like, whose operands are all brought to one type. */
static void
drop_common_widening(DgTerm *call, bool divided)
{
	const DgTerm *typed = NULL;

	for (int i = 0; i < call->count; i++)
		if (has_own_type(call->items[i]))
			typed = call->items[i];
	for (int i = 0; i < call->count && typed != NULL; i++)
		call->items[i] = without_widening(call->items[i], typed, divided);
}

static const DgTerm *
binary(const char *name, const DgTerm *left, const DgTerm *right, bool divided)
{
	return dg_term(DG_TERM_OPERATOR, name, without_widening(left, right, divided),
				   without_widening(right, left, divided));
}

static const DgTerm *
normalize_operator(const DgTerm *node, bool divided, double *room)
{
	bool division = dg_same(node->text, "/");
	const DgTerm *left = normalize(node->items[0], divided || division, room);
	const DgTerm *right;

	if (node->count == 1)
	{
		if (left->kind != DG_TERM_NUMBER || !dg_same(node->text, "-"))
			return dg_term(DG_TERM_OPERATOR, node->text, left, NULL);
		return number(left->text[0] == '-' ? left->text + 1 : dg_format("-%s", left->text));
	}
	right = normalize(node->items[1], divided || division, room);

	/* Between two integers, only a cast tells 1 / 2 from a half. */
	if (division && left->kind == DG_TERM_NUMBER && right->kind == DG_TERM_NUMBER &&
		!is_fraction(left) && !is_fraction(right) &&
		(is_widening(node->items[0]) || is_widening(node->items[1])))
		left = dg_term(DG_TERM_CAST, "numeric", left, NULL);
	return binary(node->text, left, right, divided || division);
}

static int
compare_nodes(const void *left, const void *right)
{
	const DgTerm *a = *(const DgTerm *const *) left;
	const DgTerm *b = *(const DgTerm *const *) right;
	int order = a->kind != b->kind ? (int) a->kind - (int) b->kind : strcmp(a->text, b->text);

	dg_checkpoint();
	if (order == 0)
		order = a->count - b->count;
	for (int i = 0; order == 0 && i < a->count; i++)
		order = compare_nodes(&a->items[i], &b->items[i]);
	return order;
}

static bool
is_chain(const DgTerm *node)
{
	return dg_term_is(node, DG_TERM_SYNTAX, "and") || dg_term_is(node, DG_TERM_SYNTAX, "or");
}

/* Adds an operand, or its operands where both nodes are ANDs or both ORs. */
static void
add_flattened(DgTerm *node, const DgTerm *operand, double *room)
{
	if (!is_chain(node) || !dg_term_is(operand, DG_TERM_SYNTAX, node->text))
	{
		dg_term_add(node, operand);
		return;
	}
	for (int i = 0; i < operand->count && (*room)-- > 0; i++)
		dg_term_add(node, operand->items[i]);
}

static const DgTerm *
in_order(DgTerm *chain, const double *room)
{
	if (chain->count > 1 && *room > 0)
		qsort((void *) chain->items, (size_t) chain->count, sizeof(*chain->items), compare_nodes);
	return chain->count == 1 ? chain->items[0] : chain;
}

/* PostgreSQL stores IN as an array, as comparisons or as both, depending on the list. */
static const DgTerm *
normalize_quantified(const DgTerm *node, bool divided, double *room)
{
	const DgTerm *left = normalize(node->items[0], divided, room);
	const DgTerm *list = normalize(node->items[1], divided, room);
	DgTerm *chain = dg_term(DG_TERM_SYNTAX, node->kind == DG_TERM_ANY ? "or" : "and", NULL, NULL);

	if (!dg_term_is(list, DG_TERM_SYNTAX, "array") || list->count == 0 ||
		dg_term_is(list->items[0], DG_TERM_SYNTAX, "array"))
		return dg_term(node->kind, node->text, left, list);
	for (int i = 0; i < list->count; i++)
		dg_term_add(chain, binary(node->text, left, list->items[i], divided));
	*room -= chain->size;
	return in_order(chain, room);
}

/* As in the names that the parser reads, "public." is left out. */
static const DgTerm *
sequence_name(const DgTerm *name)
{
	if (name->kind != DG_TERM_STRING || strncmp(name->text, "public.", strlen("public.")) != 0)
		return name;
	return dg_term(DG_TERM_STRING, name->text + strlen("public."), NULL, NULL);
}

/* "divided" says that the value feeds a division. Past the end of room, the result is void. */
static const DgTerm *
normalize(const DgTerm *node, bool divided, double *room)
{
	DgTerm *result;

	dg_checkpoint();
	if (*room <= 0)
		return node;
	if (node->kind == DG_TERM_NUMBER)
		return number(node->text);
	if (node->kind == DG_TERM_STRING)
		return constant(node->text, NULL);
	if (node->kind == DG_TERM_CAST)
		return normalize_cast(node, divided, room);
	if (node->kind == DG_TERM_OPERATOR)
		return normalize_operator(node, divided, room);
	if (node->kind == DG_TERM_ANY || node->kind == DG_TERM_ALL)
		return normalize_quantified(node, divided, room);

	for (int i = 0; i < DG_LENGTH(synonyms) && node->count == 0; i++)
		if (dg_term_is(node, synonyms[i].kind, synonyms[i].name))
			return dg_term(DG_TERM_SYNTAX, synonyms[i].keyword, NULL, NULL);
	result = dg_term(node->kind, node->text, NULL, NULL);
	for (int i = 0; i < node->count; i++)
		add_flattened(result, normalize(node->items[i], divided, room), room);
	if (dg_term_is(node, DG_TERM_CALL, "nextval") && result->count == 1)
		result->items[0] = sequence_name(result->items[0]);
	for (int i = 0; i < DG_LENGTH(unifying_calls); i++)
		if (dg_term_is(node, DG_TERM_CALL, unifying_calls[i]))
			drop_common_widening(result, divided);
	return is_chain(result) ? in_order(result, room) : result;
}

static void
print_node(DgBuffer *buffer, const DgTerm *node)
{
	const char kind = (char) ('A' + node->kind);

	dg_checkpoint();
	dg_buffer_append(buffer, &kind, 1);
	dg_buffer_quote(buffer, node->text, '\'');
	dg_buffer_add(buffer, "(");
	for (int i = 0; i < node->count; i++)
		print_node(buffer, node->items[i]);
	dg_buffer_add(buffer, ")");
}

const char *
dg_sql_normal_form(const DgTerm *tree, double size_limit)
{
	double room = size_limit - tree->size;
	DgBuffer buffer = {0};

	tree = normalize(tree, false, &room);
	if (room <= 0)
		return NULL;

	/* A constant default takes its column's type, so DEFAULT '0' is DEFAULT 0. */
	if (tree->kind == DG_TERM_NUMBER || dg_term_is(tree, DG_TERM_SYNTAX, "true") ||
		dg_term_is(tree, DG_TERM_SYNTAX, "false"))
		tree = dg_term(DG_TERM_STRING, tree->text, NULL, NULL);
	print_node(&buffer, tree);
	return buffer.data;
}
