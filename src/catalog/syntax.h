/* SQL text as the server's parser reads it, before any name is looked up. */
#ifndef DG_SYNTAX_H
#define DG_SYNTAX_H

#include "nodes/nodes.h"

/*
 * Calls work under fixed settings, as a role that sees every schema, and in memory that is freed
 * afterwards. False if it raised an error. The work must run no user's code and change nothing.
 */
extern bool dg_try_reading(void (*work)(void *), void *argument);

#define DG_FORMER_NAME "system_user"

/* The raw parse tree, where DG_FORMER_NAME is a column. Raises unless the text is one expression.
 */
extern Node *dg_parse_expression(const char *text);

/*
 * A raw parse tree for equal(), less what a restore spells differently. NULL if the text is not
 * one expression.
 */
extern Node *dg_comparable_syntax(const char *text);

#endif
