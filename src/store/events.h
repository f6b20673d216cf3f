/*
 * Recording drift.
 *
 * Recording never waits for another transaction and never fails on serialization. The price is that
 * two simultaneous first sightings of one drift may make two events.
 */
#ifndef DG_EVENTS_H
#define DG_EVENTS_H

#include "lib/stringinfo.h"

#include "core/compare/change.h"
#include "store/contracts.h"

/* One sighting of drift. */
typedef struct DgDrift
{
	DgContract *contract;
	DgChanges changes;
	const DgShape *observed; /* NULL if the relation is missing */
	const char *origin;		 /* ddl, check, monitor or connection */
	bool is_incoming;		 /* observed came from a caller, not from the contract's relation */
	bool blocked;
	bool breaks;   /* the guard found a violation that no rule excuses */
	bool absorbed; /* the changes become the contract's next version, so need no review */
	const char *actor;
	const char *statement;
} DgDrift;

/* Can this transaction write? Not on a standby, nor when it is read-only. */
extern bool dg_can_record(void);

typedef struct DgRecorded
{
	int64 id;
	bool alert_queued; /* the event is new, and some channel will hear of it */
} DgRecorded;

/* Makes an event, or counts one more sighting of the same drift. */
extern DgRecorded dg_event_record(const DgDrift *drift);

/* The same in two halves, for another process to finish. The cursor moves past one event. */
extern void dg_event_pack(const DgDrift *drift, StringInfo bytes);
extern int64 dg_event_record_packed(char **cursor);

#endif
