/* Watching a schema: what drift_watch and the imports share. */
#ifndef DG_API_CAPTURE_H
#define DG_API_CAPTURE_H

#include "store/watches.h"

/*
 * Stores the watch, and captures the schema if it exists. Checks the caller's rights. The contracts
 * that have the mode of earlier, which may be NULL, take the new one.
 */
extern void dg_start_watch(const char *schema, DgWatch watch, const DgWatch *earlier);

#endif
