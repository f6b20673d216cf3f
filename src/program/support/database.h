/*
 * Connecting, and running statements with parameters.
 *
 * A statement runs in UTF-8, in the organisation of --org, and with only pg_catalog on its
 * search_path. In it, @extschema@ stands for the schema of the drift_* functions.
 *
 * A pooler may give the session to another client after any transaction, so nothing may outlast
 * one: no plain SET, no PREPARE. Settings are made anew in each transaction. A statement that
 * starts with BEGIN opens one, and any other statement outside of one gets its own.
 */
#ifndef DG_PROGRAM_DATABASE_H
#define DG_PROGRAM_DATABASE_H

#include <libpq-fe.h>
#include <stdbool.h>

#include "program/support/watchdog.h"

/* The SQLSTATE of a statement whose limit said that nobody waits for it any more. */
#define DG_ABANDONED_SQLSTATE "08DGA"

/* Until ALTER EXTENSION UPDATE, the database has only the functions and arguments of 0.1.0. */
#define DG_IS_UPDATED_SQL                                                                          \
	"SELECT extversion <> '0.1.0' FROM pg_extension WHERE extname = 'driftguard'"

#define DG_MOST_PREPARED 16

/* The options that every command shares. They do not change once dg_connect() has returned. */
typedef struct DgLogin
{
	const char *dbname;
	const char *host;
	const char *port;
	const char *user;
	const char *org;
	bool never_prompts;
	bool always_prompts;
	DgWaitLimit limit; /* what a new handle starts with */
} DgLogin;

extern DgLogin dg_login;

/* One thread uses it at a time. */
typedef struct DgDatabase
{
	PGconn *connection;			/* NULL while there is none */
	char *error;				/* the last failure in one line, with its detail and hint */
	char sqlstate[6];			/* of the last failure; 08006 if the database is away */
	int error_position;			/* in characters from 1, within $1 if that was run as SQL; else 0 */
	PGresult *failure;			/* the server's report of the last failure, or NULL */
	int connections;			/* how many were made: after a new one, LISTEN is gone */
	bool is_updated;			/* the extension was past 0.1.0 when the connection was made */
	bool is_pooled;				/* the session may differ from one transaction to the next */
	const char *notice_subject; /* if set, it is named before each of the server's notices */
	DgWaitLimit limit;			/* of each statement. Reaching it closes the connection */
	bool is_service;			/* set it for the service role's statements: see SERVICE_SETTINGS */

	/* Private. */
	const char *dbname;
	char *password;
	const char *person; /* a role that replaces the options' own */
	const char *persons_database;
	char *schema;
	bool needs_extension;
	bool in_transaction;
	bool uses_own_search_path;
	char *prepared[DG_MOST_PREPARED]; /* each is named after its position */
	int prepared_count;
} DgDatabase;

typedef struct DgParameter
{
	const char *data; /* NULL is SQL's NULL */
	size_t length;
	bool is_binary;
} DgParameter;

typedef struct DgParameters
{
	const DgParameter *items;
	int count;
} DgParameters;

/* DG_PARAMETERS(DG_AS_TEXT(name), DG_AS_BYTEA(data, length)) fills $1 and, as a bytea, $2. */
#define DG_AS_TEXT(text) ((DgParameter){(text), 0, false})
#define DG_AS_BYTEA(bytes, length) ((DgParameter){(const char *) (bytes), (length), true})
#define DG_NO_PARAMETERS ((DgParameters){NULL, 0})
#define DG_PARAMETERS(...)                                                                         \
	((DgParameters){(const DgParameter[]){__VA_ARGS__},                                            \
					sizeof((const DgParameter[]){__VA_ARGS__}) / sizeof(DgParameter)})

/* Connects as psql does, asking for a password if need be. Failure is fatal. */
extern DgDatabase *dg_connect(void);

/* The same, to a name or connection string in place of -d. */
extern DgDatabase *dg_connect_to(const char *dbname, bool needs_extension);

/* Another handle on the same database, for another thread. It connects when it is first used. */
extern DgDatabase *dg_database_copy(const DgDatabase *database);

/*
 * A handle on the same server as another role, which connects when it is first used. Neither the
 * role nor the password may be empty. The database must be named, since libpq's default is the
 * role.
 */
extern DgDatabase *dg_database_of_person(const char *name, const char *role, const char *password);

extern void dg_disconnect(DgDatabase *database);

/* Frees libpq's buffers, which never shrink. The next statement connects again. */
extern void dg_close_connection(DgDatabase *database);

extern bool dg_has_extension(const DgDatabase *database);

/* Connects again if the connection was lost outside a transaction. False sets the error. */
extern bool dg_ensure_connection(DgDatabase *database);

/*
 * Runs one statement after dg_ensure_connection(), and never repeats it. Returns a result for
 * PQclear(), or NULL with the error set.
 */
extern PGresult *dg_try_query(DgDatabase *database, const char *sql, DgParameters parameters);
extern bool dg_try_execute(DgDatabase *database, const char *sql, DgParameters parameters);

/* The same, but failure is fatal. */
extern PGresult *dg_run_query(DgDatabase *database, const char *sql, DgParameters parameters);
extern void dg_execute(DgDatabase *database, const char *sql, DgParameters parameters);

/*
 * Gives the user's own search_path back, for names that the user wrote, and takes it away again.
 * In between, a statement must give the schema of every function that it calls.
 */
extern void dg_use_own_search_path(DgDatabase *database);
extern void dg_pin_search_path(DgDatabase *database);

/* A field by its column's name, or NULL for SQL's NULL. */
extern const char *dg_field(const PGresult *result, int row, const char *column);

#endif
