/* Reviews of events. Every one is kept. */
#ifndef DG_REVIEWS_H
#define DG_REVIEWS_H

#include "core/compare/change.h"
#include "store/contracts.h"

typedef struct DgEvent
{
	int64 id;
	int64 contract_id;
	const char *contract;
	const char *target; /* what the contract was on at the time, or NULL */
	const char *status;
	bool closed_itself; /* its drift is gone, and no person has reviewed it since */
	DgShape *observed;	/* NULL if the relation was missing */
} DgEvent;

/* Raises if the organisation has no such event. */
extern DgEvent dg_event_get(const char *org, int64 id);

/* The same, once its row is locked. Lock its contract first. */
extern DgEvent dg_event_lock(const char *org, int64 id);

/* Does the contract have the columns that it had when the event was recorded? */
extern bool dg_event_is_current(const DgEvent *event);

/* A change, as an event's report has it. */
typedef struct DgReportedChange
{
	const char *code;
	const char *path;
	const char *expected; /* may be NULL */
	const char *actual;	  /* may be NULL */
	bool violates;
} DgReportedChange;

typedef struct DgReportedChanges
{
	DgReportedChange *items;
	int count;
} DgReportedChanges;

extern DgReportedChanges dg_event_reported(int64 id);

/* Sets the status of a locked event, as the current user. */
extern void dg_event_review(int64 id, const char *status, const char *note);

/* Resolves a locked event in nobody's name, because its drift is gone. */
extern void dg_event_resolve_as_gone(int64 id);

/* Resolves the relation's pending events that hold nothing but these changes. */
extern void dg_events_settle(const DgContract *contract, DgChanges accepted);

/* Deletes the reviewed events that were last seen and reviewed before then. Returns how many. */
extern int64 dg_events_purge(const char *org, DgValue older_than);

#endif
