/*
 * SQL as another server's pg_get_* functions print it, turned into what the catalog reader prints.
 * Any text is safe to pass.
 */
#ifndef DG_DESCRIBED_PRINTED_H
#define DG_DESCRIBED_PRINTED_H

#include "core/support/text.h"

/* From pg_get_expr, which breaks lines. */
extern const char *dg_printed_expression(const char *text);
extern DgStrings dg_printed_expressions(const char *list);

/* The keys that are expressions, from "(pg_get_expr) pg_get_indexdef" and the keys' columns. */
extern DgStrings dg_printed_keys(const char *text, const int16 *columns, int count);

/* The WHEN clause of pg_get_triggerdef. */
extern const char *dg_printed_condition(const char *trigger);

/* From pg_get_viewdef. */
extern const char *dg_printed_query(const char *text);

/* From pg_get_function_sqlbody, with the parameters by number. */
extern DgStrings dg_printed_statements(const char *body, const char *function,
									   DgStrings parameters);

#endif
