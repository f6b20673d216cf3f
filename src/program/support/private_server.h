/*
 * A throw-away PostgreSQL server with the extension, from the installation that the program belongs
 * to. There is at most one, and it ends with the program, however that ends.
 */
#ifndef DG_PROGRAM_PRIVATE_SERVER_H
#define DG_PROGRAM_PRIVATE_SERVER_H

#include "program/support/database.h"

/* False on a machine that has the program and no server. */
extern bool dg_can_start_private_server(void);

/* Returns at once. Call it from the main thread, while there is no other. */
extern void dg_start_private_server(void);

/* Waits for it to be ready, likewise while there is no other thread. Failure is fatal. */
extern DgDatabase *dg_connect_to_private_server(void);

#endif
