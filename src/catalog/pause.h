/* Waiting for a busy relation at a commit. */
#ifndef DG_CATALOG_PAUSE_H
#define DG_CATALOG_PAUSE_H

#include "catalog/reading.h"

/* Only the guard's catalogs come in pairs. A wait in the lock manager could deadlock its commit. */
static inline bool
dg_is_read_for_guard(const DgReading *reading)
{
	return reading->catalog->past != NULL || reading->catalog->present != NULL;
}

/*
 * The guard found a relation busy that it needs to print the object. True after a pause, to try
 * again. False if the text is not needed, or with a WARNING if there has been enough waiting.
 */
extern bool dg_pause_to_print(const DgReading *reading, Oid class_id, Oid object_id);

#endif
