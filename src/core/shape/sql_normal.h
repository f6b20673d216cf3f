/* The normal form of a parsed SQL expression. */
#ifndef DG_SQL_NORMAL_H
#define DG_SQL_NORMAL_H

#include "core/shape/sql_tree.h"

/*
 * The tree as text, without the differences that PostgreSQL itself brings in when it stores and
 * prints an expression. NULL if expanding its shorthands would pass size_limit.
 */
extern const char *dg_sql_normal_form(const DgTerm *tree, double size_limit);

#endif
