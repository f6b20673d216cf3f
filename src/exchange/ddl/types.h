/* The enums, domains and composite types of a contract's columns, as this database has them. */
#ifndef DG_DDL_TYPES_H
#define DG_DDL_TYPES_H

#include "exchange/ddl/statements.h"

/* The type's own name, where the text is that of an array of it. */
extern const char *dg_element_type(const char *type);

/* Creates those of the column's types that the database lacks, and that the contract describes. */
extern void dg_write_missing_types(DgScript *script, const DgColumn *column);

/* The column as it would be if it were added now: its type may have drifted too. */
extern DgColumn dg_with_live_type(DgColumn column);

#endif
