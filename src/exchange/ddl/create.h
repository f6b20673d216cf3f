/* The DDL that creates a relation that meets a contract. */
#ifndef DG_CREATE_H
#define DG_CREATE_H

#include "exchange/ddl/statements.h"

/* A view if the shape has a query, and else a table. */
extern void dg_write_creation(DgScript *script, const DgShape *shape);

/* Only the statement that starts with these words, such as "CREATE OR REPLACE VIEW". */
extern void dg_write_view(DgScript *script, const char *words, const DgObject *definition);

#endif
