/* Keeps contracts' foreign keys pointing at a table or key column that was renamed. */
#ifndef DG_FOREIGN_KEYS_H
#define DG_FOREIGN_KEYS_H

#include "judge/judgement.h"

/*
 * Rewrites the foreign keys in the judgement's shape and past state, for each rename that the
 * referenced table's own contract will accept or refuse. True if there was one.
 */
extern bool dg_follow_renamed_keys(DgJudgement *judgement);

/* After a contract has accepted renames of columns that were made earlier, others follow them. */
extern void dg_follow_accepted_renames(const DgContract *referenced, DgChanges accepted);

#endif
