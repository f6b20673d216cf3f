/* Migration files, made into one script that drift_try() can run. */
#ifndef DG_PROGRAM_MIGRATION_H
#define DG_PROGRAM_MIGRATION_H

#include <stddef.h>

#include "program/support/command.h"

typedef struct DgMigration
{
	char *sql;
	DgArguments paths;
	size_t *starts; /* where each file begins in sql */
} DgMigration;

/*
 * Joins files, in order, without what is never sent to the server. Failure is fatal, and so is
 * finding no statement at all.
 */
extern DgMigration dg_migration_read(DgArguments paths);

/*
 * "FILE:LINE" for a position in sql, counted in characters from 1 as the server does. For 0, the
 * files' names. The caller frees it.
 */
extern char *dg_migration_place(const DgMigration *migration, int position);

extern void dg_migration_free(DgMigration *migration);

#endif
