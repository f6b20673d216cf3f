/*
 * What SQL text means. The core only asks: the server answers, in catalog/meaning.c and
 * catalog/syntax.c, and the unit tests and fuzzers bring a stand-in.
 *
 * None of these fails on bad SQL, runs a user's function, waits for a user's relation, or depends
 * on the session's settings or role. Text that cannot be parsed equals only itself.
 */
#ifndef DG_EXPRESSION_H
#define DG_EXPRESSION_H

#include "core/shape/shape.h"

/* The columns that expressions are read against. It remembers each expression that it has read. */
typedef struct DgScope DgScope;

/*
 * The columns of live. Where it lacks a column or its type, contract's counts; that may be NULL.
 * Both shapes must outlast the scope. Making one is cheap.
 */
extern DgScope *dg_scope(const DgShape *live, const DgShape *contract);

/* For the checks of the column's domains, in which VALUE is the only name. */
extern DgScope *dg_domain_scope(const DgColumn *column);

/*
 * Do two expressions mean the same? For checks, index keys and predicates, policies, and the
 * conditions of triggers, where OLD and NEW have the scope's columns. NULL equals only NULL.
 */
extern bool dg_same_expression(DgScope *scope, const char *a, const char *b);

/* A text that is equal for all expressions that mean the same, and for few others. */
extern const char *dg_meaning_key(DgScope *scope, const char *expression);

/* As dg_same_expression, for defaults and generated values, which take the column's type. */
extern bool dg_same_value(DgScope *scope, const DgColumn *column, const char *a, const char *b);

/* The same for views' queries and the statements of function bodies, as any version prints them. */
extern bool dg_same_query(const char *a, const char *b);

/* If after is before with more values in its list, as in "status IN (...)": those values. */
extern DgStrings dg_expression_added_values(DgScope *scope, const char *before, const char *after);

/* Is it certain to be NULL if any column that it reads is? */
extern bool dg_expression_is_strict(DgScope *scope, const char *expression);

/* The distinct columns that the expression reads, unquoted and case-folded as SQL would. */
extern DgStrings dg_expression_columns(const char *expression);

/* The expression with each column from.items[i] called to.items[i], all at once. */
extern const char *dg_expression_rename(const char *expression, DgStrings from, DgStrings to);

#endif
