/* Usage and quotas. */
#include "postgres.h"

#include "catalog/pg_type.h"
#include "utils/date.h"
#include "utils/datetime.h"
#include "utils/fmgroids.h"
#include "utils/lsyscache.h"
#include "utils/snapmgr.h"

#include "server/scan.h"
#include "store/query.h"
#include "store/usage.h"

typedef struct Tally
{
	ItemPointerData row;
	int64 id;
	int64 documents;
} Tally;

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

static Tally *
tally_with_id(List *tallies, int64 id)
{
	ListCell *cell;

	foreach(cell, tallies)
		if (((Tally *) lfirst(cell))->id == id)
			return lfirst(cell);
	return NULL;
}

/*
 * SnapshotSelf takes no predicate locks, with which two SERIALIZABLE checks would fail each other.
 * It can show a row twice if the row is updated meanwhile.
 */
static List *
tallies_of(const char *org, DgValue month)
{
	Oid table = dg_store_relation("tally");
	List *tallies = NIL;
	ScanKeyData keys[2];
	DgScan scan;
	HeapTuple row;

	ScanKeyInit(&keys[0], get_attnum(table, "org"), BTEqualStrategyNumber, F_TEXTEQ,
				dg_text(org).datum);
	ScanKeyInit(&keys[1], get_attnum(table, "month"), BTEqualStrategyNumber, F_DATE_EQ,
				month.datum);
	scan = dg_scan(SnapshotSelf, table, dg_store_relation("tally_month"), keys, 2);
	while ((row = dg_scan_next(&scan)) != NULL)
	{
		int64 id = DatumGetInt64(dg_scan_column(&scan, row, get_attnum(table, "id")));
		Tally *tally = tally_with_id(tallies, id);

		if (tally == NULL)
		{
			tally = palloc(sizeof(Tally));
			tallies = lappend(tallies, tally);
		}
		*tally = (Tally){row->t_self, id,
						 DatumGetInt64(dg_scan_column(&scan, row, get_attnum(table, "documents")))};
	}
	return tallies;
}

bool
dg_has_room_for_contract(const char *org)
{
	return dg_query("SELECT FROM driftguard.quota WHERE org = $1 AND contracts IS NOT NULL"
					" AND contracts <= (SELECT count(*) FROM driftguard.contract WHERE org = $1)",
					DG_VALUES(dg_text(org)))
			   .count == 0;
}

static bool
has_room_for_document(const char *org)
{
	DgRows quota =
		dg_query("SELECT documents FROM driftguard.quota WHERE org = $1 AND documents IS NOT NULL",
				 DG_VALUES(dg_text(org)));
	int64 documents = 0;
	ListCell *cell;

	if (quota.count == 0)
		return true;
	foreach(cell, tallies_of(org, this_month()))
		documents += ((Tally *) lfirst(cell))->documents;
	return documents < DatumGetInt64(dg_cell(quota, 0, 0).datum);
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

/* A month has as many rows as transactions ever counted at once. */
void
dg_count_document(const char *org)
{
	DgValue month = this_month();
	ListCell *cell;

	foreach(cell, tallies_of(org, month))
	{
		Tally *tally = lfirst(cell);

		if (dg_store_lock_row("tally", &tally->row, false))
		{
			dg_query("UPDATE driftguard.tally SET documents = documents + 1 WHERE ctid = $1",
					 DG_VALUES((DgValue){TIDOID, PointerGetDatum(&tally->row), false}));
			return;
		}
	}
	dg_query("INSERT INTO driftguard.tally (org, month, documents) VALUES ($1, $2, 1)",
			 DG_VALUES(dg_text(org), month));
}

void
dg_set_quota(const char *org, DgValue contracts, DgValue documents)
{
	dg_query("INSERT INTO driftguard.quota VALUES ($1, $2, $3) ON CONFLICT (org)"
			 " DO UPDATE SET contracts = $2, documents = $3",
			 DG_VALUES(dg_text(org), contracts, documents));
}
