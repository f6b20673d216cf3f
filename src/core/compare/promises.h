/* What one contract's shape promises less than another's. */
#ifndef DG_PROMISES_H
#define DG_PROMISES_H

#include "core/compare/change.h"

/*
 * The changes that dg_diff finds from old to new, under old's rules and then the given ones, less
 * harmless additions. With them come the things that new no longer states, which dg_diff passes
 * over because a live object or a file may be unable to state them.
 */
extern DgChanges dg_lost_promises(const DgShape *old, const DgShape *new, DgRules rules);

/* Appends the rules that let more through in new, and the groups that it no longer includes. */
extern void dg_add_looser_settings(DgChanges *changes, const DgShape *old, const DgShape *new);

/* Appends a contract_weakened on a whole contract. Either value may be NULL for none. */
extern void dg_add_weakening(DgChanges *changes, const char *what, const char *old,
							 const char *new);

#endif
