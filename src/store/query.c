/* Runs queries on the extension's own tables. */
#include "postgres.h"

#include "access/multixact.h"
#include "access/table.h"
#include "access/tableam.h"
#include "access/xact.h"
#include "catalog/namespace.h"
#include "catalog/pg_class.h"
#include "catalog/pg_index.h"
#include "catalog/pg_type.h"
#include "executor/spi.h"
#include "miscadmin.h"
#include "storage/bufmgr.h"
#include "storage/procarray.h"
#include "utils/guc.h"
#include "utils/hsearch.h"
#include "utils/lsyscache.h"
#include "utils/snapmgr.h"
#include "utils/syscache.h"
#include "utils/typcache.h"

#include "server/scan.h"
#include "store/isolation.h"
#include "store/query.h"

typedef struct Caller
{
	Oid role;
	int security_context;
	int settings_level;
} Caller;

typedef struct KeptPlan
{
	const char *sql;
	SPIPlanPtr plan;
} KeptPlan;

/*
 * Plans are kept, and one made while a table was empty must still do when it is large. isolation.c
 * needs plain index scans.
 */
static const char *const owner_settings[][2] = {
	{"search_path", "pg_catalog, pg_temp"},
	{"enable_seqscan", "off"},
	{"enable_bitmapscan", "off"},
	{"enable_indexonlyscan", "off"},
	{"jit", "off"},
};

Oid
dg_store_relation_if_any(const char *name)
{
	return get_relname_relid(name, get_namespace_oid(DG_SCHEMA, false));
}

Oid
dg_store_relation(const char *name)
{
	Oid relation = dg_store_relation_if_any(name);

	if (!OidIsValid(relation))
		ereport(ERROR, errcode(ERRCODE_UNDEFINED_TABLE),
				errmsg("relation \"%s.%s\" does not exist", DG_SCHEMA, name));
	return relation;
}

static Oid
store_owner(void)
{
	HeapTuple row = SearchSysCache1(RELOID, ObjectIdGetDatum(dg_store_relation("contract")));
	Oid owner;

	if (!HeapTupleIsValid(row))
		elog(ERROR, "cache lookup failed for the contracts' table");
	owner = ((Form_pg_class) GETSTRUCT(row))->relowner;
	ReleaseSysCache(row);
	return owner;
}

/* An error before the return needs no clean-up: aborting restores the role and the settings. */
static Caller
become_owner(void)
{
	Caller caller;

	GetUserIdAndSecContext(&caller.role, &caller.security_context);
	SetUserIdAndSecContext(store_owner(), caller.security_context | SECURITY_LOCAL_USERID_CHANGE |
											  SECURITY_RESTRICTED_OPERATION);
	caller.settings_level = NewGUCNestLevel();
	for (int i = 0; i < DG_LENGTH(owner_settings); i++)
		(void) set_config_option(owner_settings[i][0], owner_settings[i][1], PGC_USERSET,
								 PGC_S_SESSION, GUC_ACTION_SAVE, true, 0, false);
	return caller;
}

static void
return_to_caller(Caller caller)
{
	AtEOXact_GUC(true, caller.settings_level);
	SetUserIdAndSecContext(caller.role, caller.security_context);
}

static SPIPlanPtr
plan_for(const char *sql, const DgValue *arguments, int count)
{
	static HTAB *plans;
	KeptPlan *kept;
	SPIPlanPtr plan;
	Oid *types;

	if (plans == NULL)
		plans = hash_create("driftguard plans", 32,
							&(HASHCTL){.keysize = sizeof(sql), .entrysize = sizeof(KeptPlan)},
							HASH_ELEM | HASH_BLOBS);
	kept = hash_search(plans, &sql, HASH_FIND, NULL);
	if (kept != NULL)
		return kept->plan;

	types = palloc(count * sizeof(Oid));
	for (int i = 0; i < count; i++)
		types[i] = arguments[i].type;
	plan = SPI_prepare_cursor(sql, count, types, CURSOR_OPT_GENERIC_PLAN);
	if (plan == NULL || SPI_keepplan(plan) != 0)
		elog(ERROR, "could not prepare \"%s\": %s", sql, SPI_result_code_string(SPI_result));
	kept = hash_search(plans, &sql, HASH_ENTER, NULL);
	kept->plan = plan;
	return plan;
}

static DgRows
copy_result(MemoryContext memory)
{
	MemoryContext spi_memory = MemoryContextSwitchTo(memory);
	DgRows rows = {.count = (int) SPI_processed};

	if (SPI_tuptable != NULL)
	{
		rows.descriptor = CreateTupleDescCopy(SPI_tuptable->tupdesc);
		rows.tuples = palloc(rows.count * sizeof(HeapTuple));
		for (int i = 0; i < rows.count; i++)
			rows.tuples[i] = heap_copytuple(SPI_tuptable->vals[i]);
	}
	MemoryContextSwitchTo(spi_memory);
	return rows;
}

DgRows
dg_query(const char *sql, const DgValue *arguments, int count)
{
	return dg_query_as_of(NULL, sql, arguments, count);
}

DgRows
dg_query_as_of(Snapshot snapshot, const char *sql, const DgValue *arguments, int count)
{
	MemoryContext memory = CurrentMemoryContext;
	Caller caller = become_owner();
	Datum *values;
	char *nulls;
	SPIPlanPtr plan;
	int status;
	DgRows rows;

	SPI_connect();
	values = palloc(count * sizeof(Datum));
	nulls = palloc(count);
	for (int i = 0; i < count; i++)
	{
		values[i] = arguments[i].datum;
		nulls[i] = arguments[i].is_null ? 'n' : ' ';
	}
	plan = plan_for(sql, arguments, count);
	status = dg_execute_unserialized(plan, values, nulls, snapshot ? snapshot : GetLatestSnapshot(),
									 snapshot != NULL);
	if (status < 0)
		elog(ERROR, "could not run \"%s\": %s", sql, SPI_result_code_string(status));
	rows = copy_result(memory);
	SPI_finish();
	return_to_caller(caller);
	return rows;
}

DgValue
dg_cell(DgRows rows, int row, int column)
{
	DgValue value = {.type = TupleDescAttr(rows.descriptor, column)->atttypid};

	value.datum = heap_getattr(rows.tuples[row], column + 1, rows.descriptor, &value.is_null);
	return value;
}

static DgScan
scan_index(Snapshot snapshot, Oid index, const DgValue *values, int count)
{
	HeapTuple row = SearchSysCache1(INDEXRELID, ObjectIdGetDatum(index));
	ScanKey keys = palloc(count * sizeof(ScanKeyData));
	Form_pg_index definition;
	DgScan scan;

	if (!HeapTupleIsValid(row))
		elog(ERROR, "cache lookup failed for index %u", index);
	definition = (Form_pg_index) GETSTRUCT(row);
	for (int i = 0; i < count; i++)
		ScanKeyInit(&keys[i], definition->indkey.values[i], BTEqualStrategyNumber,
					lookup_type_cache(values[i].type, TYPECACHE_EQ_OPR_FINFO)->eq_opr_finfo.fn_oid,
					values[i].datum);
	scan = dg_scan(snapshot, definition->indrelid, index, keys, count);
	ReleaseSysCache(row);
	return scan;
}

/* SnapshotSelf shows all that is committed, and takes no predicate locks. */
bool
dg_store_index_has(Oid index, const DgValue *values, int count)
{
	DgScan scan = scan_index(SnapshotSelf, index, values, count);

	if (dg_scan_next(&scan) == NULL)
		return false;
	dg_scan_end(&scan);
	return true;
}

DgRows
dg_store_find(const char *index, const DgValue *values, int count)
{
	Snapshot latest = RegisterSnapshot(GetLatestSnapshot());
	DgScan scan = scan_index(latest, dg_store_relation(index), values, count);
	DgRows rows = {.descriptor = CreateTupleDescCopyConstr(scan.descriptor)};
	List *found = NIL;
	HeapTuple row;

	while ((row = dg_scan_next(&scan)) != NULL)
		found = lappend(found, heap_copytuple(row));
	UnregisterSnapshot(latest);
	rows.tuples = palloc(list_length(found) * sizeof(HeapTuple));
	for (; rows.count < list_length(found); rows.count++)
		rows.tuples[rows.count] = list_nth(found, rows.count);
	return rows;
}

DgValue
dg_named_cell(DgRows rows, int row, const char *column)
{
	int number = SPI_fnumber(rows.descriptor, column);

	if (number <= 0)
		elog(ERROR, "the store has no column \"%s\"", column);
	return dg_cell(rows, row, number - 1);
}

/*
 * A running transaction that holds the row. table_tuple_lock names only the last one to update it,
 * and that may be a savepoint which has been rolled back.
 */
static TransactionId
holder_of(TupleTableSlot *slot)
{
	Buffer buffer = ((BufferHeapTupleTableSlot *) slot)->buffer;
	HeapTupleHeader header = ExecFetchSlotHeapTuple(slot, false, NULL)->t_data;
	MultiXactMember *members;
	TransactionId xmax;
	uint16 flags;
	int count;

	LockBuffer(buffer, BUFFER_LOCK_SHARE);
	xmax = HeapTupleHeaderGetRawXmax(header);
	flags = header->t_infomask;
	LockBuffer(buffer, BUFFER_LOCK_UNLOCK);
	if (!(flags & HEAP_XMAX_IS_MULTI))
		return xmax;

	count = GetMultiXactIdMembers(xmax, &members, HEAP_LOCKED_UPGRADED(flags),
								  HEAP_XMAX_IS_LOCKED_ONLY(flags));
	for (int i = 0; i < count; i++)
		if (members[i].status != MultiXactStatusForKeyShare &&
			TransactionIdIsInProgress(members[i].xid))
			return members[i].xid;
	return InvalidTransactionId;
}

/* holder may be NULL. */
static bool
lock_row(const char *table, ItemPointer row, LockWaitPolicy policy, TransactionId *holder)
{
	Relation relation = table_open(dg_store_relation(table), RowShareLock);
	TupleTableSlot *slot = table_slot_create(relation, NULL);
	TM_FailureData failure;
	TM_Result result =
		table_tuple_lock(relation, row, GetActiveSnapshot(), slot, GetCurrentCommandId(true),
						 LockTupleNoKeyExclusive, policy, 0, &failure);

	if (holder != NULL && result != TM_WouldBlock)
		*holder = InvalidTransactionId;
	else if (holder != NULL)
		*holder = TTS_IS_BUFFERTUPLE(slot) ? holder_of(slot) : failure.xmax;
	ExecDropSingleTupleTableSlot(slot);
	table_close(relation, NoLock);
	return result == TM_Ok;
}

bool
dg_store_lock_row(const char *table, ItemPointer row, bool wait)
{
	return lock_row(table, row, wait ? LockWaitBlock : LockWaitSkip, NULL);
}

bool
dg_store_try_lock_row(const char *table, ItemPointer row, TransactionId *holder)
{
	return lock_row(table, row, LockWaitSkip, holder);
}

DgValue
dg_store_lock_free_rows(const char *table, DgRows rows, int wanted)
{
	Datum *locked = palloc(rows.count * sizeof(Datum));
	int count = 0;

	for (int i = 0; i < rows.count && count < wanted; i++)
	{
		Datum row = dg_cell(rows, i, 0).datum;

		if (dg_store_lock_row(table, (ItemPointer) DatumGetPointer(row), false))
			locked[count++] = row;
	}
	return (DgValue){TIDARRAYOID,
					 PointerGetDatum(construct_array(locked, count, TIDOID, sizeof(ItemPointerData),
													 false, TYPALIGN_SHORT)),
					 count == 0};
}
