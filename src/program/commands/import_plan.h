/* Prints what an import changes, contract by contract. */
#ifndef DG_PROGRAM_IMPORT_PLAN_H
#define DG_PROGRAM_IMPORT_PLAN_H

#include <libpq-fe.h>

/* plan is the result of queries/import_plan.sql. */
extern void dg_print_import_plan(const PGresult *plan);

#endif
