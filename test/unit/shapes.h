/* Shorthand for shapes and changes in tests. */
#ifndef DG_TEST_SHAPES_H
#define DG_TEST_SHAPES_H

#include "core/compare/diff.h"

/* From "id:integer!; note:text?": "!" is NOT NULL and "?" optional. */
extern DgShape *shape_of(DgOrigin origin, const char *columns);
extern DgShape *with_rule(DgShape *shape, DgRule rule, bool value);
extern DgStrings words(const char *text);

/* "column_removed a, column_added b", or "none". A "!" marks one that newly violates. */
extern const char *listed(DgChanges changes);

/* "id:integer; note:text?", for comparing with what shape_of was given. */
extern const char *spelled(const DgShape *shape);

#endif
