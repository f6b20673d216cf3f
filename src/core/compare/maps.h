/* Takes the keys of maps out of a shape that was made before they were known to be maps. */
#ifndef DG_MAPS_H
#define DG_MAPS_H

#include "core/shape/shape.h"

/* Merges the children of each path in the shape's "maps" into one, called "*". */
extern void dg_merge_map_keys(DgShape *shape);

/* The document's shape as it would be had it been read with the contract's "maps". */
extern const DgShape *dg_with_maps_of(const DgShape *contract, const DgShape *document);

#endif
