/*
 * The dispatcher.
 *
 * Its session holds every lease, so they all end with the program. A job borrows a connection only
 * for a statement, so a hung server ties up nothing but a thread.
 */
#include "program/service/dispatcher.h"

#include <errno.h>
#include <poll.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/eventfd.h>

#include "program/service/deliveries.h"
#include "program/service/polls.h"
#include "program/service/pool.h"
#include "program/service/sealing.h"
#include "program/service/settings.h"
#include "program/support/bytes.h"

#define MAX_DELIVERIES 64
#define TICK_MILLISECONDS 1000
#define SWEEP_SECONDS 3600
#define ARRIVALS_SECONDS 5

/* For waiting on the pool and recording the outcome, beyond the request's own timeout. */
#define LEASE_MARGIN_SECONDS 30

typedef struct Queue
{
	char *claim; /* returns a row, or none if nothing is due */
	void (*work)(const PGresult *claim);
	int limit;
	int running;
} Queue;

typedef struct Job
{
	struct Job *next;
	Queue *queue;
	PGresult *claim;
	pthread_t thread;
	atomic_bool is_done;
} Job;

static Queue queues[2];
static Job *jobs;
static int wakeup;
static pthread_t dispatcher;

static void
poll_and_log(const PGresult *claim)
{
	DgPollResult result = dg_poll(claim);
	const char *name = dg_field(claim, 0, "name");
	const char *org = dg_field(claim, 0, "org");
	char *summary = dg_poll_summary(&result);

	if (dg_poll_has_news(&result))
		dg_log("connection \"%s\" of %s: %s", name, org, summary);
	if (result.error != NULL)
		dg_log("connection \"%s\" of %s: %s", name, org, result.error);
	free(summary);
	free(result.error);
}

static void *
run_job(void *argument)
{
	Job *job = argument;

	job->queue->work(job->claim);
	job->is_done = true;
	eventfd_write(wakeup, 1);
	return NULL;
}

static void
start_thread(pthread_t *thread, void *(*run)(void *), void *argument)
{
	int error = pthread_create(thread, NULL, run, argument);

	if (error != 0)
		dg_fatal("cannot start a thread: %s", strerror(error));
}

/* False if the database failed. */
static bool
start_due_jobs(DgDatabase *database, Queue *queue)
{
	while (queue->running < queue->limit && !dg_stopping)
	{
		PGresult *claim = dg_try_query(database, queue->claim, DG_NO_PARAMETERS);
		Job *job;

		if (PQntuples(claim) == 0)
		{
			PQclear(claim);
			return claim != NULL;
		}
		job = dg_allocated(malloc(sizeof(*job)));
		*job = (Job){.next = jobs, .queue = queue, .claim = claim};
		jobs = job;
		queue->running++;
		start_thread(&job->thread, run_job, job);
	}
	return true;
}

static void
collect_jobs(bool waits)
{
	for (Job **link = &jobs; *link != NULL;)
	{
		Job *job = *link;

		if (!waits && !job->is_done)
		{
			link = &job->next;
			continue;
		}
		pthread_join(job->thread, NULL);
		job->queue->running--;
		*link = job->next;
		PQclear(job->claim);
		free(job);
	}
}

/* If the time has come, it sets the next one. */
static bool
is_due(double *due_at, int interval_seconds)
{
	if (dg_now() < *due_at)
		return false;
	*due_at = dg_now() + interval_seconds;
	return true;
}

/* A chore that fails must not hold the jobs up. */
static void
do_chore(DgDatabase *database, const char *sql)
{
	if (!dg_try_execute(database, sql, DG_NO_PARAMETERS))
		dg_log_database_error(database);
}

static bool
dispatch_once(DgDatabase *database)
{
	static int listening; /* on which of the handle's connections */
	static double sweep_at;
	static double arrivals_at;

	if (!dg_ensure_connection(database))
		return false;

	/* Behind a pooler, LISTEN would stay with a session that others get. The tick finds the work.
	 */
	if (listening != database->connections && !database->is_pooled &&
		!dg_try_execute(database, "LISTEN driftguard", DG_NO_PARAMETERS))
		return false;
	listening = database->connections;
	if (is_due(&sweep_at, SWEEP_SECONDS))
		do_chore(database, "SELECT driftguard.service_sweep()");
	if (is_due(&arrivals_at, ARRIVALS_SECONDS) && dg_pool_release() == DG_UPDATED)
		do_chore(database, "SELECT driftguard.service_check_arrivals()");
	return start_due_jobs(database, &queues[0]) && start_due_jobs(database, &queues[1]);
}

/* Until a NOTIFY, the end of a job or the next tick, at which a retry or a poll may be due. */
static void
wait_for_work(PGconn *connection)
{
	struct pollfd sources[] = {{wakeup, POLLIN, 0}, {PQsocket(connection), POLLIN, 0}};
	bool was_notified = false;
	PGnotify *notification;
	eventfd_t count;

	while ((notification = PQnotifies(connection)) != NULL)
	{
		PQfreemem(notification);
		was_notified = true;
	}
	poll(sources, DG_LENGTH_OF(sources), was_notified ? 0 : TICK_MILLISECONDS);
	eventfd_read(wakeup, &count);
}

static void *
dispatch(void *argument)
{
	DgDatabase *database = argument;

	while (!dg_stopping)
	{
		collect_jobs(false);
		if (!dispatch_once(database))
			dg_log_database_error(database);
		wait_for_work(database->connection);
	}
	collect_jobs(true);
	return NULL;
}

void
dg_start_dispatcher(DgDatabase *database, int max_polls)
{
	queues[0] = (Queue){
		.claim = dg_sprintf("SELECT *, NULL AS options FROM driftguard.service_claim_message(%d)",
							dg_settings.timeout + LEASE_MARGIN_SECONDS),
		.work = dg_deliver,
		.limit = dg_has_keys() ? MAX_DELIVERIES : 0,
	};
	queues[1] = (Queue){
		.claim =
			dg_sprintf("SELECT * FROM driftguard.service_claim_poll(" DG_POLL_LEASE_SECONDS ")"),
		.work = poll_and_log,
		.limit = dg_has_keys() ? max_polls : 0,
	};
	database->limit.is_abandoned = dg_ends_on_stop;
	if ((wakeup = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK)) < 0)
		dg_fatal("cannot make an eventfd: %s", strerror(errno));
	start_thread(&dispatcher, dispatch, database);
}

void
dg_stop_dispatcher(void)
{
	eventfd_write(wakeup, 1);
	pthread_join(dispatcher, NULL);
}
