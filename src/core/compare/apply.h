/* Makes a contract's next shape from changes that were accepted. */
#ifndef DG_APPLY_H
#define DG_APPLY_H

#include "core/compare/change.h"

/*
 * A copy of source with the changes, any subset of a diff of source and target, taken over.
 * Rules, overrides, tests and descriptions stay. Constraints and objects follow a renamed column
 * and go with a removed one. relation_missing changes nothing.
 */
extern DgShape *dg_apply(const DgShape *source, const DgShape *target, DgChanges changes);

/*
 * The changes that touch one of these columns: by its old or new name, through its fields or
 * children, or as a constraint on it.
 */
extern DgChanges dg_changes_on(DgChanges changes, DgStrings columns);

#endif
