/* Reads the data tests of dbt and KelpMesh that drift_test can run. */
#ifndef DG_DBT_TESTS_H
#define DG_DBT_TESTS_H

#include "exchange/draft.h"
#include "exchange/yaml/tree.h"

/* Adds the holder's tests to the column or, if that is NULL, to the column that each one names. */
extern void dg_dbt_read_tests(const DgDraft *draft, const DgYaml *holder, DgColumn *column);

extern bool dg_dbt_lists_tests(const DgYaml *holder);

/* The column that a test's options name. NULL for an expression, or one that is not declared. */
extern DgColumn *dg_dbt_tested_column(const DgDraft *draft, const DgYaml *options);

/* Does nothing if column is NULL, or if drift_test cannot run the test as its options have it. */
extern void dg_dbt_add_test(DgColumn *column, const char *name, const DgYaml *options);

#endif
