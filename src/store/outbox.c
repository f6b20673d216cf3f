/* The messages that wait for a channel. */
#include "postgres.h"

#include "store/notify.h"
#include "store/outbox.h"

void
dg_outbox_retry(DgValue channel_id)
{
	dg_query("UPDATE driftguard.outbox SET not_before = DEFAULT"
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
