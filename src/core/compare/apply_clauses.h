/* The part of dg_apply that is about constraints and objects. */
#ifndef DG_APPLY_CLAUSES_H
#define DG_APPLY_CLAUSES_H

#include "core/compare/change.h"

/* The renames among the changes, as old and new paths. */
extern void dg_list_renames(DgChanges changes, DgStrings *from, DgStrings *to);

/* Gives next, whose columns are settled, source's clauses with the changes taken over. */
extern void dg_apply_to_clauses(DgShape *next, const DgShape *source, const DgShape *target,
								DgChanges changes);

#endif
