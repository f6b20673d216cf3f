/* Polling a connection: list its files, fetch the new ones, and hand each to the database. */
#ifndef DG_PROGRAM_SERVICE_POLLS_H
#define DG_PROGRAM_SERVICE_POLLS_H

#include "program/service/database_polls.h"

#define DG_POLL_LEASE_SECONDS "120"

typedef struct DgPollResult
{
	long listed;
	long matched; /* by the pattern */
	long taken;
	long drifted;
	long unreadable;
	long changing;		 /* left for the next poll, since they were not as listed */
	bool is_of_database; /* then it has relations in place of the counts above, but for the first
							two */
	DgRelationCounts relations;
	bool was_cut_off;
	char *error; /* from malloc, or NULL */
} DgPollResult;

/* Polls the connection that service_claim_poll() returned, through the pool, and records how. */
extern DgPollResult dg_poll(const PGresult *claim);

/* Only lists and counts the files or relations of a row of service_sealed(). */
extern DgPollResult dg_try_connection(const PGresult *row);

/* Did it take anything, or leave anything for the next poll? */
extern bool dg_poll_has_news(const DgPollResult *result);

/* What a poll took, as a line from malloc. */
extern char *dg_poll_summary(const DgPollResult *result);

#endif
