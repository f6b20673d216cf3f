/*
 * Keeps the store's queries from causing serialization failures.
 *
 * At SERIALIZABLE, a scan under an MVCC snapshot takes predicate locks. Two transactions that share
 * nothing but our tables would then fail each other. A scan of every version of the rows takes
 * none. So the query's snapshot is made to show every version, and each scan gets a first condition
 * that keeps the versions which the snapshot would have shown. The results are the same.
 */
#include "postgres.h"

#include "access/tableam.h"
#include "access/xact.h"
#include "executor/executor.h"
#include "nodes/nodeFuncs.h"
#include "utils/plancache.h"
#include "utils/snapmgr.h"

#include "store/isolation.h"

typedef struct VisibilityTest
{
	ExprState state;
	Relation table;
	SnapshotData snapshot;
	ExprState *conditions; /* the scan's own */
} VisibilityTest;

static ExecutorStart_hook_type next_hook;
static const char *running_text; /* of the store's query that is running, or NULL */

static Datum
is_visible_and_wanted(ExprState *state, ExprContext *context, bool *is_null)
{
	VisibilityTest *test = (VisibilityTest *) state;

	*is_null = false;
	return BoolGetDatum(
		table_tuple_satisfies_snapshot(test->table, context->ecxt_scantuple, &test->snapshot) &&
		ExecQual(test->conditions, context));
}

static Relation
scanned_table(PlanState *node)
{
	bool scans_table = IsA(node, IndexScanState) || IsA(node, TidScanState) ||
					   IsA(node, SeqScanState) || IsA(node, IndexOnlyScanState) ||
					   IsA(node, BitmapHeapScanState) || IsA(node, TidRangeScanState);

	return scans_table ? ((ScanState *) node)->ss_currentRelation : NULL;
}

/*
 * True, which ends the walk, for a scan that cannot take the test. The store's planner settings
 * avoid those. A sequential scan that starts without conditions may never look for any.
 */
static bool
add_tests(PlanState *node, void *snapshot)
{
	Relation table = scanned_table(node);

	if (table != NULL)
	{
		VisibilityTest *test;

		if (!IsA(node, IndexScanState) && !IsA(node, TidScanState) &&
			!(IsA(node, SeqScanState) && node->qual != NULL))
			return true;
		test = MemoryContextAlloc(node->state->es_query_cxt, sizeof(VisibilityTest));
		*test = (VisibilityTest){
			.state = {.type = T_ExprState,
					  .flags = EEO_FLAG_IS_QUAL,
					  .evalfunc = is_visible_and_wanted},
			.table = table,
			.snapshot = *(Snapshot) snapshot,
			.conditions = node->qual,
		};
		node->qual = &test->state;
	}
	return planstate_tree_walker(node, add_tests, snapshot);
}

static bool
add_tests_everywhere(QueryDesc *query)
{
	ListCell *cell;

	foreach(cell, query->estate->es_subplanstates)
		if (lfirst(cell) != NULL && add_tests(lfirst(cell), query->snapshot))
			return false;
	return !add_tests(query->planstate, query->snapshot);
}

static void
start_executor(QueryDesc *query, int flags)
{
	/* A function that our query calls inherits its snapshot, and has no tests. */
	if (running_text != NULL && query->snapshot->snapshot_type == SNAPSHOT_ANY)
		query->snapshot->snapshot_type = SNAPSHOT_MVCC;
	(next_hook ? next_hook : standard_ExecutorStart)(query, flags);
	if (running_text != NULL && query->sourceText == running_text && add_tests_everywhere(query))
		query->snapshot->snapshot_type = SNAPSHOT_ANY;
}

int
dg_execute_unserialized(SPIPlanPtr plan, Datum *values, const char *nulls, Snapshot snapshot,
						bool read_only)
{
	static bool is_hooked;
	const char *outer_text = running_text;
	int status;

	/* REPEATABLE READ gains too: ON CONFLICT no longer fails on a row that has just committed. */
	if (!IsolationUsesXactSnapshot())
		return SPI_execute_snapshot(plan, values, nulls, snapshot, InvalidSnapshot, read_only, true,
									0);
	if (!is_hooked)
	{
		next_hook = ExecutorStart_hook;
		ExecutorStart_hook = start_executor;
		is_hooked = true;
	}

	/* The copy is ours to change. */
	PushCopiedSnapshot(snapshot);
	running_text = ((CachedPlanSource *) linitial(SPI_plan_get_plan_sources(plan)))->query_string;
	PG_TRY();
	{
		status = SPI_execute_snapshot(plan, values, nulls, GetActiveSnapshot(), InvalidSnapshot,
									  read_only, true, 0);
	}
	PG_FINALLY();
	{
		running_text = outer_text;
	}
	PG_END_TRY();
	PopActiveSnapshot();
	return status;
}
