/* A parsed SQL expression. */
#ifndef DG_SQL_TREE_H
#define DG_SQL_TREE_H

#include "core/support/text.h"

typedef enum DgTermKind
{
	DG_TERM_COLUMN,
	DG_TERM_STRING,
	DG_TERM_NUMBER,
	DG_TERM_CAST, /* text is the type, in one spelling */
	DG_TERM_CALL,
	DG_TERM_OPERATOR,
	DG_TERM_ANY, /* text is the operator */
	DG_TERM_ALL,
	DG_TERM_SYNTAX /* text is a keyword: "and", "array", "case", "null" and so on */
} DgTermKind;

/* A subtree may have several parents, as BETWEEN's subject has. */
typedef struct DgTerm
{
	DgTermKind kind;
	const char *text;
	const struct DgTerm **items; /* the operands */
	int count;
	int height;
	double size; /* in bytes, roughly, with a shared subtree counted each time */
} DgTerm;

/* A node with up to two operands; NULL ones are left out. */
extern DgTerm *dg_term(DgTermKind kind, const char *text, const DgTerm *first,
					   const DgTerm *second);
extern void dg_term_add(DgTerm *node, const DgTerm *operand);
extern bool dg_term_is(const DgTerm *node, DgTermKind kind, const char *text);

#endif
