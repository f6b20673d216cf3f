/*
 * The comparer: the database whose extension does the work for a command that stores nothing.
 * Only functions that write nothing and need no level are called there, so a standby will do.
 */
#ifndef DG_PROGRAM_COMPARER_H
#define DG_PROGRAM_COMPARER_H

#include "program/support/database.h"

typedef struct DgComparerNeeds
{
	DgDatabase *const *compared; /* the databases that the command reads */
	int count;
	bool takes_first_release; /* an extension that is still at 0.1.0 will do */
} DgComparerNeeds;

/*
 * The first that is able of: the database of -d, a compared one, and one that the environment
 * names. One that was named and cannot be reached is fatal. With none, it starts a private server
 * and returns NULL, so that the caller can do other work meanwhile.
 */
extern DgDatabase *dg_choose_comparer(DgComparerNeeds needs);

/* Takes that result, and gives a handle of its own for dg_disconnect(). */
extern DgDatabase *dg_await_comparer(DgDatabase *chosen);

/* Both steps at once. */
extern DgDatabase *dg_connect_to_comparer(DgComparerNeeds needs);

#endif
