/* Polling a connection of the kind postgres: read its catalogs, and hand them to the database. */
#ifndef DG_PROGRAM_SERVICE_DATABASE_POLLS_H
#define DG_PROGRAM_SERVICE_DATABASE_POLLS_H

#include "program/service/database_reader.h"

typedef struct DgRelationCounts
{
	long added;
	long changed;
	long dropped;
	long busy; /* left for the next poll, since someone was changing their contracts */
} DgRelationCounts;

/* For a row of service_claim_poll(). What is counted has been committed, even after an error. */
extern char *dg_poll_database(DgDatabaseReader reader, const PGresult *claim,
							  DgRelationCounts *counts);

/* Only reads and counts the relations of a row of service_sealed(). It needs the pool. */
extern char *dg_count_relations(const PGresult *row, long *count);

#endif
