/* A relation's triggers. */
#ifndef DG_CATALOG_TRIGGER_H
#define DG_CATALOG_TRIGGER_H

#include "catalog/reading.h"

/* Adds to reading->objects. */
extern void dg_read_triggers(DgReading *reading);

#endif
