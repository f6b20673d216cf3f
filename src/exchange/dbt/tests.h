/* Reads the data tests of dbt and KelpMesh that drift_test can run. */
#ifndef DG_DBT_TESTS_H
#define DG_DBT_TESTS_H

#include "exchange/draft.h"
#include "exchange/yaml/tree.h"

/* Adds the holder's tests to the column or, if that is NULL, to the column that each one names. */
extern void dg_dbt_read_tests(const DgDraft *draft, const DgYaml *holder, DgColumn *column);

#endif
