/* When files are expected, and when they came. Noting a file never waits for a lock. */
#ifndef DG_ARRIVALS_H
#define DG_ARRIVALS_H

#include "nodes/pg_list.h"

#include "server/value.h"

/* An interval of zero expects no file. Raises on a negative one. */
extern void dg_expect_files(int64 contract_id, DgValue every);

/* The contract's interval in ISO 8601, or NULL. */
extern const char *dg_expected_interval(int64 contract_id);

/*
 * Notes that a file came, and resolves the event that said it was late. name is the monitor's or
 * the connection's, or NULL. Does nothing until the store is updated.
 */
extern void dg_note_arrival(int64 contract_id, const char *origin, const char *name);

extern void dg_forget_arrivals(int64 contract_id);

typedef struct DgLateFile
{
	int64 contract_id;
	const char *every;
	DgValue last_file_at;
	DgValue due_at;
	const char *due_text; /* in UTC */
	DgValue event_id;	  /* null until this delay has an event */
} DgLateFile;

/* A list of DgLateFile, by contract name. A NULL org stands for every organisation. */
extern List *dg_late_files(const char *org);

/* Resolves the events of files that are no longer late, as after a longer interval. */
extern void dg_resolve_ended_delays(const char *org);

#endif
