/* A few database connections, which any thread borrows for one statement. */
#ifndef DG_PROGRAM_SERVICE_POOL_H
#define DG_PROGRAM_SERVICE_POOL_H

#include "program/support/database.h"

/* The statements that take a document in. */
typedef enum DgIntake
{
	DG_INGEST,	 /* token_sha256, document, source */
	DG_TAKE_FILE /* connection_id, name, size, modified_at, document, error */
} DgIntake;

typedef enum DgOutcome
{
	DG_TAKEN,
	DG_NO_MONITOR,
	DG_UNKNOWN_FORMAT,
	DG_MALFORMED_FILE,
	DG_OVER_QUOTA,
	DG_DATABASE_AWAY,
	DG_FAILED
} DgOutcome;

typedef struct DgReceipt
{
	DgOutcome outcome;
	char *text; /* from malloc: the statement's result once it has committed, or else the error */
} DgReceipt;

extern void dg_pool_open(const DgDatabase *model, int size);

/* Call when no thread uses it any more. */
extern void dg_pool_close(void);

/* A result for PQclear(), or NULL after logging the error. */
extern PGresult *dg_pool_query(const char *sql, DgParameters parameters);
extern bool dg_pool_execute(const char *sql, DgParameters parameters);

extern bool dg_pool_is_reachable(void);

extern DgReceipt dg_pool_take(DgIntake intake, DgParameters parameters);

/*
 * Connects if need be, and sets a new session up for the service's functions. The count, which
 * starts at 0, remembers which session that was last done for.
 */
extern bool dg_prepare_session(DgDatabase *database, int *prepared);

/* Logs why a statement failed, unless the same was said a moment ago. */
extern void dg_log_database_error(const char *error);

#endif
