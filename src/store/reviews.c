/* Reviews of events. */
#include "postgres.h"

#include "miscadmin.h"

#include "core/compare/report.h"
#include "server/shape_json.h"
#include "store/installation.h"
#include "store/notify.h"
#include "store/outbox.h"
#include "store/query.h"
#include "store/reviews.h"

#define OWN_REVIEWER "driftguard"
#define OWN_NOTE "the drift is gone"

static DgEvent
read_event(const char *org, int64 id, ItemPointer row)
{
	DgRows rows =
		dg_query("SELECT contract_id, contract, status, shape, ctid,"
				 " (reviewed_by = '" OWN_REVIEWER "' AND note = '" OWN_NOTE "') IS TRUE, target"
				 " FROM driftguard.event WHERE id = $1 AND org = $2",
				 DG_VALUES(dg_int8(id), dg_text(org)));
	DgEvent event = {.id = id};

	if (rows.count == 0)
		ereport(ERROR, errcode(ERRCODE_UNDEFINED_OBJECT),
				errmsg("event " INT64_FORMAT " does not exist", id));
	event.contract_id = DatumGetInt64(dg_cell(rows, 0, 0).datum);
	event.contract = dg_string(dg_cell(rows, 0, 1));
	event.target = dg_string(dg_cell(rows, 0, 6));
	event.status = dg_string(dg_cell(rows, 0, 2));
	if (!dg_cell(rows, 0, 3).is_null)
		event.observed = dg_shape_from_stored(dg_cell(rows, 0, 3).datum);
	event.closed_itself = DatumGetBool(dg_cell(rows, 0, 5).datum);
	*row = *(ItemPointer) DatumGetPointer(dg_cell(rows, 0, 4).datum);
	return event;
}

DgEvent
dg_event_get(const char *org, int64 id)
{
	ItemPointerData row;

	return read_event(org, id, &row);
}

DgEvent
dg_event_lock(const char *org, int64 id)
{
	ItemPointerData row;
	DgEvent event;

	PreventCommandIfReadOnly("a review");
	do
		event = read_event(org, id, &row);
	while (!dg_store_lock_row("event", &row, true));
	return event;
}

/* A refusal can name a version that was rolled back with it, and whose number was used again. */
bool
dg_event_is_current(const DgEvent *event)
{
	return dg_query("SELECT FROM driftguard.event e"
					" JOIN driftguard.version v USING (contract_id, version)"
					" JOIN driftguard.contract c ON c.id = e.contract_id"
					" WHERE e.id = $1 AND v.created_at <= e.created_at"
					" AND v.shape -> 'columns' = c.shape -> 'columns'",
					DG_VALUES(dg_int8(event->id)))
			   .count > 0;
}

DgReportedChanges
dg_event_reported(int64 id)
{
	DgRows items =
		dg_query("SELECT item ->> 'code', item ->> 'path', item ->> 'expected',"
				 " item ->> 'actual', (item -> 'violates')::boolean FROM driftguard.event,"
				 " driftguard.report_items(report) item WHERE id = $1",
				 DG_VALUES(dg_int8(id)));
	DgReportedChanges changes = {0};

	for (int i = 0; i < items.count; i++)
	{
		DgReportedChange change = {
			.code = dg_string(dg_cell(items, i, 0)),
			.path = dg_string(dg_cell(items, i, 1)),
			.expected = dg_string(dg_cell(items, i, 2)),
			.actual = dg_string(dg_cell(items, i, 3)),
			.violates = DatumGetBool(dg_cell(items, i, 4).datum),
		};

		DG_APPEND(changes, change);
	}
	return changes;
}

/*
 * Returns whether a channel will hear of it. None hears that an event was resolved if it never
 * heard of the event. An event that was resolved already is announced only if tells_again.
 */
static bool
store_review(int64 id, const char *status, const char *note, const char *reviewer, bool tells_again)
{
	bool was_unheard = strcmp(status, "pending") != 0 && dg_outbox_withdraw(id);

	return dg_query(
			   "WITH review AS (INSERT INTO driftguard.review (event_id, status, note, reviewed_by)"
			   " VALUES ($1, $2, $3, $4) RETURNING reviewed_at),"
			   " changed AS (UPDATE driftguard.event SET status = $2, note = $3, reviewed_by = $4,"
			   " reviewed_at = (SELECT reviewed_at FROM review) WHERE id = $1 RETURNING event)"
			   " " DG_QUEUE_MESSAGES(
				   "resolved") " WHERE $2 = 'resolved' AND NOT $5"
							   " AND ($6 OR (SELECT status FROM driftguard.event WHERE id = $1) <> 'resolved')",
			   DG_VALUES(dg_int8(id), dg_text(status), dg_text(note), dg_text(reviewer),
						 dg_bool(was_unheard), dg_bool(tells_again)))
			   .count > 0;
}

void
dg_event_review(int64 id, const char *status, const char *note)
{
	(void) store_review(id, status, note, GetUserNameFromId(GetUserId(), false), true);
	dg_notify_at_commit();
}

void
dg_event_resolve_as_gone(int64 id)
{
	if (store_review(id, "resolved", OWN_NOTE, OWN_REVIEWER, false))
		dg_notify_at_commit();
}

static bool
may_have_pending_events(const DgContract *contract)
{
	Oid index = dg_store_relation_if_any("event_pending");

	return !OidIsValid(index) ||
		   dg_store_index_has(index, DG_VALUES(dg_text(contract->org), dg_text(contract->name)));
}

void
dg_events_settle(const DgContract *contract, DgChanges accepted)
{
	DgRows events;

	if (!may_have_pending_events(contract))
		return;
	events = dg_query(
		"SELECT id, ctid FROM driftguard.event WHERE org = $1 AND contract = $2 AND contract_id = $3"
		" AND status = 'pending' AND source = target AND NOT EXISTS ("
		" SELECT item - 'confidence' - 'used_by' FROM driftguard.report_items(report) item EXCEPT"
		" SELECT item - 'confidence' - 'used_by' FROM driftguard.report_items($4) item)",
		DG_VALUES(dg_text(contract->org), dg_text(contract->name), dg_int8(contract->id),
				  dg_jsonb_from_text(dg_report(accepted))));

	for (int i = 0; i < events.count; i++)
		if (dg_store_lock_row("event", (ItemPointer) DatumGetPointer(dg_cell(events, i, 1).datum),
							  false))
			dg_event_review(DatumGetInt64(dg_cell(events, i, 0).datum), "resolved",
							psprintf("accepted as version %d", contract->version));
}

#define OLD_EVENTS                                                                                 \
	"SELECT ctid FROM driftguard.event WHERE org = $1 AND status <> 'pending'"                     \
	" AND greatest(last_seen_at, reviewed_at) < clock_timestamp() - $2"
#define WITHOUT_OPEN_APPROVAL                                                                      \
	" AND (id, reviewed_at) NOT IN (SELECT event_id, approved_at FROM driftguard.approval"         \
	" WHERE used_at IS NULL AND expires_at > clock_timestamp())"

/* An event that another transaction holds is being seen or reviewed, so it is not old. */
int64
dg_events_purge(const char *org, DgValue older_than)
{
	DgRows old = dg_query(dg_store_is_updated() ? OLD_EVENTS WITHOUT_OPEN_APPROVAL : OLD_EVENTS,
						  DG_VALUES(dg_text(org), older_than));
	DgRows rows =
		dg_query("WITH gone AS (DELETE FROM driftguard.event WHERE ctid = ANY ($1) RETURNING id),"
				 " sightings AS (DELETE FROM driftguard.sighting WHERE event_id IN (TABLE gone)),"
				 " reviews AS (DELETE FROM driftguard.review WHERE event_id IN (TABLE gone))"
				 " SELECT count(*) FROM gone",
				 DG_VALUES(dg_store_lock_free_rows("event", old, old.count)));

	if (dg_store_is_updated())
		dg_query("DELETE FROM driftguard.approval"
				 " WHERE NOT EXISTS (SELECT FROM driftguard.event WHERE id = event_id)",
				 NULL, 0);
	return DatumGetInt64(dg_cell(rows, 0, 0).datum);
}
