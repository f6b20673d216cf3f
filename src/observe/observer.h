/* This server as an observer: since when it has seen every use, and which standbys it has fed. */
#ifndef DG_OBSERVER_H
#define DG_OBSERVER_H

#include "datatype/timestamp.h"
#include "storage/lwlock.h"

#define DG_MAX_STANDBYS 64

/* Standbys that stream at the same time under one name have an entry each. */
typedef struct DgSeenStandby
{
	char name[NAMEDATALEN];
	TimestampTz last_seen_at;
} DgSeenStandby;

typedef struct DgObserver
{
	int64 id; /* random, and new in a base backup */
	TimestampTz since;
	bool is_standby;
	int standby_count;
	DgSeenStandby standbys[DG_MAX_STANDBYS];
} DgObserver;

/* False unless the library is in shared_preload_libraries. Nothing else here may be called then. */
extern bool dg_is_observing(void);
extern void dg_require_observing(void);

extern void dg_observer_attach(LWLock *lock);
extern void dg_observer_set(const DgObserver *state);

/* The present state, after looking for a promotion and for standbys that are streaming now. */
extern DgObserver *dg_observer_refresh(void);

#endif
