/* When files are expected, and when they came. */
#include "postgres.h"

#include "access/xact.h"
#include "catalog/pg_type.h"
#include "miscadmin.h"
#include "utils/builtins.h"
#include "utils/datetime.h"
#include "utils/fmgroids.h"
#include "utils/lsyscache.h"
#include "utils/snapmgr.h"
#include "utils/timestamp.h"

#include "server/scan.h"
#include "store/arrivals.h"
#include "store/installation.h"
#include "store/query.h"
#include "store/reviews.h"

/* Each update in one transaction leaves a version of the row that the next must step over. */
#define OWN_ARRIVAL_LASTS_MILLISECONDS 500

#define MAX_YEARS 100
#define IS_OVERDUE_EVENT "summary = 'file overdue'"

/* Days and months are added in UTC, so that every session finds the same time. */
#define EXPECTED_FILES                                                                              \
	" driftguard.expectation x JOIN driftguard.contract c ON c.id = x.contract_id,"                 \
	" LATERAL (SELECT max(arrived_at) FROM driftguard.arrival WHERE contract_id = c.id) last (at)," \
	" timezone('UTC', timezone('UTC', greatest(last.at, x.since)) + x.every) due (at)"              \
	" WHERE c.org = coalesce($1, c.org)"

/* Every file comes this way, and a scan costs less than a query. */
static DgScan
scan_by_contract(const char *table_name, const char *index, int64 contract_id)
{
	Oid table = dg_store_relation(table_name);
	ScanKeyData key;

	ScanKeyInit(&key, get_attnum(table, "contract_id"), BTEqualStrategyNumber, F_INT8EQ,
				Int64GetDatum(contract_id));
	return dg_scan(SnapshotSelf, table, dg_store_relation(index), &key, 1);
}

static Datum
column_of(const DgScan *scan, HeapTuple row, const char *name)
{
	return dg_scan_column(scan, row, get_attnum(row->t_tableOid, name));
}

static void
resolve_delay(int64 contract_id, const char *note)
{
	DgScan scan = scan_by_contract("event", "event_overdue", contract_id);
	HeapTuple row;

	while ((row = dg_scan_next(&scan)) != NULL)
	{
		ItemPointerData place = row->t_self;
		int64 id = DatumGetInt64(column_of(&scan, row, "id"));

		if (dg_store_lock_row("event", &place, false))
			dg_event_review(id, "resolved", note);
	}
}

static bool
is_within(int64 value, int64 most)
{
	return value >= 0 && value <= most;
}

void
dg_expect_files(int64 contract_id, DgValue every)
{
	const Interval *parts = DatumGetIntervalP(every.datum);

	dg_require_updated_store("expecting files");

	/* Adding it to the present must not overflow, or no contract's arrivals could be checked. */
	if (!is_within(parts->month, MAX_YEARS * MONTHS_PER_YEAR) ||
		!is_within(parts->day, MAX_YEARS * 366) ||
		!is_within(parts->time, USECS_PER_DAY * MAX_YEARS * 366))
		dg_fail(DG_INVALID, "\"expect_every\" must be from zero to %d years", MAX_YEARS);
	if (parts->month > 0 || parts->day > 0 || parts->time > 0)
		dg_query("INSERT INTO driftguard.expectation (contract_id, every) VALUES ($1, $2)"
				 " ON CONFLICT (contract_id) DO UPDATE SET every = $2",
				 DG_VALUES(dg_int8(contract_id), every));
	else
	{
		dg_query("DELETE FROM driftguard.expectation WHERE contract_id = $1",
				 DG_VALUES(dg_int8(contract_id)));
		resolve_delay(contract_id, "files are no longer expected");
	}
}

/* The interval's own output would follow the session's IntervalStyle. */
static const char *
interval_text(DgValue every, int style)
{
	char text[MAXDATELEN + 1];
	struct pg_itm parts;

	interval2itm(*DatumGetIntervalP(every.datum), &parts);
	EncodeInterval(&parts, style, text);
	return pstrdup(text);
}

const char *
dg_expected_interval(int64 contract_id)
{
	DgRows rows;

	if (!dg_store_is_updated())
		return NULL;
	rows = dg_query("SELECT every FROM driftguard.expectation WHERE contract_id = $1",
					DG_VALUES(dg_int8(contract_id)));
	return rows.count ? interval_text(dg_cell(rows, 0, 0), INTSTYLE_ISO_8601) : NULL;
}

static bool
has_text(Datum value, const char *wanted)
{
	return dg_same(value ? TextDatumGetCString(value) : NULL, wanted);
}

static void
stamp_arrival(int64 contract_id, const char *origin, const char *name)
{
	DgScan scan = scan_by_contract("arrival", "arrival_contract", contract_id);
	HeapTuple row;

	while ((row = dg_scan_next(&scan)) != NULL)
	{
		ItemPointerData place = row->t_self;

		if (!has_text(column_of(&scan, row, "origin"), origin) ||
			!has_text(column_of(&scan, row, "name"), name))
			continue;
		if (TransactionIdIsCurrentTransactionId(HeapTupleHeaderGetXmin(row->t_data)) &&
			!TimestampDifferenceExceeds(DatumGetTimestampTz(column_of(&scan, row, "arrived_at")),
										GetCurrentTimestamp(), OWN_ARRIVAL_LASTS_MILLISECONDS))
		{
			dg_scan_end(&scan);
			return;
		}
		if (dg_store_lock_row("arrival", &place, false))
		{
			dg_scan_end(&scan);
			dg_query("UPDATE driftguard.arrival SET arrived_at = clock_timestamp() WHERE ctid = $1",
					 DG_VALUES((DgValue){TIDOID, PointerGetDatum(&place), false}));
			return;
		}
	}
	dg_query("INSERT INTO driftguard.arrival (contract_id, origin, name) VALUES ($1, $2, $3)",
			 DG_VALUES(dg_int8(contract_id), dg_text(origin), dg_text(name)));
}

void
dg_note_arrival(int64 contract_id, const char *origin, const char *name)
{
	if (!dg_store_is_updated())
		return;
	stamp_arrival(contract_id, origin, name);
	resolve_delay(contract_id, "a file came");
}

void
dg_forget_arrivals(int64 contract_id)
{
	if (dg_store_is_updated())
		dg_query("WITH expected AS (DELETE FROM driftguard.expectation WHERE contract_id = $1)"
				 " DELETE FROM driftguard.arrival WHERE id IN (SELECT id FROM driftguard.arrival"
				 " WHERE contract_id = $1 FOR UPDATE SKIP LOCKED)",
				 DG_VALUES(dg_int8(contract_id)));
}

List *
dg_late_files(const char *org)
{
	DgRows rows =
		dg_query("SELECT c.id, x.every, last.at, due.at,"
				 " to_char(due.at AT TIME ZONE 'UTC', 'YYYY-MM-DD HH24:MI:SS.MS \"UTC\"'),"
				 " (SELECT max(id) FROM driftguard.event WHERE org = c.org AND contract = c.name"
				 "  AND contract_id = c.id AND created_at >= due.at AND status <> 'resolved'"
				 "  AND " IS_OVERDUE_EVENT ")"
				 " FROM" EXPECTED_FILES " AND due.at < clock_timestamp() ORDER BY c.name",
				 DG_VALUES(dg_text(org)));
	List *late_files = NIL;

	for (int i = 0; i < rows.count; i++)
	{
		DgLateFile *late = palloc(sizeof(DgLateFile));

		*late = (DgLateFile){
			.contract_id = DatumGetInt64(dg_cell(rows, i, 0).datum),
			.every = interval_text(dg_cell(rows, i, 1), INTSTYLE_POSTGRES),
			.last_file_at = dg_cell(rows, i, 2),
			.due_at = dg_cell(rows, i, 3),
			.due_text = dg_string(dg_cell(rows, i, 4)),
			.event_id = dg_cell(rows, i, 5),
		};
		late_files = lappend(late_files, late);
	}
	return late_files;
}

void
dg_resolve_ended_delays(const char *org)
{
	DgRows rows = dg_query(
		"SELECT c.id FROM" EXPECTED_FILES " AND due.at > clock_timestamp() AND c.id IN"
		" (SELECT contract_id FROM driftguard.event WHERE status = 'pending' AND " IS_OVERDUE_EVENT
		")",
		DG_VALUES(dg_text(org)));

	for (int i = 0; i < rows.count; i++)
		resolve_delay(DatumGetInt64(dg_cell(rows, i, 0).datum), "the file is no longer late");
}
