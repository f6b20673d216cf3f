/* Takes the keys of maps out of a contract that was made before they were known to be maps. */
#ifndef DG_MAPS_H
#define DG_MAPS_H

#include "core/shape/shape.h"

/* Merges the children of each path in the shape's "maps" into one, called "*". */
extern void dg_merge_map_keys(DgShape *shape);

#endif
