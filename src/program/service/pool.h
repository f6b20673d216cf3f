/*
 * A few database connections, which any thread borrows for one statement. No wait is endless.
 *
 * Files can be slow to check. So they leave one connection to the other statements, and a sender
 * gets another only while it holds fewer than are free.
 */
#ifndef DG_PROGRAM_SERVICE_POOL_H
#define DG_PROGRAM_SERVICE_POOL_H

#include "program/support/database.h"

#define DG_SENDER_BYTES 32

typedef struct DgSender
{
	unsigned char id[DG_SENDER_BYTES];

	/* As in DgWaitLimit. The file's statement is ended once it gives true. */
	bool (*is_gone)(void *argument, double seconds_waited);
	void *argument;
} DgSender;

typedef enum DgOutcome
{
	DG_TAKEN,
	DG_NO_MONITOR,
	DG_UNKNOWN_FORMAT,
	DG_MALFORMED_FILE,
	DG_OVER_QUOTA,
	DG_ALL_BUSY,
	DG_DATABASE_AWAY,
	DG_FAILED
} DgOutcome;

typedef enum DgRelease
{
	DG_RELEASE_UNKNOWN, /* the database is away */
	DG_FIRST_RELEASE,
	DG_UPDATED
} DgRelease;

typedef struct DgReceipt
{
	DgOutcome outcome;
	char *text; /* from malloc: the statement's result once it has committed, or else the error */
} DgReceipt;

/* The size is the number of files that can be checked at once. */
extern void dg_pool_open(const DgDatabase *model, int size);

/* Call when no thread uses it any more. */
extern void dg_pool_close(void);

/* A result for PQclear(), or NULL after logging the error. */
extern PGresult *dg_pool_query(const char *sql, DgParameters parameters);
extern bool dg_pool_execute(const char *sql, DgParameters parameters);

extern bool dg_pool_is_reachable(void);

/* Which functions the database has. An update is noticed at once, and needs no restart. */
extern DgRelease dg_pool_release(void);

/* What the SQLSTATE of a file's failure means. */
extern DgOutcome dg_outcome_of(const char *sqlstate);

/* Runs a statement that takes a file in, and gives one value. */
extern DgReceipt dg_pool_take(const DgSender *sender, const char *sql, DgParameters parameters);

/* Logs why a statement failed, unless the same was said a moment ago. */
extern void dg_log_database_error(const DgDatabase *database);

#endif
