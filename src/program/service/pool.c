/* The pool of database connections. */
#include "program/service/pool.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "program/service/settings.h"
#include "program/support/bytes.h"

#define MAX_PARAMETERS 6
#define QUIET_SECONDS 60
#define ALL_BUSY "every connection to the database is busy"

/* libpq never shrinks its buffer, so a connection that has carried more than this is closed. */
#define MAX_KEPT_BYTES (8 * DG_MEGABYTE)

typedef struct Member
{
	DgDatabase *database;
	int prepared;
} Member;

static const char *const intake_names[] = {[DG_INGEST] = "ingest", [DG_TAKE_FILE] = "take_file"};

/*
 * Leases rely on each statement seeing the latest rows, whatever the database's default. A member's
 * open transaction can hold a leased row, and must not keep the sessions from everyone else.
 */
static const char *const session_setup[] = {
	"SET default_transaction_isolation = 'read committed'",
	"SET lock_timeout = '2s'",
	"SET DateStyle = ISO",
	"DEALLOCATE ALL",
	"PREPARE ingest AS SELECT @extschema@.drift_ingest($1, $2, $3)",
	"PREPARE take_file AS SELECT driftguard.service_take_file($1, $2, $3, $4, $5, $6)",
};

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
static pthread_cond_t returned = PTHREAD_COND_INITIALIZER;
static Member *idle; /* a stack, so that a quiet service keeps to one connection */
static int idle_count;

void
dg_pool_open(const DgDatabase *model, int size)
{
	idle = dg_allocated(calloc(size, sizeof(*idle)));
	for (idle_count = 0; idle_count < size; idle_count++)
		idle[idle_count].database = dg_database_copy(model);
}

void
dg_pool_close(void)
{
	while (idle_count > 0)
		dg_disconnect(idle[--idle_count].database);
	free(idle);
}

void
dg_log_database_error(const char *error)
{
	static char *last;
	static double last_time;

	pthread_mutex_lock(&lock);
	if (last == NULL || strcmp(last, error) != 0 || dg_now() > last_time + QUIET_SECONDS)
	{
		dg_log("database: %s", error);
		free(last);
		last = dg_sprintf("%s", error);
		last_time = dg_now();
	}
	pthread_mutex_unlock(&lock);
}

bool
dg_prepare_session(DgDatabase *database, int *prepared)
{
	int session;

	if (!dg_ensure_connection(database))
		return false;
	session = database->connections;
	for (int i = 0; *prepared != session && i < DG_LENGTH_OF(session_setup); i++)
		if (!dg_try_execute(database, session_setup[i], DG_NO_PARAMETERS))
			return false;
	*prepared = session;
	return true;
}

static void
give_back(Member member)
{
	pthread_mutex_lock(&lock);
	idle[idle_count++] = member;
	pthread_cond_signal(&returned);
	pthread_mutex_unlock(&lock);
}

/* False after logging why there is no working connection. */
static bool
borrow(Member *member)
{
	struct timespec deadline = {.tv_sec = time(NULL) + dg_settings.timeout + 1};
	bool found;

	pthread_mutex_lock(&lock);
	while (idle_count == 0 && pthread_cond_timedwait(&returned, &lock, &deadline) == 0)
		continue;
	found = idle_count > 0;
	if (found)
		*member = idle[--idle_count];
	pthread_mutex_unlock(&lock);

	if (found && dg_prepare_session(member->database, &member->prepared))
		return true;
	dg_log_database_error(found ? member->database->error : ALL_BUSY);
	if (found)
		give_back(*member);
	return false;
}

PGresult *
dg_pool_query(const char *sql, DgParameters parameters)
{
	Member member;
	PGresult *result;

	if (!borrow(&member))
		return NULL;
	result = dg_try_query(member.database, sql, parameters);
	if (result == NULL)
		dg_log_database_error(member.database->error);
	give_back(member);
	return result;
}

bool
dg_pool_execute(const char *sql, DgParameters parameters)
{
	PGresult *result = dg_pool_query(sql, parameters);

	PQclear(result);
	return result != NULL;
}

bool
dg_pool_is_reachable(void)
{
	return dg_pool_execute("SELECT driftguard.service_check_role()", DG_NO_PARAMETERS);
}

static DgReceipt
read_receipt(const PGresult *result)
{
	const char *sqlstate = PQresultErrorField(result, PG_DIAG_SQLSTATE);
	const char *table = PQresultErrorField(result, PG_DIAG_TABLE_NAME);
	const char *message = PQresultErrorField(result, PG_DIAG_MESSAGE_PRIMARY);
	int i = 0;

	if (PQresultStatus(result) == PGRES_TUPLES_OK)
		return (DgReceipt){DG_TAKEN, dg_sprintf("%s", PQgetvalue(result, 0, 0))};
	if (sqlstate == NULL || message == NULL)
		return (DgReceipt){DG_DATABASE_AWAY, dg_sprintf("the connection was lost")};
	if (table != NULL && strcmp(table, "quota") == 0)
		return (DgReceipt){DG_OVER_QUOTA, dg_sprintf("%s", message)};
	while (strncmp(sqlstate, outcomes[i].sqlstate, strlen(outcomes[i].sqlstate)) != 0)
		i++;
	return (DgReceipt){outcomes[i].outcome, dg_sprintf("%s", message)};
}

DgReceipt
dg_pool_take(DgIntake intake, DgParameters parameters)
{
	const char *values[MAX_PARAMETERS];
	int lengths[MAX_PARAMETERS];
	int formats[MAX_PARAMETERS];
	size_t carried = 0;
	Member member;
	PGresult *result;
	DgReceipt receipt;

	if (!borrow(&member))
		return (DgReceipt){DG_DATABASE_AWAY, dg_sprintf("the database is not available")};
	for (int i = 0; i < parameters.count; i++)
	{
		values[i] = parameters.items[i].data;
		lengths[i] = parameters.items[i].length;
		formats[i] = parameters.items[i].is_binary;
		carried += parameters.items[i].length;
	}

	/* It returns the last result, so an error at commit overrides the row that came before it. */
	result = PQexecPrepared(member.database->connection, intake_names[intake], parameters.count,
							values, lengths, formats, 0);
	receipt = read_receipt(result);
	PQclear(result);
	if (carried > MAX_KEPT_BYTES)
	{
		PQfinish(member.database->connection);
		member.database->connection = NULL;
	}
	give_back(member);
	if (receipt.outcome == DG_DATABASE_AWAY || receipt.outcome == DG_FAILED)
		dg_log_database_error(receipt.text);
	return receipt;
}
