/* Infers which removed columns were renamed to which added ones. */
#ifndef DG_RENAME_H
#define DG_RENAME_H

#include "core/rename/siblings.h"

/* Pairs unmatched columns that look renamed, by setting "match" on both sides. */
extern void dg_infer_renames(DgSiblings source, DgSiblings target,
							 const DgRenameEvidence *evidence);

#endif
