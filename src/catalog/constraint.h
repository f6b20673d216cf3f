/* A relation's keys and checks. */
#ifndef DG_CATALOG_CONSTRAINT_H
#define DG_CATALOG_CONSTRAINT_H

#include "catalog/reading.h"

/* Can this row of pg_constraint have a say in a shape? */
extern bool dg_constraint_matters(HeapTuple row);

extern DgConstraints dg_catalog_constraints(DgReading *reading);

#endif
