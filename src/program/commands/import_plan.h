/* Prints what an import changes, contract by contract. */
#ifndef DG_PROGRAM_IMPORT_PLAN_H
#define DG_PROGRAM_IMPORT_PLAN_H

#include <libpq-fe.h>

/* From queries/, which the build turns into strings. */
extern const char dg_import_plan_sql[];
extern const char dg_import_prune_sql[];

/* plan is the result of dg_import_plan_sql. */
extern void dg_print_import_plan(const PGresult *plan);

#endif
