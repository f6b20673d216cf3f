/*
 * Marks the columns that a comparison skips, because their absence from the other shape proves
 * nothing. For example, a document whose "address" is null says nothing about "address.city".
 */
#ifndef DG_SKIPPED_H
#define DG_SKIPPED_H

#include "core/shape/tree.h"

/* Does the contract leave open what is under this column? */
extern bool dg_accepts_any_content(const DgNode *source, const DgShape *contract,
								   const DgShape *other);

extern void dg_skip_unpaired(DgNodes nodes);

/* Skips the children that the target could not have listed. shape is the target's. */
extern void dg_skip_unknowable(DgNode *source, DgNode *target, const DgShape *shape);

#endif
