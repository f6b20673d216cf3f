/*
 * A contract's texts as pieces of SQL.
 *
 * An editor writes the contract, and someone stronger may run the DDL. So names are quoted, and
 * any other text is written only if the server's parser reads it as exactly what it should be.
 * Each of these fails with 22023 otherwise.
 */
#ifndef DG_FRAGMENT_H
#define DG_FRAGMENT_H

#include "core/support/text.h"

extern const char *dg_sql_expression(const char *text);
extern const char *dg_sql_query(const char *text);
extern const char *dg_sql_body_statement(const char *text);
extern const char *dg_sql_type(const char *text);
extern const char *dg_sql_operator(const char *text);

/* An index key's operator class and order. */
extern const char *dg_sql_key_options(const char *text);

/* "name" or "schema.name", of a relation, function or collation. */
extern const char *dg_sql_qualified(const char *text);

/* "a, b", each quoted if it must be. */
extern const char *dg_sql_names(DgStrings names);

/* The sequence of a default that is nextval('name'::regclass), or NULL. */
extern const char *dg_sql_sequence_of(const char *default_expression);

/* A comment on one line, with the line's end. */
extern const char *dg_sql_comment(const char *text);

#endif
