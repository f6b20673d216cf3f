/*
 * Parses the names in an SQL expression, each into one spelling: with no needless quotes, and
 * without the schemas pg_catalog and public.
 */
#ifndef DG_SQL_NAMES_H
#define DG_SQL_NAMES_H

#include "core/shape/sql_cursor.h"

extern const char *dg_parse_name(DgCursor *cursor);
extern const char *dg_parse_qualified_name(DgCursor *cursor);
extern const char *dg_parse_type(DgCursor *cursor);
extern const char *dg_parse_operator_name(DgCursor *cursor);

#endif
