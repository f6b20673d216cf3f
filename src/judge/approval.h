/* Matches a transaction's changes with the refused attempts that were approved. */
#ifndef DG_APPROVAL_H
#define DG_APPROVAL_H

#include "judge/judgement.h"

/* The changes as a refusal records them. There a relation that was renamed has its new name. */
extern DgChanges dg_attempted_changes(const DgJudgement *judgement);

/* Adds to the judgement's approvals those whose violations are all among its changes. */
extern void dg_find_approvals(DgJudgement *judgement);

extern bool dg_is_approved(DgJudgement *judgement, const DgChange *change);

#endif
