/* Parses an SQL expression into a tree, with its shorthands expanded as PostgreSQL expands them. */
#ifndef DG_SQL_PARSER_H
#define DG_SQL_PARSER_H

#include "core/shape/sql_lexer.h"
#include "core/shape/sql_tree.h"

/*
 * The tree, after marking the tokens that are columns. NULL for bad SQL, for syntax that is not
 * known here and for very deep nesting; the marks mean nothing then.
 */
extern const DgTerm *dg_sql_parse(DgTokens tokens);

#endif
