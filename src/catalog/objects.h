/* What stands around a relation's columns. */
#ifndef DG_CATALOG_OBJECTS_H
#define DG_CATALOG_OBJECTS_H

#include "catalog/reading.h"

/* Reads the groups that are asked for, and sorts all of the reading's objects. */
extern DgObjects dg_catalog_objects(DgReading *reading, DgInclude include);

#endif
