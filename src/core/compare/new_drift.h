/* Tells the drift that a transaction made from the drift that it found. */
#ifndef DG_NEW_DRIFT_H
#define DG_NEW_DRIFT_H

#include "core/compare/change.h"

/*
 * The changes of after that before does not have, where both compare one source shape with two
 * states of its relation. A label change keeps only its new labels.
 *
 * newly_violates marks those that break a clause (presence, type, nullability, one label, one
 * constraint, one forbidden addition) that held before. No clause of a column held while the
 * column was missing, nor did a constraint on it. If the whole relation was missing, every
 * violation is new except for what restores and loaders add later: constraints, identities, row
 * security, and objects other than a definition.
 */
extern DgChanges dg_changes_since(const DgShape *source, DgChanges before, DgChanges after);

#endif
