/* Takes into a contract what is no drift: new guarantees, and what it did not yet state. */
#ifndef DG_ADOPT_H
#define DG_ADOPT_H

#include "core/shape/shape.h"

/*
 * Adds to shape, in place, the guarantees of live that lie within shape's columns and that neither
 * shape nor earlier (which may be NULL) has; one that became stronger is upgraded. They are keys
 * and checks if shape states those, and in a complete shape also unique indexes, exclusions,
 * domains' checks and row security. Returns a phrase for each, such as "unique (a, b)".
 */
extern DgStrings dg_adopt_constraints(DgShape *shape, const DgShape *live, const DgShape *earlier);

/* Gives a function's shape the signature of live, if that differs and breaks nothing. */
extern bool dg_adopt_signature(DgShape *shape, const DgShape *live);

/* Is there anything in live for one of these two to consider? */
extern bool dg_has_unlisted_constraints(const DgShape *shape, const DgShape *live);

/*
 * A copy of a captured shape that also states what live does, wherever it was silent. It has the
 * same drift from live. It is complete unless a column or key has drifted so that live cannot speak
 * for it.
 */
extern DgShape *dg_shape_refreshed(const DgShape *shape, const DgShape *live);

#endif
