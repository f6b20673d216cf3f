/* A relation's grants and row security policies. */
#ifndef DG_CATALOG_PRIVILEGE_H
#define DG_CATALOG_PRIVILEGE_H

#include "catalog/reading.h"

/* Each adds to reading->objects. */
extern void dg_read_policies(DgReading *reading);
extern void dg_read_grants(DgReading *reading);

#endif
