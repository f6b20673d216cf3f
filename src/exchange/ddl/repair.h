/* The DDL that brings a relation back to its contract. */
#ifndef DG_REPAIR_H
#define DG_REPAIR_H

#include "core/compare/change.h"
#include "exchange/ddl/statements.h"

/* live is fresh from the catalog, or NULL if the relation is missing. Writes nothing if it is met.
 */
extern void dg_write_repair(DgScript *script, const DgShape *contract, const DgShape *live);

/* The rest is shared by the files that do this. */
typedef struct DgRepair
{
	DgScript *script;
	const DgShape *contract;
	DgShape *live; /* as the script so far leaves it, in all that is compared again */
} DgRepair;

/* Says in a comment that a change stays. */
extern void dg_give_up(DgRepair *repair, const DgChange *change);

/* Writes a statement, unless the script has it already. Several columns can share a type. */
extern void dg_write_once(DgRepair *repair, const char *statement);

/* repair_columns.c: brings back names, lost columns and types, which other changes hide behind. */
extern void dg_repair_structure(DgRepair *repair);

/* repair_columns.c: any other change to a column. */
extern void dg_repair_column(DgRepair *repair, const DgChange *change);

#endif
