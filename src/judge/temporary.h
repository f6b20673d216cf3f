/* DDL that leaves a contract's columns or view to vanish with a temporary object. */
#ifndef DG_JUDGE_TEMPORARY_H
#define DG_JUDGE_TEMPORARY_H

#include "judge/judgement.h"

/* Does any part of the relation depend on a temporary object? Quick in a session that has none. */
extern bool dg_uses_temporary(const DgJudgement *judgement);

/* Adds a new violation to the changes, if a part that the contract has has come to do so. */
extern void dg_add_temporary_dependency(DgJudgement *judgement);

#endif
