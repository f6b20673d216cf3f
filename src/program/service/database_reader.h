/* Reads the catalogs of a member's database, in a process that has nothing of ours to lend. */
#ifndef DG_PROGRAM_SERVICE_DATABASE_READER_H
#define DG_PROGRAM_SERVICE_DATABASE_READER_H

#include "program/support/database.h"

/* The action of "driftguard connection" that is that process. */
#define DG_READER_ACTION "read-database"

typedef struct DgDatabaseReader
{
	/* Asked every second, if it is set. False ends the reading. */
	bool (*goes_on)(void *argument);
	void *argument;

	DgParameter description; /* once it is read */
} DgDatabaseReader;

/* Reads the database of the connection in a result's only row. Close it even after an error. */
extern char *dg_read_database(DgDatabaseReader *reader, const PGresult *row);
extern void dg_close_database_reader(DgDatabaseReader *reader);

/* In that process: takes its settings from standard input, and prints the description. */
extern void dg_print_description(void);

#endif
