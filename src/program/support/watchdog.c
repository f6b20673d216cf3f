/* One thread, started by the first wait that has a limit, looks at all such waits. */
#include "program/support/watchdog.h"

#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <string.h>
#include <sys/socket.h>
#include <time.h>
#include <unistd.h>

#include "program/support/message.h"

#define TICK_MICROSECONDS 200000

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static LIST_HEAD(, DgWatch) watches;

double
dg_now(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return (double) now.tv_sec + (double) now.tv_nsec / 1e9;
}

DgWaitEnd
dg_check_wait(DgWaitLimit limit, double started_at)
{
	double waited = dg_now() - started_at;

	if (limit.is_abandoned != NULL && limit.is_abandoned(limit.argument, waited))
		return DG_WAIT_ABANDONED;
	return limit.seconds > 0 && waited > limit.seconds ? DG_WAIT_TIMED_OUT : DG_WAIT_FINISHED;
}

static void *
keep_watch(void *unused)
{
	for (;;)
	{
		DgWatch *watch;

		usleep(TICK_MICROSECONDS);
		pthread_mutex_lock(&lock);
		LIST_FOREACH(watch, &watches, link)
		{
			if (watch->end == DG_WAIT_FINISHED &&
				(watch->end = dg_check_wait(watch->limit, watch->started_at)) != DG_WAIT_FINISHED)
				shutdown(watch->socket, SHUT_RDWR);
		}
		pthread_mutex_unlock(&lock);
	}
	return NULL;
}

/* The thread blocks every signal, so that none is kept from the thread that waits for it. */
static void
start_watchdog(void)
{
	sigset_t all;
	sigset_t before;
	pthread_t thread;
	int error;

	sigfillset(&all);
	pthread_sigmask(SIG_SETMASK, &all, &before);
	if ((error = pthread_create(&thread, NULL, keep_watch, NULL)) != 0)
		dg_fatal("cannot start a thread: %s", strerror(error));
	pthread_detach(thread);
	pthread_sigmask(SIG_SETMASK, &before, NULL);
}

void
dg_watch_start(DgWatch *watch, int socket, DgWaitLimit limit)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;

	*watch = (DgWatch){.limit = limit, .started_at = dg_now(), .socket = -1};
	if (limit.seconds == 0 && limit.is_abandoned == NULL)
		return;

	/* A copy, since the owner may close its descriptor, whose number would then be reused. */
	if ((watch->socket = fcntl(socket, F_DUPFD_CLOEXEC, 0)) < 0)
		return;
	pthread_once(&once, start_watchdog);
	pthread_mutex_lock(&lock);
	LIST_INSERT_HEAD(&watches, watch, link);
	pthread_mutex_unlock(&lock);
}

DgWaitEnd
dg_watch_stop(DgWatch *watch)
{
	if (watch->socket < 0)
		return DG_WAIT_FINISHED;
	pthread_mutex_lock(&lock);
	LIST_REMOVE(watch, link);
	pthread_mutex_unlock(&lock);
	close(watch->socket);
	return watch->end;
}
