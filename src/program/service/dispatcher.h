/* Gives each poll and delivery that is due a thread of its own, and looks for late files. */
#ifndef DG_PROGRAM_SERVICE_DISPATCHER_H
#define DG_PROGRAM_SERVICE_DISPATCHER_H

#include "program/support/database.h"

/* The database is the dispatcher's own until it has stopped. Without keys, it starts no job. */
extern void dg_start_dispatcher(DgDatabase *database, int max_polls);

/* Call once dg_stopping is set. Waits for deliveries under way, and cuts polls off. */
extern void dg_stop_dispatcher(void);

#endif
