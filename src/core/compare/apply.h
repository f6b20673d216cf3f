/* Makes a contract's next shape from changes that were accepted. */
#ifndef DG_APPLY_H
#define DG_APPLY_H

#include "core/compare/change.h"

/*
 * A copy of source with the changes, any subset of a diff of source and target, taken over.
 * Rules, overrides, tests and descriptions stay. Constraints follow a renamed column and go with a
 * removed one. relation_missing changes nothing.
 */
extern DgShape *dg_apply(const DgShape *source, const DgShape *target, DgChanges changes);

/*
 * Adds to shape, in place, the constraints of live that lie within shape's columns and that
 * neither shape nor earlier (which may be NULL) has; a constraint that became valid is upgraded.
 * Does nothing if shape leaves constraints unstated. Returns a phrase for each, such as
 * "unique (a, b)".
 */
extern DgStrings dg_adopt_constraints(DgShape *shape, const DgShape *live, const DgShape *earlier);

/* Is there a constraint of live for dg_adopt_constraints to consider? */
extern bool dg_has_unlisted_constraints(const DgShape *shape, const DgShape *live);

/*
 * The changes that touch one of these columns: by its old or new name, through its fields or
 * children, or as a constraint on it.
 */
extern DgChanges dg_changes_on(DgChanges changes, DgStrings columns);

#endif
