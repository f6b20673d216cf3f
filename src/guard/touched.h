/* Which relations the current transaction, or a dry run inside it, may have changed. */
#ifndef DG_TOUCHED_H
#define DG_TOUCHED_H

#include "judge/transaction.h"

/*
 * Opens the catalogs as they were before first_command and as they are now, and lists what may
 * differ. Call it in a dry run, or at the top level of a transaction that is about to commit.
 */
extern DgTransaction dg_touched_open(CommandId first_command);
extern void dg_touched_close(DgTransaction *transaction);

#endif
