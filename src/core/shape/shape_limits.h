/* Limits on a shape that a user wrote. Within them, a comparison's cost follows the shape's size.
 */
#ifndef DG_SHAPE_LIMITS_H
#define DG_SHAPE_LIMITS_H

#include "core/shape/shape.h"

/* Fails with DG_PAST_LIMIT, and names the limit. */
extern void dg_shape_check_limits(const DgShape *shape);

#endif
