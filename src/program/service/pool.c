/* The pool of database connections. */
#include "program/service/pool.h"

#include <math.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "program/service/settings.h"
#include "program/support/bytes.h"

#define QUIET_SECONDS 60
#define RECHECK_SECONDS 0.2
#define SECONDS_PER_MEGABYTE 4
#define ALL_BUSY "every connection to the database is busy"

/* libpq never shrinks its buffer, so a connection that has carried more than this is closed. */
#define MAX_KEPT_BYTES (8 * DG_MEGABYTE)

/* A thread that wants a connection, or holds one. */
typedef struct Loan
{
	TAILQ_ENTRY(Loan) link;
	const DgSender *sender; /* NULL unless it is for a file */
	DgDatabase *database;	/* NULL while it waits */
	pthread_cond_t granted;
} Loan;

/* The first that a SQLSTATE starts with decides. */
static const struct
{
	const char *sqlstate;
	DgOutcome outcome;
} outcomes[] = {
	{"42704", DG_NO_MONITOR},  {"22023", DG_UNKNOWN_FORMAT},
	{"22", DG_MALFORMED_FILE}, {"54", DG_MALFORMED_FILE},
	{"08", DG_DATABASE_AWAY},  {"40", DG_DATABASE_AWAY},
	{"53", DG_DATABASE_AWAY},  {"55", DG_DATABASE_AWAY},
	{"57", DG_DATABASE_AWAY},  {"25006", DG_DATABASE_AWAY},
	{"", DG_FAILED},
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static TAILQ_HEAD(, Loan) waiting = TAILQ_HEAD_INITIALIZER(waiting); /* longest first */
static TAILQ_HEAD(, Loan) lent = TAILQ_HEAD_INITIALIZER(lent);
static DgDatabase **idle; /* a stack, so that a quiet service keeps to one connection */
static int idle_count;
static int room_for_files;
static atomic_bool is_updated;

void
dg_pool_open(const DgDatabase *model, int size)
{
	room_for_files = size;
	is_updated = model->is_updated;
	idle = dg_allocated(calloc(size + 1, sizeof(DgDatabase *)));
	for (idle_count = 0; idle_count <= size; idle_count++)
	{
		idle[idle_count] = dg_database_copy(model);
		idle[idle_count]->is_service = true;
	}
}

void
dg_pool_close(void)
{
	while (idle_count > 0)
		dg_disconnect(idle[--idle_count]);
	free(idle);
}

static void
log_once(const char *error)
{
	static pthread_mutex_t log_lock = PTHREAD_MUTEX_INITIALIZER;
	static char *last;
	static double last_time;

	pthread_mutex_lock(&log_lock);
	if (last == NULL || strcmp(last, error) != 0 || dg_now() > last_time + QUIET_SECONDS)
	{
		dg_log("database: %s", error);
		free(last);
		last = dg_sprintf("%s", error);
		last_time = dg_now();
	}
	pthread_mutex_unlock(&log_lock);
}

void
dg_log_database_error(const DgDatabase *database)
{
	if (strcmp(database->sqlstate, DG_ABANDONED_SQLSTATE) != 0)
		log_once(database->error);
}

static bool
has_room_for(const DgSender *sender)
{
	const Loan *loan;
	int held = 0;

	if (sender == NULL)
		return true;
	TAILQ_FOREACH(loan, &lent, link)
	{
		held += loan->sender != NULL && memcmp(loan->sender->id, sender->id, DG_SENDER_BYTES) == 0;
	}
	return held < room_for_files;
}

/* Call with the lock held. */
static void
grant_loans(void)
{
	for (Loan *loan = TAILQ_FIRST(&waiting), *next; loan != NULL && idle_count > 0; loan = next)
	{
		next = TAILQ_NEXT(loan, link);
		if (!has_room_for(loan->sender))
			continue;
		TAILQ_REMOVE(&waiting, loan, link);
		TAILQ_INSERT_TAIL(&lent, loan, link);
		room_for_files -= loan->sender != NULL;
		loan->database = idle[--idle_count];
		pthread_cond_signal(&loan->granted);
	}
}

/* False if no connection came free within the limit, which then holds for the statement too. */
static bool
borrow(Loan *loan, const DgSender *sender, DgWaitLimit limit)
{
	double started_at = dg_now();
	DgWaitEnd end = DG_WAIT_FINISHED;

	*loan = (Loan){.sender = sender, .granted = PTHREAD_COND_INITIALIZER};
	pthread_mutex_lock(&lock);
	TAILQ_INSERT_TAIL(&waiting, loan, link);
	grant_loans();
	while (loan->database == NULL && (end = dg_check_wait(limit, started_at)) == DG_WAIT_FINISHED)
	{
		double until = dg_now() + RECHECK_SECONDS;
		struct timespec time = {(time_t) until, (long) (fmod(until, 1) * 1e9)};

		pthread_cond_clockwait(&loan->granted, &lock, CLOCK_MONOTONIC, &time);
	}
	if (loan->database == NULL)
		TAILQ_REMOVE(&waiting, loan, link);
	else
		loan->database->limit = limit;
	pthread_mutex_unlock(&lock);
	pthread_cond_destroy(&loan->granted);
	if (end == DG_WAIT_TIMED_OUT)
		log_once(ALL_BUSY);
	return loan->database != NULL;
}

static void
give_back(Loan *loan)
{
	pthread_mutex_lock(&lock);
	TAILQ_REMOVE(&lent, loan, link);
	room_for_files += loan->sender != NULL;
	idle[idle_count++] = loan->database;
	grant_loans();
	pthread_mutex_unlock(&lock);
}

static PGresult *
query_within(DgWaitLimit limit, const char *sql, DgParameters parameters)
{
	Loan loan;
	PGresult *result;

	if (!borrow(&loan, NULL, limit))
		return NULL;
	if ((result = dg_try_query(loan.database, sql, parameters)) == NULL)
		dg_log_database_error(loan.database);
	give_back(&loan);
	return result;
}

/* A program that is stopping still records its deliveries, if that is quick. */
static bool
delays_stopping(void *unused, double seconds_waited)
{
	return dg_stopping && seconds_waited > DG_QUICK_ANSWER_SECONDS;
}

PGresult *
dg_pool_query(const char *sql, DgParameters parameters)
{
	return query_within((DgWaitLimit){dg_settings.database_timeout, delays_stopping, NULL}, sql,
						parameters);
}

bool
dg_pool_execute(const char *sql, DgParameters parameters)
{
	PGresult *result = dg_pool_query(sql, parameters);

	PQclear(result);
	return result != NULL;
}

/* Every transaction of the pool begins with a check of the role. */
bool
dg_pool_is_reachable(void)
{
	PGresult *result =
		query_within((DgWaitLimit){.seconds = DG_QUICK_ANSWER_SECONDS}, "SELECT", DG_NO_PARAMETERS);

	PQclear(result);
	return result != NULL;
}

DgRelease
dg_pool_release(void)
{
	PGresult *result;
	bool is_known;

	if (is_updated)
		return DG_UPDATED;
	result = dg_pool_query(DG_IS_UPDATED_SQL, DG_NO_PARAMETERS);
	is_known = PQntuples(result) > 0;
	if (is_known && strcmp(PQgetvalue(result, 0, 0), "t") == 0)
		is_updated = true;
	PQclear(result);
	return is_updated ? DG_UPDATED : is_known ? DG_FIRST_RELEASE : DG_RELEASE_UNKNOWN;
}

DgOutcome
dg_outcome_of(const char *sqlstate)
{
	int i = 0;

	while (strncmp(sqlstate, outcomes[i].sqlstate, strlen(outcomes[i].sqlstate)) != 0)
		i++;
	return outcomes[i].outcome;
}

static DgReceipt
receipt_of_failure(const DgDatabase *database)
{
	const char *table = PQresultErrorField(database->failure, PG_DIAG_TABLE_NAME);
	const char *message = PQresultErrorField(database->failure, PG_DIAG_MESSAGE_PRIMARY);

	if (message == NULL)
		return (DgReceipt){DG_DATABASE_AWAY, dg_sprintf("the database is not available")};
	if (table != NULL && strcmp(table, "quota") == 0)
		return (DgReceipt){DG_OVER_QUOTA, dg_sprintf("%s", message)};
	return (DgReceipt){dg_outcome_of(database->sqlstate), dg_sprintf("%s", message)};
}

DgReceipt
dg_pool_take(const DgSender *sender, const char *sql, DgParameters parameters)
{
	size_t carried = 0;
	Loan loan;
	PGresult *result;
	DgReceipt receipt;

	if (!borrow(&loan, sender,
				(DgWaitLimit){dg_settings.database_timeout, sender->is_gone, sender->argument}))
		return (DgReceipt){DG_ALL_BUSY, dg_sprintf(ALL_BUSY)};
	for (int i = 0; i < parameters.count; i++)
		carried += parameters.items[i].length;
	loan.database->limit.seconds += SECONDS_PER_MEGABYTE * (double) carried / DG_MEGABYTE;

	if ((result = dg_try_query(loan.database, sql, parameters)) != NULL)
		receipt = (DgReceipt){DG_TAKEN, dg_sprintf("%s", PQgetvalue(result, 0, 0))};
	else
		receipt = receipt_of_failure(loan.database);
	PQclear(result);
	if (receipt.outcome == DG_DATABASE_AWAY || receipt.outcome == DG_FAILED)
		dg_log_database_error(loan.database);
	if (carried > MAX_KEPT_BYTES)
		dg_close_connection(loan.database);
	give_back(&loan);
	return receipt;
}
