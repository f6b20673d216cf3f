/* Pairs the columns of two shapes: by name, then as renames, then as moves. */
#ifndef DG_MATCH_H
#define DG_MATCH_H

#include "core/compare/known_renames.h"
#include "core/shape/tree.h"

/*
 * The source's tree, whose root's partner is the target's. A node with no partner is removed or
 * added unless it is skipped. known is as for dg_diff.
 */
extern DgNode *dg_match(const DgShape *source, const DgShape *target, const DgRenames *known);

#endif
