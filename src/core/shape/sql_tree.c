/* The nodes of a parsed SQL expression. */
#include "core/shape/sql_tree.h"

#include <string.h>

DgTerm *
dg_term(DgTermKind kind, const char *text, const DgTerm *first, const DgTerm *second)
{
	DgTerm *node = dg_alloc(sizeof(DgTerm));

	node->kind = kind;
	node->text = text;
	node->size = (double) strlen(text) + 1;
	if (first != NULL)
		dg_term_add(node, first);
	if (second != NULL)
		dg_term_add(node, second);
	return node;
}

void
dg_term_add(DgTerm *node, const DgTerm *operand)
{
	DG_APPEND(*node, operand);
	node->size += operand->size;
	if (node->height <= operand->height)
		node->height = operand->height + 1;
}

bool
dg_term_is(const DgTerm *node, DgTermKind kind, const char *text)
{
	return node->kind == kind && strcmp(node->text, text) == 0;
}
