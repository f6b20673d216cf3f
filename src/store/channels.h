/* Channels: where notifications go. */
#ifndef DG_CHANNELS_H
#define DG_CHANNELS_H

#include "server/value.h"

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
