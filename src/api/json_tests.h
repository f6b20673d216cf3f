/* Tests the paths that a contract declares under a json or jsonb column, on a relation's rows. */
#ifndef DG_JSON_TESTS_H
#define DG_JSON_TESTS_H

#include "fmgr.h"

#include "core/shape/tree.h"

/* Runs a query that returns one count. */
extern int64 dg_count_by(const char *sql);

/*
 * Returns a row of drift_test for each of the tests "required", "type", "not_null" and "unique"
 * that applies to a path under the column. value is SQL for the column, and relation for its
 * relation. Runs as the current user.
 */
extern void dg_test_json_paths(FunctionCallInfo call, const DgShape *contract, const DgNode *column,
							   const char *value, const char *relation);

#endif
