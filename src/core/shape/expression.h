/* SQL expressions of checks and defaults, read without a catalog. */
#ifndef DG_EXPRESSION_H
#define DG_EXPRESSION_H

#include "core/support/text.h"

/*
 * A key that is equal for expressions that differ only in how they are written: as a person typed
 * one, as PostgreSQL prints it, and as it prints it after a restore or a widening. Never fails on
 * bad SQL, which equals only the same tokens.
 */
extern const char *dg_expression_key(const char *expression);

/* The distinct columns that the expression reads, unquoted and case-folded as SQL would. */
extern DgStrings dg_expression_columns(const char *expression);

/* The expression with each column from.items[i] called to.items[i], all at once. */
extern const char *dg_expression_rename(const char *expression, DgStrings from, DgStrings to);

#endif
