/* What the server's deparser needs to print the same text in every session, with no relation. */
#ifndef DG_DEPARSE_H
#define DG_DEPARSE_H

#include "nodes/pg_list.h"

/* Puts fixed settings in force. AtEOXact_GUC(true, the result) takes them away. */
extern int dg_fix_settings(void);

/* Changes one more setting, for as long as those are in force. */
extern void dg_fix_setting(const char *name, const char *value);

/* For deparse_expression: one relation, with these columns, as String, by attribute number. */
extern List *dg_deparse_context(const char *relation, List *column_names);

#endif
