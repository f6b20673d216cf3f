/* Approvals of refused attempts. Any later review of the event withdraws one. */
#include "postgres.h"

#include "store/approvals.h"
#include "store/installation.h"
#include "store/query.h"

void
dg_approve(const DgEvent *event, const char *note, DgValue expires)
{
	dg_event_review(event->id, "resolved", note);
	if (dg_query("INSERT INTO driftguard.approval"
				 " SELECT id, contract_id, note, reviewed_by, reviewed_at, reviewed_at + $2"
				 " FROM driftguard.event WHERE id = $1 AND blocked"
				 " ON CONFLICT (event_id) DO UPDATE SET note = excluded.note,"
				 " approved_by = excluded.approved_by, approved_at = excluded.approved_at,"
				 " expires_at = excluded.expires_at, used_at = NULL",
				 DG_VALUES(dg_int8(event->id), expires))
			.count == 0)
		ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
				errmsg("event " INT64_FORMAT " is not a refused attempt", event->id),
				errhint("Take a change that was made with drift_resolve(" INT64_FORMAT
						", update_contract => true).",
						event->id));
}

List *
dg_open_approvals(const DgContract *contract)
{
	List *approvals = NIL;
	DgRows rows;

	if (!dg_store_is_updated())
		return NIL;
	rows =
		dg_query("SELECT event_id, note FROM driftguard.approval"
				 " WHERE contract_id = $1 AND used_at IS NULL AND expires_at > clock_timestamp()"
				 " AND approved_at = (SELECT reviewed_at FROM driftguard.event WHERE id = event_id)"
				 " ORDER BY event_id",
				 DG_VALUES(dg_int8(contract->id)));
	for (int i = 0; i < rows.count; i++)
	{
		DgApproval *approval = palloc(sizeof(DgApproval));

		approval->event = DatumGetInt64(dg_cell(rows, i, 0).datum);
		approval->note = dg_string(dg_cell(rows, i, 1));
		approval->changes = dg_event_reported(approval->event);
		approvals = lappend(approvals, approval);
	}
	return approvals;
}

/* A commit must not wait. Whoever holds the row is purging the approval, or giving it anew. */
void
dg_use_approval(const DgApproval *approval)
{
	DgRows rows = dg_query("SELECT ctid FROM driftguard.approval WHERE event_id = $1",
						   DG_VALUES(dg_int8(approval->event)));

	dg_query("UPDATE driftguard.approval SET used_at = clock_timestamp() WHERE ctid = ANY ($1)",
			 DG_VALUES(dg_store_lock_free_rows("approval", rows, rows.count)));
}
