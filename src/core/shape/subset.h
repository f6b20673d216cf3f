/* The part of a shape that lies on some of its columns. */
#ifndef DG_SUBSET_H
#define DG_SUBSET_H

#include "core/shape/shape.h"

/* Only the named columns, and the constraints that lie within them. Fails on an unknown name. */
extern DgShape *dg_shape_subset(const DgShape *shape, DgStrings columns);

#endif
