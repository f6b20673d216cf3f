/* The messages that wait for a channel. */
#include "postgres.h"

#include "store/installation.h"
#include "store/notify.h"
#include "store/outbox.h"

bool
dg_has_channels(DgValue org)
{
	return dg_store_index_has(dg_store_relation("channel_org_name_key"), DG_VALUES(org));
}

void
dg_outbox_hold(DgValue message_ids)
{
	if (!message_ids.is_null)
		dg_query("UPDATE driftguard.outbox SET not_before = until,"
				 " message = message || jsonb_build_object('held_until', until)"
				 " FROM (SELECT clock_timestamp() + interval '10 minutes') hold (until)"
				 " WHERE id = ANY ($1)",
				 DG_VALUES(message_ids));
}

bool
dg_outbox_withdraw(int64 event_id)
{
	DgRows held;

	if (!dg_store_is_updated())
		return false;
	held = dg_query("SELECT ctid FROM driftguard.outbox WHERE message ? 'held_until'"
					" AND message -> 'event_id' = to_jsonb($1)"
					" AND (message ->> 'held_until')::timestamptz > clock_timestamp()",
					DG_VALUES(dg_int8(event_id)));
	if (held.count == 0)
		return false;
	dg_query("DELETE FROM driftguard.outbox WHERE ctid = ANY ($1)",
			 DG_VALUES(dg_store_lock_free_rows("outbox", held, held.count)));
	return true;
}

void
dg_outbox_retry(DgValue channel_id)
{
	dg_query("UPDATE driftguard.outbox"
			 " SET not_before = coalesce((message ->> 'held_until')::timestamptz, '-infinity')"
			 " WHERE channel_id = $1 AND isfinite(not_before)",
			 DG_VALUES(channel_id));
	dg_notify_at_commit();
}

void
dg_outbox_discard(DgRows channels)
{
	for (int i = 0; i < channels.count; i++)
		dg_query("DELETE FROM driftguard.outbox WHERE channel_id = $1",
				 DG_VALUES(dg_cell(channels, i, 0)));
}
