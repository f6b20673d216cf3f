/* Hides the columns whose absence from the other shape proves nothing. They are no drift. */
#ifndef DG_HIDDEN_H
#define DG_HIDDEN_H

#include "core/shape/tree.h"

/* Does the contract leave open what is under this column? */
extern bool dg_accepts_any_content(const DgNode *source, const DgShape *contract,
								   const DgShape *other);

extern void dg_hide_unpaired(DgNodes nodes);

/* Hides the children that the target's shape, by its format, had no way to show. */
extern void dg_hide_unshown(DgNode *source, DgNode *target, const DgShape *shape);

#endif
