/* Channels, and the part of a statement that queues messages for them. */
#ifndef DG_CHANNELS_H
#define DG_CHANNELS_H

#include "server/value.h"

/*
 * Queues a message of the type for each row of a CTE "changed", which returns whole events. It is
 * part of the statement that writes the event, since DDL would pay for a second one.
 */
#define DG_QUEUE_MESSAGES(type)                                                                    \
	"INSERT INTO driftguard.outbox (channel_id, message)"                                          \
	" SELECT channel, driftguard.event_message('" type "', e.event) FROM changed e,"               \
	" driftguard.channels_hearing((e.event).org, (e.event).contract_id,"                           \
	" CASE (e.event).origin WHEN 'monitor' THEN (e.event).actor END, (e.event).severity) channel"

typedef struct DgChannel
{
	const char *org;
	const char *name;
	const char *kind;
	const char *sealed;
	int64 contract_id;	 /* 0 for every contract */
	const char *monitor; /* NULL for every origin */
	const char *min_severity;
} DgChannel;

/* A replaced channel keeps its waiting messages, and tries them again at once. */
extern void dg_channel_create(DgChannel channel, bool replace);

/* Each raises if the organisation has no such channel. */
extern void dg_channel_set_severity(const char *org, const char *name, const char *min_severity);
extern void dg_channel_drop(const char *org, const char *name);

#endif
