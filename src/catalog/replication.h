/* A table's replica identity and publications. */
#ifndef DG_CATALOG_REPLICATION_H
#define DG_CATALOG_REPLICATION_H

#include "catalog/reading.h"

/* Adds to reading->objects. */
extern void dg_read_replication(DgReading *reading);

#endif
