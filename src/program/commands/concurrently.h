/* The statements of a migration that cannot run in a transaction. */
#ifndef DG_PROGRAM_CONCURRENTLY_H
#define DG_PROGRAM_CONCURRENTLY_H

#include "program/commands/migration.h"
#include "program/support/database.h"

/*
 * Leaves out VACUUM and REINDEX, and the word CONCURRENTLY from CREATE and DROP INDEX. It is fatal
 * if that would block writes to a large table, unless indexes_large_tables is set.
 */
extern void dg_fit_into_transaction(DgMigration *migration, DgDatabase *database,
									bool indexes_large_tables);

#endif
