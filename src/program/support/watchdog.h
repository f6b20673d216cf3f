/*
 * Ends a wait on a socket from outside, by shutting the socket down.
 *
 * libpq's blocking calls have no time limit. Its other calls move the whole unsent buffer after
 * each write, which is quadratic for a large file.
 */
#ifndef DG_PROGRAM_WATCHDOG_H
#define DG_PROGRAM_WATCHDOG_H

#include <stdbool.h>
#include <sys/queue.h>

/* How long a wait may last. {0} is for ever. */
typedef struct DgWaitLimit
{
	double seconds;

	/* If set, another thread asks it a few times a second, and true ends the wait. */
	bool (*is_abandoned)(void *argument, double seconds_waited);
	void *argument;
} DgWaitLimit;

typedef enum DgWaitEnd
{
	DG_WAIT_FINISHED,
	DG_WAIT_TIMED_OUT,
	DG_WAIT_ABANDONED
} DgWaitEnd;

/* Its fields are private. */
typedef struct DgWatch
{
	LIST_ENTRY(DgWatch) link;
	DgWaitLimit limit;
	double started_at;
	int socket;
	DgWaitEnd end;
} DgWatch;

extern void dg_watch_start(DgWatch *watch, int socket, DgWaitLimit limit);

/* Unless it returns DG_WAIT_FINISHED, the socket has been shut down. */
extern DgWaitEnd dg_watch_stop(DgWatch *watch);

/* Whether a wait that began at this time may go on (DG_WAIT_FINISHED), or why not. */
extern DgWaitEnd dg_check_wait(DgWaitLimit limit, double started_at);

/* Seconds on a clock that never jumps. */
extern double dg_now(void);

#endif
