/* The messages that wait for a channel. sql/outbox.sql has what the program does with them. */
#ifndef DG_OUTBOX_H
#define DG_OUTBOX_H

#include "store/query.h"

/*
 * Queues a message of the type for each row of a CTE "changed", which returns whole events. It is
 * part of the statement that writes the event, since DDL would pay for a second one.
 */
#define DG_QUEUE_MESSAGES(type)                                                                    \
	"INSERT INTO driftguard.outbox (channel_id, message)"                                          \
	" SELECT channel, driftguard.event_message('" type "', e.event) FROM changed e,"               \
	" driftguard.channels_hearing((e.event).org, (e.event).contract_id,"                           \
	" CASE (e.event).origin WHEN 'monitor' THEN (e.event).actor END, (e.event).severity) channel"

/* If not, there is nothing to queue, and a statement is much quicker without the part above. */
extern bool dg_has_channels(DgValue org);

/* Holds back for ten minutes the new messages whose ids are in the array, which may be NULL. */
extern void dg_outbox_hold(DgValue message_ids);

/* Deletes the messages about an event that are still held back. False if there were none. */
extern bool dg_outbox_withdraw(int64 event_id);

/* Makes the channel's postponed messages due at once, except those that are held back. */
extern void dg_outbox_retry(DgValue channel_id);

/* Deletes the messages of the channels whose ids are in the first column. */
extern void dg_outbox_discard(DgRows channels);

#endif
