/* Usage and quotas. */
#include "postgres.h"

#include "access/xact.h"
#include "catalog/pg_type.h"
#include "utils/date.h"
#include "utils/datetime.h"
#include "utils/memutils.h"

#include "store/query.h"
#include "store/usage.h"

/* A month with more rows of tally than this has them merged. */
#define TALLY_ROWS 32

/* A count as this transaction knows it. */
typedef struct Count
{
	bool is_read;
	int64 value;
	int64 decreases_seen;
} Count;

typedef struct Usage
{
	const char *org;
	DateADT month;
	Count contracts;
	Count documents;
	bool has_tallied;
} Usage;

/* Of Usage. It lives in the transaction's memory, and is forgotten with it. */
static List *usages;

/* How often something has happened that can lower a count. */
static int64 decreases;

static DgValue
this_month(void)
{
	DateADT today = (DateADT) (GetCurrentTimestamp() / USECS_PER_DAY);
	int year;
	int month;
	int day;

	j2date(today + POSTGRES_EPOCH_JDATE, &year, &month, &day);
	return (DgValue){DATEOID, DateADTGetDatum(today - (day - 1)), false};
}

static void
forget_usages(void *argument)
{
	usages = NIL;
}

void
dg_note_room_made(void)
{
	decreases++;
}

static void
on_subtransaction_event(SubXactEvent event, SubTransactionId id, SubTransactionId parent,
						void *argument)
{
	if (event == SUBXACT_EVENT_ABORT_SUB)
		dg_note_room_made();
}

static Usage *
usage_of(const char *org)
{
	static MemoryContextCallback on_end = {.func = forget_usages};
	static bool is_registered;
	DateADT month = DatumGetDateADT(this_month().datum);
	MemoryContext caller;
	Usage *usage;
	ListCell *cell;

	foreach(cell, usages)
	{
		usage = lfirst(cell);
		if (usage->month == month && strcmp(usage->org, org) == 0)
			return usage;
	}
	if (!is_registered)
		RegisterSubXactCallback(on_subtransaction_event, NULL);
	is_registered = true;

	caller = MemoryContextSwitchTo(TopTransactionContext);
	usage = palloc(sizeof(Usage));
	*usage = (Usage){.org = pstrdup(org), .month = month};
	usages = lappend(usages, usage);
	if (list_length(usages) == 1)
		MemoryContextRegisterResetCallback(TopTransactionContext, &on_end);
	MemoryContextSwitchTo(caller);
	return usage;
}

/* A count that may have fallen is read again only once it would refuse something. */
static bool
is_below(Count *count, DgRows quota, const char *sql, const DgValue *arguments, int argument_count)
{
	int64 limit;

	if (quota.count == 0)
		return true;
	limit = DatumGetInt64(dg_cell(quota, 0, 0).datum);
	if (!count->is_read || (count->value >= limit && count->decreases_seen != decreases))
		*count = (Count){
			.is_read = true,
			.value = DatumGetInt64(dg_cell(dg_query(sql, arguments, argument_count), 0, 0).datum),
			.decreases_seen = decreases,
		};
	return count->value < limit;
}

bool
dg_has_room_for_contract(const char *org)
{
	DgRows quota =
		dg_query("SELECT contracts FROM driftguard.quota WHERE org = $1 AND contracts IS NOT NULL",
				 DG_VALUES(dg_text(org)));

	return is_below(&usage_of(org)->contracts, quota,
					"SELECT count(*) FROM driftguard.contract WHERE org = $1",
					DG_VALUES(dg_text(org)));
}

static bool
has_room_for_document(const char *org)
{
	DgRows quota;

	if (!dg_store_index_has(dg_store_relation("quota_pkey"), DG_VALUES(dg_text(org))))
		return true;
	quota =
		dg_query("SELECT documents FROM driftguard.quota WHERE org = $1 AND documents IS NOT NULL",
				 DG_VALUES(dg_text(org)));
	return is_below(&usage_of(org)->documents, quota,
					"SELECT coalesce(sum(documents), 0)::bigint FROM driftguard.tally"
					" WHERE org = $1 AND month = $2",
					DG_VALUES(dg_text(org), this_month()));
}

static void
raise_past_quota(const char *org, const char *what)
{
	ereport(ERROR, errcode(ERRCODE_PROGRAM_LIMIT_EXCEEDED),
			errmsg("organisation \"%s\" has used up its quota of %s", org, what),
			errhint("An admin can raise it with drift_set_quota()."),
			err_generic_string(PG_DIAG_TABLE_NAME, "quota"));
}

void
dg_require_room_for_contract(const char *org)
{
	if (!dg_has_room_for_contract(org))
		raise_past_quota(org, "contracts");
}

void
dg_require_room_for_document(const char *org)
{
	if (!has_room_for_document(org))
		raise_past_quota(org, "documents for this month");
}

void
dg_count_contract(const char *org)
{
	usage_of(org)->contracts.value++;
}

/* Makes one row of those of the month that nobody holds, and adds one to it. */
static bool
merge_tallies(const char *org)
{
	DgRows rows = dg_query("SELECT ctid FROM driftguard.tally WHERE org = $1 AND month = $2",
						   DG_VALUES(dg_text(org), this_month()));
	DgValue held = dg_store_lock_free_rows("tally", rows, rows.count);

	if (held.is_null)
		return false;
	dg_query("WITH merged AS (DELETE FROM driftguard.tally WHERE ctid = ANY ($1[2:])"
			 " RETURNING documents) UPDATE driftguard.tally"
			 " SET documents = documents + 1 + (SELECT coalesce(sum(documents), 0) FROM merged)"
			 " WHERE ctid = $1[1]",
			 DG_VALUES(held));
	return true;
}

/* Adds one to a row that nobody holds. False if there is none. */
static bool
add_to_free_tally(const char *org)
{
	DgRows rows = dg_store_find("tally_month", DG_VALUES(dg_text(org), this_month()));

	if (rows.count > TALLY_ROWS)
		return merge_tallies(org);
	for (int i = 0; i < rows.count; i++)
	{
		ItemPointer place = &rows.tuples[i]->t_self;

		if (dg_store_lock_row("tally", place, false))
		{
			dg_query("UPDATE driftguard.tally SET documents = documents + 1 WHERE ctid = $1",
					 DG_VALUES((DgValue){TIDOID, PointerGetDatum(place), false}));
			return true;
		}
	}
	return false;
}

/*
 * Only a transaction's first document updates a row: each further update of it would be slower than
 * the last. The others get a row each, which the next transaction merges.
 */
void
dg_count_document(const char *org)
{
	Usage *usage = usage_of(org);

	if (usage->has_tallied || !add_to_free_tally(org))
		dg_query("INSERT INTO driftguard.tally (org, month, documents) VALUES ($1, $2, 1)",
				 DG_VALUES(dg_text(org), this_month()));
	usage->has_tallied = true;
	usage->documents.value++;
}

void
dg_set_quota(const char *org, DgValue contracts, DgValue documents)
{
	dg_query("INSERT INTO driftguard.quota VALUES ($1, $2, $3) ON CONFLICT (org)"
			 " DO UPDATE SET contracts = $2, documents = $3",
			 DG_VALUES(dg_text(org), contracts, documents));
}
